import numpy as np
import pytest
from scipy import stats

from helpers import slow
from verify import (
    InputError,
    as_law,
    quenched_field,
    sample_magnetisation,
    sample_planted,
    sample_spins,
)
from verify.curie_weiss import auxiliary_draw
from verify.curie_weiss.condensed import condensed
from verify.laws.sampling import sample
from verify.testing import assert_distribution


@pytest.mark.parametrize(
    ("law", "cdf"),
    [
        ("sech(x)", stats.hypsecant.cdf),
        ("cauchy(1, 2)", stats.cauchy(1, 2).cdf),
        ("1 - |x| on [-1, 1]", stats.triang(0.5, -1, 2).cdf),
        (
            "exp(-(x - 1e6)^2*1e12/2) + 1e-6*exp(-x^2/2)",
            lambda v: (stats.norm.cdf(v) + stats.norm.cdf(v, 1e6, 1e-6)) / 2,
        ),
        (
            "mixture(1/4: constant(1), 3/4: laplace)",
            lambda v: (v >= 1) / 4 + 3 * stats.laplace.cdf(v) / 4,
        ),
        ("logistic(1, 2)", stats.logistic(1, 2).cdf),
    ],
)
def test_draws_have_the_law(law, cdf):
    assert_distribution(lambda size, rng: sample(as_law(law), size, rng), cdf, effect=0.006)


def test_mass_extremely_close_to_a_pole_is_drawn():
    # Half of this law lies below 2^−100.
    law = as_law("x^(-0.99) on [0, 1]")
    assert_distribution(
        lambda size, rng: np.maximum(sample(law, size, rng), 1e-20),
        lambda v: (v >= 1e-20) * np.abs(v) ** 0.01,
        effect=0.006,
    )


def test_condensed_fields_keep_the_sums_of_log_cosh():
    fields = np.random.default_rng(0).standard_cauchy((3, 5000))
    values, weights = condensed(fields, 4.0)

    def change(h, y):
        return np.logaddexp(h + y, -h - y) - np.logaddexp(h, -h)

    for y in (-4.0, 0.3, 2.0):
        assert weights @ change(values, y) == pytest.approx(
            change(fields, y).sum(axis=1), abs=1e-10
        )


@pytest.mark.parametrize("method", [auxiliary_draw.on_lattice, auxiliary_draw.by_rejection])
@pytest.mark.parametrize(("n", "theta"), [(3, 0.4), (60, 2.1), slow(400, 2.11)])
def test_both_ways_to_draw_the_auxiliary_variable_give_the_law_of_the_spins(method, n, theta):
    values, counts = np.array([-1.0, 1.0]), np.array([n // 2, n - n // 2])
    rows = quenched_field(np.repeat(values, counts), theta).distribution

    def sums(size, rng):
        y = method(values, np.tile(counts * 1.0, (size, 1)), n, theta, rng)
        return 2 * rng.binomial(counts, (1 + np.tanh(values + y[:, None])) / 2).sum(axis=1) - n

    assert_distribution(sums, {row["sum"]: row["probability"] for row in rows}, effect=0.012)


def test_seed_fixes_the_draws_and_a_fixed_field_is_shared():
    first, second = (sample_spins("normal", 1, 50, 4, rng=3) for _ in range(2))
    assert np.array_equal(first, second)
    assert set(first.ravel()) == {-1, 1}
    pinned, fresh = (
        sample_spins("two_point(30)", 1, 50, 4, fixed_field=f, rng=0) for f in (True, False)
    )
    assert (pinned == pinned[0]).all()
    assert not (fresh == fresh[0]).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: sample_spins("normal", 1, 10**6, 10**6),
        lambda: sample_spins("normal(0, s)", 1, 10),
        lambda: sample_spins("normal", 1, 3, fixed_field=[1, 2]),
        lambda: sample_planted("normal", 1, 5, 2, clique=[1, 1]),
        lambda: sample_planted("normal", 1, 5, 2, clique=[1, 5]),
        lambda: sample_magnetisation("two_point(1)", 1, 10**16),
    ],
)
def test_bad_request_is_refused(call):
    with pytest.raises(InputError):
        call()
