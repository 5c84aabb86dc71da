"""Noise whose F and G are known. Each family gives a density in z, its range, its mass, F and G."""

from functools import partial

from mpmath import beta, gamma, inf, pi, sqrt

import verify
from disguises.parts import (
    HALF_LINE,
    LINE,
    Case,
    between,
    of_size,
    placed_ends,
    placement,
    spelled,
    standardised,
    value,
)


def _square_mean(terms, moment):
    """E(Σ c·z^p)², for pairs (c, p)."""
    return sum(c * d * moment(p + q) for c, p in terms for d, q in terms if c * d)


def normal(rng, z):
    return spelled(rng, "gauss", z), LINE, sqrt(2 * pi), 1, 2


def exponential_power(rng, z):
    """With a kink at a = 1, and a cusp below it."""
    typed = rng.choice((between(rng, 0.6, 2), between(rng, 1.6, 8), 1, 4))
    a = value(typed)

    def moment(p):
        return gamma((p + 1) / a) / gamma(1 / a)

    second = _square_mean([(a * a, 2 * a - 2), (-a * (a - 1), a - 2)], moment) if a > 1.5 else inf
    return (
        f"exp(-{spelled(rng, 'abs', z)}^{typed})",
        LINE,
        2 * gamma(1 + 1 / a),
        a * a * moment(2 * a - 2),
        second,
    )


def power_tail(rng, z):
    """In w = 1/(1 + z²), p′²/p² is 4b²(w − w²), and p″/p is (4b² + 2b)w − 4b(b + 1)w²."""
    typed = rng.choice((between(rng, 0.52, 1), between(rng, 1, 9), 1))
    b = value(typed)

    def moment(p):
        return beta(0.5, b + p - 0.5) / beta(0.5, b - 0.5)

    second = _square_mean([(4 * b * b + 2 * b, 1), (-4 * b * (b + 1), 2)], moment)
    density = f"{spelled(rng, 'lorentz', z)}^{typed}"
    return density, LINE, beta(0.5, b - 0.5), 4 * b * b * (moment(1) - moment(2)), second


def sech_power(rng, z):
    typed = rng.choice((1, 2, between(rng, 0.1, 12)))
    k = value(typed)

    def moment(p):
        return beta(0.5, (k + p) / 2) / beta(0.5, k / 2)

    second = _square_mean([(k * k, 0), (-k * (k + 1), 2)], moment)
    return (
        f"{spelled(rng, 'sech', z)}^{typed}",
        LINE,
        beta(0.5, k / 2),
        k * k * (1 - moment(2)),
        second,
    )


def gumbel(rng, z):
    """exp(−z) is a standard exponential variable."""
    second = _square_mean([(1, 2), (-3, 1), (1, 0)], lambda p: gamma(p + 1))
    return rng.choice((f"exp(-{z} - exp(-{z}))", f"exp(-{z})/exp(exp(-{z}))")), LINE, 1, 1, second


def gamma_law(rng, z):
    """F diverges at the end for k ≤ 1, and G for k ≤ 3."""
    typed = rng.choice((between(rng, -0.9, 3.5), between(rng, 3.1, 20)))
    k = value(typed)

    def moment(p):
        return gamma(k + 1 + p) / gamma(k + 1)

    first = _square_mean([(k, -1), (-1, 0)], moment) if k > 1 else inf
    second = _square_mean([(k * (k - 1), -2), (-2 * k, -1), (1, 0)], moment) if k > 3 else inf
    density = rng.choice((f"{z}^({typed})*exp(-{z})", f"exp(({typed})*log({z}) - {z})"))
    return density, HALF_LINE, gamma(k + 1), first, second


def bump(rng, z):
    """In w = 1 − z², p′²/p² is 4k²(1 − w)/w², and p″/p is 4k(k − 1)/w² − (4k² − 2k)/w."""
    typed = rng.choice((4, between(rng, 3.1, 9)))
    k = value(typed)

    def moment(p):
        return beta(0.5, k + p + 1) / beta(0.5, k + 1)

    second = _square_mean([(4 * k * (k - 1), -2), (2 * k - 4 * k * k, -1)], moment)
    density = rng.choice((f"(1 - {z}^2)^{typed}", f"((1 - {z})*(1 + {z}))^{typed}"))
    return density, (-1, 1), beta(0.5, k + 1), 4 * k * k * (moment(-2) - moment(-1)), second


def _placed(rng, family, shift, scale):
    density, ends, _, first, second = family(rng, standardised(rng, shift, scale))
    start, stop = placed_ends(ends, shift, scale)
    text = (
        rng.choice(("", f"{of_size(rng, -20, 20)}*"))
        + density
        + f" on [{start}, {stop}]" * (ends != LINE)
    )
    return text, first / value(scale) ** 2, second / value(scale) ** 4


def _case(kind, text, first, second):
    return Case(kind, partial(verify.noise_constants, text), {"F": first, "G": second})


def single(rng):
    family = rng.choice(
        (normal, exponential_power, power_tail, sech_power, gumbel, gamma_law, bump)
    )
    return _case(f"noise: {family.__name__}", *_placed(rng, family, *placement(rng)))


def separate_bumps(rng):
    """A spike beside broad mass. Their supports are apart, so their constants add."""
    wide, narrow, share = of_size(rng, -1, 3), of_size(rng, -12, -1), of_size(rng, -30, -1)
    broad, spike = (
        _placed(rng, bump, 0, wide),
        _placed(rng, bump, 2 * wide + of_size(rng, 0, 6), narrow),
    )
    means = (
        (1 - value(share)) * a + value(share) * b for a, b in zip(broad[1:], spike[1:], strict=True)
    )
    return _case(
        "noise: separate bumps", f"mixture(1 - {share}: {broad[0]}, {share}: {spike[0]})", *means
    )


GENERATORS = (single, single, single, separate_bumps)
