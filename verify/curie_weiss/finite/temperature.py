"""θ as a function from bits to a ball. θc is computed here without the derivations."""

from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from flint import arb

from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value
from verify.laws.law import Law
from verify.laws.reading import read_number
from verify.numerics.pieces import x
from verify.numerics.quantity import GUARD_BITS


@dataclass(frozen=True)
class Temperature:
    """A number, or else the critical θ, at which the free spins' variance E sech²h is 1/θ."""

    law: Law
    number: sp.Expr | None

    @lru_cache(maxsize=64)  # noqa: B019
    def __call__(self, bits: int) -> arb:
        with working_precision(bits + GUARD_BITS):
            return (
                1 / self.law.mean(sp.cosh(x) ** -2, bits)
                if self.number is None
                else ball(self.number)
            )


def temperature(theta: Value, law: Law, settings: Settings) -> Temperature:
    is_critical = isinstance(theta, str) and theta.strip() == "critical"
    return Temperature(law, None if is_critical else read_number("theta", theta, settings))
