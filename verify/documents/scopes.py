"""Walk a document, and give each step what its section, its proof and the directives say."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from verify.documents import prose
from verify.documents.chains import (
    MAX_LENGTH,
    Chain,
    Sign,
    chains,
    is_proportion,
    letters,
    may_choose_units,
)
from verify.documents.conditions import sides_of, spelled_out
from verify.documents.directives import Directives
from verify.documents.passages import PROOF, Boundary, Formula
from verify.documents.source import Token
from verify.documents.terms import is_bare
from verify.errors import InputError
from verify.syntax.latex import vocabulary as tex

_MOST_KNOWN = 80
"""The most chains that are kept in each list of a step's context."""
_MOST_DISTANT, _LONGEST_NOTATION = 24, 80
"""How many equations are kept from beyond the scope, and their length in characters."""
_LONGEST_CONDITION = 12
"""In characters on each side."""
_MAY_RELATE = re.compile(
    r"[=<>≤≥∈∼]|\\(?:[lgn]e(?:q|qq|qslant)?|in|notin|gg|ll|sim|to|coloneqq|equiv|\w*propto|\w*arrow)(?![a-z])"
)
"""An inline formula is cut into chains only if this finds a relation sign in it."""
_MODULO = re.compile(r"mod(?![a-z])|\b(odd|even)\b")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}|\\q?quad\s*\((\d+)\)\s*$")
_VARIABLE = re.compile(r"(?:\\mathrm\s*\{d\}|(?<![A-Za-z\\])d)\s*\\?([A-Za-z]+)")


@dataclass(frozen=True)
class Setting:
    """The context of a chain: the directives, formulas and words around it."""

    directives: Directives
    earlier: tuple[Chain, ...]
    """The chains before it that are still in scope, the latest first."""
    distant: tuple[Chain, ...]
    """The short equations in its letters that are no longer in scope, the latest first."""
    glosses: tuple[Chain, ...]
    """The remarks beside it or just after it, such as `where q = 1 - p`."""
    above: tuple[Chain, ...]
    """The start of its display."""
    later: tuple[Chain, ...]
    """The rest of its display, and the next."""
    variables: frozenset[str]
    """The variables of integration in its display, or else in the last one with an integral."""
    opening: tuple[Chain, ...]
    """The inline chains in the sentence that leads to its display, and its premises within that."""
    paragraph: str
    """The words since the display before."""
    remark: str
    """The words after its display that end the sentence."""
    sentences: tuple[str, ...]
    """The source of the last few sentences. Its own has the remarks in its display, and its end."""
    is_modular: bool
    """Whether its display has a "mod", an "odd" or an "even"."""
    has_parity: bool
    """Whether an "odd", an "even" or a "mod" in the words around it may restrict a whole number."""
    base: str
    """The stated base of logarithms, or ""."""

    @property
    def other_cases(self) -> list[Chain]:
        """The labels of earlier statements, such as `if x > 0`, if it names a case of its own."""
        has_own = any(map(_is_label, self.glosses)) or prose.RESTRICTS.search(self.sentences[-1])
        return list(filter(_is_label, self.earlier)) if has_own else []


@dataclass(frozen=True)
class Link:
    """One relation sign of a chain, with the two sides next to it: a step before it is judged."""

    chain: Chain
    index: int
    label: str | None
    display: int
    setting: Setting

    @property
    def sign(self) -> Sign:
        return self.chain.signs[self.index]

    @property
    def sides(self) -> tuple[str, ...]:
        return self.chain.sides[self.index : self.index + 2]

    def with_side(self, side: int, text: str) -> "Link":
        """The link with another left side (0) or right side (1)."""
        sides = list(self.chain.sides)
        sides[self.index + side] = text
        return replace(self, chain=replace(self.chain, sides=tuple(sides)))


@dataclass
class Display:
    formula: Formula
    chains: list[Chain]
    directives: Directives
    earlier: tuple[Chain, ...]
    distant: tuple[Chain, ...]
    variables: frozenset[str]
    problem: str = ""
    """Why it could not be cut into chains."""
    glosses: list[Chain] = field(default_factory=list)
    following: list[Chain] = field(default_factory=list)

    @property
    def end(self) -> str:
        """The last side outside its remarks, from which the next display may go on."""
        related = [chain for chain in self.chains if chain.signs]
        statements = [c for c in related if c is related[0] or not _is_remark(c)]
        return statements[-1].sides[-1] if statements else ""

    def label(self, offset: int = 0, stop: int | None = None) -> str | None:
        r"""The \label or \tag; of several, the first between the lines at `offset` and `stop`."""
        text = self.formula.text
        found = list(_LABEL.finditer(text)) or list(_TAG.finditer(text))
        start, end = (text.rfind("\\\\", 0, place) for place in (offset, stop or 0))
        own = [
            each for each in found if start <= each.start() and (end <= start or each.start() < end)
        ]
        chosen = next(iter(own if found[1:] else found), None)
        return chosen and (chosen[1] or chosen[chosen.lastindex or 1]).strip()

    def links(self, number: int) -> Iterator[Link]:
        formula = self.formula
        asides = (c for c in self.chains if not c.signs or _is_condition(c))
        remarks = " ".join(f"{c.lead} ${c.text}$" for c in islice(asides, _MOST_KNOWN))
        *past, own = formula.sentences
        sentences = (*past, f"{own} {remarks} {formula.trail}")
        opening = [c for c in self.earlier if c.is_inline and c.sentence == formula.sentence]
        for place, chain in enumerate(self.chains):
            before = [] if chain.is_later_case else self.chains[:place]
            after = self.chains[place + 1 :]
            glosses = _glosses_among(after)
            if place and _is_remark(chain) and _is_condition(chain):
                continue
            stop = next((other.signs[0].start for other in after if other.signs), None)
            earlier = (*reversed(before), *self.earlier)[:_MOST_KNOWN]
            later = (*after[:_MOST_KNOWN], *self.following)
            setting = Setting(
                self.directives,
                earlier,
                self.distant,
                (*glosses[:_MOST_KNOWN], *self.glosses),
                earlier[: len(before)],
                later,
                self.variables,
                (*_premises(chain, earlier[: len(before)]), *opening),
                self.formula.paragraph,
                self.formula.remark,
                sentences,
                bool(_MODULO.search(formula.text)),
                bool(prose.PARITY.search(" ".join(sentences[-3:]))),
                formula.base,
            )
            for index, sign in enumerate(chain.signs):
                if sign.text in (*tex.RELATIONS, *tex.DEFINING):
                    yield Link(chain, index, self.label(sign.start, stop), number, setting)


def _is_condition(chain: Chain) -> bool:
    """Whether a chain is short and not an equation, like the x > 0 of `for x > 0`.

    After a mere comma, one side must be a lone symbol or number.
    """
    is_short = all(len(side) <= _LONGEST_CONDITION for side in chain.sides)
    is_announced = chain.lead.strip(" ,") or any(s and is_bare(s) for s in sides_of(chain))
    return is_short and any(sign.text not in "=≈" for sign in chain.signs) and bool(is_announced)


def _is_remark(chain: Chain) -> bool:
    """Whether it follows a word such as "where", or is a condition set apart on the same line."""
    is_apart = not (chain.starts_a_line or chain.lead.strip()) and _is_condition(chain)
    return is_apart or bool(prose.GLOSS.match(chain.lead))


def _is_label(chain: Chain) -> bool:
    """Whether it is a remark that says when the statement on its line holds."""
    is_beside = not (chain.is_inline or chain.starts_a_line)
    is_listed = prose.LISTS.fullmatch(chain.lead) and not _is_condition(chain)
    return is_beside and _is_remark(chain) and not (is_listed or prose.EXPLAINS.match(chain.lead))


def _premises(chain: Chain, above: Iterable[Chain]) -> Iterator[Chain]:
    """The chains from which it is concluded, the latest first: c, b and a in a, b ⇒ c ⇒ d."""
    later = chain
    for each in above if prose.CONCLUDES.search(chain.lead) else ():
        is_listed = not (later.starts_a_line or prose.CONCLUDES.search(each.lead))
        if not (is_listed or prose.CONCLUDES.search(later.lead)):
            return
        yield (later := each)


def _glosses_among(after: list[Chain]) -> list[Chain]:
    """The remarks on a chain. If it has a condition of its own, the next statement's are not its."""
    found: list[Chain] = []
    for chain in after:
        is_statement = chain.signs and not _is_condition(chain) and not chain.lead.strip(" ,.;")
        has_own = chain.starts_a_line and any(map(_is_condition, found))
        if chain.is_later_case or (is_statement and has_own):
            break
        found += [chain] * (_is_remark(chain) or not chain.signs)
    return found


@dataclass
class _Scope:
    level: int
    directives: Directives
    known: tuple[Chain, ...] = ()
    variables: frozenset[str] = frozenset()

    def remember(self, new: list[Chain]) -> None:
        related = [chain for chain in new if chain.signs or is_proportion(chain)]
        self.known = (*reversed(related), *self.known)[:_MOST_KNOWN]


def _may_set_notation(chain: Chain) -> bool:
    """Whether it is a short equation that is stated, and not derived, or a proportion."""
    signs = {sign.text for sign in chain.signs}
    is_stated = chain.is_inline or prose.STATES_A_CONSTRAINT.search(chain.lead)
    is_tie = is_proportion(chain) or signs & tex.DEFINING or ("=" in signs and is_stated)
    return bool(is_tie) and len(chain.text) <= _LONGEST_NOTATION


@dataclass
class _Notation:
    """The short equations of the whole document so far. One in its first section may hold throughout."""

    latest: dict[str, tuple[Chain, set[str], int]] = field(default_factory=dict)
    """Each with its letters, and how many of them a display must share."""

    def remember(self, new: Iterable[Chain]) -> None:
        for chain in new:
            if _may_set_notation(chain):
                self.latest.pop(chain.text, None)
                self.latest[chain.text] = chain, letters(chain.text), 2 - may_choose_units(chain)

    def beyond(self, scope: _Scope, formula: Formula) -> tuple[Chain, ...]:
        own, entries = letters(formula.text), reversed(self.latest.values())
        related = (chain for chain, used, least in entries if len(used & own) >= least)
        return tuple(islice((c for c in related if c not in scope.known), _MOST_DISTANT))


def _cut(formula: Formula) -> tuple[list[Chain], str]:
    """The formula's chains and "", or no chains and the reason."""
    if len(formula.text) > MAX_LENGTH:
        return [], f"it is beyond the limit of {MAX_LENGTH} characters"
    try:
        return chains(formula), ""
    except InputError as error:
        return [], str(error).partition("\n")[0]


def displays(passages: Iterable[Boundary | Formula | Token]) -> list[Display]:
    scopes, found = [_Scope(-1, Directives())], list[Display]()
    last: Display | None = None
    is_glossing, notation = False, _Notation()
    for passage in passages:
        scope = scopes[-1]
        if isinstance(passage, Boundary):
            is_nested_proof = passage.level == PROOF and passage.opens
            while scopes[-1].level >= passage.level and not is_nested_proof:
                if scopes.pop().level == PROOF and not passage.opens:
                    break
            scopes += [replace(scopes[-1], level=passage.level)] * passage.opens
            last = None
        elif isinstance(passage, Token):
            scope.directives = scope.directives.with_one(passage)
        elif passage.environment:
            cut, problem = _cut(passage)
            if last and cut and not cut[0].sides[0]:
                cut[0] = replace(cut[0], sides=(last.end, *cut[0].sides[1:]))
            if "\\int" in passage.text:
                scope.variables = frozenset(_VARIABLE.findall(passage.text))
            if last:
                last.following = cut[:_MOST_KNOWN]
            distant = notation.beyond(scope, passage)
            last = Display(
                passage, cut, scope.directives, scope.known, distant, scope.variables, problem
            )
            found.append(last)
            if not scope.directives.skips:
                scope.remember(cut)
                notation.remember(cut)
            scope.directives, is_glossing = replace(scope.directives, skips=False), True
        else:
            is_glossing = is_glossing and bool(prose.GLOSS.match(passage.lead))
            if prose.SETS_APART.search(passage.lead):
                continue
            inline = spelled_out(passage)
            cut = _cut(inline)[0] if _MAY_RELATE.search(inline.text) else []
            if last and is_glossing:
                last.glosses += cut
            scope.remember(cut)
            notation.remember(cut)
    return found
