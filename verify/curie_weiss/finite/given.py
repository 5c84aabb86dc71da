"""Moments of the mean spin, given the field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb
from operator import mul

from flint import arb

from verify.curie_weiss.finite.auxiliary import Groups, NoBarrier, Phase, Posterior
from verify.curie_weiss.finite.enumeration import convolved, couplings, free_law
from verify.numerics.balls import give_or_take, power_of_two

MOMENTS = 4
MAX_ENUMERATED = 20_000


@dataclass(frozen=True)
class Question:
    """What is asked of M, the mean spin of a block, on the event that all n spins have a positive sum."""

    n: int
    theta: arb
    bits: int
    centre: arb
    tilt: arb | None = None
    is_positive: bool = False
    """Whether to condition on a positive sum. If False, the event is the whole space."""


def answer(question: Question, block: Groups, rest: Groups = ()) -> list[arb]:
    """The event's probability; given it, E(M − centre)ᵏ for k = 1 to 4; and E exp(tilt·M) if asked."""
    try:
        return _through_auxiliary(question, block, rest)
    except NoBarrier:
        if question.n > MAX_ENUMERATED or not all(k.is_integer() for _, k in (*block, *rest)):
            raise
        return by_enumeration(question, block, rest)


def _through_auxiliary(question: Question, block: Groups, rest: Groups) -> list[arb]:
    phases = [Phase([*block, *rest], question.n, question.theta)]
    if question.tilt is not None:
        shift = question.tilt / sum((spins for _, spins in block), arb(0))
        phases.append(replace(phases[0], groups=[*((h + shift, k) for h, k in block), *rest]))
    own, *tilted = (
        phase.posterior(question.bits, positive=question.is_positive) for phase in phases
    )
    chance = (
        (own.log_mass - phases[0].posterior(question.bits).log_mass).exp()
        if question.is_positive
        else arb(1)
    )
    moments = block_moments(own, block, question) if rest else whole_moments(own, question)
    return [chance, *moments, *((other.log_mass - own.log_mass).exp() for other in tilted)]


def whole_moments(posterior: Posterior, question: Question) -> list[arb]:
    """E(m − centre)ᵏ for all n spins. Hermite polynomials remove the Gaussian noise y/θ − m."""
    scale = 1 / question.theta
    offsets = [y * scale - question.centre for y in posterior.nodes]
    terms, raw = posterior.weights, []
    for _ in range(MOMENTS):
        terms = list(map(mul, terms, offsets))
        raw.append(sum(terms, arb(0)))
    noise, (first, second, third, fourth) = 1 / (question.n * question.theta), raw
    return [
        first,
        second - noise,
        third - 3 * noise * first,
        fourth - (6 * second - 3 * noise) * noise,
    ]


def block_moments(posterior: Posterior, block: Groups, question: Question) -> list[arb]:
    """E(M − centre)ᵏ for a block. Given y the spins are independent, so their cumulants add."""
    size = sum((spins for _, spins in block), arb(0))
    rows = []
    for y in posterior.nodes:
        k1, k2, k3, k4 = -question.centre, arb(0), arb(0), arb(0)
        for h, spins in block:
            t = (y + h).tanh()
            spread = spins * (1 - t * t) / size**2
            k1, k2 = k1 + spins * t / size, k2 + spread
            k3, k4 = k3 - 2 * t * spread / size, k4 + (6 * t * t - 2) * spread / size**2
        m2 = k2 + k1 * k1
        m3 = k3 + 2 * k2 * k1 + k1 * m2
        rows.append((k1, m2, m3, k4 + 3 * k3 * k1 + 3 * k2 * m2 + k1 * m3))
    # A block may vary far less than y does, and then a well that the rule leaves out may matter.
    left_out = give_or_take(power_of_two(-question.bits) / (1 + question.n * question.theta) ** 2)
    return [posterior.mean(column) + left_out for column in zip(*rows, strict=True)]


def block_law(question: Question, block: Groups, rest: Groups = ()) -> tuple[arb, list[arb]]:
    """The event's probability and, given it, the chance that k spins of the block are up, for each k."""
    n = question.n
    inside, outside, weights = free_law(block), free_law(rest), couplings(n, question.theta)

    def masses(weights: list[arb]) -> list[arb]:
        """For each sum of the block, its weight times that of all the spins outside it."""
        return list(map(mul, inside, convolved(weights, outside[::-1])[len(outside) - 1 :]))

    total = chances = masses(weights)
    if question.is_positive:
        chances = masses([weight if 2 * k > n else arb(0) for k, weight in enumerate(weights)])
    mass = sum(chances, arb(0))
    return mass / sum(total, arb(0)), [chance / mass for chance in chances]


def by_enumeration(question: Question, block: Groups, rest: Groups = ()) -> list[arb]:
    event, chances = block_law(question, block, rest)
    size = len(chances) - 1
    means = [arb(2 * k - size) / size for k in range(size + 1)]
    found, terms = [event], chances
    for _ in range(MOMENTS):
        terms = [term * (mean - question.centre) for term, mean in zip(terms, means, strict=True)]
        found.append(sum(terms, arb(0)))
    if question.tilt is not None:
        tilts = ((question.tilt * mean).exp() for mean in means)
        found.append(sum(map(mul, chances, tilts), arb(0)))
    return found


def about(moments: Sequence[arb], old: arb, new: arb) -> list[arb]:
    """Moments about one point, from those about another. Both lists start with the first."""
    known = [arb(1), *moments]
    shifts = [arb(1)]
    for _ in moments:
        shifts.append(shifts[-1] * (old - new))
    return [
        sum((comb(k, j) * known[j] * shifts[k - j] for j in range(k + 1)), arb(0))
        for k in range(1, len(known))
    ]


def of_random_block(raw: Sequence[arb], n: int, size: int) -> list[arb]:
    """The raw moments of a block's mean spin from those of all n, if the spins are exchangeable."""

    def products(b: int) -> list[list[int]]:
        """E Sᵏ for k = 1 to 4, as multiples of the means of products of 0 to 4 distinct spins."""
        pairs, triples = b * (b - 1), b * (b - 1) * (b - 2)
        return [
            [0, b],
            [b, 0, pairs],
            [0, b * (3 * b - 2), 0, triples],
            [b * (3 * b - 2), 0, (6 * b - 8) * pairs, 0, triples * (b - 3)],
        ]

    means = [arb(1)]
    for k, (moment, row) in enumerate(zip(raw, products(n), strict=True), 1):
        lower = sum(map(mul, row, means), arb(0))
        means.append((moment * n**k - lower) / row[-1] if row[-1] else arb(0))
    return [sum(map(mul, row, means), arb(0)) / size**k for k, row in enumerate(products(size), 1)]
