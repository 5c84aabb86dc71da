"""Columns that the user defines by a formula, and how a table is typeset."""

import math

import mpmath
import pytest
import scipy.stats

import verify
from helpers import agrees


def test_custom_columns_may_use_the_model_the_grid_and_each_other():
    (row,) = verify.field_table(
        "two_point(a)",
        2,
        vary={"a": [0.5]},
        column=["q = E[tanh^2(h)]", "b = θ (1 - q) a"],
        digits=12,
    )
    assert list(row) == ["law", "a", "q", "b", "notes"]
    assert agrees(mpmath.mpf(row["q"]), mpmath.tanh(0.5) ** 2, 12)
    assert agrees(mpmath.mpf(row["b"]), mpmath.sech(0.5) ** 2, 12)


def test_a_custom_column_has_its_closed_form_and_follows_the_rescaling(spinverify):
    options = ["--unit-variance", "--column", "w = 1/F", "--column", "E[x^4]", "--format", "json"]
    found = spinverify("table", "noise", "logistic", *options).json["rows"][0]
    # The standard logistic law has F = 1/3, variance π²/3 and kurtosis 21/5.
    assert found["w"]["exact"] == "9/pi**2"
    assert found["E[x^4]"]["value"] == "4.20000000000000"


def test_a_custom_column_takes_a_law_that_is_no_text():
    (row,) = verify.noise_table(scipy.stats.norm(1, 2), column="v = Var[x]", digits=8)
    assert row["v"] == 4


def test_a_custom_column_without_a_value_says_why():
    (row,) = verify.noise_table("cauchy", columns="F", column="m = E[x]")
    assert (row["F"], row["m"]) == (0.5, None)
    assert "no value" in row["notes"]


@pytest.mark.parametrize(
    ("column", "message"), [("F = 1", "taken"), ("w = 1/", "ends too early"), ("w = rho", "omega")]
)
def test_a_bad_column_is_refused(spinverify, column, message):
    outcome = spinverify("table", "noise", "normal", "--column", column)
    assert (outcome.status, message in outcome.err) == (2, True)


def test_latex_typesets_laws_and_aligns_digits():
    laws = ["mixture(1/4: normal, 3/4: atoms(-1: 1/2, 1: 1/2))", "two_point(3)"]
    latex = verify.field_table(laws, columns="theta_c", digits=5).render("latex")
    assert r"\frac{3}{4}\,\left(\frac{1}{2}\,\delta_{-1} + \frac{1}{2}\,\delta_{1}\right)" in latex
    assert r"\begin{tabular}{lr@{}r@{}l}" in latex
    assert "$101$ & ${}.36$" in latex


def test_a_custom_column_may_vary_a_parameter_of_the_grid():
    columns = ["d = diff(theta_c, a)", "m = integral(E[h^2], a, 0, 1)"]
    (row,) = verify.field_table("two_point(a)", vary={"a": [1]}, column=columns)
    assert (row["d"], row["m"]) == pytest.approx((math.sinh(2), 1 / 3))
    (row,) = verify.noise_table("normal", vary={"snr": [0.5]}, column="d = diff(snr^2 F, omega)")
    assert row["d"] == 1
    (row,) = verify.field_table(
        "normal(0, s)", set={"s": "2a"}, vary={"a": [1]}, column="d = diff(E[h^2], a)"
    )
    assert row["d"] == 8
    (row,) = verify.noise_table("normal(0, snr)", vary={"snr": [1]}, column="d = diff(F, snr)")
    assert row["d"] == -2
    (row,) = verify.noise_table(
        "normal(0, s)", vary={"s": [1]}, unit_variance=True, column="d = diff(F, s)"
    )
    assert "not rescaled" in row["notes"]
