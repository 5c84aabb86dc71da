"""Draw spiked matrices."""

from typing import NamedTuple

import numpy as np

from verify.errors import InputError
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike
from verify.laws.sampling import sample
from verify.numerics.floats import Floats, as_float
from verify.runs.streams import Seed
from verify.spiked.model import Prior, SpikedModel, draw_spikes, read_model

MAX_ENTRIES = 5 * 10**8


class Spiked(NamedTuple):
    matrix: Floats
    spike: Floats


def read_shape(n: Value, samples: Value) -> tuple[int, int]:
    count, size = (
        whole_number("samples", samples, 1, MAX_ENTRIES),
        whole_number("n", n, 1, MAX_ENTRIES),
    )
    if count * size**2 > MAX_ENTRIES:
        raise InputError(
            f"n squared times samples is beyond the limit of {MAX_ENTRIES:.0e} entries"
        )
    return count, size


def draw_matrices(model: SpikedModel, spikes: Floats, rng: np.random.Generator) -> Floats:
    """One matrix for each row of spikes. A row of zeros gives the null."""
    count, n = spikes.shape
    noise = sample(model.noise.law, (count, n, n), rng) / model.noise.scale
    if not model.iid:
        noise = np.triu(noise, 1)
        noise += np.swapaxes(noise, 1, 2)
        noise[:, np.arange(n), np.arange(n)] = (
            sample(model.diagonal.law, (count, n), rng) / model.diagonal.scale
        )
    return np.asarray(
        noise / np.sqrt(n)
        + np.sqrt(as_float(model.snr)) * (spikes[:, :, None] * spikes[:, None, :])
    )


def sample_spiked(
    noise: LawLike,
    snr: Value,
    n: Value,
    samples: Value | None = None,
    *,
    iid: bool = False,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    prior: Prior = "rademacher",
    sparsity: float | None = None,
    rng: Seed = None,
    set: Settings = None,
) -> Spiked:
    """M = W/√N + √snr·xxᵀ and its spike x; with `samples`, a stack of each. snr = 0 is the null.

    >>> sample_spiked("sech", snr=0.3, n=32, rng=0).matrix.shape
    (32, 32)
    """
    model, generator = (
        read_model(noise, snr, iid, diagonal, unit_variance, set),
        np.random.default_rng(rng),
    )
    spikes = draw_spikes(
        prior, sparsity, read_shape(n, 1 if samples is None else samples), generator
    )
    matrices = draw_matrices(model, spikes, generator)
    return Spiked(matrices[0], spikes[0]) if samples is None else Spiked(matrices, spikes)
