"""The law of √n·(mean spin − m) at low temperature, given that the mean spin is positive.

A symmetric field has wells at ±m. The drawn fields deepen one of them by about √n, so they, and
not the thermal motion, decide the sign. They also shift the well, and the two effects are correlated.
"""

from functools import cache

import sympy as sp

from derivations import variance
from derivations.curvature import curvature_term, h, theta
from derivations.notation import E
from derivations.steps import Derivation, Step, gaussian, show_zero

m = sp.Symbol("magnetisation", positive=True)
V = sp.Symbol("V", positive=True)
kappa = sp.Symbol("kappa", real=True)
z = sp.Symbol("z", real=True)


@cache
def derivation() -> Derivation:
    shift = theta * m
    advantage = sp.log(sp.cosh(shift + h)) - sp.log(sp.cosh(shift - h))
    # The advantage is odd in h, so its mean is zero and covariances with it are plain means.
    per_unit = variance.derivation()["shift"].diff(variance.Z) * sp.sqrt(variance.n / theta)
    per_unit = per_unit.subs(sp.Symbol("H_2", positive=True), curvature_term(2))
    slant = per_unit * E(sp.tanh(shift + h) * advantage) / sp.sqrt(E(advantage**2))
    # X = κ·D + an independent Gaussian, where D is the standardised advantage, taken where D > 0.
    d = sp.Symbol("D", real=True)
    exponent = z * kappa * d - d**2 / 2
    centre, _ = gaussian(exponent, d)
    beyond = sp.exp(exponent.subs(d, centre)) * sp.erfc((d - centre) / sp.sqrt(2))
    show_zero(beyond.diff(d) + 2 * sp.exp(exponent) / sp.sqrt(2 * sp.pi))
    half_line = beyond.subs(d, 0)
    mgf = sp.powsimp(sp.exp((V - kappa**2) * z**2 / 2) * half_line).replace(
        sp.exp, lambda e: sp.exp(sp.expand(e))
    )
    mean = mgf.diff(z).subs(z, 0)
    return Derivation(
        "The skew-normal limit at low temperature, given the sign of the mean spin",
        (
            Step(
                "advantage",
                "what one field adds to the depth of the well at +m over that at -m",
                sp.Symbol("Delta"),
                advantage,
                kind="definition",
            ),
            Step(
                "kappa",
                "the covariance of the well's shift with the standardised sum D of these",
                kappa,
                slant,
            ),
            Step(
                "mgf",
                "X is kappa D plus an independent Gaussian; complete the square over D > 0",
                E(sp.exp(z * sp.Symbol("X"))),
                mgf,
                source="in place of hlf (11)",
            ),
            Step("mean", "differentiate at z = 0", sp.Symbol("mu"), mean),
            Step(
                "variance",
                "and again",
                sp.Symbol("sigma") ** 2,
                mgf.diff(z, 2).subs(z, 0) - mean**2,
            ),
        ),
    )
