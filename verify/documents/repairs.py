"""The smallest change to a step after which it holds."""

from contextlib import suppress
from dataclasses import replace

from verify.documents.terms import stems
from verify.documents.trial import Sample, Trial
from verify.errors import InputError, NoValue, Undecided
from verify.syntax.edits import KINDS, Edit, of_a_side

_LEEWAY = 2
"""By how many kinds the other side's repair may be larger than the first that is found."""


def _mends(trial: Trial, edit: Edit, side: int, failure: Sample) -> str | None:
    """The new side. A change that drops a symbol is a substitution, and one that copies a side is none."""
    old = trial.reading
    new = old.edited(edit.applied(old.text), side)
    with suppress(InputError, NoValue, Undecided):
        symbols = ({stem for each in r.sides for stem in stems(each)} for r in (old, new))
        if new.sides[0] == new.sides[1] or next(symbols) != next(symbols):
            return None
        mended = replace(trial, reading=new)
        if mended.holds_as_at(failure, trial) and mended.run([]):
            return new.texts[side]
    return None


def repairs(trial: Trial, failure: Sample, found: list[str | None]) -> None:
    """Fills in the new text of each side, as far as there is time."""
    if trial.sign in "<>≤≥":
        return
    typed = trial.reading.typed
    edits = [(edit, side) for side in (1, 0) for edit in of_a_side(typed[side], typed[1 - side])]
    # Where the sides differ in their symbols, to change one is to substitute it.
    most = len(KINDS) if trial.symbols[0] == trial.symbols[1] else KINDS.index("term")
    for edit, side in sorted(edits, key=lambda pair: KINDS.index(pair[0].kind)):
        if KINDS.index(edit.kind) > most:
            return
        if not found[side] and (text := _mends(trial, edit, side, failure)):
            found[side], most = text, min(most, KINDS.index(edit.kind) + _LEEWAY)
            if all(found):
                return
