"""The k-subset whose spins agree most: over all subsets if that is affordable, else by local search."""

from functools import lru_cache
from itertools import combinations
from math import comb
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.numerics.floats import Floats

Columns: TypeAlias = NDArray[np.intp]

_AFFORDABLE = 4_000_000
"""The most operations, roughly counted, that an exhaustive scan may take."""
_STARTS = 48
"""The local search starts from this many spins."""
_POLISHED = 4
"""This many of its best subsets are then improved by swaps."""


def products(spins: Floats) -> Floats:
    """Σ σᵢσⱼ over the observations, with a zero diagonal. Single precision holds these integers exactly."""
    narrow = spins.astype(np.float32 if len(spins) < 2**24 else float)
    gram = narrow.T @ narrow
    np.fill_diagonal(gram, 0)
    return gram


def is_exhaustive(shape: tuple[int, ...], k: int, *, absolute: bool) -> bool:
    m, n = shape
    return comb(n, k) * (m * k // 4 + k if absolute else k * k) <= _AFFORDABLE


@lru_cache(maxsize=2)
def _all_subsets(n: int, k: int) -> Columns:
    return np.array(list(combinations(range(n), k)))


def top(scores: Floats, k: int) -> Columns:
    """The indices of the k largest scores along the last axis, in increasing order."""
    return np.sort(np.argpartition(-scores, k - 1, axis=-1)[..., :k], axis=-1)


def _indicators(subsets: Columns, n: int) -> Floats:
    rows = np.zeros((len(subsets), n), np.float32)
    np.put_along_axis(rows, subsets, 1, axis=1)
    return rows


def _candidates(gram: Floats, k: int) -> Columns:
    """Start from the best-connected spins with their best partners, and improve each set."""
    n = len(gram)
    partners = top(gram + np.diag(np.full(n, np.inf, gram.dtype)), k)
    promise = np.take_along_axis(gram, partners, axis=1).sum(axis=1)
    subsets = np.vstack([partners[top(promise, min(n, _STARTS))], top(gram.sum(axis=1), k)])
    for _ in range(6):
        members = _indicators(subsets, n)
        links = members @ gram
        # A member's links leave itself out, so it is credited with an average one.
        subsets = top(
            links + members * (links * members).sum(axis=1, keepdims=True) / (k * (k - 1)), k
        )
    subsets = np.unique(subsets, axis=0)
    best = top(_quadratic(gram, subsets), min(len(subsets), _POLISHED))
    return np.vstack([subsets, *(_swapped(gram, subsets[i]) for i in best)])


def _swapped(gram: Floats, subset: Columns) -> Columns:
    """Exchange one member at a time for as long as that helps."""
    subset = subset.copy()
    for _ in range(4 * len(subset)):
        links = gram[subset].sum(axis=0, dtype=float)
        gains = links - links[subset, None] - gram[subset]
        gains[:, subset] = 0
        out, into = np.unravel_index(gains.argmax(), gains.shape)
        if gains[out, into] <= 0:
            break
        subset[out] = into
    return np.sort(subset)


def _quadratic(gram: Floats, subsets: Columns) -> Floats:
    """Σ gram[i, j] over i and j in each subset."""
    return gram[subsets[:, :, None], subsets[:, None, :]].sum(axis=(1, 2), dtype=float)


def scan(spins: Floats, k: int, *, absolute: bool) -> tuple[float, Columns]:
    """The largest mean of (Σ_S σ)²/k, or of |Σ_S σ|/k if `absolute`, and the set S."""
    (m, n), gram = spins.shape, products(spins)
    subsets = (
        _all_subsets(n, k) if is_exhaustive((m, n), k, absolute=absolute) else _candidates(gram, k)
    )
    if absolute:
        values = np.abs(_indicators(subsets, n) @ spins.T.astype(np.float32)).sum(
            axis=1, dtype=float
        ) / (m * k)
    else:
        values = 1 + _quadratic(gram, subsets) / (m * k)
    return float(values.max()), subsets[values.argmax()]


def screened(spins: Floats, rough: Columns) -> Columns:
    """hlf Algorithm 4: the spins that agree most with a rough answer. It takes no absolute value."""
    return top(products(spins)[rough].sum(axis=0, dtype=float), len(rough))


def by_row_sums(spins: Floats, k: int) -> Columns:
    """hlf Algorithm 9."""
    return top(spins.sum(axis=1) @ spins, k)
