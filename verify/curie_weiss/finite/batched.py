"""Few spins in many fields at once, by enumeration in double precision.

With few spins at low temperature, rare fields carry the averages in ways that no proposal meets
often. Here a field costs so little that hundreds of times as many are drawn.
"""

import numpy as np
from scipy.special import logsumexp

from verify.curie_weiss.finite.given import MOMENTS, Question
from verify.numerics.floats import Floats

MOST_SPINS = 32
Column = tuple[Floats, Floats | float]
"""A quantity for each field, as the logarithm of a factor and what that multiplies."""


def _free_logs(fields: Floats) -> Floats:
    """For each row of fields, the log chance that k free spins are up."""
    logs = np.zeros((len(fields), 1))
    edge = np.full_like(logs, -np.inf)
    for h in fields.T[:, :, None]:
        up, down = logs - np.logaddexp(0, -2 * h), logs - np.logaddexp(0, 2 * h)
        logs = np.logaddexp(np.hstack([edge, up]), np.hstack([down, edge]))
    return logs


def columns(
    question: Question, is_joint: bool, block: Floats, rest: Floats | None = None
) -> list[Column]:
    """The event's chance, the field's weight, and that times each answer to the question."""
    n, size = question.n, block.shape[1]
    outside = _free_logs(block[:, :0] if rest is None else rest)
    sums = 2 * (np.arange(size + 1)[:, None] + np.arange(n - size + 1)) - n
    couplings = float(question.theta) * (sums**2 - n**2) / (2 * n)
    logs = _free_logs(block)[:, :, None] + outside[:, None, :] + couplings
    logs -= logsumexp(logs, axis=(1, 2), keepdims=True)
    logs = logsumexp(np.where((sums > 0) | (not question.is_positive), logs, -np.inf), axis=2)
    chance = logsumexp(logs, axis=1)
    logs -= chance[:, None]
    weight, means = chance * is_joint, np.linspace(-1, 1, size + 1)
    offsets = means - float(question.centre)
    found: list[Column] = [(chance, 1), (weight, 1)]
    found += [(weight, np.exp(logs) @ offsets**k) for k in range(1, MOMENTS + 1)]
    if question.tilt is not None:
        found.append((weight + logsumexp(logs + float(question.tilt) * means, axis=1), 1))
    return found
