"""Rewrite a formula near an end, u → 0 or u → ∞, so that interval arithmetic can follow it all the way.

With u = exp(±s), the formula becomes exp(E)·g. The exponent E is a sum of terms that grow with s, and g
tends to a constant. Each sum is divided by its dominant term, so no interval meets ∞ − ∞ or ∞/∞. Every
step is an identity whichever term is chosen: a poor choice gives a useless bound, never a wrong one.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce

import sympy as sp
from flint import arb

from verify.formulas.differentiation import depends, product, raised, total
from verify.formulas.intervals import INF, Interval
from verify.formulas.primitives import HeldExp, as_tail
from verify.formulas.quotients import LogOver, ScaledErfc, divided_by_zero
from verify.formulas.tape import Tape, ball
from verify.numerics.balls import sign_of
from verify.numerics.zeros import is_small_polynomial

s = sp.Dummy("s", positive=True)
LOG_S = sp.log(s)

Exponent = Mapping[sp.Expr, sp.Expr]
"""The exponent E, as a map from each of its terms to that term's coefficient."""

_y = sp.Dummy("y", real=True)
_ONE = sp.S.One


def _combined(*multiples: tuple[sp.Expr | int, Exponent]) -> Exponent:
    """The linear combination Σ factor·exponent."""
    sums: dict[sp.Expr, sp.Expr] = {}
    for factor, exponent in multiples:
        for term, coefficient in exponent.items():
            sums[term] = sums.get(term, sp.S.Zero) + factor * coefficient
    return {term: c for term, c in sums.items() if c != 0}


@dataclass(frozen=True)
class Factored:
    """exp(exponent)·rest."""

    rest: sp.Expr
    exponent: Exponent = field(default_factory=dict)

    def __mul__(self, other: "Factored") -> "Factored":
        exponent = _combined((1, self.exponent), (1, other.exponent))
        return Factored(product(self.rest, other.rest), exponent)

    def __pow__(self, power: sp.Expr | int) -> "Factored":
        rest = _ONE if self.rest == 1 else raised(self.rest, power)
        return Factored(rest, _combined((power, self.exponent)))


def _held(function: type[sp.Function], *arguments: sp.Expr) -> sp.Expr:
    """The call, without SymPy's automatic simplification."""
    return function(*arguments, evaluate=False)


def _depth(term: sp.Expr) -> int | None:
    """0 for s, 1 for log s, 2 for log log s, and so on. None for any other term."""
    if isinstance(term, sp.log) and (inner := _depth(term.args[0])) is not None:
        return inner + 1
    return 0 if term == s else None


def _iterated_log(depth: int) -> sp.Expr:
    return reduce(lambda inner, _: _held(sp.log, inner), range(depth), s)


class Dominance:
    """Factors formulas, by `of`, as u → ∞ (direction 1) or u → 0 (direction −1).

    `replacing` writes other variables in u. The sizes of terms are compared at s = `far`.
    """

    def __init__(
        self, u: sp.Symbol, direction: int, replacing: Mapping[sp.Expr, sp.Expr], far: int
    ) -> None:
        self._u, self._direction, self._replacing, self._far = u, direction, replacing, far
        self._variables = (u, s, *(part for part in replacing if part.is_Symbol))
        self.of = cache(self._factored)

    def formula(self, factored: Factored) -> sp.Expr:
        """The product exp(E)·g, as one expression in s."""
        growing = dict(factored.exponent)
        if not growing:
            return factored.rest
        if len(growing) == 1 and _depth(term := next(iter(growing))):
            return product(raised(term.args[0], growing[term]), factored.rest)
        return product(_held(HeldExp, self._exponent(growing)), factored.rest)

    def range_of(self, formula: sp.Expr) -> Interval:
        """The range of the formula's factor g over s ≥ `far`."""
        return Tape([self.of(formula).rest], s).over(Interval(arb(self._far), INF))

    def growth(self, exponent: Exponent) -> int:
        """1 if the exponent seems to tend to ∞, −1 if to −∞, and 0 if it has no terms."""
        depths = {term: _depth(term) for term in exponent}
        if None not in depths.values():
            return sign_of(exponent[min(depths, key=lambda t: depths[t] or 0)]) if depths else 0
        return self._sign(self._sum(self._terms(exponent)))

    def _sign(self, factored: Factored) -> int:
        return -1 if ball(factored.rest, {s: arb(self._far)}).mid() < 0 else 1

    def _terms(self, exponent: Exponent) -> list[Factored]:
        return [Factored(c) * self.of(term) for term, c in exponent.items()]

    def _exponent(self, exponent: Exponent) -> sp.Expr:
        """E as an expression in s: its dominant term times a factor that tends to a constant."""
        depths = {d: c for term, c in exponent.items() if (d := _depth(term)) is not None}
        if len(depths) < len(exponent):
            return self.formula(self._sum(self._terms(exponent)))
        # Dividing by the dominant term would only bring up deeper logarithms.
        top = min(depths)
        ratios = (
            product(c, *(_held(LogOver, _iterated_log(k)) for k in range(top, depth)))
            for depth, c in depths.items()
        )
        return product(_iterated_log(top), total(*ratios))

    def _sum(self, terms: Iterable[Factored]) -> Factored:
        """The sum, with the exponential of its dominant term factored out."""
        top, *others = terms = list(terms)
        for term in others:
            if self.growth((term * top**-1).exponent) > 0:
                top = term
        scale = Factored(_ONE, top.exponent) ** -1
        return Factored(total(*(self.formula(term * scale) for term in terms)), top.exponent)

    def _factored(self, node: sp.Expr) -> Factored:
        if node in self._replacing:
            return self.of(self._replacing[node])
        if not depends(node, self._variables):
            return Factored(node)
        if node == self._u:
            return Factored(_ONE, {s: sp.Integer(self._direction)})
        if _depth(node) is not None:
            return Factored(_ONE, {_held(sp.log, node): _ONE})
        if node.is_Mul:
            return reduce(Factored.__mul__, map(self.of, node.args))
        if node.is_Pow and not depends(node.exp, self._variables):
            return self.of(node.base) ** node.exp
        if node.is_Pow:
            return self._exp(product(node.exp, _held(sp.log, node.base)))
        if isinstance(node, sp.exp | HeldExp):
            return self._exp(node.args[0])
        if self._direction < 0 and (found := self._analytic(node)):
            return found
        if node.is_Add:
            tail = as_tail(node)
            return self._sum(map(self.of, node.args)) if tail is None else self.of(tail)
        return self._function(node)

    def _in_u(self, node: sp.Expr) -> sp.Expr:
        return node.xreplace(self._replacing)

    def _analytic(self, node: sp.Expr) -> Factored | None:
        """Factor out the power of u from a node that vanishes at u = 0, such as 1 − cos u."""
        (value,) = Tape([node], self._u, replacing=self._replacing).at(arb(0))
        if not (value.is_finite() and value.contains(0)):
            return None
        # SymPy knows exact zeros that a ball cannot show, such as that of cos(π/2 − u).
        return self._vanishing(self._in_u(node).xreplace({self._u: _y}), self._u)

    def _vanishing(self, function: sp.Expr, argument: sp.Expr) -> Factored | None:
        """f(a) as a^k·(f(a)/a^k), where f(y) has a zero of order k at 0 and the argument a → 0."""
        if found := divided_by_zero(function, _y):
            order, quotient = found
            small = self.of(argument)
            return small**order * Factored(_held(quotient, self.formula(small)))
        return None

    def _summands(self, node: sp.Expr, factor: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
        """The (coefficient, term) pairs of factor·node. Polynomials are expanded, to cancel."""
        if node.is_Add:
            for term in node.args:
                yield from self._summands(term, factor)
            return
        constants, varying = sp.sift(
            sp.Mul.make_args(node), lambda f: not depends(f, self._variables), binary=True
        )
        factor, rest = sp.Mul(factor, *constants), sp.Mul(*varying)
        if constants and varying:
            yield from self._summands(rest, factor)
        elif varying and any(
            v in self._replacing and is_small_polynomial(rest, v) for v in rest.free_symbols
        ):
            yield from self._summands(sp.expand(self._in_u(rest)), factor)
        else:
            yield factor, rest

    def _exp(self, argument: sp.Expr) -> Factored:
        found, bounded = Factored(_ONE), []
        for factor, term in self._summands(argument, _ONE):
            if isinstance(term, sp.log):
                found *= self.of(term.args[0]) ** factor
            elif self.growth(self.of(term).exponent) > 0:
                found *= Factored(_ONE, {term: factor})
            else:
                bounded.append(product(factor, self.formula(self.of(term))))
        return found * Factored(_held(HeldExp, total(*bounded))) if bounded else found

    def _log(self, argument: sp.Expr) -> Factored:
        constant, others = argument.as_coeff_Add()
        if constant == 1 and self.growth(self.of(others).exponent) < 0:
            return self._vanishing(sp.log(1 + _y), others) or Factored(sp.nan)
        inner = self.of(argument)
        bounded = [Factored(_held(sp.log, inner.rest))] * (inner.rest != 1 or not inner.exponent)
        return self._sum([*self._terms(inner.exponent), *bounded])

    def _function(self, node: sp.Expr) -> Factored:
        *fixed, argument = node.args
        if isinstance(node, sp.log):
            return self._log(argument)
        inner = self.of(argument)
        if isinstance(node, sp.Abs | sp.sign):
            exponent = inner.exponent if isinstance(node, sp.Abs) else {}
            return Factored(_held(node.func, inner.rest), exponent)
        growth = self.growth(inner.exponent)
        if growth < 0 and not fixed and (found := self._vanishing(node.func(_y), argument)):
            return found
        if growth > 0 and node.func in _HYPERBOLIC:
            sign, power = _HYPERBOLIC[node.func]
            rising, falling = self._exp(argument), self._exp(product(-_ONE, argument))
            return (self._sum([rising, Factored(sign) * falling]) * Factored(sp.S.Half)) ** power
        if growth > 0 and isinstance(node, sp.erfc) and self._sign(inner) > 0:
            scaled = Factored(_held(ScaledErfc, self.formula(inner)))
            return self._exp(-(argument**2)) * inner**-1 * scaled
        return Factored(_held(node.func, *(self.formula(self.of(a)) for a in node.args)))


_HYPERBOLIC = {sp.cosh: (_ONE, 1), sp.sech: (_ONE, -1), sp.sinh: (-_ONE, 1), sp.csch: (-_ONE, -1)}
"""The sign and the power that write each function as ((exp v + sign·exp(−v))/2)^power."""
