"""What must be so of every verdict, whatever the claim."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import product

import mpmath

import verify
from soundness import reference
from soundness.claims import SIGNS, WHOLE
from soundness.reference import Undefined, Unknown

SECONDS = 10
_REALS = ("0", "1", "-1", "1/2", "-1/2", "2", "-3", "3/8", "7", "1/1024", "-1/64", "-31/32", "40")
_POSITIVE = ("1/8", "1/2", "1", "3/2", "4")
_INTEGERS = ("0", "1", "2", "-1", "-2", "5")
_NEW_NAMES = {"a": "z", "b": "c", "m": "r", "n": "q"}


def judged(claim, **options):
    return verify.check(str(claim.relation), **claim.options(), time=SECONDS, **options)


def _holds(relation, point):
    gap = reference.sign_of_gap(relation.left.code, relation.right.code, point)
    return gap in SIGNS[relation.sign]


def _instances(claim):
    def values(name):
        return _INTEGERS if name in WHOLE else _REALS if len(name) == 1 else _POSITIVE

    points = list(product(*map(values, claim.variables)))
    # The stride thins a large grid to about 90 points, and `| 1` keeps it from being 0.
    spread = points[:: len(points) // 90 | 1]
    return (dict(zip(claim.variables, point, strict=True)) for point in spread)


def _point(claim, judgement):
    return {name: judgement.witness.at.get(name, "1") for name in claim.variables}


def a_proof_holds_at_every_instance(claim, judgement):
    for point in _instances(claim) if judgement.verdict == "proved" else ():
        with suppress(Undefined, Unknown):
            if all(_holds(assumption, point) for assumption in claim.assumptions):
                assert _holds(claim.relation, point), point


def a_witness_has_the_true_values(claim, judgement):
    if judgement.verdict != "refuted":
        return
    point, sides = _point(claim, judgement), (claim.relation.left, claim.relation.right)
    with suppress(Unknown):
        assert all(_holds(assumption, point) for assumption in claim.assumptions), point
        _, values = reference.values([side.code for side in sides], point)
        for shown, value in zip(
            (judgement.witness.left, judgement.witness.right), values, strict=True
        ):
            assert _is_shown(shown, value), (point, shown, value)
        assert not _holds(claim.relation, point) or _may_underflow(values), point


@mpmath.workdps(400)
def _is_shown(text, value):
    middle, _, radius = text.partition(" ± ")
    shown = mpmath.mpf(middle)
    if mpmath.isinf(value) or mpmath.isinf(shown):
        return shown == value
    allowed = mpmath.mpf(radius or f"0.5e{Decimal(middle).as_tuple().exponent}")
    return abs(shown - value) <= allowed + mpmath.mpf(10) ** -300


def _may_underflow(values):
    """The judge can tell sides apart that agree to more digits than the reference has."""
    return values[0] != values[1] and abs(values[0] - values[1]) < 1e-300


def a_witness_set_back_refutes(claim, judgement):
    if judgement.verdict == "refuted":
        point = {name: text for name, text in judgement.witness.at.items() if name != "law"}
        again = judged(claim, set=point)
        assert again.verdict == "refuted" or _ran_out(again), again


def the_negation_does_not_pass_too(claim, judgement):
    if judgement:
        assert not judged(replace(claim, relation=claim.relation.negated()))


def swapping_the_sides_changes_no_verdict(claim, judgement):
    _assert_same(judgement, judged(replace(claim, relation=claim.relation.swapped())))


def renaming_changes_no_verdict(claim, judgement):
    def renamed(texts):
        if isinstance(texts, list):
            return list(map(renamed, texts))
        return re.sub(r"\b[abmn]\b", lambda name: _NEW_NAMES[name[0]], texts)

    options = {key: renamed(texts) for key, texts in claim.options().items()}
    _assert_same(judgement, verify.check(renamed(str(claim.relation)), **options, time=SECONDS))


def _ran_out(judgement):
    return re.search("not settled within|took too long", judgement.reason)


def _assert_same(first, second):
    assert first.verdict == second.verdict or _ran_out(first) or _ran_out(second), (first, second)


PROPERTIES = (
    a_proof_holds_at_every_instance,
    a_witness_has_the_true_values,
    a_witness_set_back_refutes,
    the_negation_does_not_pass_too,
    swapping_the_sides_changes_no_verdict,
    renaming_changes_no_verdict,
)
