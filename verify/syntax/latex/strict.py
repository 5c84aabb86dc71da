"""Read LaTeX for a claim, in which every part must have one known meaning."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from verify.errors import InputError, TwoReadings, pointing_at
from verify.syntax.ambiguity import error_at
from verify.syntax.latex import heads, laws, operators
from verify.syntax.latex.applications import named
from verify.syntax.latex.atoms import Atom, Cursor, Row, rows_in
from verify.syntax.latex.context import Context, Doubt, spelling
from verify.syntax.latex.heads import Over, Symbol, Unread, convention, plain_name
from verify.syntax.latex.parser import Parser, lenient_parser
from verify.syntax.names import CONSTANTS, SYNONYMS, is_symbol
from verify.syntax.tree import Call, Defined, Name, Node, Number, has_head, walk

_NAMES = {"gamma_E": "euler_gamma", "G_Catalan": "catalan"}
_REFUSALS = {
    heads.PLUS_OR_MINUS: "write one claim for each sign",
    heads.DIFFERENTIAL: "a differential belongs in an integral or a derivative",
    heads.ANTIDERIVATIVE: "an integral needs its ends",
}


def _refuse(doubt: Doubt) -> int:
    """Take the likeliest reading if usage settles the doubt, and otherwise raise TwoReadings."""
    if doubt.is_settled:
        return 0
    first, second, *_ = doubt.readings
    hint = "Define the function, or write \\cdot" if "call" in doubt.kind else "Add brackets"
    message = f"this has two readings: {first}, or {second}. {hint}"
    raise pointing_at(doubt.span.text, doubt.span.start, message, TwoReadings)


def names_in(text: str) -> set[str]:
    """The words of a text, which need not be a valid formula."""
    found = set()
    parser = lenient_parser(text)
    with suppress(InputError):
        for atom in (atom for row in rows_in(parser.context.row) for atom in row):
            if atom.kind in ("letter", "word"):
                symbol, _ = named(parser, atom)
                name = plain_name(symbol)
                may_be_function = len(atom.text) == 1  # as in a_n or f^{(3)}
                found |= {
                    name,
                    name + "_prime" * atom.primes,
                    spelling(atom) if may_be_function else name,
                }
    italics = re.findall(r"(?<![\\A-Za-z])[A-Za-z]{2,}", text)
    return {_NAMES.get(name, name.removesuffix("_bb")) for name in (*found, *italics)}


def name_of(text: str) -> str:
    """The plain name of a text that is a single symbol, or "" for any other text."""
    parser = lenient_parser(text)
    with suppress(InputError):
        match parser.context.row:
            case [atom] if atom.kind in ("letter", "word"):
                symbol, exponent = named(parser, atom)
                return "" if exponent else plain_name(symbol) + "_prime" * atom.primes
    return ""


@dataclass(frozen=True)
class LatexReader:
    text: str
    names: Collection[str]
    """The numbers that are known."""
    functions: Mapping[str, tuple[int, ...]]
    curves: Collection[str]
    laws: Collection[str]
    own: Mapping[str, int]

    @cached_property
    def _parser(self) -> Parser:
        if found := re.search(r"(?<![\w^_.])[\d.]+e[-+]?\d", self.text):
            message = r"this has two readings: a power of ten, and a multiple of e. Write 10^{…}, or \cdot e"
            raise pointing_at(self.text, found.start(), message, TwoReadings)
        functions = {*self.functions, *self.laws, *self.own, *["p"] * bool(self.curves)}
        return Parser(Context(self.text, _refuse, functions, {*self.names} - {*self.curves}))

    @property
    def _row(self) -> Row:
        row = self._parser.context.row
        return row[:-1] if row and row[-1].is_sign(".", ",", ";") else row

    def formula(self) -> Node:
        return self._plain(self._parser.formula(self._row))

    def law(self) -> Node:
        return self._plain(laws.read(self._parser, self._row, self.laws))

    def statement(self) -> tuple[Node, tuple[Name, Node, int] | None]:
        """The relations, and the variable, point and side of a closing `as x → a`, if any."""
        row, tail = _with_tail(self._row)
        relations = self._plain(self._parser.relations(row))
        if not has_head(relations, "relations"):
            raise pointing_at(self.text, len(self.text), "the text ends too early")
        found = operators.approach(self._parser, tail)
        if tail and not found:
            raise pointing_at(self.text, tail[0].start, r"write the limit as n \to \infty")
        if not found:
            return relations, None
        variable = self._plain(self._parser.factor(Cursor([found[0]])))
        assert isinstance(variable, Name)
        return relations, (variable, self._plain(found[1]), found[2])

    def _plain(self, tree: Node) -> Node:
        """The tree as plain text would give it: LaTeX's own heads are resolved or refused."""
        bound = {
            node.args[1]
            for node in walk(tree)
            if isinstance(node, Call) and node.head in heads.BINDERS and node.args[1:]
        }
        return self._node(tree, bound, {*_outside_indices(tree)})

    def _node(self, node: Node, bound: Collection[Node], variables: Collection[Node]) -> Node:
        if isinstance(node, Name):
            return self._name(node)
        if not isinstance(node, Call):
            return node
        if isinstance(node.head, Unread):
            is_placed = "\n" in node.head.reason
            raise InputError(node.head.reason) if is_placed else error_at(node, node.head.reason)
        if isinstance(node.head, Over):
            needed = (
                "a mean takes no subscript"
                if node.head.operation == "mean"
                else "write the range of one variable"
            )
            raise error_at(
                node, f"{needed}, as in \\mathbb{{E}}[z], \\sum_{{k=1}}^n or \\sup_{{x>0}}"
            )
        if node.head in _REFUSALS:
            raise error_at(node, _REFUSALS[node.head])
        if isinstance(node.head, Symbol):
            node = self._symbol(node, bound, variables)
            if isinstance(node, Name):
                return self._name(node)
        assert isinstance(node, Call)
        args = tuple(self._node(arg, bound, variables) for arg in node.args)
        counts = (
            (self.own[node.head.name],)
            if isinstance(node.head, Defined)
            else self.functions.get(str(node.head))
        )
        if counts and len(args) not in counts:
            name = getattr(node.head, "name", node.head)
            raise error_at(node, f"{name} takes {counts[-1]} argument(s), not {len(args)}")
        if (
            node.head == "diff"
            and isinstance(args[0], Name)
            and args[0] != args[1]
            and args[0].name not in self.names
        ):
            raise error_at(node, f"{args[0].name} is not defined, so its derivative is not known")
        return Call(node.head, args, node.span)

    def _name(self, node: Name) -> Name:
        name = _NAMES.get(node.name, node.name)
        stem = name.partition("_prime")[0]
        if name in self.own or (
            stem != name and name not in self.names and stem in (*self.names, *self.own)
        ):
            raise error_at(node, f"{stem} needs an argument here, as in f'(x)")
        if not (name in (*self.names, *CONSTANTS) or is_symbol(name) or name.startswith("ell")):
            raise error_at(node, f"unknown name {name!r}")
        return replace(node, name=name)

    def _symbol(self, node: Call, bound: Collection[Node], variables: Collection[Node]) -> Node:
        assert isinstance(node.head, Symbol)
        head, name = node.head, plain_name(node)
        indices, args = node.args[: head.indices], node.args[head.indices :]
        if name in self.own:
            return Call(Defined(name), args, node.span)
        if head.stem in self.own and head.above and head.is_applied:
            return Call("prime", (Call(Defined(head.stem), args, node.span), *indices), node.span)
        if head.stem in self.own and name not in self.names:
            return Call(Defined(head.stem), node.args, node.span)
        if head.is_applied:
            known = heads.ORDERS.get(name) or ("density" if name == "p" and self.curves else name)
            is_number = name in ("gamma", "beta") and len(args) == 1
            if known in (*self.functions, *self.laws) and not is_number:
                return Call(SYNONYMS.get(known, known), args, node.span)
            if (usual := convention(node)) in self.functions:
                return Call(usual, node.args, node.span)
            hint = r". For an order of growth, end with, say, \text{ as } n \to \infty" * (
                name in heads.ORDERS
            )
            message = f"{name} has two readings: an unknown function, and a factor"
            raise error_at(node, f"{message}. Define it, or write \\cdot{hint}", TwoReadings)
        if name not in self.names:
            moving = [i for i in indices if i in bound or not isinstance(i, Name | Number)]
            if moving and not all(
                isinstance(i, Call) and isinstance(i.head, Symbol) for i in moving
            ):
                raise error_at(
                    node, f"{name} is a sequence; define {head.stem}(k) to say what its terms are"
                )
            if (usual := convention(node)) and any(index in variables for index in indices):
                message = f"{name} has two readings: a variable, and {usual}. For that, write"
                raise error_at(node, f"{message} \\operatorname{{{head.stem}}}", TwoReadings)
        return Name(name, span=node.span)


def _outside_indices(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call):
        for arg in node.args[node.head.indices if isinstance(node.head, Symbol) else 0 :]:
            yield from _outside_indices(arg)


def _with_tail(row: Row) -> tuple[Row, Row]:
    """Split a row into the claim and the x → a that follows `as`, which may be empty."""
    if row and row[-1].is_fence("()") and any(a.is_sign("→", "↓", "↑") for a in row[-1].parts[0]):
        row = [*row[:-1], *row[-1].parts[0]]
    arrows = [k for k, atom in enumerate(row) if atom.is_sign("→", "↓", "↑") and k]
    if not arrows:
        return row, []
    claim, tail = row[: arrows[-1] - 1], row[arrows[-1] - 1 :]

    def is_filler(atom: Atom) -> bool:
        return atom.is_sign(",") or (
            atom.kind == "text" and atom.text.strip(", ") in ("as", "for", "when")
        )

    if [(atom.text, atom.space > 0) for atom in claim[-2:]] == [("a", True), ("s", False)]:
        claim = claim[:-2]
    while claim and is_filler(claim[-1]):
        claim = claim[:-1]
    return claim, tail
