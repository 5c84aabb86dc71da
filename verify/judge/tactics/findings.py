"""What a tactic can find."""

from collections.abc import Mapping
from dataclasses import dataclass

from verify.judge.domain import Point
from verify.judge.relation import Relation
from verify.judge.statement import Problem
from verify.numerics.enclosure import Rigour
from verify.syntax.printer import to_text
from verify.syntax.tree import substituted


@dataclass(frozen=True)
class Place:
    """A law and a point."""

    problem: Problem
    point: Point

    def described(self) -> Mapping[str, str]:
        definitions = self.problem.domain.definitions
        values = {**self.point, **{n: substituted(v, self.point) for n, v in definitions.items()}}
        named = sorted((name.name, to_text(value)) for name, value in values.items())
        return {**self.problem.laws, **dict(named)}


@dataclass(frozen=True)
class Proof:
    method: str
    reason: str
    is_exact: bool
    """If not, it also rests on certified balls."""


@dataclass(frozen=True)
class Counterexample:
    place: Place
    relation: Relation
    """The relation that fails, with the place's values put in."""
    rigour: Rigour
    is_exact: bool


@dataclass(frozen=True)
class Support:
    reason: str
    rigour: Rigour


Finding = Proof | Counterexample | None
