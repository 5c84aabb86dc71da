from collections import Counter

import pytest

import verify
from fuzzing.run import outcome


def test_random_text_is_answered_or_clearly_refused():
    outcomes = [outcome(0, index) for index in range(200)]
    assert [detail for verdict, detail in outcomes if verdict == "failed"] == []
    # A reader that refused everything would pass the line above, so both outcomes must be common.
    counts = Counter(verdict for verdict, _ in outcomes)
    assert min(counts["answered"], counts["refused"]) > 25


@pytest.mark.parametrize(
    "false_claim",
    [
        "10 = exp(-(1e300)^2)",
        "gamma(999) (a - n) != |n|",
        "argmin(x, x, 0, erfc(gamma(1e9))) = 1",
        "P(z < a^(1e300)) = tan(a); z ~ sech",
    ],
)
def test_extreme_numbers_get_a_verdict(false_claim):
    claim, *definitions = false_claim.split("; ")
    assert not verify.check(claim, let=definitions, time=3)


def test_a_document_may_end_within_a_macro(tmp_path):
    (tmp_path / "paper.tex").write_text(r"\[ 1 + 1 = 2 \] \newcommand\a[1]{x #1} \a")
    assert verify.review(tmp_path / "paper.tex").counts["confirmed"] == 1
