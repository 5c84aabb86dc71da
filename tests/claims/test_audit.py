import json
import random
from pathlib import Path

import pytest
from tools import mutants

import verify
from generators import pages
from helpers import judged
from verify.claims.models import statement_of
from verify.papers.ledger import CLAIMS, PAPERS
from verify.report import errata

# Whether a true claim is proved or only supported depends on SymPy's version, so both are "holds".
VERDICTS = json.loads(Path(__file__).with_name("verdicts.json").read_text(encoding="utf-8"))

# Each takes over half a second, or shares exact values at huge sizes with one that does.
SLOW = Path(__file__).with_name("slow.txt").read_text(encoding="utf-8").split()
QUICK = [identifier for identifier in CLAIMS if identifier not in SLOW]
# Neighbours share their laws and integrals, so they are judged together.
BATCHES = [
    *(QUICK[start : start + 24] for start in range(0, len(QUICK), 24)),
    *(
        pytest.param(SLOW[start : start + 40], marks=pytest.mark.slow)
        for start in range(0, len(SLOW), 40)
    ),
]
EQUATIONS = [claim for claim in mutants.true_equations() if claim.id in QUICK]
ERRATA = (pages.DOCS / "errata.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("ids", BATCHES, ids=lambda ids: ids[0])
def test_each_verdict_is_as_recorded_and_each_refutation_is_corrected_in_the_errata(ids):
    judgements = verify.audit(*ids, digits=pages.DIGITS, time=600)
    assert {j.claim.id: "holds" if j.holds else j.verdict for j in judgements} == {
        i: VERDICTS[i] for i in ids
    }
    for refuted in (j for j in judgements if j.verdict == "refuted"):
        assert refuted.correction, refuted.claim.id
        assert refuted.routes or refuted.claim.second_route or refuted.claim.impact != "result"
        assert errata.entry(refuted) in ERRATA, "run make docs"


def test_the_errata_list_no_other_claim():
    assert VERDICTS.keys() == CLAIMS.keys()
    assert ERRATA.count("**Witness:**") == list(VERDICTS.values()).count("refuted")


def test_each_refutation_has_an_impact_or_follows_from_one_that_has():
    for claim in CLAIMS.values():
        if VERDICTS[claim.id] != "refuted":
            assert not claim.impact, claim.id
            assert not claim.cause, claim.id
        elif claim.cause:
            cause = CLAIMS[claim.cause]
            assert cause.impact, claim.id
            assert not cause.cause, claim.id
            assert not claim.impact, claim.id
        else:
            assert claim.impact, claim.id


def test_no_item_is_both_judged_and_skipped():
    assert not {f"{name}/{item}" for name, p in PAPERS.items() for item in p.skipped} & {*CLAIMS}


@pytest.mark.slow
def test_mutants_of_a_sample_of_true_equations_are_refuted():
    # An edit within a remainder, such as - O(1/N) for + O(1/N), leaves a claim true.
    exact = [claim for claim in EQUATIONS if statement_of(claim).chain.approach is None]
    sample = random.Random(0).sample(exact, 12)
    verdicts = [
        v for claim in sample for sort, v, _ in mutants.verdicts(claim, 0) if sort == "equation"
    ]
    assert len(verdicts) > 20
    assert set(verdicts) == {"refuted"}


@pytest.mark.parametrize("seed", range(1, 6))
def test_true_equations_hold_on_other_seeds(seed):
    for claim in random.Random(seed).sample(EQUATIONS, 3):
        assert judged(claim, seed=seed).holds, claim.id
