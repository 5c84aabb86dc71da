"""Values computed apart from this project: closed forms, enumeration, or two quadrature rules."""

import json
from pathlib import Path

import mpmath
import pytest

from helpers import agrees, slow

CASES = json.loads(Path(__file__).with_name("reference_cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "case",
    [slow(c) if c.get("slow") else c for c in CASES],
    ids=lambda case: " ".join(case["args"]),
)
def test_command_gives_the_reference_answer(spinverify, case):
    digits = case.get("digits", 40)
    outcome = spinverify(*case["args"], "--digits", digits, "--format", "json")
    assert outcome.status == case.get("exit", 0)
    if outcome.status > 1:
        assert outcome.err.startswith("error: ")
    for key, wanted in case.get("want", {}).items():
        found = outcome.json[key]
        if isinstance(found, dict):
            assert agrees(mpmath.mpf(found["value"]), wanted, digits), key
        else:
            assert found == wanted, key
