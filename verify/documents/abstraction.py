"""Turn a paper's formula into a claim's: definitions are put in, and what stays unknown becomes a variable.

An unknown mean, sum or integral is linear, so it is replaced by a weighted sum of generic terms. An identity
that is linear in such operators holds if it does for one term. For any other, three terms are taken.
"""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from math import factorial
from typing import Literal

from verify.documents.complexes import PARTS, UNIT, Complex, parts
from verify.documents.directives import Directives
from verify.documents.ranges import guarded
from verify.documents.terms import (
    Definition,
    is_plain_log,
    is_term,
    may_coincide,
    name_of,
    stems,
    symbol_of,
)
from verify.errors import InputError, NoValue, Undecided
from verify.judge.definitions import read_definitions
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.resolution import Scope, words_of
from verify.syntax.ambiguity import source
from verify.syntax.latex import heads
from verify.syntax.latex.heads import Over, Symbol, Unread
from verify.syntax.names import CONSTANTS
from verify.syntax.printer import to_text
from verify.syntax.rules import CLAIM_FUNCTIONS
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    difference,
    has_head,
    number,
    quotient,
    substituted,
    walk,
)

Kind = Literal["number", "opaque", "vector", "real", "positive", "unit", "count"]
"""A paper's symbol is a number, an opaque term such as f(x), or a vector.

The other kinds are auxiliary variables, such as weights, and name their ranges in `domains`.
"""

_INFINITY = Name("inf")
_ANGLE_BRACKET = re.compile(r"(\\(left|[bB]ig+l?)\s*)?(\\langle|[⟨<])")
_MOST_NODES = 2500
_HIGHEST_JET = 4
"""The highest order of derivative for which an unknown function becomes a Taylor polynomial."""


@dataclass(frozen=True)
class Variable:
    """A variable of the claim, named v_0, v_1, …, and how the paper writes it (`shown`)."""

    name: Name
    shown: str
    kind: Kind
    stem: str = ""


@dataclass(frozen=True)
class _Place:
    """The context of a subformula: what the operators and definitions around it have bound."""

    values: Mapping[Node, Node] = field(default_factory=dict)
    """The values of the bound variables, and of the parameters of definitions."""
    draws: tuple[tuple[Hashable, int], ...] = ()
    """For each unknown mean around it, the index of the generic term that is being built."""
    jets: Mapping[Name, tuple[Node, int]] = field(default_factory=dict)
    """For the variable of each derivative around it, the point and the order."""
    slopes: tuple[tuple[Node, Name], ...] = ()
    """The variable of each derivative around it, as written and as bound."""
    indexed: tuple[Node, ...] = ()
    """All the bound variables that have an index, as written."""
    expanding: tuple[Definition, ...] = ()
    """The definitions that are being put in, which must not be used again within themselves."""
    depth: int = 0

    def bound(self, variable: Node, value: Node) -> "_Place":
        indexed = (*self.indexed, *[variable] * bool(symbol_of(variable)))
        return replace(self, values={**self.values, variable: value}, indexed=indexed)

    def reindexed(self, given: Mapping[Node, Node]) -> dict[Node, Node]:
        """The values within a definition with these parameters: for i = 1, a bound x_1 is its x_i."""
        parameters = {value: parameter for parameter, value in given.items() if value != parameter}
        found = {}
        for term, value in self.values.items():
            is_indexed = symbol_of(term) is not None
            if not is_indexed or term.free.isdisjoint(parameters.values()):
                found[term] = value
            if isinstance(term, Call) and is_indexed and parameters.keys() & {*term.args}:
                found[replace(term, args=tuple(parameters.get(i, i) for i in term.args))] = value
        return found

    def fresh(self, variable: Node) -> tuple[Name, "_Place"]:
        """Bind the variable to a new name b_k, where k is the depth of its binder."""
        name = Name(f"b_{self.depth + 1}")
        return name, replace(self.bound(variable, name), depth=self.depth + 1)


class _Depends(Exception):
    """A term cannot become a free variable, since it depends on these bound variables."""

    def __init__(self, bound_names: set[Name]) -> None:
        self.bound_names = bound_names


def _bound_in(*nodes: Node) -> set[Name]:
    """The bound variables b_k that occur in the nodes and are bound outside them."""
    found: set[Name] = set()
    for node in nodes:
        inner = _bound_in(*children(node))
        if isinstance(node, Call) and node.head in heads.BINDERS and node.head != "diff":
            inner = _bound_in(*node.args[2:]) | (_bound_in(node.args[0]) - {node.args[1]})
        found |= {node} if isinstance(node, Name) and node.name.startswith("b_") else inner
    return found


def _factors_of_infinity(node: Node) -> set[Name]:
    """The variables that multiply or divide ∞, such as the a in ∞/a."""
    found = {name for child in children(node) for name in _factors_of_infinity(child)}
    if has_head(node, "multiply", "divide") and _INFINITY in walk(node):
        found |= {name for arg in children(node) if _INFINITY not in walk(arg) for name in arg.free}
    return {name for name in found if name.name not in CONSTANTS}


def _total(terms: Sequence[Node]) -> Node:
    return call("add", *terms) if terms[1:] else terms[0]


def _times(first: Node, second: Node) -> Node:
    return second if first == number(1) else call("multiply", first, second)


@dataclass
class Abstraction:
    """Called on a side of a step, returns it as a claim's formula. Both sides share one."""

    directives: Directives
    definitions: Sequence[Definition] = ()
    varying: frozenset[str] = frozenset()
    """The symbols that differ from one term of an unknown mean or sum to the next."""
    terms: int = 3
    """How many generic terms stand for an unknown mean, sum or integral."""
    is_termwise: bool = False
    """Whether sums and integrals that could be evaluated are taken term by term too."""
    base: str = "e"
    r"""That of a plain \log."""
    fixed: frozenset[str] = frozenset()
    """The symbols that no operator moves, whatever their definitions, as z "at fixed z"."""
    unit: str = ""
    """The letter that is the imaginary unit, if any is."""
    variables: dict[Hashable, Variable] = field(default_factory=dict)
    conditions: list[Node] = field(default_factory=list)
    """The assumptions that the result needs, such as that an index lies in its range."""
    met: list[Node] = field(default_factory=list)
    """The terms that no definition was used for."""
    placed: list[tuple[Node, frozenset[Node], bool]] = field(default_factory=list)
    """Each term, the symbols that operators and definitions around it move, and whether it follows them."""
    spellings: dict[Node, list[str]] = field(default_factory=dict)
    """Each unknown term as written, with the texts that it stood for."""
    beside_random: list[Node] = field(default_factory=list)
    """The paper's symbols within means that the judge takes, and so holds constant."""
    used: list[Definition] = field(default_factory=list)
    whole: frozenset[Name] = frozenset()
    """The variables in the limits of a sum, which must be integers."""
    ends: list[Node] = field(default_factory=list)
    """The ends of its sums and products, but for those that hold another's variable."""
    has_operators: bool = False
    has_products: bool = False
    """Whether a product became generic powers, which have values only for positive factors."""
    is_guarded: bool = False
    """Whether a definition was put in that has no value beyond a stated range."""
    _labels: dict[Node, Node] = field(default_factory=dict)
    """For each variable made from a letter in an index, that letter."""
    _work: int = 0

    @cached_property
    def _random(self) -> set[str]:
        """The names over which the judge itself takes a mean."""
        model = self.directives.model
        curves = {word for word in words_of(model) if model and word not in model.observables}
        return {
            *read_definitions(self.directives.random, {}),
            *curves,
            *([model.variable] if model else []),
        }

    @cached_property
    def _known(self) -> set[str]:
        model = self.directives.model
        return {*CONSTANTS, *self._random, *words_of(model), *([model.control] if model else [])}

    def __call__(self, node: Node) -> Node:
        """For a condition, or another formula that must be real."""
        if not (found := self.side(node)).is_real:
            raise Undecided("a condition holds a complex number")
        return found.real

    def side(self, node: Node, variable: Node | None = None) -> Complex:
        """Given a variable, its derivative in that, which removes any constant of integration."""
        if variable is None:
            return parts(self._of(node, _Place()))
        try:
            return parts(
                self._derivative(node, variable, number(1), _Place(), may_be_constant=True)
            )
        except _Depends:
            raise Undecided("an unknown term cannot be differentiated") from None

    def as_real(self, sides: Sequence[Complex]) -> tuple[Node, ...]:
        """Each a + ib becomes a + wb. They are equal for a generic w just if both their parts are."""
        if all(side.is_real for side in sides):
            return tuple(side.real for side in sides)
        weight = self._variable(UNIT, self.unit, "positive")
        return tuple(call("add", s.real, call("multiply", weight, s.imaginary)) for s in sides)

    @property
    def imaginary_weight(self) -> Name | None:
        """The w of `as_real`, if the sides are complex."""
        return found.name if (found := self.variables.get(UNIT)) else None

    def _variable(self, key: Hashable, shown: str, kind: Kind, stem: str = "") -> Name:
        name = Name(f"v_{len(self.variables)}")
        return self.variables.setdefault(key, Variable(name, shown, kind, stem)).name

    def _of(self, node: Node, place: _Place) -> Node:
        self._work += 1
        if self._work > _MOST_NODES:
            raise Undecided("it is too large once its definitions are put in")
        if isinstance(node, Number):
            return node
        if node in place.values:
            return place.values[node]
        if twins := {name for variable, name in place.slopes if may_coincide(variable, node)}:
            raise _Depends(twins)
        if place.expanding and any(may_coincide(variable, node) for variable in place.indexed):
            raise Undecided("a definition may hold a bound variable under another index")
        if node == Name(self.unit):
            return UNIT
        if is_term(node) and (found := self._defined(node, place)):
            return found
        if (name := name_of(node)) in self._known and not any(
            i in place.values for i in children(node)
        ):
            return Name(str(name))
        if isinstance(node, Name) or symbol_of(node):
            return self._symbol(node, place)
        assert isinstance(node, Call)
        try:
            return self._operation(node, place)
        except _Depends as failure:
            if any(int(name.name[2:]) <= place.depth for name in failure.bound_names):
                raise
            return self._opaque(node, place)

    def _defined(self, node: Node, place: _Place) -> Node | None:
        """The node expanded by the first definition that matches it, or None."""
        symbol = symbol_of(node)
        is_of_model = name_of(node) in self._known or bool(
            symbol and self._function(symbol, 1) == "density"
        )
        for definition in (
            *self.directives.definitions,
            *(() if is_of_model else self.definitions),
        ):
            found = definition.match(node)
            if found is not None and definition not in place.expanding:
                values = {
                    parameter: self._argument(node, each, place)
                    for parameter, each in found.items()
                }
                self.used += [definition] * (definition not in self.used)
                follows = definition.name not in self.fixed
                self.placed.append((node, self._moving(node, place), follows))
                outer = place.reindexed(found) if follows else {}
                inner = replace(
                    place, values={**outer, **values}, expanding=(*place.expanding, definition)
                )
                # The range of x in q = 1 − x only matters under an operator that moves x.
                ranges = [r for r in definition.ranges if not r.free.isdisjoint(inner.values)]
                self.is_guarded |= bool(ranges)
                return self._of(guarded(definition.formula, ranges), inner)
        if not is_of_model:
            self.met.append(node)
            self.placed.append((node, self._moving(node, place), False))
        return None

    def _moving(self, term: Node, place: _Place) -> frozenset[Node]:
        drawn = self.varying if place.draws and self.varying.isdisjoint(stems(term)) else ()
        return frozenset([*place.values, *map(Name, drawn)])

    def _argument(self, node: Node, given: Node, place: _Place) -> Node:
        """The value for a definition's parameter. A letter in an index is not expanded."""
        symbol = symbol_of(node)
        is_label = symbol and isinstance(given, Name) and given in children(node)[: symbol.indices]
        return self._filled(given, place) if is_label else self._of(given, place)

    def _filled(self, node: Node, place: _Place) -> Node:
        """The node with its variables renamed and bound ones put in, but no definition expanded."""
        if node in place.values:
            return place.values[node]
        if isinstance(node, Name) and node.name not in CONSTANTS:
            variable = self._variable(
                (node.name, (), ()), source(node) or node.name, "number", node.name
            )
            self._labels[variable] = node
            return variable
        if not isinstance(node, Call):
            return node
        is_binder = node.head in heads.BINDERS and node.head != "diff"
        inner = (
            place.bound(node.args[1], Name(f"bound {len(place.values)}")) if is_binder else place
        )
        return Call(
            node.head,
            tuple(self._filled(arg, inner if k < 2 else place) for k, arg in enumerate(node.args)),
        )

    def _unknown(
        self, head: Hashable, args: Sequence[Node], node: Node, place: _Place, kind: Kind
    ) -> Name:
        """The variable for an unknown term. Equal terms share one, within one term of a mean."""
        if bound_names := _bound_in(*args):
            raise _Depends(bound_names)
        own = [symbol.stem] if (symbol := symbol_of(node)) else stems(node)
        draws = place.draws if not self.varying.isdisjoint(own) else ()
        shown = self._shown(node, place)
        self.spellings.setdefault(node, []).append(shown)
        return self._variable((head, tuple(args), draws), shown, kind, next(stems(node), ""))

    def _shown(self, node: Node, place: _Place) -> str:
        """Its text, with the indices that it has here: E_j for the E_i of a definition."""
        text, symbol = " ".join(source(node).split()) or str(name_of(node)), symbol_of(node)
        if not (symbol and place.expanding) or symbol.above or symbol.is_applied:
            return text
        letters = {v.name: Name(v.shown) for v in self.variables.values() if v.kind == "number"}
        indices = [self._filled(index, place) for index in children(node)]
        if node.free.isdisjoint(place.values) or any(
            i.free - {*letters, Name("e")} for i in indices
        ):
            return text
        below = ",".join(to_text(substituted(index, letters)) for index in indices)
        return text.partition("_")[0] + (f"_{{{below}}}" if below[1:] else f"_{below}")

    def _opaque(self, node: Call, place: _Place, kind: Kind = "opaque") -> Name:
        return self._unknown("whole", [self._filled(node, place)], node, place, kind)

    def _symbol(self, node: Node, place: _Place) -> Node:
        symbol, args = symbol_of(node) or Symbol(str(name_of(node))), children(node)
        indices = [self._filled(index, place) for index in args[: symbol.indices]]
        if not symbol.is_applied:
            kind: Kind = "vector" if "_bf" in symbol.stem and not indices else "number"
            labels = tuple(self._labels.get(index, index) for index in indices)
            is_constant = all(
                i in self._labels or isinstance(i, Number) or i == _INFINITY for i in indices
            )
            name = heads.plain_name(Call(symbol, labels))
            return self._unknown(
                name if is_constant else symbol, () if is_constant else indices, node, place, kind
            )
        given = [self._of(arg, place) for arg in args[symbol.indices :]]
        if head := self._function(symbol, len(given)):
            return Call(head, tuple(given))
        return self._applied(symbol, indices, given, 0, node, place)

    def _function(self, symbol: Symbol, count: int) -> str | None:
        known = {
            **heads.ORDERS,
            "Gamma": "gamma",
            **({"p": "density"} if self.directives.noise else {}),
            **{part: part for part in PARTS if self.unit},
        }
        if symbol.indices or symbol.stem in ("beta", "Phi"):
            return None
        is_special = count in CLAIM_FUNCTIONS.get(symbol.stem, ())
        return symbol.stem if is_special else known.get(symbol.stem) if count == 1 else None

    def _applied(
        self,
        symbol: Symbol,
        indices: list[Node],
        given: list[Node],
        order: int,
        node: Node,
        place: _Place,
    ) -> Node:
        """The `order`-th derivative of an unknown function f at `given`, as a variable.

        Under a derivative at a, f(u) is its Taylor polynomial Σ f⁽ᵏ⁾(a) (u − a)ᵏ/k!.
        """
        bound_names = sorted(_bound_in(*given), key=lambda name: int(name.name[2:]))
        if len(given) > 1 or not bound_names or bound_names[-1] not in place.jets:
            return self._unknown((symbol, order), [*indices, *given], node, place, "opaque")
        point, highest = place.jets[bound_names[-1]]
        there = substituted(given[0], {bound_names[-1]: point})
        terms = []
        for k in range(highest + 1):
            slope = self._applied(symbol, indices, [there], order + k, node, place)
            step = quotient(call("power", difference(given[0], there), k), factorial(k))
            terms.append(call("multiply", slope, step) if k else slope)
        return _total(terms)

    def _operation(self, node: Call, place: _Place) -> Node:
        head, args = node.head, node.args
        if isinstance(head, Over):
            return self._over(head, node, place)
        if isinstance(head, Unread) or head == heads.DIFFERENTIAL:
            return self._opaque(node, place)
        match head:
            case heads.PLUS_OR_MINUS:
                return call(
                    "power", call("negate", 1), self._variable(head, heads.PLUS_OR_MINUS, "count")
                )
            case "det" | "tr" | "transpose" if not any(
                has_head(part, "list") for part in walk(node)
            ):
                return self._opaque(node, place, "vector" if head == "transpose" else "opaque")
            case "log" if self.base != "e" and is_plain_log(node):
                return quotient(call("log", self._of(args[0], place)), call("log", int(self.base)))
            case "E" | "Var" | "P":
                return self._mean(node, place)
            case "prime":
                return self._primed(node, place)
            case "diff":
                return self._derivative(
                    args[0], args[1], self._of(args[2], place) if args[2:] else number(1), place
                )
            case "at" if args[1] in walk(args[0]) or self.directives.model:
                return self._of(args[0], place.bound(args[1], self._of(args[2], place)))
            case "at":
                return self._opaque(node, place)
            case heads.ANTIDERIVATIVE:
                return self._antiderivative(node, place)
            case _ if head in heads.BINDERS:
                return self._binder(node, place)
        return Call(head, tuple(self._of(arg, place) for arg in args))

    def _binder(self, node: Call, place: _Place) -> Node:
        """Keep a binder, or make generic terms of a sum, product or integral of unknowns."""
        body, variable, *ends = node.args
        is_linear = node.head in ("sum", "integral", "product")
        values = [self._of(end, place) for end in ends]
        self.ends += (v for v in values if node.head in ("sum", "product") and not _bound_in(v))
        if not (is_linear and self.is_termwise):
            name, inner = place.fresh(variable)
            try:
                found = self._of(body, inner)
                if name not in found.free and not is_linear:
                    raise _Depends({name})
                return call(node.head, found, name, *values)
            except _Depends as failure:
                if not is_linear or name not in failure.bound_names:
                    raise
        if bound_names := _bound_in(*values):
            raise _Depends(bound_names)
        start, stop = map(self._end, values)
        is_integral = node.head == "integral"
        key = is_integral, start, stop
        self.whole |= frozenset() if is_integral else start.free | stop.free
        points = [
            self._point(key, k, source(variable), start, stop, is_integral)
            for k in range(self.terms)
        ]
        is_finite = _INFINITY not in (*walk(start), *walk(stop))
        length = difference(stop, start) if is_integral else call("add", difference(stop, start), 1)
        places = [place.bound(variable, point) for point in points]
        return self._weighted(
            key, body, places, length if is_finite else None, is_product=node.head == "product"
        )

    def _end(self, value: Node) -> Node:
        """An end of a range. One such as ∞/a becomes ±∞, on the assumption that a > 0."""
        if _INFINITY not in walk(value):
            return value
        names = {name: number(1) for name in value.free if name.name not in CONSTANTS}
        self.conditions += (
            call("relations", name, Call(">"), 0) for name in _factors_of_infinity(value)
        )
        try:
            side = Evaluator(64)(Scope().resolved(substituted(value, names))).infinity
        except (InputError, NoValue, Undecided):
            side = 0
        return value if not side else _INFINITY if side > 0 else call("negate", _INFINITY)

    def _point(
        self, key: Hashable, term: int, shown: str, start: Node, stop: Node, is_real: bool
    ) -> Node:
        """A generic point of the range from start to stop, in terms of a new variable."""
        has_start, has_stop = (_INFINITY not in walk(end) for end in (start, stop))
        kinds: tuple[Kind, ...] = ("real", "positive", "unit")
        kind = (
            kinds[has_start + has_stop] if is_real else "count" if has_start or has_stop else "real"
        )
        offset = self._variable((key, "point", term), f"the place of {shown} in its range", kind)
        if has_start and has_stop and is_real:
            return call("add", start, call("multiply", difference(stop, start), offset))
        if not has_start:
            return difference(stop, offset) if has_stop else offset
        point = offset if start == number(0) else call("add", start, offset)
        if (
            has_stop
            and (condition := call("relations", point, Call("≤"), stop)) not in self.conditions
        ):
            self.conditions.append(condition)
        return point

    def _weighted(
        self,
        key: Hashable,
        body: Node,
        places: Sequence[_Place],
        total: Node | None,
        *,
        is_product: bool = False,
    ) -> Node:
        """Σ wₖ·body(placeₖ), or Π body(placeₖ)^wₖ, for generic wₖ > 0 with sum `total` if given."""
        self.has_operators = True
        one: Node = number(1)
        values = [self._of(body, place) for place in places]
        if total is not None and not values[1:]:
            weights = [total]
        else:
            weights = [
                self._variable((key, "weight", k), "a weight", "positive")
                for k in range(len(values))
            ]
            if total is not None:
                weights = [_times(total, quotient(weight, _total(weights))) for weight in weights]
        if is_product:
            self.has_products = True
            return reduce(_times, map(partial(call, "power"), values, weights), one)
        return _total(list(map(_times, weights, values)))

    def _drawn(self, key: Hashable, place: _Place) -> Iterator[_Place]:
        """A place for each generic term of the mean `key`.

        Within a mean of the same key the draw replaces the outer one; within any other it depends
        on it.
        """
        outer = tuple(draw for draw in place.draws if draw[0] != key)
        return (replace(place, draws=(*outer, (key, k))) for k in range(self.terms))

    def _mean(self, node: Call, place: _Place) -> Node:
        if self._random:
            known = len(self.met)
            args = [self._of(arg, place) for arg in node.args]
            if any(name.name in self._random for arg in args for name in arg.free):
                self.beside_random += (t for t in self.met[known:] if name_of(t))
                return Call(node.head, tuple(args))
            del self.met[known:]
        if node.head == "P":
            return self._opaque(node, place)
        (body,) = node.args
        if node.head == "Var":
            square, mean = (
                Call("E", (each,), node.span) for each in (call("power", body, 2), body)
            )
            return self._of(difference(square, call("power", mean, 2)), place)
        # ⟨…⟩ within E[…] is a thermal mean within one over the disorder.
        key = "thermal mean" if _ANGLE_BRACKET.match(source(node)) else "mean"
        return self._weighted(key, body, list(self._drawn(key, place)), number(1))

    def _over(self, head: Over, node: Call, place: _Place) -> Node:
        body, *names = node.args
        operation = head.operation.split()[0]
        if operation not in ("mean", "sum", "product", "integral"):
            return self._opaque(node, place)
        variables = [
            name
            for name in names[: head.variables]
            if name not in place.values or head.variables == 1
        ]
        fixed = [
            place.values[name] for name in names if name in place.values and name not in variables
        ]
        if bound_names := _bound_in(*fixed):
            raise _Depends(bound_names)
        key = head.operation.replace("product", "sum"), head.range, *fixed
        is_named = variables and all(variable in walk(body) for variable in variables)
        places = [place] * self.terms if is_named else list(self._drawn(key, place))
        for index, variable in enumerate(variables if is_named else ()):
            places = [
                each.bound(
                    variable,
                    self._variable(
                        (key, index, k), source(variable), "number", next(stems(variable), "")
                    ),
                )
                for k, each in enumerate(places)
            ]
        total = number(1) if operation == "mean" else None
        return self._weighted(key, body, places, total, is_product=operation == "product")

    def _antiderivative(self, node: Call, place: _Place) -> Node:
        body, variable = node.args
        value = place.values.get(variable)
        if isinstance(value, Name) and value in place.jets and place.jets[value][1] == 1:
            point = place.jets[value][0]
            return call(
                "multiply", self._of(body, place.bound(variable, point)), difference(value, point)
            )
        key = node.head, variable
        points = (self._variable((key, k), source(variable), "number") for k in range(self.terms))
        return self._weighted(key, body, [place.bound(variable, point) for point in points], None)

    def _derivative(
        self,
        body: Node,
        variable: Node,
        order: Node,
        place: _Place,
        *,
        may_be_constant: bool = False,
    ) -> Node:
        point = place.values.get(variable) or self._free(variable, place)
        name, inner = place.fresh(variable)
        inner = replace(inner, slopes=(*place.slopes, (variable, name)))
        if isinstance(order, Number) and order.value in range(_HIGHEST_JET + 1):
            inner = replace(inner, jets={**place.jets, name: (point, int(order.value))})
        if name_of(variable) in self._known and point == Name(str(name_of(variable))):
            return call("diff", self._of(body, place), point, order)
        found = self._of(body, inner)
        if name not in found.free and not may_be_constant:
            raise _Depends({name})
        return call("at", call("diff", found, name, order), name, point)

    def _free(self, variable: Node, place: _Place) -> Node:
        """The variable itself, ignoring any definition that gives it a value."""
        name = str(name_of(variable))
        return Name(name) if name in self._known else self._symbol(variable, place)

    def _primed(self, node: Call, place: _Place) -> Node:
        inner, order = node.args
        assert isinstance(inner, Call)
        assert isinstance(order, Number)
        hole = Name("argument")
        if len(inner.args) - getattr(inner.head, "indices", 0) != 1:
            return self._opaque(node, place)
        general = replace(inner, args=(*inner.args[:-1], hole))
        symbol, point = symbol_of(inner), self._of(inner.args[-1], place)
        is_defined = any(
            d.match(general) is not None for d in (*self.directives.definitions, *self.definitions)
        )
        if not symbol or is_defined or self._function(symbol, 1):
            return self._derivative(
                general, hole, order, place.bound(hole, point), may_be_constant=True
            )
        self.met.append(general)
        indices = [self._filled(index, place) for index in inner.args[:-1]]
        return self._applied(symbol, indices, [point], int(order.value), node, place)
