"""A piecewise formula on NumPy arrays. Where double precision fails, Arb takes over."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from flint import arb
from numpy.typing import NDArray

from verify.formulas.precision import working_precision
from verify.formulas.primitives import as_tail
from verify.formulas.tape import Computed, Tape, ball
from verify.numerics.pieces import Piece, x

Floats: TypeAlias = NDArray[Any]
"""Doubles. NumPy's stubs lose that through most operations."""

_SAFE_LOG = 600.0
"""A value beyond exp(±600) is near the limits of a double, exp(±709), and goes to Arb."""


def as_float(constant: sp.Expr) -> float:
    with working_precision(128):
        return float(ball(constant))


@lru_cache(maxsize=256)
def _compiled(formula: sp.Expr) -> tuple[Callable[[Floats], Floats], Tape]:
    """The formula as a NumPy function, and as a tape for Arb.

    The code that lambdify writes holds only the parser's functions, numbers and x.
    """
    stable = formula.replace(lambda node: node.is_Add and as_tail(node) is not None, as_tail)
    numeric = stable.xreplace({c: sp.Float(as_float(c), 17) for c in stable.atoms(Computed)})
    return sp.lambdify(x, numeric, ["scipy", "numpy"], cse=True), Tape([formula], x)


def _each_piece(
    pieces: Sequence[Piece],
    points: Floats,
    outside: float,
    evaluate: Callable[[sp.Expr, Floats], Floats],
) -> Floats:
    if pieces[0].start.is_infinite and pieces[0].stop.is_infinite:
        with np.errstate(all="ignore"):
            return evaluate(pieces[0].formula, points.ravel()).reshape(points.shape)
    values = np.full(points.shape, outside)
    for piece in pieces:
        inside = (points >= as_float(piece.start)) & (points <= as_float(piece.stop))
        with np.errstate(all="ignore"):
            values[inside] = evaluate(piece.formula, points[inside])
    return values


def _precisely(tape: Tape, points: Floats, finish: Callable[[arb], arb]) -> list[float]:
    """Evaluate in Arb, with enough bits for exp(−x⁴) at the largest double.

    Each point is moved by 2^−1100, to step past a removable singularity.
    """
    if not points.size:
        return []
    with working_precision(2400):
        (values,) = tape.columns([arb(point) + arb((1, -1100)) for point in points.tolist()])
        return [float(finish(value)) for value in values]


def evaluated(pieces: Sequence[Piece], points: Floats) -> Floats:
    """The values, which are NaN outside the pieces."""

    def evaluate(formula: sp.Expr, inside: Floats) -> Floats:
        function, tape = _compiled(formula)
        values = np.array(np.broadcast_to(function(inside), inside.shape), dtype=float)
        lost = ~np.isfinite(values)
        values[lost] = _precisely(tape, inside[lost], arb)
        return values

    return _each_piece(pieces, points, np.nan, evaluate)


def logarithm(pieces: Sequence[Piece], points: Floats) -> Floats:
    """The logarithm of a positive formula, which is −∞ outside the pieces and never underflows."""

    def evaluate(formula: sp.Expr, inside: Floats) -> Floats:
        function, tape = _compiled(formula)
        logs = np.log(np.broadcast_to(function(inside), inside.shape), dtype=float)
        lost = ~(np.abs(logs) < _SAFE_LOG)
        logs[lost] = _precisely(tape, inside[lost], lambda value: abs(value).log())
        return logs

    return _each_piece(pieces, points, -np.inf, evaluate)


def log_ratio(pieces: Sequence[Piece], points: Floats, shifts: Floats) -> Floats:
    """log f(point − shift) − log f(point), without the cancellation of a point far in the tail."""
    below = logarithm(pieces, points)
    with np.errstate(invalid="ignore"):
        ratios = logarithm(pieces, points - shifts) - below
    far = np.broadcast_to(np.isfinite(below) & (np.abs(below) > 1e4), ratios.shape) & np.isfinite(
        ratios
    )
    if far.any():

        def log_at(point: arb) -> arb:
            piece = next(p for p in pieces if not (point < ball(p.start) or point > ball(p.stop)))
            return abs(_compiled(piece.formula)[1].at(point)[0]).log()

        pairs = zip(
            *(np.broadcast_to(a, ratios.shape)[far].tolist() for a in (points, shifts)), strict=True
        )
        with working_precision(2400):
            ratios[far] = [
                float(log_at(arb(point) - shift) - log_at(arb(point))) for point, shift in pairs
            ]
    return ratios
