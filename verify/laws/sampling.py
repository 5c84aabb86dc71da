"""Draw from a law, in double precision.

A density is sampled by rejection from piecewise Chebyshev interpolants. The law of the draws is
within about 1e-11 of the true one in total variation. What lies beyond the scales 2^±990, next to
a singular end or far out in a tail, is drawn as one point.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from flint import arb
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.formulas.values import Settings
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.density import Density
from verify.laws.law import Law
from verify.numerics.balls import power_of_two, split_point
from verify.numerics.cells import Cell
from verify.numerics.floats import Floats, as_float
from verify.runs.streams import Seed

_TERMS = 12
"""The Chebyshev coefficients of each panel."""
_TOLERANCE = 1e-14
"""The probability that one panel may get wrong or leave out."""
_OCTAVES = 990
"""Panels cover the scales 2^±990, nearly the range of a double."""
_FINE = 2000
"""`fine_panels` cuts the density into parts with a probability of about 1/2000 or less."""
_NODES = chebyshev.chebpts1(_TERMS)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _TERMS - 1))
_MEANS = np.array([0 if k % 2 else 1 / (1 - k * k) for k in range(_TERMS)])
"""The mean of each Chebyshev polynomial over [−1, 1]."""


@lru_cache(maxsize=64)
def atom_table(law: Law) -> tuple[Floats, Floats]:
    """The values of the atoms, and their weights."""
    with working_precision(128):
        values, weights = law.atom_balls()
    return np.array(values, dtype=float), np.array(weights, dtype=float)


def sample(law: Law, shape: int | tuple[int, ...], rng: np.random.Generator) -> Floats:
    if law.generator:
        method, *arguments = law.generator
        drawn: Floats = getattr(rng, method)(*map(as_float, arguments), size=shape)
        return drawn
    values, weights = atom_table(law)
    if law.density is None:
        return rng.choice(values, shape, p=weights)
    draws = _density_panels(law.density).draw(int(np.prod(shape)), rng)[0].reshape(shape)
    if law.atoms:
        is_atom = rng.random(shape) < weights.sum()
        draws[is_atom] = rng.choice(values, is_atom.sum(), p=weights / weights.sum())
    return draws


def sample_law(
    law: LawLike, size: int | tuple[int, ...], *, rng: Seed = None, set: Settings = None
) -> Floats:
    """Independent draws from any law, such as the fields for a sampler of your own.

    >>> sample_law("constant(2)", (1, 3), rng=0).tolist()
    [[2.0, 2.0, 2.0]]
    """
    return sample(as_definite_law(law, set), size, np.random.default_rng(rng))


@dataclass(frozen=True)
class Panels:
    """Intervals x = centre + half·s for s in [−1, 1], each with a density. An atom has half = 0."""

    centres: Floats
    halves: Floats
    polynomials: Floats
    """A column of Chebyshev coefficients for each, whose mean over s is its probability."""

    @property
    def chances(self) -> Floats:
        return _MEANS @ self.polynomials

    def reweighted(self, factors: Floats) -> "Panels":
        return replace(self, polynomials=self.polynomials * factors)

    @cached_property
    def _envelope(self) -> tuple[Floats, Floats]:
        """A bound on each polynomial, for rejection sampling, and the running sums of those."""
        ceilings = np.abs(self.polynomials).sum(axis=0)
        return ceilings, np.cumsum(ceilings)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, NDArray[np.intp]]:
        """The values, and the panel of each."""
        ceilings, cumulative = self._envelope
        draws, homes, filled = np.empty(count), np.empty(count, np.intp), 0
        while filled < count:
            size = min(int(1.5 * (count - filled)) + 16, 2**16)
            panels = np.searchsorted(cumulative, rng.random(size) * cumulative[-1])
            offsets = rng.uniform(-1, 1, size)
            heights = chebyshev.chebval(offsets, self.polynomials[:, panels], tensor=False)
            kept = np.flatnonzero(rng.random(size) * ceilings[panels] < heights)[: count - filled]
            panels, new = panels[kept], slice(filled, filled + kept.size)
            draws[new], homes[new] = (
                self.centres[panels] + self.halves[panels] * offsets[kept],
                panels,
            )
            filled += kept.size
        return draws, homes

    def cdf(self, points: Floats) -> Floats:
        """The distribution function. Atoms may lie within panels, so they are summed apart."""
        total = np.zeros(np.shape(points))
        for kind in filter(len, (np.flatnonzero(self.halves == 0), np.flatnonzero(self.halves))):
            starts = self.centres[kind] - np.abs(self.halves[kind])
            order = kind[np.argsort(starts)]
            begun = np.searchsorted(np.sort(starts), points, side="right")
            total += np.cumsum([0, *self.chances[order]])[begun]
            if self.halves[kind[0]]:
                last = order[begun - 1]
                places = np.clip((points - self.centres[last]) / self.halves[last], -1, 1)
                areas = chebyshev.chebint(self.polynomials, lbnd=-1)[:, last]
                upto = chebyshev.chebval(places, areas, tensor=False) / 2
                total -= (begun > 0) * np.where(
                    self.halves[last] > 0, self.chances[last] - upto, upto
                )
        return total

    def split(self, pieces: NDArray[np.intp]) -> "Panels":
        """Cut panel i into pieces[i] equal panels."""
        parents = np.repeat(np.arange(len(pieces)), pieces)
        counts = pieces[parents]
        middles = (2 * np.concatenate(list(map(np.arange, pieces))) + 1) / counts - 1
        places = middles + _NODES[:, None] / counts
        heights = chebyshev.chebval(places, self.polynomials[:, None, parents], tensor=False)
        halves = self.halves[parents]
        return Panels(
            self.centres[parents] + halves * middles,
            halves / counts,
            _TO_COEFFICIENTS @ heights / counts,
        )


@lru_cache(maxsize=64)
def fine_panels(law: Law) -> Panels:
    """The atoms in their order, and then the density in panels narrow enough to be reweighted whole."""
    values, weights = atom_table(law)
    atoms = Panels(values, 0 * values, np.eye(_TERMS, 1) * weights)
    if law.density is None:
        return atoms
    coarse = _density_panels(law.density)
    fine = coarse.split(4 + (_FINE * coarse.chances).astype(np.intp))
    is_kept = fine.chances > _TOLERANCE
    return Panels(
        np.append(atoms.centres, fine.centres[is_kept]),
        np.append(atoms.halves, fine.halves[is_kept]),
        np.hstack([atoms.polynomials, fine.polynomials[:, is_kept] * as_float(law.density_weight)]),
    )


@lru_cache(maxsize=64)
def _density_panels(density: Density) -> Panels:
    cells = density.integrals.cells(60)
    with working_precision(max(cell.precision for cell, _ in cells)):
        whole = density.mass(60)
        panels = [panel for cell, (mass,) in cells for panel in _panels(cell, mass, whole)]
    centres, halves, polynomials = (np.array(column) for column in zip(*panels, strict=True))
    return Panels(centres, halves, polynomials.T.copy())


def _panels(cell: Cell, mass: arb, whole: arb) -> Iterator[tuple[float, float, Floats]]:
    """The panels of a cell: centre, half-width, and a polynomial whose mean is the probability."""
    ray, octaves = cell.branch.ray, _OCTAVES
    tape, anchor, step = ray.tape([ray.formula]), ball(ray.anchor), ball(ray.step)
    low = max(cell.start, power_of_two(-octaves)) if cell.start > 0 or cell.end else cell.start
    high = min(cell.stop, power_of_two(octaves))
    pending, left = [(low, high)] * (low < high), float(mass / whole)
    while pending and left > _TOLERANCE:
        start, stop = pending.pop()
        polynomial = _interpolant(tape, start, stop, abs(step) / whole)
        if (
            0 < 4 * start < stop
            or np.abs(polynomial[-2:]).sum() > _TOLERANCE
            or np.abs(polynomial[1:]).sum() > max(polynomial[0] / 3, 1e-4)
        ):
            middle = split_point(start, stop)
            pending += [(start, middle), (middle, stop)][:: -1 if start >= 1 else 1]
        elif polynomial.any():
            left -= _MEANS @ polynomial
            centre, half = anchor + step * (start + stop) / 2, step * (stop - start) / 2
            yield float(centre), float(half), polynomial
    if left > 10 * _TOLERANCE and (low, high) != (cell.start, cell.stop):
        edge = anchor + step * (high if cell.start >= 1 else low)
        yield float(np.clip(float(edge), -1e300, 1e300)), 0.0, np.eye(_TERMS)[0] * left


def _interpolant(tape: Tape, start: arb, stop: arb, scale: arb) -> Floats:
    (values,) = tape.columns(
        [start + (stop - start) * (1 + arb(float(node))) / 2 for node in _NODES]
    )
    return np.asarray(
        _TO_COEFFICIENTS @ [float(value * scale * (stop - start)) for value in values]
    )
