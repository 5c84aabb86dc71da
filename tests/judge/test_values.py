"""Sums, products, integrals, limits and means, against mpmath and closed forms."""

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import cos, exp, inf, log, mpf, pi, sin, sqrt, zeta

import verify
from helpers import agrees


def value(text, **options):
    """As the witness of a false claim shows it, and so after a second method has confirmed it."""
    return mpf(verify.check(f"{text} = -12345", digits=22, time=120, **options).witness.left)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(exp(-3000) 3000^k/k!, k, 0, inf)", lambda: 1),
        (
            "sum(1/k^2 + exp(-(k - 10^6)^2), k, 1, inf)",
            lambda: zeta(2) + mpmath.jtheta(3, 0, exp(-1)),
        ),
        ("sum(1/k^(101/100), k, 1, inf)", lambda: zeta(mpf(101) / 100)),
        ("sum(log(k)/k^2, k, 1, inf)", lambda: -zeta(2, derivative=1)),
        ("sum(1/(k log(k) log(log(k))), k, 3, inf)", lambda: inf),
        ("sum(1/k^2 - 1e-30/k, k, 1, inf)", lambda: -inf),
        (
            "sum(1/(1 + (k - 1/3)^2), k, -inf, inf)",
            lambda: pi * mpmath.sinh(2 * pi) / (mpmath.cosh(2 * pi) + 0.5),
        ),
        ("sum((-1)^k/sqrt(k), k, 1, inf)", lambda: -mpmath.altzeta(0.5)),
        ("sum(cos(k/100)/k, k, 1, inf)", lambda: -log(2 * sin(mpf(1) / 200))),
        ("sum(sin(k)^2/k^2, k, 1, inf)", lambda: (pi - 1) / 2),
        ("sum(sum(1/j, j, 1, k)/k^2, k, 1, inf)", lambda: 2 * zeta(3)),
        ("sum(1/sqrt(k), k, 1, 10^12)", lambda: zeta(0.5) - zeta(0.5, 10**12 + 1)),
        ("product(4k^2/(4k^2 - 1), k, 1, inf)", lambda: pi / 2),
        ("product(1 - 1/k, k, 2, inf)", lambda: 0),
        ("product(1 - 2^(-k), k, 1, inf)", lambda: mpmath.qp(0.5)),
        ("integral(cos(x)/(1 + x^2), x, -inf, inf)", lambda: pi / mpmath.e),
        ("integral(log(x)/sqrt(x), x, 1, 0)", lambda: 4),
        (
            "integral(exp(-(x - 10^9)^2)/(1 + 1/x^2), x, 1, inf)",
            lambda: sqrt(pi) * (1 - mpf(10) ** -18),
        ),
        ("limit(n! e^n/n^(n + 1/2), n, inf)", lambda: sqrt(2 * pi)),
        ("limit(sum(1/k, k, 1, n) - log(n), n, inf)", lambda: mpmath.euler),
        ("limit(log(log(n))/(10^9 + log(log(n))), n, inf)", lambda: 1),
        ("limit((tan(sin(x)) - sin(tan(x)))/x^7, x, 0)", lambda: mpf(1) / 30),
        ("coefficient(log(cosh(x)), x, 6)", lambda: mpf(1) / 45),
        ("at(diff(gamma(x), x, 2), x, 1)", lambda: mpmath.euler**2 + zeta(2)),
    ],
)
def test_value_matches_its_closed_form(text, expected):
    assert agrees(value(text), expected(), 20)


tenths = st.integers(1, 40).map(lambda n: (f"({n}/10)", n))


@given(tenths, tenths, st.integers(2, 4))
def test_series_matches_the_lerch_transcendent(shift, angle, order):
    found = value(f"sum(cos({angle[0]}*k)/(k + {shift[0]})^{order}, k, 0, inf)")
    with mpmath.workdps(30):
        expected = mpmath.lerchphi(mpmath.expj(mpf(angle[1]) / 10), order, mpf(shift[1]) / 10)
    assert agrees(found, expected.real, 20)


@given(tenths, tenths)
def test_mean_matches_quadrature(slope, sd):
    found = value(f"E[cos({slope[0]}*h)/(2 + h^2)]", field=f"normal(1, {sd[0]})")
    with mpmath.workdps(30):
        a, s = mpf(slope[1]) / 10, mpf(sd[1]) / 10
        edges = mpmath.linspace(1 - 13 * s, 1 + 13 * s, 40)
        expected = mpmath.quad(
            lambda h: cos(a * h) / (2 + h * h) * mpmath.npdf(h, 1, s),
            edges,
            method="gauss-legendre",
        )
    assert agrees(found, expected, 20)


def test_a_witness_shows_a_side_at_the_precision_that_tells_it_from_the_other():
    found = verify.check("sum((zeta(k) - 1)*(3/2)^k, k, 2, inf) = 5", time=120)
    assert float(found.witness.left) == pytest.approx(1.5 + 3 * float(mpmath.log(2)), rel=1e-9)


def test_a_tiny_side_is_not_taken_for_zero_in_a_pattern():
    assert verify.check("sum(1/k!, k, 30, inf) = 1/2").witness.pattern is None
