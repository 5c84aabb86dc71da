"""What the conditions in a text, in signs or in words, do to the steps beside them."""

import pytest

ROOT = r"\[ \sqrt{x^2 + x^4} = x \sqrt{1 + x^2} \]"  # true for x ≥ 0 only


@pytest.mark.parametrize(
    "text",
    [
        rf"For $x < 0$, {ROOT}",
        rf"For $x, y < 0$, {ROOT}",
        rf"Let $y > 0$ and $x < 0$. Then {ROOT}",
        rf"Let $x$ be negative. Then {ROOT}",
        rf"Case 2: $x < 0$. Then {ROOT}",
        rf"For $x$ negative, {ROOT}",
        rf"For a negative $x$ we have {ROOT}",
        rf"As $x \to -\infty$, {ROOT}",
        ROOT.replace(r"\]", r"\qquad (x < 0) \]"),
    ],
)
def test_a_step_that_fails_under_its_own_condition_is_suspect(review, text):
    (step,) = review(text).steps
    assert step.status == "suspect"
    assert "x < 0" in step.reason


@pytest.mark.parametrize(
    "text",
    [
        rf"If $x \ge 0$ there is nothing to prove. Otherwise {ROOT}",
        rf"Unless $x \ge 0$, {ROOT}",
        rf"Suppose that $x$ is not positive but arbitrary, as before. {ROOT}",
        rf"It moves in the negative $x$ direction, so {ROOT}",
        r"For $-N \le k \le N$ in the lattice, \[ e^{-|k|} = e^{-k} \]",
        r"Here $k$ need not be an integer. Then \[ \int_0^{2\pi} \cos kx\,dx = 0 \]",
        r"For $x \gg 1$, \[ \sqrt{(1 - x)^2} = 1 - x \]",
        r"If $n \equiv 1 \pmod 4$, \[ \int_0^{\pi/2} \cos nx\,dx = \frac1n \]",
        r"For bosons $n = 1/(e^x - 1)$. For fermions $n = 1/(e^x + 1)$, so \[ \frac1n = e^x - 1 \]",
        rf"Suppose $x < 0$. Then \[ u = 1 \] and so {ROOT}",
        rf"The density vanishes for $x < 0$, so {ROOT}",
        rf"{ROOT} with the opposite sign for $x < 0$.",
        r"For $x \ne 0$, \[ x + 1/x \ge 2 \]",
        r"For $n \in \{0, 1, \dots, N\}$, \[ \int_0^{2\pi} \cos nx\,dx = 0 \]",
        r"For $n \in \mathbb{N}_0$, \[ \int_0^{2\pi} \cos nx\,dx = 0 \]",
        r"For a real wave number $k > 0$, \[ \int_0^\pi \cos kx\,dx = 0 \]",
        r"For non-integer $\nu$, \[ \int_0^\pi \cos \nu x\,dx = 0 \]",
        r"\[ \frac{1 - (-1)^n}{n^2 \pi} = \frac{2}{n^2 \pi} \] when $n$ is odd.",
        r"Let $c_n = 1/n^2$ for odd $n$. Then \[ \sum_{n=1}^\infty c_n = \frac{\pi^2}{6} \]",
        r"On $[0, 1]$ let $f(x) = 3x^2$. Then \[ \int_0^2 f(x)\,dx = 8 \]",
        r"Take the density $f(x) = e^{-x}$. Then \[ \int_{-1}^1 f(x)\,dx = 1 - e^{-1} \]",
    ],
)
def test_a_step_is_unchecked_if_the_text_leaves_its_domain_in_doubt(review, text):
    assert review(text).steps[-1].status == "unchecked"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"\[ \sqrt{x^2 y^2} = xy \qquad (x, y < 0) \]", "for x < 0 and y < 0"),
        (r"Let $p$ and $q$ be positive integers. \[ \sin \pi(p + q) = 0 \]", "whole p, q"),
        (r"For $n \in \mathbb{Z}$, \[ \sin(x + 2\pi n) = \sin x \]", "whole n and real x"),
        (r"\frac{d}{dk} k^a = a k^{a - 1}", "a, k > 0"),
    ],
)
def test_a_confirmation_names_the_domain_that_the_text_gives(review, text, reason):
    (step,) = review(text).steps
    assert step.status == "confirmed"
    assert reason in step.reason


@pytest.mark.parametrize(
    "text",
    [
        r"For all $n \in \mathbb{Z}$, \[ n^3 \ge n \]",
        r"For $a, b \in \mathbb{R}$, \[ (a - b)^2 \le a^2 + b^2 \]",
        r"Let $x$ be a real number. Then \[ e^x \ge 1 + x + x^2/2 \]",
        r"For $x \leqslant 0$ we have \[ e^x \ge 1 + x + x^2/2 \]",
    ],
)
def test_an_inequality_is_suspect_if_it_fails_where_it_is_plainly_claimed(review, text):
    assert review(text).steps[0].status == "suspect"


def test_the_case_of_equality_is_no_definition(review):
    found = review(r"For $x > 0$, \[ \ln x \ge x - 1, \] with equality if and only if $x = 1$.")
    assert not found.counts["confirmed"]


def test_sinc_means_what_the_text_says(review):
    step = r"\[ \int_{-1/2}^{1/2} \cos(2\pi f t)\,dt = \operatorname{sinc}(%s) \]"
    own = r"Here $\operatorname{sinc}(x) = \frac{\sin \pi x}{\pi x}$. Then "
    assert all(review(text) for text in (step % "f", step % r"\pi f", own + step % "f"))
    assert not review(own + step % r"\pi f").counts["confirmed"]


def test_only_the_exponent_of_minus_one_becomes_whole(review):
    (step,) = review(r"\sin \pi(x - n) = -(-1)^n \sin \pi x").steps
    assert step.status == "suspect"


def test_a_condition_in_brackets_is_not_the_argument_of_a_word(review):
    assert not review(r"\text{Chance}(X > x) = e^{-x}").counts["suspect"]


def test_a_text_may_define_erf_in_its_own_way(review):
    own = r"Define \[ \operatorname{erf}(x) = \frac{1}{\sqrt\pi} \int_0^x e^{-t^2} dt \] Then "
    step = r"\[ \int_{-x}^x e^{-t^2} dt = %s\sqrt\pi \operatorname{erf}(x) \]"
    for factor in ("", "2"):
        assert {each.status for each in review(own + step % factor).steps} == {"unchecked"}


def test_the_integers_hold_zero_and_the_positive_numbers(review):
    (mode,) = review(r"For $n \in \mathbb{Z}$, \[ \int_0^{2\pi} \cos nx\,dx = 0 \]").steps
    assert "except at some whole values, such as n = 0" in mode.reason
    (total,) = review(r"For $n \in \mathbb{Z}$, \[ \sum_{k=1}^n k = n(n+1)/2 \]").steps
    assert total.status == "unchecked"


def test_a_decimal_may_separate_its_thousands(review):
    assert review(r"1000 \cdot 1.68289 = 1{,}682.89").counts["confirmed"] == 1


@pytest.mark.parametrize(
    "text",
    [
        r"For $n \ge 1$, \[ 2^n \ge n + 1 \]",
        r"For $0 \le a, b \le 1$, \[ a + b \le 1 + ab \]",
        r"For $|x|, |y| \le 1$, \[ x + y \le 1 + xy \]",
        r"For $x \in I$, \[ x^2 \le x \]",
        r"For $x \notin (-1, 1)$, \[ x^2 \ge |x| \]",
        r"For $n \ge N$, \[ 2^n \ge n^3 \]",
        r"\begin{align} x^2 &\le x, && 0 \le x \le 1, \\ x^3 &\ge x, && x \ge 1. \end{align}",
    ],
)
def test_a_true_inequality_is_not_suspect_outside_its_range(review, text):
    assert not review(text).counts["suspect"]


@pytest.mark.parametrize(
    "text",
    [
        r"For every real $\hat x$, \[ \sqrt{\hat x^2 + \hat x^4} = \hat x \sqrt{1 + \hat x^2} \]",
        rf"For real $x$ and positive $\sigma$, {ROOT}",
        rf"On $[-1, 1]$, {ROOT}",
        rf"For all real numbers, {ROOT}",
        r"For $j \ge 1/2$, \[ \int_0^\pi \cos jx\,dx = 0 \]",
        r"For every integer $n$, \[ e^{-|n|} = e^{-n} \]",
    ],
)
def test_no_narrower_domain_is_guessed_than_the_words_allow(review, text):
    assert not review(text).counts["confirmed"]


@pytest.mark.parametrize(
    "text",
    [
        rf"If $x > 0$ the claim is trivial; if not, {ROOT}",
        rf"Suppose $x > 0$. This case is done. In the other case, {ROOT}",
        rf"Let $T < T_c$ and $x = (T - T_c)/T_c$. Then {ROOT}",
        rf"Let $0 < p < 1$ and $x = \ln p$. Then {ROOT}",
        r"Let $p > 1/2$ and $q = 1 - p$. Then \[ \sqrt{(p - q)^2} = q - p \]",
        r"Let $p > 1/2$, $q = 1 - p$ and $r = p/q$. Then \[ \sum_{k=0}^\infty r^k = \frac1{1 - r} \]",
        rf"Let $x = -13.6$ be the energy. Then {ROOT}",
        rf"Let $x < 0$. Note \[ x^2 \ge 0. \] Go on. It is easy. Take roots. We are done. {ROOT}",
        r"For $x \gg 1$, \[ \sqrt{1 + x^2} = 1 + x^2/2 + O(x^4) \]",
    ],
)
def test_a_step_is_not_confirmed_for_the_opposite_case(review, text):
    step = review(text).steps[-1]
    assert step.status == "unchecked"
    assert "fault" not in step.reason


@pytest.mark.parametrize(
    "text",
    [
        rf"Let $T > T_c$ and $x = (T - T_c)/T_c$. Then {ROOT}",
        rf"Let $0 < p < 1$ and $x = 1 - p$. Then {ROOT}",
        r"For all $d \ge 1$, \[ 2^d \ge 2d \]",
    ],
)
def test_a_guessed_domain_stands_if_the_text_allows_it(review, text):
    assert review(text).steps[-1].status == "confirmed"


def test_a_condition_excuses_no_step_that_fails_without_it_too(review):
    text = r"The ranks for $i < j$ give \[ i(j + 1) - ij + j^2 = i + 2j^2 \]"
    assert review(text).suspects
