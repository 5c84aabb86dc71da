"""Average over an atomic field: exactly, by summing over how many spins get each atom."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import comb, isqrt, prod

from flint import arb

from verify.curie_weiss.finite.auxiliary import Groups
from verify.numerics.balls import give_or_take, power_of_two
from verify.numerics.summation import Summand, summed, summed_about

MAX_COMPOSITIONS = 25_000
"""The most ways of sharing the spins among the atoms that are summed exactly."""
_LEAST_CORE = 64
_LEAST_VARIANCE = _LEAST_CORE**2
"""With a smaller variance of the count, the sum has too few terms to gain from the trapezoid rule."""


def composition_count(n: int, atoms: int) -> int:
    return comb(n + atoms - 1, atoms - 1)


def compositions(
    n: int, values: Sequence[arb], weights: Sequence[arb]
) -> Iterator[tuple[arb, Groups]]:
    """Every way in which n spins can share the atoms, with its probability."""
    if len(values) == 1 or n == 0:
        yield weights[0] ** n, [(values[0], arb(n))]
        return
    for k in range(n + 1):
        chance = comb(n, k) * weights[0] ** k
        for other, groups in compositions(n - k, values[1:], weights[1:]):
            yield chance * other, [(values[0], arb(k)), *groups] if k else groups


def fields_of_blocks(
    sizes: Sequence[int], values: Sequence[arb], weights: Sequence[arb]
) -> Iterator[tuple[arb, Sequence[Groups]]]:
    """Every combination of `compositions` for blocks of these sizes, with its probability."""
    for parts in product(*(compositions(size, values, weights) for size in sizes)):
        chances, groups = zip(*parts, strict=True)
        yield prod(chances, start=arb(1)), groups


def over_two_atoms(
    given: Callable[[Groups], list[arb]],
    n: int,
    values: Sequence[arb],
    weights: Sequence[arb],
    bits: int,
    *,
    log_most: arb,
    gain: arb,
    is_even: bool,
) -> list[arb]:
    """The mean of functions of the count k of the first atom, at a cost that hardly grows with n.

    They are at most exp(log_most), and may exceed their values at the likeliest k by a factor
    n²·exp(gain): a fourth moment is 1/n² within a well, but about 1 at counts that favour another.
    If `is_even`, they and the law are symmetric under k → n − k, and half of the sum is enough.
    """
    log_first, log_second, log_all = weights[0].log(), weights[1].log(), arb(n + 1).lgamma()

    def summand(k: arb) -> list[arb]:
        log_chance = (
            log_all - (k + 1).lgamma() - (n - k + 1).lgamma() + k * log_first + (n - k) * log_second
        )
        return [log_chance.exp() * value for value in given([(values[0], k), (values[1], n - k)])]

    variance = _whole(n * weights[0] * weights[1]) + 1
    cut = _whole(arb.const_log2() * (bits + 2 * n.bit_length()) + gain) + 16
    radius = isqrt(2 * cut * variance) + cut  # by Bernstein's inequality
    middle, totals = n * weights[0], None
    is_central = gain < bits  # otherwise rare counts may carry the mean, in a narrow peak
    if is_central and variance > _LEAST_VARIANCE and radius < middle < n - radius:
        # The widths of the bell, and of the cusp that the moments have at a critical point with τ = 2.
        cores = (4 * isqrt(variance), max(_LEAST_CORE, isqrt(isqrt(n))))
        tries = (
            summed_about(summand, middle.mid(), c, radius, bits, is_even=is_even) for c in cores
        )
        totals = next(filter(None, tries), None)
    totals = totals or _by_panels(summand, n, _whole(middle), variance, radius, bits, is_even)
    left_out = give_or_take(2 * (log_most - cut).exp() * (radius < n))
    return [total * (1 + give_or_take(power_of_two(-bits))) + left_out for total in totals]


def _by_panels(
    summand: Summand, n: int, mean: int, variance: int, radius: int, bits: int, is_even: bool
) -> list[arb]:
    centre = n // 2 + 1 if is_even else mean
    # Powers of two, so that the halves of panels share their summation rules.
    distances = [0, 2 ** max(6, isqrt(variance).bit_length())]
    while distances[-1] < radius:
        distances.append(2 * distances[-1])
    edges = sorted(
        {
            min(max(centre + side * d, 0), n + 1)
            for d in distances
            for side in (1, -1)[: 2 - is_even]
        }
    )
    totals = summed(summand, edges, bits)
    if is_even:
        middle = summand(arb(n // 2)) if n % 2 == 0 else [arb(0)] * len(totals)
        totals = [2 * total + term for total, term in zip(totals, middle, strict=True)]
    return totals


def _whole(value: arb) -> int:
    return int(value.mid().floor().unique_fmpz() or 0)
