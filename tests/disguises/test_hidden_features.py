"""Peaks, layers, tails and near zeros that sampling on a grid would miss."""

import mpmath
import pytest

import verify
from helpers import agrees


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


def test_a_dip_towards_zero_counts_in_g():
    """Beside the 104 of x⁴·exp(−x²), the dip of width δ takes 144πδ/√2 over the mass 3√π/4."""
    deficit = 144 * mpmath.pi / 10**10 / mpmath.sqrt(2) / (3 * mpmath.sqrt(mpmath.pi) / 4)
    assert agrees(verify.noise_constants("(x^4 + 1e-40)*exp(-x^2)").G, 104 - deficit, 15)


def test_a_double_zero_among_endless_milder_ones_makes_g_infinite():
    assert verify.noise_constants("exp(-x^2)*sin(x)^4*(x - 20)^2").G.text == "inf"


def test_a_slow_tail_is_seen_behind_a_faster_one():
    def integral(amplitude):
        return verify.laplace_integral("0", 1, amplitude=amplitude, over=(1, "inf")).log_value

    assert agrees(integral("1/x^1.01 + 1e-60/x^(1 + 1e-60)"), mpmath.log(101), 15)
    with pytest.raises(verify.InputError, match="diverges"):
        integral("1/x^1.1 + 1e-50/x")


@pytest.mark.parametrize(
    "law",
    [
        "atoms(-30: 1/2, 31: 1/2)",
        "atoms(atanh(1/2) - 1e-60: 1/3, -atanh(1/4): 2/3)",
        "atoms(atanh(1/2) - 1e-20: 0.3, -atanh(1/4): 0.6, -5: 0.05, 5: 0.05)",
    ],
)
def test_a_nearly_centred_field_jumps_where_it_is_said_to(law):
    theta = verify.field_constants(law).theta_transition.value
    before, after = (
        abs(verify.field_constants(law, theta * k).magnetisation.value)
        for k in (1 - 1e-9, 1 + 1e-9)
    )
    assert before < 1e-8 < 0.01 < after


def test_a_zero_found_only_numerically_gives_no_digits():
    constants = verify.field_constants("mixture(1/2: normal(1e-300, 1), 1/2: normal(0, 2))", 1)
    with pytest.raises(verify.Undecided):
        _ = constants.magnetisation
    assert constants.V.evidence == "converged"


def test_a_step_made_steep_by_a_function_is_not_passed_over():
    """The step lies where the mass is exp(−64), and yet adds 9(4 − 3 log 3)/√π to F."""
    found = verify.noise_constants("exp(-x^2)*(2 + tanh(9exp(x^2)*(x - 8)))").F
    assert agrees(found, 2 + 9 * (4 - 3 * mpmath.log(3)) / mpmath.sqrt(mpmath.pi), 15)
