import re
import subprocess
import sys
from pathlib import Path

import pytest

from generators import pages

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
EXAMPLES = [
    pytest.param(page, marks=[pytest.mark.slow] * (page.name == "figures.md"))
    for page in (README, *sorted(pages.DOCS.glob("*.md")))
    if pages.commands(page)
]
# Appended to the slow subcommands: only the exit status of an example is checked.
SMALLER = {
    "spike-errors": ["--trials", 2],
    "ratios": ["--samples", 4],
    "errors": ["--samples", 4],
}


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_shell_examples_run(spinverify, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for claims in re.findall(r"```toml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        Path("claims.toml").write_text(claims, encoding="utf-8")
    for arguments, comment in pages.commands(page):
        ran = spinverify(*arguments, *SMALLER.get(arguments[1], ()))
        assert ran.status == ("refuted" in comment), (arguments, ran.err)


def test_the_audit_excerpt_is_real(spinverify):
    (excerpt,) = re.findall(r"```text\n(.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)
    assert excerpt in spinverify("audit", excerpt.split()[1]).out


@pytest.mark.parametrize("name", ["api", "catalogue"])
def test_generated_pages_are_current(name):
    written = (pages.DOCS / f"{name}.md").read_text(encoding="utf-8")
    assert written == getattr(pages, name)(), "run make docs"


def test_the_manual_builds_with_all_its_mathematics_typeset(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--quiet"]
    subprocess.run([*command, "--site-dir", tmp_path], cwd=ROOT, check=True)
    assert "<mfrac>" in (tmp_path / "models.html").read_text(encoding="utf-8")
    for page in tmp_path.glob("*.html"):
        # The theme puts a page's own text between these two marks.
        body = page.read_text(encoding="utf-8").partition('role="main"')[2].partition("<footer")[0]
        prose = re.sub(r"<code.*?</code>", "", body, flags=re.DOTALL)
        assert prose, page.name
        assert not re.search(r"\$|\\[A-Za-z(\[]", prose), page.name


def test_the_review_in_the_readme_is_real(spinverify, monkeypatch):
    (shown,) = re.findall(r"```console\n(.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)
    command, _, output = shown.partition("\n")
    monkeypatch.chdir(ROOT)
    assert spinverify(*command.split()[2:]).out == output
