"""The third route to a limit: simulation, set beside the true value. It is shown, and decides nothing."""

from dataclasses import replace

import numpy as np
import sympy as sp

from derivations import critical
from derivations.curvature import tau
from verify.claims.claim import Judgement
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.sampler import sample_magnetisation
from verify.numerics.estimates import mean_of, variance_of
from verify.numerics.quantity import Quantity, derived
from verify.spiked.likelihood import log_likelihood_ratio
from verify.spiked.sampler import sample_spiked

_SPINS, _DRAWS = 10**14, 200_000
_ROWS, _MATRICES = 22, 5000


def _variance(at: dict[str, str], seed: int) -> Quantity | str | None:
    return variance_of(
        sample_magnetisation(at["law"], at["theta"], _SPINS, _DRAWS, rng=seed) * _SPINS**0.5
    )


def _critical_variance(at: dict[str, str], seed: int) -> Quantity | str | None:
    flatness = field_constants(at["law"]).tau or 1
    means = sample_magnetisation(at["law"], "critical", _SPINS, _DRAWS, rng=seed)
    moment = mean_of(means**2 * _SPINS ** (1 / (2 * flatness - 1)))
    at_one, value = (
        critical.derivation()["second-moment"].subs({tau: flatness, critical.v: 1}),
        sp.Symbol("value"),
    )
    return (
        derived((value / at_one) ** (2 * flatness - 1), {value: moment}, 6)
        if isinstance(moment, Quantity)
        else None
    )


def _logs(at: dict[str, str], snr: str, seed: int, *, iid: bool = False) -> np.ndarray:
    matrices = sample_spiked(at["law"], snr, _ROWS, _MATRICES, iid=iid, rng=seed).matrix
    return np.asarray(log_likelihood_ratio(matrices, at["law"], at["omega"], iid=iid))


_SIMULATIONS = {
    "V": (_variance, f"n = {_SPINS:.0e}"),
    "V_tau": (_critical_variance, f"n = {_SPINS:.0e}"),
    "rho": (lambda at, seed: mean_of(-_logs(at, "0", seed)), f"N = {_ROWS}"),
    "rho_iid": (lambda at, seed: mean_of(-_logs(at, "0", seed, iid=True)), f"N = {_ROWS}"),
    "error": (
        lambda at, seed: mean_of(
            1.0 * (_logs(at, "0", seed) > 0) + (_logs(at, at["omega"], seed + 1) <= 0)
        ),
        f"N = {_ROWS}",
    ),
}


def with_simulation(judgement: Judgement, seed: int) -> Judgement:
    name, route = judgement.claim.statement.partition("=")[0].strip(), judgement.second_route
    if route is None or name not in _SIMULATIONS:
        return judgement
    simulate, size = _SIMULATIONS[name]
    return replace(judgement, simulation=f"{simulate(dict(route.at), seed)} at {size}")
