"""Review a document: each link of each chain in its displays is a step for the judge."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from verify.documents.macros import expanded
from verify.documents.passages import passages
from verify.documents.scopes import Display, Link, displays
from verify.documents.source import Folder
from verify.documents.steps import Step, judged
from verify.judge.judge import Options
from verify.runs.workers import Jobs, as_workers
from verify.syntax.printer import SIGNS

DEFAULT_SECONDS = 10
_BATCH = 12
"""How many steps a worker gets at a time."""


@dataclass(frozen=True)
class Review:
    """It is true if a step is confirmed and none is suspect."""

    path: str
    steps: tuple[Step, ...]
    notes: tuple[str, ...]
    """What could not be read."""
    displays: Sequence[tuple[Display, Sequence[Step]]] = field(repr=False, compare=False)

    @property
    def suspects(self) -> list[Step]:
        return [step for step in self.steps if step.status == "suspect"]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in ("confirmed", "suspect", "unchecked")}

    def __bool__(self) -> bool:
        return bool(self.counts["confirmed"]) and not self.suspects

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"{len(self.steps)} steps in {len(self.displays)} displays: {counts}"


def _judged(links: Sequence[Link], seconds: float) -> list[Step]:
    return [judged(link, seconds) for link in links]


def _with_repairs(links: Sequence[Link], steps: Sequence[Step]) -> Iterator[Step]:
    """The steps, each with its `repair` chosen from the repairs of its two sides.

    In a = b = c a slip in b makes both steps suspect, so the repair of b is preferred for both.
    """
    spoiled = {
        (link.chain, link.index): step
        for link, step in zip(links, steps, strict=True)
        if step.status == "suspect"
    }
    for link, step in zip(links, steps, strict=True):
        before, after = (spoiled.get((link.chain, link.index + k)) for k in (-1, 1))
        left, right = step.repairs
        if before and left:
            right = None
        elif after and step.status == "suspect":
            right = right or after.repairs[0]
        sides = (step.left, right) if right else (left, step.right)
        relation = SIGNS.get(step.relation, step.relation)
        yield replace(step, repair=f"{sides[0]} {relation} {sides[1]}" if left or right else None)


def review(path: str | Path, *, time: float = DEFAULT_SECONDS, jobs: Jobs = 1) -> Review:
    """Check the displayed steps of a LaTeX or Markdown file, in `jobs` processes (−1 for every core).

    A step that is not settled within `time` seconds is unchecked. The result has `steps`, `suspects`,
    `counts` and `notes`, and is true if a step is confirmed and none is suspect.
    """
    folder, seconds, workers = Folder(Path(path)), Options(seconds=time).seconds, as_workers(jobs)
    found = displays(passages(expanded(folder), folder.notes))
    links = [link for number, display in enumerate(found) for link in display.links(number)]
    batches = [links[start : start + _BATCH] for start in range(0, len(links), _BATCH)]
    done = workers.map(partial(_judged, seconds=seconds), batches, "Reviewing")
    steps = tuple(_with_repairs(links, [step for batch in done for step in batch]))
    grouped: list[list[Step]] = [[] for _ in found]
    for link, step in zip(links, steps, strict=True):
        grouped[link.display].append(step)
    unread = (
        f"{d.formula.token_at(0).place}: this display was not read: {d.problem}"
        for d in found
        if d.problem
    )
    return Review(
        str(path), steps, (*folder.notes, *unread), list(zip(found, grouped, strict=True))
    )
