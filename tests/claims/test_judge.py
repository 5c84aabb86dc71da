import pytest

from verify.claims.claim import Claim
from verify.claims.judge import judge
from verify.claims.ledger import CLAIMS

VERDICTS = {
    "hlf/sec-3-theta-c": "proved",
    "hlf/thm-5.1-variance": "proved",
    "hlf/cor-5.1.1-variance": "proved",
    "hlf/eq-13": "refuted",
    "hlf/alg-3-variance": "refuted",
    "hlf/eq-90-variance": "refuted",
    "hlf/eq-90-stirling": "refuted",
    "hlf/eq-65": "proved",
    "cll/eq-6": "proved",
    "cll/eq-9-G-tilde": "refuted",
    "cll/eq-12": "proved",
    "cll/sec-3-F": "proved",
    "cll/sec-3-G": "refuted",
    "cll/eq-14": "refuted",
    "cll/eq-17": "supported",
}


@pytest.mark.parametrize("identifier", CLAIMS)
def test_verdict_on_each_printed_formula(identifier):
    judgement = judge(CLAIMS[identifier])
    assert judgement.verdict == VERDICTS[identifier]
    if judgement.claim.statement.startswith(("V", "rho", "error =")):
        assert judgement.second_route.agrees
    if judgement.verdict == "refuted":
        assert judgement.correction.verdict in ("proved", "supported")


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        ("(a + 1)^2 = a^2 + 2a + 1", (), "proved"),
        ("sqrt(a^2) = a", (), "refuted"),
        ("sqrt(a^2) = a", ("a > 0",), "proved"),
        ("exp(a) >= 1 + a", (), "supported"),
        ("exp(a) > 1 + a", (), "refuted"),
        ("integral(exp(-x^2), x, 0, inf) = sqrt(pi)/2 + 1e-25", (), "refuted"),
        ("a = a", ("a > 1", "a < 0"), "inconclusive"),
    ],
)
def test_judge_gives_only_the_verdict_that_is_earned(statement, assume, verdict):
    assert judge(Claim("test", "", statement, assume=assume)).verdict == verdict
