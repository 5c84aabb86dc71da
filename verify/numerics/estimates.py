"""Estimates from simulation, and tables that set them beside what is known."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import sympy as sp

from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, derived, with_error
from verify.numerics.results import Results, TableRow

VALUE = sp.Symbol("value")
_LEAST_CARRIERS = 2.5
"""The least effective number of values, (Σd²)²/Σd⁴ for deviations d, behind a variance."""


def is_carried_by_few(values: Floats) -> bool:
    """Whether one or two of them make most of their variance, which then says little about the rest."""
    centred = values - values.mean()
    squares = (centred / (np.abs(centred).max() or 1)) ** 2
    return bool(squares.sum() ** 2 < min(_LEAST_CARRIERS, len(values) / 8) * (squares**2).sum())


def mean_of(
    values: Floats, *, spread: float | None = None, step: float = 0
) -> Quantity | str | None:
    """The sample mean with its standard error, or why there is none. None for a single value.

    A sample may miss what is rare. So give the true standard deviation as `spread`, or for counts the
    `step` between them. Without either, a sample that a few values carry gives no estimate.
    """
    if not np.isfinite(values).all():
        return "not finite"
    if (count := len(values)) < 2:
        return None
    with np.errstate(over="ignore"):
        seen = float(values.std(ddof=1))
    # The rule of three: an event that was never seen may have the rate 3/count, and two standard
    # errors must cover that.
    error = max(max(seen, spread or 0) / np.sqrt(count), 1.5 * step / count)
    if not np.isfinite(error) or (spread is None and not step and is_carried_by_few(values)):
        return "cannot tell: rare draws carry it"
    return with_error(float(values.mean()), float(error))


def variance_of(values: Floats, *, spread: float | None = None) -> Quantity | str | None:
    with np.errstate(invalid="ignore"):
        squares = (values - values.mean()) ** 2 * len(values) / max(1, len(values) - 1)
    return mean_of(squares, spread=spread)


def row(
    name: str, estimate: Quantity | str | None, exact: Quantity | None, limit: Quantity | None
) -> TableRow:
    return {"quantity": name, "estimate": estimate, "exact": exact, "limit": limit}


class Simulation(Results):
    """Each estimate, beside the exact value at this size and the limit, where those are known."""

    LABELS: ClassVar[dict[str, str]] = {"estimates": r"\text{estimates}"}

    def _shown(self, quantity: Quantity | None, formula: sp.Expr = VALUE) -> Quantity | None:
        return quantity and derived(formula, {VALUE: quantity}, self.digits)

    @cached_property
    def estimates(self) -> list[TableRow]:
        return self._rows()

    def _rows(self) -> list[TableRow]:
        raise NotImplementedError


def proportion(count: int, trials: int) -> Quantity:
    """count/trials, with Agresti and Coull's standard error, which is not 0 for a count of 0."""
    pulled = (count + 2) / (trials + 4)
    return with_error(count / trials, float(np.sqrt(pulled * (1 - pulled) / trials)))


def rate_row(name: str, count: int, trials: int) -> TableRow:
    """A proportion with its Clopper–Pearson interval, rounded outwards."""
    from scipy.stats import binomtest

    low, high = binomtest(count, trials).proportion_ci()
    interval = f"{np.floor(1000 * low) / 1000:.3f} to {np.ceil(1000 * high) / 1000:.3f}"
    return {
        "rate": name,
        "estimate": proportion(count, trials),
        "95% interval": interval,
        "limit": None,
    }


class ErrorRates(Results):
    LABELS: ClassVar[dict[str, str]] = {"rates": r"\text{rates}"}

    @cached_property
    def rates(self) -> list[TableRow]:
        return self._rows()

    def _rows(self) -> list[TableRow]:
        raise NotImplementedError
