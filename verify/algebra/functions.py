"""The elementary functions of forms. A result is right wherever the function has a real value."""

import math
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from math import comb, factorial, floor, prod

from flint import fmpq, fmpz

from verify.algebra.algebraic import approximately, is_algebraic, is_algebraic_zero
from verify.algebra.facts import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Facts
from verify.algebra.forms import (
    ONE,
    ZERO,
    Atom,
    Form,
    Monomial,
    Rational,
    as_form,
    quotient,
    total,
    whole_part,
)
from verify.errors import Undecided

HALF = Fraction(1, 2)
PI, EULER = Atom("pi").to(), Atom("euler").to()
_HALF_TURN = Atom("cis", PI, relation=(1, -ONE))
"""exp(iπ) = −1. Its fractional powers are the roots of unity."""
IMAGINARY = _HALF_TURN.to(HALF)

_MOST_TERMS_SQUARED = 100
"""The atom |u| carries u² as its relation, so u must be short enough to square."""
_HIGHEST_POLYGAMMA = 1000
LONGEST_SHIFT = {"number": 3000, "symbol": 24}
"""The most steps of a recurrence such as Γ(u + 1) = u·Γ(u), by the kind of argument."""


def bernoulli(n: int) -> Fraction:
    number = fmpq.bernoulli(n)
    return Fraction(int(number.p), int(number.q))


def _by_outer_atoms(form: Form) -> list[Form]:
    """Split the numerator by its monomials in atoms that the denominator lacks.

    Each part, over the denominator, is then put in lowest terms by itself.
    """
    inner = Form(form.denominator).atoms
    groups: dict[Monomial, dict[Monomial, Fraction]] = {}
    for monomial, coefficient in form.numerator.items():
        groups.setdefault(tuple(p for p in monomial if p[0] not in inner), {})[monomial] = (
            coefficient
        )
    return [quotient(group, form.denominator) for group in groups.values()]


def _summands(form: Form) -> Iterator[tuple[Fraction, Form]]:
    """Pairs (c, u) with form = Σ c·u and each u real. So all oscillating terms make one u."""
    if not form.is_polynomial and not form.oscillates:
        for part in _by_outer_atoms(form):
            whole = whole_part(part)
            yield from (*whole.terms(), *(part - whole).terms())
        return
    waves = ZERO
    for coefficient, term in form.terms():
        if term.oscillates:
            waves += coefficient * term
        else:
            yield coefficient, term
    if waves:
        yield waves.leading, waves / waves.leading


def _factors(form: Form) -> Iterator[tuple[Form, Rational]]:
    """Pairs (u, e) with form = ±Π uᵉ. Each u is real: a prime, an atom or a polynomial."""
    constant, powers = form.factors if not form.oscillates else (form.leading, ())
    for part, side in ((abs(constant.numerator), 1), (constant.denominator, -1)):
        primes = fmpz(part).factor_smooth(16) if 1 < part < 2**400 else [(part, 1)] * (part > 1)
        yield from ((as_form(int(prime)), side * int(count)) for prime, count in primes)
    for factor, exponent in [(form / constant, 1)] if form.oscillates else powers:
        yield (
            factor.atom.args[0] if factor.atom and factor.atom.kind == "root" else factor,
            exponent,
        )


def _size(facts: Facts, factor: Form) -> Form:
    """The absolute value of one factor."""
    signs = facts.signs(factor)
    if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
        return factor if signs <= NONNEGATIVE else -factor
    if len(factor.numerator) > _MOST_TERMS_SQUARED:
        raise Undecided("the formula is too large to multiply out")
    return Atom("abs", factor, relation=(2, factor * factor)).to()


def _power_of_size(facts: Facts, form: Form, exponent: Rational) -> Form:
    """|form|^exponent."""
    result = ONE
    for factor, multiplicity in _factors(form):
        times = multiplicity * exponent
        if factor.atom and factor.atom.kind == "exp":
            result *= factor.atom.to(times)
        elif times.denominator == 1:
            result *= (factor if times % 2 == 0 else _size(facts, factor)) ** int(times)
        else:
            size = _size(facts, factor)
            result *= Atom("root", size, relation=(1, size)).to(times)
    return result


def absolute(facts: Facts, form: Form) -> Form:
    signs = facts.signs(form)
    if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
        return form if signs <= NONNEGATIVE else -form
    return _power_of_size(facts, form, 1)


def sign(facts: Facts, form: Form) -> Form:
    if len(signs := facts.signs(form)) == 1:
        return as_form(min(signs))
    return Atom("sign", form / form.leading).to() * (1 if form.leading > 0 else -1)


def exp(facts: Facts, form: Form) -> Form:
    result = ONE
    for coefficient, term in _summands(form):
        if term.atom and term.atom.kind == "log" and abs(coefficient) <= 1000:
            result *= _power_of_size(facts, term.atom.args[0], coefficient)
        else:
            result *= Atom("exp", term).to(coefficient)
    return result


def log(_: Facts, form: Form) -> Form:
    """log|form|. The atom "log" means the same."""
    if not form:
        raise Undecided("log 0 has no value")
    result = ZERO
    for factor, exponent in _factors(form):
        if factor.atom and factor.atom.kind == "exp":
            result += exponent * factor.atom.args[0]
        else:
            inner = factor.atom.args[0] if factor.atom and factor.atom.kind == "abs" else factor
            result += exponent * Atom("log", inner / inner.leading if inner.atoms else inner).to()
    return result


def cis(facts: Facts, form: Form) -> Form:
    """exp(i·form)."""
    result = ONE
    for coefficient, term in _summands(form):
        if term == PI:
            result *= _HALF_TURN.to(coefficient % 2)
        elif term.atom and term.atom.kind == "atan" and coefficient in range(-8, 9):
            (slope,) = term.atom.args
            turn = (1 + IMAGINARY * slope) * power(facts, 1 + slope * slope, as_form(-HALF))
            result *= turn ** int(coefficient)
        else:
            relation = (2, ONE) if (term / PI).is_whole else None
            result *= Atom("cis", term, relation=relation).to(coefficient)
    return result


def whole_term(form: Form) -> int:
    """The floor of a polynomial's constant term. 0 for any other form."""
    return floor(form.numerator.get((), 0)) if form.is_polynomial else 0


def power(facts: Facts, base: Form, exponent: Form) -> Form:
    """A negative base has whole powers only, and 0⁰ is 1."""
    if (number := exponent.rational) is not None and number.denominator == 1:
        return base ** int(number)
    if not base:
        return ZERO if facts.signs(exponent) == POSITIVE else Atom("pow", base, exponent).to()
    if number is not None:
        return _power_of_size(facts, base, number)
    signs = facts.signs(base)
    if signs in (POSITIVE, NEGATIVE):
        size = exp(facts, exponent * log(facts, base))
        return size if signs == POSITIVE else size * cis(facts, PI * exponent)
    whole = whole_term(exponent)
    # At 0, u^(a + 1) is not u·u^a if a is −1, and u^(a − 1) may have a value where u^a/u has none.
    if whole and 0 in signs and (whole < 0 or -1 in facts.signs(exponent - whole)):
        return Atom("pow", base, exponent).to()
    if not exponent.is_whole or base.oscillates:
        return Atom("pow", base, exponent - whole).to() * base**whole
    terms = [count * term for count, term in exponent.terms()]
    if 0 in signs and len(terms) > 1 and any(-1 in facts.signs(term) for term in terms):
        return Atom("pow", base, exponent).to()  # at 0, uᵃ⁻ᵇ may have a value where u⁻ᵇ has none
    constant, powers = base.factors
    result = power(facts, as_form(constant), exponent)
    for factor, multiplicity in powers:
        if multiplicity.denominator > 1 or len(facts.signs(factor)) == 1:
            whole_factor = (
                factor.atom.to(multiplicity) if factor.atom else factor ** int(multiplicity)
            )
            if len(facts.signs(whole_factor)) > 1:
                return Atom("pow", base, exponent).to()
            result *= power(facts, whole_factor, exponent)
            continue
        for count, term in exponent.terms():
            # 0 to a negative power has no value, so each sign of a term has an atom of its own.
            if term == 1:
                result *= factor ** int(count * multiplicity)
            else:
                unit = Atom("pow", factor, term if count > 0 else -term)
                result *= unit.to(int(abs(count) * multiplicity))
    return result


def sqrt(facts: Facts, form: Form) -> Form:
    return power(facts, form, as_form(HALF))


def is_mirrored(facts: Facts, form: Form) -> bool:
    """Whether −form is the canonical one of ±form, as the argument of an odd or even function."""
    signs = facts.signs(form)
    return signs <= NONPOSITIVE or (not signs <= NONNEGATIVE and form.leading < 0)


def atan(facts: Facts, form: Form) -> Form:
    if not form:
        return ZERO
    if is_algebraic(form):
        # The digits suggest a fraction of π, and algebra confirms it.
        angle = PI * Fraction(math.atan(approximately(form)) / math.pi).limit_denominator(60)
        if is_algebraic_zero(sin(facts, angle) - form * cos(facts, angle)):
            return angle
    return -Atom("atan", -form).to() if is_mirrored(facts, form) else Atom("atan", form).to()


def erfc(facts: Facts, form: Form) -> Form:
    if not form:
        return ONE
    return 2 - Atom("erfc", -form).to() if is_mirrored(facts, form) else Atom("erfc", form).to()


def shifted(facts: Facts | None, form: Form) -> tuple[Form, list[Form], int]:
    """Write form = base + n, with the constant term of the base in [1, 2).

    Return the base, the |n| values from the lower of the two upwards, and the direction ±1, so that
    Γ(form) = Γ(base)·Π(values)^direction. Given facts, stop before a value u that may be 0: Γ(u +
    1) exists there, and u·Γ(u) does not.
    """
    steps = floor(form.numerator.get((), 0)) - 1 if form.is_polynomial else 0
    if abs(steps) > LONGEST_SHIFT["symbol" if form.rational is None else "number"]:
        steps = 0
    if facts and form.free:
        steps = next((k for k in range(steps) if 0 in facts.signs(form - k - 1)), steps)
    base = form - steps
    return base, [base + k for k in range(min(steps, 0), max(steps, 0))], 1 if steps > 0 else -1


def reciprocal_gamma(facts: Facts, form: Form) -> Form:
    """1/Γ. Where the argument may be a pole it is the atom "rgamma", which is 0 there."""
    if form.is_whole and facts.signs(form) <= NONPOSITIVE:
        return ZERO
    is_regular = form.rational is not None or facts.signs(form) == POSITIVE
    return _reciprocal_gamma(facts, form, is_regular)


def _reciprocal_gamma(facts: Facts, form: Form, is_regular: bool) -> Form:
    base, between, direction = shifted(facts, form)
    if base in (1, Fraction(3, 2)):
        at_base = ONE if base == 1 else 2 / sqrt(facts, PI)
    else:
        at_base = Atom("gamma", base).to(-1) if is_regular else Atom("rgamma", base).to()
    return at_base * prod(between, start=ONE) ** -direction


def gamma(facts: Facts, form: Form) -> Form:
    if form.is_whole and facts.signs(form) <= NONPOSITIVE:
        raise Undecided("Γ has a pole there")
    return 1 / _reciprocal_gamma(facts, form, True)


def polygamma(facts: Facts, order: Form, form: Form) -> Form:
    if order.rational is None or not order.is_whole or order.rational < 0:
        if form == 1 and order.is_whole and facts.signs(order) == POSITIVE:
            return cis(facts, PI * (order + 1)) * gamma(facts, order + 1) * zeta(facts, order + 1)
        return Atom("any polygamma", order, form).to()
    if (m := int(order.rational or 0)) > _HIGHEST_POLYGAMMA:
        raise Undecided("the order of a polygamma function is too high to work with exactly")
    base, between, direction = shifted(facts, form)
    unit = (-1) ** m * factorial(m)
    if base in (1, Fraction(3, 2)):
        at_base = -unit * zeta(facts, order + 1) if m else -EULER
        if base != 1:
            at_half = at_base * (2 ** (m + 1) - 1) if m else at_base - 2 * log(facts, as_form(2))
            at_base = at_half + unit * 2 ** (m + 1)
    else:
        at_base = Atom("polygamma", order, base).to()
    return at_base + direction * unit * total(step ** (-m - 1) for step in between)


def zeta(_: Facts, form: Form) -> Form:
    n = int(form.rational) if form.rational is not None and form.is_whole else 1
    if -500 <= n <= 0:
        return as_form((-1) ** -n * bernoulli(1 - n) / (1 - n))
    if 0 < n <= 500 and n % 2 == 0:
        return abs(bernoulli(n)) * (2 * PI) ** n / (2 * factorial(n))
    return Atom("zeta", form).to()


def binomial(facts: Facts, n: Form, k: Form) -> Form:
    """For a whole k it is n(n − 1)…(n − k + 1)/k!, or 0 if k < 0. For any other it is the ratio of Γ's."""
    if k.is_whole and facts.signs(k) == NEGATIVE:
        return ZERO
    if k.is_whole and k.rational is not None:
        count = int(k.rational)
        if n.is_whole and n.rational is not None and n.rational >= 0 and count <= 3000:
            return as_form(comb(int(n.rational), count))
        if count <= LONGEST_SHIFT["symbol" if n.rational is None else "number"]:
            return prod((n - j for j in range(count)), start=ONE) / factorial(count)
    is_fraction = n.rational is not None and not n.is_whole
    if k.is_whole and facts.signs(k) <= NONNEGATIVE and (is_fraction or facts.signs(n) == NEGATIVE):
        size = gamma(facts, k - n) * reciprocal_gamma(facts, -n) * reciprocal_gamma(facts, k + 1)
        return cis(facts, PI * k) * size
    if facts.signs(n + 1) == POSITIVE:
        return (
            gamma(facts, n + 1)
            * reciprocal_gamma(facts, k + 1)
            * reciprocal_gamma(facts, n - k + 1)
        )
    return Atom("binomial", n, k).to()


def rising(facts: Facts, x: Form, n: Form) -> Form:
    """x(x + 1)…(x + n − 1) for a natural n, and Γ(x + n)/Γ(x) for any other."""
    if facts.signs(x) == POSITIVE == facts.signs(x + n):
        return gamma(facts, x + n) / gamma(facts, x)
    if n.is_whole and facts.signs(n) <= NONNEGATIVE:
        return binomial(facts, x + n - 1, n) * gamma(facts, n + 1)
    return Atom("rf", x, n).to()


def integer_part(_: Facts, form: Form) -> Form:
    if form.rational is not None:
        return as_form(floor(form.rational))
    whole = total(floor(c) * term for c, term in form.terms() if term.is_whole)
    rest = form - whole
    return whole if rest.rational is not None else whole + Atom("floor", rest).to()


def stirling2(_: Facts, n: Form, k: Form) -> Form:
    if all(u.is_whole and not u.free and 0 <= (u.rational or 0) <= 3000 for u in (n, k)):
        return as_form(int(fmpz.stirling_s2(int(n.rational or 0), int(k.rational or 0))))
    return Atom("stirling2", n, k).to()


def sin(facts: Facts, form: Form) -> Form:
    return (cis(facts, form) - cis(facts, -form)) * IMAGINARY / -2


def cos(facts: Facts, form: Form) -> Form:
    return (cis(facts, form) + cis(facts, -form)) / 2


def _sinh(facts: Facts, form: Form) -> Form:
    return (exp(facts, form) - exp(facts, -form)) / 2


def _cosh(facts: Facts, form: Form) -> Form:
    return (exp(facts, form) + exp(facts, -form)) / 2


def _asin(facts: Facts, form: Form) -> Form:
    return 2 * atan(facts, form / (1 + sqrt(facts, 1 - form * form)))


Function = Callable[..., Form]

FUNCTIONS: dict[Hashable, Function] = {
    "pi": lambda _: PI,
    "e": lambda f: exp(f, ONE),
    "euler": lambda _: EULER,
    "add": lambda _, *terms: total(terms),
    "negate": lambda _, u: -u,
    "multiply": lambda _, u, v: u * v,
    "divide": lambda _, u, v: u / v,
    "power": power,
    "sqrt": sqrt,
    "exp": exp,
    "log": log,
    "abs": absolute,
    "sign": sign,
    "min": lambda f, u, v: (u + v - absolute(f, u - v)) / 2,
    "max": lambda f, u, v: (u + v + absolute(f, u - v)) / 2,
    "sin": sin,
    "cos": cos,
    "tan": lambda f, u: sin(f, u) / cos(f, u),
    "cot": lambda f, u: cos(f, u) / sin(f, u),
    "sec": lambda f, u: 1 / cos(f, u),
    "csc": lambda f, u: 1 / sin(f, u),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda f, u: _sinh(f, u) / _cosh(f, u),
    "coth": lambda f, u: _cosh(f, u) / _sinh(f, u),
    "sech": lambda f, u: 1 / _cosh(f, u),
    "csch": lambda f, u: 1 / _sinh(f, u),
    "asin": _asin,
    "acos": lambda f, u: PI / 2 - _asin(f, u),
    "atan": atan,
    "asinh": lambda f, u: log(f, u + sqrt(f, u * u + 1)),
    "acosh": lambda f, u: log(f, u + sqrt(f, u * u - 1)),
    "atanh": lambda f, u: log(f, (1 + u) / (1 - u)) / 2,
    "erf": lambda f, u: 1 - erfc(f, u),
    "erfc": erfc,
    "gamma": gamma,
    "rgamma": reciprocal_gamma,
    "loggamma": lambda f, u: log(f, gamma(f, u)),
    "factorial": lambda f, u: gamma(f, u + 1),
    "polygamma": polygamma,
    "any polygamma": polygamma,
    "rf": rising,
    "floor": integer_part,
    "zeta": zeta,
    "binomial": binomial,
    "stirling2": stirling2,
}
"""By the head of a tree."""
