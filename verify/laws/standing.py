"""A mean without a closed form, left unevaluated ("standing") in a formula for a family of laws."""

from collections.abc import Callable, Collection

import sympy as sp
from sympy.printing.printer import Printer

from derivations.notation import E
from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.values import exact, with_exact_decimals
from verify.laws.law import Law
from verify.numerics.integral import Area
from verify.numerics.pieces import x

_BITS_OF_ZERO = 700
"""An integral that cancels to 200 digits counts as 0, as the derivative of a shifted law's mass does."""


_ANALYTIC = (
    *(sp.exp, sp.sin, sp.cos, sp.atan, sp.erf, sp.erfc),
    *(sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.asinh),
)
"""On the whole real line."""
_WITH_IMPULSES = (sp.Abs, sp.sign, sp.Heaviside, sp.Max, sp.Min)
"""SymPy shows their kinks and jumps as a DiracDelta."""


def may_break(formula: sp.Expr, variable: sp.Symbol, parameters: Collection[sp.Symbol]) -> bool:
    """Whether it may have a singular point that depends on the parameters, as sqrt(x² − 2ax + a²) has."""
    positive = {s: sp.Dummy(positive=True) for s in formula.free_symbols - {variable}}

    def is_mixed(part: sp.Expr) -> bool:
        return bool(part.has(variable) and part.has(*parameters))

    def may_vanish(part: sp.Expr) -> bool:
        return is_mixed(part) and not part.xreplace(positive).is_positive

    for node in formula.atoms(sp.Pow, sp.Function):
        if node.func is sp.log or (node.is_Pow and not (node.exp.is_Integer and node.exp > 0)):
            base = node.args[0].args[0] if isinstance(node.args[0], sp.Abs) else node.args[0]
            if may_vanish(base) and any(map(may_vanish, sp.Mul.make_args(sp.factor(base)))):
                return True
        elif not (node.is_Pow or node.func in _ANALYTIC + _WITH_IMPULSES) and is_mixed(
            sp.Tuple(*node.args)
        ):
            return True
    return False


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
        """Differentiate under the integral, in a variable in which the ends and a lone kink stay put."""
        ((variable, start, stop),) = self.limits
        place, ends = variable, sp.Tuple(start, stop)
        if not (start.has(parameter) or stop.has(parameter)):
            place += self._moving_kink(parameter) if ends == (-sp.oo, sp.oo) else 0
        elif start.is_infinite or stop.is_infinite:
            anchor = stop if start.is_infinite else start
            place, ends = anchor + variable, [e if e.is_infinite else 0 for e in ends]
        else:
            place, ends = start + (stop - start) * variable, (0, 1)
        integrand = self.function.xreplace({variable: place}) * place.diff(variable)
        slope = integrand.diff(parameter)
        if slope.has(sp.DiracDelta, sp.Derivative) or may_break(integrand, variable, [parameter]):
            raise Undecided(
                "this derivative has terms at the density's kinks. Take it in a claim or a table's "
                'column, as in "diff(theta_c, a, 2)"'
            )
        return _Integral(slope, (variable, *ends)) if slope else sp.S.Zero

    def _moving_kink(self, parameter: sp.Symbol) -> sp.Expr:
        """The c of some |b(x − c)| that moves with the parameter, or 0."""
        (variable,) = self.variables
        for kink in sp.ordered(self.function.atoms(sp.Abs)):
            line = kink.args[0].as_poly(variable)
            if line and line.degree() == 1 and (place := -line.TC() / line.LC()).has(parameter):
                return place
        return sp.S.Zero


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
        formula = self.args[-1]
        if not old.free_symbols <= formula.free_symbols or not formula.has(old):
            return self
        bound = {v for integral in formula.atoms(sp.Integral) for v in integral.variables}
        unused = sp.numbered_symbols("t", exclude=formula.atoms(sp.Symbol) | new.free_symbols)
        apart = dict(zip(bound & new.free_symbols, unused, strict=False))
        doubles = {n: exact(float(n)) for n in new.atoms(sp.Float) if n._prec == 53}
        # The law has changed, so its E[...] would no longer say what is meant.
        return _Held(formula.xreplace(apart).subs(old, with_exact_decimals(new.xreplace(doubles))))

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


def written_out(formula: sp.Expr) -> sp.Expr:
    """The formula with SymPy's own integrals for its standing means, which then name their laws."""
    bare = formula.replace(lambda part: isinstance(part, _Held), lambda part: part.args[-1])
    return bare.replace(_Integral, sp.Integral)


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
