"""A density: a sum of formulas, each on an interval, not necessarily normalised."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import Tape, are_proved, ball
from verify.laws.means import Component
from verify.laws.shapes import Placed, student
from verify.laws.symmetry import centre_of_symmetry, is_plainly_even
from verify.numerics.balls import sign_of
from verify.numerics.cells import branch
from verify.numerics.closed_forms import (
    ClosedForm,
    closed_integral,
    may_have_closed_form,
    tidy,
    total,
)
from verify.numerics.integral import Area, Integrals, integrals, roughly
from verify.numerics.pieces import Piece, Ray, all_zeros, analytic_pieces, x
from verify.numerics.zeros import in_order, precedes, zeros

_ZEROS_KEPT = 4
"""Of a factor with too many zeros to list, the density is cut at this many nearest to 0."""


@dataclass(frozen=True)
class Density:
    parts: tuple[Piece, ...]
    known_mass: sp.Expr | None = None
    """Its integral, for a density that is known to be a valid one."""
    shapes: tuple[Placed, ...] = ()
    """The same parts, if they all come from the catalogue."""

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """Disjoint pieces, in order, cut wherever a part is singular or zero."""
        layers = [piece for part in self.parts for piece in analytic_pieces(part)]
        if self.known_mass is None or len(self.parts) > 1:
            layers = [piece for layer in layers for piece in _positive_pieces(layer)]
        pieces = []
        for start, stop in pairwise(in_order({end for p in layers for end in (p.start, p.stop)})):
            covering = [p for p in layers if precedes(p.start, stop) and precedes(start, p.stop)]
            if covering:
                pieces.append(Piece(sp.Add(*(p.formula for p in covering)), start, stop))
        return tuple(pieces)

    @cached_property
    def is_cut_at_every_zero(self) -> bool:
        layers = (piece for part in self.parts for piece in analytic_pieces(part))
        return all(zeros(p.formula, x, p.start, p.stop).is_complete for p in layers)

    @cached_property
    def half_if_even(self) -> tuple[Piece, ...]:
        """Pieces that suffice for an even function's mean: x > 0 if the density is plainly even."""
        (piece, *others) = self.pieces
        if others or piece.start != -piece.stop or not is_plainly_even(piece.formula):
            return self.pieces
        return (replace(piece, start=sp.S.Zero),)

    def mass(self, bits: int) -> arb:
        return self.integrals.ball(bits) if self.known_mass is None else ball(self.known_mass)

    @property
    def _area(self) -> sp.Expr:
        """Its integral, as a constant that is evaluated by quadrature."""
        return sp.Add(*(Area(p.formula, p.start, p.stop) for p in self.parts))

    @property
    def integrals(self) -> Integrals:
        return integrals(self.pieces)

    @cached_property
    def terms(self) -> list[tuple[Piece, sp.Expr]]:
        """Analytic pieces, which may overlap, each with its constant factor. They add up to mass 1."""
        mass = self.known_mass or self._area
        terms = []
        for piece in (piece for part in self.parts for piece in analytic_pieces(part)):
            factor, formula = piece.formula.as_independent(x, as_Add=False)
            sign = sign_of(factor)
            terms.append((replace(piece, formula=sign * formula), sign * factor / mass))
        return terms

    @cached_property
    def components(self) -> list[Component]:
        """The normalised density as a weighted sum over rays. Laws of one shape share cells."""
        if not self.shapes:
            return [
                Component(branch(ray, (ray.formula,), False), ray.anchor, ray.step, factor)
                for piece, factor in self.terms
                for ray in piece.rays()
            ]
        components = []
        for placed in self.shapes:
            formula = placed.shape.formula.xreplace({abs(x): x})
            half = branch(
                Ray(formula, sp.S.Zero, sp.S.One, placed.shape.end == 1), (formula,), False
            )
            weight = placed.weight / self.known_mass
            components += [
                Component(half, placed.centre, k * placed.scale, weight) for k in (-1, 1)
            ]
        return components

    @cached_property
    def is_proved(self) -> bool:
        """Whether the means of kernels over it are enclosed, and not estimated."""
        return all(
            are_proved(*c[1:], *c.branch.formulas) and all(end.is_enclosed for end in c.branch.ends)
            for c in self.components
        )

    def check(self) -> None:
        if self.shapes:
            return
        if not self.pieces:
            raise InputError("not a law: the density is zero everywhere")
        if self.integrals.infinity() is not None:
            raise InputError("not a law: the density has infinite mass")

    def scaled_to(self, weight: sp.Expr) -> "Density":
        """The multiple of this density that has this mass."""
        mass = self.known_mass
        if mass is None:
            closed = self.closed_mass
            mass = self._area
            if closed is not None and (closed.value.free_symbols or self.agrees(closed.value)):
                mass = closed.value
            elif any(p.formula.free_symbols - {x} for p in self.parts):
                raise InputError("a density with a free parameter could not be normalised")
        return Density(
            tuple(replace(p, formula=p.formula * weight / mass) for p in self.parts),
            weight,
            tuple(replace(p, weight=p.weight * weight / mass) for p in self.shapes),
        )

    def replaced(self, change: Callable[[sp.Expr], sp.Expr]) -> "Density":
        """With this done to each formula and number in it."""
        return Density(
            tuple(Piece(*map(change, (p.formula, p.start, p.stop))) for p in self.parts),
            self.known_mass and change(self.known_mass),
            tuple(
                Placed(
                    student(change(p.shape.degrees)) if p.shape.degrees else p.shape,
                    *map(change, (p.centre, p.scale, p.weight)),
                )
                for p in self.shapes
            ),
        )

    def agrees(self, mass: sp.Expr) -> bool:
        """Whether this constant matches the mass found by quadrature."""
        with working_precision(160):
            return ball(mass).overlaps(self.mass(128))

    @cached_property
    def centre(self) -> sp.Expr | None:
        """The point about which it is proved to be symmetric."""
        if self.shapes:
            centre = sp.expand(sp.Add(*(p.centre for p in self.shapes)) / len(self.shapes))
            offsets = [replace(p, centre=sp.expand(p.centre - centre)) for p in self.shapes]
            if Counter(offsets) == Counter(replace(p, centre=-p.centre) for p in offsets):
                return centre
        return centre_of_symmetry(self.parts)

    @cached_property
    def is_symmetric_unimodal(self) -> bool:
        """Whether it is proved to be symmetric about its centre, and nonincreasing away from it."""
        if self.centre is None:
            return False
        if len({p.centre for p in self.shapes}) == 1:
            return True
        if any(sp.Tuple(p.formula, p.start, p.stop).free_symbols - {x} for p in self.parts):
            (part, *others), distance = self.parts, sp.Dummy(positive=True)
            slope = part.formula.subs(x, self.centre + distance).diff(distance)
            return not others and bool(slope.is_nonpositive)
        right = [piece for piece in self.pieces if precedes(self.centre, piece.stop)]
        if len(right) != 1 or precedes(self.centre, right[0].start):
            return False
        fall = Piece(-roughly(right[0].formula).diff(x), self.centre, right[0].stop)
        with working_precision(128):
            (samples,) = (
                fall.rays()[0].tape([fall.formula]).columns([arb(2) ** -k for k in range(30)])
            )
        if any(sample < 0 for sample in samples):
            return False
        if fall.formula == 0 or fall.rays()[0].local(fall.formula).is_nonnegative:
            return True
        try:
            return bool(
                list(_positive_pieces(replace(fall, formula=sp.factor_terms(fall.formula))))
            )
        except (InputError, Undecided):
            return False

    def closed_integral(
        self, factor: sp.Expr = sp.S.One, integrand: Callable[[sp.Expr], sp.Expr] = lambda f: f
    ) -> ClosedForm | None:
        """The integral of the density times a factor, or of something built from that product.

        `integrand` gets it in u, the distance from the centre of a part.
        """
        forms: list[ClosedForm | None] = []
        if not all(may_have_closed_form(sp.Tuple(part.formula, factor), x) for part in self.parts):
            return None
        for index, part in enumerate(self.parts):
            anchor = self.shapes[index].centre if self.shapes else centre_of_symmetry((part,))
            if anchor is None:
                anchor = next((e for e in (part.start, part.stop) if not e.is_infinite), sp.S.Zero)
            for direction, length in ((-1, anchor - part.start), (1, part.stop - anchor)):
                if length != 0 and None not in forms:
                    ray = Ray(part.formula, anchor, sp.Integer(direction), False)
                    forms.append(
                        closed_integral(integrand(ray.local(part.formula * factor)), length)
                    )
        return total(forms)

    @cached_property
    def closed_mass(self) -> ClosedForm | None:
        if self.known_mass is not None:
            return ClosedForm(self.known_mass)
        found = self.closed_integral()
        return found and replace(found, value=tidy(found.value))


def _positive_pieces(piece: Piece) -> Iterator[Piece]:
    """The piece cut at its zeros, once it is shown to be nowhere negative."""
    found = all_zeros(piece)
    for part in sorted(
        piece.cut_at(found.points), key=lambda part: abs(ball(part.inner_point())).mid()
    ):
        if part.inner_sign() < 0:
            raise InputError(
                f"not a law: the density is negative at x = {part.inner_point().evalf(6)}"
            )
    if found.is_complete:
        yield from piece.cut_at(found.points)
        return
    # Too many zeros to list, as for 1 + cos x. A few are enough to show their effect on F and G.
    with working_precision(128):
        span = Interval(
            Interval.around(ball(piece.start)).low, Interval.around(ball(piece.stop)).high
        )
        if not Tape([piece.formula], x).over(span).low >= 0:
            raise Undecided(f"no proof was found that {to_text(piece.formula)} is never negative")
    kept = set()
    for factor in sp.Mul.make_args(piece.formula):
        own = zeros(factor, x, piece.start, piece.stop)
        nearest = sorted(own.points, key=lambda point: abs(ball(point)).mid())
        kept.update(nearest if own.is_complete else nearest[:_ZEROS_KEPT])
    yield from piece.cut_at(in_order(kept))
