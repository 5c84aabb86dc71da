"""Orders of growth as x → ∞, such as exp(−x²)·x³/log x, and which of two is the larger.

A scale is exp(Σ cⱼ·bⱼ), held as the pairs (bⱼ, cⱼ). Each bⱼ tends to ∞. It is either another scale, or a
number k that stands for the (k + 1)-fold logarithm of x. So x^c is the pair (0, c).
"""

from collections.abc import Callable
from functools import cmp_to_key
from typing import TypeAlias

from flint import arb

from verify.algebra import functions
from verify.algebra.facts import NULL, Facts
from verify.algebra.forms import ONE, ZERO, Atom, Form, Rational, total
from verify.errors import Undecided

Scale: TypeAlias = frozenset[tuple["int | Scale", Form]]

UNIT: Scale = frozenset()
X: Scale = frozenset({(0, ONE)})


def product(first: Scale, second: Scale) -> Scale:
    if not (first and second):
        return first or second
    parts = dict(first)
    for key, coefficient in second:
        parts[key] = parts.get(key, ZERO) + coefficient
    return frozenset((key, c) for key, c in parts.items() if c)


def raised(scale: Scale, exponent: Form | Rational) -> Scale:
    return frozenset((key, c * exponent) for key, c in scale) if exponent else UNIT


def quotient(first: Scale, second: Scale) -> Scale:
    return product(first, raised(second, -1))


def as_scale(key: int | Scale) -> Scale:
    """The function bⱼ that a key stands for, as a scale."""
    return frozenset({(key + 1, ONE)}) if isinstance(key, int) else key


def exponential(scale: Scale, coefficient: Form) -> Scale:
    """exp(coefficient·scale)."""
    (key, power), *others = scale
    is_logarithm = not others and isinstance(key, int) and key > 0 and power == 1
    return frozenset({(key - 1 if is_logarithm and isinstance(key, int) else scale, coefficient)})


def as_form(facts: Facts, scale: Scale, variable: Atom) -> Form:
    def of_key(key: int | Scale) -> Form:
        if isinstance(key, int):
            return functions.log(facts, of_key(key - 1) if key else variable.to())
        return as_form(facts, key, variable)

    return functions.exp(facts, total(c * of_key(key) for key, c in scale))


def key_at(key: int | Scale, x: arb, value: Callable[[Form], arb]) -> arb:
    """The value at x of the function bⱼ that a key stands for."""
    if isinstance(key, int):
        return (key_at(key - 1, x, value) if key else x).log()
    return log_at(key, x, value).exp()


def log_at(scale: Scale, x: arb, value: Callable[[Form], arb]) -> arb:
    """The logarithm of the scale at x. `value` evaluates a constant form."""
    return sum((value(c) * key_at(key, x, value) for key, c in scale), arb(0))


class Order:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._growths: dict[Scale, int] = {UNIT: 0}
        self._comparisons: dict[tuple[Scale, Scale], int] = {}
        self.descending = cmp_to_key(self._reversed)

    def _reversed(self, first: Scale, second: Scale) -> int:
        return self.compare(second, first)

    def compare(self, first: Scale, second: Scale) -> int:
        if (first, second) not in self._comparisons:
            self._comparisons[first, second] = self.growth(quotient(first, second))
        return self._comparisons[first, second]

    def ranked(self, scale: Scale) -> list[tuple[int | Scale, Form]]:
        """The pairs (bⱼ, cⱼ) of a scale, the fastest-growing bⱼ first."""

        def compare(a: tuple[int | Scale, Form], b: tuple[int | Scale, Form]) -> int:
            if isinstance(a[0], int) and isinstance(b[0], int):
                return a[0] - b[0]
            return self.compare(as_scale(b[0]), as_scale(a[0]))

        return sorted(scale, key=cmp_to_key(compare))

    def growth(self, scale: Scale) -> int:
        """1 if it tends to ∞, −1 if to 0, and 0 if it is 1."""
        if scale not in self._growths:
            signs = self._facts.signs(self.ranked(scale)[0][1])
            if len(signs) > 1 or signs == NULL:
                raise Undecided("two orders of growth could not be compared")
            self._growths[scale] = min(signs)
        return self._growths[scale]
