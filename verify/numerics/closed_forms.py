"""Closed forms of integrals over (0, L), for the few shapes that have them.

`sympy.integrate` can hang or be wrong, so this matches Euler's gamma and beta integrals term by
term, and turns a rational function of exponentials into a rational function. Callers still
compare every result with quadrature before they show it.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from math import gcd, lcm

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.integrals.rationaltools import ratint

from verify.formulas.differentiation import depends
from verify.formulas.effort import SECONDS, attempt
from verify.numerics.pieces import u

_LARGEST_EXPONENT = 200
_LONGEST_SHOWN = 120
"""The most operations, as SymPy counts them, in a closed form that is shown."""


@dataclass(frozen=True)
class ClosedForm:
    value: sp.Expr
    provided: frozenset[sp.Expr] = frozenset()
    """Expressions in free parameters that must be positive."""


def total(parts: list[ClosedForm | None]) -> ClosedForm | None:
    """The sum of closed forms, or None if one is missing."""
    found = [part for part in parts if part is not None]
    if len(found) < len(parts):
        return None
    conditions = frozenset().union(*(part.provided for part in found))
    return ClosedForm(sp.Add(*(part.value for part in found)), conditions)


@lru_cache(maxsize=1024)
def tidy(expression: sp.Expr) -> sp.Expr:
    """The shortest of a few equal forms."""
    if expression.is_Atom or sp.count_ops(expression) > 20 * _LONGEST_SHOWN:
        return expression
    rewrites = [sp.factor, lambda e: sp.expand(sp.radsimp(sp.expand(e)))]
    if expression.has(sp.gamma):
        rewrites.append(lambda e: sp.factor(sp.expand_func(e)))
    # Polynomial routines write exp(10^9) as a power of e, so functions are hidden from them.
    hidden = {f: sp.Dummy() for f in expression.atoms(sp.Function) if not isinstance(f, sp.gamma)}
    shown = {symbol: function for function, symbol in hidden.items()}
    plain = expression.xreplace(hidden)
    forms = (attempt(partial(rewrite, plain), SECONDS / 5) for rewrite in rewrites)
    return min([*(f.xreplace(shown) for f in forms if f is not None), expression], key=sp.count_ops)


def is_readable(expression: sp.Expr) -> bool:
    return bool(sp.count_ops(expression) <= _LONGEST_SHOWN)


def may_have_closed_form(factors: sp.Tuple, variable: sp.Symbol) -> bool:
    """A cheap filter: False if exp of a nonlinear term occurs in a sum or beside a function."""
    functions = {f for f in factors.atoms(sp.Function) if depends(f, (variable,))}
    exponentials = {f for f in functions if isinstance(f, sp.exp)}
    curved = {e for e in exponentials if any(depends(p, (variable,)) for p in e.atoms(sp.Pow))}
    others = (f for f in functions - exponentials if not isinstance(f, sp.Abs | sp.sign))
    summed = (e for total in factors.atoms(sp.Add) for e in total.atoms(sp.exp) & exponentials)
    return not curved or next(chain(others, summed), None) is None


@lru_cache(maxsize=1024)
def closed_integral(integrand: sp.Expr, length: sp.Expr) -> ClosedForm | None:
    """The integral in u from 0 to this length, if a closed form is found.

    >>> closed_integral(u**2 * sp.exp(-(u**2)), sp.oo).value
    sqrt(pi)/4
    """
    exponents = (power.exp for power in integrand.atoms(sp.Pow) if power.exp.is_Rational)
    if any(max(abs(exponent.p), exponent.q) > _LARGEST_EXPONENT for exponent in exponents):
        return None
    if not integrand.has(u):
        return ClosedForm(integrand * length) if length.is_finite or integrand == 0 else None
    return attempt(lambda: _euler(integrand, length) or _in_exponentials(integrand, length))


def _monomial(term: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """c and k, if the term is c·u^k."""
    factor, power = sp.powsimp(sp.expand_power_base(term)).as_coeff_exponent(u)
    return None if factor.has(u) or power.has(u) else (factor, power)


def _euler(integrand: sp.Expr, length: sp.Expr) -> ClosedForm | None:
    """The integral as a sum of gamma and beta integrals, one for each term of the numerator."""
    if any(f.has(u) and not isinstance(f, sp.exp) for f in integrand.atoms(sp.Function)):
        return None
    algebraic, weights = sp.S.One, []
    for factor in sp.Mul.make_args(integrand):
        base, exponent = factor.as_base_exp()
        if factor.has(u) and (base is sp.E or not exponent.is_Integer):
            weights.append((base, exponent))
        else:
            algebraic *= factor
    if any(function.has(u) for function in algebraic.atoms(sp.exp)):
        return None
    numerator, denominator = sp.fraction(sp.cancel(algebraic))
    for factor in sp.Mul.make_args(sp.factor_terms(denominator)):
        if not factor.is_polynomial(u) or not factor.has(u) or _monomial(factor):
            weights.append((factor, sp.S.NegativeOne))
        else:
            constant, powers = sp.sqf_list(factor, u)
            weights += [(constant, sp.S.NegativeOne), *((b, sp.Integer(-e)) for b, e in powers)]
    terms = sp.collect(sp.expand(numerator), u)
    return total([_euler_term([(t, sp.S.One), *weights], length) for t in sp.Add.make_args(terms)])


def _euler_term(powers: list[tuple[sp.Expr, sp.Expr]], length: sp.Expr) -> ClosedForm | None:
    """Integrate Π base^exponent if it is c·u^(a−1), alone or times exp(−b·u^k) or (1 + b·u^k)^e."""
    c, a, decay = sp.S.One, sp.S.One, sp.S.Zero
    binomials: dict[sp.Expr, sp.Expr] = {}
    for base, exponent in powers:
        if base is sp.E:
            constant, varying = sp.expand(exponent).as_independent(u, as_Add=True)
            c, decay = c * sp.exp(constant), decay - varying
        elif exponent.has(u):
            return None
        elif monomial := _monomial(base):
            c, a = c * monomial[0] ** exponent, a + monomial[1] * exponent
        else:
            constant, varying = sp.expand(base).as_independent(u, as_Add=True)
            if constant == 0:
                return None
            shape = sp.cancel(varying / constant)
            c, binomials[shape] = c * constant**exponent, binomials.get(shape, 0) + exponent
    binomials = {shape: exponent for shape, exponent in binomials.items() if exponent != 0}
    shapes = [*binomials, *([sp.factor_terms(decay)] if decay != 0 else [])]
    if not shapes:
        return _provided(c * length**a / a, a) if length.is_finite else None
    if len(shapes) > 1 or not (monomial := _monomial(shapes[0])):
        return None
    b, k = monomial
    s = a / k
    if not binomials:
        return _provided(c * sp.gamma(s) / (k * b**s), s, b, k) if length.is_infinite else None
    (e,) = binomials.values()
    if length.is_infinite:
        beta = sp.gamma(s) * sp.gamma(-e - s) / sp.gamma(-e)
        return _provided(c * beta / (k * b**s), s, -e - s, b, k)
    if sp.expand(1 + b * length**k) != 0:
        return None
    beta = sp.gamma(s) * sp.gamma(e + 1) / sp.gamma(s + e + 1)
    return _provided(c * beta * length**a / k, s, e + 1, k)


def _provided(value: sp.Expr, *positive: sp.Expr) -> ClosedForm | None:
    """The value on condition that these are positive, or None if one is known not to be."""
    if any(condition.is_positive is False for condition in positive):
        return None
    return ClosedForm(value, frozenset(c for c in positive if not c.is_positive))


def _in_exponentials(integrand: sp.Expr, length: sp.Expr) -> ClosedForm | None:
    """Substitute w = exp(−rate·u), if every function of u is exponential with a multiple of one rate."""
    w = sp.Dummy(positive=True)
    rewritten = integrand.rewrite(HyperbolicFunction, sp.exp)
    slopes = {e: sp.expand(e.args[0].diff(u)) for e in rewritten.atoms(sp.exp) if e.has(u)}
    if not slopes or any(slope.has(u) for slope in slopes.values()):
        return None
    unit = abs(min(slopes.values(), key=sp.default_sort_key))
    multiples = [sp.cancel(slope / unit) for slope in slopes.values()]
    if not all(multiple.is_Rational for multiple in multiples):
        return None
    rate = unit * sp.Rational(gcd(*(m.p for m in multiples)), lcm(*(m.q for m in multiples)))
    powers = {e: sp.cancel(-slope / rate) for e, slope in slopes.items()}
    if any(abs(power) > 8 or e.args[0].subs(u, 0) != 0 for e, power in powers.items()):
        return None
    rational = rewritten.xreplace({e: w**power for e, power in powers.items()}) / (rate * w)
    if rational.has(u) or not rational.is_rational_function(w):
        return None
    scale, rational = sp.factor(rational).as_independent(w, as_Add=False)
    if not all(
        _is_solvable(factor) for factor, _ in sp.Poly(sp.denom(rational), w).factor_list()[1]
    ):
        return None
    antiderivative = ratint(rational, w)
    if antiderivative.has(sp.RootSum):
        return None
    area = antiderivative.subs(w, 1) - antiderivative
    value = area.subs(w, sp.exp(-rate * length))
    if length.is_finite:
        plain = sp.Add(*(term for term in sp.Add.make_args(area) if term.is_rational_function(w)))
        value = _through_tanh(sp.cancel(plain), w, rate * length)
        value += (area - plain).subs(w, sp.exp(-rate * length))
    value *= scale
    return (
        ClosedForm(value) if value.is_finite is not False and not value.has(sp.nan, sp.I) else None
    )


def _is_solvable(factor: sp.Poly) -> bool:
    """Whether it is at most quadratic in a variable or its square. SymPy takes seconds to fail on others."""
    return factor.degree() <= 2 or (factor.degree() == 4 and not any(factor.all_coeffs()[1::2]))


def _through_tanh(function: sp.Expr, w: sp.Symbol, exponent: sp.Expr) -> sp.Expr:
    """A rational function at w = exp(−exponent), which is shorter when written with tanh."""
    if function.has(w) and function.subs(w, -w) == function:
        return _through_tanh(function.subs(w, sp.sqrt(w)), w, 2 * exponent)
    return sp.factor(function.subs(w, (1 - w) / (1 + w))).subs(w, sp.tanh(exponent / 2))
