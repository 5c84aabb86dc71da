"""Intervals held by their two ends.

Arb's balls are a midpoint and a radius, so the ball around exp([−200, −100]) contains zero and
cannot be divided by. Ends keep their sign and size over any range, as bounds on tails need.
"""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, ctx

INF = arb.pos_inf()
ZERO = arb(0)
ONE = arb(1)


def _below(value: arb) -> arb:
    return value.lower() if value.is_finite() else -INF


def _above(value: arb) -> arb:
    return value.upper() if value.is_finite() else INF


class Interval(NamedTuple):
    low: arb
    high: arb

    @classmethod
    def around(cls, value: arb) -> "Interval":
        return cls(_below(value), _above(value))

    def ball(self) -> arb:
        return self.low.union(self.high)

    def magnitude(self) -> arb:
        """The largest absolute value in the interval."""
        return max(abs(self.low), abs(self.high))

    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def meet(self, other: "Interval") -> "Interval":
        """The intersection."""
        return Interval(max(self.low, other.low), min(self.high, other.high))


EVERYTHING = Interval(-INF, INF)


def add(a: Interval, b: Interval) -> Interval:
    return Interval(_below(a.low + b.low), _above(a.high + b.high))


def multiply(a: Interval, b: Interval) -> Interval:
    if a.low > 0 and b.low > 0:
        return Interval(max(_below(a.low * b.low), ZERO), _above(a.high * b.high))
    lows, highs = [], []
    for x in a:
        for y in b:
            product = ZERO if x.is_zero() or y.is_zero() else x * y
            if product.is_finite():
                lows.append(product.lower())
                highs.append(product.upper())
            else:
                lows.append(INF if (x > 0) == (y > 0) else -INF)
                highs.append(lows[-1])
    return Interval(min(lows), max(highs))


def absolute(a: Interval) -> Interval:
    return Interval(min(abs(a.low), abs(a.high)) if a.excludes_zero() else ZERO, a.magnitude())


def increasing(
    function: Callable[[arb], arb], a: Interval, within: Interval = EVERYTHING
) -> Interval:
    """The image of `a` under an increasing function whose values lie in `within`."""
    return Interval(_below(function(a.low)), _above(function(a.high))).meet(within)


def reciprocal(a: Interval) -> Interval:
    if a.low < 0 < a.high:
        return EVERYTHING
    side = Interval(ZERO, INF) if a.low >= 0 else Interval(-INF, ZERO)
    return Interval(_below(1 / a.high), _above(1 / a.low)).meet(side)


def integer_power(a: Interval, n: int) -> Interval:
    if n < 0:
        return reciprocal(integer_power(a, -n))
    return increasing(lambda x: x**n, a if n % 2 else absolute(a))


def growing(function: Callable[[arb], arb], a: Interval, least: arb) -> Interval:
    """The image under exp or cosh, whose values are at least `least`.

    Arb overflows on huge arguments, so the lower end is capped at 2^precision to keep a lower
    bound.
    """
    return increasing(
        function, Interval(min(a.low, arb((1, ctx.prec))), a.high), Interval(least, INF)
    )


def exp(a: Interval) -> Interval:
    return growing(arb.exp, a, ZERO)


def log(a: Interval) -> Interval:
    return increasing(arb.log, a)


def power(a: Interval, b: Interval) -> Interval:
    return exp(multiply(b, log(a)))
