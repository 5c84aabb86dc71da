"""The points at which a claim is tried: those it names, then simple ones, then seeded random ones."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice, product

import sympy as sp

from derivations.curvature import theta
from verify.claims.evaluation import Point
from verify.claims.statement import Statement
from verify.claims.substitution import Undefined
from verify.errors import InputError, Undecided
from verify.formulas.values import exact
from verify.formulas.vocabulary import symbol
from verify.laws.adapters import as_law
from verify.laws.law import Law

_INTEGERS = tuple(map(sp.Integer, (2, 3, 1, 4, 0, 5, -1, 6, 8, -2, 13)))
_REALS = tuple(
    map(sp.Rational, ("3/10", "1", "-1", "2", "0", "1/2", "1/10", "7/5", "3", "-1/3", "10", "-3/4"))
)
_SIMPLE_POINTS = 1500
_RANDOM_POINTS = 3000
_RANDOM_LAWS = 4
_LARGE = 100


@lru_cache(maxsize=512)
def _law(text: str, settings: tuple[tuple[str, str], ...]) -> Law:
    return as_law(text, dict(settings))


def _point(statement: Statement, family: str | None, values: Mapping[sp.Symbol, sp.Expr]) -> Point:
    """With the law's own parameters set. InputError if they make it no law."""
    if family is None:
        return Point(statement.model, None, values)
    own = {name.name: str(values[name]) for name in statement.law_parameters if name in values}
    law = _law(family, tuple({**statement.claim.set, **own}.items()))
    if law.parameters:
        raise InputError(f"{family} has a parameter that the claim's own laws do not")
    point = Point(statement.model, law, values, family)
    if not statement.is_critical:
        return point
    return replace(point, values={theta: point.number(symbol("theta_c"), 60), **values})


def _if_a_law(
    statement: Statement, family: str | None, values: Mapping[sp.Symbol, sp.Expr]
) -> Iterator[Point]:
    try:
        yield _point(statement, family, values)
    except InputError:
        if not statement.law_parameters:
            raise
    except (Undefined, Undecided):  # it has no critical temperature
        return


def _random_field(kind: str, rng: random.Random) -> str:
    places = [sp.Rational(rng.randint(1, 30), 10) for _ in range(2)]
    chance = sp.Rational(rng.randint(1, 9), 10)
    if kind in ("symmetric", "centred"):
        return f"three_point({places[0]}, {chance})"
    return f"atoms({places[0] + 3 * places[1]}/4: {chance}, -{places[1]}/7: {1 - chance})"


def laws(statement: Statement, seed: int) -> list[str | None]:
    claim, model = statement.claim, statement.model
    given = claim.field or claim.noise
    if model is None or not given:
        return [None]
    texts: list[str | None] = list(
        model.classes.get(given, (given,)) if isinstance(given, str) else given
    )
    if claim.field in model.classes:
        rng = random.Random(seed)
        texts += [_random_field(str(given), rng) for _ in range(_RANDOM_LAWS)]
    return texts


def _simple_values(statement: Statement, name: sp.Symbol) -> list[sp.Expr]:
    if name.name in statement.settings:
        return [statement.settings[name.name]]
    return [
        v
        for v in (_INTEGERS if name in statement.integers else _REALS)
        if v > 0 or not name.is_positive
    ]


def _random_value(statement: Statement, name: sp.Symbol, rng: random.Random) -> sp.Expr:
    """Of any size, past any large number in the claim, or just beside a bound that it assumes."""
    if name.name in statement.settings:
        return statement.settings[name.name]
    sign = 1 if name.is_positive or rng.random() < 0.7 else -1
    if name in statement.integers:
        value = sp.Integer(sign * int(2 ** rng.uniform(0, 6)))
    else:
        value = sign * sp.Rational(
            f"{10 ** rng.uniform(*rng.choice([(-1, 1), (-1, 1), (-3, 3)])):.2e}"
        )
    if statement.largest_number > _LARGE and not statement.model and rng.random() < 0.2:
        value *= sp.ceiling(statement.largest_number)
    bounds = [
        s
        for r in statement.assumptions
        if name in (r.left, r.right)
        for s in (r.left, r.right)
        if s.is_Rational
    ]
    if bounds and rng.random() < 0.5:
        value = rng.choice(bounds) + (value if name in statement.integers else value / 10)
        value = sp.floor(value) if name in statement.integers else value
    return abs(value) + (value == 0) * sp.S.One if name.is_positive else value


def _by_largest(sizes: list[int]) -> Iterator[tuple[int, ...]]:
    """All tuples of indices below these sizes, in order of their largest index."""
    for largest in count():
        if largest >= max(sizes, default=1):
            return
        shell = product(*(range(min(size, largest + 1)) for size in sizes))
        yield from islice((i for i in shell if max(i, default=0) == largest), _SIMPLE_POINTS)


def _candidates(
    statement: Statement, family: str | None, fixed: Mapping[sp.Symbol, sp.Expr], seed: int
) -> Iterator[Point]:
    """Simple and random points in turn, so that any first few hold both."""
    free = [
        n
        for n in statement.variables
        if n not in fixed and not (statement.is_critical and n == theta)
    ]
    choices, rng = [_simple_values(statement, name) for name in free], random.Random(seed)
    simple = islice(_by_largest([len(values) for values in choices]), _SIMPLE_POINTS)
    for turn in range(_RANDOM_POINTS if free else 1):
        indices = next(simple, None) if turn < 2 or turn % 3 else None
        values = (
            [_random_value(statement, n, rng) for n in free]
            if indices is None
            else [c[i] for c, i in zip(choices, indices, strict=True)]
        )
        yield from _if_a_law(statement, family, {**fixed, **dict(zip(free, values, strict=True))})
        if all(len(values) == 1 for values in choices):
            return


def streams(statement: Statement, seed: int) -> Iterator[tuple[bool, Iterator[Point]]]:
    """Whether the claim names it, and the candidate points, for each named point and each law."""
    all_laws, names = laws(statement, seed), {name.name: name for name in statement.variables}
    for point in statement.claim.at:
        if unknown := set(point) - {"law", *names} - {"theta", "omega"}:
            raise InputError(f"at: the claim has no variable {', '.join(sorted(unknown))}")
        fixed = {names[name]: exact(value) for name, value in point.items() if name in names}
        yield True, _candidates(statement, point.get("law", all_laws[0]), fixed, seed)
    for law in all_laws:
        yield False, _candidates(statement, law, {}, seed)


def simpler(statement: Statement, point: Point, name: sp.Symbol) -> Iterator[Point]:
    """The point with simpler values for one variable, simplest first."""
    value = point.values[name]
    if value.is_Rational and value not in (simple := _simple_values(statement, name)):
        rounded = [sp.Rational(f"{float(value):.0e}"), sp.Integer(round(value))]
        for other in (*simple, *rounded):
            if (
                other != value
                and (other > 0 or not name.is_positive)
                and (other.is_Integer or name not in statement.integers)
            ):
                yield from _if_a_law(statement, point.family, {**point.values, name: other})
