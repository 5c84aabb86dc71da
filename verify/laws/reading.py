"""Read a law from text."""

from collections.abc import Collection, Mapping

import sympy as sp

from verify.errors import InputError
from verify.formulas.parser import blaming, expression
from verify.formulas.printer import to_text
from verify.formulas.values import Settings, Value, exact, read_settings
from verify.formulas.vocabulary import symbol
from verify.laws.catalogue import CATALOGUE, named_law
from verify.laws.density import Density
from verify.laws.law import Atom, Law, checked_law, mixture
from verify.numerics.balls import sign_of
from verify.numerics.pieces import Piece, x
from verify.syntax.ambiguity import source
from verify.syntax.names import FUNCTIONS
from verify.syntax.reader import Reader
from verify.syntax.tree import Call, Node, children, has_head

_LISTS = {"atoms": "atoms(value: weight, ...)", "mixture": "mixture(weight: law, ...)"}
_h = symbol("h")


def with_positive_parameters(expression: sp.Expr) -> sp.Expr:
    """The expression in the variable x, with every other symbol standing for a positive number."""
    if expression.has(x) and expression.has(_h):
        raise InputError("write the density in x or in h, not in both")
    parameters = expression.free_symbols - {x, _h}
    return expression.xreplace({_h: x} | {p: sp.Symbol(p.name, positive=True) for p in parameters})


def read_positive(name: str, value: Value, settings: Settings, *, or_zero: bool = False) -> sp.Expr:
    """A model's parameter, such as θ: a positive number, or a formula in free parameters."""
    number = with_positive_parameters(exact(value, read_settings(settings)))
    least = 0 if or_zero else 1
    is_out_of_range = sign_of(number) < least if number.is_number else number.is_negative
    if is_out_of_range or number.is_infinite or number.has(x):
        kind = "zero or a positive number" if or_zero else "a positive number"
        raise InputError(f"{name} must be {kind}, not {to_text(number)}")
    return number


def read_number(name: str, value: Value, settings: Settings, *, or_zero: bool = False) -> sp.Expr:
    """Like `read_positive`, but a formula in free parameters is refused."""
    number = read_positive(name, value, settings, or_zero=or_zero)
    if not number.is_number:
        raise InputError(f"{name} must be a number, not {to_text(number)}")
    return number


def density_law(name: str, formula: sp.Expr, start: sp.Expr = -sp.oo, stop: sp.Expr = sp.oo) -> Law:
    if start.has(x) or stop.has(x):
        raise InputError("the ends of the range cannot hold the variable")
    if not formula.has(x) and (start.is_infinite or stop.is_infinite):
        raise InputError(f"not a law: write a density in x or h, or one of {', '.join(CATALOGUE)}")
    if formula.has(sp.oo, -sp.oo):
        raise InputError("not a law: the density is infinite")
    return checked_law(name, [], Density((Piece(sp.powsimp(formula, combine="exp"), start, stop),)))


LAW_HEADS = (*CATALOGUE, *_LISTS, "pair", "law")


def law_tree(text: str, values: Collection[str]) -> Node:
    return Reader(text, values, laws={*CATALOGUE, *_LISTS}).law()


def read_law(text: str, names: Mapping[str, sp.Expr]) -> Law:
    """
    >>> read_law("three_point(2, 1/3)", {}).atoms[1]
    Atom(value=0, weight=1/3)
    """
    if text.strip() in ("any", "symmetric", "centred", "regular"):
        raise InputError(
            f"{text.strip()} is a class, and one law is needed here. For its formulas use the command field "
            "or noise, or verify.field_formulas or verify.noise_formulas"
        )
    return _law(law_tree(text, names), names)


def _law(node: Node, names: Mapping[str, sp.Expr]) -> Law:
    def value(child: Node) -> sp.Expr:
        return with_positive_parameters(expression(child, names))

    assert isinstance(node, Call)
    name, family = " ".join(source(node).split()), str(node.head)
    with blaming(node):
        if family != "law":
            if family not in CATALOGUE:
                raise InputError(f"write {_LISTS.get(family, f'{family}(...)')}")
            return named_law(name, family, [])
        body, *ends = node.args
        if not (isinstance(body, Call) and body.head in {*CATALOGUE, *_LISTS} - {*FUNCTIONS}):
            return density_law(name, value(body), *map(value, ends))
        if ends:
            raise InputError("only a density formula takes a range, as in exp(-x^2/2) on [0, 1]")
        family = str(body.head)
        if family in CATALOGUE:
            return named_law(name, family, [value(argument) for argument in body.args])
        pairs = [pair.args for pair in body.args if isinstance(pair, Call) and pair.head == "pair"]
        if len(pairs) < len(body.args):
            raise InputError(f"write {_LISTS[family]}")
        if family == "mixture":
            return mixture(name, [(value(weight), _law(law, names)) for weight, law in pairs])
        if not all(has_head(weight, "law") and len(children(weight)) == 1 for _, weight in pairs):
            raise InputError(f"write {_LISTS[family]}")
        return checked_law(
            name, [Atom(value(at), value(*children(weight))) for at, weight in pairs]
        )
