"""Fields for which T(y) = E tanh(y + h) is known. Each family gives a law and T's derivatives at 0."""

from functools import partial

from mpmath import beta, cosh, diff, findroot, log, mpc, pi, psi, tanh

import verify
from disguises.parts import Case, between, of_size, placement, signed, spelled, standardised, value


def _cauchy_response(centre, width, order=0):
    """By the residues at the poles of tanh."""
    return lambda y: (
        (2 / pi * (1j / pi) ** order * psi(order, 0.5 + mpc(width, y + centre) / pi)).imag
    )


def _uniform_response(low, high):
    return lambda y: (log(cosh(y + high)) - log(cosh(y + low))) / (high - low)


def _from_moments(second, fourth):
    """T′ and T‴, from E t² and E t⁴."""
    return 1 - second, -2 + 8 * second - 6 * fourth


def cauchy(rng, shift, scale):
    typed = spelled(rng, "lorentz", standardised(rng, shift, scale))
    slopes = (_cauchy_response(value(shift), value(scale), order)(0) for order in (1, 3))
    return rng.choice((f"cauchy({shift}, {scale})", typed)), *slopes


def uniform(rng, shift, scale):
    ends = f"{shift} - {scale}, {shift} + {scale}"
    low, high = value(shift) - value(scale), value(shift) + value(scale)

    def tanh_second_derivative(h):
        return -2 * tanh(h) / cosh(h) ** 2

    # tanh b − tanh a, without the cancellation.
    rise = (cosh(high - low) * tanh(high - low)) / (cosh(high) * cosh(low))
    text = rng.choice(
        (
            f"uniform({ends})",
            f"7 on [{ends}]",
            f"sin(x)^2 + cos(x)^2 on [{ends}]" if scale < 2 else f"1 on [{ends}]",
        )
    )
    return (
        text,
        rise / (high - low),
        (tanh_second_derivative(high) - tanh_second_derivative(low)) / (high - low),
    )


def sech_power(rng, *_):
    typed = rng.choice((of_size(rng, -3, 3.5), 2))
    k = value(typed)
    text = f"{spelled(rng, 'sech', 'h')}^{typed}"
    return text, *_from_moments(*(beta(p + 0.5, k / 2) / beta(0.5, k / 2) for p in (1, 2)))


def singular(rng, *_):
    """|tanh h| has the density a·t^(a − 1): a pole, a cusp or a kink at 0."""
    typed = rng.choice((between(rng, 0.02, 1), between(rng, 1, 4), 2))
    a = value(typed)
    text = f"{spelled(rng, 'abs', 'tanh(h)')}^({typed} - 1)*{spelled(rng, 'sech', 'h')}^2"
    return text, *_from_moments(a / (a + 2), a / (a + 4))


def atom(rng, shift, _):
    t = tanh(value(shift))
    return f"constant({shift})", *(c / cosh(value(shift)) ** 2 for c in (1, 6 * t * t - 2))


def mixture(rng):
    """Up to three parts on any scales. If they are mirrored, the curvature is known too."""
    is_even, parts = rng.random() < 0.5, []
    for _ in range(rng.choice((1, 2, 2, 3))):
        family, (shift, scale) = (
            rng.choice((cauchy, cauchy, uniform, sech_power, singular, atom)),
            placement(rng),
        )
        # Far from 0, sech² is too small for its exponent to be written.
        shift = shift if abs(shift) < 10**4 or family is cauchy else signed(rng, between(rng, 0, 9))
        state, share = rng.getstate(), of_size(rng, -rng.choice((1, 20)), 0)
        for side in (1, -1) if is_even and shift else (1,):
            rng.setstate(state)
            parts.append((share, *family(rng, side * shift, scale)))
    total = " + ".join(str(share) for share, *_ in parts)
    text = f"mixture({', '.join(f'{share}/({total}): {law}' for share, law, *_ in parts)})"
    slope, third = (
        sum(value(p[0]) * p[k] for p in parts) / sum(value(p[0]) for p in parts) for k in (2, 3)
    )
    # With no third derivative the point is tricritical, and the curvature is another.
    is_even = is_even and abs(third / slope) > 1e-150
    expected = {"theta_c": 1 / slope} | ({"curvature": -third / slope**2} if is_even else {})
    return Case(
        "field: mixture",
        partial(verify.field_constants, text if parts[1:] else parts[0][1]),
        expected,
    )


def spike_in_one_formula(rng):
    """Two Cauchy densities, added up by hand."""
    (shift, _), narrow, share = placement(rng), of_size(rng, -14, -2), of_size(rng, -12, 0)
    spike = spelled(rng, "lorentz", standardised(rng, shift, narrow))
    text = f"{spelled(rng, 'lorentz', 'x')} + {share}/{narrow}*{spike}"
    slope = _cauchy_response(0, 1, 1)(0) + value(share) * _cauchy_response(
        value(shift), value(narrow), 1
    )(0)
    return Case(
        "field: spike",
        partial(verify.field_constants, text),
        {"theta_c": (1 + value(share)) / slope},
    )


def ordered(rng):
    """Above θc, where m solves m = T(θm), and V follows from T′."""
    width, family = of_size(rng, -3, 2), rng.choice((cauchy, uniform))
    response = (
        _cauchy_response(0, value(width))
        if family is cauchy
        else _uniform_response(-value(width), value(width))
    )
    text, slope, _ = family(rng, 0, width)
    theta = f"{float(rng.uniform(1.05, 3) / slope):.4g}"
    m = findroot(
        lambda m: response(value(theta) * m) / m - 1,
        (value("1e-3"), 1),
        solver="illinois",
        maxsteps=500,
    )
    slope = diff(response, value(theta) * m)
    variance = (1 - m * m - value(theta) * slope**2) / (1 - value(theta) * slope) ** 2
    return Case(
        "field: ordered",
        partial(verify.field_constants, text, theta),
        {"magnetisation": m, "V": variance},
    )


GENERATORS = (mixture, mixture, spike_in_one_formula, ordered)
