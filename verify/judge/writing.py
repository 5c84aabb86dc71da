"""Trees from forms and from SymPy expressions."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import sympy as sp
from flint import arb

from verify.algebra.forms import Atom, Form, Monomial, Polynomial, Rational, Symbol, total
from verify.algebra.functions import PI
from verify.errors import Undecided
from verify.formulas.tape import Computed
from verify.numerics.enclosure import Rigour
from verify.syntax.names import FUNCTIONS
from verify.syntax.rules import row_of
from verify.syntax.tree import INFINITY, MINUS_INFINITY, Binder, Call, Name, Node, call, number

_HEADS: dict[Hashable, Hashable] = {
    "pow": "power",
    "held tanh": "tanh",
    "any polygamma": "polygamma",
}


class TreeConstant(Computed):
    """A constant for SymPy. Its data are a tree without free names, and what evaluates it."""

    def enclosure(self) -> arb:
        node, evaluate = self.data
        return evaluate(node).ball

    @property
    def is_proved(self) -> bool:
        return Given(self).rigour == Rigour.CERTIFIED

    def _hashable_content(self) -> tuple[str, int]:
        return repr(self.data[0]), hash(self.data)


@dataclass(frozen=True)
class Given:
    """The head of a constant that another layer computes, such as a root."""

    constant: Computed

    @property
    def rigour(self) -> Rigour:
        if isinstance(self.constant, TreeConstant):
            node, evaluate = self.constant.data
            return evaluate(node).rigour
        return Rigour.CERTIFIED if self.constant.is_proved else Rigour.ESTIMATED

    def __repr__(self) -> str:
        """Atoms are sorted by this text, so it must tell apart even constants of equal hash."""
        return f"Given({hash(self.constant)}, {self.constant._hashable_content()})"

    def written(self, _: Sequence[str]) -> str:
        return f"{self.constant.evalf(15)}..."


def name_of(symbol: Atom) -> Name:
    return Name(str(symbol.kind), -1)


def _product(factors: Sequence[Node]) -> Node:
    return reduce(lambda a, b: call("multiply", a, b), factors) if factors else number(1)


def _raised(node: Node, exponent: Rational) -> Node:
    return node if exponent == 1 else call("power", node, exponent)


@dataclass(frozen=True)
class _Writer:
    large: Atom | None

    def form(self, form: Form) -> Node:
        if form.is_polynomial:
            return self._part(form.numerator)
        if not Form(form.denominator).oscillates:
            return call("divide", *(self._part(p) for p in (form.numerator, form.denominator)))
        conjugate = Form(form.denominator).conjugate()
        return call(
            "divide", *(self.form(Form(p) * conjugate) for p in (form.numerator, form.denominator))
        )

    def _part(self, polynomial: Polynomial) -> Node:
        terms = [self._term(monomial, c) for monomial, c in polynomial.items()]
        return Call("add", tuple(terms)) if len(terms) > 1 else terms[0] if terms else number(0)

    def _term(self, monomial: Monomial, coefficient: Fraction) -> Node:
        factors: list[Node] = [number(coefficient)] * (coefficient != 1)
        exponents: list[Node] = []
        for atom, exponent in monomial:
            if atom.kind == "gamma" and self.large in atom.free:
                exponents.append(
                    call("multiply", exponent, call("loggamma", self.form(atom.args[0])))
                )
            elif atom.kind == "root":
                factors.append(_raised(self.form(atom.args[0]), exponent))
            elif atom.kind not in ("exp", "cis"):
                factors.append(_raised(self._atom(atom), exponent))
        growth, phase = (
            total(a.args[0] * e for a, e in monomial if a.kind == k) for k in ("exp", "cis")
        )
        exponents += [self.form(growth)] if growth else []
        factors += [call("exp", call("add", *exponents))] if exponents else []
        if phase == PI / 2:
            return number(0)
        return _product([*factors, call("cos", self.form(phase))] if phase else factors)

    def _atom(self, atom: Atom) -> Node:
        if isinstance(atom.kind, Symbol):
            return name_of(atom)
        if isinstance(atom.kind, Given):
            return from_sympy(atom.kind.constant)
        args = tuple(map(self.form, atom.args))
        if atom.bound:
            return Binder(str(atom.kind), name_of(atom.bound), args[0], args[1:])
        if atom.kind == "log":
            return call("log", call("abs", *args) if atom.args[0].atoms else args[0])
        return Call(_HEADS.get(atom.kind, atom.kind), args)


def written(form: Form, large: Atom | None = None) -> Node:
    """The real part of the form, as a tree.

    Γ of an argument that holds the `large` symbol is written as exp(log Γ), so that its growth can
    cancel in the exponent.
    """
    return _Writer(large).form(form)


_NAMED = {sp.pi: Call("pi"), sp.E: Call("e"), sp.oo: INFINITY, -sp.oo: MINUS_INFINITY}


def from_sympy(expression: sp.Expr, names: Mapping[str, Node] | None = None) -> Node:
    if expression.is_Rational:
        return number(Fraction(expression.p, expression.q))
    if expression.is_Symbol:
        return (names or {})[expression.name]
    if isinstance(expression, TreeConstant):
        return expression.data[0]
    if isinstance(expression, Computed):
        return Call(Given(expression))
    if expression in _NAMED:
        return _NAMED[expression]
    args = [from_sympy(arg, names) for arg in expression.args]
    if expression.is_Mul:
        return _product(args)
    head = "power" if expression.is_Pow else type(expression).__name__.lower()
    if head not in ("add", "power", "polygamma", "floor", "loggamma", *FUNCTIONS) and not row_of(
        head
    ):
        raise Undecided(f"{expression} is not in the language of claims")
    return Call(head, tuple(args))
