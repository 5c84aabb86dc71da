"""The search space of a hunt: a scan over all orders of magnitude, then local minimisation."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import product

from verify.errors import InputError, Undecided
from verify.judge.chart import FARTHEST, Chart, within
from verify.judge.jumps import jumps
from verify.judge.lowering import is_plain
from verify.judge.margin import FAILS, kinks, log_margin
from verify.judge.model import Family, observable_of
from verify.judge.sampling import Sampler
from verify.judge.statement import Problem, Statement
from verify.judge.tactics.findings import Place
from verify.judge.tactics.search import points_wanted
from verify.syntax.printer import to_text
from verify.syntax.tree import Binder, Node, Number, has_head, number, substituted, walk

Objective = Callable[[Place], float]

_MODERATE = 2.65
"""The coordinate of 10³, beyond which only plain formulas are cheap to evaluate."""
_FURTHER = 1.5
"""Added to the `half_width` of a law's parameter where extreme values are cheap."""
_LAW_DIGITS = 4
"""The significant digits of a law's parameter."""
_SIMPLE_POINTS = 600
"""About the most points in the grid of `simple_places`."""
_HALVES = [Fraction(k, 2) for k in (2, -2, 4, 1, 0, -4, -1)]


class _Found(Exception):
    """Stops the minimiser at a position where the claim fails."""


@dataclass(frozen=True)
class Position:
    """A point in the coordinates of `Chart.point`."""

    pieces: tuple[float, ...]
    coordinates: tuple[float, ...]
    """Those of the law's parameters come first."""


@dataclass
class Terrain:
    """The domain of one problem, or those of a whole family of laws."""

    statement: Statement
    problem: Problem
    family: Family | None = None
    diagonal: str | None = None
    most_points: int = 300
    minima: list[Position] = field(default_factory=list)
    _charts: dict[str, Chart] = field(default_factory=dict)

    @property
    def _sides(self) -> list[Node]:
        """Of the claim and of its assumptions."""
        relations = (*self.problem.relations, *self.problem.domain.conditions)
        return [side for relation in relations for side in (relation.left, relation.right)]

    @cached_property
    def is_plain(self) -> bool:
        is_fixed = self.family is None and not self.problem.domain.equations
        return is_fixed and all(map(is_plain, self._sides))

    @property
    def is_cheap(self) -> bool:
        """Whether it has nothing costlier than a special function."""
        nodes = self.problem.nodes()
        return not (self.family or any(isinstance(n, Binder) or observable_of(n) for n in nodes))

    @cached_property
    def is_smooth_equation(self) -> bool:
        """Whether it is one without kinks, which fails nearly everywhere if at all."""
        return all(r.sign == "=" for r in self.problem.relations) and not kinks_in(self.problem)

    @property
    def is_symmetric(self) -> bool:
        laws = self.statement.model and self.statement.model.classes.get("symmetric")
        return bool(laws and self.family in laws.families)

    @property
    def is_out_of_reach(self) -> bool:
        """Whether generic laws of the family miss an assumed equality in the law's means."""
        conditions = self.problem.domain.conditions
        if not (self.family and any(r.sign == "=" and not r.free for r in conditions)):
            return False
        generic = [0.37 + 0.11 * k for k in range(len(self.family.spans))]
        return self.chart(generic, _LAW_DIGITS).sampler.rigour_at({}) is None

    @property
    def effort(self) -> int:
        """How many points a scan gets."""
        if self.family:
            is_costly = (
                any(map(observable_of, self.problem.nodes())) or self.problem.domain.conditions
            )
            return (5 if not self.family.is_atomic else 16 if is_costly else 40) // (
                1 + 3 * self.is_smooth_equation
            )
        wanted = points_wanted(self.problem)
        return (
            self.most_points
            if self.is_plain
            else 0
            if wanted <= 3
            else min(wanted, 40) * (2 - self.is_smooth_equation)
        )

    @cached_property
    def half_widths(self) -> list[float]:
        """The largest coordinate of each parameter of the law.

        Extreme values cost nothing extra in means over atoms, but do in a model's constants.
        """
        if not self.family:
            return []
        nodes = (node for side in self._sides for node in walk(side))
        goes_further = self.family.is_atomic and not any(map(observable_of, nodes))
        return [span.half_width + _FURTHER * goes_further for span in self.family.spans]

    def chart(self, coordinates: Sequence[float], digits: int) -> Chart:
        text = ""
        if self.family:
            spans = zip(self.family.spans, coordinates, strict=False)
            text = self.family.text(
                *(within(s.low, s.high, c, min(digits, _LAW_DIGITS))[1] for s, c in spans)
            )
        if text not in self._charts:
            problem = self.statement.of_member(text, self.diagonal) if text else self.problem
            self._charts[text] = Chart(Sampler(problem))
        return self._charts[text]

    def place(self, position: Position, digits: int = 15) -> Place | None:
        limit = FARTHEST if self.is_plain else _MODERATE
        own = len(position.coordinates) - len(position.pieces)
        coordinates = [
            max(-r, min(c, r))
            for c, r in zip(
                position.coordinates, self.half_widths + [limit] * len(position.pieces), strict=True
            )
        ]
        try:
            chart = self.chart(coordinates[:own], digits)
        except (InputError, Undecided):
            return None
        if self.family and chart.sampler.rigour_at({}) is None:
            return None
        point = chart.point(position.pieces, coordinates[own:], digits)
        return None if point is None else Place(chart.sampler.problem, point)

    @property
    def _corners(self) -> list[tuple[float, ...]]:
        """Corners of the box of the law's parameters, as fractions of the `half_widths`.

        Only an inequality is tried at the outermost ones.
        """
        count = len(self.half_widths)
        sizes = (0.55,) if self.is_smooth_equation else (0.55, 1)
        return [c for s in sizes if 0 < count < 3 for c in product((s, -s), repeat=count)]

    def positions(self, rng: random.Random) -> Iterator[Position]:
        """The positions to scan.

        For one variable they are an ordered grid, densest in the middle. Otherwise they are the
        corners, and then random.
        """
        variables, spans = self.problem.domain.variables, self.family.spans if self.family else ()
        limit = FARTHEST if self.is_plain else _MODERATE
        if len(variables) == 1 and not spans:
            count = len(self.chart((), 1).cuts(variables[0], {})) - 1
            pieces = [
                p
                for p in ((k + 0.5) / count for k in range(count))
                if any(self.place(Position((p,), (c,))) for c in (0, -2, 2))
            ]
            half = max(2, self.effort // (2 * max(2, len(pieces))))
            steps = [limit * math.sinh(2 * k / half) / math.sinh(2) for k in range(-half, half + 1)]
            yield from (Position((piece,), (step,)) for piece in pieces for step in steps)
            return
        half_widths = self.half_widths
        for corner in self._corners:
            own = (share * width for share, width in zip(corner, half_widths, strict=True))
            yield Position(
                tuple(rng.random() for _ in variables), (*own, *(0.0 for _ in variables))
            )
        for turn in range((12 if self.is_plain else 3) * self.effort):
            spread = rng.choice((0.7, 1.3, limit / 2))
            widths = half_widths if turn % 3 == 2 else [span.half_width for span in spans]
            own = (rng.uniform(-width, width) for width in widths)
            yield Position(
                tuple(rng.random() for _ in variables),
                (*own, *(rng.gauss(0, spread) for _ in variables)),
            )

    def atoms_at_thresholds(self) -> Iterator[Place]:
        """Laws whose one parameter is a number in the claim, or lies beside a jump of a mean.

        The claim's variables are set to 1.
        """
        family, point = self.family, dict.fromkeys(self.problem.domain.variables, number(1))
        if not (family and family.is_atomic and len(family.spans) == 1):
            return
        typed = (n for n in self.problem.nodes() if isinstance(n, Number) or has_head(n, "divide"))
        values = [to_text(n) for n in typed if is_plain(n) and not n.free]
        sides = (substituted(side, point) for side in self.problem.sides)
        values += (str(end) for side in sides for jump in jumps(side) for end in jump)
        for value in dict.fromkeys(values):
            with suppress(InputError):
                problem = self.statement.of_member(family.text(value), self.diagonal)
                if Sampler(problem).rigour_at(point) is not None:
                    yield Place(problem, point)

    def simple_places(self) -> Iterator[Place]:
        """A grid of small integers and halves, for what minimisation misses.

        The margin is not smooth in an integer variable, nor where a power has a negative base.
        """
        domain = self.problem.domain
        if not self.is_plain:
            return
        top = round(_SIMPLE_POINTS ** (1 / len(domain.variables)))
        whole = list(map(Fraction, range(top)))
        each = (whole if domain.is_whole(name) else _HALVES[:top] for name in domain.variables)
        for values in sorted(product(*each), key=lambda values: sum(map(abs, values))):
            point = dict(zip(domain.variables, map(number, values), strict=True))
            if self.chart((), 1).sampler.rigour_at(point) is not None:
                yield Place(self.problem, point)

    def lowest(
        self, objective: Objective, rng: random.Random, *, descends: bool = True
    ) -> Iterator[tuple[float, Position]]:
        """The scan's points, and then the minima that Nelder and Mead's method finds from the best."""
        scanned: list[tuple[float, Position]] = []
        most = self.effort + len(self._corners) // 2 * (not self.is_smooth_equation)
        for position in self.positions(rng):
            if place := self.place(position, 3):
                scanned.append((objective(place), position))
                yield scanned[-1]
            if len(scanned) > most and (self.family or len(position.pieces) > 1):
                break
        if not descends:
            return
        heights = [math.inf, *(height for height, _ in scanned), math.inf]
        dips = [pair for k, pair in enumerate(scanned) if heights[k] > pair[0] <= heights[k + 2]]
        dips.sort(key=lambda pair: pair[0])
        # A margin that vanishes at an end draws every start there, so those in the middle get a turn too.
        central = [pair for pair in dips if max(map(abs, pair[1].coordinates)) < 2]
        is_costly = not (self.is_plain or self.is_cheap)
        count = 1 if is_costly else 3 if len(self.problem.domain.variables) == 1 else 2
        for _, start in dict.fromkeys([*central[:count], *dips[:count]][: 2 * count - is_costly]):
            yield from self._descent(objective, start)

    def _descent(self, objective: Objective, start: Position) -> Iterator[tuple[float, Position]]:
        from scipy.optimize import minimize

        def height(coordinates: Sequence[float]) -> float:
            place = self.place(position := Position(start.pieces, tuple(map(float, coordinates))))
            if (value := objective(place) if place else math.inf) == FAILS:
                raise _Found(position)
            return min(value, 1e300)

        size, origin = len(start.coordinates), start.coordinates
        simplex = [
            origin,
            *([c + 0.15 * (j == k) for j, c in enumerate(origin)] for k in range(size)),
        ]
        most = 60 * size if self.is_plain else max(self.effort, 24 * (self.family is None))
        try:
            found = minimize(
                height,
                origin,
                method="Nelder-Mead",
                options={
                    "initial_simplex": simplex,
                    "maxfev": most,
                    "xatol": 1e-8,
                    "fatol": math.inf,
                },
            )
        except _Found as failure:
            yield FAILS, failure.args[0]
        else:
            self.minima.append(Position(start.pieces, tuple(map(float, found.x))))
            yield found.fun, self.minima[-1]


def terrains(statement: Statement) -> Iterator[Terrain]:
    """The search spaces of a claim that have something to vary, and are cheap enough to scan."""
    members = statement.members()
    # Where atoms are allowed they are enough, and far cheaper than densities.
    if (
        families := [family for family in statement.families if family.is_atomic]
        or statement.families
    ):
        problem = statement.problem(*members[0])
        found = [Terrain(statement, problem, family, members[0][1]) for family in families]
    else:
        found = [Terrain(statement, statement.problem(*laws)) for laws in members]
    for terrain in found:
        domain = terrain.problem.domain
        if (
            (terrain.family or len(domain.variables) > len(domain.equations))
            and not (domain.equations and domain.laws)
            and points_wanted(terrain.problem) > 3
        ):
            yield terrain


def margin_at(place: Place) -> float:
    return min(log_margin(relation.at(place.point)) for relation in place.problem.relations)


def kinks_in(problem: Problem) -> list[Node]:
    sides = (side for relation in problem.relations for side in relation.compared[:2])
    return list(dict.fromkeys(kink for side in sides for kink in kinks(side)))
