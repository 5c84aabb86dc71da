"""Operators that the papers use and SymPy lacks. They stay unevaluated until a law is given."""

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling
from sympy.printing.printer import Printer


class _Average(sp.Function):
    nargs = 1
    is_real = True
    typeset: str

    def _sympystr(self, printer: Printer) -> str:
        return f"{type(self).__name__}[{printer.doprint(self.args[0])}]"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        body = rf"{self.typeset}\left[{printer._print(self.args[0])}\right]"
        return body if exp is None else f"{body}^{{{exp}}}"


class E(_Average):
    """The mean over the field or the noise."""

    typeset = r"\mathbb{E}"

    def _eval_derivative(self, parameter: sp.Symbol) -> sp.Expr:
        slope = self.args[0].diff(parameter)
        return slope if slope.is_number else E(slope)


class Var(_Average):
    """The variance over the field or the noise."""

    typeset = r"\operatorname{Var}"


class stirling2(sp.Function):
    """S(n, k), the number of ways to part n things into k groups."""

    nargs = 2

    @classmethod
    def eval(cls, n: sp.Expr, k: sp.Expr) -> sp.Expr | None:
        if n.is_Integer and k.is_Integer and n >= 0 and k >= 0:
            return stirling(n, k)
        return None

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        body = rf"S\left({printer._print(self.args[0])}, {printer._print(self.args[1])}\right)"
        return body if exp is None else f"{body}^{{{exp}}}"
