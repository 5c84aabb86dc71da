"""Long loops say how far they are. The library is silent unless a caller listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]
"""Called with a loop's label, the steps done and the steps in all."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_is_nested: ContextVar[bool] = ContextVar("is_nested", default=False)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tracked(items: Sequence[Item], label: str, done: int = 0) -> Iterator[Item]:
    """The items, after `done` others. Of nested loops, the outermost with several steps reports."""
    listener = _listener.get()
    if listener is None or _is_nested.get() or len(items) < 2:
        yield from items
        return
    _is_nested.set(True)
    total = done + len(items)
    try:
        for step, item in enumerate(items, done):
            listener(label, step, total)
            yield item
    finally:
        _is_nested.set(False)
        listener(label, total, total)


def batches(count: int, cost_each: int, label: str, budget: int = 2**20) -> Iterator[slice]:
    """Slices of range(count) that each cost about the budget."""
    size = max(1, budget // max(1, cost_each))
    return (
        slice(start, min(start + size, count)) for start in tracked(range(0, count, size), label)
    )
