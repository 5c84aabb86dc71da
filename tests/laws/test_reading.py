import mpmath
import numpy as np
import pytest
import scipy.stats
import sympy as sp
from sympy import stats

from helpers import agrees
from verify import InputError, as_law, field_constants
from verify.laws.from_scipy import FORMULAS
from verify.numerics.balls import to_mpf
from verify.numerics.pieces import x


@pytest.mark.parametrize(
    ("text", "variance"),
    [
        ("normal", "1"),
        ("normal(1e9, 1e-9)", "1e-18"),
        ("two_point(3)", "9"),
        ("three_point(3, 1/3)", "6"),
        ("uniform(1, 4)", "3/4"),
        ("laplace", "2"),
        ("laplace(1, 3)", "18"),
        ("logistic()", "pi**2/3"),
        ("student_t(5)", "5/3"),
        ("student_t(2)", "oo"),
        ("sech", "1"),
        ("sech(x)", "pi**2/4"),
        ("bimodal(2, 1/2)", "17/4"),
        ("flat(3)", "atanh(1/sqrt(3))**2"),
        ("atoms(-1: 1/4, 0: 1/2, 1: 1/4)", "1/2"),
        ("atoms(1: 1/4, 1: 1/4, -1: 0.5, 7: 0)", "1"),
        ("mixture(0.9: normal(0, 1), 0.1: normal(0, 5))", "17/5"),
        ("mixture(1/2: sech, 1/4: constant(0), 1/4: 5 on [-1, 1])", "7/12"),
        ("mixture(1/2: cos(x) on [-pi/2, pi/2], 1/2: two_point(1))", "pi**2/8 - 1/2"),
        ("1 - abs(h) on [-1, 1]", "1/6"),
        ("max(0, 1 - x^2)", "1/5"),
        ("exp(-x) on [0, inf)", "1"),
    ],
)
def test_law_has_its_textbook_variance(text, variance):
    found = as_law(text).variance(120)
    expected = sp.sympify(variance, rational=True).evalf(50)
    assert agrees(to_mpf(found), expected, 30) if expected.is_finite else found > 1e300


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exp(-x^2)*cos(x)", "negative at"),
        ("exp(-x^2)*(1 - 1e-60*x^2)", "negative at"),
        ("exp(-x^2)*((x - 3)^2 - 1e-30)", "negative at x = 3.0"),
        ("-exp(-x^2)", "negative at"),
        ("1/(1 + |x|)", "infinite mass"),
        ("exp(x^2)", "infinite mass"),
        ("0 on [0, 1]", "zero everywhere"),
        ("sqrt(x)*exp(-x^2)", "no real value"),
        ("0.5", "constant"),
        ("exp(-x^2 - h^2)", "not in both"),
        ("atoms(0: 0.5, 1: 0.6)", "sum to 11/10"),
        ("atoms(0: 1.5, 1: -0.5)", "not a probability"),
        ("atoms(0, 1)", "value: weight"),
        ("mixture(0.5: normal, 0.4: sech)", "sum to 9/10"),
        ("normal(0, -1)", "sd must be positive"),
        ("normal(1)", r"normal\(mean, sd\)"),
        ("normal(0, 1) on [0, 1]", "only a density"),
        ("uniform(1, 1)", "empty"),
        ("uniform(2, 1)", "empty"),
        ("flat(1)", "from 2 to"),
        ("2*normal(0, 1)", "mixture"),
        ("norml(0, 1)", "did you mean normal"),
        ("gaussian", "named laws are"),
        ("exp(a*x^2)", "not a law at any value"),
    ],
)
def test_what_is_not_a_law_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        as_law(text)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (sp.exp(-0.5 * sp.Symbol("x") ** 2), "normal"),
        (sp.Piecewise((1 - x**2, abs(x) < 1), (0, True)), "1 - x^2 on [-1, 1]"),
        (stats.Normal("X", 1, 2), "normal(1, 2)"),
        (stats.Uniform("U", -1, 2), "uniform(-1, 2)"),
        (stats.Beta("B", 2, 3), "x*(1 - x)^2 on [0, 1]"),
        (stats.StudentT("T", 3), "student_t(3)"),
        (stats.Rademacher("R"), "two_point(1)"),
        (scipy.stats.rv_discrete(values=([-1, 1], [0.5, 0.5])), "two_point(½ + ½)"),
        (stats.Rademacher("R") / 2, "two_point(1/2)"),
        (scipy.stats.t(5, scale=1), "student_t(5)"),
        (scipy.stats.bernoulli(0.25, loc=1), "atoms(1: 3/4, 2: 1/4)"),
        (np.array([0.1, -0.1, 0.1, 0.5]), "atoms(0.1: 1/2, -0.1: 1/4, 0.5: 1/4)"),
        ([-1, 1], "two_point(1)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_python_objects_give_the_same_law_as_text(source, text):
    assert field_constants(source).theta_c.text == field_constants(text).theta_c.text


@pytest.mark.parametrize("name", FORMULAS)
def test_formula_for_a_scipy_law_matches_scipy(name):
    family = getattr(scipy.stats, name)
    shapes = [0.75, 2.5][: family.numargs]
    frozen = family(*shapes, loc=0.25, scale=1.5)
    found = to_mpf(as_law(frozen).mean(sp.tanh(x), 50))
    expected = mpmath.fp.quad(lambda q: np.tanh(frozen.ppf(q)), [0, 0.25, 0.5, 0.75, 1])
    assert abs(found - expected) < 1e-6


def test_double_precision_input_is_reported_to_double_precision():
    constants = field_constants(np.array([-0.5, 0.5]), digits=50)
    assert constants.theta_c.text == mpmath.nstr(mpmath.cosh(0.5) ** 2, 15)
    assert "double precision" in constants.notes["digits"]


@pytest.mark.parametrize(
    "source", [[], [[1, 2]], [1, float("nan")], ["1"], None, scipy.stats.poisson(2)]
)
def test_python_object_that_is_not_a_law_is_refused(source):
    with pytest.raises(InputError):
        as_law(source)
