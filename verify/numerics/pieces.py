"""Cut a formula at its kinks and singular points, and view each piece from both of its ends."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.effort import when_sympy_fails
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import Computed, Tape, ball
from verify.formulas.vocabulary import symbol
from verify.numerics.balls import is_plainly_positive, only_integer, power_of_two, sign_of
from verify.numerics.dominance import Dominance
from verify.numerics.scales import LEAST_OCTAVES, MOST_OCTAVES, search_octaves, search_precision
from verify.numerics.zeros import (
    MAX_ZEROS,
    Zeros,
    degree,
    is_small_polynomial,
    search_interval,
    zeros,
)

x = symbol("x")
"""The variable of every formula that is integrated."""
u = sp.Symbol("u", positive=True)
"""The coordinate along a ray."""
_PROBES = 160
"""How many doublings of log u `_last_change` looks through."""


@dataclass(frozen=True)
class Piece:
    """A formula on an open interval."""

    formula: sp.Expr
    start: sp.Expr
    stop: sp.Expr

    def inner_point(self) -> sp.Expr:
        """A point inside, chosen so that no symmetry makes it a zero."""
        fraction = sp.Rational(4099, 8191)
        if self.start.is_infinite:
            return fraction if self.stop.is_infinite else self.stop - fraction
        return self.start + fraction * (1 if self.stop.is_infinite else self.stop - self.start)

    def inner_sign(self) -> int:
        """The sign at the inner point. Balls come first, as the exact value may be huge."""
        if is_plainly_positive(self.formula):
            return 1
        point = self.inner_point()
        for bits in (128, 2048):
            with working_precision(bits):
                value = ball(self.formula, {x: ball(point)})
            if value > 0 or value < 0:
                return 1 if value > 0 else -1
        with when_sympy_fails(Undecided(f"the sign of {to_text(self.formula)} could not be found")):
            return sign_of(self.formula.subs(x, point))

    def cut_at(self, points: Iterable[sp.Expr]) -> list["Piece"]:
        return [Piece(self.formula, *ends) for ends in pairwise([self.start, *points, self.stop])]

    def rays(self) -> list["Ray"]:
        """The piece as rays that start at its finite ends, or at 0 if it has none."""
        if not (self.start.is_infinite or self.stop.is_infinite):
            half = (self.stop - self.start) / 2
            return [
                Ray(self.formula, self.start, half, True),
                Ray(self.formula, self.stop, -half, True),
            ]
        if self.start.is_infinite and self.stop.is_infinite:
            return [ray for half in self.cut_at([sp.S.Zero]) for ray in half.rays()]
        if self.stop.is_infinite:
            return [Ray(self.formula, self.start, sp.S.One, False)]
        return [Ray(self.formula, self.stop, -sp.S.One, False)]


@dataclass(frozen=True)
class Ray:
    """The points x = anchor + step·u, for u in (0, 1) if it is bounded and (0, ∞) if not.

    Measured from the anchor, a point keeps its accuracy however near to a singular end it is.
    """

    formula: sp.Expr
    anchor: sp.Expr
    step: sp.Expr
    is_bounded: bool

    @property
    def position(self) -> sp.Expr:
        return self.anchor + self.step * u

    def in_u(self, formulas: Iterable[sp.Expr]) -> dict[sp.Expr, sp.Expr]:
        """Substitutions in u: for x, and for sums that would otherwise cancel near the anchor."""
        position = self.position
        rewritten = {x: position}
        for node in {node for formula in formulas for node in _polynomial_sums(formula)}:
            if not (at_anchor := node.xreplace({x: self.anchor})).is_Rational:
                at_anchor = sp.expand(at_anchor)
            if at_anchor == 0:
                rewritten[node] = sp.expand(node.xreplace({x: position}))
            elif degree(node, x) == 1 and self.anchor != 0:
                rewritten[node] = node.xreplace({x: position})
        return rewritten

    def local(self, formula: sp.Expr) -> sp.Expr:
        """The formula rewritten in u."""
        return formula.xreplace(self.in_u([formula]))

    def tape(self, formulas: Sequence[sp.Expr]) -> Tape:
        return _compiled(self, tuple(formulas))


@lru_cache(maxsize=4096)
def _polynomial_sums(node: sp.Expr) -> frozenset[sp.Expr]:
    own = {node} if node.is_Add and degree(node, x) and is_small_polynomial(node, x) else set()
    return frozenset(own).union(*map(_polynomial_sums, node.args))


@lru_cache(maxsize=512)
def _compiled(ray: Ray, formulas: tuple[sp.Expr, ...]) -> Tape:
    return Tape(formulas, u, replacing=ray.in_u(formulas))


def _vanishes_where_singular(node: sp.Expr) -> sp.Expr | None:
    """An expression whose zeros are the node's kinks, poles and branch points, if it has any."""
    if node.is_Pow:
        return None if node.exp.is_Integer and node.exp > 0 else node.base
    if isinstance(node, sp.Abs | sp.sign | sp.log | sp.coth | sp.csch):
        return node.args[0]
    if isinstance(node, sp.asin | sp.acos | sp.atanh | sp.acosh):
        return (1 - node.args[0]) * (1 + node.args[0])
    if isinstance(node, sp.floor):
        return sp.sin(sp.pi * node.args[0])
    if isinstance(node, sp.tan | sp.sec):
        return sp.cos(node.args[0])
    return sp.sin(node.args[0]) if isinstance(node, sp.cot | sp.csc) else None


def _written_out(kink: Piece) -> sp.Expr:
    """An abs, sign or floor as the analytic formula that it equals between two of its kinks."""
    (argument,) = kink.formula.args
    if not isinstance(kink.formula, sp.floor):
        sign = sp.Integer(replace(kink, formula=argument).inner_sign())
        return sign * argument if isinstance(kink.formula, sp.Abs) else sign
    with working_precision(search_precision(search_octaves(argument, point := kink.inner_point()))):
        if (step := only_integer(ball(kink.formula, {x: ball(point)}))) is None:
            raise Undecided(f"the steps of {to_text(kink.formula)} could not be found")
    return sp.Integer(step)


def analytic_pieces(
    piece: Piece, done: frozenset[sp.Expr] = frozenset(), *, may_have_gaps: bool = False
) -> Iterator[Piece]:
    """Pieces on which the formula is real and analytic, with abs, sign and floor written out.

    A part on which it has no real value is an error, or with `may_have_gaps` is left out.
    """
    for node in sp.postorder_traversal(piece.formula):
        argument = _vanishes_where_singular(node)
        if argument is None or not argument.has(x) or node in done:
            continue
        if not _is_real(replace(piece, formula=argument), is_required=not may_have_gaps):
            return
        found = all_zeros(replace(piece, formula=argument))
        if not found.is_complete:
            raise Undecided(
                f"the zeros of {to_text(argument)} could not all be found. The limits are {MAX_ZEROS} "
                f"zeros, and the scale 2^±{MOST_OCTAVES}"
            )
        is_kink = isinstance(node, sp.Abs | sp.sign | sp.floor)
        parts: list[Piece] = []
        for part in piece.cut_at(found.points):
            if is_kink:
                smooth = _written_out(replace(part, formula=node))
                with when_sympy_fails(Undecided("a constant between two kinks is too large")):
                    part = replace(part, formula=part.formula.xreplace({node: smooth}))
            parts += analytic_pieces(part, done | {node}, may_have_gaps=may_have_gaps)
        # A pole that was missed still spoils the bounds, but a kink that was written out does not.
        if is_kink and not found.is_proved:
            if not parts:
                raise Undecided(f"the sign of {to_text(argument)} is not known near an end")
            parts = [replace(part, formula=_Presumed() * part.formula) for part in parts]
        yield from parts
        return
    if _is_real(piece, is_required=not may_have_gaps) and piece.formula != 0:
        _check_poles_of_gamma(piece)
        yield piece


class _Presumed(Computed):
    """The factor 1, which marks a formula as resting on a search that could have missed a zero."""

    is_positive = True
    is_proved = False

    def enclosure(self) -> arb:
        return arb(1)


@lru_cache(maxsize=1024)
def all_zeros(piece: Piece) -> Zeros:
    """The zeros, also beyond the scales that the constants suggest, as for log x − 100."""
    found = zeros(piece.formula, x, piece.start, piece.stop)
    if found.is_proved or not found.is_complete:
        return found
    octaves, is_proved = LEAST_OCTAVES, True
    for end, inwards in ((piece.start, sp.S.One), (piece.stop, -sp.S.One)):
        anchor, direction = (sp.S.Zero, 1) if end.is_infinite else (end, -1)
        ray = Ray(piece.formula, anchor, -direction * inwards, False)
        with working_precision(search_precision(search_octaves(piece.formula))):
            if not _keeps_sign(ray, direction, octaves):
                if (octaves := max(octaves, _last_change(ray, direction))) > MOST_OCTAVES:
                    return replace(found, is_complete=False)
                is_proved &= _keeps_sign(ray, direction, octaves)
    if octaves > LEAST_OCTAVES:
        found = zeros(piece.formula, x, piece.start, piece.stop, octaves)
    return replace(found, is_proved=is_proved)


def _keeps_sign(ray: Ray, direction: int, octaves: int) -> bool:
    """Whether it is proved to have no zero beyond u = 2^±octaves."""
    with suppress(InputError, Undecided):
        dominance = Dominance(u, direction, ray.in_u([ray.formula]), 2 * octaves // 3)
        return dominance.range_of(ray.formula).excludes_zero()
    return False


def _last_change(ray: Ray, direction: int) -> int:
    """The k beyond which probes at u = 2^±k, with k doubling, see no more change of sign."""
    scales = [LEAST_OCTAVES << k for k in range(_PROBES)]
    (values,) = ray.tape([ray.formula]).columns([power_of_two(direction * k) for k in scales])
    signs = [(k, v > 0) for k, v in zip(scales, values, strict=True) if v > 0 or v < 0]
    return max((k for (_, before), (k, after) in pairwise(signs) if before != after), default=0)


def _is_real(piece: Piece, *, is_required: bool) -> bool:
    point = piece.inner_point()
    with working_precision(search_precision(search_octaves(piece.formula, point))):
        is_real: bool = ball(piece.formula, {x: ball(point)}).is_finite()
    if is_required and not is_real:
        raise InputError(
            f"{to_text(piece.formula)} has no real value at x = {point.evalf(6)}. "
            "Give the range with 'on', as in sqrt(x) on [0, 1]"
        )
    return is_real


def _check_poles_of_gamma(piece: Piece) -> None:
    for call in piece.formula.atoms(sp.gamma, sp.factorial):
        with working_precision(128):
            inside = search_interval(piece.start, piece.stop, 64)
            ends = Tape(call.args, x).columns([inside.low, ball(piece.inner_point()), inside.high])[
                0
            ]
        if call.has(x) and any(end < -MAX_ZEROS for end in ends):
            raise Undecided(f"{to_text(call)} has more than {MAX_ZEROS} poles in the range")
