"""Replace many field values by a few weighted ones with the same sums of log cosh(y + h).

Within each bin of width 1/2, a function of h is replaced by its interpolant at 14 Chebyshev nodes.
For log cosh that is right to 1e-15. Beyond |y| + 20 it depends on h only through a constant.
"""

import numpy as np
from numpy.polynomial import chebyshev

from verify.numerics.floats import Floats

NODES_PER_BIN = 14
_BIN = 0.5
_NODES = chebyshev.chebpts1(NODES_PER_BIN)
_FROM_MOMENTS = np.linalg.inv(chebyshev.chebvander(_NODES, NODES_PER_BIN - 1).T)


def condensed(fields: Floats, y_bound: float) -> tuple[Floats, Floats]:
    """The nodes that all rows of fields share, and each row's weights. Valid for |y| ≤ y_bound."""
    scaled = np.clip(fields, -y_bound - 20, y_bound + 20) / _BIN
    centres = np.rint(scaled)
    offsets = 2 * (scaled - centres).ravel()
    lowest, highest = centres.min(), centres.max()
    if highest - lowest < 256:
        bins, index = np.arange(lowest, highest + 1), (centres - lowest).astype(np.intp)
    else:
        bins, index = np.unique(centres, return_inverse=True)
    index = (index.reshape(fields.shape) + len(bins) * np.arange(len(fields))[:, None]).ravel()
    # Chebyshev polynomials, since sums of plain powers would lose three digits.
    moments = np.empty((NODES_PER_BIN, len(fields) * len(bins)))
    before, current, twice = offsets, np.ones_like(offsets), 2 * offsets
    for row in moments:
        row[:] = np.bincount(index, current, minlength=len(row))
        before, current = current, twice * current - before
    weights = (_FROM_MOMENTS @ moments).T.reshape(len(fields), -1)
    return ((bins[:, None] + _NODES / 2) * _BIN).ravel(), weights
