"""Adaptive Gauss–Legendre quadrature over surveyed tracks, for several integrands at once.

A panel's error is the difference between its last two rules. It is an estimate, not a bound, so
what comes from here has the evidence `converged`. Panels that span octaves use the variable
log u, in which heavy tails and endpoint singularities are plain exponentials.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import lt, mul

from flint import arb

from verify.errors import Undecided
from verify.formulas.intervals import INF
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics import gauss
from verify.numerics.balls import give_or_take, log2_size, power_of_two, split_point
from verify.numerics.gauss import LADDER
from verify.numerics.pieces import Ray
from verify.numerics.scales import search_precision
from verify.numerics.survey import Cell, Track
from verify.numerics.tails import Columns, Tail, probe

Integrands = Callable[[Ray], Columns]

MAX_EVALUATIONS = 2_000_000
_NODES_PER_CELL = 5
_MAX_EXTRA_BITS = 2**15


def survey_depth(bits: int) -> int:
    """How deep a survey must go for this accuracy. It is rounded up so that surveys are reused."""
    return (_tolerance_bits(bits) + 96) // 64 * 64


def _tolerance_bits(bits: int) -> int:
    # A feature that the survey lets pass is seen by the nodes at no less than this power of its height.
    return bits + bits // 16 + 10


@dataclass
class _Panel:
    columns: Columns
    ray: Ray
    cells: list[Cell]
    extra_bits: int = 0
    rung: int = 0
    previous_rung: int = 0
    sums: list[arb] = field(default_factory=list)
    sizes: list[arb] = field(default_factory=list)
    errors: list[arb] = field(default_factory=list)

    @property
    def ends(self) -> tuple[arb, arb]:
        return self.cells[0].start, self.cells[-1].stop

    @property
    def is_logarithmic(self) -> bool:
        start, stop = self.ends
        return start > 0 and stop > 8 * start

    def least_degree(self) -> float:
        """Enough nodes that every cell is looked at."""
        start, stop = self.ends
        if self.is_logarithmic:
            finest = min((cell.resolution / cell.start).log1p().mid() for cell in self.cells)
            return _NODES_PER_CELL * float((stop / start).log() / finest)
        return _NODES_PER_CELL * float((stop - start) / min(c.resolution for c in self.cells))

    def halves(self) -> list["_Panel"]:
        cells = self.cells
        if len(cells) == 1:
            (cell,) = cells
            with working_precision(max(cell.start.bits(), cell.stop.bits()) + 64):
                middle = split_point(cell.start, cell.stop)
            cells = [
                Cell(cell.start, middle, cell.resolution),
                Cell(middle, cell.stop, cell.resolution),
            ]
        parts = cells[: len(cells) // 2], cells[len(cells) // 2 :]
        return [_Panel(self.columns, self.ray, part, self.extra_bits) for part in parts]

    def apply(self, rung: int, bits: int) -> None:
        start, stop = self.ends
        with working_precision(bits + self.extra_bits):
            nodes, weights = gauss.rule(LADDER[rung], bits + self.extra_bits)
            if self.is_logarithmic:
                start, stop = start.log(), stop.log()
            middle, half = (start + stop) / 2, (stop - start) / 2
            points = [middle + half * node for node in nodes]
            if self.is_logarithmic:
                points = list(map(arb.exp, points))
                weights = list(map(mul, weights, points))
            scale = half * abs(ball(self.ray.step))
            terms = [list(map(mul, weights, column)) for column in self.columns(points)]
            sums = [scale * sum(column, arb(0)) for column in terms]
            self.errors = [
                abs(new.mid() - old.mid()) for old, new in zip(self.sums, sums, strict=False)
            ]
            # Once the sums have begun to settle, the sizes are known well enough.
            if not (self.errors and all(map(lt, self.errors, (size / 16 for size in self.sizes)))):
                self.sizes = [scale * sum(map(abs, column), arb(0)) for column in terms]
        self.sums, self.previous_rung, self.rung = sums, self.rung, rung


class _Quadrature:
    def __init__(self, bits: int, wanted: list[int]) -> None:
        self._tolerance = power_of_two(-_tolerance_bits(bits))
        self._bits = _tolerance_bits(bits) + 24
        self._most_nodes = min(32 + bits // 2, 1000)
        self._wanted = wanted
        self._evaluations = 0
        self.panels: list[_Panel] = []

    def _apply(self, panel: _Panel, rung: int) -> None:
        self._evaluations += LADDER[rung] * (1 + panel.extra_bits // 512)
        if self._evaluations > MAX_EVALUATIONS or panel.extra_bits > _MAX_EXTRA_BITS:
            raise Undecided("an integral did not converge")
        panel.apply(rung, self._bits)

    def started(self, panel: _Panel) -> Iterator[_Panel]:
        """The panel, or its parts, with a first pair of rules applied."""
        degree = panel.least_degree()
        if degree > self._most_nodes:
            for half in panel.halves():
                yield from self.started(half)
            return
        first = gauss.rung_for(max(degree, self._most_nodes / 4))
        for rung in (first, first + 1):
            self._apply(panel, rung)
        yield panel

    def tolerances(self) -> dict[int, arb]:
        """For each integrand, a fraction of the integral of its absolute value."""
        return {
            i: self._tolerance
            * sum(
                (p.sizes[i].abs_lower() for p in self.panels if p.sizes[i].is_finite()), arb(0)
            ).mid()
            for i in self._wanted
        }

    def converge(self) -> None:
        while True:
            tolerances, before = self.tolerances(), self._evaluations
            self.panels = [new for panel in self.panels for new in self._refined(panel, tolerances)]
            if self._evaluations == before:
                return

    def _refined(self, panel: _Panel, tolerances: dict[int, arb]) -> Iterator[_Panel]:
        if any(
            not _is_accurate(panel.sums[i], panel.sizes[i], limit, self._tolerance)
            for i, limit in tolerances.items()
        ):
            yield from self.started(
                _Panel(panel.columns, panel.ray, panel.cells, 2 * panel.extra_bits + 64)
            )
            return
        needed = [
            _degree_needed(LADDER[panel.previous_rung], panel.errors[i], panel.sizes[i], limit)
            for i, limit in tolerances.items()
            if not panel.errors[i] <= limit
        ]
        degree = LADDER[panel.rung]
        # Low rules understate how fast an entire function converges, so they get another chance.
        if needed and max(needed) > self._most_nodes and degree > self._most_nodes / 3:
            for half in panel.halves():
                yield from self.started(half)
            return
        if needed:
            self._apply(panel, max(panel.rung + 1, gauss.rung_for(min(max(needed), 4 * degree))))
        yield panel


def _is_accurate(total: arb, size: arb, tolerance: arb, fraction: arb) -> bool:
    return total.is_finite() and total.rad() <= max(tolerance, size.abs_lower() * fraction)


def _degree_needed(degree: int, error: arb, size: arb, tolerance: arb) -> float:
    """Extrapolate geometric convergence from the error of a rule of this degree."""
    if not (tolerance > 0 and size > 0):
        return math.inf
    gained, wanted = log2_size(size) - log2_size(error), log2_size(size) - log2_size(tolerance)
    return degree * min(wanted, 10**6) / gained if gained > 0 else math.inf


def _runs(cells: list[Cell]) -> Iterator[list[Cell]]:
    """Stretches of cells that touch."""
    start = 0
    for i in range(1, len(cells) + 1):
        if i == len(cells) or cells[i].start != cells[i - 1].stop:
            yield cells[start:i]
            start = i


def _tails(track: Track, columns: Columns, bits: int) -> Iterator[tuple[Tail, bool]]:
    """Each end that may diverge, and whether it lies beyond the track's cells."""
    for direction, is_open, edge in (
        (-1, not track.is_regular_at_anchor, track.cells[0].start if track.cells else None),
        (1, not track.ray.is_bounded, track.cells[-1].stop if track.cells else None),
    ):
        if is_open:
            is_beyond = direction > 0 or edge != 0
            tail = probe(columns, track.reach, direction, bits if is_beyond else 32)
            if not tail.points and edge == power_of_two(direction * track.reach):
                raise Undecided("a tail or an endpoint could not be evaluated")
            yield tail, is_beyond


def integrate(
    tracks: Sequence[Track], integrands: Integrands, bits: int, *, extra_bits: int = 0
) -> list[arb]:
    """The integrals in x, each to 2^−bits of the integral of its absolute value.

    One that diverges is ±∞, or NaN if it does so in both directions. `extra_bits` is the precision
    that evaluating the integrands is known to lose.
    """
    columns = [integrands(track.ray) for track in tracks]
    tails = [
        (track.ray, evaluate, is_beyond, tail)
        for track, evaluate in zip(tracks, columns, strict=True)
        for tail, is_beyond in _tails(track, evaluate, bits)
    ]
    count = len(columns[0]([]))
    signs = [{tail.divergence(i) for *_, tail in tails} - {0} for i in range(count)]
    quadrature = _Quadrature(bits, [i for i in range(count) if not signs[i]])
    with working_precision(search_precision(tracks[0].reach)):
        for track, evaluate in zip(tracks, columns, strict=True):
            for run in _runs(track.cells):
                quadrature.panels += quadrature.started(
                    _Panel(evaluate, track.ray, run, extra_bits)
                )
        quadrature.converge()
        for ray, evaluate, is_beyond, tail in tails:
            for ends in pairwise(tail.stretch(quadrature.tolerances()) if is_beyond else ()):
                start, stop = sorted(ends)
                quadrature.panels += quadrature.started(
                    _Panel(evaluate, ray, [Cell(start, stop, stop)])
                )
        quadrature.converge()
    with working_precision(_tolerance_bits(bits) + 24):
        tolerances = quadrature.tolerances()
        return [
            sum(
                (p.sums[i] + give_or_take(p.errors[i]) for p in quadrature.panels),
                give_or_take(16 * tolerances[i]),
            )
            if i in tolerances
            else sum((sign * INF for sign in signs[i]), arb(0))
            for i in range(count)
        ]
