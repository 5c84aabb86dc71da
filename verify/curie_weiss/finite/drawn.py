"""Exact values given each of many drawn fields, and their average with its standard error."""

from collections.abc import Callable, Sequence

import numpy as np
from flint import arb

from verify.curie_weiss.finite.auxiliary import Groups
from verify.laws.law import Law
from verify.laws.sampling import atom_table, sample

_BIN = 0.5
_NODES_PER_BIN = 14
_CHUNK = 2**18


def drawn_groups(law: Law, spins: int, reach: float, rng: np.random.Generator) -> Groups:
    """A drawn field. A large one from a density is condensed, for shifts |y| up to `reach`."""
    if law.density is None:
        _, chances = atom_table(law)
        counts = rng.multinomial(spins, chances / chances.sum())
        return [(h, arb(int(k))) for h, k in zip(law.atom_balls()[0], counts, strict=True) if k]
    if spins <= 30 * _NODES_PER_BIN or not np.isfinite(reach):
        return [(arb(h), arb(1)) for h in np.clip(sample(law, spins, rng), -1e6, 1e6).tolist()]
    weights: dict[float, float] = {}
    for start in range(0, spins, _CHUNK):
        for h, weight in _condensed(sample(law, min(_CHUNK, spins - start), rng), reach):
            weights[h] = weights.get(h, 0.0) + weight
    return [(arb(h), arb(weight)) for h, weight in weights.items()]


def _condensed(fields: np.ndarray, reach: float) -> list[tuple[float, float]]:
    """A few weighted values that give the same sums of log cosh(y + h), to 1e-15 for each spin.

    Within a bin, a function of h is replaced by its interpolant at Chebyshev nodes. Beyond
    reach + 20 it no longer depends on h, apart from a constant.
    """
    scaled = np.clip(fields, -reach - 20, reach + 20) / _BIN
    bins, index = np.unique(np.floor(scaled), return_inverse=True)
    nodes = np.polynomial.chebyshev.chebpts1(_NODES_PER_BIN)
    basis = np.polynomial.chebyshev.chebvander(2 * (scaled - bins[index]) - 1, _NODES_PER_BIN - 1)
    moments = np.array([np.bincount(index, column) for column in basis.T])
    weights = np.linalg.solve(
        np.polynomial.chebyshev.chebvander(nodes, _NODES_PER_BIN - 1).T, moments
    )
    values = (bins + (nodes[:, None] + 1) / 2) * _BIN
    return list(zip(values.ravel().tolist(), weights.ravel().tolist(), strict=True))


def jackknife(
    rows: Sequence[Sequence[arb]], statistic: Callable[[list[arb]], arb]
) -> tuple[arb, float]:
    """A function of the column means, and its standard error."""
    count = len(rows)
    totals = [sum(column, arb(0)) for column in zip(*rows, strict=True)]
    value = statistic([total / count for total in totals])
    without = (
        statistic([(t - r) / (count - 1) for t, r in zip(totals, row, strict=True)]) for row in rows
    )
    return value, float(np.std([float(other - value) for other in without]) * np.sqrt(count - 1))
