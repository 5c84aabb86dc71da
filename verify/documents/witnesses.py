"""The witness of a suspect step, in the paper's own symbols."""

from dataclasses import replace

from verify.claims.models import statement_of
from verify.documents.samples import (
    Sample,
    value_shown,
)
from verify.documents.trial import Trial
from verify.judge.claim import Witness
from verify.judge.comparison import compare
from verify.judge.witness import witness
from verify.syntax.latex.heads import PLUS_OR_MINUS
from verify.syntax.printer import to_text
from verify.syntax.tree import Number

_DIGITS = (6, 15, 40)
"""A witness shows the first of these numbers of digits at which the sides differ."""


def witness_at(trial: Trial, sample: Sample) -> Witness | None:
    """The witness at this sample, if the judge's thorough comparison also fails there."""
    names = {variable.name: variable.shown for variable in trial.domains.variables}
    at = {**sample.problem.laws}
    for name, value in sample.point.items():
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
        found = witness((typed or failed)[0], at, digits, statement_of(trial.claim).chain)
        if found.left != found.right:
            break
    first, second = map(trial.in_words, (found.left, found.right))
    return replace(found, left=first, right=second, pattern=None, restated=None)
