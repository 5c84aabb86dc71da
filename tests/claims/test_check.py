import pytest

import verify
from verify.testing import assert_formula


@pytest.mark.parametrize(
    ("statement", "options", "verdict"),
    [
        ("(a + 1)^2 = a^2 + 2a + 1", {}, "proved"),
        ("sqrt(a^2) = a", {}, "refuted"),
        ("sqrt(a^2) = a", {"assume": "a > 0"}, "proved"),
        ("exp(a) >= 1 + a", {}, "proved"),
        ("exp(a) > 1 + a", {}, "refuted"),
        ("integral(exp(-x^2), x, 0, inf) = sqrt(pi)/2 + 1e-25", {}, "refuted"),
        ("a = a", {"assume": ["a > 1", "a < 0"]}, "inconclusive"),
        ("a < 5000", {}, "refuted"),
        ("sum(0.635^k/k, k, 1, inf) = -log(0.365) + 1e-25", {}, "refuted"),
        ("limit(sin(pi x), x, inf) = 0", {}, "inconclusive"),
        ("theta_c = cosh(a)^2", {"field": "two_point(a)"}, "proved"),
        ("theta_c = cosh(a)", {"field": "two_point(a)"}, "refuted"),
        ("F = 1/s", {"noise": "normal(0, s)"}, "refuted"),
        ("pi = 3.1416", {}, "refuted"),
        ("pi ~= 3.1416", {}, "proved"),
        ("pi ≈ 3.1415", {}, "refuted"),
        ("E[tanh(h)] = 0", {"field": "any"}, "refuted"),
        ("sum(k, k, 1, n) = n^2/2", {"assume": "n > 0"}, "refuted"),
    ],
)
def test_a_claim_of_known_truth_gets_its_verdict(statement, options, verdict):
    assert verify.check(statement, **options).verdict == verdict


def test_undefined_points_are_counted():
    assert verify.check("log(a) <= a - 1").tally.undefined > 0


def test_assertion_shows_the_factor():
    with pytest.raises(AssertionError, match="8 times the left"):
        assert_formula("G = pi^4/4", noise="sech")


@pytest.mark.parametrize(
    ("statement", "status"),
    [("1 + 1 = 2", 0), ("1 + 1 = 3", 1), ("1 + 1", 2), ("log(-a^2 - 1) = 0", 3)],
)
def test_exit_status_tells_the_verdict_or_bad_input(spinverify, statement, status):
    assert spinverify("check", statement).status == status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[claim]", "not valid TOML"),
        ('[[claim]]\nstatment = "1 = 1"', "statment"),
        ('[[claim]]\nid = "a"\nstatement = "1 = 1"\n' * 2, "used twice"),
        ('[[claim]]\nid = "mine"\nstatement = "1 = ("', "claim 'mine'"),
    ],
)
def test_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (path := tmp_path / "claims.toml").write_text(text)
    with pytest.raises(verify.InputError, match=message):
        verify.check_file(path)


@pytest.mark.parametrize(
    ("suffix", "live"), [("html", "<img src"), ("md", "<img src"), ("tex", r"\input{secret}")]
)
def test_text_stays_text_in_reports(spinverify, tmp_path, suffix, live):
    claims, report = tmp_path / "claims.toml", tmp_path / f"report.{suffix}"
    text = "\ufeff[[claim]]\r\nstatement = '1 = 2'\r\nabout = '<img src=x> \\input{secret}'\r\n"
    claims.write_bytes(text.encode())
    assert spinverify("check", claims, "--report", report).status == 1
    written = report.read_text(encoding="utf-8")
    assert "secret" in written
    assert live not in written.replace("\\<", "")
