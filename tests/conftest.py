import json
import sys
from dataclasses import dataclass

import mpmath
import pytest

from verify.cli import main


@pytest.fixture(autouse=True)
def sixty_digits():
    """Expected values are worked out in mpmath, at more digits than are compared."""
    with mpmath.workdps(60):
        yield


@pytest.fixture(autouse=True)
def journals(tmp_path_factory, monkeypatch):
    """The folder in which commands keep finished work."""
    folder = tmp_path_factory.mktemp("journals")
    monkeypatch.setenv("SPINVERIFY_RESUME_DIR", str(folder))
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def spinverify(monkeypatch, capsys):
    """Run the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["spinverify", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run
