"""Progress reports, and the line that shows them in a terminal."""

import sys
import time

import pytest

from verify.cli import progress
from verify.runs.progress import reporting_to, tracked


def test_only_the_outermost_loop_reports_progress():
    heard = []
    with reporting_to(lambda *report: heard.append(report)):
        for _ in tracked("ab", "outer"):
            list(tracked("abc", "inner"))
    assert heard == [("outer", 0, 2), ("outer", 1, 2), ("outer", 2, 2)]


def test_a_terminal_shows_that_work_goes_on_and_the_line_is_erased(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    seen = ""

    def wait_for(text):
        nonlocal seen
        for _ in range(6000):  # another thread writes the line; a minute without it is a hang
            if text in (seen := seen + capsys.readouterr().err):
                return
            time.sleep(0.01)
        pytest.fail(f"{text} was not shown")

    with progress.shown():
        wait_for("Working (")
        for step in tracked(range(4), "Rows"):
            wait_for(f"Rows: {25 * step}%")
    *_, last, blank, rest = (seen + capsys.readouterr().err).split("\r")
    assert (blank, rest) == (" " * len(last.rstrip()), "")
