"""The report from a file of claims, and the manual's worked example."""

import shutil
import subprocess
from pathlib import Path

import pytest

import verify
from verify.formulas.escaping import latex_text

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
CLAIMS = """
title = "Notes on <b>sums</b> & 100% of $x_1$"
version = "draft 3"
let = ["T(n) = n(n + 1)/2", "unused = 7"]
[[claim]]
id = "cubes"
statement = "sum(k^3, k, 1, n) = T(n)^3"
assume = "n >= 1"
[[claim]]
id = "none"
statement = "root(x^2 + 1, x, 0, 1) = 0"
"""


@pytest.fixture
def report(spinverify, tmp_path):
    def written(suffix):
        (claims := tmp_path / "claims.toml").write_text(CLAIMS, encoding="utf-8")
        path = tmp_path / f"report{suffix}"
        assert spinverify("check", claims, "--report", path, "--time", 120).status == 1
        return path

    return written


def test_a_report_has_the_version_the_definitions_used_the_witness_the_repair_and_the_reasons(
    report,
):
    text = report(".md").read_text(encoding="utf-8")
    assert "draft 3" in text
    assert text.count(r"T\left(n\right) = \frac") == 1
    assert "unused" not in text
    assert "n = 2" in text
    assert r"T\left(n\right)^{2}" in text
    assert "no value" in text


def test_the_title_stays_text(report):
    text = report(".html").read_text(encoding="utf-8")
    assert "&lt;b&gt;sums" in text
    assert "<mfrac>" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_report_compiles(report):
    path = report(".tex")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", path.name]
    assert subprocess.run(command, cwd=path.parent, check=False).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(("name", "slips"), [("rademacher", 0), ("rademacher-slips", 2)])
def test_just_the_planted_slips_are_found(name, slips):
    printed = verify.check_file(EXAMPLES / f"{name}.toml", time=300)
    original = (EXAMPLES / "rademacher.toml").read_text(encoding="utf-8")
    planted = [j.claim.id for j in printed if f'"{j.claim.statement}"' not in original]
    assert len(planted) == slips
    assert {j.claim.id: j.verdict for j in printed if not j.holds} == dict.fromkeys(
        planted, "refuted"
    )


def test_latin_letters_reach_latex_as_they_are():
    assert latex_text("Gauß, Erdős, Løkke, Łoś, Cramér") == "Gauß, Erdős, Løkke, Łoś, Cramér"
