"""Signs that a step is about other things than real numbers, so that it must not be tried on them."""

import re

from verify.documents import prose
from verify.documents.readings import Reading
from verify.documents.terms import name_of, stems
from verify.syntax.tree import Node, children, has_head, walk

_TRANSPOSED = re.compile(r"[A-Z]'\s*(?!\\(left|right|[bB]ig))\\?[A-Za-z]")
"""A prime that may be a transpose, as in X'y."""
_PI_AS_A_CHANCE = re.compile(r"1\s*-\s*\\pi\s*(\\right)?[)\]}]|\\partial\s*\\pi\s*\}")
"""π used as a variable, as in (1 − π) or ∂π."""
_QUALIFIED_ORDER = re.compile(
    r"(?<![A-Za-z\\])[Oo]\}?_\s*(\w|\{.{1,24}?\})\s*(\\left|\\[bB]ig+l?)?\("
)
"""A remainder such as o_p(1). Two of them are not the same number."""
_DIFFERENCE = re.compile(
    r"(?:\\(Delta|delta)|(?<![A-Za-z\\{])([dD]))(?![A-Za-z]{2})\s*(\\(?!right|cdot)[a-z]+|[A-Za-z(])?"
)
"""A letter that may be an operator, as in Δf, and what it would act on."""


def operands(reading: Reading) -> list[str]:
    """What follows each letter that may be an operator, if that is never a mere factor."""
    symbols = {stem for side in reading.sides for stem in stems(side)}
    uses = [(found[1] or found[2], found[3]) for found in _DIFFERENCE.finditer(reading.text)]
    factors = {letter for letter, operand in uses if not operand}
    return [operand for letter, operand in uses if letter in symbols - factors]


def _may_not_commute(product: Node) -> bool:
    """Whether its factors have different capital or hatted symbols."""
    first, second = (
        {stem for stem in stems(factor) if stem[0].isupper() or stem.endswith("_hat")}
        for factor in children(product)
    )
    return bool(first and second and len(first | second) > 1)


def why_not_numbers(reading: Reading) -> str | None:
    facts, text, paragraph = reading.facts, reading.text, reading.facts.setting.paragraph
    parts = [part for side in reading.sides for part in walk(side)]
    products = [part for part in parts if has_head(part, "multiply")]
    moduli = [part for part in parts if has_head(part, "abs")]
    if (products and prose.ANTICOMMUTING.search(paragraph)) or (
        prose.NOT_NUMBERS.search(paragraph) and any(map(_may_not_commute, products))
    ):
        return "it may be about matrices or operators"
    factors = {name_of(factor) for part in (*products, *moduli) for factor in children(part)}
    if _TRANSPOSED.search(text) or factors & facts.vectors:
        return "it may be about vectors or matrices"
    # An analytic identity carries over to complex numbers, but one with a modulus does not.
    within = {stem for modulus in moduli for stem in stems(modulus)} - reading.counters
    if within & {"i", *facts.complex} or (within and prose.COMPLEX.search(paragraph)):
        return "it may be about complex numbers"
    if {"(", "\\left"} & {*operands(reading)}:
        return "a letter before a bracket may be an operator, as in d(uv)"
    if _QUALIFIED_ORDER.search(text):
        return "its remainders have an index, as in o_p(1)"
    return "π may be a variable" if _PI_AS_A_CHANCE.search(text) else None
