"""Simulated spins against exact values at the same size, and against limits where the bias is tiny."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st

from derivations import critical
from derivations.curvature import tau
from helpers import SEED, judged, seeded, slow
from verify import (
    as_law,
    finite_field,
    quenched_field,
    sample_magnetisation,
    sample_planted,
    sample_spins,
)
from verify.laws.sampling import sample
from verify.papers.ledger import CLAIMS
from verify.testing import (
    TooLittlePower,
    assert_distribution,
    assert_mean,
    field_laws,
    temperatures,
)

TWO_ATOMS = field_laws(atomic=True).filter(
    lambda law: law.startswith(("two", "flat(3)", "atoms(atanh"))
)
REGIMES = {
    "high": field_laws("centred", atomic=True),
    "critical": field_laws("symmetric", atomic=True),
    "low": field_laws("symmetric", atomic=True),
    "polarised": field_laws(atomic=True).filter(lambda law: law.startswith("atoms")),
}


def assert_second_moment(law, theta, n, expected, *, true_theta=None):
    def scaled(size, rng):
        return sample_magnetisation(law, true_theta or theta, n, size, rng=rng) ** 2 / expected

    # The square of a normal variable, over its mean, has the standard deviation √2.
    assert_mean(scaled, 1, effect=0.05, sd=2, rng=SEED)


@pytest.mark.parametrize("regime", REGIMES)
@seeded
@given(data=st.data())
def test_simulated_magnetisation_has_the_exact_moments_in_each_regime(regime, data):
    law = data.draw(REGIMES[regime])
    theta, n = data.draw(temperatures(law, regime)), data.draw(st.integers(2, 12))
    exact = finite_field(law, theta, n, digits=6)
    for power, expected in ((1, exact.mean), (2, exact.second_moment), (4, exact.fourth_moment)):
        assert_mean(
            lambda size, rng, power=power: (
                sample_magnetisation(law, theta, n, size, rng=rng) ** power
            ),
            expected,
            effect=0.02,
            bounds=(-1, 1),
            rng=SEED,
        )


@seeded
@given(field_laws(), st.integers(1, 200), st.data())
def test_simulated_sum_has_the_exact_law_given_the_field(law, n, data):
    fields = sample(as_law(law), n, np.random.default_rng(SEED))
    theta = data.draw(st.sampled_from([0.3, 1, 1.7, 2.2, 6]))
    exact = quenched_field(fields, theta, digits=12).distribution
    assert_distribution(
        lambda size, rng: sample_spins(law, theta, n, size, fixed_field=fields, rng=rng).sum(
            axis=1
        ),
        exact,
        effect=0.025,
        rng=SEED,
    )


@seeded
@given(field_laws(atomic=False), st.sampled_from([0.5, 2, 4]))
def test_fresh_fields_from_a_density_give_the_averaged_second_moment(law, theta):
    exact = finite_field(law, theta, 4, draws=300, rng=SEED + 1).second_moment
    assert_mean(
        lambda size, rng: sample_spins(law, theta, 4, size, rng=rng).mean(axis=1) ** 2,
        exact,
        effect=0.02 + 12 * exact.error,
        bounds=(0, 1),
        rng=SEED,
    )


@pytest.mark.slow
@seeded
@given(TWO_ATOMS, st.integers(3, 15), st.data())
def test_simulated_magnetisation_has_the_exact_mean_and_variance_at_huge_n(law, exponent, data):
    theta, n = data.draw(temperatures(law)), 10**exponent
    exact = finite_field(law, theta, n, digits=4)
    mean, spread = (
        float(finite_field(law, theta, n, digits=12).mean) if float(exact.mean) else 0,
        float(exact.variance) ** 0.5,
    )
    # A rare well carries the variance if two nearly tie, and no sample of this size would see it.
    assume(
        float(exact.fourth_moment) < 30 * float(exact.second_moment) ** 2
        and (not mean or spread**2 * n < 1e3)
    )

    # About a mean that is not 0, only the central fourth moment shows such a well.
    if mean and exponent <= 6:
        fine = finite_field(law, theta, n, digits=20)
        m1, m2, m3, m4 = (
            q.value for q in (fine.mean, fine.second_moment, fine.third_moment, fine.fourth_moment)
        )
        assume(m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4 < 30 * spread**4)

    def standard(size, rng):
        return (sample_magnetisation(law, theta, n, size, rng=rng) - mean) / spread

    # The kurtosis is below 30 by the assumptions above, so √30 bounds the square's deviation.
    assert_mean(standard, 0, effect=0.1, sd=1.01, rng=SEED)
    assert_mean(
        lambda size, rng: standard(size, rng) ** 2,
        1,
        effect=0.1,
        bias=1e-3,
        sd=30**0.5,
        rng=SEED,
    )


@seeded
@given(field_laws(atomic=True), st.integers(2, 8), st.data())
def test_a_planted_clique_has_the_exact_moments_and_is_uncorrelated_with_the_rest(law, k, data):
    theta, block = data.draw(temperatures(law)), data.draw(st.integers(1, k))
    clique = range(1, k + 1)

    def spins(size, rng):
        return sample_planted(law, theta, k + 1, k, size, clique=clique, rng=rng).spins

    inside = finite_field(law, theta, k, block=block, digits=6)
    free = sum(float(atom.weight * sp.tanh(atom.value)) for atom in as_law(law).atoms)
    options = {"effect": 0.03, "bounds": (-1, 1), "rng": SEED}
    assert_mean(
        lambda *a: spins(*a)[:, 1 : block + 1].mean(axis=1) ** 2, inside.second_moment, **options
    )
    assert_mean(lambda *a: spins(*a)[:, :2].prod(axis=1), float(inside.mean) * free, **options)


def critical_second_moment(v_tau, flatness, n):
    limit = critical.derivation()["second-moment"].subs(
        {tau: flatness, critical.v: sp.Float(v_tau)}
    )
    return float(limit) / n ** (1 / (2 * flatness - 1))


@pytest.mark.parametrize("printed", ["hlf/eq-13", "hlf/alg-3-variance", "hlf/eq-90-variance"])
def test_each_printed_version_of_v_tau_is_caught(printed):
    witness, n = (
        judged(replace(CLAIMS[printed], correction=None)).witness,
        10**15,
    )
    with pytest.raises(AssertionError, match="not chance"):
        assert_second_moment(
            witness.at["law"], "critical", n, critical_second_moment(witness.right, 2, n)
        )


@pytest.mark.parametrize(("theta", "n"), [slow(1, 10**6), (1.27, 1000), (1.5, 200)])
@pytest.mark.parametrize("error", [0.98, 1.02])
def test_sampler_with_theta_off_by_two_percent_is_caught(theta, n, error):
    exact = float(finite_field("two_point(1/2)", theta, n, digits=6).second_moment)
    assert_second_moment("two_point(1/2)", theta, n, exact)
    with pytest.raises(AssertionError, match="not chance") as failure:
        assert_second_moment("two_point(1/2)", theta, n, exact, true_theta=round(theta * error, 6))
    assert not isinstance(failure.value, TooLittlePower)
