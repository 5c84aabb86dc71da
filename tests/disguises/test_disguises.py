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
