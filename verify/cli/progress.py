"""Progress on stderr: a line that is rewritten on a terminal, and an occasional one in a log."""

import sys
import time

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


class ProgressLine:
    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._width = 0

    def __call__(self, label: str, done: int, total: int) -> None:
        is_terminal, now = sys.stderr.isatty(), time.monotonic()
        if done == total and self._width:
            print("\r" + " " * self._width, end="\r", file=sys.stderr)
            self._width = 0
        elif done < total and now >= self._due:
            line = f"{label}: {done / total:.0%}"
            self._due = now + (0.1 if is_terminal else _SECONDS_BETWEEN_LOG_LINES)
            self._width = len(line) if is_terminal else 0
            print(line, end="\r" if is_terminal else "\n", file=sys.stderr, flush=True)
