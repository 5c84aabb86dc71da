"""The first θ at which the global minimiser of H stops moving smoothly.

For small θ, H is convex and its minimiser lies on the "near" branch, which starts at y = 0. It stays
at 0 if the field is centred. A first-order transition is where a "far" minimum first ties with it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from flint import arb

from verify.curie_weiss.landscape import MAX_CELLS, MOST_BITS, Landscape, Slope, doubling
from verify.curie_weiss.response import Response
from verify.errors import Undecided
from verify.formulas.intervals import Interval
from verify.formulas.precision import working_precision
from verify.numerics.balls import give_or_take, log2_size, power_of_two, split_point
from verify.numerics.pieces import x
from verify.numerics.quantity import Encloser, rising_precision
from verify.numerics.roots import NeedsPrecision, Root, Smooth, follow, isolate, polish

Kind = Literal["continuous", "first-order", "none"]

_ORIGIN = Root(arb(0), 1)
_NEGLIGIBLE_TAIL = 12
"""The search for a jump covers the fields up to a tail of mass about 2^−12."""
_FARTHEST = 2**40
"""The largest y to which that search is extended when a jump must exist."""


@dataclass(frozen=True)
class Transition:
    kind: Kind
    theta: Encloser | None = None
    """The θ of the transition. None if that is θc, or if there is no transition."""
    searched_to: arb | None = None
    """If none was found, the θ up to which that is shown."""


def of_centred_field(
    landscape: Landscape, theta_c: Encloser, origin_order: int, bits: int
) -> Transition:
    if landscape.law.is_even_unimodal:
        # Then T′ is symmetric and unimodal too, so T is concave for y > 0 and H has no far minimum.
        return Transition("continuous")
    low, high = arb(1), arb(2)
    while high < theta_c(64) / 2 and _is_at_origin(landscape, lambda _: high, 1, bits):  # noqa: B023
        low, high = high, high * high
    if not high < theta_c(64) / 2:
        if _is_at_origin(landscape, theta_c, origin_order, bits):
            return Transition("continuous")
        return Transition("first-order", Tie(landscape, None, low, theta_c, origin_order))
    return Transition("first-order", Tie(landscape, None, low, lambda _: high, 1))


def _is_at_origin(landscape: Landscape, theta: Encloser, origin_order: int, bits: int) -> bool:
    return all(
        root.where.is_zero() for root in landscape.global_minima(theta, origin_order, bits).roots
    )


def of_biased_field(landscape: Landscape, side: int) -> Transition:
    """The transition of a field whose E tanh h has the sign `side`."""
    if landscape.law.is_symmetric_unimodal:
        # Then Φ(y) > Φ(−y) on that side, where T is concave and so meets y/θ only once.
        return Transition("none")
    with working_precision(64):
        limit = power_of_two(log2_size(landscape.response(64).extent(_NEGLIGIBLE_TAIL) + 8))
    # As θ grows without bound, m takes the sign of E h, so a jump must come if that is the other one.
    must_jump = landscape.law.mean(x, 64) * side < 0
    while True:
        fold = _first_zero(landscape, _Fold, side * limit)
        flip = (
            _first_zero(landscape, _Imbalance, side * limit)
            if landscape.law.centre is None
            else None
        )
        if ends := [root for root in (fold, flip) if root]:
            break
        if not must_jump:
            return Transition("none", searched_to=limit)
        if limit > _FARTHEST:
            raise Undecided("m changes sign, but only at a θ too large to locate")
        limit *= 256
    end = min(ends, key=lambda root: abs(root.where).mid())

    def theta_at_end(bits: int) -> arb:
        # T has absolute accuracy, and is tiny here if the field is nearly centred.
        for precision in rising_precision(bits, by_quadrature=True):
            finer = landscape.response(precision)
            with working_precision(finer.precision):
                y = polish(_Fold(finer) if end is fold else _Imbalance(finer), end, precision).where
                theta = y / (finer.taylor(y.mid(), 1)[0] + give_or_take(y.rad()))
            if theta.rel_accuracy_bits() > bits // 2:
                return theta
        raise Undecided("the field is too nearly centred for its transition to be located")

    tie = Tie(landscape, end.where.mid(), arb(1), theta_at_end, 0)
    if end is fold and end.multiplicity % 2 == 0:
        just_before = (theta_at_end(64) * (1 - power_of_two(-30))).mid()
        (minimum, *_) = landscape.global_minima(lambda _: just_before, 0, 64).roots
        if tie.is_near(minimum):
            return Transition("continuous", theta_at_end)
    return Transition("first-order", tie)


def _first_zero(landscape: Landscape, kind: Callable[[Response], Smooth], end: arb) -> Root | None:
    """The zero nearest to 0 between 0 and this end, other than 0 itself."""

    def search(response: Response) -> Root | None:
        span = Interval(*sorted((arb(0), end)))
        roots = list(isolate(kind(response), span, response.terms, MAX_CELLS))
        if sum(r.multiplicity for r in roots if r.where.contains(0)) != (kind is _Imbalance):
            raise NeedsPrecision("the field is too nearly centred for its transition to be located")
        return min(
            (r for r in roots if not r.where.contains(0)),
            key=lambda r: abs(r.where).mid(),
            default=None,
        )

    return landscape.searched(
        search, lambda root: not root or root.multiplicity == 1, abs(end), MOST_BITS
    )


@dataclass(frozen=True)
class _Fold:
    """T − y·T′, which vanishes where the branch θ = y/T(y) turns back."""

    response: Response

    def taylor(self, point: arb, terms: int) -> list[arb]:
        c = self.response.taylor(point, terms + 1)
        return [(1 - k) * c[k] - (k + 1) * point * c[k + 1] for k in range(terms)]

    def remainder(self, cell: Interval, order: int) -> arb:
        higher = (order + 1) * cell.magnitude() * self.response.remainder(cell, order + 1)
        return higher + order * self.response.remainder(cell, order)

    def excludes_zero(self, cell: Interval) -> bool:
        values = Interval(*(self.response.taylor(end, 1)[0] for end in cell)).ball()
        return abs(values) > cell.magnitude() * self.response.remainder(cell, 1)


@dataclass(frozen=True)
class _Imbalance:
    """Φ(y) − Φ(−y), which vanishes where the other sign of y starts to be the better one."""

    response: Response

    def taylor(self, point: arb, terms: int) -> list[arb]:
        here, there = (self.response.taylor(y, terms) for y in (point, -point))
        value = self.response.phi(point) - self.response.phi(-point)
        return [value, *((here[k] + (-1) ** k * there[k]) / (k + 1) for k in range(terms - 1))]

    def remainder(self, cell: Interval, order: int) -> arb:
        sides = (cell, Interval(-cell.high, -cell.low))
        return sum((self.response.remainder(side, order - 1) for side in sides), arb(0)) / order

    def excludes_zero(self, cell: Interval) -> bool:
        """Its slope is T(y) + T(−y), and T increases."""
        slope = sum(
            (
                Interval(*(self.response.taylor(side * end, 1)[0] for end in cell)).ball()
                for side in (1, -1)
            ),
            arb(0),
        )
        return abs(self.taylor(cell.low, 1)[0]) > abs(slope) * (cell.high - cell.low)


def _followed(slope: Slope, root: Root) -> Root:
    """Track a root to a slightly changed θ, with a remainder bound that holds where it lands."""
    around = root.where.mid() * (1 + give_or_take(power_of_two(-20)))
    moved = follow(
        slope, replace(root, remainder_bound=slope.remainder(Interval.around(around), 2))
    )
    if not around.contains(moved.where):
        raise NeedsPrecision("a minimum of H could not be followed")
    return moved


class Tie:
    """The θ at which the lowest far minimum ties with the near one, as an Encloser.

    The gap between them has slope (y_far² − y_near²)/2 in 1/θ, which gives Newton's method.
    """

    def __init__(
        self, landscape: Landscape, edge: arb | None, low: arb, high: Encloser, origin_order: int
    ) -> None:
        """The near branch runs from 0 to `edge`, and the tie is between `low` and `high`."""
        self._landscape, self._edge = landscape, edge
        self._low, self._high, self._origin_order = low, high, origin_order
        self._search_bits = 0
        self.is_lone = False
        """Whether every other minimum is seen to be higher at the tie."""
        self._state: tuple[arb, list[Root]] | None = None

    def is_near(self, root: Root) -> bool:
        return root.where.is_zero() if self._edge is None else 0 < root.where / self._edge < 1

    def __call__(self, bits: int) -> arb:
        theta, pair = self._state or self._landscape.searched(
            self._search, lambda _: True, self._high(64), MOST_BITS
        )
        for precision in doubling(theta.rel_accuracy_bits(), bits):
            response = self._landscape.response(max(precision + 16, self._search_bits))
            with working_precision(response.precision):
                slope = Slope(response, theta.mid())
                pair = [
                    root
                    if root is _ORIGIN
                    else polish(slope, _followed(slope, root), precision // 2 + 16)
                    for root in pair
                ]
                theta = self._newton(slope, pair, theta.rad() / theta.mid())
        self._state = theta, pair
        return theta

    def _newton(self, slope: Slope, pair: list[Root], relative_error: arb) -> arb:
        """The next θ, enclosed on the premise that the tie is within this error of the present one."""
        anywhere = Slope(slope.response, slope.theta * (1 + give_or_take(relative_error)))
        places = (
            r if r is _ORIGIN or relative_error.is_zero() else _followed(anywhere, r) for r in pair
        )
        squares = [root.where * root.where for root in places]
        gap = slope.height(pair[1]) - slope.height(pair[0])
        return 1 / (1 / slope.theta - 2 * gap / (squares[1] - squares[0]))

    def _search(self, response: Response) -> tuple[arb, list[Root]]:
        """Locate the tie by Newton's method and bisection in θ. Return it and the two minima."""
        self._search_bits = response.bits
        low, high = self._low, self._high(response.bits)
        # At θc itself, as a ball: just below it, two maxima lie too near to the origin to tell apart.
        theta = high if self._edge is None and high < 4 * low else split_point(low, high.lower())
        high = high.lower()
        for _ in range(100):
            slope = Slope(response, theta)
            minima = [r for r in slope.stationary_points(self._origin_order) if slope.is_minimum(r)]
            near = _ORIGIN if self._edge is None else next(filter(self.is_near, minima), None)
            others = (root for root in minima if not self.is_near(root))
            far = min(others, key=lambda root: slope.height(root).mid(), default=None)
            proposal, is_past = None, far is not None
            if near and far:
                proposal = self._newton(slope, [near, far], arb(0))
                error = 2 * abs(proposal - theta).upper() / theta
                if error < power_of_two(16 - response.bits) or proposal.contains(theta.mid()):
                    error += power_of_two(16 - response.bits)
                    tie = self._newton(slope, [near, far], error)
                    # An interval that Newton's method maps into itself holds a zero.
                    if not abs(tie - theta) < error * theta:
                        break
                    rivals = (r for r in minima if r is not far and not self.is_near(r))
                    self.is_lone = all(
                        slope.height(r) > slope.height(far) + error * theta for r in rivals
                    )
                    return tie, [near, far]
                is_past = slope.height(far) < slope.height(near)
            low, high = (low, theta) if is_past else (theta, high)
            high = high.lower()
            is_usable = proposal is not None and low < proposal < high and high < 4 * low
            theta = proposal.mid() if proposal is not None and is_usable else split_point(low, high)
        raise NeedsPrecision("the first-order transition could not be located")
