from dataclasses import replace

import pytest
from hypothesis import given, seed

from helpers import SEED
from soundness import properties
from soundness.claims import Generated, Relation, claims, formula


@seed(SEED)
@given(claims())
def test_every_verdict_on_a_generated_claim_is_sound(claim):
    judgement = properties.judged(claim)
    for holds in properties.PROPERTIES:
        holds(claim, judgement)


def test_a_false_proof_would_be_noticed():
    claim = Generated(Relation(formula("sqrt(a^2)"), "=", formula("a")))
    forged = replace(properties.judged(claim), verdict="proved")
    with pytest.raises(AssertionError):
        properties.a_proof_holds_at_every_instance(claim, forged)


@pytest.mark.parametrize("forgery", [{"at": {"a": "1"}}, {"left": "1.01"}])
def test_a_false_witness_would_be_noticed(forgery):
    claim = Generated(Relation(formula("sqrt(a^2)"), "=", formula("a")))
    judgement = properties.judged(claim)
    forged = replace(judgement, witness=replace(judgement.witness, **forgery))
    with pytest.raises(AssertionError):
        properties.a_witness_has_the_true_values(claim, forged)
