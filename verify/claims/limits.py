"""The second route to a limit: exact values at growing sizes, extrapolated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import sympy as sp

from derivations import by_parts, critical, error, likelihood
from derivations.curvature import tau
from verify.claims.claim import SecondRoute
from verify.claims.evaluation import LARGE_SIZES, SEQUENCE_DIGITS, Point, cached_finite_field
from verify.claims.models import FIELD, NOISE
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.finite.magnetisation import finite_field
from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.vocabulary import symbol
from verify.laws.law import Law
from verify.numerics.extrapolation import extrapolate
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity, derived
from verify.spiked.finite import finite_noise

_LIMIT = sp.Symbol("limit", positive=True)


@dataclass(frozen=True)
class Approach:
    """Finite-size values, and how their limit gives a constant."""

    description: str
    sizes: list[int]
    values: list[Quantity]
    power: sp.Expr | None
    """Set if the corrections are a series in size^−power. At a critical point several powers mix."""
    constant: sp.Expr = _LIMIT

    def limit(self) -> Quantity:
        found = extrapolate(self.sizes, self.values, power=self.power)
        return derived(self.constant, {_LIMIT: found}, DEFAULT_DIGITS)


def _scaled(value: Quantity, factor: sp.Expr, digits: int) -> Quantity:
    return derived(factor * _LIMIT, {_LIMIT: value}, digits)


def variance(law: Law, theta: sp.Expr, *, is_signed: bool = False) -> Approach:
    sizes = [10 ** (12 + 2 * k) for k in range(6)]
    found = (
        finite_field(law, theta, n, sign="joint" if is_signed else None, digits=16) for n in sizes
    )
    values = [_scaled(f.variance, sp.Integer(n), 16) for f, n in zip(found, sizes, strict=True)]
    return Approach("n Var m", sizes, values, sp.S.Half)


def magnetisation(law: Law, theta: sp.Expr) -> Approach:
    sizes = [10 ** (12 + 2 * k) for k in range(6)]
    found = [finite_field(law, theta, n, digits=16) for n in sizes]
    if law.is_symmetric:
        return Approach(
            "E m^2", sizes, [f.second_moment for f in found], sp.S.Half, sp.sqrt(_LIMIT)
        )
    return Approach("E m", sizes, [f.mean for f in found], sp.S.One)


def well_mean(law: Law, theta: sp.Expr) -> Approach:
    """The centre only sets the origin. With a wrong one the sequence would not settle."""
    centre = Point(FIELD, law, {FIELD.control: theta}).number(symbol("magnetisation"), 30)
    sizes = [10 ** (8 + 2 * k) for k in range(6)]
    means = (finite_field(law, theta, n, sign="joint", digits=20).mean for n in sizes)
    values = [
        derived(sp.sqrt(n) * (_LIMIT - centre), {_LIMIT: mean}, 12)
        for mean, n in zip(means, sizes, strict=True)
    ]
    return Approach("√n (E m − centre)", sizes, values, sp.S.Half)


def critical_variance(law: Law, _: None) -> Approach:
    """τ only sets the scale. With a wrong one the sequence would not settle."""
    constants = field_constants(law)
    flatness, theta_c = constants.tau or 1, constants.theta_c and constants.theta_c.exact
    sizes, power = LARGE_SIZES, sp.Rational(1, 2 * flatness - 1)
    found = (
        cached_finite_field(law, theta_c or "critical", n, digits=SEQUENCE_DIGITS) for n in sizes
    )
    values = [
        _scaled(f.second_moment, n**power, SEQUENCE_DIGITS)
        for f, n in zip(found, sizes, strict=True)
    ]
    at_one = critical.derivation()["second-moment"].subs({tau: flatness, critical.v: 1})
    return Approach(
        f"n^({power}) E m^2",
        sizes,
        values,
        None,
        (_LIMIT / at_one) ** (1 / power),
    )


def rho(law: Law, snr: sp.Expr, *, iid: bool = False, constant: sp.Expr = error.rho) -> Approach:
    """For log L ~ N(−ρ, 2ρ), log E₀L² is 2ρ."""
    sizes = [2000 * 2**k for k in range(6)]
    values = [finite_noise(law, snr, n, iid=iid, digits=20).log_second_moment for n in sizes]
    return Approach("log E L^2", sizes, values, sp.S.One, constant.subs(error.rho, _LIMIT / 2))


def _error(law: Law, snr: sp.Expr) -> Approach:
    return rho(law, snr, constant=error.derivation()["error"])


def _second_information(law: Law, _: None) -> Approach:
    """G, as the value that makes ρ what the second moment says it is."""
    fisher, snr = Point(NOISE, law, {}).number(symbol("F"), 30), sp.Rational(1, 10)
    (formula,) = sp.solve(likelihood.iid()["rho"] - error.rho, by_parts.G)
    return rho(law, snr, iid=True, constant=formula.subs({by_parts.F: fisher, NOISE.control: snr}))


APPROACHES: dict[str, Callable[..., Approach]] = {
    "magnetisation": magnetisation,
    "V": variance,
    "well_mean": well_mean,
    "well_variance": partial(variance, is_signed=True),
    "V_tau": critical_variance,
    "G": _second_information,
    "rho": rho,
    "rho_iid": partial(rho, iid=True),
    "error": _error,
}


@lru_cache(maxsize=64)
def approach(name: str, law: Law, control: sp.Expr | None) -> Approach:
    return APPROACHES[name](law, control)


def second_route(quantity: sp.Expr, point: Point) -> SecondRoute | None:
    """For a named limit at a point where its finite-size values are exact."""
    name, law, model = str(quantity), point.law, point.model
    if name not in APPROACHES or law is None or model is None:
        return None
    if model is FIELD and (law.density or len(law.atoms) != 2):
        return None
    # n·Var m has no limit where two wells share the mass, and m has no square root to take at 0.
    regime = (
        getattr(point.constants(DEFAULT_DIGITS), "regime", None)
        if name in ("V", "magnetisation")
        else None
    )
    if (name, regime) in (("V", "low"), ("magnetisation", "high"), ("magnetisation", "critical")):
        return None
    sequence = approach(
        name, law, point.values[model.control] if name in model.controlled else None
    )
    method = f"from exact {sequence.description} at sizes {sequence.sizes[0]:.2g} to {sequence.sizes[-1]:.2g}"
    seen = (
        tuple(sequence.sizes),
        tuple(float(derived(sequence.constant, {_LIMIT: v}, 12)) for v in sequence.values),
    )
    try:
        limit = sequence.limit()
    except Undecided:
        return SecondRoute(point.described(), method, "no limit", False, *seen)
    with working_precision(256):
        agrees = limit.ball().overlaps(ball(point.number(quantity, 30)))
    return SecondRoute(point.described(), method, str(limit), agrees, *seen)
