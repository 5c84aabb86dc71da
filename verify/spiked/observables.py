"""The spiked models as the judge sees them."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import sympy as sp

from derivations import by_parts, error, likelihood, lss
from derivations.notation import E
from derivations.ratio import P
from derivations.steps import Derivation
from verify.algebra.facts import NONNEGATIVE, POSITIVE
from verify.formulas.printer import to_text
from verify.judge.lowering import has_smooth_density
from verify.judge.model import Case, LawClass, Model, Observable, Ratio, Site
from verify.laws.law import Law
from verify.numerics.approach import SizeSequence
from verify.numerics.enclosure import Enclosure, Rigour
from verify.numerics.pieces import x
from verify.numerics.quantity import Quantity
from verify.spiked import experiments, families, routes
from verify.spiked.constants import NoiseConstants
from verify.spiked.finite import finite_noise
from verify.spiked.information import ratio_means

_BY_PARTS = "by parts"
"""The property that p is smooth and positive, and that every product of the P_s has a mean."""

_constants = lru_cache(maxsize=1024)(NoiseConstants)


def _constant(name: str, key: str | None = None, **options: object) -> Observable:
    def value(site: Site, digits: int) -> Quantity | None:
        return getattr(
            _constants(site.law, site.diagonal, site.control, False, digits), key or name
        )

    return Observable(name, value, label=NoiseConstants.LABELS[name], **options)  # type: ignore[arg-type]


def _text(formula: sp.Expr) -> str:
    """The formula as a claim's text. F and G are names in claims, and J and K are written out."""
    others = (by_parts.J, by_parts.K)
    return to_text(formula.xreplace({name: E(by_parts.DEFINITIONS[name]) for name in others}))


@cache
def _lemmas() -> dict[str, list[str]]:
    reduced = by_parts.reductions().items()
    by_rule = [f"{_text(E(product))} = {_text(mean)}" for product, mean in reduced if product != 1]
    return {_BY_PARTS: by_rule, "unit variance": ["E[x^2] = 1", "E[x P_1] = -1"]}


def _properties(law: Law) -> list[str]:
    is_smooth = all(placed.shape.is_smooth for placed in law.shapes)
    return ["symmetric"] * law.is_symmetric + [_BY_PARTS] * bool(
        law.shapes and is_smooth and not law.atoms
    )


def _mean_of_ratios(law: Law, formula: sp.Expr, bits: int) -> Enclosure | None:
    """The mean of a polynomial in the P_s, which needs no normalising constant."""
    product = formula.xreplace({Ratio(order, x): symbol for order, symbol in P.items()})
    if product.has(x) or not product.is_polynomial(*P.values()) or not has_smooth_density(law):
        return None
    means = ratio_means(law, (product,))
    if not (mean := means.ball(0, bits)).is_finite():
        return None
    return Enclosure(mean, Rigour.CERTIFIED if means.is_proved(0) else Rigour.ESTIMATED)


def _by_definition(order: int) -> Callable[[Site, int], str | None]:
    def again(site: Site, _: int) -> str | None:
        if has_smooth_density(site.law) or site.law.density is None:
            return f"E[P_{order}^2]"
        pieces = [
            (p.formula, f"x, {to_text(p.start)}, {to_text(p.stop)}")
            for p in site.law.density.pieces
        ]
        above = " + ".join(
            f"integral({to_text(f.diff(x, order) ** 2 / f)}, {span})" for f, span in pieces
        )
        below = " + ".join(f"integral({to_text(f)}, {span})" for f, span in pieces)
        return f"({above})/({below})"

    return again


def _if_smooth(approach: Callable[[Site], SizeSequence]) -> Callable[[Site], SizeSequence | None]:
    def route(site: Site) -> SizeSequence | None:
        is_smooth = all(has_smooth_density(law) for law in (site.law, site.diagonal or site.law))
        return approach(site) if is_smooth and site.control != 0 else None

    return route


_EXPERIMENTS = {
    "": (partial(experiments.rho, iid=False), partial(experiments.error, iid=False)),
    "_iid": (partial(experiments.rho, iid=True), partial(experiments.error, iid=True)),
    "_lss": (experiments.rho_lss, experiments.error_lss),
}


def _limits(
    suffix: str, model: Callable[[], Derivation], approach: Callable[[Site, sp.Expr], SizeSequence]
) -> list[Observable]:
    """ρ and the error of one test."""

    @cache
    def cases(is_error: bool) -> list[Case]:
        rho, strength = model()["rho"], _text(model()["strength"])
        below = error.derivation()["error"].subs(error.rho, rho) if is_error else rho
        return [
            Case(_text(below), f"{strength} < 1"),
            Case("0" if is_error else "inf", f"{strength} >= 1"),
        ]

    def route(is_error: bool, site: Site) -> SizeSequence | None:
        is_below = (
            getattr(
                _constants(site.law, site.diagonal, site.control, False, 15), f"rho{suffix}"
            ).text
            != "inf"
        )
        return (
            _if_smooth(lambda s: approach(s, routes.ERROR if is_error else routes.RHO))(site)
            if is_below
            else None
        )

    return [
        _constant(
            f"{'error' if is_error else 'rho'}{suffix}",
            takes_control=True,
            takes_diagonal=True,
            signs=NONNEGATIVE,
            finite_if=None if is_error else "below the threshold",
            has_value_if=(_BY_PARTS,),
            is_derived=True,
            formulas=partial(cases, is_error),
            route=partial(route, is_error),
            experiment=_EXPERIMENTS[suffix][is_error],
        )
        for is_error in (False, True)
    ]


def _second_moment(site: Site, digits: int) -> Quantity | None:
    (n,) = site.arguments
    if not (n.is_Integer and n > 0):
        return None
    return finite_noise(
        site.law, site.control, n, diagonal=site.diagonal, digits=digits
    ).log_second_moment


def _second_moment_again(site: Site, _: int) -> str | None:
    """log E₀L² as a claim's text: spikes that agree at k places are opposed in k(N − k) entries."""
    agreed, opposed = (
        f"integral(density(x - sqrt(ω/N))*density(x {sign} sqrt(ω/N))/density(x), x, -inf, inf)"
        for sign in "-+"
    )
    pairs = f"sum(binomial(N, k)*({opposed}/{agreed})^(k*(N - k)), k, 0, N)/2^N"
    return (
        f"N*(N + 1)/2*log({agreed}) + log({pairs})"
        if site.law.is_symmetric and not site.diagonal
        else None
    )


def _likelihood_route(site: Site, constant: sp.Expr, *, iid: bool) -> SizeSequence:
    return routes.second_moment(site.law, site.diagonal, site.control, constant, iid=iid)


_REGULAR = ("normal(0, 1)", "sech", "bimodal(4/5, 3/5)", "logistic(0, sqrt(3)/pi)")
_IRREGULAR = (
    "normal(0, 2)",
    "logistic",
    "student_t(7)",
    "exp(-x^4)",
    "exp(-(x - 1)^2)*(2 + tanh(x))",
    "cauchy",
    "laplace",
    "uniform(-1, 1)",
)
_INFORMATION: dict[str, Any] = {"signs": POSITIVE, "finite_if": _BY_PARTS}
_OBSERVABLES = (
    _constant(
        "F",
        **_INFORMATION,
        again=_by_definition(1),
        experiment=experiments.F,
        route=_if_smooth(lambda s: routes.information(s.law)),
    ),
    _constant(
        "F_d",
        "F",
        **_INFORMATION,
        is_of_diagonal=True,
        experiment=experiments.F,
        formulas=lambda: [Case("F")],
        route=_if_smooth(lambda s: routes.information(s.law)),
    ),
    _constant(
        "G",
        **_INFORMATION,
        again=_by_definition(2),
        experiment=experiments.G,
        route=_if_smooth(lambda s: routes.second_information(s.law)),
    ),
    _constant(
        "G_tilde",
        has_value_if=(_BY_PARTS,),
        signs=NONNEGATIVE,
        is_derived=True,
        formulas=cache(lambda: [Case(_text(lss.derivation()["G_tilde"]))]),
        route=_if_smooth(lambda s: routes.spectral_information(s.law)),
        experiment=experiments.G_tilde,
    ),
    *_limits("", likelihood.wigner, partial(_likelihood_route, iid=False)),
    *_limits("_iid", likelihood.iid, partial(_likelihood_route, iid=True)),
    *_limits(
        "_lss",
        lss.derivation,
        lambda s, c: routes.spectral_separation(s.law, s.diagonal, s.control, c),
    ),
    Observable(
        "second_moment",
        _second_moment,
        takes_control=True,
        takes_diagonal=True,
        parameters=("N",),
        sizes=("N",),
        signs=NONNEGATIVE,
        finite_if="bounded ratios",
        again=_second_moment_again,
    ),
)

MODEL = Model(
    name="noise",
    variable="x",
    control="omega",
    observables={observable.name: observable for observable in _OBSERVABLES},
    classes={
        "regular": LawClass(
            _REGULAR,
            (*families.REGULAR, *families.HEAVY_TAILED),
            ("symmetric", "unit variance", _BY_PARTS),
        ),
        "any": LawClass(
            (*_REGULAR, *_IRREGULAR), (*families.SMOOTH, *families.LOPSIDED, *families.REGULAR)
        ),
    },
    landmarks=("1/F", "1/(2F)"),
    properties=_properties,
    lemmas=_lemmas,
    fast_mean=_mean_of_ratios,
    gram_bases={_BY_PARTS: [("1", "P_1^2", "P_2")], "unit variance": [("x", "P_1")]},
    has_density=True,
)
