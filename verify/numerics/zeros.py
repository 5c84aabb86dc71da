"""The real zeros of a formula, as exact constants."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache

import sympy as sp
from flint import arb, ctx
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from verify.errors import Undecided
from verify.formulas.differentiation import depends
from verify.formulas.effort import attempt
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Computed, Tape, ball
from verify.numerics.balls import (
    give_or_take,
    is_plainly_positive,
    power_of_two,
    sign_of,
    to_rational,
)
from verify.numerics.roots import Root, SmoothTape, isolate, polish
from verify.numerics.scales import search_octaves, search_precision

MAX_ZEROS = 64
_MOST_WORK = 600_000
"""The budget of one search, in the units of `SmoothTape.work_left`."""


class Zero(Computed):
    """The zero of a formula in a known small ball: a Root, held as exact numbers."""

    @property
    def is_proved(self) -> bool:
        """Only a simple zero is proved. A higher multiplicity is observed to finite precision."""
        return bool(self.data[4] == 1) and super().is_proved

    def enclosure(self) -> arb:
        formula, variable, centre, radius, multiplicity, remainder_bound = self.data
        root = Root(
            ball(centre) + give_or_take(ball(radius)), int(multiplicity), ball(remainder_bound)
        )
        return polish(SmoothTape(Tape([formula], variable)), root, ctx.prec).where


@dataclass(frozen=True)
class Zeros:
    points: tuple[sp.Expr, ...]
    is_complete: bool
    """If False, there may be infinitely many, and `points` holds those nearest to 0."""
    is_proved: bool = False
    """Whether it is proved that no zero lies nearer to an end than the search went."""


_NONE = Zeros((), True, True)


def _joined(points: Iterable[sp.Expr], found: list[Zeros]) -> Zeros:
    return Zeros(tuple(points), all(z.is_complete for z in found), all(z.is_proved for z in found))


def precedes(a: sp.Expr, b: sp.Expr) -> bool:
    """Whether a < b. A computed zero counts as equal to what it cannot be told from."""
    if a == b:
        return False
    try:
        return sign_of(b - a) > 0
    except Undecided:
        if (b - a).has(Zero):
            return False
        raise


def in_order(points: set[sp.Expr]) -> list[sp.Expr]:
    """The points sorted, without repeats. Of equal points, a closed form is kept before a Zero."""
    ranked = sorted(points, key=lambda point: (point.has(Zero), sp.default_sort_key(point)))
    ranked.sort(key=cmp_to_key(lambda a, b: precedes(b, a) - precedes(a, b)))
    return [point for i, point in enumerate(ranked) if i == 0 or precedes(ranked[i - 1], point)]


@lru_cache(maxsize=1024)
def zeros(formula: sp.Expr, x: sp.Symbol, start: sp.Expr, stop: sp.Expr, octaves: int = 0) -> Zeros:
    """The zeros strictly between two points, between which the formula is analytic.

    They are sought on the scales that its constants set, and at least out to 2^±octaves.
    """
    if (
        not formula.has(x)
        or is_plainly_positive(formula)
        or formula.is_positive
        or formula.is_negative
    ):
        return _NONE
    if formula.is_Pow and formula.exp.is_negative:
        return _NONE
    if isinstance(formula, sp.exp | sp.cosh | sp.sech | sp.erfc | sp.gamma | sp.factorial):
        return _NONE
    if formula.is_Pow:
        factors = [formula.base]
    elif isinstance(formula, sp.sinh | sp.tanh | sp.erf | sp.atan | sp.asinh):
        factors = [formula.args[0]]
    elif isinstance(formula, sp.log):
        factors = [formula.args[0] - 1]
    elif formula.is_Mul:
        factors = list(formula.args)
    else:
        return _of_sum(formula, x, start, stop, octaves)
    found = [zeros(factor, x, start, stop, octaves) for factor in factors]
    return _joined(in_order({point for each in found for point in each.points}), found)


@lru_cache(maxsize=4096)
def degree(node: sp.Expr, x: sp.Symbol) -> float:
    """A bound on the degree of a polynomial, without expanding it. Infinite for other formulas."""
    if node == x or not depends(node, (x,)):
        return node == x
    if node.is_Pow and node.exp.is_Integer and node.exp > 0:
        return degree(node.base, x) * int(node.exp)
    if node.is_Add or node.is_Mul:
        degrees = [degree(part, x) for part in node.args]
        return max(degrees) if node.is_Add else sum(degrees)
    return math.inf


def is_small_polynomial(formula: sp.Expr, x: sp.Symbol) -> bool:
    """Whether it is a polynomial that is safe to expand."""
    return degree(formula, x) <= 24


def _of_sum(formula: sp.Expr, x: sp.Symbol, start: sp.Expr, stop: sp.Expr, octaves: int) -> Zeros:
    """The zeros of a sum: by formula for factors of degree 1 or 2, and by a search for the rest."""
    points: set[sp.Expr] = set()
    unsolved = [formula]
    # To SymPy a coefficient such as exp(10^9) is a polynomial of that degree in e.
    if is_small_polynomial(formula, x) and (
        factors := attempt(lambda: sp.Poly(formula, x).factor_list()[1])
    ):
        unsolved = []
        for factor, _ in factors:
            if factor.degree() > 2:
                unsolved.append(factor.as_expr())
            elif factor.degree() == 1 or sign_of(sp.expand(factor.discriminant())) >= 0:
                points |= set(sp.roots(factor))
    found = [_searched(part, x, start, stop, octaves) for part in unsolved]
    points |= {point for each in found for point in each.points}
    inside = (p for p in in_order(points) if precedes(start, p) and precedes(p, stop))
    return _joined(inside, found)


def search_interval(start: sp.Expr, stop: sp.Expr, octaves: int) -> Interval:
    """The interval, kept 2^−octaves from a finite (perhaps singular) end, and cut at 2^octaves."""
    near, far = power_of_two(-octaves), power_of_two(octaves)
    return Interval(
        -far if start.is_infinite else (ball(start) + near).upper(),
        far if stop.is_infinite else (ball(stop) - near).lower(),
    )


def as_constant(formula: sp.Expr, x: sp.Symbol, root: Root) -> sp.Expr:
    """A root of the formula as an exact number: a short fraction, or one of π, if it is one."""
    centre = to_rational(root.where)
    for unit in (sp.S.One, *[sp.pi] * formula.has(TrigonometricFunction)):
        short = unit * to_rational(root.where / ball(unit)).limit_denominator(10**6)
        if root.where.overlaps(ball(short)) and formula.subs(x, short) == 0:
            return short
    least = power_of_two(-16 * ctx.prec)
    radius = to_rational(
        root.where.rad() if root.where.is_exact() else max(root.where.rad(), least)
    )
    remainder_bound = to_rational(max(root.remainder_bound, least))
    return Zero(formula, x, centre, radius, sp.Integer(root.multiplicity), remainder_bound)


def _searched(formula: sp.Expr, x: sp.Symbol, start: sp.Expr, stop: sp.Expr, octaves: int) -> Zeros:
    octaves = max(search_octaves(formula, start, stop), octaves)
    points: list[sp.Expr] = []
    with working_precision(search_precision(octaves)):
        span = search_interval(start, stop, octaves)
        try:
            for root in isolate(SmoothTape(Tape([formula], x), _MOST_WORK), span):
                if len(points) == MAX_ZEROS:
                    return Zeros(tuple(points), False)
                points.append(as_constant(formula, x, root))
        except Undecided:
            return Zeros(tuple(points), False)
    return Zeros(tuple(points), True)
