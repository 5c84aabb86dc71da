import pickle
from decimal import Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import agrees, atoms_text
from verify import as_law, field_constants

ATOMS = st.dictionaries(
    st.fractions(-3, 3, max_denominator=4), st.integers(1, 5), min_size=1, max_size=4
)
THETAS = st.fractions(Fraction(1, 5), 9, max_denominator=7)


def minimiser_on_a_grid(atoms, theta):
    m = np.linspace(-1, 1, 40_001)
    energy = sum(w * np.log(np.cosh(theta * m + float(h))) for h, w in atoms.items()) / sum(
        atoms.values()
    )
    return m[np.argmin(theta * m**2 / 2 - energy)]


@given(ATOMS, THETAS)
@settings(max_examples=60)
def test_magnetisation_is_the_global_minimiser(atoms, theta):
    found = float(field_constants(atoms_text(atoms), theta).magnetisation)
    expected = minimiser_on_a_grid(atoms, float(theta))
    if all(atoms.get(-at) == weight for at, weight in atoms.items()):
        expected = abs(expected)
    # Four steps of the grid.
    assert found == pytest.approx(expected, abs=2e-4)


@given(ATOMS, THETAS)
def test_reflecting_the_field_flips_only_the_magnetisation(atoms, theta):
    plain, reflected = (field_constants(atoms_text(atoms, sign), theta) for sign in (1, -1))
    for key, entry in plain.entries().items():
        if key == "magnetisation" and plain.regime == "polarised":
            assert Decimal(entry.text) == -Decimal(reflected.magnetisation.text)
        else:
            assert str(entry) == str(getattr(reflected, key)), key


@given(ATOMS)
@pytest.mark.slow
def test_the_minimiser_jumps_where_a_first_order_transition_is_reported_and_not_before(atoms):
    constants = field_constants(atoms_text(atoms))
    end = 12.0 if constants.transition == "none" else float(constants.theta_transition)
    path = [
        abs(minimiser_on_a_grid(atoms, theta)) * theta
        for theta in np.linspace(0.5, end * 0.9999, 150)
    ]
    signs = {
        np.sign(round(minimiser_on_a_grid(atoms, t), 3)) for t in np.linspace(0.5, end * 0.9999, 20)
    }
    assert max(np.diff(path)) < 0.1 * end
    assert not {-1, 1} <= signs
    if constants.transition == "first-order":
        before, after = (minimiser_on_a_grid(atoms, end * factor) for factor in (0.99999, 1.00001))
        assert abs(after - before) > 0.01


@given(
    st.sampled_from(["normal(0, 1/2)", "two_point(1)", "laplace(1, 1)"]),
    st.integers(1, 30),
    st.integers(1, 30),
)
@settings(max_examples=8)
def test_more_digits_extend_fewer(law, digits, more):
    short, long = (field_constants(law, 3, digits=d).V.text for d in (digits, digits + more))
    half_unit = mpmath.mpf(10) ** Decimal(short).as_tuple().exponent / 2
    assert abs(mpmath.mpf(short) - mpmath.mpf(long)) <= half_unit * (1 + 1e-12)


def test_results_neither_depend_on_nor_change_the_callers_precision():
    texts = set()
    for digits in (5, 200):
        with mpmath.workdps(digits), flint.ctx.workdps(digits):
            before = mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap
            found = field_constants("exp(-x^4)", 2, digits=30).V
            assert (mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap) == before
        texts.add(mpmath.nstr(found.value, 30))
    assert len(texts) == 1


@pytest.mark.parametrize(
    ("tau", "curvature"),
    [(3, "24"), (4, "10648/15"), (5, "2500000/63"), (6, "772187591312/212625")],
)
def test_flat_fields_have_their_flatness_exactly(tau, curvature):
    constants = field_constants(f"flat({tau})")
    assert (constants.tau, constants.transition) == (tau, "continuous")
    assert constants.theta_c.exact == sp.harmonic(tau - 1)
    assert constants.curvature.exact == sp.Rational(curvature)
    # The curvature is the derivative of order 2τ at 0 of H(x) = x²/2 − E log cosh(√θc·x + h).
    root = mpmath.sqrt(mpmath.harmonic(tau - 1))
    derivative = -sum(
        mpmath.mpf(atom.weight.evalf(60))
        * mpmath.diff(mpmath.tanh, mpmath.mpf(atom.value.evalf(60)), 2 * tau - 1)
        for atom in as_law(f"flat({tau})").atoms
    )
    assert agrees(root ** (2 * tau) * derivative, curvature, 30)


@pytest.mark.parametrize(
    ("offset", "tau", "transition"),
    [("-1e-30", 2, "continuous"), ("0", 3, "continuous"), ("1e-30", 2, "first-order")],
)
def test_flatness_and_transition_are_decided_beside_the_tricritical_point(offset, tau, transition):
    constants = field_constants(f"two_point(atanh(1/sqrt(3)) + {offset})")
    assert (constants.tau, constants.transition) == (tau, transition)
    assert not constants.undecided


def test_regime_is_decided_a_hair_from_the_critical_point():
    above = field_constants("constant(0)", "1 + 1e-40")
    assert above.regime == "low"
    # Without a field, m ~ √(3(θ − 1)) as θ falls to 1.
    assert agrees(above.magnetisation, mpmath.sqrt(3) * mpmath.mpf("1e-20"), 15)
    assert field_constants("constant(0)", "1 - 1e-40").regime == "high"


def test_asymmetric_field_can_still_be_flat_at_the_origin():
    # These weights make E t = E t³ = 0 for t = tanh h, and E t² = 3/64.
    law = "atoms(-atanh(1/4): 2/5, atanh(1/8): 1/2, atanh(3/8): 1/10)"
    constants = field_constants(law, "critical")
    assert constants.theta_c.exact == sp.Rational(64, 61)
    assert (constants.tau, constants.transition, constants.regime) == (2, "continuous", "critical")


def test_a_zero_found_only_numerically_is_noted_as_unproved():
    # Here t = tanh h has density ∝ 4 + sin πt + 2 sin 2πt, so that E t = 0.
    constants = field_constants("(4 + sin(pi*tanh(x)) + 2sin(2pi*tanh(x)))*sech(x)^2")
    assert constants.tau is None
    assert "no proof" in constants.notes["theta_c"]
    assert "odd order 3" in constants.notes["tau"]


def test_no_critical_constant_is_shown_where_the_critical_law_does_not_apply():
    for law, cause in [
        ("two_point(1)", "not the global minimum"),
        ("three_point(3, 0.1)", "not the global minimum"),
        ("constant(0)", "constant"),
        ("atoms(atanh(1/2): 1/3, -atanh(1/4): 2/3)", "needs τ"),
    ]:
        constants = field_constants(law)
        assert constants.V_tau is None
        assert cause in constants.notes["V_tau"]
    assert field_constants("normal", "critical").V is None


def test_the_regime_changes_at_a_first_order_transition_and_not_at_theta_c():
    assert field_constants("two_point(1)", "2.1").regime == "high"
    assert field_constants("two_point(1)", "2.11").regime == "low"
    assert field_constants("two_point(1)", "critical").regime == "low"


def test_flatness_of_a_field_that_is_not_centred_is_taken_at_the_minimiser():
    # tanh(θm + h) is 1/2 or −1/4, weighted so that H″ and H‴ vanish: m = 1/26 at θ = 52/45.
    law = "atoms(atanh(1/2) - 2/45: 5/13, -atanh(1/4) - 2/45: 8/13)"
    constants = field_constants(law, "52/45")
    assert agrees(constants.magnetisation, mpmath.mpf(1) / 26, 15)
    assert (constants.regime, constants.tau, constants.V) == ("critical", 2, None)
    assert "without proof" in constants.notes["tau"]
    assert constants.transition == "continuous"
    assert agrees(constants.theta_transition, mpmath.mpf(52) / 45, 15)


def test_first_order_transition_of_a_density_solves_the_tie():
    def mean(function):
        nodes = mpmath.linspace(-6, 6, 241)
        total = mpmath.fsum(
            mpmath.npdf(z) * (function(2 + z / 2) + function(-2 - z / 2)) for z in nodes
        )
        return total / (2 * mpmath.fsum(map(mpmath.npdf, nodes)))

    def tie(theta, y):
        phi = mean(lambda h: mpmath.log(mpmath.cosh(y + h) / mpmath.cosh(h)))
        return y / theta - mean(lambda h: mpmath.tanh(y + h)), y**2 / (2 * theta) - phi

    with mpmath.workdps(15):
        expected, _ = mpmath.findroot(tie, (4, 3.8))
    assert agrees(field_constants("bimodal(2, 1/2)").theta_transition, expected, 8)


def test_tie_that_no_symmetry_explains_is_not_called_a_regime():
    assert field_constants("two_point(300)", 600).regime == "high"  # the origin wins by exp(−600)/2
    assert "regime" in field_constants("two_point(1e9)", "2e9").undecided


def test_jump_caused_by_a_far_tail_is_found():
    constants = field_constants("mixture(0.9: constant(1), 0.1: (-h)^(-3/2) on [-inf, -1])")
    assert constants.transition == "first-order"


def test_results_pickle_after_they_are_read():
    constants = field_constants("two_point(1)", 3)
    entries = constants.entries()
    assert pickle.loads(pickle.dumps(constants)).entries() == entries


def test_free_parameter_gives_formulas():
    a = sp.Symbol("a")
    assert field_constants("two_point(a)").theta_c.exact == sp.cosh(a) ** 2
    assert field_constants("uniform(-a, a)").theta_c.exact == a / sp.tanh(a)
    formula = field_constants("two_point(a)").V_tau.exact
    # This value and the last are from cli/reference_cases.json.
    assert agrees(formula.subs(a, sp.S.Half).evalf(30), "5.69386670355496119981590", 20)
    assert str(field_constants("normal(0, s)").theta_c) == "1/E[sech(h)**2]"
    assert field_constants("normal(0, s)", set={"s": 1}).theta_c.text == "1.65096731686793"
