"""A constant as the limit of exact values at growing sizes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy as sp

from verify.numerics.extrapolation import extrapolate
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity, derived

LIMIT = sp.Symbol("limit", positive=True)


@dataclass(frozen=True)
class SizeSequence:
    description: str
    value: Callable[[int], Quantity]
    sizes: Sequence[int]
    """The sizes from which the limit is extrapolated."""
    power: sp.Expr | None
    """Set if the corrections are a series in size^−power. At a critical point several powers mix."""
    constant: sp.Expr = LIMIT
    """The constant, as a formula in LIMIT, the limit of `value`."""

    def limit(self) -> Quantity:
        found = extrapolate(self.sizes, list(map(self.value, self.sizes)), power=self.power)
        return derived(self.constant, {LIMIT: found}, DEFAULT_DIGITS)

    def estimate(self, size: int) -> float:
        """What the constant would be if this size were already the limit."""
        return float(derived(self.constant, {LIMIT: self.value(size)}, 12))
