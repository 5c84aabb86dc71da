"""The ways in which spinverify declines to answer."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input is not valid, or is beyond a stated limit. The command exits with status 2."""


class TwoReadings(InputError):
    """The text is well formed, but a name in it may mean either of two things."""


class Undecided(ArithmeticError):
    """The input is valid, but the answer could not be earned. The command exits with status 3."""


class NoValue(ArithmeticError):
    """A formula has no real value, finite or infinite. Within a claim this is a finding, not an error."""


def pointing_at(
    text: str, position: int, message: str, kind: type[InputError] = InputError
) -> InputError:
    """An error that quotes the text around a position and marks the place."""
    start = max(0, position - 40)
    excerpt = "".join(c if c.isprintable() else " " for c in text[start : position + 30])
    return kind(f"{message}\n  {excerpt}\n  {' ' * (position - start)}^")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


@contextmanager
def undecided_if_too_large() -> Iterator[None]:
    """Turn Python's own limits on the size of a number into Undecided."""
    try:
        yield
    except (OverflowError, ValueError) as failure:
        if isinstance(failure, ValueError) and "int_max_str_digits" not in str(failure):
            raise
        raise Undecided("a number is too large to go on with") from None
