import mpmath
import pytest

import verify
from disguises.run import is_correctly_rounded, outcome
from helpers import agrees


@pytest.mark.parametrize("index", range(70))
def test_a_disguised_answer_is_found_to_the_last_digit(index):
    _, verdict, detail = outcome(0, index)
    assert verdict == "right", detail


def test_one_unit_in_the_last_place_counts_as_wrong():
    texts = ("3.1416", "3.1415", "3.14159", "3.1416e+1", "inf")
    assert [text for text in texts if is_correctly_rounded(text, mpmath.pi, 5)] == ["3.1416"]


def test_a_peak_on_the_edge_of_a_cell_keeps_its_exponential_flank():
    assert agrees(verify.noise_constants("exp(-1e9(x + 1024) - exp(-1e9(x + 1024)))").F, 10**18, 15)


def test_a_thin_layer_at_an_end_is_seen():
    found = verify.laplace_integral("x", 1, amplitude="1 + exp(-1e7x)", over=(0, "inf"))
    assert agrees(found.log_value, mpmath.log1p(1 / mpmath.mpf(10**7 + 1)), 15)


@pytest.mark.parametrize(
    ("peak", "area"),
    [("exp(-1e4(log(x) - 200)^2)/x", 1), ("exp(-1e4(x^(1/100) - 20)^2)/x^0.99", 100)],
)
def test_a_peak_is_found_far_beyond_the_constants_that_place_it(peak, area):
    found = verify.laplace_integral("0", 1, amplitude=f"2exp(-x) + {peak}", over=(0, "inf"))
    assert agrees(found.log_value, mpmath.log(2 + area * mpmath.sqrt(mpmath.pi) / 100), 15)


def test_a_peak_too_far_out_to_seek_is_not_passed_over():
    with pytest.raises(verify.Undecided, match="beyond the scale"):
        verify.laplace_integral(
            "0", 1, amplitude="2exp(-x) + exp(-(log(x) - 1e5)^2)/x", over=(0, "inf")
        )
