"""The marks by which a slip differs from a definition, an equation to solve, or the use of a fact.

Each has a weight of evidence, in half units of log odds. Most are rounded from a logistic
regression, whose data docs/review.md names. Those of rare marks are chosen, not fitted.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.documents import dependence, prose
from verify.documents.conditions import sides_of
from verify.documents.facts import DEFINABLE, function_defined
from verify.documents.failures import Failure
from verify.documents.readings import Reading
from verify.documents.scopes import Link
from verify.documents.terms import (
    USUAL,
    computes,
    function_of,
    is_bare,
    is_defining,
    is_estimate,
    is_over,
    is_term,
    name_of,
    size,
    stems,
    symbol_of,
)
from verify.judge.resolution import words_of
from verify.syntax.edits import KINDS
from verify.syntax.tree import Node, children, has_head, number, walk

ENOUGH = 14
"""The total weight from which a step is suspect."""
BEST_REPAIR = 13
"""The most that `of_a_repair` can add."""

_SHORT, _MEDIUM, _LONG = 6, 8, 16
"""Sizes, in numbers and names. The longer two formulas are, the less they agree by chance."""
_ALIKE = 4
"""The distance between formulas that differ by a sign, a number or a factor such as ½."""
_SPECIAL = ("erf", "gamma", "beta", "zeta")
_LINEAR = ("add", "negate", "multiply")
_NONLINEAR = ("power", "sqrt", "exp", "log", "sin", "cos")


class Mark(NamedTuple):
    weight: int
    meaning: str
    is_present: object


def weight(marks: Iterable[Mark]) -> int:
    return sum(mark.weight for mark in marks if mark.is_present)


def _nodes(sides: Sequence[Node]) -> Iterator[Node]:
    return (part for side in sides for part in walk(side))


def _is_unknown(node: Node) -> bool:
    symbol = symbol_of(node)
    return has_head(node, "E", "Var", "P") or bool(symbol and symbol.is_applied)


@dataclass(frozen=True)
class Marks:
    link: Link
    first: Reading
    """The likeliest reading, with no definitions put in."""
    failures: Sequence[Failure]
    holds_if_pinned: bool
    """Whether it holds with a symbol fixed that should vary."""

    @cached_property
    def has_stated_domain(self) -> bool:
        """Whether directives give the domain of all the step's symbols, or its model."""
        tried = (failure.trial for failure in self.failures if failure.seen)
        return any(t.domains.is_stated and (t.domains.stated or t.is_of_model) for t in tried)

    @property
    def defines_a_function(self) -> bool:
        """Whether it defines one that the judge knows, such as erf."""
        chain, left = self.link.chain, self.first.sides[0]
        is_usual = function_of(left).lower() in _SPECIAL or any(d.match(left) for d in USUAL)
        is_called = is_usual and all(map(name_of, children(left))) and not self._follows
        return not self.link.index and (function_defined(chain) in DEFINABLE or is_called)

    @property
    def _may_define(self) -> bool:
        left = self.first.sides[0]
        return not self.link.index and is_defining(left) and not has_head(left, "E", "Var")

    @property
    def _is_calculation(self) -> bool:
        """Whether the step continues a chain, or starts a chain a = b = c that is no definition."""
        signs = [sign.text for sign in self.link.chain.signs]
        return self.link.index > 0 or (signs[:2] == ["=", "="] and not is_term(self.first.sides[0]))

    @property
    def _is_announced(self) -> bool:
        """Whether the words only announce a calculation, and no remark follows it."""
        is_glossed = self.link.setting.glosses and not self.first.facts.own_conditions
        return prose.is_neutral(self.link.chain.lead) and not is_glossed

    @cached_property
    def _is_inexact(self) -> bool:
        """Whether its sentence speaks of an approximation, or of a point that it does not put in."""
        lead, head = self.link.chain.lead, sides_of(self.link.chain)[0]
        is_put_in = head and is_term(head) and not is_defining(head)
        is_special = lead.lstrip().lower().startswith("at the") and not is_put_in
        return is_special or any(map(prose.NOT_EXACT.search, (lead, self.link.setting.remark)))

    def _of_the_step(self) -> Iterator[Mark]:
        link, (left, right) = self.link, self.first.sides
        yield Mark(3, "it is a link of a calculation", self._is_calculation)
        yield Mark(2, "it works out an integral or the like", computes(left) != computes(right))
        yield Mark(1, "it is long as written", size(left) + size(right) > _MEDIUM + 1)
        yield Mark(2, "it is arithmetic", not self.first.symbols)
        yield Mark(5, "directives state its domain", self.has_stated_domain)
        yield Mark(-2, "something stands over its sign", link.sign.is_noted)
        is_short = size(left) + size(right) < 2 * _LONG
        yield Mark(-10, "it holds with a symbol fixed", self.holds_if_pinned)
        yield Mark(-14, "it is too short for that to be chance", self.holds_if_pinned and is_short)
        yield Mark(-6, "it may give a function a meaning of its own", self.defines_a_function)

    @property
    def is_posed(self) -> bool:
        """Whether the words pose it as an equation, and it does not work something out."""
        lead, sides = self.link.chain.lead, self.first.sides
        lead = self.first.facts.sentence if prose.LISTS.fullmatch(lead) else lead
        is_known = not any(map(_is_unknown, _nodes(sides)))
        if self.link.index or self._may_define or (computes(sides[0]) and is_known):
            return False
        is_value = is_term(sides[0]) and not is_bare(sides[1])
        return bool(
            prose.POSES_AN_EQUATION.search(lead) or (prose.AT_A_POINT.search(lead) and not is_value)
        )

    @property
    def _is_linear_equation(self) -> bool:
        sides = self.first.sides
        is_plain = all(has_head(n, *_LINEAR) or not children(n) for n in _nodes(sides))
        return is_plain and has_head(sides[0], "add")

    def _is_implied(self, failure: Failure) -> bool:
        """Whether it stands after an equation in its own variables and a ⇒, and works nothing out."""
        link, variables = self.link, {v.stem for v in failure.trial.domains.variables}
        if "⇒" not in link.chain.lead or link.index or computes(self.first.sides[0]):
            return False
        equations = (c for c in link.setting.above[:1] if any(s.text == "=" for s in c.signs))
        sides = filter(None, (side for each in equations for side in sides_of(each)))
        return any(stem in variables for side in sides for stem in stems(side))

    def _of_an_equation(self, failure: Failure) -> Iterator[Mark]:
        """An equation to be solved is no identity, but it is one given the equation it comes from."""
        link, facts = self.link, self.first.facts
        is_system = prose.SYSTEM.search(f"{facts.sentence} {link.setting.remark}")
        is_said = "⇒" in link.chain.lead or (
            prose.REARRANGES.search(facts.sentence) and not is_system
        )
        is_above = not link.index and any(map(facts.is_above, failure.lines_used))
        if is_said and is_above:
            yield Mark(3, "it rearranges an equation above it", True)
            return
        unknowns = self.first.symbols - {*words_of(link.setting.directives.model)}
        is_solved = not link.index and facts.is_solved_later(unknowns)
        is_member = is_above and (is_system or self._is_linear_equation)
        yield Mark(
            -5, "one of its symbols is then solved for", is_solved and not failure.is_evaluation
        )
        yield Mark(-14, "it follows from an equation", self._is_implied(failure))
        yield Mark(-8, "it may be one of a system", is_member)
        yield Mark(-8, "the words pose an equation", self.is_posed and not self.has_stated_domain)

    def _of_the_words(self) -> Iterator[Mark]:
        lead, paragraph, sides = self.link.chain.lead, self.link.setting.paragraph, self.first.sides
        has_unknowns = any(map(_is_unknown, _nodes(sides)))
        is_special = prose.NOT_NUMBERS.search(paragraph) or prose.NOT_FREE.search(paragraph)
        is_described = prose.DESCRIBES_UNKNOWNS.search(lead) or self.first.facts.states_a_law
        is_afresh = prose.STARTS_AFRESH.search(lead) and self._may_define
        yield Mark(1, "they only announce a calculation", self._is_announced)
        if not any(map(is_estimate, sides)):
            yield Mark(-6, "they speak of an approximation", self._is_inexact)
            yield Mark(
                -3, "its paragraph does", self._is_inexact or prose.NOT_EXACT.search(paragraph)
            )
        yield Mark(-7, "they speak of things that are no free real numbers", is_special)
        yield Mark(-7, "they give its unknown terms a property", is_described and has_unknowns)
        yield Mark(-14, "that may be a symmetry", is_described and _are_mirrored_means(sides))
        yield Mark(-2, "they introduce a definition", is_afresh)

    @cached_property
    def _shared(self) -> list[Mark]:
        """Directives overrule the words."""
        return [*self._of_the_step(), *(() if self.has_stated_domain else self._of_the_words())]

    def of(self, failure: Failure) -> Iterator[Mark]:
        """The marks of the step, and of this reading of it."""
        trial, (left, right) = failure.trial, failure.trial.symbols
        abstraction, formulas, _ = trial.reading.abstracted
        extent = 0 if abstraction.has_operators else sum(map(size, formulas))
        is_universal = self._is_universal(failure)
        holds = failure.at("holds") and not (trial.domains.is_stated or is_universal)
        yield from self._shared
        yield from self._of_an_equation(failure)
        yield Mark(4, "its sides have the same symbols", left == right)
        yield Mark(2, "it is not linear", any(has_head(n, *_NONLINEAR) for n in _nodes(formulas)))
        yield Mark(2, "it is of medium size, with definitions put in", extent >= _MEDIUM)
        yield Mark(2, "it is long, with definitions put in", extent >= _LONG)
        yield Mark(6, "no unstated fact could make it hold", self._is_self_contained(failure))
        yield Mark(2, "it evaluates a defined term", failure.is_evaluation)
        yield Mark(4, "it is an inequality that holds nowhere", trial.sign in "<>≤≥" and not holds)
        yield Mark(5, "its sentence says where it holds, and no more", is_universal)
        yield Mark(-2, "it holds at some points", holds)
        yield Mark(-5, "it does so as it stands", holds and not failure.lines_used)
        is_usual = holds and len(failure.at("holds")) > len(failure.at("fails", "diverges"))
        yield Mark(-10, "it holds at most points", is_usual)
        yield Mark(-2, "it has unknown functions", any(v.kind == "opaque" for v in left | right))
        earlier = self._earlier_formulas(failure)
        is_variant = any(_distance(each, self.first.sides[1]) <= _ALIKE for each in earlier)
        yield Mark(-9, "it may be a second case of a symbol", earlier and not self._follows)
        yield Mark(-14, "it varies an earlier formula", is_variant)
        has_cases = any(map(self.first.facts.is_one_of_several, failure.lines_used))
        yield Mark(-14, "it uses a term that has formulas for several cases", has_cases)

    def of_a_repair(self, old: Reading, new: Reading, kind: str) -> Iterator[Mark]:
        """The marks of an edit, should the step hold after it."""
        is_dropped = size(new.sides[0]) < size(old.sides[0])
        yield Mark(-8, "it removes what the words say is dropped", is_dropped and self._is_inexact)
        may_be_chain_rule = kind == "term" and dependence.may_use_the_chain_rule(old)
        yield Mark(-14, "it changes a term that the chain rule may give", may_be_chain_rule)
        is_large = kind not in ("sign", "number", "factor")
        yield Mark(-8, "it reshapes what the words pose as an equation", is_large and self.is_posed)
        yield from _of_an_edit(old, new, kind)

    def _is_universal(self, failure: Failure) -> bool:
        """Whether it is an inequality for all values in a range that its sentence gives each symbol."""
        trial, facts = failure.trial, self.first.facts
        is_given = trial.domains.described.issuperset(trial.domains.variables)
        others = ({*stems(each)} for each in facts.other_conditions)
        is_tied = facts.ties(self.first.symbols) or any(
            each & self.first.symbols for each in others
        )
        return trial.sign in "<>≤≥" and is_given and facts.states_a_domain and not is_tied

    def _is_self_contained(self, failure: Failure) -> bool:
        """Whether it is calculus, or a plain or long calculation, in known functions of the same numbers."""
        trial, sides = failure.trial, self.first.sides
        (left, right), abstraction = trial.symbols, trial.reading.abstracted[0]
        has_unknowns = abstraction.has_operators or any(v.kind != "number" for v in left)
        is_tied = trial.reading.definitions or self.first.facts.ties(self.first.symbols)
        if left != right or has_unknowns or is_tied or (left and any(map(is_bare, sides))):
            return False
        if self._is_inexact or trial.limit or failure.at("holds"):
            return False
        is_plain = self._is_announced or sum(map(size, sides)) >= _LONG
        return computes(sides[0]) != computes(sides[1]) or (self._is_calculation and is_plain)

    @property
    def _gives_a_value(self) -> bool:
        right = self.first.sides[1]
        return not self.link.index and not any(stems(right)) and size(right) <= 2

    def _earlier_formulas(self, failure: Failure) -> list[Node]:
        """Those of a term that may get another here, as for fermions after bosons."""
        may_recur = self._may_define or self._gives_a_value
        if not may_recur or self.has_stated_domain or failure.is_evaluation:
            return []
        used = failure.trial.reading.abstracted[0].used
        return [each.formula for each in used if each.line and each.term == self.first.sides[0]]

    @property
    def _changes_subject(self) -> bool:
        """Whether the words since the last display may turn to another situation."""
        *earlier, own = prose.SENTENCE_END.split(self.link.setting.paragraph)
        is_new_item = re.search(r"\\item|\\begin\{(?!proof)", self.link.setting.paragraph)
        goes_on = all(map(prose.is_neutral, earlier)) or re.search(r"\\(eq)?ref", own)
        return bool(is_new_item or prose.STARTS_AFRESH.search(own)) or not goes_on

    @property
    def _follows(self) -> bool:
        """Whether the words say that it follows from what came before, and is not listed beside it."""
        chain = self.link.chain
        is_listed = prose.LISTS.fullmatch(chain.lead) and (
            "and" in chain.lead or not chain.starts_a_line
        )
        goes_on = prose.is_neutral(chain.lead) or prose.CARRIES_ON.search(chain.lead)
        return bool(goes_on) and not (is_listed or self._gives_a_value or self._changes_subject)


def _parts(side: Node) -> Counter[object]:
    """The multiset of heads and leaves, which reordering a formula leaves unchanged."""
    return Counter(getattr(part, "head", part) for part in walk(side))


def _distance(first: Node, second: Node) -> int:
    """How many heads and leaves are in only one of two formulas."""
    own, other = _parts(first), _parts(second)
    return (own - other).total() + (other - own).total()


def _are_mirrored_means(sides: Sequence[Node]) -> bool:
    """Whether the sides are means that differ in signs only, as E[(a + Z)²] and E[(a − Z)²] do."""
    first, second = map(_parts, sides)
    are_means = all(has_head(side, "E", "Var") or is_over(side) for side in sides)
    return are_means and {*(first - second), *(second - first)} <= {"negate"}


def _has_cancelling_terms(reading: Reading) -> bool:
    sums = (children(part) for part in _nodes(reading.sides) if has_head(part, "add"))
    return any(has_head(t, "negate") and children(t)[0] in terms for terms in sums for t in terms)


def _symbols(reading: Reading) -> Counter[str]:
    return Counter(stem for side in reading.sides for stem in stems(side))


def _drops_a_symbol(old: Reading, new: Reading) -> bool:
    """From the whole step, or from a side on which it stood within a mean."""
    pairs = zip(old.sides, new.sides, strict=True)
    lost = {stem for before, after in pairs for stem in {*stems(before)} - {*stems(after)}}
    return _symbols(old).keys() != _symbols(new).keys() or bool(lost & old.varying & old.averaged)


def _means(reading: Reading) -> int:
    return len(reading.within("E", "Var"))


def _powers(reading: Reading) -> int:
    powers = (part for part in _nodes(reading.sides) if has_head(part, "power", "sqrt"))
    return sum(children(power)[1:] != (number(1),) for power in powers)


def _remainders(reading: Reading) -> list[Node]:
    sums = (children(side) if has_head(side, "add") else [side] for side in reading.sides)
    return [term for terms in sums for term in terms if is_estimate(term)]


def _of_an_edit(old: Reading, new: Reading, kind: str) -> Iterator[Mark]:
    """A sign or a number is seldom changed on purpose. But a fact may make a term vanish."""
    left, right = new.sides
    difference = _distance(*new.abstracted[1])
    is_small = _symbols(old) == _symbols(new) and _powers(old) == _powers(new)
    is_reordered = _parts(left) == _parts(right) and not _means(new)
    is_copy = left == right or (is_reordered and size(left) < _SHORT)
    becomes_bare = sum(map(is_bare, new.sides)) > sum(map(is_bare, old.sides))
    has_unknowns = new.definitions or new.abstracted[0].has_operators
    widens = has_unknowns and _remainders(old) != _remainders(new)
    yield Mark(10, "one edit repairs it", True)
    yield Mark(2, "the edit changes only a sign or a number", is_small)
    yield Mark(1, "the sides then agree though they look unlike", difference > _SHORT)
    yield Mark(-10, "it makes the sides the same text", is_copy)
    yield Mark(-2, "it makes the step repeat an earlier line", not difference and new.definitions)
    yield Mark(-7, "it drops a symbol", _drops_a_symbol(old, new))
    yield Mark(-14, "it drops a mean, whose value may be known", _means(new) < _means(old))
    yield Mark(-10, "it leaves one symbol of a side", becomes_bare)
    yield Mark(-14, "it changes a remainder, which can absorb anything", widens)
    yield Mark(-4, "it makes terms cancel", _has_cancelling_terms(new) > _has_cancelling_terms(old))
    yield Mark(-4, "it changes a term or a symbol", KINDS.index(kind) >= KINDS.index("term"))
