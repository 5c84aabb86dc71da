"""Laws of sums of spins, by multiplying out their generating polynomials."""

from collections.abc import Sequence

from flint import arb, arb_poly

from verify.curie_weiss.finite.auxiliary import Groups


def free_law(groups: Groups) -> list[arb]:
    """For independent spins with means tanh h, the probability that k are up, for each k."""
    factors = [_binomial(h, int(spins.unique_fmpz() or 0)) for h, spins in groups]
    size = sum(len(factor) - 1 for factor in factors)
    while len(factors) > 1:
        pairs = zip(factors[::2], factors[1::2], strict=False)
        factors = [convolved(a, b) for a, b in pairs] + factors[len(factors) // 2 * 2 :]
    return factors[0] if size else [arb(1)]


def _binomial(h: arb, spins: int) -> list[arb]:
    odds, chances = (2 * h).exp(), [(1 / (1 + (2 * h).exp())) ** spins]
    for k in range(spins):
        chances.append(chances[-1] * odds * (spins - k) / (k + 1))
    return chances


def convolved(first: Sequence[arb], second: Sequence[arb]) -> list[arb]:
    product = (arb_poly(list(first)) * arb_poly(list(second))).coeffs()
    return product + [arb(0)] * (len(first) + len(second) - 1 - len(product))


def couplings(n: int, theta: arb) -> list[arb]:
    """The Curie–Weiss weight exp(θ·S²/2n) when k spins are up, for each k."""
    return [(theta * (2 * k - n) ** 2 / (2 * n)).exp() for k in range(n + 1)]
