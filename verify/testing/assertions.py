"""Assertions about a sampler, with stated error rates.

The sample doubles until the evidence decides. An assertion fails when the sample is too far from what
is expected to be chance. It passes only when a departure as large as `effect` is ruled out. If the
samples run out first, it raises TooLittlePower. Both error rates are shared out over the looks.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from verify.errors import InputError
from verify.numerics.floats import Floats
from verify.runs.streams import Seed

Source = Callable[[int, np.random.Generator], ArrayLike] | ArrayLike
"""A function that draws a given number of independent values, or an array of such values."""

_FIRST_LOOK = 1000


class TooLittlePower(AssertionError):
    """The samples showed nothing wrong, but could not have shown the stated effect."""


def _looks(
    source: Source, max_samples: int, rng: Seed, *rates: float
) -> Iterator[tuple[Floats, int]]:
    """The sample so far at each look, and how many looks there may be."""
    if not all(rate > 0 for rate in rates) or not all(rate < 1 for rate in rates[1:]):
        raise InputError("effect must be positive, and false_alarm and miss between 0 and 1")
    if not callable(source):
        yield _checked(source, None), 1
        return
    doublings = max(0, int(np.ceil(np.log2(max_samples / _FIRST_LOOK))))
    generator, values = np.random.default_rng(rng), np.empty(0)
    for size in (min(_FIRST_LOOK << k, max_samples) for k in range(doublings + 1)):
        values = np.concatenate(
            [values, _checked(source(size - len(values), generator), size - len(values))]
        )
        yield values, doublings + 1


def _checked(drawn: ArrayLike, size: int | None) -> Floats:
    values = np.asarray(drawn, dtype=float)
    if values.ndim != 1 or size not in (None, len(values)) or not len(values):
        raise InputError(
            f"expected {size or 'some'} values in one dimension, not shape {values.shape}"
        )
    if not np.isfinite(values).all():
        raise AssertionError("a sampled value is not finite")
    return values


def _margin(
    values: Floats, rate: float, bounds: tuple[float, float] | None, other_error: float
) -> float:
    """How far the sample mean strays with at most this probability, or ∞ if that cannot be said yet."""
    count = len(values)
    if count < 30:
        return np.inf
    spread = float(values.std(ddof=1))
    z = float(stats.t.isf(rate / 4, count - 1))
    if bounds is not None:
        log = np.log(8 / rate)  # the empirical Bernstein inequality of Maurer and Pontil
        width = bounds[1] - bounds[0]
        return float(
            spread * np.sqrt(2 * log / count)
            + 7 * width * log / (3 * (count - 1))
            + z * other_error
        )
    if not spread > 1e-12 * np.abs(values).max():
        return np.inf
    # Skewness inflates a normal tail by about exp(skew·z³/(3√n)). Half of the rate is kept for that.
    skew = np.mean(((values - values.mean()) / spread) ** 3)
    is_normal = abs(skew) * z**3 / (3 * np.sqrt(count)) < np.log(2)
    return z * float(np.hypot(spread / np.sqrt(count), other_error)) if is_normal else np.inf


def assert_mean(
    source: Source,
    expected: SupportsFloat,
    *,
    effect: float,
    bias: float = 0.0,
    bounds: tuple[float, float] | None = None,
    false_alarm: float = 1e-6,
    miss: float = 1e-3,
    max_samples: int = 2**21,
    rng: Seed = 0,
) -> None:
    """Assert that the mean is within `bias` of what is expected.

    If it is, this fails with probability at most `false_alarm`. If it is off by `effect`, this passes
    with probability at most `miss`. With `bounds` on the values both rates are rigorous. Without, they
    rest on the normal approximation, which is used only once the sample is large for its skewness.
    An expected Quantity that has a standard error of its own is allowed for.

    >>> assert_mean(lambda size, rng: rng.exponential(size=size), 1, effect=0.05)
    """
    __tracebackhide__ = True
    target, own_error = float(expected), getattr(expected, "error", None) or 0.0
    for values, looks in _looks(source, max_samples, rng, effect - bias, false_alarm, miss):
        if bounds and not bounds[0] <= values.min() <= values.max() <= bounds[1]:
            raise AssertionError(f"a sampled value lies outside the bounds {bounds}")
        gap = abs(values.mean() - target)
        summary = f"the mean of {len(values)} values is {values.mean():.6g}, and {target:.6g} was expected"
        if gap > bias + _margin(values, false_alarm / looks, bounds, own_error):
            raise AssertionError(f"{summary}: not chance at the level {false_alarm:g}")
        if gap + _margin(values, miss / looks, bounds, own_error) < effect:
            return
    hint = "" if bounds or values.std() > 0 else ". The values never vary, so give their bounds"
    raise TooLittlePower(
        f"too little power: {summary}, but a gap of {effect:g} is not ruled out{hint}"
    )


def assert_distribution(
    source: Source,
    expected: Callable[[Floats], Floats] | Mapping[float, SupportsFloat],
    *,
    effect: float,
    bias: float = 0.0,
    false_alarm: float = 1e-6,
    miss: float = 1e-3,
    max_samples: int = 2**21,
    rng: Seed = 0,
) -> None:
    """Assert a law, given as a distribution function or as a mapping from values to probabilities.

    `effect` and `bias` are the largest gap between two distribution functions. The rates are those of
    `assert_mean`, and are rigorous for any law, by the Dvoretzky–Kiefer–Wolfowitz inequality.

    >>> assert_distribution(lambda size, rng: rng.integers(2, size=size), {0: 0.5, 1: 0.5}, effect=0.02)
    """
    __tracebackhide__ = True
    cdf = _step_function(expected) if isinstance(expected, Mapping) else expected
    for values, looks in _looks(source, max_samples, rng, effect - bias, false_alarm, miss):
        points, counts = np.unique(values, return_counts=True)
        upto = np.cumsum(counts) / len(values)
        gaps = (
            upto - cdf(points),
            upto - counts / len(values) - cdf(np.nextafter(points, -np.inf)),
        )
        gap = float(np.abs(gaps).max())
        summary = f"the distribution function of {len(values)} values is off by {gap:.3g}"
        alarm, doubt = (
            np.sqrt(np.log(2 * looks / rate) / (2 * len(values))) for rate in (false_alarm, miss)
        )
        if not gap <= bias + alarm:
            raise AssertionError(f"{summary}: not chance at the level {false_alarm:g}")
        if gap + doubt < effect:
            return
    raise TooLittlePower(f"too little power: {summary}, but a gap of {effect:g} is not ruled out")


def _step_function(chances: Mapping[float, SupportsFloat]) -> Callable[[Floats], Floats]:
    points = sorted(chances)
    totals = np.cumsum([0.0, *(float(chances[point]) for point in points)])
    if abs(totals[-1] - 1) > 1e-9:
        raise InputError(f"the expected probabilities sum to {totals[-1]}, not 1")
    return lambda values: totals[
        np.searchsorted(np.array(points, dtype=float), values, side="right")
    ]
