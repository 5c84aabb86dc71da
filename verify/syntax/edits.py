"""The small slips that turn one formula into another, made in its text so that the rest stays as typed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from verify.syntax.ambiguity import source
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.heads import Symbol
from verify.syntax.latex.vocabulary import is_latex
from verify.syntax.reader import Chain
from verify.syntax.tree import Call, Name, Node, Number, Span, children, has_head, number, walk

KINDS = (
    "strictness",
    "direction",
    "sign",
    "exponent",
    "factorial",
    "range",
    "number",
    "factor",
    "term",
    "symbol",
    "missing factor",
)
"""The kinds of edit, from the smallest change to the largest. Repairs are tried in this order."""
_TWINS = {
    "sin": "cos",
    "cos": "sin",
    "sinh": "cosh",
    "cosh": "sinh",
    "tanh": "coth",
    "coth": "tanh",
}
"""Functions that are easily written for each other."""
_ARITHMETIC = ("add", "negate", "multiply", "adjoin", "divide")
_CLOSED = re.compile(r"([)\]|]|[vV]ert|rangle)$")
"""The end of a bracket, a norm or a function's argument, where a square may have stood."""
_RELATION = re.compile(r"<=|>=|[<>≤≥](?!~)|\\[lg]eq?(?![a-z])")
_STRICTNESS = {"<": "<=", ">": ">=", "<=": "<", ">=": ">", "≤": "<", "≥": ">"}


@dataclass(frozen=True)
class Edit:
    kind: str
    start: int
    stop: int
    new: str

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.stop :]


def span_of(node: Node) -> Span:
    assert isinstance(node, Number | Name | Call)
    return node.span


def replacing(kind: str, node: Node, new: str) -> Edit:
    if new == "1" and isinstance(node, Number) and _is_coefficient(node):
        new = ""
    return Edit(kind, span_of(node).start, span_of(node).stop, new)


def _shifts(kind: str, node: Node) -> Iterator[Edit]:
    """Edits that add 1 to the node or subtract 1. If it ends in an integer, that is changed."""
    inner = node.args[0] if isinstance(node, Call) and node.head == "group" else node
    last = inner.args[-1] if isinstance(inner, Call) and inner.head == "add" else inner
    last = last.args[0] if isinstance(last, Call) and last.head == "negate" else last
    if isinstance(last, Number) and source(last).isdecimal():
        yield replacing(kind, last, str(last.value + 1))
        if last.value == 1 and isinstance(inner, Call) and inner.head == "add":
            yield Edit(kind, span_of(inner.args[-2]).stop, inner.span.stop, "")
        elif last.value:
            yield replacing(kind, last, str(last.value - 1))
    elif source(inner) not in ("inf", "oo", "∞", "-inf") and source(inner)[0] not in "⁻⁰¹²³⁴⁵⁶⁷⁸⁹":
        brackets = "{}" if kind == "range" else "({})"
        if is_latex(text := span_of(node).text) and kind != "factorial":
            is_braced = text[: span_of(node).start].rstrip()[-1:] not in ("^", "_")
            brackets = "{}" if is_braced else "{{{}}}"
        yield from (
            replacing(kind, node, brackets.format(f"{source(inner)} {sign} 1")) for sign in "+-"
        )


def _of_terms(node: Call) -> Iterator[Edit]:
    """For each term of a sum after the first, flip its sign or drop it."""
    text = node.span.text
    for before, term in zip(node.args, node.args[1:], strict=False):
        start, stop = span_of(before).stop, span_of(term).stop
        if sign := re.search("[-+−–]", text[start:stop]):
            yield Edit(
                "sign", start + sign.start(), start + sign.end(), "-" if sign[0] == "+" else "+"
            )
            yield Edit("term", start, stop, "")


def _is_later_term(node: Call) -> bool:
    """Whether a negation is the minus between two terms, which `_of_terms` edits."""
    before = node.span.text[: node.span.start].rstrip()
    return bool(before) and before[-1] not in "([{,=<>≤≥≠≈~∼≲≳≍^*/|"


def _is_coefficient(node: Number) -> bool:
    """Whether it starts a term and touches a factor, so that a 1 would be left out."""
    before, after = node.span.text[: node.span.start].rstrip(), node.span.text[node.span.stop :]
    token = tex.TOKEN.match(after)
    word = token[0].removeprefix("\\") if token else ""
    is_factor = token and (
        token[0].isalpha() or token[0] in tex.LETTERS or word in tex.OPERATOR_WORDS
    )
    command = before.rpartition("\\")[2]
    is_first = before[-1:] in "+-=({[" or command in tex.FUNCTION_NAMES.keys() - {"sqrt"}
    return is_first and bool(is_factor or word in ("frac", "sqrt", "mathrm"))


def _of_node(node: Node) -> Iterator[Edit]:
    if isinstance(node, Number) and source(node).isdecimal():
        values = {node.value + 1, node.value - 1, 2 * node.value, node.value / 2} - {node.value}
        yield from (
            replacing("number", node, str(v))
            for v in sorted(values)
            if v > 0 and v.denominator == 1
        )
    if not isinstance(node, Call) or any(span_of(arg).text != node.span.text for arg in node.args):
        return
    if node.head == "add":
        yield from _of_terms(node)
    elif node.head == "negate" and not _is_later_term(node):
        yield replacing("sign", node, source(node.args[0]))
    elif node.head == "power" and node.args[1] == number(2):
        yield replacing("exponent", node.args[1], "3")
        yield replacing("exponent", node, source(node.args[0]))
    elif node.head in ("power", "power_of_function"):
        yield from _shifts("exponent", node.args[1])
    elif node.head == "factorial":
        yield from _shifts("factorial", node.args[0]) if source(node).endswith("!") else ()
        yield replacing(
            "factorial",
            node,
            f"({source(node.args[0])})" if not source(node).endswith("!") else source(node)[:-1],
        )
    elif node.head in ("sum", "product") and len(node.args) == 4:
        yield from (edit for end in node.args[2:] for edit in _shifts("range", end))
    elif node.head in ("multiply", "adjoin", "divide"):
        kept = node.args[: 1 if node.head == "divide" else 2]
        yield from (replacing("factor", node, source(part)) for part in kept)


def _of_side(side: Node) -> list[Edit]:
    """The edits within one side, and its negative, double and half; the smallest kind first."""
    found = [edit for node in _typed(side) for edit in _of_node(node)]
    size = children(side)[0] if has_head(side, "negate") else side
    if source(side) != "0" and span_of(size).text == span_of(side).text:
        wrapped = f"({source(size)})" if has_head(size, "add") else source(size)
        found += [replacing("sign", side, f"-{wrapped}")] * (size is side)
        scaled = (f"2*{wrapped}", f"{wrapped}/2")
        if is_latex(span_of(side).text):
            scaled = (rf"2 \cdot {wrapped}", rf"\frac{{{source(size)}}}{{2}}")
        found += (replacing("factor", size, new) for new in scaled)
    return sorted(found, key=lambda edit: KINDS.index(edit.kind))


def _braced(old: Node, new: str) -> str:
    """The new text, in brackets after a slash, or in braces if TeX would cut it or join it to a neighbour."""
    span = span_of(old)
    if " " in new and span.text[: span.start].rstrip().endswith("/"):
        return f"({new})"
    if len(new) == 1 and not re.search(r"\\[A-Za-z]+$", span.text[: span.start]):
        return new
    neighbours = span.text[span.start - 1 : span.start] + span.text[span.stop : span.stop + 1]
    return f"{{{new}}}" if re.search(r"[\w^]", neighbours) else new


def _of_digits(node: Number) -> Iterator[Edit]:
    """A wrong digit, or two that have changed places."""
    text = source(node)
    places = [k for k, digit in enumerate(text) if digit.isdecimal()]
    if "." not in text:
        digits = range(1, 10) if len(text) == 1 else ()
        yield from (replacing("symbol", node, str(digit)) for digit in digits)
    for k in places if "." in text else ():
        yield from (replacing("number", node, f"{text[:k]}{d}{text[k + 1 :]}") for d in range(10))
    swapped = (text[:k] + text[k + 1] + text[k] + text[k + 2 :] for k in range(len(text) - 1))
    well_formed = (new for new in swapped if re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", new))
    yield from (replacing("number", node, new) for new in well_formed)
    for shifted in (
        (Decimal(text).scaleb(k) for k in (-1, 1)) if re.fullmatch(r"\d*\.\d+", text) else ()
    ):
        yield replacing("number", node, f"{shifted:f}")


def _of_a_term(term: Node, symbols: Sequence[str], *, is_first: bool) -> Iterator[Edit]:
    """A factor, a half or a minus that a term, an exponent or an argument has lost."""
    text = source(term)
    if text != "1":
        yield replacing("factor", term, _braced(term, f"2 {text}"))
        yield from (
            replacing("missing factor", term, _braced(term, f"{s} {text}")) for s in symbols
        )
    if not isinstance(term, Number):
        yield replacing("factor", term, _braced(term, rf"\frac{{{text}}}{{2}}"))
    if is_first:
        yield replacing("sign", term, _braced(term, f"-{text}"))


def _terms_in(node: Node) -> Iterator[tuple[Node, bool]]:
    """The terms, exponents and arguments right under a node, and whether each lacks a sign of its own."""
    parts = children(node)
    if has_head(node, "power"):
        parts = parts[1:]
    elif not has_head(node, "add", "divide", "binomial", "sqrt", "exp", "log", *_TWINS):
        parts = ()
    for index, part in enumerate(parts):
        is_bracketed = has_head(part, "group") and not has_head(node, "add", "divide")
        part = children(part)[0] if is_bracketed else part
        term = children(part)[0] if has_head(part, "negate") else part
        if span_of(term).text == span_of(node).text and not has_head(term, "add"):
            yield term, term is part and not index


def _rarer_edits(node: Node, symbols: Sequence[str]) -> Iterator[Edit]:
    """Further edits for LaTeX: a square lost or gained, a wrong digit or letter, a lost factor."""
    text, head = source(node), getattr(node, "head", None)
    if isinstance(node, Number):
        yield from _of_digits(node)
    elif isinstance(node, Name) or (isinstance(head, Symbol) and not head.is_applied):
        yield replacing("exponent", node, f"{text}^2")
        yield from (
            replacing("symbol", node, _braced(node, other)) for other in symbols if other != text
        )
    elif head in ("power", "sqrt"):
        yield replacing("exponent", node, source(children(node)[0]))
    elif head == "divide" and text.startswith(r"\frac"):
        above, below = map(source, children(node))
        is_whole = above == "1" and not has_head(children(node)[1], "add")
        yield replacing("symbol", node, below if is_whole else rf"\frac{{{below}}}{{{above}}}")
    elif head in _TWINS and text.startswith(name := f"\\{head}"):
        yield replacing("symbol", node, text.replace(str(head), _TWINS[str(head)], 1))
        yield replacing("exponent", node, text.replace(name, f"{name}^2", 1))
    elif head not in _ARITHMETIC and _CLOSED.search(text):
        yield replacing("exponent", node, f"{text}^2")
    for term, is_first in _terms_in(node):
        yield from _of_a_term(term, symbols, is_first=is_first)
    if head == "integral" and (lower := children(node)[2]) == Name("inf"):
        yield replacing("sign", lower, _braced(lower, f"-{source(lower)}"))
    if head in ("exp", "group") and not has_head(inner := children(node)[0], "negate"):
        yield replacing("sign", inner, f"-{source(inner)}")


def _typed(side: Node) -> list[Node]:
    """The nodes that stand in the side's text, without those that a notation only implies."""
    return [node for node in walk(side) if span_of(node).text == span_of(side).text]


def _distinct(found: Iterable[Edit], text: str) -> list[Edit]:
    """The first edit that gives each new text."""
    by_result: dict[str, Edit] = {}
    for edit in found:
        by_result.setdefault(edit.applied(text), edit)
    return [edit for new, edit in by_result.items() if new != text]


def of_a_side(side: Node, other: Node) -> list[Edit]:
    """The edits of one side of a paper's step: those of a claim, and the rarer kinds too."""
    nodes = [*_typed(side), *_typed(other)]
    plain = (
        n
        for n in nodes
        if isinstance(n, Name) or getattr(getattr(n, "head", None), "is_applied", None) is False
    )
    symbols = list(dict.fromkeys(source(node) for node in plain if node != Name("inf")))
    found = (
        *_of_side(side),
        *(edit for node in _typed(side) for edit in _rarer_edits(node, symbols)),
    )
    text = span_of(side).text
    # A power is dropped by an edit of its own, and not written as x^1.
    return _distinct(
        (e for e in found if not (e.new == "1" and text[: e.start].endswith("^"))), text
    )


def edits(chain: Chain) -> list[Edit]:
    """A claim's edits: of the relation sign, then of each side from the right, smallest first."""
    text, found = span_of(chain.sides[0]).text, []
    gaps = ((span_of(a).stop, span_of(b).start) for a, b in pairwise(chain.sides))
    for sign in filter(None, (_RELATION.search(text, *gap) for gap in gaps)):
        strict = _STRICTNESS.get(sign[0]) or "<>"["g" in sign[0]]
        found.append(Edit("strictness", *sign.span(), strict))
        reverse = sign[0].translate(str.maketrans("<>≤≥lg", "><≥≤gl"))
        found.append(Edit("direction", *sign.span(), reverse))
    found += (edit for side in reversed(chain.sides) for edit in _of_side(side))
    return _distinct(found, text)
