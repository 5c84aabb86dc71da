"""Give each name in a typed formula its meaning: a binder's variable, a value, a constant of the model.

Afterwards a constant shows all that it depends on. V is a call on the law's parameters and θ, so a
binder of θ or of a parameter reaches it as it reaches anything else.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise

from verify.algebra.facts import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
)
from verify.errors import InputError, TwoReadings
from verify.judge.model import Laws, Model, Observable
from verify.syntax.ambiguity import error_at, source
from verify.syntax.names import CONSTANTS, FUNCTIONS
from verify.syntax.reader import Chain, Reader
from verify.syntax.tree import (
    Binder,
    Call,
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

SIGNS = {"=": NULL, "<": NEGATIVE, ">": POSITIVE, "≤": NONPOSITIVE, "≥": NONNEGATIVE, "≠": NONZERO}

_OPERATORS = {
    **dict.fromkeys(("sum", "product", "integral"), (4,)),
    **dict.fromkeys(("at", "coefficient", "limit"), (3,)),
    **dict.fromkeys(("E", "Var"), (1,)),
    "diff": (2, 3),
}
_SAME_AS = {"adjoin": "multiply", "power_of_function": "power"}
_HIGHEST_RATIO = 4
_CURVES = {"p": (0, True)} | {
    f"{letter}_{order}": (order, letter == "p")
    for letter in "pP"
    for order in range(1, _HIGHEST_RATIO + 1)
}
"""The order of each name of the density, and whether it is a derivative rather than a ratio."""
_TEMPLATE_DEPTH = -1000


@dataclass(frozen=True)
class Relation:
    left: Node
    sign: str
    right: Node
    rounding: Fraction = Fraction(0)
    """For ≈, half a unit in the last digit typed."""

    @property
    def compared(self) -> tuple[Node, Node, Signs]:
        """Two formulas, and the signs of their difference with which it holds."""
        if self.rounding:
            return (
                call("abs", difference(self.left, self.right)),
                Number(self.rounding),
                NONPOSITIVE,
            )
        return self.left, self.right, SIGNS[self.sign]

    @property
    def free(self) -> frozenset[Name]:
        return self.left.free | self.right.free

    def at(self, values: Mapping[Name, Node]) -> "Relation":
        return replace(
            self, left=substituted(self.left, values), right=substituted(self.right, values)
        )


def _half_unit(*sides: Node) -> Fraction:
    signless = (children(side)[0] if has_head(side, "negate") else side for side in sides)
    typed = (source(n).replace("−", "-") for n in signless if isinstance(n, Number))
    exponents = [int(Decimal(text).as_tuple().exponent) for text in typed if text.isascii()]
    if not exponents:
        raise InputError("≈ needs a rounded decimal on one side")
    return Fraction(10) ** max(exponents) / 2


def counting_places(node: Node) -> list[Node]:
    """What ends a sum, counts a derivative, or is a size."""
    places: list[Node] = []
    for part in walk(node):
        if isinstance(part, Binder):
            skipped = {"sum": 0, "product": 0, "diff": 1, "coefficient": 1}.get(part.head)
            places += part.args[skipped:] if skipped is not None else ()
        elif isinstance(part, Call) and isinstance(part.head, Observable):
            own = zip(part.head.parameters[::-1], part.args[::-1], strict=False)
            places += [arg for name, arg in own if name in part.head.sizes]
        elif has_head(part, "stirling2"):
            places += children(part)
    return places


def counted(node: Node) -> set[Name]:
    """The variables in those places. They are whole numbers."""
    return {name for place in counting_places(node) for name in _outside_observables(place)}


def _outside_observables(node: Node) -> frozenset[Name]:
    if isinstance(node, Call) and isinstance(node.head, str):
        return frozenset().union(*map(_outside_observables, node.args))
    return node.free if isinstance(node, Name) else frozenset()


def words_of(model: Model | None) -> set[str]:
    """The names that have a meaning in it."""
    if model is None:
        return set()
    constants = {name for name, o in model.observables.items() if not o.parameters}
    return {*constants, *(_CURVES if model.has_density else ())}


def reader(text: str, model: Model | None, values: Collection[str] = ()) -> Reader:
    functions = FUNCTIONS | _OPERATORS
    if model:
        functions |= {n: (len(o.parameters),) for n, o in model.observables.items() if o.parameters}
        functions |= {"density": (1,)} if model.has_density else {}
    words = words_of(model)
    return Reader(text, values, functions, words, words & {*_CURVES})


@dataclass(frozen=True)
class Scope:
    model: Model | None = None
    law: Laws | Node | None = None
    diagonal: Laws | Node | None = None
    settings: Mapping[str, Node] = field(default_factory=dict)
    """As typed. Each stands for its formula, wherever it is used."""
    integers: Collection[str] = ()
    declared: Collection[str] = ()
    """Names that the claim says something about, so that they are meant as real variables."""
    has_control: bool = False
    """Whether the claim speaks of θ or ω."""
    ties: Collection[frozenset[str]] = ()
    """The groups of variables that equalities among the assumptions connect."""
    bound: Mapping[str, Node] = field(default_factory=dict)
    depth: int = 0
    expanding: tuple[str, ...] = ()

    def relations(self, chain: Chain) -> list[Relation]:
        return [
            Relation(
                self.resolved(a),
                sign,
                self.resolved(b),
                _half_unit(a, b) if sign == "≈" else Fraction(0),
            )
            for (a, b), sign in zip(pairwise(chain.sides), chain.signs, strict=True)
        ]

    def resolved(self, node: Node) -> Node:
        if isinstance(node, Number):
            return Number(node.value)
        if isinstance(node, Name):
            return self.name(node.name, node)
        assert isinstance(node, Call)
        head = str(node.head)
        if head in _OPERATORS:
            return self._operator(node)
        if head == "pair":
            raise error_at(node, "a list of weights belongs in a law")
        args = tuple(map(self.resolved, node.args))
        if head in ("exp", "power"):
            self._check_real_exponent(node.args[-1])
        if head == "group":
            return args[0]
        if head == "density":
            return call("density", self.law_call(), *args)
        if self.model and head in self.model.observables:
            return self.observed(self.model.observables[head], *args)
        return Call(_SAME_AS.get(head, head), args)

    def name(self, name: str, typed: Name | None = None) -> Node:
        if name in self.bound:
            return self.bound[name]
        if name in self.settings:
            if name in self.expanding:
                raise InputError(f"the value of {name} depends on itself")
            return replace(self, expanding=(*self.expanding, name)).resolved(self.settings[name])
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

    def _check_real_exponent(self, exponent: Node) -> None:
        binds = any(has_head(part, *_OPERATORS) for part in walk(exponent))
        for part in () if binds else walk(exponent):
            if part == Name("i") and "i" not in (*self.bound, *self.settings, *self.declared):
                raise error_at(
                    part,
                    "i in an exponent has two readings: the imaginary unit, and a variable. Claims are "
                    "about real numbers, so write cos and sin, or declare i with --integer or --assume",
                    TwoReadings,
                )

    def _check_independent(self, node: Call, name: str, body: Node) -> None:
        """An equality ties the values at a point. It does not say how one variable moves with another."""
        free = {other.name for other in body.free if not other.depth}
        for tied in (tied for tied in self.ties if name in tied and tied & free):
            raise error_at(
                node,
                f"{min(tied & free)} has two readings where {name} varies: it is held fixed, or it "
                f"follows {name} as an assumption says. For the second, define it with --set",
                TwoReadings,
            )

    def _binding(self, name: str) -> tuple[Name, "Scope"]:
        variable = Name(name, self.depth + 1)
        return variable, replace(self, bound={**self.bound, name: variable}, depth=self.depth + 1)

    def _operator(self, node: Call) -> Node:
        head = str(node.head)
        if head in ("E", "Var"):
            if self.model is None:
                raise error_at(node, "a mean needs a law: give a field or a noise")
            variable, inner = self._binding(self.model.variable)
            body, law = inner.resolved(node.args[0]), (self.law_call(),)
            self._check_independent(node, variable.name, body)
            if variable not in body.free and (others := {*map(Name, "xXhH")} & body.free):
                other = min(name.name for name in others)
                message = f"{other} is a constant here: this mean is written in {variable.name}"
                raise error_at(node, message, TwoReadings)
            mean = Binder("mean", variable, body, law)
            squared = Binder("mean", variable, call("power", body, 2), law)
            return mean if head == "E" else difference(squared, call("power", mean, 2))
        typed_body, typed, *typed_args = node.args
        if not isinstance(typed, Name) or typed.name in CONSTANTS:
            raise error_at(
                node, "the second argument must be the variable, as in sum(k^2, k, 1, n)"
            )
        if typed.name in self._words and head in ("diff", "coefficient", "at"):
            raise error_at(typed, f"{typed.name} is a constant of the model, not a variable")
        variable, inner = self._binding(typed.name)
        body, args = inner.resolved(typed_body), tuple(map(self.resolved, typed_args))
        self._check_independent(node, typed.name, body)
        match head:
            case "at":
                return substituted(body, {variable: args[0]})
            case "diff":
                args = (self.name(typed.name), *(args or [number(1)]))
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
    """Those of an observable in a tree, by name. They fill in a model's own formulas."""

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
