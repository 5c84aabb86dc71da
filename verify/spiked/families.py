"""The noises that the judge searches, and that the Hypothesis strategies draw from."""

from dataclasses import replace
from fractions import Fraction

from verify.judge.model import CHANCE, PLACE, SIZE, SPREAD, Family, ParameterRange

_SHARE = ParameterRange(Fraction(0), Fraction(1), 2.2, ("1/4", "3/4", 4))
_FREQUENCY = ParameterRange(Fraction(1), None, 1.9, ("2", "4", 1))


def _bimodal(share: Fraction) -> str:
    """Two normals with total variance 1, of which `share` lies within each mode."""
    return f"bimodal(sqrt({1 - share}), sqrt({share}))"


def _scale_mixture(chance: Fraction, share: Fraction) -> str:
    """Two centred normals with total variance 1. The first has this chance and this share of it."""
    narrow, wide = share / chance, (1 - share) / (1 - chance)
    return f"mixture({chance}: normal(0, sqrt({narrow})), {1 - chance}: normal(0, sqrt({wide})))"


def _rippled(depth: Fraction, frequency: Fraction) -> str:
    """A normal density times 1 + depth·cos(frequency·x), rescaled to variance 1."""
    damped = f"{depth}*exp(-({frequency})^2/2)"
    scale = f"sqrt(1 - ({frequency})^2*{damped}/(1 + {damped}))"
    return f"exp(-({scale}*x)^2/2)*(1 + {depth}*cos({frequency}*{scale}*x))"


def _student(freedom: Fraction) -> str:
    """Student's t, rescaled to variance 1."""
    return f"(1 + x^2/({freedom - 2}))^(-{(freedom + 1) / 2})"


REGULAR = (
    Family(_bimodal, (replace(_SHARE, half_width=3),), is_atomic=False),
    Family(_scale_mixture, (_SHARE, _SHARE), is_atomic=False),
    Family(
        _rippled,
        (ParameterRange(Fraction(0), Fraction(1), 1.5, ("1/10", "1/2", 10)), _FREQUENCY),
        is_atomic=False,
    ),
)
HEAVY_TAILED = (
    Family(_student, (ParameterRange(Fraction(2), None, 1.2, ("3", "5", 1)),), is_atomic=False),
)
"""Regular noises that are kept apart, since simulations need all moments."""
SMOOTH = tuple(
    Family(text.format, spans, is_atomic=False)
    for text, spans in (
        ("normal(0, {})", (SPREAD,)),
        ("logistic(0, {})", (SPREAD,)),
        ("bimodal({}, {})", (SPREAD, ParameterRange(Fraction(0), None, 1.3, ("1/2", "1", 4)))),
        ("exp(-x^4 + {}*x^2)", (ParameterRange(Fraction(0), None, 1.5, ("1/2", "2", 2)),)),
        ("exp(-sqrt({} + x^2))", (SIZE,)),
    )
)
"""Positive and symmetric, with all moments, but of any variance."""
LOPSIDED = (
    Family(
        "mixture({0}: normal({1}, {2}), 1 - {0}: normal)".format,
        (CHANCE, PLACE, SPREAD),
        is_atomic=False,
    ),
)
