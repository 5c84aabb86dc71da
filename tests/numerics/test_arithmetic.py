"""Results as Python numbers."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb

import verify
from helpers import agrees
from verify.numerics.quantity import settle, with_error


@pytest.fixture(scope="module")
def theta_c():
    return verify.field_constants("normal").theta_c


def true_theta_c():
    return 1 / mpmath.quad(
        lambda h: mpmath.npdf(h) / mpmath.cosh(h) ** 2, mpmath.linspace(-12, 12, 9)
    )


def test_arithmetic_keeps_a_closed_form():
    noise = verify.noise_constants("sech")
    assert (noise.G / noise.F**2).exact == 2
    assert (1 - 0.5 * noise.F).exact == 1 - sp.pi**2 / 16
    assert abs(-noise.F) == noise.F


def test_arithmetic_shows_only_the_digits_that_survive(theta_c):
    gap = theta_c - 1.65096
    assert 6 <= len(gap.text.partition("e")[0]) - 1 <= 10
    assert agrees(mpmath.mpf(gap.text), true_theta_c() - mpmath.mpf("1.65096"), 6)
    assert abs(theta_c - theta_c) < 1e-13
    assert (theta_c - theta_c).error is not None


def test_results_compare_and_hash_as_numbers(theta_c):
    assert 1.65 < theta_c < Fraction(5, 3) < math.inf
    assert theta_c == pytest.approx(float(true_theta_c()), rel=1e-14)
    assert float(true_theta_c()) == pytest.approx(theta_c, rel=1e-14)
    assert theta_c != pytest.approx(1.66)
    assert verify.noise_constants("normal").G == 2
    assert {verify.noise_constants("normal").F: "found"}[1] == "found"
    assert not verify.field_constants("normal", 1).magnetisation


def test_format_specs_never_show_a_digit_that_is_not_known(theta_c):
    assert f"{theta_c:.3f} {theta_c:8.2e} {theta_c:>18}" == f"1.651 1.65e+00   {theta_c.text}"
    assert f"{verify.noise_constants('sech').F:.30f}" == mpmath.nstr(mpmath.pi**2 / 8, 31)
    with pytest.raises(verify.Undecided, match="15 digits"):
        format(theta_c, ".20f")


def test_numpy_sees_floats(theta_c):
    assert np.array([theta_c, theta_c]).dtype == float
    assert np.sqrt(theta_c) == math.sqrt(theta_c)
    assert (theta_c * np.ones(2)).tolist() == [float(theta_c)] * 2


def test_bad_arithmetic_raises_pythons_own_errors(theta_c):
    with pytest.raises(ZeroDivisionError):
        _ = theta_c / 0
    with pytest.raises(ValueError, match="not a real number"):
        _ = (-theta_c) ** 0.5
    with pytest.raises(TypeError):
        _ = theta_c + "1"


def test_a_result_can_be_passed_back_in():
    critical = verify.field_constants("two_point(1/2)").theta_c
    assert verify.field_constants("two_point(1/2)", critical).regime == "critical"


def test_formats_neither_pad_with_digits_nor_round_twice():
    one = verify.noise_constants("normal").F
    assert float(f"{one / 10**6:024}") == 1e-6
    assert f"{one:+}".startswith("+1.0")
    assert (f"{one * 7 / 20:.1f}", round(one * 107 / 40, 2)) == ("0.4", 2.68)


def test_digits_lost_to_cancellation_do_not_come_back():
    rest = verify.laplace_integral("x^2 + 1", 10**15).log_value + 10**15
    assert abs(float(rest) - math.log(math.pi / 1e15) / 2) <= rest.error
    with pytest.raises(verify.Undecided):
        f"{rest + 1:.3f}"


def test_an_estimate_is_formatted_no_further_than_it_is_shown():
    estimate = verify.finite_field("normal", 1, 50).second_moment
    assert f"{estimate:.4f}" == estimate.text
    with pytest.raises(verify.Undecided):
        round(estimate, 8)


@pytest.mark.parametrize("spec", ["_.3f", "#.3g", "_>12.2f", "#<12.2e", ".>16f"])
def test_float_format_specs_give_the_same_text_as_for_a_float(spec):
    large = 1000 * verify.field_constants("two_point(1)").theta_c
    assert format(large, spec) == format(1000 * math.cosh(1) ** 2, spec)
    assert format(large - large, spec) == format(0.0, spec)


def test_results_are_equal_as_far_as_they_are_known():
    short, long = (verify.field_constants("normal", digits=n).theta_c for n in (15, 30))
    assert short == long == short / 3 * 3
    assert long - short == 0
    assert long < long + sp.Rational(1, 10**25)
    assert divmod(7, short)[0] == 4
    assert "1.65" in repr(pytest.approx(short))


def test_a_rounded_result_is_not_equal_to_all_that_rounds_alike():
    rough = verify.field_constants("normal", digits=3).theta_c
    assert (rough * 1000 == 2400, rough * 1 < 2, str(-rough)) == (False, True, "-1.65")
    assert verify.field_constants("normal(0, 0.03)", digits=4).theta_c > 1
    assert f"{rough:_}" == "1.65"


def test_an_estimate_is_not_rounded_beyond_its_error():
    rough, fine = (verify.field_constants("normal", digits=d).theta_c for d in (15, 50))
    with pytest.raises(verify.Undecided):
        round((rough - fine) * 10**28)


def test_an_exact_value_beside_a_tie_rounds_to_its_own_side():
    tiny = 1 / verify.field_constants("two_point(100)").theta_c
    assert (round(tiny + 0.5), round(1.5 - tiny), round(tiny * 0 + 0.5)) == (1, 1, 0)


def test_a_value_that_may_lie_on_either_side_of_a_tie_is_rounded_to_neither():
    eighth = settle(lambda bits: arb(1) / 8 + arb(0, 2.0**-bits), 15, "certified")
    assert [format(eighth, spec) for spec in (".2f", ".0%", ".1f")] == ["0.125", "12.5%", "0.1"]
    assert round(eighth, 1) == 0.1
    with pytest.raises(verify.Undecided, match="tie"):
        round(eighth, 2)


def test_an_extrapolated_value_within_its_error_of_a_tie_is_rounded_to_neither():
    sizes = [10, 20, 40, 80, 160, 320]
    values = [0.349999999 + math.log1p(1 / n) for n in sizes]
    assert format(verify.extrapolate(sizes, values, power=1), ".1f") == "0.35"


def test_an_estimate_of_zero_has_no_significant_digit_and_keeps_its_error():
    sizes = [4, 8, 16, 32, 64, 128, 256]
    zero = verify.extrapolate(sizes, [f"log(1 + 1/{n})" for n in sizes], power=1)
    assert "±" in format(zero, "+")
    with pytest.raises(verify.Undecided):
        format(verify.extrapolate(sizes, [f"1/{n}" for n in sizes]), ".3g")


def test_too_few_digits_for_a_quotient_are_not_called_a_complex_result():
    with pytest.raises(verify.Undecided):
        1 / verify.field_constants("normal", digits=1).theta_c


def test_the_error_of_a_tiny_estimate_does_not_vanish():
    tiny = with_error(0.0714, 0.0032) ** 300
    assert tiny.error > 0
    with pytest.raises(verify.Undecided):
        format(tiny, ".5e")


def test_a_root_of_an_estimate_of_unknown_sign_is_undecided():
    with pytest.raises(verify.Undecided):
        with_error(-0.0006, 0.0032) ** 0.5
