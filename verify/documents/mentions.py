"""What the sentences near a step hint of each symbol's range, also where no condition can be read.

A hint is never assumed. It only keeps the review from guessing a narrower domain than the author's.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from verify.documents.prose import INLINE_FORMULA, TURNS_ROUND
from verify.documents.terms import is_bare, parsed, stems
from verify.errors import InputError
from verify.syntax.latex import vocabulary as tex
from verify.syntax.tree import children, has_head

_LIST = re.compile(r"(\$[^$]*\$(?:(?:\s|,|and\b)*\$[^$]*\$)*)")
"""Formulas that share their adjectives, as in "positive a, b and c"."""
_CLAUSE_END = re.compile(r"[,;]|(?<!real )\b(?:and|while|whereas)\b")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_SEPARATOR = re.compile(r"[,;=<>≤≥≠∈]|:=|\\(?:forall|notin|gg)(?![a-z])")
_SIGNS = tex.SIGNS | {"\\in": "∈", "\\pm": "±", "\\lvert": "|", "\\rvert": "|"}
_INTERVAL = re.compile(r"(?:^|∈)\s*(?:\\left)?[\[\](]([^,;]+)[,;]([^,;]+)[\[\])]\W*$")
_NEGATIVE_END = re.compile(r"(\W|\\left)*[-±]")
_WHOLE_END = re.compile(r"…|mathbb\W*Z|(?<![\\A-Za-z])[j-nJ-N](?![A-Za-z])")
_FRACTIONAL_END = re.compile(r"\W*(\d+[/.]\d|\\[dt]?frac\W*\d\W*\d|\d?\\pi)")
_THE_LINE = re.compile(r"(mathb[bf]\W*|\\)[RQ]\b(?!\W*[_^]\W*[+>≥])")
_ALL_INTEGERS = re.compile(r"∈\W*(mathb[bf]\W*|\\)Z\W*$")
_NOT_ZERO = re.compile(r"≠\s*0\s*$")
_NEGATIVE = re.compile(r"(?<!non-)(?<!non )\bnegative|not positive|(less than|below) zero")
_ANY_SIGN = re.compile(
    r"\b(non-? ?(positive|zero)|reals?|signs?|arbitrary|obtuse|quadrant|for (all|any|every|each))\b"
)
_EVERY_INTEGER = re.compile(r"\b(all|any|every|each) integer")
_OF_ALL_SYMBOLS = re.compile(r"\b(all|any|every|arbitrary) real")
_OPPOSITE = re.compile(rf"{TURNS_ROUND.pattern}|\b(unless|outside|except)\b", re.IGNORECASE)
_POSITIVE = re.compile(
    r"(?<!non-)(?<!non )(?<!not )\bpositive(?! (or|and) negative)|non-? ?negative"
)
_REAL = re.compile(r"\breals?\b")
_NOT_WHOLE = re.compile(
    r"\b(irrational|fraction\w*|continuous|wave ?numbers?|(non-?|half-)integ\w+"
    r"|not (\w+ ){0,3}(integers?|integral|whole))\b"
)
_BOUNDED = re.compile(r"\b(than|between|exceed\w*|above|below|at (least|most)|order\w*|interval)\b")

ANY_SYMBOL = ""
"""The key of a hint that names no symbol, as "on [−1, 1]" does not."""


class Hint(NamedTuple):
    may_be_negative: bool
    may_be_fractional: bool
    counts_both_ways: bool
    """Whether it runs over negative whole numbers too, as in −N ≤ k ≤ N."""


class _Words(NamedTuple):
    sentence: str
    clause: str
    """Those that are about one formula in particular."""


def _widest(hints: Iterable[Hint]) -> Hint:
    return Hint(*map(any, zip(*hints, strict=True)))


@lru_cache(maxsize=4096)
def _subjects(piece: str) -> frozenset[str]:
    """The stems of a lone symbol such as |x̂|, or of one such as ΔE. Otherwise none."""
    try:
        node = parsed(piece.strip("() ") if piece.count("(") != piece.count(")") else piece)
    except InputError:
        return frozenset()
    factors = children(node) if has_head(node, "multiply") else [node]
    are_symbols = all(is_bare(each) and any(stems(each)) for each in factors)
    return frozenset(stems(node) if are_symbols and not re.search("mathbb|-", piece) else ())


def _by_words(words: _Words) -> Hint | None:
    """What the words allow a symbol that stands alone among them."""
    counts = bool(_NEGATIVE.search(words.sentence) or _EVERY_INTEGER.search(words.clause))
    is_signed = counts or (_ANY_SIGN.search(words.sentence) and not _POSITIVE.search(words.clause))
    found = Hint(bool(is_signed), _is_called_fractional(words), counts)
    return found if any(found) or _BOUNDED.search(words.sentence) else None


def _is_called_fractional(words: _Words) -> bool:
    """A "real" is said of its own clause, but a "need not be an integer" may stand further off."""
    return bool(_REAL.search(words.clause) or _NOT_WHOLE.search(words.sentence))


def _by_a_range(text: str, ends: Sequence[str], words: _Words) -> Hint:
    """What a relation with these ends allows its subject."""
    is_two_sided = any(map(_NEGATIVE_END.match, ends)) or bool(_ALL_INTEGERS.search(text))
    has_whole_end = bool(_WHOLE_END.search(" ".join(ends)))
    counts = is_two_sided and has_whole_end
    is_real = _THE_LINE.search(text) or (is_two_sided and not counts)
    is_turned = _OPPOSITE.search(words.sentence) or "\\notin" in text
    is_signed = is_two_sided or is_real or is_turned or _NOT_ZERO.search(text) or "|" in text
    is_continuous = any(map(_FRACTIONAL_END.match, ends)) or (
        _INTERVAL.search(text) and not has_whole_end
    )
    is_fractional = is_real or is_continuous or _is_called_fractional(words) or "\\notin" in text
    return Hint(bool(is_signed), bool(is_fractional), counts)


def _of_a_formula(formula: str, words: _Words) -> Iterator[tuple[str, Hint]]:
    """Each subject, as it is typed, with its hint."""
    text = _COMMAND.sub(lambda command: _SIGNS.get(command[0], command[0]), formula)
    if "=" in text and not re.search("[…±∈]", text):
        return
    pieces = [piece.strip() for piece in _SEPARATOR.split(text) if piece.strip()]
    ends = [piece for piece in pieces if not _subjects(piece)]
    is_alone = set(_SEPARATOR.findall(text)) <= {",", "\\forall"}
    if is_alone and _INTERVAL.search(text) and re.search(r"\b(on|in)\b", words.clause):
        yield ANY_SYMBOL, _by_a_range(text, ends, words)
    elif hint := _by_words(words) if is_alone else _by_a_range(text, ends, words):
        in_ends = {stem for end in ends for stem in _subjects(end.lstrip("\\{[(-± "))}
        yield from ((p, hint) for p in pieces if _subjects(p) - in_ends)


def _of_a_sentence(sentence: str, turn: str) -> Iterator[tuple[str, Hint]]:
    parts = _LIST.split(sentence)
    whole = " ".join(parts[::2]).lower() + turn
    for before, formulas, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}".lower()
        for formula in INLINE_FORMULA.findall(formulas):
            yield from _of_a_formula(formula, _Words(whole, clause))
    if _OF_ALL_SYMBOLS.search(whole) and not INLINE_FORMULA.search(sentence):
        yield ANY_SYMBOL, Hint(True, True, False)


def hints(sentences: Sequence[str]) -> dict[str, Hint]:
    """For each stem whose range these sentences speak of, what the last word on each symbol allows."""
    latest: dict[str, list[Hint]] = {}
    for place, sentence in enumerate(sentences):
        own: dict[str, list[Hint]] = {}
        later = (
            TURNS_ROUND.search(s) or _OPPOSITE.match(s.lstrip()) for s in sentences[place + 1 :]
        )
        turn = " otherwise" * any(later)
        for subject, hint in _of_a_sentence(sentence, turn):
            own.setdefault(subject.strip("()| "), []).append(hint)
        latest.pop(ANY_SYMBOL, None)
        latest |= own
    by_stem: dict[str, list[Hint]] = {}
    for subject, found in latest.items():
        for stem in _subjects(subject) if subject else [ANY_SYMBOL]:
            by_stem.setdefault(stem, []).extend(found)
    return {stem: _widest(found) for stem, found in by_stem.items()}
