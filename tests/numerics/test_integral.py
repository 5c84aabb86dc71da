import mpmath
import pytest

from helpers import agrees
from verify import Undecided, parse
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.balls import to_mpf
from verify.numerics.integral import Integrals
from verify.numerics.pieces import Piece, analytic_pieces

LINE = ("-inf", "inf")


def integrals(formula, ends):
    return Integrals(tuple(analytic_pieces(Piece(parse(formula), *map(parse, ends)))))


def area(formula, ends, bits=140):
    return integrals(formula, ends).ball(bits)


@pytest.mark.parametrize(
    ("formula", "ends", "expected"),
    [
        ("exp(-(x - 1e9)^2*1e18) + 1e-9*exp(-x^2)", LINE, "2e-9*sqrt(pi)"),
        ("exp(-x^2) + 1e-20*exp(-(x - 0.3)^2*1e18)", LINE, "sqrt(pi)*(1 + 1e-29)"),
        ("1 + 1e-25*exp(-(x - 0.3)^2*1e4)", ("0", "2"), "2 + 1e-27*sqrt(pi)"),
        ("1/(1e-18 + (x - 0.3)^2)", LINE, "1e9*pi"),
        ("exp(-1e18*(x^2 - 0.6x + 0.09))", LINE, "1e-9*sqrt(pi)"),
        ("exp(-(x/1e9)^2)", LINE, "1e9*sqrt(pi)"),
        ("exp(-(x - 1e60)^2) + exp(-x^2)", LINE, "2sqrt(pi)"),
        ("x^1000*exp(-1000x)", ("0", "inf"), "1000!/1000^1001"),
        ("exp(-x^1000)", LINE, "2gamma(1.001)"),
        ("(1 + |x|)^(-1.001)", LINE, "2000"),
        ("1/(x*log(x)^2)", ("2", "inf"), "1/log(2)"),
        ("exp(-log(x)^2/2)/x", ("0", "inf"), "sqrt(2pi)"),
        ("exp(-|x - 0.3|)", LINE, "2"),
        ("|sin(x)|", ("0", "10"), "7 + cos(10)"),
        ("(x - 1/3)^(-0.999)", ("1/3", "4/3"), "1000"),
        ("(1 - x^2)^(-1/2)", ("-1", "1"), "pi"),
        ("1/sqrt(cos(x))", ("0", "pi/2"), "gamma(1/4)^2/(2sqrt(2pi))"),
        ("-log(x)", ("0", "1"), "1"),
        ("x/sinh(x)", LINE, "pi^2/2"),
        ("exp(-x - exp(-x))", LINE, "1"),
        ("exp(-x^2)*(1 + erf(5x))", LINE, "sqrt(pi)"),
        ("erfc(x)", ("0", "inf"), "1/sqrt(pi)"),
        ("1/(x*(1 + log(x))^2)", ("1", "inf"), "1"),
        ("log(1 + 1/x^2)", LINE, "2pi"),
        ("log(sin(x))", ("0", "pi"), "-pi*log(2)"),
        ("sin(x)^2/x^2", LINE, "pi"),
        ("sin(x)/x", LINE, "pi"),
        ("cos(x)/(1 + x^2)", LINE, "pi/e"),
        ("(1 - cos(x))/x^2", LINE, "pi"),
    ],
)
def test_integrator_finds_the_mass_itself_and_encloses_it(formula, ends, expected):
    found = integrals(formula, ends)
    assert found.is_proved()
    # With few bits, the tails and the errors of the rules are most of the radius.
    for bits in (4, 140):
        with working_precision(400):
            assert found.ball(bits).contains(ball(parse(expected)))
        assert found.ball(bits).rel_accuracy_bits() >= bits


def test_a_tail_without_a_bound_is_estimated_and_says_so():
    found = integrals("1/gamma(x)", ("0", "inf"))
    assert not found.is_proved()
    assert agrees(to_mpf(found.ball(64)), mpmath.quad(mpmath.rgamma, [0, 2, 5, 10, 40]), 18)


@pytest.mark.parametrize(
    ("formula", "ends"),
    [
        ("1/(1 + |x|)", LINE),
        ("1/(x*log(x))", ("2", "inf")),
        ("exp(-x^2) + 1e-50/(1 + |x|)", LINE),
        ("1/(1 - x)", ("0", "1")),
        ("exp(-x^2)/(x - 2)^2", LINE),
        ("log(1 + x)", ("0", "inf")),
        ("exp(x^2)", LINE),
        ("exp(-x)", LINE),
        ("exp(1/x)", ("0", "1")),
    ],
)
def test_divergent_integral_is_infinite(formula, ends):
    found = area(formula, ends)
    assert not found.is_finite()
    assert found > 0


def test_endless_kinks_are_refused_rather_than_guessed():
    with pytest.raises(Undecided):
        area("|sin(x)|*exp(-x^2)", LINE)
