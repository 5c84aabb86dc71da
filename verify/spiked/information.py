"""The means F, G and K of products of P_s = p^(s)/p, for one noise law."""

from collections.abc import Sequence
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
from verify.laws.certified.moments import TanhMoments
from verify.laws.certified.shapes import Normal, Placed, Shape, Student
from verify.laws.density import Density
from verify.laws.law import CONFIRMATION_BITS, Law
from verify.numerics.closed_forms import ClosedForm
from verify.numerics.pieces import Piece, Ray, u, x
from verify.numerics.quadrature import integrate, survey_depth
from verify.numerics.quantity import GUARD_BITS
from verify.numerics.survey import Demands, survey
from verify.spiked.regularity import first_break, sharpness

_ORDERS = {symbol: order for order, symbol in P.items()}
_NU = sp.Symbol("nu", positive=True)
_HIGHEST_DERIVATIVE = {F: 1, G: 2, K: 2}


@cache
def weight(name: sp.Symbol) -> int:
    """The number of derivatives in a mean: scaling the noise by c divides it by c^weight."""
    return sum(order * int(sp.degree(DEFINITIONS[name], symbol)) for order, symbol in P.items())


def _integrand(density: sp.Expr, variable: sp.Symbol, product: sp.Expr) -> sp.Expr:
    """p times a formula in the P_s, as it stands."""

    def written_out(node: sp.Expr) -> sp.Expr:
        if node in _ORDERS:
            return derivative_ratio(density, variable, _ORDERS[node])
        if node.is_Add or node.is_Mul or node.is_Pow:
            return node.func(*map(written_out, node.args), evaluate=False)
        return node.func(*map(written_out, node.args)) if node.args else node

    return sp.Mul(density, written_out(product), evaluate=False)


def _means(
    density: Density, pieces: tuple[Piece, ...], products: Sequence[sp.Expr], bits: int
) -> list[arb]:
    most = weight(G)
    # A feature of width w weighs up to w^−4 more in G than in the mass.
    depth = survey_depth(bits + most * sharpness(pieces))
    mass, *areas = integrate(
        survey(pieces, depth, Demands(most, is_divisor=density.is_cut_at_every_zero)),
        lambda ray: (
            ray.tape([ray.formula, *(_integrand(ray.formula, x, p) for p in products)]).columns
        ),
        bits,
    )
    with working_precision(bits + GUARD_BITS):
        return [area / mass if area.is_finite() else INF for area in areas]


@lru_cache(maxsize=4096)
def product_mean(law: Law, product: sp.Expr, bits: int) -> arb:
    """The mean of any formula in the P_s, for a smooth density."""
    assert law.density is not None
    return _means(law.density, law.density.pieces, [product], bits)[0]


class Information:
    def __init__(self, law: Law) -> None:
        self.law = law
        self._enclosures: dict[sp.Symbol, tuple[int, arb]] = {}
        self.closed = cache(self._closed)

    @cached_property
    def _two_normals(self) -> tuple[TanhMoments, dict[sp.Symbol, sp.Expr]] | None:
        """For equal normals at ±a about any centre: the moments of tanh(ax/s²) under one, and a and s."""
        if len(self.law.shapes) != 2 or self.law.atoms:
            return None
        left, right = self.law.shapes
        if left != replace(right, centre=left.centre) or left.shape != Normal():
            return None
        given = {bimodal.a: abs(right.centre - left.centre) / 2, bimodal.s: left.scale}
        ratio = given[bimodal.a] / left.scale
        return None if ratio == 0 else (TanhMoments([Placed(Normal(), ratio**2, ratio)]), given)

    def is_certain(self, name: sp.Symbol) -> bool:
        """Whether the mean has a closed form, if only ∞, or else `ball` truly encloses it."""
        return self._two_normals is not None or self.closed(name) is not None

    def ball(self, name: sp.Symbol, bits: int) -> arb:
        """By quadrature, or +∞. At a jump p′ holds a delta function, and at a kink p″ does."""
        density = self.law.density
        if density is None or self.law.atoms:
            return INF
        if self._two_normals:
            moments, given = self._two_normals
            with working_precision(bits + GUARD_BITS):
                values = {symbol: ball(value) for symbol, value in given.items()}
                return moments.mean(bimodal.derivation()[str(name)].args[0], bits, given=values)
        broken = first_break(density, 2)
        finite = [
            n for n, order in _HIGHEST_DERIVATIVE.items() if broken is None or order <= broken
        ]
        if name not in finite:
            return INF
        if self._enclosures.get(name, (0,))[0] < bits:
            try:
                self._integrate(finite, bits)
            except Undecided:
                # They share their nodes, but one that converges too slowly must not sink the others.
                self._integrate([name], bits)
        return self._enclosures[name][1]

    def _integrate(self, names: Sequence[sp.Symbol], bits: int) -> None:
        assert self.law.density is not None
        means = _means(
            self.law.density, self.law.density.half_if_even, [DEFINITIONS[n] for n in names], bits
        )
        for name, mean in zip(names, means, strict=True):
            self._enclosures[name] = bits, mean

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
    density = Density((Piece(shape.formula, -sp.oo, sp.oo),), sp.S.One)
    form = Information(Law("standard", (), density)).closed(name)
    if form is None and isinstance(shape, Student) and shape.nu != _NU:
        # The search does not take very large exponents, but does take a symbol.
        family = _of_standard(Student(_NU), name)
        return family and ClosedForm(family.value.subs(_NU, shape.nu))
    return form
