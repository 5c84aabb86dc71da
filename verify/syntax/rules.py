"""The formulas and conditions in the table of special functions, as trees."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from verify.special import SPECIAL, Special
from verify.syntax.names import CONSTANTS, FUNCTIONS
from verify.syntax.reader import Reader
from verify.syntax.tree import Call, Name, Node, difference, rewritten, substituted

CLAIM_FUNCTIONS = {
    **{name: (len(row.names),) for name, row in SPECIAL.items() if row.is_public and row.names},
    **dict.fromkeys(("floor", "loggamma"), (1,)),
    **dict.fromkeys(("polygamma", "rf"), (2,)),
}
"""The functions that only claims may use, with their numbers of arguments."""
CLAIM_CONSTANTS = {name for name, row in SPECIAL.items() if not row.names}
SAME_AS = {"adjoin": "multiply", "power_of_function": "power"}
"""Heads that record only how an operation was typed, each with its plain head."""

_PREDICATES = ("whole", "mirrored")
_PRIVATE = (
    *_PREDICATES,
    "rgamma",
    "either_root",
    "angle",
    "exponent",
    *(n for n, r in SPECIAL.items() if not r.is_public),
)
"""Functions that the table may use and a claim may not."""
_SIGNS = {"=": {0}, "<": {-1}, ">": {1}, "≤": {-1, 0}, "≥": {0, 1}, "≠": {-1, 1}}
"""The signs of left − right for which each relation holds."""


@dataclass(frozen=True)
class Test:
    """A condition on a formula: a set of allowed signs, or one of `_PREDICATES`."""

    formula: Node
    wanted: frozenset[int] | str


def row_of(head: Hashable) -> Special | None:
    """The row of the special function with this head. Primes, as in sinc'', mark derivatives."""
    return SPECIAL.get(head.rstrip("'")) if isinstance(head, str) else None


def order_of(head: Hashable) -> int:
    return str(head).count("'")


def _reader(text: str) -> Reader:
    return Reader(text, (), FUNCTIONS | CLAIM_FUNCTIONS | dict.fromkeys(_PRIVATE, (1,)))


def _plain(node: Call) -> Node:
    head = str(node.head)
    if (row := SPECIAL.get(head)) and row.means:
        return applied(row.means, row, node.args)
    return node.args[0] if head == "group" else Call(SAME_AS.get(head, head), node.args)


def _resolved(node: Node) -> Node:
    return substituted(rewritten(node, _plain), {Name(n): Call(c) for n, c in CONSTANTS.items()})


@cache
def formula(text: str) -> Node:
    return _resolved(_reader(text).formula())


def arguments(row: Special, args: Sequence[Node]) -> Mapping[Name, Node]:
    return dict(zip(map(Name, row.names), args, strict=True))


def applied(text: str, row: Special, args: Sequence[Node]) -> Node:
    return substituted(formula(text), arguments(row, args))


@cache
def tests(condition: str) -> tuple[Test, ...]:
    """The tests in a condition, which commas separate. All must hold."""
    found = []
    for text in filter(None, condition.split(", ")):
        if text.startswith(_PREDICATES):
            name, bracket, rest = text.partition("(")
            found.append(Test(formula(bracket + rest), name))
            continue
        chain = _reader(text).chain()
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
            found.append(Test(_resolved(difference(left, right)), frozenset(_SIGNS[sign])))
    return tuple(found)
