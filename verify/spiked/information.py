"""The means F, G and K of products of P_s = p^(s)/p, for one noise law."""

from dataclasses import replace
from functools import cache, cached_property, lru_cache

import sympy as sp
from flint import arb

from derivations import bimodal
from derivations.by_parts import DEFINITIONS, F, G, K
from derivations.ratio import P
from verify.errors import Undecided
from verify.formulas.differentiation import derivative_ratio
from verify.formulas.intervals import INF
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.catalogue import named_law
from verify.laws.density import Density
from verify.laws.law import CONFIRMATION_BITS, Law
from verify.laws.shapes import NORMAL, Shape, student
from verify.laws.tanh_moments import TanhMoments
from verify.numerics.closed_forms import ClosedForm
from verify.numerics.integral import Integrals
from verify.numerics.pieces import Piece, Ray, u, x
from verify.numerics.quantity import GUARD_BITS
from verify.spiked.regularity import first_break, is_proved_to_join

_ORDERS = {symbol: order for order, symbol in P.items()}
_NU = sp.Symbol("nu", positive=True)
_HIGHEST_DERIVATIVE = {F: 1, G: 2, K: 2}


@cache
def weight(name: sp.Symbol) -> int:
    """The number of derivatives in a mean: scaling the noise by c divides it by c^weight."""
    return sum(order * int(sp.degree(DEFINITIONS[name], symbol)) for order, symbol in P.items())


def _integrand(density: sp.Expr, variable: sp.Symbol, product: sp.Expr) -> sp.Expr:
    """p times a formula in the P_s, written out for this density and left unsimplified."""

    def written_out(node: sp.Expr) -> sp.Expr:
        if node in _ORDERS:
            return derivative_ratio(density, variable, _ORDERS[node])
        if node.is_Add or node.is_Mul or node.is_Pow:
            return node.func(*map(written_out, node.args), evaluate=False)
        return node.func(*map(written_out, node.args)) if node.args else node

    return sp.Mul(density, written_out(product), evaluate=False)


class RatioMeans:
    """The means of formulas in the P_s, which share their nodes. Jumps and kinks are not counted."""

    def __init__(self, law: Law, products: tuple[sp.Expr, ...]) -> None:
        assert law.density is not None
        mirrored = {symbol: (-1) ** order * symbol for order, symbol in P.items()}
        is_even = all(product.xreplace(mirrored) == product for product in products)
        is_cut = law.density.is_cut_at_every_zero

        def integrands(density: sp.Expr) -> list[sp.Expr]:
            if is_cut:
                return [density, *(_integrand(density, x, product) for product in products)]
            return [density, *(_cancelled(density, product) for product in products)]

        self._integrals = Integrals(
            law.density.half_if_even if is_even else law.density.pieces, integrands
        )

    def ball(self, index: int, bits: int) -> arb:
        if self._integrals.infinity(index + 1) is not None:
            return INF
        with working_precision(bits + GUARD_BITS):
            return self._integrals.ball(bits, index + 1) / self._integrals.ball(bits)

    def is_proved(self, index: int) -> bool:
        return self._integrals.is_proved(index + 1)

    def diverges_by_proof(self, index: int) -> bool:
        return self._integrals.infinity(index + 1) is not None and self.is_proved(index)


ratio_means = lru_cache(maxsize=256)(RatioMeans)


def _cancelled(density: sp.Expr, product: sp.Expr) -> sp.Expr:
    """The integrand multiplied out, so that periodic zeros of p cancel the poles of its ratios."""
    c, v = sp.Wild("c", exclude=[x]), sp.Wild("v")
    for function, shift in ((sp.cos, 0), (sp.sin, sp.pi / 2)):
        for sign, square in ((1, sp.cos), (-1, sp.sin)):
            squared = 2 * square((v - shift) / 2, evaluate=False) ** 2
            density = density.replace(c + sign * c * function(v), c * squared, exact=True)
    return sp.expand(_integrand(density, x, product).doit(), power_exp=False)


class Information:
    def __init__(self, law: Law) -> None:
        self.law = law
        self._is_sharing = True
        self.closed = cache(self._closed)

    @cached_property
    def _two_normals(self) -> tuple[TanhMoments, dict[sp.Symbol, sp.Expr]] | None:
        """For equal normals at ±a about any centre: the moments of tanh(ax/s²) under one, and a and s."""
        if len(self.law.shapes) != 2 or self.law.atoms:
            return None
        left, right = self.law.shapes
        if left != replace(right, centre=left.centre) or left.shape != NORMAL:
            return None
        given = {bimodal.a: abs(right.centre - left.centre) / 2, bimodal.s: left.scale}
        ratio = given[bimodal.a] / left.scale
        if ratio == 0:
            return None
        return TanhMoments(named_law("normal", "normal", [ratio**2, ratio])), given

    def is_certain(self, name: sp.Symbol) -> bool:
        """Whether the mean has a closed form, if only ∞, or else `ball` truly encloses it."""
        if self._two_normals or self.closed(name) is not None:
            return self.law.is_proved
        assert self.law.density is not None
        if name not in self._without_deltas:
            return ratio_means(self.law, (DEFINITIONS[name],)).diverges_by_proof(0)
        means, index = self._means(name)
        return means.diverges_by_proof(index) or (
            means.is_proved(index)
            and is_proved_to_join(self.law.density, _HIGHEST_DERIVATIVE[name])
        )

    @cached_property
    def _without_deltas(self) -> list[sp.Symbol]:
        """The means that may be finite: p′ has a delta function at a jump, and p″ at a kink."""
        if self.law.density is None or self.law.atoms:
            return []
        broken = first_break(self.law.density, 2)
        return [n for n, order in _HIGHEST_DERIVATIVE.items() if broken is None or order <= broken]

    def has_no_delta(self, name: sp.Symbol) -> bool:
        return name in self._without_deltas

    def _means(self, name: sp.Symbol) -> tuple[RatioMeans, int]:
        names = self._without_deltas if self._is_sharing else [name]
        return ratio_means(self.law, tuple(DEFINITIONS[n] for n in names)), names.index(name)

    def ball(self, name: sp.Symbol, bits: int) -> arb:
        """The mean by quadrature, or +∞."""
        if self._two_normals:
            moments, given = self._two_normals
            with working_precision(bits + GUARD_BITS):
                values = {symbol: ball(value) for symbol, value in given.items()}
                return moments.mean(bimodal.derivation()[str(name)].args[0], bits, given=values)
        if name not in self._without_deltas:
            return INF
        try:
            means, index = self._means(name)
            return means.ball(index, bits)
        except Undecided:
            if not self._is_sharing:
                raise
            self._is_sharing = False  # one that converges too slowly must not sink the others
            return self.ball(name, bits)

    def _closed(self, name: sp.Symbol) -> ClosedForm | None:
        """A confirmed closed form. With free parameters it may be ∞."""
        law, density = self.law, self.law.density
        if density is None or law.atoms:
            return ClosedForm(sp.oo)
        if len(density.parts) > 1:
            return None
        if (law.parameters or law.shapes) and self._breaks_below(_HIGHEST_DERIVATIVE[name]):
            return ClosedForm(sp.oo)
        if law.shapes and not law.parameters:
            (placed,) = law.shapes
            standard = _of_standard(placed.shape, name)
            return standard and ClosedForm(standard.value / placed.scale ** weight(name))
        # Each mean has an even number of derivatives, so the direction of a ray does not matter.
        form = law.per_unit_mass(
            density.closed_integral(integrand=lambda p: _integrand(p, u, DEFINITIONS[name]).doit())
        )

        def measured(trial: Law) -> arb:
            return (self if trial is law else Information(trial)).ball(name, CONFIRMATION_BITS)

        return law.confirmed(form, measured)

    def _breaks_below(self, order: int) -> bool:
        """Whether a lower derivative jumps, at an end or at the centre, for all values of the parameters."""
        density = self.law.density
        assert density is not None
        (part,) = density.parts
        inwards = ((part.start, sp.S.One), (part.stop, -sp.S.One))
        ends = [Ray(part.formula, end, step, False) for end, step in inwards if not end.is_infinite]
        jumps = [ray.local(ray.formula).diff(u, k) for ray in ends for k in range(order)]
        if density.centre is not None and order > 1:
            jumps.append(
                Ray(part.formula, density.centre, sp.S.One, False).local(part.formula).diff(u)
            )
        return any(jump.subs(u, 0).is_nonzero for jump in jumps)


@lru_cache(maxsize=256)
def _of_standard(shape: Shape, name: sp.Symbol) -> ClosedForm | None:
    """The closed form of a mean for a shape at scale 1."""
    density = Density((Piece(shape.formula, -sp.oo, sp.oo),), sp.S.One)
    form = Information(Law("standard", (), density)).closed(name)
    if form is None and shape.degrees not in (None, _NU):
        # The search does not take very large exponents, but does take a symbol.
        family = _of_standard(student(_NU), name)
        return family and ClosedForm(family.value.subs(_NU, shape.degrees))
    return form
