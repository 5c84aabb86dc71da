"""Time and peak memory at the usual size of a job and at ten times it, each in a fresh process."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import verify

TYPED = "exp(-2(x - 1)^2) + exp(-3(x + 1)^2)"


def spin_file(rows, folder):
    path = Path(folder, f"{rows}.csv")
    with path.open("w") as file:
        for block in range(rows // 100):
            np.savetxt(file, np.random.default_rng(block).choice([-1, 1], (100, 200)), "%d", ",")
    return path


JOBS = {
    "digits of V(τ), normal field": (
        100,
        lambda d: verify.field_constants("normal", digits=d).V_tau,
    ),
    "digits of G, typed density": (100, lambda d: verify.noise_constants(TYPED, digits=d).G),
    "samples of 10,000 spins": (1000, lambda m: verify.sample_spins("normal", 1, 10**4, m, rng=0)),
    "spins in each of 100 samples": (
        10**5,
        lambda n: verify.sample_spins("normal", 1, n, 100, rng=0),
    ),
    "rows of a table": (
        200,
        lambda k: verify.field_table("normal(0, s/1000)", vary={"s": range(1000, 1000 + k)}),
    ),
    "rows of 200 spins in a file": (10_000, verify.read_spins),
}


def measure(name, size):
    """After a small run, so that imports and derivations are not counted."""
    work = JOBS[name][1]
    with tempfile.TemporaryDirectory() as folder:
        small, full = (spin_file(k, folder) for k in (100, size)) if "file" in name else (5, size)
        work(small)
        before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
        work(full)
        seconds = time.perf_counter() - start
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


if __name__ == "__main__" and sys.argv[1:]:
    print(*measure(sys.argv[1], int(sys.argv[2])))
elif __name__ == "__main__":
    print(
        "| Size | Usual | Seconds | At ten times | Extra MB | At ten times |\n|---|---|---|---|---|---|"
    )
    for name, (usual, _) in JOBS.items():
        runs = (
            subprocess.check_output([sys.executable, __file__, name, str(k * usual)])
            for k in (1, 10)
        )
        seconds, memory = zip(*(map(float, run.split()) for run in runs), strict=True)
        print(
            f"| {name} | {usual:,} | {seconds[0]:.2g} | {seconds[1]:.3g}",
            f"| {memory[0]:.0f} | {memory[1]:.0f} |",
            flush=True,
        )
