"""The witness of a suspect step, in the paper's own symbols."""

from contextlib import suppress
from dataclasses import replace

from verify.claims.models import statement_of
from verify.documents.samples import (
    Sample,
    value_shown,
)
from verify.documents.trial import Trial
from verify.errors import Undecided
from verify.judge.claim import Witness
from verify.judge.comparison import compare
from verify.judge.relation import Relation
from verify.judge.witness import witness
from verify.syntax.latex.heads import PLUS_OR_MINUS
from verify.syntax.lines import linear
from verify.syntax.printer import to_text
from verify.syntax.tree import Node, Number, number, substituted

_DIGITS = (6, 15, 40)
"""A witness shows the first of these numbers of digits at which the sides differ."""


def _part_shown(part: Node, digits: int) -> str:
    if "±" not in (text := value_shown(part, digits)):
        return text
    with suppress(Undecided):
        if (found := compare(Relation(part, "=", number(0)))).holds and found.is_certain:
            return "0"
    return f"({text})"


def _complex_value(trial: Trial, side: Node, sample: Sample, digits: int) -> str:
    weight = trial.reading.abstracted[0].imaginary_weight
    line = weight and linear(side, weight)
    assert line
    imaginary, real = (_part_shown(substituted(part, sample.point), digits) for part in line)
    terms = [real] * (real != "0") + [f"{imaginary} {trial.reading.unit[:1]}"] * (imaginary != "0")
    return " + ".join(terms).replace("+ -", "- ") or "0"


def witness_at(trial: Trial, sample: Sample) -> Witness | None:
    """The witness at this sample, if the judge's thorough comparison also fails there."""
    names = {variable.name: variable.shown for variable in trial.domains.variables}
    at = {**sample.problem.laws}
    weight = trial.reading.abstracted[0].imaginary_weight
    for name, value in ((name, value) for name, value in sample.point.items() if name != weight):
        key = names[name] + "′" * sum(each.rstrip("′") == names[name] for each in at)
        at[key] = (
            f"{float(value.value):g}"
            if name in sample.values and isinstance(value, Number)
            else to_text(value)
        )
    if PLUS_OR_MINUS in at:  # it stands for (−1)^k
        at[PLUS_OR_MINUS] = "+−"[int(at[PLUS_OR_MINUS]) % 2]
    exact = replace(trial, sign="=", rounding=None) if trial.is_rounded else None
    typed = exact and [relation.at(sample.point) for relation in exact.problems[0].relations]
    if sample.finding == "no value":
        left, right, _ = (typed or sample.relations)[0].compared
        return Witness(at, value_shown(left, _DIGITS[0]), value_shown(right, _DIGITS[0]))
    failed = [relation for relation in sample.relations if not compare(relation).holds]
    if not failed:
        return None
    for digits in _DIGITS:
        if weight:
            first, second = (_complex_value(trial, s, sample, digits) for s in sample.problem.sides)
            found = Witness(at, first, second)
        else:
            found = witness((typed or failed)[0], at, digits, statement_of(trial.claim).chain)
        if found.left != found.right:
            break
    first, second = map(trial.in_words, (found.left, found.right))
    return replace(found, left=first, right=second, pattern=None, restated=None)
