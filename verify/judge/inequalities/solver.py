"""Polynomial and algebraic inequalities, by Z3's cylindrical decomposition.

Roots, absolute values and signs are defined by polynomials. Any other atom is a variable of known sign,
or a narrow interval if it is a constant. So "no solution" is a proof, and a solution is only a hint.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from verify.algebra.facts import ANY, Signs
from verify.algebra.forms import Atom, Form, Polynomial, Symbol
from verify.errors import Undecided
from verify.judge.evaluation.tails import fraction_of
from verify.judge.inequalities.region import Constraint, Region

_ALGEBRAIC = ("root", "abs", "sign")
_MOST_BITS = 14_000
"""Z3 takes numbers as text, and Python writes at most 4300 digits."""
_HIGHEST_DEGREE = 40
_WORK = 400_000
"""Z3's resource limit. Unlike a time limit, it does not depend on the machine."""
_MILLISECONDS = 3000


class _Encoding:
    def __init__(self, region: Region, forms: Sequence[Form]) -> None:
        import z3

        self.z3, self._region, self.context = z3, region, z3.Context()
        self.variables: dict[Atom, Any] = {}
        self.axioms: list[Any] = []
        self._orders: dict[Atom, int] = {}
        for form in (*forms, *(arg for f in forms for atom in f.all_atoms() for arg in atom.args)):
            for atom, exponent in (p for m in (*form.numerator, *form.denominator) for p in m):
                self._orders[atom] = lcm(self._orders.get(atom, 1), exponent.denominator)

    def _number(self, value: Fraction) -> Any:
        if max(abs(value.numerator), value.denominator).bit_length() > _MOST_BITS:
            raise Undecided("a number is too long for Z3")
        return self.z3.RealVal(str(value), self.context)

    def _power(self, base: Any, exponent: int) -> Any:
        if abs(exponent) > _HIGHEST_DEGREE:
            raise Undecided("a degree is too high for Z3")
        product = self.z3.Product([base] * abs(exponent))
        self.axioms += [base != 0] * (exponent < 0)
        return product if exponent > 0 else 1 / product

    def _variable(self, atom: Atom) -> Any:
        """The Z3 variable for atom^(1/n), where n is the common denominator of its exponents."""
        if atom not in self.variables:
            if atom.kind == "cis":
                raise Undecided("Z3 is not given sines")
            self.variables[atom] = variable = self.z3.Real(f"a{len(self.variables)}", self.context)
            self.axioms.append(self._definition(atom, variable, self._orders[atom]))
        return self.variables[atom]

    def _definition(self, atom: Atom, variable: Any, order: int) -> Any:
        z3, exact = self.z3, self._region.exact
        if atom.kind in _ALGEBRAIC and order <= 12 and not atom.args[0].oscillates:
            inner = self.term(atom.args[0])
            if atom.kind == "root":
                return z3.And(variable >= 0, self._power(variable, order) == inner)
            size = z3.If(inner < 0, -inner, inner)
            return variable == (
                size if atom.kind == "abs" else z3.If(inner > 0, 1, z3.If(inner < 0, -1, 0))
            )
        if not atom.free:
            ball = exact.consulted(exact.value(atom.to(Fraction(1, order)))).ball
            if not 1e-90 < abs(ball) < 1e100:
                raise Undecided("a constant is too extreme for Z3")
            middle = fraction_of(ball.mid()).limit_denominator(10**120)
            slack = abs(middle) / 10**24 + 2 * fraction_of(ball.rad())
            return z3.And(
                self._number(middle - slack) < variable, variable < self._number(middle + slack)
            )
        if atom.kind == "root":
            return variable >= 0
        if atom.kind == "floor" and not atom.args[0].oscillates:
            inner = self.term(atom.args[0])
            return z3.And(inner - 1 < variable, variable <= inner)
        return self.has_signs(
            variable, ANY if isinstance(atom.kind, Symbol) else self._region.facts.signs(atom.to())
        )

    def _polynomial(self, polynomial: Polynomial) -> Any:
        def term(monomial: Any, coefficient: Fraction) -> Any:
            powers = (self._power(self._variable(a), int(e * self._orders[a])) for a, e in monomial)
            return self.z3.Product([self._number(coefficient), *powers])

        return self.z3.Sum(
            [self._number(Fraction(0)), *(term(*pair) for pair in polynomial.items())]
        )

    def term(self, form: Form) -> Any:
        above = self._polynomial(form.numerator)
        return (
            above
            if form.is_polynomial
            else above * self._power(self._polynomial(form.denominator), -1)
        )

    def has_signs(self, term: Any, signs: Signs) -> Any:
        tests = {-1: term < 0, 0: term == 0, 1: term > 0}
        return self.z3.Or(
            [self.z3.BoolVal(False, self.context), *(tests[sign] for sign in sorted(signs))]
        )


def _relevant(form: Form, constraints: Sequence[Constraint]) -> list[Constraint]:
    """The constraints that are linked to the form through shared variables."""
    linked, usable = {*form.free}, [c for c in constraints if not c[0].oscillates]
    for _ in usable:
        linked.update(*(other.free for other, _ in usable if linked & other.free))
    return [c for c in usable if linked & c[0].free]


def solution(form: Form, signs: Signs, region: Region) -> dict[Atom, Fraction] | None:
    """Values of the symbols with which the form may lack these signs, or None if there are none."""
    constraints = [(form, ANY - signs), *_relevant(form, region.constraints)]
    encoding = _Encoding(region, [form for form, _ in constraints])
    z3 = encoding.z3
    solver = z3.SolverFor("QF_NRA", ctx=encoding.context)
    # With a variable in the place of a function that nothing constrains, a proof is quick or there is none.
    constrained = {atom for other, _ in constraints[1:] for atom in other.atoms}
    is_faithful = all(
        not a.free or a in constrained or not a.args or a.kind in _ALGEBRAIC for a in form.atoms
    )
    solver.set(rlimit=_WORK if is_faithful else _WORK // 20, timeout=_MILLISECONDS)
    solver.add(*(encoding.has_signs(encoding.term(f), allowed) for f, allowed in constraints))
    solver.add(*encoding.axioms)
    if (outcome := solver.check()) == z3.unknown:
        raise Undecided("Z3 gave up")
    if outcome == z3.unsat:
        return None
    values = {
        a: solver.model().eval(v, True)
        for a, v in encoding.variables.items()
        if isinstance(a.kind, Symbol)
    }
    return {
        a: (v if z3.is_rational_value(v) else v.approx(30)).as_fraction() for a, v in values.items()
    }
