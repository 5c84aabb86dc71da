"""The options of a long run: where it works, and where it keeps what it has finished."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from verify.cli.progress import echo

if TYPE_CHECKING:
    from verify.runs.workers import Workers

JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", help="How many processes; -1 for every core, as a long run takes by itself."
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(help="Run on the Dask cluster at this address.", metavar="ADDRESS")
]
ResumeDir = Annotated[
    Path | None,
    typer.Option(
        help="Where finished work is kept, so that the same command resumes after an interruption. "
        "By default, in your cache folder.",
        envvar="SPINVERIFY_RESUME_DIR",
        metavar="FOLDER",
    ),
]
_OPTIONS = {"jobs": JobsOption, "scheduler": Scheduler, "resume_dir": ResumeDir}


@contextmanager
def _journalled(
    jobs: int | None, scheduler: str | None, folder: Path | None
) -> Iterator["Workers"]:
    """Workers whose finished tasks are kept until the command has given its result."""
    from platformdirs import user_cache_path

    from verify.runs.workers import Workers

    if folder is None:
        # A home folder that cannot be written to, as on many clusters, must not stop the run.
        with suppress(OSError):
            cache = user_cache_path("spinverify", ensure_exists=True)
            folder = cache if os.access(cache, os.W_OK) else None
    status = None
    with Workers(jobs, scheduler, folder) as workers:
        try:
            yield workers
        except typer.Exit as finished:
            status = finished
        except KeyboardInterrupt:
            if workers.has_kept_work:
                echo("\nstopped; run the same command again to resume", err=True)
            raise
    for note in workers.notes:
        echo(f"note: {note}", err=True)
    if status:
        raise status


def resumable(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --jobs, --scheduler and --resume-dir in place of its parameter `workers`."""

    @wraps(command)
    def run(**given: Any) -> None:
        with _journalled(*map(given.pop, _OPTIONS)) as workers:
            command(workers=workers, **given)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "workers"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
    ]
    # Typer reads both.
    run.__dict__["__signature__"] = inspect.Signature([*own, *added])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return run
