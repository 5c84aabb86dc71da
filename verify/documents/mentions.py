"""What the sentences near a step hint of each symbol's range, also where no condition can be read.

A hint is never assumed. It only keeps the review from guessing a narrower domain than the author's.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from verify.syntax.latex import vocabulary as tex

_FORMULA = re.compile(r"\$([^$]*)\$")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_SEPARATOR = re.compile(r"[,;=<>≤≥≠∈]|\\(?:forall|notin|gg)(?![a-z])")
_SIGNS = tex.SIGNS | {"\\in": "∈", "\\pm": "±", "\\lvert": "|", "\\rvert": "|"}
_SUBJECT = re.compile(r"[\s(|]*\\?([A-Za-z]+)(_\S+?)?[\s|)]*")
_NEGATIVE_END = re.compile(r"(\W|\\left)*[-±]")
_WHOLE_END = re.compile(r"…|mathbb\W*Z|(?<![\\A-Za-z])[j-nJ-N](?![A-Za-z])")
_THE_LINE = re.compile(r"(mathb[bf]\W*|\\)R\b(?!\W*[_^]\W*[+>≥])")
_ALL_INTEGERS = re.compile(r"∈\W*(mathb[bf]\W*|\\)Z\W*$")
_NOT_ZERO = re.compile(r"≠\s*0\s*$")
_NEGATIVE = re.compile(r"(?<!non-)(?<!non )\bnegative")
_ANY_SIGN = re.compile(
    r"\b(non-? ?(positive|zero)|reals?|signs?|arbitrary|obtuse|quadrant|for (all|any|every|each))\b"
)
_OPPOSITE = re.compile(r"\b(otherwise|unless|outside|except)\b", re.IGNORECASE)
_POSITIVE = re.compile(
    r"(?<!non-)(?<!non )(?<!not )\bpositive(?! (or|and) negative)|non-? ?negative"
)
_NOT_WHOLE = re.compile(
    r"\b(reals?|irrational|fraction\w*|continuous|wave ?numbers?|(non-?|half-)integ\w+"
    r"|not (\w+ ){0,3}(integers?|whole))\b"
)
_BOUNDED = re.compile(r"\b(than|between|exceed\w*|above|below|at (least|most))\b")


class Hint(NamedTuple):
    may_be_negative: bool
    may_be_fractional: bool
    counts_both_ways: bool
    """Whether it runs over negative whole numbers too, as in −N ≤ k ≤ N."""


def _by_words(words: str) -> Hint | None:
    """What the words allow a symbol that stands alone among them."""
    is_negative = bool(_NEGATIVE.search(words))
    is_signed = is_negative or bool(_ANY_SIGN.search(words) and not _POSITIVE.search(words))
    found = Hint(is_signed, bool(_NOT_WHOLE.search(words)), is_negative)
    return found if any(found) or _BOUNDED.search(words) else None


def _by_a_range(text: str, ends: Sequence[str], words: str) -> Hint:
    """What a relation with these ends allows its subject."""
    is_two_sided = any(map(_NEGATIVE_END.match, ends)) or bool(_ALL_INTEGERS.search(text))
    counts = is_two_sided and bool(_WHOLE_END.search(" ".join(ends)))
    is_real = _THE_LINE.search(text) or (is_two_sided and not counts)
    is_signed = is_two_sided or is_real or _NOT_ZERO.search(text) or _OPPOSITE.search(words)
    is_fractional = is_real or _NOT_WHOLE.search(words) or "\\notin" in text
    return Hint(bool(is_signed or "|" in text), bool(is_fractional), counts)


def _of_a_formula(formula: str, words: str) -> Iterator[tuple[str, Hint]]:
    text = _COMMAND.sub(lambda command: _SIGNS.get(command[0], command[0]), formula)
    if "=" in text and "…" not in text and "±" not in text:
        return
    pieces = [piece for piece in _SEPARATOR.split(text) if piece.strip()]
    ends = [piece for piece in pieces if not _SUBJECT.fullmatch(piece)]
    is_alone = set(_SEPARATOR.findall(text)) <= {",", "\\forall"}
    hint = _by_words(words) if is_alone else _by_a_range(text, ends, words)
    subjects = {found[1] for found in map(_SUBJECT.fullmatch, pieces) if found}
    in_ends = set(re.findall("[A-Za-z]+", " ".join(ends)))
    yield from ((stem, hint) for stem in subjects - in_ends if hint)


def hints(sentences: Sequence[str]) -> dict[str, Hint]:
    """For each symbol whose range these sentences speak of, what the last of them allows."""
    found: dict[str, Hint] = {}
    for sentence, following in zip_longest(sentences, sentences[1:], fillvalue=""):
        turn = " otherwise" * bool(_OPPOSITE.match(following.lstrip()))
        words, own = _FORMULA.sub(" ", sentence).lower() + turn, dict[str, Hint]()
        for formula in _FORMULA.findall(sentence):
            for stem, hint in _of_a_formula(formula, words):
                own[stem] = Hint(*map(max, hint, own.get(stem, hint)))
        found |= own
    return found
