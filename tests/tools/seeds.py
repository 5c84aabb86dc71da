"""Measure the judge: no true claim may be refuted, whatever the seed."""

import json
import sys
from collections import Counter
from pathlib import Path

from joblib import Parallel, delayed

from helpers import judged
from verify.papers.ledger import CLAIMS

PINNED = Path(__file__).parents[1] / "claims" / "verdicts.json"


def verdicts(claim, seeds):
    return [judged(claim, seed=seed).verdict for seed in range(1, seeds + 1)]


if __name__ == "__main__":
    pinned, total = json.loads(PINNED.read_text(encoding="utf-8")), Counter()
    claims = [claim for claim in CLAIMS.values() if pinned[claim.id] == "holds"]
    run = Parallel(-1, batch_size=2, return_as="generator")
    results = run(delayed(verdicts)(claim, int(sys.argv[1])) for claim in claims)
    for claim, found in zip(claims, results, strict=True):
        total.update(found)
        if set(found) - {"proved", "supported"}:
            print(claim.id, found, flush=True)
    print(dict(total))
    sys.exit("refuted" in total)
