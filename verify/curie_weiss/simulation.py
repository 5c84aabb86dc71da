"""Simulated magnetisations, beside their exact values and their limits."""

import sympy as sp

from derivations import critical
from derivations.curvature import tau
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.finite.magnetisation import finite_field
from verify.formulas.values import Settings, Value
from verify.laws.law import Law
from verify.numerics.estimates import Simulation, mean_of, row, variance_of
from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, derived
from verify.numerics.results import Row

_VALUE = sp.Symbol("value")


class MagnetisationSimulation(Simulation):
    """For draws of the mean m of n coupled spins."""

    def __init__(
        self, means: Floats, law: Law, theta: Value, n: int, digits: int, settings: Settings = None
    ) -> None:
        super().__init__(digits)
        self._means, self._n = means, n
        # Spare digits, since these are scaled and combined before they are shown.
        self._exact = finite_field(law, theta, n, digits=min(digits + 5, 1000), set=settings)
        self._limits = field_constants(law, theta, digits=min(digits + 5, 1000), set=settings)

    def _shown(self, quantity: Quantity | None, formula: sp.Expr = _VALUE) -> Quantity | None:
        return quantity and derived(formula, {_VALUE: quantity}, self.digits)

    def _rows(self) -> list[Row]:
        means, n, exact, limits = self._means, self._n, self._exact, self._limits
        if not exact.is_exact:
            self._note("exact", exact.notes["method"])
        m = limits.magnetisation
        mean = self._shown(m, sp.S.Zero if limits.regime == "low" else _VALUE)
        rows = [
            row("E m", mean_of(means), self._shown(exact.mean), mean),
            row(
                "E m^2",
                mean_of(means**2),
                self._shown(exact.second_moment),
                self._shown(m, _VALUE**2),
            ),
        ]
        if limits.regime in ("high", "polarised"):
            rows.append(
                row(
                    "n Var m",
                    variance_of(means * n**0.5),
                    self._shown(exact.variance, n * _VALUE),
                    self._shown(limits.V),
                )
            )
        elif limits.regime == "critical" and limits.V_tau and limits.tau:
            power = sp.Rational(1, 2 * limits.tau - 1)
            moment = critical.derivation()["second-moment"].subs(
                {tau: limits.tau, critical.v: _VALUE}
            )
            estimate = variance_of(means * float(n ** (power / 2)))
            rows.append(
                row(
                    f"n^({power}) Var m",
                    estimate,
                    self._shown(exact.variance, n**power * _VALUE),
                    self._shown(limits.V_tau, moment),
                )
            )
        return rows
