"""Bound the work of a SymPy routine that may never return."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import FrameType
from typing import Any, TypeVar

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from verify.errors import InputError, Undecided

Result = TypeVar("Result")

_HIGHEST_DEGREE = 10_000
CALLS = 600_000
"""About a second of SymPy. Calls are counted, not seconds, so a slow machine gets as far."""


@contextmanager
def when_sympy_fails(refusal: Exception) -> Iterator[None]:
    """Merely building an expression makes SymPy evaluate its constants, which can go wrong in many ways."""
    try:
        yield
    except (InputError, Undecided):
        raise
    except (ArithmeticError, AttributeError, RuntimeError, TypeError, ValueError) as failure:
        raise refusal from failure


class _Exhausted(BaseException):
    """Not an Exception, so that SymPy's own handlers let it through."""


def _is_safe_to_stop(frame: FrameType) -> bool:
    """Not in code that restores global state, such as mpmath's precision, nor in a finaliser."""
    is_sympy = frame.f_globals.get("__name__", "").startswith(("sympy.polys", "sympy.core.cache"))
    return is_sympy and not frame.f_code.co_flags & inspect.CO_GENERATOR


def attempt(work: Callable[[], Result], calls: int = CALLS) -> Result | None:
    """The result, or None if the work takes too long or SymPy gives up on it."""
    remaining, open_imports = calls, 0

    def until_imported(_: FrameType, event: str, __: object) -> Any:
        nonlocal open_imports
        open_imports -= event == "return"
        return until_imported

    def count(frame: FrameType, *_: object) -> Any:
        """Imports are free, or the first attempt in a process would get less far than the others."""
        nonlocal remaining, open_imports
        if frame.f_code.co_name == "<module>":
            open_imports += 1
            return until_imported
        if not open_imports:
            remaining -= 1
            if remaining < 0 and _is_safe_to_stop(frame):
                raise _Exhausted
        return None

    tracer = sys.gettrace()
    try:
        sys.settrace(count)
        return work()
    except (
        _Exhausted,
        NotImplementedError,
        OverflowError,
        RecursionError,
        sp.polys.polyerrors.BasePolynomialError,
    ):
        return None
    finally:
        sys.settrace(tracer)


@lru_cache(maxsize=1024)
def is_identically_zero(expression: sp.Expr) -> bool:
    """True only on proof. False means that none was found."""

    def reduces() -> bool:
        opaque = expression.xreplace({call: sp.Dummy() for call in expression.atoms(sp.Function)})
        if sp.expand(sp.numer(sp.together(opaque))) == 0:
            return True
        in_exponentials = expression.rewrite(HyperbolicFunction, sp.exp)
        numerator = sp.expand(sp.numer(sp.together(sp.expand(in_exponentials))))
        if numerator == 0:
            return True
        # SymPy reads b^(k·x) as a polynomial of degree k, and fills it in a loop that no count can stop.
        exponents = (power.exp for power in expression.atoms(sp.Pow, sp.exp))
        if any(
            max(abs(k.p), k.q) > _HIGHEST_DEGREE for e in exponents for k in e.atoms(sp.Rational)
        ):
            return False
        if numerator.is_number and numerator.is_algebraic:
            return bool(sp.minimal_polynomial(numerator).is_Symbol)
        return bool(sp.simplify(expression) == 0)

    return bool(expression == 0 or attempt(reduces, CALLS // 3))
