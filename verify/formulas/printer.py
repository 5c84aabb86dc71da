"""Write an expression as text that both this parser and SymPy read back."""

from functools import reduce

import sympy as sp
from sympy.printing.str import StrPrinter


class _Printer(StrPrinter):
    def _print_Exp1(self, _: sp.Expr) -> str:
        return "exp(1)"

    def _print_Abs(self, node: sp.Expr) -> str:
        return f"abs({self._print(node.args[0])})"

    def _print_Sum(self, node: sp.Expr) -> str:
        name = type(node).__name__.lower()
        text = self._print(node.function)
        for limit in node.limits:
            text = f"{name}({text}, {self.stringify(limit, ', ')})"
        return str(text)

    _print_Integral = _print_Product = _print_Sum

    def _print_Derivative(self, node: sp.Expr) -> str:
        text = self._print(node.expr)
        for variable, order in node.variable_count:
            text = f"diff({text}, {variable}{f', {self._print(order)}' * (order != 1)})"
        return str(text)

    def _print_Limit(self, node: sp.Expr) -> str:
        return f"limit({self.stringify(node.args[:3], ', ')})"

    def _print_Max(self, node: sp.Expr) -> str:
        name = type(node).__name__.lower()
        return reduce(lambda a, b: f"{name}({a}, {b})", map(self._print, node.args))

    _print_Min = _print_Max


def to_text(expression: sp.Expr, order: str | None = None) -> str:
    """`order` is SymPy's order of terms.

    >>> to_text(sp.E * abs(sp.Symbol("x")) / 8)
    'exp(1)*abs(x)/8'
    """
    return str(_Printer({"order": order}).doprint(expression))
