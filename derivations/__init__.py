"""Symbolic derivations, each from a model's definition. SymPy only: no floats and no I/O."""

from collections.abc import Callable

from derivations import (
    bimodal,
    by_parts,
    critical,
    curvature,
    cycles,
    error,
    kernel,
    laplace,
    likelihood,
    lss,
    rates,
    ratio,
    skew,
    tanh,
    variance,
)
from derivations.steps import Derivation, Step

DERIVATIONS: dict[str, Callable[[], Derivation]] = {
    "tanh": tanh.derivation,
    "curvature": curvature.derivation,
    "variance": variance.derivation,
    "critical": critical.derivation,
    "skew-normal": skew.derivation,
    "kernel": kernel.derivation,
    "rates": rates.derivation,
    "laplace": laplace.derivation,
    "laplace-multivariate": laplace.multivariate,
    "ratio": ratio.derivation,
    "by-parts": by_parts.derivation,
    "bimodal": bimodal.derivation,
    "cycles": cycles.derivation,
    "rho": likelihood.wigner,
    "rho-iid": likelihood.iid,
    "lss": lss.derivation,
    "lss-statistic": lss.statistic,
    "error": error.derivation,
}

__all__ = ["DERIVATIONS", "Derivation", "Step"]
