"""Each derived limit, recovered to 10 digits from exact finite-size values alone."""

import mpmath
import pytest
import sympy as sp

from derivations import critical, kernel
from derivations.curvature import tau, theta
from derivations.notation import E, Var
from derivations.tanh import t
from helpers import agrees
from verify import extrapolate, field_constants, finite_clique, finite_field

LARGE = [10 ** (14 + 2 * k) for k in range(6)]


def recovered(sizes, values, power):
    limit = extrapolate(sizes, values, power=power)
    assert limit.error < 1e-10 * abs(limit.value)
    return limit


@pytest.mark.parametrize(
    ("law", "theta"), [("two_point(1/2)", 1), ("atoms(0.8: 1/2, -0.2: 1/2)", 0.7)]
)
def test_scaled_variance_tends_to_v_in_the_high_and_polarised_regimes(law, theta):
    values = [n * finite_field(law, theta, n).variance.value for n in LARGE]
    assert agrees(recovered(LARGE, values, 1), field_constants(law, theta).V.value, 11)


@pytest.mark.slow
@pytest.mark.parametrize(("law", "flatness"), [("two_point(1/2)", 2), ("flat(3)", 3)])
def test_scaled_critical_second_moment_tends_to_the_derived_limit(law, flatness):
    sizes = [10**k for k in range(22, 31)]
    power = sp.Rational(1, 2 * flatness - 1)
    values = [
        mpmath.root(n, power.q) * finite_field(law, "critical", n).second_moment.value
        for n in sizes
    ]
    given = {tau: flatness, critical.v: field_constants(law).V_tau.exact}
    assert agrees(
        recovered(sizes, values, None),
        critical.derivation()["second-moment"].subs(given).evalf(20),
        11,
    )


@pytest.mark.slow
def test_low_temperature_limit_is_skew_normal_under_the_joint_law_only():
    constants = field_constants("two_point(1/2)", "1.4", digits=30)
    joint = [finite_field("two_point(1/2)", "1.4", n, sign="joint", digits=24) for n in LARGE]
    means = [
        mpmath.sqrt(n) * (f.mean.value - constants.magnetisation.value)
        for f, n in zip(joint, LARGE, strict=True)
    ]
    variances = [n * f.variance.value for f, n in zip(joint, LARGE, strict=True)]
    assert agrees(recovered(LARGE, means, "1/2"), constants.well_mean.value, 11)
    assert agrees(recovered(LARGE, variances, "1/2"), constants.well_variance.value, 11)
    per_field = finite_field("two_point(1/2)", "1.4", 10**24, sign="per-field")
    assert agrees(10**24 * per_field.variance.value, constants.V.value, 11)


def test_overlap_kernel_tends_to_the_derived_limit():
    sizes = list(range(40, 281, 16))
    values = [
        finite_clique("two_point(1)", "1/2", 2 * k, k, digits=40).kernel(k // 2) for k in sizes
    ]
    at = {
        theta: sp.S.Half,
        kernel.overlap: sp.S.Half,
        Var(t): sp.tanh(1) ** 2,
        E(1 - t**2): sp.sech(1) ** 2,
    }
    assert agrees(recovered(sizes, values, 1), kernel.derivation()["limit"].subs(at).evalf(20), 11)
