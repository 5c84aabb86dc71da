"""The commands field, noise and derive."""

from typing import TYPE_CHECKING, Annotated

import typer

import verify
from verify.cli.common import (
    Assignments,
    Diagonal,
    Digits,
    LawArgument,
    MathFormat,
    MathFormatOption,
    OptionalSnr,
    OptionalTheta,
    UnitVariance,
    print_json,
    print_results,
    settings,
)
from verify.cli.progress import echo
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.numerics.results import Results


def _print(name: str, results: "Results", output: MathFormat) -> None:
    print_results({"law": name}, results, output.value)


def _refuse_for_a_class(law: str, **options: object) -> None:
    if given := [name.replace("_", "-") for name, value in options.items() if value]:
        raise InputError(f"--{given[0]} has no effect on the formulas for the class {law}")


def field(
    law: LawArgument,
    theta: OptionalTheta = None,
    order: Annotated[
        int | None,
        typer.Option(help="For a class: list the derivatives of H to this order, not to 6."),
    ] = None,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: MathFormatOption = MathFormat.text,
) -> None:
    """Constants of the Curie-Weiss model with this random field.

    Spins s have weight exp(theta (sum s)^2/(2n) + sum h s). theta_c is 1/E sech^2(h). The landscape
    H is flat to order 2 tau there, with that derivative as its curvature, and V_tau is the variance
    in the critical limit law. V is the limit of n times the variance of the mean spin.

    In place of a law, any, symmetric or centred gives the general formulas.
    """
    if law in ("any", "symmetric", "centred"):
        _refuse_for_a_class(law, theta=theta, digits=digits != 15)
        return _print(law, verify.field_formulas(law, order=6 if order is None else order), output)  # type: ignore[arg-type]
    if order is not None:
        raise InputError("--order has no effect on a single law")
    constants = verify.field_constants(law, theta, digits=digits, set=settings(assignments))
    return _print(constants.law.name, constants, output)


def noise(
    law: LawArgument,
    snr: OptionalSnr = None,
    diagonal: Diagonal = None,
    unit_variance: UnitVariance = False,
    assignments: Assignments = None,
    digits: Digits = 15,
    output: MathFormatOption = MathFormat.text,
) -> None:
    """Constants of spiked matrices with this noise.

    F and G are the integrals of p'^2/p and p''^2/p, F_d is F for the diagonal, and G_tilde is the
    part of G that the spectrum sees. For an SNR below 1/F, log L tends to N(-rho, 2 rho), and error
    is the limit of the type I plus type II error. _iid is for a matrix that is not symmetric, and
    _lss for the best spectral test.

    In place of a law, any or regular gives the general formulas.
    """
    if law in ("any", "regular"):
        _refuse_for_a_class(
            law, snr=snr, diagonal=diagonal, unit_variance=unit_variance, digits=digits != 15
        )
        return _print(law, verify.noise_formulas(law), output)  # type: ignore[arg-type]
    constants = verify.noise_constants(
        law,
        snr,
        diagonal=diagonal,
        unit_variance=unit_variance,
        digits=digits,
        set=settings(assignments),
    )
    return _print(constants.law.name, constants, output)


def derive(
    name: Annotated[
        str | None, typer.Argument(help="Without a name, the names are listed.")
    ] = None,
    output: MathFormatOption = MathFormat.text,
) -> None:
    """The steps from a model's definition to a formula."""
    from derivations import DERIVATIONS
    from verify.report import derivation as report

    if name is None:
        titles = {key: build().title for key, build in DERIVATIONS.items()}
        if output is MathFormat.json:
            print_json({"derivations": titles})
        else:
            echo("\n".join(f"{key:22}{title}" for key, title in titles.items()))
    elif name not in DERIVATIONS:
        raise InputError(f"no derivation is named {name!r}; there are {', '.join(DERIVATIONS)}")
    elif output is MathFormat.json:
        print_json(report.as_json(DERIVATIONS[name]()))
    else:
        render = report.as_latex if output is MathFormat.latex else report.as_text
        echo(render(DERIVATIONS[name]()))
