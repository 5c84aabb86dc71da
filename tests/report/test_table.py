import csv
import io
import shutil
import subprocess
from decimal import Decimal

import mpmath
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import verify
from helpers import agrees

HAS_BOOKTABS = shutil.which("kpsewhich") and subprocess.getoutput("kpsewhich booktabs.sty")
AWKWARD = ["-x^2 + 1 on [-1, 1]", "=1+1 & 50% #_{ \\input{a} $ <b>|x|</b> *a* [a](b)", "@θ~é→"]


def test_grid_points_are_exact_and_digits_correctly_rounded():
    rows = verify.field_table(
        "two_point(a)", vary={"a": "0.1:0.9:0.1"}, columns="theta_c", digits=40
    )
    assert [row["a"] for row in rows] == [Decimal(k) / 10 for k in range(1, 10)]
    expected = [mpmath.nstr(mpmath.cosh(mpmath.mpf(k) / 10) ** 2, 40) for k in range(1, 10)]
    assert [row["theta_c"] for row in rows] == list(map(Decimal, expected))


def test_rows_make_a_numeric_data_frame():
    vary = {"s": [1, 2], "ω": "0.1:0.3:0.1"}
    frame = pd.DataFrame(verify.noise_table("normal(0, s)", vary=vary, columns=["F", "rho"]))
    assert list(frame) == ["law", "s", "omega", "F", "rho", "notes"]
    strength = frame.omega / frame.s**2
    np.testing.assert_allclose(frame.rho, (strength - np.log(1 - strength)) / 4, rtol=1e-13)


def test_laws_may_be_python_objects():
    rows = verify.field_table([np.array([-1.0, 1.0]), stats.uniform(-1, 2)], columns="theta_c")
    assert agrees(rows[0]["theta_c"], mpmath.cosh(1) ** 2, 15)
    assert agrees(rows[1]["theta_c"], mpmath.coth(1), 15)


def test_a_parameter_and_a_result_may_share_a_name():
    (row,) = verify.field_table("two_point(tau)", vary={"tau": [0.5]}, columns="tau")
    assert (row["given_tau"], row["tau"]) == (0.5, 2)


def test_bad_and_undefined_cells_say_so_and_the_rest_survive(spinverify):
    ran = spinverify(
        "table", "field", "three_point(1, p)", "--vary", "p=0,1/2,2", "--format", "json"
    )
    undefined, fine, failed = ran.json["rows"]
    assert (ran.status, undefined["V_tau"], failed["theta_c"]) == (2, None, None)
    assert "global minimum" in undefined["notes"]["V_tau"]
    assert agrees(mpmath.mpf(fine["theta_c"]["value"]), 2 / (1 + mpmath.sech(1) ** 2), 15)
    assert "between 0 and 1" in failed["notes"]["input"]


def test_a_limit_comes_with_the_assumptions_that_it_lacks():
    (row,) = verify.noise_table("cauchy", 0.1, columns="error")
    assert "finite moments" in row["notes"]


def test_a_fault_costs_one_row_and_never_looks_like_a_refutation(spinverify, monkeypatch):
    monkeypatch.setattr("verify.laws.flat._weight", lambda _: 1 / 0)
    ran = spinverify(
        "table", "field", "flat(3)", "constant(0)", "--columns", "tau", "--format", "json"
    )
    assert (ran.status, [row["tau"] for row in ran.json["rows"]]) == (3, [None, 2])
    assert spinverify("field", "flat(3)").status == 3


def test_an_undecided_row_exits_3(spinverify):
    ran = spinverify(
        "table", "noise", "|sin(x)| exp(-x^2)", "normal", "--columns", "F", "--format", "csv"
    )
    assert ran.status == 3
    assert [row["F"] for row in csv.DictReader(io.StringIO(ran.out))] == [
        "cannot tell",
        "1.00000000000000",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "b=1:2"], "no law has the parameter b"),
        (["--vary", "a=1:2:0"], "do not lead"),
        (["--vary", "a=2:1"], "do not lead"),
        (["--vary", "a=0:0.1:1"], "START:STOP:STEP"),
        (["--vary", "a=1-3"], "two readings"),
        (["--theta", "-1"], "theta must be a positive"),
        (["--output", "table.xlsx"], "give --format"),
        (["--vary", "a=0,1:0,9:0,1"], "decimal points"),
        (["--vary", "a=0:1:1e-30"], "limit"),
        (["--vary", "a=1:2", "--set", "a=1"], "both set and varied"),
        (["--vary", "theta=1:2", "--theta", "1"], "twice"),
        (["--columns", "Vtau"], "did you mean V_tau"),
        (["--columns", "V"], "needs a value of theta"),
        (["--colums", "V"], "no option --colums"),
    ],
)
def test_mistakes_are_refused_before_any_work(spinverify, arguments, message):
    ran = spinverify("table", "field", "two_point(a)", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_text_stays_text_in_a_spreadsheet():
    table = verify.field_table(
        [*AWKWARD, "flat(4)", "two_point(1)"], columns="theta_c,curvature", digits=4
    )
    rows = list(csv.DictReader(io.StringIO(table.render("csv"))))
    assert [row["law"] for row in rows[:3]] == [f"'{law}" for law in AWKWARD]
    assert (rows[3]["theta_c"], rows[3]["theta_c_exact"]) == ("1.833", "'11/6")
    assert rows[4]["curvature"] == "-3.524"


def test_text_stays_text_in_markdown():
    text = verify.field_table(AWKWARD, columns="tau").render("markdown")
    inline = [t for t in MarkdownIt().enable("table").parse(text) if t.type == "inline"]
    assert {child.type for token in inline for child in token.children} == {"text"}
    assert [token.children[0].content for token in inline[2:8:2]] == AWKWARD


@pytest.mark.skipif(not HAS_BOOKTABS, reason="needs pdflatex and booktabs")
def test_latex_compiles_with_booktabs_alone(tmp_path):
    laws = [*AWKWARD, "*", "two_point(a_1)", "uniform(-b, b)", "constant(-1e-9)"]
    table = verify.field_table(laws, 1, vary={"a_1": "1/3, 1"}, digits=4)
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    for text in (
        preamble + table.render("latex", "all") + r"\end{document}",
        table.render("latex-document"),
    ):
        (tmp_path / "table.tex").write_text(text, encoding="utf-8")
        ran = subprocess.run(
            ["pdflatex", "-halt-on-error", "table"], cwd=tmp_path, capture_output=True
        )
        assert ran.returncode == 0, ran.stdout[-600:]


def test_a_failed_write_leaves_the_old_file(spinverify, tmp_path, monkeypatch):
    def fill_the_disk(path, *_, **__):
        path.touch()
        raise OSError(28, "No space left on device")

    destination = tmp_path / "table.tex"
    assert spinverify("table", "noise", "sech", "--output", destination).status == 0
    before = destination.read_text(encoding="utf-8")
    monkeypatch.setattr(type(destination), "write_text", fill_the_disk)
    assert spinverify("table", "noise", "normal", "--output", destination).status == 2
    assert r"\frac{\pi^{2}}{8}" in before
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [before]
