"""Write the generated parts of the manual: three pages, and the pictures."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import verify
import verify.testing
from verify.numerics.results import Results
from verify.report import errata

DOCS = Path(__file__).parents[1]
DIGITS = 6
HEADING = "<!-- Written by `make docs`. -->\n"
FIELDS = [
    *("constant(0)", "two_point(1/2)", "two_point(1)", "three_point(1, 1/2)"),
    *("flat(3)", "flat(4)", "flat(5)", "uniform(-1, 1)", "normal", "laplace", "logistic", "sech"),
    *("cauchy", "student_t(5)", "bimodal(1/2, 1/2)", "bimodal(1, 1/2)"),
]
NOISES = ["normal", "sech", "logistic", "laplace", "cauchy", "student_t(5)", "bimodal(1, 1/2)"]


def commands(page):
    """The arguments and the comment of each spinverify command in a page's shell examples."""
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [
        (shlex.split(line, comments=True)[1:], line.partition(" # ")[2])
        for line in lines
        if line.startswith("spinverify ")
    ]


def catalogue():
    tables = {
        "Fields": verify.field_table(FIELDS, digits=10),
        "Noise": verify.noise_table(NOISES, columns="F,G,G_tilde,failed_assumptions", digits=10),
        "Noise at ω = 0.1": verify.noise_table(
            NOISES, "0.1", columns="rho,rho_iid,rho_lss,error,error_iid,error_lss", digits=6
        ),
    }
    parts = [f"## {title}\n\n{table.render('markdown')}" for title, table in tables.items()]
    introduction = (
        "# Constants of the catalogue\n\nEach law is used as it stands, without rescaling. "
        "[The models](models.md) defines the columns,\nand [Make a table](tables.md) shows how to "
        "get other laws or more digits.\n"
    )
    return HEADING + "\n".join([introduction, *parts])


def _entry(name, thing):
    try:
        signature = inspect.signature(thing)
    except ValueError:  # an exception takes what its base does
        signature = inspect.Signature()
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    call = f"{name}{inspect.Signature(bare)}"
    prose = inspect.getdoc(thing).partition("\n>>>")[0].strip()
    result = signature.return_annotation
    is_results = inspect.isclass(result) and issubclass(result, Results)
    keys = ", ".join(f"`{key}`" for key in result.LABELS) if is_results else ""
    parts = [
        f"### `{name}`",
        f"```python\n{_wrapped(call)}\n```",
        prose,
        keys and f"Results: {keys}.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _wrapped(call):
    # Break a long signature after a comma, so that it fits the page without scrolling.
    return re.sub(r"(.{60,80}?,) (?=[\w*])", "\\1\n    ", call)


def api():
    parts = [
        "# API reference\n\nA law is text or [a Python object](syntax.md#laws). A number may be text "
        "too, and `set` gives values\nto parameters. Results are attributes, computed when first read; "
        "[Evidence](evidence.md) describes them.\n"
    ]
    for module in (verify, verify.testing):
        parts.append(f"## `{module.__name__}`\n")
        parts += [_entry(name, getattr(module, name)) for name in module.__all__]
    return HEADING + "\n".join(parts)


if __name__ == "__main__":
    pages = {
        "api": api(),
        "catalogue": catalogue(),
        "errata": HEADING + errata.page(verify.audit(digits=DIGITS, jobs=-1)),
    }
    for name, text in pages.items():
        (DOCS / f"{name}.md").write_text(text, encoding="utf-8")
    for arguments, _ in commands(DOCS / "figures.md"):
        subprocess.run(
            [sys.executable, "-m", "verify", *arguments], cwd=DOCS / "pictures", check=True
        )
