"""The commands field, noise and derive."""

from enum import StrEnum
from typing import Annotated

import typer

import verify
from verify.cli.common import (
    Assignments,
    Diagonal,
    Digits,
    Format,
    FormatOption,
    LawArgument,
    OptionalSnr,
    OptionalTheta,
    UnitVariance,
    print_json,
    print_results,
    settings,
)
from verify.errors import InputError


def field(
    law: LawArgument,
    theta: OptionalTheta = None,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Constants of the Curie-Weiss model with this random field.

    Spins s have weight exp(theta (sum s)^2/(2n) + sum h s). theta_c is 1/E sech^2(h). The landscape
    H is flat to order 2 tau there, with that derivative as its curvature, and V_tau is the variance
    in the critical limit law. V is the limit of n times the variance of the mean spin.
    """
    constants = verify.field_constants(law, theta, digits=digits, set=settings(assignments))
    print_results({"law": constants.law.name}, constants, output)


def noise(
    law: LawArgument,
    snr: OptionalSnr = None,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: FormatOption = Format.text,
) -> None:
    """Constants of spiked matrices with this noise.

    F and G are the integrals of p'^2/p and p''^2/p, F_d is F for the diagonal, and G_tilde is the
    part of G that the spectrum sees. For an SNR below 1/F, log L tends to N(-rho, 2 rho), and error
    is the limit of the type I plus type II error. _iid is for a matrix that is not symmetric, and
    _lss for the best spectral test.
    """
    constants = verify.noise_constants(
        law,
        snr,
        diagonal=diagonal,
        unit_variance=unit_variance,
        digits=digits,
        set=settings(assignments),
    )
    print_results({"law": constants.law.name}, constants, output)


class StepFormat(StrEnum):
    text = "text"
    latex = "latex"
    json = "json"


def derive(
    name: Annotated[
        str | None, typer.Argument(help="Without a name, the names are listed.")
    ] = None,
    output: Annotated[
        StepFormat, typer.Option("--format", help="How to print the steps.")
    ] = StepFormat.text,
) -> None:
    """The steps from a model's definition to a formula."""
    from derivations import DERIVATIONS
    from verify.report import derivation as report

    if name is None:
        titles = {key: build().title for key, build in DERIVATIONS.items()}
        if output is StepFormat.json:
            print_json({"derivations": titles})
        else:
            typer.echo("\n".join(f"{key:22}{title}" for key, title in titles.items()))
    elif name not in DERIVATIONS:
        raise InputError(f"no derivation is named {name!r}; there are {', '.join(DERIVATIONS)}")
    elif output is StepFormat.json:
        print_json(report.as_json(DERIVATIONS[name]()))
    else:
        render = report.as_latex if output is StepFormat.latex else report.as_text
        typer.echo(render(DERIVATIONS[name]()))
