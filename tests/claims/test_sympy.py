import pytest
import sympy as sp

import verify

x, k, n = sp.Symbol("x"), sp.Symbol("k"), sp.Symbol("n", integer=True, positive=True)
a, m = sp.Symbol("a", positive=True), sp.Symbol("m", integer=True)


@pytest.mark.parametrize(
    ("relation", "verdict"),
    [
        (sp.Eq(sp.Sum(k, (k, 1, n)), n * (n + 1) / 2), "proved"),
        (sp.Eq(sp.Sum(k, (k, 3, 1)), -2), "proved"),
        (sp.Eq(sp.Sum(2**-k, (k, m, sp.oo)), 2 ** (1 - m)), "proved"),
        (sp.Eq(sp.Limit(sp.sign(x), x, k), sp.sign(k)), "refuted"),
        (sp.Eq(sp.Sum(1, (k, 1, m)) + sp.Limit(1 / m, m, sp.oo), sp.Max(m, 0)), "refuted"),
        (sp.Ge(sp.Sum(k**2, (k, 1, m)), 0, evaluate=False), "refuted"),
        (sp.Eq(sp.Limit(sp.Sum(1 / k**2, (k, 1, m)), m, sp.oo), sp.pi**2 / 6), "proved"),
        (sp.Eq(sp.Sum(1, (x, 1, k), (k, 1, n)), n * (n + 1) / 2), "proved"),
        (sp.Eq(sp.Sum(1, (k, 2, n), (n, 0, 3)), 2), "proved"),
        (sp.Eq(sp.Sum(1, (k, 1, 1 + sp.sign(x))) * sp.sin(sp.pi * x), 0), "refuted"),
        (sp.Eq(sp.Limit(sp.sin(x) / x, x, 0, "+-"), 1), "proved"),
        (sp.Eq(sp.Limit(sp.sin(sp.pi / n), n, 0) + n, n), "inconclusive"),
        (sp.Eq(sp.Limit(sp.Sum(1, (k, 1, m), (m, -3, -1)) + 1 / m, m, sp.oo), -6), "proved"),
        (sp.Eq(sp.Limit((-1) ** (m * (m + 1)), m, sp.oo), 1), "proved"),
        (sp.Lt(sp.LambertW(1), sp.EulerGamma, evaluate=False), "proved"),
        (sp.Eq(sp.sqrt(x**2), x), "refuted"),
        (sp.log(1 + a) < a, "proved"),
        (sp.log(1 + x) < x, "refuted"),
        (sp.Eq(sp.Derivative(sp.exp(2 * x), x, 2), 4 * sp.exp(2 * x)), "proved"),
        (sp.Eq(sp.Limit(abs(x) / x, x, 0, "-"), -1), "proved"),
        (sp.Gt(sp.Integral(sp.exp(-(x**2)), (x, 0, sp.oo)), 0.89, evaluate=False), "refuted"),
        (sp.Max(x, a, 1) + x**2 >= 1, "proved"),
    ],
)
def test_a_sympy_relation_is_judged_with_what_its_symbols_assume(relation, verdict):
    assert verify.check(relation).verdict == verdict


def test_a_plain_symbol_may_end_a_sum_if_the_call_declares_it_whole():
    relation = sp.Eq(sp.Sum(2 * k - 1, (k, 1, x)), x**2)
    assert verify.check(relation, integers="x", assume=x > 0)


@pytest.mark.parametrize(
    ("relation", "value"),
    [(sp.Eq(x, -9), sp.Sum(k, (k, 5, 1))), (x > 1, a + 1), (sp.Eq(sp.sin(sp.pi * x), 0), m)],
)
def test_a_value_that_is_set_means_what_it_does_in_a_relation(relation, value):
    assert verify.check(relation, set={x: value}).verdict == "proved"


def test_a_symbol_with_assumptions_can_be_set_to_a_number_but_not_to_a_formula():
    relation = sp.Eq(sp.Sum(1, (k, 1, n)), x)
    assert verify.check(relation, set={n: 3, x: 3})
    with pytest.raises(verify.InputError, match="Use subs"):
        verify.check(relation, set={n: x})


def test_a_value_that_is_set_is_refused_where_it_would_be_if_written_in():
    u = sp.Symbol("u")
    with pytest.raises(verify.InputError, match="both sides"):
        verify.check(sp.Eq(sp.Limit(abs(u) ** 2 / x, x, 0, "+-"), 1), set={u: sp.sqrt(x)})


def test_assumptions_may_be_sympy_relations_too():
    assert verify.check(x**2 > x, assume=x > 1).verdict == "proved"


@pytest.mark.parametrize(
    "relation",
    [
        sp.Eq(x, x),
        sp.Eq(sp.Function("u")(x + 1), x),
        sp.Symbol("e") > 2,
        sp.Eq(sp.Integral(x, x), x),
    ],
)
def test_what_would_be_misread_is_refused(relation):
    with pytest.raises(verify.InputError):
        verify.check(relation)


def test_a_verdict_is_typeset_in_a_notebook():
    shown = verify.check("sqrt(a^2) = a")._repr_latex_()
    assert r"\textbf{refuted:}\quad \sqrt{a^{2}} = a" in shown


def test_a_limit_from_one_side_ignores_what_its_variable_assumes():
    q = sp.Symbol("q", negative=True)
    assert verify.check(sp.Eq(sp.Limit(abs(q + 1) / (q + 1), q, -1, "+"), 1, evaluate=False))


@pytest.mark.parametrize(
    "side",
    [
        sp.Symbol("w", imaginary=True),
        sp.Symbol("w", commutative=False),
        sp.Symbol("w", irrational=True),
        sp.Symbol("x+1"),
        x + sp.Symbol("x", positive=True),
        sp.Symbol("π"),
        sp.Integral(sp.Symbol("x", positive=True), (x, 0, 1)),
        1.000000000000001 * x,
        sp.hermite(n, x),
        sp.Sum(1, (k, 1, a)),
        sp.Sum(1, (k, 1, n / 2)),
        sp.Sum(1, (x, 1, 2), (k, 1, x)),
        sp.Limit(sp.Product(1, (k, 1, x)), x, sp.oo),
        sp.polygamma(a, 2),
        sp.Limit(sp.sign(x) * abs(x**x), x, 0, "+-"),
        sp.Derivative(abs(sp.sqrt(x)) ** 2, x),
        sp.Symbol("Δx") ** 2,
        sp.Limit((-1) ** x / x, x, sp.oo),
        sp.Limit(sp.sqrt(x) / sp.sqrt(abs(x)), x, 0, "+-"),
        sp.Symbol("θ") - sp.Symbol("theta"),
        x * verify.field_constants("normal").theta_c,
    ],
)
def test_what_a_claim_would_read_otherwise_is_refused(side):
    with pytest.raises(verify.InputError):
        verify.check(sp.Eq(side, 1, evaluate=False))


def test_bernoulli_numbers_are_not_read_with_the_other_sign():
    k = sp.Symbol("k", integer=True)
    with pytest.raises(verify.InputError, match="opposite signs"):
        verify.check(sp.Eq(sp.Sum(sp.bernoulli(k), (k, 0, 1)), sp.S.Half, evaluate=False))
