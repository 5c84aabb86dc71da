"""Whether a matrix has the scale of its noise. A few percent too much would pass for a spike."""

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.laws.sampling import sample
from verify.numerics.floats import Floats
from verify.spiked.model import Entries, Model

_DRAWS = 200_000
"""The most draws of the noise with which the entries are compared."""
_STANDARD_ERRORS = 5
"""At this threshold, a matrix that fits is refused about once in a million times."""


def check_scale(model: Model, matrix: Floats) -> None:
    """Refuse entries that are too large or too small for W/√N, with and without a spike taken out."""
    n = len(matrix)
    if model.iid and n > 2 and np.allclose(matrix, matrix.T, rtol=1e-6, atol=0):
        raise InputError(
            "the matrix is symmetric, so its entries are not IID. Use the Wigner model"
        )
    upper = np.triu_indices(n, 1)
    for part in [upper, upper[::-1]][: (n > 1) * (1 + model.iid)]:
        if (ratio := _misfit(model.noise, matrix, part)) is not None:
            is_unscaled = n**0.25 < ratio < n**0.75
            raise InputError(
                f"the scale does not fit the noise: a typical entry is {ratio:.3g} times that of W/√N. "
                + (
                    f"Divide it by √N = {np.sqrt(n):.4g}"
                    if is_unscaled
                    else "Check the noise law and the units"
                )
            )
    # A diagonal of zeros is common, and raises no false alarm.
    ratio = _misfit(model.diagonal, matrix, np.diag_indices(n))
    if ratio is not None and ratio > 1:
        raise InputError(
            f"the diagonal is {ratio:.3g} times as large as its noise, as in a matrix of correlations. "
            "Centre it, or give its law with --diagonal"
        )
    if matrix.trace() and _misfit(model.diagonal, matrix, np.diag_indices(n), power=1) is not None:
        raise InputError("the diagonal is shifted from its noise, as by a multiple of I. Centre it")


def _misfit(
    entries: Entries, matrix: Floats, part: tuple[NDArray[np.intp], ...], power: int = 2
) -> float | None:
    """The ratio of the typical sizes, if the entries do not fit: in scale, or for the power 1 in location."""
    count, root = part[0].size, np.sqrt(len(matrix))
    draws = min(_DRAWS, 20_000 + 10 * count)
    noise = sample(entries.law, draws, np.random.default_rng(0)) / entries.scale
    typical = np.median(np.abs(noise))
    # A bounded and smooth score is upset neither by heavy tails nor by rounded entries.
    scores = np.tanh(noise / typical) ** power
    error = scores.std() * np.sqrt(1 / count + 1 / draws)

    def side_of(values: Floats, standard_errors: float) -> int:
        gap = np.mean(np.tanh(values[part] * root / typical) ** power) - scores.mean()
        return int(np.sign(gap) * (abs(gap) > standard_errors * error))

    if not (side := side_of(matrix, _STANDARD_ERRORS)):
        return None
    left, values, right = np.linalg.svd(matrix)
    # Taking out the top component shrinks pure noise too, so less of an excess counts after it.
    rest = matrix - values[0] * np.outer(left[:, 0], right[0])
    if side_of(rest, _STANDARD_ERRORS - 3 * (side > 0)) != side:
        return None
    return float(np.median(np.abs(matrix[part])) * root / typical)
