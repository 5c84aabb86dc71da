import re
import subprocess
import sys

import pytest

from derivations import DERIVATIONS


def test_help_does_not_load_sympy():
    script = "import sys, verify.cli; print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_package_runs_as_a_module(tmp_path):
    command = [sys.executable, "-m", "verify", "field", "constant(0)"]
    assert "theta_c" in subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")


def test_version_is_shown(spinverify):
    assert re.fullmatch(r"spinverify \d+\.\d+\.\d+\n", spinverify("--version").out)


def test_json_quantity_has_value_closed_form_and_evidence(spinverify):
    answer = spinverify("noise", "sech", "--digits", 5, "--format", "json").json
    assert answer["F"] == {"value": "1.2337", "exact": "pi**2/8", "evidence": "exact"}


def test_every_null_has_a_note(spinverify):
    answer = spinverify("field", "two_point(a)", "--theta", 2, "--format", "json").json
    nulls = {key for key, entry in answer.items() if entry is None}
    assert nulls
    assert nulls <= set(answer["notes"])


def test_undecided_result_exits_3_and_keeps_the_others(spinverify):
    # F is exactly 1 for the Gumbel law, but only quadrature knows it, so ωF = 1 cannot be decided.
    outcome = spinverify("noise", "exp(-x - exp(-x))", "--snr", 1, "--format", "json")
    assert outcome.status == 3
    assert outcome.json["rho"] is None
    assert "rho" in outcome.json["undecided"]
    assert outcome.json["G"]["value"] == "5.00000000000000"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["field", "normal(0, 1)", "--theta", "-1"], "theta must be a positive number"),
        (["field", "normal(0, 1)", "--digits", "1001"], "from 1 to 1000"),
        (["field", "normal(0, s)", "--set", "s"], "NAME=VALUE"),
        (["noise", "cauchy", "--unit-variance"], "cannot be rescaled"),
        (["derive", "nothing"], "no derivation is named"),
        (["audit", "hlf/eq-1300"], "no claim has the id"),
    ],
)
def test_bad_input_exits_2_with_one_message(spinverify, arguments, message):
    outcome = spinverify(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize("name", DERIVATIONS)
def test_derivation_prints_every_step_in_each_format(spinverify, name):
    count = len(DERIVATIONS[name]().steps)
    assert f"\n{count}. " in spinverify("derive", name).out
    assert spinverify("derive", name, "--format", "latex").out.count(r"\item") == count
    assert len(spinverify("derive", name, "--format", "json").json["steps"]) == count
    assert name in spinverify("derive").out


def test_refutation_shows_both_values_the_witness_and_the_correction(spinverify):
    outcome = spinverify("audit", "cll/sec-3-G", "--digits", 7, "--jobs", 1)
    assert outcome.status == 0
    for shown in ("3.044034", "24.35227", "law = sech", "G = π^4/32"):
        assert shown in outcome.out
