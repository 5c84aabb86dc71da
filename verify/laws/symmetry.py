"""Prove that a density is symmetric about some point."""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache
from math import prod

import sympy as sp
from flint import arb

from verify.formulas.effort import is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.pieces import Piece, u, x
from verify.numerics.zeros import is_small_polynomial

_EVEN = (sp.Abs, sp.cos, sp.cosh, sp.sech)


def is_plainly_even(formula: sp.Expr) -> bool:
    """Whether x → −x changes nothing but the order of its terms and factors."""
    return _outline(formula, 1) == _outline(formula, -1)


def _outline(node: sp.Expr, side: int) -> tuple[int, Hashable]:
    """The node at side·x, as a sign and a form. Equal outlines have equal values."""
    if node == x:
        return side, x
    if node.is_Rational:
        return (-1 if node.p < 0 else 1), (abs(node.p), node.q)
    parts = [_outline(argument, side) for argument in node.args]
    if node.is_Mul:
        return prod(sign for sign, _ in parts), (sp.Mul, _bag(form for _, form in parts))
    if node.is_Add:
        forms = {sign: _bag((sign * own, form) for own, form in parts) for sign in (1, -1)}
        sign = min(forms, key=lambda sign: hash(forms[sign]))
        return sign, (sp.Add, forms[sign])
    if isinstance(node, _EVEN) or (node.is_Pow and node.exp.is_Integer and node.exp.p % 2 == 0):
        parts[0] = 1, parts[0][1]
    return 1, (node.func, *parts) if parts else node


def _bag(items: Iterable[Hashable]) -> frozenset[tuple[Hashable, int]]:
    """The items as a hashable multiset."""
    return frozenset(Counter(items).items())


@lru_cache(maxsize=256)
def centre_of_symmetry(parts: tuple[Piece, ...]) -> sp.Expr | None:
    if all(part.start == -part.stop and is_plainly_even(part.formula) for part in parts):
        return sp.S.Zero
    landmarks = {point for part in parts for point in _landmarks(part)}
    candidates = [sp.S.Zero, *sorted(landmarks, key=sp.default_sort_key)[:4]]
    if landmarks:
        candidates.append(sp.expand(sp.Add(*landmarks) / len(landmarks)))
    return next((c for c in dict.fromkeys(candidates) if _is_symmetric_about(parts, c)), None)


def _landmarks(part: Piece) -> set[sp.Expr]:
    """Candidate centres: the middle of the support, or else the mean root of each polynomial."""
    if not (part.start.is_infinite or part.stop.is_infinite):
        return {(part.start + part.stop) / 2}
    points = set()
    for node in part.formula.atoms(sp.Add):
        if node.has(x) and is_small_polynomial(node, x):
            leading, *rest = sp.Poly(node, x).all_coeffs()
            points |= {-second / (len(rest) * leading) for second in rest[:1]}
    return points


def _is_symmetric_about(parts: tuple[Piece, ...], centre: sp.Expr) -> bool:
    """Whether the parts on each interval mirror those on the mirrored interval."""
    differences: dict[tuple[sp.Expr, sp.Expr], sp.Expr] = {}
    for part in parts:
        start, stop = sp.expand(part.start - centre), sp.expand(part.stop - centre)
        for sign, ends in ((1, (start, stop)), (-1, (-stop, -start))):
            # On an interval that mirrors itself, the side u > 0 says it all, and abs drops out.
            offset = u if start == -stop else x
            formula = _with_sums_expanded(part.formula.subs(x, centre + sign * offset))
            differences[ends] = differences.get(ends, sp.S.Zero) + sign * formula
    return all(_may_be_zero(d) and is_identically_zero(d) for d in differences.values())


def _with_sums_expanded(formula: sp.Expr) -> sp.Expr:
    def is_polynomial(node: sp.Expr) -> bool:
        return any(
            node.has(v) and not node.is_Atom and is_small_polynomial(node, v) for v in (u, x)
        )

    return formula.replace(is_polynomial, sp.expand)


def _may_be_zero(difference: sp.Expr) -> bool:
    """A cheap look at one point, to spare the search for a proof that cannot exist."""
    with working_precision(128):
        symbols = sorted(difference.free_symbols, key=str)
        point = {symbol: arb(37 + 10 * i) / 101 for i, symbol in enumerate(symbols)}
        return ball(difference, point).contains(0)
