"""The word certified is only as good as these bounds, so each is tried against values found otherwise."""

import random

import mpmath
import pytest
from flint import arb

import verify
from helpers import agrees
from verify.curie_weiss.response import Response
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.laws.tanh_kernels import LogCoshChange, Monomial, TanhProducts

DENSITIES = {
    "normal(1/2, 2)": lambda h: mpmath.npdf(h, 0.5, 2),
    "laplace(-1, 3)": lambda h: mpmath.exp(-abs(h + 1) / 3) / 6,
    "logistic(0, 1/4)": lambda h: mpmath.sech(2 * h) ** 2,
    "cauchy(2, 5)": lambda h: 5 / (mpmath.pi * (25 + (h - 2) ** 2)),
    "sech": lambda h: mpmath.sech(mpmath.pi * h / 2) / 2,
    "student_t(3)": lambda h: 6 * mpmath.sqrt(3) / (mpmath.pi * (3 + h * h) ** 2),
    "uniform(-1, 8)": lambda h: mpmath.mpf(-1 < h < 8) / 9,
    "exp(-x^4)": lambda h: mpmath.exp(-(h**4)) / (2 * mpmath.gamma(1.25)),
    "(x + 1)^4*exp(-x) on [-1, inf]": lambda h: (h > -1) * (h + 1) ** 4 * mpmath.exp(-h - 1) / 24,
    "bimodal(2, 1/2)": lambda h: (mpmath.npdf(h, 2, 0.5) + mpmath.npdf(h, -2, 0.5)) / 2,
}
BREAKPOINTS = [-mpmath.inf, -20, -6, -1, 2, 8, 20, mpmath.inf]
"""For quadrature. They include the kinks and jumps of the densities, at −1 and 8."""
NO_TABULATED_VARIANCE = ("cauchy(2, 5)", "exp(-x^4)", "(x + 1)^4*exp(-x) on [-1, inf]")
MONOMIALS = [
    Monomial(1, 0, 0),
    Monomial(0, 1, 0),
    Monomial(0, 0, 1),
    Monomial(0, 0, 2),
    Monomial(1, 1, 3),
]


def kernels(h, y):
    """The values of MONOMIALS, written out."""
    t = mpmath.tanh(h + y)
    return [1 - t, 1 + t, t, t * t, (1 - t * t) * t**3]


@pytest.mark.parametrize("law", DENSITIES)
def test_the_ball_holds_the_mean_even_when_few_bits_are_asked_for(law):
    """With few bits the neglected tails and the errors of the rules are most of the radius."""
    y, means = 1.5, verify.as_law(law).means
    functions = [lambda h, k=k: kernels(h, y)[k] for k in range(5)]
    functions.append(lambda h: mpmath.log(mpmath.cosh(y) + mpmath.tanh(h) * mpmath.sinh(y)))
    with mpmath.workdps(25):
        true = [
            mpmath.quad(lambda h, f=f: f(h) * DENSITIES[law](h), BREAKPOINTS) for f in functions
        ]
    for bits in (1, 6, 20, 50):
        with working_precision(100):
            found = means(TanhProducts(arb(y), MONOMIALS), bits) + means(
                LogCoshChange(arb(y)), bits
            )
            assert all(ball.contains(arb(value)) for ball, value in zip(found, true, strict=True))
            assert all(ball.rad() < 2.0**-bits for ball in found)


def test_bounds_on_the_kernels_hold_off_the_real_line():
    rng = random.Random(0)
    for _ in range(1000):
        low, height = rng.uniform(-2, 6), 10 ** rng.uniform(-1, 1.5)
        z = complex(
            low + rng.choice((0, rng.expovariate(1))), height * rng.choice((1, rng.random()))
        )
        bounds = TanhProducts(arb(0), MONOMIALS).bounds(
            Interval(arb(low), arb(z.real)), arb(height)
        )
        assert not any(
            arb(abs(value)) > bound
            for value, bound in zip(kernels(mpmath.mpc(z), 0), bounds, strict=True)
        )


@pytest.mark.parametrize(
    "law",
    [
        *DENSITIES,
        "normal(0, 300)",
        "uniform(-500, 500)",
        "laplace(0, 90)",
        "cauchy(0, 70)",
        "exp(-(x/80)^4)",
    ],
)
def test_taylor_coefficients_stay_within_their_bound(law):
    rng, response = random.Random(0), Response(verify.as_law(law), 200, is_centred=False)
    with working_precision(response.precision):
        for _ in range(6):
            start, width = (10 ** rng.uniform(-1, 3) for _ in range(2))
            cell = Interval(arb(start), arb(start + width))
            coefficients = response.taylor(arb(start + width * rng.choice((0, rng.random()))), 13)
            assert not any(
                abs(coefficients[k]) > response.remainder(cell, k) for k in (1, 2, 5, 12)
            )


@pytest.mark.parametrize(
    "law", [*DENSITIES, "two_point(1)", "flat(4)", "atoms(-1: 2/5, 11/10: 3/5)"]
)
def test_named_and_typed_laws_are_exact_or_certified(law):
    for results in (verify.field_constants(law, 5), verify.noise_constants(law, "0.01")):
        labels = {
            entry.evidence
            for entry in results.entries().values()
            if isinstance(entry, verify.Quantity)
        }
        assert labels in ({"exact"}, {"certified"}, {"exact", "certified"})
        assert not results.undecided


def test_a_typed_density_gives_the_same_digits_as_the_named_one():
    named, typed = "bimodal(1, 1/2)", "exp(-2(x - 1)^2) + exp(-2(x + 1)^2)"
    for constants, keys in (
        (
            lambda law: verify.field_constants(law, 3, digits=30),
            ("theta_c", "theta_transition", "magnetisation", "V"),
        ),
        (lambda law: verify.noise_constants(law, digits=30), ("F", "G", "G_tilde")),
    ):
        sure, other = (constants(law).entries(keys).values() for law in (named, typed))
        assert [q.text for q in sure] == [q.text for q in other]
        assert {q.evidence for q in (*sure, *other)} == {"certified"}


def test_a_curvature_keeps_its_digits_when_its_closed_form_cancels():
    a = mpmath.mpf(10) ** 6
    assert agrees(
        verify.field_constants("uniform(-1e6, 1e6)").curvature, 2 * a / mpmath.cosh(a) ** 2, 15
    )


@pytest.mark.parametrize("law", [law for law in DENSITIES if law not in NO_TABULATED_VARIANCE])
def test_tabulated_variances_match_quadrature(law):
    with mpmath.workdps(25):
        mean, square = (
            mpmath.quad(lambda h, k=k: h**k * DENSITIES[law](h), BREAKPOINTS) for k in (1, 2)
        )
    assert agrees(
        mpmath.mpf(verify.as_law(law).closed_variance.value.evalf(30)), square - mean**2, 18
    )
