"""Plain text, made safe for LaTeX."""

import re
import unicodedata

from verify.formulas.vocabulary import spelled_out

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
}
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


def latex_text(text: str) -> str:
    """Text that pdfLaTeX prints as it is, with other alphabets spelled out."""

    def spelled(c: str) -> str:
        if c.isascii() or (c <= "ž" and unicodedata.normalize("NFD", c)[0].isascii()):
            return c
        return _IN_ASCII.get(c, f"{spelled_out(c)} ").encode("ascii", "namereplace").decode()

    plain = "".join(map(spelled, " ".join(text.split())))
    return re.sub(
        r"[#$%&_{}\\^~<>|\[\]]", lambda match: _MARKUP.get(match[0], "\\" + match[0]), plain
    )
