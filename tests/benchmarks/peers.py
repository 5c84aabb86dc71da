"""Time spinverify beside its baselines, on fresh parameters, and check that they agree."""

import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import mpmath
import numpy as np
from threadpoolctl import threadpool_limits

import verify
from benchmarks import baselines

REPEATS = 7
# A target is the largest acceptable ratio of our time to the baseline's.
INFORMATION_TARGETS = {"SymPy and mpmath": 1 / 8, "PARI/GP": 1, "acb.integral": 1 / 2}


@dataclass
class Timed:
    seconds: float
    value: object


def timed(work, *arguments):
    start = time.perf_counter()
    value = work(*arguments)
    return Timed(time.perf_counter() - start, value)


def assert_same(ours, theirs, digits):
    for a, b in zip(ours, theirs, strict=True):
        assert abs(a / b - 1) < mpmath.mpf(10) ** (2 - digits), (a, b)


def information(k, *, is_even, baseline):
    # A new mean for each run and baseline, so that no cache serves an answer.
    a = Fraction(100 + k + 10 * list(INFORMATION_TARGETS).index(baseline), 100)
    normals = [(1, a, 2), (1, -a, 2)] if is_even else [(3, a, 2), (7, -1, 3)]
    text = " + ".join(f"{weight}*exp(-{rate}*(x - ({mean}))^2)" for weight, mean, rate in normals)

    def ours():
        constants = verify.noise_constants(text, digits=100)
        return constants.F.value, constants.G.value

    mine = timed(ours)
    breakpoints = [-13, 0, 13] if is_even else [-11, 0, 1, 13]
    if baseline == "PARI/GP":
        theirs = Timed(*baselines.information_in_pari(normals, breakpoints, 100))
    elif baseline == "acb.integral":
        theirs = timed(baselines.information_in_arb, normals, breakpoints, 100)
    else:
        breakpoints = [-13, -1, 0, 1, 13] if is_even else [-11, -2, 0, 2, 13]
        theirs = timed(baselines.information, text, breakpoints, 100)
    assert_same(mine.value, theirs.value, 100)
    return mine, theirs


def normal_field(k, digits):
    sd = f"1.{k:02}{digits}"

    def ours():
        constants = verify.field_constants(f"normal(0, {sd})", digits=digits)
        return constants.theta_c.value, constants.curvature.value, constants.V_tau.value

    mine, theirs = timed(ours), timed(baselines.normal_field, sd, digits)
    assert_same(mine.value, theirs.value, digits)
    return mine, theirs


def laplace(k):
    """A double well. With c = cosh(bx) the integral is a binomial sum, and its limit is known."""

    def ours(b, n):
        return verify.laplace_integral(f"x^2/2 - log(cosh({b}x))", n, digits=30).log_value.value

    large, small = timed(ours, f"1.3{k}1", 10**20), timed(ours, f"1.3{k}2", 100)
    b = mpmath.mpf(f"1.3{k}2")
    terms = (
        mpmath.binomial(100, j) * mpmath.exp((b * (100 - 2 * j)) ** 2 / 200) for j in range(101)
    )
    assert_same([small.value], [mpmath.log(sum(terms) / 2**100 * mpmath.sqrt(mpmath.pi / 50))], 30)
    b, n = mpmath.mpf(f"1.3{k}1"), mpmath.mpf(10) ** 20
    well = mpmath.findroot(lambda x: x - b * mpmath.tanh(b * x), 1)
    width = mpmath.sqrt(2 * mpmath.pi / (n * (1 - (b * mpmath.sech(b * well)) ** 2)))
    assert_same(
        [large.value],
        [mpmath.log(2 * width) - n * (well**2 / 2 - mpmath.log(mpmath.cosh(b * well)))],
        30,
    )
    return large, small


def likelihood(k):
    """Beside one product of as many multiply-adds as the exact sum over spikes needs."""
    snr, rng = 0.1 + k / 1000, np.random.default_rng(k)
    matrix = verify.sample_spiked("sech", snr, 32, rng=rng).matrix
    mine = timed(verify.log_likelihood_ratio, matrix, "sech", snr)
    return mine, timed(np.matmul, rng.random((2048, 1024)), rng.random((1024, 1024)))


def spins(k):
    """Free spins have another law, so only the variance of a single spin can agree."""
    sd, shape = 1 + k / 100, (200, 10**4)
    mine = timed(
        partial(verify.sample_spins, f"normal(0, {sd})", "critical", shape[1], shape[0], rng=k)
    )
    theirs = timed(baselines.free_spins, sd, shape, np.random.default_rng(k))
    assert mine.value.shape == theirs.value.shape
    assert abs(mine.value.var() - 4 * theirs.value.var()) < 0.01
    return mine, theirs


def command(_, *arguments, expected):
    run = partial(subprocess.run, check=True, capture_output=True, text=True)
    mine = timed(run, [Path(sys.executable).with_name("spinverify"), *arguments])
    assert expected in mine.value.stdout
    return mine, timed(run, [sys.executable, "-c", "import sympy"])


ROWS = [
    *(
        (
            f"F, G: {shape} bimodal",
            baseline,
            target,
            partial(information, is_even=shape == "even", baseline=baseline),
        )
        for shape in ("even", "lopsided")
        for baseline, target in INFORMATION_TARGETS.items()
    ),
    ("normal field, 100 digits", "SymPy and mpmath", 1 / 10, partial(normal_field, digits=100)),
    ("normal field, 300 digits", "SymPy and mpmath", 1 / 10, partial(normal_field, digits=300)),
    ("laplace, n = 1e20", "n = 1e2", 3, laplace),
    ("exact log L, N = 32", "matrix product", 2.5, likelihood),
    ("sample_spins", "free spins", 5, spins),
    ("--help", "import sympy", 1, lambda k: command(k, "--help", expected="audit")),
    (
        "field two_point(1/2)",
        "import sympy",
        3,
        lambda k: command(k, "field", "two_point(1/2)", expected="5.6938667"),
    ),
]


def main(only=""):
    print(
        "| Work | Baseline | Ours, ms | Baseline, ms | Ours / baseline | Target |\n|---|---|---|---|---|---|"
    )
    for work, baseline, target, measure in ROWS:
        if only not in work or (baseline == "PARI/GP" and not shutil.which("gp")):
            continue
        # The first run fills both sides' tables of nodes, and is not counted.
        _, *runs = (measure(k) for k in range(REPEATS + 1))
        ours, theirs = (
            1000 * statistics.median(t.seconds for t in side) for side in zip(*runs, strict=True)
        )
        verdict = "met" if ours / theirs <= target else "MISSED"
        print(
            f"| {work} | {baseline} | {ours:.0f} | {theirs:.0f}",
            f"| {ours / theirs:.3g} | {target:.3g}, {verdict} |",
            flush=True,
        )


if __name__ == "__main__":
    with mpmath.workdps(320), threadpool_limits(1):
        main(*sys.argv[1:])
