"""The signs that a form can have, given the signs of some others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Any

from verify.algebra.forms import ZERO, Atom, Form, Rational, total
from verify.syntax.rules import row_of

Signs = frozenset[int]
"""The signs, among −1, 0 and 1, that a quantity may have."""
Oracle = Callable[[Form], Signs]

ANY, NULL = frozenset({-1, 0, 1}), frozenset({0})
POSITIVE, NEGATIVE = frozenset({1}), frozenset({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NULL, NEGATIVE | NULL, POSITIVE | NEGATIVE

_DEPTH = 4
"""How many known facts one deduction may chain."""
_ELIMINATIONS = 120
"""The budget of one query, in divisions by a fact."""
_MOST_TERMS = 24
"""A longer form is not divided by a fact."""


def sign_of(value: Rational) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


def times(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def _plus(first: Signs, second: Signs) -> Signs:
    sums = (ANY if a * b < 0 else {a or b} for a in first for b in second)
    return frozenset().union(*sums)


def _raised(signs: Signs, exponent: Rational) -> Signs:
    """The signs of a power. Under a negative exponent the base is not 0, or there is no value."""
    return frozenset(s if exponent % 2 == 1 else abs(s) for s in signs if s or exponent > 0) or ANY


@dataclass(frozen=True)
class Facts:
    measure: Oracle
    """Finds the sign of a real constant, numerically."""
    known: tuple[tuple[Form, Signs], ...] = ()
    scope: tuple[tuple[Atom, Oracle | None], ...] = ()
    """The bound symbols, outermost first. One that tends to a limit comes with an oracle for the
    signs that forms have near that limit."""
    expanded: Callable[[Any, Atom], Any] | None = None
    """Expands an integral atom within an `Expansion`. Like `measure`, it needs numerical work."""
    _answers: dict[Form, Signs] = field(default_factory=dict, init=False, compare=False)

    def assuming(self, form: Form, signs: Signs) -> "Facts":
        if form.is_whole and signs in (POSITIVE, NEGATIVE):
            form, signs = form - min(signs), signs | NULL
        known = [(form, signs)]
        for atom in (atom for atom in form.atoms if atom.kind == "abs" and atom.free):
            line = form.powers_of(atom) or {}
            slope = line[1].rational if max(line, default=0) == 1 else None
            if slope and times(signs, sign_of(slope)) <= NONPOSITIVE:
                # |u| < c bounds u on both sides. |u| = c does too, but only one bound is reached.
                bound = times(NONPOSITIVE, sign_of(slope)) if signs == NULL else signs
                known += [
                    (line.get(0, ZERO) + side * slope * atom.args[0], bound) for side in (1, -1)
                ]
        return replace(self, known=(*self.known, *known))

    def binding(self, symbol: Atom, oracle: Oracle | None = None) -> "Facts":
        return replace(self, scope=(*self.scope, (symbol, oracle)))

    def signs(self, form: Form) -> Signs:
        """The signs that the form may have where it is finite. ANY for one that may not be real."""
        if form.rational is not None:
            return sign_of(form.rational)
        if form not in self._answers:
            self._answers[form] = _Query(self).signs(form, _DEPTH)
        return self._answers[form]

    def is_nonzero(self, form: Form) -> bool:
        """Whether the form, which may be complex, is shown not to vanish."""
        if len(form.numerator) == 1:
            (monomial,) = form.numerator
            return all(a.kind == "cis" or 0 not in self.signs(_base(a)) for a, _ in monomial)
        return 0 not in self.signs(form * form.conjugate() if form.oscillates else form)


def _base(atom: Atom) -> Form:
    """A form with the sign of the atom."""
    return atom.args[0] if atom.kind == "root" else atom.to()


class _Query:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._eliminations_left = facts, _ELIMINATIONS

    def signs(self, form: Form, depth: int) -> Signs:
        if form.rational is not None:
            return sign_of(form.rational)
        if form.atom and form.atom.kind in ("pi", "exp", "erfc"):
            return POSITIVE
        if form.oscillates and form != form.conjugate():
            return ANY
        if not form.free:
            return self._facts.measure(form)
        # What holds near a point need not do so uniformly in a symbol that is bound further in.
        oracle = next((o for symbol, o in reversed(self._facts.scope) if symbol in form.free), None)
        if oracle and len(found := oracle(form)) == 1:
            return found
        found = self._oscillating(form, depth) if form.oscillates else self._by_parts(form, depth)
        for fact, signs in self._facts.known if depth else ():
            if len(found) > 1 and not form.free.isdisjoint(fact.free):
                found &= self._by_fact(form, fact, signs, depth - 1)
        return found or ANY

    def _by_parts(self, form: Form, depth: int) -> Signs:
        """The signs that follow from those of the form's terms, or of its factors."""
        if form.atom:
            return self._of_atom(form.atom, depth)
        found = ANY
        if (
            (zeta := (form / form.leading + 1).atom)
            and zeta.kind == "zeta"
            and self._of_atom(zeta, depth) == POSITIVE
        ):
            return sign_of(form.leading)  # there ζ exceeds 1
        if form.is_polynomial and len(form.numerator) > 1:
            parts = _by_symbols(form).items()
            terms = (times(self.signs(m, depth), self.signs(c, depth)) for m, c in parts)
            found = _total(terms)
        if len(found) > 1:
            constant, powers = form.factors
            if len(powers) > 1 or powers[0][1] != 1 or powers[0][0].atom:
                signs = (
                    _raised(self.signs(_base(f.atom) if f.atom else f, depth), e) for f, e in powers
                )
                found &= reduce(times, signs, sign_of(constant))
        return found

    def _of_atom(self, atom: Atom, depth: int) -> Signs:
        if row_of(atom.kind):
            from verify.algebra.special import is_positive  # it is written in these facts

            return POSITIVE if is_positive(self._facts, atom) else ANY
        if atom.kind in ("zeta", "polygamma"):
            order = atom.args[0].rational if atom.kind == "polygamma" else 1
            is_known = (
                order and self.signs(atom.args[-1] - (atom.kind == "zeta"), depth) == POSITIVE
            )
            return ANY if not is_known else POSITIVE if order and order % 2 else NEGATIVE
        if atom.kind == "floor":
            lowest, highest = (self.signs(atom.args[0] - k, depth) for k in (0, 1))
            return (
                NONNEGATIVE
                if lowest <= NONNEGATIVE
                else NONPOSITIVE
                if highest == NEGATIVE
                else ANY
            )
        if atom.kind not in ("abs", "sign", "atan", "log", "gamma", "pow", "mean", "density"):
            return getattr(atom.kind, "signs", ANY)
        query = _Query(self._facts.binding(atom.bound)) if atom.bound else self
        inner = query.signs(atom.args[0], depth) if atom.kind != "density" else POSITIVE
        match atom.kind:
            case "abs":
                return _raised(inner, 2)
            case "log":  # of an absolute value
                size = atom.args[0] if inner <= NONNEGATIVE else atom.args[0] ** 2
                return self.signs(size - 1, depth)
            case "gamma":
                return POSITIVE if inner == POSITIVE else NONZERO
            case "pow":
                return inner | POSITIVE if inner <= NONNEGATIVE else ANY
            case "mean":
                return inner if inner <= NONNEGATIVE or inner <= NONPOSITIVE else ANY
        return inner

    def _oscillating(self, form: Form, depth: int) -> Signs:
        """Bound a form with sines between s − A and s + A.

        Here s is the part that does not oscillate, and A is the sum of the amplitudes of the rest.
        """
        if not form.is_polynomial:
            below = Form(form.denominator)
            return self.signs(Form(form.numerator) * below.conjugate(), depth) | NULL
        steady, amplitude = ZERO, ZERO
        for coefficient, term in form.terms():
            (monomial,) = term.numerator
            size = Form({tuple(p for p in monomial if p[0].kind != "cis"): coefficient})
            if not term.oscillates:
                steady += size
            elif (signs := self.signs(size, depth)) <= NONNEGATIVE or signs <= NONPOSITIVE:
                amplitude += size * (1 if signs <= NONNEGATIVE else -1)
            else:
                return ANY
        lowest, highest = (self.signs(steady + side * amplitude, depth) for side in (-1, 1))
        return frozenset(range(min(lowest), max(highest) + 1))

    def _by_fact(self, form: Form, fact: Form, signs: Signs, depth: int) -> Signs:
        """Write form = q·fact + r, and combine the signs of q, the fact and r.

        The division is of polynomials in an atom in which the fact is linear.
        """
        if form * fact.leading == fact * form.leading:
            return times(signs, sign_of(form.leading / fact.leading))
        found = ANY
        if form.oscillates or fact.oscillates or len(form.numerator) > _MOST_TERMS:
            return found
        for atom in sorted(form.atoms & fact.atoms, key=lambda atom: atom.order):
            linear, powers = fact.powers_of(atom), form.powers_of(atom)
            if not (atom.free and linear and powers and max(linear) == 1):
                continue
            if len(found) == 1 or self._eliminations_left <= 0:
                break
            self._eliminations_left -= 1
            if 0 in self.signs(linear[1], depth):
                continue
            root = -linear.get(0, ZERO) / linear[1]
            rest = total(c * root**power for power, c in powers.items())
            if (of_rest := self.signs(rest, depth)) != ANY:
                found &= _plus(times(self.signs((form - rest) / fact, depth), signs), of_rest)
        return found


def _total(terms: Iterable[Signs]) -> Signs:
    found = NULL
    for term in terms:
        if (found := _plus(found, term)) == ANY:
            break
    return found


def _by_symbols(polynomial: Form) -> dict[Form, Form]:
    """Monomials in the atoms that vary, with their constant coefficients."""
    parts: dict[Form, Form] = {}
    for coefficient, term in polynomial.terms():
        (monomial,) = term.numerator
        varying = Form({tuple(p for p in monomial if p[0].free): Fraction(1)})
        fixed = Form({tuple(p for p in monomial if not p[0].free): coefficient})
        parts[varying] = parts.get(varying, ZERO) + fixed
    return parts
