"""Whether a step's i or j is the imaginary unit, and how far a verdict in either reading can be trusted."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from verify.documents.complexes import PARTS
from verify.documents.facts import Facts
from verify.documents.terms import (
    UNIT_LETTERS,
    UPRIGHT_I,
    Definition,
    counters_in,
    function_of,
    name_of,
    stems,
)
from verify.syntax.ambiguity import source
from verify.syntax.latex.heads import ANTIDERIVATIVE
from verify.syntax.tree import Name, Node, Number, call, children, has_head, walk

_DECLARED = (
    r"(?<![A-Za-z])#\}?\s*(:?=\s*\\sqrt\W*|\^\W*2\W*=\s*)-1"
    r"|\$\s*#\s*\$[a-z ]{0,24}imaginary unit|imaginary unit\W*#"
)
_ALONE = r"\$\s*#\s*(\^\W*2\W*)?([$=<>≤≥∈,]|\\(in|[lgn]e)(?!f))|[<≤]\s*#\s*[<≤]"
"""The letter as the subject of a formula."""
_QUANTIFIED = r"\b(on|all|any|each|every|index|integer|whole|real) \$?#\b"
_OF_A_REAL_I = r"[Ii]nclin(ation|ed)|((?<!of )|(ate|orce) of )[Ii]nterest\b"
_OF_PHYSICISTS = r"(e\^|\\exp)\W*(2\s*\\pi\s*)?#|\b#\}?\s*\\(omega|hbar)|[Cc]omplex\b|[Ii]maginary"
_OF_ENGINEERS = (
    r"\b#\s*(\\[oO]mega|2\s*\\pi)|e\^\{-?#\s*\\(theta|phi|varphi|pi)|[Ii]mpedance|[Pp]hasor"
)
_INVERSES = ("log", "asin", "acos", "atan", "asinh", "acosh", "atanh")
_INFINITESIMAL = re.compile(
    r"[\w})]\s*([+-]|\\pm|\\mp)\s*(\\mathrm\W*)?[ij]\W*(\\(var)?epsilon|\\eta|\\delta|0(?![.\d]))"
)
"""A shift such as iε, whose limit is understood."""
_SECOND_MOMENT = re.compile(r"(?<![A-Za-z\\])([Vv]ar|[Cc]ov)(?![a-z])|\\(Var|Cov)|\\mathbb\W*V")
"""For complex numbers it takes a conjugate, of one factor or the other."""


def _parts(trees: Iterable[Node]) -> Iterator[Node]:
    return (part for tree in trees for part in walk(tree))


def free_letters(sides: Sequence[Node], definitions: Sequence[Definition]) -> list[str]:
    """Those of i and j that are free in a step or in the definitions put into it."""
    found = {stem for side in sides for stem in stems(side)} - counters_in(sides)
    found = found.union(*(each.free_symbols for each in definitions))
    calculus = (p for p in _parts(sides) if has_head(p, "integral", "diff", ANTIDERIVATIVE))
    found -= {name_of(children(part)[1]) for part in calculus}
    return [letter for letter in UNIT_LETTERS if letter in found]


def symbols_under(
    test: Callable[[Node], bool], trees: Sequence[Node], definitions: Sequence[Definition]
) -> set[str]:
    """The free symbols within the parts that pass the test, and those that their definitions bring."""
    found = list({stem: None for part in filter(test, _parts(trees)) for stem in stems(part)})
    for stem in found:
        formulas = (d.formula for d in definitions if next(stems(d.term), None) == stem)
        found += {new for formula in formulas for new in stems(formula)} - {*found}
    return {*found} - counters_in(trees)


def is_nowhere_analytic(node: Node) -> bool:
    return has_head(node, "abs", "Var") or function_of(node) in PARTS


def has_branches(node: Node) -> bool:
    is_root = has_head(node, "power") and has_head(children(node)[1], "divide")
    return is_root or has_head(node, "log", "sqrt")


def may_be_imaginary_root(node: Node) -> bool:
    """Whether it is like √(E − V). It is taken as real, but beside an i it may be meant for E < V too."""
    return has_branches(node) and any(has_head(part, "negate") for part in walk(children(node)[0]))


def _is_exponential(node: Node) -> bool:
    return has_head(node, "exp") or (has_head(node, "power") and children(node)[0] == Name("e"))


def _is_circular(node: Node) -> bool:
    return has_head(node, "sin", "cos")


def _is_a_limit(node: Node) -> bool:
    return has_head(node, "limit", "integral", "sum")


def _is_whole(exponent: Node, whole: Container[str]) -> bool:
    if isinstance(exponent, Number | Name):
        return (
            exponent.name in whole
            if isinstance(exponent, Name)
            else exponent.value.denominator == 1
        )
    is_polynomial = has_head(exponent, "add", "negate", "multiply")
    return is_polynomial and all(_is_whole(part, whole) for part in children(exponent))


def may_count_with_the_unit(trees: Sequence[Node]) -> bool:
    """Whether a sum's counter i is also a factor in an exponent, where it may be imaginary."""
    phases = filter(_is_exponential, _parts(trees))
    return "i" in counters_in(trees) and any("i" in stems(phase) for phase in phases)


@dataclass(frozen=True)
class Letter:
    """A free i or j in these formulas."""

    name: str
    trees: Sequence[Node]
    definitions: Sequence[Definition]
    facts: Facts

    @property
    def shown(self) -> str:
        return self.name[0]

    def _is_under(self, *tests: Callable[[Node], bool]) -> bool:
        return any(self.name in symbols_under(t, self.trees, self.definitions) for t in tests)

    def _is_written(self, pattern: str) -> bool:
        """In the last few sentences or a formula in scope. The pattern has # for the letter."""
        typed = r"(\\mathrm\W*i\}|\\imath)" if self.name == UPRIGHT_I else self.name
        return bool(re.search(pattern.replace("#", typed), self._around))

    @cached_property
    def _around(self) -> str:
        setting = self.facts.setting
        chains = (f"${chain.text.strip()}$" for chain in (*setting.glosses, *setting.earlier))
        return " ".join([*setting.sentences, *chains, *map(source, self.trees)])

    @cached_property
    def _is_directed(self) -> bool:
        directives = self.facts.setting.directives
        formulas = (*directives.assumptions, *(each.term for each in directives.definitions))
        return self.name in {*directives.integers, *(s for each in formulas for s in stems(each))}

    @cached_property
    def has_another_meaning(self) -> bool:
        """Whether the text speaks of the letter itself, as of a counter, an angle or a rate."""
        is_angle = any(
            call(f, Name(self.name)) in _parts(self.trees) for f in ("sin", "cos", "tan")
        )
        is_mentioned = (is_angle or self._is_written(_ALONE)) and not self._is_written(_DECLARED)
        return self._is_directed or is_mentioned or self._is_written(_QUANTIFIED)

    @cached_property
    def _looks_imaginary(self) -> bool:
        """A j needs more to show for it than an i does."""
        if (
            self.name == UPRIGHT_I
            or self._is_written(_DECLARED)
            or self._is_under(lambda part: function_of(part) in PARTS)
        ):
            return True
        if self.name == "j":
            return self._is_written(_OF_ENGINEERS)
        return self._is_under(_is_exponential) or self._is_written(_OF_PHYSICISTS)

    @property
    def is_surely_imaginary(self) -> bool:
        return self._looks_imaginary and not self.has_another_meaning

    @cached_property
    def is_likely_imaginary(self) -> bool:
        is_typical = self._is_under(is_nowhere_analytic, has_branches, _is_circular)
        is_shown = self._looks_imaginary or (is_typical and self.name == "i")
        return is_shown and not self.has_another_meaning

    @cached_property
    def may_be_imaginary(self) -> bool:
        """A paper may count with i, and yet write e^{it}."""
        may_be_a_phase = self._looks_imaginary and self._is_under(_is_exponential)
        return self.is_likely_imaginary or (may_be_a_phase and not self._is_directed)

    @property
    def may_be_real(self) -> bool:
        is_usual = self.name == "i" and self._is_written(_OF_A_REAL_I)
        return self.has_another_meaning or self.is_likely_real or is_usual

    @property
    def is_likely_real(self) -> bool:
        return (self.has_another_meaning or self.name == "j") and not self.may_be_imaginary

    @property
    def is_in_a_second_moment(self) -> bool:
        return any(_SECOND_MOMENT.search(source(tree)) for tree in self.trees)

    def carries_over(self, sign: str) -> bool:
        """Whether a step that holds for its real values does for an imaginary one too."""
        return sign == "=" and not self._is_under(is_nowhere_analytic, has_branches, _is_a_limit)

    def _may_be_on_another_branch(self, node: Node, whole: Container[str]) -> bool:
        if not has_head(node, "sqrt", "power"):
            return has_head(node, *_INVERSES)
        base, *exponent = children(node)
        may_be_negative = any(p == Name(self.name) or has_head(p, "negate") for p in walk(base))
        return may_be_negative and not (exponent and _is_whole(exponent[0], whole))

    def may_mean_more(self, whole: Container[str]) -> bool:
        """Whether a step that fails may be right by a convention.

        That is another branch, an iε, a Re that is implied or covers several factors, or a quantised
        symbol, as in e^{2πim} and "at the zone boundary".
        """
        parts = list(_parts(self.trees))
        first_factors = (children(part)[0] for part in parts if has_head(part, "multiply"))
        phases = (part for part in parts if _is_exponential(part) and Name("pi") in walk(part))
        return (
            any(_INFINITESIMAL.search(source(tree)) for tree in self.trees)
            or any(function_of(part) in PARTS for part in _parts(first_factors))
            or self._is_written(r"[Rr]eal parts?\b")
            or self.facts.sentence.lower().startswith("at ")
            or any({*stems(phase)} - {self.name} for phase in phases)
            or any(self._may_be_on_another_branch(part, whole) for part in parts)
        )
