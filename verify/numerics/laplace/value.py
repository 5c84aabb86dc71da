"""What every Laplace integral reports."""

from functools import cached_property
from typing import ClassVar

import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.balls import log2_size
from verify.numerics.quantity import GUARD_BITS, Evidence, Quantity, rising_precision, settle
from verify.numerics.results import Results


class LaplaceIntegral(Results):
    LABELS: ClassVar[dict[str, str]] = {"log_value": r"\log|I|", "sign": r"\operatorname{sign} I"}

    _floor: sp.Expr
    """A number near the least value of the phase."""

    def __init__(self, n: sp.Expr, digits: int) -> None:
        super().__init__(digits)
        self.n = n
        self._best: tuple[int, arb] = (0, arb.nan())

    def _integrated(self, bits: int) -> arb:
        """The integral times exp(n·floor)."""
        raise NotImplementedError

    def _evidence(self) -> Evidence:
        """The evidence for the value. It is asked for before any digit is shown."""
        return "converged"

    def _scaled(self, bits: int) -> arb:
        """`_integrated`, kept at the highest precision so far. It refuses a divergent integral."""
        if self._best[0] < bits:
            self._best = bits, self._integrated(bits)
            if not self._best[1].is_finite():
                raise InputError("the integral diverges")
        return self._best[1]

    @cached_property
    def log_value(self) -> Quantity:
        """The logarithm of the absolute value of the integral."""

        def enclose(bits: int) -> arb:
            with working_precision(bits + GUARD_BITS + log2_size(ball(self.n))):
                return abs(self._nonzero(bits)).log() - ball(self.n * self._floor)

        return settle(enclose, self.digits, self._evidence(), by_quadrature=True)

    @cached_property
    def sign(self) -> int:
        if self._nonzero(self.bits) > 0:
            return 1
        self._note("log_value", "The integral is negative; this is the logarithm of its size.")
        return -1

    def _nonzero(self, bits: int) -> arb:
        for precision in rising_precision(bits, by_quadrature=True):
            if not (value := self._scaled(precision)).contains(0):
                return value
        raise Undecided(
            "the positive and negative parts cancel to over 200 digits, so the integral may be zero"
        )
