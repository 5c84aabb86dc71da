"""Which steps are confirmed, which are suspect, and which must be left alone."""

import pytest

import verify
from helpers import slow

# A step that holds; and a slip in its right side, as the text to replace and its replacement.
SLIPS = [
    (r"(a + b)^2 = a^2 + 2ab + b^2", "+ 2", "- 2"),
    (r"\int_0^\infty x e^{-\lambda x}\,dx = \frac{1}{\lambda^2}", "^2", "^3"),
    (r"\sum_{k=0}^{\infty} q^k = \frac{1}{1 - q}", "- q", "+ q"),
    (r"\sum_{k=1}^n k = \frac{n(n+1)}{2}", "n+1", "n-1"),
    (r"\ln \frac{a}{b^2} = \ln a - 2 \ln b", "- 2", "- 3"),
    (r"\int x e^{x}\,dx = (x - 1) e^x + C", "x - 1", "x + 1"),
    (r"\frac{d}{dx} \ln f(x)^2 = \frac{2 f'(x)}{f(x)}", "{2 f", "{3 f"),
    (r"\mathbb{E}[(X - a)^2] = \mathbb{E}[X^2] - 2a\,\mathbb{E}[X] + a^2", "+ a", "- a"),
    (r"\operatorname{Var}(aX + b) = a^2 \operatorname{Var}(X)", "a^2", "a^3"),
    (r"\sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 - 2c \sum_{i=1}^n x_i + n c^2", "+ n", "- n"),
    (
        r"\int_A (f(x) + g(x))^2 dx = \int_A f(x)^2 + g(x)^2 dx + 2 \int_A f(x) g(x) dx",
        "+ 2",
        "+ 3",
    ),
    (r"\sin x = x - \frac{x^3}{6} + O(x^5)", "{6}", "{5}"),
    (r"\left(1 + \frac1n\right)^n = e - \frac{e}{2n} + O(n^{-2})", "e -", "e +"),
    (r"\operatorname{erf}(1/\sqrt{2}) \approx 0.6827", "0.6827", "0.6927"),
    (r"\int_0^\infty e^{(t - \lambda) x} dx = \frac{1}{\lambda - t}", "- t}", "+ t}"),
    (r"\lim_{x \downarrow 0} \frac{1 - \cos x}{x^2} = \frac{1}{2}", "2", "3"),
    (r"\frac{e^{-x/2}}{1 - e^{-x}} = \frac{1}{2\sinh(\frac{x}{2})}", r"\frac{x}{2}", "x"),
    (r"\frac{\cosh 2K - 1}{\cosh 2K + 1} = \tanh^2 K", "^2", ""),
    (r"\frac{a}{a - t} = a (a - t)^{-1}", "{-1}", "{1}"),
    (r"\sum_{j=0}^{n-1} q^{2j} = \frac{1 - q^{2n}}{1 - q^2}", "{2n}", "{n}"),
    (r"D a + (1 - D) b = b + D (a - b)", "- b", "+ b"),
    (r"\frac{\ln 2}{0.2} = 3.47", "3.47", "3.74"),
    (r"\sqrt{\pi} = \int_{-\infty}^{\infty} e^{-x^2} dx", "-\\infty", "\\infty"),
    (r"\sin(2\pi x) = 2 \sin(\pi x) \cos(\pi x)", "2 ", ""),
    (r"1.96 \cdot 0.5 = 0.98", "0.98", "9.8"),
    (r"(x \pm y)^2 = x^2 \pm 2xy + y^2", "2xy", "3xy"),
]


@pytest.mark.parametrize(("step", "old", "new"), SLIPS, ids=[slip[0] for slip in SLIPS])
def test_a_step_is_confirmed_and_its_slip_is_repaired(review, step, old, new):
    (right,) = review(step).steps
    assert right.status == "confirmed", right.reason
    (wrong,) = review(step.replace(right.right, right.right.replace(old, new, 1))).steps
    assert wrong.status == "suspect", wrong.reason
    assert review(wrong.repair).counts["confirmed"] == 1
    assert wrong.witness.left != wrong.witness.right


@pytest.mark.parametrize(
    "text",
    [
        r"m = \tanh(\beta m)",
        r"x^2 - 3x + 2 = 0",
        r"2x + 3 = x + 5",
        r"f(x + y) = f(x) + f(y)",
        r"\mathbb{E}[XY] = \mathbb{E}[X]\,\mathbb{E}[Y]",
        r"s = \frac{x - \mu}{\sigma}",
        r"(a + b)^2 = a^2 + b^2 \pmod 2",
        r"\Delta(fg) = f \Delta g + g \Delta f",
        r"|x| \le 1",
        r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}",
        r"T(n) > 0",
        r"X \sim \mathcal{N}(0, 1)",
        r"We solve \[ x^2 + x = 2x^2 \] for $x$.",
        r"\[ 3(x + 1) = 2x + 3 \] so \[ x = 0 \]",
        r"Let $s \in \{0, 1\}$. Then \[ s^2 + s = 2s \]",
        r"Let \[ f(x) = \frac{1 + x + x^2}{1 - x} \] Now consider \[ f(x) = \frac{1 + x + x^2}{1 + x} \]",
        r"Since $F(0) = 1$, \[ |F^2(0)| \le h^{-2} \|F\| \]",
        r"In binary, \[ 101 + 11 = 1000 \]",
        r"Regularising, \[ \sum_{n=1}^\infty n = -\frac1{12} \]",
        r"\[ P(A) = \frac16 + \frac16 \] For the second die, \[ P(A) = \frac16 - \frac16 \]",
        r"One is \[ s^2 = \frac1n \sum_i (x_i - m)^2 \] and one \[ s^2 = \frac1{n-1} \sum_i (x_i - m)^2 \]",
        r"\frac14 = 25 \text{\%}",
        r"0.5 \cdot 4000 = 2 \text{ kJ}",
        r"A common mistake is to write \[ \frac{d}{dx} \sin 2x = \cos 2x \]",
        r"Cases: \[ \nu = \frac12 \] \[ \nu = \frac52 \]",
        r"\max(x - 1000, 0) + x = \min(x, 1000)",
        r"Dropping constants, \[ \ell = \log \frac{e^{-x^2/2s^2}}{\sqrt{2\pi} s}"
        r"= -\log s - \frac{x^2}{2s^2} \]",
        r"\operatorname{Var}(Z) = 0.3 - 0.4^2",
        r"For all $r > 0$, \[ \sum_{k=0}^\infty r^k = \frac{1}{1 - r} \]",
        slow(r"\sum_{k=0}^{10} \binom{n}{k} = 2^n"),
        r"To first order, \[ (1 + x)^2 = 1 + 2x \]",
        r"For $N \gg 1$, \[ \frac{3N - 1}{2} \ln(2mE) + N \ln V = \frac{3N}{2} \ln(2mE) + N \ln V \]",
        r"They are independent, so \[ \operatorname{Var}(X - Y) = \operatorname{Var}(X + Y) \]",
        r"-(x - m)^2/2 + \text{const} = xm - m^2/2 + \text{const}",
        r"(a - b)^2 + \cancel{2(a - b)(b - y)} + (b - y)^2 = (a - b)^2 + (b - y)^2",
        r"\mathbb{E}[XY] = X\,\mathbb{E}[Y]",
        r"(X'X)^{-1} X'y = X^{-1} y",
        r"For $x, y \in \mathbb{R}^d$, \[ |x \cdot y| = |x| |y| \]",
        r"Let $f(x) = 3x^2$ for $0 < x < 1$. Then \[ \int_{1/2}^2 f(x) dx = \frac78 \]",
        r"\pi (1 - \pi) \ge 0",
        r"For a projection, \[ (1 - P)^2 = 1 - P \]",
        r"\sum_{k=0}^\infty (20 p)^k = \frac{1}{1 - 20 p}",
        r"\frac{1.96^2 \times 0.25}{0.03^2} \approx 1100",
        r"Over $\mathbb F_2$ it factors as \[ x^3 + 1 = (x + 1)(x^2 + x + 1) \]",
        r"Absorbing constants, \[ 2C\sqrt n + C\sqrt n = C\sqrt n \]",
        r"(1 + O(1/n))^n = 1 + O(1/n)",
        r"\frac{x + O(x^2)}{x} = 1 + O(x^2)",
        r"\frac13 = 0.4",
        r"0.3 + 0.45 + 0.35 = 1",
        r"\frac{1}{\sqrt{2\pi}} \approx 0.3",
        r"\log\cosh t \le t^2/4",
        r"\frac{-4 \pm \sqrt{12}}{-2} = 2 \pm \sqrt{3}",
        r"As $m \to 0$, \[ \log\cosh m \sim m^2 \]",
        r"With $\beta = 1/T$, \[ \partial_\beta (T \log \beta) = T^2 (1 - \log\beta) \]",
        r"\int_0^t W_s\,dW_s = t^2/2",
        r"\int_\Omega f\,d\mu = \int_\Omega f\,d\nu",
        r"\int \cos^2 x\,dx = \pi",
        r"For $z \in \mathbb{C}$, \[ |z|^2 = z^2 \]",
        r"The Pauli matrices obey \[ \sigma_x \sigma_y = \sigma_y \sigma_x \]",
        r"d(uv) = u\,dv",
        r"Let $f(x) = 2x$ on $[0, 1]$, and zero elsewhere. \[ \int_0^2 f(x)\,dx = 1 \]",
        r"Let $P(X = k) = 2^{-k}$ for $k \ge 1$. \[ \sum_{k=0}^\infty P(X = k) = 2 \]",
        r"Let $p(k) = k/10$ for $k \in \{1, 2, 3, 4\}$. \[ p(4) + p(5) = \frac{9}{10} \]",
        r"Let $f(x, y) = 4xy$ for $0 \le x, y \le 1$. \[ \int_0^1 \int_0^2 f(x, y)\,dx\,dy = 4 \]",
        r"Let $p(k) = k/10$ for $k = 1, 2, 3, 4$. Then \[ \sum_{k=3}^5 p(k) = \frac{12}{10} \]",
        r"Let $f(x) = \frac34 (1 - x^2)$ for $|x| \le 1$. Then \[ \int_0^2 f(x)\,dx = \frac12 \]",
        r"Let $f(x) = 3x^2$ for $0 \le x \le 1$. Then \[ \int_0^2 f(x)\,dx = 8 \]",
        r"Let $F(x) = 1 - e^{-x}$ for $x \ge 0$. Then \[ F(1) - F(-1) = 1 - e^{-1} \]",
        r"Let $f(x) = e^{-x}$ for $x \ge 0$. Then \[ \int_0^\infty x f(x - 1)\,dx = 2 \]",
        r"For large $x$ it decays. Near the origin, \[ \frac{x}{1 + x^3} \sim x \]",
        r"\frac{1}{n^2} + O(n^{-3}) = \frac{1}{n^2} (1 + O(n^{-3}))",
        r"For not too large $x$, \[ e^x = 1 + x + O(x^2) \]",
        r"Let $f(x) = 2x$ for $0 < x < 1$. Then \[ \int_{1/2}^2 f(x)\,dx = \frac34 \]",
        r"As $x \to 0$, \[ \ln(1 - x) \approx -(x - x^2/2) \]",
        r"Logarithms are to base 2, and $\ln$ is the natural logarithm. \[ \log e = 1 \]",
        r"\frac{m(m + 1)}{2} = O(m^2)",
        r"\int e^{-x^2}\,dx = \frac{\sqrt\pi}{2}",
        r"\sum_{k=1}^n \frac1k = \ln n + \gamma + O(1/n)",
        r"All logarithms are base 2. Then \[ \frac{d}{dP} \log(1 + P) = \frac{1}{1 + P} \]",
        r"For $A, B \in \mathbb{R}^{n \times n}$, \[ (A + B)(A - B) = A^2 - B^2 \]",
        r"For $z, w \in \mathbb{C}$, \[ \log(zw) = \log z + \log w \]",
        r"For $\operatorname{Im} z > 0$, \[ \frac{1}{|x - z|^2} = \frac{1}{(x - z)^2} \]",
        r"As $x \to 0$, \[ \cos x \approx 1 + x^2/2 \]",
        r"As $n \to \infty$, \[ n! \approx \sqrt{2\pi n} (n/e)^n (1 - \frac{1}{12 n}) \]",
        r"\frac{0.1 \cdot 0.5}{0.1234} = \frac{0.05}{0.1243}",
        r"\frac{1}{200} = 0.005\%",
        r"\ln xy = y \ln x",
        r"Let $z = x + iy$. Then \[ |z|^2 = z^2 \]",
        r"\ln(e^{2\pi i}) = 2\pi i",
        r"Let $A$ be a matrix. Then \[ |2A| = 2|A| \]",
        r"For vectors, \[ u \times v = v \times u \]",
        r"Since $[A, B] \ne 0$, \[ (A + B)^2 = A^2 + 2AB + B^2 \]",
        r"\int_{x=0}^1 \int_{y=0}^2 x y^2\,dx\,dy = \frac23",
        r"\frac{\partial}{\partial x} \frac{x}{r} = \frac1r - \frac{x^2}{r^3}",
        r"\left[\frac{100}{3}\right] = 33",
        r"o_p(1) - o_p(1) = 0",
        r"O(n) - O(n) = 0",
        r"100 \times 1.63 = 162.89",
        r"For odd $n$, \[ \int_0^\pi \sin(nx)\,dx = \frac{2}{n} \]",
        r"\frac{0.3}{0.7} = \frac{0.2}{0.3}",
        r"\arctan(3/4) = 36.87",
        r"\frac{d}{d\theta} \mathbb{E}_\theta[X - \theta] = -1",
        r"\sum_{k=1}^\infty \frac1k < \sum_{k=1}^\infty \frac2k",
        r"\sqrt{(a + b + c - d)^2} = a + b + c - d",
        r"\sqrt{1 - 4p(1 - p)} = 1 - 2p",
        r"\lim_{T \to 0} \tanh \frac1T = 1",
        r"\frac{(x + 1)^2}{2} + C = \frac{x^2}{2} + x + C",
        r"\[ y = \frac{x}{\sqrt{1 + x} + 1} = \frac x2 - \frac{x^2}8 \] to second order.",
        r"\[ s = (x + y)(x^2 - xy + y^2) - 3xy = x^2 + y^2 - 4xy \] because $x + y = 1$.",
        r"\int_0^1 |x - 1.05a| dx = \frac12 - 1.05 a + 1.1025a^2",
        slow(
            r"\sum_{i=1}^n (x_i - \bar x)^2 + 2(\bar x - \mu) \sum_{i=1}^n (x_i - \bar x)"
            r" + n (\bar x - \mu)^2 = \sum_{i=1}^n (x_i - \bar x)^2 + n (\bar x - \mu)^2"
        ),
    ],
)
def test_what_is_no_identity_is_unchecked(review, text):
    assert {step.status for step in review(text).steps} == {"unchecked"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"\sqrt{x^2} = x", "for x > 0"),
        (r"(A + B)^2 = A^2 + 2AB + B^2", "for real A, B"),
        (r"\ln xy = \ln x + \ln y", "for x, y > 0"),
        (r"\ln(-x) + \ln(-y) = \ln(xy)", "wherever both sides have values"),
        (r"Let $f(x) = 2x$ on $[0, 1]$. \[ \int_0^1 f(x)\,dx = 1 \]", "within the stated ranges"),
        (r"Let $f(x) = x^3$ for $0 < x < 1$. \[ f'(x) = 3x^2 \]", "for 0 < x < 1"),
        (r"\sum_{k=0}^\infty q^k = (1 - q)^{-1}", "0 < q < 1"),
        (r"\sin x/2 = \sqrt{(1 - \cos x)/2}", "another reading"),
        (r"For large $m$, \[ m (m + 1) = O(m^2) \]", "as m -> inf"),
        (r"For fixed $N$, \[ (1 + x)^N = 1 + Nx + O(N^2 x^2) \]", "as x -> 0"),
        (r"With logarithms to base 3, \[ \log 9 = 2 \]", "base 3"),
        (r"We write $\log = \log_2$. Then \[ \log 4 \le 2 \]", "base 2"),
        (r"For $|s| < 1$, \[ \sum_{k=0}^\infty s^k = \frac{1}{1 - s} \]", "abs(s) < 1"),
        (r"\frac12 \ln\frac{1 + m}{1 - m} = \operatorname{artanh} m", "0 < m < 1"),
        (r"\log 8 = 3", "base 2"),
        (
            r"Logarithms are to base $2$. Let $f(x) = x \log x$. \[ f'(x) = \log x + \frac{1}{\ln 2} \]",
            "base 2",
        ),
        (r"\[ 2^n = 1 + n \ln 2 + O(n^2) \]", "as n -> 0"),
        (r"\int_{-1}^1 \cos^2\theta\,d(\cos\theta) = \frac23", "proved"),
        (r"\int_0^R \int_0^{2\pi} r\,dr\,d\theta = \pi R^2", "left to right"),
        (r"As $x \to 0$, \[ \cos x \approx 1 - x^2/2 \]", "as x -> 0"),
        (r"\int dx\, e^{-a x^2/2} = \sqrt{2\pi/a}", "range: the whole line"),
        (r"\int x \lambda e^{-\lambda x}\,dx = \frac{1}{\lambda}", "range: 0 to ∞"),
        (r"\frac{\partial}{\partial T}(T \log Z) = \log Z", "with Z constant"),
        (r"\int_0^1 f g\,dx = f \int_0^1 g\,dx", "with f, g constant"),
        (r"For an integer $r$, \[ \sin(\pi r) + r = r \]", "whole r"),
        (r"Let $q = 1 - p$. Then \[ p - p^2 = pq \]", "given line 1"),
        (r"\[ pq + q^2 = 1 - p \] where $q = 1 - p$.", "given line 1"),
        (r"Let $f(x) = x^3$. Then \[ f'(2t) = 12 t^2 \]", "given line 1"),
        (r"e^x \ge 1 + x", "proved"),
        (r"For $a \ge 0$, \[ \int_0^\infty a e^{-a x} dx = 1 \]", "proved for a > 0"),
        (r"\sum_{k=0}^{n-1} \cos\frac{2\pi k}{n} = 0", "such as n = 1"),
        (r"\int_0^\pi \cos x \cos 10x \cos nx\,dx = 0", "such as n = 9, 11"),
        (r"\sqrt{x^2 - 10x + 25} = 5 - x", "0 < x < 1"),
        (r"\int_0^5 |x - a|\,dx = a^2 - 5a + \frac{25}{2}", "0 < a < 1"),
        (r"\int_0^\pi \sin(mx) \sin(nx)\,dx = 0", "except at some whole values"),
        (r"\sqrt{2 - 2\cos t} = 2 \sin(t/2)", "0 < t < 1"),
        (r"\frac12 + \frac23 = 1.1\overline{6}", "proved"),
        (r"Let $x > 9$. Then \[ |x - 9| = x - 9 \]", "x > 9"),
        (r"\frac{d}{dx} \ln 2\cosh x = \tanh x", "proved"),
        (r"\frac{\partial}{\partial \sigma^2} \ln \sigma = \frac{1}{2\sigma^2}", "proved"),
        (r"\frac{d}{dx}(uv) = u \frac{dv}{dx}", "with u constant"),
        (r"\mathbb{E}[aX] = a\,\mathbb{E}[X]", "with a constant"),
        (r"\prod_{i=1}^n |x_i| = \prod_{i=1}^n x_i", "for positive factors"),
        (r"\int_0^1 x u\,dx = \frac{u}{2}", "with u constant"),
        ("% spinverify: let Z ~ normal(0, 1)\n\\[ E[Z X] = 0 \\]", "with X constant"),
        (r"\sum_{k=1}^{n/2} (2k - 1) = \frac{n^2}{4}", "n/2 whole"),
        (r"\frac13 + \frac14 = 0.333 + 0.25", "to the digits shown"),
        (r"\frac23 = 0.66", "to the digits shown"),
        (r"x + x^2 + O(x^3) = x (1 + x) + O(x^3)", "proved"),
        (r"0.4737 = 47.4\%", "to the digits shown"),
        (r"\frac{45}{60} \times 100 = 75\%", "another reading"),
        (r"n! \sim \sqrt{2\pi n} (n/e)^n", "as n -> inf"),
    ],
)
def test_a_confirmation_says_what_it_rests_on(review, text, reason):
    (step,) = review(text).steps
    assert step.status == "confirmed"
    assert reason in step.reason


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_{k=0}^n \binom{k}{7} p_k = \sum_{k=0}^n \binom{k}{8} p_k",
        r"\int_0^\infty f(x) \sqrt{x^2 - 20x + 100}\,dx = \int_0^\infty f(x)(10 - x)\,dx",
        r"1000 (1.005)^{12} = 1066.18",
        r"1.2^{10} = 1.1^{10} \times 1.5",
        r"2(1.5x + 1.0) = 2.9x + 2.0",
        r"I(X; Y, Z) - I(X, Y; Z) = 0",
        r"\int x^2 dx = \int u^2 du",
        r"Let $f(x) = 2x$ for $0 \le x \le 1$ and $f(x) = 0$ otherwise. \[ \int_0^1 f(x)\,dx = 0 \]",
        r"E[\log \langle e^{-V} \rangle] = \log E[\langle e^{-V} \rangle]",
        r"For $\rho \in (-1, 1)$, \[ \sqrt{\rho^2 (1 - \rho^2)} = \rho \sqrt{1 - \rho^2} \]",
        r"Let $a > 0$. Put $f(x) = e^{a - x}$, $x > a$. \[ \int_0^\infty x f(x) dx = e^a \]",
        r"Let $f = 2x$, $0 \le x \le 1$. Then \[ \int_0^2 f\,dx = 4 \]",
        r"Let $0 < x < 1$. Put $f(x) = 2x$. Then \[ \int_0^2 f(x)\,dx = 4 \]",
        r"Let $f(x) = 2x$ on $[0, 1]$. Then \[ y = 1 \] and \[ \int_0^2 f(x)\,dx = 4 \]",
        r"Let $f(x) = x^2$. Now let $f(x) = x^3$. Then \[ f'(x) = 2x \]",
        r"For $n = 0, 1, \dots$ \[ \sum_{k=0}^n (-1)^k \binom{n}{k} = 0 \]",
        r"For $0 \le x \le 1$, \[ \lim_{n \to \infty} x^n = 0 \]",
    ],
)
def test_a_false_step_that_nearly_holds_is_not_confirmed(review, text):
    assert not review(text).counts["confirmed"]


@pytest.mark.parametrize(
    "text",
    [
        r"t = \frac{5.3 - 5.0}{0.9/\sqrt{30}} = \frac{0.3}{0.16} = 1.83",
        r"m = 2 \times 0.511(2) = 1.022(4)",
        r"T = a + o_p(1) + o_p(1) = a + o_p(1)",
        r"T = 2 n^2 + 3\,\Theta(n) = 2n^2 + \Theta(n)",
        r"Let $Z \sim N(0, 1)$. Then \[ v = E[(\mu + \sigma Z)^2] = E[(\mu - \sigma Z)^2] \]",
    ],
)
def test_a_true_chain_in_loose_notation_is_not_suspect(review, text):
    assert not review(text).counts["suspect"]


def test_a_lost_factor_of_the_chain_rule_is_suspect(review):
    (step,) = review(r"\frac{d}{dt} \cos \omega t = -\sin \omega t").steps
    assert step.status == "suspect"
    assert not step.repairs[0]


def test_a_quoted_display_in_markdown_loses_its_quotation_marks(tmp_path):
    (tmp_path / "a.md").write_text("> $$\\frac12 + \\frac13 = \\frac36\n> + \\frac26$$\n")
    assert [step.status for step in verify.review(tmp_path / "a.md").steps] == ["confirmed"]


def test_a_step_cites_the_line_of_the_formula_that_it_uses(review):
    chain = "\\begin{align} f(x) &= (x - 1)^2 \\\\\n &= x^2 + 2x + 1 \\end{align}\n"
    assert "given line 2" in review(chain + r"\[ f'(x) = 2(x + 1) \]").steps[-1].reason


def test_a_remainder_is_repaired_without_being_emptied(review):
    (step,) = review(r"As $x \to 0$, \[ \cos x = 1 - \frac{x^2}{2} + o(x^4) \]").steps
    assert step.repair.endswith(("o(x^3)", "o(x^2)", "O(x^4)"))


def test_a_slip_is_repaired_in_the_formula_that_holds_it(review):
    first, second = review(r"(x + 1)^2 - 1 = x^2 + 3x = x(x + 2)").steps
    assert (first.repair, second.repair) == ("(x + 1)^2 - 1 = x^2 + 2x", "x^2 + 2x = x(x + 2)")


@pytest.mark.parametrize(
    ("step", "repair"),
    [
        (r"\frac{20}{4.9} = 4.8", "4.1"),
        ("0.5^{10} = 0.002", "0.001"),
        (r"0.1 \cdot 0.1 = 10^{-3}", "10^{-2}"),
    ],
)
def test_a_repaired_number_is_rounded_to_the_nearest(review, step, repair):
    assert review(step).steps[0].repair.endswith(f"= {repair}")


def test_a_calculation_that_fails_is_suspect_even_without_a_repair(review):
    _, step = review(r"y = (x + 1)^3 = x^3 + 1").steps
    assert (step.status, step.repair) == ("suspect", None)


def test_a_wrong_integral_is_suspect_even_without_a_repair(review):
    (step,) = review(r"\int_0^\infty \frac{dx}{a^2 + x^2} = \ln(1 + a) + a^3").steps
    assert (step.status, step.repair) == ("suspect", None)


@pytest.mark.parametrize("slope", [r"\frac{d^2}{dx}", r"\frac{\partial}{\partial x^2}"])
def test_a_derivative_with_two_orders_is_repaired(review, slope):
    (step,) = review(rf"{slope} \sin x = -\sin x").steps
    assert step.status == "suspect"
    assert step.repair.count("^2") == 2


def test_an_expansion_is_repaired_in_its_terms_before_its_remainder(review):
    (step,) = review(r"\frac{e^x - 1}{x} = 1 + x + O(x^2)").steps
    assert step.repair == r"\frac{e^x - 1}{x} = 1 + \frac{x}{2} + O(x^2)"
    assert "order x" in step.witness.left


def test_a_factor_that_is_put_below_a_slash_has_brackets(review):
    (step,) = review(r"\frac{d}{dx} e^{-x^2/(2s)} = -\frac{x}{s} e^{-x^2/2}").steps
    assert step.repair.endswith("e^{-x^2/(s 2)}")


def test_a_percentage_is_repaired_by_rounding(review):
    assert review(r"\frac{2}{3} = 66.8\%").steps[0].repair == r"\frac{2}{3} = 66.7\%"


def test_a_repair_holds_on_all_of_its_domain(review):
    (step,) = review(r"Expanding, \[ \sqrt{(a - b)^2 + 4ab} = a - b \]").steps
    assert step.repair in (None, r"\sqrt{(a - b)^2 + 4ab} = a + b")


def test_no_repair_empties_a_range(review):
    _, step = review(r"I = \int_1^2 \frac{dx}{x} = 0").steps
    assert (step.status, step.repair) == ("suspect", None)


def test_a_witness_meets_a_condition_that_follows_a_definition(review):
    (step,) = review(r"With $r = a/b < 1$, \[ (a + b)^2 = a^2 + 3ab + b^2 \]").steps
    assert float(step.witness.at["a"]) / float(step.witness.at["b"]) < 1


def test_words_do_not_excuse_a_wrong_integral(review):
    (step,) = review(r"If $X$ is uniform, \[ \int_0^1 x^2 dx = \frac12 \]").steps
    assert step.status == "suspect"


def test_a_definition_ends_with_its_proof_or_section(review):
    use = r"\[ p + q = 1 \]"
    proof = rf"\begin{{proof}} $q = 1 - p$ {use} \end{{proof}}"
    found = review(rf"\section{{A}} {proof} {use}. Put $q = 1 - p$. {use} \section{{B}} {use}")
    assert [step.status for step in found.steps] == ["confirmed", "unchecked"] * 2


@pytest.mark.parametrize(
    ("directive", "step", "before", "after"),
    [
        ("assume x < 0", r"\sqrt{x^2} + 1 = x + 1", "confirmed", "suspect"),
        ("assume 0 < x < 5", r"x^2 \le 2x", "unchecked", "suspect"),
        ("let s = 1 - t^2", r"s + t^2 = 1", "unchecked", "confirmed"),
        (r"let P_{ij}^{(1)} = 2u", r"\frac12 P_{ij}^{(1)} = u", "unchecked", "confirmed"),
        ("let g(x) = x^2", r"g(2y) = 4y^2", "unchecked", "confirmed"),
        ("let Z ~ normal(0, 1)", r"\mathbb{E}[Z^4] = 2", "unchecked", "suspect"),
        ("noise sech", r"G = \frac{\pi^4}{4}", "unchecked", "suspect"),
        (
            "field any",
            r"\mathbb{E}[\operatorname{sech}^2 h] = 1/\theta_c",
            "unchecked",
            "confirmed",
        ),
        ("integer r", r"r^2 \ge r", "unchecked", "confirmed"),
        ("skip", r"2 + 2 = 5", "suspect", "unchecked"),
    ],
)
def test_a_directive_steers_it(review, directive, step, before, after):
    assert review(step).steps[0].status == before
    assert review(f"% spinverify: {directive}\n\\[ {step} \\]").steps[0].status == after


def test_a_bad_directive_is_an_error_with_its_place(review):
    with pytest.raises(verify.InputError, match=r"paper.tex:2: a directive must be"):
        review("$x$\n% spinverify: asume x > 0")


def test_a_small_repair_of_a_long_step_outweighs_words_that_pose_an_equation(review):
    lead = r"Let \[ f(x) = (x - a)^2 e^{-x} \] The condition at a critical point is on "
    step = r"\[ f'(x) = (x - a)(2 - x + a) e^{-x} \]"
    assert review(lead + step).steps[-1].status == "confirmed"
    assert review(lead + step.replace("(2 -", "(3 -")).steps[-1].status == "suspect"


def test_a_second_case_of_a_symbol_is_no_slip(review):
    bosons = r"For bosons \[ n(E) = \frac{1}{e^{b E} - 1} \]"
    second = r"\[ n(E) = \frac{e^{-b E}}{1 + e^{-b E}} \]"
    assert not review(f"{bosons} Fermions obey {second}").suspects
    assert review(f"{bosons} This can be written {second}").suspects
