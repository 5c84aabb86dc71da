"""The long run: judge generated claims, and list every verdict that breaks a property."""

import sys
from collections import Counter

from hypothesis import HealthCheck, Phase, given, seed, settings

from soundness import properties
from soundness.claims import claims


def run(count, first_seed):
    tally = Counter()

    @seed(first_seed)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(claims())
    def examine(claim):
        step = properties.judged
        try:
            judgement = step(claim)
            tally[judgement.verdict] += 1
            for step in properties.PROPERTIES:
                step(claim, judgement)
        except Exception as fault:
            tally["faults"] += 1
            print(f"{step.__name__}: {claim}\n    {fault!r}", flush=True)

    examine()
    return tally


if __name__ == "__main__":
    tally = run(*map(int, sys.argv[1:]))
    print(dict(tally))
    sys.exit(tally["faults"] > 0)
