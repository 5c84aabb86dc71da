"""The body of a binder as a function, where intervals cannot survey it.

Inner integrals and means are compiled once, and taken by the trapezoid rule at each point. That is many times
quicker than a survey of each, and is an estimate. It is used only if the survey agrees with it at two points.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import arb, ctx

from verify.errors import InputError, NoValue, Undecided
from verify.formulas.intervals import EVERYTHING, ZERO
from verify.formulas.precision import working_precision
from verify.formulas.primitives import Custom, Primitive, unbounded
from verify.formulas.tape import Tape
from verify.judge.evaluation.tails import fraction_of
from verify.judge.lowering import Lowering, Opaque
from verify.judge.writing import from_sympy
from verify.numerics.balls import give_or_take, log2_size, power_of_two
from verify.numerics.double_exponential import trapezoid
from verify.numerics.enclosure import Rigour
from verify.numerics.pieces import x
from verify.numerics.zeros import degree
from verify.syntax.tree import Binder, Number, number

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_GUARD_BITS = 24
_CHECK_BITS = 48
"""The precision at which the compiled formula is compared with the evaluator."""
_MOST_CUTS = 6


def _cuts(formula: sp.Expr, y: sp.Symbol) -> list[sp.Expr]:
    """Where to split the range: at 0, and at the zeros of linear parts (kinks or peaks)."""
    kinks = (kink.args[0] for kink in formula.atoms(sp.Abs, sp.sign) if kink.has(y))
    lines = [part for part in formula.atoms(sp.Add) if degree(part, y) == 1]
    if (
        any(degree(kink, y) > 1 for kink in kinks)
        or formula.has(sp.floor, sp.DiracDelta)
        or len(lines) > _MOST_CUTS
    ):
        raise Opaque("the kinks of an inner integrand are not known")
    return [
        sp.S.Zero,
        *sorted({-line.subs(y, 0) / line.diff(y) for line in lines}, key=sp.default_sort_key),
    ]


def _quadrature(formula: sp.Expr, y: sp.Symbol, start: sp.Expr, stop: sp.Expr) -> sp.Expr:
    """The integral, as a function of the other symbols in it."""
    others = sorted(sp.Tuple(formula, start, stop).free_symbols - {y}, key=str)
    if formula == 0:
        return formula
    integrand, places = (
        Tape([formula], y, *others),
        Tape([start, stop, *_cuts(formula, y)], *others, y),
    )

    def value(*point: arb) -> arb:
        first, last, *cuts = places.at(*point, ZERO)
        if not (first < last or last < first):
            return ZERO if first == last else arb.nan()
        low, high = sorted((first, last))
        edges = [low, *sorted(cut.mid() for cut in cuts if low < cut < high), high]
        total = size = ZERO
        for a, b in sorted(pairwise(edges), key=lambda ends: min(abs(end).mid() for end in ends)):
            columns = lambda ys: integrand.columns(ys, *([p] * len(ys) for p in point))[0]  # noqa: E731
            if (
                area := trapezoid(columns, a, b, ctx.prec - _GUARD_BITS, size) if a < b else ZERO
            ) is None:
                return arb.nan()
            total, size = total + area, size + area.abs_lower()
        return total if first < last else -total

    def fdiff(self: sp.Expr, argindex: int = 1) -> sp.Expr:
        """Leibniz's rule."""
        s = others[argindex - 1]
        moving = ((end, side) for end, side in ((stop, 1), (start, -1)) if end.has(s))
        at_ends = (side * end.diff(s) * formula.xreplace({y: end}) for end, side in moving)
        slope = _quadrature(formula.diff(s), y, start, stop) + sp.Add(*at_ends)
        return slope.xreplace(dict(zip(others, self.args, strict=True)))

    primitive = Primitive(
        value, lambda *_: EVERYTHING, lambda z, *_: z * arb.nan(), lambda s, *_: unbounded(s)
    )
    function: Any = type(
        f"Quadrature{sp.Dummy().dummy_index}", (Custom,), {"primitive": primitive, "fdiff": fdiff}
    )
    return function(*others)


def _of_binder(outer: Lowering, node: Binder) -> sp.Expr:
    y = sp.Dummy("y", real=True)
    lower = replace(outer, variables={**outer.variables, node.variable: y})
    match node.head, node.args:
        case "integral", ends:
            found = _quadrature(lower(node.body), y, *map(outer, ends))
        case "diff", (point, Number(order)) if order in range(5):
            found = lower(node.body).diff(y, int(order)).xreplace({y: outer(point)})
        case "mean", (law_node,) if not law_node.free:
            law, body = outer.law(law_node), lower(node.body)
            pieces = law.density.scaled_to(law.density_weight).pieces if law.density else ()
            found = sp.Add(
                *(atom.weight * outer(node.at(from_sympy(atom.value))) for atom in law.atoms),
                *(
                    _quadrature(p.formula.xreplace({x: y}) * body, y, p.start, p.stop)
                    for p in pieces
                ),
            )
        case _:
            raise Opaque(f"an inner {node.head} cannot be compiled")
    outer.rigour = max(outer.rigour, lower.rigour)
    return found


class Pointwise:
    def __init__(self, evaluator: "Evaluator", node: Binder, checks: Sequence[arb]) -> None:
        """`checks` are points within its range."""
        self._evaluator, self._node, self._checks = evaluator, node, checks
        self.rigour = Rigour.CERTIFIED
        """The weakest rigour among the values used so far."""

    def evaluated(self, point: arb, bits: int) -> arb:
        """The value from the evaluator, without the compiled formula."""
        value = self._evaluator.with_bits(bits)(self._node.at(number(fraction_of(point))))
        if value.infinity:
            raise Undecided("a function is infinite somewhere")
        self.rigour = max(self.rigour, value.rigour)
        return value.ball

    @cached_property
    def _formula(self) -> sp.Expr | None:
        lower = replace(
            self._evaluator.lowering(), variables={self._node.variable: x}, of_binder=_of_binder
        )
        with (
            suppress(Undecided, InputError, NoValue),
            working_precision(_CHECK_BITS + 2 * _GUARD_BITS),
        ):
            tape = Tape([formula := lower(self._node.body)], x)
            pairs = (
                (tape.at(point)[0], self.evaluated(point, _CHECK_BITS)) for point in self._checks
            )
            if all(a.is_finite() and a.overlaps(b) for a, b in pairs):
                self.rigour = max(self.rigour, lower.rigour)
                return formula
        return None

    @cached_property
    def _tape(self) -> Tape | None:
        return None if self._formula is None else Tape([self._formula], x)

    @cached_property
    def _slope_tape(self) -> Tape | None:
        with suppress(Undecided, InputError):
            return None if self._formula is None else Tape([self._formula.diff(x)], x)
        return None

    @staticmethod
    def _quickly(
        tape: Tape | None, otherwise: Callable[[arb, int], arb], point: arb, bits: int
    ) -> arb:
        with working_precision(bits + _GUARD_BITS + 8):
            if tape and (found := tape.at(point)[0]).is_finite():
                return found
        return otherwise(point, bits)

    def value(self, point: arb, bits: int) -> arb:
        return self._quickly(self._tape, self.evaluated, point, bits)

    def slope(self, point: arb, bits: int) -> arb:
        return self._quickly(self._slope_tape, self._difference, point, bits)

    def _difference(self, point: arb, bits: int) -> arb:
        """The derivative, by a central difference."""
        fine = 3 * bits // 2 + 16 + max(0, -log2_size(point))
        with working_precision(fine + 64):
            step = power_of_two(bits - fine - 8)
            above, below = (self.value((point + side * step).mid(), fine) for side in (1, -1))
            return (above - below) / (2 * step) + give_or_take(above * power_of_two(-bits))
