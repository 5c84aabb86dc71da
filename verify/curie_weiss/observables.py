"""The Curie–Weiss model as the judge sees it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import product

import sympy as sp
from flint import arb

from derivations import critical, variance
from derivations.curvature import critical_theta, curvature_term, h, tau, theta
from derivations.tanh import t
from verify.algebra.facts import NONNEGATIVE, POSITIVE
from verify.curie_weiss import experiments, families
from verify.curie_weiss.constants import FieldConstants
from verify.curie_weiss.equilibrium import CRITICAL
from verify.curie_weiss.finite import recovery, routes
from verify.curie_weiss.finite.averaging import composition_count
from verify.curie_weiss.finite.given import MOMENTS, Question
from verify.curie_weiss.finite.overlap import finite_clique
from verify.curie_weiss.finite.temperature import temperature
from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import ball
from verify.formulas.values import Value
from verify.judge.model import Case, LawClass, Model, Observable, Site, State
from verify.laws.law import Law
from verify.laws.reading import read_law
from verify.laws.tanh_moments import TanhMoments
from verify.numerics.approach import LIMIT, SizeSequence
from verify.numerics.balls import sign_of, to_rational
from verify.numerics.enclosure import Enclosure, Rigour
from verify.numerics.pieces import x
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity, bits_for, derived, from_exact

_MOST_COUNTED = 3 * 10**6
"""The limit on n times the number of fields that `_counted` enumerates."""

_constants = lru_cache(maxsize=1024)(FieldConstants)


def _constants_at(site: Site, digits: int = DEFAULT_DIGITS) -> FieldConstants:
    return _constants(site.law, CRITICAL if site.landmark == "theta_c" else site.control, digits)


def _theta(site: Site) -> Value:
    return "critical" if site.landmark == "theta_c" else site.control


def _counting(count: int | None, constants: FieldConstants) -> Quantity | None:
    """An integer result as a Quantity, marked "converged" unless it is proved."""
    if count is None:
        return None
    found = from_exact(sp.Integer(count), DEFAULT_DIGITS)
    return found if constants.is_certain else replace(found, evidence="converged")


def _constant(name: str, **options: object) -> Observable:
    def value(site: Site, digits: int) -> Quantity | None:
        if site.control == 0:
            raise Undecided("θ must be positive")
        constants = _constants_at(site, digits)
        found = getattr(constants, name)
        return _counting(found, constants) if isinstance(found, int) else found

    options |= {"label": FieldConstants.LABELS[name], "experiment": getattr(experiments, name)}
    return Observable(name, value, **options)  # type: ignore[arg-type]


def _at_origin_or_minimum(observable: Observable) -> Observable:
    """Let the constant also take a θ: a field that is not centred has it only at the minimiser."""
    return replace(observable, given_control=replace(observable, takes_control=True))


# The derived formulas


def _text(formula: sp.Expr, *, is_at_minimum: bool) -> str:
    shift = theta * sp.Symbol("magnetisation") if is_at_minimum else 0
    return to_text(formula.subs(t, sp.tanh(shift + h)))


@cache
def _critical_theta() -> list[Case]:
    return [Case(_text(critical_theta(), is_at_minimum=False))]


@cache
def _variance() -> list[Case]:
    return [Case(_text(variance.derivation()["V"], is_at_minimum=True))]


def _from_flatness(formula: Callable[[int], sp.Expr]) -> Callable[[Site, int], str | None]:
    """A second route by formula, for a symmetric field with τ = 2.

    A higher τ rests on an exact zero, which an estimate cannot confirm.
    """

    def again(site: Site, _: int) -> str | None:
        if not (site.law.is_symmetric and _constants_at(site).tau == 2):
            return None
        return _text(formula(2).subs(theta, sp.Symbol("theta_c")), is_at_minimum=False)

    return again


def _critical_variance(flatness: int) -> sp.Expr:
    return critical.critical_variance().subs(
        {tau: flatness, critical.curvature: curvature_term(2 * flatness)}
    )


def _newton_step(site: Site, digits: int) -> str | None:
    """A second route to m: one Newton step for m = E tanh(θm + h), from the value found."""
    found = _constants_at(site, digits).magnetisation
    if found is None:
        return None
    m = f"({found.text})"
    return f"{m} + (E[tanh(θ*{m} + h)] - {m})/(1 - θ*E[sech(θ*{m} + h)^2])"


def _if_even_unimodal(formula: str) -> Callable[[Site, int], str | None]:
    """A second route for a symmetric, unimodal field, whose only transition is at θc."""
    return lambda site, _: formula if site.law.is_even_unimodal else None


# The finite-size routes


def _route(
    approach: Callable[[Site], SizeSequence], *regimes: str
) -> Callable[[Site], SizeSequence | None]:
    """Limit a finite-size route to fields with two atoms, and to these regimes if any are given."""

    def route(site: Site) -> SizeSequence | None:
        return (
            approach(site)
            if site.law.has_two_atoms and (not regimes or _constants_at(site).regime in regimes)
            else None
        )

    return route


def _well_mean(site: Site) -> SizeSequence:
    centre = _constants_at(site, 40).magnetisation
    assert centre is not None
    with working_precision(256):
        return routes.well_mean(site.law, _theta(site), to_rational(centre.ball()))


def _critical_route(site: Site) -> SizeSequence | None:
    constants = _constants_at(site)
    is_at_origin = site.law.has_two_atoms and constants.is_centred and constants.tau
    return routes.critical_variance(site.law, constants.tau or 1) if is_at_origin else None


# Exact values at finite size


def _sizes(*numbers: sp.Expr) -> list[int] | None:
    return list(map(int, numbers)) if all(n.is_Integer and n > 0 for n in numbers) else None


def _moment(site: Site, digits: int, *, is_signed: bool = False) -> Quantity | None:
    sizes = _sizes(*site.arguments)
    if sizes is None or (sizes[-1] > sizes[1] and len(sizes) > 2):
        return None
    order, n, *block = sizes
    if order > MOMENTS:
        raise Undecided(f"moments are found up to the order {MOMENTS}")
    options = {"sign": "per-field"} if is_signed else {}
    moments = routes.kept_finite_field(site.law, _theta(site), n, digits=digits, **options)
    if block:
        return moments.block_moment(order, block[0])
    return getattr(moments, ("mean", "second_moment", "third_moment", "fourth_moment")[order - 1])


def _generating_function(site: Site, digits: int) -> Quantity | None:
    z, n = site.arguments
    if _sizes(n) is None:
        return None
    found = routes.kept_finite_field(site.law, _theta(site), n, z=z, digits=digits + 5).log_mgf
    return derived(sp.exp(LIMIT), {LIMIT: found}, digits)


def _of_tails(site: Site, digits: int, *, is_norm: bool, is_signed: bool) -> Quantity | None:
    first, centre, n = site.arguments
    if _sizes(n) is None or (is_norm and sign_of(first) <= 0):
        return None
    sign = "per-field" if is_signed else None
    found = routes.kept_finite_field(site.law, _theta(site), n, sign=sign, digits=digits)
    return (found.norm_of if is_norm else found.tail_beyond)(first, centre)


def _divergence(site: Site, digits: int) -> Quantity | None:
    if (sizes := _sizes(*site.arguments)) is None or sizes[0] < 2:
        return None
    clique = routes.kept_finite_field(site.law, _theta(site), sizes[0], digits=digits)
    return recovery.divergence(clique, temperature(_theta(site), site.law, None), sizes[0])


def _kernel(site: Site, digits: int) -> Quantity | None:
    *radius, k, shared = site.arguments
    if _sizes(k, shared + 1, k - shared + 1) is None:
        return None
    cut = radius[0] if radius else None
    found = finite_clique(site.law, _theta(site), 2 * k, k, truncate=cut, digits=digits)
    return (found.truncated_kernel if radius else found.kernel)(int(shared))


def _counted(
    site: Site, digits: int, *, is_signed: bool = False, is_tilted: bool = False
) -> Enclosure | None:
    """A second route to a moment or the mgf, by enumeration."""
    first, n, *block = site.arguments
    size, bits = int(block[0] if block else n), bits_for(digits) + 64
    fields = composition_count(size, len(site.law.atoms)) * composition_count(
        int(n) - size, len(site.law.atoms)
    )
    if site.law.density or fields * int(n) > _MOST_COUNTED:
        return None
    with working_precision(bits):
        at = temperature(_theta(site), site.law, None)(bits)
        question = Question(int(n), at, bits, arb(0), ball(first) if is_tilted else None, is_signed)
        return Enclosure(
            routes.counted(site.law, question, size)[-1 if is_tilted else int(first)],
            Rigour.CERTIFIED,
        )


def _finite(
    name: str, value: Callable[[Site, int], Quantity | None], *parameters: str, **options: object
) -> Observable:
    sizes = tuple(parameter for parameter in parameters if parameter in "rnks")
    return Observable(name, value, True, parameters=parameters, sizes=sizes, **options)  # type: ignore[arg-type]


# Laws

_SYMMETRIC = (
    "two_point(1/2)",
    "two_point(1)",
    "flat(3)",
    "three_point(1, 1/2)",
    "three_point(3, 1/10)",
    "flat(4)",
    "normal(0, 1)",
)
_SKEWED = (
    "atoms(atanh(1/2): 1/3, -atanh(1/4): 2/3)",
    "atoms(-atanh(1/4): 2/5, atanh(1/8): 1/2, atanh(3/8): 1/10)",
)
_BIASED = (
    "atoms(4/5: 1/2, -1/5: 1/2)",
    "constant(1/2)",
    "atoms(2: 1/3, -1: 2/3)",
    "normal(1/2, 1)",
)
_EXTREME = ("constant(0)", "three_point(6, 99/100)", "three_point(4, 15/16)", "flat(5)", "cauchy")


@lru_cache(maxsize=64)
def _moments(law: Law) -> TanhMoments:
    return TanhMoments(law)


def _mean_in_tanh(law: Law, formula: sp.Expr, bits: int) -> Enclosure | None:
    """The mean of a polynomial in tanh(y + h), from moments that are kept."""
    arguments = {call.args[0] for call in formula.atoms(sp.tanh, sp.sech, sp.cosh) if call.has(x)}
    if not law.is_proved or len(arguments) != 1 or (shift := (u := arguments.pop()) - x).has(x):
        return None
    sech = sp.sqrt(1 - t**2)
    polynomial = formula.xreplace({sp.tanh(u): t, sp.sech(u): sech, sp.cosh(u): 1 / sech})
    if polynomial.has(x) or not polynomial.is_polynomial(t) or not shift.is_Rational:
        return None
    return Enclosure(_moments(law).mean(polynomial, bits, shift), Rigour.CERTIFIED)


def _state(
    key: str,
    wanted: str,
    if_even_unimodal: str,
    *assumptions: str,
    consequences: tuple[str, ...] = (),
) -> State:
    def value(site: Site, _: int) -> Quantity | None:
        constants = _constants_at(site)
        return _counting(int(getattr(constants, key) == wanted), constants)

    holds = Observable(
        f"{key} is {wanted}", value, key == "regime", again=_if_even_unimodal(if_even_unimodal)
    )
    return State(holds, assumptions, consequences)


_CENTRED = ("symmetric", "centred")
_OF_A_WELL = {"takes_control": True, "is_derived": True, "has_value_if": ()}
_OBSERVABLES = (
    _constant("theta_c", signs=POSITIVE, has_value_if=_CENTRED, formulas=_critical_theta),
    _at_origin_or_minimum(
        _constant(
            "tau",
            has_value_if=_CENTRED,
            signs=POSITIVE,
            again=_from_flatness(lambda k: k * abs(sp.sign(curvature_term(2 * k), evaluate=False))),
        )
    ),
    _at_origin_or_minimum(
        _constant(
            "curvature",
            has_value_if=_CENTRED,
            again=_from_flatness(lambda k: curvature_term(2 * k)),
        )
    ),
    _at_origin_or_minimum(
        _constant(
            "V_tau",
            has_value_if=(),
            signs=POSITIVE,
            is_derived=True,
            again=_from_flatness(_critical_variance),
            route=_critical_route,
        )
    ),
    _constant(
        "theta_transition", signs=POSITIVE, has_value_if=(), again=_if_even_unimodal("theta_c")
    ),
    _constant(
        "magnetisation",
        takes_control=True,
        is_derived=True,
        again=_newton_step,
        # Where m is 0, E m² has no square root to take.
        route=_route(lambda site: routes.magnetisation(site.law, _theta(site)), "low", "polarised"),
    ),
    _constant(
        "V",
        **_OF_A_WELL,
        formulas=_variance,
        # Where two wells share the mass, n·Var m has no limit.
        route=_route(lambda site: routes.variance(site.law, _theta(site)), "high", "polarised"),
    ),
    _constant("well_mean", **_OF_A_WELL, route=_route(_well_mean)),
    _constant(
        "well_variance",
        **_OF_A_WELL,
        signs=NONNEGATIVE,
        route=_route(lambda site: routes.variance(site.law, _theta(site), is_signed=True)),
    ),
    _constant(
        "stationary_points",
        takes_control=True,
        signs=POSITIVE,
        again=_if_even_unimodal("2 + sign(θ - theta_c)"),
    ),
    _finite("spin_moment", _moment, "r", "n", again=_counted),
    _finite("block_moment", _moment, "r", "n", "k", again=_counted),
    _finite(
        "signed_moment",
        partial(_moment, is_signed=True),
        "r",
        "n",
        again=partial(_counted, is_signed=True),
    ),
    _finite(
        "spin_mgf",
        _generating_function,
        "z",
        "n",
        signs=POSITIVE,
        again=partial(_counted, is_tilted=True),
    ),
    *(
        _finite(
            f"{'signed' if is_signed else 'spin'}_{'norm' if is_norm else 'tail'}",
            partial(_of_tails, is_norm=is_norm, is_signed=is_signed),
            "a" if is_norm else "t",
            "c",
            "n",
            signs=NONNEGATIVE,
        )
        for is_norm, is_signed in product((False, True), repeat=2)
    ),
    _finite("kernel", _kernel, "k", "s", signs=POSITIVE),
    _finite("truncated_kernel", _kernel, "t", "k", "s", signs=POSITIVE),
    _finite("clique_kl", _divergence, "k", signs=POSITIVE),
)

MODEL = Model(
    name="field",
    variable="h",
    control="theta",
    observables={observable.name: observable for observable in _OBSERVABLES},
    classes={
        "symmetric": LawClass((*_SYMMETRIC, *_EXTREME), families.SYMMETRIC, ("symmetric",)),
        "centred": LawClass(
            (*_SYMMETRIC[:3], *_SKEWED, *_SYMMETRIC[3:], *_EXTREME),
            (*families.CENTRED, *families.SYMMETRIC),
            ("centred",),
        ),
        "biased": LawClass(
            (*_BIASED, "constant(-1)", "cauchy(1, 1)"),
            families.BIASED,
            admits=lambda text: not read_law(text, {}).is_symmetric,
        ),
        "any": LawClass(
            (
                *_SYMMETRIC[:2],
                *_BIASED[:3],
                *_SKEWED,
                *_SYMMETRIC[2:],
                *_BIASED[3:],
                "constant(-1)",
                "atoms(3: 1/10, -1/3: 9/10)",
                *_EXTREME,
            ),
            (*families.BIASED, *families.SYMMETRIC[:2]),
        ),
    },
    landmarks=("theta_c", "theta_transition"),
    properties=lambda law: ("symmetric",) * law.is_symmetric,
    lemmas=lambda: {"centred": ["E[tanh(h)] = 0"]},
    fast_mean=_mean_in_tanh,
    states={
        ("regime", "high"): _state(
            "regime",
            "high",
            "(1 + sign(theta_c - θ))/2",
            consequences=("magnetisation = 0", "E[tanh(h)] = 0"),
        ),
        ("regime", "critical"): _state("regime", "critical", "1", "θ = theta_c"),
        ("regime", "low"): _state("regime", "low", "(1 + sign(θ - theta_c))/2"),
        ("regime", "polarised"): _state("regime", "polarised", "0"),
        **{
            ("transition", kind): _state("transition", kind, str(int(kind == "continuous")))
            for kind in ("continuous", "first-order", "none")
        },
    },
)
