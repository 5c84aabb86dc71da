"""The values offered to a variable: simple ones, those around its breakpoints, and some of every size."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, pairwise, product, zip_longest

from verify.judge.breakpoints import Breakpoint
from verify.syntax.tree import Call, Node, call, number

INTEGERS: tuple[Node, ...] = tuple(map(number, (2, 3, 1, 4, 0, 5, -1, 6, 8, -2, 13, -3, 7, 20)))
_FRACTIONS = "3/10 1 -1 2 0 1/2 1/10 7/5 3 -1/3 10 -3/4 9/10 5 -2"
REALS: tuple[Node, ...] = (
    *(number(Fraction(text)) for text in _FRACTIONS.split()),
    call("divide", Call("pi"), 2),
    Call("pi"),
    Call("e"),
)


@dataclass(frozen=True)
class Extremes:
    """How extreme the values may be. The costlier a claim, the less it can afford."""

    decades: tuple[int, ...]
    """The exponents k of the values ±10^±k."""
    nearness: tuple[int, ...]
    """The exponents k of the relative distances 10^−k from a breakpoint."""
    spreads: tuple[int, ...]
    """A random value lies within 10^±k in size, for a k drawn from these."""


WIDE = Extremes((2, 3, 4, 6, 9, 15, 30, 100), (1, 3, 6, 12), (1, 1, 3))
MODERATE = Extremes((2,), (1, 3), (1,))
NARROW = Extremes((), (1, 3), (1,))


def _in_turn(*sources: Iterable[Node]) -> Iterator[Node]:
    return (value for row in zip_longest(*sources) for value in row if value is not None)


def _short(low: Fraction, high: Fraction) -> Fraction:
    """A decimal with few digits, in the middle third of an interval."""
    step, middle = Fraction(10) ** (len(str(int(high - low))) + 1), (low + high) / 2
    while abs((value := round(middle / step) * step) - middle) > (high - low) / 6:
        step /= 10
    return value


@dataclass(frozen=True)
class Candidates:
    breakpoints: Sequence[Breakpoint]
    is_whole: bool
    extremes: Extremes

    @property
    def _places(self) -> list[Fraction]:
        return sorted({each.place for each in self.breakpoints})

    def in_order(self, rng: random.Random) -> Iterator[Node]:
        """The simplest first, and random ones without end."""
        simple, around = iter(INTEGERS if self.is_whole else REALS), self._around()
        sizes = (
            sign * Fraction(10) ** (way * k)
            for k, sign, way in product(self.extremes.decades, (1, -1), (1, -1))
        )
        extreme = (number(value) for value in sizes if not self.is_whole or abs(value) > 1)
        first = _in_turn(islice(simple, 3), islice(around, 3))
        return chain(first, _in_turn(simple, around, extreme), self.drawn(rng))

    def _around(self) -> Iterator[Node]:
        ranked, places = [each.place for each in self.breakpoints], self._places
        if self.is_whole:
            yield from (number(round(place) + k) for k in (0, 1, -1, 2) for place in ranked)
            yield from (number(round(place * k)) for k in (2, 10) for place in ranked)
            return
        yield from (number(_short(a, b)) for a, b in pairwise(places) if b - a > abs(a) / 10**15)
        for last in places[-1:]:
            yield number(_short(last + abs(last) / 4 + Fraction(1, 100), last + abs(last) + 1))
        yield from (each.formula for each in self.breakpoints if each.formula)
        for k, place, side in product(self.extremes.nearness, ranked, (-1, 1)):
            step = side * (abs(place) or 1) * Fraction(1, 10**k)
            yield number(_short(*sorted((place + step / 2, place + 2 * step))))

    def drawn(self, rng: random.Random) -> Iterator[Node]:
        """Half are drawn by size alone, a quarter between two breakpoints, and a quarter near one."""
        places = self._places
        while True:
            spread = rng.choice(self.extremes.spreads)
            value = Fraction(f"{10 ** rng.uniform(-spread, spread):.2e}") * rng.choice((1, 1, -1))
            value *= 3 if self.is_whole else 1
            quarter = rng.randrange(4) if places else 0
            if quarter == 1 and len(places) > 1:
                low, high = rng.choice(list(pairwise(places)))
                value = low + (high - low) * Fraction(rng.randrange(1, 1000), 1000)
                value = _short(value - (high - low) / 2000, value + (high - low) / 2000)
            elif quarter == 2:
                place, formula = rng.choice(self.breakpoints)
                if formula and not self.is_whole and rng.random() < 0.3:
                    yield formula
                value += Fraction(f"{float(place):.3e}") if abs(place) < 1e300 else 0
            yield number(round(value) if self.is_whole else value)
