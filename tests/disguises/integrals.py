"""Laplace integrals in closed form. A family gives a phase and an amplitude in z, the range and the log."""

from functools import partial

from mpmath import atan, besseli, besselk, erfc, exp, log, loggamma, pi, sqrt

import verify
from disguises.parts import (
    HALF_LINE,
    LINE,
    Case,
    between,
    of_size,
    placed_ends,
    placement,
    signed,
    spelled,
    standardised,
    value,
)


def power(rng, z, n):
    """A well that is flat, kinked or cusped, under an amplitude that may be singular there."""
    a, b = rng.choice((2, 1, 6, between(rng, 0.3, 8))), rng.choice((0, between(rng, -0.98, 3)))
    s, size = (value(b) + 1) / value(a), spelled(rng, "abs", z)
    return f"{size}^{a}", f"{size}^({b})", LINE, log(2 / value(a)) + loggamma(s) - s * log(n)


def stirling(rng, z, n):
    b = between(rng, -1.9, 3)
    s = n + value(b) + 1
    return f"{z} - log({z})", f"{z}^({b})", HALF_LINE, loggamma(s) - s * log(n)


def euler_beta(rng, z, n):
    a, b, c = of_size(rng, -6, 1), of_size(rng, -6, 1), between(rng, -0.98, 0)
    p, q = n * value(a) + value(c) + 1, n * value(b) + 1
    return (
        f"-{a}*log({z}) - {b}*log(1 - {z})",
        f"{z}^({c})",
        (0, 1),
        loggamma(p) + loggamma(q) - loggamma(p + q),
    )


def slow_tail(rng, z, n):
    typed = rng.choice((between(rng, 0.51, 0.7), between(rng, 0.7, 50)))
    b = value(typed)
    return f"{typed}/n*log(1 + {z}^2)", "1", LINE, log(pi) / 2 + loggamma(b - 0.5) - loggamma(b)


def log_cosh(rng, z, n):
    phase = rng.choice((f"log(cosh({z}))", f"-log({spelled(rng, 'sech', z)})"))
    return phase, "1", LINE, log(pi) / 2 + loggamma(n / 2) - loggamma((n + 1) / 2)


def bessel(rng, z, n):
    return rng.choice(
        (
            lambda: (f"cosh({z})", "1", LINE, log(2 * besselk(0, n))),
            lambda: (f"{z} + 1/{z}", "1", HALF_LINE, log(2 * besselk(1, 2 * n))),
            lambda: (f"cos({z})", "1", ("-pi", "3pi"), log(4 * pi * besseli(0, n))),
        )
    )()


def double_well(rng, z, n):
    phase = rng.choice((f"({z}^2 - 1)^2", f"{z}^4 - 2*{z}^2 + 1", f"({z} - 1)^2*({z} + 1)^2"))
    return phase, "1", LINE, log(pi / 2 * (besseli(0.25, n / 2) + besseli(-0.25, n / 2))) - n / 2


def cut_off(rng, z, n):
    end = signed(rng, between(rng, 0.01, 3))
    return f"{z}^2", "1", (end, None), log(sqrt(pi / n) / 2 * erfc(value(end) * sqrt(n)))


def hidden_feature(rng, z, n):
    """Broad mass, with a feature of little width and any share of the mass."""
    width, share, place = of_size(rng, -16, -2), of_size(rng, -25, 3), between(rng, 0, 3)
    w, s, c, v = value(width), value(share), value(place), f"(({z} - {place})/{width})"
    if (kind := rng.randrange(5)) == 0:
        peak = sqrt(2 * pi / (1 + w * w)) * exp(-c * c / (2 + 2 * w * w))
        return (
            f"{z}^2/(2n)",
            f"1 + {share}/{width}*{spelled(rng, 'gauss', v)}",
            LINE,
            log(sqrt(2 * pi) + s * peak),
        )
    if kind == 1:
        return f"{z}/n", f"1 + {share}/{width}*exp(-{z}/{width})", HALF_LINE, log(1 + s / (1 + w))
    feature, area = (
        (spelled(rng, "lorentz", v), atan((4 - c) / w) + atan((1 + c) / w)),
        (f"exp(-{spelled(rng, 'abs', v)})", 2 - exp((c - 4) / w) - exp(-(1 + c) / w)),
        (spelled(rng, "sech", v), 2 * atan(exp((4 - c) / w)) - 2 * atan(exp(-(1 + c) / w))),
    )[kind - 2]
    return "0", f"1 + {share}/{width}*{feature}", (-1, 4), log(5 + s * area)


def logarithmic_end(rng, z, n):
    a, k = between(rng, 0.02, 2), rng.choice((1, 2, between(rng, -0.9, 3)))
    rate = n * value(a)
    return (
        f"-{a}*log({z})",
        f"(-log({z}))^({k})/{z}",
        (0, 1),
        loggamma(value(k) + 1) - (value(k) + 1) * log(rate),
    )


def oscillating(rng, z, n):
    k = between(rng, 0, 15)
    return f"{z}^2/2", f"cos({k}*sqrt(n)*{z})", LINE, log(2 * pi / n) / 2 - value(k) ** 2 / 2


FAMILIES = (
    *(power, power, stirling, euler_beta, slow_tail, log_cosh, bessel, double_well, cut_off),
    *(hidden_feature, hidden_feature, hidden_feature, logarithmic_end, oscillating),
)


def laplace(rng):
    family, (shift, scale) = rng.choice(FAMILIES), placement(rng)
    n = rng.choice((1, rng.randint(2, 1000), of_size(rng, 3, 30)))
    phase, amplitude, ends, logarithm = family(rng, standardised(rng, shift, scale), value(n))
    # A lift of the phase, of the order 1/n so that it does not drown the digits of the rest.
    lift = signed(rng, between(rng, 0.1, 9))
    ask = partial(
        verify.laplace_integral,
        f"{phase} + ({lift})/n",
        str(n),
        amplitude=amplitude,
        over=placed_ends(ends, shift, scale),
    )
    return Case(
        f"laplace: {family.__name__}",
        ask,
        {"log_value": logarithm + log(value(scale)) - value(lift)},
    )


GENERATORS = (laplace,) * 6
