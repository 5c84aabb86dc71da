"""Heads for what LaTeX can say and a claim cannot. A review treats them as opaque."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from verify.syntax.tree import Call, Name, Node, Number, children

BINDERS = {"sum", "product", "integral", "limit", "diff", "at", "coefficient"}
BINDERS |= {"root", "minimum", "maximum", "argmin", "argmax"}
"""The second argument of each is its variable."""
PLUS_OR_MINUS = "±"
DIFFERENTIAL = "differential"
ANTIDERIVATIVE = "antiderivative"
"""The head of an indefinite integral. Its args are the integrand and the variable."""


@dataclass(frozen=True)
class Symbol:
    """A letter or a word with indices or arguments. In its call the indices come first."""

    stem: str
    below: int = 0
    above: int = 0
    """1 for an index in brackets, as in P^{(2)}."""
    is_applied: bool = False
    separators: str = ""
    """Those between its arguments, if they are of both kinds: I(X; Y, Z) is not I(X, Y; Z)."""

    @property
    def indices(self) -> int:
        return self.below + self.above


@dataclass(frozen=True)
class Unread:
    """Notation that has no meaning here. Its args are the names in it."""

    text: str
    reason: str


@dataclass(frozen=True)
class Over:
    """A sum, an integral or the like over a range that is only named. Its args are the formula, the
    variables, and the other names in the range."""

    operation: str
    range: str
    variables: int


CONVENTIONS: dict[Hashable, tuple[int, str]] = {
    Symbol(stem, below, above, is_applied): (count, head)
    for stem, below, above, is_applied, count, head in (
        ("Gamma", 0, 0, True, 1, "gamma"),
        ("zeta", 0, 0, True, 1, "zeta"),
        ("Phi", 0, 0, True, 1, "Phi"),
        ("psi", 0, 0, True, 1, "digamma"),
        ("psi", 0, 1, True, 2, "polygamma"),
        ("B", 0, 0, True, 2, "beta"),
        ("S", 0, 0, True, 2, "stirling2"),
        ("W", 0, 0, True, 1, "lambertw"),
        ("Ai", 0, 0, True, 1, "airyai"),
        ("Bi", 0, 0, True, 1, "airybi"),
        ("P", 1, 0, True, 2, "legendre"),
        ("He", 1, 0, True, 2, "hermite_he"),
        *((letter, 1, 0, True, 2, f"chebyshev{letter.lower()}") for letter in "TU"),
        *((letter, 1, 0, True, 2, f"bessel{letter.lower()}") for letter in "JYIK"),
        ("H", 1, 0, False, 1, "harmonic"),
        ("B", 1, 0, False, 1, "bernoulli"),
        ("Bell", 1, 0, False, 1, "bell"),
    )
}
"""For a conventional symbol such as J_n(x): its number of args, and the function meant."""
ORDERS = {"O": "O", "O_cal": "O", "o": "o"}


def convention(node: Call) -> str | None:
    count, head = CONVENTIONS.get(node.head, (0, None))
    return head if count == len(node.args) else None


def _spelled(index: Node) -> str:
    if isinstance(index, Name | Number):
        return index.name if isinstance(index, Name) else re.sub(r"\W", "_", str(index.value))
    head = index.head.stem if isinstance(index.head, Symbol) else re.sub(r"\W", "", str(index.head))
    return "_".join([head, *map(_spelled, children(index))])


def plain_name(node: Call) -> str:
    """A symbol's name as it would be typed without LaTeX: x_ij, or P_ij_2."""
    assert isinstance(node.head, Symbol)
    below, above = node.args[: node.head.below], node.args[node.head.below : node.head.indices]
    are_letters = all(isinstance(index, Name) and len(index.name) == 1 for index in below)
    lower = ("" if are_letters else "_").join(map(_spelled, below))
    return "_".join(filter(None, [node.head.stem, lower, *map(_spelled, above)]))
