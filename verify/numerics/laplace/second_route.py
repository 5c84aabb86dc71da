"""An integral again, by mpmath on the same cells. It shares no arithmetic with the first route."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import mul
from typing import Any

import mpmath
import sympy as sp
from flint import arb

from verify.errors import Undecided
from verify.formulas.differentiation import depends
from verify.formulas.precision import working_precision
from verify.formulas.primitives import HeldExp
from verify.formulas.tape import Computed, ball
from verify.numerics.balls import log2_size, power_of_two, to_mpf
from verify.numerics.cells import Cell
from verify.numerics.integral import Integrals
from verify.numerics.pieces import u, x

Function = Callable[[Any], Any]

_CONTEXT = mpmath.MPContext()
"""A private context, so that the caller's mpmath precision neither matters nor changes."""
_OPERATIONS: dict[type, Callable[..., Any]] = {
    sp.Add: lambda *terms: _CONTEXT.fsum(terms),
    sp.Mul: lambda *factors: reduce(mul, factors),
    sp.Pow: _CONTEXT.power,
    sp.Abs: abs,
    sp.polygamma: _CONTEXT.psi,
    HeldExp: _CONTEXT.exp,
}
_EXPONENTIALS = (sp.exp, HeldExp, sp.cosh, sp.sinh, sp.sech, sp.csch)
_GUARD_BITS = 8


def _compiled(node: sp.Expr, replacing: Mapping[sp.Expr, sp.Expr]) -> Function:
    """The node as an mpmath function of u, with its constants at the present precision."""
    if node in replacing:
        return _compiled(replacing[node], {})
    if node == u:
        return lambda point: point
    if node.is_Integer:
        return _constant(int(node))
    if isinstance(node, Computed):
        with working_precision(_CONTEXT.prec):
            return _constant(_own(ball(node)))
    if node.is_Atom:
        return _constant(_CONTEXT.make_mpf(node._as_mpf_val(_CONTEXT.prec)))
    parts = [_compiled(argument, replacing) for argument in node.args]
    if isinstance(node, _EXPONENTIALS):
        parts = [_clipped(*parts)]
    function = _OPERATIONS.get(node.func) or getattr(_CONTEXT, node.func.__name__)

    def value(point: Any) -> Any:
        return function(*[part(point) for part in parts])

    return value if depends(node, (x, u)) else _constant(value(None))


def _constant(value: Any) -> Function:
    return lambda _: value


def _own(value: arb) -> Any:
    """The ball's midpoint as a number of our context, or ∞."""
    return _CONTEXT.convert(to_mpf(value)) if value.is_finite() else _CONTEXT.inf


def _clipped(argument: Function) -> Function:
    """Clip the argument of an exponential, since mpmath needs as many bits as a huge one has."""
    limit = _CONTEXT.ldexp(1, 4 * _CONTEXT.prec)
    return lambda point: max(-limit, min(argument(point), limit))


def _over_cell(cell: Cell, unit: Any, bits: int, lost_bits: int) -> tuple[Any, Any]:
    """The cell's integral divided by `unit`, and mpmath's estimate of its error."""
    ray, precision = cell.branch.ray, bits + lost_bits + cell.stop.bits()
    with _CONTEXT.workprec(precision):
        (formula,) = cell.branch.formulas
        integrand = _compiled(formula, ray.in_u([formula]))
        scale = abs(_compiled(ray.step, {})(None)) / unit
        edges = [_own(cell.start), _own(cell.stop)]
        if is_logarithmic := bool(cell.end or cell.log_end):
            edges = list(map(_CONTEXT.log, edges))
        origin, far = sorted(edges, key=abs)
        length = far - origin if _CONTEXT.isfinite(far) else origin
        if (
            cell.end
            and (envelope := cell.end.envelopes[0])
            and envelope.rates
            and envelope.rates[0] != 0
        ):
            length = _CONTEXT.sign(origin) / abs(
                _compiled(envelope.rates[0], {})(None)
            )  # its own scale

    def at(t: Any) -> Any:
        with _CONTEXT.workprec(
            precision + is_logarithmic * max(0, _CONTEXT.mag(origin + length * t))
        ):
            point, slope = origin + length * t, abs(length)
            if is_logarithmic:
                slope *= (point := _CONTEXT.exp(point))
            return _CONTEXT.re(integrand(point) * slope * scale)

    with _CONTEXT.workprec(bits):
        if cell.end:
            return _CONTEXT.quadts(at, [0, _CONTEXT.inf], error=True)
        return _CONTEXT.quadgl(at, [0, 1], error=True, maxdegree=9)


def _agrees(
    cell: Cell, value: arb, unit: arb, bits: int, guard_bits: int, lost_bits: int
) -> bool | None:
    """Whether mpmath finds this value to within unit·2^−bits. None if it does not converge."""
    try:
        found, error = _over_cell(cell, _own(unit), bits + guard_bits, lost_bits + 24)
    except (ArithmeticError, ValueError):
        return None
    if not (_CONTEXT.isfinite(found) and error < _CONTEXT.ldexp(1, -bits)):
        return None
    return (value / unit).overlaps(arb(found) + arb(0, power_of_two(-bits)))


def agrees_with_mpmath(integrals: Integrals, bits: int, lost_bits: int) -> bool:
    """True if mpmath agrees on every cell, False if it fails on some. Disagreement is Undecided.

    `lost_bits` is how much the terms of the integrand may cancel.
    """
    cells, is_whole = integrals.cells(bits), True
    with working_precision(bits + 64):
        size = sum((abs(value) for _, (value,) in cells), arb(0)).mid()
        for cell, (value,) in cells:
            if cell.end and cell.end.direction > 0 and cell.branch.splits:
                is_whole = False  # its rules are not for endless waves
                continue
            # A cell with little mass needs fewer bits. They go in steps of 32, so that mpmath
            # reuses its nodes.
            lightness = log2_size(size / cell.bounds[0]) if 0 < cell.bounds[0] < size else 0
            spared = min(lightness, bits - 16) // 32 * 32
            compare = partial(_agrees, cell, value, size * power_of_two(-spared), bits - spared)
            # mpmath's error estimate may stop it early, so a disagreement is retried at twice the
            # bits.
            agrees = compare(_GUARD_BITS, lost_bits) or compare(
                bits, lost_bits + 2 * cell.precision
            )
            if agrees is False:
                raise Undecided("mpmath and Arb disagree on the integral")
            is_whole &= bool(agrees) or abs(value) < size * power_of_two(-bits)
    return is_whole
