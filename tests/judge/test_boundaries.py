"""Claims that fail only at the edge of their domain, or where a leading term drops out."""

import pytest

import verify


@pytest.mark.parametrize("condition", ["abs(x) <= 1.01", "x^2 < 1.01", "cosh(x) <= 1.56"])
def test_the_ends_of_a_nonlinear_condition_are_tried(condition):
    found = verify.check("minimum((t - x)^2, t, -1, 1) = 0", assume=condition)
    assert found.verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "condition"),
    [("x > 0", "sin(x) > 0.999"), ("x < 1000", "sin(x) > 0.999"), ("x = 0", "cos(x) >= 1")],
)
def test_a_periodic_condition_is_met_on_both_sides_and_far_out(claim, condition):
    assert verify.check(claim, assume=condition).verdict == "refuted"


@pytest.mark.parametrize(
    "claim", ["a n - 7n + 1 ≍ n as n -> inf", "limit(1/(1 + abs(a n - 7n)), n, inf) = 0"]
)
def test_a_leading_coefficient_is_made_to_cancel(claim):
    assert verify.check(claim).witness.at == {"a": "7"}


def test_a_claim_is_not_doubted_where_its_assumption_has_no_value():
    assert verify.check("x < 5", assume="asin(x) <= 2")


def test_a_strict_claim_must_be_decided_at_an_end_without_a_closed_form():
    found = (verify.check(f"x {sign} lambertw(1)", assume="x exp(x) <= 1") for sign in ("<", "<="))
    assert [each.verdict for each in found] == ["inconclusive", "supported"]


def test_the_root_of_a_quintic_is_found_on_the_whole_line():
    assert verify.check("x < 1.1673", assume="x^5 = x + 1").verdict == "refuted"  # x = 1.167304


@pytest.mark.parametrize(
    ("claim", "at"),
    [
        ("log(1 + a x) - 6x ≍ x as x -> 0", "6"),
        ("sin(x) - x/(1 + a x^2) ≍ x^3 as x -> 0", "1/6"),
        ("limit(exp(-n (a^3 - 343)^2), n, inf) = 0", "7"),
    ],
)
def test_the_zero_of_a_leading_coefficient_is_tried(claim, at):
    assert verify.check(claim).witness.at == {"a": at}


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("m = 0", ["atanh(m) = 2m"]),
        ("x < 10", ["cos(x) >= 1", "0 <= x < 30"]),
        ("x < 105", ["sin(x) >= 0.9999", "100 < x < 110"]),
    ],
)
def test_no_solution_of_an_assumption_is_skipped(claim, assume):
    assert verify.check(claim, assume=assume).verdict == "refuted"


def test_a_tie_at_zero_is_not_left_out_of_a_strict_claim():
    assert not verify.check("integral(abs(cos(x) - a), x, 0, pi) > 2")


def test_the_unknown_of_an_equation_is_not_taken_for_a_bound_variable():
    assert verify.check("a = 2", assume="integral(t a, t, 0, a) = 4")  # a³/2 = 4
    assert verify.check("a = 5", assume="limit((sin(a x) - 2x)/x, x, 0) = 1").witness.at == {
        "a": "3"
    }


@pytest.mark.parametrize(
    "claim",
    [
        "a n + b ~ a n as n -> inf",
        "b = o(a n) as n -> inf",
        "(a^2 + b^2) n + 1 ≍ n as n -> inf",
        "(a^2 - 4) n + b ≍ n as n -> inf",
    ],
)
def test_an_order_fails_where_its_leading_term_drops_out(claim):
    assert verify.check(claim).verdict == "refuted"


def test_a_proof_says_that_a_factor_within_a_limit_must_not_vanish():
    claim = "limit(b/(a n), n, inf) = 0"
    assert verify.check(claim).where
    assert not verify.check(claim, assume="a > 0").where


def test_a_root_at_the_edge_of_a_formula_is_found():
    assert verify.check("x = 0", assume="x sqrt(2 - x^2) = 0").verdict == "refuted"


def test_a_bound_may_be_infinite():
    assert verify.check("exp(-x) < 1", assume="0 < x < inf").verdict == "proved"


def test_a_few_isolated_points_support_nothing():
    assert not verify.check("cos(x/100) > -0.99", assume="cos(x) >= 1")  # false at 100π


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("integral(abs(a)/(x^2 + a^2), x, -inf, inf) = pi", []),
        ("integral((a + b) exp(-(a + b) x), x, 0, inf) = 1", ["a >= 0", "b >= 0"]),
        ("limit(s^2/(s^2 + n t^2), n, inf) = 0", ["s > 0"]),
        ("(a^2 + b^2 + c^2) n + 1 ≍ n as n -> inf", []),
        ("x - tanh(b J x) ≍ x as x -> 0", ["b > 2", "J > 0"]),
    ],
)
def test_a_claim_fails_where_its_scale_vanishes(claim, assume):
    assert verify.check(claim, assume=assume).verdict == "refuted"


def test_a_cauchy_integral_is_proved_for_a_positive_scale():
    assert (
        verify.check("integral(a/(x^2 + a^2), x, 0, inf) = pi/2", assume="a > 0").verdict
        == "proved"
    )


@pytest.mark.parametrize(
    "part", ["integral(sqrt(1 + a abs(x)), x, 0, a)", "integral(exp(a x), x, 0, a)"]
)
def test_a_range_that_may_be_empty_proves_nothing_of_its_ends(part):
    claim = f"{part} + (b^2 - 2)^2 > 0"  # false at a = 0, b = √2
    assert verify.check(claim, assume="a >= 0").verdict != "proved"


@pytest.mark.parametrize("power", ["1/a^n", "a^(-n)"])
def test_a_slice_at_a_pole_does_not_stop_the_prover(power):
    assume = ["0 <= a < 1", "n >= 0"]
    assert verify.check(f"{power} + (b^2 - 2)^2 >= 1", assume=assume, integers="n")


@pytest.mark.parametrize(
    ("claim", "at"),
    [
        ("limit(exp(-n ((a - 3)^2 + (b - 2a)^2)), n, inf) = 0", {"a": "3", "b": "6"}),
        ("((a - 3)^2 + (b + 7)^2) n + 1 ≍ n as n -> inf", {"a": "3", "b": "-7"}),
    ],
)
def test_two_variables_take_special_values_at_once(claim, at):
    assert verify.check(claim).witness.at == at


def test_a_closed_end_is_never_left_out():
    assert not verify.check("limit((2 sin(a))^n, n, inf) = 0", assume="0 < a <= pi/6")


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("integral(max((b^2-3)^2 - x, 0)/max((b^2-3)^2, x)^2, x, 0, inf) = 1/2", []),  # b = √3
        ("sum(1/max(floor(100 abs(x^2-3)), k), k, 1, floor(100 abs(x^2-3))) = 1", []),
        ("sum(exp(k^2)/(a^2 - 3), k, 1, n)^2 + (a^2 - 3)^2 > 0", ["n < 0"]),
    ],
)
def test_an_empty_range_is_not_proved_away(claim, assume):
    assert verify.check(claim, assume=assume).verdict != "proved"


def test_a_mean_is_not_differentiated_across_a_jump():
    claim = "at(diff(E[atan(x - z) + atan(1/(x - z))], x), x, 0) = {}"  # the mean is π(Φ(x) − ½)
    false, true = (verify.check(claim.format(v), let="z ~ normal") for v in ("0", "sqrt(pi/2)"))
    assert not false
    assert true.verdict != "refuted"


def test_a_range_that_starts_at_an_underflow_is_searched():
    claim = "minimum(asin(x)/x, x, exp(-a^2)/(999 a), e^a) = 1000"
    assert not verify.check(claim, time=5)


@pytest.mark.parametrize(
    ("claim", "assume", "witness"),
    [
        ("at(diff((x^3)^a, x, 2), x, 0) = 0", "a > 1/2", {"a": "2/3"}),  # x² has the curvature 2
        ("limit(sum(cos(k x)^3, k, 1, n)/n, n, inf) = 0", "0 < x < 3", {"x": "2*pi/3"}),
        ("limit(x^(3a)/(x^5 + x^(3a)), x, inf) != 1/2", "a > 0", {"a": "5/3"}),
        ("limit((1 + 1/n^(7a))^n, n, inf) != e", "a > 0", {"a": "1/7"}),
        ("integral(sin(a x) sin(7x)/x, x, 0, inf) < inf", "a > 0", {"a": "7"}),
        ("sum(cos(k x) cos(1.3 k)/sqrt(k), k, 1, inf) < inf", "0 < x < 3", {"x": "13/10"}),
        ("limit(sum(cos(k x) cos(k e), k, 1, n)/n, n, inf) = 0", "0 < x < 3", {"x": "e"}),
    ],
)
def test_a_claim_is_tried_where_its_closed_form_takes_another_branch(claim, assume, witness):
    assert verify.check(claim, assume=assume).witness.at == witness


def test_a_resonance_is_found_beyond_the_small_whole_numbers():
    claim = "integral(cos(12x) cos(13x) cos(n x), x, 0, pi) = 0"
    assert verify.check(claim, assume="n > 1", integers="n").witness.at == {"n": "25"}


def test_a_leading_coefficient_is_made_to_cancel_at_a_root_without_a_closed_form():
    found = verify.check("log(1 + x) - x/(1 + a^3 x) ≍ x^2 as x -> 0", assume="a > 0")
    assert float(found.witness.at["a"].rstrip(".")) == pytest.approx(0.5 ** (1 / 3))


def test_two_whole_variables_are_made_to_resonate():
    claim = "integral(sin(5 m x) sin(8 n x), x, 0, pi) = 0"
    at = verify.check(claim, assume=["m >= 1", "n >= 1"], integers=["m", "n"]).witness.at
    assert 5 * int(at["m"]) == 8 * int(at["n"])


def test_a_branch_on_an_excluded_end_does_not_count_against_a_claim():
    assert verify.check("sum((2exp(-b))^k, k, 0, inf) = 1/(1 - 2exp(-b))", assume="b > log(2)")


def test_a_witness_names_no_order_whose_coefficient_vanishes():
    found = verify.check("gamma(a) sin(x) - 7 tanh(x) ≍ x as x -> 0", assume="a > 1").witness
    assert "x^3" in found.left


@pytest.mark.parametrize(
    ("condition", "opposite"),
    [("x > 0", "x ≤ 0"), ("x >= 0", "x < 0"), ("x = 0", "x ≠ 0"), ("x < -3", "x ≥ -3")],
)
def test_a_case_that_may_lack_a_value_is_named_by_its_condition(condition, opposite):
    found = verify.check(f"cases(x, {condition}, 1/(x + 2)) = cases(x, {condition}, 1/(2 + x))")
    assert f"cases(1/(x + 2), {opposite}, 0) has a value" in found.where


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("limit(exp(-n (a tan(a) - 1)^2), n, inf) = 0", "0 < a < 1"),  # it is 1 at a = 0.860…
        ("limit(((sin(a) + cos(a))/sqrt(2))^n, n, inf) = 0", "0 < a < 1"),  # it is 1 at π/4
        ("sin(a + x)/(a + x) - sin(a)/a ≍ x as x -> 0", "a > 0"),  # the slope is 0 at a = 4.493…
    ],
)
def test_a_claim_that_fails_at_one_irrational_branch_does_not_pass(claim, assume):
    assert not verify.check(claim, assume=assume)


def test_a_variable_order_is_made_to_meet_the_leading_power():
    found = verify.check("coefficient(x^40, x, n + 3) = 0", assume="n >= 1", integers="n")
    assert found.witness.at == {"n": "37"}


def test_an_order_is_not_supported_if_its_critical_case_is_undecided():
    claim = "integral(x^(d - 1)/(1 + x^2)^2, x, 0, n) ≲ 1 + n^(d - 4) as n -> inf"  # log n at d = 4
    assert not verify.check(claim, assume="1 <= d <= 5", integers="d")
