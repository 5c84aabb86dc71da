"""A spiked matrix model: M = W/√N + √ω·xxᵀ, with a unit spike x."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from verify.datafile import as_array
from verify.errors import InputError, check_choice
from verify.formulas.values import Settings, Value
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.law import Law
from verify.laws.reading import read_number
from verify.numerics.floats import Floats, as_float

Prior = Literal["rademacher", "spherical", "sparse"]


@dataclass(frozen=True)
class Entries:
    """Entries of W are draws from the law, divided by `unit`."""

    law: Law
    unit: sp.Expr = sp.S.One

    @cached_property
    def scale(self) -> float:
        return as_float(self.unit)


@dataclass(frozen=True)
class SpikedModel:
    noise: Entries
    diagonal: Entries
    snr: sp.Expr
    iid: bool

    @property
    def definition(self) -> list[object]:
        laws = [(e.law.definition, e.unit != 1) for e in (self.noise, self.diagonal)]
        return [laws, str(self.snr), self.iid]

    def checked(self, matrix: ArrayLike) -> Floats:
        """A matrix, or a stack of them, as floats."""
        array = as_array(matrix)
        if (
            array.dtype.kind not in "iuf"
            or array.ndim < 2
            or array.shape[-1] != array.shape[-2]
            or not array.size
        ):
            raise InputError(
                f"expected a square matrix of real numbers, not an array of shape {array.shape}"
            )
        if np.ma.is_masked(matrix) or not np.isfinite(array).all():
            raise InputError("the matrix has an entry that is masked or not finite")
        floats = array.astype(float)
        gaps = np.abs(floats - np.swapaxes(floats, -1, -2))
        if not self.iid and gaps.max() > 1e-6 * np.median(np.abs(floats)):
            *_, i, j = np.unravel_index(gaps.argmax(), gaps.shape)
            raise InputError(
                f"the matrix is not symmetric: entries ({i}, {j}) and ({j}, {i}), counted from 0, "
                f"differ by {gaps.max():.3g}. For such a matrix use the IID model"
            )
        return floats


def read_model(
    noise: LawLike,
    snr: Value,
    iid: bool,
    diagonal: LawLike | None,
    unit_variance: bool,
    settings: Settings,
) -> SpikedModel:
    if iid and diagonal is not None:
        raise InputError("in the IID model the diagonal has the same law as the rest")
    law = as_definite_law(noise, settings)
    entries = Entries(law, law.standard_deviation() if unit_variance else sp.S.One)
    own = entries if diagonal is None else Entries(as_definite_law(diagonal, settings))
    return SpikedModel(entries, own, read_number("snr", snr, settings, or_zero=True), iid)


def draw_spikes(
    prior: Prior, sparsity: float | None, shape: tuple[int, int], rng: np.random.Generator
) -> Floats:
    """Rows of unit length. A sparse spike has random signs on a fraction `sparsity` of its places."""
    check_choice("the prior", prior, get_args(Prior))
    if (prior == "sparse") != (sparsity is not None) or not (sparsity is None or 0 < sparsity <= 1):
        raise InputError("the sparse prior, and no other, takes a sparsity above 0 and at most 1")
    spikes = (
        rng.standard_normal(shape)
        if prior == "spherical"
        else 2.0 * rng.integers(2, size=shape) - 1
    )
    if sparsity is not None:
        support = np.arange(shape[1]) < max(1, round(sparsity * shape[1]))
        spikes *= rng.permuted(np.broadcast_to(support, shape), axis=1)
    return np.asarray(spikes / np.linalg.norm(spikes, axis=1, keepdims=True))
