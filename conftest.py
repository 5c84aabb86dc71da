"""Settings shared by the tests and the doctests."""

import gc
import os

from hypothesis import HealthCheck, settings

# The tests already run one process for each core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# As in the command: SymPy makes many objects that last, and the collector would keep going over them.
gc.set_threshold(50_000)

# Hypothesis changes its defaults when it sees CI, so every setting that matters is named here.
settings.register_profile(
    "spinverify",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("deep", settings.get_profile("spinverify"), max_examples=400)
settings.load_profile("spinverify")
