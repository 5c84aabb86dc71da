import numpy as np
import pytest

from helpers import slow
from verify import InputError, detect_spike, log_likelihood_ratio, sample_spiked, spike_errors
from verify.spiked.fit import check_fit
from verify.spiked.model import read_model
from verify.spiked.procedures import SpikeProblem

RIPPLED = "exp(-x^2/2 + cos(5x)/5)"


def sums(*problem, **options):
    rows = spike_errors(*problem, **options).rates
    return {row["rate"].removesuffix(": sum"): row for row in rows if row["rate"].endswith("sum")}


def test_lss_is_the_statistic_printed_in_section_3_of_cll():
    n, snr = 40, 0.3
    matrix, q = sample_spiked("sech", snr, n, rng=0).matrix, np.pi**2 * snr / 8
    scores = np.sqrt(2 / n) * np.tanh(np.pi * np.sqrt(n) * matrix / 2)
    printed = -np.linalg.slogdet((1 + q) * np.eye(n) - np.sqrt(q) * scores)[1] + q * n / 2
    printed += np.sqrt(q) * np.trace(scores) + q / 2 * (np.trace(scores @ scores) - n)
    found = detect_spike(matrix, "sech", snr, method="lss", digits=10)
    assert float(found.statistic) == pytest.approx(printed, rel=1e-8)
    assert float(found.threshold) == pytest.approx(
        -np.log(1 - q) - 3 * np.pi**4 * snr**2 / 512, rel=1e-8
    )


@pytest.mark.parametrize(
    ("noise", "snr", "n", "iid", "methods"),
    [
        ("sech", 0.3, 16, False, ["lr"]),
        slow("sech", 0.15, 16, True, ["lr"]),
        slow(RIPPLED, 0.35, 80, False, ["lss", "lss-plus"]),
        slow(RIPPLED, 0.17, 80, True, ["lss", "lss-plus"]),
    ],
)
def test_errors_agree_with_their_limits(noise, snr, n, iid, methods):
    rows = sums(noise, snr, n, iid=iid, methods=methods, trials=1200)
    assert set(rows) == set(methods)
    for row in rows.values():
        # 0.02 is allowed for the bias at this N.
        assert abs(float(row["estimate"]) - float(row["limit"])) < 0.02 + 4 * row["estimate"].error


@pytest.mark.parametrize("iid", [False, True])
def test_transformed_pca_detects_what_plain_pca_cannot(iid):
    # F is 5.8, so the effective SNR is 4 for one and 0.7 for the other.
    found = sums(
        "bimodal(12/13, 5/13)",
        0.35 if iid else 0.7,
        120,
        iid=iid,
        methods=["pca", "pca-transformed"],
        trials=60,
    )
    assert float(found["pca-transformed"]["estimate"]) < 0.1
    assert float(found["pca"]["estimate"]) > 0.5


def test_plain_pca_detects_a_strong_spike_in_noise_of_any_variance():
    assert float(sums("normal(0, 3)", 54, 100, methods=["pca"], trials=50)["pca"]["estimate"]) < 0.1


def test_level_is_held():
    # The band is about three standard errors of 200 runs on each side of the level.
    nulls = sample_spiked("sech", 0, 6, 200, rng=0).matrix
    assert (
        0.3
        < np.mean(
            [detect_spike(m, "sech", 0.3, level=0.4, rng=i).reject for i, m in enumerate(nulls)]
        )
        < 0.5
    )


def test_every_answer_states_its_rate_of_false_alarms():
    nulls = sample_spiked("sech", 0, 12, 2000, rng=1).matrix
    stated = detect_spike(nulls[0], "sech", 0.3).false_alarm
    assert (
        abs(float(stated) - np.mean(log_likelihood_ratio(nulls, "sech", 0.3) > 0))
        < 4 * stated.error
        < 0.11
    )
    assert float(detect_spike(nulls[0], "sech", 0.3, level=0.1).false_alarm) == pytest.approx(0.1)


def test_monte_carlo_ratio_is_near_the_exact_one():
    matrix = sample_spiked("sech", 0.3, 12, rng=0).matrix
    exact, drawn = (
        float(detect_spike(matrix, "sech", 0.3, method=m).statistic) for m in ("lr", "lr-mc")
    )
    assert drawn == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("factor", "message"), [(50**0.5, "Divide it by √N"), (0.2, "does not fit the noise")]
)
def test_matrix_on_the_wrong_scale_is_refused(factor, message):
    with pytest.raises(InputError, match=message):
        detect_spike(factor * sample_spiked("sech", 0.3, 50, rng=0).matrix, "sech", 0.3)


def test_a_simulated_threshold_is_not_shared_by_all_data():
    first, second = sample_spiked("normal", 0, 8, 2, rng=0).matrix
    thresholds = [
        detect_spike(m, "normal", 0.5, method="pca").threshold for m in (first, first, second)
    ]
    assert thresholds[0] == thresholds[1] != thresholds[2]


def test_symmetrising_shows_a_spike_that_the_singular_value_misses():
    matrix = sample_spiked("normal", 0.9, 900, iid=True, rng=0).matrix
    found = detect_spike(matrix, "normal", 0.9, iid=True, method="pca")
    rows = {row["method"]: row for row in found.spectra}
    top = np.sqrt(np.linalg.eigvalsh(matrix.T @ matrix)[-1])
    assert float(rows["svd"]["top"]) == pytest.approx(top, rel=1e-5)
    assert [float(rows[method]["least SNR"]) for method in ("svd", "pca")] == [1, 0.5]
    # The outlier's standard deviation is below √(2/N) = 0.047.
    for row in rows.values():
        assert float(row["top"]) == pytest.approx(float(row["limit with a spike"]), abs=0.1)
    assert rows["svd"]["limit with a spike"] == 2 < rows["pca"]["limit with a spike"]


def test_neither_a_mean_nor_a_heavy_tail_is_taken_for_a_spike():
    rng = np.random.default_rng(0)
    shifted = detect_spike(
        rng.normal(0.5, 1, (60, 60)) / 60**0.5, "normal(1/2, 1)", 4, method="pca", iid=True
    )
    assert not shifted.reject
    heavy = detect_spike(
        rng.standard_t(3, (60, 60)) / 60**0.5, "student_t(3)", 12, method="svd", iid=True
    )
    assert float(heavy.false_alarm) == 0.05
    assert [row["method"] for row in heavy.spectra] == ["pca-transformed"]


def test_a_small_matrix_not_divided_by_root_n_is_refused():
    rng = np.random.default_rng(0)
    for _ in range(10):
        matrix = sample_spiked("normal", 0, 12, rng=rng).matrix
        with pytest.raises(InputError, match="Divide it by"):
            detect_spike(matrix * 12**0.5, "normal", 0.3)


def test_noise_that_is_a_tenth_too_large_is_refused_and_a_strong_spike_is_not():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="scale does not fit"):
        detect_spike(1.1 * sample_spiked("normal", 0, 200, rng=rng).matrix, "normal", 1.5)
    strong = sample_spiked("normal", 100, 60, rng=rng).matrix
    assert detect_spike(strong.round(2), "normal", 1.5).reject


def test_pure_noise_of_another_model_is_not_reported_as_a_spike():
    rng = np.random.default_rng(0)
    wigner = sample_spiked("normal", 0, 40, rng=rng).matrix
    for matrix, iid, cause in (
        (np.corrcoef(rng.normal(size=(40, 40))), False, "diagonal"),
        (wigner + 0.2 * np.eye(40), False, "diagonal"),
        (wigner, True, "symmetric"),
        (np.triu(wigner), True, "scale"),
    ):
        with pytest.raises(InputError, match=cause):
            detect_spike(matrix, "normal", 2, iid=iid)


@pytest.mark.parametrize(
    ("noise", "snr", "n", "options"),
    [
        ("cauchy", 30, 100, {}),
        ("normal", 0.5, 100, {"diagonal": "normal(0, 1/10)"}),
        ("normal", 2, 40, {"diagonal": "constant(0)"}),
        ("normal", 20, 30, {"prior": "spherical"}),
        ("two_point(1)", 2, 64, {}),
        ("two_point(1)", 0.5, 100, {"prior": "sparse", "sparsity": 0.1}),
        ("normal(3, 1)", 2, 50, {}),
        ("three_point(1, 9/10)", 2, 20, {}),
    ],
)
def test_a_matrix_from_the_stated_model_fits_it(noise, snr, n, options):
    model = read_model(noise, snr, False, options.get("diagonal"), False, None)
    problem = SpikeProblem(model, options.get("prior", "rademacher"), options.get("sparsity"))
    for strength in (0, snr):
        for matrix in sample_spiked(noise, strength, n, 8, rng=0, **options).matrix:
            check_fit(problem, matrix)
    with pytest.raises(InputError, match="scale does not fit"):
        check_fit(problem, 10 * matrix)


def test_heavy_tails_of_the_right_median_size_do_not_pass_for_normal():
    # The factor brings the median size of t₃, 0.765, near the normal law's 0.674.
    entries = np.triu(0.86 * np.random.default_rng(0).standard_t(3, (100, 100)) / 10)
    with pytest.raises(InputError, match="tails"):
        detect_spike(entries + np.triu(entries, 1).T, "normal", 0.5)


def test_a_diagonal_of_zeros_raises_no_more_alarms_than_stated():
    noise = "bimodal(2, 1/2)"
    matrices = sample_spiked(noise, 0, 8, 12, rng=0).matrix * (1 - np.eye(8))
    found = [detect_spike(matrix, noise, 0.1) for matrix in matrices]
    assert float(found[0].false_alarm) == 0.05
    assert sum(each.reject for each in found) <= 4  # more have a chance of 2e-4


@pytest.mark.parametrize(
    ("noise", "n", "method"),
    [("two_point(1)", 20, "pca"), ("uniform(1, 2)", 60, "pca"), ("laplace", 60, "pca-transformed")],
)
def test_noise_without_scores_is_tested_by_its_spectrum(noise, n, method):
    matrix = sample_spiked(noise, 25, n, rng=0).matrix * (1 - np.eye(n))
    found = detect_spike(matrix, noise, 25)
    assert (found.method, found.reject) == (method, True)


@pytest.mark.parametrize(("mean", "sd"), [(1, 1), (10, 1), (0, 0.01), (0, 1000)])
def test_neither_a_mean_nor_the_units_hide_a_wrong_scale(mean, sd):
    matrix = sample_spiked(f"normal({mean}, 1.2*{sd})", 0, 100, rng=0).matrix
    with pytest.raises(InputError, match="scale does not fit"):
        detect_spike(matrix, f"normal({mean}, {sd})", 2 * sd**2)
