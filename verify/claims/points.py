"""The points at which a claim is tried, and the value of an expression at one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice, product

import sympy as sp
from flint import arb

from derivations.notation import E, Var
from verify.claims.models import DENSITY, Model
from verify.claims.statement import Statement
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import Computed, ball
from verify.formulas.vocabulary import symbol
from verify.laws.law import Law
from verify.laws.reading import read_law
from verify.numerics.balls import give_or_take, to_rational
from verify.numerics.integral import integral
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.quantity import GUARD_BITS, Quantity, bits_for
from verify.numerics.results import Results

_INTEGERS = tuple(map(sp.Integer, (1, 2, 3, 0, 4, -1, 5, 6, -2, 8, 13)))
_REALS = tuple(
    map(sp.Rational, ("3/10", "1", "1/2", "2", "0", "-1", "1/10", "7/5", "3", "-1/3", "10"))
)
_POINTS_PER_LAW = 150


class Undefined(Exception):
    """A side of the claim has no value at this point."""


class Measured(Computed):
    """A number that is known only to within a radius."""

    def enclosure(self) -> arb:
        centre, radius = self.data
        return ball(centre) + give_or_take(ball(radius))


def measured(value: arb) -> sp.Expr:
    if value.is_finite():
        return Measured(to_rational(value), to_rational(value.rad()))
    if value > 0 or value < 0:
        return sp.oo if value > 0 else -sp.oo
    raise Undefined


@dataclass(frozen=True)
class Point:
    model: Model | None
    law: Law | None
    values: Mapping[sp.Symbol, sp.Expr]

    def described(self) -> dict[str, str]:
        law = {"law": self.law.name} if self.law else {}
        return law | {str(name): to_text(value) for name, value in self.values.items()}

    def constants(self, digits: int) -> Results:
        assert self.model is not None
        assert self.law is not None
        return self.model.constants(self.law, self.values.get(self.model.control), digits)

    def number(self, expression: sp.Expr, digits: int) -> sp.Expr:
        """The expression as a constant: exact where it can be, and else with Measured parts."""
        values = dict(self.values)
        for name in self.model.names if self.model else ():
            if expression.has(symbol(name)):
                values[symbol(name)] = self._constant(name, digits + digits // 2)
        expression = expression.subs(values).replace(lambda e: isinstance(e, sp.Sum), sp.Sum.doit)
        bits = bits_for(digits)
        with working_precision(bits + GUARD_BITS):
            number = expression.replace(
                lambda node: isinstance(node, E | Var | sp.Integral),
                lambda node: self._averaged(node, bits),
            )
        if number.has(sp.zoo, sp.nan, sp.I):
            raise Undefined
        return number

    def _constant(self, name: str, digits: int) -> sp.Expr:
        entry = getattr(self.constants(digits), name)
        if entry is None:
            raise Undefined
        if not isinstance(entry, Quantity):
            return sp.Integer(entry)
        if entry.exact is not None:
            return entry.exact
        with working_precision(bits_for(digits)):
            return measured(entry.ball())

    def _averaged(self, node: sp.Expr, bits: int) -> sp.Expr:
        if isinstance(node, sp.Integral):
            ((variable, start, stop),) = node.limits
            formula = self._with_density(node.function, bits).subs(variable, x)
            return measured(integral(tuple(analytic_pieces(Piece(formula, start, stop))), bits))
        assert self.model is not None
        assert self.law is not None
        formula = self._with_density(node.args[0], bits).subs(self.model.variable, x)
        if isinstance(node, Var):
            return self._mean(formula**2, bits) - self._mean(formula, bits) ** 2
        return self._mean(formula, bits)

    def _mean(self, formula: sp.Expr, bits: int) -> sp.Expr:
        assert self.law is not None
        closed = None if self.law.density else self.law.closed_mean(formula)
        return measured(self.law.mean(formula, bits)) if closed is None else closed.value

    def _with_density(self, formula: sp.Expr, bits: int) -> sp.Expr:
        if self.law is None or self.model is None or self.model.variable != x:
            return formula
        if not formula.has(*DENSITY.values()):
            return formula
        density = self.law.density
        if density is None or self.law.atoms or len(density.pieces) > 1:
            raise Undefined
        p = density.scaled_to(sp.S.One).pieces[0].formula
        return formula.subs({name: p.diff(x, order) for order, name in DENSITY.items()})


@lru_cache(maxsize=256)
def _law(text: str) -> Law:
    return read_law(text, {})


def points(statement: Statement) -> Iterator[Point]:
    """Simple points first, so that the first counterexample is a simple one."""
    claim, variables = statement.claim, statement.variables
    choices = [
        [
            v
            for v in (_INTEGERS if name.name in claim.integers else _REALS)
            if v > 0 or not name.is_positive
        ]
        for name in variables
    ]
    laws: list[Law | None] = [_law(text) for text in claim.laws]
    for law in laws or [None]:
        for indices in islice(_by_total([len(values) for values in choices]), _POINTS_PER_LAW):
            chosen = (values[index] for values, index in zip(choices, indices, strict=True))
            yield Point(statement.model, law, dict(zip(variables, chosen, strict=True)))


def _by_total(sizes: list[int]) -> Iterator[tuple[int, ...]]:
    """All tuples of indices below these sizes, in order of their largest index."""
    for largest in count():
        if largest >= max(sizes, default=1):
            return
        shell = product(*(range(min(size, largest + 1)) for size in sizes))
        yield from sorted((i for i in shell if max(i, default=0) == largest), key=sum)
