"""Bounds on the Taylor coefficients of T(y) = E tanh(y + h), for fields of a placed shape."""

from flint import arb

from verify.formulas.intervals import INF, ONE, ZERO, Interval, absolute
from verify.formulas.tape import ball
from verify.laws.certified.shapes import Placed

CAUCHY_BOUND = 26
"""On the unit circle |sech²(v + z)| ≤ sech²(v)·e²/cos²1, so by Cauchy's estimate this bounds every
Taylor coefficient of sech² relative to its value."""


def coefficient_bound(placed: Placed, cell: Interval, order: int) -> arb:
    """For the coefficient of this order, at every y in the cell.

    Take the fields within a margin g of −cell, and let H bound the density within R ≤ g/2 of the
    real line there. For |z| ≤ R, moving that part of the path so that y + z + h stays real gives
    |T′(y + z)| ≤ 2H + (1 + 2RH)/sinh²(g − R), to which Cauchy's estimate applies. That serves where
    the density is smooth on a large scale. Elsewhere R = 0, and the smoothness of sech² serves.
    """
    centre, scale = ball(placed.centre), ball(placed.scale)

    def distance(field: arb) -> arb:
        return absolute(Interval.around(cell.ball() + field)).low

    gap = distance(centre)
    clear = min((distance(centre + kink * scale) for kink in placed.shape.kinks), default=INF)

    def slope_bound(margin: arb, radius: arb) -> arb:
        nearest = max(((gap - margin) / scale).lower(), ZERO)
        density = placed.shape.bound(nearest, radius / scale) / scale
        fading = min((margin - radius).lower(), arb(10**6)).sinh()
        return Interval.around(2 * density + (1 + 2 * radius * density) / (fading * fading)).high

    margins = [(gap / 2).mid(), (gap + scale + 64).mid(), (clear / 2).mid() if clear < INF else ONE]
    slope = min(ONE, *(slope_bound(margin, ZERO) for margin in margins))
    bounds = [slope * (CAUCHY_BOUND if order > 1 else 1)]
    for margin in (margin for margin in margins if 2 < margin < clear):
        for radius in (margin / 4, scale / 2, 2 * scale):
            if 1 < radius < margin / 2:
                bounds.append(slope_bound(margin, radius) / radius ** (order - 1))
    return ball(placed.weight) * min(Interval.around(bound).high for bound in bounds) / order
