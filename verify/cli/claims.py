"""The commands audit and check."""

from pathlib import Path
from typing import Annotated

import typer

import verify
from verify.cli.common import (
    REFUTED,
    UNDECIDED,
    Assignments,
    Digits,
    Format,
    FormatOption,
    SeedOption,
    print_json,
    settings,
)
from verify.cli.progress import echo
from verify.cli.runs import JobsOption, Scheduler
from verify.errors import InputError
from verify.report.files import checking

Report = Annotated[
    Path | None,
    typer.Option(
        help="Also write a .md, .tex or .html report.", callback=checking(".md", ".tex", ".html")
    ),
]
Time = Annotated[
    float, typer.Option(help="After this long, a claim is inconclusive.", metavar="SECONDS")
]


def audit(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Such as hlf/eq-13, or cll.")
    ] = None,
    report: Report = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="Add slow simulations of the limits.")
    ] = False,
    jobs: JobsOption = None,
    scheduler: Scheduler = None,
    time: Time = 180,
    seed: SeedOption = 0,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Judge the formulas printed in the two papers."""
    from verify.papers.ledger import PAPERS
    from verify.report import documents, verdicts

    workers = verify.Workers(-1 if jobs is None else jobs, scheduler)
    judgements = verify.audit(
        *ids or (), digits=digits, seed=seed, deep=deep, jobs=workers, time=time
    )
    if output is Format.json:
        print_json(
            verdicts.as_json(judgements)
            | {"skipped": {name: p.skipped for name, p in PAPERS.items()}}
        )
    else:
        echo(verdicts.audit_text(judgements))
    if report:
        documents.write(report, documents.Report(judgements, PAPERS))
    if any(judgement.verdict == "inconclusive" for judgement in judgements):
        raise typer.Exit(UNDECIDED)


def check(
    claim: Annotated[
        str, typer.Argument(help='A relation such as "F = pi^2/8", or a .toml file of claims.')
    ],
    field: Annotated[
        str | None, typer.Option(help="A law, or any, symmetric, centred or biased.", metavar="LAW")
    ] = None,
    noise: Annotated[
        str | None, typer.Option(help="A law, or any or regular.", metavar="LAW")
    ] = None,
    diagonal: Annotated[
        str | None,
        typer.Option(help="The law or class behind F_d, if not the noise.", metavar="LAW"),
    ] = None,
    assume: Annotated[
        list[str] | None, typer.Option(help='Such as "n > 0". May be repeated.', metavar="COND")
    ] = None,
    integer: Annotated[
        list[str] | None, typer.Option(help="A symbol that is a whole number.", metavar="NAME")
    ] = None,
    assignments: Assignments = None,
    let: Annotated[
        list[str] | None,
        typer.Option(
            help='Such as "H(x) = x^2/2" or "z ~ normal(0, 1)". May be repeated.',
            metavar="DEFINITION",
        ),
    ] = None,
    report: Report = None,
    prove: Annotated[
        bool, typer.Option("--prove", help="Only a proof passes; supported exits 3.")
    ] = False,
    time: Time = 20,
    seed: SeedOption = 0,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Judge your own formula. Exit 0 if it holds, 1 if it is refuted, 3 if that cannot be told."""
    from verify.claims.claimfile import read_ledger
    from verify.report import documents, verdicts

    ledger = None
    if claim.lower().endswith(".toml"):
        if field or noise or diagonal or assume or integer or assignments or let:
            raise InputError(
                "the claims in a file carry their own laws, assumptions and definitions"
            )
        ledger = read_ledger(Path(claim))
        judgements = verify.check_file(claim, digits=digits, seed=seed, time=time, prove=prove)
    else:
        judgements = [
            verify.check(
                claim,
                field=field,
                noise=noise,
                diagonal=diagonal,
                assume=assume or (),
                integers=integer or (),
                set=settings(assignments),
                let=let or (),
                digits=digits,
                seed=seed,
                time=time,
                prove=prove,
            )
        ]
    if output is Format.json:
        print_json(verdicts.as_json(judgements))
    else:
        echo(verdicts.check_text(judgements))
    if report:
        documents.write(report, documents.Report(judgements, own=ledger))
    if failed := {judgement.verdict for judgement in judgements if not judgement.holds}:
        raise typer.Exit(REFUTED if "refuted" in failed else UNDECIDED)
