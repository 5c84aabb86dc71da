"""Turn a formula's tree into a SymPy expression, within the stated limits."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import sympy as sp

from verify.errors import InputError
from verify.formulas import limits
from verify.formulas.effort import when_sympy_fails
from verify.formulas.vocabulary import OPERATIONS, symbol
from verify.syntax.ambiguity import error_at
from verify.syntax.latex.heads import BINDERS
from verify.syntax.names import CONSTANTS
from verify.syntax.reader import Reader
from verify.syntax.rules import CLAIM_FUNCTIONS
from verify.syntax.tree import Call, Name, Node, Number

_OF_CLAIMS = {
    *BINDERS,
    *CLAIM_FUNCTIONS,
    "list",
    "det",
    "tr",
    "transpose",
    "relations",
    "prime",
    "cases",
    "E",
    "Var",
    "P",
}


@contextmanager
def blaming(node: Node) -> Iterator[None]:
    """Point an error at this node, unless it already points somewhere."""
    try:
        yield
    except InputError as error:
        raise (error if "\n" in str(error) else error_at(node, str(error))) from None


def expression(node: Node, names: Mapping[str, sp.Expr]) -> sp.Expr:
    with blaming(node), when_sympy_fails(InputError("this could not be evaluated")):
        value = _value(node, names)
        limits.check_value(value)
    return value


def _value(node: Node, names: Mapping[str, sp.Expr]) -> sp.Expr:
    if isinstance(node, Number):
        return sp.Rational(*node.value.as_integer_ratio())
    if isinstance(node, Name):
        if node.name in CONSTANTS:
            return OPERATIONS[CONSTANTS[node.name]]()
        return names.get(node.name, symbol(node.name))
    assert isinstance(node, Call)
    if node.head == "pair":
        raise InputError("a list of weights belongs in atoms(...) or mixture(...)")
    if node.head in _OF_CLAIMS:
        raise InputError(
            "only a claim may hold a list, a relation, a prime or an operator such as this"
        )
    if node.head not in OPERATIONS:
        raise InputError(f"{node.head} is a law; to combine laws use mixture(weight: law, ...)")
    return OPERATIONS[node.head](*(expression(argument, names) for argument in node.args))


def parse(text: str, names: Mapping[str, sp.Expr] | None = None) -> sp.Expr:
    """The expression that a text stands for. Decimals are exact.

    >>> parse("0.1 sech^2(θ) + 2|x|")
    2*Abs(x) + sech(theta)**2/10
    """
    return expression(Reader(text, names or {}).formula(), names or {})
