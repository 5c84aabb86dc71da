"""Put numbers into a claim without SymPy forming anything enormous."""

from collections.abc import Mapping
from operator import is_

import sympy as sp
from flint import arb

from derivations.notation import stirling2
from verify.claims.operators import HIGHEST_ORDER
from verify.errors import InputError, Undecided
from verify.formulas.effort import when_sympy_fails
from verify.formulas.limits import MAX_TERMS, check_power, check_size
from verify.formulas.tape import Computed, ball
from verify.formulas.vocabulary import binomial
from verify.numerics.balls import give_or_take, log2_size, to_rational

LARGEST_PLAIN = 200
_BINDERS = (sp.Sum, sp.Product, sp.Integral, sp.Limit, sp.Derivative, sp.Subs)


class Undefined(Exception):
    """A side of the claim has no value at this point."""


class Measured(Computed):
    """A number that is known to within a radius. With radius 0 it only hides a number from SymPy."""

    def enclosure(self) -> arb:
        centre, radius = self.data
        return ball(centre) + give_or_take(ball(radius))


def measured(value: arb) -> sp.Expr:
    if not value.is_finite():
        if value > 0 or value < 0:
            return sp.oo if value > 0 else -sp.oo
        raise Undefined
    if any(
        not part.is_zero() and abs(log2_size(part)) > 10**6 for part in (value.mid(), value.rad())
    ):
        raise Undecided("a value is too far from 1 to go on with")
    return Measured(to_rational(value), to_rational(value.rad()))


def is_exact(number: sp.Expr) -> bool:
    return all(part.data[1] == 0 for part in number.atoms(Measured))


def guarded(value: sp.Expr, largest: int = LARGEST_PLAIN) -> sp.Expr:
    """SymPy would form 1000000! exactly, or a power with it."""
    is_large = value.is_Rational and max(abs(value.p), value.q) > largest
    return Measured(value, sp.S.Zero) if is_large else value


def _rebuilt(node: sp.Expr, arguments: list[sp.Expr]) -> sp.Expr:
    """The limits on typed formulas hold here too, by hiding the numbers that would break them."""
    if node.is_Pow or isinstance(node, sp.exp):
        try:
            check_power(*arguments if node.is_Pow else (sp.E, *arguments))
        except InputError:
            arguments[-1] = arguments[-1].xreplace(
                {n: guarded(n, 1) for n in arguments[-1].atoms(sp.Rational)}
            )
    elif isinstance(node, sp.gamma | sp.factorial | sp.binomial | stirling2):
        arguments = [guarded(argument, MAX_TERMS) for argument in arguments]
    if node.is_Pow or (node.is_Function and not isinstance(node, sp.log | sp.Abs | sp.sign)):
        try:
            if arguments[-1].is_number and arguments[-1].has(sp.Function):
                check_size(arguments[-1])
        except InputError:
            raise Undecided("an exponent or an argument is too far from 1 to go on with") from None
    with when_sympy_fails(Undecided("a side could not be evaluated")):
        return (binomial if isinstance(node, sp.binomial) else node.func)(*arguments)


def replaced(node: sp.Expr, values: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    if node in values:
        return values[node]
    arguments = [replaced(argument, values) for argument in node.args]
    if isinstance(node, sp.Derivative):
        for order in (order for _, order in arguments[1:] if order.is_number):
            if not (order.is_Integer and 0 <= order <= HIGHEST_ORDER):
                raise Undefined
    return node if all(map(is_, arguments, node.args)) else _rebuilt(node, arguments)


def substituted(expression: sp.Expr, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """SymPy's subs is slow, and is needed only for a name that is also bound somewhere."""
    bound = {v for node in expression.atoms(*_BINDERS) for v in _variables(node)}
    plain = replaced(expression, {name: v for name, v in values.items() if name not in bound})
    with when_sympy_fails(Undecided("a side could not be evaluated")):
        return plain.subs({name: value for name, value in values.items() if name in bound})


def _variables(binder: sp.Expr) -> list[sp.Symbol]:
    if isinstance(binder, sp.Derivative):
        return [variable for variable, _ in binder.variable_count]
    return [binder.args[1]] if isinstance(binder, sp.Limit) else binder.variables
