from itertools import product

import mpmath
import numpy as np
import pytest

from helpers import agrees
from verify import extrapolate, finite_noise, noise_constants

LOG_DENSITIES = {
    "exp(-x - exp(-x))": lambda x: -x - np.exp(-x),
    "exp(-x^2/2)*(2 + tanh(x))": lambda x: -(x**2) / 2 + np.log(2 + np.tanh(x)),
    "exp(-x^4)": lambda x: -(x**4),
}


@pytest.mark.parametrize("law", LOG_DENSITIES)
@pytest.mark.parametrize(("n", "iid"), [(1, False), (4, False), (5, True)])
def test_second_moment_matches_a_sum_over_all_pairs_of_spikes(law, n, iid):
    log_p, delta, grid = LOG_DENSITIES[law], np.sqrt(0.1 / n), np.arange(-12, 45, 1 / 64)
    entry = {
        (s, r): np.exp(log_p(grid - s * delta) + log_p(grid - r * delta) - log_p(grid)).sum()
        / np.exp(log_p(grid)).sum()
        for s, r in product((-1, 1), repeat=2)
    }
    cells = [(i, j) for i in range(n) for j in range(n) if iid or i <= j]
    spikes = list(product((-1, 1), repeat=n))
    terms = [
        np.prod([entry[a[i] * a[j], b[i] * b[j]] for i, j in cells]) for a in spikes for b in spikes
    ]
    found = finite_noise(law, "0.1", n, iid=iid).log_second_moment
    assert float(found) == pytest.approx(np.log(np.mean(terms)), rel=1e-10)


@pytest.mark.parametrize("law", ["sech", "bimodal(4/5, 3/5)"])
@pytest.mark.parametrize("iid", [False, True])
def test_rho_is_recovered_to_ten_digits(law, iid):
    sizes = [4000 * 2**k for k in range(6)]
    values = [finite_noise(law, "0.2", n, iid=iid, digits=20).log_second_moment for n in sizes]
    limit, constants = extrapolate(sizes, values, power=1), noise_constants(law, "0.2")
    assert limit.error < 1e-11
    assert agrees(limit, 2 * (constants.rho_iid if iid else constants.rho).value, 11)


def test_skewed_noise_at_a_million_is_near_its_limit():
    found = finite_noise("exp(-x - exp(-x))", "0.3", 10**6).log_second_moment
    assert agrees(found, 2 * noise_constants("exp(-x - exp(-x))", "0.3").rho.value, 3)


@pytest.mark.parametrize(
    "law", ["uniform(-1, 1)", "x^2*exp(-x^2)", "exp(-cosh(x))", "two_point(1)"]
)
def test_second_moment_can_be_infinite(law):
    found = finite_noise(law, 3, 2)
    assert found.log_second_moment.value == mpmath.inf
    assert "infinite" in found.notes["log_second_moment"]


def test_rescaling_leaves_a_separate_diagonal_alone():
    plain = finite_noise("normal", "0.3", 50, diagonal="normal(0, 2)").log_second_moment
    rescaled = finite_noise("normal(0, 7)", "0.3", 50, diagonal="normal(0, 2)", unit_variance=True)
    assert rescaled.log_second_moment.text == plain.text
    # For normal noise the diagonal adds ω/σ², so the two differ by 0.3·(1 − 1/4).
    assert agrees(
        finite_noise("normal", "0.3", 50).log_second_moment, plain.value + mpmath.mpf("0.225"), 15
    )
