"""Write an expression as text that both this parser and SymPy read back."""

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

    _print_Integral = _print_Sum


def to_text(expression: sp.Expr) -> str:
    """
    >>> to_text(sp.E * abs(sp.Symbol("x")) / 8)
    'exp(1)*abs(x)/8'
    """
    return str(_Printer().doprint(expression))
