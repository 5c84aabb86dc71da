import math
import pickle
from decimal import Context, Decimal

import pytest
import sympy as sp
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError, Undecided, field_constants, noise_constants
from verify.numerics.quantity import from_exact, settle


@given(st.integers(2, 10**6), st.integers(-40, 40), st.integers(1, 60))
@settings(max_examples=200)
def test_digits_are_correctly_rounded(square, scale, digits):
    expected = Context(prec=digits).sqrt(Decimal(square).scaleb(2 * scale))
    assert Decimal(from_exact(sp.sqrt(square) * sp.Integer(10) ** scale, digits).text) == expected


@pytest.mark.parametrize(
    ("number", "text"),
    [
        ("9999/10000", "1.00"),
        ("-1/800", "-0.00125"),
        ("12345", "1.23e+4"),
        ("120", "120"),
        ("0", "0"),
    ],
)
def test_text_shows_exactly_the_digits_asked_for(number, text):
    assert from_exact(sp.Rational(number), 3).text == text


def test_a_zero_found_only_numerically_is_not_shown_as_a_value():
    with pytest.raises(Undecided, match="zero to within"):
        settle(lambda _: arb(2).sqrt() ** 2 - 2, 15, "converged")


def test_quantity_pickles_and_displays_as_mathematics():
    constants = field_constants("two_point(1/2)", digits=4)
    assert pickle.loads(pickle.dumps(constants.theta_c)) == constants.theta_c
    assert r"\cosh^{2}{\left(\frac{1}{2} \right)} \approx 1.272" in constants._repr_latex_()


def test_a_rounded_result_is_not_taken_for_an_exact_parameter():
    theta_c = field_constants("normal").theta_c
    with pytest.raises(InputError, match="is rounded"):
        field_constants("normal", theta=2 * theta_c)
    with pytest.raises(InputError, match="is rounded"):
        theta_c * field_constants("two_point(a)").theta_c


def test_whole_parts_have_right_digits_or_none():
    large = from_exact(sp.pi * 10**20, 15)
    assert (int(large), round(large), large // 10) == (
        314159265358979323846,
        314159265358979323846,
        31415926535897932384,
    )
    with pytest.raises(Undecided):
        int(field_constants("normal").theta_c * 10**20)


def test_whole_parts_are_right_next_to_a_whole_number():
    above = field_constants("two_point(1e-12)").theta_c  # cosh²(1e-12)
    assert (math.floor(1 / above), int(-1 / above), math.ceil(above), 1 // above) == (0, 0, 2, 0)
    assert (above**math.inf, (1 / above) ** math.inf) == (math.inf, 0)


def test_digits_do_not_pass_through_a_float():
    assert str(sp.N(noise_constants("sech", digits=40).G, 30)) == str(sp.N(sp.pi**4 / 32, 30))
    rough = field_constants("two_point(1)", digits=1).theta_c
    assert round(rough, 14) == round(math.cosh(1) ** 2, 14)


def test_arithmetic_on_a_formula_keeps_its_symbols():
    a, twice = sp.Symbol("a"), 2 * field_constants("two_point(a)").theta_c
    assert float(twice.exact.diff(a).subs(a, 1)) == pytest.approx(2 * math.sinh(2))


def test_a_long_sum_keeps_its_digits():
    rounded = field_constants("normal").theta_c
    assert f"{sum([rounded] * 1000):.6f}" == f"{1000 * float(rounded):.6f}"
    assert f"{(rounded + 10**15) - 10**15:.5f}" == f"{rounded:.5f}"
    assert rounded * 1 == rounded
