"""Substitution and differentiation."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache

from verify.algebra import functions, special
from verify.algebra.facts import NONZERO, POSITIVE, Facts, Signs
from verify.algebra.forms import ONE, ZERO, Atom, Form, Polynomial, Rational, as_form, total
from verify.algebra.functions import FUNCTIONS, PI
from verify.errors import Undecided
from verify.syntax.rules import row_of

_SMOOTH_IF: dict[Hashable, Signs | None] = {
    **dict.fromkeys(("exp", "cis", "atan", "erfc", "density", "ratio")),
    **dict.fromkeys(("root", "gamma", "polygamma"), POSITIVE),
    "log": NONZERO,
}
"""For each kind of atom, the signs of its argument that make it smooth. None means any."""


def _mapped(form: Form, power: Callable[[Atom, Rational], Form]) -> Form:
    """The form with each atom^exponent replaced by power(atom, exponent)."""

    def of(polynomial: Polynomial) -> Form:
        result = ZERO
        for monomial, coefficient in polynomial.items():
            term = as_form(coefficient)
            for atom, exponent in monomial:
                term *= power(atom, exponent)
            result += term
        return result

    return of(form.numerator) / of(form.denominator)


def substituted(facts: Facts, form: Form, values: Mapping[Atom, Form]) -> Form:
    """Replace symbols, or atoms that hold symbols, by forms, and normalise the result."""
    symbols = frozenset().union(*(atom.free for atom in values))

    @cache
    def power(atom: Atom, exponent: Rational) -> Form:
        if atom.free.isdisjoint(symbols):
            return atom.to(exponent)
        if atom in values:
            return values[atom] ** int(exponent)
        if not atom.args:
            return atom.to(exponent)
        inner = {symbol: value for symbol, value in values.items() if symbol is not atom.bound}
        within = facts.binding(atom.bound) if atom.bound else facts
        args = [substituted(within, arg, inner) for arg in atom.args]
        match atom.kind:
            case "exp":
                return functions.exp(facts, args[0] * exponent)
            case "cis":
                return functions.cis(facts, args[0] * exponent)
            case "root":
                return functions.power(facts, args[0], as_form(exponent))
            case "pow":
                return functions.power(facts, *args) ** int(exponent)
            case "gamma" if exponent < 0 and args[0].rational is not None:
                return functions.reciprocal_gamma(facts, args[0]) ** -int(exponent)
            case str(kind) if row_of(kind):
                return special.applied(facts, kind, *args) ** int(exponent)
            case kind if kind in FUNCTIONS:
                return FUNCTIONS[kind](facts, *args) ** int(exponent)
        return Atom(atom.kind, *args, bound=atom.bound).to(exponent)

    return form if form.free.isdisjoint(symbols) else _mapped(form, power)


def ratio(order: int, law: Form, point: Form) -> Form:
    """p^(order)/p for the density p of a law."""
    return Atom("ratio", as_form(order), law, point).to() if order else ONE


def _log_derivative(facts: Facts, atom: Atom, variable: Atom) -> Form:
    """a′/a for the atom a."""
    if atom is variable:
        return atom.to(-1)
    *fixed, u = atom.args[::-1] if atom.kind == "pow" else atom.args
    if atom.bound or any(variable in arg.free for arg in fixed):
        raise Undecided("this derivative is not known in closed form")
    slope = derivative(facts, u, variable)
    match atom.kind:
        case "exp":
            return slope
        case "cis":
            return functions.IMAGINARY * slope
        case "root" if facts.signs(u) == POSITIVE:
            return slope / u
        case "pow" if fixed[0].is_whole:
            # n·uⁿ/u would have no value at u = 0, where the derivative has one.
            lower = functions.power(facts, u, fixed[0] - 1) * atom.to(-1)
            return fixed[0] * slope * (lower if 0 in facts.signs(u) else 1 / u)
        case "gamma" | "rgamma" if atom.kind == "gamma" or facts.signs(u) == POSITIVE:
            return slope * functions.polygamma(facts, ZERO, u) * (1 if atom.kind == "gamma" else -1)
        case "density":
            return slope * ratio(1, fixed[0], u)
        case "log":
            outer = 1 / u
        case "atan":
            outer = 1 / (1 + u * u)
        case "erfc":
            outer = -2 * functions.exp(facts, -u * u) / functions.sqrt(facts, PI)
        case "polygamma":
            outer = functions.polygamma(facts, fixed[0] + 1, u)
        case kind if row_of(kind):
            outer = special.slope(facts, atom)
        case "ratio":
            order, law = int(fixed[0].rational or 0), fixed[1]
            outer = ratio(order + 1, law, u) - ratio(1, law, u) * atom.to()
        case _:
            raise Undecided("the function may have a kink, or its derivative is not known")
    return outer * slope * atom.to(-1)


def singularities(form: Form, variable: Atom) -> Iterator[tuple[Form, Signs]]:
    """Pairs (u, signs) such that the form is smooth where each u has its signs.

    Inner ones first.
    """
    atoms = [atom for atom in form.all_atoms() if variable in atom.free and atom is not variable]
    for atom in reversed(atoms):
        is_special = row_of(atom.kind) and not any(variable in arg.free for arg in atom.args[:-1])
        if atom.kind not in _SMOOTH_IF and not is_special:
            raise Undecided("the function may have a kink")
        yield from _divisors(atom.args[-1], variable)
        if is_special:
            yield from special.singularities(atom)
        elif needed := _SMOOTH_IF[atom.kind]:
            yield atom.args[-1], needed
    yield from _divisors(form, variable)


def _divisors(form: Form, variable: Atom) -> Iterator[tuple[Form, Signs]]:
    inverted = {
        atom for monomial in form.numerator for atom, e in monomial if e < 0 and atom.kind != "cis"
    }
    for divisor in (
        *(atom.to() for atom in sorted(inverted, key=lambda a: a.order)),
        Form(form.denominator),
    ):
        if variable in divisor.free:
            yield divisor * divisor.conjugate() if divisor.oscillates else divisor, NONZERO


def is_smooth_at(facts: Facts, form: Form, point: Mapping[Atom, Form]) -> bool:
    """Whether that is shown, so that a limit there is the value."""
    (variable,) = point
    try:
        needs = singularities(form, variable)
        return all(facts.signs(substituted(facts, u, point)) <= signs for u, signs in needs)
    except Undecided:
        return False


def is_entire(form: Form) -> bool:
    """Whether it is smooth for all values of all its symbols."""
    if not form.is_polynomial:
        return False
    return all(
        not atom.free
        or (
            (
                atom.kind in ("exp", "cis")
                or (exponent > 0 and (atom.kind == "erfc" or not atom.args))
            )
            and all(map(is_entire, atom.args))
        )
        for monomial in form.numerator
        for atom, exponent in monomial
    )


def by_logarithms(form: Form) -> list[Form]:
    """Group the terms by their logarithms, to be differentiated apart.

    Over a common denominator the derivatives would swell.
    """
    if not form.is_polynomial:
        return [form]
    groups: dict[frozenset[Atom], Polynomial] = {}
    for monomial, coefficient in form.numerator.items():
        logarithms = frozenset(atom for atom, _ in monomial if atom.kind == "log")
        groups[logarithms] = {**groups.get(logarithms, {}), monomial: coefficient}
    return list(map(Form, groups.values()))


def derivative(facts: Facts, form: Form, variable: Atom) -> Form:
    """The formal derivative. It is valid only where the form is smooth."""
    slopes = {a: _log_derivative(facts, a, variable) for a in form.atoms if variable in a.free}

    def of(polynomial: Polynomial) -> Form:
        return total(
            slope * Form({m: c * dict(m)[atom] for m, c in polynomial.items() if atom in dict(m)})
            for atom, slope in sorted(slopes.items(), key=lambda pair: pair[0].order)
        )

    if form.is_polynomial:
        return of(form.numerator)
    return (of(form.numerator) - form * of(form.denominator)) / Form(form.denominator)
