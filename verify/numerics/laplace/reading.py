"""Read the arguments of a Laplace integral."""

from collections.abc import Sequence

import sympy as sp

from verify.errors import InputError
from verify.formulas.values import Settings, Value, exact, read_settings, whole_number
from verify.numerics.balls import sign_of
from verify.numerics.laplace.line import LineIntegral
from verify.numerics.laplace.plane import PlaneIntegral, y
from verify.numerics.laplace.value import LaplaceIntegral
from verify.numerics.pieces import Piece, x
from verify.numerics.quantity import DEFAULT_DIGITS

Range = tuple[Value, Value]

MAX_N = 10**30
MAX_ORDER = 30
_LINE = ("-inf", "inf")


def laplace_integral(
    phase: Value,
    n: Value,
    *,
    amplitude: Value = 1,
    over: Range | Sequence[Range] | None = None,
    order: int | None = None,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> LaplaceIntegral:
    """∫ amplitude·exp(−n·phase), in x, or in x and y. The formulas may use n.

    `over` is a pair of ends, or one pair for x and one for y; the default is the whole line or plane.
    `order` asks for Laplace's series with that many corrections.

    >>> laplace_integral("x - log(x)", 1000, over=(0, "inf"), digits=10).log_value
    <-1002.534856 (certified)>
    """
    names = read_settings(set)
    size = exact(n, names)
    if not (size.is_number and sign_of(size - 1) >= 0 >= sign_of(size - MAX_N)):
        raise InputError(f"n must be a number from 1 to {MAX_N:.0e}, not {n}")
    f, g = (exact(formula, names | {"n": size}) for formula in (phase, amplitude))
    symbols = sp.Tuple(f, g).free_symbols
    if unset := symbols - {x, y}:
        raise InputError(f"the variable is x; set a value for {', '.join(sorted(map(str, unset)))}")
    if sp.Tuple(f, g).has(sp.oo, -sp.oo):
        raise InputError("the phase and the amplitude must be finite")
    if over is None:
        over = [_LINE, _LINE] if y in symbols else _LINE
    is_nested = len(over) > 0 and isinstance(over[0], tuple | list)
    ranges = [_range(ends, names) for ends in (over if is_nested else [over])]
    if len(ranges) == 1 and y not in symbols:
        corrections = None if order is None else whole_number("order", order, 0, MAX_ORDER)
        return LineIntegral(Piece(f, *ranges[0]), g, size, corrections, digits)
    if len(ranges) != 2 or order is not None:
        raise InputError("an integral in x and y takes a range for each, and has no series")
    return PlaneIntegral(f, g, ranges, size, digits)


def _range(ends: object, names: dict[str, sp.Expr]) -> tuple[sp.Expr, sp.Expr]:
    if isinstance(ends, tuple | list) and len(ends) == 2:
        start, stop = (exact(end, names) for end in ends)
        if start.is_number and stop.is_number and start != stop and sign_of(stop - start) > 0:
            return start, stop
    raise InputError(f"a range is two numbers, the smaller first, not {ends}")
