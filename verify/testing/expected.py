"""The law that a sample is compared with, in any of the forms in which users hold one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.exclusion import exclusive
from verify.laws.adapters import as_definite_law
from verify.laws.from_scipy import parameters
from verify.laws.sampling import fine_panels
from verify.numerics.floats import Floats
from verify.testing.looks import Look

_SAME = 1e-13
"""Atoms this near, relative to their size or a typical one, differ only by rounding."""
_MOST_SUMMED = 10**6
"""The atoms that `_Head` lists."""
_LARGEST_TAIL = 1e-3
"""The most probability that may lie beyond them."""


def _gap(
    values: Floats, upto: Callable[[Floats], Floats], below: Callable[[Floats], Floats]
) -> float:
    """The Kolmogorov distance of the sample from a law with P(X ≤ x) = upto, P(X < x) = below."""
    points, counts = np.unique(values, return_counts=True)
    seen = np.cumsum(counts) / len(values)
    return float(np.max([seen - upto(points), below(points) - seen + counts / len(values)]))


@dataclass(frozen=True)
class _Function:
    cdf: Callable[[Floats], Floats]

    def gaps(self, look: Look) -> tuple[float, float]:
        """Two Kolmogorov distances: a lenient one for failing, and a strict one for passing.

        The first allows for all of `look.rounding`, and the second only for the last place.
        """

        def near(moved: Floats, points: Floats) -> Floats:
            """The cdf at the moved points. A formula may be NaN just outside its support."""
            with np.errstate(invalid="ignore", divide="ignore"):
                found = np.asarray(self.cdf(moved), dtype=float)
                at_end = (
                    np.where(moved < points, 0, self.cdf(points)) if np.isnan(found).any() else 0
                )
            return np.where(np.isnan(found), at_end, found)

        def given(slack: Callable[[Floats], Floats]) -> float:
            return _gap(
                look.values,
                lambda points: near(points + slack(points), points),
                lambda points: near(np.nextafter(points - slack(points), -np.inf), points),
            )

        return given(look.rounding), given(lambda points: look.precision * np.abs(points))


@dataclass(frozen=True)
class _Atoms:
    points: Floats
    """In increasing order."""
    chances: Floats

    def gaps(self, look: Look) -> tuple[float, float]:
        totals = np.cumsum([0.0, *self.chances]) / self.chances.sum()
        typical = min(1, np.abs(self.points[np.searchsorted(totals[1:], [0.01, 0.99])]).max())
        is_apart = np.diff(self.points) > _SAME * (np.abs(self.points[1:]) + typical)
        is_whole = self.points == np.round(self.points)
        is_apart |= is_whole[1:] & is_whole[:-1] & (np.diff(self.points) > 0)
        points, totals = self.points[np.append(is_apart, True)], totals[np.r_[True, is_apart, True]]
        # A value counts as an atom if it is that up to rounding, and far from every other.
        nearest = np.searchsorted((points[1:] + points[:-1]) / 2, look.values)
        spacing = np.minimum(np.diff(points, prepend=-np.inf), np.diff(points, append=np.inf))
        tolerance = np.minimum(
            look.rounding(points, spacing) + _SAME * (np.abs(points) + typical), spacing / 8
        )
        is_atom = np.abs(look.values - points[nearest]) <= tolerance[nearest]
        gap = _gap(
            np.where(is_atom, points[nearest], look.values),
            lambda values: totals[np.searchsorted(points, values, side="right")],
            lambda values: totals[np.searchsorted(points, values, side="left")],
        )
        return gap, gap


@dataclass(frozen=True)
class _Lattice:
    """A law on the integers plus `location`. SciPy's cdf is unreliable between the integers."""

    law: Any
    location: float = 0

    def gaps(self, look: Look) -> tuple[float, float]:
        shifted = look.values - self.location
        is_atom = np.abs(shifted - np.round(shifted)) <= look.rounding(look.values, 1)
        gap = _gap(
            np.where(is_atom, np.round(shifted), shifted),
            lambda values: self.law.cdf(np.floor(values)),
            lambda values: self.law.cdf(np.ceil(values) - 1),
        )
        return gap, gap


@dataclass(frozen=True)
class _Head:
    """The first atoms of a law whose distribution function is a sum, too long to take out to every draw."""

    atoms: _Atoms
    """The last atom holds the whole tail."""

    @classmethod
    def of(cls, law: Any, location: float) -> "_Head":
        points = law.support()[0] + law.dist.inc * np.arange(_MOST_SUMMED + 1.0)
        chances = law.pmf(points[:-1])
        if (tail := max(0, 1 - chances.sum())) > _LARGEST_TAIL:
            raise InputError(
                "SciPy cannot sum so heavy a tail; give a distribution function of your own"
            )
        return cls(_Atoms(points + location, np.append(chances, tail)))

    def gaps(self, look: Look) -> tuple[float, float]:
        clipped = np.minimum(look.values, self.atoms.points[-1])
        gap, _ = self.atoms.gaps(replace(look, values=clipped))
        return gap, gap + self.atoms.chances[-1]


def _on_arrays(cdf: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    def checked(points: Floats) -> Floats:
        try:
            return cdf(points)
        except (TypeError, ValueError) as error:
            raise InputError(
                "the distribution function must take arrays; use numpy.vectorize"
            ) from error

    return checked


def _within_range(cdf: Callable[[Floats], Floats], points: Floats) -> Floats:
    """SciPy wraps the draws of its circular laws, but lets their cdf run on beyond 0 and 1."""
    found = np.asarray(cdf(points), dtype=float)
    if (np.abs(found - 1 / 2) > 1 / 2 + _LARGEST_TAIL).any():
        raise InputError("the expected law's cdf is outside [0, 1] at some of the draws")
    return found


@exclusive
def read_expected(expected: Any) -> _Function | _Atoms | _Lattice | _Head:
    if getattr(expected, "__name__", "") == "cdf" and hasattr(expected, "__self__"):
        expected = expected.__self__
    if hasattr(expected, "pmf") and not hasattr(expected, "items"):
        if not hasattr(expected, "icdf"):
            with suppress(InputError):  # it has too many values to list
                return read_expected(as_definite_law(expected))
            frozen, shapes, location, _ = parameters(expected)
            is_summed = type(frozen.dist)._cdf.__qualname__.startswith("rv_discrete")
            if is_summed and np.isfinite(frozen.support()[0]):
                return _Head.of(frozen.dist(**shapes), location)
            return _Lattice(frozen.dist(**shapes), location)
        if expected.pmf(expected.icdf(0.5)) > 0:
            return _Lattice(expected)
    if hasattr(expected, "cdf"):
        return _Function(partial(_within_range, _on_arrays(expected.cdf)))
    if callable(expected):
        return _Function(_on_arrays(expected))
    if type(getattr(expected, "index", None)).__name__ == "RangeIndex":
        raise InputError(
            "this series has two readings. Give .to_dict() for chances, or .to_numpy() for values"
        )
    if isinstance(expected, Sequence) and expected and isinstance(expected[0], Mapping):
        expected = {next(iter(row.values())): row["probability"] for row in expected}
    if hasattr(expected, "items"):
        pairs = [(float(value), float(chance)) for value, chance in expected.items()]
    else:
        panels = fine_panels(law := as_definite_law(expected))
        if law.density:
            return _Function(panels.cdf)
        pairs = list(zip(panels.centres, panels.chances, strict=True))
    points, chances = np.array(sorted(pairs)).reshape(-1, 2).T
    if abs(chances.sum() - 1) > 1e-5 or (chances < 0).any():
        raise InputError(
            f"the expected probabilities must not be negative, and sum to 1, not to {chances.sum()}"
        )
    return _Atoms(points, chances)
