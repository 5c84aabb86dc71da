import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError, parse
from verify.formulas.printer import to_text
from verify.formulas.values import exact

x, h, n, theta, omega, beta, N, S = sp.symbols("x h n theta omega beta N S", real=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x^2 − x**3", 2 * x**2 - x**3),
        ("-x^2", -(x**2)),
        ("2^3^2", 512),
        ("0.1 + 2e-8", sp.Rational(1, 10) + sp.Rational(2, 10**8)),
        ("||x| - 1| + abs(h)", abs(abs(x) - 1) + abs(h)),
        ("|x - 1| + 2|x + 1|", abs(x - 1) + 2 * abs(x + 1)),
        ("sech^2(h) tanh²(h)", sp.sech(h) ** 2 * sp.tanh(h) ** 2),
        ("log cosh(x)", sp.log(sp.cosh(x))),
        ("2πθω", 2 * sp.pi * theta * omega),
        ("(2n - 1)!^2", sp.factorial(2 * n - 1) ** 2),
        ("beta*N*S", beta * N * S),
        ("lambda + I", sp.Symbol("lambda", real=True) + sp.Symbol("I", real=True)),
        ("gamma(1/2)", sp.sqrt(sp.pi)),
        ("e^{-x²} · √(2π)", sp.exp(-(x**2)) * sp.sqrt(2 * sp.pi)),
        ("x(1 - x)", x * (1 - x)),
        ("-inf", -sp.oo),
        ("+".join(["x"] * 900), 900 * x),
    ],
)
def test_text_is_read_as_on_paper(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1/2x", ["(1/2)*x", "1/(2*x)"]),
        ("e^2x", ["(e^2)*x", "e^(2*x)"]),
        ("sin 2x", ["sin(2)*x", "sin(2*x)"]),
        ("tanh h^2", ["tanh(h)^2", "tanh(h^2)"]),
        ("√2x", ["sqrt(2)*x", "sqrt(2*x)"]),
        ("|2|x| - 1|", ["abs(a)*b*abs(c)", "abs(a*abs(b)*c)"]),
        ("sin^-1(x)", ["inverse", "1/sin"]),
        ("n!!", ["double factorial", "(n!)!"]),
    ],
)
def test_text_with_two_readings_is_refused_with_both(text, readings):
    with pytest.raises(InputError) as refusal:
        parse(text)
    assert all(reading in str(refusal.value) for reading in readings)


@pytest.mark.parametrize(
    ("text", "message", "column"),
    [
        ("exp(-x^2) + sqr(x)", "did you mean sqrt", 12),
        ("exp(-x^2", "ends too early", 8),
        ("x + $", "unexpected '\\$'", 4),
        ("x + 1/0", "undefined", 4),
        ("2 + sqrt(-1)", "not a real number", 4),
        ("1 000", "sign is missing", 2),
        ("x + f(x)", "unknown function 'f'", 4),
        ("__import__('os')", "unexpected '_'", 0),
    ],
)
def test_error_points_at_its_place(text, message, column):
    with pytest.raises(InputError, match=message) as refusal:
        parse(text)
    assert str(refusal.value).splitlines()[-1].index("^") == 2 + column


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "(x^9999)^9999",
        "(10^3999)^9999",
        "exp(exp(exp(10)))",
        "exp(1e9*log(2))",
        "12^0.99999999999",
        "1e99999999",
        "(10^9)!",
        "(" * 100 + "x" + ")" * 100,
        "x^" * 500 + "x",
        "-" * 3000 + "x",
        "x+" * 5000 + "x",
    ],
    ids=lambda text: text[:20],
)
def test_input_beyond_a_limit_is_refused(text):
    with pytest.raises(InputError, match=r"limit|more than"):
        parse(text)


def test_float_counts_as_the_decimal_it_prints_as():
    assert exact(0.1) == exact(sp.Float("0.1")) == sp.Rational(1, 10)


EXPRESSIONS = st.recursive(
    st.sampled_from([x, h, theta, sp.pi, sp.E])
    | st.fractions(-9, 9, max_denominator=9).map(sp.Rational),
    lambda inner: st.one_of(
        st.builds(lambda a, b: a + b, inner, inner),
        st.builds(lambda a, b: a * b, inner, inner),
        st.builds(
            lambda a, k: (1 + a**2) ** k, inner, st.sampled_from([-2, -1, sp.Rational(-3, 2), x])
        ),
        st.builds(
            lambda f, a: f(a), st.sampled_from([sp.tanh, sp.sech, abs, sp.erfc, sp.atan]), inner
        ),
    ),
    max_leaves=8,
)


@given(EXPRESSIONS)
@settings(max_examples=150)
def test_print_then_parse_keeps_the_value(expression):
    point = {x: sp.Rational(2, 7), h: sp.Rational(-5, 3), theta: sp.Rational(9, 8)}
    before, after = (e.evalf(30, subs=point) for e in (expression, parse(to_text(expression))))
    assert abs(before - after) <= 1e-25 * max(1, abs(before))


@given(
    st.lists(st.sampled_from([*"x2()[]|^*/+-!,.√² ", "exp", "log", "1e3", "inf", "0"]), max_size=12)
)
@settings(max_examples=500)
def test_any_text_gives_an_expression_or_a_clear_refusal(pieces):
    try:
        expression = parse("".join(pieces))
    except InputError as refusal:
        assert str(refusal).endswith(("^", "empty"))  # noqa: PT017
    else:
        assert not expression.has(sp.nan, sp.zoo, sp.I)


@pytest.mark.parametrize("text", ["stirling2(-1, 3)", "stirling2(5/2, 1)"])
def test_a_stirling_number_needs_counts(text):
    with pytest.raises(InputError, match="whole numbers"):
        parse(text)


def test_zeta_far_to_the_left_is_refused():
    with pytest.raises(InputError):
        parse("zeta(sinh(log(1e-300)))")
