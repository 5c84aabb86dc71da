"""The command table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import verify
from verify.cli.common import (
    BAD_INPUT,
    UNDECIDED,
    Assignments,
    Diagonal,
    Digits,
    OptionalSnr,
    OptionalTheta,
    UnitVariance,
    Vary,
    settings,
)
from verify.cli.options import Command
from verify.cli.progress import echo
from verify.cli.runs import resumable
from verify.errors import InputError
from verify.report.files import checking, replacing

if TYPE_CHECKING:
    from verify.report.table.constants import ConstantTable
    from verify.runs.workers import Workers

app = typer.Typer(
    help="Constants for a list of laws or a grid of parameters.", no_args_is_help=True
)
command = app.command(cls=Command)

_SUFFIXES = {".txt": "text", ".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}

Laws = Annotated[
    list[str],
    typer.Argument(
        metavar="LAW...",
        help='Names or densities, which may have parameters: "normal(0, s)", "exp(-|x|^a)".',
    ),
]
TableFormat = Annotated[
    Literal["text", "csv", "json", "markdown", "latex", "latex-document"] | None,
    typer.Option(
        "--format",
        help="By default text, or what --output ends in. latex is a booktabs table to \\input, "
        "and latex-document compiles as it is.",
    ),
]
ClosedForms = Annotated[
    Literal["short", "all", "none"],
    typer.Option(
        help="Which closed forms to show beside the digits. CSV and JSON hold long ones too."
    ),
]
OwnColumn = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        help='A column of your own, from anything that a side of a claim may hold: "q = E[tanh^2(h)]". '
        "May be repeated. The usual columns are then shown only if --columns names them.",
        metavar='"NAME = FORMULA"',
    ),
]
Destination = Annotated[
    Path | None, typer.Option("--output", help="Write it to this file.", callback=checking())
]


def _format(output: str | None, destination: Path | None) -> str:
    if output or not destination:
        return output or "text"
    if destination.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"{destination} must end in one of {', '.join(_SUFFIXES)}, or give --format"
        )
    return _SUFFIXES[destination.suffix.lower()]


def _deliver(
    table: "ConstantTable",
    output: str,
    closed_forms: Literal["short", "all", "none"],
    destination: Path | None,
) -> None:
    """Print or save the whole table; then exit with an error if a row failed or is undecided."""
    if all(record.failed for record in table.records):
        raise InputError(table.records[0].in_words())
    text = table.render(output, closed_forms)
    if destination:
        with replacing(destination) as draft:
            draft.write_text(text, encoding="utf-8")
    else:
        echo(text, nl=False)
    for status, word, records in (
        (BAD_INPUT, "error", [record for record in table.records if record.failed]),
        (UNDECIDED, "cannot tell", [record for record in table.records if record.undecided]),
    ):
        if records:
            count = f"{len(records)} of {len(table)} rows"
            echo(f"{word}: in {count}. The first: {records[0].in_words()}", err=True)
            raise typer.Exit(status)


def _checked(laws: list[str]) -> list[str]:
    """Refuse a mistyped option, which arrives as a law since a law may start with a minus sign."""
    for law in laws:
        if law.startswith("--"):
            raise InputError(f"there is no option {law}")
    return laws


@command
@resumable
def field(
    workers: "Workers",
    laws: Laws,
    vary: Vary = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            help="With commas, from theta_c, tau, curvature, V_tau, transition, theta_transition; given "
            "theta, also regime, magnetisation, V, well_mean, well_variance, stationary_points.",
            metavar="NAMES",
        ),
    ] = None,
    column: OwnColumn = None,
    theta: OptionalTheta = None,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: TableFormat = None,
    closed_forms: ClosedForms = "short",
    destination: Destination = None,
) -> None:
    """Constants of the Curie-Weiss model.

    For example: spinverify table field "normal(0, s)" --vary s=0.5:2:0.5 --columns theta_c,tau,V_tau
    """
    kind = _format(output, destination)
    table = verify.field_table(
        _checked(laws),
        theta,
        vary=settings(vary, "--vary"),
        columns=",".join(columns) if columns else None,
        column=column or (),
        digits=digits,
        jobs=workers,
        set=settings(assignments),
    )
    _deliver(table, kind, closed_forms, destination)


@command
@resumable
def noise(
    workers: "Workers",
    laws: Laws,
    vary: Vary = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            help="With commas, from F, F_d, G, G_tilde, failed_assumptions; given the SNR, also rho, "
            "rho_iid, rho_lss, error, error_iid, error_lss.",
            metavar="NAMES",
        ),
    ] = None,
    column: OwnColumn = None,
    snr: OptionalSnr = None,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: TableFormat = None,
    closed_forms: ClosedForms = "short",
    destination: Destination = None,
) -> None:
    """Constants of spiked matrices.

    For example: spinverify table noise sech logistic --vary snr=0.1:0.5:0.1 --columns rho,error
    """
    kind = _format(output, destination)
    table = verify.noise_table(
        _checked(laws),
        snr,
        vary=settings(vary, "--vary"),
        columns=",".join(columns) if columns else None,
        column=column or (),
        diagonal=diagonal,
        unit_variance=unit_variance,
        digits=digits,
        jobs=workers,
        set=settings(assignments),
    )
    _deliver(table, kind, closed_forms, destination)
