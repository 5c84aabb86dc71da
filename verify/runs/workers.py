"""Run independent tasks here, in several processes, or on a Dask cluster.

How a job is cut into tasks, and each task's random stream, never depend on the workers. Neither,
then, does its result.
"""

import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar

from verify.errors import InputError, Undecided
from verify.exclusion import LOCK, released
from verify.runs.cluster import on_cluster
from verify.runs.journal import Journal
from verify.runs.progress import tracked

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 256
_SECONDS_ALONE = 1.5
"""With jobs=None, work stays in this process until it has taken this long."""
_SECONDS_IDLE = 15
"""A worker process exits after this long without a task."""


@lru_cache(maxsize=1)
def _thread_pools(_modules: int) -> "ThreadpoolController":
    """Finding them takes longer than a short task, and only an import can bring a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _run(work: Callable[[Item], Result], index: int, item: Item) -> tuple[int, Result]:
    # With one BLAS thread the cores are not oversubscribed, and sums round alike everywhere.
    with LOCK, _thread_pools(len(sys.modules)).limit(limits=1):
        return index, work(item)


@dataclass
class Workers:
    """Where a long job runs. Give it as `jobs=` wherever a number of processes will do.

    `jobs` is that number: −1 for every core, or None for every core once the job proves long.
    `scheduler` is the address of a Dask scheduler, to use instead. Finished tasks are kept in the
    folder `resume_dir`, and the same job, asked for again, does only the rest. A `with` block that
    ends well deletes what it kept.
    """

    jobs: int | None = None
    scheduler: str | None = None
    resume_dir: str | Path | None = None
    notes: list[str] = field(default_factory=list, init=False, repr=False, compare=False)
    """How much of the work that was found on disk could be reused."""
    _journals: list[Path] = field(default_factory=list, init=False, repr=False, compare=False)
    _seconds_here: float = field(default=0.0, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.jobs not in (None, -1, *range(1, MAX_JOBS + 1)):
            raise InputError(f"jobs must be -1 or from 1 to {MAX_JOBS}, not {self.jobs!r}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for path in () if failure else self._journals:
            path.unlink(missing_ok=True)

    @property
    def has_kept_work(self) -> bool:
        return any(path.exists() for path in self._journals)

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        label: str,
        identity: object = None,
    ) -> list[Result]:
        """The result for each item, in order.

        `identity` is all that determines the results. With one, the job can be resumed, and its
        results must be made of JSON's types and arrays.
        """
        journal = None
        if self.resume_dir is not None and identity is not None and len(items) > 1:
            journal = Journal(Path(self.resume_dir), identity)
            self._journals.append(journal.path)
        results = journal.finished() if journal else {}
        if journal and journal.path.exists():
            self.notes.append(
                f"{label}: reused {len(results)} of {len(items)} tasks from an earlier run"
            )
        pending = [(index, item) for index, item in enumerate(items) if index not in results]
        with released(), closing(self._completed(work, pending)) as completed:
            for _ in tracked(pending, label, done=len(results)):
                index, results[index] = next(completed)
                if journal:
                    journal.add(index, results[index])
            next(completed, None)
        return [results[index] for index in range(len(items))]

    def _completed(
        self, work: Callable[[Item], Result], pending: list[tuple[int, Item]]
    ) -> Generator[tuple[int, Result], None, None]:
        left = pending[::-1]

        def stays_here() -> bool:
            is_brief = self.jobs is None and self._seconds_here < _SECONDS_ALONE
            return not self.scheduler and (self.jobs == 1 or len(left) == 1 or is_brief)

        while left and stays_here():
            started = time.monotonic()
            yield _run(work, *left.pop())
            self._seconds_here += time.monotonic() - started
        tasks = [partial(_run, work, *task) for task in reversed(left)]
        if tasks:
            yield from (
                on_cluster(self.scheduler, tasks) if self.scheduler else self._in_processes(tasks)
            )

    def _in_processes(
        self, tasks: list[partial[tuple[int, Result]]]
    ) -> Iterator[tuple[int, Result]]:
        from joblib import Parallel, delayed, effective_n_jobs, parallel_config

        count = min(len(tasks), effective_n_jobs(self.jobs or -1))
        with parallel_config(
            "loky", n_jobs=count, inner_max_num_threads=1, idle_worker_timeout=_SECONDS_IDLE
        ):
            parallel = Parallel(return_as="generator_unordered", batch_size=1)
            try:
                with _deaf_to_interrupts():
                    results = parallel(delayed(task)() for task in tasks)
                yield from results
            except BrokenExecutor:
                raise Undecided(
                    "a worker was killed, perhaps for lack of memory; try fewer jobs"
                ) from None


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ignore Ctrl-C meanwhile. New workers inherit that, so this process can stop them quietly."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


Jobs: TypeAlias = int | Workers


def as_workers(jobs: Jobs) -> Workers:
    return jobs if isinstance(jobs, Workers) else Workers(jobs)
