"""One thread computes at a time, since Arb's precision is process-wide and SymPy changes mpmath's."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

LOCK = threading.RLock()


def exclusive(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def locked(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
        __tracebackhide__ = True
        with LOCK:
            return function(*args, **options)

    return locked


@contextmanager
def released() -> Iterator[None]:
    """Release the lock while waiting on workers, since unpickling their results needs it."""
    depth = 0
    with suppress(RuntimeError):
        while True:
            LOCK.release()
            depth += 1
    try:
        yield
    finally:
        for _ in range(depth):
            LOCK.acquire()
