"""The constants of every field of a class, as formulas in the moments of tanh h."""

from functools import cached_property
from typing import ClassVar, Literal, get_args

import sympy as sp

from derivations import critical, variance
from derivations.curvature import (
    critical_theta,
    curvature_term,
    h,
    in_moments,
    stirling_curvature,
    stirling_term,
    theta,
)
from derivations.notation import E, Var
from derivations.tanh import t
from verify.errors import check_choice
from verify.formulas.values import whole_number
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity
from verify.numerics.results import Results, TableRow

FieldClass = Literal["any", "symmetric", "centred"]

DEFAULT_ORDER = 6
MAX_ORDER = 50


class GeneralField(Results):
    """A centred field is taken at x = 0, and any other at the minimiser of H."""

    LABELS: ClassVar[dict[str, str]] = {
        "theta_c": r"\theta_c",
        "magnetisation": "m",
        "derivative": r"H^{(n)}",
        "derivatives": r"\text{derivatives of } H",
        "flatness": r"\text{flatness}",
        "curvature": r"H^{(2\tau)}",
        "V_tau": r"V(\tau)",
        "V": "V",
    }

    def __init__(self, name: FieldClass, order: int) -> None:
        super().__init__(DEFAULT_DIGITS)
        self.name, self._order = name, order
        self._is_centred = name != "any"

    def _is_zero(self, power: int) -> bool:
        """Whether E[tanh(h)^power] vanishes for every field of the class."""
        return power % 2 == 1 and (self.name == "symmetric" or (self._is_centred and power == 1))

    def _written(self, formula: sp.Expr, *, at_origin: bool | None = None) -> Quantity:
        at_origin = self._is_centred if at_origin is None else at_origin
        if at_origin:
            zeros = {E(t**power): 0 for power in range(self._order + 1) if self._is_zero(power)}
            formula = formula.xreplace(zeros | ({Var(t): E(t**2)} if self._is_centred else {}))
        return self._formula(
            formula.xreplace({t: sp.tanh(h if at_origin else theta * sp.Symbol("m") + h)})
        )

    @cached_property
    def theta_c(self) -> Quantity:
        if not self._is_centred:
            self._note("theta_c", "It marks a transition only if E tanh h = 0.")
        return self._written(critical_theta(), at_origin=True)

    @cached_property
    def magnetisation(self) -> Quantity:
        self._note("magnetisation", "It is m, the solution of this equation at which H is least.")
        return self._written(E(t), at_origin=False)

    @cached_property
    def derivative(self) -> Quantity:
        """The derivative of H of any order n ≥ 3, in Stirling numbers."""
        where = "x = 0" if self._is_centred else "the minimiser x = sqrt(θ)·m"
        self._note("derivative", f"Of H, at {where}, of any order n ≥ 3.")
        return self._written(stirling_term())

    @cached_property
    def derivatives(self) -> list[TableRow]:
        return [
            {"order": order, "value": self._written(in_moments(curvature_term(order)))}
            for order in range(2, self._order + 1)
        ]

    @cached_property
    def flatness(self) -> list[TableRow]:
        """The conditions for each τ."""
        self._note(
            "flatness",
            "τ is the first row whose last column is not zero. The zeros add up from row to row.",
        )
        rows: list[TableRow] = []
        for half in range(2, self._order // 2 + 1):
            odd, even = (self._condition(order) for order in (2 * half - 1, 2 * half))
            zeros = [self._condition(2 * half - 2), *([odd] if odd.exact != 0 else [])]
            rows += [
                {"tau": half, "zero": zero, "not zero": even if zero is zeros[-1] else None}
                for zero in zeros
            ]
        return rows

    def _condition(self, order: int) -> Quantity:
        """The derivative of H of this order, without its positive factors."""
        term = in_moments(curvature_term(order))
        return self._written(term if order == 2 else term.subs(theta, 1).primitive()[1])

    def _at_flat_point(self, key: str, formula: sp.Expr) -> Quantity:
        self._note(key, "For τ ≥ 2. V_tau needs the flat point to be the only global minimum of H.")
        return self._written(formula.subs(theta, critical_theta()) if self._is_centred else formula)

    @cached_property
    def curvature(self) -> Quantity:
        return self._at_flat_point("curvature", stirling_curvature())

    @cached_property
    def V_tau(self) -> Quantity:
        formula = critical.critical_variance().subs(critical.curvature, stirling_curvature())
        return self._at_flat_point("V_tau", sp.powsimp(formula))

    @cached_property
    def V(self) -> Quantity:
        self._note("V", "Where H″ > 0 at the minimiser.")
        return self._written(variance.derivation()["V"], at_origin=False)


def field_formulas(fields: FieldClass = "any", *, order: int = DEFAULT_ORDER) -> GeneralField:
    """The formulas for every field of a class: "any", "symmetric" or "centred". H is listed to this order.

    >>> field_formulas("symmetric").theta_c
    <1/E[1 - tanh(h)**2] (exact)>
    """
    check_choice("the class of fields", fields, get_args(FieldClass))
    return GeneralField(fields, whole_number("order", order, 4, MAX_ORDER))
