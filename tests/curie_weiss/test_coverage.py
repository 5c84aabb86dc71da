"""A statistical value covers the truth at the rate that its standard error states."""

import mpmath
import numpy as np
import pytest

import verify
from verify import finite_clique, finite_field
from verify.curie_weiss.finite import averaging

SYMMETRIC, BIASED = "three_point(1, 1/2)", "atoms(-1/2: 1/5, 1/2: 1/2, 1: 3/10)"
RARE = "atoms(0: 4999/10000, 1/100: 1/2, 8: 1/10000)"
SEEDS = range(5)


def scores(exact, runs, keys):
    """The z-score of each estimate against its exact value. An undecided one raises."""
    return [
        float((getattr(run, key).value - getattr(exact, key).value) / getattr(run, key).error)
        for run in runs
        for key in keys
    ]


def assert_covered(found):
    """Two standard errors miss 5% of the time, and the scores of one run move together."""
    assert np.mean(np.abs(found) < 2) > 0.85
    assert np.max(np.abs(found)) < 4.5
    # Inflated error bars would pass the two checks above.
    assert np.std(found) > 0.5


@pytest.mark.slow
def test_drawn_moments_and_mgf_cover_the_exact_sums(monkeypatch):
    cases = [
        (SYMMETRIC, "1e-12", 20, "n"),
        (SYMMETRIC, "critical", 30, "2*sqrt(n)"),
        (SYMMETRIC, 3, 20, "5n"),
        (BIASED, 2.2, 30, "-n/5"),
        (BIASED, 1000, 30, "-100n"),
        ("atoms(-2: 1/5, 1/2: 2/5, 1: 2/5)", 30, 50, "n"),
        (RARE, 0.5, 6, "n"),
    ]
    exact = [finite_field(law, theta, n, z=z, digits=14) for law, theta, n, z in cases]
    monkeypatch.setattr("verify.curie_weiss.finite.averaging.MAX_COMPOSITIONS", 0)
    found = []
    for known, (law, theta, n, z) in zip(exact, cases, strict=True):
        runs = [finite_field(law, theta, n, z=z, rng=seed) for seed in SEEDS]
        found += scores(known, runs, ["variance", "fourth_moment", "log_mgf"])
    assert_covered(found)


@pytest.mark.slow
def test_drawn_kernels_cover_the_exact_sums_where_rare_fields_carry_them(monkeypatch):
    cases = [(SYMMETRIC, theta, 30, 6) for theta in (0.01, 0.6, 1.2, 3)] + [(BIASED, 2, 30, 6)]
    exact = [finite_clique(*case) for case in cases]
    monkeypatch.setattr("verify.curie_weiss.finite.overlap._MAX_COMPOSITIONS", 0)
    found = []
    for known, case in zip(exact, cases, strict=True):
        found += scores(known, [finite_clique(*case, rng=seed) for seed in SEEDS], ["chi_square"])
    assert_covered(found)


def test_nearly_free_spins_have_the_moments_of_fair_coins():
    # With a fresh symmetric field, free spins are fair coins.
    n, found = 50, finite_field("normal", "1e-9", 50, z="n")
    for estimate, truth in (
        (found.fourth_moment, (3 * n - 2) / n**3),
        (found.log_mgf, n * mpmath.log(mpmath.cosh(1))),
    ):
        assert abs(estimate.value - truth) < 4 * estimate.error < truth / 3


def test_a_simulation_that_saw_no_rare_value_still_allows_for_it(spinverify):
    arguments = "field constant(5) --theta 3 --n 4 --samples 200"
    rows = spinverify("simulate", *arguments.split(), "--format", "json").json["estimates"]
    assert rows
    for row in rows:
        estimate, exact = row["estimate"], float(row["exact"]["value"])
        assert abs(float(estimate["value"]) - exact) < 2 * estimate["error"]


def test_an_average_carried_by_a_far_tail_of_the_field_is_undecided():
    with pytest.raises(verify.Undecided):
        _ = verify.finite_field("normal(-60, 5)", 1, 1, z=100).log_mgf


def test_nearly_aligned_spins_in_a_normal_field_match_a_direct_average():
    fields = np.random.default_rng(0).normal(size=(20_000, 20))
    chances = np.ones((len(fields), 1))
    # For each draw of the fields, the weight of each number of up spins, by convolution.
    for h in fields.T[:, :, None]:
        chances = np.pad(chances * np.exp(h), ((0, 0), (1, 0))) + np.pad(
            chances * np.exp(-h), ((0, 0), (0, 1))
        )
    squares = np.linspace(-1, 1, 21) ** 2
    chances *= np.exp(5 * 20 * squares / 2)
    exact = chances @ squares / chances.sum(axis=1)
    found = verify.finite_field("normal", 5, 20).second_moment
    assert abs(float(found) - exact.mean()) < 4 * (found.error + exact.std() / len(exact) ** 0.5)


def test_the_rare_fields_that_split_two_spins_are_drawn():
    h = np.linspace(-30, 30, 1201)
    weights = np.exp(-np.abs(h)) / np.exp(-np.abs(h)).sum()
    # The chance that the two spins differ, given their fields.
    apart = 1 / (1 + np.exp(10) * np.cosh(h[:, None] + h) / np.cosh(h[:, None] - h))
    for seed in range(2):
        found = finite_field("laplace", 10, 2, rng=seed).second_moment
        assert abs(1 - float(found) - weights @ apart @ weights) < 4 * found.error < 2e-5


@pytest.mark.parametrize(
    ("law", "theta", "options", "key"),
    [
        ("atoms(-30: 1/10000, -1: 4999/10000, 1: 1/2)", 10, {}, "second_moment"),
        ("atoms(-5: 1/3, -3: 1/3, -1: 1/3)", "1e-12", {"sign": "joint"}, "probability"),
    ],
)
def test_rare_flips_and_rare_signs_are_drawn(monkeypatch, law, theta, options, key):
    exact = getattr(finite_field(law, theta, 33, **options), key)
    monkeypatch.setattr(averaging, "MAX_COMPOSITIONS", 0)
    for seed in range(3):
        found = getattr(finite_field(law, theta, 33, rng=seed, **options), key)
        assert abs(found.value - exact.value) < 4 * found.error
