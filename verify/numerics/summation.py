"""Sums of a smooth function over very many integers, by the trapezoid rule or adaptive Gauss rules."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx

from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.numerics.balls import give_or_take, log2_size, power_of_two

Summand = Callable[[arb], list[arb]]
"""Several functions at one point. On a long panel the points are not integers."""

MAX_PANELS = 2000
_SHORT = 4
"""A panel of at most this many times the degree of the rules is summed directly."""
_STEEP = 2**12
"""Neighbouring terms in a larger ratio leave room for a peak between their nodes."""
_BITS_PER_FIRST_STEP = 22
"""Under the sinh map a Gaussian's rule has 7/step bits: two halvings give enough, and a third shows it."""
_LEAST_GAIN = 6
"""A halving that gains fewer bits shows a step or a kink, for which panels are better."""


def _orthonormal(couplings: Sequence[arb], x: arb) -> tuple[list[arb], arb]:
    """The polynomials of a three-term recurrence at x, and the slope of the last."""
    values, slopes = [arb(0), arb(1)], [arb(0), arb(0)]
    for before, coupling in pairwise([arb(0), *couplings]):
        slopes.append((values[-1] + x * slopes[-1] - before * slopes[-2]) / coupling)
        values.append((x * values[-1] - before * values[-2]) / coupling)
    return values[1:], slopes[-1]


@lru_cache(maxsize=1024)
def rule(length: int, count: int, bits: int, *, has_ends: bool = False) -> list[tuple[arb, arb]]:
    """Gauss's nodes and weights for a sum over 0, ..., length − 1; or Lobatto's, which include both ends.

    The nodes are the zeros of a Gram polynomial: the eigenvalues of its recurrence, then polished.
    """
    import numpy as np

    with working_precision(bits + 2 * count):
        # The off-diagonal of the Jacobi matrix, for the points scaled to [−1, 1].
        couplings = [
            (arb(k * k * (length**2 - k * k)) / (length**2 * (4 * k * k - 1))).sqrt()
            for k in range(1, count + 1)
        ]
        if has_ends:  # Golub's change of the last entry, which makes the ends eigenvalues
            end = arb(length - 1) / length
            *_, before, last = _orthonormal(couplings[:-1], end)[0]
            couplings[-2] = (end * couplings[-2] * last / before).sqrt()
        guesses = np.linalg.eigvalsh(np.diag([float(c) for c in couplings[:-1]], -1))
        pairs = []
        for index, guess in enumerate(guesses[: (count + 1) // 2]):
            node = arb(float(guess))
            for _ in range((bits // 40).bit_length() + 1):
                values, slope = _orthonormal(couplings, node)
                node = (node - values[-1] / slope).mid()
            weight = (length / sum((value * value for value in values[:-1]), arb(0))).mid()
            offset = arb(length - 1) if has_ends and not index else node * length
            signs = (0,) if 2 * index + 1 == count else (-1, 1)
            pairs += [(((length - 1 + sign * offset) / 2).mid(), weight) for sign in signs]
    return pairs


@dataclass
class _Panel:
    start: int
    length: int
    sums: list[arb]
    sizes: list[arb]
    errors: list[arb]
    run: int = 0
    """How many splits in a row left it as the upper part or, if negative, as the lower."""

    def lower_length(self, least: int) -> int:
        """Where to split it. Trouble that stays at one end is a step there, so gallop towards it."""
        near = max(self.length >> max(1, 2 ** abs(self.run) // 2), min(self.length // 2, least))
        return self.length - near if self.run > 0 else near


def _hidden(values: Sequence[arb]) -> arb:
    """How high a positive function might peak between neighbouring values that do not resolve it."""
    if not all(value > 0 for value in values):
        return arb(0)
    pairs = (sorted(pair) for pair in pairwise(value.mid() for value in values))
    peaks = (high * (high / low) ** 2 for low, high in pairs if high > _STEEP * low)
    return max((peak.mid() for peak in peaks), default=arb(0))


def _is_noise(gap: arb, total: arb) -> bool:
    """Whether the radii of the terms explain the gap between two rules, so that no finer rule helps."""
    return gap <= 2 * total.rad()


def _panel(summand: Summand, start: int, length: int, degree: int) -> _Panel:
    """Sum a short range directly, and a long one by two rules, whose gap is the error estimate.

    One has nodes at the ends and the middle, since two even Gauss rules agree on a step near those.
    """

    def columns(nodes: Iterable[tuple[arb, arb]]) -> list[Sequence[arb]]:
        terms = [[weight * value for value in summand(start + node)] for node, weight in nodes]
        return list(zip(*terms, strict=True))

    is_short = length <= _SHORT * degree
    fine = columns(
        ((arb(k), arb(1)) for k in range(length))
        if is_short
        else rule(length, degree + 2 * (degree // 8 + 1), ctx.prec)
    )
    sums, sizes = [sum(c, arb(0)) for c in fine], [sum(map(abs, c), arb(0)) for c in fine]
    if is_short:
        return _Panel(start, length, sums, sizes, [arb(0)] * len(sums))
    rough = columns(sorted(rule(length, degree + 1, ctx.prec, has_ends=True)))
    errors = [
        abs(sum(column, arb(0)).mid() - total.mid()) + _hidden(column)
        for column, total in zip(rough, sums, strict=True)
    ]
    return _Panel(start, length, sums, sizes, errors)


def summed(summand: Summand, edges: list[int], bits: int) -> list[arb]:
    """The sums over edges[0] ≤ k < edges[-1], each to 2^−bits of the sum of absolute values.

    A peak is found if it shows in the ratios of the terms around it, however small those are.
    """
    degree = 2 * (bits // 10 + 1)
    panels = [_panel(summand, a, b - a, degree) for a, b in pairwise(edges) if b > a]
    while len(panels) < MAX_PANELS:
        sizes = [sum(column, arb(0)) for column in zip(*(p.sizes for p in panels), strict=True)]
        limits = [(size * power_of_two(-bits)).abs_upper() for size in sizes]
        refined = []
        for panel in panels:
            rows = zip(panel.errors, limits, panel.sums, strict=True)
            if all(error <= limit or _is_noise(error, total) for error, limit, total in rows):
                refined.append(panel)
            else:
                cut = panel.lower_length(_SHORT * degree)
                lower = _panel(summand, panel.start, cut, degree)
                upper = _panel(summand, panel.start + cut, panel.length - cut, degree)
                lower.run, upper.run = min(panel.run, 0) - 1, max(panel.run, 0) + 1
                refined += [lower, upper]
        if len(refined) == len(panels):
            return [
                sum((p.sums[i] + give_or_take(p.errors[i]) for p in panels), give_or_take(limit))
                for i, limit in enumerate(limits)
            ]
        panels = refined
    raise Undecided("a sum did not converge")


def summed_about(
    summand: Summand, centre: arb, core: int, radius: int, bits: int, *, is_even: bool
) -> list[arb] | None:
    """The sums over |k − centre| < radius, of functions that vanish at its ends. None if they are too rough.

    It is the trapezoid rule in t, where k = centre + core·sinh t, so it also resolves a cusp at the centre
    as narrow as `core`. Once a rule with nodes at least 1 apart has converged, so has the sum itself.
    """
    stop = float((arb(radius) / core).asinh())

    def rows(places: Iterable[arb]) -> Iterator[list[arb]]:
        for t in places:
            for side in (1,) if is_even or t == 0 else (1, -1):
                weight = core * t.cosh() * (2 if is_even and t != 0 else 1)
                yield [weight * value for value in summand(centre + side * core * t.sinh())]

    steps = math.ceil(stop * bits / _BITS_PER_FIRST_STEP)
    found, before = list(rows(arb(stop) * k / steps for k in range(steps + 1))), math.inf
    while core * stop >= 2 * steps:
        steps *= 2
        step, between = arb(stop) / steps, len(found)
        found += rows(step * k for k in range(1, steps, 2))
        totals, worst = [], -math.inf
        for column in zip(*found, strict=True):
            old, new = sum(column[:between], arb(0)), sum(column[between:], arb(0))
            size, gap = sum(map(abs, column), arb(0)), abs(old.mid() - new.mid()).abs_upper()
            totals.append(step * (old + new + give_or_take(gap + size * power_of_two(-bits))))
            if not _is_noise(gap, old + new):
                worst = max(worst, log2_size(gap) - log2_size(size))
        if worst < -bits:
            return totals
        if worst > before - _LEAST_GAIN:
            return None
        before = worst
    return None
