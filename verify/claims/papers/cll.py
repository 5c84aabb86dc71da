"""Chung, Lee and Lee, Asymptotic Normality of Log Likelihood Ratio and Fundamental Limit of the
Weak Detection for Spiked Wigner Matrices, in the text dated 2 September 2022."""

from functools import partial

from verify.claims.claim import Claim

# Each is smooth, positive, symmetric and of unit variance, as the paper assumes.
_REGULAR = ("normal(0, 1)", "sech", "bimodal(4/5, 3/5)", "logistic(0, sqrt(3)/pi)")

_about_noise = partial(Claim, model="noise", laws=_REGULAR)
_about_sech = partial(_about_noise, laws=("sech",))

_SECH_LSS_ERROR = "erfc(sqrt(-log(1 - π^2 ω/8) + π^2 ω/8)/4)"


def _g_tilde(denominator: str) -> str:
    integral = f"integral(p_1^2 p_2/{denominator}, x, -inf, inf)"
    return f"G_tilde = {integral}^2 / (3/2 * {integral} - F^2)"


CLAIMS = (
    _about_noise(
        "cll/eq-6",
        "The limit ρ for spiked Wigner matrices",
        "rho = -(log(1 - ω F) + ω*(F - 2F_d) + ω^2/4 * (2F^2 - G))/4",
        assume=("ω F < 1",),
    ),
    _about_noise(
        "cll/eq-9-G-tilde",
        "The constant that takes the place of G in the spectral test",
        _g_tilde("p"),
        correction=_g_tilde("p^2"),
    ),
    _about_noise(
        "cll/eq-12",
        "The limit ρ* for spiked IID matrices",
        "rho_iid = -(log(1 - 2ω F) + ω^2/2 * (2F^2 - G))/4",
        assume=("2ω F < 1",),
    ),
    _about_sech("cll/sec-3-F", "F for the sech density", "F = π^2/8"),
    _about_sech("cll/sec-3-G", "G for the sech density", "G = π^4/4", correction="G = π^4/32"),
    _about_sech(
        "cll/eq-14",
        "The limiting error of the likelihood ratio test with sech noise",
        "error = erfc(sqrt(-log(1 - π^2 ω/8) + π^2 ω/8 + 7π^4 ω^2/128)/4)",
        assume=("ω < 8/π^2",),
        correction=f"error = {_SECH_LSS_ERROR}",
    ),
    _about_sech(
        "cll/eq-17",
        "The limiting error of the spectral test with sech noise",
        f"error_lss = {_SECH_LSS_ERROR}",
        assume=("ω < 8/π^2",),
    ),
)
