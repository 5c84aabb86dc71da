"""Simple exact numbers within an interval. They are guesses, for algebra or balls to confirm."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from verify.syntax.tree import Call, Node, call, number

_PI, _E = Call("pi"), Call("e")
_MOST_HEIGHT = 1000
"""The height of a fraction p/q is here |p|·q."""


def _times(factor: Fraction, unit: Node) -> Node:
    above = unit if factor.numerator == 1 else call("multiply", factor.numerator, unit)
    return above if factor.denominator == 1 else call("divide", above, factor.denominator)


def _over(above: Fraction, unit: Node) -> Node:
    below = unit if above.denominator == 1 else call("multiply", above.denominator, unit)
    return call("divide", above.numerator, below)


# For each of qπ, √q, exp q, log q, q/π, q/e and qe: the maps from a value to q, and q to a tree.
_KINDS: tuple[tuple[Callable[[float], float], Callable[[Fraction], Node]], ...] = (
    (lambda v: v / math.pi, lambda q: _times(q, _PI)),
    (lambda v: v * v, lambda q: call("sqrt", q)),
    (math.log, lambda q: _E if q == 1 else _over(-q, _E) if q == -1 else call("exp", q)),
    (math.exp, lambda q: call("log", q)),
    (lambda v: v * math.pi, lambda q: _over(q, _PI)),
    (lambda v: v * math.e, lambda q: _over(q, _E)),
    (lambda v: v / math.e, lambda q: _times(q, _E)),
)


def simplest_fraction(low: Fraction, high: Fraction) -> Fraction:
    """The fraction in [low, high] with the least denominator, by continued fractions."""
    if low <= 0 <= high or high < 0:
        return Fraction(0) if high >= 0 else -simplest_fraction(-high, -low)
    if (whole := math.ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_fraction(1 / (high - whole + 1), 1 / (low - whole + 1))


def simple_numbers(low: Fraction, high: Fraction) -> Iterator[Node]:
    """Simple numbers in [low, high], simplest first. A plain fraction is always among them."""
    plain = simplest_fraction(low, high)
    found: list[tuple[float, Node]] = [(min(plain.denominator, 2 * _MOST_HEIGHT), number(plain))]
    for inverse, written in _KINDS if low * high > 0 else ():
        with suppress(OverflowError, ValueError):
            source = simplest_fraction(
                *sorted(Fraction(inverse(abs(float(end)))) for end in (low, high))
            )
            is_zero = source == 1 and inverse is math.exp  # a tiny number is not log 1
            if (
                source
                and not is_zero
                and (height := abs(source.numerator) * source.denominator) <= _MOST_HEIGHT
            ):
                found.append(
                    (2.5 * height, written(source) if low > 0 else call("negate", written(source)))
                )
    return (node for _, node in sorted(found, key=lambda pair: pair[0]))
