"""What a claim may use beyond a plain formula: means, calculus, and exact finite-size values."""

import sympy as sp
from sympy.printing.printer import Printer

from derivations.notation import E, Var, stirling2
from verify.errors import InputError
from verify.formulas.effort import attempt
from verify.formulas.vocabulary import Function

BOUND = sp.Symbol("ξ", real=True)
"""The variable inside E[...] and Var[...]. No formula can spell it, so no value can reach it."""

HIGHEST_ORDER = 40


class Density(sp.Function):
    """Density(s, y) is the s-th derivative of the noise density at y."""

    nargs = 2
    is_real = True

    def fdiff(self, argindex: int = 2) -> sp.Expr:
        return Density(self.args[0] + 1, self.args[1])

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        primes = "'" * int(self.args[0]) if self.args[0] < 4 else f"^{{({self.args[0]})}}"
        body = rf"p{primes}({printer._print(self.args[1])})"
        return body if exp is None else f"{body}^{{{exp}}}"


class FiniteSize(sp.Function):
    """An exact value at finite size, for the law and the θ or ω of the point."""

    is_real = True


FIELD_FUNCTIONS = {
    "spin_moment": 2,
    "block_moment": 3,
    "signed_moment": 2,
    "spin_mgf": 2,
    "kernel": 2,
}
NOISE_FUNCTIONS = {"second_moment": 1}
_FINITE = {name: type(name, (FiniteSize,), {}) for name in FIELD_FUNCTIONS | NOISE_FUNCTIONS}


def _variable(candidate: sp.Expr) -> sp.Symbol:
    if not candidate.is_Symbol:
        raise InputError("the second argument must be the variable, as in sum(k^2, k, 1, n)")
    return candidate


def _over_range(operator: type[sp.Expr]) -> Function:
    return Function(
        lambda body, variable, start, stop: operator(body, (_variable(variable), start, stop)), 4
    )


def _derivative(body: sp.Expr, variable: sp.Expr, order: sp.Expr = sp.S.One) -> sp.Expr:
    if any(count.has(variable) for count in body.atoms(stirling2)):
        raise InputError("a Stirling number has no derivative")
    if not order.is_number:
        return sp.Derivative(body, (_variable(variable), order))
    if not (order.is_Integer and 0 <= order <= HIGHEST_ORDER):
        raise InputError(f"the order must be a whole number up to {HIGHEST_ORDER}")
    found = attempt(lambda: body.diff(_variable(variable), order))
    if found is None:
        raise InputError("this derivative is beyond the limit on symbolic work")
    return found


def _at(body: sp.Expr, variable: sp.Expr, value: sp.Expr) -> sp.Expr:
    """Not substituted yet if that could form a huge power."""
    return (
        body.subs(_variable(variable), value)
        if not value.is_number or abs(value) < 100
        else sp.Subs(body, variable, value)
    )


def _coefficient(body: sp.Expr, variable: sp.Expr, order: sp.Expr) -> sp.Expr:
    derivative = _derivative(body, variable, order)
    value = derivative.subs(variable, 0)
    return (
        sp.Limit(derivative, variable, 0, "+-") if value.has(sp.nan, sp.zoo) else value
    ) / sp.factorial(order)


def _limit(body: sp.Expr, variable: sp.Expr, point: sp.Expr) -> sp.Expr:
    if point.has(_variable(variable)):
        raise InputError("the point of a limit cannot hold its variable")
    return sp.Limit(body, variable, point)


def operators(variable: sp.Symbol | None, finite: dict[str, int]) -> dict[str, Function]:
    """For a claim whose means are over this variable."""

    def average(kind: type[sp.Expr]) -> Function:
        def build(body: sp.Expr) -> sp.Expr:
            if variable is None:
                raise InputError("a mean needs a law: give a field or a noise")
            return kind(body.xreplace({variable: BOUND}))

        return Function(build)

    return {
        "E": average(E),
        "Var": average(Var),
        "sum": _over_range(sp.Sum),
        "product": _over_range(sp.Product),
        "integral": _over_range(sp.Integral),
        "diff": Function(_derivative, 3, optional=1),
        "at": Function(_at, 3),
        "coefficient": Function(_coefficient, 3),
        "limit": Function(_limit, 3),
        **{name: Function(_FINITE[name], arity) for name, arity in finite.items()},
    }


def linear(expression: sp.Expr) -> sp.Expr:
    """With each variance as means, and each mean of a polynomial in the density's ratios split up."""

    def spread(body: sp.Expr) -> sp.Expr:
        terms = sp.Add.make_args(sp.expand(body) if body.has(Density) else body)
        parts = (
            term.as_independent(BOUND, as_Add=False)
            for term in (terms if body.has(Density) else [body])
        )
        return sp.Add(*(factor * (1 if rest == 1 else E(rest)) for factor, rest in parts))

    return expression.replace(Var, lambda body: E(body**2) - E(body) ** 2).replace(E, spread)


def polynomial_limit(body: sp.Expr, variable: sp.Symbol) -> sp.Expr | None:
    """The limit at ∞ of a polynomial in 1/√n. It holds for all parameters, which SymPy's limit may not."""
    root = sp.Dummy(positive=True)
    expanded = sp.expand(body.subs(variable, root**-2))
    return expanded.subs(root, 0) if expanded.is_polynomial(root) else None


OPERATORS = (
    E,
    Var,
    Density,
    FiniteSize,
    sp.Sum,
    sp.Product,
    sp.Integral,
    sp.Limit,
    sp.Derivative,
    sp.Subs,
)
"""What has to be worked out before an expression is a number."""
