"""Coordinates in which a search reaches every order of magnitude in a few steps.

A variable's line is cut at 0 and at its breakpoints. Within a piece, the coordinate c
stands for a distance of about exp(sinh c) from an end. So 1 − 10⁻³⁰ and 10²⁹⁰ both have |c| < 8.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from verify.judge.domain import Point
from verify.judge.sampling import Sampler
from verify.syntax.tree import Name, Node, call, number

FARTHEST = 7.2
"""The largest coordinate. exp(sinh 7.2) is about 10²⁹⁰, which a float still holds."""


_MOST_ROOTS = 8


def rounded(value: Fraction, size: Fraction, digits: int) -> Fraction:
    """Round the value at the place of the last of `digits` significant digits of `size`."""
    unit = Fraction(10) ** (
        math.floor(math.log10(size.numerator) - math.log10(size.denominator)) + 1 - digits
    )
    return round(value / unit) * unit


def within(
    low: Fraction | None, high: Fraction | None, coordinate: float, digits: int
) -> tuple[Fraction, Fraction]:
    """Map a coordinate into (low, high).

    Return the end that it is measured from, and the number.
    """
    stretch = Fraction(math.exp(math.sinh(max(-FARTHEST, min(coordinate, FARTHEST)))))
    if low is not None and high is not None:
        end, offset = (
            (low, (high - low) * stretch / (1 + stretch))
            if stretch < 1
            else (high, (low - high) / (1 + stretch))
        )
    elif low is not None:
        end, offset = low, stretch * max(Fraction(1), abs(low) / 4)
    elif high is not None:
        end, offset = high, -stretch * max(Fraction(1), abs(high) / 4)
    else:
        end, offset = Fraction(0), (stretch - 1 / stretch) / 2
    return end, rounded(end + offset, abs(offset) or Fraction(1), digits)


def beside(end: Fraction, value: Fraction) -> Node:
    """The value, written as its distance from the end if that is shorter."""
    if end.denominator >= 10**6 or not 0 < abs(value - end) < abs(end) / 10**7:
        return number(value)
    gap = number(abs(value - end))
    return call("add", end, gap if value > end else call("negate", gap))


@dataclass(frozen=True)
class Chart:
    sampler: Sampler

    @property
    def variables(self) -> tuple[Name, ...]:
        return self.sampler.problem.domain.variables

    def cuts(self, variable: Name, point: Point) -> list[Fraction | None]:
        places = (each.place for each in self.sampler.breakpoints.at(variable, point))
        return [None, *sorted({Fraction(0), *places}), None]

    def point(
        self, pieces: Sequence[float], coordinates: Sequence[float], digits: int = 15
    ) -> Point | None:
        """The point at these coordinates, or None if it is outside the domain.

        For each variable, a number in [0, 1) selects a piece of its line, or a root of its
        equation.
        """
        point: dict[Name, Node] = {}
        for variable, piece, coordinate in zip(self.variables, pieces, coordinates, strict=True):
            if variable in self.sampler.problem.domain.equations:
                if not (roots := self.sampler.allowed(variable, point, _MOST_ROOTS)):
                    return None
                point[variable] = roots[int(piece * len(roots))]
                continue
            cuts = self.cuts(variable, point)
            index = int(piece * (len(cuts) - 1))
            end, value = within(cuts[index], cuts[index + 1], coordinate, digits)
            is_whole = self.sampler.problem.domain.is_whole(variable)
            point[variable] = number(round(value)) if is_whole else beside(end, value)
            if self.sampler.rigour_at(point, variable) is None:
                return None
        return point
