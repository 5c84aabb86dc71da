"""Compare the two sides of a relation at a point."""

from contextlib import suppress
from dataclasses import dataclass, replace

from flint import arb

from verify.algebra.facts import ANY, Signs
from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.nearby import is_of_finite_sizes
from verify.judge.exact import Exact, preferences
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.numerics.enclosure import Enclosure, Imprecise, Rigour, weakest
from verify.syntax.tree import Node, any_node, difference

AGREEMENT_DIGITS = 25
FINITE_SIZE_DIGITS = 10
"""For a limit of finite-size values, which more precision does not improve."""

_BITS = {"plain": (160, 640, 5000), "other": (160, 260)}
"""The precisions tried in turn, for elementary formulas and for all others."""
_CONFIRMING_BITS = (48, 110, 260)
_DWARFS = 1000
"""An estimated difference has a sign only if it is this many times its error."""


@dataclass(frozen=True)
class Comparison:
    holds: bool
    rigour: Rigour
    gap: arb | None = None
    """left − right, if its sign was found."""
    digits: int | None = None
    """How far the sides agree, if they were neither told apart nor proved equal."""
    is_exact: bool = False

    @property
    def is_certain(self) -> bool:
        return self.digits is None and self.rigour == Rigour.CERTIFIED


def _apart(left: Enclosure, right: Enclosure) -> Enclosure | None:
    """Their difference, if it has a sign. For estimates it must dwarf their error."""
    if left.infinity and left.infinity == right.infinity:
        return Enclosure(arb(0), weakest((left, right)))
    gap = left - right
    is_clear = gap.rigour == Rigour.CERTIFIED or gap.fraction is not None or gap.infinity
    return (
        gap
        if gap.sign is not None and (is_clear or abs(gap.ball) > _DWARFS * gap.ball.rad())
        else None
    )


def _agreement(left: Enclosure, right: Enclosure) -> int:
    """The significant digits to which the sides agree, or decimal places if either may be 0."""
    scale = (
        arb(1) if left.ball.contains(0) or right.ball.contains(0) else abs(left.ball).abs_lower()
    )
    digits = (scale / (left.ball - right.ball).abs_upper()).log_base(10)
    return int(max(0.0, min(1000.0, float(digits)))) if digits.is_finite() else 0


def _by_algebra(evaluator: Evaluator, left: Node, right: Node) -> Enclosure | None:
    gap = difference(left, right)
    for prefers_closed_forms in preferences([gap]):
        exact = Exact(evaluator, prefers_closed_forms=prefers_closed_forms)
        with suppress(Undecided, NoValue):
            form = exact.form(gap)
            if exact.is_zero(form):
                return Enclosure(arb(0), exact.rigour)
            found = exact.are_finite(0) and exact.signed_value(form)  # ∞ + 1 does not exceed ∞
            if found and found.rigour == Rigour.CERTIFIED:
                return found
    return None


class Tie(Undecided):
    """The sides agree as far as they were evaluated, which does not settle the relation."""


def compare(
    relation: Relation,
    *,
    is_thorough: bool = True,
    uses_closed_forms: bool = True,
    confirms: Signs | None = None,
) -> Comparison:
    """Decide a relation without free names.

    Unless thorough, sides that agree in enough digits are taken to be equal. An estimated
    difference whose sign is in `confirms` needs a second method. By default those are the signs
    that refute the relation.
    """
    left, right, signs = relation.compared
    decisive = ANY - signs if confirms is None else confirms
    both = difference(left, right)
    needed = FINITE_SIZE_DIGITS if any_node(both, is_of_finite_sizes) else AGREEMENT_DIGITS
    agreed, rigour = 0, Rigour.CERTIFIED
    failure: Undecided = Tie("the two sides could not be told apart")
    for attempt, bits in enumerate(_BITS["plain" if is_plain(both) else "other"]):
        evaluator = Evaluator(bits, uses_closed_forms=uses_closed_forms)
        with evaluator.precision():
            try:
                values = evaluator(left), evaluator(right)
            except Imprecise as imprecise:
                failure = imprecise
                continue
            gap, rigour = _apart(*values), weakest(values)
            agreed = 0 if gap else _agreement(*values)
            is_agreed = 0 in signs and agreed >= needed
            is_open = not gap or (gap.sign in decisive and gap.rigour != Rigour.CERTIFIED)
            if is_open and not attempt and (is_thorough or not is_agreed):
                gap = _by_algebra(evaluator, left, right) or gap
            if gap and gap.sign in decisive and gap.rigour == Rigour.ESTIMATED:
                gap = _confirmed(evaluator, left, right, gap)
            if gap:
                is_exact = gap.rigour == Rigour.CERTIFIED and (
                    gap.sign == 0 or gap.fraction is not None
                )
                return Comparison(gap.sign in signs, gap.rigour, gap.ball, is_exact=is_exact)
        if is_agreed and not (is_thorough and is_plain(both)):
            break
    if 0 in signs and agreed >= needed:
        return Comparison(True, rigour, digits=agreed)
    if agreed and 0 in signs:
        raise Undecided(f"the sides agree to {agreed} digits, and {needed} are needed")
    raise failure


def _confirmed(evaluator: Evaluator, left: Node, right: Node, gap: Enclosure) -> Enclosure:
    """An estimate refutes only if a second method finds the same."""
    reason = "it seems to fail, but that rests on an estimate that no second method confirms"
    for bits in _CONFIRMING_BITS:
        second = replace(evaluator, bits=bits, is_confirming=True)
        with second.precision(), suppress(Imprecise):
            try:
                values = second(left), second(right)
            except NoValue:
                break
            if weakest(values) == Rigour.ESTIMATED:
                break
            if (again := _apart(*values)) and again.sign == gap.sign:
                return again
    raise Undecided(reason)
