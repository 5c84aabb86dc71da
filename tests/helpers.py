"""Comparisons, judging with generous time limits, and markers that many tests share."""

import os
import signal
from contextlib import contextmanager

import mpmath
import pytest
from hypothesis import seed, settings

import verify
from verify.claims.models import statement_of
from verify.judge.judge import Options, judge

SEED = int(os.environ.get("SPINVERIFY_SEED", 0))
"""For the property tests: it seeds both Hypothesis and the samplers."""


def agrees(found, expected, digits):
    """Whether a Quantity or a number equals the expected one to this many significant digits."""
    value, expected = getattr(found, "value", found), mpmath.mpmathify(expected)
    if mpmath.isinf(expected):
        return value == expected
    return abs(value - expected) <= abs(expected) * mpmath.mpf(10) ** (1 - digits)


def judged(claim, **options):
    """With time enough that a busy machine gives the same verdict."""
    return judge(statement_of(claim), Options(**{"seconds": 600, "family_seconds": 1} | options))


def check(statement, **options):
    """`verify.check`, with time enough that a busy machine gives the same verdict."""
    return verify.check(statement, **options, time=120)


def atoms_text(weights, sign=1):
    """The text of the law with these unnormalised weights by value, reflected if the sign is −1."""
    total = sum(weights.values())
    return f"atoms({', '.join(f'{sign * at}: {w}/{total}' for at, w in weights.items())})"


def slow(*values):
    """A further case of a test, which is left to make test-deep."""
    return pytest.param(*values, marks=pytest.mark.slow)


def seeded(test):
    """For a property whose examples each run a simulation, and so are fewer."""
    return seed(SEED)(settings(max_examples=settings().max_examples // 3)(test))


class TimeIsUp(BaseException):
    """Not an Exception, so that nothing under test can swallow it."""


@contextmanager
def time_limit(seconds):
    """Against hangs. It counts processor time, so a busy machine does not trip it."""

    def stop(*_):
        raise TimeIsUp

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
