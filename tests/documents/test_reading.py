"""From files to steps: macros, included files, environments, and the limits on them."""

import pytest

import verify


@pytest.fixture
def review(tmp_path):
    def run(text, name="paper.tex", **others):
        folder = tmp_path / "paper"
        folder.mkdir(exist_ok=True)
        for file, content in {
            name: text,
            **{k.replace("_", "."): v for k, v in others.items()},
        }.items():
            (folder / file).write_text(content, encoding="utf-8")
        return verify.review(folder / name, time=120)

    return run


def links(found):
    return [f"{step.left}{step.relation}{step.right}".replace(" ", "") for step in found.steps]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\begin{align} a &= b \\ &= c \\ d &\le e \end{align}", "a=b b=c d≤e"),
        (r"\def\a{1} {\gdef\a{2}} \[ x = \a \]", "x=2"),
        (r"\begin{align*} a &= b & c &= d \\ &= e & &= f \end{align*}", "a=b b=e c=d d=f"),
        (
            r"\begin{align} a &= b && \text{by $x = y$} \\ &\quad + c \\ &= d \end{align}",
            "a=b+c b+c=d x=y",
        ),
        (r"\begin{align} a &= b \\ -c &= d \end{align}", "a=b -c=d"),
        (r"\begin{align} a &= b, \intertext{so} &= c. \end{align}", "a=b b=c"),
        (
            r"\begin{equation}\begin{split} & a \\ &= b \cdot \\ & c \end{split}\end{equation}",
            r"a=b\cdotc",
        ),
        (r"\begin{multline} a + b \\ + c = d \\ - e \end{multline}", "a+b+c=d-e"),
        (r"\begin{gather} a = b \\ -c = d \end{gather}", "a=b -c=d"),
        (
            r"\begin{eqnarray} a &=& b \nonumber \\[2pt] && {} + c \\ &=& d \end{eqnarray}",
            "a=b+c b+c=d",
        ),
        (r"\begin{IEEEeqnarray}{rCl} a & = & b \\ & < & c \end{IEEEeqnarray}", "a=b b<c"),
        (r"\begin{alignat}{2} a &= b &\qquad c &= d \end{alignat}", "a=b c=d"),
        (r"$$ a = b, \quad c = d \Rightarrow e = f \qquad (4) $$", "a=b c=d e=f"),
        (r"\[ a \overset{(i)}{=} b \overset{d}{=} c \quad \text{for } x > 0 \]", "a=b"),
        (r"\[ \boxed{a = b} \]", r"\boxed{a}={b}"),
        (r"\[ P(x = 1) = \sum_{k=1}^n k \]", r"P(x=1)=\sum_{k=1}^nk"),
        (
            "% \\[ a = b \\]\n\\iffalse \\[ c = d \\] \\fi \\verb|$$| \\$ \\[ e = f % = g\n \\]",
            "e=f",
        ),
        (
            r"\begin{verbatim} \[ a = b \] \end{verbatim} \[ c = d \] \end{document} \[ e = f \]",
            "c=d",
        ),
    ],
)
def test_displays_are_cut_into_links(review, text, expected):
    assert links(review(text)) == expected.split()


@pytest.mark.parametrize(
    ("definition", "use", "expected"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\[ \sq{x} = \sq y \]", "x^2=y^2"),
        (r"\newcommand\pw[2][2]{#2^#1}", r"\[ \pw{x} = \pw[3]{y} \]", "x^2=y^3"),
        (r"\def\eq#1\en{\begin{equation}#1\end{equation}}", r"\eq a = b \en", "a=b"),
        (r"\def\a{x} \let\b\a \def\a{y}", r"\[ \a = \b \]", "y=x"),
        (r"\DeclareMathOperator{\sgn}{sgn}", r"\[ \sgn x = 1 \]", r"\operatorname{sgn}x=1"),
        (
            r"\DeclarePairedDelimiter\av{\lvert}{\rvert}",
            r"\[ \av*{x} = y \]",
            r"\left\lvertx\right\rvert=y",
        ),
        (
            r"\newenvironment{eq}{\begin{equation}}{\end{equation}}",
            r"\begin{eq} a = b \end{eq}",
            "a=b",
        ),
        (r"\newif\iflong \longtrue", r"\iflong \[ a = b \] \else \[ c = d \] \fi", "a=b"),
        (r"\def\a{x} \begin{proof} \def\a{y} \end{proof}", r"\[ \a = 1 \]", "x=1"),
    ],
)
def test_macros_are_expanded(review, definition, use, expected):
    assert links(review(f"{definition}\n{use}")) == [expected]


def test_a_step_has_the_file_and_line_of_its_sign_and_its_label(review):
    part = "\n\\begin{align}\na \\label{one}\n&= b \\\\\n% c\n&\\is c \\label{two}\n\\end{align}"
    found = review(
        "\\usepackage{own}\n\\input{part}\n\\[ d = e \\]", part_tex=part, own_sty=r"\def\is{=}"
    )
    places = [(step.file.rpartition("/")[2], step.line, step.label) for step in found.steps]
    assert places == [("part.tex", 4, "one"), ("part.tex", 6, "two"), ("paper.tex", 3, None)]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- spinverify: let q = 1 - p --> <!-- spinverify: let r = q --> So $$ p + r = 1 $$",
        "# Title <!-- spinverify: let r = 1 - p -->\n$$ p + r = 1 $$",
        "<!-- spinverify:\nlet r = 1 - p\n-->\n$$ p + r = 1 $$",
        "<!-- spinverify: let r = 1 - p\n\n$$ p + r = 1 $$ <!-- a remark -->",
        "$$ <!-- spinverify: let r = 1 - p --> p + r = 1 $$",
        "% spinverify: let r = 1 - p\n$$ p + r = 1 $$",
    ],
)
def test_a_markdown_directive_may_stand_anywhere(review, text):
    (step,) = review(text, "paper.md").steps
    assert (step.status, step.line) == ("confirmed", text.count("\n") + 1)


def test_markdown_has_directives_but_no_formulas_in_code_or_prices(review):
    text = "# One\nIt costs $5, or 10% more.\n\n```\n$$ a = b $$\n```\n"
    text += "<!-- spinverify: let q = 1 - p -->\n$$\np + q = 1\n$$"
    (step,) = review(text, "paper.md").steps
    assert (step.line, step.status) == (9, "confirmed")


def test_an_indented_block_is_code_unless_it_is_in_a_list(review):
    found = review(
        "Code:\n\n    $$ a = b $$\n\n1.  Item\n\n    ```math\n    c = d\n    ```\n", "a.md"
    )
    assert [(step.left, step.line) for step in found.steps] == [("c", 8)]
    assert found.notes[0].endswith("a.md:3: this block was not read: its indent makes it code")


@pytest.mark.parametrize(
    "text",
    [
        "```{math}\n:label: sum\nx + 1 > x\n```",
        "> $$\n> x + 1\n> > x\n> $$",
        "Use ``$$`` to open one.\n\n$$ x + 1 > x $$",
        "$$ 50% $$\n\n$$ x + 1 > x $$",
        "~~$$ a = b $$~~ <pre>$$ a = b $$</pre>\n\n$$ x + 1 > x $$",
    ],
)
def test_markdown_has_the_displays_that_it_shows(review, text):
    (step,) = review(text, "a.md").steps
    assert (step.left, step.relation, step.right) == ("x + 1", ">", "x")


def test_nothing_outside_the_folder_is_read(review, tmp_path):
    (secret := tmp_path / "secret.tex").write_text(r"\[ a = b \]", encoding="utf-8")
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / "link.tex").symlink_to(secret)
    found = review(rf"\input{{../secret}} \input{{{secret}}} \include{{link}} \input{{absent}}")
    assert not found.steps
    assert [note.rpartition(": ")[2] for note in found.notes] == [
        *["it is outside the document's folder"] * 3,
        "it was not found",
    ]


@pytest.mark.parametrize(
    "text",
    [r"\def\a{\a} \a", r"\def\a#1{\a{#1#1}} \a x", r"\def\a{\a\a} \[ \a \]", r"\input{paper}"],
)
def test_endless_expansion_is_refused(review, text):
    with pytest.raises(verify.InputError, match=r"paper.tex:1: .*(without end|include itself)"):
        review(text)
