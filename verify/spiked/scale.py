"""Whether a matrix has the scale of its noise. A few percent too much would pass for a spike."""

import numpy as np

from verify.errors import InputError
from verify.laws.sampling import sample
from verify.numerics.floats import Floats
from verify.spiked.model import Model

_DRAWS = 200_000
_STANDARD_ERRORS = 5
"""A matrix that fits is refused about once in a million times."""


def check_scale(model: Model, matrix: Floats) -> None:
    """Refuse entries that are too large or too small for W/√N, with and without a spike taken out."""
    n = len(matrix)
    if n < 2:
        return
    upper = np.triu_indices(n, 1)
    draws = min(_DRAWS, 20_000 + 10 * upper[0].size)
    noise = sample(model.noise.law, draws, np.random.default_rng(0)) / model.noise.scale
    typical = np.median(np.abs(noise))
    # A bounded and smooth score is upset neither by heavy tails nor by rounded entries.
    scores = np.tanh(noise / typical) ** 2
    error = scores.std() * np.sqrt(1 / upper[0].size + 1 / draws)

    def misfit(entries: Floats, standard_errors: float) -> int:
        gap = np.mean(np.tanh(entries[upper] * np.sqrt(n) / typical) ** 2) - scores.mean()
        return int(np.sign(gap) * (abs(gap) > standard_errors * error))

    if not (side := misfit(matrix, _STANDARD_ERRORS)):
        return
    left, values, right = np.linalg.svd(matrix)
    # Taking out the top component shrinks pure noise too, so less of an excess counts after it.
    rest = matrix - values[0] * np.outer(left[:, 0], right[0])
    if misfit(rest, _STANDARD_ERRORS - 3 * (side > 0)) == side:
        ratio = np.median(np.abs(matrix[upper])) * np.sqrt(n) / typical
        advice = (
            f"Divide it by √N = {np.sqrt(n):.4g}"
            if n**0.25 < ratio < n**0.75
            else "Check the noise law and the units"
        )
        raise InputError(
            f"the scale does not fit the noise: a typical entry is {ratio:.3g} times that of W/√N. {advice}"
        )
