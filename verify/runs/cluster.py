"""Tasks on a Dask cluster, which may be small, still starting, or losing its workers."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from verify.errors import InputError, Undecided
from verify.runs.journal import source_digest

Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 20
_SECONDS_WITHOUT_WORKERS = 120
_SECONDS_BETWEEN_LOOKS = 0.02


def _with_source(digest: str, task: Callable[[], Result]) -> Result:
    """Run the task on a worker, provided that it has the same source code as the client."""
    if digest != source_digest():
        raise InputError("a Dask worker has another version of spinverify; install this one there")
    return task()


def on_cluster(address: str, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """The results of the tasks, in the order in which they finish."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('a scheduler needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = [client.submit(_with_source, source_digest(), task, pure=False) for task in tasks]
        try:
            yield from _as_completed(client, futures, address)
        except KilledWorker:
            raise Undecided("a task keeps killing its Dask worker, which may lack memory") from None


def _as_completed(client: Any, futures: list[Any], address: str) -> Iterator[Any]:
    from distributed import as_completed

    pending, last_sign_of_life = as_completed(futures, loop=client.loop), time.monotonic()
    futures.clear()  # so that the cluster can free each result once it is here
    while not pending.is_empty():
        if pending.has_ready():
            future = next(pending)
            if future.status == "cancelled":
                raise Undecided(f"the Dask scheduler at {address} was lost")
            yield future.result()
            last_sign_of_life = time.monotonic()
        elif time.monotonic() < last_sign_of_life + _SECONDS_WITHOUT_WORKERS:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        elif client.nthreads():
            last_sign_of_life = time.monotonic()
        else:
            raise InputError(f"the Dask scheduler at {address} has no workers")
