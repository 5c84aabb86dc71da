"""The mean over all sign vectors s of exp(Σ_{i<j} J_ij·s_i·s_j), without underflow.

With the spins in three blocks a, b, c, the sum is Σ A[a,b]·B[b,c]·C[a,c]: one matrix product. Each
table is scaled to at most 1. If the product then comes out too small to trust, the couplings are
frustrated as well as strong, and one spin is fixed each way to give two smaller problems. Those
whose bound is far below a known term are dropped. The same split keeps the tables within memory.
"""

from functools import cache

import numpy as np
from scipy.special import logsumexp

from verify.numerics.floats import Floats
from verify.runs.progress import tracked

_ENUMERATED = 10
"""Up to this many spins, all states are listed directly."""
_LARGEST_PRODUCT = 33
"""The most spins in one matrix product, whose tables then have 2^22 entries each."""
_FLUSHED = -340.0
"""Entries below exp of this are set to zero, so that no product of two is subnormal."""
_MARGIN = 60.0
"""A part below exp(−60) of a known term is dropped."""


@cache
def _states(n: int) -> Floats:
    return 1.0 - 2.0 * ((np.arange(2**n)[:, None] >> np.arange(n)) & 1)


def _energies(couplings: Floats, fields: Floats) -> Floats:
    states = _states(len(fields))
    return np.asarray(((states @ couplings) * states).sum(axis=1) / 2 + states @ fields)


def log_mean(couplings: Floats) -> Floats:
    """The logarithm of that mean, for a stack of symmetric matrices J with zero diagonals."""
    count, n, _ = couplings.shape
    if n <= _ENUMERATED:
        states = _states(n)[: 2 ** (n - 1)]
        pairs = (states[:, :, None] * states[:, None, :]).reshape(len(states), -1)
        return np.asarray(
            logsumexp(couplings.reshape(count, -1) @ pairs.T / 2, axis=1) - np.log(len(states))
        )
    return np.array([_log_sum(matrix) for matrix in couplings]) - (n - 1) * np.log(2)


def _log_sum(couplings: Floats) -> float:
    """log Σ over the vectors whose first sign is +, since −s gives the same term as s."""
    order = np.argsort(-np.abs(couplings).sum(axis=1))
    couplings = couplings[np.ix_(order, order)]
    fixed = max(0, len(couplings) - 1 - _LARGEST_PRODUCT) + 1
    heads = _states(fixed)[::2]
    known, sums = _a_large_term(couplings), []
    for head in tracked(list(heads), "Summing over spikes"):
        offset = float(head @ couplings[:fixed, :fixed] @ head / 2)
        sums.append(
            offset
            + _part(couplings[fixed:, fixed:], head @ couplings[:fixed, fixed:], known - offset)
        )
    return float(logsumexp(sums))


def _a_large_term(couplings: Floats) -> float:
    """The exponent of a term found by steepest ascent from the signs of each row."""
    states = np.where(couplings + np.eye(len(couplings)) > 0, 1.0, -1.0)
    for _ in range(2 * len(couplings)):
        gains = -states * (states @ couplings)
        rows = np.flatnonzero(gains.max(axis=1) > 0)
        if not len(rows):
            break
        states[rows, gains[rows].argmax(axis=1)] *= -1
    return float(((states @ couplings) * states).sum(axis=1).max() / 2)


def _part(couplings: Floats, fields: Floats, known: float) -> float:
    """log Σ exp(sᵀJs/2 + h·s), or −∞ if that is negligible beside exp(known)."""
    n = len(fields)
    if n <= _ENUMERATED:
        return float(logsumexp(_energies(couplings, fields)))
    a, b, c = slice(0, n // 3), slice(n // 3, 2 * n // 3), slice(2 * n // 3, n)

    def table(rows: slice, columns: slice) -> Floats:
        """The couplings between two blocks, and those within the second."""
        left, right = (_states(block.stop - block.start) for block in (rows, columns))
        own = _energies(couplings[columns, columns], fields[columns])
        return np.column_stack([left @ couplings[rows, columns], np.ones(len(left))]) @ np.vstack(
            [right.T, own]
        )

    first, second, third = table(a, b), table(c, b), table(c, a)
    second -= _energies(couplings[b, b], fields[b])  # the first table has these already
    by_a, by_c = first.max(axis=1), second.max(axis=1)
    third += by_a
    third += (by_c + _energies(couplings[c, c], fields[c]))[:, None]
    top = float(third.max())
    ceiling = top + n * np.log(2)
    if ceiling < known - _MARGIN:
        return -np.inf
    if ceiling + _FLUSHED < known - _MARGIN:
        tables = [
            _scaled(first, by_a[:, None]),
            _scaled(second, by_c[:, None]),
            _scaled(third, top),
        ]
        total = float(np.vdot(tables[1] @ tables[0].T, tables[2]))
        return top + float(np.log(total)) if total > 0 else -np.inf
    del first, second, third
    halves = []
    for sign in (1, -1):
        offset = sign * fields[0]
        halves.append(
            offset + _part(couplings[1:, 1:], fields[1:] + sign * couplings[0, 1:], known - offset)
        )
        known = max(known, halves[-1])
    return float(np.logaddexp(*halves))


def _scaled(logs: Floats, top: Floats | float) -> Floats:
    logs -= top
    if logs.min() < _FLUSHED:
        logs[logs < _FLUSHED] = -np.inf
    return np.exp(logs, out=logs)
