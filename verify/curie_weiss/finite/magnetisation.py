"""Moments and the mgf of the mean spin at finite n."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import ClassVar, Literal

import numpy as np
import sympy as sp
from flint import arb

from verify.curie_weiss.finite import averaging
from verify.curie_weiss.finite.auxiliary import Groups, NoBarrier
from verify.curie_weiss.finite.drawn import drawn_groups, jackknife
from verify.curie_weiss.finite.enumeration import gibbs_law
from verify.curie_weiss.finite.given import (
    MAX_ENUMERATED,
    MOMENTS,
    Question,
    about,
    answer,
    of_random_block,
)
from verify.curie_weiss.finite.temperature import temperature
from verify.errors import InputError
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value, exact, read_settings, whole_number
from verify.laws.adapters import DOUBLE_DIGITS, LawLike, as_definite_law
from verify.laws.law import Atom, Law
from verify.numerics.quantity import (
    DEFAULT_DIGITS,
    MAX_DIGITS,
    Enclosure,
    Quantity,
    from_exact,
    settle,
    with_error,
)
from verify.numerics.results import Results, Row
from verify.runs.progress import tracked
from verify.runs.streams import Seed

Sign = Literal["per-field", "joint"]

MAX_N = 10**30
DEFAULT_DRAWS = 200
_MAX_N_DRAWN = {"atoms": 10**18, "density": 10**7}
_MAX_N_SIGN_ENUMERATED = 2000
_DRAWN_BITS = 48


@dataclass(frozen=True)
class _Setting:
    n: int
    theta: Enclosure
    block: int
    sign: Sign | None
    tilt: sp.Expr | None
    shows_distribution: bool = False


class _Magnetisation(Results):
    """M is the mean spin of the block, which is all the spins unless one is given."""

    LABELS: ClassVar[dict[str, str]] = {
        "mean": r"\mathbb{E}M",
        "second_moment": r"\mathbb{E}M^2",
        "variance": r"\operatorname{Var}M",
        "third_moment": r"\mathbb{E}M^3",
        "fourth_moment": r"\mathbb{E}M^4",
        "log_mgf": r"\log\mathbb{E}e^{zM}",
        "probability": r"\mathbb{P}(m>0)",
    }

    def __init__(self, setting: _Setting, digits: int, max_digits: int) -> None:
        super().__init__(digits, max_digits)
        self._setting = setting
        self._exact: tuple[int, list[arb]] = (0, [])

    def keys(self) -> list[str]:
        asked = {
            "log_mgf": self._setting.tilt is not None,
            "probability": self._setting.sign is not None,
            "distribution": self._setting.shows_distribution,
        }
        return [key for key in self.LABELS if asked.get(key, True)]

    @cached_property
    def mean(self) -> Quantity:
        return self._raw_moment(1)

    @cached_property
    def second_moment(self) -> Quantity:
        return self._raw_moment(2)

    @cached_property
    def third_moment(self) -> Quantity:
        return self._raw_moment(3)

    @cached_property
    def fourth_moment(self) -> Quantity:
        return self._raw_moment(4)

    @cached_property
    def variance(self) -> Quantity:
        if self._setting.sign and self._setting.block == self._setting.n <= 2:
            return from_exact(
                sp.S.Zero, self.digits
            )  # a positive sum of so few spins has one value

        def spread(totals: list[arb]) -> arb:
            moments, _ = self._moments(totals)
            return moments[1] - moments[0] * moments[0]

        return self._quantity(spread)

    @cached_property
    def log_mgf(self) -> Quantity:
        """log E exp(z·M)."""
        if self._setting.tilt is None:
            raise InputError("this needs a value of z")
        if self._setting.tilt == 0:
            return from_exact(sp.S.Zero, self.digits)
        return self._quantity(lambda totals: (totals[-1] / totals[1]).log())

    @cached_property
    def probability(self) -> Quantity:
        """That the sum of all the spins is positive."""
        if self._setting.sign is None:
            raise InputError("this needs a reading of the sign")
        return self._quantity(lambda totals: totals[0])

    def _raw_moment(self, order: int) -> Quantity:
        if order % 2 and self._is_even:
            return from_exact(sp.S.Zero, self.digits)
        return self._quantity(lambda totals: about(*self._moments(totals), arb(0))[order - 1])

    def _moments(self, totals: list[arb]) -> tuple[list[arb], arb]:
        """The moments of M, and the point about which they are."""
        moments = [total / totals[1] for total in totals[2 : 2 + MOMENTS]]
        if self._is_block_direct:
            return moments, self._centre
        return of_random_block(
            about(moments, self._centre, arb(0)), self._setting.n, self._setting.block
        ), arb(0)

    def _row(self, question: Question, block: Groups, rest: Groups = ()) -> list[arb]:
        """What is averaged over fields: P(event), this field's weight, and that times each answer."""
        chance, *answers = answer(question, block, rest)
        weight = chance if self._setting.sign == "joint" else arb(1)
        return [chance, weight, *(weight * value for value in answers)]

    def _question(self, bits: int, centre: arb) -> Question:
        setting = self._setting
        tilt = None if setting.tilt is None else ball(setting.tilt)
        return Question(
            setting.n, setting.theta(self._precision(bits)), bits, centre, tilt, bool(setting.sign)
        )

    def _precision(self, bits: int) -> int:
        return bits + 2 * self._setting.n.bit_length() + 40

    @cached_property
    def _centre(self) -> arb:
        """A point near the mean, so that the variance does not come from cancellation."""
        if self._is_even:
            return arb(0)
        bits = 32 + self._setting.n.bit_length() // 2
        with working_precision(self._precision(bits)):
            question = replace(self._question(bits, arb(0)), tilt=None)
            return answer(question, *self._typical_field())[1].mid()

    def _quantity(self, statistic: Callable[[list[arb]], arb]) -> Quantity:
        def enclose(bits: int) -> arb:
            with working_precision(self._precision(bits)):
                if self._exact[0] < bits:
                    self._exact = bits, self._totals(self._question(bits, self._centre))
                return statistic(self._exact[1])

        return settle(enclose, self.digits, "converged")

    @property
    def _is_even(self) -> bool:
        """Whether M and −M have the same law."""
        raise NotImplementedError

    @property
    def _is_block_direct(self) -> bool:
        return True

    def _typical_field(self) -> tuple[Groups, Groups]:
        raise NotImplementedError

    def _totals(self, question: Question) -> list[arb]:
        raise NotImplementedError


class QuenchedMagnetisation(_Magnetisation):
    LABELS: ClassVar[dict[str, str]] = _Magnetisation.LABELS | {
        "distribution": r"\text{distribution}"
    }

    def __init__(
        self, fields: list[sp.Expr], setting: _Setting, digits: int, max_digits: int
    ) -> None:
        super().__init__(setting, digits, max_digits)
        self._counts = Counter(fields[: setting.block]), Counter(fields[setting.block :])

    @cached_property
    def distribution(self) -> list[Row]:
        """The probability of each value of the sum of all the spins."""
        n = self._setting.n
        if n > MAX_ENUMERATED:
            raise InputError(f"the whole distribution is given for n up to {MAX_ENUMERATED}")

        @lru_cache(maxsize=1)
        def law(bits: int) -> list[arb]:
            with working_precision(self._precision(bits)):
                block, rest = self._typical_field()
                return gibbs_law([*block, *rest], n, self._setting.theta(self._precision(bits)))

        def chance(k: int) -> Quantity:
            return settle(lambda bits: law(max(bits, self.bits + 64))[k], self.digits, "certified")

        return [{"sum": 2 * k - n, "probability": chance(k)} for k in range(n + 1)]

    @property
    def _is_even(self) -> bool:
        return not self._setting.sign and all(
            c[-h] == k for c in self._counts for h, k in c.items()
        )

    def _typical_field(self) -> tuple[Groups, Groups]:
        block, rest = ([(ball(h), arb(k)) for h, k in counts.items()] for counts in self._counts)
        return block, rest

    def _totals(self, question: Question) -> list[arb]:
        return self._row(question, *self._typical_field())


class AveragedMagnetisation(_Magnetisation):
    def __init__(self, law: Law, setting: _Setting, draws: int, rng: Seed, digits: int) -> None:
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
        self._has_two_atoms = law.density is None and len(law.atoms) == 2 and len(self._sizes) == 1
        self.is_exact = self._has_two_atoms or (
            law.density is None and work <= averaging.MAX_COMPOSITIONS
        )
        most = _MAX_N_DRAWN["density" if law.density else "atoms"]
        if not self.is_exact and n > most:
            raise InputError(f"this field has to be drawn, which is done for n up to {most:.0e}")
        if not self.is_exact:
            self._note("method", f"Exact given each field, and averaged over {draws} drawn fields.")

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
        return self._drawn_field(np.random.default_rng(0), (self._setting.n,))[0], ()

    def _drawn_field(self, rng: np.random.Generator, sizes: Sequence[int]) -> list[Groups]:
        setting = self._setting
        theta = float(setting.theta(64))
        reach = (
            theta
            + 10 * theta**0.5
            + (abs(float(ball(setting.tilt))) / setting.block if setting.tilt else 0)
        )
        # Condensed fields have no whole counts, which enumeration needs.
        may_enumerate = setting.sign and setting.n <= _MAX_N_SIGN_ENUMERATED
        return [
            drawn_groups(self.law, size, np.inf if may_enumerate else reach, rng) for size in sizes
        ]

    def _totals(self, question: Question) -> list[arb]:
        values, weights = self.law.atom_balls()
        if self._has_two_atoms:
            is_even = self._is_even and question.tilt is None
            try:
                return averaging.over_two_atoms(
                    lambda groups: (_without_odd if is_even else list)(self._row(question, groups)),
                    question.n,
                    values,
                    weights,
                    question.bits,
                    gain=arb(0) if question.tilt is None else 2 * abs(question.tilt),
                    is_even=is_even,
                )
            except NoBarrier:
                # Enumeration needs whole counts, so every count is visited below.
                if question.n > _MAX_N_SIGN_ENUMERATED:
                    raise
        rows = []
        for parts in product(
            *(averaging.compositions(size, values, weights) for size in self._sizes)
        ):
            chances, groups = zip(*parts, strict=True)
            rows.append([prod(chances) * value for value in self._row(question, *groups)])
        return [sum(column, arb(0)) for column in zip(*rows, strict=True)]

    @cached_property
    def _drawn_rows(self) -> list[list[arb]]:
        rng, question = np.random.default_rng(self._rng), self._question(_DRAWN_BITS, self._centre)
        return [
            self._row(question, *self._drawn_field(rng, self._sizes))
            for _ in tracked(range(self._draws), "Drawing fields")
        ]

    def _quantity(self, statistic: Callable[[list[arb]], arb]) -> Quantity:
        if self.is_exact:
            return super()._quantity(statistic)
        with working_precision(self._precision(_DRAWN_BITS)):
            rows = (
                [_without_odd(row) for row in self._drawn_rows]
                if self._is_even
                else self._drawn_rows
            )
            return with_error(*jackknife(rows, statistic))


def _without_odd(row: list[arb]) -> list[arb]:
    """The row averaged with that of the reflected field, in which the odd moments cancel."""
    return [arb(0) if index in (2, 4) else value for index, value in enumerate(row)]


def _read_setting(
    law: Law,
    theta: Value,
    n: int,
    block: Value | None,
    sign: Sign | None,
    z: Value | None,
    settings: Settings,
) -> _Setting:
    if sign not in (None, "per-field", "joint"):
        raise InputError(f"sign must be 'per-field' or 'joint', not {sign!r}")
    tilt = None if z is None else exact(z, read_settings(settings) | {"n": sp.Integer(n)})
    if tilt is not None and not (tilt.is_number and tilt.is_finite):
        raise InputError(f"z must be a number, not {z}")
    size = n if block is None else whole_number("block", block, 1, n)
    return _Setting(n, temperature(theta, law, settings), size, sign, tilt)


def finite_field(
    law: LawLike,
    theta: Value,
    n: Value,
    *,
    block: Value | None = None,
    sign: Sign | None = None,
    z: Value | None = None,
    draws: int = DEFAULT_DRAWS,
    rng: Seed = 0,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> AveragedMagnetisation:
    """The mean spin M of the first `block` of n spins, averaged over the field.

    `z` asks for log E exp(z·M), and may use n. `sign` conditions on a positive sum of all the spins:
    "per-field" for each field before averaging, "joint" under the joint law. Where no exact sum is
    affordable, the results are averages over `draws` fields, with standard errors.

    >>> finite_field("two_point(1/2)", theta=1, n=10, digits=10).second_moment
    <0.3127136316 (converged)>
    """
    field = as_definite_law(law, set)
    setting = _read_setting(field, theta, whole_number("n", n, 1, MAX_N), block, sign, z, set)
    return AveragedMagnetisation(
        field, setting, whole_number("draws", draws, 10, 10**6), rng, digits
    )


def quenched_field(
    fields: Sequence[Value],
    theta: Value,
    *,
    block: Value | None = None,
    positive: bool = False,
    distribution: bool = False,
    z: Value | None = None,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> QuenchedMagnetisation:
    """The same for one given field, with a value for each spin.

    `positive` conditions on the sign. `distribution` lists the whole law of the sum among the results.
    """
    names = read_settings(set)
    known = {value: exact(value, names) for value in dict.fromkeys(fields)}
    values = [known[value] for value in fields]
    if (
        isinstance(fields, str)
        or not values
        or not all(h.is_number and h.is_finite for h in known.values())
    ):
        raise InputError("give the field as a list of numbers, one for each spin")
    empirical = Law(
        "given", tuple(Atom(h, sp.Rational(k, len(values))) for h, k in Counter(values).items())
    )
    setting = _read_setting(
        empirical, theta, len(values), block, "per-field" if positive else None, z, set
    )
    is_double = any(isinstance(value, float | np.floating) for value in known)
    return QuenchedMagnetisation(
        values,
        replace(setting, shows_distribution=distribution),
        digits,
        DOUBLE_DIGITS if is_double else MAX_DIGITS,
    )
