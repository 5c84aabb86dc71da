"""Accept a law in any of the forms in which Python users hold one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import sympy as sp

from verify.errors import InputError
from verify.formulas.parser import parse
from verify.formulas.printer import to_text
from verify.formulas.values import Settings, exact, read_settings
from verify.laws.density import Density
from verify.laws.law import Atom, Law, checked_law
from verify.laws.reading import density_law, read_law, with_positive_parameters
from verify.numerics.pieces import Piece, x

LawLike: TypeAlias = Any
"""Text, a Law, a SymPy density, a `sympy.stats` variable, a frozen SciPy law, or an array of values."""

DOUBLE_DIGITS = 15

# SciPy's densities are code in double precision. These are the same laws as formulas, up to a
# constant, in SciPy's names for the shape parameters.
_SCIPY_FORMULAS = {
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
_MOST_LATTICE_POINTS = 10_000


def as_law(source: LawLike, settings: Settings = None) -> Law:
    """The law that this stands for, with `settings` as the values of its parameters."""
    names = read_settings(settings)
    if isinstance(source, Law):
        return source
    if isinstance(source, str | sp.Expr):
        law = read_law(source, names) if isinstance(source, str) else _from_sympy(source, names)
        if not law.trials:
            raise InputError(f"{law.name} is not a law at any value tried for its parameters")
        return law
    if hasattr(source, "freeze") and not source.numargs:
        source = source.freeze()
    law = _from_scipy(source) if hasattr(source, "dist") else _from_values(source)
    return replace(law, max_digits=DOUBLE_DIGITS)


def as_definite_law(source: LawLike, settings: Settings = None) -> Law:
    """The same, where free parameters will not do."""
    law = as_law(source, settings)
    if law.parameters:
        raise InputError(
            f"set a value for {', '.join(sorted(map(str, law.parameters)))} in {law.name}"
        )
    return law


def _from_sympy(source: sp.Expr, names: Mapping[str, sp.Expr]) -> Law:
    from sympy import stats

    def value(expression: sp.Expr) -> sp.Expr:
        return with_positive_parameters(exact(sp.S(expression), names))

    if not stats.random_symbols(source):
        return _from_branches(to_text(source), value(source), sp.S.Reals)
    law = stats.density(source)
    if isinstance(law, dict) or hasattr(law, "dict"):
        pairs = getattr(law, "dict", law).items()
        return checked_law(str(source), [Atom(value(at), value(weight)) for at, weight in pairs])
    support = getattr(law, "set", sp.S.Reals)
    is_continuous = all(stats.pspace(part).is_Continuous for part in stats.random_symbols(source))
    if not (is_continuous and isinstance(support, sp.Interval)):
        raise InputError(f"{source} has neither a density nor finitely many values")
    return _from_branches(
        str(source), value(law(x)), sp.Interval(value(support.start), value(support.end))
    )


def _from_branches(name: str, formula: sp.Expr, support: sp.Interval) -> Law:
    formula = sp.piecewise_fold(formula.rewrite(sp.Heaviside, sp.Min, sp.Max, sp.Piecewise))
    formula = formula.replace(sp.beta, lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b))
    formula = formula.rewrite(sp.catalan, sp.gamma)
    if not isinstance(formula, sp.Piecewise):
        return density_law(name, formula, support.start, support.end)
    if any(condition.free_symbols - {x} for _, condition in formula.args):
        raise InputError("the conditions of a Piecewise density may hold no symbol but x")
    parts = []
    for branch, where in formula.as_expr_set_pairs(support):
        stretches = where.args if isinstance(where, sp.Union) else [where]
        parts += [
            Piece(branch, s.start, s.end) for s in stretches if s.measure != 0 and branch != 0
        ]
    return checked_law(name, [], Density(tuple(parts)))


def _from_scipy(frozen: Any) -> Law:
    family = frozen.dist
    shapes = (family.shapes or "").replace(",", " ").split()
    given = dict(zip([*shapes, "loc", "scale"], frozen.args, strict=False)) | frozen.kwds
    name = f"scipy.stats.{family.name}({', '.join(f'{k}={v}' for k, v in given.items())})"
    if hasattr(family, "pmf"):
        start, stop = frozen.support()
        if not stop - start <= _MOST_LATTICE_POINTS:
            raise InputError(f"{name} must have at most {_MOST_LATTICE_POINTS} values")
        offsets = getattr(family, "xk", range(int(stop - start) + 1))
        points = [start + offset - offsets[0] for offset in offsets]
        weights = [exact(float(frozen.pmf(point))) for point in points]
        return checked_law(
            name, [Atom(exact(p), w / sum(weights)) for p, w in zip(points, weights, strict=True)]
        )
    if family.name not in _SCIPY_FORMULAS:
        raise InputError(f"no formula is known for {name}; type its density instead")
    values = {key: exact(value) for key, value in ({"loc": 0, "scale": 1} | given).items()}
    location, scale = values.pop("loc"), values.pop("scale")
    if not scale.is_positive:
        raise InputError(f"the scale of {name} must be positive")
    ends = (exact(float(end)) for end in family.support(*(given[shape] for shape in shapes)))
    formula = parse(_SCIPY_FORMULAS[family.name], values).subs(x, (x - location) / scale)
    return density_law(name, formula, *(location + scale * end for end in ends))


def _from_values(source: Any) -> Law:
    import numpy as np

    values = np.asarray(source)
    if values.ndim != 1 or not values.size or values.dtype.kind not in "iuf":
        raise InputError(
            "a law is text, a SymPy density or variable, a scipy.stats law such as norm(0, 2), "
            "or a one-dimensional array of numbers"
        )
    if not np.isfinite(values).all():
        raise InputError(
            f"value number {np.argmin(np.isfinite(values))} of the array is not finite"
        )
    counts = Counter(map(str, values))
    atoms = [
        Atom(sp.Rational(text), sp.Rational(count, values.size)) for text, count in counts.items()
    ]
    return checked_law(f"{values.size} given values", atoms)
