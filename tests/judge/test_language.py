"""Definitions, roots and extrema, asymptotics, random variables and matrices."""

import math

import pytest

import verify
from helpers import check

Z = {"let": "z ~ normal(0, 1)"}
FIXED_POINT = {"let": "m = root(u - tanh(b u), u, 0, 1)", "assume": "b > 1"}
ENTROPY = {"let": "H(p) = -p log(p) - (1 - p) log(1 - p)"}
MATRIX = {"let": "A = [[a, b], [c, d]]"}


# A true claim, and a slip in it.
PAIRS = [
    ("H''(p) = -1/(p*(1 - p))", "H''(p) = 1/(p*(1 - p))", ENTROPY | {"assume": "0 < p < 1"}),
    ("argmax(H(p), p, 0, 1) = 1/2", "argmax(H(p), p, 0, 1) = 1/e", ENTROPY),
    ("sum(f(k), k, 1, 3) = 6a", "sum(f(k), k, 1, 3) = 14", {"let": "f(x) = a x"}),
    ("root(x^3 - 2, x, 0, 2) = 2^(1/3)", "root(x^3 - 2, x, 0, 2) = 1.26", {}),
    ("minimum(x^2 - 2a x, x, -inf, inf) = -a^2", "minimum(x^2 - 2a x, x, -inf, inf) = a^2", {}),
    ("maximum(atan(x), x, 0, inf) = pi/2", "maximum(atan(x), x, 0, inf) < 1.57", {}),
    (
        "diff(m, b) = m*(1 - m^2)/(1 - b*(1 - m^2))",
        "diff(m, b) = m*(1 - m^2)",
        FIXED_POINT,
    ),
    ("sin(x) = x + O(x^3) as x -> 0", "sin(x) = x + o(x^3) as x -> 0", {}),
    ("log(n) ≲ n^(1/100) as n -> inf", "log(n) ≲ log(log(n))^100 as n -> inf", {}),
    ("n! ~ sqrt(2 pi n) (n/e)^n as n -> inf", "n! ~ sqrt(pi n) (n/e)^n as n -> inf", {}),
    ("x = sqrt(x^2 + O(x^3)) as x -> 0+", "x = sqrt(x^2 + O(x^3)) as x -> 0", {}),
    ("sign(x)^2 = exp(O(x)) as x -> 0", "sign(x) = exp(O(x)) as x -> 0", {}),
    ("exp(-1/x) = o(x^9) as x -> 0+", "exp(-1/x) = o(x^9) as x -> 0", {}),
    ("n + sin(n) ≍ n as n -> inf", "n + sin(n) ≍ n log(n) as n -> inf", {}),
    ("E[z^4] = 3", "Var[z^2] = 3", Z),
    ("E[exp(t z)] = exp(t^2/2)", "E[exp(t z)] = exp(t^2)", Z),
    ("P(z > t) = Phi(-t)", "P(z > t) = Phi(t)", Z),
    ("P(u + v < 1/2) = 1/8", "P(u + v < 1/2) = 1/4", {"let": "u, v ~ uniform(0, 1)"}),
    (
        "E[(h + z)^2] = 1 + a^2",
        "E[(h + z)^2] = (1 + a)^2",
        Z | {"field": "two_point(a)"},
    ),
    (
        "integral(integral(x y, y, 0, x), x, 0, 1) = 1/8",
        "integral(integral(x y, y, 0, x), x, 0, 1) = 1/4",
        {},
    ),
    ("det(A^2) = det(A)^2", "tr(A^2) = tr(A)^2", MATRIX),
    ("A^2 - tr(A) A = -det(A) A^0", "A transpose(A) = transpose(A) A", MATRIX),
    ("besselj'(0, x) = -besselj(1, x)", "besselj'(0, x) = besselj(1, x)", {}),
    ("floor(x) <= x", "floor(x) < x", {}),
]


@pytest.mark.parametrize(("true", "false", "options"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_a_claim_holds_and_its_slip_is_refuted(true, false, options):
    assert check(true, **options).holds
    assert check(false, **options).verdict == "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "root(x^2 - 1, x, -2, 2) = 1",
        "root(x^2 + 1, x, 0, 2) = 1",
        "argmin(x^4 - 2x^2, x, -3, 3) = 1",
    ],
)
def test_a_root_or_minimiser_that_is_missing_or_not_unique_has_no_value(statement):
    found = check(statement)
    assert found.verdict == "inconclusive"
    assert "no value" in found.reason


def test_a_wrong_order_shows_the_true_one():
    found = check("(1 + 1/n)^n = e - e/(2n) + O(1/n^3) as n -> inf")
    assert found.witness.left.startswith(f"of order 1/n^2, with coefficient {11 * math.e / 24:.8f}")


def test_laplaces_expansion_proves_an_order():
    claim = "integral(exp(-n (cosh(x) - 1)), x, -inf, inf) = sqrt(2 pi/n) (1 - 1/(8n) + O(1/n^2))"
    assert check(f"{claim} as n -> inf").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("a = 1", {"let": ["a = b", "b = a"]}, "depends on itself"),
        ("a = 1", {"let": ["a = 1", "a = 2"]}, "defined twice"),
        ("x = x", {"let": "a = 1"}, "no effect"),
        ("maximum(n/2^n, n, 0, inf) = 1/2", {"integers": "n"}, "no effect"),
        ("minimum((x - 1)^2, x, -3, 3) = 0", {"assume": "x < 0"}, "no effect"),
        ("z > 0", Z, "is random"),
        ("n ~ n + 1", {}, "needs a limit"),
        ("f(1, 2) = 1", {"let": "f(x) = x"}, "takes 1 argument"),
        ("[[1, 2], [3, 4]] < 1", {}, "matrix"),
        ("det([[1, 2]]) = 1", {}, "square"),
    ],
)
def test_misuse_is_named(statement, options, message):
    with pytest.raises(verify.InputError, match=message):
        check(statement, **options)


@pytest.mark.parametrize(
    ("statement", "truth", "options"),
    [
        ("hyp1f1(-1, -1, -10) > 0", False, {}),
        ("hyp1f1(-1, -1, x) = 1 + x", True, {}),
        ("integral(root(x^2 - a^2, x, -inf, inf), a, 1, 2) = 3/2", False, {}),
        ("integral(argmin(cos(x) a, x, 0, 20)*0, a, 1, 4) = 0", False, {}),
        ("root(floor(x), x, -1, 2) = 0", False, {}),
        ("maximum(E[sech(x + z)]/(x - 1), x, 0, 3) > 10", True, Z),
        ("maximum(1/E[tanh(x + z)], x, -1, 2) < 2", False, Z),
        ("maximum(E[sech(x + z)] tan(x), x, 0, 3) > 10", True, Z),
        ("maximum(E[sech(x + z)] + sign(x - 1), x, 0, 3) > 1.5", True, Z),
        ("maximum(E[sech(x + z)] + 2 E[sech(x + z - 7)], x, 0, 1000) > 1", True, Z),
        ("maximum(exp(-50 (x - 7)^2) + E[sech(x + z)], x, 0, 50) < 0.9", False, Z),
        ("root(E[tanh(x + z)]^2 (E[sech(x + z)] - 1/2), x, -1, 3) > 1", False, Z),
        ("root(E[sech(x + z)] (x - 1), x, 0, 2) = 1", True, Z),
        ("lambertw(n)^10 = o(n^(1/10)) as n -> inf", True, {}),
        ("besselj(0, lambertw(n)/50) = O(1) as n -> inf", True, {}),
        ("root(u + u^9 - n, u, 0, inf) ≲ log(n)^20 as n -> inf", False, {}),
        ("1/n = O(besselj(0, n)) as n -> inf", False, {}),
        ("besselj(0, n)/n + tan(n)/n = O(1) as n -> inf", False, {}),
        ("limit(min(root(exp(x) + x - n, x, 0, inf), 100), n, inf) = 100", True, {}),
        ("limit(n (root(exp(x) + x - n, x, 0, inf) - 500), n, inf) = inf", True, {}),
        ("limit(E[tanh(n z)], n, inf) = 1", True, {"let": "z ~ uniform(0, 1e-25)"}),
        ("sum(P(k < z^3 <= k + 1), k, 0, inf) = 1", True, {"let": "z ~ uniform(20, 21)"}),
        ("E[x + z] = sqrt(x^2 + O(x^4)) as x -> 0", False, Z),
        ("sum(a, k, 1, n) = n^(1 + o(1)) as n -> inf", False, {}),
        ("n = b^O(log(n)) as n -> inf", False, {"assume": "b >= 1"}),
        ("1/n = a/O(n) as n -> inf", False, {}),
        ("exp(-n) = a exp(-n + O(1)) as n -> inf", False, {"assume": "a >= 0"}),
        ("x = 0", False, {"assume": "abs(x) = x"}),
        ("x < 1000", False, {"assume": "sin(x) = 0"}),
        ("sum(bell(k)/59^(2k), k, 0, inf) = inf", True, {}),
        ("sum(hermite_he(k, 1)/(20^k 20^k), k, 0, inf) < 2", False, {}),
        ("integral(1 + exp(-(50 (x^2 - 20))^2) E[tanh(x + z)], x, 0, 9) = 9", False, Z),
    ],
)
def test_what_is_known_only_at_points_gets_no_wrong_verdict(statement, truth, options):
    verdict = verify.check(statement, **options, time=3).verdict
    assert verdict not in (("refuted",) if truth else ("proved", "supported"))


@pytest.mark.parametrize(
    "text",
    [
        "limit(x^(1/10) besselk(0, x)^10, x, 0) = 0",
        "root(x + exp(x) - n, x, 0, inf)^10 = o(n^(1/10)) as n -> inf",
    ],
)
def test_a_slow_hump_is_not_taken_for_divergence(text):
    assert verify.check(text).verdict != "refuted"


def test_a_side_on_which_the_bound_is_zero_is_not_left_out():
    assert verify.check("x^2 = O(max(x, 0)) as x -> 0").verdict == "inconclusive"


@pytest.mark.parametrize(
    "text",
    [
        "log n!",
        "log (2n)!",
        "√n!",
        "log (1 + n)^2",
        "E(n - 1)^2",
        "Γ^2(1/2)",
        "Phi^-1(1/2)",
        "sum(a_k, k, 1, n)",
    ],
)
def test_notation_that_papers_use_otherwise_has_two_readings(text):
    with pytest.raises(verify.InputError, match="two readings"):
        verify.check(f"{text} > 0")


@pytest.mark.parametrize(
    "text", ["n ≲ a n as n -> inf", "limit(integral(exp(-n a x), x, 0, 1), n, inf) = 0"]
)
def test_the_end_of_a_range_is_tried(text):
    assert verify.check(text, assume="a >= 0").witness.at == {"a": "0"}


@pytest.mark.parametrize("heavy", "ab")
def test_a_product_has_no_mean_if_one_factor_has_none(heavy):
    laws = [f"{name} ~ {'cauchy' if name == heavy else 'normal'}" for name in "ab"]
    assert verify.check("E[a*b] = 0", let=laws).verdict == "inconclusive"


def test_a_remainder_on_the_left_of_an_equation_is_refused():
    with pytest.raises(verify.InputError, match="on the right"):
        verify.check("O(n) = 0 as n -> inf")
