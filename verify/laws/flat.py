"""Fields of any flatness τ.

Put tanh h on the roots tᵢ of the Legendre polynomial of degree τ − 1, with weights proportional to
wᵢ/(1 − tᵢ²), where wᵢ are the Gauss weights. Then the mean of a derivative of tanh is Gauss's rule
for the integral of an exact derivative, which is zero for as long as the rule is exact.
"""

import sympy as sp
from flint import arb

from verify.formulas.tape import Computed
from verify.laws.law import Atom, Law
from verify.numerics.closed_forms import ClosedForm
from verify.numerics.pieces import x

MAX_TAU = 25
_t = sp.Dummy("t", real=True)


class _LegendreRoot(Computed):
    def enclosure(self) -> arb:
        degree, index = self.data
        return arb.legendre_p_root(int(degree), int(index))


def _weight(legendre: sp.Poly) -> sp.Expr:
    """The weight wᵢ/(1 − tᵢ²) as a function of the root tᵢ, up to a constant factor."""
    return 1 / ((1 - _t**2) * legendre.diff().as_expr()) ** 2


def _sum_over_roots(function: sp.Expr, polynomial: sp.Poly) -> sp.Expr:
    """Σ f(t) over the roots of P, for a rational f, exactly: by the residues of f·P′/P."""
    numerator, denominator = (sp.Poly(e, _t, domain="QQ") for e in sp.fraction(sp.cancel(function)))
    reduced = (numerator * denominator.invert(polynomial) * polynomial.diff()).rem(polynomial)
    return reduced.nth(polynomial.degree() - 1) / polynomial.LC()


class _FlatLaw(Law):
    """Its atoms are algebraic conjugates, so means of rational functions of tanh h are fractions."""

    def closed_mean(self, formula: sp.Expr) -> ClosedForm | None:
        function = formula.subs(x, sp.atanh(_t))
        if not function.is_rational_function(_t) or function.atoms(sp.Function, sp.NumberSymbol):
            return None
        legendre = sp.legendre_poly(len(self.atoms), _t, polys=True)
        weight = _weight(legendre)
        return ClosedForm(
            _sum_over_roots(function * weight, legendre) / _sum_over_roots(weight, legendre)
        )


def flat_law(name: str, tau: int) -> Law:
    degree = tau - 1
    legendre = sp.legendre_poly(degree, _t, polys=True)
    weight = _weight(legendre) / _sum_over_roots(_weight(legendre), legendre)
    roots = [_LegendreRoot(sp.Integer(degree), sp.Integer(k)) for k in range(degree // 2)]
    atoms = [
        Atom(sign * sp.atanh(root, evaluate=False), weight.xreplace({_t: root}))
        for root in roots
        for sign in (-1, 1)
    ]
    if degree % 2:
        atoms.append(Atom(sp.S.Zero, weight.subs(_t, 0)))
    return _FlatLaw(name, tuple(atoms))
