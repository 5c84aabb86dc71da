"""The names that a formula may use."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from derivations.notation import stirling2
from verify.formulas.limits import check_count, check_power


@dataclass(frozen=True)
class Function:
    build: Callable[..., sp.Expr]
    arity: int = 1
    optional: int = 0
    """How many of the last arguments may be left out."""


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    check_power(base, exponent)
    return base**exponent


def binomial(n: sp.Expr, k: sp.Expr) -> sp.Expr:
    """For an irrational n, SymPy would multiply out k factors."""
    is_long = n.is_number and not n.is_Rational and k.is_Integer and k > 20
    return sp.binomial(n, k, evaluate=not is_long)


def _counting(function: Callable[..., sp.Expr], arity: int = 1) -> Function:
    def build(*arguments: sp.Expr) -> sp.Expr:
        for argument in arguments:
            check_count(argument)
        return function(*arguments)

    return Function(build, arity)


_ELEMENTARY = (
    "log sqrt sign sin cos tan cot sec csc sinh cosh tanh coth sech csch "
    "asin acos atan asinh acosh atanh erf erfc"
)
FUNCTIONS: dict[str, Function] = {
    **{name: Function(getattr(sp, name)) for name in _ELEMENTARY.split()},
    **{f"arc{name}": Function(getattr(sp, f"a{name}")) for name in ("sin", "cos", "tan")},
    **{f"arc{name}": Function(getattr(sp, f"a{name}")) for name in ("sinh", "cosh", "tanh")},
    "exp": Function(lambda exponent: power(sp.E, exponent)),
    "ln": Function(sp.log),
    "abs": Function(sp.Abs),
    "min": Function(lambda a, b: (a + b - abs(a - b)) / 2, 2),
    "max": Function(lambda a, b: (a + b + abs(a - b)) / 2, 2),
    "gamma": _counting(sp.gamma),
    "factorial": _counting(sp.factorial),
    "binomial": _counting(binomial, 2),
    "stirling2": _counting(stirling2, 2),
}

CONSTANTS: dict[str, sp.Expr] = {"pi": sp.pi, "e": sp.E, "inf": sp.oo, "oo": sp.oo, "∞": sp.oo}

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau "
    "upsilon phi chi psi omega"
)
_SYMBOL = re.compile(rf"([A-Za-z]|(?i:{'|'.join(_GREEK.split())}))([0-9]|_\w+)?")


def spelled_out(name: str) -> str:
    """The name with a leading Greek letter in Latin: θ_c is theta_c."""
    words = unicodedata.name(name[0], "").split()
    if words[:1] != ["GREEK"]:
        return name
    letter = words[-1].lower().replace("lamda", "lambda")
    return (letter.capitalize() if "CAPITAL" in words else letter) + name[1:]


def is_symbol(name: str) -> bool:
    """A letter may stand for a parameter without being declared. A word is more likely a slip."""
    return _SYMBOL.fullmatch(name) is not None


def symbol(name: str) -> sp.Symbol:
    return sp.Symbol(name, real=True)
