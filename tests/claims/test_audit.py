import json
import random
from pathlib import Path

import pytest
from tools import mutants, pages

import verify
from helpers import judged
from verify.papers.ledger import CLAIMS

# Whether a true claim is proved or only supported depends on SymPy's version, so both are "holds".
VERDICTS = json.loads(Path(__file__).with_name("verdicts.json").read_text(encoding="utf-8"))


def test_every_verdict_correction_and_the_errata_page():
    judgements = verify.audit(digits=pages.DIGITS)
    assert {j.claim.id: "holds" if j.holds else j.verdict for j in judgements} == VERDICTS
    refuted = [j for j in judgements if j.verdict == "refuted"]
    assert [j.claim.id for j in refuted if not (j.correction and j.correction.holds)] == []
    assert (pages.DOCS / "errata.md").read_text(encoding="utf-8") == pages.errata(judgements), (
        "run make docs"
    )


@pytest.mark.parametrize("identifier", ["hlf/eq-13", "cll/eq-14"])
def test_main_refutations_have_a_second_route(identifier):
    judgement = judged(CLAIMS[identifier], cross_checks=True)
    assert (judgement.verdict, judgement.second_route.agrees) == ("refuted", True)


def test_mutants_of_a_sample_of_true_equations_are_refuted():
    sample = random.Random(0).sample(mutants.true_equations(), 12)
    verdicts = [verdict for claim in sample for verdict, *_ in mutants.verdicts(claim, 0)]
    assert len(verdicts) > 20
    assert set(verdicts) == {"refuted"}


@pytest.mark.parametrize("seed", range(1, 6))
def test_true_equations_hold_on_other_seeds(seed):
    for claim in random.Random(seed).sample(mutants.true_equations(), 3):
        assert judged(claim, seed=seed).holds, claim.id
