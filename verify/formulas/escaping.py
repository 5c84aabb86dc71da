"""Plain text, made safe for LaTeX, Markdown and spreadsheets."""

import re
import unicodedata

import sympy as sp

from verify.syntax.names import is_symbol, spelled_out

_IN_ASCII = {
    "≤": "<=",
    "≥": ">=",
    "≠": "/=",
    "≈": "~=",
    "±": "+/-",
    "−": "-",
    "√": "sqrt ",
    "·": "*",
    "∞": "inf",
    "–": "-",
    "→": "->",
    "²": "^2",
    **dict(zip("ąęįųĄĘĮŲđĐħĦ", "aeiuAEIUdDhH", strict=True)),
    "ð": "dh",
    "Ð": "Dh",
    "þ": "th",
    "Þ": "Th",
}
_IN_EVERY_FONT = "ßæÆœŒøØłŁı¡¿§¶£©°×‘’“”—…"
"""Characters beyond ASCII that are passed to pdfLaTeX as they are."""
_OGONEK = "\N{COMBINING OGONEK}"
_MARKUP = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "]": "{]}",
}


def in_ascii(character: str) -> str:
    """A sign or a Greek letter as it is typed, and anything else by its name."""
    name = spelled_out(character)
    typed = _IN_ASCII.get(character, character if name == character else f"{name} ")
    return typed.encode("ascii", "namereplace").decode()


def latex_text(text: str) -> str:
    """Text that pdfLaTeX prints as it is, with other alphabets spelled out."""

    def spelled(c: str) -> str:
        parts = unicodedata.normalize("NFD", c)
        is_accented = c <= "ž" and parts[0].isascii() and _OGONEK not in parts
        return c if c.isascii() or is_accented or c in _IN_EVERY_FONT else in_ascii(c)

    plain = "".join(map(spelled, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub(
        r"[#$%&_{}\\^~<>|\[\]]", lambda match: _MARKUP.get(match[0], "\\" + match[0]), plain
    )


def latex_name(name: str) -> str:
    """A parameter's name, in mathematics."""
    is_letter = name.isascii() and is_symbol(name)
    return str(sp.latex(sp.Symbol(name))) if is_letter else rf"\text{{{latex_text(name)}}}"


def latex_number(digits: str) -> str:
    mantissa, _, exponent = digits.replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def markdown_text(text: str) -> str:
    """An underscore within a word is left alone, since it marks nothing there."""
    escaped = re.sub(
        r"[\\`*{}\[\]#|$~!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split())
    )
    return escaped.replace("&", "&amp;").replace("<", "&lt;")


def spreadsheet_text(text: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula, or for a date as in 3/2."""
    return f"'{text}" if re.match(r"\s*[-+=@＝＋－＠]|[\d\s]+[-/:][-/:\d\s]+$", text) else text
