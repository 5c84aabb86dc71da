"""What a derivation is: named steps, each an equation with its reason."""

from dataclasses import dataclass
from typing import Literal

import sympy as sp


@dataclass(frozen=True)
class Step:
    name: str
    reason: str
    left: sp.Expr
    right: sp.Expr
    kind: Literal["definition", "cited", "computed"] = "computed"
    """A cited step is taken from the literature. A computed one is SymPy's work on those before it."""
    source: str = ""
    """The paper's equation that it corresponds to."""

    @property
    def mark(self) -> str:
        return "; ".join(filter(None, (self.kind, self.source)))

    def latex(self) -> str:
        return f"{sp.latex(self.left)} = {sp.latex(self.right)}"


@dataclass(frozen=True)
class Derivation:
    title: str
    steps: tuple[Step, ...]

    def __getitem__(self, name: str) -> sp.Expr:
        """The right side of the step of that name."""
        return {step.name: step.right for step in self.steps}[name]

    def latex(self) -> str:
        rows = (f"{sp.latex(step.left)} &= {sp.latex(step.right)}" for step in self.steps)
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def show_zero(difference: sp.Expr) -> sp.Expr:
    """Expand a difference that a derivation says is zero, and stop if it is not."""
    remainder = sp.expand(difference)
    if remainder != 0:
        raise ArithmeticError(f"a derivation does not close: {remainder} is left over")
    return remainder


def gaussian(exponent: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """The mean and the variance of a density ∝ exp(exponent), by completing the square."""
    quadratic, linear, _ = sp.Poly(exponent, variable).all_coeffs()
    return -linear / (2 * quadratic), -1 / (2 * quadratic)


def taylor_polynomial(function: sp.Expr, variable: sp.Symbol, order: int) -> sp.Expr:
    """The expansion about 0 through `variable**order`. Much faster than `sympy.series`."""
    terms = []
    for k in range(order + 1):
        terms.append(sp.expand(function.subs(variable, 0)) * variable**k / sp.factorial(k))
        function = function.diff(variable)
    return sp.Add(*terms)
