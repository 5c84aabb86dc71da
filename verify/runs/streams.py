"""A simulation as blocks of draws, each block with a random stream of its own."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.runs.workers import Workers

Seed: TypeAlias = int | np.random.Generator | None
Draw = Callable[[int, np.random.Generator], NDArray[Any]]
"""Makes this many draws, one to a row."""

_MOST_BLOCKS = 250
"""A simulation is cut into at most this many tasks."""


def as_seed(rng: Seed) -> int:
    return rng if isinstance(rng, int) else int(np.random.default_rng(rng).integers(2**63))


def stream(seed: int, *place: int) -> np.random.Generator:
    """Streams at different places are independent."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=place))


def stream_for(data: NDArray[Any], rng: Seed) -> np.random.Generator:
    """A stream that depends on the data as well as the seed.

    A fixed seed alone would give every data set the same threshold, with the same sampling error,
    and a simulated level would then hold for no user.
    """
    return stream(as_seed(rng), zlib.crc32(np.ascontiguousarray(data, dtype=float).data))


def blocks(count: int, least: int = 1) -> list[tuple[int, int]]:
    """The start and the size of each block. `least` draws are enough to be worth a task."""
    size = max(least, -(-count // _MOST_BLOCKS))
    return [(start, min(size, count - start)) for start in range(0, count, size)]


def _block(draw: Draw, seed: tuple[int, ...], block: tuple[int, int]) -> NDArray[Any]:
    start, size = block
    return draw(size, stream(*seed, start))


def simulated(
    draw: Draw,
    parts: list[tuple[int, int]],
    seed: tuple[int, ...],
    workers: Workers,
    label: str,
    identity: object,
) -> NDArray[Any]:
    """All the draws, in order. `seed` holds the arguments of `stream`.

    `identity` is all that determines `draw`, so that the run can be resumed.
    """
    work = partial(_block, draw, seed)
    return np.concatenate(workers.map(work, parts, label, identity and [identity, parts, seed]))
