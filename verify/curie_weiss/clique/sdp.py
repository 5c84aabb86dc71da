"""The semidefinite relaxations, hlf Algorithms 7 and 8."""

from types import ModuleType
from typing import Any

import numpy as np

from verify.curie_weiss.clique.scan import Columns, products, top
from verify.errors import InputError, Undecided
from verify.numerics.floats import Floats

MAX_N = 120


def _cvxpy(n: int) -> ModuleType:
    if n > MAX_N:
        raise InputError(f"the SDP methods take at most {MAX_N} columns")
    try:
        import cvxpy
    except ImportError:
        raise InputError(
            'the SDP methods need the extra [sdp]: in a clone, run pip install ".[sdp]"'
        ) from None
    return cvxpy


def _solve(cp: ModuleType, objective: Any, matrix: Any, *constraints: Any) -> float:
    problem = cp.Problem(cp.Maximize(objective), [cp.trace(matrix) == 1, *constraints])
    try:
        problem.solve(solver=cp.SCS, eps=1e-6)
    except cp.SolverError as error:
        raise Undecided(f"the SDP solver failed: {error}") from None
    if problem.status != cp.OPTIMAL:
        raise Undecided(f"the SDP solver ended as {problem.status}")
    return float(problem.value)


def relaxed_scan(spins: Floats, k: int) -> float:
    """The largest Tr((Σ̂ − I)·X) over X ⪰ 0 with trace 1 and Σ|X_ij| ≤ k."""
    m, n = spins.shape
    cp = _cvxpy(n)
    matrix = cp.Variable((n, n), PSD=True)
    return _solve(
        cp, cp.sum(cp.multiply(products(spins) / m, matrix)), matrix, cp.sum(cp.abs(matrix)) <= k
    )


def recovered(spins: Floats, k: int) -> Columns:
    """The k largest entries of the top eigenvector of the penalised solution Z ⪰ 0."""
    m, n = spins.shape
    cp, correlations = _cvxpy(n), products(spins) / m
    # The paper leaves the penalty open. Half of a clique's typical correlation keeps the clique.
    penalty = max(float(np.sort(correlations, axis=None)[-k * (k - 1) :].mean()) / 2, 0.0)
    matrix = cp.Variable((n, n), PSD=True)
    _solve(cp, cp.sum(cp.multiply(correlations, matrix)) - penalty * cp.sum(cp.abs(matrix)), matrix)
    return top(np.abs(np.linalg.eigh(matrix.value)[1][:, -1]), k)
