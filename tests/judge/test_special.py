"""Each row of the table of special functions, against mpmath."""

import itertools
from fractions import Fraction
from functools import partial

import mpmath as mp
import pytest
from flint import acb, ctx

from helpers import agrees
from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.special import SPECIAL
from verify.syntax import rules
from verify.syntax.tree import Call, Name, Number, substituted

OTHERWISE_NAMED = {
    "euler_gamma": lambda: +mp.euler,
    "catalan": lambda: +mp.catalan,
    "Phi": mp.ncdf,
    "chebyshevt": mp.chebyt,
    "chebyshevu": mp.chebyu,
    "hermite_he": lambda n, x: mp.hermite(n, x / mp.sqrt(2)) / mp.sqrt(2) ** n,
    "airyai_slope": lambda x: mp.airyai(x, 1),
    "airybi_slope": lambda x: mp.airybi(x, 1),
}
ELEMENTARY = {
    "add": lambda *terms: mp.fsum(terms),
    "negate": lambda x: -x,
    "multiply": mp.fmul,
    "divide": mp.fdiv,
    "power": mp.power,
    "pi": lambda: +mp.pi,
    "e": lambda: +mp.e,
    "either_root": mp.sqrt,
    "angle": mp.acos,
    "exponent": mp.lambertw,
}
SERIES = ("chebyshevt", "chebyshevu", "hyp1f1", "hyp2f1")
"""mpmath must be told that these may be zero."""
VALUES = [Fraction(v) for v in ("-3", "-1", "-1/2", "-3/10", "0", "1/2", "1", "3/2", "2", "3", "4")]
GENERIC = [Fraction(v) for v in ("7/10", "13/10", "23/10", "2/5")]
LAMBERT_OFF_THE_GRID = ("x = e", "x = -1/e")
"""No rational point meets these conditions, so they have a test of their own."""
NO_VALUE = (ZeroDivisionError, ValueError)


def real(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def function(name):
    found = ELEMENTARY.get(name) or OTHERWISE_NAMED.get(name) or getattr(mp, name)
    return partial(found, zeroprec=400) if name in SERIES else found


def in_mpmath(node):
    if isinstance(node, Number):
        return real(node.value)
    return function(node.head)(*map(in_mpmath, node.args))


def at(text, row, point):
    return in_mpmath(rules.applied(text, row, list(map(Number, point))))


def meets(condition, row, point):
    values = rules.arguments(row, list(map(Number, point)))
    for test in rules.tests(condition):
        try:
            value = mp.chop(in_mpmath(substituted(test.formula, values)), 1e-50)
        except NO_VALUE:
            return False
        if test.wanted == "mirrored":
            continue
        if isinstance(value, mp.mpc):
            return False
        if not (mp.isint(value) if test.wanted == "whole" else mp.sign(value) in test.wanted):
            return False
    return True


def points(row):
    """Where it has a value."""
    grid = VALUES if len(row.names) < 4 else VALUES[1:3] + VALUES[4:9]
    every = itertools.product(grid, repeat=len(row.names))
    return [p for p in every if any(meets(condition, row, p) for condition in row.real_if)]


def expected(name, point):
    exact = [int(v) if v.denominator == 1 else real(v) for v in point]
    try:
        return mp.chop(mp.mpmathify(function(name)(*exact)), 1e-50)
    except NO_VALUE:
        return mp.nan


def is_near(found, wanted):
    """A wanted NaN passes, because mpmath has no value at some removable singularities."""
    return mp.isnan(wanted) or found == wanted or abs(found - wanted) <= 1e-25 * (1 + abs(wanted))


def rows(attribute):
    return [name for name, row in SPECIAL.items() if getattr(row, attribute) is not None]


@pytest.mark.parametrize("name", SPECIAL)
def test_values_match_mpmath(name):
    row, compared = SPECIAL[name], 0
    every = points(row)
    for point in every[:: 1 + len(every) // 100]:
        args = tuple(map(Number, point))
        node = rules.applied(row.means, row, args) if row.means else Call(name, args)
        try:
            found = Evaluator(128)(node)
        except (NoValue, Undecided):
            continue
        if not (found.infinity or mp.isnan(expected(name, point))):
            value = (
                mp.mpf(found.ball.mid().str(40, radius=False))
                if found.fraction is None
                else real(found.fraction)
            )
            assert is_near(value, expected(name, point)), point
            compared += 1
    # Points without a value are skipped, but enough must remain for the test to mean something.
    assert compared > min(len(every), 100) / 5


@pytest.mark.parametrize("name", rows("slope"))
def test_first_and_third_derivatives_match_numerical_differentiation(name):
    row = SPECIAL[name]
    *fixed, x = point = GENERIC[-len(row.names) :]

    def slope(order):
        return mp.diff(lambda t: function(name)(*map(real, fixed), t), real(x), order)

    assert agrees(at(row.slope, row, point), slope(1), 25)
    with ctx.workprec(200):
        third = row.derivative(3, *(acb(v.numerator) / v.denominator for v in point))
        assert agrees(mp.mpf(third.real.mid().str(40, radius=False)), slope(3), 25)


@pytest.mark.parametrize("name", rows("recurrence"))
def test_recurrence_holds_at_a_generic_point(name):
    row = SPECIAL[name]
    n, *rest = point = GENERIC[-len(row.names) :]
    a, b, c = (at(text, row, point) for text in row.recurrence)
    below, middle, above = (expected(name, [n + shift, *rest]) for shift in (-1, 0, 1))
    assert agrees(a * above, b * middle - c * below, 25)


@pytest.mark.parametrize("name", [name for name, row in SPECIAL.items() if row.cases])
def test_cases_hold_wherever_their_conditions_do(name):
    row = SPECIAL[name]
    every = points(row)
    for condition, text in row.cases.items():
        met = [point for point in every if meets(condition, row, point)]
        assert met or (name == "lambertw" and condition in LAMBERT_OFF_THE_GRID), condition
        for point in met[:: 1 + len(met) // 40]:
            assert is_near(at(text, row, point), expected(name, point)), (condition, point)


@pytest.mark.parametrize("condition", LAMBERT_OFF_THE_GRID)
def test_lamberts_irrational_cases_solve_its_defining_equation(condition):
    x = in_mpmath(rules.formula(condition.removeprefix("x = ")))
    w = in_mpmath(rules.formula(SPECIAL["lambertw"].cases[condition]))
    assert w >= -1  # the principal branch
    assert agrees(w * mp.exp(w), x, 25)


@pytest.mark.parametrize("name", rows("positive_if"))
def test_function_is_positive_where_its_row_says_so(name):
    row = SPECIAL[name]
    values = [expected(name, p) for p in points(row) if meets(row.positive_if, row, p)]
    assert min(values) > 0


def test_a_row_speaks_only_of_its_arguments():
    for row in SPECIAL.values():
        texts = [
            row.means,
            row.slope,
            row.generically,
            *row.cases.values(),
            *(row.recurrence or ()),
        ]
        for text in filter(None, texts):
            assert rules.formula(text).free <= {*map(Name, row.names)}, text
