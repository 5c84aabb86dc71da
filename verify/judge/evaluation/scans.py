"""The changes of sign of a function that is known only point by point. A scan can miss some."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from flint import arb

from verify.errors import Undecided
from verify.numerics.balls import give_or_take, log2_size, power_of_two

Function = Callable[[arb, int], arb]
"""(exact point, bits) ↦ the value there."""

_ROUGH_BITS = 40
_OCTAVES = (7, 10, 15, 22, 33, 50, 75, 112, 168, 252)
"""A grid has points at the relative distances 2^−k from an end, for these k."""
_GAPS = (0.0047, 0.13, 1.1)
"""The distances from a mark at which a grid has points."""
_MOST_STEPS = 60


def grid(start: arb, stop: arb, depth: int, count: int, marks: Sequence[arb] = ()) -> list[arb]:
    """Irregular points, `count` across the middle and then ever nearer to each end, down to 2^−depth.

    A few more lie on either side of each mark.
    """
    if marks:
        near = (mark + side * arb(gap) for mark in marks for side in (1, -1) for gap in _GAPS)
        inside = (point.mid() for point in near if start < point < stop)
        return sorted([*grid(start, stop, depth, count), *inside])
    if not (start.is_finite() or stop.is_finite()):
        return [*grid(start, arb(0), 0, count), *grid(arb(0), stop, 0, count)]
    shares = [arb(k + 0.4713) / count for k in range(count)]
    small = [power_of_two(-k) for before, k in pairwise((0, 0, *_OCTAVES)) if k and before <= depth]
    if start.is_finite() and stop.is_finite():
        length = stop - start
        points = [
            *(start + length * s for s in (*shares, *small)),
            *(stop - length * s for s in small),
        ]
    else:
        distances = (
            *small,
            *((10 * s - 4).exp() for s in shares),
            power_of_two(12),
            power_of_two(20),
        )
        points = [start + d if start.is_finite() else stop - d for d in distances]
    return sorted(point.mid() for point in points)


class Scan:
    def __init__(self, function: Function, start: arb, stop: arb, points: list[arb]) -> None:
        self._function, self._start, self._stop, self._points = function, start, stop, points

    def _nearer_end(self, point: arb) -> arb:
        ends = (end.mid() for end in (self._start, self._stop) if end.is_finite())
        return min(ends, key=lambda end: abs(point - end).mid(), default=arb(0))

    def _value(self, point: arb, bits: int) -> arb:
        """The value, with more bits if it is lost to cancellation near an end of the range."""
        value, lost = self._function(point, bits), -log2_size(point - self._nearer_end(point))
        return (
            self._function(point, bits + 2 * lost)
            if value.contains(0) and 0 < lost < 1000
            else value
        )

    def brackets(self) -> Iterator[tuple[arb, arb, bool]]:
        """Intervals with a change of sign, each with whether the function rises across it."""
        signed = []
        for point in self._points:
            with suppress(Undecided):
                if not (value := self._value(point, _ROUGH_BITS)).contains(0):
                    signed.append((point, value > 0))
        if len(signed) < 2 * len(self._points) / 3:
            raise Undecided("a function could not be told from 0 on much of its range")
        return ((a, b, after) for (a, before), (b, after) in pairwise(signed) if before != after)

    def zero(self, low: arb, high: arb, is_rising: bool, bits: int) -> arb:
        """The zero in a bracket, by the secant method with bisection, first at low precision."""
        end = self._nearer_end(low)
        while (ratio := (high - end) / (low - end)) > 4 or 0 < ratio < 0.25:
            middle = (end + (low - end) * ratio.sqrt()).mid()
            low, high = (
                (low, middle)
                if (self._value(middle, _ROUGH_BITS) > 0) == is_rising
                else (middle, high)
            )
        lost, size = 2 * max(0, -log2_size(low - end)), max(abs(low), abs(high))
        a, b = low, high
        for wanted in (_ROUGH_BITS, bits):
            first, second = (self._function(p, wanted + lost) for p in (a, b))
            for _ in range(_MOST_STEPS):
                slope = (second - first) / (b - a)
                step = second / slope
                if slope.contains(0):
                    raise Undecided("a function is too flat at its zero")
                if second.contains(0) or abs(step) < size * power_of_two(-wanted):
                    break
                low, high = (low, b) if (second > 0) == is_rising else (b, high)
                proposal = (b - step).mid()
                a, first, b = (
                    b,
                    second,
                    proposal if low < proposal < high else ((low + high) / 2).mid(),
                )
                second = self._function(b, wanted + lost)
            else:
                raise Undecided("a function jumps, or is too flat, where it changes its sign")
            a = (b + size * power_of_two(-_ROUGH_BITS // 2)).mid()
        return b + give_or_take(4 * abs(step))
