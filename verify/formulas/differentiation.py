"""Derivatives that are only to be evaluated. They skip SymPy's simplification, which costs far more."""

from functools import lru_cache, reduce

import sympy as sp


@lru_cache(maxsize=2**14)
def depends(node: sp.Expr, variables: tuple[sp.Symbol, ...]) -> bool:
    """`node.has(*variables)`, in time that is linear for all the nodes of a tree together."""
    return node in variables or any(depends(argument, variables) for argument in node.args)


def product(*factors: sp.Expr) -> sp.Expr:
    number, rest = sp.S.One, []
    for factor in factors:
        if factor.is_Mul and factor.args[0].is_Rational and len(factor.args) == 2:
            number, factor = number * factor.args[0], factor.args[1]
        if factor.is_Rational:
            number *= factor
        else:
            rest.append(factor)
    if number == 0 or not rest:
        return number
    return sp.Mul(*([] if number == 1 else [number]), *rest, evaluate=False)


def total(*terms: sp.Expr) -> sp.Expr:
    return sp.Add(*(term for term in terms if term != 0), evaluate=False)


def raised(base: sp.Expr, exponent: sp.Expr | int) -> sp.Expr:
    return base if exponent == 1 else sp.Pow(base, exponent, evaluate=False)


@lru_cache(maxsize=4096)
def derivative(node: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """
    >>> x = sp.Symbol("x")
    >>> derivative(sp.exp(-(x**2)), x).doit()
    -2*x*exp(-x**2)
    """
    if not depends(node, (x,)):
        return sp.S.Zero
    if node == x:
        return sp.S.One
    if node.is_Add:
        return total(*(derivative(term, x) for term in node.args))
    if node.is_Mul:
        parts = node.args
        return total(
            *(
                product(*parts[:i], derivative(part, x), *parts[i + 1 :])
                for i, part in enumerate(parts)
            )
        )
    if node.is_Pow and not depends(node.exp, (x,)):
        return product(node.exp, raised(node.base, node.exp - 1), derivative(node.base, x))
    if node.is_Function and len(node.args) == 1 and not isinstance(node, sp.Abs | sp.sign):
        return product(node.fdiff(), derivative(node.args[0], x))
    return node.diff(x)


def _log_derivative(factor: sp.Expr, x: sp.Symbol) -> sp.Expr:
    """The logarithmic derivative f′/f of one factor."""
    base, exponent = factor.as_base_exp()
    if base is sp.E:
        return derivative(exponent, x)
    if isinstance(base, sp.sech | sp.cosh) and not depends(exponent, (x,)):
        sign = 1 if isinstance(base, sp.cosh) else -1
        return product(sign * exponent, sp.tanh(base.args[0]), derivative(base.args[0], x))
    own = product(exponent, derivative(base, x), raised(base, -1))
    return (
        total(own, product(derivative(exponent, x), sp.log(base)))
        if depends(exponent, (x,))
        else own
    )


@lru_cache(maxsize=256)
def derivative_ratio(formula: sp.Expr, x: sp.Symbol, order: int) -> sp.Expr:
    """p^(order)/p. A product is taken factor by factor, so that an exponential is never divided by itself."""
    if formula.is_Add:
        return product(reduce(derivative, [x] * order, formula), raised(formula, -1))
    if order == 1:
        return total(
            *(_log_derivative(f, x) for f in sp.Mul.make_args(formula) if depends(f, (x,)))
        )
    lower = derivative_ratio(formula, x, order - 1)
    return total(derivative(lower, x), product(derivative_ratio(formula, x, 1), lower))
