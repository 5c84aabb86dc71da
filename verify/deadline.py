"""Stop work that takes too long, in any thread and on any system.

A watching thread raises an exception in the working one. That reaches any loop written in Python,
but not a single long call into C, so callers still keep exact numbers to a sane size.
"""

import ctypes
import inspect
import sys
import threading
import time
import traceback
from collections.abc import Callable
from itertools import takewhile
from types import FrameType
from typing import TypeVar

import mpmath

Result = TypeVar("Result")

_POLL_SECONDS = 0.003
"""How often the watcher looks for a safe place to stop the work, once time is up."""
_PATIENCE_SECONDS = 0.25
"""How long it waits for mpmath or a generator to finish, and before it raises again."""
# In these modules an exception would leave a lock held or a setting changed, or be swallowed.
_NEVER_AT = (
    __name__,
    "threading",
    "contextlib",
    "weakref",
    "_weakrefset",
    "verify.formulas.precision",
    "verify.exclusion",
    "z3.z3",
    "z3.z3core",
)


class OutOfTime(Exception):
    """The work was stopped."""


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _may_stop(frame: FrameType, is_overdue: bool) -> bool:
    if _module(frame) in _NEVER_AT:
        return False
    # mpmath may be filling a cache, and a generator may be closing. Both are soon over, as a rule.
    is_delicate = (
        _module(frame).startswith("mpmath") or frame.f_code.co_flags & inspect.CO_GENERATOR
    )
    if is_delicate and not is_overdue:
        return False
    callers = (caller for caller, _ in traceback.walk_stack(frame))
    own = takewhile(lambda caller: _module(caller) != __name__, callers)
    # A module may be half loaded, or one of Z3's objects half made.
    return not any("importlib" in name or name == "z3.z3" for name in map(_module, own))


def within(
    seconds: float, work: Callable[[], Result], clock: Callable[[], float] = time.monotonic
) -> Result:
    """The result, or OutOfTime. Limits may be nested."""

    class Stop(BaseException):
        """One class for each call, so limits nest. `except Exception` does not catch it."""

    worker, finished, end = threading.get_ident(), threading.Event(), clock() + seconds

    def watch() -> None:
        while not finished.wait(min(max(end - clock(), _POLL_SECONDS), 3600)):
            late = clock() - end
            # The frame is not kept: its objects would then be freed in this thread, racing the work.
            is_safe = late >= 0 and _may_stop(
                sys._current_frames()[worker], late > _PATIENCE_SECONDS
            )
            if is_safe and not finished.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(worker), ctypes.py_object(Stop)
                )
                finished.wait(_PATIENCE_SECONDS)

    watcher, precision = threading.Thread(target=watch, daemon=True), mpmath.mp.prec
    watcher.start()
    try:
        return work()
    except Stop:
        mpmath.mp.prec = precision
        raise OutOfTime from None
    finally:
        finished.set()
        watcher.join()
