"""What a formula is worth, in mpmath and by hand. Nothing here comes from the judge."""

import re

import mpmath
from mpmath import inf, mpf

PRECISIONS = (150, 400)


class Undefined(Exception):
    """It has no real value."""


class Unknown(Exception):
    """Rounding leaves it open."""


def undefined():
    raise Undefined


def sign(u):
    if u and abs(u) < mpf(10) ** (30 - mpmath.mp.dps):
        raise Unknown
    return int(mpmath.sign(u))


def is_whole(u):
    return sign(u - mpmath.nint(u)) == 0


def real(value):
    if isinstance(value, mpmath.mpc) or mpmath.isnan(value):
        raise Undefined
    return value


def moderate(u):
    if mpmath.isfinite(u) and abs(u) > 10**6:
        raise Unknown
    return u


def divide(u, v):
    return real(u / v) if sign(v) else undefined()


def power(u, v):
    if not (mpmath.isfinite(u) and mpmath.isfinite(v)):
        raise Unknown
    if not sign(u):
        return undefined() if sign(v) < 0 else mpf(v == 0)
    return u ** moderate(v) if u > 0 or is_whole(v) else undefined()


def gamma(u):
    return undefined() if u < 0.5 and is_whole(u) else mpmath.gamma(moderate(u))


def binomial(n, k):
    return mpmath.fprod((n - j) / (j + 1) for j in range(int(moderate(k)))) * (k >= 0)


def total(term, first, last):
    if last - first > 3000:
        raise Unknown
    return mpmath.fsum(term(mpf(k)) for k in range(int(first), int(last) + 1))


def magnetisation(theta, a):
    """For the field ±a, with a so small that the transition is continuous."""
    if sign(theta - mpmath.cosh(a) ** 2) <= 0:
        return mpf(0)
    m = mpf(1)
    for _ in range(80):  # Newton's method falls to the root from above, by concavity
        ups = [mpmath.tanh(theta * m + h) for h in (a, -a)]
        m -= (sum(ups) / 2 - m) / (theta * sum(1 - t * t for t in ups) / 2 - 1)
    return m


def _guarded(function, edge=lambda u: 1):
    """The edge is zero where the function's domain ends."""

    def value(u):
        sign(edge(u))
        return real(function(moderate(u)))

    return value


FUNCTIONS = {
    **{
        name: _guarded(getattr(mpmath, name))
        for name in ("exp", "sin", "cos", "cosh", "sinh", "tanh", "sech", "atan", "asinh", "erf")
    },
    "sqrt": _guarded(mpmath.sqrt, lambda u: u),
    "asin": _guarded(mpmath.asin, lambda u: 1 - u * u),
    "acosh": _guarded(mpmath.acosh, lambda u: u - 1),
    "log": lambda u: mpmath.log(u) if sign(u) > 0 else undefined(),
    "tan": lambda u: divide(real(mpmath.sin(moderate(u))), mpmath.cos(u)),
    "zeta": lambda u: mpmath.zeta(moderate(u)) if sign(u - 1) else undefined(),
    **{f.__name__: f for f in (undefined, sign, is_whole, divide, power, gamma, binomial, total)},
    "magnetisation": magnetisation,
    "mpf": mpf,
    "floor": mpmath.floor,
    "inf": inf,
    "pi": mpmath.pi,
    "e": mpmath.e,
}


def _evaluated(code, values):
    exact = re.sub(r"(?<![\w.])\d+(\.\d*)?(e[-+]?\d+)?", r"mpf('\g<0>')", code.replace("^", "**"))
    return real(mpf(eval(exact, {**FUNCTIONS, **values})))


def values(codes, point):
    """At each precision. The point holds a text for each variable."""
    found = []
    for digits in PRECISIONS:
        with mpmath.workdps(digits):
            at = {name: _evaluated(text, {}) for name, text in point.items()}
            try:
                found.append([_evaluated(code, at) for code in codes])
            except (OverflowError, ValueError):
                raise Unknown from None
    return found


def sign_of_gap(left, right, point):
    """A gap that shrinks with the rounding error is 0."""
    with mpmath.workdps(PRECISIONS[-1]):
        rough, fine = (0 if a == b else a - b for a, b in values([left, right], point))
        if rough == fine or abs(rough - fine) < abs(fine) / 10**20:
            return int(mpmath.sign(fine))
        if abs(fine) < mpf(10) ** (50 - PRECISIONS[-1]):
            return 0
    raise Unknown
