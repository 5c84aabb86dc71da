"""A real number together with how it is known. Arithmetic keeps the weakest evidence of its inputs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

from flint import arb, fmpq

from verify.errors import NoValue, Undecided
from verify.formulas.intervals import INF

_MOST_EXACT_BITS = 20_000
"""A fraction with a longer numerator or denominator is replaced by a ball."""


class Rigour(IntEnum):
    """From the strongest to the weakest."""

    CERTIFIED = 0
    """The ball is proved to hold the number."""
    CONFIRMED = 1
    """An estimate on which two unrelated methods agree."""
    ESTIMATED = 2


class Imprecise(Undecided):
    """A question that more precision may settle."""


def as_ball(number: Fraction | int) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def infinity_of(ball: arb) -> int:
    """The sign of a ball that is exactly infinite, and else 0."""
    return 0 if ball.is_finite() else 1 if ball > 0 else -1 if ball < 0 else 0


@dataclass(frozen=True, slots=True)
class Enclosure:
    number: Fraction | arb
    """A fraction, a finite ball, or exactly ±∞."""
    rigour: Rigour

    def __post_init__(self) -> None:
        if isinstance(self.number, arb):
            if not (self.number.is_finite() or infinity_of(self.number)):
                raise Imprecise("a value could not be bounded")
        elif max(map(int.bit_length, self.number.as_integer_ratio())) > _MOST_EXACT_BITS:
            object.__setattr__(self, "number", as_ball(self.number))

    @property
    def ball(self) -> arb:
        return self.number if isinstance(self.number, arb) else as_ball(self.number)

    @property
    def fraction(self) -> Fraction | None:
        return None if isinstance(self.number, arb) else self.number

    @property
    def infinity(self) -> int:
        return infinity_of(self.number) if isinstance(self.number, arb) else 0

    @property
    def sign(self) -> int | None:
        """None if the ball does not tell."""
        if isinstance(self.number, arb) and self.number.contains(0):
            return 0 if self.number.is_zero() else None
        return (self.number > 0) - (self.number < 0)

    def weakened(self, *rigours: Rigour) -> "Enclosure":
        return Enclosure(self.number, max(self.rigour, *rigours))

    def _with(self, other: "Enclosure", operation: Callable[..., Fraction | arb]) -> "Enclosure":
        is_exact = self.fraction is not None and other.fraction is not None
        operands = (self.number, other.number) if is_exact else (self.ball, other.ball)
        return Enclosure(operation(*operands), max(self.rigour, other.rigour))

    def __neg__(self) -> "Enclosure":
        return Enclosure(-self.number, self.rigour)

    def __add__(self, other: "Enclosure") -> "Enclosure":
        if self.infinity * other.infinity < 0:
            raise NoValue("∞ − ∞ has no value")
        if sign := self.infinity or other.infinity:
            return Enclosure(sign * INF, max(self.rigour, other.rigour))
        return self._with(other, lambda a, b: a + b)

    def __sub__(self, other: "Enclosure") -> "Enclosure":
        return self + -other

    def __mul__(self, other: "Enclosure") -> "Enclosure":
        if self.infinity or other.infinity:
            if self.sign is None or other.sign is None:
                raise Imprecise("∞ is multiplied by what may be 0")
            if not self.sign * other.sign:
                raise NoValue("0·∞ has no value")
            return Enclosure(self.sign * other.sign * INF, max(self.rigour, other.rigour))
        if 0 in (self.fraction, other.fraction):
            return Enclosure(Fraction(0), max(self.rigour, other.rigour))
        return self._with(other, lambda a, b: a * b)

    def __truediv__(self, other: "Enclosure") -> "Enclosure":
        if other.sign == 0:
            raise NoValue("it divides by 0")
        return self * Enclosure(Fraction(0) if other.infinity else 1 / other.number, other.rigour)

    def confirmed_by(self, other: "Enclosure") -> "Enclosure":
        """Merge two estimates of one number by unrelated methods. Undecided if they disagree."""
        if self.infinity != other.infinity or not (self.infinity or self.ball.overlaps(other.ball)):
            raise Undecided("two methods disagree on a value")
        is_same = self.infinity or (self.fraction is not None and self.fraction == other.fraction)
        return Enclosure(self.number if is_same else self.ball.union(other.ball), Rigour.CONFIRMED)


def exactly(number: Fraction | int) -> Enclosure:
    return Enclosure(Fraction(number), Rigour.CERTIFIED)


def weakest(values: Iterable[Enclosure]) -> Rigour:
    return max((value.rigour for value in values), default=Rigour.CERTIFIED)
