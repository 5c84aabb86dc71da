"""The laws that have names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from verify.errors import InputError
from verify.formulas.limits import MAX_TERMS
from verify.formulas.printer import to_text
from verify.laws.density import Density
from verify.laws.flat import MAX_TAU, flat_law
from verify.laws.law import Atom, Law, checked_law
from verify.laws.shapes import LAPLACE, LOGISTIC, NORMAL, SECH, UNIFORM, Placed, Shape, student
from verify.numerics.balls import sign_of
from verify.numerics.pieces import Piece, x


@dataclass(frozen=True)
class Admissible:
    description: str
    contains: Callable[[sp.Expr], bool]
    allows_symbols: bool = True


REAL = Admissible("a real number", lambda value: True)
POSITIVE = Admissible("positive", lambda value: sign_of(value) > 0)
PROBABILITY = Admissible("between 0 and 1", lambda value: sign_of(value) >= 0 >= sign_of(value - 1))
DEGREES = Admissible(
    f"positive and at most {MAX_TERMS}",
    lambda value: sign_of(value) > 0 >= sign_of(value - MAX_TERMS),
)
FLATNESS = Admissible(
    f"a whole number from 2 to {MAX_TAU}",
    lambda value: bool(value.is_Integer and 2 <= value <= MAX_TAU),
    allows_symbols=False,
)


@dataclass(frozen=True)
class Parameter:
    name: str
    domain: Admissible = REAL
    default: int | None = None


@dataclass(frozen=True)
class NamedLaw:
    parameters: tuple[Parameter, ...]
    build: Callable[..., Law]
    """Makes the law from its name and the values of the parameters."""


def _atomic(
    *parameters: Parameter, atoms: Callable[..., list[tuple[sp.Expr, sp.Expr]]]
) -> NamedLaw:
    return NamedLaw(
        parameters, lambda name, *values: checked_law(name, [Atom(*a) for a in atoms(*values)])
    )


def _piece(placed: Placed) -> Piece:
    shape, centre, scale = placed.shape, placed.centre, placed.scale
    formula = shape.formula.xreplace({x: (x - centre) / scale}) * (placed.weight / scale)
    half_width = shape.end if shape.end.is_infinite else shape.end * scale
    return (
        Piece(formula, -half_width, half_width)
        if half_width.is_infinite
        else Piece(formula, centre - half_width, centre + half_width)
    )


def _continuous(*parameters: Parameter, shapes: Callable[..., list[Placed]]) -> NamedLaw:
    def build(name: str, *values: sp.Expr) -> Law:
        placed = tuple(shapes(*values))
        return checked_law(name, [], Density(tuple(map(_piece, placed)), sp.S.One, placed))

    return NamedLaw(parameters, build)


def _shifted_and_scaled(shape: Shape, location: str = "location", scale: str = "scale") -> NamedLaw:
    return _continuous(
        Parameter(location, default=0),
        Parameter(scale, POSITIVE, default=1),
        shapes=lambda centre, width: [Placed(shape, centre, width)],
    )


_HALF = sp.S.Half
_IN_NUMPY = ("normal", "laplace", "logistic", "uniform")
"""The families that NumPy's Generator draws, under the same name and parameters."""

CATALOGUE: dict[str, NamedLaw] = {
    "constant": _atomic(Parameter("a"), atoms=lambda a: [(a, sp.S.One)]),
    "two_point": _atomic(Parameter("a"), atoms=lambda a: [(-a, _HALF), (a, _HALF)]),
    "three_point": _atomic(
        Parameter("a"),
        Parameter("p", PROBABILITY),
        atoms=lambda a, p: [(-a, (1 - p) / 2), (sp.S.Zero, p), (a, (1 - p) / 2)],
    ),
    "flat": NamedLaw((Parameter("tau", FLATNESS),), lambda name, tau: flat_law(name, int(tau))),
    "normal": _shifted_and_scaled(NORMAL, "mean", "sd"),
    "laplace": _shifted_and_scaled(LAPLACE),
    "logistic": _shifted_and_scaled(LOGISTIC),
    "cauchy": _shifted_and_scaled(student(sp.S.One)),
    "sech": _continuous(shapes=lambda: [Placed(SECH)]),
    "student_t": _continuous(Parameter("nu", DEGREES), shapes=lambda nu: [Placed(student(nu))]),
    "uniform": _continuous(
        Parameter("a"),
        Parameter("b"),
        shapes=lambda a, b: [Placed(UNIFORM, (a + b) / 2, (b - a) / 2)],
    ),
    "bimodal": _continuous(
        Parameter("a"),
        Parameter("sd", POSITIVE),
        shapes=lambda a, sd: [
            Placed(NORMAL, mean, sd, sp.Rational(1, len({-a, a})))
            for mean in dict.fromkeys((-a, a))
        ],
    ),
}


def named_law(name: str, family_name: str, values: Sequence[sp.Expr]) -> Law:
    parameters = CATALOGUE[family_name].parameters
    defaults = [parameter.default for parameter in parameters]
    # All or none: normal(2) could mean the mean or the sd.
    if not values and None not in defaults:
        values = [sp.Integer(default) for default in defaults]
    if len(values) != len(parameters):
        signature = ", ".join(parameter.name for parameter in parameters)
        raise InputError(f"write this law as {family_name}({signature})")
    for parameter, value in zip(parameters, values, strict=True):
        domain = parameter.domain
        if value.is_number:
            is_valid = value.is_finite is not False and domain.contains(value)
        else:
            is_valid = domain.allows_symbols and not value.has(x)
            is_valid = is_valid and (domain is REAL or not value.is_negative)
        if not is_valid:
            raise InputError(f"{parameter.name} must be {domain.description}, not {to_text(value)}")
    law = CATALOGUE[family_name].build(name, *values)
    return replace(law, generator=(family_name, *values)) if family_name in _IN_NUMPY else law
