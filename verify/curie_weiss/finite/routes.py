"""Exact finite-size values that tend to the model's limits. They are for fields with two atoms."""

from functools import lru_cache, partial

import sympy as sp
from flint import arb

from verify.curie_weiss.finite.averaged import AveragedMagnetisation, finite_field
from verify.curie_weiss.finite.averaging import fields_of_blocks
from verify.curie_weiss.finite.given import Question, by_enumeration
from verify.formulas.values import Value
from verify.laws.law import Law
from verify.numerics.approach import LIMIT, SizeSequence
from verify.numerics.integral import Area
from verify.numerics.pieces import x
from verify.numerics.quantity import Quantity, derived

_HUGE_SIZES = [10 ** (12 + 2 * k) for k in range(6)]
_SIGNED_SIZES = [10 ** (8 + 2 * k) for k in range(6)]
_CRITICAL_SIZES = [10**k for k in range(8, 17)]
_CRITICAL_DIGITS = 14

kept_finite_field = lru_cache(maxsize=256)(finite_field)


def _given_sign(law: Law, theta: Value, n: int) -> AveragedMagnetisation:
    """The mean and the variance of a well share these sums, which are costly."""
    return kept_finite_field(law, theta, n, sign="joint", digits=20)


def variance(law: Law, theta: Value, *, is_signed: bool = False) -> SizeSequence:
    found = _given_sign if is_signed else partial(kept_finite_field, sign=None, digits=16)

    def value(n: int) -> Quantity:
        return derived(n * LIMIT, {LIMIT: found(law, theta, n).variance}, 16)

    return SizeSequence("n Var m", value, _SIGNED_SIZES if is_signed else _HUGE_SIZES, sp.S.Half)


def magnetisation(law: Law, theta: Value) -> SizeSequence:
    found = partial(kept_finite_field, law, theta, sign=None, digits=16)
    if law.is_symmetric:
        return SizeSequence(
            "E m^2", lambda n: found(n).second_moment, _HUGE_SIZES, sp.S.Half, sp.sqrt(LIMIT)
        )
    return SizeSequence("E m", lambda n: found(n).mean, _HUGE_SIZES, sp.S.One)


def well_mean(law: Law, theta: Value, centre: sp.Expr) -> SizeSequence:
    """The limit of √n·(E m − centre), given m > 0. With a wrong centre it would not converge."""

    def value(n: int) -> Quantity:
        return derived(sp.sqrt(n) * (LIMIT - centre), {LIMIT: _given_sign(law, theta, n).mean}, 12)

    return SizeSequence("√n (E m − centre)", value, _SIGNED_SIZES, sp.S.Half)


def critical_variance(law: Law, flatness: int) -> SizeSequence:
    """V(τ), the variance of the normal X^(2τ−1), from E X². A wrong τ would not converge."""
    power = sp.Rational(1, 2 * flatness - 1)

    def value(n: int) -> Quantity:
        found = kept_finite_field(law, "critical", n, digits=_CRITICAL_DIGITS)
        return derived(n**power * LIMIT, {LIMIT: found.second_moment}, _CRITICAL_DIGITS)

    weighted, mass = (Area(x**k * sp.exp(-(x**2) / 2), sp.S.Zero, sp.oo) for k in (2 * power, 0))
    return SizeSequence(
        f"n^({power}) E m^2", value, _CRITICAL_SIZES, None, (LIMIT * mass / weighted) ** (1 / power)
    )


def counted(law: Law, question: Question, block: int) -> list[arb]:
    """The answer for an atomic field by enumeration, to check the integrals of `finite_field`."""
    sizes = (block, question.n - block)[: 1 + (block < question.n)]
    fields = fields_of_blocks(sizes, *law.atom_balls())
    rows = [[chance * v for v in by_enumeration(question, *groups)] for chance, groups in fields]
    return [sum(column, arb(0)) for column in zip(*rows, strict=True)]
