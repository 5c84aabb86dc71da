"""The limit law of the rescaled mean spin, in each regime."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sympy as sp
from scipy import stats

from derivations import critical
from derivations.curvature import tau
from verify.curie_weiss.constants import FieldConstants
from verify.errors import InputError, Undecided
from verify.numerics.floats import Floats


@dataclass(frozen=True)
class LimitLaw:
    """The law of n^power·(m − centre), where m is the mean spin, or its size if `is_folded`."""

    name: str
    power: sp.Rational
    centre: float
    density: Callable[[Floats], Floats]
    is_folded: bool = False


def limit_law(constants: FieldConstants) -> LimitLaw:
    if constants.magnetisation is None:
        raise InputError("theta must be a number or 'critical'")
    centre, is_low = float(constants.magnetisation), constants.regime == "low"
    if constants.regime == "critical" and constants.V_tau and constants.tau:
        given = {tau: constants.tau, critical.v: float(constants.V_tau)}
        even = sp.lambdify(critical.X, critical.derivation()["density"].subs(given))
        power = sp.Rational(1, 4 * constants.tau - 2)
        return LimitLaw(f"critical (τ = {constants.tau})", power, centre, lambda x: even(np.abs(x)))
    if constants.V is None or (is_low and not constants.law.is_symmetric):
        raise Undecided("no limit law is derived for this field at this θ")
    spread = float(constants.V) ** 0.5
    if not is_low or constants.well_mean is None:
        return LimitLaw("Gaussian", sp.S.Half, centre, stats.norm(0, spread).pdf, is_low)
    # The derived generating function is that of the skew-normal law with this scale and mean.
    slant = float(constants.well_mean) * np.sqrt(np.pi / 2) / spread
    shape = slant / np.sqrt(max(1 - slant**2, 1e-16))
    return LimitLaw("skew-normal", sp.S.Half, centre, stats.skewnorm(shape, 0, spread).pdf, True)
