"""Limits of sequences. What SymPy claims stands only if the values bear it out."""

from functools import cache

import sympy as sp
from flint import arb

from verify.claims.operators import OPERATORS, polynomial_limit
from verify.claims.substitution import Measured, Undefined, measured
from verify.errors import InputError
from verify.formulas.effort import attempt
from verify.formulas.limits import MAX_TERMS
from verify.formulas.tape import ball
from verify.numerics.extrapolation import extrapolate


@cache
def _fill_sympys_table() -> None:
    """It is built on first use, which would exhaust the first attempt in each process."""
    sp.hyperexpand(sp.hyper([1, 1], [2], sp.Dummy()))


def symbolic_total(series: sp.Expr) -> sp.Expr | None:
    _fill_sympys_table()
    return attempt(series.doit)


def symbolic_limit(body: sp.Expr, variable: sp.Symbol, point: sp.Expr, side: int) -> sp.Expr | None:
    counts = body.atoms(sp.gamma, sp.factorial, sp.binomial)
    if any(abs(k) > MAX_TERMS for count in counts for k in count.atoms(sp.Rational)):
        return None  # SymPy would write out a huge factorial
    hidden = {part: sp.Dummy(real=True) for part in body.atoms(Measured)}
    step = sp.Dummy(positive=True)
    moved = body.xreplace(hidden).subs(
        variable, sp.sign(point) * step if point.is_infinite else point + side / step
    )
    found = attempt(lambda: polynomial_limit(moved, step))
    found = attempt(lambda: sp.limit(moved, step, sp.oo)) if found is None else found
    if (
        found is None
        or found.has(sp.Limit, sp.AccumBounds, sp.nan, sp.zoo)
        or (found.has(sp.oo, -sp.oo) and not found.is_number)
    ):
        return None
    return found.xreplace({dummy: part for part, dummy in hidden.items()})


def is_approached(limit: sp.Expr, near: arb, far: arb) -> bool:
    if limit.is_infinite:
        return far * int(sp.sign(limit)) > abs(near)
    gap = far - ball(limit)
    return gap.contains(0) or abs(gap) < abs(near - ball(limit)) * 9 / 10


def confirmed(claimed: sp.Expr | None, sizes: list[int], values: list[arb]) -> sp.Expr:
    """The limit of a sequence: a closed form if one is claimed and fits, else the extrapolated value."""
    if not all(value.is_finite() for value in values):
        raise Undefined
    if claimed in (sp.oo, -sp.oo) and is_approached(claimed, values[-2], values[-1]):
        return claimed
    # A geometric series, seen at doubling sizes, settles too fast for extrapolation to follow.
    before, last = (abs(values[k] - values[k - 1]) for k in (-2, -1))
    is_geometric = last < before / 10**6
    limit = values[-1] + arb(0, last.upper()) if is_geometric else extrapolate(sizes, values).ball()
    is_closed = claimed is not None and claimed.is_number and not claimed.has(*OPERATORS)
    try:
        return claimed if is_closed and ball(claimed).overlaps(limit) else measured(limit)
    except InputError:  # a closed form in a function that Arb is not asked for here
        return measured(limit)
