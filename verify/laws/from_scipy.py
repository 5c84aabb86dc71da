"""A frozen `scipy.stats` law as a formula or as atoms, checked against SciPy's own values."""

from typing import Any

import numpy as np
import sympy as sp

from verify.errors import InputError
from verify.formulas.parser import parse
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import exact
from verify.laws.law import Atom, Law, checked_law
from verify.laws.reading import density_law
from verify.numerics.pieces import x

# SciPy's densities are code in double precision. These are the same laws as formulas, up to a
# constant, in SciPy's names for the shape parameters.
FORMULAS = {
    "anglit": "cos(2x)",
    "arcsine": "(x*(1 - x))^(-1/2)",
    "beta": "x^(a - 1)*(1 - x)^(b - 1)",
    "betaprime": "x^(a - 1)*(1 + x)^(-a - b)",
    "cauchy": "1/(1 + x^2)",
    "chi": "x^(df - 1)*exp(-x^2/2)",
    "chi2": "x^(df/2 - 1)*exp(-x/2)",
    "cosine": "1 + cos(x)",
    "dgamma": "|x|^(a - 1)*exp(-|x|)",
    "dweibull": "|x|^(c - 1)*exp(-|x|^c)",
    "expon": "exp(-x)",
    "exponnorm": "exp(-x/K)*erfc((1/K - x)/sqrt(2))",
    "f": "x^(dfn/2 - 1)*(dfd + dfn*x)^(-(dfn + dfd)/2)",
    "gamma": "x^(a - 1)*exp(-x)",
    "genlogistic": "exp(-x)/(1 + exp(-x))^(c + 1)",
    "gennorm": "exp(-|x|^beta)",
    "gumbel_l": "exp(x - exp(x))",
    "gumbel_r": "exp(-x - exp(-x))",
    "halfcauchy": "1/(1 + x^2)",
    "halfnorm": "exp(-x^2/2)",
    "hypsecant": "sech(x)",
    "invgamma": "x^(-a - 1)*exp(-1/x)",
    "laplace": "exp(-|x|)",
    "logistic": "sech(x/2)^2",
    "lognorm": "exp(-log(x)^2/(2s^2))/x",
    "maxwell": "x^2*exp(-x^2/2)",
    "norm": "exp(-x^2/2)",
    "pareto": "x^(-b - 1)",
    "powerlaw": "x^(a - 1)",
    "rayleigh": "x*exp(-x^2/2)",
    "semicircular": "sqrt(1 - x^2)",
    "skewnorm": "exp(-x^2/2)*erfc(-a*x/sqrt(2))",
    "t": "(1 + x^2/df)^(-(df + 1)/2)",
    "triang": "min(x/c, (1 - x)/(1 - c))",
    "truncnorm": "exp(-x^2/2)",
    "uniform": "1",
    "weibull_min": "x^(c - 1)*exp(-x^c)",
}
_LEAST_CHANCE = 1e-300
"""Near the smallest normal double. A smaller probability has lost its digits."""
_MOST_LATTICE_POINTS = 10_000
_LIMITING = {("t", np.inf): "exp(-x^2/2)", ("triang", 0): "1 - x", ("triang", 1): "x"}
"""Shapes at which the family's formula has no value."""
_EXACT_ENDS = {"anglit": sp.pi / 4, "cosine": sp.pi}
"""The half-widths of the supports that SciPy gives only as rounded floats."""
_QUANTILES = np.linspace(0.05, 0.95, 7)
_TOLERANCE = 1e-7


def parameters(source: Any) -> tuple[Any, dict[str, Any], float, float]:
    """The frozen law, its shapes by name, its location and its scale."""
    if not hasattr(source, "dist") and source.numargs:
        raise InputError(f"give scipy.stats.{source.name} its parameters: {source.shapes}")
    frozen = source if hasattr(source, "dist") else source.freeze()
    keys = (frozen.dist.shapes or "").replace(",", " ").split()
    given = dict(zip([*keys, "loc", "scale"], frozen.args, strict=False)) | frozen.kwds
    name = f"scipy.stats.{frozen.dist.name}"
    if any(map(np.ndim, given.values())):
        raise InputError(f"this {name} is several laws; give each parameter one number")
    given = {key: np.asarray(value).item() for key, value in given.items()}
    if not all(isinstance(value, int | float) for value in given.values()):
        raise InputError(f"the parameters of {name} must be floats; for exact ones, type the law")
    location, scale = given.pop("loc", 0), given.pop("scale", 1)
    with np.errstate(all="ignore"):
        if np.isnan(frozen.support()).any() or not np.isfinite([location, scale]).all():
            raise InputError(f"this {name} is not a law: a parameter is out of its range")
    return frozen, given, location, scale


def scipy_law(source: Any) -> Law:
    frozen, shapes, location, scale = parameters(source)
    given = shapes | {"loc": location} if location else shapes
    given = given | {"scale": scale} if scale != 1 else given
    name = f"scipy.stats.{frozen.dist.name}({', '.join(f'{k}={v}' for k, v in given.items())})"
    with np.errstate(all="ignore"):
        shift, (low, high) = exact(location), frozen.support()
        if location and low == -high and np.isfinite(high):  # two roundings must not bias it
            shift = (
                -exact(scale) * sum(exact(float(end)) for end in frozen.dist.support(**shapes)) / 2
            )
        read = _discrete if hasattr(frozen, "pmf") else _continuous
        return read(name, frozen, shapes, shift, exact(scale))


def _check(name: str, what: str, ours: Any, theirs: Any, size: float = 0) -> None:
    if not np.allclose(ours, theirs, rtol=_TOLERANCE, atol=_TOLERANCE * size):
        raise InputError(
            f"{name} could not be read: its {what} is not SciPy's. Type the law instead"
        )


def _discrete(name: str, frozen: Any, shapes: dict[str, Any], location: sp.Expr, _: sp.Expr) -> Law:
    """A law of atoms. They are shifted by `location` exactly, since floats could miss them."""
    family = frozen.dist
    start, stop = family.support(**shapes)
    if not (hasattr(family, "xk") or stop - start <= _MOST_LATTICE_POINTS):
        raise InputError(f"{name} must have at most {_MOST_LATTICE_POINTS} values")
    points = family.xk if hasattr(family, "xk") else np.arange(start, stop + 1)
    chances = family.pk if hasattr(family, "xk") else family.pmf(points, **shapes)
    tiny = points[chances < _LEAST_CHANCE]
    if not hasattr(family, "xk") and np.isfinite(family.logpmf(tiny, **shapes)).any():
        raise InputError(f"{name} has chances below {_LEAST_CHANCE}, which floats do not hold")
    if np.allclose(
        chances, chances[::-1], rtol=1e-14, atol=0
    ):  # rounding must not bias a symmetric law
        chances = (chances + chances[::-1]) / 2
    _check(name, "mass", chances.sum(), 1)
    size = np.abs(points).max() + abs(float(location))
    _check(name, "mean", chances @ points / chances.sum() + float(location), frozen.mean(), size)
    weights = [exact(float(chance)) for chance in chances]
    mass = sp.Add(*weights)
    return checked_law(
        name, [Atom(exact(p) + location, w / mass) for p, w in zip(points, weights, strict=True)]
    )


def _continuous(
    name: str, frozen: Any, shapes: dict[str, Any], location: sp.Expr, scale: sp.Expr
) -> Law:
    family = frozen.dist
    if family.name not in FORMULAS:
        raise InputError(f"no formula is known for {name}; type its density instead")
    text = _LIMITING.get((family.name, *shapes.values()), FORMULAS[family.name])
    standard = parse(text, {key: exact(value) for key, value in shapes.items()})
    half = _EXACT_ENDS.get(family.name)
    ends = (-half, half) if half else [exact(float(end)) for end in family.support(**shapes)]
    law = density_law(
        name, standard.subs(x, (x - location) / scale), *(location + scale * end for end in ends)
    )
    assert law.density is not None
    # Equal heights at SciPy's quantiles, once ours is normalised, leave no room for another mass or support.
    places = family.ppf(_QUANTILES, **shapes)
    _check(
        name,
        "position",
        float(location) + float(scale) * places,
        frozen.ppf(_QUANTILES),
        float(scale),
    )
    heights = family.pdf(places, **shapes)
    is_usable = np.isfinite(heights) & (
        np.abs(np.subtract.outer(places, family.support(**shapes))) > 1e-8
    ).all(axis=1)
    with working_precision(128):
        mass = law.density.mass(40) / ball(scale)
        ours = [
            float(ball(standard, {x: ball(exact(place))}) / mass) for place in places[is_usable]
        ]
    _check(name, "density", ours, heights[is_usable])
    return law
