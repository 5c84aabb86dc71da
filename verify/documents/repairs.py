"""The smallest change to a step after which it holds."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from verify.documents.failures import Failure
from verify.documents.readings import Reading
from verify.documents.rounding import lone_number, places
from verify.documents.samples import Sample
from verify.documents.terms import is_estimate, size, symbol_of
from verify.documents.trial import Trial
from verify.errors import InputError, NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.resolution import Scope
from verify.syntax.edits import KINDS, Edit, of_a_side, replacing, span_of
from verify.syntax.tree import Node, Number, Span, children, walk

_LEEWAY = 2
"""Once one side is repaired, the other's edit may be at most this much later in `KINDS`."""


Sufficiency = Callable[[Reading, str], bool]
"""Whether the step would be suspect, should it hold in this new reading after an edit of this kind."""


def _symbols(trial: Trial) -> set[str]:
    """Its free symbols. A repair adds one if it takes an x_i out of its sum."""
    return {v.shown for side in trial.symbols for v in side if v.kind == "number"}


def _empty_ranges(reading: Reading) -> int:
    return sum(len({*children(each)[2:]}) == 1 for each in reading.within("integral", "sum"))


def _repaired(
    failure: Failure, new: Reading, side: int, kind: str, is_enough: Sufficiency
) -> str | None:
    """The side's new text, if the step then holds where it failed, and still does where it held."""
    trial, samples = failure.trial, [failure.counterexamples[0], *failure.at("holds")[:2]]
    with suppress(InputError, NoValue, Undecided):
        mended = replace(trial, reading=new)
        agrees = (mended.holds_as_at(sample, trial) for sample in samples)
        seen: list[Sample] = []
        found = is_enough(new, kind) and all(agrees) and mended.run(seen)
        if not found or found.exceptions:
            return None
        if found.domain.conditions and any(each.finding == "fails" for each in seen):
            return None
        if len(mended.domains.whole) > len(trial.domains.whole):  # it may hold at 0 or 1 only
            return None
        if _symbols(mended) - _symbols(trial) or _empty_ranges(new) > _empty_ranges(trial.reading):
            return None
        if not trial.is_rounded:
            return new.texts[side]
        return _rounded(mended, side) or (new.texts[side] if mended.holds_as_shown() else None)
    return None


def _rescaled(side: Node, failure: Sample) -> Iterator[Edit]:
    """Edits that multiply or divide an integer by left/right, if that is a simple fraction."""
    with suppress(NoValue, Undecided, OverflowError, ValueError):
        left, right = (Evaluator(64)(each).ball for each in failure.relations[0].compared[:2])
        ratio = Fraction(float(left / right)).limit_denominator(1000)
        numbers = (
            n for n in walk(side) if isinstance(n, Number) and n.span.text == span_of(side).text
        )
        for old in numbers if ratio > 0 and abs(float(ratio) * right / left - 1) < 1e-12 else ():
            new = (old.value * ratio, old.value / ratio)
            yield from (
                replacing("number", old, str(value)) for value in new if value.denominator == 1
            )


def _rounded(trial: Trial, side: int) -> str | None:
    """A side that is one decimal within a unit of the other side's value, with its last digit right."""
    with suppress(InputError, NoValue, Undecided, OverflowError, ValueError, ZeroDivisionError):
        if not (old := lone_number(trial.reading.sides[side])):
            return None
        formulas = [Scope().resolved(each) for each in trial.reading.abstracted[1]]
        if any(each.free for each in formulas):
            return None
        sizes = [abs(float(Evaluator(64)(each).ball)) for each in formulas]
        value = sizes[1 - side] * (float(old.value) / sizes[side] if old.value else 1)
        shown = max(places(old), -math.floor(math.log10(2 * value)))  # so that it is not 0
        edit = replacing("number", old, f"{value:.{shown}f}")
        is_within_floats = value * 10**shown < 1e13
        new = trial.reading.edited(edit.applied(trial.reading.text), side)
        return new.texts[side] if is_within_floats else None
    return None


def _unlikely(reading: Reading, side: int) -> list[Span]:
    """The spans of subformulas that recur in the other side or a definition, and of remainders.

    A slip is seldom made twice, and a wider remainder would hide any, so edits within them are tried last.
    """
    trees = (reading.sides[1 - side], *(definition.formula for definition in reading.definitions))
    elsewhere = {part for tree in trees for part in walk(tree) if size(part) > 1}
    recurring = [span_of(part) for part in walk(reading.sides[side]) if part in elsewhere]
    return [*recurring, *_remainders(reading.sides[side])]


def _remainders(side: Node) -> list[Span]:
    return [span_of(part) for part in walk(side) if symbol_of(part) and is_estimate(part)]


def _widens_without_bound(remainders: list[Span], edit: Edit) -> bool:
    """Whether it changes a sign within a remainder, after which that says nothing."""
    is_within = (s.start < edit.start and edit.stop < s.stop for s in remainders)
    return edit.kind == "sign" and any(is_within)


def repairs(failure: Failure, is_enough: Sufficiency, found: list[str | None]) -> None:
    """Put the repaired text of each side in `found`, which survives if the time runs out."""
    trial, sample = failure.trial, failure.counterexamples[0]
    if trial.sign in "<>≤≥":
        return
    typed, ranked = trial.reading.typed, []
    # If the sides have different symbols, changing a symbol would be a substitution, not a repair.
    most = len(KINDS) if trial.symbols[0] == trial.symbols[1] else KINDS.index("term")
    most = KINDS.index("number") if trial.is_rounded else most
    # An edit of an input could hit a rounded result by chance.
    results = [
        side for side in (1, 0) if trial.is_rounded and lone_number(trial.reading.sides[side])
    ]
    for side in results or (1, 0):
        unlikely, remainders = _unlikely(trial.reading, side), _remainders(typed[side])
        edits = [*of_a_side(typed[side], typed[1 - side]), *_rescaled(typed[side], sample)]
        for edit in (each for each in edits if not _widens_without_bound(remainders, each)):
            is_unlikely = any(
                s.start <= edit.start
                and edit.stop <= s.stop
                and s.stop - s.start > edit.stop - edit.start
                for s in unlikely
            )
            ranked.append((is_unlikely, KINDS.index(edit.kind), side, edit))
    for is_unlikely, rank, side, edit in sorted(ranked, key=lambda entry: entry[:2]):
        if all(found) or (is_unlikely and any(found)):
            return
        new = trial.reading.edited(edit.applied(trial.reading.text), side)
        if rank <= most and not found[side]:
            found[side] = _repaired(failure, new, side, edit.kind, is_enough)
            most = min(most, rank + _LEEWAY) if found[side] else most
