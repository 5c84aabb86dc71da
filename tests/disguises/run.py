"""Try to get a wrong digit: laws and integrals with known answers, in disguise."""

import random
import sys
from collections import Counter
from decimal import Decimal

import mpmath
from joblib import Parallel, delayed

from disguises import fields, integrals, noises
from helpers import TimeIsUp, time_limit
from verify import InputError, Undecided

GENERATORS = (*noises.GENERATORS, *fields.GENERATORS, *integrals.GENERATORS)
SECONDS = 60


def is_correctly_rounded(text, expected, digits):
    if mpmath.isinf(expected) or "inf" in text:
        return mpmath.mpf(text) == expected
    mantissa, _, exponent = text.partition("e")
    shown = Decimal(mantissa).as_tuple()
    unit = mpmath.mpf(10) ** (shown.exponent + int(exponent or 0))
    return len(shown.digits) == digits and abs(mpmath.mpf(text) - expected) <= unit * (0.5 + 1e-12)


def outcome(seed, index):
    """The kind of case; certified, converged, refused or wrong; and how to see it again."""
    rng = random.Random(f"{seed} {index}")
    with mpmath.workdps(200):
        case, digits = GENERATORS[index % len(GENERATORS)](rng), rng.choice((6, 15, 15, 30, 50))
        asked = f"{index}: {case.ask.args} {case.ask.keywords} to {digits} digits"
        try:
            with time_limit(SECONDS):
                results = case.ask(digits=digits)
                found = {key: getattr(results, key) for key in case.expected}
        except (InputError, Undecided, TimeIsUp) as refusal:
            return case.kind, "refused", f"{asked}: {refusal!r}"
        except Exception as crash:
            return case.kind, "wrong", f"{asked}: {crash!r}"
        for key, expected in case.expected.items():
            if found[key] is None or not is_correctly_rounded(found[key].text, expected, digits):
                return (
                    case.kind,
                    "wrong",
                    f"{asked}: {key} is {mpmath.nstr(expected, digits + 3)}, not {found[key]}",
                )
    is_proved = all(value.evidence in ("exact", "certified") for value in found.values())
    return case.kind, "certified" if is_proved else "converged", asked


if __name__ == "__main__":
    count, seed = map(int, sys.argv[1:])
    totals = Counter()
    run = Parallel(-1, batch_size=1, return_as="generator_unordered")
    for kind, verdict, detail in run(delayed(outcome)(seed, index) for index in range(count)):
        totals[verdict] += 1
        if verdict != "certified":
            print(verdict.upper(), kind, detail, flush=True)
    print(dict(totals))
    # A run fails on any wrong digit, on over 0.5% refused, or on under 90% certified.
    sys.exit(
        totals["wrong"] > 0 or totals["refused"] > count / 200 or totals["certified"] < 0.9 * count
    )
