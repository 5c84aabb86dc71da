"""Estimates from simulation, and tables that set them beside what is known."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import sympy as sp

from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, derived, with_error
from verify.numerics.results import Results, Row

VALUE = sp.Symbol("value")


def mean_of(values: Floats) -> Quantity | str | None:
    """With its standard error. One value has none, and so gives no estimate."""
    if not np.isfinite(values).all():
        return "not finite"
    if len(values) < 2:
        return None
    return with_error(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))


def variance_of(values: Floats) -> Quantity | str | None:
    with np.errstate(invalid="ignore"):
        return mean_of((values - values.mean()) ** 2 * len(values) / max(1, len(values) - 1))


def row(
    name: str, estimate: Quantity | str | None, exact: Quantity | None, limit: Quantity | None
) -> Row:
    return {"quantity": name, "estimate": estimate, "exact": exact, "limit": limit}


class Simulation(Results):
    """Each estimate, beside the exact value at this size and the limit, where those are known."""

    LABELS: ClassVar[dict[str, str]] = {"estimates": r"\text{estimates}"}

    def _shown(self, quantity: Quantity | None, formula: sp.Expr = VALUE) -> Quantity | None:
        return quantity and derived(formula, {VALUE: quantity}, self.digits)

    @cached_property
    def estimates(self) -> list[Row]:
        return self._rows()

    def _rows(self) -> list[Row]:
        raise NotImplementedError


def rate_row(name: str, count: int, trials: int) -> Row:
    """A proportion with its Clopper–Pearson interval, rounded outwards."""
    from scipy.stats import binomtest

    low, high = binomtest(count, trials).proportion_ci()
    interval = f"{np.floor(1000 * low) / 1000:.3f} to {np.ceil(1000 * high) / 1000:.3f}"
    return {
        "rate": name,
        "estimate": mean_of(1.0 * (np.arange(trials) < count)),
        "95% interval": interval,
        "limit": None,
    }


class ErrorRates(Results):
    LABELS: ClassVar[dict[str, str]] = {"rates": r"\text{rates}"}

    @cached_property
    def rates(self) -> list[Row]:
        return self._rows()

    def _rows(self) -> list[Row]:
        raise NotImplementedError
