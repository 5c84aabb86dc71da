import mpmath
import pytest
import sympy as sp

import verify
from derivations import laplace
from helpers import agrees
from verify import InputError, Undecided, laplace_integral, parse
from verify.numerics.cells import Cell


def value(text):
    return parse(text).evalf(80)


@pytest.mark.parametrize("n", ["1", "1e3", "1e30"])
@pytest.mark.parametrize(
    ("phase", "options", "expected"),
    [
        ("(x - 1e6)^20", {}, "log(2gamma(1.05)) - log(n)/20"),
        ("|x - 1/3| + 2", {}, "log(2/n) - 2n"),
        ("min((x - 50)^2, (x + 50)^2 + 1/n)", {}, "log(sqrt(pi/n)*(1 + exp(-1)))"),
        ("x", {"over": (0, "inf"), "amplitude": "x^(-1/2)"}, "log(pi/n)/2"),
        ("x^2", {"amplitude": "x^6"}, "log(15sqrt(pi)/8) - 7log(n)/2"),
        ("(x - 1e-8)^2", {"amplitude": "x"}, "log(1e-8*sqrt(pi/n))"),
        ("log(cosh(x))", {"amplitude": "tanh(x)", "over": (0, "inf")}, "-log(n)"),
    ],
)
def test_integral_matches_its_closed_form(phase, options, expected, n):
    truth = parse(expected, {"n": parse(n)}).evalf(80)
    found = laplace_integral(phase, n, digits=30, **options)
    if truth == 0:
        assert "zero to within" in found.undecided["log_value"]
    else:
        assert agrees(found.log_value, truth, 30)


def test_three_hundred_digits_match_a_bessel_function():
    with mpmath.workdps(320):
        expected = mpmath.log(2 * mpmath.besselk(0, 10**6))
        assert agrees(laplace_integral("cosh(x)", 10**6, digits=300).log_value, expected, 300)


def test_negative_integral_has_a_sign_and_a_cancelling_one_is_undecided():
    negative = laplace_integral("x^2", 10, amplitude="x - 1")
    assert negative.sign == -1
    assert agrees(negative.log_value, mpmath.log(mpmath.pi / 10) / 2, 15)
    with pytest.raises(Undecided, match="may be zero"):
        _ = laplace_integral("x^2", 10, amplitude="x").log_value


@pytest.mark.parametrize(
    ("phase", "over"),
    [
        ("x^3", None),
        ("1 - exp(-x^2)", None),
        ("log(1 + x^2)/4", None),
        ("log(x)", (0, 1)),
        ("-1/x", (0, 1)),
        ("x^2 - y^2", None),
        ("(x - y)^2", None),
    ],
)
def test_divergent_integral_is_bad_input(phase, over):
    with pytest.raises(InputError, match="diverges"):
        _ = laplace_integral(phase, 2, over=over).log_value


def test_minima_are_listed_with_their_order_and_kind():
    found = laplace_integral("min(x^4, |x - 2|)*(4 - x)", 10, over=(-1, 4))
    described = {(float(m["x"]), m["order"], m["kind"]) for m in found.minima}
    assert described == {(0, 4, "interior"), (2, 1, "kink"), (4, 1, "end")}


def test_series_for_the_gamma_function_is_stirlings():
    rows = laplace_integral("x - log(x)", 100, over=(0, "inf"), order=4).series
    leading = mpmath.sqrt(2 * mpmath.pi / 100)
    for k, coefficient in enumerate(["1", "1/12", "1/288", "-139/51840", "-571/2488320"]):
        assert agrees(rows[k]["term"], leading * mpmath.mpmathify(coefficient) / 100**k, 15)


@pytest.mark.parametrize(
    ("phase", "options", "gain"),
    [
        ("x^2/2 - log(cosh(x))", {}, 1e-3),
        ("x + x^3", {"over": (0, 1), "amplitude": "cos(x) + x"}, 1e-6),
        ("(x^2 - 1)^2", {"amplitude": "exp(x)"}, 1e-6),
    ],
)
def test_each_term_of_the_series_gains_a_power_of_n(phase, options, gain):
    errors = [
        abs(float(r["relative error"]))
        for r in laplace_integral(phase, 1e8, order=3, **options).series
    ]
    assert len(errors) == 4
    assert errors[3] < errors[0] * gain**3


@pytest.mark.parametrize(
    ("phase", "options", "expected"),
    [
        ("(x - 7)^2 + (x - 7)*y + y^2", {}, "log(2pi/sqrt(3)) - log(1e12)"),
        ("x^4 + y^2", {"amplitude": "y^2"}, "log(gamma(5/4)*sqrt(pi)) - 7log(1e12)/4"),
        ("x + y^2", {"over": [(0, 1), (0, "inf")]}, "log(sqrt(pi)/2) - 3log(1e12)/2"),
    ],
)
def test_double_integral_matches_its_closed_form(phase, options, expected):
    assert agrees(
        laplace_integral(phase, 1e12, digits=20, **options).log_value, value(expected), 20
    )


def test_first_multivariate_correction_matches_the_integral():
    x, y = sp.symbols("x y", real=True)
    phase = x**2 + x * y + y**2 + x**2 * y + y**3 / 3 + 2 * x**4 + y**4
    n = 10**8
    log_value = laplace_integral(phase, n, digits=22).log_value.value
    measured = n * (log_value - mpmath.log(2 * mpmath.pi / (n * mpmath.sqrt(3))))
    assert agrees(measured, laplace.first_correction(phase, [x, y], [0, 0]).evalf(), 6)


def test_a_value_that_mpmath_contradicts_is_undecided(monkeypatch):
    found = laplace_integral("x^2/2 - log(cosh(x))", 1000)
    assert (found.log_value.evidence, found.second_route) == (
        "certified",
        "mpmath agrees to 15 digits",
    )
    terms = Cell.terms
    monkeypatch.setattr(
        Cell, "terms", lambda *given: [[term * (1 + 2.0**-40) for term in terms(*given)[0]]]
    )
    with pytest.raises(verify.Undecided, match="disagree"):
        _ = laplace_integral("x^2/2 - log(cosh(x))", 1001).log_value
