"""The functions of the field h whose means the Curie–Weiss model needs, with bounds on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from flint import arb, ctx

from verify.formulas import intervals
from verify.formulas.intervals import INF, ONE, ZERO, Interval

_TWO = arb(2)


class Monomial(NamedTuple):
    """(1 − t)^below·(1 + t)^above·t^tanh, given by its exponents."""

    below: int
    above: int
    tanh: int


def _shifted(fields: Interval, y: arb) -> Interval:
    return intervals.add(fields, Interval.around(y))


def _sech_bound(gap: arb, height: arb) -> arb:
    """Bound |sech z| for |Re z| ≥ gap, |Im z| ≤ height, by |cosh z|² = sinh² Re z + cos² Im z."""
    # Arb cannot tell sinh of a huge number from zero, and a smaller gap only weakens the bound.
    rise = min(max(gap.lower(), ZERO), arb((1, ctx.prec // 2))).sinh()
    turn = height.upper().cos() if height < arb.pi() / 2 else ZERO
    square = (rise * rise + turn * turn).lower()
    return square.rsqrt().upper() if square > 0 else INF


def _tanh_bound(v: Interval, height: arb) -> tuple[arb, arb]:
    """Bounds on |sech| and |tanh|, since tanh² = 1 − sech² and |sinh z| ≤ sinh |z|."""
    sech = _sech_bound(intervals.absolute(v).low, height)
    size, tanh = v.magnitude() + height, (1 + sech * sech).sqrt().upper()
    return sech, min(tanh, (size.sinh() * sech).upper()) if size < 1 else tanh


def _factors_at(v: arb) -> tuple[arb, arb, arb]:
    """1 − t, 1 + t and t, from one exponential that cannot overflow."""
    is_negative = v < ZERO
    fading = (v + v if is_negative else -v - v).exp()
    large = _TWO / (ONE + fading)
    if is_negative:
        return large, large * fading, ONE - large
    return large * fading, large, large - ONE


def _one_less_tanh(v: Interval) -> Interval:
    """The range of 1 − tanh v, as 2/(1 + exp 2v)."""
    grown = intervals.exp(intervals.add(v, v))
    halved = intervals.reciprocal(intervals.add(grown, Interval(ONE, ONE)))
    return intervals.add(halved, halved)


@dataclass(frozen=True)
class TanhProducts:
    """Monomials in t = tanh(y + h). Neither 1 − t nor 1 + t is ever formed by cancellation."""

    y: arb
    monomials: Sequence[Monomial]
    unit: arb = ONE

    def columns(self, fields: Sequence[arb], weights: Sequence[arb]) -> list[list[arb]]:
        factors = list(zip(*(_factors_at(h + self.y) for h in fields), strict=True)) or [()] * 3
        known = {Monomial(0, 0, 0): list(weights)}

        def column(powers: Monomial) -> list[arb]:
            if powers not in known:
                last = max(i for i, power in enumerate(powers) if power)
                lower = Monomial(*(power - (i == last) for i, power in enumerate(powers)))
                known[powers] = list(map(mul, column(lower), factors[last]))
            return known[powers]

        return list(map(column, self.monomials))

    def _factors(self, fields: Interval) -> tuple[Interval, Interval, Interval]:
        v = _shifted(fields, self.y)
        tanh = intervals.increasing(arb.tanh, v, Interval(-ONE, ONE))
        return _one_less_tanh(v), _one_less_tanh(Interval(-v.high, -v.low)), tanh

    def over(self, fields: Interval) -> list[Interval]:
        below, above, tanh = self._factors(fields)
        ranges = []
        for m in self.monomials:
            ends = [b**m.below * a**m.above for b, a in zip(below, above, strict=True)]
            if m.below and m.above:  # these fade in the tails, where nothing finer is needed
                size = ends[1].upper()
                ranges.append(Interval(-size, size))
            else:
                positive = Interval(ends[0].lower(), ends[1].upper())
                ranges.append(intervals.multiply(positive, intervals.integer_power(tanh, m.tanh)))
        return ranges

    def bounds(self, fields: Interval, height: arb) -> list[arb]:
        v = _shifted(fields, self.y)
        sech, tanh = _tanh_bound(v, height)
        if not sech.is_finite():
            return [INF] * len(self.monomials)
        # 1 ∓ t = exp(∓v)·sech v
        below, above = (
            ((-end).exp() * sech).upper() if end > 0 else 1 + tanh for end in (v.low, -v.high)
        )
        return [below**m.below * above**m.above * tanh**m.tanh for m in self.monomials]


@dataclass(frozen=True)
class LogCoshChange:
    """log cosh(h + y) − log cosh h, which is monotone in h and lies between ±y."""

    y: arb

    @property
    def unit(self) -> arb:
        return max(abs(self.y).upper(), ONE)

    def _at(self, h: arb) -> arb:
        """The value at h, without forming either log cosh, since they could be huge and cancel."""
        if not h.is_finite():
            return self.y if h > 0 else -self.y
        v = h + self.y
        linear = self.y * h.sgn() if h * v > 0 else abs(v) - abs(h)
        return linear + ((1 + (-2 * abs(v)).exp()) / (1 + (-2 * abs(h)).exp())).log()

    def columns(self, fields: Sequence[arb], weights: Sequence[arb]) -> list[list[arb]]:
        return [list(map(mul, weights, map(self._at, fields)))]

    def over(self, fields: Interval) -> list[Interval]:
        return [Interval.around(self._at(fields.low).union(self._at(fields.high)))]

    def bounds(self, fields: Interval, height: arb) -> list[arb]:
        """|y| on the real line, plus the height times a bound on each term's derivative, tanh."""
        slopes = (_tanh_bound(v, height)[1] for v in (fields, _shifted(fields, self.y)))
        return [abs(self.y) + height * sum(slopes, ZERO)]
