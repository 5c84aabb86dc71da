"""A law from SciPy, sympy.stats or NumPy is the same law here."""

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.stats
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from sympy import stats

import verify
from helpers import agrees
from verify import InputError, as_law, field_constants, noise_constants
from verify.numerics.balls import to_mpf
from verify.numerics.pieces import x

BASES = [
    (stats.Maxwell("m", 1), lambda v: v**2 * mpmath.exp(-(v**2) / 2), [0, 1, 4, 12]),
    (stats.Exponential("e", 2), lambda v: mpmath.exp(-2 * v), [0, 1, 4, 30]),
    (stats.Normal("n", 1, 1), lambda v: mpmath.exp(-((v - 1) ** 2) / 2), [-11, -2, 0, 2, 13]),
    (stats.Uniform("u", -1, 2), lambda v: 1, [-1, 0, 2]),
]
shifts = st.sampled_from([0, 1, -2]).map(lambda n: sp.Rational(n, 3))
scales = st.sampled_from([2, -1, sp.Rational(1, 2)])


def mean_tanh(source):
    return to_mpf(as_law(source).mean(sp.tanh(x), 50))


@given(st.sampled_from(BASES), st.sampled_from([x, abs(x), x**2, x**3, sp.exp(x)]), shifts, scales)
def test_transformed_variable_has_the_mean_of_its_transform(base, inner, shift, scale):
    variable, density, edges = base
    function = sp.lambdify(x, sp.tanh(shift + scale * inner), "mpmath")
    with mpmath.workdps(20):
        expected = mpmath.quad(lambda v: function(v) * density(v), edges) / mpmath.quad(
            density, edges
        )
    assert abs(mean_tanh(shift + scale * inner.subs(x, variable)) - expected) < 1e-9


@given(st.lists(st.integers(-30, 30), min_size=2, max_size=5, unique=True), st.integers(-9, 9))
def test_shifted_atoms_are_all_there(tenths, shift):
    frozen = scipy.stats.rv_discrete(
        values=(np.divide(tenths, 10), np.full(len(tenths), 1 / len(tenths)))
    )
    law = as_law(frozen(loc=shift / 10))
    assert {atom.value for atom in law.atoms} == {sp.Rational(t + shift, 10) for t in tenths}


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (scipy.stats.bernoulli(0.5, loc=0.4), "atoms(0.4: 1/2, 1.4: 1/2)"),
        (scipy.stats.triang(0), "1 - x on [0, 1]"),
        (scipy.stats.triang(1, -1, 2), "1 + x on [-1, 1]"),
        (scipy.stats.t(np.inf, 1), "normal(1, 1)"),
        (np.ma.array([1.0, 2.0, np.nan, 50], mask=[0, 0, 1, 1]), "atoms(1: 1/2, 2: 1/2)"),
        (stats.Normal("a", 0, 1) + stats.Normal("b", 1, 2), "normal(1, sqrt(5))"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_edge_of_a_family_is_the_law_that_it_stands_for(source, text):
    assert agrees(mean_tanh(source), mean_tanh(text), 13)


def test_a_symmetric_law_stays_symmetric():
    assert field_constants(scipy.stats.binom(2, 0.5, loc=-1)).theta_c.text == mpmath.nstr(
        2 / (1 + mpmath.sech(1) ** 2), 15, strip_zeros=False
    )


class Impostor(scipy.stats.rv_continuous):
    def _pdf(self, value):
        return scipy.stats.logistic.pdf(value)

    def _ppf(self, chance):
        return scipy.stats.logistic.ppf(chance)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (scipy.stats.gamma(-1), "out of its range"),
        (scipy.stats.norm([0, 1]), "several laws"),
        (Impostor(name="norm"), "density is not SciPy's"),
    ],
)
def test_mismatch_with_the_source_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        as_law(source)


def test_a_wrong_change_of_variables_would_be_noticed(monkeypatch):
    monkeypatch.setattr("verify.laws.from_sympy._pushed_forward", lambda _, base, __: base)
    with pytest.raises(InputError, match="not that of its values"):
        as_law(2 * stats.Maxwell("m", 1))


@pytest.mark.parametrize(
    "source", ["1 - cos(x) on [0, 2pi]", scipy.stats.cosine()], ids=["text", "scipy"]
)
def test_a_double_zero_by_cancellation_leaves_f_finite_and_makes_g_infinite(source):
    constants = noise_constants(source, digits=8)
    assert (constants.F.text, constants.G.text) == ("1.0000000", "inf")


def test_rounding_does_not_bias_a_symmetric_scipy_law():
    assert verify.field_constants(scipy.stats.uniform(-2 / 3, 4 / 3), 2).regime == "low"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (stats.Normal("Z", stats.Normal("X", 0, 1), 1), "is random"),
        (scipy.stats.binom(2000, 0.5), "floats do not hold"),
    ],
    ids=["compound", "underflow"],
)
def test_a_law_that_would_change_in_the_reading_is_refused(source, message):
    with pytest.raises(verify.InputError, match=message):
        verify.as_law(source)


def test_a_series_of_frequencies_is_not_taken_for_values():
    values = pd.Series([1, 1, -1, -1])
    counts = values.value_counts()
    for series in (
        counts,
        counts / 4,
        25.0 * counts,
        values.groupby((values > 0) * 1).size().rename_axis("h"),
    ):
        with pytest.raises(verify.InputError, match="two readings"):
            verify.field_constants(series)
    assert verify.field_constants(pd.Index([1])).theta_c.exact == sp.cosh(1) ** 2
    assert verify.field_constants(values[1:3]).theta_c.exact == sp.cosh(1) ** 2


def test_a_grid_that_rounding_makes_lopsided_is_refused():
    grid = np.linspace(-1, 1, 11)
    with pytest.raises(verify.InputError, match="up to rounding"):
        verify.field_constants(grid)
    assert verify.field_constants(grid.round(12)).transition == "continuous"
