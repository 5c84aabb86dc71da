"""Shorter numbers for a witness, so that it can be read, and pasted back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from verify.errors import NoValue, Undecided
from verify.judge.candidates import INTEGERS, REALS
from verify.judge.chart import beside, rounded
from verify.judge.evaluation.evaluator import Evaluator
from verify.judge.evaluation.tails import fraction_of
from verify.judge.recognition import simple_numbers, simplest_fraction
from verify.syntax.printer import to_text
from verify.syntax.tree import Node, number

_SLACK = Fraction(1, 10**12)


def _near(value: Fraction, breakpoints: Sequence[Fraction]) -> Iterator[Node]:
    yield from map(number, (place for place in breakpoints if place.denominator < 10**6))
    for end in {
        Fraction(0),
        min(breakpoints, key=lambda place: abs(value - place), default=Fraction(0)),
    } - {value}:
        gap = value - end
        scale = rounded(abs(gap), abs(gap), 1)
        yield from (beside(end, end + gap / abs(gap) * size) for size in _powers_of_ten(scale))
        yield from (beside(end, rounded(value, abs(gap), digits)) for digits in range(1, 7))
        yield from (
            number(simplest_fraction(*sorted((value - gap / k, value + gap / k))))
            for k in (20, 10**3)
        )


def _powers_of_ten(size: Fraction) -> list[Fraction]:
    power = Fraction(10) ** (len(str(size.numerator)) - len(str(size.denominator)))
    return [power, power * 10, power / 10]


def _cost(node: Node) -> int:
    """The length of the number as text, where a zero counts half and a function's name as one."""
    text = to_text(node)
    return 2 * len(re.sub("sqrt|log|exp|pi", "f", text)) - text.count("0")


def simpler(
    node: Node, breakpoints: Sequence[Fraction], *, is_whole: bool, most: int
) -> list[Node]:
    """Values to try in place of the node, the simplest first."""
    simple = INTEGERS if is_whole else REALS
    with suppress(NoValue, Undecided):
        if node not in simple and 1e-300 < abs((found := Evaluator(64)(node)).ball) < 1e300:
            value = found.fraction or fraction_of(found.ball)
            same = simple_numbers(*sorted((value * (1 - _SLACK), value * (1 + _SLACK))))
            near = {n for n in (*same, *_near(value, breakpoints)) if _cost(n) < _cost(node)}
            return [*simple[:most], *sorted(near, key=lambda n: (_cost(n), to_text(n)))[:most]]
    return []
