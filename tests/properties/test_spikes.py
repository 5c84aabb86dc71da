"""Simulated likelihood ratios against their exact moments and their limit."""

from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from helpers import SEED, seeded, slow
from verify import as_law, finite_noise, log_likelihood_ratio, noise_constants, sample_spiked
from verify.numerics.pieces import x
from verify.testing import assert_distribution, assert_mean, noise_laws, subcritical_snrs


def log_ratios(noise, snr, n, *, spiked, iid=False):
    law = as_law(noise)

    def draw(size, rng):
        matrices = sample_spiked(law, snr * spiked, n, size, iid=iid, rng=rng).matrix
        return log_likelihood_ratio(matrices, law, snr, iid=iid)

    return draw


@seeded
@given(noise_laws(), st.integers(2, 5), st.booleans(), st.data())
def test_simulated_likelihood_ratio_has_the_exact_first_two_moments(noise, n, iid, data):
    # At this strength even L³, which sets the variance of L under the spike, has a modest mean.
    snr = data.draw(subcritical_snrs(noise, iid=iid, at_most=0.15))
    null, spiked = (log_ratios(noise, snr, n, spiked=s, iid=iid) for s in (False, True))
    second = mpmath.exp(finite_noise(noise, snr, n, iid=iid, digits=6).log_second_moment.value)
    sd = float(mpmath.sqrt(second - 1))
    assert_mean(lambda *a: np.exp(null(*a)), 1, effect=0.02, sd=sd, rng=SEED)
    assert_mean(lambda *a: np.exp(spiked(*a)), second, effect=0.02, sd=2 * sd, rng=SEED)


@seeded
@given(noise_laws(), st.integers(1, 13), st.booleans(), st.sampled_from([0.3, 30, 3000]))
def test_matrix_product_is_the_plain_sum_over_spikes(noise, n, iid, snr):
    matrix = sample_spiked(noise, 0.3, n, iid=iid, rng=SEED).matrix
    log_p = np.vectorize(
        sp.lambdify(x, sp.log(sum(p.formula for p in as_law(noise).density.parts)), "mpmath")
    )
    observed, delta = matrix * np.sqrt(n), np.sqrt(snr / n)
    plus, minus = ((log_p(observed - s * delta) - log_p(observed)).astype(float) for s in (1, -1))
    signs = np.array(list(product((1, -1), repeat=n)))
    terms = np.where(signs[:, :, None] == signs[:, None, :], plus, minus)
    expected = logsumexp((terms if iid else np.triu(terms)).sum(axis=(1, 2))) - n * np.log(2)
    assert log_likelihood_ratio(matrix, noise, snr, iid=iid) == pytest.approx(
        expected, rel=1e-11, abs=1e-11
    )


@pytest.mark.parametrize("noise", ["sech", slow("bimodal(4/5, 3/5)")])
@pytest.mark.parametrize("spiked", [slow(False), True])
def test_log_ratio_tends_to_its_normal_limit(noise, spiked):
    # At N = 20 and this SNR, the exact log E₀L² is within 2% of 2ρ.
    rho = float(noise_constants(noise, "0.15").rho)
    limit = stats.norm(rho if spiked else -rho, np.sqrt(2 * rho))
    assert float(finite_noise(noise, "0.15", 20, digits=4).log_second_moment) == pytest.approx(
        2 * rho, rel=0.02
    )
    assert_distribution(
        log_ratios(noise, 0.15, 20, spiked=spiked), limit.cdf, effect=0.07, bias=0.02, rng=SEED
    )
