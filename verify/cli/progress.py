"""Progress on stderr: a line that is rewritten on a terminal, and an occasional one in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from verify.runs.progress import reporting_to

QUIET_SECONDS = 2.0
"""A command that ends sooner than this shows no progress."""
_SECONDS_BETWEEN_UPDATES = 0.2
_SECONDS_BETWEEN_LOG_LINES = 10.0


class _Line:
    """The share of the current loop that is done. Outside any loop, a terminal shows the time alone."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._status, self._width = "", 0

    def hear(self, label: str, done: int, total: int) -> None:
        self._status = f"{label}: {done / total:.0%}" if done < total else ""

    def erase(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)
        self._width = 0

    def show_until(self, finished: threading.Event) -> None:
        start, pause = time.monotonic(), QUIET_SECONDS
        while not finished.wait(pause):
            pause = _SECONDS_BETWEEN_UPDATES
            with self.lock:
                if sys.stderr.isatty():
                    line = f"{self._status or 'Working'} ({time.monotonic() - start:.0f} s)"
                    print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
                    self._width = len(line)
                elif self._status:
                    print(self._status, file=sys.stderr, flush=True)
                    pause = _SECONDS_BETWEEN_LOG_LINES


_LINE = _Line()


@contextmanager
def shown() -> Iterator[None]:
    finished = threading.Event()
    painter = threading.Thread(target=_LINE.show_until, args=(finished,), daemon=True)
    painter.start()
    try:
        with reporting_to(_LINE.hear):
            yield
    finally:
        finished.set()
        painter.join()
        _LINE.erase()


def echo(text: str, *, err: bool = False, nl: bool = True) -> None:
    """Print, with the progress line out of the way."""
    with _LINE.lock:
        _LINE.erase()
        typer.echo(text, err=err, nl=nl)
