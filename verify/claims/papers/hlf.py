"""He, Liu and Fan, Hidden Clique Inference in Random Ising Model I, with its supplement."""

from functools import partial

from verify.claims.claim import Claim

_SYMMETRIC = (
    "two_point(1/2)",
    "two_point(atanh(1/sqrt(3)))",
    "three_point(1, 1/2)",
    "flat(4)",
    "normal(0, 1)",
    "uniform(-1, 1)",
    "cauchy(0, 1/2)",
)
_BIASED = (
    "atoms(4/5: 1/2, -1/5: 1/2)",
    "constant(1/2)",
    "atoms(1/5: 1/2, 1: 1/2)",
    "normal(1/2, 1)",
)

_about_field = partial(Claim, model="field", laws=_SYMMETRIC)
_at_critical_point = partial(_about_field, when={"transition": "continuous"})

_BRACKET = "E[(1 + tanh(h)) sum(k!/2^k * stirling2(2τ - 1, k) (tanh(h) - 1)^k, k, 0, 2τ - 1)]"
_MOMENTS = "Var[tanh(h)] E[sech^2(h)]^(4τ - 2)"
_RIGHT_V_TAU = f"V_tau = (2τ - 1)!^2 {_MOMENTS} / (2^(2τ - 1) {_BRACKET})^2"
_SHIFTED = "θ*magnetisation + h"

CLAIMS = (
    _about_field(
        "hlf/sec-3-theta-c",
        "The critical inverse temperature",
        "theta_c = 1/E[sech^2(h)]",
    ),
    _about_field(
        "hlf/thm-5.1-variance",
        "The variance V at high temperature",
        "V = (1 - θ E[sech^2(h)]^2) / (1 - θ E[sech^2(h)])^2",
        assume=("θ < theta_c",),
        when={"regime": "high"},
    ),
    _about_field(
        "hlf/cor-5.1.1-variance",
        "The variance V at the minimiser, for a field that is not centred",
        f"V = (1 - θ E[sech^2({_SHIFTED})]^2 - E[tanh({_SHIFTED})]^2) / (1 - θ E[sech^2({_SHIFTED})])^2",
        laws=_BIASED,
    ),
    _at_critical_point(
        "hlf/eq-13",
        "The variance V(τ) in the critical limit law",
        f"V_tau = (2τ)!^2 {_MOMENTS} / {_BRACKET}^2",
        correction=_RIGHT_V_TAU,
    ),
    _at_critical_point(
        "hlf/alg-3-variance",
        "V(τ) in the threshold of the test at the critical temperature",
        f"V_tau = (2τ)!^2 {_MOMENTS} / (2^(2τ - 1) {_BRACKET}^2)",
        correction=_RIGHT_V_TAU,
    ),
    _at_critical_point(
        "hlf/eq-90-variance",
        "V(τ) as the proof reaches it, through the curvature",
        f"V_tau = (2τ)!^2 theta_c^(2τ) {_MOMENTS} / curvature^2",
        correction="V_tau = (2τ - 1)!^2 theta_c^(2 - 2τ) Var[tanh(h)] / curvature^2",
    ),
    _about_field(
        "hlf/eq-90-stirling",
        "The curvature as a sum over Stirling numbers",
        f"curvature = theta_c^τ {_BRACKET}",
        correction=f"curvature = theta_c^τ 2^(2τ - 1) {_BRACKET}",
    ),
    Claim(
        "hlf/eq-65",
        "The second moment of the critical limit law, given its V(τ)",
        "integral(x^(2τ) exp(-x^(4τ - 2)/(2v)), x, -inf, inf)"
        " / integral(x^(2τ - 2) exp(-x^(4τ - 2)/(2v)), x, -inf, inf)"
        " = (2v)^(1/(2τ - 1)) gamma((2τ + 1)/(4τ - 2)) / sqrt(π)",
        assume=("τ >= 2", "v > 0"),
        integers=("tau",),
    ),
)
