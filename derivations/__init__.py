"""Symbolic derivations, each from a model's definition. SymPy only: no floats and no I/O."""

from collections.abc import Callable

from derivations import (
    by_parts,
    critical,
    curvature,
    cycles,
    error,
    likelihood,
    lss,
    ratio,
    tanh,
    variance,
)
from derivations.steps import Derivation, Step

DERIVATIONS: dict[str, Callable[[], Derivation]] = {
    "tanh": tanh.derivation,
    "curvature": curvature.derivation,
    "variance": variance.derivation,
    "critical": critical.derivation,
    "ratio": ratio.derivation,
    "by-parts": by_parts.derivation,
    "cycles": cycles.derivation,
    "rho": likelihood.wigner,
    "rho-iid": likelihood.iid,
    "lss": lss.derivation,
    "error": error.derivation,
}

__all__ = ["DERIVATIONS", "Derivation", "Step"]
