import pickle
from decimal import Context, Decimal

import pytest
import sympy as sp
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import Undecided, field_constants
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


def test_zero_that_is_only_seen_is_not_shown_as_a_value():
    with pytest.raises(Undecided, match="zero to within"):
        settle(lambda _: arb(2).sqrt() ** 2 - 2, 15, "converged")


def test_quantity_pickles_and_displays_as_mathematics():
    constants = field_constants("two_point(1/2)", digits=4)
    assert pickle.loads(pickle.dumps(constants.theta_c)) == constants.theta_c
    assert r"\cosh^{2}{\left(\frac{1}{2} \right)} \approx 1.272" in constants._repr_latex_()
