"""Random variables that belong to no model, and events."""

from collections.abc import Collection
from functools import reduce

from verify.errors import InputError
from verify.judge.definitions import Definition
from verify.judge.model import Laws, Model
from verify.laws.catalogue import CATALOGUE
from verify.laws.reading import law_tree
from verify.syntax.latex.vocabulary import is_latex
from verify.syntax.names import CONSTANTS
from verify.syntax.reader import names_in
from verify.syntax.tree import (
    INFINITY,
    MINUS_INFINITY,
    Name,
    Node,
    call,
    children,
    difference,
    has_head,
    quotient,
    walk,
)

INDEPENDENT = Model(
    name="random variable",
    variable="x",
    control="",
    observables={},
    classes={},
    landmarks=(),
    properties=lambda law: ("symmetric",) * law.is_symmetric,
    lemmas=dict,
    fast_mean=lambda *_: None,
)


def laws_of_variable(definition: Definition, values: Collection[str]) -> Laws:
    """A density may be written in the variable itself, or in x."""
    name, text = definition.name, " ".join(definition.body.split())
    tree, reserved = law_tree(text, {*values, name}), {"x", "h"} & names_in(text) - {name}
    is_named = not has_head(tree, "law") or has_head(
        children(tree)[0], *CATALOGUE.keys() - {"sech"}, "atoms"
    )
    if reserved and (is_named or name in names_in(text) or reserved & {*values}):
        raise InputError(
            f"in the law of {name}, {min(reserved)} is the variable of a density; rename the parameter"
        )
    places = {part.span for part in walk(tree) if isinstance(part, Name) and part.name == name}
    for place in sorted(places, key=lambda span: -span.start):
        text = f"{text[: place.start]}{' ' * is_latex(text)}x{text[place.stop :]}"
    parameters = {each.name for each in tree.free} - {name, "x", "h", *CONSTANTS}
    return Laws(INDEPENDENT, text, tuple(sorted(parameters)))


def _sign_of_difference(left: Node, right: Node) -> Node:
    """A side may equal the ±∞ that it is compared with, and ∞ − ∞ has no value. But exp(−∞) is 0."""
    if right == MINUS_INFINITY:
        return call("sign", call("exp", left))
    if right == INFINITY:
        return call("negate", call("sign", call("exp", call("negate", left))))
    if left in (INFINITY, MINUS_INFINITY):
        return call("negate", _sign_of_difference(right, left))
    return call("sign", difference(left, right))


def indicator(left: Node, sign: str, right: Node) -> Node:
    """The indicator of a relation, as a polynomial in sign(left − right)."""
    s = _sign_of_difference(left, right)
    differs = call("power", s, 2)
    above, below = (quotient(call("add", differs, side), 2) for side in (s, call("negate", s)))
    strict = {">": above, "<": below, "≠": differs}
    if sign not in (*strict, "≤", "≥", "="):
        raise InputError(f"an event cannot hold {sign}")
    return strict.get(sign) or difference(1, strict[{"≤": ">", "≥": "<", "=": "≠"}[sign]])


def all_of(indicators: list[Node]) -> Node:
    return reduce(lambda a, b: call("multiply", a, b), indicators)
