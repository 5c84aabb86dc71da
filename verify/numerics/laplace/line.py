"""∫ g·exp(−n·f) over the line or an interval."""

from contextlib import suppress
from functools import cached_property, partial
from time import process_time
from typing import ClassVar

import sympy as sp
from flint import arb

from verify.deadline import OutOfTime, within
from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.primitives import HeldExp
from verify.formulas.tape import ball
from verify.numerics.balls import log2_size, to_rational
from verify.numerics.integral import Integrals
from verify.numerics.laplace import series
from verify.numerics.laplace.minima import Minimum, local_minima
from verify.numerics.laplace.second_route import agrees_with_mpmath
from verify.numerics.laplace.value import LaplaceIntegral
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.quantity import Encloser, Evidence, Quantity, bits_for, from_exact, settle
from verify.numerics.results import TableRow
from verify.numerics.scales import search_octaves, search_precision
from verify.numerics.zeros import Zero, precedes

_ERROR_DIGITS = 3
_MILD_N = 30
"""Up to this n, the terms of n·f cancel too little to need Taylor models."""
_MOST_MPMATH_DIGITS = 100
_MPMATH_SECONDS_PER_DIGIT = 0.1
_OFFSET = sp.EulerGamma
"""Added to the phase while it is cut into pieces, since a piece that is 0 would be dropped."""


class LineIntegral(LaplaceIntegral):
    LABELS: ClassVar[dict[str, str]] = LaplaceIntegral.LABELS | {
        "second_route": r"\text{second route}",
        "minima": r"\text{minima}",
        "series": r"\text{series}",
    }

    def __init__(
        self, phase: Piece, amplitude: sp.Expr, n: sp.Expr, order: int | None, digits: int
    ) -> None:
        super().__init__(n, digits)
        self._phase, self._amplitude, self._order = phase, amplitude, order
        self._whole = Piece(amplitude * HeldExp(-n * phase.formula), phase.start, phase.stop)
        self._precision = search_precision(
            search_octaves(self._whole.formula, phase.start, phase.stop)
        )

    def keys(self) -> list[str]:
        return [key for key in self.LABELS if key != "series" or self._order is not None]

    @cached_property
    def second_route(self) -> str:
        """What mpmath finds on the same cells. If it disagrees, the value is undecided."""
        digits = min(self.digits, _MOST_MPMATH_DIGITS)
        self._scaled(self.bits)  # refuses an integral that diverges
        bits = min(self.bits, bits_for(digits))
        work = partial(agrees_with_mpmath, self._integrals, bits, 2 * log2_size(ball(self.n)))
        with suppress(OutOfTime):
            if within(digits * _MPMATH_SECONDS_PER_DIGIT + 1, work, process_time):
                return f"mpmath agrees to {digits} digits"
        return "mpmath agrees on the cells on which its rule converges in time, but not all do"

    @cached_property
    def minima(self) -> list[TableRow]:
        """The local minima of the phase that matter at these digits, lowest first."""
        return list(map(self._described, self._minima))

    def _described(self, minimum: Minimum) -> TableRow:
        side, where = minimum.sides[0], minimum.where
        return {
            "x": self._shown(where, lambda _: ball(where)),
            "phase": self._shown(side.formula.subs(x, where), lambda _: minimum.height()),
            "order": minimum.order(side),
            "kind": "interior"
            if minimum.is_smooth
            else "end"
            if len(minimum.sides) == 1
            else "kink",
        }

    def _shown(self, exact: sp.Expr, enclose: Encloser) -> Quantity | str:
        try:
            if exact.has(Zero, sp.nan, sp.zoo):
                return settle(enclose, self.digits, "converged")
            return from_exact(exact, self.digits)
        except Undecided:
            return "about 0"

    @cached_property
    def series(self) -> list[TableRow] | None:
        """The leading term and its corrections, as fractions of the integral, with the error left."""
        if self._order is None:
            return None
        bits = self.bits + (self._order + 3) * log2_size(ball(self.n)) + 64
        with working_precision(bits + self._precision):
            n, floor = ball(self.n), ball(self._floor)
            amplitude = list(
                analytic_pieces(Piece(self._amplitude, self._phase.start, self._phase.stop))
            )
            try:
                # An amplitude that vanishes at the minima puts off the first term.
                for depth in (self._order + 2, self._order + 12):
                    terms = series.terms(self._minima, amplitude, n, floor, depth)
                    if len(terms) > self._order:
                        break
            except series.NoSeries:
                terms = {}
            if not terms:
                self._note(
                    "series",
                    "It needs minima beside which the phase and the amplitude are analytic.",
                )
                return None
            self._note(
                "series", "Each term is to be multiplied by exp(-n·f) at the lowest minimum."
            )
            unit = (-n * (floor - self._minima[0].height())).exp()
            true, so_far = self._scaled(bits), arb(0)
            rows: list[TableRow] = []
            for power, term in list(terms.items())[: self._order + 1]:
                so_far += term
                rows.append(
                    {
                        "power of n": str(-power),
                        "term": self._digits_of(term * unit, self.digits),
                        "log_value": self._digits_of(abs(so_far).log() - n * floor, self.digits),
                        "relative error": self._digits_of(so_far / true - 1, _ERROR_DIGITS),
                    }
                )
        return rows

    @staticmethod
    def _digits_of(value: arb, digits: int) -> Quantity | str:
        try:
            return settle(lambda _: value, digits, "converged")
        except Undecided:
            return f"below {value.abs_upper().str(1, radius=False)}"

    @cached_property
    def _minima(self) -> list[Minimum]:
        # With the offset, an interval on which the phase is zero is not dropped as empty.
        pieces = analytic_pieces(
            Piece(self._phase.formula + _OFFSET, self._phase.start, self._phase.stop)
        )
        minima, is_complete = local_minima(
            [Piece(p.formula - _OFFSET, p.start, p.stop) for p in pieces]
        )
        if not (is_complete and minima):
            self._note(
                "minima",
                "There may be more, or some that are not isolated. The value is unaffected.",
            )
        with working_precision(self._precision):
            heights = {minimum: minimum.height() for minimum in minima}
            ranked = sorted(
                (m for m in minima if heights[m].is_finite()), key=lambda m: heights[m].mid()
            )
            # An amplitude can favour a higher minimum, so the margin is generous.
            return [
                m
                for m in ranked
                if not ball(self.n) * (heights[m] - heights[ranked[0]]) > 4 * self.bits
            ]

    @cached_property
    def _floor(self) -> sp.Expr:
        with working_precision(self._precision):
            return _shortened(self._minima[0].height(), self.n) if self._minima else sp.S.Zero

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        """The integrand, cut at the minima so that the subdivision starts where the mass is."""
        formula = self._amplitude * HeldExp(-self.n * (self._phase.formula - self._floor))
        with working_precision(self._precision):
            cuts = {_shortened(ball(m.where), self.n) for m in self._minima if m.is_smooth}
        pieces = analytic_pieces(Piece(formula, self._phase.start, self._phase.stop))
        return tuple(
            part
            for piece in pieces
            for part in piece.cut_at(sorted(c for c in cuts if _is_well_inside(c, piece, self.n)))
        )

    @cached_property
    def _integrals(self) -> Integrals:
        if not self._pieces:
            raise InputError("the amplitude is zero")
        return Integrals(self._pieces, cancels=bool(self.n > _MILD_N))

    def _evidence(self) -> Evidence:
        return "certified" if self.second_route and self._integrals.is_proved() else "converged"

    def _integrated(self, bits: int) -> arb:
        return self._integrals.ball(bits)


def _shortened(value: arb, n: sp.Expr) -> sp.Rational:
    """A fraction within 2^−64/n of the value."""
    scale = 2 ** (log2_size(ball(n)) + 64)
    return sp.Rational(round(to_rational(value) * scale), scale)


def _is_well_inside(point: sp.Expr, piece: Piece, n: sp.Expr) -> bool:
    margin = 1 / (n * 2**60)
    return precedes(piece.start + margin, point) and precedes(point, piece.stop - margin)
