"""Read text into a tree. The text is only ever parsed, never run. With a backslash it is LaTeX.

Beside the functions' own names, the heads are add, negate, multiply, adjoin (a product without a
sign), divide, power, power_of_function (as in sech^2 h), prime, group (brackets), list (as in [a, b])
and relations (sides with their signs between); for a law also law and pair.
"""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from importlib import resources

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from verify.errors import InputError, pointing_at
from verify.syntax import tokens
from verify.syntax.ambiguity import check_one_reading
from verify.syntax.latex import strict
from verify.syntax.latex.vocabulary import is_latex
from verify.syntax.names import CONSTANTS, FUNCTIONS, GREEK, SYNONYMS, is_symbol, spelled_out
from verify.syntax.tree import Call, Defined, Name, Node, Number, Span, children

MAX_LENGTH = 4000
MAX_DECIMAL_EXPONENT = 300

_ESCAPED_COMMAND = re.compile(
    r"[\a\x08\f\v](?=[a-z])|\t(?:heta|au|imes|ext|anh?|o|frac|ilde)(?![a-z])|\r(?=[a-z]{2})|\n(?:u|e|eq)(?![a-z])"
)
"""What is left of \\beta, \\frac or \\theta in a string with escapes."""
_Parsed = Tree[Token]
_HEADS = {"raise_to": "power", "root": "sqrt", "absolute": "abs"}
_RELATIONS = {"==": "=", "<=": "≤", ">=": "≥", "~=": "≈", "∼": "~", "<~": "≲", ">~": "≳"}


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
    if is_latex(text):
        return strict.names_in(text[:MAX_LENGTH])
    words = re.finditer(_grammar().get_terminal("NAME").pattern.to_regexp(), text)
    return {spelled_out(word[0]) for word in words}


def identifier(typed: str) -> str:
    """The name that a text spells, or "" if it is not a single name."""
    if is_latex(typed):
        return strict.name_of(typed[:MAX_LENGTH])
    return spelled_out(typed) if typed.isidentifier() else ""


def _subtrees(node: _Parsed) -> list[_Parsed]:
    return [child for child in node.children if isinstance(child, Tree)]


@dataclass(frozen=True)
class Approach:
    """The limit in `as x -> 0+`. The side is 1 from above, −1 from below, or 0 if none is given."""

    variable: Name
    point: Node
    side: int


@dataclass(frozen=True)
class Chain:
    """Formulas with a relation sign between each two."""

    sides: tuple[Node, ...]
    signs: tuple[str, ...]
    approach: Approach | None = None

    @classmethod
    def of(cls, relations: Node, approach: Approach | None = None) -> "Chain":
        parts = children(relations)
        return cls(
            parts[::2], tuple(str(s.head) for s in parts[1::2] if isinstance(s, Call)), approach
        )


@dataclass(frozen=True)
class Reader:
    text: str
    values: Collection[str] = ()
    """Names that were given numbers."""
    functions: Mapping[str, tuple[int, ...]] = field(default_factory=lambda: FUNCTIONS)
    words: Collection[str] = ()
    """Names that have a meaning of their own."""
    curves: Collection[str] = ()
    """Those of the words that stand for functions of a fixed variable, such as a density."""
    laws: Collection[str] = ()
    own: Mapping[str, int] = field(default_factory=dict)
    """The user's functions, with the number of arguments of each."""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_LENGTH:
            raise InputError(f"the text is beyond the limit of {MAX_LENGTH} characters")
        if not self.text.strip():
            raise InputError("the text is empty")
        escape = _ESCAPED_COMMAND.search(self.text)
        if escape and (is_latex(self.text) or escape[0][0] not in "\t\n" or escape[0][3:]):
            message = "a backslash was taken for an escape. Write r'…' in Python, and '…' in TOML"
            raise pointing_at(self.text, escape.start(), message)

    @property
    def _latex(self) -> strict.LatexReader:
        names = {*self.values, *self.words}
        return strict.LatexReader(
            self.text, names, self.functions, self.curves, self.laws, self.own
        )

    def formula(self) -> Node:
        if is_latex(self.text):
            return self._latex.formula()
        return self._checked(_subtrees(self._parsed("formula"))[0])

    def law(self) -> Node:
        return self._latex.law() if is_latex(self.text) else self._checked(self._parsed("law"))

    def chain(self) -> Chain:
        if is_latex(self.text):
            sides, approach = self._latex.statement()
            return Chain.of(sides, Approach(*approach) if approach else None)
        relations, *approaches = _subtrees(self._parsed("statement"))
        return Chain.of(self._checked(relations), *map(self._approach, approaches))

    def _approach(self, parsed: _Parsed) -> Approach:
        (name, _, side), (point,) = parsed.children, _subtrees(parsed)
        variable = Name(str(name), span=self._span(name))
        return Approach(
            variable, self._checked(point), 0 if side is None else 1 if side == "+" else -1
        )

    def _span(self, token: object) -> Span:
        assert isinstance(token, Token)
        return Span(self.text, token.start_pos or 0, token.end_pos or 0)

    def _checked(self, parsed: _Parsed) -> Node:
        node = self._node(parsed)
        check_one_reading(node, self.values, self.curves)
        return node

    def _parsed(self, start: str) -> _Parsed:
        parser = _grammar().parse_interactive(start=start)
        callable_names = {*self.functions, *self.laws}
        try:
            lexed = _grammar().lex(self.text)
            for token in tokens.classify(self.text, lexed, callable_names, self.own):
                if token.type == "NAME":
                    self._check_name(token)
                parser.feed_token(token)
            tree: _Parsed = parser.feed_token(Token("$END", ""))
        except UnexpectedInput as error:
            if isinstance(error, UnexpectedToken) and error.token.type == "$END":
                raise pointing_at(self.text, len(self.text), "the text ends too early") from None
            position = error.pos_in_stream or 0
            found = error.token if isinstance(error, UnexpectedToken) else self.text[position]
            hint = ". A prime goes on a function, as in f'(x)" * (found[0] in "'′″’")
            raise pointing_at(self.text, position, f"unexpected {str(found)!r}{hint}") from None
        return tree

    def _check_name(self, token: Token) -> None:
        name, known = str(token), [*self.values, *self.words, *CONSTANTS]
        if name in known or is_symbol(name):
            return
        close = difflib.get_close_matches(
            name.lower(), [*self.functions, *self.own, *self.laws, *known, *GREEK], n=1, cutoff=0.7
        )
        usage = f"write a product of letters as a*x, and a variable as a letter, such as x_{name}"
        hint = f"did you mean {close[0]}?" if close else usage
        if self.laws and not close:
            hint += f". The named laws are {', '.join(sorted(self.laws))}"
        raise pointing_at(self.text, token.start_pos or 0, f"unknown name {name!r}; {hint}")

    def _node(self, parsed: _Parsed, depth: int = 0) -> Node:
        span = Span(self.text, parsed.meta.start_pos, parsed.meta.end_pos)
        if depth > 4 * tokens.MAX_NESTING:
            raise pointing_at(
                self.text, span.start, f"nesting is beyond the limit of {tokens.MAX_NESTING}"
            )

        def read(child: _Parsed) -> Node:
            return self._node(child, depth + 1)

        first = parsed.children[0]
        match parsed.data:
            case "number":
                return self._number(first)
            case "name":
                return Name(str(first), span=span)
            case "named_law":
                return Call(str(first), (), span)
            case "add" | "subtract":
                terms = []
                while parsed.data in ("add", "subtract"):  # a loop, so that long sums are not deep
                    is_added, (parsed, last) = parsed.data == "add", _subtrees(parsed)
                    place = Span(self.text, parsed.meta.end_pos, last.meta.end_pos)
                    terms.append(read(last) if is_added else Call("negate", (read(last),), place))
                return Call("add", (read(parsed), *reversed(terms)), span)
            case "superscript":
                (base,) = map(read, _subtrees(parsed))
                return Call("power", (base, self._number(parsed.children[1])), span)
            case "relations":
                parts = (
                    read(child)
                    if isinstance(child, Tree)
                    else Call(_RELATIONS.get(str(child), str(child)), (), self._span(child))
                    for child in parsed.children
                )
                return Call("relations", tuple(parts), span)
            case "primed_call":
                primes, (given,) = parsed.children[1], _subtrees(parsed)
                count = Fraction(len(unicodedata.normalize("NFKC", str(primes))))
                plain = self._call(str(first), None, tuple(map(read, _subtrees(given))), span)
                return Call("prime", (plain, Number(count, self._span(primes))), span)
            case "call" | "bare_call":
                given = _subtrees(parsed)[-1]
                arguments = _subtrees(given) if parsed.data == "call" else [given]
                return self._call(str(first), parsed.children[1], tuple(map(read, arguments)), span)
        head = str(parsed.data)
        return Call(_HEADS.get(head, head), tuple(map(read, _subtrees(parsed))), span)

    def _call(self, name: str, order: object, arguments: tuple[Node, ...], span: Span) -> Node:
        counts = (self.own[name],) if name in self.own else self.functions.get(name)
        if counts and len(arguments) not in counts:
            message = f"{name} takes {counts[-1]} argument(s), not {len(arguments)}"
            raise pointing_at(self.text, span.start, message)
        node = Call(
            Defined(name) if name in self.own else SYNONYMS.get(name, name), arguments, span
        )
        if not isinstance(order, Tree):
            return node
        exponent = self._number(order.children[-1])
        if _subtrees(order) or exponent.value < 0:
            message = f"this has two readings: the inverse of {name}, and 1/{name}(...)"
            raise pointing_at(self.text, span.start, message)
        return Call("power_of_function", (node, exponent), span)

    def _number(self, token: object) -> Number:
        span = self._span(token)
        plain = (
            unicodedata.normalize("NFKC", str(token)).replace("−", "-").replace("⁄", "/").lower()
        )
        if abs(int(plain.partition("e")[2] or 0)) > MAX_DECIMAL_EXPONENT:
            message = f"this number is beyond the limit of 1e±{MAX_DECIMAL_EXPONENT}"
            raise pointing_at(self.text, span.start, message)
        return Number(Fraction(plain), span)
