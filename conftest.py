"""Settings shared by the tests and the doctests."""

from hypothesis import HealthCheck, settings

# Hypothesis changes its defaults when it sees CI, so every setting that matters is named here.
settings.register_profile(
    "spinverify",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("spinverify")
