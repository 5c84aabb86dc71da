"""The formulas for any law, against the constants of single laws."""

import mpmath
import pytest
import sympy as sp

import verify
from derivations import DERIVATIONS
from derivations.notation import E
from helpers import agrees

h, s, theta, tau, n = sp.symbols("h s theta tau n")


def over(formula, atoms):
    def mean(body):
        return sum(weight * body.doit().subs(h, value) for value, weight in atoms.items())

    return formula.replace(E, mean)


def test_general_formulas_give_the_constants_of_a_flat_field():
    a = sp.atanh(1 / sp.sqrt(3))
    atoms, general = {a: sp.S.Half, -a: sp.S.Half}, verify.field_formulas("symmetric")
    assert over(general.theta_c.exact, atoms) == sp.Rational(3, 2)
    assert sp.simplify(over(general.V_tau.exact.subs(tau, 3), atoms)) == sp.Rational(400, 243)
    last = [
        (row["tau"], sp.simplify(over(row["not zero"].exact, atoms)) != 0)
        for row in general.flatness
    ]
    assert last == [(2, False), (3, True)]


@pytest.mark.parametrize("order", [3, 4, 7])
def test_the_stirling_form_is_the_derivative_of_any_order(order):
    formula = verify.field_formulas("any").derivative.exact.subs({n: order, theta: 2, "m": 1})
    expected = mpmath.diff(
        lambda x: -mpmath.log(mpmath.cosh(mpmath.sqrt(2) * x + 0.5)), mpmath.sqrt(2), order
    )
    assert agrees(mpmath.mpf(over(formula, {sp.S.Half: 1}).evalf(40)), expected, 25)


@pytest.mark.parametrize(
    ("command", "law"), [("field", "any"), ("field", "centred"), ("noise", "regular")]
)
def test_a_class_has_formulas_in_every_format(spinverify, command, law):
    plain = spinverify(command, law)
    assert plain.status == 0
    assert "undefined" not in plain.out
    assert r"\begin{aligned}" in spinverify(command, law, "--format", "latex").out
    answer = spinverify(command, law, "--format", "json").json
    assert answer["V" if command == "field" else "G"]["latex"]


def test_a_printed_formula_can_be_pasted_into_a_claim():
    formula = verify.field_formulas("symmetric").V_tau
    assert verify.check(f"V_tau = {formula}", field="two_point(1/2)")


def test_a_mean_without_a_closed_form_stays_unevaluated_and_still_computes():
    formula = verify.field_constants("normal(0, s)").theta_c
    assert str(formula) == "1/E[sech(h)**2]"

    def expected(scale):
        return 1 / mpmath.quad(
            lambda z: mpmath.npdf(z) / mpmath.cosh(scale * z) ** 2, [-9, -1, 0, 1, 9]
        )

    assert agrees(mpmath.mpf(formula.exact.subs(s, 2).evalf(15)), expected(2), 10)
    slope = (expected(mpmath.mpf("2.000001")) - expected(mpmath.mpf("1.999999"))) / mpmath.mpf(
        "2e-6"
    )
    assert agrees(mpmath.mpf(formula.exact.diff(s).subs(s, 2).evalf(15)), slope, 8)


def test_a_family_says_where_tau_and_the_transition_change():
    below, point, above = verify.field_constants("two_point(a)").phases
    assert point["from"].exact == sp.atanh(1 / sp.sqrt(3))
    assert (below["transition"], point["tau"], above["transition"]) == (
        "continuous",
        3,
        "first-order",
    )


def test_a_tricritical_point_without_a_closed_form_matches_root_finding():
    def fourth(a):
        return mpmath.quad(
            lambda v: mpmath.npdf(v, a, 0.25) * (3 * mpmath.tanh(v) ** 2 - 1) / mpmath.cosh(v) ** 2,
            [-3, 0, 1, 4],
        )

    with mpmath.workdps(15):
        expected = mpmath.findroot(fourth, 0.7)
    _, point, _ = verify.field_constants("bimodal(a, 1/4)", digits=10).phases
    assert agrees(point["from"], expected, 10)


def test_derive_marks_each_step(spinverify):
    steps = spinverify("derive", "critical", "--format", "json").json["steps"]
    assert [(step["kind"], step["source"]) for step in steps[:2]] == [
        ("cited", "hlf (89)"),
        ("computed", "hlf (89)"),
    ]
    assert all(
        step.source or step.kind != "cited"
        for build in DERIVATIONS.values()
        for step in build().steps
    )


def test_an_unevaluated_mean_sees_a_narrow_peak_and_refuses_a_jump():
    theta_c = verify.field_constants("bimodal(a, 1/10000)").theta_c.exact
    assert float(theta_c.subs("a", 5).evalf(15)) == pytest.approx(sp.cosh(5.0) ** 2, rel=1e-6)
    assert "F" in verify.noise_constants("mixture(1/2: normal, 1/2: uniform(-a, a))").undecided


def test_a_family_asked_for_twice_has_the_same_formula():
    assert [str(verify.noise_constants("bimodal(a, 1)").G) for _ in range(2)] == ["E[P_2**2]"] * 2


def test_a_kink_in_another_spelling_gets_no_finite_formula():
    assert "G" in verify.noise_constants("exp(-sqrt(a*x^2 + x^4))").undecided
