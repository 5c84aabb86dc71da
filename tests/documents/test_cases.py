"""Cases and conditions that are laid out beside a calculation, and are no part of it."""

import pytest


def align(body):
    return rf"With $c$ fixed. \begin{{align}} {body} \end{{align}}"


@pytest.mark.parametrize(
    "remark", ["&& a > 0", "&& (a > 0)", r"&\qquad& a > 0", "&& -1 < -a < 0", r"\qquad -1 < -a < 0"]
)
def test_a_condition_in_its_own_column_is_no_factor(review, remark):
    step = r"\int_0^\infty e^{-ax}\,dx &= \frac{1}{%s} "
    assert review(align(step % "a" + remark)).steps[0].status == "confirmed"
    assert review(align(step % "a^2" + remark)).steps[0].status == "suspect"


def test_a_term_in_its_own_column_stays_in_its_formula(review):
    (step,) = review(align("(x - 1)^2 &= x^2 + 1 && - 2x")).steps
    assert step.status == "confirmed"


@pytest.mark.parametrize(
    "body",
    [
        r"g(x) &= e^x/2 \quad \text{for } x < 0, \\ &= e^{-x}/2 \quad \text{elsewhere}",
        r"n &= \frac{1}{e^x + 1} && \text{(fermions)} \\ &= \frac{1}{e^x - 1} && \text{(bosons)}",
        r"S &= (x^2 + 1)/2x \quad \text{for } k = 1, \\ &= (x^2 - 1)/2x \quad \text{for } k = 2",
        r"T &= \frac{(a - b)^2}{a^2 + b^2} \tag{left} \\ &= \frac{(a + b)^2}{a^2 + b^2} \tag{right}",
        r"I &= \frac{2\pi}{1 - a^2} \\ \intertext{if $|a| < 1$, and} &= \frac{2\pi}{a^2 - 1}",
        r"x^2 + 2x &= x(x + 2) && +1 \\ x^2 + 2x + 1 &= (x + 1)^2",
        r"f(x) &= x(x + 2) \tag{$x > 0$} \\ &= x^2 - 2x \tag{$x \le 0$}",
        r"(a + b)^2 - 4ab &= a^2 + 2ab + b^2 & -4ab \\ &= a^2 - 2ab + b^2",
        r"u &= (x + 1)^2, \text{ hence } u - 2 = (x + 1)^2 - 2 \\ &= x^2 + 2x - 1",
        r"\int_0^\pi \cos mx \cos nx\,dx &= 0 && (m \ne n) \\ &= \frac\pi2 && (m = n)",
    ],
)
def test_cases_on_continued_lines_are_no_chain(review, body):
    assert not review(align(body)).counts["suspect"]


def test_a_line_with_a_reason_is_still_a_step(review):
    body = r"y &= (x + 1)^2 && \text{(definition)} \\ &= x^2 - 2x + 1 && \text{(expanding)}"
    assert review(align(body)).steps[1].status == "suspect"


@pytest.mark.parametrize(
    "text",
    [
        r"The eigenvalues are \[ x = a + \sqrt{b^2 + c^2}, \qquad x = a - \sqrt{b^2 + c^2} \]",
        r"The roots are \[ x = \frac{1 + \sqrt5}{2} \] and \[ x = \frac{1 - \sqrt5}{2} \]",
        r"Let \[ E = \frac{p^2}{2m}. \] Doubling the mass, we get \[ E = \frac{p^2}{4m} \]",
        r"A cylinder has \[ I = \frac12 MR^2. \] Take a sphere. Then \[ I = \frac25 MR^2 \]",
        r"\item \[ y = \frac{x^2 + 1}{x + 3} \] \item \[ y = \frac{x^2 - 1}{x + 3} \]",
        r"Let $f(x) = x^2 + x$. Next, $f$ is $x^2 - x$, so \[ f'(x) = 2x - 1 \]",
    ],
)
def test_a_second_formula_for_a_symbol_is_not_suspect(review, text):
    assert not review(text).counts["suspect"]


def test_a_slip_in_rewriting_a_result_is_suspect(review):
    text = r"Let \[ E = \frac{(p + q)^2}{2m}. \] Hence \[ E = \frac{p^2 + 2pq + q^2}{4m} \]"
    assert review(text).steps[1].status == "suspect"


def test_a_display_goes_on_from_the_formula_and_not_from_its_remark(review):
    found = review(r"\[ (x + 1)^2 = x^2 + 2x + 1, \quad x > 0 \] \[ = x(x + 2) + 1 \]")
    assert found.steps[-1].left == "x^2 + 2x + 1"


@pytest.mark.parametrize(
    "display",
    [
        align(
            r"u &= (a+b)^2 & v &= (a-b)^2 \\ &= a^2+2ab & &= a^2-2ab \\ &\quad +b^2 & &\quad +b^2"
        ),
        align(r"A &= (x+1)^2 &&= x^2+2x+1 \\ B &= (x+2)^2 &&= x^2+4x+4"),
        r"\[ \begin{array}{ll} (x+1)^2 = x^2+2x+1 & (x-1)^2 = x^2-2x+1 \end{array} \]",
        r"\[ \begin{array}{rclrcl} u &=& (a+b)^2 & v &=& (a-b)^2 \\"
        r" &=& a^2+2ab+b^2 & &=& a^2-2ab+b^2 \end{array} \]",
        r"\[ \begin{aligned} u &= (a+b)^2 \\ &= a^2+2ab+b^2, \end{aligned} \quad\text{and}\quad"
        r" \begin{aligned} v &= (a-b)^2 \\ &= a^2-2ab+b^2 \end{aligned} \]",
    ],
)
def test_calculations_side_by_side_are_kept_apart(review, display):
    counts = review(display).counts
    assert (counts["confirmed"], counts["suspect"]) == (2, 0)


def test_a_coefficient_before_a_bracket_is_no_bessel_function(review):
    step = r"\[ I_0 (1 - e^{-t}) = I_0 (e^{-t} - 1) \]"
    assert not review(step).counts["confirmed"]
    assert review(f"The Bessel function is even: {step}").counts["confirmed"]


def test_each_case_is_judged_on_its_own_range(review):
    cases = r"|x| &= x && \text{for } x \ge 0 \\ &= %s && \text{for } x \le 0"
    first, second = review(align(cases % "-x")).steps
    assert (first.reason, second.left, second.reason) == (
        "proved for x ≥ 0",
        "|x|",
        "proved for x ≤ 0",
    )
    assert review(align(cases % "x^2")).steps[1].status == "unchecked"


@pytest.mark.parametrize(
    "body",
    [
        r"\sqrt{x^2} &= x && \text{if } x > 0 \\ &= x && \text{otherwise}",
        r"\sqrt{x^2} &= x && \text{if } x > 0 \\ \sqrt{x^2} &= x && \text{otherwise}",
        r"(x + a)^2 &= x^2 && \text{for } a = 0 \\ &= x^2 && \text{for } a \ne 0",
        r"(x + a)^2 &= x^2 && \text{for } a = 0 \\ &= x^2 && \text{for } a = 1",
        r"\sqrt{x^2} &= x && \text{if } x > 0 \\ \sqrt{x^2} &= x && \text{for negative } x",
        r"\sqrt{x^2} &= x && \text{if } x > 0 \\ &= x && \text{o.w.}",
        r"(x + a)^2 &= x^2 && \text{for } a = 0 \\ (x + a)^2 &= x^2 && \text{for } a \ne 0",
    ],
)
def test_a_case_is_not_confirmed_on_the_range_of_another(review, body):
    first, second = (step for step in review(align(body)).steps if "x" in step.left)
    assert (first.status, second.status) == ("confirmed", "unchecked")
