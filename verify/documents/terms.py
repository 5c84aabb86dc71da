"""The terms of a paper that a definition may explain, such as q, f(x) or E[X]."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product

from verify.syntax.ambiguity import source
from verify.syntax.latex.heads import (
    ANTIDERIVATIVE,
    CONVENTIONS,
    ORDERS,
    Over,
    Symbol,
    Unread,
    plain_name,
)
from verify.syntax.latex.parser import lenient_parser
from verify.syntax.latex.ranges import COUNTERS
from verify.syntax.names import CONSTANTS
from verify.syntax.rules import SAME_AS
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    has_head,
    number,
    quotient,
    rewritten,
    walk,
)

UPRIGHT_I = "i_upright"
"""Authors set the imaginary unit upright so that they can count with an italic i."""
UNIT_LETTERS = (UPRIGHT_I, "i", "j")
"""Those that may stand for the imaginary unit."""
_UPRIGHT = re.compile(r"\\((math|text)?(rm|up)|text|operatorname|imath)(?![a-z])")
_MOST_TERMS = 32
_LOG = re.compile(r"(\\\w+\s*\{|\\)?log\}?\s*(\^\S\s*)?(?P<below>_)?")


def _with_upright_unit(node: Node) -> Node:
    is_upright = node == Name("i") and _UPRIGHT.search(source(node))
    return Name(UPRIGHT_I, span=node.span) if is_upright and isinstance(node, Name) else node


def normalised(node: Node) -> Node:
    """The tree without group nodes, with one head for products and one for powers, and with `UPRIGHT_I`."""

    def plain(call: Call) -> Node:
        head = SAME_AS.get(call.head, call.head) if isinstance(call.head, str) else call.head
        count = getattr(head, "indices", 0)
        args = (*call.args[:count], *map(_with_upright_unit, call.args[count:]))
        return args[0] if head == "group" else replace(call, head=head, args=args)

    return _with_upright_unit(rewritten(node, plain))


def parsed(text: str) -> Node:
    """The normalised tree of a LaTeX text, in its likeliest reading."""
    parser = lenient_parser(text)
    return normalised(parser.relations(parser.context.row))


def symbol_of(node: Node) -> Symbol | None:
    return node.head if isinstance(node, Call) and isinstance(node.head, Symbol) else None


def function_of(node: Node) -> str:
    """The name of the function that it applies, be that known or not. Otherwise empty."""
    if symbol := symbol_of(node):
        return symbol.stem * symbol.is_applied
    return node.head if isinstance(node, Call) and isinstance(node.head, str) else ""


def is_over(node: Node) -> bool:
    """Whether it is a sum, a mean or the like over a range that is only named."""
    return isinstance(node, Call) and isinstance(node.head, Over)


def name_of(node: Node) -> str | None:
    """The name of a symbol without arguments, as a claim would spell it. Otherwise None."""
    if isinstance(node, Call) and (symbol := symbol_of(node)) and not symbol.is_applied:
        return plain_name(node)
    return node.name if isinstance(node, Name) else None


def stems(node: Node) -> Iterator[str]:
    """The names of the symbols in a formula, without their indices: x for x_i."""
    symbol = symbol_of(node)
    if symbol or (isinstance(node, Name) and node.name not in CONSTANTS):
        yield symbol.stem if symbol else str(name_of(node))
    for child in children(node)[symbol.indices if symbol else 0 :]:
        yield from stems(child)


def counters_in(trees: Iterable[Node]) -> set[str]:
    """The letters in the ranges of their sums and products."""
    parts = (part for tree in trees for part in walk(tree))
    sums = (part for part in parts if has_head(part, "sum", "product") or is_over(part))
    return {stem for node in sums for arg in children(node)[1:] for stem in stems(arg)}


def plain_symbols(node: Node) -> Iterator[Node]:
    """The symbols without arguments in a formula, such as a and x_i, but not their indices."""
    symbol = symbol_of(node)
    if name_of(node):
        yield from [node] * any(stems(node))
    else:
        for child in children(node)[symbol.indices if symbol else 0 :]:
            yield from plain_symbols(child)


def is_term(node: Node) -> bool:
    """Whether a definition could give the node a value, as for q, σ², f(x) or E[X]."""
    if not isinstance(node, Call):
        return isinstance(node, Name) and node.name not in CONSTANTS
    if node.head == "power":
        return (
            name_of(node.args[0]) is not None
            and is_term(node.args[0])
            and node.args[1] == number(2)
        )
    if node.head in ("sum", "integral", "limit", "diff"):
        return any(map(symbol_of, walk(node.args[0]))) or isinstance(node.args[0], Name)
    return isinstance(node.head, Symbol | Over | Unread) or node.head in (
        "E",
        "Var",
        "P",
        "prime",
        "det",
        "tr",
    )


def is_defining(node: Node) -> bool:
    """Whether the node looks like the left side of a definition, such as q or f(x, y)."""
    symbol = symbol_of(node)
    if symbol and symbol.is_applied:
        arguments = children(node)[symbol.indices :]
        return len(arguments) > 1 or name_of(arguments[0]) is not None or _has_unread(arguments[0])
    return is_term(node) and not has_head(node, "prime", "diff", "sum", "integral", "limit")


def _has_unread(node: Node) -> bool:
    return any(isinstance(part, Call) and isinstance(part.head, Unread) for part in walk(node))


@dataclass(frozen=True)
class Definition:
    term: Node
    formula: Node
    file: str = ""
    line: int = 0
    """Its line in the file, or 0 for a convention from `USUAL`."""
    is_stated: bool = False
    """Whether it is given as a definition, and not only found as an equation."""
    ranges: tuple[Node, ...] = ()
    """The conditions on its arguments that are stated beside it, as a density's x > 0 is."""
    others: frozenset[Node] = field(default=frozenset(), compare=False)
    """The symbols that the text names by themselves."""

    @property
    def name(self) -> str | None:
        return name_of(self.term)

    @cached_property
    def parameters(self) -> frozenset[Name]:
        """The names in the term that match any formula, such as n and x in f_n(x)."""
        term = children(self.term)[0] if has_head(self.term, "prime", "power") else self.term
        symbol = symbol_of(term)
        if not (symbol or has_head(term, "P")):
            return frozenset()
        indices = children(term)[: symbol.indices] if symbol else ()
        counters = {
            name for index in indices for name in index.free if name.name in (*COUNTERS, "s", "nu")
        }
        arguments = {name for each in children(term)[len(indices) :] for name in each.free}
        used = self.formula.free.union(*(each.free for each in self.ranges))
        return frozenset(n for n in (counters | arguments) & used if n.name not in CONSTANTS)

    @property
    def free_symbols(self) -> set[str]:
        """Those of its formula, but for counters and its parameters."""
        bound = counters_in([self.formula]) | {name.name for name in self.parameters}
        return {*stems(self.formula)} - bound

    def match(self, node: Node) -> Mapping[Node, Node] | None:
        """What each parameter stands for, if the node is an instance of the term."""
        if self.name is not None and self.name == name_of(node):
            return {}
        symbol = symbol_of(node)
        is_call = symbol and not symbol.indices and self.name == symbol.stem
        if is_call and self.formula.free >= {*children(node)}:
            return {}  # y = x² also says what y(x) is
        return None if self.may_not_cover(node) else self._values(node)

    def _values(self, node: Node) -> Mapping[Node, Node] | None:
        """The ω₀ in ω_n = nω₀ is no instance, and nor is the E_F beside E_k."""
        found: dict[Node, Node] = {}

        def fits(pattern: Node, instance: Node) -> bool:
            if pattern in self.parameters:
                is_label = pattern in self._counters and _is_label(instance, str(name_of(pattern)))
                return found.setdefault(pattern, instance) == instance and not is_label
            if not (isinstance(pattern, Call) and isinstance(instance, Call)):
                return pattern == instance
            is_alike = pattern.head == instance.head and len(pattern.args) == len(instance.args)
            return is_alike and all(map(fits, pattern.args, instance.args))

        if not fits(self.term, node):
            return None
        is_constant = self._counters and not node.free & self.parameters
        return None if is_constant and node in walk(self.formula) else found

    @cached_property
    def _counters(self) -> frozenset[Name]:
        symbol = symbol_of(self.term)
        return self.parameters.intersection(children(self.term)[: symbol.indices] if symbol else ())

    def may_not_cover(self, node: Node) -> bool:
        """Whether it may be no instance: ω₀ beside ω_k = ck, or p_j after p_i = w_i/(w_i + w_j)."""
        if not (values := self._counters and self._values(node)):
            return False
        zeros = {counter for counter in self._counters if values[counter] == number(0)}
        indices = {name for s in plain_symbols(self.formula) if symbol_of(s) for name in s.free}
        taken = indices - self.parameters - {*map(Name, counters_in([self.formula]))}
        return (
            (node in self.others and node != self.term)
            or not zeros.isdisjoint(_factors(self.formula))
            or any(values[counter].free & taken for counter in self._counters)
        )

    def new_letters(self, node: Node) -> set[str]:
        """The letters beyond i to n that stand for its counters. The r of I_r may be a label."""
        values = self.match(node) or {}
        given = (
            value for name, value in values.items() if name in self._counters and value != name
        )
        return {value.name for value in given if isinstance(value, Name)} - {*COUNTERS}


def _is_label(index: Node, counter: str) -> bool:
    """Whether it is a capital or a Greek letter, other than the counter's own."""
    return isinstance(index, Name) and not (
        re.fullmatch("[a-z](_prime)*", index.name) or index.name.lower() == counter
    )


def _factors(node: Node) -> Iterator[Node]:
    """Those that make it vanish with them."""
    if has_head(node, "multiply", "negate", "divide", "power"):
        count = 1 if has_head(node, "divide", "power") else None
        yield from (factor for child in children(node)[:count] for factor in _factors(child))
    else:
        yield node


def may_coincide(first: Node, second: Node) -> bool:
    """Whether they are like z_i and z_j, or z_i and z_1."""
    own = symbol_of(first)
    return bool(own and own == symbol_of(second) and first.free | second.free)


def _conventions() -> Iterator[Definition]:
    for symbol, (count, head) in CONVENTIONS.items():
        args = tuple(map(Name, ("n", "k")[:count]))
        yield from [Definition(Call(symbol, args), Call(head, args))] * (head != "gamma")


USUAL = tuple(_conventions())
"""What ψ(x), K_n(x) and the like stand for, unless the paper says otherwise."""


def computes(node: Node) -> bool:
    """Whether it holds a sum, an integral, a derivative or a limit."""
    operators = ("sum", "integral", "product", "diff", "limit", ANTIDERIVATIVE)
    return any(has_head(part, *operators) for part in walk(node))


def is_estimate(node: Node) -> bool:
    """Whether it holds an order of growth, such as O(1/n)."""
    symbols = filter(None, map(symbol_of, walk(node)))
    return any(symbol.stem in ORDERS and symbol.is_applied for symbol in symbols)


def has_coefficient(node: Node) -> bool:
    """Whether a number or π is a factor of it, as it is not of a physicist's scaling law."""
    if has_head(node, "multiply", "divide", "sqrt", "negate", "power"):
        return any(map(has_coefficient, children(node)[: 1 if has_head(node, "power") else None]))
    return node == Name("pi") or (isinstance(node, Number) and node.value != 1)


def is_plain_log(node: Node) -> bool:
    r"""Whether it is written \log, with no base."""
    found = has_head(node, "log") and _LOG.match(source(node))
    return bool(found and not found["below"])


def expanded_terms(node: Node) -> list[Node]:
    """Its terms up to their signs, with products multiplied out. exp(a + b) has a and b times itself."""
    parts = list(map(expanded_terms, children(node)))
    if has_head(node, "add", "negate"):
        return [term for terms in parts for term in terms]
    if has_head(node, "multiply"):
        return [call("multiply", *pair) for pair in islice(product(*parts), _MOST_TERMS)]
    if has_head(node, "divide"):
        return [quotient(term, children(node)[1]) for term in parts[0]]
    is_exponential = has_head(node, "exp") or children(node)[:1] == (Name("e"),)
    exponents = parts[-1] if is_exponential and parts[-1][1:] else []
    return [call("multiply", node, term) for term in exponents] or [node]


def size(node: Node) -> int:
    """The count of numbers and names in a formula."""
    return sum(isinstance(part, Name | Number) for part in walk(node))


def is_bare(node: Node) -> bool:
    """Whether it is one number or one symbol, but for a sign or bars."""
    inner = children(node)[0] if has_head(node, "negate", "abs") else node
    return isinstance(inner, Number) or name_of(inner) is not None
