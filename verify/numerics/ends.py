"""The integrals beyond a point, towards a singular anchor or infinity.

They are enclosed if the formulas can be written as exp(E)·g with a bounded g. If not, they are estimated.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.differentiation import product
from verify.formulas.intervals import INF, Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.numerics.balls import give_or_take, log2_size, sign_of
from verify.numerics.dominance import LOG_S, Dominance, Factored, s
from verify.numerics.double_exponential import tanh_sinh
from verify.numerics.enclosure import infinity_of
from verify.numerics.pieces import Ray, u
from verify.numerics.scales import search_precision
from verify.numerics.tails import probe

_UNKNOWN = arb.nan()
_LATE_STARTS = (arb(2**20), arb(2**200), arb((1, 2**20)))
"""Further values of s from which a proof of divergence is tried."""


class _Envelope:
    """One integrand in s, written as a function with a known integral times a factor `rest`.

    The known function is exp(as)·s^b if the exponent has that form, and otherwise 1/s².
    """

    def __init__(self, dominance: Dominance, integrand: Factored) -> None:
        self.formula, exponent = dominance.formula(integrand), integrand.exponent
        self.rates = (
            [exponent.get(term, sp.S.Zero) for term in (s, LOG_S)]
            if set(exponent) <= {s, LOG_S}
            else None
        )
        """a and b, if exp(E) is exp(as)·s^b."""
        times_square = integrand * Factored(sp.S.One, {LOG_S: sp.Integer(2)})
        self.rest = integrand.rest if self.rates else dominance.formula(times_square)
        self._tape = Tape([self.rest], s)
        if self.rates and self.rates[1] != 0:  # two factors are bounded better on boxes than one
            powers = (Factored(sp.S.One, {term: c}) for term, c in exponent.items())
            self.formula = product(self.rest, *map(dominance.formula, powers))

    def beyond(self, start: arb) -> arb:
        """The integral over s ≥ start. It is ±∞ if that is proved, and NaN if no bound is found."""
        if self.rest == 0:
            return arb(0)
        rest = self._tape.over(Interval(start, INF))
        endless = (INF if rest.low > 0 else -INF) if rest.excludes_zero() else _UNKNOWN
        if self.rates is None:  # compare with 1/s², and then with a constant
            if rest.magnitude().is_finite():
                return rest.ball() / start
            return (
                endless
                if Tape([self.formula], s).over(Interval(start, INF)).excludes_zero()
                else _UNKNOWN
            )
        rate, power = self.rates
        if (sign_of(rate) or sign_of(power + 1)) >= 0:
            return endless
        a, b = -ball(rate), ball(power + 1)
        if rate == 0:
            return rest.ball() * start**b / -b
        return (
            rest.ball() * ((-a * start).exp() if power == 0 else (a * start).gamma_upper(b)) / a**b
        )


class End:
    """An end of a ray, at its anchor (direction −1) or at ∞ (1), where u = exp(direction·s)."""

    def __init__(
        self, ray: Ray, formulas: Sequence[sp.Expr], direction: int, search_octaves: int
    ) -> None:
        self.direction, self.search_octaves, self._ray, self._formulas = (
            direction,
            search_octaves,
            ray,
            formulas,
        )
        self.dominance = Dominance(u, direction, ray.in_u(formulas), search_octaves)
        self.envelopes: list[_Envelope | None] = []
        self._far_values: list[arb] = []
        with working_precision(search_precision(search_octaves)):
            for formula in formulas:
                envelope, value = None, _UNKNOWN
                with suppress(InputError, Undecided):
                    envelope = _Envelope(self.dominance, self.dominance.of(product(u, formula)))
                    value = envelope.beyond(arb(search_octaves) / 2)
                    # The dominant term may take over late, and a divergence counts from anywhere.
                    late = () if value.is_finite() else map(envelope.beyond, _LATE_STARTS)
                    value = next(filter(infinity_of, late), value)
                self.envelopes.append(envelope)
                self._far_values.append(value)

    def is_proved(self, index: int) -> bool:
        """Whether this integral is enclosed, or shown to be infinite."""
        return self._far_values[index].is_finite() or bool(infinity_of(self._far_values[index]))

    @cached_property
    def is_enclosed(self) -> bool:
        return all(value.is_finite() for value in self._far_values)

    def divergence(self, index: int) -> int:
        """The sign of this integral, if it is infinite, and else 0."""
        if self.is_proved(index):
            return infinity_of(self._far_values[index])
        columns = self._ray.tape([self._formulas[index]]).columns
        return probe(columns, self.search_octaves, self.direction, 32).divergence(0)

    @cached_property
    def in_s(self) -> Tape | None:
        """The integrands in s. Unlike those in u, their powers are analytic on wide complex boxes."""
        formulas = [envelope.formula for envelope in self.envelopes if envelope]
        return Tape(formulas, s) if self.is_enclosed else None

    def beyond(self, edge: arb) -> list[arb]:
        """Enclosures of the integrals from this u on. One that is not finite says nothing."""
        start = (self.direction * edge.log()).lower()
        if not (start >= 1 and self.is_enclosed):
            return [_UNKNOWN] * len(self._formulas)
        # log u is known only as a ball, so allow for the integral over that ball's width.
        width = (self.direction * edge.log()).upper() - start
        slivers = self.in_s.ranges(Interval(start, (start + width).upper())) if self.in_s else []
        return [
            envelope.beyond(start) + give_or_take(sliver.magnitude() * width)
            for envelope, sliver in zip(self.envelopes, slivers, strict=True)
            if envelope
        ]

    def estimated(self, tolerances: Sequence[arb], bits: int) -> list[arb]:
        """Estimate the integrals beyond u = 2^±search_octaves, as far as probes show mass."""
        tape = self._ray.tape(self._formulas)
        tail = probe(tape.columns, self.search_octaves, self.direction, bits)
        if not tail.points:
            raise Undecided("a tail or an endpoint could not be evaluated")
        totals = list(map(give_or_take, tolerances))
        for ends in pairwise(tail.stretch(tolerances)):
            with working_precision(
                2 * bits + search_precision(self.search_octaves) + log2_size(ends[1].log())
            ):
                low, high = sorted(end.log() for end in ends)
                for i, tolerance in enumerate(tolerances):
                    part = tanh_sinh(
                        lambda v, i=i: tape.at(v.exp())[i] * v.exp(),  # type: ignore[misc]
                        low,
                        high,
                        bits,
                        tolerance * 2**bits,
                    )
                    if part is None:
                        raise Undecided("a tail or an endpoint could not be followed")
                    totals[i] += part
        return totals
