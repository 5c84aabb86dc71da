"""The elementary functions of enclosures. These conventions are the normal form's too."""

import operator
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import reduce
from math import comb, factorial, floor, prod

from flint import acb, arb, ctx, fmpz

from verify.errors import NoValue, Undecided
from verify.formulas.intervals import INF
from verify.formulas.primitives import integer_power
from verify.numerics.enclosure import Enclosure, Imprecise, exactly, weakest

_LARGEST_EXACT_COUNT = 2000
"""The largest n for an exact factorial, a Stirling number, or the order of polygamma."""
_MOST_EXACT_BITS = 20_000
"""A longer power or binomial coefficient is computed as a ball, not as a fraction."""


def _whole(value: Enclosure) -> int | None:
    fraction = value.fraction
    return fraction.numerator if fraction is not None and fraction.denominator == 1 else None


def _finite(ball: arb) -> arb:
    if not ball.is_finite():
        raise Imprecise("a value could not be bounded")
    return ball


def _ends(below: object, above: object) -> dict[int, object]:
    return {-1: below, 1: above}


_AT_INFINITY: dict[str, dict[int, object]] = {
    **dict.fromkeys(("sinh", "asinh"), _ends(-INF, INF)),
    **dict.fromkeys(("tanh", "coth", "erf"), _ends(Fraction(-1), Fraction(1))),
    **dict.fromkeys(("sech", "csch"), _ends(Fraction(0), Fraction(0))),
    **{name: {1: INF} for name in ("log", "sqrt", "acosh", "gamma", "lgamma")},
    "exp": _ends(Fraction(0), INF),
    "cosh": _ends(INF, INF),
    "erfc": _ends(Fraction(2), Fraction(0)),
    "zeta": {1: Fraction(1)},
}


def _through_arb(name: str) -> Callable[[Enclosure], Fraction | arb]:
    function = getattr(arb, name)

    def value(u: Enclosure) -> Fraction | arb:
        if not u.infinity:
            return _finite(function(u.ball))
        limit = (
            u.infinity * arb.pi() / 2
            if name == "atan"
            else _AT_INFINITY.get(name, {}).get(u.infinity)
        )
        if not isinstance(limit, Fraction | arb):
            raise NoValue(f"{name} has no value at infinity")
        return limit

    return value


def _power(base: Enclosure, exponent: Enclosure) -> Fraction | arb:
    n = _whole(exponent)
    if exponent.infinity or base.infinity:
        if base.sign == -1 and n is not None and n:
            return (-1) ** (n % 2) * INF if n > 0 else Fraction(0)
        if base.sign in (0, -1):
            raise NoValue("this power has no value")
        growth = exponent * Enclosure(
            _through_arb("log")(base) if base.fraction != 1 else Fraction(0), base.rigour
        )
        return INF if growth.infinity > 0 else Fraction(0)
    if base.sign == 0:
        if exponent.sign is None:
            raise Imprecise("0 is raised to what may be 0")
        if exponent.sign < 0:
            raise NoValue("it divides by 0")
        return Fraction(1 - exponent.sign)
    if n is not None:
        bits = base.fraction and max(map(abs, base.fraction.as_integer_ratio())).bit_length() - 1
        if base.fraction is not None and abs(n) * (bits or 0) <= _MOST_EXACT_BITS:
            return base.fraction ** (n if bits else n % 2)
        return _finite(integer_power.__wrapped__(n).ball(base.ball)) if n else Fraction(1)
    if base.sign == -1 and (exponent.fraction is not None or not exponent.ball.contains_integer()):
        raise NoValue("a negative number has whole powers only")
    if base.sign != 1:
        raise Imprecise("a power may have no value")
    return _finite(base.ball**exponent.ball)


def _gamma(u: Enclosure) -> Fraction | arb:
    if (n := _whole(u)) is not None and n <= _LARGEST_EXACT_COUNT:
        if n <= 0:
            raise NoValue("Γ has a pole there")
        return Fraction(factorial(n - 1))
    return _through_arb("gamma")(u)


def _binomial(n: Enclosure, k: Enclosure) -> Fraction | arb:
    count, size = _whole(k), _whole(n)
    if n.infinity or k.infinity:
        raise Undecided("a binomial coefficient of ∞")
    if count is None:
        if k.fraction is None and k.ball.contains_integer():
            raise Imprecise("an argument may be whole")
        above = Enclosure(_gamma(n + exactly(1)), n.rigour).ball
        return _finite(above * (k.ball + 1).rgamma() * ((n - k).ball + 1).rgamma())
    if count < 0 or (size is not None and 0 <= size < count):
        return Fraction(0)
    if size is not None and size < 0:
        return (-1) ** (count % 2) * _binomial(exactly(count - size - 1), k)
    if size is not None and min(count, size - count) * size.bit_length() <= _MOST_EXACT_BITS:
        return Fraction(comb(size, count))
    if n.fraction is not None and count <= 40:
        return prod((n.fraction - j for j in range(count)), start=Fraction(1)) / factorial(count)
    return _finite((n.ball - count + 1).rising(count) / arb(count + 1).gamma())


def _stirling2(n: Enclosure, k: Enclosure) -> Fraction:
    size, groups = _whole(n), _whole(k)
    if n.fraction is None or k.fraction is None:
        raise Imprecise("an argument may be whole")
    if size is None or groups is None or min(size, groups) < 0:
        raise NoValue("a Stirling number is of natural numbers")
    if size > _LARGEST_EXACT_COUNT:
        raise Undecided("a Stirling number is too large")
    return Fraction(int(fmpz.stirling_s2(size, groups)) if groups <= size else 0)


def _polygamma(m: Enclosure, u: Enclosure) -> Fraction | arb:
    order, place = _whole(m), _whole(u)
    if m.fraction is None and m.ball.contains_integer():
        raise Imprecise("an argument may be whole")
    if order is None or order < 0 or u.infinity < 0 or (place is not None and place <= 0):
        raise NoValue("polygamma has a natural number for its order, and poles")
    if order > _LARGEST_EXACT_COUNT or u.ball < -(10**4):
        raise Undecided("an argument of polygamma is too large")
    return (
        (Fraction(0) if order else INF)
        if u.infinity
        else _finite(acb(u.ball).polygamma(order).real)
    )


def _rising(u: Enclosure, n: Enclosure) -> Fraction | arb:
    if (count := _whole(n)) is None:
        return _finite(Enclosure(_gamma(u + n), n.rigour).ball * u.ball.rgamma())
    if count < 0:
        return (exactly(1) / Enclosure(_rising(u + n, -n), n.rigour)).number
    ways = Enclosure(_binomial(u + n - exactly(1), n), n.rigour)
    return (ways * Enclosure(_gamma(n + exactly(1)), n.rigour)).number


def _floor(u: Enclosure) -> Fraction | arb:
    if u.fraction is not None or u.infinity:
        return u.number if u.fraction is None else Fraction(floor(u.fraction))
    if u.ball.contains_integer() and u.ball.rad() < 0.25:
        raise Imprecise("an argument may be whole")
    return u.ball.floor()


def _sign(u: Enclosure) -> Fraction:
    if u.sign is None:
        raise Imprecise("a number may be 0")
    return Fraction(u.sign)


def _larger(u: Enclosure, v: Enclosure) -> Fraction | arb:
    if u.infinity or v.infinity:
        return (u if u.infinity > v.infinity else v).number
    sign = (u - v).sign
    return u.ball.max(v.ball) if sign is None else (u if sign > 0 else v).number


def _smaller(u: Enclosure, v: Enclosure) -> Fraction | arb:
    return -_larger(-u, -v)


_PLAIN = (
    "exp log sqrt sin cos tan cot sec csc sinh cosh tanh coth sech csch "
    "asin acos atan asinh acosh atanh erf erfc zeta"
)
_FUNCTIONS: dict[Hashable, Callable[..., Fraction | arb]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "euler": arb.const_euler,
    "inf": lambda: INF,
    "add": lambda *terms: reduce(operator.add, terms).number,
    "negate": lambda u: -u.number,
    "multiply": lambda u, v: (u * v).number,
    "divide": lambda u, v: (u / v).number,
    "power": _power,
    **{name: _through_arb(name) for name in _PLAIN.split()},
    "abs": lambda u: abs(u.number),
    "sign": _sign,
    "max": _larger,
    "min": _smaller,
    "gamma": _gamma,
    "rgamma": _through_arb("rgamma"),
    "loggamma": _through_arb("lgamma"),
    "factorial": lambda u: _gamma(u + exactly(1)),
    "polygamma": _polygamma,
    "rf": _rising,
    "floor": _floor,
    "binomial": _binomial,
    "stirling2": _stirling2,
}


def is_elementary(head: Hashable) -> bool:
    return head in _FUNCTIONS


def applied(head: Hashable, args: list[Enclosure]) -> Enclosure:
    """Apply an elementary function. The result has the weakest rigour of the arguments."""
    number = _FUNCTIONS[head](*args)
    if isinstance(number, arb) and number.is_exact() and number.is_finite():
        mantissa, exponent = number.man_exp()
        if abs(exponent) <= ctx.prec:
            number = int(mantissa) * Fraction(2) ** int(exponent)
    return Enclosure(number, weakest(args))
