"""Read a formula into a SymPy expression. The text is only ever parsed, never run."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from importlib import resources

import sympy as sp
from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from verify.errors import InputError, pointing_at
from verify.formulas import limits, tokens
from verify.formulas.effort import when_sympy_fails
from verify.formulas.vocabulary import (
    CONSTANTS,
    FUNCTIONS,
    Function,
    is_symbol,
    power,
    spelled_out,
    symbol,
)

Node = Tree[Token]


@cache
def _grammar() -> Lark:
    return Lark(
        resources.files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        start=["formula", "statement", "law"],
        propagate_positions=True,
        postlex=_KeepBars(),
    )


class _KeepBars:
    """Lark drops a terminal that no rule uses, unless a post-lexer asks for it."""

    always_accept = ("BAR",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


def names_in(text: str) -> set[str]:
    """The words of a text, which need not be a valid formula."""
    words = re.finditer(_grammar().get_terminal("NAME").pattern.to_regexp(), text)
    return {spelled_out(word[0]) for word in words}


def subtrees(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


@dataclass(frozen=True)
class Reader:
    """Reads one text, with the given values for names and the given functions."""

    text: str
    names: Mapping[str, sp.Expr] = field(default_factory=dict)
    functions: Mapping[str, Function] = field(default_factory=lambda: FUNCTIONS)
    reserved: Collection[str] = ()
    """Names of calls that the caller reads from the tree itself."""

    def tree(self, start: str) -> Node:
        if len(self.text) > limits.MAX_LENGTH:
            raise InputError(f"the text is beyond the limit of {limits.MAX_LENGTH} characters")
        if not self.text.strip():
            raise InputError("the text is empty")
        parser = _grammar().parse_interactive(start=start)
        callable_names = {*self.functions, *self.reserved}
        try:
            for token in tokens.classify(self.text, _grammar().lex(self.text), callable_names):
                if token.type == "NAME":
                    self._check_name(token)
                parser.feed_token(token)
            tree: Node = parser.feed_token(Token("$END", ""))
        except UnexpectedInput as error:
            if isinstance(error, UnexpectedToken) and error.token.type == "$END":
                raise pointing_at(self.text, len(self.text), "the text ends too early") from None
            position = error.pos_in_stream or 0
            found = error.token if isinstance(error, UnexpectedToken) else self.text[position]
            raise pointing_at(self.text, position, f"unexpected {str(found)!r}") from None
        return tree

    def _check_name(self, token: Token) -> None:
        name = str(token)
        if name in self.names or name in CONSTANTS or is_symbol(name):
            return
        known = [*self.functions, *self.reserved, *self.names, *CONSTANTS]
        close = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7)
        hint = f"did you mean {close[0]}?" if close else "write a product of letters as a*x"
        if self.reserved and not close:
            hint += f". The named laws are {', '.join(sorted(self.reserved))}"
        raise pointing_at(self.text, token.start_pos or 0, f"unknown name {name!r}; {hint}")

    def source(self, node: Node) -> str:
        return self.text[node.meta.start_pos : node.meta.end_pos]

    def error(self, node: Node, message: str) -> InputError:
        return pointing_at(self.text, node.meta.start_pos, message)

    @contextmanager
    def blaming(self, node: Node) -> Iterator[None]:
        """Point an error at this node, unless it already points somewhere."""
        try:
            yield
        except InputError as error:
            raise (error if "\n" in str(error) else self.error(node, str(error))) from None

    def expression(self, node: Node, depth: int = 0) -> sp.Expr:
        with self.blaming(node):
            if depth > 4 * limits.MAX_NESTING:
                raise InputError(f"nesting is beyond the limit of {limits.MAX_NESTING}")
            with when_sympy_fails(InputError("this could not be evaluated")):
                value = self._value(node, depth + 1)
                limits.check_value(value)
        return value

    def _value(self, node: Node, depth: int) -> sp.Expr:
        def read(child: Node) -> sp.Expr:
            return self.expression(child, depth)

        children = subtrees(node)
        match node.data:
            case "number":
                return _number(str(node.children[0]))
            case "name":
                name = str(node.children[0])
                return self.names.get(name, CONSTANTS.get(name, symbol(name)))
            case "formula" | "group":
                return read(children[0])
            case "add" | "subtract":
                terms = []
                while node.data in ("add", "subtract"):  # a loop, so that long sums are not deep
                    sign = 1 if node.data == "add" else -1
                    node, last = subtrees(node)
                    terms.append(sign * read(last))
                return sp.Add(read(node), *terms)
            case "multiply":
                return read(children[0]) * read(children[1])
            case "adjoin":
                self._check_one_reading(*children)
                return read(children[0]) * read(children[1])
            case "divide":
                return read(children[0]) / read(children[1])
            case "negate":
                return -read(children[0])
            case "raise_to" | "superscript":
                self._check_bracketed(
                    children[0], self.text[children[0].meta.end_pos : node.meta.end_pos]
                )
                exponent = read(children[1]) if children[1:] else _number(str(node.children[1]))
                return power(read(children[0]), exponent)
            case "factorial":
                if children[0].data == "factorial":
                    raise InputError("n!! has two readings: the double factorial, and (n!)!")
                return FUNCTIONS["factorial"].build(read(children[0]))
            case "root":
                return sp.sqrt(read(children[0]))
            case "absolute":
                return abs(read(children[0]))
            case "call" | "bare_call":
                arguments = subtrees(children[-1]) if node.data == "call" else children[-1:]
                return self._call(node, [read(argument) for argument in arguments])
        raise InputError("a list of weights belongs in atoms(...) or mixture(...)")

    def _call(self, node: Node, arguments: list[sp.Expr]) -> sp.Expr:
        name, order = str(node.children[0]), node.children[1]
        if name not in self.functions:
            raise InputError(f"{name} is a law; to combine laws use mixture(weight: law, ...)")
        function = self.functions[name]
        if not 0 <= function.arity - len(arguments) <= function.optional:
            raise InputError(f"{name} takes {function.arity} argument(s), not {len(arguments)}")
        value = function.build(*arguments)
        if not isinstance(order, Tree):
            return value
        exponent = _number(str(order.children[-1]))
        if subtrees(order) or exponent < 0:
            raise InputError(f"this has two readings: the inverse of {name}, and 1/{name}(...)")
        return power(value, exponent)

    def _two_readings(self, node: Node, first: str, second: str) -> InputError:
        return self.error(node, f"this has two readings: {first} and {second}. Add brackets")

    def _check_bracketed(self, node: Node, after: str) -> None:
        """`tanh h^2` and `sin 2x` do not say where the argument ends."""
        if node.data == "bare_call":
            argument = subtrees(node)[-1]
            head = self.text[node.meta.start_pos : argument.meta.start_pos].strip()
            inside = self.source(argument)
            raise self._two_readings(node, f"{head}({inside}){after}", f"{head}({inside}{after})")

    def _check_one_reading(self, left: Node, right: Node) -> None:
        """Refuse a product without a sign wherever people read it in two ways."""
        last, factor = left, self.source(right)
        if left.data == "divide":
            above, below = map(self.source, subtrees(left))
            raise self._two_readings(
                left, f"({above}/{below})*{factor}", f"{above}/({below}*{factor})"
            )
        while last.data in ("multiply", "adjoin", "negate"):
            last = subtrees(last)[-1]
        first = right
        while first.data in ("raise_to", "superscript", "factorial"):
            first = subtrees(first)[0]
        if first.data == "number" and (first is right or self.source(last)[-1].isdigit()):
            raise self.error(right, "a sign is missing before this number")
        if first.data not in ("call", "bare_call"):
            self._check_bracketed(last, f"*{factor}")
        if last.data == "root":
            inside = self.source(subtrees(last)[0])
            if not inside.endswith(")"):
                raise self._two_readings(
                    last, f"sqrt({inside})*{factor}", f"sqrt({inside}*{factor})"
                )
        touching = last.meta.end_pos == right.meta.start_pos
        if touching and last.data == "raise_to" and first.data == "name":
            base, exponent = map(self.source, subtrees(last))
            if exponent[-1] not in ")]}":
                raise self._two_readings(
                    last, f"({base}^{exponent})*{factor}", f"{base}^({exponent}*{factor})"
                )
        if touching and last.data == "name" and first.data == "group":
            name = str(last.children[0])
            is_known = name in self.names or name in CONSTANTS
            if subtrees(first)[0].data == "name" and not is_known:
                raise self.error(
                    last, f"unknown function {name!r}; for a product write {name}*{factor}"
                )


def _number(text: str) -> sp.Rational:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("⁄", "/").lower()
    if abs(int(plain.partition("e")[2] or 0)) > limits.MAX_DECIMAL_EXPONENT:
        raise InputError(f"this number is beyond the limit of 1e±{limits.MAX_DECIMAL_EXPONENT}")
    return sp.Rational(*Fraction(plain).as_integer_ratio())


def parse(text: str, names: Mapping[str, sp.Expr] | None = None) -> sp.Expr:
    """The expression that a text stands for. Decimals are exact.

    >>> parse("0.1 sech^2(θ) + 2|x|")
    2*Abs(x) + sech(theta)**2/10
    """
    reader = Reader(text, names or {})
    return reader.expression(reader.tree("formula"))
