"""Exact values given each of many drawn fields, and their average with its standard error."""

from collections.abc import Callable, Sequence

import numpy as np
from flint import arb

from verify.curie_weiss.condensed import NODES_PER_BIN, condensed
from verify.curie_weiss.finite.auxiliary import Groups
from verify.laws.law import Law
from verify.laws.sampling import atom_table, sample

_CHUNK = 2**18


def drawn_groups(law: Law, spins: int, reach: float, rng: np.random.Generator) -> Groups:
    """A drawn field. A large one from a density is condensed, for shifts |y| up to `reach`."""
    if law.density is None:
        _, chances = atom_table(law)
        counts = rng.multinomial(spins, chances / chances.sum())
        return [(h, arb(int(k))) for h, k in zip(law.atom_balls()[0], counts, strict=True) if k]
    if spins <= 30 * NODES_PER_BIN or not np.isfinite(reach):
        return [(arb(h), arb(1)) for h in np.clip(sample(law, spins, rng), -1e6, 1e6).tolist()]
    weights: dict[float, float] = {}
    for start in range(0, spins, _CHUNK):
        values, (shares,) = condensed(sample(law, (1, min(_CHUNK, spins - start)), rng), reach)
        for h, weight in zip(
            values[shares != 0].tolist(), shares[shares != 0].tolist(), strict=True
        ):
            weights[h] = weights.get(h, 0.0) + weight
    return [(arb(h), arb(weight)) for h, weight in weights.items()]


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
