"""A mean without a closed form, left unevaluated ("standing") in a formula for a family of laws."""

from collections.abc import Callable

import sympy as sp
from sympy.printing.printer import Printer

from derivations.notation import E
from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.laws.law import Law
from verify.numerics.integral import Area
from verify.numerics.pieces import x

_BITS_OF_ZERO = 700
"""An integral that cancels to 200 digits counts as 0, as the derivative of a shifted law's mass does."""


class _Integral(sp.Integral):
    """An integral that evaluates by our quadrature, since SymPy's own misses narrow peaks."""

    def _eval_evalf(self, bits: int) -> sp.Float | None:
        if self.free_symbols or self.limits[1:]:
            return None
        ((variable, *ends),) = self.limits
        area = Area(self.function.doit().xreplace({variable: x}), *ends)
        if (value := area._eval_evalf(bits)) is not None:
            return value
        with working_precision(_BITS_OF_ZERO):
            is_zero = (enclosure := area.enclosure()).is_finite() and enclosure.contains(0)
        return sp.Float(0) if is_zero else area._eval_evalf(_BITS_OF_ZERO)

    def _eval_derivative(self, parameter: sp.Symbol) -> sp.Expr:
        """Leibniz's rule, with the variable kept real. A kink gives an impulse, which no quadrature sees."""
        ((variable, start, stop),) = self.limits
        inner = sp.expand_mul(self.function.diff(parameter))
        smooth, impulses = inner.as_independent(sp.DiracDelta, as_Add=True)
        at_ends = (
            sign * self.function.subs(variable, end) * end.diff(parameter)
            for sign, end in ((-1, start), (1, stop))
            if end.has(parameter)
        )
        within = _Integral(smooth, *self.limits) if smooth else 0
        if any(d.args[0].diff(variable).has(variable) for d in impulses.atoms(sp.DiracDelta)):
            raise Undecided(f"the kinks of {self.function} were not located. Use subs before diff")
        return sp.Add(within, sp.integrate(impulses, *self.limits), *at_ends)


class _Held(sp.Function):
    """It computes as its last argument, and is differentiated as a function of real parameters.

    The caller's symbols need not be real, and then |x − a| would have no derivative.
    """

    is_real = True

    @classmethod
    def eval(cls, *args: sp.Expr) -> sp.Expr | None:
        return None if args[-1].free_symbols else args[-1]

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.args[-1].free_symbols)

    def _eval_subs(self, old: sp.Expr, new: sp.Expr) -> sp.Expr:
        """Substitute floats as exact decimals, since rounded coefficients would not cancel."""
        if any(number._prec < 53 for number in new.atoms(sp.Float)):
            raise InputError(f"{new} is rounded. To mean that decimal, pass it as a Rational")
        exact = new.xreplace({number: sp.Rational(str(number)) for number in new.atoms(sp.Float)})
        return self.func(*(argument.subs(old, exact) for argument in self.args))

    def doit(self, **_: object) -> sp.Expr:
        return self.args[-1]

    def _eval_derivative(self, parameter: sp.Symbol) -> sp.Expr:
        real = {symbol: sp.Dummy(real=True) for symbol in self.atoms(sp.Symbol) | {parameter}}
        slope = self.args[-1].xreplace(real).diff(real[parameter])
        return _Held(slope.xreplace({dummy: symbol for symbol, dummy in real.items()}))

    def _pythoncode(self, _: Printer) -> str:
        raise InputError(
            f"{self} has no closed form to compile. Use subs and evalf, or doit() for its integrals"
        )

    _mpmathcode = _numpycode = _scipycode = _pythoncode

    def _sympystr(self, printer: Printer) -> str:
        return f"({printer._print(self.args[0])})"

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return rf"\left({printer._print(self.args[0])}\right)" + (f"^{{{exp}}}" if exp else "")


class StandingMean(_Held):
    """It prints as its first argument, E[...], and computes as its second, which is in integrals."""

    def _sympystr(self, printer: Printer) -> str:
        return str(printer._print(self.args[0]))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return str(self.args[0]._latex(printer, exp))


def standing_mean(law: Law, shown: sp.Expr, integrand: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """A mean that prints as E[shown]. `integrand` maps a density, or an atom's weight, to a term.

    Parts of the density on the same range are added up first.
    """
    atoms = (integrand(atom.weight).subs(x, atom.value) for atom in law.atoms)
    if law.density is None:
        return StandingMean(E(shown), sp.Add(*atoms))
    on_range: dict[tuple[sp.Expr, sp.Expr], sp.Expr] = {}
    for part in law.density.parts:
        on_range[part.start, part.stop] = on_range.get((part.start, part.stop), 0) + part.formula

    def total(function: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        return sp.Add(*(_Integral(function(f), (x, *ends)) for ends, f in on_range.items()))

    mass = law.density.known_mass or total(lambda density: density)
    return StandingMean(E(shown), sp.Add(*atoms, law.density_weight * total(integrand) / mass))
