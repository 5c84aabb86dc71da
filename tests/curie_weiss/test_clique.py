import sys
from contextlib import suppress
from itertools import combinations, permutations, product

import numpy as np
import pytest
import sympy as sp

from helpers import slow
from verify import (
    InputError,
    Undecided,
    clique_errors,
    clique_rates,
    detect_clique,
    parse,
    sample_planted,
)
from verify.curie_weiss.clique import scan

SYMMETRIC, BIASED = "two_point(1/2)", "atoms(0.8: 1/2, -0.2: 1/2)"


def rates(*problem, **options):
    found = clique_errors(*problem, **options)
    return found.method, {row["rate"]: float(row["estimate"]) for row in found.rates}


@pytest.mark.parametrize(
    ("problem", "asked", "used"),
    [
        ((SYMMETRIC, 0.9, 14, 4, 600), "auto", "local"),
        slow((SYMMETRIC, 0.9, 60, 8, 700), "auto", "local"),
        slow((SYMMETRIC, 0.9, 60, 30, 600), "auto", "global"),
        slow((SYMMETRIC, "critical", 60, 8, 300), "auto", "local"),
        ((SYMMETRIC, "critical", 60, 30, 150), "auto", "global"),
        ((SYMMETRIC, 2.5, 80, 8, 40), "auto", "local-low"),
        slow((SYMMETRIC, 2.5, 80, 30, 40), "auto", "global-low"),
        ((BIASED, 2, 80, 8, 90), "auto", "agnostic-local"),
        ((BIASED, 2, 80, 30, 90), "auto", "oracle"),
        slow((BIASED, 3, 80, 60, 900), "agnostic-global", "agnostic-global"),
    ],
)
def test_the_chosen_method_holds_its_level_and_finds_the_clique(problem, asked, used):
    method, found = rates(*problem, method=asked, trials=300)
    assert method == used
    # 0.05, plus four standard errors of the trials and of the threshold together.
    assert found["type I error"] < 0.12
    assert found["type II error"] < 0.03
    assert found["exact recovery"] > 0.9


@pytest.mark.slow
def test_p_values_are_valid_under_the_null():
    nulls = (sample_planted(BIASED, 2, 12, 0, 5, rng=run).spins for run in range(300))
    found = [
        detect_clique(spins, 3, BIASED, 2, level=0.5, fresh_fields=True, rng=run)
        for run, spins in enumerate(nulls)
    ]
    p_values = np.array([float(each.p_value) for each in found])
    assert [each.reject for each in found] == list(p_values <= 0.5)
    # 0.1, plus 3.5 standard errors of 300 runs.
    assert np.mean(p_values <= 0.1) < 0.16


@pytest.mark.parametrize(
    ("field", "theta", "k", "m"),
    [
        (SYMMETRIC, 1, 3, 100),
        (SYMMETRIC, 1, 8, 4),
        (SYMMETRIC, 2.5, 8, 30),
        (BIASED, 2, 3, 3),
        (BIASED, 2, 8, 50),
    ],
)
def test_level_holds_if_each_column_keeps_a_field_of_its_own(field, theta, k, m):
    rejections = 0
    # With a biased law a fixed field can look like a clique, so a refusal is a fair answer.
    refusals = (InputError, Undecided) if field == BIASED else ()
    for run in range(40):
        spins = sample_planted(field, theta, 12, 0, m, fixed_field=True, rng=run).spins
        with suppress(*refusals):
            rejections += detect_clique(spins, k, field, theta, level=0.2, rng=run).reject
    assert rejections <= 16  # 8 are expected, and this is three standard deviations more


@pytest.mark.parametrize(
    ("field", "theta", "is_fixed"),
    [(SYMMETRIC, 1, False), (SYMMETRIC, 1, True), (BIASED, 2, False)],
)
def test_a_clique_is_found_with_fresh_or_fixed_fields(field, theta, is_fixed):
    spins, clique = sample_planted(field, theta, 20, 4, 1500, fixed_field=is_fixed, rng=0)
    found = detect_clique(spins, 4, field, theta)
    assert (found.reject, found.clique) == (True, tuple(clique))


@pytest.mark.parametrize(("k", "shift", "scatter"), [(5, 0, 0.06), (20, 0.05, 0)])
def test_slightly_uneven_columns_do_not_pass_for_a_shifted_clique(k, shift, scatter):
    rng, rejections = np.random.default_rng(0), 0
    for _ in range(20):
        means = np.tanh(np.arctanh(np.tanh(1) / 2) + shift + scatter * rng.normal(size=100))
        with suppress(InputError, Undecided):
            rejections += detect_clique(
                rng.random((200, 100)) < (1 + means) / 2, k, [0, 1], 0.5
            ).reject
    # At level 0.05 one is expected, and more than 3 have a chance below 0.02.
    assert rejections <= 3


def test_one_observation_is_refused_unless_fields_are_declared_fresh():
    spins = sample_planted(SYMMETRIC, 3, 200, 150, 1, rng=0).spins
    with pytest.raises(InputError, match="--fresh-fields"):
        _ = detect_clique(spins, 150, SYMMETRIC, 3).reject
    assert detect_clique(spins, 150, SYMMETRIC, 3, fresh_fields=True).reject


def test_a_test_that_is_blind_at_this_temperature_says_so():
    spins = sample_planted(BIASED, 1.455, 80, 60, 200, rng=0).spins
    found = detect_clique(spins, 60, BIASED, 1.455, method="agnostic-global", fresh_fields=True)
    assert "little power" in found.notes["reject"]


def test_a_solver_that_fails_is_undecided(monkeypatch):
    import cvxpy

    def fail(*_, **__):
        raise cvxpy.SolverError

    monkeypatch.setattr(cvxpy.Problem, "solve", fail)
    assert "reject" in detect_clique(np.ones((5, 6)), 3, SYMMETRIC, 1, method="sdp").undecided


@pytest.mark.parametrize("absolute", [False, True])
def test_exhaustive_scan_is_the_maximum_and_local_search_nears_it(absolute, monkeypatch):
    spins = sample_planted(SYMMETRIC, 1, 12, 0, 30, rng=0).spins
    sums = [spins[:, subset].sum(axis=1) for subset in map(list, combinations(range(12), 4))]
    best = max(np.mean(np.abs(s) if absolute else s**2) / 4 for s in sums)
    assert scan.scan(spins, 4, absolute=absolute)[0] == pytest.approx(best)
    monkeypatch.setattr(scan, "_AFFORDABLE", 0)
    assert 0.95 * best <= scan.scan(spins, 4, absolute=absolute)[0] <= best + 1e-12


@pytest.mark.parametrize(
    ("theta", "k", "recovery"),
    [(0.9, 30, "row-sums"), ("critical", 6, "sdp"), (2.5, 6, "sdp"), (2.5, 6, "scan")],
)
def test_each_recovery_method_finds_the_clique(theta, k, recovery):
    spins, clique = sample_planted(SYMMETRIC, theta, 40, k, 2000, rng=0)
    assert detect_clique(
        spins, k, SYMMETRIC, theta, method="global", recovery=recovery
    ).clique == tuple(clique)


def test_sdp_test_rejects_a_clique_and_holds_its_level():
    _, found = rates(SYMMETRIC, "critical", 10, 4, 200, method="sdp", trials=60, level=0.1)
    # 0.1, plus five standard errors of 60 trials.
    assert found["type I error"] < 0.3
    assert found["type II error"] == 0


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvxpy", None)
    with pytest.raises(InputError, match=r"\[sdp\]"):
        _ = detect_clique(np.ones((5, 6)), 3, SYMMETRIC, 1, method="sdp").reject


@pytest.mark.parametrize(
    ("field", "theta"), [(SYMMETRIC, 0.8), (SYMMETRIC, "critical"), (SYMMETRIC, 2), (BIASED, 2)]
)
def test_asymptotic_threshold_separates_large_samples(field, theta):
    for k, rejects in ((0, False), (150, True)):
        spins, _ = sample_planted(field, theta, 300, k, 400, rng=0)
        assert detect_clique(spins, 150, field, theta, level=None).reject == rejects


def test_rates_are_those_of_the_papers_tables():
    def same(text, printed):
        point = {"n": sp.Integer(1000), "k": sp.Integer(50)}
        return abs(parse(text, point) / parse(printed, point) - 1) < 1e-12

    small, large, _, sdp = clique_rates(tau=3).testing
    assert same(small["k up to"], "n^(10/19)")
    assert same(small["upper"], "k^(1/5)*log(n)")
    assert same(large["upper"], "n^2*k^(-18/5)")
    assert same(sdp["upper"], "k^(2/5)*log(n)")
    assert same(clique_rates(SYMMETRIC, 1).testing[0]["lower"], "k/log(k)*log(n)")
    assert [clique_rates(SYMMETRIC, n=10**6, k=k).phase for k in (1000, 3000, 10**4)] == [
        "small clique",
        "large clique",
        "bounded sample",
    ]


def test_adaptive_test_holds_its_level_over_every_shuffle():
    """Among all the tables with these columns shuffled, at most the level are rejected on average."""
    columns = np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, 1, 1, -1]])
    orders = [set(permutations(column)) for column in columns[1:]]
    tables = [np.array([columns[0], *rest]).T for rest in product(*orders)]
    rejected = [detect_clique(table, 2, SYMMETRIC, level=0.4).reject for table in tables]
    assert 0 < np.mean(rejected) <= 0.4


@pytest.mark.parametrize(("theta", "k", "m"), [(0.9, 4, 600), (0.9, 12, 300), (2.5, 4, 40)])
def test_adaptive_test_finds_a_clique_at_any_temperature(theta, k, m):
    spins, clique = sample_planted(SYMMETRIC, theta, 14, k, m, rng=0)
    found = detect_clique(spins, k, SYMMETRIC)
    assert (found.method, found.reject, found.clique) == ("adaptive", True, tuple(clique))


def test_the_adaptive_test_holds_its_level_with_fresh_fields():
    rng = np.random.default_rng(0)
    nulls = rng.choice([-1, 1], (30, 15, 8))
    found = (detect_clique(s, 3, "two_point(1/2)", fresh_fields=True, level=0.2) for s in nulls)
    # A binomial count with mean 6 passes 15 with chance 5e-5.
    assert sum(each.reject for each in found) <= 15
