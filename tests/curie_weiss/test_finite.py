"""Exact finite-size values against plain enumeration of all spins and fields."""

from fractions import Fraction
from itertools import combinations, product

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import binom

from helpers import atoms_text, slow
from verify import finite_clique, finite_field, laplace_integral, quenched_field

VALUES = st.fractions(-2, 2, max_denominator=5)
THETAS = st.fractions(Fraction(1, 5), 4, max_denominator=5)
ATOMS = st.dictionaries(VALUES, st.integers(1, 4), min_size=1, max_size=3)
KEYS = ("mean", "second_moment", "third_moment", "fourth_moment")


def all_spins(n):
    return np.array(list(product((-1, 1), repeat=n)))


def gibbs(spins, fields, theta, clique=slice(None)):
    coupled = spins[:, clique]
    weights = np.exp(
        float(theta) * coupled.sum(1) ** 2 / (2 * coupled.shape[1])
        + spins @ np.array(fields, float)
    )
    return weights / weights.sum()


def all_fields(atoms, n):
    for fields in product(atoms, repeat=n):
        yield np.prod([atoms[h] / sum(atoms.values()) for h in fields]), fields


def assert_matches(found, chances, means, z):
    for order, key in enumerate(KEYS, 1):
        assert float(getattr(found, key)) == pytest.approx(
            chances @ means**order, rel=1e-11, abs=1e-13
        )
    if z:
        assert float(found.log_mgf) == pytest.approx(np.log(chances @ np.exp(z * means)), abs=1e-11)


@given(st.lists(VALUES, min_size=3, max_size=10), THETAS, st.booleans(), st.data())
@settings(max_examples=60)
def test_quenched_values_match_enumeration(fields, theta, positive, data):
    n = len(fields)
    block, spins = data.draw(st.integers(1, n)), all_spins(n)
    found = quenched_field(fields, theta, block=block, positive=positive, z=3)
    whole = gibbs(spins, fields, theta)
    chances = whole * (spins.sum(1) > 0) if positive else whole
    assert_matches(found, chances / chances.sum(), spins[:, :block].mean(1), 3)
    for row in found.distribution:
        expected = chances[spins.sum(1) == row["sum"]].sum() / chances.sum()
        assert float(row["probability"]) == pytest.approx(expected)


@given(
    ATOMS,
    THETAS,
    st.integers(3, 6),
    st.sampled_from([None, "per-field", "joint"]),
    st.sampled_from([None, -2]),
    st.data(),
)
@settings(max_examples=60)
def test_averaged_values_match_enumeration(atoms, theta, n, sign, z, data):
    block, spins = data.draw(st.integers(1, n)), all_spins(n)
    event = spins.sum(1) > 0 if sign else np.ones(len(spins))
    chances = 0
    for chance, fields in all_fields(atoms, n):
        given_field = gibbs(spins, fields, theta) * event
        chances += chance * given_field / (given_field.sum() if sign == "per-field" else 1)
    found = finite_field(atoms_text(atoms), theta, n, block=block, sign=sign, z=z)
    assert_matches(found, chances / chances.sum(), spins[:, :block].mean(1), z)


@pytest.mark.parametrize(
    ("theta", "sign"), [(1.2, None), (1.8, None), slow(2.5, "joint"), (2.5, "per-field")]
)
def test_moments_of_900_spins_match_a_direct_sum_with_or_without_a_given_sign(theta, sign):
    n, (low, high), chance = 900, (-0.5, 0.6), 0.55
    means = np.linspace(-1, 1, n + 1)
    law = 0
    for k in range(n + 1):
        free = np.convolve(
            *(
                np.exp(
                    binom.logpmf(np.arange(c + 1), c, 1 / (1 + np.exp(-2 * h))), dtype=np.longdouble
                )
                for c, h in ((k, low), (n - k, high))
            )
        )
        logs = np.log(free) + theta * n * means**2 / 2
        weights = np.exp(logs - logs.max())
        kept = weights * (means > 0) if sign else weights
        if binom.pmf(k, n, chance) > 1e-30:
            law += binom.pmf(k, n, chance) * kept / (kept if sign == "per-field" else weights).sum()
    found = finite_field(f"atoms({low}: {chance}, {high}: 0.45)", theta, n, sign=sign, z=5)
    assert_matches(found, (law / law.sum()).astype(float), means, 5)


def test_drawn_average_agrees_with_the_exact_one_within_its_error():
    # A density this narrow is two atoms for all that 100 draws can tell, but takes the other route.
    exact = finite_field("two_point(1/2)", 1, 2000).second_moment
    drawn = finite_field("bimodal(1/2, 1e-6)", 1, 2000, draws=100).second_moment
    assert drawn.evidence == "statistical"
    assert abs(drawn.value - exact.value) < 4 * drawn.error < exact.value / 2


def test_distribution_of_ten_thousand_spins_has_the_moments_of_the_integral():
    found = quenched_field([Fraction(k % 7 - 3, 4) for k in range(10_000)], "1.4")
    second = sum(row["probability"].value * row["sum"] ** 2 for row in found.distribution) / 10**8
    assert abs(second / found.second_moment.value - 1) < 1e-14


@given(ATOMS, THETAS, st.integers(2, 3), st.integers(1, 3))
@settings(max_examples=15)
def test_kernel_and_chi_square_match_enumeration(atoms, theta, k, m):
    n, spins = 5, all_spins(5)
    cliques = list(map(list, combinations(range(n), k)))
    kernels = 0
    for chance, fields in all_fields(atoms, n):
        planted = np.array([gibbs(spins, fields, theta, clique) for clique in cliques])
        kernels += chance * (planted / gibbs(spins, fields, 0)) @ planted.T
    found = finite_clique(atoms_text(atoms), theta, n, k, m)
    for clique, kernel in zip(cliques, kernels[0], strict=True):
        assert float(found.kernel(len(set(clique) & set(cliques[0])))) == pytest.approx(
            kernel, rel=1e-11
        )
    chi_square = (kernels**m).mean() - 1
    assert float(found.chi_square) == pytest.approx(chi_square, rel=1e-9)
    assert float(found.le_cam) == pytest.approx(max(0, 1 - np.sqrt(chi_square) / 2), rel=1e-9)


def test_kernel_is_the_ratio_of_laplace_integrals_in_hlf_21():
    # A constant field a; k = 40, of which 10 are shared. The variables are scaled by √θ = 1/2.
    def own(v):
        return f"{v}^2/2 - log(cosh({v}/2 + a))"

    joint = "(x^2 + y^2)/2 - 3log(cosh(x/2 + a)*cosh(y/2 + a))/4 - log(cosh((x + y)/2 + a))/4"
    top, bottom = (
        laplace_integral(f, 40, set={"a": "1/3"}, digits=22).log_value.value
        for f in (joint, own("x"))
    )
    expected = np.exp(float(top - 2 * bottom)) * np.cosh(1 / 3) ** 10
    assert float(finite_clique("constant(1/3)", "1/4", 100, 40).kernel(10)) == pytest.approx(
        expected, rel=1e-13
    )


@given(ATOMS, THETAS, st.integers(3, 6), st.sampled_from([None, "per-field", "joint"]), st.data())
@settings(max_examples=25)
def test_tails_and_orlicz_norms_match_enumeration(atoms, theta, n, sign, data):
    block, spins = data.draw(st.integers(1, n)), all_spins(n)
    least, index = data.draw(st.fractions(0, 2, max_denominator=6)), data.draw(st.integers(1, 6))
    chances = 0
    for chance, fields in all_fields(atoms, n):
        kept = gibbs(spins, fields, theta) * (spins.sum(1) > 0 if sign else 1)
        chances += chance * kept / (1 if sign == "joint" else kept.sum())
    chances /= chances.sum()
    sizes = np.array(
        [abs(Fraction(int(s), block) - Fraction(1, 3)) for s in spins[:, :block].sum(1)]
    )
    found = finite_field(
        atoms_text(atoms), theta, n, block=block, sign=sign, tail=least, orlicz=index, centre="1/3"
    )
    assert float(found.tail) == pytest.approx(chances[sizes >= least].sum(), rel=1e-11)
    powers = (sizes[chances > 0].astype(float) / float(found.orlicz_norm)) ** index
    assert chances[chances > 0] @ np.exp(powers) == pytest.approx(2, rel=1e-10)


@given(ATOMS, THETAS, st.integers(2, 4), st.integers(1, 2), st.integers(2, 4))
@settings(max_examples=15)
def test_truncation_and_recovery_bounds_match_enumeration(atoms, theta, k, m, cut):
    n, kl, kernels, mass = 5, 0, 0, 0
    spins, cliques = all_spins(n), [list(each) for each in combinations(range(n), k)]
    kept = np.array([abs(spins[:, clique].sum(1)) <= cut for clique in cliques])
    for chance, fields in all_fields(atoms, n):
        planted = np.array([gibbs(spins, fields, theta, clique) for clique in cliques])
        kl += chance * planted[0] @ np.log(planted[0] / planted[1])
        kernels += chance * (kept * planted / gibbs(spins, fields, 0)) @ (kept * planted).T
        mass += chance * planted[0] @ kept[0]
    chi_square = (kernels**m).mean() - 2 * mass**m + 1
    found = finite_clique(atoms_text(atoms), theta, n, k, m, truncate=Fraction(cut, k))
    assert float(found.truncated_chi_square) == pytest.approx(chi_square, rel=1e-9)
    bound = max(0, 1 + mass**m - np.sqrt(chi_square)) / 2
    assert float(found.truncated_le_cam) == pytest.approx(bound, rel=1e-8, abs=1e-13)
    assert float(found.kl) == pytest.approx(kl, rel=1e-9)
    fano = 1 - (m * kl + np.log(2)) / np.log(max(n - k, k) + 1)
    assert float(found.fano) == pytest.approx(max(0, fano), rel=1e-9)


def test_no_method_beats_the_lower_bounds():
    """With a constant field, the best test and the best guess can be enumerated."""
    n, k, theta = 12, 3, 2
    spins, found = all_spins(n), finite_clique("constant(0)", theta, n, k, truncate="best")
    planted = np.array([gibbs(spins, [0] * n, theta, list(c)) for c in combinations(range(n), k)])
    assert 0 < found.le_cam <= found.truncated_le_cam <= np.minimum(planted.mean(0), 2.0**-n).sum()
    assert 0 < found.fano <= 1 - planted[: n - k + 1].max(0).sum() / (n - k + 1)


def test_truncation_gives_a_bound_where_chi_square_gives_none():
    found = finite_clique("two_point(1/2)", "critical", 2000, 30, 12, truncate="best", digits=4)
    assert found.le_cam == 0
    assert found.truncated_le_cam > 0.2


def test_a_slight_excess_of_one_atom_chooses_the_well_as_the_normal_law_says():
    n, excess = 10**8, 1e-7
    found = finite_field("atoms(-1/2: 0.4999999, 1/2: 0.5000001)", 2, n, digits=4)
    well = mpmath.findroot(
        lambda m: (mpmath.tanh(2 * m + 0.5) + mpmath.tanh(2 * m - 0.5)) / 2 - m, 1
    )
    # The spins follow the sign of the field's sum, which is normal up to a share of the order 1/√n.
    expected = well * mpmath.erf(excess * mpmath.sqrt(2 * n))
    assert float(found.mean) == pytest.approx(float(expected), rel=1e-3)


@pytest.mark.parametrize(
    ("options", "key"), [({"sign": "joint"}, "probability"), slow({"z": 205}, "log_mgf")]
)
def test_rare_fields_that_swap_the_wells_are_not_missed(options, key):
    n, theta, y = 20_000, 3, np.linspace(-3.2, 3.2, 6401)
    counts = np.arange(7000, 10_400)  # the likeliest is 8000, and the wells swap at 10,000

    def log_weights(shift):
        first, second = (np.log(np.cosh(y + shift + h)) for h in (0.5, -0.5))
        return (k * first + (n - k) * second - n * y**2 / (2 * theta) for k in counts)

    events = log_weights(options["z"] / n) if "z" in options else (w[y > 0] for w in log_weights(0))
    given = [logsumexp(a) - logsumexp(b) for a, b in zip(events, log_weights(0), strict=True)]
    expected = logsumexp(binom.logpmf(counts, n, 0.4) + given)
    found = getattr(finite_field("atoms(1/2: 2/5, -1/2: 3/5)", theta, n, digits=8, **options), key)
    assert (float(found) if "z" in options else np.log(float(found))) == pytest.approx(
        expected, 1e-7
    )


def test_a_sum_whose_terms_are_lost_in_cancellation_still_ends():
    n, theta = 10**9, 12
    found = finite_field("atoms(-2: 0.7, 1: 0.3)", theta, n, digits=4).variance
    # So cold a system has few spins against the rest, and they are nearly independent.
    expected = (0.7 / np.cosh(theta + 2) ** 2 + 0.3 / np.cosh(theta - 1) ** 2) / n
    assert float(found) == pytest.approx(expected, rel=1e-4, abs=0)


def test_counts_twelve_deviations_out_add_to_a_variance_of_one_over_n():
    n, theta = 10**30, 3
    with mpmath.workdps(40):
        m = mpmath.findroot(lambda m: (mpmath.tanh(3 * m + 1) + mpmath.tanh(3 * m - 1)) / 2 - m, 1)
        up, down = mpmath.tanh(theta * m + 1), mpmath.tanh(theta * m - 1)
        slope = 1 - (up**2 + down**2) / 2
        within = (slope * (1 - theta * slope) + (up - down) ** 2 / 4) / (1 - theta * slope) ** 2
        expected = float(within / n + 4 * m**2 * mpmath.ncdf(-12))  # the wells swap at the tie
    found = finite_field("atoms(1: 1/2 + 6e-15, -1: 1/2 - 6e-15)", theta, n, digits=6).variance
    assert float(found) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("digits", [3, 15])
@pytest.mark.parametrize("h", ["1.45e-7", "3e-7"])
def test_a_rare_well_adds_to_the_small_variance_of_the_likely_one(h, digits):
    n, theta = 10**8, 6
    with mpmath.workdps(50):
        # So cold a system has about n·exp(−2θ) = 614 spins against the rest.
        log_chances = {
            m: log_choose + n * m * (theta * m / 2 + mpmath.mpf(h))
            for k in range(300, 1000)
            for log_choose in [-mpmath.loggamma(k + 1) - mpmath.loggamma(n - k + 1)]
            for m in (1 - mpmath.mpf(2 * k) / n, mpmath.mpf(2 * k) / n - 1)
        }
        mass, first, second = (
            mpmath.fsum(m**k * mpmath.exp(v) for m, v in log_chances.items()) for k in range(3)
        )
        expected = float(second / mass - (first / mass) ** 2)
    found = finite_field(f"atoms({h}: 1)", theta, n, digits=digits).variance
    assert float(found) == pytest.approx(expected, rel=10.0 ** (1 - digits), abs=0)
