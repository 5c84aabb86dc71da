"""Measure the judge: spoil the equations that hold, and count how many of the mutants it refutes."""

import random
import re
import sys
from collections import Counter
from dataclasses import replace

from joblib import Parallel, delayed

from helpers import judged
from verify import InputError
from verify.papers.ledger import CLAIMS

MUTATIONS = {
    "flip a sign": (r"[+-]", lambda text: {"+": "-", "-": "+"}[text]),
    "shift a number, exponent or factorial": (
        r"(?<![\w.])\d+(?![\w.])",
        lambda text: str(int(text) + 1),
    ),
    "drop a factor": (r"(?<![\w.^])[A-Za-zθωτπ]\w*(?= ?[*/^])", lambda _: "1"),
    "drop a term": (r"(?<=[+-] )(?=[\w(])", lambda _: "0*"),
}


def true_equations():
    """The claims that are meant to hold, and the corrections of the others."""
    claims = (claim.corrected() or claim for claim in CLAIMS.values())
    return [
        claim
        for claim in claims
        if claim.statement.count(" = ") == 1 and not re.search("[<>]", claim.statement)
    ]


def mutants(claim, rng):
    """One of each kind that the right side allows."""
    left, right = claim.statement.split(" = ")
    for pattern, change in MUTATIONS.values():
        if places := list(re.finditer(pattern, right)):
            place = rng.choice(places)
            yield replace(
                claim,
                statement=f"{left} = {right[: place.start()]}{change(place[0])}{right[place.end() :]}",
            )


def verdicts(claim, seed):
    found = []
    for mutant in mutants(claim, random.Random(f"{seed} {claim.id}")):
        try:
            found.append((judged(mutant).verdict, claim, mutant))
        except InputError:
            continue
    return found


if __name__ == "__main__":
    jobs = Parallel(-1, batch_size=4)(
        delayed(verdicts)(claim, sys.argv[1]) for claim in true_equations()
    )
    results = [result for job in jobs for result in job]
    for verdict, claim, mutant in results:
        if verdict != "refuted":
            print(
                verdict,
                claim.id,
                *(c.statement.split(" = ")[1] for c in (claim, mutant)),
                sep="\n    ",
            )
    print(dict(Counter(verdict for verdict, *_ in results)))
