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


def classify(text: str, lexed: Iterable[Token], functions: Collection[str]) -> Iterator[Token]:
    tokens = list(lexed)
    open_bars = [0]  # one count for each open bracket
    previous = ""
    for index, token in enumerate(tokens):
        kind, value, position = token.type, str(token), token.start_pos or 0
        following = tokens[index + 1].type if index + 1 < len(tokens) else ""
        if kind == "NAME":
            value = spelled_out(value)
            if value == "on":
                kind = "_ON"
            elif value in functions and (following in _OPENING or not is_symbol(value)):
                kind = "FUNCTION"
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
