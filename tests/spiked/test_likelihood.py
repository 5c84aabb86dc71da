from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from verify import InputError, estimate_log_likelihood_ratio, log_likelihood_ratio, sample_spiked
from verify.spiked import ising
from verify.testing import assert_distribution


def gaussian_log_ratio(matrix, snr):
    n = len(matrix)
    signs = np.array(list(product((1, -1), repeat=n)))
    energies = np.sqrt(snr) * ((signs @ np.triu(matrix)) * signs).sum(axis=1)
    return logsumexp(energies) - n * np.log(2) - snr * (n + 1) / 4


@pytest.mark.parametrize("snr", [0.5, 1e3, 1e5, 1e9])
@pytest.mark.parametrize("largest_product", [33, 12])
def test_ratio_matches_enumeration_at_any_snr_whole_or_in_blocks(snr, largest_product, monkeypatch):
    monkeypatch.setattr(ising, "_LARGEST_PRODUCT", largest_product)
    matrix = sample_spiked("normal", 0, 17, rng=1).matrix
    assert log_likelihood_ratio(matrix, "normal", snr) == pytest.approx(
        gaussian_log_ratio(matrix, snr), rel=1e-12
    )


@pytest.mark.parametrize("entry", [50.0, 1e9, -1e150])
def test_ratio_matches_enumeration_with_an_entry_far_in_the_tail(entry):
    matrix = sample_spiked("normal", 0, 12, rng=2).matrix
    matrix[0, 5] = matrix[5, 0] = entry
    assert log_likelihood_ratio(matrix, "normal", 0.4) == pytest.approx(
        gaussian_log_ratio(matrix, 0.4), rel=1e-12
    )


def test_bounded_noise_rules_spikes_out():
    # The shift is 1/2. The off-diagonal entry allows only equal signs, and the diagonal allows both.
    possible = np.array([[0.1, 0.9], [0.9, 0.1]]) / np.sqrt(2)
    assert log_likelihood_ratio(possible, "uniform(-1, 1)", 0.5) == pytest.approx(np.log(1 / 2))
    frustrated = (0.1 * np.eye(3) - 0.9 * (1 - np.eye(3))) / np.sqrt(3)
    assert log_likelihood_ratio(frustrated, "uniform(-1, 1)", 0.75) == -np.inf
    with pytest.raises(InputError, match="outside the support"):
        log_likelihood_ratio(3 * possible, "uniform(-1, 1)", 0.5)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.zeros((43, 43)), "Monte Carlo"),
        (np.zeros((2, 3)), "square"),
        ([[0, 1], [2, 0]], "not symmetric"),
        ([[np.nan]], "not finite"),
    ],
)
def test_bad_matrix_is_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        log_likelihood_ratio(matrix, "normal", 0.3)


@pytest.mark.parametrize("options", [{}, {"prior": "sparse", "sparsity": 1.0}])
def test_monte_carlo_estimate_is_within_its_error_of_the_exact_ratio(options):
    matrix = sample_spiked("sech", 0.3, 14, rng=0).matrix
    estimate = estimate_log_likelihood_ratio(matrix, "sech", 0.3, draws=80_000, rng=0, **options)
    assert (
        abs(estimate.log_value - log_likelihood_ratio(matrix, "sech", 0.3))
        < 4 * estimate.standard_error
        < 0.1
    )
    assert 1000 < estimate.effective_sample_size < 40_000


def test_spherical_estimate_matches_an_integral_over_the_circle():
    matrix, angles = (
        np.array([[0.3, -1.1], [-1.1, 0.8]]),
        np.linspace(0, np.pi, 200, endpoint=False),
    )
    spikes = np.column_stack([np.cos(angles), np.sin(angles)])
    shifted = np.sqrt(2) * (matrix - np.sqrt(0.7) * spikes[:, :, None] * spikes[:, None, :])
    logs = np.triu(stats.logistic.logpdf(shifted) - stats.logistic.logpdf(np.sqrt(2) * matrix)).sum(
        axis=(1, 2)
    )
    estimate = estimate_log_likelihood_ratio(matrix, "logistic", 0.7, prior="spherical", rng=0)
    assert (
        abs(estimate.log_value - np.log(np.exp(logs).mean())) < 4 * estimate.standard_error < 0.01
    )


@pytest.mark.parametrize(
    ("prior", "sparsity", "support"),
    [("rademacher", None, 40), ("spherical", None, 40), ("sparse", 0.25, 10)],
)
def test_matrix_is_noise_over_root_n_plus_the_spike(prior, sparsity, support):
    matrix, spike = sample_spiked(
        "normal(0, 3)",
        4,
        40,
        500,
        diagonal="cauchy",
        unit_variance=True,
        prior=prior,
        sparsity=sparsity,
        rng=0,
    )
    assert np.array_equal(matrix, matrix.transpose(0, 2, 1))
    assert np.linalg.norm(spike, axis=1) == pytest.approx(1)
    assert ((spike != 0).sum(axis=1) == support).all()
    noise = np.sqrt(40) * (matrix - 2 * spike[:, :, None] * spike[:, None, :])
    assert_distribution(noise[:, *np.triu_indices(40, 1)].ravel(), stats.norm.cdf, effect=0.01)
    assert_distribution(np.diagonal(noise, axis1=1, axis2=2).ravel(), stats.cauchy.cdf, effect=0.03)
