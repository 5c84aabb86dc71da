"""How the field answers a shift y: Φ(y) = E[log cosh(y + h) − log cosh h] and T(y) = Φ′(y).

With y = √θ·x = θ·m, the landscape is H = y²/(2θ) − Φ(y), up to a constant. Φ does not depend on θ,
so one table of its Taylor coefficients serves every temperature. Accuracy here is absolute.
"""

from collections.abc import Hashable
from functools import cache, cached_property
from math import comb, factorial
from operator import mul

from flint import arb, arb_poly, ctx

from derivations import tanh
from verify.curie_weiss.smoothness import CAUCHY_BOUND, Smoothness
from verify.formulas.intervals import Interval, absolute
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.law import Law
from verify.laws.means import FixedRule, Kernel, mass_of
from verify.laws.tanh_kernels import LogCoshChange, Monomial, TanhProducts
from verify.numerics.balls import give_or_take, log2_size, power_of_two
from verify.numerics.cells import Cell
from verify.numerics.roots import NeedsPrecision

QUADRATURE_TERMS = 8
"""The base length of a Taylor expansion whose coefficients are costly means."""
_STRIP_BITS = 20
"""Where |Im h| ≤ 1, the highest monomial of an expansion is up to 2²⁰."""
_MOST_BITS_OF_A_FIXED_RULE = 256
"""Higher precision is only for Newton's last steps, which are too few to repay a rule."""


@cache
def _quotient(order: int) -> list[int]:
    """The derivative of tanh of this order, divided by sech², as coefficients of powers of t."""
    return [int(c) for c in tanh.derivative(order).quo(tanh.derivative(1)).all_coeffs()[::-1]]


class Response:
    def __init__(self, law: Law, bits: int, *, is_centred: bool) -> None:
        self.law, self.bits, self._is_centred = law, bits, is_centred
        self._taylor: dict[Hashable, list[arb]] = {}
        self._phi: dict[Hashable, arb] = {}
        self._expansions: list[tuple[arb, list[arb]]] = []
        with working_precision(self.precision):
            self._values, self._weights = law.atom_balls()

    @property
    def precision(self) -> int:
        return self.bits + 24

    @property
    def terms(self) -> int:
        """How many Taylor terms the search for zeros uses. More allow wider cells, at a cost."""
        if self.law.density:
            return 2 * QUADRATURE_TERMS
        return QUADRATURE_TERMS if len(self.law.atoms) > 100 else 32

    def phi(self, y: arb) -> arb:
        if y.is_zero():
            return arb(0)
        key = _key(y)
        if key not in self._phi:
            (self._phi[key],) = self._means(LogCoshChange(y))
        return self._phi[key]

    def taylor(self, y: arb, terms: int) -> list[arb]:
        """The Taylor coefficients of T at an exact point."""
        if self.law.is_symmetric and y < 0:
            return [c if k % 2 else -c for k, c in enumerate(self.taylor(-y, terms))]
        key = _key(y)
        if len(self._taylor.get(key, ())) < terms:
            self._taylor[key] = self._shifted(y, terms) or self._expanded(y, terms)
        return self._taylor[key][:terms]

    @cached_property
    def _rule(self) -> FixedRule | None:
        is_worthwhile = self.law.density and self.bits <= _MOST_BITS_OF_A_FIXED_RULE
        return FixedRule.of(self.law.components, self.bits + _STRIP_BITS) if is_worthwhile else None

    def _means(self, kernel: Kernel) -> list[arb]:
        with working_precision(max(ctx.prec, self.precision)):
            if self._rule and (found := self._rule.means(kernel, self.bits)):
                of_atoms = kernel.columns(self._values, self._weights)
                return [sum(column, mean) for column, mean in zip(of_atoms, found, strict=True)]
        return self.law.means(kernel, self.bits)

    def _shifted(self, y: arb, terms: int) -> list[arb] | None:
        """The coefficients from a long expansion nearby, if its remainder is negligible at y."""
        if not self._expansions or y.is_zero():
            return None
        centre, known = min(self._expansions, key=lambda pair: abs(y - pair[0]).mid())
        step, length = y - centre, len(known)
        if terms >= length:
            return None
        errors = [
            CAUCHY_BOUND * comb(length, k) * step.abs_upper() ** (length - k) / length
            for k in range(terms)
        ]
        if not sum(errors, arb(0)) < power_of_two(-self.bits):
            return None
        with working_precision(max(ctx.prec, self.precision)):
            moved = arb_poly(known)(arb_poly([y - centre, 1]))
            return [moved[k] + give_or_take(error) for k, error in enumerate(errors)]

    def _expanded(self, y: arb, terms: int) -> list[arb]:
        terms = max(terms, self.terms if self._rule else 2)
        monomials = [Monomial(0, 0, 1), *(Monomial(1, 1, k) for k in range(terms - 1))]
        mean, *moments = self._means(TanhProducts(y, monomials))
        coefficients = [mean] + [
            sum(map(mul, _quotient(k), moments), arb(0)) / factorial(k) for k in range(1, terms)
        ]
        if y.is_zero():
            # Exact zeros at y = 0: every even coefficient by symmetry, or T(0) if centred.
            for k in range(0, terms if self.law.is_symmetric else self._is_centred, 2):
                coefficients[k] = arb(0)
        self._expansions += [(y, coefficients)] * bool(self._rule)
        return coefficients

    @cached_property
    def _smoothness(self) -> list[Smoothness]:
        terms = self.law.density.terms if self.law.density else []
        return [Smoothness(piece, factor * self.law.density_weight) for piece, factor in terms]

    def remainder(self, cell: Interval, order: int) -> arb:
        """A bound over the cell on T's Taylor coefficient of this order."""
        gaps = (absolute(Interval.around(h + cell.ball())).low for h in self._values)
        slope = sum(
            (w * gap.sech() ** 2 for w, gap in zip(self._weights, gaps, strict=True)), arb(0)
        )
        with working_precision(max(self.precision, 128) + log2_size(cell.magnitude() + 1) * 2):
            bounds = [piece.coefficient(cell, order) for piece in self._smoothness]
        return sum(bounds, CAUCHY_BOUND * slope.abs_upper() / order)

    def extent(self, depth: int) -> arb:
        """A distance from 0 beyond which the law has less than about 2^−depth of its mass."""
        ends = [abs(value) for value in self._values]
        for component in self.law.components:
            cell, weight = component.branch.roots[-1], ball(component.weight)
            while not cell.stop.is_finite() and not mass_of(cell, 32) * weight < 2.0**-depth:
                cell = Cell(cell.branch, 2 * cell.start, cell.stop)
                if log2_size(cell.start) > cell.branch.search_octaves - 2:
                    break
            ends.append(abs(ball(component.anchor)) + abs(ball(component.step)) * cell.start.max(1))
        return max(end.upper() for end in ends)


def _key(y: arb) -> Hashable:
    """A cache key. It holds the radius, since a point negated at a lower precision is not exact."""
    if not y.is_finite():
        raise NeedsPrecision("a stationary point of H is lost in rounding error")
    return y.mid().man_exp(), y.rad().man_exp()
