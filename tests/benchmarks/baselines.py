"""What a careful user would write without spinverify."""

import subprocess

import mpmath
import numpy as np
import sympy as sp
from scipy.special import logsumexp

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


def normal_field(sd, digits):
    """θc, the curvature and V(τ), for τ = 2."""
    p, t = sp.exp(-(x**2) / (2 * sp.Rational(sd) ** 2)), sp.tanh(x)
    end = float(sd) * (4.7 * digits) ** 0.5
    slope, third = _means(p, [t.diff(x) * p, t.diff(x, 3) * p], [-end, -4, 0, 4, end], digits)
    theta = 1 / slope
    curvature = -(theta**2) * third
    return [theta, curvature, 36 * (1 - slope) / (theta**2 * curvature**2)]


def estimated_log_ratio(matrix, snr, rng, draws=100_000):
    """cll (15) and (16) for sech noise, in chunks that fit the cache. With its standard error."""
    n = len(matrix)
    rows, columns = np.triu_indices(n)
    scaled = np.pi / 2 * np.sqrt(n) * matrix[rows, columns]
    logs = []
    for _ in range(draws // 200):
        signs = 2.0 * rng.integers(2, size=(200, n)) - 1
        shifted = scaled - np.pi / 2 * np.sqrt(snr / n) * signs[:, rows] * signs[:, columns]
        logs.append(np.log((np.cosh(scaled) / np.cosh(shifted)).prod(axis=1)))
    log_mean = logsumexp(logs) - np.log(draws)
    return log_mean, np.exp(np.array(logs) - log_mean).std() / np.sqrt(draws)


def free_spins(sd, shape, rng):
    return rng.uniform(-1, 1, shape) < np.tanh(rng.normal(0, sd, shape))
