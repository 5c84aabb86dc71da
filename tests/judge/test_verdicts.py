"""Claims whose truth is known, each of a kind that misleads a naive judge."""

import json
import sys

import pytest

import verify
from helpers import check, slow

HALF = {"field": "two_point(1/2)"}


@pytest.mark.parametrize(
    ("statement", "options"),
    [
        ("sum(1/(k^2 + 1), k, 1, inf) ≈ 1.076675", {}),
        ("sum(1/(k log(k)), k, 2, inf) < 1000", {}),
        ("diff(V, θ) = 0", HALF),
        ("diff(E[h^2], a) = 0", {"field": "two_point(a)"}),
        ("limit(1/(1 + n x^2), n, inf) = 0", {}),
        ("integral(1/x^2, x, a, b) = 1/a - 1/b", {}),
        ("binomial(n, k) = binomial(n, n - k)", {"integers": ["n", "k"]}),
        ("integral(E[(h + x)^2], x, 0, 1) > 3", {"field": "two_point(1)"}),
        ("zeta(2) + zeta(4) = zeta(6)", {}),
        ("s = 1 - t^4", {"assume": ["s = sech^2(a)", "t = tanh(a)"]}),
        ("F_d = F", {"noise": "normal", "diagonal": "sech"}),
        (
            "rho = -(log(1 - ω F) + ω*(F_d - 2F) + ω^2/4*(2F^2 - G))/4",
            {"noise": "regular", "diagonal": "regular", "assume": "ω F < 1"},
        ),
        ("integral(exp(atan(tan(x))), x, 0, pi) = 0", {}),
        ("sum(1/(k^2 - 2k cos(1) + 1), k, 2, inf) ≈ 0.79815084332", {}),
        ("1 != 1", {}),
        ("x^2 > 25", {"assume": "x >= 5"}),
        ("n < 70", {"integers": "n"}),
    ],
)
def test_false_claim_is_refuted(statement, options):
    assert check(statement, **options).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "options"),
    [
        ("sum((exp(-1)/k! + exp(-3000) 3000^k/k!)/2, k, 0, inf) = 1", {}),
        ("at(sum(k y, k, 1, 3), y, k) = 6k", {}),
        ("limit(rho, ω, 0) = 0", {"noise": "sech"}),
        ("at(diff(rho, ω), ω, 0) = F_d/2", {"noise": "sech", "diagonal": "normal"}),
        ("limit(error, ω, 1/F) = 0", {"noise": "sech"}),
        (
            "diff(magnetisation, θ) = magnetisation*E[sech^2(θ magnetisation + h)]"
            "/(1 - θ E[sech^2(θ magnetisation + h)])",
            {**HALF, "set": {"θ": 2}},
        ),
        ("s = 1 - t^2", {"assume": ["s = sech^2(a)", "t = tanh(a)"]}),
        ("Γ(1/4) Γ(3/4) = pi sqrt(2)", {}),
        ("integral(1/(x^2 + sin(1)^2), x, 2, 3) > 1/100", {}),
        ("limit(sum(k^(-1 - 1e-5), k, 1, n), n, inf) = zeta(1 + 1e-5)", {}),
        ("limit(sqrt(x - 10^400)/sqrt(x), x, inf) = 1", {}),
        ("sum(zeta(k) - 1, k, 2, inf) = 1", {}),
        ("limit(gamma(x), x, n) = (n - 1)!", {"integers": "n", "assume": "n >= 1"}),
        ("limit(1/rho, ω, 0) = inf", {"noise": "normal"}),
        ("limit(E[abs(h)]/s, s, 0) = sqrt(2/pi)", {"field": "normal(0, s)"}),
        ("x(1 - x) <= 1/4", {}),
        ("sum(k, k, 3, 1) = 0", {}),
        ("sign(E[tanh(h)]) = 0", {"field": "normal"}),
    ],
)
def test_true_claim_holds(statement, options):
    assert check(statement, **options)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("sum((-1)^k, k, 0, inf) < 1/2", "does not converge"),
        ("limit((-1)^n, n, inf) > 0", "no limit"),
        ("limit(abs(x)/x, x, 0) = 1", "two sides differ"),
        ("coefficient(abs(x), x, 1) = 0", "two sides differ"),
        ("sum(k, k, -inf, inf) = 0", "∞ − ∞"),
        ("integral(integral(sqrt(x y), y, 0, 1), x, -1, 0) = 4/9", "sqrt"),
        ("integral(sqrt(x^2 - 1/100)^2, x, -1, 2) = 297/100", "sqrt"),
        ("sum((k^2 - 10000)/(k - 100)/2^k, k, 0, inf) = 202", "divides by 0"),
        ("product((k - 1)/(k - 10000), k, 1, inf) = 0", "divides by 0"),
        ("sum(asin(k/100)/2^k, k, 1, inf) > 0", "asin"),
    ],
)
def test_what_does_not_exist_is_said_not_to(statement, reason):
    judgement = check(statement)
    assert judgement.verdict == "inconclusive"
    assert "has no value" in judgement.reason
    assert reason in judgement.reason


@pytest.mark.parametrize(("frequency", "assume"), [("37", ()), ("(4^2 + 1)", "0 <= n <= 20")])
def test_a_claim_that_fails_at_one_whole_number_is_refuted(frequency, assume):
    statement = f"integral(cos(n x) cos({frequency} x), x, 0, pi) = 0"
    assert check(statement, integers="n", assume=assume).verdict == "refuted"


def test_a_sum_of_roots_of_unity_is_refuted_at_their_order():
    statement = "sum(cos(2 pi k n/37), k, 0, 36) = 0"
    assert check(statement, integers="n", assume="n > 0").verdict == "refuted"


def test_only_a_counter_over_a_fixed_negative_base_is_taken_as_whole():
    assert not check("limit(sin(pi n) cos(n)^n, n, inf) = 0")
    assert not check("limit(sin(pi x) a^x, x, inf) = 0", assume="a < 0")


@pytest.mark.parametrize("statement", ["limit((-1)^(2n), n, inf) = 1", "(-1)^(2n) ~ 1 as n -> inf"])
def test_a_function_with_values_between_whole_numbers_is_not_taken_as_a_sequence(statement):
    assert check(statement).verdict == "inconclusive"
    assert check(statement, integers="n").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "options"),
    [
        ("(x^2 - 2)^(-2n) > 0", {"integers": "n", "assume": "n < 0"}),
        ("binomial(1/3, x)^2 > 0", {"assume": "x > 2"}),
        ("0^(1/(1 + E[h^2])) = 0", {"field": "any"}),
        ("integral(x p, x, -inf, inf) = 0", {"noise": "cauchy"}),
        ("E[x^2] + 1 > E[x^2]", {"noise": "cauchy"}),
        ("limit(E[h^2], s, -1) = 1", {"field": "normal(0, s)"}),
        ("integral(Var[h], q, 0, 2) < 0", {"field": "atoms(1: q, -1: 1 - q)"}),
        ("limit(rho, ω, -1) < 0", {"noise": "normal"}),
        ("at(diff(sum(k, k, 1, n), n), n, 3) = 7/2", {}),
        ("x^(a^3 + a + 1) <= 0", {"assume": ["x >= 0", "x <= 0"]}),
        ("limit(sqrt(cos(4 pi x)), x, inf) = 1", {}),
        ("at(stationary_points, θ, theta_c + 1e-60) = 1", HALF),
        ("min(1, (x^2 - 2)^2) > 0", {}),
        ("max(0, 0.001 - (x^2 - 2)^2) <= 0.0005", {}),
        ("limit(log((sqrt(x - 1) + sqrt(x - 2))^2/x), x, inf) = log(3)", {}),
        ("diff(x^n, x)^2 + x^2 > 0", {"assume": "n >= 2", "integers": "n"}),
        ("(2 - x^2)/(2 - x^2)! != 0", {"assume": "0 < x < 1.5"}),
        (
            "at(diff(p*p^(n - k), p), p, 0) = 0",
            {"assume": ["n >= 10", "k >= 1"], "integers": ["n", "k"]},
        ),
    ],
)
def test_claim_that_fails_or_is_undefined_at_exceptional_points_is_not_proved(statement, options):
    assert check(statement, **options).verdict != "proved"


@pytest.mark.parametrize(
    ("statement", "options"),
    [("well_mean > 0", {**HALF, "set": {"θ": 2}}), ("integral(1/gamma(x), x, 1, inf) < 3", {})],
)
def test_an_estimate_supports_and_never_proves(statement, options):
    judgement = check(statement, **options)
    assert (judgement.verdict, judgement.evidence) == ("supported", "converged")


@pytest.mark.parametrize(
    ("statement", "options"),
    [
        slow("x + y <= 1.414", {"assume": "x^2 + y^2 = 1"}),
        ("E[h^3] = 0", {"field": "any", "assume": ["E[h] = 0", "E[h^2] = 1"]}),
        ("E[h^4] <= 30", {"field": "symmetric", "assume": "E[h^2] = 1"}),
        ("sum(1/(k*log(k)), k, 2, n) < 3", {"assume": "n >= 2"}),
        ("sum(1/sqrt(k), k, 1, n) <= 1.999sqrt(n)", {"assume": "n >= 1"}),
        ("P(h > 0) <= 0.8", {"field": "any", "assume": "E[h] = 0"}),
        ("P(h > 0) <= 0.8", {"field": "any", "assume": "E[h^3] = 0"}),
        ("P(h > t) <= 0.9E[h^2]/t^2", {"field": "any", "assume": "t > 0"}),
        ("P(tanh(h)^2 > 0.36) <= E[tanh(h)^2]/0.361", {"field": "any"}),
        ("besselk(0, x) <= 30", {"assume": "x > 0"}),
    ],
)
def test_a_failure_under_equalities_or_far_out_does_not_pass(statement, options):
    assert not check(statement, **options)


def test_a_root_is_not_replaced_by_its_tangent_where_that_loses_the_slope():
    """Lambert's W(t)/t is 1 − t + …."""
    slope = "at(diff(cases(root(x exp(x) - t, x, -1, 5)/t, t != 0, 1), t), t, 0)"
    assert [check(f"{slope} = {value}").holds for value in (0, -1)] == [False, True]


def test_an_extremum_does_not_miss_a_zeroth_power_of_zero():
    assert check("maximum(0^(x^2), x, -1, 1) = 0").verdict == "inconclusive"


def test_a_law_outside_the_class_is_no_witness():
    # Only a centred law makes the mean 0, and the class excludes those.
    assert check("E[tanh(h)]^2 > 0", field="biased").verdict != "refuted"


def test_a_slow_transient_is_not_taken_for_divergence():
    assert (
        check("limit(E[tanh(h n^0.02)^2], n, inf) = 1", field="normal(0, 0.1)").verdict != "refuted"
    )


def test_an_estimate_refutes_by_two_methods_and_says_so():
    judgement = check("integral(1/gamma(x), x, 1, inf) > 3")
    assert (judgement.verdict, judgement.evidence) == ("refuted", "converged")
    assert "two methods" in judgement.reason


def test_a_verdict_says_where_it_holds_and_what_it_rests_on():
    assert check("log(a b) = log(a) + log(b)").where == ("a*b > 0", "a > 0")
    assert check("E[h] = 0", field="symmetric").where == ("E[h] has a value",)
    assert check("sum(1, k, 1, 2x) sin(pi x) = 0").where == ("x is whole",)
    judgement = check("rho = (ω - log(1 - ω))/4", noise="normal", assume="ω < 1")
    assert (judgement.verdict, judgement.method) == ("proved", "normal form")
    assert judgement.derivations == ("rho",)


def test_an_inequality_shows_its_smallest_margin():
    assert "smallest margin is" in check("zeta(x) > 1/(x - 1)", assume="1 < x < 9").reason


def test_a_judgement_is_true_only_if_it_holds():
    assert [bool(check(s)) for s in ("1 = 1", "1 = 2", "log(-1 - a^2) = 0")] == [True, False, False]
    assert repr(check("a^2 = a", assume="a = 3")).splitlines() == [
        "refuted: a^2 = a",
        "  it fails at a point that meets its assumptions",
        "  at a = 3, the left side is 9.00000000000000 and the right is 3.00000000000000",
    ]


def test_time_bounds_a_claim_that_would_take_hours(spinverify):
    endless = "sum(sum(sum(sin(j k m), j, 1, 399), k, 1, 399), m, 1, 399) > 0"
    ran = spinverify("check", endless, "--time", "0.5", "--format", "json")
    assert ran.status == 3
    assert "--time" in json.dumps(ran.json)


def test_a_debuggers_trace_function_survives_a_check():
    def tracer(*_):
        return None

    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        check("F = pi^2/8", noise="sech")
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(previous)


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("x = 2", {"assume": "x^(1/2)*x^(3/2) = 4"}),
        ("x = 2", {"assume": "(x - 1)^2*(x - 2)/(x - 1) = 0"}),
        ("integral(exp(-abs(log(x) - 100))/x, x, 0, inf) = 2", {}),
        ("integral(x^(-2)*exp(log(x)^1.1/3), x, 1, inf) = inf", {}),
        ("integral(sign(sign(log(x) - 100) + 1/2)/(x*log(x)^2), x, e, inf) = -0.98", {}),
    ],
)
def test_roots_without_a_value_and_changes_far_out_do_not_refute(claim, options):
    assert check(claim, **options)


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("limit(sign(E[atan(n - h)*erfc(n - h)]), n, inf) = 1", {"field": "cauchy"}),
        ("exp(-E[abs(h)]) > 0", {"field": "any", "assume": "E[min(h, 0)] = 0"}),
        ("sign(erfc(1e20/3)) = 0", {}),
    ],
)
def test_what_fails_for_a_heavy_tail_or_a_tiny_number_is_not_proved(claim, options):
    assert verify.check(claim, **options, time=2).verdict != "proved"


def test_an_assumption_may_not_differentiate_what_another_ties():
    with pytest.raises(verify.InputError, match="two readings"):
        check("s = 0", assume=["y = x^2", "s = diff(y, x)"])
