"""A review as text, as JSON, or as one HTML page that needs no network."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from verify.documents.review import Review
from verify.documents.scopes import Display
from verify.documents.steps import Step
from verify.judge.claim import listed
from verify.report.files import replacing
from verify.syntax.latex.vocabulary import ARROW_COMMANDS
from verify.syntax.names import GREEK
from verify.syntax.printer import SIGNS

_COMMONEST = 4
_LAYOUT_ATTRIBUTES = {"displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"}
_LAYOUT_ATTRIBUTES |= {"linethickness", "columnalign", "minsize", "maxsize", "lspace", "rspace"}


def _sign(text: str) -> str:
    return (SIGNS | ARROW_COMMANDS).get(text, text)


def witness_text(step: Step) -> str:
    assert step.witness is not None
    witness = step.witness
    first, second = witness.labels or ("left side", "right")
    place = f"at {listed(witness.at)}, " if witness.at else ""
    return f"{place}the {first} is {witness.left} and the {second} is {witness.right}"


def _block(step: Step) -> Iterator[str]:
    label = f" ({step.label})" if step.label else ""
    yield f"{step.file}:{step.line}: {step.status}{label}: {step.reason}"
    yield f"  step     {step.left} {_sign(step.relation)} {step.right}"
    yield from [f"  witness  {witness_text(step)}"] if step.witness else ()
    yield from [f"  repair   {step.repair}"] if step.repair else ()


def summary(review: Review) -> list[str]:
    """The line of counts, and the commonest reasons for which steps are unchecked."""
    unchecked = (step.reason for step in review.steps if step.status == "unchecked")
    kinds = Counter(reason.partition(":")[0] for reason in unchecked).most_common(_COMMONEST)
    return [repr(review), *(f"{count:6} unchecked: {kind}" for kind, count in kinds)]


def text(review: Review, *, everything: bool = False) -> str:
    shown = review.steps if everything else review.suspects
    lines = [*(line for step in shown for line in _block(step)), *review.notes, *summary(review)]
    # A document may hold characters that a terminal would obey.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def as_json(review: Review) -> dict[str, object]:
    keys = ("file", "line", "label", "left", "relation", "right", "status", "reason", "repair")
    steps = [
        {key: getattr(step, key) for key in keys}
        | {
            "witness": step.witness
            and {k: getattr(step.witness, k) for k in ("at", "left", "right")}
        }
        for step in review.steps
    ]
    counts = {"displays": len(review.displays), **review.counts}
    return {"summary": counts, "steps": steps, "notes": review.notes}


def in_greek(text: str) -> str:
    def letter(command: re.Match[str]) -> str:
        case = "CAPITAL" if command[1][0].isupper() else "SMALL"
        return unicodedata.lookup(f"GREEK {case} LETTER {command[1].upper().replace('MBD', 'MD')}")

    return re.sub(rf"\\((?i:{'|'.join(GREEK)}|pi))(?![A-Za-z])", letter, text)


def mathml(latex: str) -> str:
    """The formula as MathML, with only layout attributes, so that a paper cannot inject markup."""
    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(rf"\displaystyle {latex}")
    except Exception:  # its errors have no common base
        return f"<code>{html.escape(latex)}</code>"
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {k: v for k, v in element.attrib.items() if k in _LAYOUT_ATTRIBUTES}
    return ElementTree.tostring(root, encoding="unicode")


class Line(NamedTuple):
    words: str
    sign: str
    formula: str
    step: Step | None


def _lines(display: Display, steps: Sequence[Step]) -> Iterator[Line]:
    """A line of the page for each side of each chain."""
    judged = {link.sign: step for link, step in zip(display.links(0), steps, strict=True)}
    for place, chain in enumerate(display.chains):
        words = chain.lead.strip(" ,.;") if place else ""
        yield Line(words, "", chain.sides[0], None)
        for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
            yield Line("", _sign(sign.text), side, judged.get(sign))


def page(review: Review) -> str:
    import jinja2

    source = resources.files(__package__).joinpath("review.html").read_text(encoding="utf-8")
    return jinja2.Template(source, autoescape=True).render(
        review=review,
        summary=summary(review),
        lines=_lines,
        mathml=mathml,
        witness=witness_text,
        greek=in_greek,
    )


def write(path: Path, review: Review) -> None:
    with replacing(path) as draft:
        draft.write_text(page(review), encoding="utf-8")
