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


# Each takes seconds. Many take exact values up to n = 10²⁴ to a limit.
SLOW = [
    "hlf/eq-13",
    "hlf/eq-46",
    "hlf/eq-45",
    "hlf/lemma-VI.3-gap",
    "hlf/thm-3.1-regime",
    "hlf/alg-2-root",
    "hlf/alg-2-root-centred",
    "hlf/alg-5-global",
    "hlf/prop-1-threshold",
    "hlf/lemma-V.1-tail",
    "hlf/thm-3.2-constant-samples",
    "hlf/thm-5.1-roots",
    "hlf/cor-5.1.1-variance",
    "hlf/eq-40",
    "hlf/sec-III.ii-jensen",
    "hlf/def-3.5-negative",
    "hlf/thm-5.1-critical",
    "hlf/thm-5.1-equation",
    "hlf/lemma-V.1-stirling",
    "cll/eq-63",
    "cll/remark-2.6",
    "cll/eq-17",
    "hlf/eq-11-variance",
    "hlf/eq-11-joint-mean",
    "hlf/eq-12-fourth-moment",
    "hlf/sec-II.ix-variance",
    "hlf/eq-11-joint-variance",
    "hlf/def-3.5-centred",
    "hlf/alg-2-range",
    "hlf/thm-3.6-one-sample",
    "hlf/thm-4.1-one-sample",
    "hlf/lemma-V.1-first",
    "hlf/lemma-V.1-second",
    "cll/eq-7-optimal",
    "hlf/sec-II.ix-mgf",
    "hlf/alg-3-variance",
    "hlf/eq-59-linearisation",
    "cll/sec-3-lss-quadratic",
]
QUICK = [identifier for identifier in CLAIMS if identifier not in SLOW]
# Neighbours share their laws and integrals, so they are judged together.
BATCHES = [
    *(QUICK[start : start + 24] for start in range(0, len(QUICK), 24)),
    pytest.param(SLOW, marks=pytest.mark.slow),
]
EQUATIONS = [claim for claim in mutants.true_equations() if claim.id in QUICK]
ERRATA = (pages.DOCS / "errata.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("ids", BATCHES, ids=lambda ids: ids[0])
def test_verdicts_corrections_routes_and_errata(ids):
    judgements = verify.audit(*ids, digits=pages.DIGITS, time=600)
    assert {j.claim.id: "holds" if j.holds else j.verdict for j in judgements} == {
        i: VERDICTS[i] for i in ids
    }
    for refuted in (j for j in judgements if j.verdict == "refuted"):
        assert refuted.correction, refuted.claim.id
        assert refuted.routes or refuted.claim.id not in ("hlf/eq-13", "cll/eq-14")
        assert pages.erratum(refuted) in ERRATA, "run make docs"


def test_the_errata_list_no_other_claim():
    assert VERDICTS.keys() == CLAIMS.keys()
    assert ERRATA.count("spinverify audit ") == list(VERDICTS.values()).count("refuted")


def test_mutants_of_a_sample_of_true_equations_are_refuted():
    sample = random.Random(0).sample(EQUATIONS, 12)
    verdicts = [
        v for claim in sample for sort, v, _ in mutants.verdicts(claim, 0) if sort == "equation"
    ]
    assert len(verdicts) > 20
    assert set(verdicts) == {"refuted"}


@pytest.mark.parametrize("seed", range(1, 6))
def test_true_equations_hold_on_other_seeds(seed):
    for claim in random.Random(seed).sample(EQUATIONS, 3):
        assert judged(claim, seed=seed).holds, claim.id
