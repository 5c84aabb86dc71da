"""That a function of one variable is positive on an open interval: at its ends, then by branch and bound."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import arb

from verify.algebra.forms import Atom, Form
from verify.errors import NoValue, Undecided
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape
from verify.judge.evaluation.tails import fraction_of
from verify.judge.exact import Exact
from verify.judge.inequalities.ends import End
from verify.judge.inequalities.region import tape_of
from verify.judge.recognition import simple_numbers
from verify.numerics.agenda import Agenda
from verify.numerics.balls import log2_size, split_point

_MOST_CELLS = 6000
_UNSETTLED = "branch and bound did not settle it"
_FINEST = 200
"""Bisection gives up at cells of about this relative width, in bits."""
_SUSPECT_WIDTHS = (3, 6, 12, 24, 40)
"""At these relative widths, in bits, an open cell is searched for a zero at a simple number."""


@dataclass(frozen=True)
class Outcome:
    """The result of `positivity`. If both fields are None, the function is proved positive."""

    cut: Form | None = None
    """A point of contact or a singular point, on whose two sides to go on."""
    negative_at: Form | None = None


def _zeros_within(
    exact: Exact, tape: Tape, cell: Interval, span: tuple[Form | None, Form | None]
) -> Iterator[Form]:
    for node in simple_numbers(*map(fraction_of, cell)):
        with suppress(NoValue, Undecided):
            (value,) = tape.at(exact.evaluator.with_bits(256)(node).ball)
            place = exact.form(node)
            gaps = (
                side * (end - place)
                for end, side in zip(span, (-1, 1), strict=True)
                if end is not None
            )
            if not (value > 0 or value < 0) and all(
                exact.top.facts.signs(gap) == {1} for gap in gaps
            ):
                yield place


def positivity(
    exact: Exact, form: Form, variable: Atom, low: Form | None, high: Form | None
) -> Outcome:
    """Try to prove that the form is positive on (low, high). None stands for an infinite end."""
    edges = []
    for place, inwards in ((low, 1), (high, -1)):
        end = End(exact, place, inwards)
        if (sign := end.sign_of(form, variable)) < 0:
            return Outcome(negative_at=end.edge)
        if not sign:
            raise Undecided("the function vanishes near an end")
        edges.append(end.edge)
    tape = tape_of(exact, form, variable)
    finer = Exact(exact.evaluator.with_bits(1500))
    start, stop = (exact.consulted(finer.value(edge)).ball for edge in edges)
    margins = (
        abs(edge - finer.value(end).ball)
        for edge, end in ((start, low), (stop, high))
        if end is not None
    )
    nearness = max((-log2_size(margin) for margin in margins), default=0)
    with working_precision(320 + 6 * max(0, nearness)):
        if start > stop:
            return Outcome()
        agenda: Agenda[tuple[int, Interval]] = Agenda(_MOST_CELLS, _UNSETTLED)
        agenda.add(arb(0), (0, Interval(start.lower(), stop.upper())))
        for depth, cell in agenda:
            if _is_above_zero(tape, cell):
                continue
            middle = split_point(*cell)
            if tape.at(middle)[0] < 0:
                return Outcome(negative_at=Form({}) + fraction_of(middle))
            fineness = log2_size(cell.magnitude().max(1)) - log2_size(cell.high - cell.low)
            if fineness in _SUSPECT_WIDTHS or middle.is_zero():
                for cut in _zeros_within(exact, tape, cell, (low, high)):
                    return Outcome(cut=cut)
            if fineness > _FINEST + nearness:
                raise Undecided(_UNSETTLED)
            for half in (Interval(middle, cell.high), Interval(cell.low, middle)):
                agenda.add(arb(depth + 1), (depth + 1, half))  # depth first, to reach a zero soon
    return Outcome()


def _is_above_zero(tape: Tape, cell: Interval) -> bool:
    return any(
        (found := tape.over(cell, tight=tight)).low > 0 and found.high.is_finite()
        for tight in (False, True)
    )
