"""The two sides at a counterexample, as they are shown."""

from collections.abc import Mapping
from contextlib import suppress

import sympy as sp
from flint import arb

from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import MOST_EXPONENT, ball
from verify.judge.asymptotics import SIDES, is_order_limit
from verify.judge.claim import Witness
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.lowering import is_plain
from verify.judge.relation import Relation
from verify.judge.true_order import Leading, leading_terms
from verify.numerics.balls import BITS_PER_DIGIT, log2_size, to_rational
from verify.numerics.quantity import bits_for, rounded_text
from verify.syntax.ambiguity import source
from verify.syntax.reader import Chain
from verify.syntax.tree import Binder, Node, has_head

_UNITS = (
    sp.S.One,
    sp.sqrt(2),
    sp.pi,
    1 / sp.pi,
    sp.sqrt(sp.pi),
    1 / sp.sqrt(sp.pi),
    sp.pi**2,
    sp.sqrt(2 * sp.pi),
)
"""`_simple` recognises short rational multiples of these."""
MATCHED_DIGITS = 25


def _value(evaluator: Evaluator, side: Node) -> arb:
    with suppress(Undecided):
        return evaluator.signed(side).ball
    return evaluator(side).ball


def _in_words(term: Leading | None, digits: int) -> str:
    if term is None or term.order == "0":
        return "0" if term else "of an order that was not found"
    if term.coefficient is None:
        return f"of order {term.order}, with a coefficient that may oscillate"
    with working_precision(160):
        size = shown(term.coefficient, digits) if term.fraction is None else str(term.fraction)
    return f"of order {term.order}" + f", with coefficient {size}" * (term.fraction != 1)


def _of_order(relation: Relation, at: Mapping[str, str], digits: int) -> Witness:
    assert isinstance(relation.left, Binder)
    left, right = (_in_words(term, digits) for term in leading_terms(relation.left))
    if relation.labels == SIDES[::-1]:  # the ratio of a ≳ has the right side above
        return Witness(at, right, left, labels=SIDES)
    return Witness(at, left, right, labels=relation.labels)


def witness(relation: Relation, at: Mapping[str, str], digits: int, typed: Chain) -> Witness:
    if is_order_limit(relation.left):
        return _of_order(relation, at, digits)
    least = Evaluator(max(160, bits_for(digits) + 32))
    found = None
    for evaluator in (
        least.ever_finer()
        if is_plain(relation.left) and is_plain(relation.right)
        else (least, least.with_bits(least.bits + 100))
    ):
        with evaluator.precision(), suppress(Undecided):
            left, right = (_value(evaluator, side) for side in (relation.left, relation.right))
            is_apart = (left - right).is_finite() and not left.overlaps(right)
            pattern, restated = (
                _pattern(left, right, typed)
                if relation.sign == "=" and is_apart and not relation.labels and not typed.sides[2:]
                else (None, None)
            )
            found = Witness(
                at, shown(left, digits), shown(right, digits), pattern, restated, relation.labels
            )
            is_complete = all(not s.is_finite() or rounded_text(s, digits) for s in (left, right))
            if (is_apart and not is_plain(relation.left)) or (
                (found.left != found.right or pattern) and is_complete
            ):
                break
    if found is None:
        raise Undecided("the sides could not be shown")
    return found


def shown(value: arb, digits: int) -> str:
    if not value.is_finite():
        return "inf" if value > 0 else "-inf"
    texts = (rounded_text(value, shown) for shown in range(digits, 0, -1))
    if text := next(filter(None, texts), None):
        return text
    if (size := log2_size(value)) > MOST_EXPONENT:
        return "not resolved" if value.contains(0) else "too large to show"
    # Only the order of the radius is shown, since the rest is rounding noise.
    return f"0 ± 1e{10 * (int(max(size, -MOST_EXPONENT) / BITS_PER_DIGIT) // 10 + 1)}"


def _pattern(left: arb, right: arb, typed: Chain) -> tuple[str | None, str | None]:
    """A simple factor or difference between the sides, in words, and the claim corrected by it."""

    def restated(change: str, *, is_factor: bool = False) -> str:
        first, second = map(source, typed.sides)
        second = f"({second})" if is_factor and has_head(typed.sides[1], "add") else second
        return f"{first} = {second}{change}"

    factor = None if left.contains(0) or right.contains(0) else _simple(right / left)
    if factor is not None and factor != 1:
        text, inverse = to_text(factor), to_text(1 / factor)
        change = (
            f"/{text}"
            if text.isdecimal()
            else f"*{inverse}"
            if inverse.isdecimal()
            else f"/({text})"
        )
        return f"the right side is {text} times the left", restated(change, is_factor=True)
    gap = right - left
    are_seen = all(abs(side) > abs(gap) / 10**9 for side in (left, right))
    if are_seen and (difference := _simple(gap)) is not None:
        word, sign, size = *(("plus", "-") if gap > 0 else ("minus", "+")), to_text(abs(difference))
        return f"the right side is the left {word} {size}", restated(f" {sign} {size}")
    is_slight = abs(gap) < abs(left) / 10**9
    return f"the right side less the left is {shown(gap, 3)}" if is_slight else None, None


def _simple(value: arb) -> sp.Expr | None:
    """A short fraction, perhaps times a root or a power of π, that the value matches."""
    if value.rel_accuracy_bits() < 90 or not 1e-9 < abs(value) < 1e9:
        return None
    for unit in _UNITS:
        fraction = to_rational(value / ball(unit)).limit_denominator(10**4)
        ratio = ball(fraction * unit) / value
        if ratio.contains(1) and abs(ratio - 1) < 10**-MATCHED_DIGITS:
            return fraction * unit
    return None
