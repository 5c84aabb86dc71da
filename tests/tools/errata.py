"""The errata page of the manual, from the audit's verdicts."""

from pathlib import Path

import verify
from verify.claims.ledger import PAPERS
from verify.report.documents import markdown

PAGE = Path(__file__).parents[2] / "docs" / "errata.md"
DIGITS = 6


def page(judgements):
    refuted = [judgement for judgement in judgements if judgement.verdict == "refuted"]
    return "<!-- Written by `make errata`. -->\n" + markdown(refuted, PAPERS, "Errata")


if __name__ == "__main__":
    PAGE.write_text(page(verify.audit(digits=DIGITS, jobs=-1)), encoding="utf-8")
