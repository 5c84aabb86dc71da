"""Moments and the mgf of the mean spin at finite n, from sums over fields that a subclass gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal

import sympy as sp
from flint import arb

from verify.curie_weiss.finite import tails
from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.given import (
    MOMENTS,
    Question,
    about,
    answer,
    block_law,
    of_random_block,
)
from verify.curie_weiss.finite.temperature import temperature
from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value, exact, read_settings, whole_number
from verify.laws.law import Law
from verify.numerics.balls import sign_of
from verify.numerics.quantity import (
    Encloser,
    Quantity,
    from_exact,
    settle,
)
from verify.numerics.results import Results

Sign = Literal["per-field", "joint"]


@dataclass(frozen=True)
class Setting:
    n: int
    theta: Encloser
    block: int
    sign: Sign | None
    tilt: sp.Expr | None
    """The z of E exp(z·M)."""
    tail: sp.Expr | None = None
    orlicz: sp.Expr | None = None
    centre: sp.Expr = sp.S.Zero
    """The point from which the tail and the norm are measured."""
    shows_distribution: bool = False


class Magnetisation(Results):
    """M is the mean spin of the block, which is all the spins unless one is given."""

    LABELS: ClassVar[dict[str, str]] = {
        "mean": r"\mathbb{E}M",
        "second_moment": r"\mathbb{E}M^2",
        "variance": r"\operatorname{Var}M",
        "third_moment": r"\mathbb{E}M^3",
        "fourth_moment": r"\mathbb{E}M^4",
        "log_mgf": r"\log\mathbb{E}e^{zM}",
        "probability": r"\mathbb{P}(m>0)",
        "tail": r"\mathbb{P}(|M-c|\ge t)",
        "orlicz_norm": r"\|M-c\|_{\psi}",
    }

    def __init__(self, setting: Setting, digits: int, max_digits: int) -> None:
        super().__init__(digits, max_digits)
        self._setting = setting
        self._exact: tuple[int, list[arb]] = (0, [])
        self._law: tuple[int, list[arb]] = (0, [])

    def keys(self) -> list[str]:
        asked = {
            "log_mgf": self._setting.tilt is not None,
            "probability": self._setting.sign is not None,
            "tail": self._setting.tail is not None,
            "orlicz_norm": self._setting.orlicz is not None,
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
        """The probability that the sum of all the spins is positive."""
        if self._setting.sign is None:
            raise InputError("this needs a reading of the sign")
        return self._quantity(lambda totals: totals[0])

    @cached_property
    def tail(self) -> Quantity:
        """P(|M − centre| ≥ t)."""
        if self._setting.tail is None:
            raise InputError("this needs a value of tail")
        return self.tail_beyond(self._setting.tail, self._setting.centre)

    @cached_property
    def orlicz_norm(self) -> Quantity:
        """The least u with E exp(|M − centre|ᵃ/uᵃ) ≤ 2."""
        if self._setting.orlicz is None:
            raise InputError("this needs a value of orlicz")
        return self.norm_of(self._setting.orlicz, self._setting.centre)

    def tail_beyond(self, least: sp.Expr, centre: sp.Expr) -> Quantity:
        counts = tails.counts_beyond(self._setting.block, centre, least)
        if (reached := {*counts} & {*self._possible_counts}) in (set(), {*self._possible_counts}):
            return from_exact(sp.Integer(bool(reached)), self.digits)
        return self._of_law(lambda law, _: sum((law[k] for k in reached), arb(0)))

    def norm_of(self, index: sp.Expr, centre: sp.Expr) -> Quantity:
        if sign_of(index) <= 0:
            raise InputError(f"the index of an Orlicz norm must be positive, not {index}")
        counts = self._possible_counts
        sizes = tails.distances(self._setting.block, centre)[counts.start :]
        if not any(sizes):
            return from_exact(sp.S.Zero, self.digits)
        return self._of_law(
            lambda law, bits: tails.orlicz_norm(law[counts.start :], sizes, ball(index), bits)
        )

    @property
    def _possible_counts(self) -> range:
        """The numbers of up spins that the block can have, given the condition on the sign."""
        n, block = self._setting.n, self._setting.block
        return range(max(0, n // 2 + 1 - (n - block)) if self._setting.sign else 0, block + 1)

    def _of_law(self, statistic: Callable[[list[arb], int], arb]) -> Quantity:
        """A statistic of the law of the number of up spins in the block."""

        def enclose(bits: int) -> arb:
            with working_precision(self._precision(bits)):
                if self._law[0] < bits:
                    self._law = bits, self._averaged_law(self._question(bits, arb(0)))
                return statistic(self._law[1], bits)

        return settle(enclose, self.digits, "certified")

    def _averaged_law(self, question: Question) -> list[arb]:
        totals = [arb(0)] * (self._setting.block + 1)
        for chance, groups in self._fields():
            event, law = block_law(question, *groups)
            weight = chance * event if self._setting.sign == "joint" else chance
            totals = [total + weight * p for total, p in zip(totals, law, strict=True)]
        mass = sum(totals, arb(0))
        return [total / mass for total in totals]

    def of_first_moments(self, formula: Callable[[arb, arb], arb]) -> Quantity:
        """A function of E M and E M²."""
        return self._quantity(lambda totals: formula(*about(*self._moments(totals), arb(0))[:2]))

    def spread(self, power: int, *, is_central: bool = False) -> float:
        """The standard deviation of M or M², or of (M − EM)². It is 0 if it is too small to tell."""

        def variance(totals: list[arb]) -> arb:
            moments, centre = self._moments(totals)
            moved = about(moments, centre, centre + moments[0] if is_central else arb(0))
            return moved[2 * power - 1] - moved[power - 1] * moved[power - 1]

        try:
            return abs(float(self._quantity(variance, 2))) ** 0.5
        except Undecided:
            return 0.0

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

    def _quantity(
        self, statistic: Callable[[list[arb]], arb], digits: int | None = None
    ) -> Quantity:
        """A statistic of the mean of `_row` over fields, to the digits asked for."""

        def enclose(bits: int) -> arb:
            with working_precision(self._precision(bits)):
                if self._exact[0] < bits:
                    self._exact = bits, self._totals(self._question(bits, self._centre))
                return statistic(self._exact[1])

        return settle(enclose, digits or self.digits, "converged")

    @property
    def _is_even(self) -> bool:
        """Whether M and −M have the same law."""
        raise NotImplementedError

    @property
    def _is_block_direct(self) -> bool:
        """Whether the rows hold the block's own moments, and not those of all n spins."""
        return True

    def _typical_field(self) -> tuple[Groups, Groups]:
        raise NotImplementedError

    def _totals(self, question: Question) -> list[arb]:
        """The mean of `_row` over fields."""
        raise NotImplementedError

    def _fields(self) -> Iterator[tuple[arb, Sequence[Groups]]]:
        """Every field of the block and of the rest, with its chance."""
        raise NotImplementedError


def read_setting(
    law: Law,
    theta: Value,
    n: int,
    block: Value | None,
    sign: Sign | None,
    settings: Settings,
    **numbers: Value | None,
) -> Setting:
    """The numbers are z, tail, orlicz and centre. They may use n."""
    if sign not in (None, "per-field", "joint"):
        raise InputError(f"sign must be 'per-field' or 'joint', not {sign!r}")
    names = read_settings(settings) | {"n": sp.Integer(n)}
    read = {key: exact(value, names) for key, value in numbers.items() if value is not None}
    for key, value in read.items():
        if not (value.is_number and value.is_finite):
            raise InputError(f"{key} must be a number, not {numbers[key]}")
    if "centre" in read and not read.keys() & {"tail", "orlicz"}:
        raise InputError("centre has no effect without tail or orlicz")
    size = n if block is None else whole_number("block", block, 1, n)
    return Setting(
        n,
        temperature(theta, law, settings),
        size,
        sign,
        read.get("z"),
        read.get("tail"),
        read.get("orlicz"),
        read.get("centre", sp.S.Zero),
    )
