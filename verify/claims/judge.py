"""The one judge. It searches for a counterexample, and only then tries for a proof."""

from collections import Counter
from dataclasses import dataclass, replace

import sympy as sp
from flint import arb

from verify.claims.claim import Claim, Judgement, Tally, Verdict, Witness
from verify.claims.limits import second_route
from verify.claims.points import Measured, Point, Undefined, points
from verify.claims.proof import proves
from verify.claims.statement import Relation, Statement
from verify.errors import Undecided
from verify.formulas.effort import is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.quantity import DEFAULT_DIGITS, MAX_DIGITS, bits_for, check_digits, settle

AGREEMENT_DIGITS = 40
"""Sides that are not exact count as equal when they agree to this many digits."""


@dataclass(frozen=True)
class _Comparison:
    holds: bool
    is_exact: bool


def judge(claim: Claim, digits: int = DEFAULT_DIGITS) -> Judgement:
    """`digits` is how many the witness shows. The verdict does not depend on it."""
    check_digits(digits)
    statement = Statement(claim)
    outcomes: Counter[str] = Counter()
    is_exact, first = True, None
    for point in points(statement):
        try:
            if not _meets_assumptions(statement, point):
                continue
            for relation in statement.relations:
                comparison = _compare(relation, point, AGREEMENT_DIGITS)
                if not comparison.holds:
                    found = _refutation(
                        claim, _witness(relation, point, digits), Tally(**outcomes), digits
                    )
                    return _cross_checked(found, relation.left, point)
                is_exact &= comparison.is_exact
            outcomes["held"] += 1
            first = first or point
        except Undefined:
            outcomes["undefined"] += 1
        except Undecided:
            outcomes["undecided"] += 1
    tally = Tally(**outcomes)
    found = Judgement(claim, *_verdict(statement, tally, is_exact), tally)
    return _cross_checked(found, statement.relations[0].left, first) if first else found


def _cross_checked(judgement: Judgement, quantity: sp.Expr, point: Point) -> Judgement:
    """A verdict on a limit stands only if the finite-size values lead to the same limit."""
    route = second_route(quantity, point) if judgement.claim.is_cross_checked else None
    if route is None or route.agrees:
        return replace(judgement, second_route=route)
    reason = "the derived value and the finite-size limit disagree"
    return replace(judgement, verdict="inconclusive", reason=reason, second_route=route)


def _verdict(statement: Statement, tally: Tally, is_exact: bool) -> tuple[Verdict, str]:
    if not tally.held:
        return "inconclusive", "it could be evaluated at no point that meets its assumptions"
    is_one_case = len(statement.claim.laws) <= 1 and not statement.variables
    if is_one_case and is_exact:
        return "proved", "both sides are known exactly"
    if proves(statement):
        return "proved", "it reduces to an identity" + (
            ", given the derivations" if statement.model else ""
        )
    if tally.undecided:
        return (
            "inconclusive",
            f"it held at {tally.held} points, but {tally.undecided} could not be decided",
        )
    return "supported", f"it held at {tally.held} points, to {AGREEMENT_DIGITS} digits or exactly"


def _refutation(claim: Claim, witness: Witness, tally: Tally, digits: int) -> Judgement:
    corrected = claim.correction and judge(
        replace(claim, statement=claim.correction, correction=None, is_cross_checked=False), digits
    )
    reason = "it fails at a point that meets its assumptions"
    return Judgement(claim, "refuted", reason, tally, witness, corrected or None)


def _meets_assumptions(statement: Statement, point: Point) -> bool:
    if not all(
        _compare(relation, point, AGREEMENT_DIGITS).holds for relation in statement.assumptions
    ):
        return False
    wanted = statement.claim.when.items()
    return all(getattr(point.constants(DEFAULT_DIGITS), key) == value for key, value in wanted)


def _compare(relation: Relation, point: Point, digits: int) -> _Comparison:
    for working in (digits + 5, 2 * digits, 6 * digits):
        left, right = (point.number(side, working) for side in (relation.left, relation.right))
        if left.is_infinite or right.is_infinite:
            return _Comparison(
                (0 if left == right else int(sp.sign(left - right))) in relation.signs, False
            )
        is_exact = not sp.Tuple(left, right).has(Measured)
        with working_precision(bits_for(MAX_DIGITS if is_exact else working)):
            a, b = ball(left), ball(right)
            if not (a - b).is_finite():
                continue
            if not a.overlaps(b):
                return _Comparison((1 if a > b else -1) in relation.signs, is_exact)
            agree = (a - b).rad() <= max(abs(a).mid(), arb(10) ** (digits - working)) / arb(
                10
            ) ** digits
        needs_proof = 0 not in relation.signs or not point.values
        if is_exact and needs_proof and is_identically_zero(left - right):
            return _Comparison(0 in relation.signs, True)
        if agree and 0 in relation.signs:
            return _Comparison(True, False)
    raise Undecided("the two sides could not be compared") if (a - b).is_finite() else Undefined


def _witness(relation: Relation, point: Point, digits: int) -> Witness:
    """The two sides at a counterexample, which must survive twice the precision."""
    if _compare(relation, point, 2 * AGREEMENT_DIGITS).holds:
        raise Undecided("a counterexample did not survive a higher precision")

    def shown(side: sp.Expr) -> str:
        number = point.number(side, digits + AGREEMENT_DIGITS)
        return (
            str(number).replace("oo", "inf")
            if number.is_infinite
            else str(settle(lambda _: ball(number), digits, "converged"))
        )

    return Witness(point.described(), shown(relation.left), shown(relation.right))
