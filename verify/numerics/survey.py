"""Find where a function's mass is, before any quadrature rule looks at it.

Each ray is halved, largest possible mass first, until every cell is one of two kinds:

- negligible: interval arithmetic bounds its mass far below what has been found elsewhere;
- smooth: on a complex box around it the function is analytic and not much larger than on the
  real line. A peak of width w grows like exp((y/w)²) at distance y from the real line, or has a
  pole at y = w, so no peak much narrower than the cell can hide in it. A layer such as exp(−u/w)
  grows only behind the end of a cell, so the box reaches past both ends.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from flint import acb, arb

from verify.errors import Undecided
from verify.formulas.differentiation import product
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.numerics.balls import give_or_take, power_of_two, split_point
from verify.numerics.pieces import Piece, Ray
from verify.numerics.scales import reach, search_precision

MAX_CELLS = 40_000
_ALLOWED_GROWTH = 2**10
_PLAIN_HALVINGS = 3
_PLAIN_VISITS = 4000
"""By then terms must be cancelling at every scale, as those of 1 − cos x do near 0."""


@dataclass(frozen=True)
class Cell:
    start: arb
    stop: arb
    resolution: arb
    """The function has no feature much narrower than this."""


@dataclass
class Track:
    """What the survey found along one ray."""

    ray: Ray
    reach: int
    cells: list[Cell] = field(default_factory=list)
    """The smooth cells, in order. What lies between them is negligible."""
    is_regular_at_anchor: bool = False
    """Whether the function is analytic there, and not zero."""


@dataclass(frozen=True)
class Demands:
    anchor_power: int = 0
    """Near an anchor the function is weighed by u^−anchor_power, for integrands that hold its derivatives."""
    is_divisor: bool = False
    """Integrands that divide by the function have a pole at each of its complex zeros."""
    cancels: bool = False
    """Large terms are known to cancel, so plain interval arithmetic is not worth a try."""


def survey(pieces: Sequence[Piece], depth: int, demands: Demands | None = None) -> list[Track]:
    """Tracks that leave out less than 2^−depth of the mass."""
    outcome = _outcome(tuple(pieces), depth, demands or Demands())
    if isinstance(outcome, Undecided):
        raise outcome
    return outcome


@lru_cache(maxsize=256)
def _outcome(pieces: tuple[Piece, ...], depth: int, demands: Demands) -> list[Track] | Undecided:
    """A failure is the slowest outcome, so it is remembered too."""
    bits_of_reach = reach(*(part for p in pieces for part in (p.formula, p.start, p.stop)))
    tracks = [Track(ray, bits_of_reach) for piece in pieces for ray in piece.rays()]
    with working_precision(search_precision(bits_of_reach)):
        try:
            _Search(depth, demands).run(tracks)
        except Undecided as failure:
            return failure
    for track in tracks:
        track.cells.sort(key=lambda cell: cell.start)
    return tracks


class _Search:
    def __init__(self, depth: int, demands: Demands) -> None:
        # Keeping clear of zeros takes some more halvings, which Taylor models would not spare.
        self._plain_halvings = (
            -1 if demands.cancels else _PLAIN_HALVINGS * (1 + 2 * demands.is_divisor)
        )
        self._negligible = power_of_two(-depth)
        self._demands = demands
        self._queue: list[tuple[arb, int, Track, Tape, Interval, int]] = []
        self._order = count()
        self._mass = arb(0)

    def run(self, tracks: list[Track]) -> None:
        for track in tracks:
            tape = track.ray.tape([product(abs(track.ray.step), track.ray.formula)])
            self._push(track, tape, Interval(arb(0), arb(1)), 0)
            if not track.ray.is_bounded:
                self._push(track, tape, Interval(arb(1), power_of_two(track.reach)), 0)
        for visits in range(MAX_CELLS):
            if not self._queue:
                return
            if visits == _PLAIN_VISITS:
                self._plain_halvings = -1
            negative_bound, _, track, tape, cell, halvings = heapq.heappop(self._queue)
            self._visit(track, tape, cell, -negative_bound, halvings)
        raise Undecided(f"the function has too many features to follow in {MAX_CELLS} cells")

    def _push(self, track: Track, tape: Tape, cell: Interval, halvings: int) -> None:
        size = tape.over(cell, tight=halvings > self._plain_halvings).magnitude()
        bound = Interval.around(size * (cell.high - cell.low)).high
        heapq.heappush(self._queue, (-bound, next(self._order), track, tape, cell, halvings))

    def _visit(self, track: Track, tape: Tape, cell: Interval, bound: arb, halvings: int) -> None:
        start, stop = cell
        nearness = min(max(start, power_of_two(-track.reach)), arb(1)) ** self._demands.anchor_power
        if bound <= self._mass * self._negligible * nearness:
            return
        is_narrow = start.is_zero() or stop <= 4 * start
        tight = halvings > self._plain_halvings
        if is_narrow and (samples := _smooth_samples(tape, cell, tight, self._demands.is_divisor)):
            track.cells.append(Cell(start, stop, (stop - start).mid()))
            track.is_regular_at_anchor |= start.is_zero() and samples[0] > 0
            self._mass = max(self._mass, (samples[1] * (stop - start)).lower())
            return
        if start.is_zero() and stop <= power_of_two(-track.reach):
            return  # A singular end. The quadrature follows it from here.
        middle = (
            max(stop / 16, power_of_two(-track.reach)) if start.is_zero() else split_point(*cell)
        )
        if not start < middle < stop:
            where = ball(track.ray.anchor) + ball(track.ray.step) * start
            raise Undecided(f"the function is not smooth near x = {where.str(6, radius=False)}")
        halvings += is_narrow and not start.is_zero()
        self._push(track, tape, Interval(start, middle), halvings)
        self._push(track, tape, Interval(middle, stop), halvings)


def _smooth_samples(tape: Tape, cell: Interval, tight: bool, off_zero: bool) -> list[arb] | None:
    """The function's size at the ends and the middle of a cell, if the cell is smooth."""
    real = cell.ball()
    around = real + give_or_take(real.rad() / (2 if cell.low.is_zero() else 8))
    off_axis = tape.over_box(
        acb(around, give_or_take(real.rad() / 2)), tight=tight, off_zero=off_zero
    )
    if not off_axis.is_finite():
        return None
    (values,) = tape.columns([cell.low, real.mid(), cell.high])
    samples = [value.abs_lower() for value in values]
    return samples if off_axis.abs_upper() <= _ALLOWED_GROWTH * max(samples) else None
