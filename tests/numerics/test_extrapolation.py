import math

import pytest
from flint import arb

from verify import InputError, Undecided, extrapolate
from verify.formulas.precision import working_precision
from verify.numerics.summation import summed, summed_about

SIZES = [4**k for k in range(2, 14)]


@pytest.mark.parametrize(
    ("term", "power"),
    [
        ("2 + n^(-1/3) - 5/n", None),
        ("2 + log(n)/sqrt(n)", None),
        ("2*exp(1/n)", 1),
        ("2", None),
    ],
)
def test_limit_is_within_its_error_and_the_error_is_small(term, power):
    limit = extrapolate(SIZES, [term.replace("n", f"({n})") for n in SIZES], power=power)
    assert abs(limit.value - 2) <= limit.error < 1e-10


@pytest.mark.parametrize("term", [math.log, math.sqrt, math.sin, lambda n: 1 / math.log(n)])
@pytest.mark.parametrize("power", [None, 1])
def test_sequence_that_does_not_settle_is_undecided(term, power):
    with pytest.raises(Undecided, match="does not settle"):
        extrapolate(SIZES, [term(n) for n in SIZES], power=power)


def test_uneven_sizes_need_a_power():
    with pytest.raises(InputError, match="fixed factor"):
        extrapolate([1, 2, 3, 4, 5, 6], [1] * 6)


def test_gauss_summation_gives_the_sum_and_not_the_integral():
    # The sum telescopes. The integral of the same function would be log 2.
    with working_precision(200):
        (total,) = summed(lambda k: [1 / (k * (k + 1))], [2**j for j in range(0, 81, 2)], 100)
        assert total.rel_accuracy_bits() > 90
        assert total.overlaps(1 - arb(2) ** -80)


def test_the_trapezoid_rule_sums_a_bell_and_declines_a_step():
    width = 10**9

    def total(factor):
        def summand(k):
            return [(-((k / width) ** 2) / 2).exp() * factor(k)]

        return summed_about(summand, arb(0), 4 * width, 14 * width, 80, is_even=False)

    with working_precision(200):
        (bell,) = total(lambda _: 1)
        # By Poisson summation, to within exp(−2π²·width²).
        assert bell.contains(width * (2 * arb.pi()).sqrt())
        assert bell.rel_accuracy_bits() > 75
        assert total(lambda k: 2 + (k - width).tanh()) is None


@pytest.mark.parametrize("place", [0, 1000, 2**29 + 3])
def test_gauss_summation_sees_a_step_beside_the_edge_of_a_panel(place):
    with working_precision(200):
        (total,) = summed(lambda k: [2 + (40 * (k - place)).tanh()], [0, 2**30], 80)
        # The term at the step is 2; the others are 1 before it and 3 after it, to within 1e-34.
        assert abs(total - (place + 2 + 3 * (2**30 - place - 1))) < 1e-12
