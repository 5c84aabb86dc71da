"""The tree of a formula. Building one computes nothing, so it stays as it was typed."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias


@dataclass(frozen=True)
class Span:
    """A place in a text."""

    text: str = ""
    start: int = 0
    stop: int = 0

    def __str__(self) -> str:
        return self.text[self.start : self.stop]


@dataclass(frozen=True)
class Number:
    value: Fraction
    span: Span = field(default=Span(), compare=False, repr=False)

    free: "frozenset[Name]" = field(default=frozenset(), init=False, compare=False, repr=False)


@dataclass(frozen=True)
class Name:
    """A variable. One that is bound has the depth of its binder, so it equals no other."""

    name: str
    depth: int = 0
    span: Span = field(default=Span(), compare=False, repr=False)

    @cached_property
    def free(self) -> "frozenset[Name]":
        return frozenset([self])

    def __reduce__(self) -> tuple[object, ...]:
        return Name, (self.name, self.depth, self.span)


@dataclass(frozen=True)
class Call:
    """An operation, a function or a constant. The head is its name, or an object of a higher layer."""

    head: Hashable
    args: "tuple[Node, ...]" = ()
    span: Span = field(default=Span(), compare=False, repr=False)

    @cached_property
    def free(self) -> frozenset[Name]:
        return frozenset().union(*(arg.free for arg in self.args))

    @cached_property
    def _hash(self) -> int:
        return hash((self.head, self.args))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle without the cached hash, which is valid only in the process that made it."""
        return Call, (self.head, self.args, self.span)


@dataclass(frozen=True)
class Binder:
    """A sum, an integral, a limit or the like. The variable is bound in the body, not in the args."""

    head: str
    variable: Name
    body: "Node"
    args: "tuple[Node, ...]"

    @cached_property
    def free(self) -> frozenset[Name]:
        return (self.body.free - {self.variable}).union(*(arg.free for arg in self.args))

    def at(self, value: "Node") -> "Node":
        return substituted(self.body, {self.variable: value})


@dataclass(frozen=True)
class Defined:
    """The head of a call to a function of the user's."""

    name: str


Node: TypeAlias = Number | Name | Call | Binder

GUARD = "the case"
"""The variable of a sum from 1 to a weight of 0 or 1, which evaluates its term only if that is 1."""
INFINITY = Call("inf")
MINUS_INFINITY = Call("negate", (INFINITY,))


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def call(head: Hashable, *args: Node | int | Fraction) -> Call:
    return Call(head, tuple(number(a) if isinstance(a, int | Fraction) else a for a in args))


def difference(left: Node | int, right: Node | int) -> Call:
    return call("add", left, call("negate", right))


def quotient(above: Node | int, below: Node | int) -> Call:
    return call("divide", above, below)


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Binder):
        return (node.body, *node.args)
    return node.args if isinstance(node, Call) else ()


def walk(node: Node, *, into_bodies: bool = True) -> Iterator[Node]:
    """The node and all its descendants, in pre-order."""
    yield node
    for child in node.args if isinstance(node, Binder) and not into_bodies else children(node):
        yield from walk(child, into_bodies=into_bodies)


def substituted(node: Node, values: Mapping[Name, Node]) -> Node:
    """The node with values put in for its free variables.

    Nothing is captured, since a binder's variable is deeper than any that is free in the values.
    """
    if node.free.isdisjoint(values):
        return node
    if isinstance(node, Binder):
        inner = {name: value for name, value in values.items() if name != node.variable}
        args = tuple(substituted(arg, values) for arg in node.args)
        return Binder(node.head, node.variable, substituted(node.body, inner), args)
    if isinstance(node, Call):
        return Call(node.head, tuple(substituted(arg, values) for arg in node.args))
    assert isinstance(node, Name)
    return values[node]


def rewritten(node: Node, rule: Callable[[Call], Node]) -> Node:
    """With the rule applied to each call outside binders, innermost first."""
    if not isinstance(node, Call):
        return node
    return rule(Call(node.head, tuple(rewritten(arg, rule) for arg in node.args), node.span))


def any_node(node: Node, test: Callable[[Node], bool]) -> bool:
    return any(map(test, walk(node)))


def has_head(node: Node, *heads: Hashable) -> bool:
    return isinstance(node, Call | Binder) and node.head in heads
