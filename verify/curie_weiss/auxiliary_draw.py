"""Draw the Hubbard–Stratonovich variable y, for many fields at once.

Its density is ∝ exp(−φ), with φ(y) = n·y²/(2θ) − Σ weights·log cosh(y + values). `values` is one row
for all fields or a row for each, and `weights` has a row for each.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verify.numerics.floats import Floats

_CUT = 40.0
"""Mass below exp(−40) of the whole is left out."""
_LARGEST_TABLE = 4_000_000
"""The most lattice points times field values for which the lattice is used."""


def y_bound(n: int, theta: float) -> float:
    """A bound on |y|, up to a mass of exp(−_CUT), since given the spins y is N(θm, θ/n)."""
    return float(theta + np.sqrt(2 * _CUT * theta / n))


def lattice_size(n: int, theta: float) -> int:
    return 2 * int(y_bound(n, theta) / _spacing(n, theta)) + 3


def _spacing(n: int, theta: float) -> float:
    """The lattice step at which Poisson's summation formula errs by 2·exp(−_CUT)."""
    return float(np.pi * np.sqrt(2 * theta / (_CUT * n)))


def draw(values: Floats, weights: Floats, n: int, theta: float, rng: np.random.Generator) -> Floats:
    size = lattice_size(n, theta)
    if values.ndim == 1 and size <= 4000 and size * len(values) <= _LARGEST_TABLE:
        return on_lattice(values, weights, n, theta, rng)
    return by_rejection(values, weights, n, theta, rng)


def _log_cosh_change(start: Floats, step: Floats) -> Floats:
    """log cosh(start + step) − log cosh(start), with an error proportional to the step."""
    short = np.clip(step, -1, 1)
    near = np.log1p(2 * np.sinh(short / 2) ** 2 + np.tanh(start) * np.sinh(short))
    end = start + step
    linear = np.where(start * end > 0, np.sign(start) * step, np.abs(end) - np.abs(start))
    far = linear + np.log1p(np.exp(-2 * np.abs(end))) - np.log1p(np.exp(-2 * np.abs(start)))
    return np.where(short == step, near, far)


def on_lattice(
    values: Floats, weights: Floats, n: int, theta: float, rng: np.random.Generator
) -> Floats:
    """Draw y from a lattice. That leaves the law of the spins as it is.

    By Poisson's summation formula, the sum over this lattice of a Gaussian of variance θ/n does not
    depend on its centre θm, to within 2·exp(−40). So the sum can stand in for the integral.
    """
    half = lattice_size(n, theta) // 2
    points = np.arange(-half, half + 1) * _spacing(n, theta)
    logs = weights @ _log_cosh_change(values[:, None], points) - n * points**2 / (2 * theta)
    totals = np.cumsum(np.exp(logs - logs.max(axis=1, keepdims=True)), axis=1)
    chosen: Floats = points[(totals < rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)]
    return chosen


class _Cells(NamedTuple):
    """Intervals of y. `owner` is the index of the field that each belongs to."""

    owner: NDArray[np.intp]
    left: Floats
    width: Floats

    def joined(self, other: "_Cells") -> "_Cells":
        return _Cells._make(
            np.append(mine, theirs) for mine, theirs in zip(self, other, strict=True)
        )

    def where(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "_Cells":
        return _Cells(self.owner[chosen], self.left[chosen], self.width[chosen])


class _Phase:
    """φ for each field, measured from a point near that field's minimum so that n = 1e15 is no trouble."""

    def __init__(self, values: Floats, weights: Floats, n: int, theta: float) -> None:
        self._values, self._weights = np.broadcast_to(values, weights.shape), weights
        self._n, self._stiffness = n, n / theta
        self.origin = np.zeros(len(weights))

    def value(self, owner: NDArray[np.intp], y: Floats) -> Floats:
        origin = self.origin[owner]
        change = _log_cosh_change(self._values[owner] + origin[:, None], (y - origin)[:, None])
        return np.asarray(
            self._stiffness * (y - origin) * (y + origin) / 2
            - (self._weights[owner] * change).sum(axis=1)
        )

    def bounds(self, cells: _Cells) -> tuple[Floats, Floats, Floats]:
        """The middle of each cell, φ there, and how far φ can stray from that, by Taylor's theorem."""
        radius = cells.width / 2
        middle = cells.left + radius
        t = np.tanh(self._values[cells.owner] + middle[:, None])
        weights = self._weights[cells.owner]
        spread = weights * (1 - t * t)
        slope = self._stiffness * middle - (weights * t).sum(axis=1)
        curvature = np.abs(self._stiffness - spread.sum(axis=1))
        third, fourth = (np.abs((spread * p).sum(axis=1)) for p in (2 * t, 2 - 6 * t * t))
        # The fifth derivative of log cosh is below 4.1, and φ″ is between n/θ − n and n/θ.
        curvature += radius * (third + radius * (fourth / 2 + radius * 4.1 * self._n / 6))
        curvature = np.minimum(curvature, max(self._stiffness, self._n))
        return (
            middle,
            self.value(cells.owner, middle),
            np.abs(slope) * radius + curvature * radius**2 / 2,
        )


def by_rejection(
    values: Floats, weights: Floats, n: int, theta: float, rng: np.random.Generator
) -> Floats:
    """Draw y by rejection from a step function, halving cells until φ is nearly level on each."""
    phase, count = _Phase(values, weights, n, theta), len(weights)
    cells = _Cells(
        np.arange(count), np.full(count, -y_bound(n, theta)), np.full(count, 2 * y_bound(n, theta))
    )
    done = cells.where(np.zeros(count, bool))
    while len(cells.owner):
        middle, value, variation = phase.bounds(cells)
        floor = np.zeros(count)
        np.minimum.at(floor, cells.owner, value)
        is_lowest = (value == floor[cells.owner]) & (value < 0)
        phase.origin[cells.owner[is_lowest]] = middle[is_lowest]
        height = value - floor[cells.owner]
        holds_mass = height - variation < _CUT + 1e-14 * n
        # A loose envelope costs little where the density is low, once the minimum has been found.
        is_level = variation < np.minimum(0.7 + height / 2, _CUT)
        done = done.joined(cells.where(holds_mass & is_level))
        owner, left, width = cells.where(holds_mass & ~is_level)
        cells = _Cells(
            np.tile(owner, 2), np.concatenate([left, left + width / 2]), np.tile(width / 2, 2)
        )
    done = done.where(np.argsort(done.owner, kind="stable"))
    _, value, variation = phase.bounds(done)
    lowest = value - variation
    starts = np.searchsorted(done.owner, np.arange(count))
    draws, pending = np.empty(count), np.ones(count, bool)
    while pending.any():
        # The Gumbel-max trick: this picks a cell in proportion to its mass under the envelope.
        live = np.flatnonzero(pending[done.owner])
        keys = np.full(len(lowest), -np.inf)
        keys[live] = np.log(done.width[live]) - lowest[live] + rng.gumbel(size=len(live))
        chosen = live[keys[live] == np.maximum.reduceat(keys, starts)[done.owner[live]]]
        owner, left, width = done.where(chosen)
        y = left + width * rng.random(len(chosen))
        accepted = rng.exponential(size=len(chosen)) > phase.value(owner, y) - lowest[chosen]
        draws[owner[accepted]], pending[owner[accepted]] = y[accepted], False
    return draws
