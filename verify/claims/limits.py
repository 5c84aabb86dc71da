"""The second route to a limit: exact values at growing sizes, extrapolated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import sympy as sp

from derivations import by_parts, critical, error, likelihood
from derivations.curvature import tau
from verify.claims.claim import SecondRoute
from verify.claims.evaluation import LARGE_SIZES, SEQUENCE_DIGITS, Point, cached_finite_field
from verify.claims.models import FIELD, NOISE
from verify.curie_weiss.constants import field_constants
from verify.curie_weiss.finite.averaged import finite_field
from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.vocabulary import symbol
from verify.laws.law import Law
from verify.numerics.extrapolation import extrapolate
from verify.numerics.quantity import DEFAULT_DIGITS, Quantity, derived
from verify.spiked.finite import finite_noise

_LIMIT = sp.Symbol("limit", positive=True)
_HUGE_SIZES = [10 ** (12 + 2 * k) for k in range(6)]


@dataclass(frozen=True)
class Approach:
    """A value at each finite size, and how their limit gives a constant."""

    description: str
    value: Callable[[int], Quantity]
    sizes: Sequence[int]
    """Those from which the limit is taken."""
    power: sp.Expr | None
    """Set if the corrections are a series in size^−power. At a critical point several powers mix."""
    constant: sp.Expr = _LIMIT

    def limit(self) -> Quantity:
        found = extrapolate(self.sizes, list(map(self.value, self.sizes)), power=self.power)
        return derived(self.constant, {_LIMIT: found}, DEFAULT_DIGITS)

    def estimate(self, size: int) -> float:
        """What the constant would be if this size were already the limit."""
        return float(derived(self.constant, {_LIMIT: self.value(size)}, 12))


def variance(law: Law, theta: sp.Expr, *, is_signed: bool = False) -> Approach:
    def value(n: int) -> Quantity:
        found = finite_field(law, theta, n, sign="joint" if is_signed else None, digits=16)
        return derived(n * _LIMIT, {_LIMIT: found.variance}, 16)

    return Approach("n Var m", cache(value), _HUGE_SIZES, sp.S.Half)


def magnetisation(law: Law, theta: sp.Expr) -> Approach:
    found = cache(partial(finite_field, law, theta, digits=16))
    if law.is_symmetric:
        return Approach(
            "E m^2", lambda n: found(n).second_moment, _HUGE_SIZES, sp.S.Half, sp.sqrt(_LIMIT)
        )
    return Approach("E m", lambda n: found(n).mean, _HUGE_SIZES, sp.S.One)


def well_mean(law: Law, theta: sp.Expr) -> Approach:
    """The centre only sets the origin. With a wrong one the sequence would not settle."""
    centre = Point(FIELD, law, {FIELD.control: theta}).number(symbol("magnetisation"), 30)

    def value(n: int) -> Quantity:
        mean = finite_field(law, theta, n, sign="joint", digits=20).mean
        return derived(sp.sqrt(n) * (_LIMIT - centre), {_LIMIT: mean}, 12)

    return Approach(
        "√n (E m − centre)", cache(value), [10 ** (8 + 2 * k) for k in range(6)], sp.S.Half
    )


def critical_variance(law: Law, _: None) -> Approach:
    """τ only sets the scale. With a wrong one the sequence would not settle."""
    constants = field_constants(law)
    flatness, theta_c = constants.tau or 1, constants.theta_c and constants.theta_c.exact
    power = sp.Rational(1, 2 * flatness - 1)

    def value(n: int) -> Quantity:
        found = cached_finite_field(law, theta_c or "critical", n, digits=SEQUENCE_DIGITS)
        return derived(n**power * _LIMIT, {_LIMIT: found.second_moment}, SEQUENCE_DIGITS)

    at_one = critical.derivation()["second-moment"].subs({tau: flatness, critical.v: 1})
    return Approach(
        f"n^({power}) E m^2", value, LARGE_SIZES, None, (_LIMIT / at_one) ** (1 / power)
    )


def rho(law: Law, snr: sp.Expr, *, iid: bool = False, constant: sp.Expr = error.rho) -> Approach:
    """For log L ~ N(−ρ, 2ρ), log E₀L² is 2ρ."""
    return Approach(
        "log E L^2",
        cache(lambda n: finite_noise(law, snr, n, iid=iid, digits=20).log_second_moment),
        [2000 * 2**k for k in range(6)],
        sp.S.One,
        constant.subs(error.rho, _LIMIT / 2),
    )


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
def _approach(name: str, law: Law, control: sp.Expr | None) -> Approach:
    return APPROACHES[name](law, control)


def approach(name: str, point: Point) -> Approach | None:
    """For a named limit at a point where its finite-size values are exact."""
    law, model = point.law, point.model
    if name not in APPROACHES or law is None or model is None:
        return None
    if model is FIELD and (law.density or len(law.atoms) != 2):
        return None
    # n·Var m has no limit where two wells share the mass, and m has no square root to take at 0.
    limitless = {"V": ("low",), "magnetisation": ("high", "critical")}.get(name)
    if limitless and getattr(point.constants(DEFAULT_DIGITS), "regime", None) in limitless:
        return None
    return _approach(name, law, point.values[model.control] if name in model.controlled else None)


def second_route(quantity: sp.Expr, point: Point) -> SecondRoute | None:
    if (sequence := approach(str(quantity), point)) is None:
        return None
    sizes = tuple(sequence.sizes)
    method = f"from exact {sequence.description} at sizes {sizes[0]:.2g} to {sizes[-1]:.2g}"
    seen = sizes, tuple(map(sequence.estimate, sizes))
    try:
        limit = sequence.limit()
    except Undecided:
        return SecondRoute(point.described(), method, "no limit", False, *seen)
    with working_precision(256):
        agrees = limit.ball().overlaps(ball(point.number(quantity, 30)))
    return SecondRoute(point.described(), method, str(limit), agrees, *seen)
