"""A SymPy density or a `sympy.stats` variable as a law, checked against the variable itself."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy import stats

from verify.errors import InputError
from verify.formulas.effort import attempt
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import ball
from verify.formulas.values import exact
from verify.laws.density import Density
from verify.laws.law import Atom, Law, checked_law
from verify.laws.reading import density_law, with_positive_parameters
from verify.laws.sampling import sample
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.zeros import zeros

_SECONDS_TO_CONVOLVE = 30
_DRAWS = 20_000
_LARGEST_GAP = 0.04
"""The largest Kolmogorov distance allowed. Two samples of one law exceed it with chance < 1e-13."""

Names = Mapping[str, sp.Expr]


def _value(expression: sp.Expr, names: Names) -> sp.Expr:
    return with_positive_parameters(exact(sp.S(expression), names))


def _refusal(source: sp.Expr, reason: str) -> InputError:
    return InputError(f"{source} could not be read: {reason}. Type its density instead")


def sympy_law(source: sp.Expr, names: Names) -> Law:
    variables = sorted(stats.random_symbols(source), key=str)
    if not variables:
        return _from_branches(to_text(source), _value(source, names), -sp.oo, sp.oo)
    spaces = list(map(stats.pspace, variables))
    if any({*stats.random_symbols(variable)} - {variable} for variable in variables):
        raise _refusal(source, "a parameter of it is random")
    if all(space.is_Finite for space in spaces):
        table = stats.density(source)
        if not hasattr(table := getattr(table, "dict", table), "items"):
            raise _refusal(source, "its parameters need values")
        atoms = [Atom(_value(at, names), _value(weight, names)) for at, weight in table.items()]
        mass = sp.Add(*(atom.weight for atom in atoms))
        is_rounded = mass.is_Rational and abs(mass - 1) < 1e-12
        return checked_law(
            str(source),
            [replace(a, weight=a.weight / mass) for a in atoms] if is_rounded else atoms,
        )
    if not all(
        space.is_Continuous and isinstance(space.domain.set, sp.Interval) for space in spaces
    ):
        raise InputError(f"{source} has neither a density nor finitely many values")
    bases = [
        _with_density(v, space.domain.set, names)
        for v, space in zip(variables, spaces, strict=True)
    ]
    if source in variables:
        return bases[0]
    if {"x", "h"} & {
        symbol.name for symbol in source.xreplace(dict.fromkeys(variables, sp.pi)).free_symbols
    }:
        raise InputError(f"{source} holds both random variables and the variable of a density")
    stand_ins = [x, *(sp.Symbol(f"variable_{k}", real=True) for k in range(1, len(variables)))]
    function = _value(source.xreplace(dict(zip(variables, stand_ins, strict=True))), names)
    if len(variables) == 1:
        law = _with_unit_mass(source, _pushed_forward(source, bases[0], function))
    else:
        ranges = {
            v: sp.AccumBounds(*space.domain.set.args[:2])
            for v, space in zip(variables, spaces, strict=True)
        }
        bounds = attempt(lambda: source.xreplace(ranges))
        law = _with_density(
            source,
            sp.Interval(*bounds.args) if isinstance(bounds, sp.AccumBounds) else sp.S.Reals,
            names,
        )
    _check_draws(source, law, bases, function, [with_positive_parameters(s) for s in stand_ins])
    return law


def _with_density(source: sp.Expr, support: sp.Set, names: Names) -> Law:
    """The law from SymPy's density, on a given support, as its formula may not state one."""
    formula = attempt(lambda: stats.density(source)(x), _SECONDS_TO_CONVOLVE)
    if formula is None or formula.has(sp.Integral):
        raise _refusal(source, "SymPy finds no density")
    if source not in stats.random_symbols(source):  # a convolution comes as halves that cancel
        formula = sp.expand(sp.together(formula.rewrite(sp.erf)).cancel(), power_exp=False)
    ends = (_value(end, names) for end in (support.inf, support.sup))
    try:
        law = _from_branches(str(source), _value(formula, names), *ends)
    except InputError as error:
        raise _refusal(source, f"SymPy's formula or support is off ({error})") from None
    return _with_unit_mass(source, law)


def _from_branches(name: str, formula: sp.Expr, start: sp.Expr, stop: sp.Expr) -> Law:
    """The law of a density formula, with a part for each branch of a Piecewise."""
    formula = sp.piecewise_fold(formula.rewrite(sp.Heaviside, sp.Min, sp.Max, sp.Piecewise))
    formula = formula.replace(sp.beta, lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b))
    formula = formula.rewrite(sp.catalan, sp.gamma)
    if not isinstance(formula, sp.Piecewise):
        return density_law(name, formula, start, stop)
    if any(condition.free_symbols - {x} for _, condition in formula.args):
        raise InputError("the conditions of a Piecewise density may hold no symbol but x")
    parts = []
    for branch, where in formula.as_expr_set_pairs(sp.Interval(start, stop)):
        stretches = where.args if isinstance(where, sp.Union) else [where]
        parts += [
            Piece(branch, s.start, s.end) for s in stretches if s.measure != 0 and branch != 0
        ]
    return checked_law(name, [], Density(tuple(parts)))


def _monotone_pieces(source: sp.Expr, piece: Piece) -> Iterator[Piece]:
    if not piece.formula.diff(x).has(x):
        yield piece
        return
    if sp.Tuple(piece.formula, piece.start, piece.stop).free_symbols - {x}:
        raise _refusal(source, "its parameters need values")
    for smooth in analytic_pieces(piece):
        turns = zeros(
            sp.Mul(smooth.formula, smooth.formula.diff(x), evaluate=False),
            x,
            smooth.start,
            smooth.stop,
        )
        if not turns.is_complete:
            raise _refusal(source, "it turns too often")
        yield from smooth.cut_at(turns.points)


def _inverse(piece: Piece) -> sp.Expr | None:
    """The inverse function of a monotone piece. Signs are fixed first, so that roots are real."""
    inside, y = piece.inner_point(), sp.Dummy(positive=True)
    image = piece.formula.subs(x, inside)
    sign = -1 if image.is_negative else 1
    side = -1 if inside.is_negative else 1
    for root in (
        attempt(lambda: sp.solve(piece.formula.subs(x, side * x) - sign * y, x, check=False)) or ()
    ):
        miss = (side * root.subs(y, sign * image) - inside).expand()
        if miss.is_number and abs(miss.n(30, chop=True)) < 1e-20 and not root.has(sp.I):
            return side * root.subs(y, sign * x)
    return None


def _pushed_forward(source: sp.Expr, base: Law, function: sp.Expr) -> Law:
    """The law of function(X), by the change of variables on each interval of monotonicity."""
    assert base.density is not None
    parts = []
    for part in base.density.parts:
        for piece in _monotone_pieces(source, replace(part, formula=function)):
            slope, inverse = piece.formula.diff(x).subs(x, piece.inner_point()), _inverse(piece)
            if inverse is None or not (slope.is_positive or slope.is_negative):
                raise _refusal(source, "no inverse was found")
            way = 1 if slope.is_positive else -1
            ends = [
                sp.limit(piece.formula, x, *end) for end in ((piece.start, "+"), (piece.stop, "-"))
            ]
            formula = part.formula.xreplace({x: inverse}) * way * inverse.diff(x)
            parts.append(Piece(sp.powsimp(formula, combine="exp"), *ends[::way]))
    return checked_law(str(source), [], Density(tuple(parts)))


def _with_unit_mass(source: sp.Expr, law: Law) -> Law:
    """Refuse a mass other than 1: SymPy's densities are normalised, so it shows a misreading."""
    for _, trial in law.trials:
        with working_precision(96):
            if trial.density and not abs(trial.density.mass(48) - ball(sp.S.One)) < 1e-10:
                raise _refusal(source, "the density that was found does not have mass 1")
    return law


def _check_draws(
    source: sp.Expr, law: Law, bases: list[Law], function: sp.Expr, variables: list[sp.Symbol]
) -> None:
    """Draws of the variables, put through the formula, must have the law that was found."""
    rng = np.random.default_rng(0)
    for values, trial in law.trials[:1]:
        if not all(base.parameters <= values.keys() for base in bases):
            raise _refusal(source, "its parameters need values")
        inputs = [sample(base.at(values), _DRAWS, rng) for base in bases]
        with np.errstate(all="ignore"):
            theirs = np.sort(sp.lambdify(variables, function.subs(values), "scipy")(*inputs))
        ours = np.sort(sample(trial, _DRAWS, rng))
        # Each side gets the benefit of rounding, which can merge values.
        slack = 1e-9 * np.abs(ours)
        below = np.searchsorted(theirs, ours - slack, "left")
        above = np.searchsorted(theirs, ours + slack, "right")
        ranks = np.arange(_DRAWS)
        if max((below - ranks).max(), (ranks - above).max()) > _LARGEST_GAP * _DRAWS:
            raise _refusal(source, "the law that was found is not that of its values")
