"""Options and output that the commands share."""

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from verify.cli.progress import echo
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.numerics.results import Results


REFUTED = 1
BAD_INPUT = 2
UNDECIDED = 3


class Format(StrEnum):
    text = "text"
    json = "json"


class MathFormat(StrEnum):
    text = "text"
    latex = "latex"
    json = "json"


_FORMAT = typer.Option("--format", help="How to print the result.")
FormatOption = Annotated[Format, _FORMAT]
MathFormatOption = Annotated[MathFormat, _FORMAT]
Digits = Annotated[int, typer.Option(help="Significant digits, up to 1000.", metavar="D")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", help="Give a parameter a value.", metavar="NAME=VALUE")
]
LawArgument = Annotated[
    str,
    typer.Argument(
        metavar="LAW",
        help='A name such as "normal(0, 1)", "two_point(1/2)" or sech; "atoms(-1: 1/4, 1: 3/4)"; '
        '"mixture(0.9: normal, 0.1: cauchy)"; or a density, such as "1 - |x| on [-1, 1]".',
    ),
]
_THETA = typer.Option(help="The inverse temperature, or 'critical'.", metavar="T")
_SNR = typer.Option(help="The signal-to-noise ratio.", metavar="W")
_NOISE = typer.Option(help="The law of the noise.", metavar="LAW")
Theta = Annotated[str, _THETA]
OptionalTheta = Annotated[str | None, _THETA]
Snr = Annotated[str, _SNR]
OptionalSnr = Annotated[str | None, _SNR]
NoiseOption = Annotated[str, _NOISE]
OptionalNoise = Annotated[str | None, _NOISE]
Vary = Annotated[
    list[str] | None,
    typer.Option(
        help="A parameter of the law, or theta or snr, over a range with both its ends (a=0.1:0.9:0.1) "
        "or a list (a=1/3,1/2). May be repeated.",
        metavar="NAME=VALUES",
    ),
]
Size = Annotated[str, typer.Option("--n", help="The size, such as 1000 or 1e12.", metavar="N")]
Iid = Annotated[bool, typer.Option("--iid", help="The IID model rather than the Wigner model.")]
Diagonal = Annotated[
    str | None, typer.Option(help="The law on the diagonal, if it differs.", metavar="LAW")
]
UnitVariance = Annotated[
    bool, typer.Option("--unit-variance", help="Rescale the noise to variance 1.")
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="Seed for the random draws.")]
Samples = Annotated[str, typer.Option(help="How many independent draws.", metavar="COUNT")]
CliqueSize = Annotated[str, typer.Option("--k", help="The size of the clique.", metavar="K")]
Observations = Annotated[str, typer.Option("--m", help="The number of observations.", metavar="M")]
PriorOption = Annotated[
    Literal["rademacher", "spherical", "sparse"],
    typer.Option("--prior", help="The law of the spike."),
]
Sparsity = Annotated[
    float | None, typer.Option(help="The fraction of a sparse spike that is not zero.")
]
CliqueMethod = Annotated[
    str,
    typer.Option(
        "--method",
        help="auto, local, global, local-low, global-low, agnostic-local, agnostic-global, oracle, "
        "adaptive or sdp.",
    ),
]
Recovery = Annotated[str, typer.Option(help="screening, scan, row-sums or sdp.")]
Level = Annotated[float, typer.Option(help="The largest chance of a false alarm.")]
SPIKE_METHODS = "auto, lr, lr-mc, lss, lss-plus, pca, pca-transformed or svd."


def settings(assignments: Iterable[str] | None, option: str = "--set") -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or name in values:
            raise InputError(f"{option} takes NAME=VALUE, once for each name, not {assignment!r}")
        values[name] = value
    return values


def print_json(document: object) -> None:
    echo(json.dumps(document, indent=2))


def print_results(heading: Mapping[str, object], results: "Results", output: str) -> None:
    """Show all that could be decided, and fail if anything could not."""
    from verify.report import results as report

    if output == "json":
        print_json(report.as_json(heading, results))
    elif output == "latex":
        echo(report.as_latex(results))
    else:
        echo(report.as_text(heading, results))
    if results.undecided:
        echo(f"cannot tell: {', '.join(results.undecided)}", err=True)
        raise typer.Exit(UNDECIDED)
