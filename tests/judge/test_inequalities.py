"""Sharp inequalities are proved, and the same ones made a little too sharp are refuted."""

import pickle

import pytest

from helpers import check, slow

CHANCES = ["0 < p < 1", "0 < q < 1"]


@pytest.mark.parametrize(
    ("template", "best", "too_sharp", "options"),
    [
        ("cosh(x) <= exp({}*x^2)", "1/2", "0.49999", {}),
        ("(1 + x) log(1 + x) - x >= x^2/(2 + {}*x)", "2/3", "0.6666", {"assume": "x >= 0"}),
        ("erfc(x) < 2 exp(-x^2)/(sqrt(pi)*(x + sqrt(x^2 + {})))", "1", "1.3", {"assume": "x > 0"}),
        ("log(x) <= {}*x", "1/e", "0.36787", {}),
        ("sin(x) >= {}*x", "2/pi", "0.63662", {"assume": "0 <= x <= pi/2"}),
        ("atanh(x) <= x/(1 - {}*x^2)", "1", "0.999", {"assume": "0 <= x < 1"}),
        (
            "a/(b + c) + b/(a + c) + c/(a + b) >= {}",
            "3/2",
            "1.5001",
            {"assume": ["a > 0", "b > 0", "c > 0"]},
        ),
        ("x^4 y^2 + x^2 y^4 + 1 >= {}*x^2 y^2", "3", "3.0001", {}),
        ("abs(atan(a) - atan(b)) <= {}*abs(a - b)", "1", "0.9999", {}),
        (
            "p log(p/q) + (1 - p) log((1 - p)/(1 - q)) >= {}*(p - q)^2",
            "2",
            "2.001",
            {"assume": CHANCES},
        ),
        ("E[tanh(h)^2]^3 <= {}*E[tanh(h)^6]", "1", "0.999", {"field": "symmetric"}),
        ("E[tanh(h) sech^2(h)] <= {}", "2/sqrt(27)", "0.3848", {"field": "any"}),
        ("E[exp(h)]^2 <= {}*E[exp(2h)]", "1", "0.999", {"field": "any"}),
        ("F >= {}", "1", "1.0001", {"noise": "regular"}),
        ("G >= {}*F^2", "16/9", "1.81", {"noise": "regular"}),
        ("{}*G_tilde <= G", "1", "1.0001", {"noise": "regular"}),
    ],
)
def test_a_valid_constant_is_proved_and_a_sharper_one_refuted(template, best, too_sharp, options):
    assert check(template.format(best), **options).verdict == "proved"
    assert check(template.format(too_sharp), **options).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "options", "at"),
    [
        ("x log(x) > -1/e", {}, {"x": "1/e"}),
        ("(x^2 - 2)^2 exp(x) > 0", {"assume": "x > 0"}, {"x": "sqrt(2)"}),
        ("log(log(log(x))) <= 3", {}, {"x": "10^(10^9)"}),
        ("atanh(x) < 30", {}, None),
        ("log(log(n)) <= 3", {"integers": "n"}, None),
        slow("E[x^4] <= 20", {"noise": "regular"}, None),
        ("F <= 100", {"noise": "regular"}, None),
        ("E[tanh(h)^2] >= 1/1000", {"field": "any", "assume": "E[h^2] >= 1"}, None),
        ("G_tilde >= G/2", {"noise": "regular"}, None),
        ("E[tanh(h)^3]^2 <= 9 E[tanh(h)^2]^3", {"field": "centred"}, None),
    ],
)
def test_a_witness_found_by_search_refutes_when_pasted_back(statement, options, at):
    found = dict(check(statement, **options).witness.at)
    assert at in (None, found)
    laws = {kind: found.pop("law") for kind in ("field", "noise") if kind in options}
    assert check(statement, **options | laws, set=found).verdict == "refuted"


def test_a_failure_beyond_every_witness_does_not_pass():
    judgement = check("log(log(log(log(x)))) <= 9")
    assert judgement.verdict == "inconclusive"
    assert "dominant terms" in judgement.reason


@pytest.mark.parametrize(
    ("statement", "options"),
    [
        ("cos(x) != x", {}),
        ("(exp(x) - x - 2)^2 > 0", {}),
        ("x^2 + y^2 != 3 + sin(x y)", {}),
        ("E[sign(h - a)] != 1/2", {"field": "uniform(-1, 1)"}),
        ("(x^a)^b = x^(a b)", {}),
        ("P(h = 7/3) = 0", {"field": "any"}),
        ("abs(sin(n)) > 0.001", {"integers": "n", "assume": "n >= 1"}),
        ("n^2 != 2m^2 + 1", {"integers": ["n", "m"], "assume": ["n > 3", "m > 0"]}),
    ],
)
def test_a_claim_that_fails_at_isolated_points_does_not_pass(statement, options):
    assert not check(statement, **options)


def test_the_variable_of_a_mean_is_not_split_into_cases():
    assert check("E[sign(h)] E[sign(h) exp(h/1000)] >= 0", field="any").verdict != "proved"


def test_prove_lets_only_a_proof_pass(spinverify):
    unproved = ("check", "zeta(x) > 1/(x - 1)", "--assume", "1 < x < 9")
    assert [spinverify(*unproved, *flag).status for flag in ((), ("--prove",))] == [0, 3]
    assert spinverify("check", "tanh(x)^2 <= x^2", "--prove").status == 0


@pytest.mark.parametrize(
    ("statement", "options", "expected"),
    [
        (
            "cos(a + b) = cos(a) cos(b) + sin(a) sin(b)",
            {},
            "cos(a + b) = cos(a) cos(b) - sin(a) sin(b)",
        ),
        ("sin(x) = cos(x) + 7", {}, None),
        ("integral(x^n exp(-x), x, 0, inf) = (n + 1)!", {"assume": "n >= 0"}, "= (n)!"),
        ("sum(2^k, k, 1, n) = 2^(n + 1) - 1", {"assume": "n >= 1"}, "2^(n + 1) - 2"),
        ("a^2 + b^2 > 2a b", {}, "a^2 + b^2 >= 2a b"),
        ("sin(x) >= 0.7x", {"assume": "0 <= x <= pi/2"}, "(2/pi)x"),
        ("gamma(x) >= 0.9", {"assume": "x > 0"}, "0.885603"),
        ("x < 0.7", {"assume": "x = cos(x)"}, None),
        ("1/x <= 1", {}, "if x < 0"),
        ("1/x <= 1", {}, "if x >= 1"),
        slow("log(x) <= x/3", {}, "x/(e)"),
        ("x^2 + y^2 >= 3x y", {}, ">= 2x y"),
        ("2^n >= n^3", {"integers": "n", "assume": "n >= 1"}, "if n >= 10"),
    ],
)
def test_the_author_is_offered_a_claim_that_holds(statement, options, expected):
    offered = "\n".join(
        map(str, pickle.loads(pickle.dumps(check(statement, **options))).suggestions)
    )
    assert expected in offered if expected else not offered


def test_a_pattern_is_reported_only_if_it_holds_everywhere():
    assert check("x^2 = 2x").witness.pattern is None
    assert (
        check("sinh(2x) = sinh(x) cosh(x)").witness.pattern
        == "the right side is 1/2 times the left"
    )
