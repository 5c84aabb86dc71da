"""Whether a matrix fits the law of its noise. A few percent too much variance would pass for a spike.

Each part of the matrix is compared with draws from its law, by the means of a few bounded, smooth
scores. Those are upset neither by heavy tails nor by rounded entries.
"""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.laws.sampling import sample
from verify.numerics.floats import Floats, as_float
from verify.spiked.model import Entries, draw_spikes
from verify.spiked.procedures import SpikeProblem

Aspect = Literal["scale", "location", "tails", "centre"]
_Part = tuple[NDArray[np.intp], ...]

_LEAST_DRAWS, _MOST_DRAWS = 4000, 200_000
_STANDARD_ERRORS = 5
"""The diagonal gets one less. It has few entries, and a user who is refused can leave it out."""
_SHIFTS = np.linspace(-1.2, 1.2, 5)
"""By how much the stated spike may move the entries, in units of its mean size √(ω/N)."""
_LEAST_SHIFT = 2
"""Taking out a top component moves the entries by about this many typical sizes, over √N."""
_SPIKES = 3
"""So many are also drawn from the prior, since a sparse one moves few entries far."""


def is_hollow(matrix: Floats) -> bool:
    """Whether its diagonal was left out, as that of a matrix of couplings often is."""
    return len(matrix) > 1 and not np.diagonal(matrix).any()


class _Score:
    """The mean of tanh(w/width)^power over `count` entries. Each row of draws is for one shift."""

    def __init__(self, width: float, power: int, draws: Floats, count: int) -> None:
        self._width, self._power = width, power
        scores = self._of(draws)
        self._means = scores.mean(axis=1)
        # The added variance allows for scores that are constant, or skewed in a small part.
        variance = scores.var(axis=1).max() + 1 / (4 * count)
        self._error = np.sqrt(variance * (1 / count + 1 / draws.shape[1]))

    def _of(self, values: Floats) -> Floats:
        return np.asarray(np.tanh(values / self._width) ** self._power)

    def excess(self, values: Floats) -> float:
        """How far their mean score lies beyond the range of the expected ones, in standard errors."""
        mean = self._of(values).mean()
        return float((mean - np.clip(mean, self._means.min(), self._means.max())) / self._error)


class _Comparison:
    def __init__(self, problem: SpikeProblem, matrix: Floats) -> None:
        n, snr = len(matrix), as_float(problem.model.snr)
        self._entries, self._rng = matrix * np.sqrt(n), np.random.default_rng(0)
        spikes = draw_spikes(problem.prior, problem.sparsity, (_SPIKES, n), self._rng)
        self._spikes = spikes * (snr * n) ** 0.25
        noise = self._draws(problem.model.noise, _LEAST_DRAWS + 50 * n)
        self._mean = _trimmed_mean(noise)
        least = _LEAST_SHIFT * _typical_size(noise - self._mean)
        self._constant_shifts = _SHIFTS * max(np.sqrt(snr), least) / np.sqrt(n)
        if is_hollow(matrix):
            np.fill_diagonal(self._entries, self._mean)

    def _draws(self, entries: Entries, count: int) -> Floats:
        return sample(entries.law, count, self._rng) / entries.scale

    @cached_property
    def _without_top(self) -> Floats:
        """The entries less their top singular component, which may be a stronger spike than stated."""
        left, values, right = np.linalg.svd(self._entries - self._mean)
        return np.asarray(self._entries - values[0] * np.outer(left[:, 0], right[0]))

    def misfit(self, entries: Entries, part: _Part, most: float) -> tuple[Aspect, float] | None:
        """What is off by more than so many standard errors, and the ratio of the typical sizes."""
        count = part[0].size
        noise = self._draws(entries, min(_MOST_DRAWS, _LEAST_DRAWS + 20 * count))
        centre = _trimmed_mean(noise)
        unit, seen = _typical_size(noise - centre) or 1.0, self._entries[part] - centre
        picks = self._rng.integers(count, size=len(noise))
        rows, columns = part[0][picks], part[1][picks]
        shifts = [*self._constant_shifts, *(x[rows] * x[columns] for x in self._spikes)]
        shifted = np.array([noise - centre + shift for shift in shifts])
        bulk = float(np.quantile(np.abs(noise - centre), 0.99))
        scores: dict[Aspect, tuple[float, int]] = {
            "scale": (unit, 2),
            "location": (2 * unit, 1),
            "tails": (2 * max(bulk, unit), 2),
            "centre": (unit / 4, 2),
        }
        for aspect, (width, power) in scores.items():
            expected = _Score(width, power, shifted, count)
            if abs(excess := expected.excess(seen)) > most:
                # Taking out the top component shrinks pure noise too, so less of an excess counts after it.
                least = 2 if excess > 0 else most
                if np.sign(excess) * expected.excess(self._without_top[part] - centre) > least:
                    return aspect, _typical_size(seen) / unit
        return None


def _trimmed_mean(values: Floats) -> float:
    return float(np.clip(values, *np.quantile(values, [0.01, 0.99])).mean())


def _typical_size(values: Floats) -> float:
    """The median size, unless most values are near 0."""
    return max(float(np.median(np.abs(values))), _trimmed_mean(np.abs(values)) / 4)


def check_fit(problem: SpikeProblem, matrix: Floats) -> None:
    """Refuse a matrix that is not W/√N, with or without a spike."""
    model, n, comparison = problem.model, len(matrix), _Comparison(problem, matrix)
    if model.iid and n > 2 and np.allclose(matrix, matrix.T, rtol=1e-6, atol=0):
        raise InputError(
            "the matrix is symmetric, so its entries are not IID. Use the Wigner model"
        )
    upper = np.triu_indices(n, 1)
    for part in [upper, upper[::-1]][: (n > 1) * (1 + model.iid)]:
        match comparison.misfit(model.noise, part, _STANDARD_ERRORS):
            case (aspect, ratio) if aspect == "scale" or not 1 / 2 < ratio < 2:
                is_unscaled = n**0.25 < ratio < n**0.75
                raise InputError(
                    f"the scale does not fit the noise: a typical entry is {ratio:.3g} times that of W/√N. "
                    + (
                        f"Divide it by √N = {np.sqrt(n):.4g}"
                        if is_unscaled
                        else "Check the noise law and the units"
                    )
                )
            case (aspect, _):
                raise InputError(
                    f"the entries differ from the noise in their {aspect}. Check its law"
                )
    if not is_hollow(matrix) and (
        found := comparison.misfit(model.diagonal, np.diag_indices(n), _STANDARD_ERRORS - 1)
    ):
        raise InputError(
            f"the diagonal differs from its noise in {found[0]}, as in a matrix of correlations or "
            "one with a multiple of I added. Set it to 0, or give its law with --diagonal"
        )
