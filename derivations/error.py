"""The least sum of type I and type II errors between N(−ρ, 2ρ) and N(ρ, 2ρ)."""

from functools import cache

import sympy as sp

from derivations.steps import Derivation, Step, gaussian, show_zero

rho = sp.Symbol("rho", positive=True)


@cache
def derivation() -> Derivation:
    y, c = sp.symbols("y c", real=True)
    null_mean, variance = -rho, 2 * rho
    # Le Cam's third lemma: the alternative is the null tilted by exp(y).
    exponent = y - (y - null_mean) ** 2 / (2 * variance)
    shifted_mean = sp.expand(gaussian(exponent, y)[0])

    def beyond(distance: sp.Expr) -> sp.Expr:
        return sp.erfc(distance / sp.sqrt(2 * variance)) / 2

    show_zero(beyond(y).diff(y) + sp.exp(-(y**2) / (2 * variance)) / sp.sqrt(2 * sp.pi * variance))
    total = beyond(c - null_mean) + beyond(shifted_mean - c)
    crossing = sp.expand((c - null_mean) ** 2 - (c - shifted_mean) ** 2)
    best = -crossing.subs(c, 0) / crossing.diff(c)
    return Derivation(
        "The limiting error of a test whose log likelihood ratio is N(-rho, 2 rho)",
        (
            Step(
                "alternative",
                "by Le Cam's third lemma, tilt the null law by exp(log L)",
                sp.Symbol("mu_1"),
                shifted_mean,
                source="cll Remark 2.4",
            ),
            Step("total", "reject above c, and add both errors", sp.Function("err")(c), total),
            Step("threshold", "the sum is least where the two densities cross", c, best),
            Step(
                "error",
                "at that threshold",
                sp.Symbol("error"),
                total.subs(c, best),
                source="cll Corollary 2.5",
            ),
        ),
    )
