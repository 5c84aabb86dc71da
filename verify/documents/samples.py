"""A step at one point: whether it holds there, fails, or has no value."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from verify.claims.models import statement_of
from verify.documents.domains import Values
from verify.errors import InputError, NoValue, Undecided
from verify.judge.claim import Claim
from verify.judge.comparison import compare
from verify.judge.degenerate import Degenerate
from verify.judge.domain import Point
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.judge.sampling import Sampler
from verify.judge.statement import Problem
from verify.judge.witness import shown
from verify.syntax.printer import to_text
from verify.syntax.tree import Node, number

PointOutcome = Literal["holds", "fails", "vanishes", "diverges", "no value", "undecided"]
"""A point at which both sides vanish, or one is infinite, says little about the formula."""

_BITS = {False: 56, True: 1500}
"""Keyed by whether the sides are plain formulas, which cheaply show even an exponentially small gap."""


@dataclass(frozen=True)
class Sample:
    problem: Problem
    values: Values
    point: Point
    finding: PointOutcome

    @property
    def relations(self) -> list[Relation]:
        return [relation.at(self.point) for relation in self.problem.relations]


def problems_of(claim: Claim) -> list[Problem]:
    """The claim as a problem for the judge; for a class of laws, one for each of two members."""
    statement = statement_of(claim)
    return [statement.problem(*laws) for laws in statement.members()[:2]]


def has_points(claim: Claim) -> bool:
    with suppress(InputError):
        return next(Sampler(problems_of(claim)[0]).points({}), None) is not None
    return False


def outcome_of(relation: Relation) -> PointOutcome:
    """Compare the sides at one point. An undecided sign counts as 0 if the gap's ball is small."""
    left, right, signs = relation.compared
    evaluator = Evaluator(_BITS[is_plain(left) and is_plain(right)])
    try:
        with evaluator.precision():
            first, second = evaluator(left), evaluator(right)
            is_meant = any(
                not side.free and to_text(side) in ("inf", "-inf") for side in (left, right)
            )
            if first.infinity or second.infinity:
                is_same = first.infinity == second.infinity
                return "holds" if is_same and is_meant else "no value" if is_same else "diverges"
            gap = first - second
            is_zero = not (first.sign or second.sign) and number(0) not in (left, right)
            if gap.sign is None and not gap.ball.rad() < 1e-9 * (abs(first.ball).upper() + 1e-3):
                return "holds" if compare(relation, is_thorough=False).holds else "fails"
    except NoValue:
        return "no value"
    except Undecided:
        return "undecided"
    return "fails" if (gap.sign or 0) not in signs else "vanishes" if is_zero else "holds"


def in_stated_range(problem: Problem, count: int) -> Iterator[Sample]:
    """Samples of a range that may lie where no generic point does, and the ends at which it fails."""

    def at(point: Point) -> Sample:
        return Sample(problem, {}, point, outcome_of(problem.relations[0].at(point)))

    sampler = Sampler(problem)
    points = list(islice(sampler.points({}), 1, 2 * count, 2))
    yield from map(at, points)
    ends = (at(end) for point in points[:1] for end in Degenerate(sampler, point, {}).ends())
    yield from (sample for sample in ends if sample.finding == "fails")


def value_shown(side: Node, digits: int) -> str:
    try:
        return shown(Evaluator(_BITS[is_plain(side)])(side).ball, digits)
    except NoValue:
        return "undefined"
