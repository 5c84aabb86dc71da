import mpmath
import pytest
from flint import arb

from helpers import agrees
from verify import parse
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape
from verify.numerics.balls import to_mpf
from verify.numerics.pieces import x
from verify.numerics.roots import SmoothTape, isolate, polish


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cos(x)", {"-pi/2": 1, "pi/2": 1}),
        ("1 - cos(x - 1/3)", {"1/3": 2}),
        ("(x - 1/3) - tanh(x - 1/3)", {"1/3": 3}),
        ("(x - 1/3)^2 - 1e-40", {"1/3 - 1e-20": 1, "1/3 + 1e-20": 1}),
        ("(x - 1/3)^2 + 1e-40", {}),
        ("sinh(x - 1/7)^11", {"1/7": 11}),
    ],
)
def test_every_zero_is_found_once_with_its_multiplicity(text, expected):
    function = SmoothTape(Tape([parse(text)], x))
    with working_precision(300):
        found = sorted(
            isolate(function, Interval(arb(-4), arb(4))), key=lambda root: root.where.mid()
        )
    assert [root.multiplicity for root in found] == list(expected.values())
    for root, where in zip(found, expected, strict=True):
        assert agrees(to_mpf(root.where), parse(where).evalf(60), 50)


def test_polishing_carries_a_root_to_more_digits():
    function = SmoothTape(Tape([parse("x*exp(x) - 1")], x))
    with working_precision(40):
        (root,) = isolate(function, Interval(arb(0), arb(1)))
    with working_precision(220):
        assert agrees(to_mpf(polish(function, root, 200).where), mpmath.lambertw(1), 55)
