"""Where the body of a mean jumps, as that of a probability does at the edge of its event."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from verify.errors import NoValue, Undecided
from verify.judge.evaluation.evaluator import Evaluator
from verify.syntax.tree import Binder, Node, children, has_head, number, walk

_STEP = Fraction(1, 10**4)
_SIZES = (1, 10**2, 10**3, 3 * 10**3, 10**4, 3 * 10**4, 10**5, 10**6, 10**7)
_GRID = (*(-size for size in reversed(_SIZES)), *_SIZES)
"""The points at which signs are compared, in units of `_STEP`."""


def jumps(formula: Node) -> Iterator[tuple[Fraction, Fraction]]:
    """Short fractions just below and above each jump that a coarse grid shows."""
    for mean in (
        node for node in walk(formula) if isinstance(node, Binder) and node.head == "mean"
    ):
        edges = dict.fromkeys(children(n)[0] for n in walk(mean.body) if has_head(n, "sign"))
        for edge in (replace(mean, body=each) for each in edges):
            yield from () if edge.free else _changes_of_sign(edge)


def _changes_of_sign(edge: Binder) -> Iterator[tuple[Fraction, Fraction]]:
    def sign(steps: int) -> int | None:
        try:
            return Evaluator(64)(edge.at(number(steps * _STEP))).sign
        except (NoValue, Undecided):
            return None

    for (low, at_low), (high, at_high) in pairwise((steps, sign(steps)) for steps in _GRID):
        if at_low and at_high is not None and at_low != at_high:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if sign(middle) == at_low else (low, middle)
            yield low * _STEP, (high + (sign(high) == 0)) * _STEP
