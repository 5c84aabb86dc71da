"""The range of scales on which a formula can have zeros or peaks. An octave is a factor of 2."""

from functools import lru_cache

import sympy as sp

from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.formulas.primitives import HeldExp
from verify.formulas.printer import to_text
from verify.formulas.tape import ball
from verify.numerics.balls import height

LEAST_OCTAVES = 100
"""Every search covers at least the scales 2^−100 to 2^100."""
MOST_OCTAVES = 3000
"""A zero that may lie beyond the scale 2^±3000 makes the search undecided."""
_LOGARITHMS = (sp.log, sp.asinh, sp.acosh)


def search_octaves(*expressions: sp.Expr) -> int:
    """The k such that zeros and peaks are sought between the scales 2^−k and 2^k."""
    return (
        LEAST_OCTAVES + 2 * height(*expressions) + max(map(_slow_octaves, expressions), default=0)
    )


def search_precision(octaves: int) -> int:
    """Enough bits to tell apart points 2^−octaves apart at the distance 2^octaves."""
    return 2 * octaves + 64


@lru_cache(maxsize=4096)
def _slow_octaves(node: sp.Expr, is_in_nonlinear: bool = False) -> int:
    """Extra octaves for slowly growing sums, such as log x − 200, whose zeros lie very far out.

    A sum that is linear in logarithms counts only within a power or a function other than exp.
    """
    if node.is_number:
        return 0
    is_nonlinear = node.is_Pow or (node.is_Function and not isinstance(node, sp.exp | HeldExp))
    within = (
        _slow_octaves(part, is_nonlinear or (is_in_nonlinear and node.is_Mul)) for part in node.args
    )
    return max(_octaves_to_vanish(node, is_in_nonlinear) if node.is_Add else 0, *within, 0)


def _growth(factor: sp.Expr) -> tuple[bool, sp.Expr] | None:
    """For a factor that grows more slowly than x: whether it is a logarithm, and its power."""
    base, power = factor.as_base_exp()
    if not power.is_Rational:
        return None
    if isinstance(base, _LOGARITHMS) and not base.has(sp.exp, sp.cosh, sp.sech, sp.sinh):
        return True, abs(power)
    return (False, abs(power)) if abs(power) < 1 else None


def _octaves_to_vanish(total: sp.Expr, is_in_nonlinear: bool) -> int:
    """A generous estimate of log₂ x at the zero of a sum of slowly growing terms, else 0."""
    terms = [
        sp.sift(sp.Mul.make_args(term), lambda f: f.is_number, binary=True) for term in total.args
    ]
    found = [_growth(factor) for _, varying in terms for factor in varying]
    growths = [growth for growth in found if growth]
    if len(growths) < len(found) or (set(growths) == {(True, 1)} and not is_in_nonlinear):
        return 0
    with working_precision(64):
        constants = [(ball(sp.Mul(*numbers)).mid(), bool(varying)) for numbers, varying in terms]
        ratio = max(abs(c) for c, _ in constants) / min(abs(c) for c, varies in constants if varies)
        stretch = 1 / ball(min(power for _, power in growths))
        is_logarithmic = any(is_logarithm for is_logarithm, _ in growths)
        octaves = 2 * (ratio**stretch if is_logarithmic else ratio.log() * stretch)
    if octaves < MOST_OCTAVES:
        return int(float(octaves))
    raise Undecided(
        f"{to_text(total)} may vanish beyond the scale 2^{MOST_OCTAVES}, where no peak is sought"
    )
