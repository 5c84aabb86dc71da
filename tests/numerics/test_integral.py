import pytest

from helpers import agrees
from verify import Undecided, parse
from verify.numerics.balls import to_mpf
from verify.numerics.integral import integral
from verify.numerics.pieces import Piece, analytic_pieces

LINE = ("-inf", "inf")


def area(formula, ends, bits=140):
    return integral(tuple(analytic_pieces(Piece(parse(formula), *map(parse, ends)))), bits)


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
    ],
)
def test_integrator_finds_the_mass_itself(formula, ends, expected):
    found = area(formula, ends)
    assert found.rel_accuracy_bits() >= 140
    assert agrees(to_mpf(found), parse(expected).evalf(60), 42)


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
