"""The mean spin at finite n, averaged over the field."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from math import prod

import numpy as np
import sympy as sp
from flint import arb

from verify.curie_weiss.finite import averaging, batched
from verify.curie_weiss.finite.auxiliary import Groups, NoBarrier
from verify.curie_weiss.finite.drawn import FieldSampler, Sums, drawn_groups, jackknife, rounds_for
from verify.curie_weiss.finite.given import (
    MAX_ENUMERATED,
    MOMENTS,
    Question,
    about,
    answer,
    of_random_block,
)
from verify.curie_weiss.finite.magnetisation import Magnetisation, Setting, Sign, read_setting
from verify.curie_weiss.finite.tilts import SpinBlock, log_cosh
from verify.errors import InputError
from verify.formulas.precision import working_precision
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.laws.law import Law
from verify.laws.sampling import fine_panels
from verify.numerics.floats import as_float
from verify.numerics.quantity import (
    DEFAULT_DIGITS,
    Quantity,
)
from verify.runs.progress import tracked
from verify.runs.streams import Seed

MAX_N = 10**30
DEFAULT_DRAWS = 200
_MAX_N_DRAWN = {"atoms": 10**18, "density": 10**7}
_MAX_N_SIGN_ENUMERATED = 2000
"""Up to this n, a sign that cannot be read from y is found by enumerating the spin sums."""
_MOST_TAIL_TERMS = 2 * 10**7
_DRAWN_BITS = 48
DRAWN_NOTE = "Exact given each field, and averaged over drawn fields by importance sampling."


class AveragedMagnetisation(Magnetisation):
    def __init__(self, law: Law, setting: Setting, draws: int, rng: Seed, digits: int) -> None:
        super().__init__(setting, digits, law.max_digits)
        self.law, self._draws, self._rng = law, draws, rng
        n, block = setting.n, setting.block
        # Exchangeability gives a block's moments from those of all the spins, but not its mgf.
        self._sizes = (block, n - block) if self._is_block_direct and block < n else (n,)
        work = np.prod(
            [
                float(min(averaging.composition_count(s, len(law.atoms) or 1), 10**9))
                for s in self._sizes
            ]
        )
        self._has_two_atoms = law.has_two_atoms and len(self._sizes) == 1
        self.is_exact = self._has_two_atoms or (
            law.density is None and bool(work <= averaging.MAX_COMPOSITIONS)
        )
        most = _MAX_N_DRAWN["density" if law.density else "atoms"]
        if not self.is_exact and n > most:
            raise InputError(f"this field has to be drawn, which is done for n up to {most:.0e}")
        if not self.is_exact:
            self._note("method", DRAWN_NOTE)

    @property
    def _is_even(self) -> bool:
        return self.law.is_symmetric and not self._setting.sign

    @property
    def _is_block_direct(self) -> bool:
        return self._setting.block == self._setting.n or self._setting.tilt is not None

    def _typical_field(self) -> tuple[Groups, Groups]:
        if self._has_two_atoms:
            values, weights = self.law.atom_balls()
            first = (self._setting.n * weights[0]).mid().floor()
            return [(values[0], first), (values[1], self._setting.n - first)], ()
        rng, panels = np.random.default_rng(0), fine_panels(self.law)
        return drawn_groups(self.law, panels, self._setting.n, self._y_bound, rng)[0], ()

    @cached_property
    def _theta(self) -> float:
        return float(self._setting.theta(64))

    @cached_property
    def _shift(self) -> float:
        """What z adds to each field of the block."""
        return as_float(self._setting.tilt or sp.S.Zero) / self._setting.block

    @property
    def _y_bound(self) -> float:
        """The bound on |y| for condensing drawn fields. If infinite, they are kept as drawn."""
        # Condensed fields have no whole counts, which enumeration needs.
        may_enumerate = self._setting.sign and self._setting.n <= _MAX_N_SIGN_ENUMERATED
        return np.inf if may_enumerate else self._theta + 10 * self._theta**0.5 + abs(self._shift)

    def _totals(self, question: Question) -> list[arb]:
        values, weights = self.law.atom_balls()
        if self._has_two_atoms:
            is_even = self._is_even and question.tilt is None
            try:
                tilt = arb(0) if question.tilt is None else abs(question.tilt)
                gain = 2 * tilt
                if question.is_positive:
                    gain -= answer(question, *self._typical_field())[0].log()
                return averaging.over_two_atoms(
                    lambda groups: (_without_odd if is_even else list)(self._row(question, groups)),
                    question.n,
                    values,
                    weights,
                    question.bits,
                    log_most=tilt + MOMENTS * arb.const_log2(),
                    gain=gain,
                    is_even=is_even,
                )
            except NoBarrier:
                # Enumeration needs whole counts, so every count is visited below.
                if question.n > _MAX_N_SIGN_ENUMERATED:
                    raise
        fields = averaging.fields_of_blocks(self._sizes, values, weights)
        each = tracked(list(fields), "Summing over fields")
        rows = [[chance * v for v in self._row(question, *groups)] for chance, groups in each]
        return [sum(column, arb(0)) for column in zip(*rows, strict=True)]

    def block_moment(self, order: int, size: int) -> Quantity:
        """A raw moment of the mean spin of a block of any size, by exchangeability."""
        if order % 2 and self._is_even:
            return self.mean

        def moment(totals: list[arb]) -> arb:
            raw = about(*self._moments(totals), arb(0))
            return of_random_block(raw, self._setting.n, size)[order - 1]

        return self._quantity(moment)

    def _fields(self) -> Iterator[tuple[arb, Sequence[Groups]]]:
        n, block = self._setting.n, self._setting.block
        if self.law.density:
            raise InputError("tails and norms are exact sums, so they need a field of atoms")
        sizes = (block, n - block)[: 1 + (block < n)]
        count = prod(averaging.composition_count(size, len(self.law.atoms)) for size in sizes)
        if count * n > _MOST_TAIL_TERMS or n > MAX_ENUMERATED:
            raise InputError(
                f"a tail or a norm is limited to n = {MAX_ENUMERATED}, and to {_MOST_TAIL_TERMS:.0e} "
                "for n times the ways to share the spins among the atoms"
            )
        fields = averaging.fields_of_blocks(sizes, *self.law.atom_balls())
        return (next(fields) for _ in tracked(range(count), "Summing over fields"))

    @cached_property
    def _drawn_bits(self) -> int:
        """The bits for each drawn field: more at small θ, where terms of the order 1/θ² cancel."""
        return _DRAWN_BITS + int(2 * np.log2(1 + 1 / self._theta))

    @cached_property
    def _rounds(self) -> list[Sums]:
        """The weighted sums of each round of importance sampling."""
        plain = [SpinBlock(size) for size in self._sizes]
        shifted = [
            SpinBlock(self._sizes[0], lambda a, h: log_cosh(a + self._shift + h)),
            *plain[1:],
        ]
        sampler = FieldSampler.for_ratios(
            self.law,
            self._theta,
            [plain, shifted] if self._shift else [plain],
            self._y_bound,
            has_sign=bool(self._setting.sign),
        )
        rng, question = (
            np.random.default_rng(self._rng),
            self._question(self._drawn_bits, self._centre),
        )

        if question.n <= batched.MOST_SPINS:
            is_joint = self._setting.sign == "joint"
            draw = partial(sampler.batch, partial(batched.columns, question, is_joint))
        else:
            draw = partial(sampler.round, partial(self._row, question))
        rounds = (draw(rng) for _ in tracked(rounds_for(self._draws), "Drawing fields"))
        return [
            [weight, *(_without_odd if self._is_even else list)(row)] for weight, *row in rounds
        ]

    def _quantity(
        self, statistic: Callable[[list[arb]], arb], digits: int | None = None
    ) -> Quantity:
        if self.is_exact:
            return super()._quantity(statistic, digits)
        n = self._setting.n
        with working_precision(self._precision(self._drawn_bits)):
            return jackknife(
                self._rounds,
                lambda sums: statistic([total / sums[0] for total in sums[1:]]),
                1 / n if self.law.density or n <= batched.MOST_SPINS else 0,
            )


def _without_odd(row: list[arb]) -> list[arb]:
    """The row averaged with that of the reflected field, in which the odd moments cancel."""
    return [arb(0) if index in (2, 4) else value for index, value in enumerate(row)]


def finite_field(
    law: LawLike,
    theta: Value,
    n: Value,
    *,
    block: Value | None = None,
    sign: Sign | None = None,
    z: Value | None = None,
    tail: Value | None = None,
    orlicz: Value | None = None,
    centre: Value | None = None,
    draws: int = DEFAULT_DRAWS,
    rng: Seed = 0,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> AveragedMagnetisation:
    """The mean spin M of the first `block` of n spins, averaged over the field.

    `z` asks for log E exp(z·M), and may use n. `sign` conditions on a positive sum of all the spins:
    "per-field" for each field before averaging, "joint" under the joint law. Where no exact sum is
    affordable, the results are averages over about `draws` fields, with standard errors.

    For a field of atoms, `tail` asks for P(|M − centre| ≥ tail), and `orlicz=a` for the norm of M − centre
    under ψ(x) = exp(xᵃ) − 1.

    >>> finite_field("two_point(1/2)", theta=1, n=10, digits=10).second_moment
    <0.3127136316 (converged)>
    """
    field = as_definite_law(law, set)
    setting = read_setting(
        field,
        theta,
        whole_number("n", n, 1, MAX_N),
        block,
        sign,
        set,
        z=z,
        tail=tail,
        orlicz=orlicz,
        centre=centre,
    )
    return AveragedMagnetisation(
        field, setting, whole_number("draws", draws, 10, 10**6), rng, digits
    )
