"""What the chains around a step say: definitions, conditions, limits, and which symbols are special."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice, pairwise, takewhile

from verify.documents import prose
from verify.documents.chains import Chain, letters
from verify.documents.conditions import condition_of, parts_of, sides_of
from verify.documents.mentions import Hint, hints
from verify.documents.ranges import with_ranges
from verify.documents.scopes import Setting
from verify.documents.terms import (
    UNIT_LETTERS,
    USUAL,
    Definition,
    computes,
    function_of,
    is_estimate,
    is_term,
    name_of,
    normalised,
    parsed,
    stems,
    symbol_of,
)
from verify.errors import InputError
from verify.syntax.latex import operators
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import split
from verify.syntax.latex.context import spelling
from verify.syntax.latex.heads import PLUS_OR_MINUS, plain_name
from verify.syntax.latex.parser import lenient_parser
from verify.syntax.latex.ranges import COUNTERS
from verify.syntax.names import CONSTANTS, FUNCTIONS
from verify.syntax.rules import CLAIM_FUNCTIONS
from verify.syntax.tree import Call, Name, Node, Number, children, has_head, walk

DEFINABLE = FUNCTIONS.keys() | CLAIM_FUNCTIONS.keys()
"""The known functions, which a text may define in its own way."""
_MOST_FOR_A_TERM = 3
"""How many of the paper's definitions of one term are tried."""
_MATRICES = re.compile(r"\^\s*\{[^}]*\\times|(?<![A-Za-z])(M|Mat|GL|SL|SO|SU)\}?\s*[_(]")
_COMMUTATOR = re.compile(r"(\\left)?\[[^\]\d]+,[^\]\d]+\]")
_BARE_DERIVATIVE = re.compile(
    r"(\\nabla|\\partial(_\S+)?|\\frac\s*\{(d|\\partial)\s*\}\s*\{[^{}]*\})\s*$"
)
_PHASE = re.compile(r"\|\s*(\\mathrm\W*)?e\}?\^\W*(mathrm\W*)?[ij]")
"""As in A = |A| e^{iφ}, which is no definition."""
_PART = re.compile(r"[\\{](Im|Re)(?![a-z])(\W|\\left)*(?P<z>[A-Za-z]+)(?![A-Za-z]*\^)")
"""The real or the imaginary part of a symbol."""
_NAMED_FUNCTION = re.compile(r"\\\w+\s*\{(?P<name>\w+)\}\s*(\\left)?\(?\\?[A-Za-z]+(\\right)?\)?")
_IN_WORDS = re.compile(r"\$\\?([A-Za-z]+)(?:\(\w\))?\$ (?:is|be|becomes|equals)(?: now)? \$")
"""A formula given in words, as in "here $f$ is $x^2$"."""
_INDEXED = re.compile(r"\s*\\?[A-Za-z]+_\{?\w\}?\s*")
_RESTRICTING = {*"<>≤≥≠∈", "\\notin", "\\gg", "\\ll"}
_NUMBERS = re.compile(r"\{?\s*\\mathb[bf]\s*\{?[RZN]\}*")
_VECTORS = re.compile(r"\{?\s*\\mathbb\s*\{?R\}*\s*\^\{?[a-zA-Z2-9]")


def _names(formulas: Iterable[Node]) -> set[str]:
    """The symbols with their indices, so that x₀ is not x."""
    found = (name_of(part) for formula in formulas for part in walk(formula))
    return {name for name in found if name and name not in CONSTANTS}


def _may_be_a_product(term: Node) -> bool:
    """Whether it is like I₀(1 − x) or K_t(…), more often a product than a Bessel function."""
    match children(term):
        case Name("t"), _:
            return True
        case Number(), bracket:
            return has_head(bracket, "add")
    return False


def _is_a_case(chain: Chain) -> bool:
    """Whether it is for one of several cases, as after "for fermions"."""
    return bool(prose.NAMES_A_CASE.search(chain.lead))


def _replaces(chain: Chain) -> bool:
    """Whether its definitions end earlier ones. A second member of a list shares the words before it."""
    is_listed = prose.LISTS.fullmatch(chain.lead) and not chain.starts_a_line
    return bool(prose.REPLACES.search(chain.opening if is_listed else chain.lead)) or _is_a_case(
        chain
    )


def function_defined(chain: Chain) -> str | None:
    r"""The name in a chain such as "Define \operatorname{erf}(x) = …"."""
    is_stated = chain.is_inline or prose.INTRODUCES.search(chain.lead)
    is_equation = chain.signs and chain.signs[0].text in ("=", *tex.DEFINING)
    found = is_stated and is_equation and _NAMED_FUNCTION.fullmatch(chain.sides[0])
    return found["name"] if found else None


def _is_value(definition: Definition) -> bool:
    """Whether a definition only gives a symbol a number, as in n = 3."""
    return definition.name is not None and not any(stems(definition.formula))


@lru_cache(maxsize=4096)
def definitions_in(chain: Chain) -> tuple[Definition, ...]:
    """The definitions in a chain: in a = b = c, a term is defined by the last or first formula."""
    if chain.last_listed or chain.doubtful or not chain.signs:
        return ()
    sides, found = sides_of(chain), []
    cuts = [k + 1 for k, sign in enumerate(chain.signs) if sign.text not in ("=", *tex.DEFINING)]
    for start, stop in pairwise([0, *cuts, len(sides)]):
        run = [side for side in sides[start:stop] if side is not None]
        is_stated = any(s.text in tex.DEFINING for s in chain.signs) or bool(
            prose.INTRODUCES.search(chain.lead)
        )
        for term in filter(is_term, run):
            others = [side for side in run if term not in walk(side) and not is_estimate(side)]
            others = [side for side in others if not is_term(side)] or others * (term is run[0])
            for formula in dict.fromkeys(others[-1:] + others[:1]):
                later = max(sides.index(each, start) for each in (term, formula))
                sign = chain.signs[later - 1]
                found.append(Definition(term, formula, sign.file, sign.line, is_stated))
    is_in_passing = chain.is_inline and not prose.GIVES_A_VALUE.search(chain.lead)
    return tuple(each for each in found if not (is_in_passing and _is_value(each)))


@dataclass(frozen=True)
class Facts:
    setting: Setting

    @property
    def sentence(self) -> str:
        """The words of the sentence that leads to the step's display."""
        return prose.SENTENCE_END.split(self.setting.paragraph.strip())[-1]

    @cached_property
    def _chains(self) -> tuple[Chain, ...]:
        return (*self.setting.glosses, *self._without_turned(self.setting.earlier))

    @cached_property
    def _in_force(self) -> dict[Chain, None]:
        """Without the labels of other cases, which only give the ranges of their own formulas."""
        ended = {*self.setting.other_cases} - {*self._beside}
        return dict.fromkeys(chain for chain in self._chains if chain not in ended)

    def _without_turned(self, chains: Iterable[Chain]) -> Iterator[Chain]:
        """Without the conditions that an "otherwise" before the step turns round."""
        turned = self._in_paragraph if prose.TURNS_ROUND.search(self.sentence) else ()
        return (chain for chain in chains if not (chain in turned and condition_of(chain)))

    @cached_property
    def _beside(self) -> tuple[Chain, ...]:
        """The chains in the step's own sentence."""
        return (*self.setting.glosses, *self._without_turned(self.setting.opening))

    @cached_property
    def _in_paragraph(self) -> tuple[Chain, ...]:
        """The inline chains since the display before."""
        return tuple(takewhile(lambda chain: chain.is_inline, self.setting.earlier))

    @cached_property
    def _definitions(self) -> list[Definition]:
        """The definitions in scope, the latest first. A "let" ends the earlier ones of its term."""
        found, replacing = [], list[Definition]()
        for place, chain in enumerate(self._chains):
            own = definitions_in(chain) if chain in self._in_force else ()
            kept = (d for d in own if all(new.match(d.term) is None for new in replacing))
            found += [with_ranges(each, self._chains, place) for each in kept]
            is_final = _replaces(chain) or (chain in self._beside and all(map(_is_value, own)))
            replacing += own if is_final else ()
        return [replace(each, others=self._named_alone) for each in found if each]

    @cached_property
    def _named_alone(self) -> frozenset[Node]:
        """The subjects of its inline formulas and of the last words, unless a counter indexes them."""
        subjects = [sides_of(chain)[0] for chain in self._chains if chain.is_inline]
        for text in prose.INLINE_FORMULA.findall(" ".join(self.setting.sentences)):
            with suppress(InputError):
                subjects += [parsed(text)] if _INDEXED.fullmatch(text) else []
        named = (each for each in subjects if each and name_of(each))
        return frozenset(each for each in named if each.free.isdisjoint(map(Name, COUNTERS)))

    def is_in_doubt(self, symbol: Node, bound: set[str]) -> bool:
        """Whether the definition of an indexed symbol may or may not cover it."""
        if found := self.explaining(symbol):
            return any(each.new_letters(symbol) - bound for each in found)
        return any(each.may_not_cover(symbol) for each in self._definitions)

    def with_values(self, symbols: set[str]) -> "Facts":
        """With the values that these symbols are given earlier or just after, as if they stood beside it."""
        valued = (
            chain
            for chain in (*self.setting.later, *self.setting.earlier)
            if any(_is_value(d) and d.name in symbols for d in definitions_in(chain))
        )
        glosses = tuple(dict.fromkeys((*self.setting.glosses, *valued)))
        return Facts(replace(self.setting, glosses=glosses))

    def explaining(self, term: Node) -> list[Definition]:
        """The definitions that match a term: the paper's, nearest first, then conventions."""
        found = {d.formula: d for d in reversed(self._definitions) if d.match(term) is not None}
        nearest = sorted(found.values(), key=self._definitions.index)[:_MOST_FOR_A_TERM]
        is_named = prose.SPECIAL_FUNCTIONS.search(" ".join(self.setting.sentences))
        usual = USUAL if is_named or not _may_be_a_product(term) else ()
        return [*nearest, *(each for each in usual if each.match(term) is not None)]

    def stated_for(self, symbol: Node) -> Definition | None:
        """The latest "let" of a symbol u, or of u(x) or u². For a fixed u, any equation counts."""

        def is_about(term: Node) -> bool:
            base = children(term)[0] if has_head(term, "power") else term
            return name_of(symbol) in (name_of(base), function_of(base))

        found = (d for d in self._definitions if d.is_stated or d.name in self.constants)
        found = (d for d in found if "const" not in str(name_of(d.formula)))
        return next((each for each in found if is_about(each.term)), None)

    def is_new_variable(self, symbol: Node) -> bool:
        """Whether it is introduced as β = 1/T is. "Where x = μ + σ" may only name a point."""
        latest = self.stated_for(symbol)
        stating = (c for c in self._chains if prose.NAMES.search(c.lead))
        return latest is not None and any(
            replace(latest, ranges=()) in definitions_in(c) for c in stating
        )

    def is_one_of_several(self, definition: Definition) -> bool:
        """Whether its term has formulas for several cases."""
        chains = [
            c for c in self._chains if any(d.term == definition.term for d in definitions_in(c))
        ]
        said = _IN_WORDS.findall(" ".join(self.setting.sentences))
        is_reworded = not {*said}.isdisjoint(stems(definition.term))
        return is_reworded or (bool(chains[1:]) and _is_a_case(chains[0]))

    def own_meaning(self, function: str) -> tuple[str, ...] | None:
        """The sides of an equation such as sinc x = …, by which the text defines a function."""
        return next((c.sides[:2] for c in self._chains if function_defined(c) == function), None)

    def is_in_force(self, definition: Definition) -> bool:
        """Whether a definition still applies. A value such as n = 3 lasts for one sentence."""
        return not _is_value(definition) or any(
            replace(definition, ranges=()) in definitions_in(c) for c in self._beside
        )

    @cached_property
    def functions(self) -> set[str]:
        terms = (d.term for d in self._definitions if isinstance(d.term, Call))
        return {plain_name(t) for t in terms if (symbol := symbol_of(t)) and symbol.is_applied}

    @cached_property
    def conditions(self) -> list[Node]:
        return list(dict.fromkeys(filter(None, map(condition_of, self._in_force))))

    @cached_property
    def latest_conditions(self) -> list[list[Node]]:
        """For each set of symbols, the conditions in the last sentence that has any on it."""
        found: dict[object, tuple[int, list[Node]]] = {}
        for chain in self._chains:
            if condition := condition_of(chain):
                # A displayed inequality is a result, which ends no assumption.
                key = frozenset(stems(condition)), chain.is_inline or not chain.starts_a_line
                sentence, cases = found.setdefault(key, (chain.sentence, []))
                cases += [condition] * (chain.sentence == sentence)
        return [cases for _, cases in found.values()]

    def formulas_for(self, symbols: Iterable[str]) -> list[Definition]:
        """The latest plain definitions of these symbols, and in turn of those in their formulas."""
        near = [d for chain in (*self._beside, *self._in_paragraph) for d in definitions_in(chain)]
        found, wanted = list[Definition](), list(dict.fromkeys(symbols))
        for stem in wanted:
            latest = next((d for d in self._definitions if d.term == Name(stem)), None)
            if not latest or computes(latest.formula):
                continue
            is_inverse = any(
                d.term in latest.formula.free and latest.term in d.formula.free for d in found
            )
            if not is_inverse and (not _is_value(latest) or replace(latest, ranges=()) in near):
                found.append(latest)
                wanted += sorted({*stems(latest.formula)} - {*wanted})
        return found

    @cached_property
    def _assumed(self) -> list[Chain]:
        """The conditions in the step's own sentence, and in the last "let" of its paragraph."""
        lets = [c.sentence for c in self._in_paragraph if prose.ASSUMES.search(c.lead)][:1]
        earlier = self._without_turned(c for c in self._in_paragraph if c.sentence in lets)
        return list(filter(condition_of, dict.fromkeys((*self._beside, *earlier))))

    @cached_property
    def other_conditions(self) -> list[Node]:
        """Those since the last display that are not assumed."""
        others = (chain for chain in self._in_paragraph if chain not in self._assumed)
        return list(filter(None, map(condition_of, others)))

    @cached_property
    def own_conditions(self) -> list[Node]:
        found = filter(None, map(condition_of, self._assumed))
        return list(dict.fromkeys(part for each in found for part in parts_of(each)))

    def leaves_a_range_unread(self, sides: Iterable[Node]) -> bool:
        """Whether its paragraph restricts a symbol of the sides in a way that cannot be assumed.

        Examples are x ∈ I, x ∉ (−1, 1), and n ≥ N where the sides have no N.
        """
        own = _names(sides)
        for chain in {*self._beside, *self._in_paragraph}:
            is_range = {sign.text for sign in chain.signs} & _RESTRICTING
            if is_range and own & _names(filter(None, sides_of(chain))):
                found = condition_of(chain)
                if not (_names([found]) <= own if found else _NUMBERS.fullmatch(chain.sides[-1])):
                    return True
        return False

    @property
    def states_a_domain(self) -> bool:
        """Whether the words only say where the step holds."""
        *past, own = self.setting.sentences
        is_near = all(chain in self._beside for chain in self._assumed)
        is_set_up = any(map(prose.REPLACES.match, map(str.lstrip, past[-1:])))
        return prose.only_quantifies(own if is_near else " ".join([*past[-1:], own])) and (
            not is_set_up or prose.only_conditions(past[-1])
        )

    def without_doubtful_conditions(self) -> "Facts":
        """Without those that have words beside them which might turn them round, as "excluded" does."""
        old = self.setting
        plain = tuple(takewhile(prose.only_conditions, reversed(old.sentences)))[::-1]
        sure = self._assumed if plain[1:] else self._beside if plain else ()

        def kept(chains: tuple[Chain, ...]) -> tuple[Chain, ...]:
            return tuple(chain for chain in chains if chain in sure or chain not in self._assumed)

        earlier, glosses, opening = map(kept, (old.earlier, old.glosses, old.opening))
        return Facts(
            replace(
                old, earlier=earlier, glosses=glosses, opening=opening, sentences=plain or ("",)
            )
        )

    @cached_property
    def hints(self) -> dict[str, Hint]:
        return hints(self.setting.sentences)

    @cached_property
    def whole(self) -> set[str]:
        sets = self._left_of("∈")
        return {stem for stem, of in sets if re.match(r"\W*mathbb\W*[ZN](?!.*\^)|.*dots", of)}

    @cached_property
    def fixed(self) -> set[str]:
        """The symbols that the step's own sentence gives a value, as in "for n = 1"."""
        return {d.name for chain in self._beside for d in definitions_in(chain) if d.name}

    @cached_property
    def constants(self) -> set[str]:
        """The defined symbols that the last few sentences may hold fixed."""
        defined, found = {d.name for d in self._definitions if d.name}, set[str | None]()
        for text in (each for s in self.setting.sentences for each in prose.held_fixed(s)):
            with suppress(InputError):
                found.add(name_of(parsed(text.strip(" ()."))))
        return defined & found

    @cached_property
    def redefined(self) -> set[str]:
        return {chain.sides[0] for chain in self._chains}

    def _left_of(self, *signs: str) -> Iterator[tuple[str, str]]:
        for chain in self._chains:
            for index, sign in enumerate(chain.signs):
                if sign.text in signs and (side := sides_of(chain)[index]):
                    yield from ((stem, chain.sides[index + 1]) for stem in stems(side))

    @cached_property
    def random(self) -> set[str]:
        return {stem for stem, _ in self._left_of("~")}

    @cached_property
    def special(self) -> set[str]:
        """The symbols that are not real variables: discrete ones, complex numbers and matrices."""
        few = re.compile(r"\\\{(?!.*dots)|lbrace|\\pm|\{C\}|\\times|\{F\}|SO|GL")
        listed = {stem for stem, of in self._left_of("∈") if few.search(of)}
        numbers = (d for d in self._definitions if not any(stems(d.formula)))
        # s = ±1 says what s is, but x = 1 ± √2 only solves an equation.
        spins = (
            d
            for d in numbers
            if Call(PLUS_OR_MINUS) in walk(d.formula) and not has_head(d.formula, "add")
        )
        return listed | {stem for d in spins for stem in stems(d.term)}

    @cached_property
    def complex(self) -> set[str]:
        defined = [d.term for d in self._definitions if d.free_symbols & {*UNIT_LETTERS}]
        listed = {stem for stem, of in self._left_of("∈") if re.search(r"mathbb\W*C", of)}
        sides = (side for chain in self._chains for side in chain.sides)
        parts = {found["z"] for side in sides for found in _PART.finditer(side)}
        polar = (sides_of(c)[0] for c in self._chains if _PHASE.search(" ".join(c.sides[1:])))
        defined += (side for side in polar if side and name_of(side))
        return listed | parts | {stem for term in defined for stem in islice(stems(term), 1)}

    @cached_property
    def matrices(self) -> set[str]:
        return {stem for stem, of in self._left_of("∈") if _MATRICES.search(of)}

    @cached_property
    def operators(self) -> set[str]:
        """The letters in a nearby [a, b] = …, and those defined as a derivative that acts on nothing."""
        firsts = (
            chain.sides[0]
            for chain in self._chains
            if any(sign.text in ("=", "≠", *tex.DEFINING) for sign in chain.signs[:1])
            if _COMMUTATOR.fullmatch(chain.sides[0]) or _BARE_DERIVATIVE.search(chain.sides[-1])
        )
        return {letter.lstrip("\\") for first in firsts for letter in letters(first)}

    @cached_property
    def states_a_law(self) -> bool:
        """Whether the paragraph before the step, or a remark on it, has an X ∼ …."""
        return any(
            sign.text == "~" for c in (*self._beside, *self._in_paragraph) for sign in c.signs
        )

    @cached_property
    def vectors(self) -> set[str]:
        return {stem for stem, of in self._left_of("∈") if _VECTORS.match(of)}

    def ties(self, symbols: set[str], *, is_near: bool = False) -> list[Chain]:
        """The nearby equations, such as p + q = 1, in these symbols and no others.

        With `is_near`, only the step's own sentence counts.
        """
        chains = self._beside if is_near else self._chains
        single = (c for c in chains if [sign.text for sign in c.signs] == ["="])
        named = {
            chain: {stem for side in sides_of(chain) if side for stem in stems(side)}
            for chain in single
            if not definitions_in(chain)
        }
        return [chain for chain, own in named.items() if own and own <= symbols]

    def is_above(self, definition: Definition) -> bool:
        """Whether it comes from the step's own display."""
        return any(replace(definition, ranges=()) in definitions_in(c) for c in self.setting.above)

    def is_solved_later(self, symbols: set[str]) -> bool:
        """Whether a later chain in this display or the next gives one of the symbols a value."""
        found = (d.term for chain in self.setting.later for d in definitions_in(chain))
        return any(isinstance(term, Name) and term.name in symbols for term in found)

    @cached_property
    def approach(self) -> tuple[Name, Node, int] | None:
        """The variable, point and side of an `as n → ∞` beside the step or just before it."""
        is_another = prose.REGIME.search(self.sentence)
        nearest = (self.setting.opening if is_another else self.setting.earlier)[:1]
        for chain in (*self.setting.glosses, *nearest):
            arrow = tex.ARROW_COMMANDS.get(chain.signs[0].text) if chain.signs else ""
            text = (
                f" {arrow} ".join(chain.sides)
                if arrow
                else chain.sides[0]
                if not chain.signs
                else ""
            )
            try:
                parser = lenient_parser(text)
                row = parser.context.row
                row = row[0].parts[0] if len(row) == 1 and row[0].kind == "fence" else row
                if found := operators.approach(parser, split(row, ",")[0]):
                    return Name(spelling(found[0])), normalised(found[1]), found[2]
            except InputError:
                continue
        return None
