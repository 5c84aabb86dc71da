from functools import partial

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from helpers import slow
from verify import (
    InputError,
    field_constants,
    noise_constants,
    quenched_field,
    sample_law,
    sample_spins,
)
from verify.testing import (
    TooLittlePower,
    assert_distribution,
    assert_invariant,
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
    [
        (partial(assert_mean, sd=1), 1, 1.1),
        (assert_distribution, stats.expon.cdf, stats.expon(scale=1.32).cdf),
    ],
)
def test_error_rates_hold_where_they_are_large_enough_to_count(check, right, wrong):
    rates = {"effect": 0.1, "false_alarm": 0.05, "miss": 0.05, "max_samples": 2**14}
    assert outcomes(lambda run: check(exponential, right, rng=run, **rates))["passed"] >= 190
    assert outcomes(lambda run: check(exponential, wrong, rng=run, **rates))["passed"] <= 10


@pytest.mark.parametrize(
    ("check", "expected"), [(partial(assert_mean, sd=1), 1), (assert_distribution, stats.expon.cdf)]
)
def test_too_few_samples_do_not_pass(check, expected):
    with pytest.raises(TooLittlePower):
        check(exponential, expected, effect=1e-3, max_samples=5000)


def test_a_mean_needs_a_bound_and_the_bound_is_checked():
    with pytest.raises(InputError, match=r"bounds=.*sd="):
        assert_mean(exponential, 1, effect=0.1)
    with pytest.raises(AssertionError, match="above sd"):
        assert_mean(exponential, 1, effect=0.01, sd=0.5)
    assert_mean(np.full(10_000, 0.1 + 0.2), 0.3, effect=0.01, bounds=(0, 0.3))


def test_a_rare_value_that_carries_the_mean_raises_no_false_alarm():
    def spiky(size, rng):
        return rng.normal(size=size) + 1e4 * (rng.random(size) < 1e-4)

    options = {"effect": 10, "sd": 101, "max_samples": 2**14}
    assert outcomes(lambda run: assert_mean(spiky, 1, rng=run, **options), 100)["failed"] == 0


FIELDS = np.resize([0.3, -0.3], 20)


def glauber(spins, rng, theta=1.6, has_self_interaction=False):
    for i, h in enumerate(FIELDS):
        others = spins.sum(axis=1) - (0 if has_self_interaction else spins[:, i])
        chance = (1 + np.tanh(theta * others / len(FIELDS) + h)) / 2
        spins[:, i] = np.where(rng.random(len(spins)) < chance, 1, -1)


def test_draws_of_a_correct_chain_are_refused_by_name_and_never_failed():
    rng, spins, means = np.random.default_rng(0), np.ones((40, 20)), []
    for _ in range(8000):
        glauber(spins, rng)
        means.append(spins.mean(axis=1))
    for chain in np.transpose(means):
        with pytest.raises(InputError, match="dependent"):
            assert_mean(chain, 0, effect=0.1, bounds=(-1, 1))


def test_a_correct_glauber_step_passes_and_one_with_self_interaction_fails():
    assert_invariant(glauber, FIELDS, 1.6, effect=0.02)
    with pytest.raises(AssertionError, match="not chance"):
        assert_invariant(partial(glauber, has_self_interaction=True), FIELDS, 1.6, effect=0.02)


def test_a_step_that_keeps_the_sum_or_does_nothing_does_not_pass():
    with pytest.raises(AssertionError, match="not chance"):
        assert_invariant(lambda spins, rng: rng.permuted(spins, axis=1), FIELDS, 1, effect=0.02)
    with pytest.raises(TooLittlePower, match="changed no spin"):
        assert_invariant(lambda spins, rng: spins, FIELDS, 1, effect=0.02, max_samples=4000)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_values_that_differ_by_rounding_match(kind):
    n = 30
    chances = {(2 * k - n) / n: stats.binom.pmf(k, n, 0.5) for k in range(n + 1)}
    assert_distribution(
        lambda size, rng: 2 * rng.binomial(n, 0.5, size).astype(kind) / n - 1, chances, effect=0.02
    )


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            np.random.default_rng(0).choice([0.1, 1.1, 1e9], 20_000, p=[0.49, 0.49, 0.02]),
            {0: 0.49, 1: 0.49, 1e9: 0.02},
        ),
        (np.full(20_000, 1e6, np.float32), {10**6: 0.5, 10**6 + 1: 0.5}),
        (
            np.random.default_rng(0).normal(1000.001, 0.002, 20_000).astype(np.float32),
            stats.norm(1000, 0.002),
        ),
        (np.random.default_rng(0).gamma(0.05, size=20_000).round(10), stats.gamma(0.05)),
    ],
)
def test_the_allowance_for_rounding_lets_no_wrong_law_pass(values, expected):
    with pytest.raises(AssertionError):
        assert_distribution(values, expected, effect=0.05)


def test_the_distributions_of_the_library_can_be_passed_in():
    sums = sample_spins("normal", 1.6, 20, 30_000, fixed_field=FIELDS, rng=0).sum(axis=1)
    assert_distribution(sums, quenched_field(FIELDS, 1.6, digits=6).distribution, effect=0.03)
    law = "mixture(1/4: constant(1/2), 3/4: laplace)"
    rng = np.random.default_rng(0)
    values = np.where(rng.random(30_000) < 0.25, 0.5, rng.laplace(size=30_000))
    assert_distribution(values, law, effect=0.03)
    with pytest.raises(AssertionError, match="not chance"):
        assert_distribution(sample_law("laplace", 30_000, rng=0), law, effect=0.03)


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


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (
            lambda n, rng: rng.choice([0.3, 0.1 + 0.2, 1], n),
            {0.3: 1 / 3, 0.1 + 0.2: 1 / 3, 1: 1 / 3},
        ),
        (lambda n, rng: 2.0 ** rng.geometric(0.5, n), {2**k: 2.0**-k for k in range(1, 51)}),
        (lambda n, rng: rng.hypergeometric(7, 13, 12, n), stats.hypergeom(20, 7, 12)),
        (lambda n, rng: rng.binomial(10, 0.5, n) - 5, stats.binom(10, 0.5, loc=-5)),
        (lambda n, rng: rng.poisson(3, n) + 0.1, stats.poisson(3, loc=0.1)),
        (lambda n, rng: rng.zipf(1.5, n), stats.zipf(1.5)),
        slow(lambda n, rng: 1 + rng.pareto(0.05, n), "x^(-1.05) on [1, inf]"),
    ],
)
def test_a_right_sampler_of_an_awkward_law_passes_and_a_moved_one_fails(draw, expected):
    assert_distribution(draw, expected, effect=0.03)
    # Values that span sixty decades may all be rounding, so there it fails for want of power.
    with pytest.raises(AssertionError, match=r"distribution function .* is off by"):
        assert_distribution(lambda n, rng: 10 * draw(n, rng) + 1, expected, effect=0.03)


def test_whole_numbers_are_not_rounded_to_a_large_neighbour():
    with pytest.raises(AssertionError, match="not chance"):
        assert_distribution(
            lambda n, rng: rng.choice([2, 10**7], n), {0: 0.5, 10**7: 0.5}, effect=0.03
        )


def test_a_wrong_step_that_undoes_itself_is_caught():
    with pytest.raises(AssertionError, match="not chance"):
        assert_invariant(lambda spins, rng: -spins, [2, 0], 1, effect=0.02)


@given(field_laws() | noise_laws())
@settings(max_examples=8)
def test_a_drawn_law_offers_its_atoms_its_density_and_its_draws(law):
    (values, chances), points = law.atoms, np.linspace(-1, 1, 2001)
    inside = chances[np.abs(values) < 0.999].sum() + integrate.trapezoid(
        law.pdf(0.999 * points), 0.999 * points
    )
    assert_mean(
        lambda n, rng: np.abs(law.sample(n, rng)) < 0.999,
        inside,
        effect=0.03,
        bias=1e-3,
        bounds=(0, 1),
    )


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda size, rng: rng.weibull(0.5, size), lambda x: 1 - np.exp(-(x**0.5))),
        (lambda size, rng: rng.hypergeometric(7, 13, 12, size), stats.hypergeom(20, 7, 12).cdf),
    ],
)
def test_a_distribution_function_need_have_no_value_off_its_support(draw, expected):
    assert_distribution(draw, expected, effect=0.02)


def test_whole_numbers_are_never_merged():
    with pytest.raises(AssertionError, match="not chance"):
        assert_distribution(
            lambda size, rng: rng.choice([0, 1, 1e14], size, p=[0.8, 0.1, 0.1]),
            {0: 0.1, 1: 0.8, 1e14: 0.1},
            effect=0.05,
        )


def test_a_law_whose_cdf_is_none_at_its_own_draws_is_refused():
    law = stats.vonmises(2, loc=3)
    with pytest.raises(InputError, match=r"outside \[0, 1\]"):
        assert_distribution(lambda n, rng: law.rvs(n, random_state=rng), law, effect=0.03)
