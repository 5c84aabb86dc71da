"""What each operation of a formula is in SymPy."""

import operator
from collections.abc import Callable, Hashable

import sympy as sp

from derivations.notation import stirling2
from verify.errors import InputError
from verify.formulas.limits import check_count, check_power


def _stirling2(n: sp.Expr, k: sp.Expr) -> sp.Expr:
    """SymPy would hand other numbers to mpmath, which truncates them."""
    if any(arg.is_number and not (arg.is_integer and arg.is_nonnegative) for arg in (n, k)):
        raise InputError("stirling2 takes whole numbers that are not negative")
    return stirling2(n, k)


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    check_power(base, exponent)
    return base**exponent


def binomial(n: sp.Expr, k: sp.Expr) -> sp.Expr:
    """C(n, k), unevaluated for irrational n and large k: SymPy would multiply out k factors."""
    is_long = n.is_number and not n.is_Rational and k.is_Integer and k > 20
    return sp.binomial(n, k, evaluate=not is_long)


def _counting(function: Callable[..., sp.Expr]) -> Callable[..., sp.Expr]:
    def build(*arguments: sp.Expr) -> sp.Expr:
        for argument in arguments:
            check_count(argument)
        return function(*arguments)

    return build


_ELEMENTARY = (
    "log sqrt sign sin cos tan cot sec csc sinh cosh tanh coth sech csch "
    "asin acos atan asinh acosh atanh erf erfc"
)
OPERATIONS: dict[Hashable, Callable[..., sp.Expr]] = {
    "pi": lambda: sp.pi,
    "e": lambda: sp.E,
    "inf": lambda: sp.oo,
    "group": operator.pos,
    "add": sp.Add,
    "negate": operator.neg,
    "multiply": operator.mul,
    "adjoin": operator.mul,
    "divide": operator.truediv,
    "power": power,
    "power_of_function": power,
    **{name: getattr(sp, name) for name in _ELEMENTARY.split()},
    "exp": lambda exponent: power(sp.E, exponent),
    "abs": sp.Abs,
    "min": lambda a, b: (a + b - abs(a - b)) / 2,
    "max": lambda a, b: (a + b + abs(a - b)) / 2,
    "gamma": _counting(sp.gamma),
    "zeta": _counting(sp.zeta),
    "factorial": _counting(sp.factorial),
    "binomial": _counting(binomial),
    "stirling2": _counting(_stirling2),
}


def symbol(name: str) -> sp.Symbol:
    return sp.Symbol(name, real=True)
