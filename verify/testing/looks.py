"""Sequential testing: the sample doubles until it decides, and each test of it is a "look".

The error rates are divided equally among the looks, by Bonferroni's inequality.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from verify.errors import InputError
from verify.numerics.floats import Floats
from verify.runs.streams import Seed

Observations = Callable[[int, np.random.Generator], ArrayLike] | ArrayLike
"""A function that draws a given number of independent values, or an array of such values."""

_FIRST_LOOK = 1000
"""The size of the first sample."""
_BATCHES = (32, 8, 3)
"""The numbers of batches whose means `Look.inflation` compares."""
_MOST_SPACINGS = 1000
"""Terms that cancel are taken to be at most this many spacings of the atoms in size."""


class TooLittlePower(AssertionError):
    """The samples showed nothing wrong, but could not have shown the stated effect."""


def not_chance(summary: str, level: float) -> AssertionError:
    return AssertionError(
        f"{summary}: not chance at the level {level:g}, if the draws are independent"
    )


def check_rates(effect: float, bias: float, false_alarm: float, miss: float) -> None:
    if not (0 <= bias < effect and 0 < false_alarm < 1 and 0 < miss < 1):
        raise InputError(
            "effect must be positive and exceed bias, and false_alarm and miss lie between 0 and 1"
        )


def sizes_up_to(most: int) -> list[int]:
    """How many draws each look adds."""
    if not most >= 1:
        raise InputError(f"max_samples must be positive, not {most}")
    doublings = max(0, int(np.ceil(np.log2(most / _FIRST_LOOK))))
    return np.diff([0, *(min(_FIRST_LOOK << k, int(most)) for k in range(doublings + 1))]).tolist()


@dataclass(frozen=True)
class Look:
    values: Floats
    share: float
    """This look's share of each error rate."""
    precision: float
    """The machine epsilon of the type in which the values came."""

    @cached_property
    def _size(self) -> float:
        return float(np.quantile(np.abs(self.values), 0.999))

    def rounding(self, values: Floats, spacing: Floats | float = np.inf) -> Floats:
        """How far a value may be from the number that it stands for, if it comes from a cancellation.

        A heavy tail must not blur the atoms near 0, so their spacing limits the size of what cancels.
        """
        size = np.minimum(self._size, _MOST_SPACINGS * spacing)
        blur = 16 * self.precision * (np.abs(values) + size) + 1e-9 * np.minimum(
            size, np.ptp(self.values)
        )
        return np.asarray(np.minimum(blur, spacing / 8))

    @cached_property
    def _ranks(self) -> Floats:
        return rankdata(self.values) - (len(self.values) + 1) / 2

    def inflation(self, *, for_alarm: bool) -> float:
        """A factor for margins: by how much batch means vary more than those of independent draws would.

        An alarm also allows for a drift too slow for the test of independence to see.
        """
        factors = [1.0]
        for batches in _BATCHES[: None if for_alarm else 1]:
            if (size := len(self.values) // batches) and self._ranks.any():
                means = self._ranks[: size * batches].reshape(batches, size).mean(axis=1)
                factors.append(float(means.std(ddof=1) * np.sqrt(size) / self._ranks.std()))
        return max(factors)

    def check_independent(self, rate: float) -> None:
        """Refuse serial correlation, by the rank sums of adjacent blocks A, B and far ones C, D.

        For independent draws (A − C)(B − D) is symmetric about 0, so Hoeffding's inequality bounds a sum
        of such terms by their own squares.
        """
        scales = [4**k for k in range(16) if 64 * 4**k <= len(self.values)]
        for size in scales:
            used = len(self.values) // (4 * size) * 4 * size
            near, far = self._ranks[:used].reshape(2, -1, 2, size).sum(axis=3)
            terms = (near - far).prod(axis=1)
            if terms.sum() > np.sqrt(2 * np.log(len(scales) / rate) * (terms @ terms)):
                raise InputError(
                    "the draws are dependent, as those of a Markov chain or a sorted sample are. Take one "
                    "value from each of many chains, or test the chain's step with assert_invariant"
                )


def looks(source: Observations, max_samples: int, rng: Seed, rate: float) -> Iterator[Look]:
    """Independent draws are taken for dependent ones with a chance of at most `rate` in all."""
    generator, values = np.random.default_rng(rng), np.empty(0)
    sizes = sizes_up_to(max_samples) if callable(source) else [0]
    for size in sizes:
        drawn: np.ma.MaskedArray = np.ma.asarray(
            source(size, generator) if callable(source) else source
        )
        if drawn.ndim != 1 or size not in (0, len(drawn)) or not drawn.count():
            raise InputError(
                f"expected {size or 'some'} values in one dimension, not shape {drawn.shape}"
            )
        if drawn.dtype.kind == "c":
            raise InputError("the values must be real")
        values = np.concatenate([values, drawn.compressed().astype(float)])
        if not np.isfinite(values).all():
            raise AssertionError("a sampled value is not finite")
        precision = np.finfo(
            drawn.dtype if drawn.dtype.kind == "f" and drawn.itemsize < 8 else np.float64
        ).eps
        is_single = (np.frexp(values)[0] % 2**-24 == 0).all()
        if is_single and (values % 2**-10).any():
            precision = max(precision, np.finfo(np.float32).eps)  # single precision, widened later
        look = Look(values, 1 / len(sizes), float(precision))
        look.check_independent(rate * look.share)
        yield look


def bernstein(deviation: Floats | float, width: float, count: int, rate: float) -> Floats:
    """How far a mean strays to one side at this rate: Maurer and Pontil's empirical Bernstein bound."""
    log = np.log(2 / rate)
    return np.asarray(
        deviation * np.sqrt(2 * log / count) + 7 * width * log / (3 * max(count - 1, 1e-9))
    )
