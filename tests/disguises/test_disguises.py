import mpmath
import pytest

from disguises.run import is_correctly_rounded, outcome


@pytest.mark.parametrize("index", range(70))
def test_a_disguised_answer_is_found_to_the_last_digit(index):
    _, verdict, detail = outcome(0, index)
    assert verdict in ("certified", "converged"), detail


def test_one_unit_in_the_last_place_counts_as_wrong():
    texts = ("3.1416", "3.1415", "3.14159", "3.1416e+1", "inf")
    assert [text for text in texts if is_correctly_rounded(text, mpmath.pi, 5)] == ["3.1416"]
