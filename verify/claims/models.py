"""The names that a claim may use in each model, the classes of laws, and the derived formulas."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import sympy as sp

from derivations import by_parts, error, likelihood, lss, variance
from derivations.curvature import critical_theta, h, theta
from derivations.ratio import P, omega
from derivations.tanh import t
from verify.claims.operators import BOUND, FIELD_FUNCTIONS, NOISE_FUNCTIONS, Density, operators
from verify.curie_weiss.constants import FieldConstants
from verify.formulas.vocabulary import Function, symbol
from verify.laws.law import Law
from verify.numerics.pieces import x
from verify.numerics.results import Results
from verify.spiked.constants import NoiseConstants


@dataclass(frozen=True)
class Model:
    control: sp.Symbol
    """θ or ω."""
    names: tuple[str, ...]
    controlled: tuple[str, ...]
    """The names that depend on the control."""
    abbreviations: Mapping[str, sp.Expr]
    functions: Mapping[str, Function]
    classes: Mapping[str, tuple[str, ...]]
    """For each class of laws, those that are tried, simplest first."""
    constants: Callable[[Law, sp.Expr | None, int], Results]
    formulas: Callable[[], Mapping[sp.Symbol, sp.Expr]]
    """The derived formulas, which hold for every law."""


@cache
def _field_formulas() -> dict[sp.Symbol, sp.Expr]:
    return {
        symbol("theta_c"): critical_theta().subs(t, sp.tanh(BOUND)),
        symbol("V"): variance.derivation()["V"].subs(
            t, sp.tanh(theta * symbol("magnetisation") + BOUND)
        ),
    }


@cache
def _noise_formulas() -> dict[sp.Symbol, sp.Expr]:
    formulas = {
        "G_tilde": lss.derivation()["G_tilde"],
        "F": by_parts.F,
        "G": by_parts.G,
        "F_d": likelihood.F_d,
    }
    for suffix, model in (
        ("", likelihood.wigner),
        ("_iid", likelihood.iid),
        ("_lss", lss.derivation),
    ):
        rho = model()["rho"].subs(lss.G_tilde, formulas["G_tilde"])
        formulas[f"rho{suffix}"] = rho
        formulas[f"error{suffix}"] = error.derivation()["error"].subs(error.rho, rho)
    return {symbol(name): formula for name, formula in formulas.items()}


_SYMMETRIC = (
    "two_point(1/2)",
    "two_point(1)",
    "flat(3)",
    "three_point(1, 1/2)",
    "three_point(3, 1/10)",
    "flat(4)",
    "normal(0, 1)",
)
_SKEWED = (
    "atoms(atanh(1/2): 1/3, -atanh(1/4): 2/3)",
    "atoms(-atanh(1/4): 2/5, atanh(1/8): 1/2, atanh(3/8): 1/10)",
)
_BIASED = (
    "atoms(4/5: 1/2, -1/5: 1/2)",
    "constant(1/2)",
    "atoms(2: 1/3, -1: 2/3)",
    "normal(1/2, 1)",
)
# Smooth, positive, symmetric and of unit variance, as the spiked paper assumes.
_REGULAR = ("normal(0, 1)", "sech", "bimodal(4/5, 3/5)")
_IRREGULAR = (
    "normal(0, 2)",
    "logistic",
    "student_t(7)",
    "exp(-x^4)",
    "exp(-(x - 1)^2)*(2 + tanh(x))",
)

_AT_THETA = ("magnetisation", "V", "well_mean", "well_variance", "stationary_points")
_AT_SNR = ("rho", "rho_iid", "rho_lss", "error", "error_iid", "error_lss")

FIELD = Model(
    theta,
    ("theta_c", "tau", "curvature", "V_tau", "theta_transition", *_AT_THETA),
    _AT_THETA,
    {},
    operators(h, FIELD_FUNCTIONS),
    {
        "symmetric": _SYMMETRIC,
        "centred": (*_SYMMETRIC[:3], *_SKEWED, *_SYMMETRIC[3:]),
        "biased": _BIASED,
        "any": (*_SYMMETRIC[:2], *_BIASED[:3], *_SKEWED, *_SYMMETRIC[2:], *_BIASED[3:]),
    },
    lru_cache(maxsize=1024)(FieldConstants),
    _field_formulas,
)
NOISE = Model(
    omega,
    ("F", "F_d", "G", "G_tilde", *_AT_SNR),
    _AT_SNR,
    {
        "p": Density(0, x),
        **{f"p_{s}": Density(s, x) for s in P},
        **{f"P_{s}": Density(s, x) / Density(0, x) for s in P},
    },
    operators(x, NOISE_FUNCTIONS) | {"density": Function(lambda point: Density(0, point))},
    {"regular": _REGULAR, "any": (*_REGULAR, *_IRREGULAR)},
    lru_cache(maxsize=1024)(lambda law, snr, digits: NoiseConstants(law, None, snr, False, digits)),
    _noise_formulas,
)
