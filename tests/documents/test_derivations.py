"""Steps whose meaning comes from the lines and words around them."""

import math

import pytest

QUANTILE = r"""%s \begin{align} p &= 1 - e^{-a x} \\
e^{-a x} &= 1 - p \\
-a x &= \ln(1 %s p) \\
x &= -\frac{\ln(1 - p)}{a} \end{align} for $a$."""


def test_a_slip_in_rearranging_an_equation_is_suspect(review):
    assert review(QUANTILE % ("Rearranging,", "-")).counts["confirmed"] == 3
    (slip,) = review(QUANTILE % ("Rearranging,", "+")).suspects
    assert (slip.line, slip.repair) == (3, r"-a x = \ln(1 - p)")


@pytest.mark.parametrize("words", ["Solving for $x$ and $y$,", "In $P$, the lines"])
def test_the_equations_of_a_system_do_not_follow_from_each_other(review, words):
    system = words + r" \begin{align} y &= 2x + 1 \\ 2x - y &= 1 \end{align}"
    assert not review(system).suspects


def test_antiderivatives_may_differ_by_a_constant_only(review):
    steps = review(r"\int \frac{dx}{x} = \ln(2x) + C = \ln x + C = 2\ln x + C").steps
    assert [step.status for step in steps] == ["confirmed", "unchecked", "suspect"]
    assert "up to a constant" in steps[1].reason


def test_the_d_of_a_differential_is_no_factor(review):
    assert review(r"Let $u = x^2$. Then \[ du = x\,dx \]").steps[0].status == "unchecked"


@pytest.mark.parametrize(
    ("remark", "status"), [("p^k = p^m p^{k-m}", "suspect"), ("p^k = p^m", "unchecked")]
)
def test_an_identity_in_the_sentence_ties_no_symbols(review, remark, status):
    text = rf"As ${remark}$, \[ S = (1 + p)^2 p^k = (1 + 3p + p^2) p^m p^{{k-m}} \]"
    assert review(text).steps[1].status == status


@pytest.mark.parametrize(
    ("words", "status"), [("The error function is defined as", "suspect"), ("Define", "unchecked")]
)
def test_a_function_that_is_called_by_its_name_has_its_usual_meaning(review, words, status):
    text = rf"{words} \[ \mathrm{{erf}}(x) = \frac{{2}}{{\sqrt\pi}} \int_0^x e^{{-t}}\,dt \]"
    assert review(text).steps[0].status == status


def test_the_argument_of_a_function_is_not_pinned_to_an_earlier_value(review):
    text = r"It bends at $x = m + s$. We have \[ f(x) = x \frac{(x-m)^2}{s^2} = x \frac{x-m}{s} \]"
    step = review(text).steps[1]
    assert (step.status, step.reason) == ("unchecked", "it holds only where x is as in line 1")


def test_the_value_of_a_defined_function_at_a_point_is_no_equation_to_solve(review):
    text = r"Let $f(x) = e^{-x^2/s^2}$. At this point \[ f''(s) = \frac{%d}{s^2 e} \]"
    assert [review(text % k).steps[0].status for k in (2, 3)] == ["confirmed", "suspect"]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $x = \sqrt2$. Then \[ g(x) = x^3 + x^2 + x = 3x + 2 \]",
        r"Take $p(x)$ in \[ Z = \int p(x)\,dx. \] \[ \log q(m) = -(x-m)^2/2 + C = -m^2/2 + xm + C \]",
        r"Rearranging the two equations in $u$, \begin{align} u &= v + 3 \\ v &= 3 - u \end{align}",
        r"Let $X = m + s Z$. The antithetic draw is \[ X = m - s Z \sim N(m, s^2) \]",
        r"A rescaled error function is \[ \mathrm{erf}(x) = \frac1{\sqrt{2\pi}} \int_0^x e^{-t^2/2} dt \]",
        r"The digamma function of Jeffreys is \[ \psi(x) = \frac{d}{dx} \ln\Gamma(x+1) \]",
        r"The zeta function of $\mathbb{Z}$ is \[ \zeta(s) = \sum_{n=1}^\infty \frac{2}{n^s} \]",
        r"We normalise the error function as \[ \mathrm{erf}(x) = \frac1{\sqrt\pi} \int_0^x e^{-t^2} dt \]",
        r"The decay rate is \[ \Gamma(t) = \int_0^t (1 - e^{-s})\,ds \]",
        r"f(x) = f(-x) \Rightarrow x^3 - 3x = -x^3 + 3x \Rightarrow x(x^2 - 3) = 0",
        r"Let $u = x^2$. For all $u > 0$, \[ \frac{d}{dx}(xu) = 3u \]",
        r"\[ v = \frac{a^2 + b^2}{n} \] Because $v$ is biased, \[ v = \frac{a^2 + b^2}{n - 1} \]",
        r"Define $S = \sum_{k=1}^\infty 2^{-k}$. Were it true, \[ S = 2 \implies S - 1 = 1 \]",
        r"y = x(2 \ln x + 2C) = 2x \ln x + Cx",
        r"y = x^2 \Rightarrow x = \pm\sqrt{y}",
        r"\sqrt{x^2 + 5x + 4} = x + 2 \Rightarrow x^2 + 5x + 4 = (x + 2)^2",
        r"(x + 1)^2 = x^2 + 3x + 1 \quad\text{so}\quad x = 0",
        r"Let $x$ be small. For real $x$, \[ e^x \le 1 + x + x^2 \]",
    ],
)
def test_a_step_that_its_context_makes_true_is_not_suspect(review, text):
    assert not review(text).suspects


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"y = \frac{x}{1 + x} \quad\Rightarrow\quad x = \frac{y}{%s}", "1 - y", "1 + y"),
        (r"Let $f(x) = a x^2/2 + b x^4/4$. At the point 1, \[ f(1) = \frac{2a + b}{%s} \]", 4, 2),
        (r"For all real $a, b$, \[ ab \le \frac{a^2 + b^2}{%s} \]", 2, 4),
        (r"For all real $x$, \[ e^x \ge 1 + x %s \]", "", "+ x^2/2"),
        (r"For all real $x$, \[ x \ge 0 \implies \sin x \le %s \]", "x", "x/2"),
        (r"\[ F = \int f\,dx \] \[ F = (x + 1)^2 + C = x^2 + %s x + 1 + C \]", 2, 3),
        (r"x < 0 \Rightarrow \sqrt{x^2} = %s", "-x", "x"),
    ],
)
def test_the_last_step_is_suspect_only_with_a_slip(review, text, right, wrong):
    found = [review(text % each).steps[-1].status for each in (right, wrong)]
    assert found == ["confirmed", "suspect"]


def test_a_wrong_value_of_a_defined_integral_is_suspect_after_an_arrow(review):
    text = r"Let \[ I = \int_0^\infty e^{-x^2} dx \] \[ I^2 = \pi/4 \Rightarrow I = \sqrt\pi/%s \]"
    assert [review(text % k).steps[2].status for k in (2, 3)] == ["confirmed", "suspect"]


def test_a_premise_is_not_suspect(review):
    assert not review(r"(x + 1)^2 = x^2 + 3x + 1 \Rightarrow x = 0").suspects


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \begin{aligned} x > 1 &\Rightarrow \ln x > 0 \\ x > 0 &\Rightarrow x^2 \ge x \end{aligned} \]",
        r"a = 1 \Rightarrow (a + 1)^2 = 4, \qquad a = 2 \Rightarrow (a + 1)^2 = 4",
        r"\[ g(t) = t \quad\text{for } a = 0 \] For $a = 1$ we get \[ g'(t) = 1 \]",
        r"Let $y = x$ at first. That ends it. For all real $x$ and $y$, \[ (x + y)^2 = 2x^2 + 2y^2 \]",
        r"Let $r = \sqrt{x^2 + y^2}$. Then \[ \frac{\partial}{\partial x}(xr) = r \]",
        r"\[ x = b/a \] For all real $x$, \[ (ax - b)^2 = -(b - ax)^2 \]",
        r"Let $x = 2$. That ends it. For all real $x$, \[ (x + 1)^2 = 9 \]",
        r"Let $y = x$. That ends it. For all real $x$ and all $y > 0$, \[ xy = x^2 \]",
        r"Let $y = x$. That ends it. For all $x \ne y$, \[ (x + y)^2 = 4xy \]",
        r"Let $k = n$. That ends it. For $k = 0, \dots, n$, \[ \binom nk = 1 \]",
        "Let $b = 2a$. For\n  all\n$a, b$, \\[ (a + b)^2 = a^2 + 4ab \\]",
        r"Let $b = 2a$. Then \[ (a + b)^2 = a^2 + 4ab \quad \forall a, b \]",
        r"Let $g(x) = x^2$. Now take \[ f(x) = x, \qquad g(x) = x^3. \] Then \[ g'(x) = 2x \]",
    ],
)
def test_a_step_is_not_confirmed_by_what_is_no_longer_in_force(review, text):
    assert review(text).steps[-1].status != "confirmed"


@pytest.mark.parametrize(
    ("text", "right", "held", "slip"),
    [
        (r"Let $q = 1 - p$ and $V = pq$. Then \[ \frac{dV}{dp} = %s \]", "1 - 2p", "q", "1 - 3p"),
        (r"Let $q = 1 - p$ and $f(p) = pq$. Then \[ f'(p) = %s \]", "1 - 2p", "q", "1 - 3p"),
        (r"Let $q = 1 - p$. Then \[ \int_0^1 pq \, dp = %s \]", "1/6", "q/2", "1/8"),
        (
            r"Let $u = x^2$ and $w = u + 1$. Then \[ \frac{d}{dx}(xw) = %s \]",
            "3x^2 + 1",
            "w",
            "3x^2 + 2",
        ),
    ],
)
def test_a_defined_symbol_varies_with_a_bound_variable(review, text, right, held, slip):
    steps = [review(text % each).steps[-1] for each in (right, held, slip)]
    assert [step.status for step in steps] == ["confirmed", "unchecked", "suspect"]
    assert steps[2].repair.endswith(right)


@pytest.mark.parametrize(
    ("words", "right", "status"),
    [
        ("At fixed $z$,", r"e^{\beta\mu}", "unchecked"),
        ("At fixed $z$,", r"(1 + \beta\mu) e^{\beta\mu}", "unchecked"),
        ("Then", r"e^{\beta\mu}", "unchecked"),
        ("Then", r"(1 + \beta\mu) e^{\beta\mu}", "confirmed"),
        *(
            (words, r"(1 + \beta\mu) e^{\beta\mu}", "unchecked")
            for words in (
                "At\nfixed~$V$, $z$",
                "Fix $z$. Then",
                "For fixed $z > 0$,",
                r"With $z = \text{const}$,",
            )
        ),
        (r"With $z_0$ fixed,", r"(1 + \beta\mu) e^{\beta\mu}", "confirmed"),
        (r"With $\mu$ constant,", r"(1 + \beta\mu) e^{\beta\mu}", "confirmed"),
    ],
)
def test_a_partial_derivative_is_confirmed_only_if_words_and_definitions_agree(
    review, words, right, status
):
    slope = r"\frac{\partial}{\partial\beta}(\beta z)"
    text = rf"Let $z = e^{{\beta\mu}}$. {words} \[ {slope} = {right} \]"
    assert review(text).steps[-1].status == status


@pytest.mark.parametrize(
    "text",
    [
        r"Let $m = n^2$. As $n \to \infty$, \[ n + m \sim n \]",
        r"Let $\beta = 1/T$. For small $\beta$, \[ T\sinh\beta = T\beta + O(\beta^3) \]",
        r"Let $m = 2k$. Then \[ \prod_{k=1}^n m = m^n \]",
        r"Let $\beta = 1/(kT)$. Then \[ \frac{d}{d\beta}(\beta kT) = kT \]",
        r"Let $\sigma^2 = t$. Then \[ \frac{d}{dt}(t\sigma) = \sigma \]",
        r"Let $a = np$. With $a$ fixed, \[ \lim_{n \to \infty} \frac{np}{n + 1} = p \]",
        r"Let $u = 2X$. Then \[ E[uX] = u E[X] \]",
        r"Let $u(x) = x^2$. Then \[ \frac{d}{dx}(xu) = u \]",
        r"Let $F = \int_0^x x \, dx$. Then \[ \frac{d}{dx}(xF) = F \]",
        r"Let $q = 1 - p$, $c$ constant. So \[ q = \frac{1 - p^2}{1 + p} \] \[ \frac{d}{dp}(pq) = q \]",
    ],
)
def test_a_step_that_holds_a_defined_symbol_constant_is_unchecked(review, text):
    assert review(text).steps[-1].reason.endswith(" constant")


def test_a_suspect_fails_in_every_parse_with_its_definitions(review):
    text = r"""Let $y = x^2$. Then
        \[ U = \frac{d}{dx} \ln(1 - y)^{-1} = \frac{2x}{1 - x^2} \]"""
    assert review(text).steps[-1].status == "confirmed"


@pytest.mark.parametrize("right", ["2xy", "2y^2"])
def test_a_bar_that_may_name_a_point_or_a_fixed_symbol_is_not_read(review, right):
    (step,) = review(r"\left. \frac{\partial (x^2 y)}{\partial x} \right|_y = " + right).steps
    assert "may name the point or what is held fixed" in step.reason


def test_the_bound_of_a_quantified_symbol_keeps_its_definition(review):
    text = r"Let $c = 2a$. For all $x > c$, \[ (x - c)^2 = x^2 - 2cx + 4a^2 \]"
    assert review(text).steps[-1].status == "confirmed"


@pytest.mark.parametrize(
    ("text", "is_slip"),
    [
        (r"\[ y = \int 2 \, dx = 2(x + c) = 2x + c \]", False),
        (r"\[ y = e^{x + C_1} = C_1 e^x \]", False),
        (r"Integrating, \[ y = 2(x^2 + K) = 2x^2 + K \]", False),
        (r"Thus \[ y = x(B \ln x + 2C) = Bx \ln x + Cx \]", False),
        (r"Then \[ \int_0^1 (x + c)^2 dx = \frac13 + 2c + c^2 \]", True),
        (r"The primitive is \[ \frac12(\sin 2x + E) = \frac12 \sin 2x + E \]", False),
        (r"The solution has discriminant \[ (c + 2m)^2 - 4m(c + k + m) = c^2 + 4mk \]", True),
        (r"Thus \[ y = 3(x^2 + C_1) + 2(x + C_2) = 3x^2 + 2x + C_1 + C_2 \]", False),
        (r"\[ \int x \, dx = \frac{x^2}{2} + C = \frac12(x^2 + C) \]", False),
        (r"Expanding, \[ y = 3(x^2 + 2x + c) = 3x^2 + 5x + 3c \]", True),
        (r"Thus \[ y = (a - bq)q - cq = (a + c)q - bq^2 \]", True),
        (r"Thus \[ y = e^{ax + b + C} = C e^{ax + b} \]", False),
        (r"We integrate: \[ y = \frac12(x^3 + C_1 x) = \frac{x^3}{2} + C_1 x \]", False),
        (r"Integrating, \[ u = 2(x^2 y + g(y)) = 2x^2 y + g(y) \]", False),
        (r"Let $u = x^2$. Integrating, \[ F = \frac12(e^u + C) = \frac12 e^{x^2} + C \]", False),
        (r"Separating variables, \[ y = \frac{1}{x^2/2 + c} = \frac{2}{x^2 + c} \]", False),
        (r"Then \[ y = \frac{(K + B)^2 - (K - B)^2}{2} = 4KB \]", True),
        (r"Thus \[ y = 2Ce^{3x} = Ce^{3x}, \] since $C$ is arbitrary.", False),
        (r"Hence \[ y = (x + c)^2 = x^2 + 3cx + c^2 \]", True),
        (r"Then \[ \sin(B + C) = \sin B \cos C - \cos B \sin C \]", True),
    ],
)
def test_only_a_constant_of_integration_absorbs_factors(review, text, is_slip):
    assert bool(review(text).suspects) == is_slip


def test_the_second_definition_on_a_line_is_no_label(review):
    text = r"\[ a = x + y, \qquad b = x - y. \] For $x > 0$ we have \[ ab = x^2 - y^2 \]"
    assert review(text).steps[-1].status == "confirmed"


def test_the_sign_of_a_product_is_a_condition(review):
    assert review(r"\Delta S \ge 0").steps[0].reason == "a condition"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $p+q=1$. Then \[ \frac{d}{dp}\ln\frac{p}{q} = \frac{1}{pq} \]",
        r"\section{A} Here $q=1-p$. \section{B} So \[ \frac1p + \frac1q = \frac{1}{pq} \]",
        r"\section{A} Here $p_1+p_2=1$. \section{B} \[ \sum_{k=0}^\infty k p_1 p_2^k = \frac{p_2}{p_1} \]",
        r"As $PV^{5/3} = C$, \[ \frac{d}{dV}(PV^2) = \frac13 PV \]",
        r"Throughout, $s^2 = 2Dt$. So \[ \frac{d}{dt}(ts) = \frac32 s \]",
        r"We have \[ \rho \propto a^{-4} \] Hence \[ \frac{d}{da}(\rho a^3) = -\rho a^2 \]",
        r"Suppose that \[ xy' = 2y. \] Then \[ \frac{d}{dx}(x^2y) = 4xy \]",
        r"As $y$ depends on $x$, \[ \frac{d}{dx}(x^2y) = 4xy \]",
        r"For a Keplerian disc, \[ \frac{d}{dR}(\Omega R^2) = \frac12 \Omega R \]",
        r"With $a \propto t^{1/2}$, \[ \int \frac{dt}{a} = \frac{2t}{a} \]",
        r"With $n \sim (r/r_0)^{-2}$, \[ \int_0^r 4 \pi s^2 n \, ds = 4 \pi n r^3 \]",
        r"\section{A} For brevity we set $c = 1$. \section{B} \[ (E - pc)(E + pc) = E^2 - p^2 c^4 \]",
        r"We have $v(r) \propto r^{-1/2}$. Hence \[ \int r v \, dr = \frac23 r^2 v \]",
        r"Here $w \propto r^{-3/2}$. Let $l = r^2 w$. Then \[ \frac{dl}{dr} = \frac12 r w \]",
        r"Take $a = 1$. \section{A} Now set $a = 2$. \section{B} \[ \int_0^\infty x e^{-ax} dx = \frac14 \]",
        r"At fixed charge, \[ \frac{d}{dC} \frac{CV^2}{2} = -\frac{V^2}{2} \]",
        r"Thus \[ y = \sqrt{2(x^2+C')} = \sqrt{2x^2+C'} \]",
        r"For some constant $K$, \[ y = \sqrt{2(x^2+K)} = \sqrt{2x^2+K} \]",
    ],
)
def test_symbols_that_the_text_ties_together_raise_no_alarm(review, text):
    assert not review(text).suspects


def test_a_suspect_derivative_says_what_it_held_constant(review):
    (slip,) = review(r"\frac{d}{dx}(x^2y) = 4xy").suspects
    assert "with y constant" in slip.reason


@pytest.mark.parametrize(
    "text", [r"Let $v = pq$. \[ \frac{dv}{dp} = q \]", r"Let $f(p) = pq$. \[ f'(p) = q \]"]
)
def test_a_symbol_that_a_definition_brings_in_is_named_as_constant(review, text):
    assert "with q constant" in review(text).steps[0].reason


def test_a_derivative_is_taken_at_pi(review):
    assert review(r"\left.\frac{d}{dx}\sin(2x)\right|_{x=\pi} = 2").counts["confirmed"] == 1


@pytest.mark.parametrize(
    ("slip", "repair"),
    [
        (r"-J(e^x + e^{-x}) = -J\cosh x", r"-J(e^x + e^{-x}) = -2 \cdot J\cosh x"),
        (r"\frac{\sin 2x}{2\cos x} = \sin 2x", r"\frac{\sin 2x}{2\cos x} = \sin x"),
    ],
)
def test_a_repair_gains_or_drops_a_coefficient(review, slip, repair):
    assert review(slip).suspects[0].repair == repair


def test_a_symbol_whose_square_is_put_in_is_not_called_constant(review):
    (step,) = review(r"Let $s^2 = p(1 - p)$. \[ \frac{d}{dp}(ns^2) = n(1 - 2p) \]").steps
    assert "with n constant" in step.reason


@pytest.mark.parametrize(
    ("setup", "step", "status"),
    [
        (
            r"$\beta = 1/(kT)$",
            r"\frac{d}{dT}(T e^{-\beta E}) = (1 + \beta E) e^{-\beta E}",
            "unchecked",
        ),
        ("$c = 1$", "(E - pc)(E + pc) = E^2 - p^2 c^4", "unchecked"),
        ("$c = 1$", "(E - pc)(E + pc) = E^2 + p^2 c^2", "suspect"),
        ("$h = c = 1$", "(E - hkc)(E + hkc) = E^2 - h k^2 c", "unchecked"),
        (r"$h = 1 = c$", "(E - hkc)(E + hkc) = E^2 - h k^2 c", "unchecked"),
        (r"$c^2 = 0.25$", "(E - pc)(E + pc) = E^2 - p^2 c / 2", "unchecked"),
        ("$m = 1/2$", r"\frac{d}{dp} (\frac{p^2}{2m} + m p^4) = 2p + 4 m p^3", "unchecked"),
    ],
)
def test_an_earlier_section_excuses_only_what_it_makes_true(review, setup, step, status):
    text = rf"\section{{Setup}} Throughout, {setup}. \section{{Result}} Then \[ {step} \]"
    assert review(text).steps[0].status == status


def test_a_total_derivative_does_not_hold_a_proportional_symbol_constant(review):
    (step,) = review(
        r"Here $\rho \propto r^{-2}$, so \[ \frac{d}{dr}(\rho r^3) = 3 \rho r^2 \]"
    ).steps
    assert (step.status, step.reason) == ("unchecked", r"it holds only with \rho constant")


def test_a_models_constant_is_no_unknown_to_solve_for(review):
    area = r"\int_{-\infty}^\infty \frac{p'(x)^2 p''(x)}{p(x)} dx"
    step = rf"\tilde G = \left({area}\right)^2 / \left(\frac32 {area} - F^2\right)"
    text = rf"\[ F x = x \] with \[ {step} \] \[ F = 1 \]"
    assert review(f"% spinverify: noise sech\n{text}").steps[1].status == "suspect"


@pytest.mark.parametrize(("power", "status"), [("^2", "confirmed"), ("", "suspect")])
def test_a_definition_of_a_symbol_is_none_of_the_symbol_with_an_index(review, power, status):
    step = rf"\frac{{dV}}{{dx}} = \frac{{V_g}}{{(1 - x){power}}}"
    assert review(rf"Let $V = V_g/(1 - x)$. Then \[ {step} \]").steps[0].status == status


def test_no_power_law_is_guessed_for_a_constant(review):
    assert review(r"For constant $\rho$, \[ \frac{d}{dr}(\rho r^3) = 2 \rho r^2 \]").suspects


def test_a_distribution_is_no_scaling_law(review):
    text = (
        r"Let $t = (x - m)/s \sim \mathrm{t}(n)$. Then \[ \int_0^1 m t y \, dy = \frac{m t}{2} \]"
    )
    assert review(text).steps[0].status == "confirmed"


@pytest.mark.parametrize(
    ("words", "step", "status"),
    [
        ("$w_n = n w_0$", "w_{n+1} - w_n = w_0", "confirmed"),
        ("$w_n = (2n + 1) c$", "w_2 - w_0 = 4c", "confirmed"),
        ("$w_n = c n$", "(w_n - w_0)^2 = w_n^2 + 2 w_n w_0 + w_0^2", "unchecked"),
        ("$w_n = (2n + 1) c$, and $w_0$ is a resonance", "w_n - w_0 = 2nc", "unchecked"),
        ("$E_k = c k^2$, and $E_g$ is the gap", "E_k/E_g = k^2/g^2", "unchecked"),
        ("$F_i = k x_i$", r"\int_0^{x_1} F_1 \, dx_1 = \frac12 k x_1^2", "confirmed"),
        ("$c_n = a k_{n+1}$", r"\int_0^1 c_n \, dk_{n+1} = \frac{a}{2}", "confirmed"),
        ("$F_i = k x_i$", r"\int_0^{x_i} F_j \, dx_i = k x_i x_j", "unchecked"),
        ("$d_i = x_i - x_{i-1}$", r"\int_0^1 d_2 \, dx_1 = d_2", "unchecked"),
        ("$I_i = V_i/Z$", "I_i + I_r = (V_i - V_r)/Z", "unchecked"),
        ("$q_i = a - p_i + b p_j$", "q_i - q_j = p_j - p_i", "unchecked"),
        ("$E_k = c k^2$", "E_k - E_F = c (k^2 - F^2)", "unchecked"),
    ],
)
def test_a_label_is_no_value_of_a_counter(review, words, step, status):
    assert review(rf"We have {words}. Then \[ {step} \]").steps[0].status == status


@pytest.mark.parametrize(
    ("words", "step"),
    [
        (r"$N = \sum_j n_j$", r"\frac{\partial}{\partial n_i} \frac{n_i}{N} = \frac{N - n_i}{N^2}"),
        (r"$N = \sum_j n_j$", r"\frac{\partial}{\partial n_i} \frac{n_i}{N} = \frac{1}{N}"),
        ("$Q = q_1 + q_2$", r"\frac{\partial}{\partial q_i} (q_i Q) = Q"),
        ("$y = e^{2x}$", r"\frac{d}{dx} (x y') = y'"),
    ],
)
def test_a_symbol_may_vary_through_an_index_or_a_prime(review, words, step):
    assert review(rf"Let {words}. Then \[ {step} \]").steps[0].status == "unchecked"


def test_a_witness_names_the_indices_that_a_definition_was_used_with(review):
    (slip,) = review(r"Let $p_i = e^{-E_i}$. Then \[ \frac{p_j}{p_i} = e^{E_j - E_i} \]").suspects
    gap = float(slip.witness.at["E_j"]) - float(slip.witness.at["E_i"])
    assert float(slip.witness.right) == pytest.approx(math.exp(gap), rel=1e-5)


def test_a_reason_names_the_index_that_was_held_constant(review):
    (step,) = review(r"Let $v_i = a_i x$ and $x = 2t$. Then \[ \frac{d v_1}{dt} = 2a_1 \]").steps
    assert "with a_1 constant" in step.reason
