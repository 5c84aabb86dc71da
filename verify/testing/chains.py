"""An assertion about the update step of a Markov chain, started from exact draws."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binom

import verify
from verify.curie_weiss.sampler import Spins
from verify.errors import InputError
from verify.formulas.values import Value, whole_number
from verify.numerics.floats import Floats
from verify.runs.streams import Seed
from verify.testing.looks import TooLittlePower, bernstein, check_rates, sizes_up_to

ChainStep = Callable[[Spins, np.random.Generator], ArrayLike | None]

_LEVELS = np.linspace(0.02, 0.98, 25)
"""The quantiles of a pilot sample at which the sums are cut into events."""
_SPINS_AT_ONCE = 2**21


class _Events:
    """Each spin being up, each pair of neighbours agreeing, and Σs, |Σs| and Σhs being below levels."""

    def __init__(self, fields: Floats, pilot: Spins) -> None:
        self._fields, n = fields, len(fields)
        self._levels = {
            name: np.unique(np.quantile(v, _LEVELS)) for name, v in self._sums(pilot).items()
        }
        self.names = [
            *(f"spin {i} is up" for i in range(n)),
            *(f"spins {i} and {i + 1} agree" for i in range(n - 1)),
            *(f"{name} ≤ {level:.4g}" for name, levels in self._levels.items() for level in levels),
        ]

    def _sums(self, spins: Spins) -> dict[str, Floats]:
        total = spins.sum(axis=1, dtype=float)
        return {"Σs": total, "|Σs|": np.abs(total), "Σhs": spins @ self._fields}

    def __call__(self, spins: Spins) -> NDArray[np.bool_]:
        below = (
            sums[:, None] <= self._levels[name] + 1e-9 for name, sums in self._sums(spins).items()
        )
        return np.hstack([spins > 0, spins[:, 1:] == spins[:, :-1], *below])


def _advanced(step: ChainStep, start: Spins, steps: int, rng: np.random.Generator) -> Spins:
    spins = start.copy()
    for _ in range(steps):
        returned = step(spins, rng)
        spins = spins if returned is None else np.asarray(returned)
        if spins.shape != start.shape or not (np.abs(spins) == 1).all():
            raise AssertionError(f"the step must leave spins ±1 in the shape {start.shape}")
    return spins


def assert_invariant(
    step: ChainStep,
    fields: ArrayLike,
    theta: Value,
    *,
    effect: float,
    steps: int = 10,
    false_alarm: float = 1e-6,
    miss: float = 1e-3,
    max_samples: int = 2**19,
    rng: Seed = 0,
) -> None:
    """Assert that an update step leaves the Curie–Weiss law with these fields unchanged.

    `step(spins, rng)` gets rows of exact draws, and updates each row independently, in place or in a
    copy that it returns. The law is compared after one step and after `steps`. `effect` is the largest
    change in the chance of an event: a spin being up, two neighbours agreeing, or Σs, |Σs| or Σhs being
    below a level. The rates are those of `assert_mean`.

    >>> assert_invariant(lambda spins, rng: -spins, [0, 0, 0], theta=1.5, effect=0.05, steps=1)
    """
    __tracebackhide__ = True
    check_rates(effect, 0, false_alarm, miss)
    if isinstance(fields, str) or np.ma.is_masked(fields):
        raise InputError("give the field as a list of numbers, one for each spin")
    law, values, generator = (
        verify.as_law(fields),
        np.asarray(fields, float),
        np.random.default_rng(rng),
    )
    repeats, sizes = whole_number("steps", steps, 1, 10**6), sizes_up_to(max_samples)

    def drawn(size: int) -> Spins:
        return verify.sample_spins(law, theta, len(values), size, fixed_field=values, rng=generator)

    events = _Events(values, drawn(1000))
    gained, lost = np.zeros((2, 2 * len(events.names)))
    count, has_moved, rows = 0, False, max(1, _SPINS_AT_ONCE // len(values))
    for size in sizes:
        for done in range(0, size, rows):
            start = drawn(min(rows, size - done))
            first = _advanced(step, start, 1, generator)  # an error may undo itself at the next
            end = _advanced(step, first, repeats - 1, generator)
            before, after = np.tile(events(start), 2), np.hstack([events(first), events(end)])
            gained, lost = (
                gained + (after > before).sum(axis=0),
                lost + (after < before).sum(axis=0),
            )
            count, has_moved = (
                count + len(start),
                has_moved or bool((first != start).any() or (end != start).any()),
            )
        # Under invariance an event is gained as often as it is lost: McNemar's exact test.
        chances = 2 * binom.cdf(np.minimum(gained, lost), gained + lost, 0.5)
        shifts, worst = (gained - lost) / count, int(chances.argmin())
        event = events.names[worst % len(events.names)]
        summary = f"over {count} chains, the chance that {event} changed by {shifts[worst]:.3g}"
        if chances[worst] < false_alarm / (len(sizes) * len(chances)):
            raise AssertionError(f"{summary}: not chance at the level {false_alarm:g}")
        margins = bernstein(
            np.sqrt((gained + lost) / max(1, count - 1)), 2, count, miss / len(sizes)
        )
        if has_moved and (np.abs(shifts) + margins < effect).all():
            return
    reason = (
        f"{summary}, but {effect:g} is not ruled out" if has_moved else "the step changed no spin"
    )
    raise TooLittlePower(f"too little power: {reason}")
