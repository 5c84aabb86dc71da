"""Measure the judge: spoil the claims that hold, and count how many of the mutants it refutes."""

import random
import sys
from collections import Counter
from dataclasses import replace
from itertools import groupby

from joblib import Parallel, delayed

from helpers import judged
from verify import InputError
from verify.claims.models import statement_of
from verify.judge.resolution import reader
from verify.papers.ledger import CLAIMS
from verify.syntax.edits import edits, span_of


def true_claims():
    """The claims that are meant to hold, and the corrections of the others."""
    return [claim.corrected() or claim for claim in CLAIMS.values()]


def is_equation(claim):
    return statement_of(claim).chain.signs == ("=",)


def true_equations():
    return list(filter(is_equation, true_claims()))


def _one_of_each_kind(chain, rng, most):
    """Of the edits that `check` tries as repairs, those in the relation or on the right."""
    late = (edit for edit in edits(chain) if edit.start >= span_of(chain.sides[0]).stop)
    kinds = [
        list(group) for _, group in groupby(sorted(late, key=lambda e: e.kind), lambda e: e.kind)
    ]
    return [rng.choice(group) for group in rng.sample(kinds, min(most, len(kinds)))]


def mutants(claim, rng):
    statement = statement_of(claim)
    sort = "equation" if is_equation(claim) else "inequality"
    for edit in _one_of_each_kind(statement.chain, rng, 3):
        yield sort, replace(claim, statement=edit.applied(claim.statement))
    for text in rng.sample(claim.assume, min(1, len(claim.assume))):
        for edit in _one_of_each_kind(reader(text, statement.model, claim.set).chain(), rng, 1):
            assume = tuple(edit.applied(text) if other == text else other for other in claim.assume)
            yield "range", replace(claim, assume=assume, at=())


def verdicts(claim, seed):
    found = []
    for sort, mutant in mutants(claim, random.Random(f"{seed} {claim.id}")):
        try:
            found.append((sort, judged(mutant, seconds=60).verdict, mutant))
        except InputError:
            continue
    return found


if __name__ == "__main__":
    jobs = Parallel(-1, batch_size=4)(
        delayed(verdicts)(claim, sys.argv[1]) for claim in true_claims()
    )
    results = [result for job in jobs for result in job]
    for sort, verdict, mutant in results:
        if verdict != "refuted":
            print(sort, verdict, mutant.id, mutant.statement, *mutant.assume, sep=" | ")
    for key, count in sorted(Counter(result[:2] for result in results).items()):
        print(*key, count)
