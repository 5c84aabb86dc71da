"""Steps with the imaginary unit."""

import cmath

import pytest

from verify.documents.complexes import UNIT, parts
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.resolution import Scope
from verify.syntax.tree import call, quotient

Z = call("add", call("negate", quotient(7, 10)), call("multiply", UNIT, quotient(13, 10)))
AT = -0.7 + 1.3j


def value(node):
    found = parts(node)
    balls = (Evaluator(64)(Scope().resolved(part)).ball for part in (found.real, found.imaginary))
    return complex(*map(float, balls))


@pytest.mark.parametrize(
    "name", ["exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
)
def test_the_parts_of_a_function_match_cmath(name):
    assert value(call(name, Z)) == pytest.approx(getattr(cmath, name)(AT), rel=1e-12)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (call("cot", Z), 1 / cmath.tan(AT)),
        (call("coth", Z), 1 / cmath.tanh(AT)),
        (call("abs", Z), abs(AT)),
        (call("power", Z, 3), AT**3),
        (call("power", Z, call("negate", 7)), AT**-7),
        (call("power", 2, Z), 2**AT),
        (call("power", Z, Z), AT**AT),
        (quotient(Z, UNIT), AT / 1j),
    ],
)
def test_the_parts_of_a_formula_match_python(node, expected):
    assert value(node) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        r"e^{i\pi} + 1 = 0",
        r"Re^{i\theta} = R\cos\theta + iR\sin\theta",
        r"(a + ib)(a - ib) = a^2 + b^2",
        r"\frac{1}{1 + j \omega} = \frac{1 - j \omega}{1 + \omega^2}",
        r"|e^{i\theta} - 1|^2 = 2 - 2\cos\theta",
        r"\Re \frac{1}{1 - ix} = \frac{1}{1 + x^2}",
        r"\int_0^\infty a e^{-ax} e^{itx} dx = \frac{a}{a - it}",
        r"Let $z = x + iy$. \[ |z|^2 = x^2 + y^2 \]",
        r"Let $u = e^{ikx}$. \[ \frac{d^2u}{dx^2} = -k^2 u \]",
    ],
)
def test_an_identity_in_i_is_confirmed(review, text):
    (step,) = review(text).steps
    assert step.status == "confirmed"
    assert "² = −1" in step.reason


def test_a_variable_of_integration_named_i_stays_real(review):
    (step,) = review(r"\int_0^{\pi/2} \sin 2i \, di = 1").steps
    assert (step.status, step.reason) == ("confirmed", "proved")


def test_a_counter_named_i_stays_real(review):
    assert "whole i" in review(r"\sum_{k=1}^i k = \frac{i(i + 1)}{2}").steps[0].reason


def test_a_slip_in_the_imaginary_part_has_a_complex_witness(review):
    (slip,) = review(
        r"The complex inverse is \[ \frac{1}{a + ib} = \frac{a + ib}{a^2 + b^2} \]"
    ).suspects
    assert slip.repair == r"\frac{1}{a + ib} = \frac{a - ib}{a^2 + b^2}"
    point = complex(*(float(slip.witness.at[name]) for name in "ab"))
    shown = complex(slip.witness.left.replace(" ", "").replace("i", "j"))
    assert shown == pytest.approx(1 / point, rel=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        r"\sqrt{i} = -\frac{1 + i}{\sqrt2}",
        r"\int_0^\infty e^{ikx} dx = \frac{i}{k}",
        r"e^{i\theta\sigma} = \cos\theta + i\sigma\sin\theta",
        r"\int_{-1}^1 \frac{dx}{x - i\epsilon} = i\pi",
    ],
)
def test_a_step_that_may_rest_on_a_convention_is_unchecked(review, text):
    assert review(text).steps[0].status == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        r"For every integer $j$, \[ j(j + 1) = j - 1 \]",
        r"The amplitudes decay, as \[ |\rho^j| = |\rho|^j \]",
        r"Let $Z = R + j\omega L$. \[ |Z|^2 = Z^2 \]",
        r"Let $u = e^{ikx}$. \[ u^2 \ge 0 \]",
        r"With $[x, p] = i$, \[ (x - ip)(x + ip) = x^2 + p^2 - 1 \]",
        r"Call $\mathrm{i}$ the imaginary unit. For every $i$, \[ (n + i)(n - i) = n^2 + 1 \]",
        r"Let $z = x + iy$. \[ \cosh z \ge 1 \]",
        r"Let $Z = R + jX$. \[ |Z|^2 = Z^2 \]",
        r"|a + i\sqrt{1 - a^2}|^2 = 1",
        r"j(j + 1) = j - 1",
        r"Here $A = |A|e^{i\phi}$. \[ \Re(Ae^{it}) = A\cos t \]",
        r"The wall requires \[ e^{ikL} + e^{-ikL} = 2i\sin(kL) \]",
        r"For complex $w$, \[ |e^{iw}| = 1 \]",
        r"Here $j^2 = 1$, so \[ (a + jb)(a - jb) = a^2 - b^2 \]",
        r"|R + j\omega L|^2 = (R + j\omega L)^2",
        r"e^{it} + e^{-it} \ge 2",
        r"\operatorname{Var}(iX) = -\operatorname{Var}(X)",
        r"|z + i|^2 - |z - i|^2 = -7\Im z",
        r"|H(i\omega)|^2 = H(i\omega)^2",
        r"\cos i \ge 1",
        r"The plate is inclined, and \[ |a + \mathrm{i}b|^2 = (a + \mathrm{i}b)^2 \]",
        r"The weight of level $i$ is bounded: \[ |e^{-\beta i}| = 1 \]",
        r"Two years of compound interest give \[ (1 + i)^2 - 1 = 2i - 1 \]",
    ],
)
def test_no_verdict_rests_on_a_reading_of_i_or_j_that_is_not_meant(review, text):
    assert review(text).steps[0].status == "unchecked"


def test_a_slip_in_a_real_i_gets_a_real_repair(review):
    (slip,) = review(r"For every real $i$, \[ (1 + i)^2 = 1 + i + i^2 \]").suspects
    assert slip.repair == "(1 + i)^2 = 1 + 2 i + i^2"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (r"\sum_{i=1}^n (e^{\mathrm{i}x} + e^{-\mathrm{i}x}) = 2n\cos x", "confirmed"),
        (r"|e^{\mathrm{i}ki}|^2 = 1", "confirmed"),
        (r"\sum_{i=1}^n {\color{red} i} = \frac{n(n + 1)}{2}", "confirmed"),
        (r"\frac{d}{dx} e^{ikx} = \mathrm{i} k e^{ikx}", "unchecked"),
        (r"Let $\mathrm{i}$ be the rate. \[ (1 + \mathrm{i})^2 = 2\mathrm{i} \]", "unchecked"),
        (r"e^{\mathrm{i}ki} + e^{-\mathrm{i}ki} = 2\cosh k", "unchecked"),
        (r"\sum_{i=1}^n (e^{ix} + e^{-ix}) = 2n\cos x", "unchecked"),
    ],
)
def test_an_upright_i_is_not_the_counter_i(review, text, status):
    assert review(text).steps[0].status == status
