"""Each elementary function on real balls, real intervals, complex boxes and power series."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from operator import add, methodcaller, mul
from typing import Any, NamedTuple

import sympy as sp
from flint import acb, arb, ctx

from verify.formulas import intervals
from verify.formulas.intervals import INF, ONE, ZERO, Interval, increasing
from verify.formulas.precision import working_precision

Series = Any
"""An arb_series or an acb_series. The two share their methods but no base class."""

_NOT_ANALYTIC = acb(arb.nan(), arb.nan())
_UNIT = Interval(-ONE, ONE)


class HeldExp(sp.Function):
    """exp, which SymPy leaves whole. It would split exp(n·log a − n·b) into two huge factors."""

    is_positive = True


class _OverGamma(sp.Function):
    """1/Γ, which is zero where Γ has a pole."""


@dataclass(frozen=True)
class Primitive:
    ball: Callable[..., arb]
    interval: Callable[..., Interval]
    box: Callable[..., acb]
    """On a complex box; not finite unless the function is analytic there."""
    series: Callable[..., Series]
    least: Callable[..., arb] | None = None
    """A lower bound on |f|, given each argument as a `Sized`.

    It is needed since a wide box around exp z contains 0, though exp never vanishes.
    """
    off_zero: Callable[..., arb] | None = None
    """An upper bound on |f| from the same, if f has an analytic branch wherever z ≠ 0."""


class Custom(sp.Function):
    """A function that brings its own primitive."""

    primitive: Primitive
    is_real = True


class Sized(NamedTuple):
    """A complex box around a value, and a lower bound on the value's modulus."""

    box: acb
    least: arb


def _constant_term(series: Series) -> Any:
    """The constant term."""
    return series[0]


def unbounded(series: Series) -> Series:
    """A series with NaN in every coefficient. A product with NaN would leave the high ones 0."""
    return type(series)([arb.nan()] * ctx.cap)


def _through_ball(
    function: Callable[[arb], arb], within: Interval
) -> Callable[[Interval], Interval]:
    return lambda a: Interval.around(function(a.ball())).meet(within)


def _decaying(series: Series) -> tuple[int, Series]:
    """The sign s of the argument u, and exp(−2su), which stays small however large u is."""
    sign = -1 if _constant_term(series).real.mid() < 0 else 1
    return sign, (series * (-2 * sign)).exp()


def _tanh_series(series: Series) -> Series:
    sign, small = _decaying(series)
    return ((small + 1).inv() * 2 - 1) * sign


def _tanh_box(z: acb) -> acb:
    sign = -1 if z.real.mid() < 0 else 1
    return (2 / (1 + (-2 * sign * z).exp()) - 1) * sign


def _sech_box(z: acb) -> acb:
    decay = (z if z.real.mid() < 0 else -z).exp()
    return 2 * decay / (1 + decay * decay)


def _sech_series(series: Series) -> Series:
    sign, small = _decaying(series)
    return (series * -sign).exp() * (small + 1).inv() * 2


def _cosh_interval(a: Interval) -> Interval:
    return intervals.growing(arb.cosh, intervals.absolute(a), ONE)


def _inverse(
    name: str, radicand: Callable[[Any], Any], slope: Callable[[Series], Series], direction: int = 1
) -> Primitive:
    """An inverse function f with f′ = direction·slope(radicand).

    It is taken as analytic on a box where the radicand avoids the ray (−∞, 0].
    """
    function = methodcaller(name)
    domain = {"asin": _UNIT, "acos": _UNIT, "atanh": _UNIT, "acosh": Interval(ONE, INF)}
    within = domain.get(name, intervals.EVERYTHING)

    def interval(a: Interval) -> Interval:
        low, high = a.meet(within)[::direction]
        return increasing(function, Interval(low, high))

    return Primitive(
        function,
        interval,
        lambda z: function(z) if radicand(z).log(analytic=True).is_finite() else _NOT_ANALYTIC,
        lambda s: (
            (s.derivative() * slope(radicand(s))).integral() * direction
            + function(_constant_term(s))
        ),
    )


def _entire(
    name: str,
    interval: Callable[[Interval], Interval],
    series: Callable[[Series], Series] | None = None,
) -> Primitive:
    function = methodcaller(name)
    return Primitive(getattr(arb, name), interval, function, series or function)


def _error_function(name: str, interval: Callable[[Interval], Interval]) -> Primitive:
    function = methodcaller(name)

    def box(z: acb) -> acb:
        # By the mean value theorem. Arb's own enclosure loses the decay of the tail on a wide box.
        drift = arb(0, (2 * z.rad() * abs((-z * z).exp())).abs_upper())
        return acb(drift, drift) + acb(function(z.mid()))

    return Primitive(function, interval, box, function)


def _piecewise(
    ball: Callable[[arb], arb], interval: Callable[[Interval], Interval], degree: int
) -> Primitive:
    """|u| (degree 1) or sign u (degree 0), which are ±u and ±1 away from zero."""

    def box(z: acb) -> acb:
        return _NOT_ANALYTIC if z.real.contains(0) else z**degree * z.real.sgn()

    def series(s: Series) -> Series:
        return (
            unbounded(s)
            if _constant_term(s).real.contains(0)
            else s**degree * _constant_term(s).real.sgn()
        )

    return Primitive(ball, interval, box, series)


def _floor_box(z: acb) -> acb:
    return _NOT_ANALYTIC if z.real.contains_integer() else acb(z.real.floor())


def _floor_series(s: Series) -> Series:
    head = _constant_term(s).real
    return unbounded(s) if head.contains_integer() else type(s)([head.floor()])


def _gamma_interval(a: Interval) -> Interval:
    """Γ is convex for positive arguments, above 7/8, and rising from 2 on."""
    if not a.low > 0:
        return Interval.around(a.ball().gamma())
    ends = [Interval.around(end.gamma()) for end in a]
    return Interval(
        max(ends[0].low if a.low >= 2 else ZERO, arb(0.875)), max(end.high for end in ends)
    ).meet(Interval.around(a.ball().gamma()))


def _gamma_series(series: Series) -> Series:
    """Arb can take minutes to find that a wide ball gives no bound."""
    return (
        series.gamma()
        if _constant_term(series).rad() < 4 and _constant_term(series).gamma().is_finite()
        else unbounded(series)
    )


def _polygamma_ball(order: arb, x: arb) -> arb:
    return acb(x).polygamma(order).real


def _polygamma_series(order: Series, series: Series) -> Series:
    """The Taylor series of ψ⁽ⁿ⁾ = (log Γ)⁽ⁿ⁺¹⁾ at the constant term, composed with the rest."""
    count, head = int(_constant_term(order).real.unique_fmpz()) + 1, _constant_term(series)
    with working_precision(ctx.prec, terms=ctx.cap + count):
        about_head = type(series)([head, 1]).lgamma()
        for _ in range(count):
            about_head = about_head.derivative()
    return (
        about_head(type(series)([0, *series.coeffs()[1:]])) if head.real > 0 else unbounded(series)
    )


def _on_half_plane(edge: int, name: str, interval: Callable[[Interval], Interval]) -> Primitive:
    """A function that is analytic for Re z > edge, and is enclosed only there."""
    function = methodcaller(name)
    return Primitive(
        function,
        lambda a: interval(a) if a.low > edge else intervals.EVERYTHING,
        lambda z: function(z) if z.real > edge else _NOT_ANALYTIC,
        lambda s: function(s) if _constant_term(s).real > edge else unbounded(s),
    )


def _zeta(s: arb) -> arb:
    """0 < ζ(s) − 1 < 2^(1 − s) for s ≥ 3. Arb can take minutes over a huge inexact s."""
    if s < -(2**20) and not s.is_exact():
        return arb(0, INF)
    return arb(1, arb(2) ** -ctx.prec) if s > ctx.prec + 3 else s.zeta()


def _log_gamma_interval(a: Interval) -> Interval:
    return increasing(arb.lgamma, a) if a.low >= 2 else Interval.around(a.ball().lgamma())


def _moduli(z: Sized, exponent: arb) -> Interval:
    """The range of |z|^exponent."""
    return intervals.power(Interval(z.least, z.box.abs_upper()), Interval.around(exponent))


def _real_power(z: Sized, w: Sized) -> Interval:
    """The range of |z^w| for real w and z ≠ 0, where the power has an analytic branch."""
    return _moduli(z, w.box.real) if w.box.imag.is_zero() and z.least > 0 else Interval(ZERO, INF)


_EXP = replace(
    _entire("exp", intervals.exp), least=lambda z: intervals.exp(Interval.around(z.box.real)).low
)

PRIMITIVES: dict[type[sp.Expr], Primitive] = {
    sp.exp: _EXP,
    HeldExp: _EXP,
    sp.sin: _entire("sin", _through_ball(arb.sin, _UNIT)),
    sp.cos: _entire("cos", _through_ball(arb.cos, _UNIT)),
    sp.sinh: replace(
        _entire("sinh", lambda a: increasing(arb.sinh, a), lambda s: (s.exp() - (-s).exp()) / 2),
        least=lambda z: z.box.real.abs_lower().sinh(),
    ),
    sp.cosh: replace(
        _entire("cosh", _cosh_interval, lambda s: (s.exp() + (-s).exp()) / 2),
        least=lambda z: _cosh_interval(Interval.around(z.box.real)).low - 1,
    ),
    sp.erf: _error_function("erf", lambda a: increasing(arb.erf, a, _UNIT)),
    sp.erfc: _error_function(
        "erfc", lambda a: increasing(arb.erfc, Interval(a.high, a.low), Interval(ZERO, 2 * ONE))
    ),
    _OverGamma: _entire("rgamma", _through_ball(arb.rgamma, intervals.EVERYTHING)),
    sp.gamma: _entire("gamma", _gamma_interval, _gamma_series),
    sp.sech: Primitive(
        arb.sech,
        lambda a: intervals.reciprocal(_cosh_interval(a)),
        _sech_box,
        _sech_series,
        least=lambda z: 1 / _cosh_interval(Interval.around(z.box.real)).high,
    ),
    sp.tanh: Primitive(arb.tanh, lambda a: increasing(arb.tanh, a, _UNIT), _tanh_box, _tanh_series),
    sp.log: Primitive(
        arb.log, intervals.log, methodcaller("log", analytic=True), methodcaller("log")
    ),
    sp.atan: _inverse("atan", lambda z: 1 + z * z, methodcaller("inv")),
    sp.asinh: _inverse("asinh", lambda z: 1 + z * z, methodcaller("rsqrt")),
    sp.atanh: _inverse("atanh", lambda z: 1 - z * z, methodcaller("inv")),
    sp.asin: _inverse("asin", lambda z: 1 - z * z, methodcaller("rsqrt")),
    sp.acos: _inverse("acos", lambda z: 1 - z * z, methodcaller("rsqrt"), direction=-1),
    sp.acosh: _inverse("acosh", lambda z: z * z - 1, methodcaller("rsqrt")),
    sp.Abs: _piecewise(abs, intervals.absolute, 1),
    sp.sign: _piecewise(arb.sgn, lambda a: increasing(arb.sgn, a, _UNIT), 0),
    sp.floor: Primitive(arb.floor, lambda a: increasing(arb.floor, a), _floor_box, _floor_series),
    sp.polygamma: Primitive(
        _polygamma_ball,
        lambda order, a: Interval.around(_polygamma_ball(order.ball(), a.ball())),
        lambda order, z: z.polygamma(order),
        _polygamma_series,
    ),
    sp.loggamma: _on_half_plane(0, "lgamma", _log_gamma_interval),
    sp.zeta: replace(
        _on_half_plane(1, "zeta", lambda a: increasing(arb.zeta, Interval(a.high, a.low))),
        ball=_zeta,
    ),
}

ADD = Primitive(
    add,
    intervals.add,
    add,
    add,
    least=lambda a, b: max(
        (a.least - b.box.abs_upper()).lower(), (b.least - a.box.abs_upper()).lower()
    ),
)
MULTIPLY = Primitive(mul, intervals.multiply, mul, mul, least=lambda a, b: a.least * b.least)
POWER = Primitive(
    arb.__pow__,
    intervals.power,
    lambda z, w: z.pow(w, analytic=True),
    lambda s, w: (s.log() * w).exp(),
    least=lambda z, w: _real_power(z, w).low,
    off_zero=lambda z, w: _real_power(z, w).high,
)
SQUARE_ROOT = Primitive(
    arb.sqrt,
    lambda a: increasing(arb.sqrt, a, Interval(ZERO, INF)),
    methodcaller("sqrt", analytic=True),
    methodcaller("sqrt"),
    least=lambda z: z.least.sqrt(),
    off_zero=lambda z: z.box.abs_upper().sqrt(),
)


@cache
def integer_power(n: int) -> Primitive:
    def ball(x: arb) -> arb:
        if n == 2:
            return x * x
        # Arb's own power is not finite on a ball that contains zero.
        if n > 0 and x.contains(0):
            return arb(0, x.abs_upper() ** n)
        return x**n

    def box(z: acb) -> acb:
        return z**n if n > 0 else (1 / z) ** -n

    def series(s: Series) -> Series:
        return s**n if n > 0 else s.inv() ** -n

    return Primitive(
        ball,
        lambda a: intervals.integer_power(a, n),
        box,
        series,
        least=lambda z: _moduli(z, arb(n)).low,
        off_zero=lambda z: _moduli(z, arb(n)).high,
    )


REWRITES: dict[type[sp.Expr], Callable[..., sp.Expr]] = {
    sp.csch: lambda u: 1 / sp.sinh(u),
    sp.coth: lambda u: 1 / sp.tanh(u),
    sp.sec: lambda u: 1 / sp.cos(u),
    sp.csc: lambda u: 1 / sp.sin(u),
    sp.tan: lambda u: sp.sin(u) / sp.cos(u),
    sp.cot: lambda u: sp.cos(u) / sp.sin(u),
    sp.factorial: lambda u: sp.gamma(u + 1),
    sp.binomial: lambda n, k: sp.gamma(n + 1) * _OverGamma(k + 1) * _OverGamma(n - k + 1),
}
"""Functions that are evaluated through others."""


def as_tail(total: sp.Expr) -> sp.Expr | None:
    """A sum such as 1 + erf v, which cancels as v → −∞, in a form that does not."""
    constant, rest = total.as_coeff_Add()
    factor, step = rest.as_coeff_Mul()
    if isinstance(step, sp.erfc) and constant == -2 * factor:
        return -factor * sp.erfc(-step.args[0], evaluate=False)
    if step.is_Pow and step.exp == 2 and isinstance(step.base, sp.tanh) and constant == -factor:
        return constant / sp.cosh(step.base.args[0]) ** 2
    if not isinstance(step, sp.erf | sp.tanh) or abs(constant) != abs(factor):
        return None
    v = -step.args[0] * factor / constant
    return constant * (
        sp.erfc(v, evaluate=False) if isinstance(step, sp.erf) else 2 / (1 + sp.exp(2 * v))
    )
