"""Draw from a law, in double precision.

A density is sampled by rejection from piecewise Chebyshev interpolants. The law of the draws is
within about 1e-11 of the true one in total variation. What lies beyond the survey's reach, next to
a singular end or far out in a tail, is drawn as the nearest point within reach.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from flint import arb
from numpy.polynomial import chebyshev

from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.formulas.values import Settings
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.density import Density
from verify.laws.law import Law
from verify.numerics.balls import power_of_two
from verify.numerics.floats import Floats, as_float
from verify.numerics.quadrature import integrate
from verify.numerics.scales import search_precision
from verify.numerics.survey import Track, survey
from verify.runs.streams import Seed

_TERMS = 12
_TOLERANCE = 1e-14
_NODES = chebyshev.chebpts1(_TERMS)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _TERMS - 1))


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
    draws = _table(law.density).draw(int(np.prod(shape)), rng).reshape(shape)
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
class _Table:
    """Panels x = centre + half·s for s in [−1, 1], each with a polynomial in s that is at most 1."""

    centres: Floats
    halves: Floats
    coefficients: Floats
    cumulative: Floats

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        draws, filled = np.empty(count), 0
        while filled < count:
            size = min(int(1.5 * (count - filled)) + 16, 2**16)
            panels = np.searchsorted(self.cumulative, rng.random(size) * self.cumulative[-1])
            offsets = rng.uniform(-1, 1, size)
            heights = chebyshev.chebval(offsets, self.coefficients[:, panels], tensor=False)
            accepted = (self.centres[panels] + self.halves[panels] * offsets)[
                rng.random(size) < heights
            ]
            accepted = accepted[: count - filled]
            draws[filled : filled + accepted.size] = accepted
            filled += accepted.size
        return draws


@lru_cache(maxsize=64)
def _table(density: Density) -> _Table:
    tracks = survey(density.pieces, 64)
    with working_precision(search_precision(tracks[0].reach)):
        mass = density.mass(60)
        panels = [panel for track in tracks for panel in _panels(track, mass)]
    centres, halves, polynomials = (np.array(column) for column in zip(*panels, strict=True))
    ceilings = np.abs(polynomials).sum(axis=1)
    return _Table(centres, halves, (polynomials / ceilings[:, None]).T.copy(), np.cumsum(ceilings))


def _panels(track: Track, mass: arb) -> Iterator[tuple[float, float, Floats]]:
    """Each with the polynomial whose mean over s is the panel's probability."""
    ray = track.ray
    tape, anchor, step = ray.tape([ray.formula]), ball(ray.anchor), ball(ray.step)
    pending = [(cell.start, cell.stop) for cell in track.cells]
    covered = 0.0
    while pending:
        start, stop = pending.pop()
        polynomial = _interpolant(tape, start, stop, abs(step) / mass)
        if np.abs(polynomial[-2:]).sum() > _TOLERANCE or np.abs(polynomial[1:]).sum() > max(
            polynomial[0] / 3, 1e-4
        ):
            middle = ((start + stop) / 2).mid()
            pending += [(start, middle), (middle, stop)]
        elif polynomial.any():
            covered += sum(c / (1 - k * k) for k, c in enumerate(polynomial) if k % 2 == 0)
            yield (
                float(anchor + step * (start + stop) / 2),
                float(step * (stop - start) / 2),
                polynomial,
            )
    ends = [end for cell in track.cells for end in (cell.start, cell.stop)]
    edges = [
        edge for edge in (power_of_two(-track.reach), power_of_two(track.reach)) if edge in ends
    ]
    for edge in edges:
        inner = replace(track, ray=replace(ray, is_bounded=edge < 1), is_regular_at_anchor=edge > 1)
        beyond = float(integrate([inner], lambda _: tape.columns, 50)[0] / mass) - covered
        if beyond > 10 * _TOLERANCE:
            yield (
                float(np.clip(float(anchor + step * edge), -1e300, 1e300)),
                0.0,
                np.eye(_TERMS)[0] * beyond,
            )


def _interpolant(tape: Tape, start: arb, stop: arb, scale: arb) -> Floats:
    (values,) = tape.columns(
        [start + (stop - start) * (1 + arb(float(node))) / 2 for node in _NODES]
    )
    return np.asarray(
        _TO_COEFFICIENTS @ [float(value * scale * (stop - start)) for value in values]
    )
