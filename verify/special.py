"""The special functions of claims, one row each, with mpmath's arguments and conventions.

Formulas and conditions are in the language of claims. A condition may also ask `whole(n)`, or
`mirrored(x)`, which holds for one of x and −x. `either_root(x^2)` is x or −x. `angle(x)` and
`exponent(x)` guess at the θ in cos θ and the u in u·exp(u), for a condition to confirm.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import comb, factorial, prod
from typing import Any

from flint import acb, acb_series, arb, ctx, fmpq, fmpz

from verify.errors import Undecided

Derivative = Callable[..., acb]
"""(k, *parameters, z) ↦ the k-th derivative at z. It is not finite where there is no value."""

_MOST_EXACT = 2000
"""Up to this index a Bernoulli or Bell number is computed exactly, and beyond it as a ball."""


@dataclass(frozen=True)
class Special:
    """One function, defined by a formula (`means`) or by Arb. Its last argument is its variable."""

    arguments: str
    latex: str
    means: str | None = None
    derivative: Derivative | None = None
    """Evaluates its derivative of any order, 0 included."""
    of_count: Callable[[int], fmpq | fmpz | arb] | None = None
    """Replaces `derivative` for a sequence, which is defined on the natural numbers only."""
    real_if: tuple[str, ...] = ("",)
    """The function has a real value if and only if one of these holds. "" always holds."""
    smooth_if: tuple[str, ...] | None = None
    """Each is enough for it to be analytic in its variable. By default, those of `real_if`."""
    slope: str | None = None
    """A formula for its first derivative."""
    recurrence: tuple[str, str, str] | None = None
    """A, B and C in A·f(n + 1) = B·f(n) − C·f(n − 1), for its first argument n."""
    cases: Mapping[str, str] = field(default_factory=dict)
    """What it equals under a condition. The first that is shown to hold is used."""
    generically: str | None = None
    """What it equals, except at isolated points."""
    positive_if: str | None = None
    is_public: bool = True

    @property
    def names(self) -> list[str]:
        return self.arguments.split()


def _hypergeometric(k: int, tops: list[acb], c: acb, z: acb) -> acb:
    """The k-th derivative of F(tops; c; z), which is Π(a)ₖ/(c)ₖ · F(tops + k; c + k; z)."""
    factor = prod((a.rising(k) for a in tops), start=acb(1))
    if factor == 0:
        return factor
    factor, tops, c = factor / c.rising(k), [a + k for a in tops], c + k
    ends = [
        -int(float(a.real)) for a in tops if a.is_exact() and a.contains_integer() and a.real <= 0
    ]
    # Arb's transformations do not hold for a series that ends just before a pole.
    if ends and c.contains_integer() and c.real < 1:
        return factor * _terminating(tops, c, z, min(ends))
    return factor * (z.hypgeom_2f1(tops[0], tops[1], c) if tops[1:] else z.hypgeom_1f1(tops[0], c))


def _terminating(tops: list[acb], c: acb, z: acb, degree: int) -> acb:
    """A hypergeometric series that is a polynomial of this degree, by Horner's rule."""
    total = acb(1)
    for j in reversed(range(degree)):
        total = 1 + prod((a + j for a in tops), start=total * z) / ((c + j) * (j + 1))
    return total


def _hyp2f1(k: int, a: acb, b: acb, c: acb, z: acb) -> acb:
    return _hypergeometric(k, [a, b], c, z)


def _hyp1f1(k: int, a: acb, c: acb, z: acb) -> acb:
    return _hypergeometric(k, [a], c, z)


def _gauss(value: Callable[..., acb], parameters: Callable[[acb], tuple[Any, ...]]) -> Derivative:
    """Derivatives of factor·₂F₁(a, b; c; (1 − x)/2). `parameters` maps n to factor, a, b and c."""

    def derivative(k: int, n: acb, x: acb) -> acb:
        factor, a, b, c = map(acb, parameters(n))
        return factor * _hyp2f1(k, a, b, c, (1 - x) / 2) / (-2) ** k if k else value(x, n)

    return derivative


def _elliptic(value: Callable[[acb], acb], a: float) -> Derivative:
    """Derivatives of (π/2)·₂F₁(a, 1/2; 1; m), which is K for a = 1/2 and E for a = −1/2."""
    return lambda k, m: acb.pi() / 2 * _hyp2f1(k, acb(a), acb(0.5), acb(1), m) if k else value(m)


def _bessel(value: Callable[[acb, acb], acb], inner: int, outer: int = 1) -> Derivative:
    """Derivatives of a function with fₙ′ = outer·(fₙ₋₁ + inner·fₙ₊₁)/2."""

    def derivative(k: int, n: acb, x: acb) -> acb:
        terms = (comb(k, j) * inner**j * value(x, n - k + 2 * j) for j in range(k + 1))
        return sum(terms, acb(0)) * outer**k / 2**k

    return derivative


def _by_series(function: Callable[[acb_series], acb_series]) -> Derivative:
    def derivative(k: int, x: acb) -> acb:
        cap, ctx.cap = ctx.cap, k + 1
        try:
            return acb(function(acb_series([x, 1]))[k]) * factorial(k)
        finally:
            ctx.cap = cap

    return derivative


def _sinc(k: int, x: acb) -> acb:
    """The k-th derivative, from sinc x = ∫₀¹ cos(tx) dt."""
    turns = (acb(0, side) for side in (1, -1))
    waves = (turn**k * (turn * x).hypgeom_1f1(k + 1, k + 2) for turn in turns)
    return sum(waves, acb(0)) / (2 * k + 2) if k else x.sinc()


def _hermite(k: int, n: acb, x: acb) -> acb:
    factor, root = (n - k + 1).rising(k), acb(2).sqrt()
    return factor * (x / root).hermite_h(n - k) / root ** (n - k) if factor != 0 else factor


def _counting(
    exact: Callable[[int], fmpq | fmpz], ball: Callable[[int], arb]
) -> Callable[[int], fmpq | fmpz | arb]:
    def value(n: int) -> fmpq | fmpz | arb:
        if n > 10**6:
            raise Undecided("a count is too large")
        return exact(n) if n <= _MOST_EXACT else ball(n)

    return value


_POLYNOMIAL = {"n = 0": "1", "n = 1": "x"}
_OFF_THE_CUT = ("whole(n)", "x > -1")
_BESSEL = ("whole(n)", "x > 0")
_NOT_A_POLE = ("c > 0", "sin(pi c) ≠ 0")

SPECIAL: dict[str, Special] = {
    "euler_gamma": Special("", r"\gamma_{\mathrm{E}}", "-polygamma(0, 1)"),
    "catalan": Special("", r"G_{\mathrm{Catalan}}", "(polygamma(1, 1/4) - pi^2)/8"),
    "Phi": Special("x", r"\Phi(#0)", "erfc(-x/sqrt(2))/2"),
    "beta": Special("a b", r"\mathrm{B}(#0, #1)", "gamma(a) gamma(b) rgamma(a + b)"),
    "digamma": Special("x", r"\psi(#0)", "polygamma(0, x)"),
    "harmonic": Special("x", r"\operatorname{H}_{#0}", "polygamma(0, x + 1) - polygamma(0, 1)"),
    "ceil": Special("x", r"\left\lceil #0 \right\rceil", "-floor(-x)"),
    "ff": Special("x n", r"(#0)^{\underline{#1}}", "rf(x - n + 1, n)"),
    "fac2": Special("n", "(#0)!!", "2^(n/2) (pi/2)^((cos(pi n) - 1)/4) gamma(n/2 + 1)"),
    "bernoulli": Special(
        "n",
        r"\operatorname{B}_{#0}",
        of_count=_counting(fmpq.bernoulli, arb.bernoulli),
        real_if=("whole(n), n >= 0",),
        cases={
            "whole(n/2), n >= 2": "2 (-1)^(n/2 + 1) n! zeta(n)/(2 pi)^n",
            "whole((n - 1)/2), n >= 3": "0",
        },
    ),
    "bell": Special(
        "n",
        r"\operatorname{Bell}_{#0}",
        of_count=_counting(fmpz.bell_number, arb.bell_number),
        real_if=("whole(n), n >= 0",),
        positive_if="",
    ),
    "sinc": Special(
        "x",
        r"\operatorname{sinc}(#0)",
        derivative=_sinc,
        slope="(cos(x) - sinc(x))/x",
        cases={"x = 0": "1", "x ≠ 0": "sin(x)/x", "mirrored(x)": "sinc(-x)"},
        generically="sin(x)/x",
    ),
    "erfi": Special(
        "x",
        r"\operatorname{erfi}(#0)",
        derivative=_by_series(acb_series.erfi),
        slope="2 exp(x^2)/sqrt(pi)",
        cases={"x = 0": "0", "mirrored(x)": "-erfi(-x)"},
        positive_if="x > 0",
    ),
    "lambertw": Special(
        "x",
        r"\operatorname{W}(#0)",
        derivative=_by_series(acb_series.lambertw),
        real_if=("x >= -1/e",),
        smooth_if=("x > -1/e",),
        slope="exp(-lambertw(x))/(1 + lambertw(x))",
        cases={
            "x = 0": "0",
            "x = e": "1",
            "x = -1/e": "-1",
            "x = exponent(x) exp(exponent(x)), exponent(x) >= -1": "exponent(x)",
        },
        positive_if="x > 0",
    ),
    "legendre": Special(
        "n x",
        "P_{#0}(#1)",
        derivative=_gauss(acb.legendre_p, lambda n: (1, -n, n + 1, 1)),
        real_if=_OFF_THE_CUT,
        slope="n*(x legendre(n, x) - legendre(n - 1, x))/(x^2 - 1)",
        recurrence=("n + 1", "(2n + 1) x", "n"),
        cases=_POLYNOMIAL
        | {
            "x = 1": "1",
            "mirrored(n + 1/2)": "legendre(-n - 1, x)",
            "whole(n), n >= 0, mirrored(x)": "(-1)^n legendre(n, -x)",
            "whole(n/2), n >= 0, x = 0": "binomial(n, n/2) (-1/4)^(n/2)",
            "whole((n - 1)/2), n >= 0, x = 0": "0",
        },
    ),
    "chebyshevt": Special(
        "n x",
        "T_{#0}(#1)",
        derivative=_gauss(acb.chebyshev_t, lambda n: (1, -n, n, 0.5)),
        real_if=("whole(n)", "x >= -1"),
        smooth_if=_OFF_THE_CUT,
        slope="n chebyshevu(n - 1, x)",
        recurrence=("1", "2x", "1"),
        cases=_POLYNOMIAL
        | {
            "mirrored(n)": "chebyshevt(-n, x)",
            "whole(n), mirrored(x)": "(-1)^n chebyshevt(n, -x)",
            "x >= 1": "cosh(n acosh(x))",
            "whole(n), x^2 >= 1": "((x + sqrt(x^2 - 1))^n + (x - sqrt(x^2 - 1))^n)/2",
            "whole(n), x = cos(angle(x))": "cos(n angle(x))",
            "x = 0": "cos(n pi/2)",
        },
        generically="chebyshevu(n, x) - x chebyshevu(n - 1, x)",
    ),
    "chebyshevu": Special(
        "n x",
        "U_{#0}(#1)",
        derivative=_gauss(acb.chebyshev_u, lambda n: (n + 1, -n, n + 2, 1.5)),
        real_if=_OFF_THE_CUT,
        slope="((n + 1) chebyshevt(n + 1, x) - x chebyshevu(n, x))/(x^2 - 1)",
        recurrence=("1", "2x", "1"),
        cases={
            "n = 0": "1",
            "n = 1": "2x",
            "x = 1": "n + 1",
            "x = 0": "cos(n pi/2)",
            "mirrored(n + 1)": "-chebyshevu(-n - 2, x)",
            "whole(n), mirrored(x)": "(-1)^n chebyshevu(n, -x)",
            "x > 1": "sinh((n + 1) acosh(x))/sqrt(x^2 - 1)",
            "whole(n), x^2 > 1": (
                "((x + sqrt(x^2 - 1))^(n + 1) - (x - sqrt(x^2 - 1))^(n + 1))/(2 sqrt(x^2 - 1))"
            ),
            "whole(n), x = cos(angle(x)), sin(angle(x)) ≠ 0": "sin((n + 1) angle(x))/sin(angle(x))",
        },
    ),
    "hermite_he": Special(
        "n x",
        r"\mathit{He}_{#0}(#1)",
        derivative=_hermite,
        slope="n hermite_he(n - 1, x)",
        recurrence=("1", "x", "n"),
        cases=_POLYNOMIAL | {"whole(n), n >= 0, mirrored(x)": "(-1)^n hermite_he(n, -x)"},
    ),
    "besselj": Special(
        "n x",
        "J_{#0}(#1)",
        derivative=_bessel(acb.bessel_j, -1),
        real_if=(*_BESSEL, "x = 0, n > 0"),
        smooth_if=_BESSEL,
        slope="(besselj(n - 1, x) - besselj(n + 1, x))/2",
        recurrence=("x", "2n", "x"),
        cases={
            "x = 0, n = 0": "1",
            "x = 0, n > 0": "0",
            "n = 1/2, x > 0": "sqrt(2/(pi x)) sin(x)",
            "n = -1/2": "sqrt(2/(pi x)) cos(x)",
            "whole(n), mirrored(n)": "(-1)^n besselj(-n, x)",
            "whole(n), mirrored(x)": "(-1)^n besselj(n, -x)",
        },
    ),
    "bessely": Special(
        "n x",
        "Y_{#0}(#1)",
        derivative=_bessel(acb.bessel_y, -1),
        real_if=("x > 0",),
        slope="(bessely(n - 1, x) - bessely(n + 1, x))/2",
        recurrence=("x", "2n", "x"),
        cases={
            "n = 1/2": "-sqrt(2/(pi x)) cos(x)",
            "n = -1/2": "sqrt(2/(pi x)) sin(x)",
            "whole(n), mirrored(n)": "(-1)^n bessely(-n, x)",
        },
    ),
    "besseli": Special(
        "n x",
        "I_{#0}(#1)",
        derivative=_bessel(acb.bessel_i, 1),
        real_if=(*_BESSEL, "x = 0, n > 0"),
        smooth_if=_BESSEL,
        slope="(besseli(n - 1, x) + besseli(n + 1, x))/2",
        recurrence=("x", "-2n", "-x"),
        cases={
            "x = 0, n = 0": "1",
            "x = 0, n > 0": "0",
            "n = 1/2, x > 0": "sqrt(2/(pi x)) sinh(x)",
            "n = -1/2": "sqrt(2/(pi x)) cosh(x)",
            "whole(n), mirrored(n)": "besseli(-n, x)",
            "whole(n), mirrored(x)": "(-1)^n besseli(n, -x)",
        },
        positive_if="x > 0, n >= -1",
    ),
    "besselk": Special(
        "n x",
        "K_{#0}(#1)",
        derivative=_bessel(acb.bessel_k, 1, -1),
        real_if=("x > 0",),
        slope="-(besselk(n - 1, x) + besselk(n + 1, x))/2",
        recurrence=("x", "2n", "-x"),
        cases={"mirrored(n)": "besselk(-n, x)", "n = 1/2": "sqrt(pi/(2x)) exp(-x)"},
        positive_if="",
    ),
    "airyai": Special(
        "x",
        r"\operatorname{Ai}(#0)",
        derivative=_by_series(acb_series.airy_ai),
        slope="airyai_slope(x)",
        cases={"x = 0": "1/(3^(2/3) gamma(2/3))"},
        positive_if="x >= -2",
    ),
    "airyai_slope": Special(
        "x",
        r"\operatorname{Ai}'(#0)",
        derivative=_by_series(acb_series.airy_ai_prime),
        slope="x airyai(x)",
        cases={"x = 0": "-1/(3^(1/3) gamma(1/3))"},
        is_public=False,
    ),
    "airybi": Special(
        "x",
        r"\operatorname{Bi}(#0)",
        derivative=_by_series(acb_series.airy_bi),
        slope="airybi_slope(x)",
        cases={"x = 0": "1/(3^(1/6) gamma(2/3))"},
        positive_if="x >= -1",
    ),
    "airybi_slope": Special(
        "x",
        r"\operatorname{Bi}'(#0)",
        derivative=_by_series(acb_series.airy_bi_prime),
        slope="x airybi(x)",
        cases={"x = 0": "3^(1/6)/gamma(1/3)"},
        is_public=False,
    ),
    "ellipk": Special(
        "x",
        r"\operatorname{ellipk}(#0)",
        derivative=_elliptic(acb.elliptic_k, 0.5),
        real_if=("x < 1",),
        slope="(ellipe(x) - (1 - x) ellipk(x))/(2x*(1 - x))",
        cases={
            "x = 0": "pi/2",
            "x = 1/2": "gamma(1/4)^2/(4 sqrt(pi))",
            "x = -1": "ellipk(1/2)/sqrt(2)",
        },
        positive_if="",
    ),
    "ellipe": Special(
        "x",
        r"\operatorname{ellipe}(#0)",
        derivative=_elliptic(acb.elliptic_e, -0.5),
        real_if=("x <= 1",),
        smooth_if=("x < 1",),
        slope="(ellipe(x) - ellipk(x))/(2x)",
        cases={
            "x = 0": "pi/2",
            "x = 1": "1",
            "x = 1/2": "ellipk(1/2)/2 + pi/(4 ellipk(1/2))",
            "x = -1": "sqrt(2) ellipe(1/2)",
        },
        positive_if="",
    ),
    "hyp1f1": Special(
        "a c x",
        r"{}_1F_1(#0; #1; #2)",
        derivative=_hyp1f1,
        real_if=(*_NOT_A_POLE, "whole(a), c <= a <= 0"),
        slope="a hyp1f1(a + 1, c + 1, x)/c",
        recurrence=("a", "2a - c + x", "a - c"),
        cases={
            "x = 0": "1",
            "a = 0": "1",
            "a = c, c > 0": "exp(x)",
            "a = 1, c = 2, x ≠ 0": "(exp(x) - 1)/x",
            "a = 1/2, c = 3/2, x < 0": "sqrt(pi) erf(either_root(-x))/(2 either_root(-x))",
            "a = 1/2, c = 3/2, x > 0": "sqrt(pi) erfi(either_root(x))/(2 either_root(x))",
            "a = 1, c = 3/2, x > 0": "exp(x) sqrt(pi) erf(either_root(x))/(2 either_root(x))",
            "c > 0, mirrored(x)": "exp(x) hyp1f1(c - a, c, -x)",
        },
        positive_if="a >= 0, c > 0, x >= 0",
    ),
    "hyp2f1": Special(
        "a b c x",
        r"{}_2F_1(#0, #1; #2; #3)",
        derivative=_hyp2f1,
        real_if=(
            *(f"{where}, {c}" for where in ("x < 1", "x = 1, c > a + b") for c in _NOT_A_POLE),
            *(f"whole({n}), {n} <= 0, {c}" for n in "ab" for c in (*_NOT_A_POLE, f"c <= {n}")),
        ),
        smooth_if=tuple(f"x < 1, {c}" for c in _NOT_A_POLE),
        slope="a b hyp2f1(a + 1, b + 1, c + 1, x)/c",
        recurrence=("a*(1 - x)", "2a - c + (b - a) x", "a - c"),
        cases={
            "x = 0": "1",
            "a b = 0": "1",
            "mirrored(b - a)": "hyp2f1(b, a, c, x)",
            "x = 1, c > 0, c > a + b": "gamma(c) gamma(c - a - b) rgamma(c - a) rgamma(c - b)",
            "b = c, c > 0, x < 1": "(1 - x)^(-a)",
            "a = c, c > 0, x < 1": "(1 - x)^(-b)",
            "a = 1, b = 1, c = 2, x ≠ 0": "-log(1 - x)/x",
            "a = 1/2, b = 1/2, c = 1": "2 ellipk(x)/pi",
            "a = -1/2, b = 1/2, c = 1": "2 ellipe(x)/pi",
            "a = 1/2, b = 1/2, c = 3/2, x > 0": "asin(either_root(x))/either_root(x)",
            "a = 1, b = 1, c = 3/2, x > 0": "asin(sqrt(x))/sqrt(x*(1 - x))",
            "a + b = 1, c = 1": "legendre(-a, 1 - 2x)",
            "a + b = 0, c = 1/2": "chebyshevt(b, 1 - 2x)",
            "a + b = 2, c = 3/2, a ≠ 1": "chebyshevu(-a, 1 - 2x)/(1 - a)",
            "a = 1/2, b = 1, c = 3/2, x < 0": "atan(either_root(-x))/either_root(-x)",
            "a = 1/2, b = 1, c = 3/2, x > 0": "atanh(either_root(x))/either_root(x)",
        },
        positive_if="a >= 0, b >= 0, c > 0, x >= 0",
    ),
}
