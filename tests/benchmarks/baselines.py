"""What a careful user would write without spinverify."""

import subprocess

import mpmath
import numpy as np
import sympy as sp
from flint import acb, arb, ctx

x = sp.Symbol("x", real=True)


def _means(density, integrands, breakpoints, digits):
    """Gauss–Legendre on a truncated range was the fastest way found to reach these digits."""
    with mpmath.workdps(digits + 3):
        mass, *areas = (
            mpmath.quad(sp.lambdify(x, f, "mpmath", cse=True), breakpoints, method="gauss-legendre")
            for f in (density, *integrands)
        )
        return [area / mass for area in areas]


def information(text, breakpoints, digits):
    p = sp.sympify(text, {"x": x}, rational=True)
    return _means(p, [p.diff(x) ** 2 / p, p.diff(x, 2) ** 2 / p], breakpoints, digits)


def information_in_pari(normals, breakpoints, digits, repeats=10):
    """The seconds for one evaluation, and F and G, for a list of (weight, mean, rate).

    The derivatives are written out, one pass serves all three integrals, and the table of nodes is
    made before the clock starts.
    """
    terms = [
        f"u = x - ({m}); e = {w}*exp(-{r}*u^2); p += e; d += -2*{r}*u*e; s += (4*{r}^2*u^2 - 2*{r})*e"
        for w, m, r in normals
    ]
    script = f"""
        default(realprecision, {digits + 5});
        f(x) = my(u, e, p = 0, d = 0, s = 0); {"; ".join(terms)}; [p, d^2/p, s^2/p];
        P = {breakpoints}; T = intnuminit(0, 1, 1); start = getabstime();
        for(k = 1, {repeats}, r = sum(i = 1, #P - 1, intnum(x = P[i], P[i + 1], f(x), T)));
        print(getabstime() - start); print(r[2]/r[1]); print(r[3]/r[1]);
    """
    ran = subprocess.run(
        ["gp", "-q", "-f"], input=script, text=True, capture_output=True, check=True
    )
    milliseconds, *values = ran.stdout.split()
    return int(milliseconds) / 1000 / repeats, list(map(mpmath.mpf, values))


def information_in_arb(normals, breakpoints, digits):
    """F and G by Arb's rigorous integrator, with the derivatives written out and the tails left off."""

    def integrand(order, z):
        p = derivative = 0
        for weight, mean, rate in exact:
            u = z - mean
            term = weight * (-rate * u * u).exp()
            p += term
            if order:
                derivative += term * (
                    -2 * rate * u if order == 1 else (2 * rate * u) ** 2 - 2 * rate
                )
        return derivative * derivative / p if order else p

    with ctx.workdps(digits + 3):
        exact = [(w, arb(m.numerator) / m.denominator, r) for w, m, r in normals]
        mass, *areas = (
            acb.integral(
                lambda z, _, k=order: integrand(k, z), breakpoints[0], breakpoints[-1]
            ).real
            for order in range(3)
        )
        return [mpmath.mpf((area / mass).mid().str(digits + 3, radius=False)) for area in areas]


def normal_field(sd, digits):
    """θc, the curvature and V(τ), for τ = 2."""
    p, t = sp.exp(-(x**2) / (2 * sp.Rational(sd) ** 2)), sp.tanh(x)
    # The density is below 10^−digits beyond this, since 4.7 > 2 log 10.
    end = float(sd) * (4.7 * digits) ** 0.5
    slope, third = _means(p, [t.diff(x) * p, t.diff(x, 3) * p], [-end, -4, 0, 4, end], digits)
    theta = 1 / slope
    curvature = -(theta**2) * third
    return [theta, curvature, 36 * (1 - slope) / (theta**2 * curvature**2)]


def free_spins(sd, shape, rng):
    return rng.uniform(-1, 1, shape) < np.tanh(rng.normal(0, sd, shape))
