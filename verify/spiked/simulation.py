"""Simulated likelihood ratios, beside their exact moments and their limits."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import sympy as sp

from verify.numerics.estimates import VALUE, Simulation, mean_of, row, variance_of
from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, from_exact
from verify.numerics.results import TableRow
from verify.runs.streams import blocks, simulated
from verify.runs.workers import Workers
from verify.spiked.constants import constants_of
from verify.spiked.finite import SecondMoment
from verify.spiked.likelihood import MAX_EXACT_N, estimated_log_ratio, exact_log_ratios
from verify.spiked.model import Prior, SpikedModel, draw_spikes
from verify.spiked.sampler import draw_matrices


@dataclass(frozen=True)
class Ratios:
    """log L for `samples` matrices of size n, without a spike or with one."""

    model: SpikedModel
    n: int
    samples: int
    seed: int
    prior: Prior = "rademacher"
    sparsity: float | None = None
    draws: int = 10_000
    """The spikes over which L is averaged, where it is not exact."""
    part: int = 0
    """Parts of one experiment share a seed, and are independent."""

    @property
    def is_exact(self) -> bool:
        return self.prior == "rademacher" and self.n <= MAX_EXACT_N

    @property
    def _blocks(self) -> list[tuple[int, int]]:
        return blocks(self.samples, 2 ** max(1, min(8, 26 - self.n)) if self.is_exact else 2)

    def _drawn(self, spiked: bool, count: int, rng: np.random.Generator) -> Floats:
        spikes = draw_spikes(self.prior, self.sparsity, (count, self.n), rng)
        return draw_matrices(self.model, spikes * spiked, rng)

    def _logs(self, spiked: bool, count: int, rng: np.random.Generator) -> Floats:
        matrices = self._drawn(spiked, count, rng)
        if self.is_exact:
            return exact_log_ratios(self.model, matrices)
        estimate = partial(estimated_log_ratio, self.model)
        return np.array(
            [estimate(m, self.prior, self.sparsity, self.draws, rng).log_value for m in matrices]
        )

    def logs(self, workers: Workers, *, spiked: bool) -> Floats:
        return simulated(
            partial(self._logs, spiked),
            self._blocks,
            (self.seed, self.part, int(spiked)),
            workers,
            "With a spike" if spiked else "Under the null",
            ["ratios", self.model.definition, self.n, self.prior, self.sparsity, self.draws],
        )

    def spiked_matrices(self) -> Floats:
        """The very matrices whose ratios `logs` gives, drawn again."""
        draw = partial(self._drawn, True)
        return simulated(
            draw, self._blocks, (self.seed, self.part, 1), Workers(1), "Drawing matrices", None
        )


def error_of(null: Floats, spiked: Floats) -> Quantity | str | None:
    """The type I plus type II error of the test that rejects when L > 1."""
    return mean_of((null > 0) + (spiked <= 0) * 1.0, step=1)


class RatioSimulation(Simulation):
    def __init__(self, ratios: Ratios, workers: Workers, digits: int) -> None:
        super().__init__(digits)
        self._ratios, self._workers = ratios, workers

    def _rows(self) -> list[TableRow]:
        ratios, model = self._ratios, self._ratios.model
        null, spiked = (ratios.logs(self._workers, spiked=flag) for flag in (False, True))
        digits = min(self.digits + 5, 1000)
        constants = constants_of(model, digits)
        rho, error = (
            (constants.rho_iid, constants.error_iid)
            if model.iid
            else (constants.rho, constants.error)
        )
        second = None
        if ratios.prior == "rademacher":
            second = SecondMoment(model, ratios.n, digits).log_second_moment
        else:
            self._note("limit", "The limits are those for a spike of random signs.")
        if not ratios.is_exact:
            self._note(
                "estimate",
                f"L is the mean over {ratios.draws} drawn spikes, which biases log L downwards.",
            )
        one = from_exact(sp.S.One, self.digits)
        with np.errstate(over="ignore"):
            # Var₀L is exact. Var₁L is that of the lognormal law with the same first two moments.
            limit = np.inf if rho is None else 2 * float(rho)
            square = np.exp(limit if second is None else float(second))
            spread = float(np.sqrt(np.maximum(square - 1, 0)))
            return [
                row("E0 log L", mean_of(null), None, self._shown(rho, -VALUE)),
                row("Var0 log L", variance_of(null), None, self._shown(rho, 2 * VALUE)),
                row("E1 log L", mean_of(spiked), None, self._shown(rho, VALUE)),
                row("E0 L", mean_of(np.exp(null), spread=spread), one, one),
                row(
                    "E1 L",
                    mean_of(np.exp(spiked), spread=float(square * spread)),
                    self._shown(second, sp.exp(VALUE)),
                    self._shown(rho, sp.exp(2 * VALUE)),
                ),
                row(
                    "error",
                    error_of(null, spiked),
                    None,
                    self._shown(error, VALUE),
                ),
            ]
