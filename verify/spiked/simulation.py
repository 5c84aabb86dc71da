"""Simulated likelihood ratios, beside their exact moments and their limits."""

import numpy as np
import sympy as sp

from verify.numerics.estimates import Simulation, mean_of, row, variance_of
from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, derived, from_exact
from verify.numerics.results import Row
from verify.progress import batches
from verify.spiked.constants import constants_of
from verify.spiked.finite import SecondMoment
from verify.spiked.likelihood import MAX_EXACT_N, estimated_log_ratio, exact_log_ratios
from verify.spiked.model import Model, Prior, draw_spikes
from verify.spiked.sampler import draw_matrices

_VALUE = sp.Symbol("value")
_DRAWS = 10_000


class RatioSimulation(Simulation):
    """log L for `samples` matrices under the null and as many with a spike."""

    def __init__(
        self,
        model: Model,
        n: int,
        samples: int,
        prior: Prior,
        sparsity: float | None,
        seed: int,
        digits: int,
    ) -> None:
        super().__init__(digits)
        self._model, self._n, self._samples, self._seed = model, n, samples, seed
        self._prior, self._sparsity = prior, sparsity
        self._is_exact = prior == "rademacher" and n <= MAX_EXACT_N

    def matrices(self, part: slice, *, spiked: bool) -> Floats:
        """Each matrix has its own stream, so the same ones can be drawn again to be saved."""
        drawn = []
        for index in range(part.start, part.stop):
            rng = np.random.default_rng([self._seed, spiked, index])
            spike = draw_spikes(self._prior, self._sparsity, (1, self._n), rng)
            drawn.append(draw_matrices(self._model, spike * spiked, rng)[0])
        return np.array(drawn)

    def _logs(self, *, spiked: bool) -> Floats:
        logs, rng = np.empty(self._samples), np.random.default_rng([self._seed, 2 + spiked])
        for part in batches(
            self._samples, 2 ** min(self._n, 20), "With a spike" if spiked else "Under the null"
        ):
            matrices = self.matrices(part, spiked=spiked)
            logs[part] = (
                exact_log_ratios(self._model, matrices)
                if self._is_exact
                else [
                    estimated_log_ratio(
                        self._model, m, self._prior, self._sparsity, _DRAWS, rng
                    ).log_value
                    for m in matrices
                ]
            )
        return logs

    def _shown(self, quantity: Quantity | None, formula: sp.Expr) -> Quantity | None:
        return quantity and derived(formula, {_VALUE: quantity}, self.digits)

    def _rows(self) -> list[Row]:
        null, spiked = self._logs(spiked=False), self._logs(spiked=True)
        digits = min(self.digits + 5, 1000)
        constants = constants_of(self._model, digits)
        rho, error = (
            (constants.rho_iid, constants.error_iid)
            if self._model.iid
            else (constants.rho, constants.error)
        )
        second = None
        if self._prior == "rademacher":
            second = SecondMoment(self._model, self._n, digits).log_second_moment
        else:
            self._note("limit", "The limits are those for a spike of random signs.")
        if not self._is_exact:
            self._note(
                "estimate",
                f"L is the mean over {_DRAWS} drawn spikes, which biases log L downwards.",
            )
        one = from_exact(sp.S.One, self.digits)
        with np.errstate(over="ignore"):
            return [
                row("E0 log L", mean_of(null), None, self._shown(rho, -_VALUE)),
                row("Var0 log L", variance_of(null), None, self._shown(rho, 2 * _VALUE)),
                row("E1 log L", mean_of(spiked), None, self._shown(rho, _VALUE)),
                row("E0 L", mean_of(np.exp(null)), one, one),
                row(
                    "E1 L",
                    mean_of(np.exp(spiked)),
                    self._shown(second, sp.exp(_VALUE)),
                    self._shown(rho, sp.exp(2 * _VALUE)),
                ),
                row(
                    "error",
                    mean_of((null > 0) + (spiked <= 0) * 1.0),
                    None,
                    self._shown(error, _VALUE),
                ),
            ]
