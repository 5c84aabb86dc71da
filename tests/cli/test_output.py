"""Where the command writes: narrow encodings, links and redirected streams."""

import os
import subprocess
import sys

import pytest

TABLE = ("table", "noise", "sech", "--columns", "F", "--format", "csv", "--output")


def test_what_stdout_cannot_encode_is_spelled_out():
    ran = subprocess.run(
        [sys.executable, "-m", "verify", "check", "√(θ²) ≥ θ"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "sqrt (theta ²) >= theta" in ran.stdout.decode("cp1252")


@pytest.mark.skipif(os.name != "posix", reason="uses links and modes")
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_output_goes_through_a_link_and_keeps_the_mode(spinverify, tmp_path, link):
    (target := tmp_path / "private.csv").touch(0o600)
    link(target, alias := tmp_path / "alias.csv")
    assert spinverify(*TABLE, alias).status == 0
    assert "1.2337" in target.read_text(encoding="utf-8")
    assert (alias.samefile(target), target.stat().st_mode & 0o777) == (True, 0o600)
    assert sorted(tmp_path.iterdir()) == [alias, target]


def test_output_to_stdout_does_not_empty_the_file_behind_it(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    command = [*TABLE, "/dev/stdout"]
    with log.open("a") as stdout:
        subprocess.run([sys.executable, "-m", "verify", *command], stdout=stdout, check=True)
    assert log.read_text().splitlines()[:2] == ["earlier", "law,F,F_exact"]
