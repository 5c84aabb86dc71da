"""Sum a formula over a long range of integers, so that no term that matters is missed.

The range is halved, largest possible mass first, until each block is negligible by interval
arithmetic, short enough to add up, or so smooth that a Gauss rule for sums has a negligible error.
"""

from collections.abc import Callable

from flint import acb, arb

from verify.errors import Undecided
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape
from verify.numerics.agenda import Agenda
from verify.numerics.balls import give_or_take, power_of_two
from verify.numerics.summation import rule

_SHORT = 128
"""A block of at most this many terms is added up term by term."""
_MOST_TERMS = 400_000
_MOST_BLOCKS = 20_000
# The Bernstein ellipse with this ρ lies within 1.5 half-lengths along the line, and 1.11 off it.
_RHO = 2.6
_TOO_MANY = "a sum has too many terms that matter"

_Block = tuple[arb, int, int]
"""A bound on the sum of its absolute values (its mass), its start and its length."""


class Blocks:
    def __init__(self, tape: Tape, term: Callable[[int], arb], bits: int, mass: arb) -> None:
        """`term` is used where the tape is not finite. `mass` is the size of the sum so far."""
        self._tape, self._term, self._bits, self.mass = tape, term, bits, mass.abs_lower()
        self._degree = 8 * (bits // 18 + 1)
        self._terms = self._blocks = 0

    @property
    def tolerance(self) -> arb:
        return self.mass * power_of_two(-self._bits)

    def between(self, start: int, stop: int) -> tuple[arb, arb]:
        """The sum over start ≤ k < stop, and a bound on that of the absolute values."""
        total, size = arb(0), arb(0)
        queue: Agenda[_Block] = Agenda(_MOST_BLOCKS, _TOO_MANY)
        with working_precision(self._bits + 3 * max(-start, stop).bit_length() + 64):
            while start < stop:
                length = 1 << (stop - start).bit_length() - 1
                self._push(queue, start, length)
                start += length
            for bound, start, length in queue:
                if bound <= self.tolerance / 64:
                    found = give_or_take(bound), bound
                elif (resolved := self._resolved(start, length)) is not None:
                    found = resolved
                    self.mass = max(self.mass, found[1].abs_lower())
                else:
                    self._push(queue, start, length // 2)
                    self._push(queue, start + length // 2, length // 2)
                    continue
                total, size = total + found[0], size + found[1]
        return total, size

    def _push(self, queue: Agenda[_Block], start: int, length: int) -> None:
        self._blocks += 1
        if self._blocks > _MOST_BLOCKS or self._terms > _MOST_TERMS:
            raise Undecided(_TOO_MANY)
        cell = Interval(arb(start), arb(start + length - 1))
        for is_tight in (False, True):
            bound = Interval.around(self._tape.over(cell, tight=is_tight).magnitude() * length).high
            if bound <= self.tolerance / 64 or length <= _SHORT:
                break
        queue.add(bound, (bound, start, length))

    def _resolved(self, start: int, length: int) -> tuple[arb, arb] | None:
        """A block's sum and that of its absolute values, or None if it must be halved."""
        error = arb(0)
        if length <= _SHORT:
            (terms,) = self._tape.columns([arb(start + k) for k in range(length)])
            terms = [t if t.is_finite() else self._term(start + k) for k, t in enumerate(terms)]
        else:
            half = arb(length) / 2
            box = acb(start + half + give_or_take(1.5 * half), give_or_take(1.11 * half))
            height = self._tape.over_box(box, tight=True).abs_upper()
            # The rule is exact below degree 2n, and its weights are positive and sum to the length.
            error = 8 * length * height / arb(_RHO) ** (2 * self._degree)
            typical = length * abs(self._tape.at(start + half)[0])
            if not (error <= self.tolerance or error <= typical * power_of_two(-self._bits)):
                return None
            nodes, weights = zip(
                *rule(length, self._degree, 64 * (self._bits // 64 + 2)), strict=True
            )
            (values,) = self._tape.columns([start + node for node in nodes])
            terms = [weight * value for weight, value in zip(weights, values, strict=True)]
        self._terms += len(terms)
        size = sum(map(abs, terms), arb(0))
        rounding = size * power_of_two(-self._bits - 32)
        return sum(terms, give_or_take(error + rounding)), size
