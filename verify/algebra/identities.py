"""Decide that a form is zero, by identities that would add singularities to the normal form.

Each holds except at isolated points of a real variable. So what vanishes after them does
everywhere, by continuity.
"""

from fractions import Fraction
from functools import reduce
from math import gcd, lcm, prod

from verify.algebra import calculus, functions, special
from verify.algebra.algebraic import is_algebraic, is_algebraic_zero
from verify.algebra.facts import NONNEGATIVE, NONZERO, POSITIVE, Facts
from verify.algebra.forms import (
    ONE,
    ZERO,
    Atom,
    Form,
    Monomial,
    Polynomial,
    Rational,
    as_form,
    symbol,
    total,
)
from verify.algebra.functions import HALF, IMAGINARY, LONGEST_SHIFT, PI, shifted, whole_term
from verify.algebra.special import is_analytic, moves_freely
from verify.errors import Undecided
from verify.syntax.rules import row_of

_LARGEST_MULTIPLE = 6
"""The largest m for which Γ(mx) is split by Gauss's multiplication formula."""
_MOST_ARCTANGENTS = 400
_TOTIENT_TWO = {3: {1: 1}, 4: {2: 1}, 6: {3: 1, 2: 1, 1: -1}}
"""The q whose only reduced fractions are 1/q and 1 − 1/q. The other k/q are removed by inclusion
and exclusion over the divisors d of q, given as {d: sign}."""


def _is_mirrored(base: Form) -> bool:
    """Whether to reflect to 1 − base. The constant term of the base is in [1, 2)."""
    if base.rational is not None:
        return base.rational > 3 * HALF
    return moves_freely(base) and base.leading < 0


def _gamma(facts: Facts, form: Form, *, is_thorough: bool) -> Form:
    """Γ(form), reduced by its recurrence, and if thorough by reflection and multiplication."""
    base, between, direction = shifted(None, form)
    varying = base - base.numerator.get((), 0) if base.is_polynomial else base
    coefficients = varying.numerator.values() if base.is_polynomial else ()
    m = (
        gcd(*(c.numerator for c in coefficients))
        if all(c.denominator == 1 for c in coefficients)
        else 1
    )
    if is_thorough and _is_mirrored(base):
        found = PI / functions.sin(facts, PI * base) / _gamma(facts, 1 - base, is_thorough=True)
    elif is_thorough and 1 < m <= _LARGEST_MULTIPLE:
        parts = (_gamma(facts, (base + k) / m, is_thorough=True) for k in range(m))
        found = prod(parts, start=functions.power(facts, as_form(m), base - HALF))
        found *= functions.power(facts, 2 * PI, as_form(Fraction(1 - m, 2)))
    else:
        found = Atom("gamma", base).to() if base.atoms else functions.gamma(facts, base)
    return found * prod(between, start=ONE) ** direction


def _polygamma(facts: Facts, order: Form, form: Form, *, is_thorough: bool) -> Form:
    """ψ^(order)(form), reduced by its recurrence, and if thorough by reflection."""
    steps = (as_form(k) for k in range(1, LONGEST_SHIFT["symbol"] + 1))
    away = reduce(lambda f, k: f.assuming(form - k, NONZERO), steps, facts)
    m = int(order.rational or 0)
    if is_thorough and _is_mirrored(shifted(None, form)[0]):
        other = functions.polygamma(away, order, 1 - form)
        return (-1) ** m * _of_polynomial(facts, other.numerator, True) / Form(
            other.denominator
        ) - _cotangent(facts, m, form)
    if (
        is_thorough
        and m % 2 == 0
        and form.rational is not None
        and (q := form.rational.denominator) in _TOTIENT_TWO
    ):
        # The multiplication formula gives the sum at 1/q and 1 − 1/q, and reflection their difference.
        both = _at_fractions(facts, m, q) - total(
            sign * _at_fractions(facts, m, d) for d, sign in _TOTIENT_TWO[q].items()
        )
        at_first = (both - _cotangent(facts, m, as_form(Fraction(1, q)))) / 2
        return (
            at_first
            + functions.polygamma(facts, order, form)
            - functions.polygamma(facts, order, as_form(Fraction(1, q)))
        )
    return functions.polygamma(away, order, form)


def _cotangent(facts: Facts, order: int, point: Form) -> Form:
    """A derivative of π·cot πx."""
    place = symbol("reflected")
    form = PI * functions.FUNCTIONS["cot"](facts, PI * place.to())
    for _ in range(order):
        form = calculus.derivative(facts, form, place)
    return calculus.substituted(facts, form, {place: point})


def _at_fractions(facts: Facts, order: int, q: int) -> Form:
    """The sum of a polygamma function at 1/q, 2/q, …, 1."""
    whole = q ** (order + 1) * functions.polygamma(facts, as_form(order), ONE)
    return whole if order else whole - q * functions.log(facts, as_form(q))


def _of_atom(facts: Facts, atom: Atom, is_thorough: bool) -> Form | None:
    if atom.kind in ("gamma", "rgamma"):
        return _gamma(facts, atom.args[0], is_thorough=is_thorough) ** (
            1 if atom.kind == "gamma" else -1
        )
    if atom.kind == "polygamma":
        return _polygamma(facts, *atom.args, is_thorough=is_thorough)
    if atom.kind == "binomial" and atom.args[1].is_whole and moves_freely(atom.args[0]):
        n, k = atom.args
        if facts.signs(k) <= NONNEGATIVE:
            above, first, second = (
                _gamma(facts, u + 1, is_thorough=is_thorough) for u in (n, k, n - k)
            )
            return above / first / second
    if row_of(atom.kind) and all(is_analytic(arg) or not arg for arg in atom.args):
        found = special.generically(facts, atom)
        return found if found is None or found == atom.to() else generic(facts, found, is_thorough)
    if atom.kind != "pow":
        return None
    base, exponent = atom.args
    if is_analytic(base) and (whole := whole_term(exponent)):
        return generic(facts, functions.power(facts, base, exponent - whole)) * base**whole
    if is_analytic(base) and exponent.is_whole and len(exponent.numerator) > 1:
        parts = (functions.power(facts, base, c * term) for c, term in exponent.terms())
        return prod((generic(facts, part) for part in parts), start=ONE)
    return (
        Atom("pow", base, -exponent).to(-1) if exponent.is_whole and exponent.leading < 0 else None
    )


def _of_polynomial(facts: Facts, polynomial: Polynomial, is_thorough: bool) -> Form:
    atoms = {atom for monomial in polynomial for atom, _ in monomial if atom.kind != "exp"}
    rewritten = {atom: _of_atom(facts, atom, is_thorough) for atom in atoms}

    def power(atom: Atom, exponent: Rational) -> Form:
        found = rewritten[atom]
        return Form({((atom, exponent),): Fraction(1)}) if found is None else found ** int(exponent)

    return total(
        prod((power(a, e) for a, e in monomial if a.kind != "exp"), start=as_form(coefficient))
        * functions.exp(facts, total(a.args[0] * e for a, e in monomial if a.kind == "exp"))
        for monomial, coefficient in polynomial.items()
    )


def generic(facts: Facts, form: Form, is_thorough: bool = False) -> Form:
    """The form rewritten by identities that hold away from poles and zeros."""
    above, below = (
        _of_polynomial(facts, p, is_thorough) for p in (form.numerator, form.denominator)
    )
    return above / below


def _is_zero_angle(facts: Facts, form: Form) -> bool:
    """Whether a rational combination of π and arctangents is 0, as in Machin's formula.

    With whole coefficients n, it is a multiple of π if Π(1 + i·q)ⁿ is real, and so 0 if it is below
    1 in size.
    """
    terms = [(c, term.atom) for c, term in form.terms()]
    if not all(
        a and (a.to() == PI or (a.kind == "atan" and is_algebraic(a.args[0]))) for _, a in terms
    ):
        return False
    unit = lcm(*(c.denominator for c, _ in terms))
    slopes = [(int(c * unit), a.args[0]) for c, a in terms if a and a.args]
    if sum(abs(count) for count, _ in slopes) > _MOST_ARCTANGENTS:
        return False
    if any(facts.signs(1 + side * unit * form) != POSITIVE for side in (1, -1)):
        return False
    turn = prod(
        ((1 + IMAGINARY * q * (1 if n > 0 else -1)) ** abs(n) for n, q in slopes), start=ONE
    )
    return is_algebraic_zero(turn - turn.conjugate())


def _vanishes(facts: Facts, form: Form, is_thorough: bool) -> bool:
    merged = _of_polynomial(facts, form.numerator, is_thorough)
    groups: dict[Monomial, Form] = {}
    for monomial, coefficient in merged.numerator.items():
        algebraic = tuple(p for p in monomial if is_algebraic(p[0].to(p[1])))
        others = tuple(p for p in monomial if p not in algebraic)
        groups[others] = groups.get(others, ZERO) + Form({algebraic: coefficient})
    return all(map(is_algebraic_zero, groups.values()))


def is_zero(facts: Facts, form: Form) -> bool:
    """True if the form is proved to be zero.

    Beyond the normal form, this merges exponentials, decides algebraic numbers, and uses the
    identities above.
    """
    if _vanishes(facts, form, False):
        return True
    kinds = {atom.kind for atom in form.atoms}
    try:
        if "atan" in kinds and not form.free:
            return _is_zero_angle(facts, Form(form.numerator))
        return not kinds.isdisjoint(("gamma", "rgamma", "polygamma", "binomial")) and _vanishes(
            facts, form, True
        )
    except Undecided:
        return False
