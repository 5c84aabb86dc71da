"""Assertions about a sampler, with stated error rates.

An assertion fails when the sample is too far from what is expected to be chance. It passes only when a
departure as large as `effect` is ruled out. If the samples run out first, it raises TooLittlePower.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np
from scipy.stats import norm

from verify.errors import InputError
from verify.laws.adapters import LawLike
from verify.numerics.floats import Floats
from verify.runs.streams import Seed
from verify.testing.expected import read_expected
from verify.testing.looks import (
    Look,
    Observations,
    TooLittlePower,
    bernstein,
    check_rates,
    looks,
    not_chance,
)


@dataclass(frozen=True)
class _Evidence:
    """What one look shows of the true mean."""

    look: Look
    bounds: tuple[float, float] | None
    sd: float | None
    own_error: float
    """The standard error of the expected value."""

    def check_premises(self, rate: float) -> None:
        """Fail if the sample contradicts the caller's `bounds` or `sd`."""
        values, bounds, sd = self.look.values, self.bounds, self.sd
        if (
            bounds
            and (np.abs(values - np.clip(values, *bounds)) > self.look.rounding(values)).any()
        ):
            raise AssertionError(f"a sampled value lies outside the bounds {bounds}")
        if sd is not None and len(values) > 3:
            # (X − X′)²/2 has the mean Var X. Capping it only lowers that, and allows Bernstein's
            # bound.
            squares = np.minimum(((values[1::2] - values[:-1:2]) / sd) ** 2 / 2, 25)
            if squares.mean() - bernstein(squares.std(ddof=1), 25, len(squares), rate) > 1:
                raise AssertionError(
                    f"the values have a standard deviation of {values.std():.3g}, above sd"
                )

    def lies_beyond(self, point: float, side: int, rate: float, *, for_alarm: bool = False) -> bool:
        """Whether the mean is shown to lie on this side of the point. It errs at this rate at most."""
        count, rate = len(self.look.values), rate / (1 + bool(self.own_error))
        rate /= 1 + (self.bounds is not None and self.sd is not None)
        excess = side * (self.look.values - point) - norm.isf(rate) * self.own_error
        excess -= 4 * self.look.precision * abs(point)
        inflation = self.look.inflation(for_alarm=for_alarm)
        if self.bounds and count > 1:
            margin = bernstein(excess.std(ddof=1), self.bounds[1] - self.bounds[0], count, rate)
            if excess.mean() > margin * inflation:
                return True
        if self.sd is None:
            return False
        # Catoni's bound: E exp ψ(λ(X − μ)) ≤ exp(λ²σ²/2), with ψ(u) = ±log(1 + |u| + u²/2).
        scaled = excess * np.sqrt(-2 * np.log(rate) / count) / self.sd
        influence = np.sign(scaled) * np.log1p(np.abs(scaled) + scaled**2 / 2)
        return bool(influence.sum() > -2 * np.log(rate) * inflation)


def assert_mean(
    source: Observations,
    expected: SupportsFloat,
    *,
    effect: float,
    bias: float = 0.0,
    bounds: tuple[float, float] | None = None,
    sd: float | None = None,
    false_alarm: float = 1e-6,
    miss: float = 1e-3,
    max_samples: int = 2**21,
    rng: Seed = 0,
) -> None:
    """Assert that the mean of independent draws is within `bias` of what is expected.

    If it is, this fails with probability at most `false_alarm`. If it is off by `effect`, this passes
    with probability at most `miss`. Give `bounds` on the values, or a bound `sd` on their standard
    deviation. An expected Quantity that has a standard error of its own is allowed for.

    >>> assert_mean(lambda size, rng: rng.exponential(size=size), 1, effect=0.05, sd=1)
    """
    __tracebackhide__ = True
    check_rates(effect, bias, false_alarm, miss)
    bounds = None if bounds is None else (float(bounds[0]), float(bounds[1]))
    if bounds is not None and not bounds[0] <= bounds[1]:
        raise InputError(f"bounds must be (lowest, highest), not {bounds}")
    if sd is not None and not 0 < sd < np.inf:
        raise InputError(f"sd must be a positive number, not {sd}")
    if sd is None and (bounds is None or not np.isfinite(bounds).all()):
        raise InputError(
            "give finite bounds=(lowest, highest) on the values, or a bound sd= on their standard "
            "deviation. Without either, a value too rare to be drawn could carry the mean"
        )
    target, own_error = float(expected), getattr(expected, "error", None) or 0.0
    if not np.isfinite(target):
        raise InputError(f"the expected mean must be finite, not {expected}")
    for look in looks(source, max_samples, rng, false_alarm / 4):
        evidence, alarm = _Evidence(look, bounds, sd, own_error), false_alarm * look.share / 4
        evidence.check_premises(alarm)
        count, mean = len(look.values), look.values.mean()
        summary = f"the mean of {count} values is {mean:.6g}, and {target:.6g} was expected"
        if any(
            evidence.lies_beyond(target + side * bias, side, alarm, for_alarm=True)
            for side in (-1, 1)
        ):
            raise not_chance(summary, false_alarm)
        if all(
            evidence.lies_beyond(target - side * effect, side, miss * look.share)
            for side in (-1, 1)
        ):
            return
    raise TooLittlePower(f"too little power: {summary}, but a gap of {effect:g} is not ruled out")


def assert_distribution(
    source: Observations,
    expected: Callable[[Floats], Floats] | Mapping[Any, SupportsFloat] | LawLike,
    *,
    effect: float,
    bias: float = 0.0,
    false_alarm: float = 1e-6,
    miss: float = 1e-3,
    max_samples: int = 2**21,
    rng: Seed = 0,
) -> None:
    """Assert the law of independent draws.

    It is a distribution function, a mapping from values to probabilities, a `distribution` of this
    library, or any law. `effect` and `bias` are the largest gap between two distribution functions. The
    rates are those of `assert_mean`, by the Dvoretzky–Kiefer–Wolfowitz inequality.

    >>> assert_distribution(lambda size, rng: rng.integers(2, size=size), {0: 0.5, 1: 0.5}, effect=0.02)
    """
    __tracebackhide__ = True
    check_rates(effect, bias, false_alarm, miss)
    law = read_expected(expected)
    for look in looks(source, max_samples, rng, false_alarm / 2):
        (gap, strict_gap), count = law.gaps(look), len(look.values)
        summary = f"the distribution function of {count} values is off by {strict_gap:.3g}"
        alarm, doubt = (
            look.inflation(for_alarm=for_alarm)
            * np.sqrt(np.log(2 / (rate * look.share)) / (2 * count))
            for rate, for_alarm in ((false_alarm / 2, True), (miss, False))
        )
        if not gap <= bias + alarm:
            raise not_chance(summary, false_alarm)
        if strict_gap + doubt < effect:
            return
    raise TooLittlePower(f"too little power: {summary}, but a gap of {effect:g} is not ruled out")
