"""The ways in which a step can be taken: each choice in its notation, and each set of definitions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from typing import Literal

from verify.documents import imaginary, prose
from verify.documents.abstraction import Abstraction
from verify.documents.facts import Facts
from verify.documents.terms import (
    Definition,
    counters_in,
    function_of,
    is_over,
    is_plain_log,
    name_of,
    normalised,
    stems,
    symbol_of,
)
from verify.errors import InputError
from verify.syntax.latex import heads
from verify.syntax.latex.context import Context, Doubt
from verify.syntax.latex.parser import Parser
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    Span,
    call,
    children,
    has_head,
    rewritten,
    walk,
)

Method = Literal["explicit", "termwise", "slope"]
"""Whether sums and integrals are evaluated or compared term by term, or both sides are differentiated."""

_MOST_PARSES = 8
"""How many other parses of a step are tried."""
_MOST_SETS = 10
"""How many sets of definitions are tried."""
_CAPITALS = "random"
"""The kind of a doubt that any step with a mean has: which of its symbols are random."""
SIGNS_APART = "±"
"""The kind of a doubt that a step with ± on both sides has: whether the upper signs go together."""
_ORDER = "differentials"
"""The kind of a doubt that a multiple integral has: which differential goes with which sign."""
_SINC = "sinc"
"""The kind of a doubt that engineers raise, whose sinc x is sin(πx)/πx."""
_BASES = ("e", "2", "10")
_RANDOM = ("X", "Y", "Z")
"""Letters that are random variables wherever they occur in a mean."""
_PLUS_OR_MINUS = Call(heads.PLUS_OR_MINUS)
_SEPARATOR = " = "
_LINEAR = ("sum", "integral", "product", "E", "Var", heads.ANTIDERIVATIVE)


def _with_functions(sides: Sequence[Node]) -> Iterator[Node]:
    """A symbol whose derivative is written, as y in dy/dx, is a function of that variable throughout."""
    slopes = (children(node) for side in sides for node in walk(side) if has_head(node, "diff"))
    functions: dict[Name, list[Node]] = {}
    for body, variable, *_ in slopes:
        if isinstance(body, Name) and body != variable and variable not in functions.get(body, ()):
            functions.setdefault(body, []).append(variable)
    variables = {variable for each in functions.values() for variable in each}
    calls = {
        name: Call(heads.Symbol(name.name, is_applied=True), tuple(args), name.span)
        for name, args in functions.items()
        if name not in variables
    }

    def replaced(node: Node) -> Node:
        if isinstance(node, Call) and not name_of(node):
            return replace(node, args=tuple(map(replaced, node.args)))
        return calls.get(node, node) if isinstance(node, Name) else node

    return map(replaced, sides)


def _nested_integrals(node: Node) -> list[Node]:
    """The integrals that start here and stand directly within each other, the outermost first."""
    return [node, *_nested_integrals(children(node)[0])] if has_head(node, "integral") else []


def _left_to_right(node: Node) -> Node:
    """The tree with the first differential of each multiple integral given to its first sign."""
    if not isinstance(node, Call):
        return node
    if not (nest := _nested_integrals(node)):
        return replace(node, args=tuple(map(_left_to_right, node.args)))
    body = children(nest[-1])[0]
    for own, other in zip(reversed(nest), nest, strict=True):
        body = replace(node, args=(body, children(other)[1], *children(own)[2:]))
    return body


def _with_pi(node: Call) -> Node:
    if function_of(node) != _SINC:
        return node
    return replace(node, args=(call("multiply", Name("pi"), *node.args),))


def _degree(node: Node, definitions: Sequence[Definition]) -> int:
    """The degree of a formula in its means, sums and integrals. Above 1 means only nonlinear."""
    if found := next((each for each in definitions if each.match(node) is not None), None):
        return _degree(found.formula, [each for each in definitions if each is not found])
    degrees = [_degree(child, definitions) for child in children(node)]
    if has_head(node, *_LINEAR) or is_over(node):
        operation = getattr(getattr(node, "head", None), "operation", None)
        return 2 if has_head(node, "Var", "product") or operation == "product" else 1 + degrees[0]
    if has_head(node, "add", "negate", "diff"):
        return max(degrees)
    return (
        sum(degrees)
        if has_head(node, "multiply") or (has_head(node, "divide") and not degrees[1])
        else 2 * any(degrees)
    )


def _outside_means(node: Node) -> Iterator[str]:
    """The symbols that occur outside every mean and every operator over a named range."""
    is_mean = has_head(node, "E", "Var") or is_over(node)
    if not is_mean:
        symbol = symbol_of(node)
        yield from [symbol.stem] if symbol else stems(node) if not children(node) else ()
        for child in children(node)[symbol.indices if symbol else 0 :]:
            yield from _outside_means(child)


@dataclass(frozen=True)
class Reading:
    texts: tuple[str, ...]
    facts: Facts
    choices: Mapping[str, int]
    """For each kind of doubt, the index of the reading taken, where that is not the likeliest."""
    definitions: tuple[Definition, ...] = ()
    method: Method = "explicit"
    other_base: str = ""
    r"""The base of a plain \log, if it is not the one that the text states, or else e."""
    held: frozenset[str] = frozenset()
    """The defined symbols that are put in only after differentiating."""
    unit: str = ""
    """The letter that is taken as the imaginary unit, if any."""

    @cached_property
    def _parsed(self) -> tuple[tuple[Node, ...], dict[str, Doubt]]:
        """The tree of each side, and a doubt of each kind that arose."""
        doubts: dict[str, Doubt] = {}

        def choose(doubt: Doubt) -> int:
            doubts[doubt.kind] = doubt
            return min(self.choices.get(doubt.kind, 0), len(doubt.readings) - 1)

        setting = self.facts.setting
        stated = (symbol_of(each.term) for each in setting.directives.definitions)
        functions = {symbol.stem for symbol in stated if symbol and symbol.is_applied}
        parser = Parser(
            Context(self.text, choose, functions, (), setting.variables, self.facts.functions)
        )
        row, cut = parser.context.row, len(self.texts[0])
        sides = (
            [atom for atom in row if atom.start < cut],
            [atom for atom in row if atom.start >= cut + len(_SEPARATOR)],
        )
        if not all(sides) or sum(map(len, sides)) + 1 != len(row) or sides[0][-1].stop > cut:
            raise InputError("a side is missing, or its brackets are not closed")
        trees = tuple(map(parser.formula, sides))
        whole = Span(self.text, 0, len(self.text))
        if any(has_head(node, "E", "Var") for tree in trees for node in walk(tree)):
            choose(Doubt(_CAPITALS, whole, ("all letters", "capitals")))
        if all(_PLUS_OR_MINUS in walk(tree) for tree in trees):
            choose(Doubt(SIGNS_APART, whole, ("together", "opposite"), is_settled=True))
        if any(_nested_integrals(node)[1:] for tree in trees for node in walk(tree)):
            choose(Doubt(_ORDER, whole, ("inside out", "left to right"), is_settled=True))
        if any(function_of(node) == _SINC for tree in trees for node in walk(tree)):
            choose(Doubt(_SINC, whole, ("sin(x)/x", "sin(πx)/(πx)")))
        return trees, doubts

    @property
    def _choices_made(self) -> list[tuple[Doubt, int]]:
        doubts = self._parsed[1]
        return [(doubts[kind], k) for kind, k in self.choices.items() if kind in doubts]

    @property
    def chosen(self) -> list[str]:
        """Its choices in words, such as "angle: degrees"."""
        return [
            f"{doubt.kind.split()[0]}: {doubt.readings[min(k, len(doubt.readings) - 1)]}"
            for doubt, k in self._choices_made
        ]

    @property
    def unusual(self) -> list[str]:
        """The kinds of its choices that go against usage."""
        kinds = (d.kind for d, _ in self._choices_made if d.is_settled or d.kind.startswith("call"))
        return [*kinds, *["base"] * bool(self.other_base)]

    @property
    def text(self) -> str:
        return _SEPARATOR.join(self.texts)

    @property
    def base(self) -> str:
        return self.other_base or self.facts.setting.base or "e"

    @property
    def has_plain_log(self) -> bool:
        return any(is_plain_log(node) for tree in self.trees for node in walk(tree))

    @property
    def typed(self) -> tuple[Node, ...]:
        return self._parsed[0]

    @cached_property
    def sides(self) -> tuple[Node, ...]:
        left, right = map(normalised, self.typed)
        if self.choices.get(_ORDER):
            left, right = map(_left_to_right, (left, right))
        if self.choices.get(_SINC):
            left, right = (rewritten(side, _with_pi) for side in (left, right))
        if self.choices.get(SIGNS_APART):
            right = rewritten(right, lambda n: call("negate", n) if n == _PLUS_OR_MINUS else n)
        return tuple(_with_functions([left, right]))

    @cached_property
    def symbols(self) -> set[str]:
        return {stem for side in self.sides for stem in stems(side)}

    @cached_property
    def counters(self) -> set[str]:
        """The letters that its sums and products run over."""
        return counters_in(self.sides)

    @property
    def trees(self) -> tuple[Node, ...]:
        """Its sides, and the formulas that are put into them."""
        return (*self.sides, *(definition.formula for definition in self.put_in))

    @cached_property
    def letters(self) -> list[imaginary.Letter]:
        """Its free i and j."""
        names = imaginary.free_letters(self.sides, self.put_in)
        return [imaginary.Letter(name, self.trees, self.put_in, self.facts) for name in names]

    def edited(self, text: str, side: int) -> "Reading":
        """This reading with one side changed. `text` is the whole step after the change."""
        kept = len(self.texts[1 - side]) + len(_SEPARATOR)
        texts = (self.texts[0], text[kept:]) if side else (text[:-kept], self.texts[1])
        return replace(self, texts=texts)

    def _varied(self, **changes: object) -> "Reading":
        """A copy with other definitions or another method, which reuses the parse."""
        found = replace(self, **changes)  # type: ignore[arg-type]
        found.__dict__.update(_parsed=self._parsed, sides=self.sides)
        return found

    def within(self, *operations: str) -> list[Node]:
        parts = (part for side in self.sides for part in walk(side))
        return [part for part in parts if has_head(part, *operations)]

    @cached_property
    def averaged(self) -> set[str]:
        return {stem for mean in self.within("E", "Var") for stem in stems(mean)}

    @property
    def has_constants(self) -> bool:
        """Whether each side ends in a constant of integration, which need not be the same one."""
        return all(map(prose.CONSTANT_OF_INTEGRATION.search, self.texts))

    @property
    def _variable(self) -> Node | None:
        """The variable in which the sides are antiderivatives, if they are."""
        if found := self.within(heads.ANTIDERIVATIVE):
            return children(found[0])[1]
        names = self.symbols & self.facts.setting.variables
        return Name(names.pop()) if self.has_constants and len(names) == 1 else None

    @property
    def is_indefinite(self) -> bool:
        """Whether the variable of an integral without ends also stands outside any integral."""
        variables = {
            stem for n in self.within(heads.ANTIDERIVATIVE) for stem in stems(children(n)[1])
        }

        def without(node: Call) -> Node:
            return Call("pi") if has_head(node, heads.ANTIDERIVATIVE) else node

        return any(not variables.isdisjoint(stems(rewritten(side, without))) for side in self.sides)

    @property
    def put_in(self) -> tuple[Definition, ...]:
        return (*self.facts.setting.directives.definitions, *self.definitions)

    @cached_property
    def varying(self) -> frozenset[str]:
        """The symbols that vary within an unknown mean or sum: mainly those never outside one."""
        every = {stem for tree in self.trees for stem in stems(tree)}
        inside = every - {stem for side in self.sides for stem in _outside_means(side)}
        inside |= every & self.facts.random
        inside |= {stem for stem in self.averaged if stem.partition("_")[0] in _RANDOM}
        capitals = {stem for stem in inside if stem[0].isupper() or stem in self.facts.random}
        return frozenset((capitals if self.choices.get(_CAPITALS) else inside) or every)

    @cached_property
    def abstracted(self) -> tuple[Abstraction, tuple[Node, ...], list[list[Node]]]:
        """The abstraction, the sides as a claim's formulas, and each side's undefined terms."""
        is_linear = max(_degree(side, self.put_in) for side in self.sides) <= 1
        abstraction = Abstraction(
            self.facts.setting.directives,
            self.definitions,
            self.varying,
            1 if is_linear else 3,
            self.method == "termwise",
            self.base,
            self.held,
            self.unit,
        )
        variable = self._variable if self.method == "slope" else None
        formulas, terms = [], []
        for side in self.sides:
            formulas.append(abstraction.side(side, variable))
            terms.append(abstraction.met)
            abstraction.met = []
        return abstraction, abstraction.as_real(formulas), terms

    def by_each_method(self) -> Iterator["Reading"]:
        """This reading with each `Method` that applies, the cheapest first."""
        trees = (*self.sides, *(definition.formula for definition in self.definitions))
        counts = [
            sum(has_head(node, "sum", "integral", "product") for node in walk(tree))
            for tree in trees
        ]
        if sum(counts) > 1:
            yield self._varied(method="termwise")
        yield self._varied(method="explicit")
        if self._variable:
            yield self._varied(method="slope")

    def _with_each_unit(self) -> list["Reading"]:
        """With a free i or j as a real variable and as the imaginary unit, the likelier first."""
        letters = sorted(self.letters, key=lambda letter: not letter.is_likely_imaginary)[:1]
        units = (each.name for each in letters if not each.is_in_a_second_moment)
        found = [self, *(self._varied(unit=name) for name in units)]
        return found[::-1] if letters and letters[0].is_likely_imaginary else found

    def by_each_convention(self) -> Iterator["Reading"]:
        """By each method: with each meaning of i, and then with each other base of its logarithms."""
        others = [base for base in _BASES if self.has_plain_log and base != self.base]
        for each in (*self._with_each_unit(), *(self._varied(other_base=base) for base in others)):
            yield from each.by_each_method()

    def with_symbols_held(self) -> Iterator["Reading"]:
        """Readings in which a derivative holds one defined symbol fixed, as a ∂ or the words may mean."""
        is_said = any(map(prose.HOLDS_FIXED.search, self.facts.setting.sentences))
        variables = {children(slope)[1] for slope in self.within("diff")}
        for definition in self.definitions if is_said or "partial" in self.text else ():
            if definition.name and not variables.isdisjoint(walk(definition.formula)):
                yield self._varied(held=frozenset([definition.name]))

    def alternatives(self) -> Iterator["Reading"]:
        """The other parses. Each kind of doubt is resolved in the same way throughout the step."""
        counts = {kind: len(doubt.readings) for kind, doubt in self._parsed[1].items()}
        if "range" in counts:
            # Two integrals would too often agree by chance over a short range.
            are_two = len(self.within(heads.ANTIDERIVATIVE)) > 1
            counts["range"] = 1 if self.is_indefinite else 2 if are_two else counts["range"]
        options = [(kind, k) for kind, count in counts.items() for k in range(1, count)]
        subsets = (
            dict(each) for count in (1, 2, len(options)) for each in combinations(options, count)
        )
        distinct = {
            frozenset(each.items()): each for each in islice(subsets, 4 * _MOST_PARSES) if each
        }
        return (replace(self, choices=each) for each in islice(distinct.values(), _MOST_PARSES))

    def _further_definitions(self) -> list[tuple[Definition, ...]]:
        """Sets of definitions to add: for terms on one side only, then for those on both.

        For each group, the nearest definitions of all its terms come first, and then single
        definitions.
        """
        left, right = self.abstracted[2]
        one_sided = [
            term for term in dict.fromkeys((*left, *right)) if (term in left) != (term in right)
        ]
        shared = [term for term in dict.fromkeys(left) if term in right]
        found = []
        for terms in (one_sided, shared):
            options = [
                [d for d in self.facts.explaining(term) if d not in self.definitions]
                for term in terms
            ]
            # A value that a shared symbol once had would narrow the step to one case.
            options = [
                [d for d in each if terms is one_sided or self.facts.is_in_force(d)]
                for each in options
            ]
            options = list(filter(None, options))
            nearest = tuple(dict.fromkeys(each[0] for each in options))
            found += [tuple(each for each in nearest if each.name is None), nearest]
            found += [(definition,) for each in options for definition in each]
        return list(filter(None, dict.fromkeys(found)))

    def with_definitions(self) -> Iterator["Reading"]:
        """Readings with more and more of the nearby definitions put in."""
        queue, seen = [self], {frozenset[Definition]()}
        while queue and len(seen) <= _MOST_SETS * 8:
            current = queue.pop(0)
            if current is not self:
                yield current
            new = [(*current.definitions, *step) for step in current._further_definitions()]
            new = [each for each in new if frozenset(each) not in seen]
            seen.update(map(frozenset, new))
            further = [self._varied(definitions=each) for each in new]
            is_deep = len(current.definitions) > 3
            queue = [*queue, *further] if is_deep else [*further[:1], *queue, *further[1:]]


def readings(texts: Sequence[str], facts: Facts) -> Iterator[Reading]:
    """The readings of a step, the likeliest first. InputError if that one cannot be parsed."""
    first = Reading(tuple(texts), facts, {})
    yield from first.by_each_convention()
    for other in first.alternatives():
        try:
            yield from other.by_each_convention()
        except InputError:
            continue
    for explained in islice(first.with_definitions(), _MOST_SETS):
        yield from explained.by_each_convention()
        yield from explained.with_symbols_held()


def reparsed(reading: Reading) -> Iterator[Reading]:
    """Its other parses, with the same definitions. They are too many to try for every step."""
    for other in reading.alternatives() if reading.definitions else ():
        with suppress(InputError):
            yield from other.by_each_method()
            yield from other.with_symbols_held()


def decimals(node: Node) -> list[Number]:
    return [part for part in walk(node) if isinstance(part, Number) and "." in str(part.span)]
