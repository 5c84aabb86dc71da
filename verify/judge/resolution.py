"""Give each name in a typed formula its meaning: a binder's variable, a value, a constant of the model.

Afterwards a constant shows all that it depends on. V is a call on the law's parameters and θ, so a
binder of θ or of a parameter reaches it as it reaches anything else.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import pairwise

from verify.errors import InputError, TwoReadings
from verify.formulas.parser import blaming
from verify.judge import asymptotics, independent, matrices, piecewise
from verify.judge.model import Laws, Model, Observable
from verify.judge.relation import Relation
from verify.special import SPECIAL
from verify.syntax import rules
from verify.syntax.ambiguity import error_at, source
from verify.syntax.names import CONSTANTS, FUNCTIONS
from verify.syntax.printer import is_row
from verify.syntax.reader import Approach, Chain, Reader
from verify.syntax.tree import (
    Binder,
    Call,
    Defined,
    Name,
    Node,
    Number,
    call,
    children,
    difference,
    has_head,
    number,
    substituted,
    walk,
)

EXTREMA = ("minimum", "maximum", "argmin", "argmax")
ROOT = "only root"
"""The head of root(f, x, a, b). It is not "root", which in the normal form is a radical."""

OPERATORS = {
    **dict.fromkeys(("sum", "product", "integral", "root", *EXTREMA), (4,)),
    "P": tuple(range(1, 9)),
    "cases": tuple(range(2, 18)),
    **dict.fromkeys(("at", "coefficient", "limit"), (3,)),
    **dict.fromkeys(("E", "Var"), (1,)),
    "diff": (2, 3),
}
_ARROW = re.compile(r"->|→|\\(?:to(?![a-z])|\w*arrow)")
_COORDINATES = (*"abctuvwxyz", "theta", "omega", "mu", "sigma", "beta", "lambda", "phi")
"""Names that, as the third argument of diff, may be a second variable and not an order."""
_HIGHEST_RATIO = 4
_CURVES = {"p": (0, True)} | {
    f"{letter}_{order}": (order, letter == "p")
    for letter in "pP"
    for order in range(1, _HIGHEST_RATIO + 1)
}
"""The order of each name of the density, and whether it is a derivative rather than a ratio."""
_TEMPLATE_DEPTH = -1000
"""The depth of names in a model's own formulas, far from that of any name in a claim."""


def _half_unit(*sides: Node) -> Fraction:
    """The tolerance of ≈: half a unit in the last digit typed."""
    signless = (children(side)[0] if has_head(side, "negate") else side for side in sides)
    typed = (source(n).replace("−", "-") for n in signless if isinstance(n, Number))
    exponents = [int(Decimal(text).as_tuple().exponent) for text in typed if text.isascii()]
    if not exponents:
        raise InputError("≈ needs a rounded decimal on one side")
    return Fraction(10) ** max(exponents) / 2


def counting_places(node: Node) -> list[Node]:
    """The subformulas that must be integers: ends of sums, orders of derivatives, and sizes."""
    places: list[Node] = []
    for part in walk(node):
        if isinstance(part, Binder):
            skipped = {"sum": 0, "product": 0, "diff": 1, "coefficient": 1}.get(part.head)
            places += part.args[skipped:] if skipped is not None else ()
        elif isinstance(part, Call) and isinstance(part.head, Observable):
            own = zip(part.head.parameters[::-1], part.args[::-1], strict=False)
            places += [arg for name, arg in own if name in part.head.sizes]
        elif has_head(part, "stirling2", "bell", "bernoulli", "polygamma"):
            places += children(part)[: 1 if has_head(part, "polygamma") else None]
    return places


def counted(node: Node) -> set[Name]:
    """The variables in the `counting_places`. They are taken to be integers."""
    return {name for place in counting_places(node) for name in _outside_observables(place)}


def _outside_observables(node: Node) -> frozenset[Name]:
    if isinstance(node, Call) and isinstance(node.head, str) and node.head not in ("floor", "sign"):
        return frozenset().union(*map(_outside_observables, node.args))
    return node.free if isinstance(node, Name) else frozenset()


def words_of(model: Model | None) -> set[str]:
    """The names that the model reserves."""
    if model is None:
        return set()
    constants = {name for name, o in model.observables.items() if not o.parameters}
    return {*constants, *(_CURVES if model.has_density else ())}


def reader(
    text: str,
    model: Model | None,
    values: Collection[str] = (),
    own: Mapping[str, int] | None = None,
) -> Reader:
    """A parser for a claim. A name that the user defined hides a special function of that name."""
    functions = rules.CLAIM_FUNCTIONS | matrices.FUNCTIONS | OPERATORS
    functions |= asymptotics.FUNCTIONS if _ARROW.search(text) else {}
    functions = FUNCTIONS | {
        n: counts for n, counts in functions.items() if n not in values or n == "E"
    }
    if model:
        functions |= {n: (len(o.parameters),) for n, o in model.observables.items() if o.parameters}
        functions |= {"density": (1,)} if model.has_density else {}
    words = words_of(model)
    return Reader(
        text, values, functions, words | rules.CLAIM_CONSTANTS, words & {*_CURVES}, own=own or {}
    )


@dataclass(frozen=True)
class Function:
    parameters: tuple[str, ...]
    body: Node
    """As typed."""


@dataclass(frozen=True)
class Scope:
    model: Model | None = None
    law: Laws | Node | None = None
    diagonal: Laws | Node | None = None
    settings: Mapping[str, Node] = field(default_factory=dict)
    """The defined names, with their formulas as typed. Each is expanded wherever it is used."""
    integers: Collection[str] = ()
    declared: Collection[str] = ()
    """Names that the claim says something about, so that they are meant as real variables."""
    has_control: bool = False
    """Whether the claim speaks of θ or ω."""
    ties: Collection[frozenset[str]] = ()
    """The groups of variables that equalities among the assumptions connect."""
    functions: Mapping[str, Function] = field(default_factory=dict)
    random: Mapping[str, Laws] = field(default_factory=dict)
    """The independent random variables."""
    bound: Mapping[str, Node] = field(default_factory=dict)
    depth: int = 0
    expanding: tuple[str, ...] = ()

    def relations(self, chain: Chain) -> list[Relation]:
        if chain.approach:
            return list(self._asymptotic(chain, chain.approach))
        if sign := next((sign for sign in chain.signs if sign in asymptotics.SIGNS), None):
            raise InputError(f"{sign} needs a limit: end the claim with, say, as n -> inf")
        pairs = zip(pairwise(chain.sides), chain.signs, strict=True)
        return [relation for (a, b), sign in pairs for relation in self._entrywise(a, sign, b)]

    def _entrywise(self, first: Node, sign: str, second: Node) -> Iterator[Relation]:
        left, right = self._any(first), self._any(second)
        if asymptotics.has_order(left) or asymptotics.has_order(right):
            raise InputError("O(…) and o(…) need a limit: end the claim with, say, as n -> inf")
        if not (matrices.is_matrix(left) or matrices.is_matrix(right)):
            yield Relation(
                left, sign, right, _half_unit(first, second) if sign == "≈" else Fraction(0)
            )
            return
        self._check_no_matrix_is_missing(second, (left, right))
        if sign != "=" or matrices.shape(left) != matrices.shape(right):
            raise error_at(second, "a matrix can only be equal to another of its shape")
        for i, rows in enumerate(
            zip(matrices.rows_of(left), matrices.rows_of(right), strict=True), 1
        ):
            for j, (a, b) in enumerate(zip(*rows, strict=True), 1):
                yield Relation(a, sign, b, labels=(f"left entry {i},{j}", f"right entry {i},{j}"))

    def _asymptotic(self, chain: Chain, approach: Approach) -> Iterator[Relation]:
        name = self._checked_variable(approach.variable, "limit")
        variable, inner = self._binding(name)
        point, sides = self.resolved(approach.point), list(map(inner.resolved, chain.sides))
        whole = call("add", *sides)
        if Name(name) in point.free or name in self.settings or variable not in whole.free:
            raise error_at(
                approach.variable, f"{name} must vary in the claim, and its limit must not hold it"
            )
        self._check_independent(approach.variable, name, whole)
        is_whole = name in self.integers or variable in counted(whole)
        tendency = asymptotics.Tendency(variable, point, approach.side, is_whole)
        for (left, right), sign in zip(pairwise(sides), chain.signs, strict=True):
            yield from tendency.relations(left, sign, right)

    def resolved(self, node: Node) -> Node:
        """The tree with its names resolved. It must be a scalar, not a matrix."""
        if matrices.is_matrix(found := self._any(node)):
            raise error_at(node, "a number is needed here, not a matrix")
        return found

    def _any(self, node: Node) -> Node:
        if isinstance(node, Number):
            return Number(node.value)
        if isinstance(node, Name):
            return self.name(node.name, node)
        assert isinstance(node, Call)
        if node.head in OPERATORS:
            return self._operator(node)
        if node.head in ("pair", "relations"):
            message = (
                "a list of weights belongs in a law"
                if node.head == "pair"
                else "a relation belongs in P(…) or cases(…)"
            )
            raise error_at(node, message)
        if node.head == "prime":
            return self._primed(node)
        args = tuple(map(self._any, node.args))
        if node.head in ("exp", "power"):
            self._check_real_exponent(node.args[-1])
        return self._applied(node, args)

    def _applied(self, node: Call, args: tuple[Node, ...]) -> Node:
        if isinstance(node.head, Defined):
            function = self.functions[node.head.name]
            bound = {**self.bound, **dict(zip(function.parameters, args, strict=True))}
            return replace(self._expanding(node.head.name), bound=bound)._any(function.body)
        head = rules.SAME_AS.get(str(node.head), str(node.head))
        if head == "group":
            return args[0]
        if head in matrices.FUNCTIONS or any(map(matrices.is_matrix, args)):
            self._check_no_matrix_is_missing(node, args)
        with blaming(node):
            if head == "list":
                is_stacked = all(map(is_row, node.args)) and all(
                    matrices.shape(a)[0] == 1 for a in args
                )
                return matrices.matrix(
                    [matrices.rows_of(a)[0] for a in args] if is_stacked else [args]
                )
            if head in matrices.FUNCTIONS or any(map(matrices.is_matrix, args)):
                return matrices.applied(head, args)
        if head == "density":
            return call("density", self.law_call(), *args)
        if self.model and head in self.model.observables:
            return self.observed(self.model.observables[head], *args)
        row = SPECIAL.get(head)
        return rules.applied(row.means, row, args) if row and row.means else Call(head, args)

    def _primed(self, node: Call) -> Node:
        plain, order = node.args
        assert isinstance(plain, Call)
        if plain.head in OPERATORS or (len(plain.args) > 1 and plain.head not in SPECIAL):
            raise error_at(node, "a prime is for a function of one variable; write diff(…)")
        *fixed, point = map(self.resolved, plain.args)
        own = (
            self.functions[plain.head.name].parameters[0]
            if isinstance(plain.head, Defined)
            else "t"
        )
        variable, inner = Name(own, self.depth + 1), replace(self, depth=self.depth + 1)
        if matrices.is_matrix(body := inner._applied(plain, (*fixed, variable))):
            raise error_at(node, "a number is needed here, not a matrix")
        return Binder("diff", variable, body, (point, self.resolved(order)))

    def _expanding(self, name: str) -> "Scope":
        if name in self.expanding:
            raise InputError(f"the value of {name} depends on itself")
        return replace(self, expanding=(*self.expanding, name))

    def name(self, name: str, typed: Name | None = None) -> Node:
        if name in self.bound:
            return self.bound[name]
        if name in self.settings:
            return self._expanding(name)._any(self.settings[name])
        if name in self.random:
            message = f"{name} is random, so it belongs within E[…], Var[…] or P(…)"
            raise error_at(typed, message) if typed else InputError(message)
        if name in rules.CLAIM_CONSTANTS:
            return rules.formula(SPECIAL[name].means or "")
        if name in CONSTANTS:
            return Call(CONSTANTS[name])
        if self.model and name in self._words:
            if name in self.model.observables:
                return self.observed(self.model.observables[name])
            order, is_derivative = _CURVES[name]
            law, point = self.law_call(), self.name(self.model.variable)
            density, ratio = call("density", law, point), call("ratio", order, law, point)
            return (
                call("multiply", ratio, density)
                if order and is_derivative
                else ratio
                if order
                else density
            )
        if name == "E" and typed and name not in self.declared:
            raise error_at(
                typed,
                "E has two readings: a mean, which is written E[...], and Euler's number, which is e",
                TwoReadings,
            )
        return Name(name)

    @cached_property
    def _words(self) -> set[str]:
        return words_of(self.model)

    def law_call(self, *, is_diagonal: bool = False) -> Node:
        law = (is_diagonal and self.diagonal) or self.law
        assert law is not None
        return Call(law, tuple(map(self.name, law.parameters))) if isinstance(law, Laws) else law

    def observed(self, observable: Observable, *own: Node) -> Call:
        assert self.model is not None
        if observable.given_control and self.has_control:
            observable = observable.given_control
        diagonal = [self.law_call(is_diagonal=True)] if observable.takes_diagonal else []
        control = [self.name(self.model.control)] if observable.takes_control else []
        return Call(
            observable,
            (self.law_call(is_diagonal=observable.is_of_diagonal), *diagonal, *control, *own),
        )

    def _check_no_matrix_is_missing(self, node: Node, operands: Sequence[Node]) -> None:
        """Among matrices, a capital letter is seldom a number. N is a size."""
        names = {n.name for each in operands if not matrices.is_matrix(each) for n in each.free}
        for name in sorted(names - {*self.declared, "N"}):
            if re.fullmatch("[A-Z]", name):
                message = (
                    f"{name} has two readings: {'the identity' if name == 'I' else 'a'} matrix, and a "
                    "number. Define it with --let, or give its range with --assume"
                )
                raise error_at(node, message, TwoReadings)

    def _check_real_exponent(self, exponent: Node) -> None:
        binds = any(has_head(part, *OPERATORS) for part in walk(exponent))
        for part in () if binds else walk(exponent):
            if part == Name("i") and "i" not in (*self.bound, *self.settings, *self.declared):
                raise error_at(
                    part,
                    "i in an exponent has two readings: the imaginary unit, and a variable. Claims are "
                    "about real numbers, so write cos and sin, or declare i with --integer or --assume",
                    TwoReadings,
                )

    def _check_independent(self, node: Node, name: str, body: Node) -> None:
        """Refuse to vary a name that an assumed equality ties to another in the body.

        The equality does not say whether the other is held fixed or moves along.
        """
        free = {other.name for other in body.free if not other.depth}
        for tied in (tied for tied in self.ties if name in tied and tied & free):
            raise error_at(
                node,
                f"{min(tied & free)} has two readings where {name} varies: it is held fixed, or it "
                f"follows {name} as an assumption says. For the second, define it with --let",
                TwoReadings,
            )

    def _check_subscripts(self, body: Node, index: str) -> None:
        """A name such as x_k is one symbol, which does not move with k."""
        for name in (part for part in walk(body) if isinstance(part, Name)):
            stem, _, subscript = name.name.partition("_")
            moves = subscript == index or (index in subscript and {*subscript} <= {*"ijkl"})
            if moves and name.name not in (*self.settings, *self._words, *self.bound):
                raise error_at(
                    name,
                    f"{name.name} has two readings: a sequence, and one number. For the first, "
                    f"define {stem}({index}) with --let",
                    TwoReadings,
                )

    def _check_order(self, node: Call, orders: Sequence[Node], body: Node) -> None:
        """In SymPy, diff(f, x, y) is a mixed derivative."""
        for name in (n.name for n in body.free & {*orders} if not n.depth):
            if name in _COORDINATES and name not in self.integers:
                raise error_at(
                    node,
                    f"{name} has two readings: the order, and a second variable. Write "
                    f"diff(diff(…), {name}), or declare {name} with --integer",
                    TwoReadings,
                )

    def _binding(self, name: str) -> tuple[Name, "Scope"]:
        variable = Name(name, self.depth + 1)
        return variable, replace(self, bound={**self.bound, name: variable}, depth=self.depth + 1)

    def _checked_variable(self, typed: Node, head: str) -> str:
        if not isinstance(typed, Name) or typed.name in CONSTANTS:
            raise error_at(
                typed, "the second argument must be the variable, as in sum(k^2, k, 1, n)"
            )
        if typed.name in self._words and head in ("diff", "coefficient", "at"):
            raise error_at(typed, f"{typed.name} is a constant of the model, not a variable")
        if typed.name in self.random and typed.name not in self.bound:
            raise error_at(typed, f"{typed.name} is random; use another name for this variable")
        return typed.name

    def _event(self, node: Node) -> Iterator[Node]:
        if not has_head(node, "relations"):
            raise error_at(node, "a relation is needed here, as in P(z > 1) or cases(x, x > 0, 0)")
        chain = Chain.of(node)
        sides = pairwise(map(self.resolved, chain.sides))
        yield from (
            independent.indicator(a, sign, b)
            for (a, b), sign in zip(sides, chain.signs, strict=True)
        )

    def _average(self, node: Call) -> Node:
        """E, Var or P, as nested means over the random variables in it, the model's outermost."""
        laws = {self.model.variable: self.law_call()} if self.model else {}
        laws |= {
            n: Call(each, tuple(map(self.name, each.parameters))) for n, each in self.random.items()
        }
        if not laws:
            raise error_at(
                node, "a mean needs a law: give a field, a noise, or let z ~ normal(0, 1)"
            )
        inner = reduce(lambda scope, name: scope._binding(name)[1], laws, self)
        if node.head == "P":
            body = independent.all_of([each for event in node.args for each in inner._event(event)])
        else:
            body = inner.resolved(node.args[0])
        used = [name for name in laws if inner.bound[name] in body.free]
        for name in laws:
            self._check_independent(node, name, body)
        if self.model and not used and (others := {*map(Name, "xXhH")} & body.free):
            other = min(name.name for name in others)
            message = f"{other} is a constant here: this mean is written in {self.model.variable}"
            raise error_at(node, message, TwoReadings)

        def mean(formula: Node) -> Node:
            for name in reversed(used or [next(iter(laws))]):
                variable = inner.bound[name]
                assert isinstance(variable, Name)
                formula = Binder("mean", variable, formula, (laws[name],))
            return formula

        if node.head == "Var":
            return difference(mean(call("power", body, 2)), call("power", mean(body), 2))
        return mean(body)

    def _operator(self, node: Call) -> Node:
        head = str(node.head)
        if head in ("E", "Var", "P"):
            return self._average(node)
        if head == "cases":
            values, conditions = node.args[::2], node.args[1::2]
            events = [independent.all_of(list(self._event(each))) for each in conditions]
            return piecewise.cases(list(map(self.resolved, values)), events, self.depth + 1)
        typed_body, typed, *typed_args = node.args
        self._checked_variable(typed, head)
        assert isinstance(typed, Name)
        if head in ("sum", "product", "limit"):
            self._check_subscripts(typed_body, typed.name)
        variable, inner = self._binding(typed.name)
        body, args = inner.resolved(typed_body), tuple(map(self.resolved, typed_args))
        self._check_independent(node, typed.name, body)
        match head:
            case "at":
                return substituted(body, {variable: args[0]})
            case "diff":
                self._check_order(node, args, body)
                args = (self.name(typed.name), *(args or [number(1)]))
            case "root":
                head = ROOT
            case "coefficient":
                args = (number(0), *args)
            case "limit":
                if any(part == Name(typed.name) for part in walk(typed_args[0])):
                    raise error_at(node, "the point of a limit cannot hold its variable")
                if typed.name in self.integers or variable in counted(body):
                    head = "sequence limit"
        return Binder(head, variable, body, args)


@cache
def _template(
    model: Model, text: str, names: tuple[str, ...], is_relation: bool
) -> Sequence[Node | Relation]:
    holes = {
        name: Name(name, _TEMPLATE_DEPTH) for name in ("law", "diagonal", model.control, *names)
    }
    scope = Scope(model, holes["law"], holes["diagonal"], bound=holes, depth=_TEMPLATE_DEPTH)
    read = reader(text, model, names)
    return scope.relations(read.chain()) if is_relation else [scope.resolved(read.formula())]


@dataclass(frozen=True)
class Arguments:
    """The arguments of an observable's call, by name, to fill in the model's own formulas."""

    model: Model
    law: Node
    diagonal: Node | None = None
    control: Node | None = None
    own: Mapping[str, Node] = field(default_factory=dict)

    @classmethod
    def of(cls, node: Call) -> "Arguments":
        assert isinstance(node.head, Observable)
        law, *rest = node.args
        diagonal = rest.pop(0) if node.head.takes_diagonal else None
        control = rest.pop(0) if node.head.takes_control else None
        own = dict(zip(node.head.parameters, rest, strict=True))
        return cls(laws_of(law).model, law, diagonal, control, own)

    @property
    def _values(self) -> dict[Name, Node]:
        values = {"law": self.law, "diagonal": self.diagonal or self.law, **self.own}
        values |= {self.model.control: self.control} if self.control else {}
        return {Name(name, _TEMPLATE_DEPTH): value for name, value in values.items()}

    def formula(self, text: str) -> Node:
        (node,) = _template(self.model, text, tuple(self.own), False)
        assert not isinstance(node, Relation)
        return substituted(node, self._values)

    def relation(self, text: str) -> Relation:
        (relation,) = _template(self.model, text, tuple(self.own), True)
        assert isinstance(relation, Relation)
        return relation.at(self._values)


def laws_of(law: Node) -> Laws:
    assert isinstance(law, Call)
    assert isinstance(law.head, Laws)
    return law.head
