"""The names that a formula may use."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from derivations.notation import E, Var, stirling2
from verify.errors import InputError
from verify.formulas.limits import check_count, check_power


@dataclass(frozen=True)
class Function:
    build: Callable[..., sp.Expr]
    arity: int = 1


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    check_power(base, exponent)
    return base**exponent


def _counting(function: Callable[..., sp.Expr], arity: int = 1) -> Function:
    def build(*arguments: sp.Expr) -> sp.Expr:
        for argument in arguments:
            check_count(argument)
        return function(*arguments)

    return Function(build, arity)


def _over_range(operator: type[sp.Expr]) -> Function:
    def build(body: sp.Expr, variable: sp.Expr, start: sp.Expr, stop: sp.Expr) -> sp.Expr:
        if not variable.is_Symbol:
            raise InputError("the second argument must be the variable, as in sum(k^2, k, 1, n)")
        return operator(body, (variable, start, stop))

    return Function(build, 4)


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
    "binomial": _counting(sp.binomial, 2),
    "stirling2": _counting(stirling2, 2),
}
OPERATORS: dict[str, Function] = {
    "E": Function(E),
    "Var": Function(Var),
    "sum": _over_range(sp.Sum),
    "integral": _over_range(sp.Integral),
}
"""What a claim may use besides. A law or a parameter may not."""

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
