"""LaTeX is a second way to write the same formulas."""

from dataclasses import replace

import pytest
import sympy as sp

import verify
from verify.claims.claimfile import as_claim
from verify.claims.models import statement_of
from verify.judge.evaluation.evaluator import Evaluator
from verify.papers.ledger import CLAIMS
from verify.special import SPECIAL
from verify.syntax.printer import chain_to_latex
from verify.syntax.tree import Binder, Call, call, has_head

Z = {"let": r"z \sim \mathcal{N}(0, 4)"}


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\frac{\pi^{4}}{32}", "pi^4/32"),
        (r"\frac13 x + \tfrac ab + {c \over d}", "x/3 + a/b + c/d"),
        (r"\sqrt[3]{x} \sqrt2", "x^(1/3) sqrt(2)"),
        (r"\Bigl[ a + b \Bigr] \left\{ c - d \right\}^2", "(a + b)(c - d)^2"),
        (r"2\,{a + b}", "2a + b"),
        (r"x^2y \,", "x^2*y"),
        (r"\ln\cosh x + \tanh^2 x", "log(cosh(x)) + tanh(x)^2"),
        (r"\sin 2x \cos\omega t", "sin(2x) cos(omega t)"),
        (r"\ln x \cdot y + \ln x \, y", "2y log(x)"),
        (r"\log_2 (1 - p)", "log(1 - p)/log(2)"),
        (r"\operatorname{sech}^{2}{\left(h \right)}", "sech(h)^2"),
        (r"\left| x - |y| \right| + \lvert z \rvert", "abs(x - abs(y)) + abs(z)"),
        (
            r"\bar{x}_1 + \hat\theta + \rho^* + x_{ij} + x'",
            "x_bar_1 + theta_hat + rho_star + x_ij + x_prime",
        ),
        (r"\mathrm{e}^{-x} + exp(x) \,", "exp(-x) + exp(x)"),
        (r"1{,}000 + 10\% + 2 \times 10^{-3}", "1000.102"),
        (
            r"\binom{n}{k} + {n \choose 2} + \Gamma(a + 1)",
            "binomial(n, k) + binomial(n, 2) + gamma(a + 1)",
        ),
        (r"\left( a \right. \\ & \left. + b \right) c", "(a + b) c"),
        (r"\max\{a, b, c\}", "max(max(a, b), c)"),
        (r"x(1 - x) + \underbrace{a + b}_{=1}", "x*(1 - x) + a + b"),
    ],
)
def test_a_formula_is_the_same_in_both(latex, plain):
    assert sp.expand(verify.parse(latex) - verify.parse(plain)) == 0


@pytest.mark.parametrize(
    ("true", "false", "options"),
    [
        (r"\int_0^1 dx\, x^2 = \frac13", r"\int_0^1 dx\, x^2 = \frac12", {}),
        (r"\int_1^e \frac{dx}{x} = 1", r"\int_1^e \frac{x\,dx}{x} = 1", {}),
        (
            r"\int_0^1 \int_0^x y \,dy\,dx = \frac16",
            r"\int_0^1 \int_0^x y + 1 \,dy\,dx = \frac16",
            {},
        ),
        (
            r"\int_{\mathbb R} e^{-x^2} \mathrm{d}x = \sqrt\pi",
            r"\int_{\mathbb R_+} e^{-x^2} \mathrm{d}x = \sqrt\pi",
            {},
        ),
        (r"\sum_{k \ge 1} 2^{-k} + 1 = 2", r"\sum_{k \ge 0} 2^{-k} + 1 = 2", {}),
        (r"\sum_{0 \le k < 4} k = 6", r"\sum_{0 \le k \le 4} k = 6", {}),
        (
            r"\sum_{s \in \{-1, 1\}} e^{sx} = 2\cosh x",
            r"\sum_{s \in \{0, 1\}} e^{sx} = 2\cosh x",
            {},
        ),
        (r"\lim_{x \to 0^+} \frac{|x|}{x} = 1", r"\lim_{x \uparrow 0} \frac{|x|}{x} = 1", {}),
        (
            r"\frac{\partial^2}{\partial x \partial y} x^2 y^2 = 4xy",
            r"\partial_x (x^2 y^2) = 4xy",
            {},
        ),
        (r"\left. \frac{d}{dx} x^3 \right|_{x=2} = 12", r"x^3 \Big|_{x=1}^{2} = 8", {}),
        (
            r"\left[ -e^{-ax} \right]_0^\infty = 1",
            r"\left[ e^{-ax} \right]_0^\infty = 1",
            {"assume": "a > 0"},
        ),
        (r"\sup_{x > 0} x e^{-x} = e^{-1}", r"\operatorname*{arg\,max}_{x > 0} x e^{-x} = 2", {}),
        (
            r"|x| = \begin{cases} x, & x \ge 0 \\ -x, & \text{otherwise} \end{cases}",
            r"x = \begin{cases} e^{\ln x} & \text{if } x > 0 \\ 0 & \text{else} \end{cases}",
            {},
        ),
        (r"7!! = 3 \cdot 35", r"(3!)! = 3!!\,", {}),
        (r"\mathbb{E}[z^2] = 4", r"\mathbb{E} z^2 = 16", Z),
        (r"\Pr(z > 0) = \frac12", r"\mathbb{E}[\mathbf{1}\{z > 1\}] = \frac12", Z),
        (
            r"\det\begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad - bc",
            r"\begin{vmatrix} a & b \\ c & d \end{vmatrix} = ad",
            {},
        ),
        (
            r"\sin x = x + O(x^3) \quad \text{as } x \to 0",
            r"\sin x = x + o(x^3) \quad (x \to 0)",
            {},
        ),
        (r"H''(x) = 2a", r"H^{(3)}(x) = 2\,a", {"let": r"H(x) := \frac{2a}{2} x^2"}),
        (r"\psi(x + 1) = \psi(x) + \frac1x", r"J_{0}'(x) = J_1(x)", {}),
        (
            r"\theta_c = \cosh^2 a",
            r"\theta_c = \cosh a",
            {"field": r"\frac12 \delta_{a} + \frac12 \delta_{-a}"},
        ),
    ],
)
def test_a_claim_holds_and_its_slip_is_refuted(true, false, options):
    assert verify.check(true, **options, time=120).holds
    assert verify.check(false, **options, time=120).verdict == "refuted"


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\mathcal{N}(1, 4)", "normal(1, 2)"),
        (r"\propto e^{-x^2} \text{ on } [0, 1]", "exp(-x^2) on [0, 1]"),
        (
            r"0.9\,\text{normal} + 0.1\,\text{laplace}(0, 2)",
            "mixture(0.9: normal, 0.1: laplace(0, 2))",
        ),
    ],
)
def test_a_law_is_the_same_in_both(latex, plain):
    first, second = (verify.field_constants(law, digits=10).theta_c for law in (latex, plain))
    assert first.text == second.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"1/2\pi = 1", "two readings"),
        (r"\log n/n = 1", "two readings"),
        (r"\cos 2(x - y) = x - y", "two readings"),
        (r"\ln 2\cosh x > 0", "two readings"),
        (r"\sin \omega t e^{-t} = 0", "two readings"),
        (r"\sin^{-1} x = 1", "two readings"),
        (r"2\frac12 = 1", "two readings"),
        (r"f(x) = \pi", "two readings"),
        (r"\sum_{k=1}^n k + k^2 = 1", "two readings"),
        (r"\sum_{k=1}^n \frac1k = H_n", "two readings"),
        (r"1e-3 = \pi", "two readings"),
        (r"\sum_{i=1}^n x_i = 1", "is a sequence"),
        (r"\frac{dy}{dx} = 0", "not defined"),
        (r"\int_0^1 x = 1", "no differential"),
        (r"\int x \, dx = 1", "needs its ends"),
        (r"1 + 2 + \cdots + n = 1", "dots"),
        (r"\nabla x = 1", r"\\nabla is not known"),
        (r"\frac{1}{2 = 1", "never closed"),
        (r"x^23 = \pi", "sign is missing"),
        ("\frac{1}{2} = \theta", "taken for an escape"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_place(text, message):
    with pytest.raises(verify.InputError, match=message) as error:
        verify.check(text)
    assert str(error.value).endswith("^")


def flat(node):
    """Without the grouping of its sums and products."""
    if isinstance(node, Binder):
        return replace(node, body=flat(node.body), args=tuple(map(flat, node.args)))
    if not isinstance(node, Call):
        return node
    args = tuple(map(flat, node.args))
    if node.head in ("add", "multiply"):
        args = tuple(
            part for arg in args for part in (arg.args if has_head(arg, node.head) else [arg])
        )
    if node.head == "multiply" and has_head(args[0], "negate"):
        return call("negate", flat(call("multiply", *args[0].args, *args[1:])))
    return Call(node.head, args)


def read_back(claim):
    return replace(claim, statement=chain_to_latex(statement_of(claim).chain))


def test_each_claim_of_the_audit_reads_back_as_it_was_printed():
    for claim in CLAIMS.values():
        typed, again = (statement_of(each).whole()[0].sides for each in (claim, read_back(claim)))
        assert list(map(flat, typed)) == list(map(flat, again)), claim.id


@pytest.mark.parametrize("name", [name for name, row in SPECIAL.items() if row.is_public])
def test_each_special_function_reads_back(name):
    row = SPECIAL[name]
    arguments = ", ".join(["2", "3", "4", "2" if row.of_count else "1/2"][-len(row.names) :])
    claim = as_claim({"statement": f"{name}({arguments}) = 0" if row.names else f"{name} = 0"}, "")
    typed, again = (statement_of(each).whole()[0].sides[0] for each in (claim, read_back(claim)))
    assert Evaluator(64)(typed).ball.overlaps(Evaluator(64)(again).ball)


def test_a_closed_form_reads_back():
    constants = verify.field_constants("uniform(-a, a)")
    for formula in (constants.theta_c.exact, verify.noise_constants("sech", "w").rho.exact):
        plain = formula.subs({symbol: verify.parse(symbol.name) for symbol in formula.free_symbols})
        assert sp.simplify(verify.parse(sp.latex(formula)) - plain) == 0
