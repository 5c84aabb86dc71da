"""How a density behaves at its joints and in its tails, and which assumptions of cll it fails."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.differentiation import derivative_ratio
from verify.formulas.intervals import INF, Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape, ball
from verify.laws.density import Density
from verify.laws.law import Law
from verify.numerics.balls import power_of_two
from verify.numerics.dominance import Dominance, s
from verify.numerics.integral import roughly
from verify.numerics.pieces import Piece, Ray, u, x
from verify.numerics.quantity import bits_for
from verify.numerics.scales import search_octaves, search_precision

SMOOTH_ORDERS = 8
"""A density counts as smooth if this many derivatives join up."""
_MOMENT_DIGITS = 30
"""The digits to which the mean must be 0 and the variance 1."""
_SLOWEST = sp.Rational(1, 4)
"""The ε of `_meet`. A finite F makes p Hölder continuous of exponent ½, and a finite G, p′."""


def _joints(pieces: tuple[Piece, ...]) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """Each finite end of a piece, with the formulas to its left and right."""
    left = {piece.stop: piece.formula for piece in pieces}
    right = {piece.start: piece.formula for piece in pieces}
    for point in left | right:
        if not point.is_infinite:
            yield point, left.get(point, sp.S.Zero), right.get(point, sp.S.Zero)


def _persists(far: arb, near: arb) -> bool:
    """Whether a difference fails to die away as the point is approached."""
    return not near.contains(0) and not abs(near) < abs(far) / 2


def _approach(
    point: sp.Expr, formula: sp.Expr, side: int, octaves: int, terms: int
) -> list[list[arb]]:
    """Taylor coefficients at 2^−octaves from the point, and at the square of that distance."""
    tape = Tape([roughly(formula)], x)
    return [tape.taylor(ball(point) + side * power_of_two(-k * octaves), terms) for k in (1, 2)]


@lru_cache(maxsize=256)
def first_break(density: Density, orders: int) -> int | None:
    """The lowest order of derivative that jumps or blows up somewhere: 0 for a jump, 1 for a kink."""
    breaks = []
    for point, left, right in _joints(density.pieces):
        octaves = search_octaves(left, right, point)
        with working_precision(2 * octaves * (orders + 4)):
            below, above = (
                _approach(point, f, s, octaves, orders) for f, s in ((left, -1), (right, 1))
            )
            # A slight jump is lost beside the slope nearby, so the point itself is tried too.
            gap = Tape([roughly(sp.expand_mul(right - left))], x).taylor(ball(point), orders)
            for order in range(orders):
                differences = [a[order] - b[order] for a, b in zip(above, below, strict=True)]
                grows = any(
                    abs(near[order]) > 3 * abs(far[order]) / 2 for far, near in (below, above)
                )
                jumps = all(g.is_finite() for g in gap[: order + 1]) and not gap[order].contains(0)
                if grows or jumps or _persists(*differences):
                    breaks.append(order)
    return min(breaks, default=None)


@lru_cache(maxsize=256)
def is_proved_to_join(density: Density, orders: int) -> bool:
    """Whether the derivatives below this order are shown to be continuous at every joint."""
    return all(
        _meet(*(Ray(f.diff(x, order), point, step, False) for f, step in sides))
        for point, left, right in _joints(density.pieces)
        for sides in [((left, -sp.S.One), (right, sp.S.One))]
        for order in range(orders)
    )


def _meet(left: Ray, right: Ray) -> bool:
    """Whether the difference of two formulas is O(u^ε) towards their common anchor."""
    difference = left.local(left.formula) - right.local(right.formula)
    octaves = search_octaves(left.formula, right.formula, left.anchor)
    with working_precision(search_precision(octaves)), suppress(InputError, Undecided):
        dominance = Dominance(u, -1, {}, octaves)
        formula = dominance.formula(dominance.of(difference) * dominance.of(u**-_SLOWEST))
        return Tape([formula], s).over(Interval(arb(octaves), INF)).magnitude().is_finite()
    return False


def _vanishes_somewhere(density: Density) -> bool:
    for point, left, right in _joints(density.pieces):
        octaves = search_octaves(left, right, point)
        with working_precision(8 * octaves):
            for formula, side in ((left, -1), (right, 1)):
                (far,), (near,) = _approach(point, formula, side, octaves, 1)
                if not _persists(far, near):
                    return True
    return False


def _far_exponents(piece: Piece, formula: sp.Expr) -> Iterator[list[arb]]:
    """For each infinite end, the power of x that the formula follows there, at two great distances."""
    octaves = search_octaves(piece.formula)
    formula = roughly(formula)
    for end, side in ((piece.start, -1), (piece.stop, 1)):
        if end.is_infinite:
            with working_precision(64 * octaves):
                points = [side * power_of_two(k * octaves) for k in (1, 2, 4)]
                logs = [abs(value).log() for value in Tape([formula], x).columns(points)[0]]
                yield [
                    (b - a) / (k * octaves * arb.const_log2())
                    for k, (a, b) in enumerate(pairwise(logs), 1)
                ]


def _is_power_law(exponents: list[arb]) -> bool:
    """Whether the exponent stays about the same further out, as that of a power of x does."""
    near, far = exponents
    return abs(far) <= abs(near) * 9 / 8 + 1


def _is_symmetric(law: Law, density: Density) -> bool:
    """Proved so, or else seen to be at every cell of its integral."""
    if law.centre is not None:
        return law.is_symmetric

    def value(point: arb) -> arb:
        inside = (p for p in density.pieces if ball(p.start) < point < ball(p.stop))
        return sum((ball(piece.formula, {x: point}) for piece in inside), arb(0))

    with working_precision(256):
        cells = (cell for cell, _ in density.integrals.cells(128) if not cell.end)
        points = [
            ball(cell.branch.ray.position, {u: cell.points([1 / arb.pi()])[0]}) for cell in cells
        ]
        return all(value(point).overlaps(value(-point)) for point in points)


def failed_assumptions(law: Law, *, needs_unit_variance: bool) -> list[str]:
    """What fails of cll Definition 2.1 and Assumption 2.2, with |p^(s)/p| ≤ C(1 + |x|)^r."""
    density = law.density
    if density is None or law.atoms:
        return ["has a density"]
    bits = bits_for(_MOMENT_DIGITS)
    is_symmetric = _is_symmetric(law, density)
    has_power_tail = any(
        _is_power_law(exponents)
        for p in density.pieces
        for exponents in _far_exponents(p, p.formula)
    )
    # Adding x² makes a bounded or decaying score read as the power 2.
    has_tame_score = all(
        _is_power_law(exponents)
        for piece in density.pieces
        for exponents in _far_exponents(piece, x**2 + derivative_ratio(piece.formula, x, 1) ** 2)
    )
    vanishes = _vanishes_somewhere(density)
    holds = {
        "centred": is_symmetric or _is(0, law.mean(x, bits)),
        "unit variance": not needs_unit_variance or _is(1, law.variance(bits)),
        "finite moments": not has_power_tail,
        "smooth": first_break(density, SMOOTH_ORDERS) is None,
        "positive everywhere": not vanishes,
        "symmetric": is_symmetric,
        "polynomially bounded score": has_tame_score and not vanishes,
    }
    return [assumption for assumption, is_met in holds.items() if not is_met]


def _is(wanted: int, value: arb) -> bool:
    return value.is_finite() and value.contains(wanted)
