"""Strategies for laws and their parameters. A law is drawn as text, ready to paste into a command."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import Literal, get_args

import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from numpy.typing import ArrayLike

from verify.curie_weiss import families as fields
from verify.curie_weiss.constants import Regime, field_constants
from verify.exclusion import exclusive
from verify.judge.model import CHANCE, Family
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.sampling import atom_table, sample_law
from verify.numerics.floats import Floats, as_float, logarithm
from verify.runs.streams import Seed
from verify.spiked import families as noises
from verify.spiked.constants import noise_constants

Kind = Literal["symmetric", "centred", "any"]


class DrawnLaw(str):
    """The text of a law, which also offers what NumPy code needs of it."""

    __slots__ = ()

    @property
    def atoms(self) -> tuple[Floats, Floats]:
        """The atoms' values and chances. Both are empty for a law with a density alone."""
        return exclusive(lambda: atom_table(as_definite_law(self)))()

    @exclusive
    def pdf(self, points: ArrayLike) -> Floats:
        """The density at these points. Its integral is 1 less the mass of the atoms."""
        law, places = as_definite_law(self), np.asarray(points, float)
        if law.density is None:
            return np.zeros(places.shape)[()]
        scale = as_float(law.density_weight) / float(law.density.mass(60))
        return (
            scale * np.exp(logarithm(law.density.pieces, places.ravel())).reshape(places.shape)[()]
        )

    @exclusive
    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> Floats:
        return sample_law(self, size, rng=rng)


def _fractions(
    low: float | str, high: float | str, largest_denominator: int = 10
) -> st.SearchStrategy[Fraction]:
    """The simple fractions in a range, simplest first, which is also the way they shrink."""
    values = {
        Fraction(p, q) for q in range(1, largest_denominator + 1) for p in range(-5 * q, 5 * q + 1)
    }
    inside = (value for value in values if Fraction(low) <= value <= Fraction(high))
    return st.sampled_from(sorted(inside, key=lambda v: (v.denominator, abs(v), v < 0)))


_CHANCES = _fractions(*CHANCE.usual)


def _of_families(families: Sequence[Family], is_atomic: bool) -> list[st.SearchStrategy[str]]:
    """A strategy for each family, at moderate parameters. The judge searches far wider ranges."""
    return [
        st.builds(family.text, *(_fractions(*span.usual) for span in family.spans))
        for family in families
        if family.is_atomic == is_atomic
    ]


_FAMILIES = {"symmetric": fields.SYMMETRIC, "centred": fields.CENTRED, "any": fields.BIASED}
# Atomic laws (True) and densities (False) that include first-order transitions, τ ≥ 3, and a jump
# that H⁗(0) > 0 gives no hint of.
_NOTABLE_LAWS = {
    True: [
        "two_point(1/2)",
        "two_point(1)",
        "flat(3)",
        "three_point(3, 1/10)",
        "flat(4)",
        "constant(0)",
    ],
    False: ["normal(0, 1)", "bimodal(2, 1/2)", "logistic", "uniform(-1, 1)", "cauchy"],
}


def field_laws(kind: Kind = "any", *, atomic: bool | None = None) -> st.SearchStrategy[DrawnLaw]:
    """Field laws of a kind. "centred" means E tanh h = 0. `atomic` chooses atoms or a density."""
    kinds = get_args(Kind)
    if kind not in kinds:
        raise InvalidArgument(f"kind must be one of {kinds}, not {kind!r}")
    families = [family for each in kinds[: kinds.index(kind) + 1] for family in _FAMILIES[each]]
    sorts = (True, False) if atomic is None else (atomic,)
    return st.one_of(
        [
            laws
            for sort in sorts
            for laws in (st.sampled_from(_NOTABLE_LAWS[sort]), *_of_families(families, sort))
        ]
    ).map(DrawnLaw)


def noise_laws(*, unit_variance: bool = False) -> st.SearchStrategy[DrawnLaw]:
    """Smooth, positive, symmetric densities with all moments. The bimodal ones have G̃ well below G."""
    standard = st.sampled_from(
        [
            "normal(0, 1)",
            "sech",
            "bimodal(4/5, 3/5)",
            "logistic(0, sqrt(3)/pi)",
            "bimodal(12/13, 5/13)",
            "mixture(3/4: normal(0, sqrt(1/2)), 1/4: normal(0, sqrt(5/2)))",
        ]
    )
    return st.one_of(
        standard, *_of_families(noises.REGULAR + noises.SMOOTH * (not unit_variance), False)
    ).map(DrawnLaw)


@exclusive
def temperatures(law: LawLike, regime: Regime | None = None) -> st.SearchStrategy[Fraction | str]:
    """Values of θ at which this field is in this regime, or in any. At θc it gives "critical".

    If the field never is, Hypothesis moves on to another example.
    """
    if regime not in (None, *get_args(Regime)):
        raise InvalidArgument(f"regime must be one of {get_args(Regime)}, not {regime!r}")
    field = as_definite_law(law)
    theta_c = field_constants(field).theta_c
    assert theta_c is not None
    scale = Fraction(min(float(theta_c), 8)).limit_denominator(4)
    below, above = (
        factors.map(lambda f: f * scale) for factors in (_CHANCES, _fractions("11/10", 3))
    )
    choices: dict[Regime | None, st.SearchStrategy[Fraction | str]] = {
        "high": below,
        "critical": st.just("critical"),
        "low": above,
    }
    thetas = choices.get(regime, st.one_of(*choices.values()))
    return (
        thetas
        if regime is None
        else thetas.filter(lambda theta: field_constants(field, theta).regime == regime)
    )


@exclusive
def subcritical_snrs(
    noise: LawLike, *, iid: bool = False, at_most: float = 0.9
) -> st.SearchStrategy[Fraction]:
    """Values of ω up to this fraction of the threshold of detection, 1/F or, if `iid`, 1/(2F)."""
    information = noise_constants(as_definite_law(noise)).F
    if not 0.1 <= at_most < 1 or information is None or not 0 < float(information) < float("inf"):
        raise InvalidArgument("the noise needs a finite F, and at_most must be from 0.1 to below 1")
    threshold = 1 / (float(information) * (2 if iid else 1))
    # Two digits, rounded down, keep the values short and below their bound.
    short = Fraction(Context(prec=2, rounding=ROUND_FLOOR).create_decimal(threshold))
    return _fractions("1/10", str(at_most)).map(lambda factor: factor * short)
