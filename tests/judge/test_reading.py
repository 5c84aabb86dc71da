"""A claim is read as it is meant, or refused."""

import pytest

import verify


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("sin(x) = x + O(x^3)", {}, r"unknown function 'O'.*O\*\(x\^3\)"),
        ("Var[t] = 0", {"assume": "t = tanh(h)", "field": "normal"}, "two readings"),
        ("Var[x] = 0", {"field": "exp(-x^2/2)"}, "written in h"),
        ("x!=0", {}, "two readings"),
        ("I_1(2t) > 0", {}, "two readings"),
        ("f(x + 1) = f(x) + 1", {}, "two readings"),
        ("γ(1 - γ) <= 1/4", {}, "two readings"),
        ("E tanh^2(h) < 1", {"field": "normal"}, r"E\["),
        ("abs(exp(i t x)) = 1", {}, "imaginary"),
        ("A A^-1 = I", {"let": "A = [[1, 2], [3, 4]]"}, "identity"),
        ("log n! > 0", {}, r"log\(n\)! and log\(n!\)"),
        ("det(A + B) = det(A) + det(B)", {}, "a matrix"),
        ("cos pi/3 = 1/2", {}, r"cos\(pi/3\)"),
        ("diff(x^2 y, x, y) = 2x", {}, "second variable"),
        ("diff(s, a) = 0", {"assume": "s = a^2"}, "two readings"),
    ],
)
def test_a_likely_misreading_is_refused(statement, options, message):
    with pytest.raises(verify.InputError, match=message):
        verify.check(statement, **options)


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "a < a + 1", "--set", "thetta=3"),
        ("check", "a < a + 1", "--integer", "z"),
        ("check", "a < a + 1", "--assume", "z > 0"),
        ("check", "a < a + 1", "--field", "normal"),
        ("check", "F > 0", "--noise", "normal", "--diagonal", "sech"),
        ("field", "normal", "--set", "s=2"),
        ("finite", "field", "two_point(1)", "--theta", "1", "--n", "4", "--seed", "3"),
        ("noise", "sech", "--set", "s=2"),
        ("laplace", "x^2", "--n", "10", "--set", "s=2"),
        ("table", "field", "two_point(a)", "--vary", "a=1,2", "--set", "s=2"),
        ("simulate", "spike", "normal", "--snr", "0.1", "--n", "4", "--sparsity", "0.5"),
    ],
)
def test_an_option_without_effect_is_an_error(spinverify, arguments):
    ran = spinverify(*arguments)
    assert ran.status == 2
    assert "no effect" in ran.err


def test_a_report_typesets_the_claim_as_it_was_typed(spinverify, tmp_path):
    spinverify("check", "x - x > 2*0", "--report", report := tmp_path / "report.tex")
    assert r"x - x > 2 \cdot 0" in report.read_text(encoding="utf-8")


FORMAT_1 = """
title = "Mine"
version = 1
skipped = { "eq-2" = "a definition" }

[[claim]]
id = "all keys"
about = "V at high temperature"
statement = "V = 1/(1 - θ)"
field = ["two_point(a)"]
assume = "θ < 1"
integers = ["z"]
set = { a = 0.5 }
when = { regime = "high" }
at = [{ theta = "1/2" }]
correction = "V = (1 - θ E[sech^2(h)]^2)/(1 - θ E[sech^2(h)])^2"
correction_assume = ["θ < 1"]
impact = "slip"
remark = "text"

[[claim]]
statement = "f(x + 1) = 2"

[[claim]]
statement = "x(1 - x) = x - x^2"
"""


def test_a_file_of_format_1_opens_whole(tmp_path):
    (path := tmp_path / "claims.toml").write_text(FORMAT_1, encoding="utf-8")
    full, ambiguous, plain = verify.check_file(path)
    assert (full.verdict, full.correction.holds, plain.verdict) == ("refuted", True, "proved")
    assert "no effect" in full.notes[0]
    assert ambiguous.verdict == "inconclusive"
    assert "two readings" in ambiguous.reason
