"""The constants of every noise, as formulas in integrals of its density p."""

from functools import cached_property
from typing import ClassVar, Literal, get_args

import sympy as sp

from derivations import error, likelihood, lss
from derivations.by_parts import DEFINITIONS, F, G, K
from derivations.ratio import P, omega
from derivations.steps import Derivation
from verify.errors import check_choice
from verify.numerics.pieces import x
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity
from verify.numerics.results import Results

NoiseClass = Literal["any", "regular"]

_CONDITIONS = {
    "any": "The limits need a smooth, positive, symmetric density with all moments.",
    "regular": "For every regular noise F ≥ 1, G ≥ 16F²/9 and G_tilde ≤ G.",
}


def integrand(name: sp.Symbol, density: sp.Expr) -> sp.Expr:
    """The integrand of F, G or K for this density, such as p′²/p for F."""
    ratios = {symbol: density.diff(x, order) / density for order, symbol in P.items() if order < 3}
    return DEFINITIONS[name].xreplace(ratios) * density


class GeneralNoise(Results):
    LABELS: ClassVar[dict[str, str]] = {
        "F": "F",
        "F_d": "F_d",
        "G": "G",
        "K": "K",
        "G_tilde": r"\tilde G",
        "rho": r"\rho",
        "rho_iid": r"\rho^*",
        "rho_lss": r"\tilde\rho",
        "error": r"\text{error}",
        "error_iid": r"\text{error}^*",
        "error_lss": r"\widetilde{\text{error}}",
    }

    def __init__(self, name: NoiseClass) -> None:
        super().__init__(DEFAULT_DIGITS)
        self.name = name
        self._note("noise", _CONDITIONS[name])

    def _integral(self, name: sp.Symbol, density: str = "p") -> Quantity:
        return self._formula(
            sp.Integral(integrand(name, sp.Function(density)(x)), (x, -sp.oo, sp.oo))
        )

    def _limit(self, key: str, model: Derivation) -> Quantity:
        self._note(key, f"For ω < {omega / model['strength']}. From there on it is infinite.")
        return self._formula(model["rho"])

    def _error(self, rho: str) -> Quantity:
        return self._formula(error.derivation()["error"].subs(error.rho, sp.Symbol(rho)))

    F = cached_property(lambda self: self._integral(F))
    F_d = cached_property(lambda self: self._integral(F, "p_d"))
    G = cached_property(lambda self: self._integral(G))
    K = cached_property(lambda self: self._integral(K))
    G_tilde = cached_property(lambda self: self._formula(lss.derivation()["G_tilde"]))
    rho = cached_property(lambda self: self._limit("rho", likelihood.wigner()))
    rho_iid = cached_property(lambda self: self._limit("rho_iid", likelihood.iid()))
    rho_lss = cached_property(lambda self: self._limit("rho_lss", lss.derivation()))
    error = cached_property(lambda self: self._error("rho"))
    error_iid = cached_property(lambda self: self._error("rho_iid"))
    error_lss = cached_property(lambda self: self._error("rho_lss"))


def noise_formulas(noises: NoiseClass = "any") -> GeneralNoise:
    """The formulas for every noise of a class, "any" or "regular", in integrals of its density p.

    >>> noise_formulas().F
    <integral(diff(p(x), x)**2/p(x), x, -oo, oo) (exact)>
    """
    check_choice("the class of noises", noises, get_args(NoiseClass))
    return GeneralNoise(noises)
