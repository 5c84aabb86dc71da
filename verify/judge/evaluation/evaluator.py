"""Evaluate a tree in ball arithmetic. Where a ball cannot tell a zero or a whole number, algebra is asked."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import arb, ctx

from verify.errors import NoValue, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.judge.evaluation import (
    derivatives,
    elementary,
    integrals,
    limits,
    means,
    observables,
    orders,
    places,
    special,
    sums,
)
from verify.judge.exact import Exact
from verify.judge.lowering import Lowering, is_plain
from verify.judge.model import Observable
from verify.judge.requirements import requirements
from verify.judge.resolution import EXTREMA, ROOT
from verify.judge.writing import Given
from verify.numerics.balls import only_integer
from verify.numerics.enclosure import Enclosure, Imprecise, Rigour, exactly
from verify.syntax.rules import row_of
from verify.syntax.tree import Binder, Call, Node, Number, difference, number

GUARD_BITS = 40
MOST_BITS = 5000

_BINDERS: dict[str, Callable[["Evaluator", Binder], Enclosure]] = {
    "sum": sums.total,
    "product": sums.product,
    "integral": integrals.integral,
    "mean": means.mean,
    "limit": limits.limit,
    "sequence limit": limits.limit,
    **dict.fromkeys(("order limit", "sequence order limit"), orders.value),
    **dict.fromkeys((ROOT, *EXTREMA), places.value),
    "diff": derivatives.derivative,
    "coefficient": derivatives.coefficient,
}


@dataclass(frozen=True)
class Evaluator:
    """Called on a tree, it gives the value, or raises NoValue if it is shown that there is none."""

    bits: int
    is_confirming: bool = False
    """Whether each estimate is also to be found by a second method."""
    uses_closed_forms: bool = True
    """If False, sums and integrals are found numerically, as a check on the algebra."""

    def __call__(self, node: Node) -> Enclosure:
        with self.precision():
            return self._value(node)

    def precision(self) -> AbstractContextManager[None]:
        return working_precision(self.bits + GUARD_BITS)

    def with_bits(self, bits: int) -> "Evaluator":
        return replace(self, bits=bits)

    def ever_finer(self) -> Iterator["Evaluator"]:
        yield self
        yield from (self.with_bits(bits) for bits in (640, MOST_BITS) if bits > self.bits)

    def lowering(self) -> Lowering:
        return Lowering(self._at_working_precision)

    def _at_working_precision(self, node: Node) -> Enclosure:
        """Evaluate a constant within an integrand, with spare bits.

        Only an elementary one is cheap enough to follow the working precision however high it goes.
        """
        return self.with_bits(max(ctx.prec, self.bits) if is_plain(node) else self.bits + 64)(node)

    def exact(self) -> Exact:
        return Exact(self)

    def signed(self, node: Node) -> Enclosure:
        """The node's value, with a known sign. Imprecise if it cannot be told from 0."""
        value = self(node)
        value = self.sharpened(node, value) if value.sign is None else value
        if value.sign is None:
            raise Imprecise("a number could not be told from 0")
        return value

    def whole(self, node: Node) -> Enclosure:
        """Its value, which must be a whole number or infinite."""
        value = self(node)
        if value.fraction is None and not value.infinity and value.ball.contains_integer():
            value = self.sharpened(node, value)
            if value.fraction is None:
                raise Imprecise("a number may be whole")
        if not (value.infinity or (value.fraction is not None and value.fraction.denominator == 1)):
            raise NoValue("a number that counts is not whole")
        return value

    def sharpened(self, node: Node, value: Enclosure) -> Enclosure:
        """The exact integer in the ball, if algebra proves that it is the value. Else the ball."""
        if (
            value.fraction is not None
            or value.infinity
            or (whole := only_integer(value.ball)) is None
        ):
            return value
        exact = self.exact()
        try:
            is_equal = exact.is_zero(exact.form(difference(node, number(whole))))
        except (Undecided, NoValue):
            return value
        return exactly(whole).weakened(exact.rigour) if is_equal else value

    def _value(self, node: Node) -> Enclosure:
        if isinstance(node, Number):
            return Enclosure(node.value, Rigour.CERTIFIED)
        if not (isinstance(node, Call) and elementary.is_elementary(node.head)):
            found = _operation(self, node)
            if isinstance(found, Exception):
                raise type(found)(*found.args)
            return found
        args = list(map(self._value, node.args))
        try:
            return elementary.applied(node.head, args)
        except Imprecise:
            for needed in requirements(node):
                if needed.is_necessary and self.signed(needed.formula).sign not in needed.signs:
                    raise NoValue(f"{node.head} has no value there") from None
        return elementary.applied(node.head, list(map(self.sharpened, node.args, args)))


@lru_cache(maxsize=2**14)
def _operation(evaluator: Evaluator, node: Node) -> Enclosure | Exception:
    """Evaluate a node that is not elementary.

    Failures are cached too, as they are often slowest.
    """
    try:
        if isinstance(node, Binder):
            return _BINDERS[node.head](evaluator, node)
        assert isinstance(node, Call)
        if isinstance(node.head, Observable):
            return observables.value(evaluator, node)
        if row_of(node.head):
            return special.value(evaluator, node)
        if isinstance(node.head, Given):
            enclosure: arb = ball(node.head.constant)
            return Enclosure(enclosure, node.head.rigour)
        return means.density(evaluator, node)
    except (NoValue, Undecided) as failure:
        return failure.with_traceback(None)
