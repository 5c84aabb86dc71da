"""Bound the work of a SymPy routine that may never return."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

import sympy as sp
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from verify.deadline import OutOfTime, within
from verify.errors import InputError, Undecided

Result = TypeVar("Result")

_HIGHEST_DEGREE = 10_000
SECONDS = 1.5
"""The default limit, in processor time, so that a busy machine gets as far as an idle one."""


@contextmanager
def when_sympy_fails(refusal: Exception) -> Iterator[None]:
    """Raise `refusal` if SymPy fails. Even building a formula makes it evaluate constants."""
    try:
        yield
    except (InputError, Undecided):
        raise
    except (
        ArithmeticError,
        AttributeError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as failure:
        raise refusal from failure


def attempt(work: Callable[[], Result], seconds: float = SECONDS) -> Result | None:
    """The result, or None if the work takes too long or SymPy gives up on it."""
    try:
        return within(seconds, work, time.process_time)
    except (
        OutOfTime,
        NotImplementedError,
        OverflowError,
        RecursionError,
        sp.polys.polyerrors.BasePolynomialError,
    ):
        return None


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
        # SymPy reads b^(k·x) as a polynomial of degree k, and fills it in a loop that nothing can stop.
        exponents = (power.exp for power in expression.atoms(sp.Pow, sp.exp))
        if any(
            max(abs(k.p), k.q) > _HIGHEST_DEGREE for e in exponents for k in e.atoms(sp.Rational)
        ):
            return False
        if numerator.is_number and numerator.is_algebraic:
            return bool(sp.minimal_polynomial(numerator).is_Symbol)
        return bool(sp.simplify(expression) == 0)

    return bool(expression == 0 or attempt(reduces, SECONDS / 3))
