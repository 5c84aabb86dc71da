import numpy as np
import pytest
from hypothesis import find, given
from hypothesis import strategies as st
from scipy import stats

from verify import field_constants, noise_constants
from verify.testing import (
    TooLittlePower,
    assert_distribution,
    assert_mean,
    field_laws,
    noise_laws,
    subcritical_snrs,
)


def exponential(size, rng):
    return rng.exponential(size=size)


def outcomes(check, runs=200):
    counts = {"passed": 0, "failed": 0, "weak": 0}
    for run in range(runs):
        try:
            check(run)
            counts["passed"] += 1
        except AssertionError as failure:
            counts["weak" if isinstance(failure, TooLittlePower) else "failed"] += 1
    return counts


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [(assert_mean, 1, 1.1), (assert_distribution, stats.expon.cdf, stats.expon(scale=1.32).cdf)],
)
def test_error_rates_hold_where_they_are_large_enough_to_count(check, right, wrong):
    rates = {"effect": 0.1, "false_alarm": 0.05, "miss": 0.05, "max_samples": 2**14}
    assert outcomes(lambda run: check(exponential, right, rng=run, **rates))["passed"] >= 190
    assert outcomes(lambda run: check(exponential, wrong, rng=run, **rates))["passed"] <= 10


@pytest.mark.parametrize(
    ("check", "expected"), [(assert_mean, 1), (assert_distribution, stats.expon.cdf)]
)
def test_too_few_samples_do_not_pass(check, expected):
    with pytest.raises(TooLittlePower):
        check(exponential, expected, effect=1e-3, max_samples=5000)


def test_values_that_never_vary_need_bounds():
    with pytest.raises(TooLittlePower, match="bounds"):
        assert_mean(np.zeros(10_000), 0, effect=0.01)
    assert_mean(np.zeros(10_000), 0, effect=0.01, bounds=(0, 1))


def test_missing_atom_is_seen():
    with pytest.raises(AssertionError, match="not chance"):
        assert_distribution(
            lambda size, rng: 2 * rng.integers(2, size=size),
            {0: 0.45, 1: 0.1, 2: 0.45},
            effect=0.02,
        )


def test_strategies_reach_the_telling_cases_and_shrink_to_simple_ones():
    assert find(field_laws(), lambda _: True) == "two_point(1/2)"
    assert (
        find(field_laws(atomic=True), lambda law: field_constants(law).transition == "first-order")
        == "two_point(1)"
    )
    assert find(field_laws(atomic=True), lambda law: field_constants(law).tau == 3) == "flat(3)"


@given(field_laws("centred"))
def test_centred_laws_have_zero_magnetisation_when_hot(law):
    assert field_constants(law, "1/2", digits=3).magnetisation.value == 0


@given(noise_laws(), st.booleans(), st.data())
def test_noise_laws_meet_the_assumptions_and_snrs_are_subcritical(law, iid, data):
    constants = noise_constants(law, data.draw(subcritical_snrs(law, iid=iid)))
    assert set(constants.failed_assumptions) <= {"unit variance"}
    assert float(constants.rho_iid if iid else constants.rho) < np.inf
