"""Averages over drawn fields, by multiple importance sampling, with their standard errors.

A round draws one field from each proposal and weighs it by the balance heuristic (Veach and Guibas). The
law itself is a proposal, so no weight exceeds 1. Rounds are independent, and the jackknife is over them.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb

from verify.curie_weiss.condensed import NODES_PER_BIN, condensed
from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.batched import Column
from verify.curie_weiss.finite.tilts import SpinBlock, Tilting
from verify.errors import Undecided
from verify.laws.law import Law
from verify.laws.sampling import Panels, fine_panels
from verify.numerics.estimates import is_carried_by_few
from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, with_error

Sums = list[arb]

_CHUNK = 2**18
"""Fields from a density are drawn this many at a time."""
_SPINS_IN_A_BATCH = 2048
_USUAL_PROPOSALS = 4
"""The fields in a typical round, by which a number of draws becomes a number of rounds."""
_RIM, _MOST_AT_THE_RIM = 1e-12, 1e-3
"""Panels with a chance below the first may hold at most the second of a proposal's mass."""
_ROUNDING = 1e-12
"""The least relative error that is stated, since fields are drawn in double precision."""


def drawn_groups(
    law: Law, panels: Panels, spins: int, y_bound: float, rng: np.random.Generator
) -> tuple[Groups, Floats]:
    """Draw a field, and count it in each panel. A large one is condensed, for |y| ≤ y_bound."""
    if law.density is None:
        counts = rng.multinomial(spins, panels.chances / panels.chances.sum())
        values = law.atom_balls()[0]
        return [(values[j], arb(int(counts[j]))) for j in np.flatnonzero(counts)], 1.0 * counts
    weights: Counter[float] = Counter()
    totals = np.zeros(len(panels.centres))
    for start in range(0, spins, _CHUNK):
        fields, homes = panels.draw(min(_CHUNK, spins - start), rng)
        totals += np.bincount(homes, minlength=len(totals))
        if spins <= 30 * NODES_PER_BIN or not np.isfinite(y_bound):
            weights.update(np.clip(fields, -1e6, 1e6).tolist())
        else:
            nodes, (shares,) = condensed(fields[None], y_bound)
            weights.update(
                dict(zip(nodes[shares != 0].tolist(), shares[shares != 0].tolist(), strict=True))
            )
    return [(arb(h), arb(weight)) for h, weight in weights.items()], totals


def rounds_for(draws: int) -> range:
    return range(max(10, draws // _USUAL_PROPOSALS))


@dataclass(frozen=True)
class FieldSampler:
    law: Law
    sizes: tuple[int, ...]
    tilts: Floats
    """The log likelihood ratio to the law itself, by proposal, part and panel."""
    y_bound: float

    @classmethod
    def for_ratios(
        cls,
        law: Law,
        theta: float,
        ratios: Sequence[Sequence[SpinBlock]],
        y_bound: float,
        *,
        has_sign: bool = False,
    ) -> "FieldSampler":
        panels = fine_panels(law)
        # Far beyond θ a field pins its spin, and only its sign matters.
        fields = np.clip(panels.centres, -3 * theta - 1e4, 3 * theta + 1e4)
        tilting = Tilting(fields, panels.chances / panels.chances.sum(), theta)
        sizes = tuple(part.size for part in ratios[0])
        tilts = tilting.proposals(ratios, has_sign=has_sign)
        # The panels end where the law's mass is lost in rounding, and the tilted mass must not reach there.
        is_rim = (tilting.chances < _RIM) & (panels.halves != 0)
        if (np.exp(tilts[..., is_rim]) @ tilting.chances[is_rim]).max() > _MOST_AT_THE_RIM:
            raise Undecided("fields with a chance below 1e-12 carry the average")
        return cls(law, sizes, tilts, y_bound)

    @cached_property
    def _panels(self) -> list[list[Panels]]:
        """The tilted law, by proposal and part."""
        panels = fine_panels(self.law)
        return [[panels.reweighted(np.exp(tilt)) for tilt in proposal] for proposal in self.tilts]

    def round(self, row_of: Callable[..., Sums], rng: np.random.Generator) -> Sums:
        """Draw a field from each proposal. Return the total weight, then the weighted sum of rows.

        `row_of` makes a row from the field of each part.
        """
        terms = []
        for proposal in self._panels:
            parts = (
                drawn_groups(self.law, panels, size, self.y_bound, rng)
                for panels, size in zip(proposal, self.sizes, strict=True)
            )
            groups, counts = zip(*parts, strict=True)
            weight = (-arb(float(np.logaddexp.reduce(np.tensordot(self.tilts, counts))))).exp()
            terms.append([weight, *(weight * value for value in row_of(*groups))])
        return [sum(column, arb(0)) for column in zip(*terms, strict=True)]

    def batch(self, columns_of: Callable[..., list[Column]], rng: np.random.Generator) -> Sums:
        """The same as many rounds. `columns_of` takes an array of fields for each part."""
        count, terms = _SPINS_IN_A_BATCH // sum(self.sizes), []
        for proposal in self._panels:
            fields, ratios = [], np.zeros((len(self.tilts), count))
            for part, size in enumerate(self.sizes):
                values, homes = proposal[part].draw(count * size, rng)
                fields.append(np.clip(values, -1e6, 1e6).reshape(count, size))
                ratios += self.tilts[:, part, homes.reshape(count, size)].sum(axis=2)
            log_weights = -np.logaddexp.reduce(ratios)
            columns = [(np.zeros(count), 1), *columns_of(*fields)]
            terms.append([_total(log_weights + logs, values) for logs, values in columns])
        return [sum(column, arb(0)) for column in zip(*terms, strict=True)]


def _total(logs: Floats, values: Floats | float) -> arb:
    """Σ exp(logs)·values, which may be beyond the range of floats."""
    top = float(logs.max())
    return arb(top).exp() * float((np.exp(logs - top) * values).sum())


def jackknife(
    rounds: Sequence[Sums], statistic: Callable[[Sums], arb], least: float = 0
) -> Quantity:
    """A statistic of the column sums, with its jackknife standard error over the rounds.

    An allowance for rounding is added, relative to the value, or to `least` if that is larger.
    """
    count = len(rounds)
    totals = [sum(column, arb(0)) for column in zip(*rounds, strict=True)]
    value = statistic(totals)
    without = (statistic([t - r for t, r in zip(totals, row, strict=True)]) for row in rounds)
    shifts = np.array([float(other - value) for other in without])
    error = float(np.std(shifts) * np.sqrt(count - 1))
    floor = float(value.rad()) + _ROUNDING * max(abs(float(value)), least)
    is_biased = abs(shifts.mean()) * (count - 1) > error / 3
    if not floor or not np.isfinite(error + floor):
        raise Undecided("the average is beyond the range of double precision")
    if error > floor / 100 and (is_biased or is_carried_by_few(shifts)):
        raise Undecided("a few of the drawn fields carry the average; more draws may settle it")
    return with_error(value, error + floor)
