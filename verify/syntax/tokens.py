"""The two choices that a grammar cannot make: function or symbol, and opening or closing bar."""

from collections.abc import Collection, Iterable, Iterator

from lark import Token

from verify.errors import TwoReadings, pointing_at
from verify.syntax.names import is_symbol, spelled_out

MAX_NESTING = 30

_OPENING = {"LPAR", "LSQB", "LBRACE"}
_CLOSING = {"RPAR", "RSQB", "RBRACE"}
_ENDS_OPERAND = _CLOSING | {"NAME", "NUMBER", "SUPERSCRIPT", "BANG", "_CLOSE_BAR"}
_STARTS_OPERAND = _OPENING | {"NAME", "NUMBER", "_ROOT"}
_FUNCTION_IF_IT_HOLDS = {"P": "RELATION", "beta": "COMMA"}
"""These names are functions only if their bracket holds such a token: P(z > 1), beta(a, b).

Otherwise they are numbers, as in beta(1 - beta).
"""


def classify(
    text: str, lexed: Iterable[Token], functions: Collection[str], own: Collection[str]
) -> Iterator[Token]:
    """Mark each name as a function or a symbol, and each bar as opening or closing.

    A letter in `functions` is a function only before a bracket. A name in `own` always is one.
    """
    tokens = _with_approach(list(lexed))
    open_bars = [0]  # one count for each open bracket
    previous = ""
    for index, token in enumerate(tokens):
        kind, value, position = token.type, str(token), token.start_pos or 0
        following = tokens[index + 1].type if index + 1 < len(tokens) else ""
        if kind == "NAME":
            value = spelled_out(value)
            if value == "on":
                kind = "_ON"
            elif value in own or (value in functions and not is_symbol(value)):
                kind = "FUNCTION"
            elif value in functions and following in {*_OPENING, "PRIMES"}:
                needed = _FUNCTION_IF_IT_HOLDS.get(value)
                kind = "FUNCTION" if not needed or needed in _within(tokens[index + 1 :]) else kind
        elif value == "!=":
            if not text[position - 1 : position].isspace():
                message = (
                    "!= has two readings: ≠, and a factorial before =. Write a != b, or n! = b"
                )
                raise pointing_at(text, position, message, TwoReadings)
            value = "≠"
        elif kind in _OPENING:
            open_bars.append(0)
        elif kind in _CLOSING and len(open_bars) > 1:
            open_bars.pop()
        elif kind == "BAR":
            closes = open_bars[-1] > 0 and previous in _ENDS_OPERAND
            if closes and following in _STARTS_OPERAND and _has_bar_ahead(tokens[index + 1 :]):
                raise pointing_at(
                    text,
                    position,
                    "these bars have two readings: |a|b|c| is abs(a)*b*abs(c) or abs(a*abs(b)*c). "
                    "Write abs(...), or put * after the bar",
                )
            kind = "_CLOSE_BAR" if closes else "_OPEN_BAR"
            open_bars[-1] += -1 if closes else 1
        if len(open_bars) - 1 + sum(open_bars) > MAX_NESTING:
            raise pointing_at(text, position, f"nesting is beyond the limit of {MAX_NESTING}")
        previous = kind
        yield token.update(type=kind, value=value)


def _with_approach(tokens: list[Token]) -> list[Token]:
    """The tokens, with the `as` and the final sign of `as x -> 0+` given their own types."""
    for index, (word, _, arrow) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False)):
        if word == "as" and arrow.type == "_TO":
            tokens[index] = word.update(type="_AS")
            if tokens[-1].type in ("PLUS", "_MINUS"):
                side = tokens[-1].update(type="SIDE")
                return [*tokens[: -2 if tokens[-2].type == "_POWER" else -1], side]
    return tokens


def _within(tokens: list[Token]) -> Iterator[str]:
    """The types of the tokens directly inside the bracket that the list starts with."""
    depth = 0
    for token in tokens:
        depth += (token.type in _OPENING) - (token.type in _CLOSING)
        if depth == 0:
            return
        yield from [token.type] * (depth == 1)


def _has_bar_ahead(tokens: list[Token]) -> bool:
    """Whether a bar follows within the same brackets."""
    depth = 0
    for token in tokens:
        depth += (token.type in _OPENING) - (token.type in _CLOSING)
        if depth < 0 or (depth == 0 and token.type in {"COMMA", "RELATION"}):
            return False
        if depth == 0 and token.type == "BAR":
            return True
    return False
