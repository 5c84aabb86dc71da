"""Where, in a family of fields, the transition changes its kind."""

from dataclasses import dataclass

import sympy as sp

from verify.curie_weiss.constants import FieldConstants, field_constants
from verify.errors import Undecided
from verify.formulas.values import Settings

_HALVINGS = 16


@dataclass(frozen=True)
class Junction:
    """The kinds differ at the two ends of a short stretch of the parameter."""

    ends: tuple[sp.Expr, sp.Expr]
    theta: float
    is_tricritical: bool
    """Whether the curvature changes sign there. If not, the first-order line cuts the other off."""


def junction(
    family: str, name: str, continuous: sp.Expr, first_order: sp.Expr, settings: Settings
) -> Junction:
    """By bisection, from a value of the parameter at which the transition is of each kind."""

    def at(value: sp.Expr) -> FieldConstants:
        return field_constants(family, digits=6, set={name: value, **(settings or {})})

    def is_unstable(constants: FieldConstants) -> bool:
        return constants.curvature is not None and float(constants.curvature) < 0

    for _ in range(_HALVINGS):
        middle = (continuous + first_order) / 2
        try:
            # A negative curvature settles it without the search for a far minimum.
            jumps = is_unstable(constants := at(middle)) or constants.transition == "first-order"
        except Undecided:
            break
        continuous, first_order = (continuous, middle) if jumps else (middle, first_order)
    theta = at(continuous).theta_transition
    assert theta is not None
    return Junction((continuous, first_order), float(theta), is_unstable(at(first_order)))
