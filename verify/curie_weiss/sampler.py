"""Exact, independent draws of the spins: first the auxiliary variable y, then each spin given y."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verify.curie_weiss import auxiliary_draw
from verify.curie_weiss.condensed import NODES_PER_BIN, condensed
from verify.curie_weiss.finite.temperature import temperature
from verify.errors import InputError
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.law import Law
from verify.laws.sampling import atom_table, sample
from verify.numerics.floats import Floats
from verify.runs.progress import batches
from verify.runs.streams import Seed

Spins: TypeAlias = NDArray[np.int32]
"""Wide enough that the sums in spins.T @ spins do not overflow."""

MAX_SPINS = 10**9
MAX_MEANS = 10**8
MAX_N_ATOMIC = 10**15
MAX_THETA = 1e9
_FEW_ATOMS = 64
"""With more atoms than this, and than spins, the spins are drawn singly and not as counts."""
_BUDGET = 2**17
"""About how many numbers one batch of draws holds."""


class Planted(NamedTuple):
    spins: Spins
    clique: NDArray[np.intp]


def _read_theta(theta: Value, law: Law, settings: Settings) -> float:
    value = float(temperature(theta, law, settings)(64))
    if not 1 / MAX_THETA <= value <= MAX_THETA:
        raise InputError(f"the sampler takes theta from {1 / MAX_THETA:.0e} to {MAX_THETA:.0e}")
    return value


def read_shape(n: Value, samples: Value) -> tuple[int, int]:
    shape = whole_number("samples", samples, 1, MAX_SPINS), whole_number("n", n, 1, MAX_SPINS)
    if shape[0] * shape[1] > MAX_SPINS:
        raise InputError(f"n times samples is beyond the limit of {MAX_SPINS:.0e} spins")
    return shape


def _auxiliary(fields: Floats, samples: int, theta: float, rng: np.random.Generator) -> Floats:
    """Draw y for each sample. `fields` has a row for each sample, or one for all."""
    n = fields.shape[-1]
    y_bound = auxiliary_draw.y_bound(n, theta)
    if min(float(np.ptp(fields)), 2 * y_bound + 40) > 100 and n < 4 * NODES_PER_BIN * y_bound:
        # So spread out that nearly every field would have a bin to itself.
        values, weights = np.clip(fields, -y_bound - 40, y_bound + 40), np.ones_like(fields)
    else:
        values, weights = condensed(fields, y_bound)
    return auxiliary_draw.draw(
        values, np.broadcast_to(weights, (samples, weights.shape[-1])), n, theta, rng
    )


def _draw_into(
    spins: Spins,
    fields: Floats,
    members: slice | NDArray[np.intp],
    theta: float,
    rng: np.random.Generator,
) -> None:
    means = np.array(np.broadcast_to(fields, spins.shape))
    if (coupled := fields[:, members]).size:
        means[:, members] += _auxiliary(coupled, len(spins), theta, rng)[:, None]
    spins[:] = 2 * (rng.uniform(-1, 1, spins.shape) < np.tanh(means, out=means)).view(np.int8) - 1


def _draw(
    law: Law,
    theta: float,
    shape: tuple[int, int],
    members: slice | NDArray[np.intp],
    fixed_field: bool | ArrayLike,
    rng: np.random.Generator,
) -> Spins:
    samples, n = shape
    fixed = None
    if fixed_field is True:
        fixed = sample(law, (1, n), rng)
    elif fixed_field is not False:
        fixed = np.asarray(fixed_field, dtype=float).reshape(1, -1)
        if fixed.size != n or np.ma.is_masked(fixed_field) or not np.isfinite(fixed).all():
            raise InputError(f"a fixed field is {n} finite numbers")
    spins = np.empty(shape, np.int32)
    for rows in batches(samples, n + 256, "Drawing spins", _BUDGET):
        fields = sample(law, spins[rows].shape, rng) if fixed is None else fixed
        _draw_into(spins[rows], fields, members, theta, rng)
    return spins


def sample_spins(
    law: LawLike,
    theta: Value,
    n: Value,
    samples: Value = 1,
    *,
    fixed_field: bool | ArrayLike = False,
    rng: Seed = None,
    set: Settings = None,
) -> Spins:
    """Rows of n spins ±1 from the random-field Curie–Weiss model.

    Each row has a fresh field. With `fixed_field`, all share one: the n values given, or a drawn one.

    >>> sample_spins("normal(0, 1)", theta=1.5, n=1000, samples=3, rng=0).shape
    (3, 1000)
    """
    field, generator = as_definite_law(law, set), np.random.default_rng(rng)
    return _draw(
        field,
        _read_theta(theta, field, set),
        read_shape(n, samples),
        slice(None),
        fixed_field,
        generator,
    )


def sample_planted(
    law: LawLike,
    theta: Value,
    n: Value,
    k: Value,
    samples: Value = 1,
    *,
    clique: Sequence[int] | None = None,
    fixed_field: bool | ArrayLike = False,
    rng: Seed = None,
    set: Settings = None,
) -> Planted:
    """Rows of n spins of which k, the same in each row, are coupled with strength θ/k.

    The clique is a uniform k-subset unless it is given. With k = 0 this draws from the null.
    """
    field, generator, shape = (
        as_definite_law(law, set),
        np.random.default_rng(rng),
        read_shape(n, samples),
    )
    size = whole_number("k", k, 0, shape[1])
    members = np.unique(
        generator.choice(shape[1], size, replace=False) if clique is None else clique
    ).astype(np.intp)
    if (
        len(members) != size
        or not np.isin(members if clique is None else clique, np.arange(shape[1])).all()
    ):
        raise InputError(f"the clique must be {size} different columns, counted from 0")
    return Planted(
        _draw(field, _read_theta(theta, field, set), shape, members, fixed_field, generator),
        members,
    )


def sample_magnetisation(
    law: LawLike,
    theta: Value,
    n: Value,
    samples: Value = 1,
    *,
    rng: Seed = None,
    set: Settings = None,
) -> Floats:
    """The mean spin alone. For an atomic field no spins are made, and n may be up to 1e15."""
    field, generator = as_definite_law(law, set), np.random.default_rng(rng)
    coupling, count = (
        _read_theta(theta, field, set),
        whole_number("samples", samples, 1, MAX_MEANS),
    )
    size = whole_number("n", n, 1, MAX_SPINS // 10 if field.density else MAX_N_ATOMIC)
    means = np.empty(count)
    if field.density or size < len(field.atoms) > _FEW_ATOMS:
        for rows in batches(count, size, "Drawing spins", 8 * _BUDGET):
            shape = (rows.stop - rows.start, size)
            means[rows] = _draw(field, coupling, shape, slice(None), False, generator).mean(axis=1)
        return means
    values, chances = atom_table(field)
    for rows in batches(count, 16 * len(values) + 64, "Drawing magnetisations", _BUDGET):
        spins = generator.multinomial(size, chances / chances.sum(), rows.stop - rows.start)
        y = auxiliary_draw.draw(values, spins.astype(float), size, coupling, generator)
        up = generator.binomial(spins, (1 + np.tanh(values + y[:, None])) / 2).sum(axis=1)
        means[rows] = (2 * up - size) / size
    return means
