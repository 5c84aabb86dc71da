"""The parts of a document that a review needs, in order: headings, proofs, directives and mathematics."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verify.documents.bases import base_of_unit, stated_base
from verify.documents.prose import SENTENCE_END
from verify.documents.source import DIRECTIVE, PARAGRAPH, Token
from verify.documents.stream import Stream, text_of

_DISPLAYS = {"equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray"}
_DISPLAYS |= {"IEEEeqnarray", "displaymath", "dmath", "empheq", "xalignat"}
_WITH_ARGUMENT = ("alignat", "xalignat", "IEEEeqnarray", "empheq")
_DELIMITERS = {"$": "$", "\\(": "\\)", "$$": "$$", "\\[": "\\]"}
_LEVELS = {f"\\{name}": level for level, name in enumerate(("part", "chapter", "section"))}
_LEVELS |= {"\\subsection": 3, "\\subsubsection": 4}
PROOF = 5
"""The level of a proof, below all headings."""
_COMMAND = re.compile(r"\\[A-Za-z@]+")
_SIGNS_AS_WORDS = ("\\mathbb", "\\gg", "\\ll")
_BEFORE_A_SYMBOL = ("base ", "base-", "large ", "small ", "fixed ")
_OF_LOGARITHMS = re.compile(r"\\(ln|log)(_\W*\d+\W*)?(\s*=\s*\\log_\W*\d+\W*)?")
_MOST_PROSE = 400
"""How many characters of the preceding text are kept."""
_MOST_SENTENCES = 4


@dataclass(frozen=True)
class Boundary:
    """Where a section or a proof begins, or a proof ends."""

    level: int
    opens: bool = True


@dataclass(frozen=True)
class Formula:
    text: str
    """With the macros expanded."""
    offsets: Sequence[int]
    """Where each token starts in the text."""
    tokens: Sequence[Token]
    environment: str
    """The name of the display's environment, or "" for an inline formula."""
    lead: str
    """The words of its sentence that come before it."""
    paragraph: str
    """The last words since the previous display; if there are none, those before that one."""
    sentence: int
    """The number of its sentence, which goes up at each full stop and each display."""
    trail: str = ""
    """The source of the rest of its sentence, with any inline formulas."""
    sentences: tuple[str, ...] = ("",)
    """The source of the last few sentences, up to it, with their inline formulas."""
    base: str = ""
    """The base of logarithms that the text before it last stated, or else that of its unit."""

    @property
    def remark(self) -> str:
        """The words after it, up to the next formula, if they go on with its sentence."""
        words = re.split(r"\$|\\\(", self.trail)[0].lstrip(" ,\n")
        return words if words[:1].islower() else ""

    def token_at(self, offset: int) -> Token:
        return self.tokens[max(bisect_right(self.offsets, offset) - 1, 0)]


def _formula(tokens: Sequence[Token], environment: str, words: str, sentence: int) -> Formula:
    text, offsets = "", []
    for before, token in zip([None, *tokens], tokens, strict=False):
        text += " " * bool(before and token.text[0].isalpha() and _COMMAND.fullmatch(before.text))
        offsets.append(len(text))
        text += " " if token.text.isspace() or token.text == PARAGRAPH else token.text
    return Formula(
        text, offsets, tokens, environment, SENTENCE_END.split(words)[-1], words, sentence
    )


def _content(stream: Stream, closing: str) -> list[Token] | None:
    """Take the tokens up to `closing`. None if the formula is never closed, as after a lone $."""
    found: list[Token] = []
    depth = 0
    while stream:
        token = stream.take()
        if token.text == closing and (closing != "$" or depth <= 0):
            return found
        if (closing, token.text) == ("$", "$$") and depth <= 0:
            if found and (found[-1].text.isspace() or found[-1].line < token.line):
                found.append(token)
                break
            stream.put_back([token._replace(text="$")])
            return found
        found.append(token)
        depth += (token.text == "{") - (token.text == "}")
        if token.text in _LEVELS or (token.text == PARAGRAPH and closing in ("$", "\\)")):
            break
    stream.put_back(found)
    return None


def _spaced(text: str, before: str) -> str:
    """A token as prose, with one space for any run of them. A tie after a dot ends no sentence."""
    is_space = text.isspace() or text == PARAGRAPH or (text == "~" and not before.endswith("."))
    return " " * (not before.endswith(" ")) if is_space else text


def _trail(stream: Stream) -> str:
    """The source ahead, up to the end of a sentence or the next display. It is left in the stream."""
    taken, text = [], ""
    while stream and len(text) < _MOST_PROSE and not SENTENCE_END.search(text[-8:]):
        taken.append(token := stream.take())
        if token.text in ("$$", "\\[", PARAGRAPH) or token.text.startswith("\\begin"):
            break
        text += _spaced(token.text, text)
    stream.put_back(taken)
    return "" if text.lstrip()[:1].isupper() else SENTENCE_END.split(text)[0]


def _stated_base(words: str, before: str) -> str:
    return stated_base(SENTENCE_END.split(words)[-1]) or before


def _as_words(content: Sequence[Token], before: str) -> str:
    """The part of a formula that is copied into the prose, where the patterns of `prose` look for it."""
    text = text_of(content)
    is_symbol = before.endswith(_BEFORE_A_SYMBOL) and re.fullmatch(r"\\?\w+", text)
    if is_symbol or _OF_LOGARITHMS.fullmatch(text):
        return text
    return "".join(f" {each.text}" for each in content if each.text in _SIGNS_AS_WORDS)


def passages(tokens: Sequence[Token], notes: list[str]) -> Iterator[Boundary | Formula | Token]:
    """The boundaries, formulas and directives (as tokens), in order.

    A directive within a display comes before that display.
    """
    texts = [token.text for token in tokens]
    start = texts.index("\\begin{document}") if "\\begin{document}" in texts else 0
    yield from (token for token in tokens[:start] if token.text.startswith(DIRECTIVE))
    stream, prose, paragraph, fresh, sentence = Stream(tokens[start:]), "", "", 0, 0
    base, source = "", ""
    while stream and (token := stream.take()).text != "\\end{document}":
        name = token.text[7:-1].rstrip("*") if token.text.startswith("\\begin{") else ""
        closing = (
            token.text.replace("begin", "end", 1)
            if name in _DISPLAYS
            else _DELIMITERS.get(token.text)
        )
        if token.text in _LEVELS or token.text in ("\\begin{proof}", "\\end{proof}"):
            yield Boundary(_LEVELS.get(token.text, PROOF), token.text != "\\end{proof}")
            prose, paragraph, sentence = "", "", sentence + 1
            source = f"{source}. " * (token.text == "\\begin{proof}")  # its theorem still speaks
        elif token.text.startswith(DIRECTIVE):
            yield token
        elif not closing:
            word = _spaced(token.text, prose)
            prose, fresh = prose[-_MOST_PROSE:] + word, fresh + len(word)
            source = source[-_MOST_SENTENCES * _MOST_PROSE :] + _spaced(token.text, source)
            base = _stated_base(prose, base) if word in (".", ",", ":") else base
        else:
            if name in _WITH_ARGUMENT:
                stream.option()
                stream.argument()
            is_inline, content = closing in ("$", "\\)"), _content(stream, closing)
            if content is None:
                notes += [f"{token.place}: this display is never closed"] * (not is_inline)
                continue
            yield from (each for each in content if each.text.startswith(DIRECTIVE))
            content = [each for each in content if not each.text.startswith(DIRECTIVE)]
            sentence += len(SENTENCE_END.findall(prose[max(0, len(prose) - fresh) :]))
            if content:
                base = _stated_base(prose, base)
                found = _formula(
                    content, "" if is_inline else name or "displaymath", prose, sentence
                )
                paragraph = prose if prose.strip() else paragraph
                yield replace(
                    found,
                    paragraph=paragraph,
                    base=base or base_of_unit(paragraph + found.text),
                    trail=_trail(stream),
                    sentences=tuple(SENTENCE_END.split(source)[-_MOST_SENTENCES:]),
                )
            prose += _as_words(content, prose)
            source += f"${text_of(content)}$" if is_inline else ". "
            prose, fresh, sentence = f"{prose} " * is_inline, 0, sentence + (not is_inline)
