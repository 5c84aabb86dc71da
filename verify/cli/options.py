"""Refuse an option that would have no effect, in every command."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from typer.core import TyperCommand

from verify.errors import InputError

_Values = Mapping[str, Any]

_IDLE: dict[str, tuple[Callable[[_Values], object], str]] = {
    "jobs": (lambda given: given.get("scheduler"), "with --scheduler"),
    "level": (lambda given: given.get("asymptotic"), "with --asymptotic"),
    "means_only": (lambda given: not given["destination"], "without --output"),
    "seed": (lambda given: given.get("asymptotic"), "with --asymptotic"),
    "sparsity": (lambda given: given["prior"] != "sparse", "without --prior sparse"),
    "theta": (lambda given: "tau" in given and given["law"] is None, "without a law"),
}
"""For each option that can be without effect: a test for that case, and the case in words."""
_FORMULAS = (
    "law",
    "laws",
    "field",
    "noise",
    "diagonal",
    "theta",
    "snr",
    "z",
    "tail",
    "orlicz",
    "centre",
    "truncate",
    "phase",
    "amplitude",
    "over",
    "claim",
    "vary",
    "column",
)
"""The parameters whose text may use a name from --set."""


def _texts(given: _Values) -> Iterator[str]:
    for name in _FORMULAS:
        value = given.get(name) or ()
        yield from [value] if isinstance(value, str) else value


def _check_settings(given: _Values) -> None:
    from verify.cli.common import settings
    from verify.syntax.names import spelled_out
    from verify.syntax.reader import names_in

    values = settings(given["assignments"])
    used = names_in(" ".join([*_texts(given), *values.values()]))
    for name in values:
        if name.isidentifier() and spelled_out(name) not in used:
            raise InputError(f"--set {name} has no effect: no law or formula here holds {name}")


def refuse_unless_drawn(ctx: Any, is_exact: bool) -> None:
    """Refuse --seed and --draws if the result is an exact sum, for which nothing was sampled."""
    for name in ("seed", "draws"):
        if is_exact and _is_typed(ctx, name):
            raise InputError(f"--{name} has no effect: this field is summed exactly, not drawn")


def _is_typed(ctx: Any, name: str) -> bool:
    source = ctx.get_parameter_source(name)
    return bool(source and source.name == "COMMANDLINE")


class Command(TyperCommand):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.context_settings["ignore_unknown_options"] = True  # a formula may start with a minus

    def invoke(self, ctx: Any) -> Any:
        for name, (is_idle, when) in _IDLE.items():
            if _is_typed(ctx, name) and is_idle(ctx.params):
                raise InputError(f"--{name.replace('_', '-')} has no effect {when}")
        # A claim also uses names that it does not spell out, such as θ, so `check` sees to its own.
        if ctx.params.get("assignments") and self.name != "check":
            _check_settings(ctx.params)
        return super().invoke(ctx)
