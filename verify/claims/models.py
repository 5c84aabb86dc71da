"""The names that a claim may use in each model, and where their values and formulas come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from derivations import error, likelihood, lss, variance
from derivations.curvature import critical_theta, h, theta
from derivations.ratio import P, omega
from derivations.tanh import t
from verify.curie_weiss.constants import FieldConstants
from verify.formulas.vocabulary import symbol
from verify.laws.law import Law
from verify.numerics.pieces import x
from verify.numerics.results import Results
from verify.spiked.constants import NoiseConstants

DENSITY = {order: symbol(f"p_{order}" if order else "p") for order in (0, *P)}
"""The noise density p and its derivatives p_1, p_2, ..., as functions of x."""


@dataclass(frozen=True)
class Model:
    variable: sp.Symbol
    """What E[...] and Var[...] average over."""
    control: sp.Symbol
    """The parameter, θ or ω, that the constants may depend on."""
    names: tuple[str, ...]
    constants: Callable[[Law, sp.Expr | None, int], Results]
    formulas: Callable[[], Mapping[str, sp.Expr]]
    """The derived formulas, which hold for every law."""


def _field_formulas() -> dict[str, sp.Expr]:
    at_minimum = sp.tanh(theta * symbol("magnetisation") + h)
    return {
        "theta_c": critical_theta().subs(t, sp.tanh(h)),
        "V": variance.derivation()["V"].subs(t, at_minimum),
    }


def _noise_formulas() -> dict[str, sp.Expr]:
    formulas = {"G_tilde": lss.derivation()["G_tilde"]}
    for suffix, model in (
        ("", likelihood.wigner),
        ("_iid", likelihood.iid),
        ("_lss", lss.derivation),
    ):
        rho = model()["rho"].subs(lss.G_tilde, formulas["G_tilde"])
        formulas[f"rho{suffix}"] = rho
        formulas[f"error{suffix}"] = error.derivation()["error"].subs(error.rho, rho)
    return formulas


def _numeric_keys(results: type[Results], *others: str) -> tuple[str, ...]:
    return tuple(key for key in results.LABELS if key not in others)


MODELS = {
    "field": Model(
        h,
        theta,
        (
            *_numeric_keys(FieldConstants, "transition", "regime", "theta"),
            "well_mean",
            "well_variance",
        ),
        lru_cache(maxsize=256)(FieldConstants),
        _field_formulas,
    ),
    "noise": Model(
        x,
        omega,
        _numeric_keys(NoiseConstants, "failed_assumptions"),
        lru_cache(maxsize=256)(
            lambda law, snr, digits: NoiseConstants(law, None, snr, False, digits)
        ),
        _noise_formulas,
    ),
}
