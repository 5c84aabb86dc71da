"""The command review."""

from pathlib import Path
from typing import Annotated

import typer

import verify
from verify.cli.common import REFUTED, UNDECIDED, Format, FormatOption, print_json
from verify.cli.progress import echo
from verify.cli.runs import JobsOption
from verify.report.files import checking


def review(
    file: Annotated[Path, typer.Argument(help="A .tex or .md file.")],
    everything: Annotated[
        bool, typer.Option("--all", help="List every step, and not only the suspect ones.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(help="Also write an .html page.", callback=checking(".html"))
    ] = None,
    jobs: JobsOption = None,
    time: Annotated[
        float, typer.Option(help="After this long, a step is unchecked.", metavar="SECONDS")
    ] = 10,
    output: FormatOption = Format.text,
) -> None:
    """Check the steps in a paper's displays. Exit 1 if one is suspect, 3 if none could be checked."""
    from verify.report import reviews

    found = verify.review(file, time=time, jobs=verify.Workers(jobs))
    if output is Format.json:
        print_json(reviews.as_json(found))
    else:
        echo(reviews.text(found, everything=everything))
    if report:
        reviews.write(report, found)
    if not found:
        raise typer.Exit(REFUTED if found.suspects else UNDECIDED)
