"""The one judge: a first look for a counterexample, a bounded try at a proof, then the full search."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import sympy as sp

from derivations.notation import E, Var
from verify.claims import search
from verify.claims.claim import Claim, Judgement, Tally, Verdict
from verify.claims.comparison import compare, witness
from verify.claims.evaluation import Point
from verify.claims.limits import second_route
from verify.claims.operators import FiniteSize
from verify.claims.proof import proves
from verify.claims.statement import Relation, Statement
from verify.claims.substitution import Undefined
from verify.errors import Undecided
from verify.numerics.quantity import DEFAULT_DIGITS, check_digits

_FIRST_LOOK = 2
_CANDIDATES_FOR_A_LAW = 60


def judge(
    claim: Claim, digits: int = DEFAULT_DIGITS, *, seed: int = 0, cross_check: bool = True
) -> Judgement:
    """`digits` is how many the witness shows. The verdict does not depend on it."""
    check_digits(digits)
    statement = Statement(claim)
    is_one_case = len(search.laws(statement, seed)) == 1 and not statement.variables
    outcomes: Counter[str] = Counter()
    agreed: list[int] = []
    first, is_proved, misses_named = None, None, False
    for is_named, point in _points(statement, seed):
        try:
            comparisons = [compare(r, point, wants_proof=is_one_case) for r in statement.relations]
            for relation, comparison in zip(statement.relations, comparisons, strict=True):
                if not comparison.holds:
                    point = _shrunk(statement, relation, point)
                    found = _refutation(claim, relation, point, Tally(**outcomes), digits, seed)
                    return _cross_checked(found, relation.left, point) if cross_check else found
            agreed += [c.digits for c in comparisons if c.digits is not None]
            outcomes["held"] += 1
            first = first or point
        except Undefined:
            outcomes["undefined"] += 1
        except Undecided:
            outcomes["undecided"] += 1
            misses_named = misses_named or is_named
        if (
            is_proved is None
            and outcomes["held"] == _FIRST_LOOK
            and (is_proved := proves(statement))
        ):
            break
    tally = Tally(**outcomes)
    if tally.held and is_one_case and not agreed:
        verdict: tuple[Verdict, str] = (
            "proved",
            "the sides are equal exactly, or are enclosed apart",
        )
    else:
        verdict = _verdict(
            statement,
            tally,
            proves(statement) if is_proved is None and tally.held else is_proved,
            agreed,
        )
    if misses_named and verdict[0] == "supported":
        verdict = "inconclusive", "a point that it names could not be decided"
    found = Judgement(claim, *verdict, tally)
    return (
        _cross_checked(found, statement.relations[0].left, first)
        if first and cross_check
        else found
    )


def _verdict(
    statement: Statement, tally: Tally, is_proved: bool | None, agreed: list[int]
) -> tuple[Verdict, str]:
    if not tally.held:
        return "inconclusive", "it could be evaluated at no point that meets its assumptions"
    if is_proved:
        return "proved", "it reduces to an identity" + (
            ", given the derivations" if statement.model else ""
        )
    if tally.undecided > tally.held / 4:
        return (
            "inconclusive",
            f"it held at {tally.held} points, but {tally.undecided} could not be decided",
        )
    accuracy = f", to {min(agreed)} digits or more" if agreed else ""
    return "supported", f"it held at {tally.held} point{'s' * (tally.held > 1)}{accuracy}"


def _points_for_a_law(statement: Statement) -> int:
    """Fewer where each is costly."""
    sides = statement.sides
    if sides.has(sp.Limit) and sides.has(FiniteSize, sp.Integral):
        return 1
    if statement.model or sides.has(FiniteSize, E, Var):
        return 12 if statement.law_parameters else 4
    is_endless = any(
        limit[2] is sp.oo for total in sides.atoms(sp.Sum, sp.Product) for limit in total.limits
    )
    return (
        12 if is_endless or sides.has(sp.Integral, sp.Limit) else 40 if sides.has(sp.Sum) else 100
    )


def _points(statement: Statement, seed: int) -> Iterator[tuple[bool, Point]]:
    """Each with whether the claim names it."""
    seen, wanted = set(), _points_for_a_law(statement)

    def is_new(point: Point) -> bool:
        key = tuple(point.described().items())
        return key not in seen and not seen.add(key)  # type: ignore[func-returns-value]

    for is_named, candidates in search.streams(statement, seed):
        if wanted == 1 and statement.claim.at and not is_named:
            return
        fresh = filter(
            is_new, islice(candidates, _CANDIDATES_FOR_A_LAW if statement.model else None)
        )
        for number, point in enumerate((p for p in fresh if _meets_assumptions(statement, p)), 1):
            yield is_named, point
            is_costly = point.law and point.law.density and statement.claim.field
            if number == wanted or (number == 2 and is_costly and not statement.law_parameters):
                break


def _meets_assumptions(statement: Statement, point: Point) -> bool:
    try:
        wanted = statement.claim.when.items()
        return all(compare(relation, point).holds for relation in statement.assumptions) and all(
            getattr(point.constants(DEFAULT_DIGITS, controlled=key == "regime"), key) == value
            for key, value in wanted
        )
    except (Undefined, Undecided):
        return False


def _shrunk(statement: Statement, relation: Relation, point: Point) -> Point:
    def fails(other: Point) -> bool:
        try:
            return _meets_assumptions(statement, other) and not compare(relation, other).holds
        except (Undefined, Undecided):
            return False

    for name in () if statement.claim.at else statement.variables:
        point = next(filter(fails, search.simpler(statement, point, name)), point)
    return point


def _refutation(
    claim: Claim, relation: Relation, point: Point, tally: Tally, digits: int, seed: int
) -> Judgement:
    evidence, corrected = witness(relation, point, digits), claim.corrected()
    correction = judge(corrected, digits, seed=seed, cross_check=False) if corrected else None
    return Judgement(
        claim,
        "refuted",
        "it fails at a point that meets its assumptions",
        tally,
        evidence,
        correction,
    )


def _cross_checked(judgement: Judgement, quantity: sp.Expr, point: Point) -> Judgement:
    """A verdict on a limit stands only if the finite-size values lead to the same limit."""
    route = second_route(quantity, point)
    if route is None or route.agrees:
        return replace(judgement, second_route=route)
    reason = "the derived value and the finite-size limit disagree"
    return replace(judgement, verdict="inconclusive", reason=reason, second_route=route)
