"""Write a reading of a step as a claim, with its roundings, its limit and the author's assumptions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

from verify.documents import prose
from verify.documents.readings import Reading
from verify.documents.rounding import Rounding, gap_and_tolerance
from verify.documents.terms import expanded_terms
from verify.errors import InputError, NoValue, Undecided
from verify.judge.asymptotics import SIGNS, has_order
from verify.judge.claim import Claim
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.resolution import Scope
from verify.syntax.names import CONSTANTS
from verify.syntax.printer import to_text
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    call,
    children,
    has_head,
    number,
    quotient,
    rewritten,
    substituted,
    walk,
)

_SIZES = ("n", "N")
"""The symbols that tend to ∞ if the text names no limit."""
_FAR_FROM_ONE = re.compile(r"\$\|?(\\?[A-Za-z]+)\|?\s*\\(gg|ll)\s*1\s*\$")
_FAR_POINTS = {"0+": Fraction(1, 10**8), "inf": Fraction(10**8)}
"""Where a remainder is tested, to guess whether the limit is 0 or ∞."""


def _without_orders(node: Node) -> Node:
    return rewritten(node, lambda part: number(0) if has_head(part, "O", "o") else part)


def _without_terms(node: Node, terms: set[Node]) -> Node:
    """The side without these summands. Deeper within it, a remainder may be magnified."""
    if isinstance(node, Call) and has_head(node, "add", "negate"):
        return Call(node.head, tuple(_without_terms(arg, terms) for arg in node.args))
    return number(0) if node in terms else node


def _summands(node: Node) -> Iterator[Node]:
    if has_head(node, "add", "negate"):
        yield from chain.from_iterable(map(_summands, children(node)))
    else:
        yield node


def _orders(node: Node) -> set[Node]:
    return {part for part in walk(node) if has_head(part, "O", "o")}


def _is_negligible(estimate: Node, variable: Name, value: Fraction) -> bool:
    """Whether, at this value, the O or o term is below a hundredth of the rest (or of 1, if that is
    0).
    """
    main = _without_orders(estimate)
    bound = next(iter(_orders(estimate))).args[0]  # type: ignore[union-attr]
    # Arbitrary distinct values for the other variables.
    others = {
        name: number(Fraction(3, 7) + Fraction(k, 11))
        for k, name in enumerate(sorted(estimate.free, key=str))
        if name.name not in CONSTANTS
    }
    with suppress(InputError, NoValue, Undecided):
        remainder, scale = (
            Evaluator(64)(Scope().resolved(substituted(each, others | {variable: number(value)})))
            for each in (bound, main)
        )
        return bool(abs(remainder.ball) * 100 < (abs(scale.ball) if scale.sign else 1))
    return False


def _small_ends(estimate: Node, variable: Node) -> list[str]:
    """At which of 0 and ∞ the remainder of an expansion is small. At neither for a mere O(…)."""
    if not (isinstance(variable, Name) and has_order(estimate)) or has_head(estimate, "O", "o"):
        return []
    return [end for end, value in _FAR_POINTS.items() if _is_negligible(estimate, variable, value)]


def _limits(reading: Reading, sides: tuple[Node, ...]) -> Iterator[tuple[Node, str]]:
    """What may tend to what, the likeliest first: as stated, or n → ∞, or where the remainder is small."""
    abstraction, sentence = reading.abstracted[0], reading.facts.sentence
    free, estimate = sides[0].free | sides[1].free, max(sides, key=has_order)
    if (stated := reading.facts.approach) and (variable := abstraction(stated[0])) in free:
        yield variable, to_text(abstraction(stated[1])) + ("", "+", "-")[stated[2]]
    bounded = {name for side in sides for order in _orders(side) for name in order.free}
    explicit = {name for side in sides for name in _without_orders(side).free}
    said = {symbol: word for word, symbol in prose.SIZE.findall(sentence)}
    for symbol, sign in _FAR_FROM_ONE.findall(reading.facts.setting.sentences[-1]):
        said[symbol] = "large" if sign == "gg" else "small"
    numbers = {
        v.name: v.shown
        for v in abstraction.variables.values()
        if v.kind == "number" and v.name in (bounded or free) & explicit
        if said.get(v.shown) != "fixed"
    }
    for name, shown in numbers.items():
        if shown in said:
            yield name, "inf" if said[shown] == "large" else "0+"
    regimes = {word.lower() for word in prose.REGIME.findall(sentence)}
    for name, shown in numbers.items():
        if shown in _SIZES and regimes <= {"large"} and _small_ends(estimate, name) != ["0+"]:
            yield name, "inf"
    if len(numbers) == 1:
        yield from ((name, end) for name in numbers for end in _small_ends(estimate, name))


def _approach(reading: Reading, sides: tuple[Node, ...]) -> str:
    for variable, end in _limits(reading, sides):
        small = _small_ends(max(sides, key=has_order), variable)
        if (small, end.rstrip("+-")) in ((["0+"], "inf"), (["inf"], "0")):
            raise Undecided("its remainder is not small in the limit that the text seems to take")
        return f"{to_text(variable)} -> {end}"
    raise Undecided("it does not say what tends to what")


def _assumptions(reading: Reading, free: set[Name]) -> Iterator[Node]:
    """The assumptions in directives and in the step's sentence that use only its symbols."""
    abstraction = reading.abstracted[0]
    model = abstraction.directives.model
    constants = (model.observables.get(name.name) for name in free) if model else ()
    has_control = model and (
        Name(model.control) in free or any(c and c.takes_control for c in constants)
    )
    for assumption in (*abstraction.directives.assumptions, *reading.facts.own_conditions):
        found = abstraction(assumption)
        own = {name for name in found.free if name.name.startswith("v_")}
        is_about_it = own or (has_control and model and Name(model.control) in found.free)
        yield from [found] * bool(is_about_it and own <= free)


def claim_of(reading: Reading, sign: str, rounding: Rounding | None) -> Claim:
    abstraction, (left, right), _ = reading.abstracted
    free = {*left.free, *right.free}
    if any(v.kind == "vector" and v.name in free for v in abstraction.variables.values()):
        raise Undecided("it is about vectors or matrices")
    if abstraction.imaginary_weight and (rounding or sign != "="):
        raise Undecided("complex numbers are compared in exact equations only")
    if rounding:
        (left, right), sign = gap_and_tolerance(left, right, rounding), "<"
    if has_order(right):
        left = _without_terms(left, {*_summands(right)} & _orders(right))
        if has_order(left):
            raise Undecided("each side has a remainder of its own")
    text = f"{to_text(left)} {sign} {to_text(right)}"
    if sign == "≈":  # an expansion, whose error must be below each of its terms
        least = quotient(
            1, call("add", *(quotient(1, call("abs", t)) for t in expanded_terms(right)))
        )
        text = f"{to_text(left)} = {to_text(right)} + o({to_text(least)})"
    if sign in (*SIGNS, "≈") or has_order(left) or has_order(right):
        text += f" as {_approach(reading, (left, right))}"
    directives = abstraction.directives
    is_of_model = (
        any(not name.name.startswith(("v_", "b_")) and name.name not in CONSTANTS for name in free)
        or "density(" in text
    )
    assumptions = (*abstraction.conditions, *_assumptions(reading, free))
    return Claim(
        "step",
        text,
        field=directives.field if is_of_model else None,
        noise=directives.noise if is_of_model else None,
        assume=tuple(map(to_text, assumptions)),
        shared=directives.random,
    )
