"""Whether a step's i or j may be the imaginary unit, and how far a verdict in that reading can be trusted."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from verify.documents.complexes import PARTS
from verify.documents.terms import Definition, function_of, is_over, stems
from verify.syntax.tree import Name, Node, Number, children, has_head, walk

_LETTERS = ("i", "j")
_BRANCHED = ("log", "asin", "acos", "atan", "asinh", "acosh", "atanh")
_INFINITESIMAL = re.compile(r"[ij]\W*(\\(var)?epsilon|\\eta|\\delta|0(?![.\d]))")
"""A shift such as iε, whose limit is understood."""


def _parts(trees: Iterable[Node]) -> Iterator[Node]:
    return (part for tree in trees for part in walk(tree))


def counters_in(trees: Iterable[Node]) -> set[str]:
    """The letters in the ranges of their sums and products."""
    sums = (part for part in _parts(trees) if has_head(part, "sum", "product") or is_over(part))
    return {stem for node in sums for arg in children(node)[1:] for stem in stems(arg)}


def possible_units(sides: Sequence[Node], definitions: Sequence[Definition]) -> list[str]:
    """Those of i and j that are free in a step or in the definitions put into it."""
    found = {stem for side in sides for stem in stems(side)} - counters_in(sides)
    for each in definitions:
        bound = counters_in([each.formula]) | {name.name for name in each.parameters}
        found |= {*stems(each.formula)} - bound
    return [letter for letter in _LETTERS if letter in found]


def symbols_under(test: Callable[[Node], bool], trees: Sequence[Node]) -> set[str]:
    """The free symbols within the parts that pass the test."""
    return {stem for part in filter(test, _parts(trees)) for stem in stems(part)} - counters_in(
        trees
    )


def is_nowhere_analytic(node: Node) -> bool:
    return has_head(node, "abs") or function_of(node) in PARTS


def has_branches(node: Node) -> bool:
    is_root = has_head(node, "power") and has_head(children(node)[1], "divide")
    return is_root or has_head(node, "log", "sqrt")


def _is_exponential(node: Node) -> bool:
    return has_head(node, "exp") or (has_head(node, "power") and children(node)[0] == Name("e"))


def needs_to_be_known(letter: str, trees: Sequence[Node]) -> bool:
    """Whether an identity for its real values may fail for an imaginary one."""
    tests = is_nowhere_analytic, has_branches, lambda n: has_head(n, "limit", "integral", "sum")
    return any(letter in symbols_under(test, trees) for test in tests)


def is_tried_first(letter: str, trees: Sequence[Node]) -> bool:
    """Whether as the imaginary unit, and only then as a real variable."""
    return letter in symbols_under(_is_exponential, trees) or needs_to_be_known(letter, trees)


def _may_be_on_another_branch(node: Node, unit: str, whole: Container[str]) -> bool:
    if not has_head(node, "sqrt", "power"):
        return has_head(node, *_BRANCHED)
    base, *exponent = children(node)
    is_whole = exponent and all(
        part.value.denominator == 1
        if isinstance(part, Number)
        else has_head(part, "add", "negate", "multiply") or getattr(part, "name", "") in whole
        for part in walk(exponent[0])
    )
    return not is_whole and any(
        part == Name(unit) or has_head(part, "negate") for part in walk(base)
    )


def may_mean_more(text: str, trees: Sequence[Node], unit: str, whole: Container[str]) -> bool:
    """Whether a step may be right by a convention: another branch, an iε, or a Re over several factors."""
    first_factors = (children(part)[0] for part in _parts(trees) if has_head(part, "multiply"))
    return (
        bool(_INFINITESIMAL.search(text))
        or any(function_of(part) in PARTS for part in _parts(first_factors))
        or any(_may_be_on_another_branch(part, unit, whole) for part in _parts(trees))
    )
