"""Accept a law in any of the forms in which Python users hold one."""

import time
from collections import Counter
from dataclasses import replace
from typing import Any, TypeAlias

import sympy as sp

from verify.deadline import OutOfTime, within
from verify.errors import InputError, Undecided, undecided_if_too_large
from verify.formulas.effort import when_sympy_fails
from verify.formulas.values import Settings, read_settings
from verify.laws.law import Atom, Law, checked_law
from verify.laws.reading import read_law

LawLike: TypeAlias = Any
"""Text, a Law, a SymPy density, a `sympy.stats` variable, a frozen SciPy law, or an array of values."""

DOUBLE_DIGITS = 15

_MOST_SECONDS = 20
"""The processor time for reading and checking a typed law."""


@undecided_if_too_large()
def as_law(source: LawLike, settings: Settings = None) -> Law:
    """The law that this stands for, with `settings` as the values of its parameters."""
    names = read_settings(settings)
    if isinstance(source, Law):
        return source
    if isinstance(source, str):
        try:
            return within(_MOST_SECONDS, lambda: _tried(read_law(source, names)), time.process_time)
        except OutOfTime:
            raise Undecided(f"{source} was not seen to be a law within {_MOST_SECONDS} s") from None
    # The readers of objects need NumPy, which text can do without.
    if isinstance(source, sp.Expr):
        from verify.laws.from_sympy import sympy_law

        with when_sympy_fails(InputError(f"{source} could not be read. Type its density instead")):
            law = sympy_law(source, names)
    elif hasattr(getattr(source, "dist", source), "freeze"):
        from verify.laws.from_scipy import scipy_law

        law = replace(scipy_law(source), max_digits=DOUBLE_DIGITS)
    else:
        law = replace(_from_values(source), max_digits=DOUBLE_DIGITS)
    return _tried(law)


def _tried(law: Law) -> Law:
    if not law.trials:
        raise InputError(f"{law.name} is not a law at any value tried for its parameters")
    return law


def as_definite_law(source: LawLike, settings: Settings = None) -> Law:
    """Like `as_law`, but a law with free parameters is refused."""
    law = as_law(source, settings)
    if law.parameters:
        raise InputError(
            f"set a value for {', '.join(sorted(map(str, law.parameters)))} in {law.name}"
        )
    return law


def _from_values(source: Any) -> Law:
    """Masked values are left out, as NumPy's own means leave them."""
    import numpy as np

    try:
        given = np.ma.asarray(source)
    except ValueError:  # rows of different lengths
        given = np.ma.asarray([])
    if given.ndim != 1 or not given.count() or given.dtype.kind not in "iuf":
        raise InputError(
            "a law is text, a SymPy density or variable, a scipy.stats law such as norm(0, 2), "
            "or a one-dimensional array of numbers"
        )
    if not (is_finite := np.isfinite(given.filled(0))).all():
        raise InputError(f"value number {np.argmin(is_finite)} of the array is not finite")
    if _may_be_frequencies(source, given):
        raise InputError(
            "this series has two readings. Give .to_numpy() for values, "
            "or text such as atoms(-1: 1/2, 1: 1/2) for chances"
        )
    ordered = np.sort(given.compressed())
    asymmetry = abs(ordered + ordered[::-1]).max()
    # Centring data far from 0 leaves errors of many units in the last place.
    if (
        given.dtype.kind == "f"
        and 0 < asymmetry < np.finfo(given.dtype).eps ** 0.7 * abs(ordered).max()
    ):
        raise InputError(
            "these values are symmetric only up to rounding, which would remove the transition. "
            "Round them, as numpy.round does"
        )
    counts = Counter(map(str, given.compressed()))
    atoms = [Atom(sp.Rational(text), sp.Rational(n, counts.total())) for text, n in counts.items()]
    return checked_law(f"{counts.total()} given values", atoms)


def _may_be_frequencies(source: Any, values: Any) -> bool:
    """Whether it is a pandas series whose index may hold the values, as after `value_counts`."""
    if not hasattr(source, "reset_index") or values.min() < 0:
        return False
    is_numbered = source.index.name is None and list(source.index) == list(range(len(values)))
    return bool(
        not is_numbered or source.name in ("count", "proportion") or abs(values.sum() - 1) < 0.02
    )
