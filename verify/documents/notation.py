"""Signs that a step is about other things than real numbers, so that it must not be tried on them."""

import re
from collections.abc import Sequence

from verify.documents import imaginary, prose
from verify.documents.readings import Reading
from verify.documents.terms import name_of, stems
from verify.syntax.tree import Node, children, has_head, walk

_TRANSPOSED = re.compile(r"[A-Z]'\s*(?!\\(left|right|[bB]ig))\\?[A-Za-z]")
"""A prime that may be a transpose, as in X'y."""
_DOT_OR_CROSS = re.compile(r"(?<![\\A-Za-z])[A-Za-z]\s*\\(cdot|times)\s*[A-Za-z](?![A-Za-z(])")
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
    uses = [(found[1] or found[2], found[3]) for found in _DIFFERENCE.finditer(reading.text)]
    factors = {letter for letter, operand in uses if not operand}
    return [operand for letter, operand in uses if letter in reading.symbols - factors]


def expands_an_operand(reading: Reading) -> bool:
    """Whether it puts in a definition for the u of du, which would make the d a factor."""
    names = {operand.lstrip("\\") for operand in operands(reading)}
    return any(definition.name in names for definition in reading.definitions)


def _may_not_commute(product: Node) -> bool:
    """Whether its factors have different capital or hatted symbols."""
    first, second = (
        {stem for stem in stems(factor) if stem[0].isupper() or stem.endswith("_hat")}
        for factor in children(product)
    )
    return bool(first and second and len(first | second) > 1)


def _may_be_matrices(reading: Reading, parts: Sequence[Node], words: str) -> bool:
    products = [part for part in parts if has_head(part, "multiply")]
    barred = {stem for part in parts if has_head(part, "abs") for stem in stems(part)}
    is_declared = any(name_of(part) in reading.facts.matrices for part in parts)
    is_declared |= any(reading.facts.operators & {*stems(product)} for product in products)
    if is_declared or "Sigma" in barred or (products and prose.NOT_COMMUTING.search(words)):
        return True
    is_said = prose.NOT_NUMBERS.search(words) or reading.facts.operators
    is_determinant = any(stem[0].isupper() for stem in barred)
    return bool(is_said and (is_determinant or any(map(_may_not_commute, products))))


def _may_be_vectors(reading: Reading, parts: Sequence[Node], words: str) -> bool:
    factors = {name_of(f) for p in parts if has_head(p, "multiply", "abs") for f in children(p)}
    return bool(
        _TRANSPOSED.search(reading.text)
        or factors & reading.facts.vectors
        or (prose.VECTORS.search(words) and _DOT_OR_CROSS.search(reading.text))
    )


def _takes_complex_as_real(reading: Reading, sign: str) -> bool:
    """An identity of entire functions carries over to complex numbers, and others may not."""
    variables, words = reading.abstracted[0].variables.values(), _words(reading)
    # In the imaginary reading, a complex symbol is no longer taken as real once it is put in.
    left = {v.stem for v in variables} | (set() if reading.unit else reading.symbols)
    barred, branched = (
        imaginary.symbols_under(test, reading.trees, reading.put_in) & left
        for test in (imaginary.is_nowhere_analytic, imaginary.has_branches)
    )
    if reading.unit:
        # Words such as "Fourier" then only explain the i.
        unknown = {"z", *(v.stem for v in variables if v.kind == "opaque")}
        unknown |= imaginary.symbols_under(imaginary.may_be_imaginary_root, reading.trees, ())
        doubtful = barred if prose.CALLS_COMPLEX.search(words) else barred & unknown
    else:
        doubtful = (barred | branched) & reading.symbols if prose.COMPLEX.search(words) else set()
    at_stake = barred | branched if sign in ("=", "≠") else left
    return bool(doubtful or at_stake & reading.facts.complex)


def doubtful_numbers(reading: Reading, sign: str) -> str | None:
    """What the reading takes as real or as imaginary, although the text may mean the other."""
    for letter in reading.letters:
        if letter.name == reading.unit and letter.may_be_real:
            return f"if {letter.shown} is imaginary"
        if not reading.unit and letter.may_be_imaginary and not letter.carries_over(sign):
            return f"if {letter.shown} is a real variable"
    return (
        "for real numbers, and may be about complex ones"
        if _takes_complex_as_real(reading, sign)
        else None
    )


def _words(reading: Reading) -> str:
    return f"{reading.facts.setting.paragraph} {reading.facts.setting.remark}"


def why_not_numbers(reading: Reading) -> str | None:
    text = reading.text
    parts = [part for side in reading.sides for part in walk(side)]
    for may_be, things in (
        (_may_be_matrices, "matrices or operators"),
        (_may_be_vectors, "vectors or matrices"),
    ):
        if may_be(reading, parts, _words(reading)):
            return f"it may be about {things}"
    if {"(", "\\left"} & {*operands(reading)}:
        return "a letter before a bracket may be an operator, as in d(uv)"
    if _QUALIFIED_ORDER.search(text):
        return "its remainders have an index, as in o_p(1)"
    return "π may be a variable" if _PI_AS_A_CHANCE.search(text) else None
