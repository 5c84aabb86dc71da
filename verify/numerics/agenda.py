"""A priority queue for adaptive subdivision: a loop over it may add the parts of each cell."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import Generic, TypeVar

from flint import arb

from verify.errors import Undecided

Cell = TypeVar("Cell")


class Agenda(Generic[Cell]):
    def __init__(self, most_visits: int, complaint: str) -> None:
        """Iteration raises Undecided with the `complaint` after `most_visits` cells."""
        self._most_visits, self._complaint = most_visits, complaint
        self._heap: list[tuple[arb, int, Cell]] = []
        self._order = count()

    def add(self, urgency: arb, cell: Cell) -> None:
        """The urgency must be exact, since balls that overlap have no order."""
        heapq.heappush(self._heap, (-urgency, next(self._order), cell))

    def __iter__(self) -> Iterator[Cell]:
        """The most urgent first, and among equals the oldest."""
        for _ in range(self._most_visits):
            if not self._heap:
                return
            yield heapq.heappop(self._heap)[2]
        raise Undecided(self._complaint)
