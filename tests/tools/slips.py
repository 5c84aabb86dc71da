"""Plant a slip in each step of a document that is confirmed, and count how many a review finds.

The slips are made in the text by patterns, with none of the code that finds repairs.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from joblib import Parallel, delayed

from verify.documents.macros import expanded
from verify.documents.passages import passages
from verify.documents.scopes import displays
from verify.documents.source import Folder
from verify.documents.steps import judged

SECONDS = 10
SLIPS = {
    "sign": (
        r"(?<=[\w})\]] )[-+](?= )|(?<=[\w})\]])[-+]",
        lambda sign: "+" if sign == "-" else "-",
    ),
    "lost minus": (r"(?<=[\[({])\s*-", lambda _: ""),
    "digit": (r"(?<![_\d.])(?<!_\{)[1-8](?![\d.])", lambda digit: str(int(digit) + 1)),
    "lost square": (r"\^2|\^\{2\}", lambda _: " "),
    "lost factor": (r"(?<=[{( ])2 ?(?=\\(?:pi|sigma|mu|lambda|alpha|gamma)|[a-z])", lambda _: ""),
}


def planted(text, rng):
    places = {kind: list(re.finditer(pattern, text)) for kind, (pattern, _) in SLIPS.items()}
    if not (kinds := [kind for kind in SLIPS if places[kind]]):
        return None, text
    kind = rng.choice(kinds)
    place = rng.choice(places[kind])
    return kind, text[: place.start()] + SLIPS[kind][1](place[0]) + text[place.end() :]


def outcome(link, seed):
    """What became of a slip in its right side. One that leaves the step as true as it was is not counted."""
    right = link.sides[1]
    kind, spoiled = planted(right, random.Random(f"{seed} {link.sign.line} {right}"))
    if not kind or (before := judged(link, SECONDS)).status != "confirmed":
        return None
    step = judged(link.with_side(1, spoiled), SECONDS)
    if step.reason == before.reason:
        return None
    is_restored = squeezed(step.repairs[1] or "") == squeezed(right)
    found = "repaired" if is_restored else step.status
    group = "given earlier lines" if "given line" in before.reason else "by itself"
    return group, found, f"{link.sign.line} {kind}: {step.left} = {spoiled}: {step.reason}"


def squeezed(text):
    return re.sub(r"\s|\\[,;]|[{}]|\\cdot", "", text)


if __name__ == "__main__":
    path, share, seed = Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
    folder, rng, totals = Folder(path), random.Random(seed), Counter()
    found = displays(passages(expanded(folder), folder.notes))
    links = [link for display in found for link in display.links(0) if rng.random() < share]
    run = Parallel(-1, return_as="generator")
    for group, status, detail in filter(None, run(delayed(outcome)(k, seed) for k in links)):
        totals[group, status] += 1
        if status in ("confirmed", "unchecked"):
            print(status, detail, flush=True)
    print(*(f"{group}, {status}: {n}" for (group, status), n in sorted(totals.items())), sep="\n")
