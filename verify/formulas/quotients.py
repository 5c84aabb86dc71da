"""Quotients that stay bounded where their two parts vanish or grow together, as primitives of the tape."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import acb, arb

from verify.errors import InputError
from verify.formulas.intervals import EVERYTHING, ZERO, Interval
from verify.formulas.primitives import PRIMITIVES, Primitive, unbounded
from verify.formulas.tape import Tape

_HIGHEST_ORDER = 12


def _function(
    name: str,
    value: Callable[[Any], Any],
    interval: Callable[[Interval], Interval],
    box: Callable[[acb], acb],
) -> type[sp.Function]:
    function: type[sp.Function] = type(name, (sp.Function,), {})
    PRIMITIVES[function] = Primitive(value, interval, box, unbounded)
    return function


def _log_over(a: Interval) -> Interval:
    """Enclose log(y)/y, which rises to its maximum 1/e < 3/8 at y = e < 3, and then falls."""
    if not a.low > 0:
        return EVERYTHING
    first, last = (Interval.around(y.log() / y if y.is_finite() else ZERO) for y in a)
    return Interval(min(first.low, last.low), first.high if a.low >= 3 else arb(3) / 8)


LogOver = _function("LogOver", lambda y: y.log() / y, _log_over, lambda z: z.log(analytic=True) / z)
"""log(y)/y."""


def _scaled_erfc(y: Any) -> Any:
    return y * (y * y).exp() * y.erfc()


def _mills_bounds(a: Interval) -> Interval:
    """Enclose y·exp(y²)·erfc y for y ≥ 1: it lies between (1 − 1/(2y²))/√π and 1/√π."""
    if not a.low >= 1:
        return EVERYTHING
    limit = arb.pi().rsqrt()
    return Interval((limit * (1 - 1 / (2 * a.low * a.low))).lower(), limit.upper())


ScaledErfc = _function("ScaledErfc", _scaled_erfc, _mills_bounds, _scaled_erfc)
"""y·exp(y²)·erfc y."""


@lru_cache(maxsize=1024)
def divided_by_zero(formula: sp.Expr, y: sp.Symbol) -> tuple[int, type[sp.Function]] | None:
    """For a formula f with an exact zero at y = 0: its order k, and the function f(y)/yᵏ.

    By Taylor's theorem, f(y)/yᵏ is a weighted mean of f⁽ᵏ⁾/k! over the segment from 0 to y.
    """
    try:
        tape = Tape([formula], y)
        coefficients = tape.taylor(ZERO, _HIGHEST_ORDER)
    except (InputError, ValueError, ZeroDivisionError):
        return None
    order = next((k for k, c in enumerate(coefficients) if not c.is_zero()), 0)
    if not (order and coefficients[order].is_finite() and tape.over_box(acb(0)).is_finite()):
        return None

    def on_segment(end: Any) -> Any:
        segment = end.union(0 * end.mid())
        if not tape.over_box(acb(segment)).is_finite():
            return end * arb.nan()
        return tape.taylor(segment, order + 1)[order]

    def value(point: arb) -> arb:
        plain = tape.at(point)[0] / point**order
        return min(filter(arb.is_finite, (plain, on_segment(point))), key=arb.rad, default=plain)

    return order, _function(
        f"OverPower{hash(formula)}",
        value,
        lambda a: Interval.around(on_segment(a.ball())),
        on_segment,
    )
