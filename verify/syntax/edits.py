"""The small slips that turn one formula into another, made in its text so that the rest stays as typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from verify.syntax.ambiguity import source
from verify.syntax.reader import Chain
from verify.syntax.tree import Call, Name, Node, Number, Span, has_head, walk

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
)
"""From the smallest."""
_RELATION = re.compile("<=|>=|[<>≤≥](?!~)")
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
    return Edit(kind, span_of(node).start, span_of(node).stop, new)


def _shifts(kind: str, node: Node) -> Iterator[Edit]:
    """One more and one less. If it ends in a number, changing that is the same."""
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
        yield from (
            replacing(kind, node, brackets.format(f"{source(inner)} {sign} 1")) for sign in "+-"
        )


def _of_terms(node: Call) -> Iterator[Edit]:
    text = node.span.text
    for before, term in zip(node.args, node.args[1:], strict=False):
        start, stop = span_of(before).stop, span_of(term).stop
        if sign := re.search("[-+−–]", text[start:stop]):
            yield Edit(
                "sign", start + sign.start(), start + sign.end(), "-" if sign[0] == "+" else "+"
            )
            yield Edit("term", start, stop, "")


def _is_later_term(node: Call) -> bool:
    before = node.span.text[: node.span.start].rstrip()
    return bool(before) and before[-1] not in "([{,=<>≤≥≠≈~∼≲≳≍^*/|"


def _of_node(node: Node) -> Iterator[Edit]:
    if isinstance(node, Number) and source(node).isdecimal():
        values = {node.value + 1, node.value - 1, 2 * node.value, node.value / 2} - {node.value}
        yield from (
            replacing("number", node, str(v))
            for v in sorted(values)
            if v > 0 and v.denominator == 1
        )
    if not isinstance(node, Call):
        return
    if node.head == "add":
        yield from _of_terms(node)
    elif node.head == "negate" and not _is_later_term(node):
        yield replacing("sign", node, source(node.args[0]))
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
    found = [edit for node in walk(side) for edit in _of_node(node)]
    if not has_head(side, "negate") and source(side) != "0":
        wrapped = f"({source(side)})" if has_head(side, "add") else source(side)
        found.append(replacing("sign", side, f"-{wrapped}"))
        found += (replacing("factor", side, new) for new in (f"2*{wrapped}", f"{wrapped}/2"))
    return sorted(found, key=lambda edit: KINDS.index(edit.kind))


def edits(chain: Chain) -> list[Edit]:
    """The smallest first: in the relation, on the right, where a paper's formula stands, then on the left."""
    text, found = span_of(chain.sides[0]).text, []
    gaps = ((span_of(a).stop, span_of(b).start) for a, b in pairwise(chain.sides))
    for sign in filter(None, (_RELATION.search(text, *gap) for gap in gaps)):
        found.append(Edit("strictness", *sign.span(), _STRICTNESS[sign[0]]))
        found.append(
            Edit("direction", *sign.span(), sign[0].translate(str.maketrans("<>≤≥", "><≥≤")))
        )
    distinct: dict[str, Edit] = {}
    for edit in (*found, *(edit for side in reversed(chain.sides) for edit in _of_side(side))):
        distinct.setdefault(edit.applied(text), edit)
    return [edit for new, edit in distinct.items() if new != text]
