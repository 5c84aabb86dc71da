import pytest

PAPER = r"""
\[ (a + b)^2 = a^2 + 3ab + b^2 \label{eq:<i>square</i>} \]
\[ x + x = 2x \quad \text{<script>alert(1)</script>} \]
\[ y = \href{javascript:alert(1)}{z} + \mbox{<img>} + \style{color:red}{\text{&#x3c;b>}} \]
"""


@pytest.fixture
def paper(tmp_path):
    def written(text=PAPER):
        (path := tmp_path / "paper.tex").write_text(text, encoding="utf-8")
        return path

    return written


def test_a_suspect_prints_as_editors_expect(spinverify, paper):
    ran = spinverify("review", path := paper())
    assert ran.out.startswith(f"{path}:2: suspect")
    assert "repair   (a + b)^2 = a^2 + 2ab + b^2" in ran.out
    assert "3 steps in 3 displays: 1 confirmed, 1 suspect, 1 unchecked" in ran.out


@pytest.mark.parametrize(
    ("text", "status"), [(PAPER, 1), (r"\[ x + x = 2x \]", 0), (r"\[ y = 2x \]", 3), ("", 3)]
)
def test_the_exit_status_tells_suspect_from_nothing_checked(spinverify, paper, text, status):
    assert spinverify("review", paper(text)).status == status


def test_json_gives_each_step_with_its_line_and_witness(spinverify, paper):
    suspect, confirmed, _ = spinverify("review", paper(), "--format", "json").json["steps"]
    a, b = (float(suspect["witness"]["at"][name]) for name in "ab")
    assert float(suspect["witness"]["right"]) == pytest.approx(a * a + 3 * a * b + b * b, 1e-5)
    assert (confirmed["line"], confirmed["label"], confirmed["repair"]) == (3, None, None)


def test_the_documents_text_stays_text_in_the_page(spinverify, paper, tmp_path):
    spinverify("review", paper(), "--report", page := tmp_path / "review.html")
    text = page.read_text(encoding="utf-8")
    assert "<msup>" in text
    assert not any(markup in text for markup in ("<script", "<img", "<i>", "<b>}", 'href="java'))


def test_jobs_change_nothing(spinverify, paper):
    path = paper(
        "".join(rf"\[ (x + {k})^2 = x^2 + {2 * k}x + {k * k + k % 2} \]" for k in range(14))
    )
    alone, shared = (
        spinverify("review", path, "--all", "--jobs", n, "--time", 120) for n in (1, 2)
    )
    assert alone.out == shared.out
    assert "7 confirmed, 7 suspect" in alone.out
