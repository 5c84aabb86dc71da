"""A heuristic test of convergence, at a singular anchor or at ∞, where no bound is proved.

The integrand is probed at u = 2^(±T) for T = k, 2k, 4k, ..., where k is `search_octaves`. There
|f|·u·T measures the mass out to the next probe. It collapses if the tail is a convergent power,
halves for 1/(u log²u), and does not fall if the integral diverges.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from flint import arb

from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.numerics.balls import power_of_two
from verify.numerics.scales import search_precision

Columns = Callable[[Sequence[arb]], list[list[arb]]]
"""Several integrands, each evaluated at all the given points."""

_LEAST_PROBES = 24
_MAX_PROBES = 320


@dataclass(frozen=True)
class TailSamples:
    points: list[arb]
    masses: list[list[arb]]
    """For each probe, f·u·T for each integrand f."""
    search_octaves: int

    def divergence(self, index: int) -> int:
        """The sign of this integrand's infinite mass, or 0 if it is not seen to be infinite."""
        last = [masses[index] for masses in self.masses[-3:]]
        if len(last) < 3 or not (all(m > 0 for m in last) or all(m < 0 for m in last)):
            return 0
        with working_precision(search_precision(self.search_octaves)):
            earlier, later = ((b / a).log() for a, b in pairwise(last))
            slack = power_of_two(-self.search_octaves)
            # A mass that grows may still be heading for a slow decay, but then its growth is slowing
            # ever faster. Logarithmic factors slow it too, by amounts that die away.
            slowing = earlier - later
            if len(self.masses) > 3:
                before = (last[0] / self.masses[-4][index]).log() - earlier
                slack = max(slack, (before * 3 / 4).mid())
            is_divergent = later > -power_of_two(-self.search_octaves) and slowing < slack
        return (1 if last[-1] > 0 else -1) if is_divergent else 0

    def stretch(self, tolerances: Sequence[arb]) -> list[arb]:
        """The probes between which there is mass that matters."""
        matters = [
            any(not abs(masses[i]) <= tolerance for i, tolerance in enumerate(tolerances))
            for masses in self.masses
        ]
        if matters and matters[-1]:
            raise Undecided("a tail or an endpoint converges too slowly, if at all")
        return self.points[: max((k + 2 for k, large in enumerate(matters) if large), default=0)]


def probe(columns: Columns, start: int, direction: int, bits: int) -> TailSamples:
    """Probe towards infinity (direction 1) or the anchor (−1), until the mass collapses."""
    points: list[arb] = []
    masses: list[list[arb]] = []
    for doubling in range(_MAX_PROBES):
        octaves = start << doubling
        point = power_of_two(direction * octaves)
        may_cancel = octaves if octaves <= 8 * max(start, bits) else 0
        values = _evaluated(columns, point, search_precision(start) + doubling, may_cancel)
        if values is None:
            break
        points.append(point)
        with working_precision(search_precision(start)):
            masses.append([value * point * octaves for value in values])
            # Far enough that a slower term would show, however small its coefficient.
            if doubling >= _LEAST_PROBES and all(
                new.contains(0) or abs(new) < abs(old) * power_of_two(-bits - start)
                for old, new in zip(*masses[-2:], strict=True)
            ):
                break
    return TailSamples(points, masses, start)


def _evaluated(columns: Columns, point: arb, bits: int, may_cancel: int) -> list[arb] | None:
    """The integrands at a probe, or None if it is too far out to evaluate them."""
    for precision in dict.fromkeys((bits, bits + 6 * may_cancel)):
        with working_precision(precision):
            values = [column[0] for column in columns([point])]
            # An inaccurate value will do if it is too small to matter on any scale.
            tiny = power_of_two(-8 * bits) / point
            if all(value.rel_accuracy_bits() > bits // 2 or abs(value) < tiny for value in values):
                return values
    return None
