"""The command audit."""

from typing import Annotated

import typer

import verify
from verify.cli.common import UNDECIDED, Digits, Format, FormatOption, print_json


def audit(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Such as hlf/eq-13, or cll.")
    ] = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Judge the formulas printed in the two papers."""
    from verify.report import verdicts

    judgements = verify.audit(*ids or (), digits=digits)
    if output is Format.json:
        print_json(verdicts.as_json(judgements))
    else:
        typer.echo(verdicts.as_text(judgements))
    if any(judgement.verdict == "inconclusive" for judgement in judgements):
        raise typer.Exit(UNDECIDED)
