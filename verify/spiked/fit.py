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
from verify.spiked.model import Entries, Model

Aspect = Literal["scale", "location", "tails", "centre"]
_Part = tuple[NDArray[np.intp], ...]

_SCORES: dict[Aspect, tuple[float, int]] = {
    "scale": (1, 2),
    "location": (2, 1),
    "tails": (4, 2),
    "centre": (1 / 4, 2),
}
"""The c and k of the score tanh(w/c)^k, with w in units of the noise's median size."""
_DRAWS = 200_000
_STANDARD_ERRORS = 5
_SHIFTS = np.linspace(-1.2, 1.2, 5)
"""By how much the stated spike may move the entries, in units of its mean size √(ω/N)."""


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
    def __init__(self, model: Model, matrix: Floats) -> None:
        self._entries = matrix * np.sqrt(len(matrix))
        self._shift = np.sqrt(as_float(model.snr) / len(matrix))

    @cached_property
    def _without_top(self) -> Floats:
        """The entries less their top singular component, which may be a stronger spike than stated."""
        left, values, right = np.linalg.svd(self._entries)
        return np.asarray(self._entries - values[0] * np.outer(left[:, 0], right[0]))

    def misfit(self, law: Entries, part: _Part) -> tuple[Aspect, float] | None:
        """What does not fit, and the ratio of the median sizes."""
        count, seen = part[0].size, self._entries[part]
        draws = min(_DRAWS, 20_000 + 10 * count)
        noise = sample(law.law, draws, np.random.default_rng(0)) / law.scale
        unit = float(np.median(np.abs(noise[noise != 0]))) if noise.any() else 1.0
        shifted = noise + self._shift * _SHIFTS[:, None]
        for aspect, (width, power) in _SCORES.items():
            expected = _Score(width * unit, power, shifted, count)
            if abs(excess := expected.excess(seen)) > _STANDARD_ERRORS:
                # Taking out the top component shrinks pure noise too, so less of an excess counts after it.
                least = _STANDARD_ERRORS - 3 * (excess > 0)
                if np.sign(excess) * expected.excess(self._without_top[part]) > least:
                    return aspect, float(np.median(np.abs(seen)) / unit)
        return None


def check_fit(model: Model, matrix: Floats) -> None:
    """Refuse a matrix that is not W/√N, with or without a spike."""
    n, comparison = len(matrix), _Comparison(model, matrix)
    if model.iid and n > 2 and np.allclose(matrix, matrix.T, rtol=1e-6, atol=0):
        raise InputError(
            "the matrix is symmetric, so its entries are not IID. Use the Wigner model"
        )
    upper = np.triu_indices(n, 1)
    for part in [upper, upper[::-1]][: (n > 1) * (1 + model.iid)]:
        match comparison.misfit(model.noise, part):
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
    if not is_hollow(matrix) and (found := comparison.misfit(model.diagonal, np.diag_indices(n))):
        raise InputError(
            f"the diagonal differs from its noise in {found[0]}, as in a matrix of correlations or "
            "one with a multiple of I added. Set it to 0, or give its law with --diagonal"
        )
