"""The double-exponential (tanh-sinh) rule. It shares no node with Gauss's, so each can check the other."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import count, pairwise

from flint import arb, ctx

from verify.errors import Undecided
from verify.formulas.intervals import INF
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics.balls import give_or_take, power_of_two
from verify.numerics.pieces import Piece, Ray
from verify.numerics.scales import search_octaves

Integrand = Callable[[arb], arb]

_MOST_HALVINGS = 7
"""The finest step in t is 2^−7."""
_FARTHEST = 60
"""Sets how far out in t the terms are followed before the rule gives up."""
_CELLS_TOGETHER = 6
"""The most adjacent cells that one rule is asked to span."""


def _term(function: Integrand, start: arb, stop: arb, t: float) -> arb:
    """f(u)·du/dt, for the map u(t) of the whole line onto (start, stop). `stop` may be ∞."""
    growth, slope = (arb.pi() * arb(t).sinh()).exp(), arb.pi() * arb(t).cosh()
    if not stop.is_finite():
        unit = start.abs_upper().max(1)
        return function(start + unit * growth) * unit * growth * slope
    near = (stop - start) / (1 + (1 / growth if t < 0 else growth))
    return (
        function(start + near if t < 0 else stop - near)
        * near
        * slope
        / (1 + (growth if t < 0 else 1 / growth))
    )


def tanh_sinh(function: Integrand, start: arb, stop: arb, bits: int, size: arb) -> arb | None:
    """The integral to 2^−bits of its own size or of `size`, or None if it does not converge."""
    terms = {0.0: _term(function, start, stop, 0)}
    ends = []
    for direction in (-1, 1):
        for k in count(1):
            t = direction * k / 2
            terms[t] = _term(function, start, stop, t)
            size = size.max(terms[t].abs_lower())
            if k > 2 * _FARTHEST or not terms[t].is_finite():
                return None
            last = (terms[t], terms[t - direction / 2])
            if k >= 4 and all(term.abs_upper() <= size * power_of_two(-bits) for term in last):
                ends.append(t - direction / 2)
                break
    total = sum(terms.values(), arb(0)) / 2
    for level in range(2, _MOST_HALVINGS + 1):
        step = 2.0**-level
        places = (ends[0] + k * step for k in range(1, round((ends[1] - ends[0]) / step), 2))
        finer = total / 2 + step * sum((_term(function, start, stop, t) for t in places), arb(0))
        error, total = abs(finer.mid() - total.mid()), finer
        if level > 2 and error <= size * power_of_two(-bits):
            return total + give_or_take(error + 4 * size * power_of_two(-bits))
    return None


@lru_cache(maxsize=2**14)
def _node(t: float, is_bounded: bool, _bits: int) -> tuple[arb, arb]:
    """The node's distance from an end, and its derivative in t. If bounded, per unit length."""
    if (
        not is_bounded
    ):  # for a tail that falls exponentially, this map is already doubly exponential
        distance = (t - arb(-t).exp()).exp()
        return distance, distance * (1 + arb(-t).exp())
    near = 1 / (1 + (arb.pi() * arb(abs(t)).sinh()).exp())
    return near, near * (1 - near) * arb.pi() * arb(t).cosh()


def trapezoid(
    columns: Callable[[list[arb]], list[arb]], start: arb, stop: arb, bits: int, size: arb
) -> arb | None:
    """Like `tanh_sinh`, for an integrand that is cheapest at many points at once. One end may be infinite."""
    is_bounded, length = start.is_finite() and stop.is_finite(), stop - start

    def terms(places: Sequence[float]) -> list[arb]:
        nodes = [_node(t, is_bounded, ctx.prec) for t in places]
        if is_bounded:
            points = [
                start + length * d if t < 0 else stop - length * d
                for t, (d, _) in zip(places, nodes, strict=True)
            ]
        else:
            points = [start + d if start.is_finite() else stop - d for d, _ in nodes]
        return [value * slope for value, (_, slope) in zip(columns(points), nodes, strict=True)]

    known = dict(zip(middle := [k / 2 for k in range(-5, 6)], terms(middle), strict=True))
    size = max(
        term.abs_lower() for term in (size / length if is_bounded else size, *known.values())
    )
    ends = []
    for t in (middle[0], middle[-1]):
        while not known[t].abs_upper() <= size * power_of_two(-bits):
            if (
                abs(t) > (_FARTHEST * 2 if t > 0 and not is_bounded else 8)
                or not known[t].is_finite()
            ):
                return None
            t += 0.5 if t > 0 else -0.5
            size = max(size, known.setdefault(t, *terms([t])).abs_lower())
        ends.append(t)
    total = sum(known.values(), arb(0)) / 2
    for level in range(2, _MOST_HALVINGS + 1):
        step = 2.0**-level
        new = terms([ends[0] + k * step for k in range(1, round((ends[1] - ends[0]) / step), 2)])
        finer = total / 2 + step * sum(new, arb(0))
        change, total = abs(finer.mid() - total.mid()), finer
        # Each halving about doubles the digits. Only half of that gain is counted on.
        if level > 2 and total.is_finite() and change <= size * power_of_two(-2 * bits // 3):
            return (total + give_or_take(4 * size * power_of_two(-bits))) * (
                length if is_bounded else 1
            )
    return None


def _along(ray: Ray) -> Integrand:
    """The ray's integrand as a function of u."""
    tape = ray.tape([ray.formula])

    def value(u: arb) -> arb:
        wanted = ctx.prec // 2
        for precision in (ctx.prec, 4 * ctx.prec, 16 * ctx.prec):  # terms may cancel near an end
            with working_precision(precision):
                found = tape.at(u.mid())[0] * abs(ball(ray.step))
            if found.rel_accuracy_bits() >= wanted:
                break
        return found

    return value


def _between(function: Integrand, edges: Sequence[arb], bits: int, size: arb) -> arb:
    """The integral from the first edge to the last, cut at more edges until the rule converges."""
    if len(edges) <= _CELLS_TOGETHER + 1:
        if (area := tanh_sinh(function, edges[0], edges[-1], bits, size)) is not None:
            return area
        if len(edges) == 2:
            raise Undecided("a second rule did not converge on an integral")
    middle = len(edges) // 2
    return sum(
        (_between(function, e, bits, size) for e in (edges[: middle + 1], edges[middle:])), arb(0)
    )


def _mass(function: Integrand, start: arb, stop: arb) -> arb:
    """A rough size of the integral. The ends are sampled too, in case the function is steep."""
    places = (start + (stop - start) * part for part in (2.0**-20, 0.5, 1 - 2.0**-20))
    return max(function(place).abs_lower() for place in places) * (stop - start)


def second_integral(stretches: Mapping[Ray, Sequence[tuple[arb, arb]]], bits: int) -> arb:
    """The integral along these rays, as a check on the Gauss rules. Their cells give the cuts."""
    with working_precision(2 * bits + max(search_octaves(ray.formula) for ray in stretches)):
        functions = {ray: _along(ray) for ray in stretches}
        masses = (_mass(functions[ray], *ends) for ray, each in stretches.items() for ends in each)
        size, total = max((mass.abs_lower() for mass in masses), default=arb(0)), arb(0)
        for ray, cells in stretches.items():
            # A gap between the cells has negligible mass. It gets a rule of its own, since a rule
            # over both could miss a narrow peak beside it.
            runs = [[arb(0)]]
            for start, stop in cells:
                if start > runs[-1][-1]:
                    runs += [[runs[-1][-1], start], [start]]
                runs[-1].append(stop)
            runs.append([runs[-1][-1], arb(1) if ray.is_bounded else INF])
            total += sum(
                _between(functions[ray], run, bits, size) for run in runs if run[-1] > run[0]
            )
        return total


def divergence(pieces: tuple[Piece, ...]) -> int:
    """±1 if the rule's terms fail to decay at some end, always with that sign. Otherwise 0."""
    signs = set()
    with working_precision(4096):
        for ray in (ray for piece in pieces for ray in piece.rays()):
            for direction in (-1,) if ray.is_bounded else (-1, 1):
                terms = [_term(_along(ray), arb(0), INF, direction * t) for t in (5, 5.5, 6)]
                for sign in (-1, 1):
                    if all(sign * b >= sign * a * 0.9 > 0 for a, b in pairwise(terms)):
                        signs.add(sign)
    return signs.pop() if len(signs) == 1 else 0
