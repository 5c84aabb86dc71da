"""Simulated magnetisations, beside their exact values and their limits."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from derivations import critical
from derivations.curvature import tau
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.finite.averaged import finite_field
from verify.curie_weiss.sampler import (
    MAX_MEANS,
    MAX_N_ATOMIC,
    Spins,
    read_shape,
    sample_magnetisation,
    sample_planted,
    sample_spins,
)
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.law import Law
from verify.numerics.estimates import VALUE, Simulation, mean_of, row, variance_of
from verify.numerics.floats import Floats
from verify.numerics.results import TableRow
from verify.runs.streams import Draw, blocks, simulated, stream
from verify.runs.workers import Workers

_SPINS_IN_A_BLOCK = 2**21


@dataclass(frozen=True)
class Draws:
    """Independent draws of n spins at θ, in blocks that workers can share."""

    law: Law
    theta: Value
    n: int
    samples: int
    seed: int
    settings: Settings = None

    def _simulated(self, draw: Draw, cost: int, workers: Workers, kind: object) -> NDArray[Any]:
        parts = blocks(self.samples, max(1, _SPINS_IN_A_BLOCK // cost))
        identity = [kind, self.law.definition, self.theta, self.n, self.settings]
        return simulated(draw, parts, (self.seed, 0), workers, "Drawing spins", identity)

    def _means(self, count: int, rng: np.random.Generator) -> Floats:
        return sample_magnetisation(self.law, self.theta, self.n, count, rng=rng, set=self.settings)

    def means(self, workers: Workers) -> Floats:
        cost = self.n + 256 if self.law.density else 256 * len(self.law.atoms)
        return self._simulated(self._means, cost, workers, "means")

    def clique(self, k: int) -> list[int]:
        return sorted(stream(self.seed, 1).choice(self.n, k, replace=False).tolist())

    def _packed(
        self, clique: list[int] | None, count: int, rng: np.random.Generator
    ) -> NDArray[Any]:
        model = self.law, self.theta, self.n
        spins = (
            sample_spins(*model, count, rng=rng, set=self.settings)
            if clique is None
            else sample_planted(
                *model, len(clique), count, clique=clique, rng=rng, set=self.settings
            ).spins
        )
        return np.packbits(spins > 0, axis=1)

    def spins(self, workers: Workers, clique: list[int] | None = None) -> Spins:
        """A row of spins for each sample. With a clique, only its members are coupled."""
        read_shape(self.n, self.samples)
        packed = self._simulated(
            partial(self._packed, clique), self.n + 256, workers, ["spins", clique]
        )
        return (2 * np.unpackbits(packed, axis=1, count=self.n).view(np.int8) - 1).astype(np.int32)


def read_draws(
    law: LawLike, theta: Value, n: Value, samples: Value, seed: int, settings: Settings
) -> Draws:
    size, count = (
        whole_number("n", n, 1, MAX_N_ATOMIC),
        whole_number("samples", samples, 1, MAX_MEANS),
    )
    return Draws(as_definite_law(law, settings), theta, size, count, seed, settings)


class MagnetisationSimulation(Simulation):
    """Estimates from draws of the mean m of n coupled spins."""

    def __init__(
        self, means: Floats, law: Law, theta: Value, n: int, digits: int, settings: Settings = None
    ) -> None:
        super().__init__(digits)
        self._means, self._n = means, n
        # Spare digits, since these are scaled and combined before they are shown.
        self._exact = finite_field(law, theta, n, digits=min(digits + 5, 1000), set=settings)
        self._limits = field_constants(law, theta, digits=min(digits + 5, 1000), set=settings)

    def _rows(self) -> list[TableRow]:
        means, n, exact, limits = self._means, self._n, self._exact, self._limits
        if not exact.is_exact:
            self._note("exact", exact.notes["method"])
        m = limits.magnetisation
        mean = self._shown(m, sp.S.Zero if limits.regime == "low" else VALUE)
        rows = [
            row("E m", mean_of(means, spread=exact.spread(1)), self._shown(exact.mean), mean),
            row(
                "E m^2",
                mean_of(means**2, spread=exact.spread(2)),
                self._shown(exact.second_moment),
                self._shown(m, VALUE**2),
            ),
        ]
        if limits.regime in ("high", "polarised"):
            rows.append(
                row(
                    "n Var m",
                    variance_of(means * n**0.5, spread=n * exact.spread(2, is_central=True)),
                    self._shown(exact.variance, n * VALUE),
                    self._shown(limits.V),
                )
            )
        elif limits.regime == "critical" and limits.V_tau and limits.tau:
            power = sp.Rational(1, 2 * limits.tau - 1)
            moment = critical.derivation()["second-moment"].subs(
                {tau: limits.tau, critical.v: VALUE}
            )
            scale = float(n**power)
            estimate = variance_of(
                means * scale**0.5, spread=scale * exact.spread(2, is_central=True)
            )
            rows.append(
                row(
                    f"n^({power}) Var m",
                    estimate,
                    self._shown(exact.variance, n**power * VALUE),
                    self._shown(limits.V_tau, moment),
                )
            )
        return rows
