"""Prove that a density is symmetric about some point."""

from functools import lru_cache

import sympy as sp
from flint import arb

from verify.formulas.effort import is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.pieces import Piece, u, x
from verify.numerics.zeros import is_small_polynomial


@lru_cache(maxsize=256)
def centre_of_symmetry(parts: tuple[Piece, ...]) -> sp.Expr | None:
    landmarks = {point for part in parts for point in _landmarks(part)}
    candidates = [sp.S.Zero, *sorted(landmarks, key=sp.default_sort_key)[:4]]
    if landmarks:
        candidates.append(sp.expand(sp.Add(*landmarks) / len(landmarks)))
    return next((c for c in dict.fromkeys(candidates) if _is_symmetric_about(parts, c)), None)


def _landmarks(part: Piece) -> set[sp.Expr]:
    """The middle of the support, or else the mean root of each polynomial in the formula."""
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
