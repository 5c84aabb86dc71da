"""A grid of exact parameter values."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from math import prod
from typing import TypeAlias

import sympy as sp

from verify.curie_weiss.equilibrium import CRITICAL
from verify.errors import InputError
from verify.formulas.printer import to_text
from verify.formulas.values import Value, exact, parameter_name

Grid: TypeAlias = Mapping[str, str | Iterable[Value]] | None
"""For each name, its values: a list, or text such as "0.1:0.9:0.1", "2:6" or "1/3, 1/2, pi"."""
GridPoint: TypeAlias = dict[str, sp.Expr]

MAX_ROWS = 100_000


def _check_size(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"the table is beyond the limit of {MAX_ROWS} rows")


def _number(value: Value) -> sp.Expr:
    number = exact(value)
    if not number.is_number or number.is_infinite:
        raise InputError(f"a grid holds finite numbers, not {to_text(number)}")
    return number


def _range(text: str) -> list[sp.Expr]:
    if "," in text or text.count(":") > 2:
        raise InputError(f"write a range as START:STOP:STEP, with decimal points, not {text!r}")
    start, stop, step, *_ = map(_number, [*text.split(":"), 1])
    steps = sp.floor((stop - start) / step) if step != 0 else sp.nan
    if not (steps.is_Integer and (steps > 0 or start == stop)):
        raise InputError(
            f"steps of {to_text(step)} do not lead from {to_text(start)} to {to_text(stop)}; "
            "a range is START:STOP:STEP"
        )
    _check_size(steps + 1)
    return [start + k * step for k in range(steps + 1)]


def _values(name: str, given: str | Iterable[Value]) -> list[sp.Expr]:
    if isinstance(given, str) and ":" in given:
        return _range(given)
    if isinstance(given, str) and re.fullmatch(r"\s*[\d.]+\s*[-–−]\s*[\d.]+\s*", given):
        raise InputError(f"{given} has two readings: a difference, and the range START:STOP:STEP")
    listed = given.strip("[], ").split(",") if isinstance(given, str) else given
    if not isinstance(listed, Iterable):
        raise InputError(f"give {name} a list of values, or a range such as '0.1:0.9:0.1'")
    values = [
        CRITICAL if name == "theta" and str(value).strip() == "critical" else _number(value)
        for value in listed
    ]
    if not values:
        raise InputError(f"{name} has no values")
    return values


def grid_points(grid: Grid, laws: int = 1) -> list[GridPoint]:
    """Every combination, with the last name changing fastest. A range includes both its ends.

    >>> [point["a"] for point in grid_points({"a": "0.1:0.3:0.1"})]
    [1/10, 1/5, 3/10]
    """
    if not isinstance(grid, Mapping | None):
        raise InputError('vary maps each name to its values, as in {"a": "0.1:0.9:0.1"}')
    axes: dict[str, list[sp.Expr]] = {}
    for typed, given in (grid or {}).items():
        if (name := parameter_name(typed)) in axes:
            raise InputError(f"{name} is varied twice")
        axes[name] = _values(name, given)
    _check_size(laws * prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
