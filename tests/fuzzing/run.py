"""Feed the readers random text. An answer or a clear refusal passes; a traceback or a hang does not."""

import random
import resource
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from joblib import Parallel, delayed

import verify
from fuzzing import latex, texts
from helpers import TimeIsUp, time_limit
from verify.documents.steps import FAULT
from verify.report import reviews

SECONDS = 30
MEMORY = 3 * 2**30


def _check_file(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "claims.toml").write_text(text, encoding="utf-8")
        verify.check_file(Path(folder, "claims.toml"))


def _check_with_definitions(text):
    claim, *definitions = text.split("; ")
    verify.check(claim, let=definitions, time=5)


def _review(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "paper.tex").write_text(text, encoding="utf-8")
        found = verify.review(Path(folder, "paper.tex"), time=1)
    reviews.page(found)
    for step in found.steps:
        assert not step.reason.startswith(FAULT), step.reason


# Pairs of a generator and a reader. A pair is repeated to get a larger share of the texts.
TARGETS = (
    *[(lambda rng: texts.formula(rng, ["x", "a"], 4), verify.parse)] * 4,
    *[(texts.law, verify.as_law)] * 2,
    (texts.statement, verify.check),
    (texts.claims_file, _check_file),
    *[(latex.claim, _check_with_definitions)] * 2,
    (latex.document, _review),
    *[(texts.papers_words, _check_with_definitions)] * 2,
)


def outcome(seed, index):
    """Answered, refused or failed; and the text, with the failure."""
    rng = random.Random(f"{seed} {index}")
    generate, read = TARGETS[index % len(TARGETS)]
    text = texts.with_slips(rng, generate(rng))
    try:
        with time_limit(SECONDS):
            read(text)
    except (verify.InputError, verify.Undecided):
        return "refused", text
    except (Exception, TimeIsUp) as failure:
        frames = [
            frame
            for frame in traceback.extract_tb(failure.__traceback__)
            if "verify" in frame.filename
        ]
        where = " < ".join(f"{frame.name}:{frame.lineno}" for frame in frames[:-6:-1])
        return "failed", f"{index} {read.__name__}({text!r}): {failure!r:.200} in {where}"
    return "answered", text


def _capped(seed, index):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    return outcome(seed, index)


if __name__ == "__main__":
    count, seed = map(int, sys.argv[1:])
    totals = Counter()
    run = Parallel(-1, batch_size=8, return_as="generator_unordered")
    for verdict, detail in run(delayed(_capped)(seed, index) for index in range(count)):
        totals[verdict] += 1
        if verdict == "failed":
            print(detail, flush=True)
    print(dict(totals))
    sys.exit(totals["failed"] > 0)
