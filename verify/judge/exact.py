"""A tree in the normal form of `verify.algebra`, with its sums, limits, means and constants worked out.

What has no closed form becomes an atom. The form equals the tree wherever the tree has a value.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import TYPE_CHECKING

from verify.algebra import calculus, closed, functions, hypergeometric, identities, series, special
from verify.algebra.facts import ANY, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Facts, Signs
from verify.algebra.forms import ONE, ZERO, Atom, Form, as_form, separated, symbol, total
from verify.algebra.series import Limit
from verify.errors import NoValue, Undecided
from verify.judge import asymptotics, exact_models, exact_places, existence, laplace, piecewise
from verify.judge.model import Laws, Observable, observable_of
from verify.judge.resolution import EXTREMA, ROOT
from verify.judge.writing import Given, TreeConstant, written
from verify.numerics.enclosure import Enclosure, Imprecise, Rigour, exactly
from verify.syntax.rules import row_of
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Name,
    Node,
    Number,
    has_head,
    walk,
)

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

HIGHEST_ORDER = 100
"""Of a derivative or a Taylor coefficient."""
_MOST_TERMS_WRITTEN_OUT = 200
_QUADRATURE_BITS = 600
"""The search for an integral's sign stops above this precision, where quadrature takes seconds."""


@dataclass(frozen=True)
class Context:
    """What the names stand for at one place in a tree, and what is known there."""

    facts: Facts
    names: Mapping[Name, Form]
    expansions: tuple[tuple[Atom, Form, int], ...] = ()
    """(symbol, point, order) for each enclosing derivative, so that a mean may be replaced by its
    Taylor polynomial. Other binders reset it."""

    def fresh(self, *, is_whole: bool = False) -> Atom:
        return symbol(f"bound {len(self.facts.scope)}", is_whole=is_whole)

    def with_name(self, name: Name, value: Form, facts: Facts | None = None) -> "Context":
        return Context(facts or self.facts, {**self.names, name: value})


class Exact:
    """Converts trees to normal form, and tracks the weakest rigour of the numbers that it used."""

    def __init__(self, evaluator: "Evaluator", *, prefers_closed_forms: bool = False) -> None:
        """A model's constant becomes its general formula, or if preferred its closed-form value."""
        self.evaluator, self.prefers_closed_forms = evaluator, prefers_closed_forms
        self.rigour = Rigour.CERTIFIED
        self.has_measured = False
        """Whether any step relied on a ball, so that the result is certified rather than exact."""
        self.maybe_infinite: list[Atom] = []
        """A log of the atoms met so far that may be infinite, such as an unevaluated sum."""
        self._ever_maybe_infinite: set[Atom] = set()
        self.rules: dict[Atom, Form] = {}
        """Known values of atoms, from assumptions and from the model's lemmas."""
        self.laws_with_rules: set[Form] = set()
        self.top = Context(Facts(self._measure, expanded=partial(laplace.expanded, self)), {})
        self._measured: dict[Form, Signs] = {}

    def value(self, form: Form) -> Enclosure:
        """The numerical value of a constant form."""
        try:
            found = self.evaluator(written(form))
        except NoValue:
            raise Undecided("a closed form does not apply here") from None
        if found.infinity:
            raise Undecided("a closed form holds an infinite value")
        return found.weakened(self.rigour)

    def is_zero(self, form: Form) -> bool:
        return identities.is_zero(self.top.facts, form)

    def consulted(self, value: Enclosure) -> Enclosure:
        """Record that the result depends on this value, and return the value."""
        self.rigour = max(self.rigour, value.rigour)
        self.has_measured |= value.fraction is None
        return value

    def signed_value(self, form: Form) -> Enclosure | None:
        """The value of a constant form, precise enough to show its sign. None if that fails."""
        for evaluator in self.evaluator.ever_finer():
            try:
                value = evaluator(formula := written(form)).weakened(self.rigour)
            except Imprecise:
                continue
            except (NoValue, Undecided):
                break
            if value.sign is not None:
                return None if value.infinity else value
            if evaluator is self.evaluator and self.is_zero(form):
                return exactly(0).weakened(self.rigour)
            needs_quadrature = any(has_head(part, "mean", "integral") for part in walk(formula))
            if value.rigour != Rigour.CERTIFIED or (
                needs_quadrature and evaluator.bits > _QUADRATURE_BITS
            ):
                break
        return None

    def _measure(self, form: Form) -> Signs:
        if form not in self._measured:
            self._measured[form] = ANY
            if value := self.signed_value(form):
                self._measured[form] = frozenset({self.consulted(value).sign or 0})
        return self._measured[form]

    def form(self, node: Node, context: Context | None = None) -> Form:
        context = context or self.top
        if isinstance(node, Number):
            return as_form(node.value)
        if isinstance(node, Name):
            return context.names[node]
        if isinstance(node, Binder):
            return self._of_binder(node, context)
        if isinstance(node.head, Observable):
            return exact_models.observed(self, node, context)
        if node == INFINITY:
            raise Undecided("a value is infinite")
        known, args = len(self.maybe_infinite), [self.form(arg, context) for arg in node.args]
        jumps = node.head in ("sign", "floor") or (
            node.head == "power" and args[1].rational is None and 0 in context.facts.signs(args[0])
        )
        if jumps and not self.are_finite(known):
            raise Undecided("a function jumps, and its argument may be a limit at infinity")
        if node.head in functions.FUNCTIONS:
            return functions.FUNCTIONS[node.head](context.facts, *args)
        if row_of(node.head):
            return special.applied(context.facts, str(node.head), *args)
        if isinstance(node.head, Laws) and node.head.law_class:
            args = [symbol(node.head.role).to()]
        assert isinstance(node.head, Laws | Given) or node.head in ("density", "ratio")
        return Atom(node.head, *args).to()

    def atom(self, atom: Atom, *, is_finite: bool) -> Form:
        """The atom as a form, or its value from `rules`. What may be infinite is logged."""
        self._ever_maybe_infinite |= set() if is_finite else {atom}
        form = self.rules.get(atom, atom.to())
        self.maybe_infinite += [part for part in form.atoms if part in self._ever_maybe_infinite]
        return form

    def are_finite(self, first: int) -> bool:
        """Whether each atom in `maybe_infinite[first:]` is a constant that evaluates as finite."""
        try:
            return all(
                not atom.free and self.consulted(self.value(atom.to()))
                for atom in self.maybe_infinite[first:]
            )
        except Undecided:
            return False

    def finite(self, work: Callable[[], Form]) -> Form:
        """Run the work, and refuse its result if a part may be infinite: ∞/n does not tend to 0."""
        known, form = len(self.maybe_infinite), work()
        if not self.are_finite(known):
            raise Undecided("a part of the formula may be infinite")
        return form

    # Binders

    def _of_binder(self, node: Binder, context: Context) -> Form:
        if node.head == "mean":
            return exact_models.mean(self, node, context)
        if (weight := piecewise.weight_of(node)) and (
            found := self._case(node, weight, context)
        ) is not None:
            return found
        if node.head == "diff":
            return self.derivative(node, context)
        if node.head == "coefficient":
            return _agreed([self.taylor(node, side, context)[-1] for side in (1, -1)])
        if node.head in (ROOT, *EXTREMA):
            return exact_places.place(self, node, context)
        if asymptotics.is_order_limit(node):
            if not all(self.excess(node, side, context) is None for side in sides_of(node)):
                raise Undecided("an order may not hold")
            return ONE
        if node.head.endswith("limit"):
            return _agreed([_finite(self.limit(node, side, context)) for side in sides_of(node)])
        try:
            return _finite(self.in_closed_form(node, context))
        except Undecided:
            return self.unevaluated(node, context)

    def _case(self, guard: Binder, weight: Node, context: Context) -> Form | None:
        """A guarded case as a product, if it is known whether it applies, or it always has a value."""
        if not (factor := self.form(weight, context)):
            return ZERO
        is_safe = factor == 1 or existence.is_total(self, guard.body, context)
        return factor * self.form(guard.body, context) if is_safe else None

    def approaching(
        self, point: Node, side: int, context: Context, *, is_whole: bool = False
    ) -> tuple[Atom, Form, Facts]:
        """A new symbol t → ∞, the form ±t or point ± 1/t, and the facts for large t."""
        far = context.fresh(is_whole=is_whole and _infinity(point) != 0)
        if sign := _infinity(point):
            place = sign * far.to()
        else:
            place = self.finite(lambda: self.form(point, context)) + side * far.to(-1)
        return far, place, series.for_large(context.facts, far)

    def near(self, node: Binder, side: int, context: Context) -> tuple[Form, Atom]:
        """The body of a limit, rewritten in a symbol that tends to ∞, and that symbol."""
        far, place, facts = self.approaching(
            node.args[0], side, context, is_whole=is_sequence(node)
        )
        known, body = (
            len(self.maybe_infinite),
            self.form(node.body, context.with_name(node.variable, place, facts)),
        )
        for integral in [
            atom
            for atom in self.maybe_infinite[known:]
            if atom.kind == "integral" and far in atom.free
        ]:
            series.leading_term(
                context.facts, integral.to(), far, may_vanish=True
            )  # so it is finite
            self.maybe_infinite.remove(integral)
        if not self.are_finite(known):
            raise Undecided("a part of the formula may be infinite")
        return body, far

    def limit(self, node: Binder, side: int, context: Context) -> Limit:
        return series.limit(context.facts, *self.near(node, side, context))

    def excess(self, node: Binder, side: int, context: Context) -> Form | None:
        """For an order limit: the coefficient of the first term that is too large, if there is one."""
        return series.excess(
            context.facts, *self.near(node, side, context), asymptotics.asks_bounded(node)
        )

    def _order(self, node: Binder, context: Context) -> int:
        order = self.form(node.args[1], context).rational
        if order is None or order > HIGHEST_ORDER:
            raise Undecided(f"a derivative is taken up to the order {HIGHEST_ORDER}")
        if order < 0 or order.denominator > 1:
            raise NoValue("the order of a derivative is not a natural number")
        return int(order)

    def taylor(self, node: Binder, side: int, context: Context) -> list[Form]:
        """The one-sided Taylor coefficients of the node's body, up to the node's order."""
        order = self._order(node, context)
        far, place, facts = self.approaching(node.args[0], side, context)
        body = self.finite(
            lambda: self.form(node.body, context.with_name(node.variable, place, facts))
        )
        found = series.taylor(context.facts, body, far, order)
        return [side**k * coefficient for k, coefficient in enumerate(found)]

    def derivative(self, node: Binder, context: Context) -> Form:
        """The value of a `diff` node, valid where its body is smooth.

        If a mean is in the way, it is differentiated under the integral sign.
        """
        known = len(self.maybe_infinite)
        try:
            return self._derivative(node, context, expands=bool(context.expansions))
        except Undecided:
            if context.expansions or not any(has_head(part, "mean") for part in walk(node.body)):
                raise
        del self.maybe_infinite[known:]
        found = self._derivative(node, context, expands=True)
        means = (atom for atom in found.all_atoms() if atom.kind == "mean")
        self.maybe_infinite += [mean for mean in means if exact_models.may_be_infinite(mean)]
        return found

    def _derivative(self, node: Binder, context: Context, *, expands: bool) -> Form:
        order, near = self._order(node, context), context.fresh()
        point = {near: self.finite(lambda: self.form(node.args[0], context))}

        def nearby(form: Form) -> Signs:
            """A strict sign at the point holds around it."""
            try:
                signs = context.facts.signs(calculus.substituted(context.facts, form, point))
            except Undecided:
                return ANY
            is_continuous = not any(
                near in a.free and a.kind not in _CONTINUOUS for a in form.all_atoms() if a.args
            )
            return signs if 0 not in signs and is_continuous else ANY

        inner = context.with_name(node.variable, near.to(), context.facts.binding(near, nearby))
        inner = replace(
            inner, expansions=(*context.expansions, (near, point[near], order)) if expands else ()
        )
        body = self.finite(lambda: self.form(node.body, inner))
        parts = calculus.by_logarithms(body)
        for _ in range(order):
            parts = [calculus.derivative(inner.facts, part, near) for part in parts]
        return total(calculus.substituted(context.facts, part, point) for part in parts)

    def over_range(
        self, node: Binder, context: Context, *, is_widened: bool = False
    ) -> tuple[Atom, Context]:
        """The variable of a sum or an integral, and the context of its body.

        A widened integral includes its ends, and a widened sum has one more term.
        """
        is_sum = node.head in ("sum", "product")
        variable = context.fresh(is_whole=is_sum)
        ends, is_closed = list(node.args), is_widened or node.head not in ("integral", ROOT)
        if node.head == "integral" and (direction := self._direction(node, context)) != 1:
            ends = ends[::-1] if direction else []
        facts = context.facts.binding(variable)
        for end, side in zip(ends, (1, -1), strict=False):
            if not _infinity(end):
                place = self.finite(partial(self.form, end, context))
                distance = side * (variable.to() - place) + int(is_widened and is_sum and side < 0)
                facts = facts.assuming(distance, NONNEGATIVE if is_closed else POSITIVE)
        return variable, context.with_name(node.variable, variable.to(), facts)

    def _never_empty(self, node: Binder, context: Context) -> tuple[Atom, Context]:
        """As `over_range`, for a closed form, which must also be right where the range is empty.

        Facts about a point of the range would rule that case out: 0 < x < a shows that a ≠ 0. So such a
        range is widened. The body must then have a value, although an empty range asks for none.
        """
        lengths = self._lengths(node, context, node.head == "sum")
        if node.head == "sum" and -1 in lengths:
            raise Undecided("a sum may end before it starts")
        variable, inner = self.over_range(node, context, is_widened=0 in lengths)
        if 0 in lengths and not existence.is_total(self, node.body, inner):
            raise Undecided("a range may be empty")
        return variable, inner

    def contexts_within(self, node: Binder, context: Context) -> list[Context]:
        """The contexts of a binder's body.

        A limit has one for each side, the right-hand one first.
        """
        if node.head in ("sum", "product", "integral", ROOT, *EXTREMA):
            return [self.over_range(node, context)[1]]
        if node.head == "mean":
            return [self._anywhere(node, context)]
        is_whole = is_sequence(node)
        near = (
            self.approaching(node.args[0], s, context, is_whole=is_whole) for s in sides_of(node)
        )
        return [context.with_name(node.variable, place, facts) for _, place, facts in near]

    def _lengths(self, node: Binder, context: Context, extra: int = 0) -> Signs:
        """The possible signs of stop − start + extra."""
        start, stop = map(_infinity, node.args)
        if start or stop:
            if start == stop:
                raise Undecided("both ends of a range are the same infinity")
            return frozenset({1 if stop > start else -1})
        lower, upper = (self.form(end, context) for end in node.args)
        return context.facts.signs(upper - lower + extra)

    def _direction(self, node: Binder, context: Context) -> int:
        signs = self._lengths(node, context) - NULL
        return min(signs) if len(signs) == 1 else 0

    def in_closed_form(self, node: Binder, context: Context) -> Limit:
        if node.head == "integral":
            return self._integral(node, context)
        if not any(map(_infinity, node.args)):
            start, stop = (self.form(end, context) for end in node.args)
            count = (stop - start + 1).rational
            if count is not None and count.denominator == 1 and count <= _MOST_TERMS_WRITTEN_OUT:
                places = (context.with_name(node.variable, start + k) for k in range(int(count)))
                terms = [self.form(node.body, place) for place in places]
                return Limit(total(terms) if node.head == "sum" else prod(terms, start=ONE))
        if node.head == "product":
            k, inner = self.over_range(node, context)
            if _infinity(node.args[0]) or node.args[1] != INFINITY:
                raise closed.no_closed_form()
            factor = self.finite(lambda: self.form(node.body, inner))
            return Limit(
                hypergeometric.infinite_product(
                    context.facts, factor, k, self.form(node.args[0], context)
                )
            )
        k, inner = self._never_empty(node, context)
        body = self.finite(lambda: self.form(node.body, inner))
        try:
            whole = closed.antidifference(inner.facts, body, k)
        except Undecided:
            if _infinity(node.args[0]):
                raise
            last = None if _infinity(node.args[1]) else self.form(node.args[1], context)
            first = self.form(node.args[0], context)
            return Limit(
                hypergeometric.closed_sum(inner.facts, context.facts, body, k, first, last)
            )

        def at(end: Node, step: int) -> Limit:
            if _infinity(end):
                return self._tending(whole, k, end, 0, context, is_whole=True)
            return Limit(
                calculus.substituted(context.facts, whole, {k: self.form(end, context) + step})
            )

        return _difference(at(node.args[1], 1), at(node.args[0], 0))

    def _anywhere(self, node: Binder, context: Context) -> Context:
        """The context of the body, with nothing assumed of the real variable."""
        variable = context.fresh()
        return context.with_name(node.variable, variable.to(), context.facts.binding(variable))

    def _tending(
        self,
        form: Form,
        variable: Atom,
        point: Node,
        side: int,
        context: Context,
        *,
        is_whole: bool = False,
    ) -> Limit:
        outer = Context(context.facts.binding(variable), context.names)
        far, place, facts = self.approaching(point, side, outer, is_whole=is_whole)
        return series.limit(
            context.facts, calculus.substituted(facts, form, {variable: place}), far
        )

    def _integral(self, node: Binder, context: Context) -> Limit:
        x, inner = self._never_empty(node, context)
        body = self.finite(lambda: self.form(node.body, inner))
        if (mean := exact_models.as_mean(self, node, body, x, context)) is not None:
            return Limit(mean)
        return self.area(body, x, node, inner, context)

    def _from_zero(self, body: Form, x: Atom, node: Binder, context: Context) -> Form:
        """The integral as gamma and beta integrals from 0, on each side of 0 that it covers."""
        result = ZERO
        for end, side in zip(node.args, (-1, 1), strict=True):
            stop = None if _infinity(end) == side else side * self.form(end, context)
            if stop is not None and not stop:
                continue
            facts = context.facts.binding(x).assuming(x.to(), POSITIVE)
            facts = facts if stop is None else facts.assuming(stop - x.to(), POSITIVE)
            if stop is not None and context.facts.signs(stop) != POSITIVE:
                raise closed.no_closed_form()
            half = calculus.substituted(facts, body, {x: side * x.to()})
            result += (
                closed.euler_integral(facts, half, x)
                if stop is None
                else closed.finite_beta_integral(facts, half, x, stop)
            )
        return result

    def _across_kink(self, body: Form, x: Atom, node: Binder, cut: Form, context: Context) -> Limit:
        """The integral, split at a point where the argument of an abs or a sign vanishes."""
        name, areas = Name("cut", -100 - len(context.names)), []
        wider = context.with_name(name, cut)
        for ends in ((node.args[0], name), (name, node.args[1])):
            half = replace(node, args=ends)
            if self._direction(half, wider) != 1:
                raise Undecided("a kink may lie outside the range")
            y, inner = self.over_range(half, wider)
            simpler = calculus.substituted(inner.facts, body, {x: y.to()})
            if len(_kinks(simpler)) >= len(_kinks(body)):
                raise Undecided("the sign beside a kink is not known")
            if 0 in self._lengths(half, wider):
                if not calculus.is_entire(simpler):
                    raise Undecided("a range may be empty")
                y, inner = self.over_range(half, wider, is_widened=True)
            areas.append(self.area(simpler, y, half, inner, wider))
        return Limit(total(map(_finite, areas)))

    def area(self, body: Form, x: Atom, node: Binder, inner: Context, context: Context) -> Limit:
        for kink in reversed(_kinks(body)):
            line = kink.args[0].powers_of(x) or {}
            if (
                max(line, default=0) == 1
                and all(c.free <= body.free - {x} for c in line.values())
                and context.facts.is_nonzero(line[1])
            ):
                with suppress(Undecided):
                    return self._across_kink(body, x, node, -line.get(0, ZERO) / line[1], context)
                break
        try:
            whole = closed.antiderivative(inner.facts, body, x)
        except Undecided:
            return Limit(self._from_zero(body, x, node, context))
        direction = self._direction(node, context)

        def at(end: Node, side: int) -> Limit:
            if not _infinity(end):
                there = {x: self.form(end, context)}
                if not direction or calculus.is_smooth_at(context.facts, whole, there):
                    return Limit(calculus.substituted(context.facts, whole, there))
            return self._tending(whole, x, end, side * direction, context)

        return _difference(at(node.args[1], -1), at(node.args[0], 1))

    def unevaluated(self, node: Binder, context: Context) -> Form:
        """The binder as atoms. A sum or an integral is split by linearity where that is safe."""
        if not node.free:  # it is evaluated best as it was typed
            return self.atom(Atom(Given(TreeConstant(node, self.evaluator))), is_finite=False)
        variable, inner = self.over_range(node, context)
        ends = [Atom("inf").to() * _infinity(e) or self.form(e, context) for e in node.args]
        known, body = len(self.maybe_infinite), self.form(node.body, inner)
        is_linear = (
            node.head in ("sum", "integral")
            and len(self.maybe_infinite) == known
            and not body.oscillates
        )
        # A factor, such as 1/a, need have no value where the range is empty.
        empty = NONPOSITIVE if node.head == "sum" else NULL
        is_linear = is_linear and empty.isdisjoint(self._lengths(node, context, node.head == "sum"))
        is_finite = node.head in (ROOT, "argmin", "argmax") or (
            node.head in ("sum", "product") and not any(map(_infinity, node.args))
        )
        parts = separated(body, variable) if is_linear else {body: ONE}
        return total(
            factor
            * self.atom(
                bound_atom(node.head, part, variable, ends, inner.facts), is_finite=is_finite
            )
            for part, factor in parts.items()
        )


_CONTINUOUS = ("exp", "cis", "log", "root", "abs", "atan", "erfc", "gamma", "density", "ratio")


def bound_atom(kind: str, body: Form, variable: Atom, args: list[Form], facts: Facts) -> Atom:
    """A binder as an atom. Its variable gets a canonical name, so equal binders are one atom."""
    height = 1 + sum(1 for atom in body.all_atoms() if atom.bound)
    own = symbol(f"own {height}", is_whole=variable.to().is_whole)
    known = tuple((calculus.substituted(facts, f, {variable: own.to()}), s) for f, s in facts.known)
    renamed = replace(facts.binding(own), known=known)
    return Atom(kind, calculus.substituted(renamed, body, {variable: own.to()}), *args, bound=own)


def preferences(formulas: Iterable[Node]) -> tuple[bool, ...]:
    """The values of `prefers_closed_forms` that are worth a try."""
    has_constants = any(observable_of(node) for formula in formulas for node in walk(formula))
    return (False, True) if has_constants else (False,)


def _infinity(node: Node) -> int:
    return 1 if node == INFINITY else -1 if node == MINUS_INFINITY else 0


def sides_of(limit: Binder) -> tuple[int, ...]:
    if _infinity(limit.args[0]):
        return (1,)
    side = asymptotics.side_of(limit) if asymptotics.is_order_limit(limit) else 0
    return (side,) if side else (1, -1)


def is_sequence(limit: Binder) -> bool:
    return limit.head.startswith("sequence")


def _kinks(form: Form) -> list[Atom]:
    return [atom for atom in form.all_atoms() if atom.kind in ("abs", "sign")]


def _finite(limit: Limit) -> Form:
    if limit.infinity or limit.oscillation is not None:
        raise Undecided("a limit within a formula is not finite")
    return limit.value


def _agreed(sides: list[Form]) -> Form:
    if sides[0] - sides[-1]:
        raise Undecided("the two sides of a point may differ")
    return sides[0]


def _difference(upper: Limit, lower: Limit) -> Limit:
    if (
        upper.oscillation is not None
        or lower.oscillation is not None
        or upper.infinity * lower.infinity > 0
    ):
        raise Undecided("a sum or an integral may not exist")
    return Limit(upper.value - lower.value, upper.infinity or -lower.infinity)
