"""The mean spin at finite n, for one given field."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np
import sympy as sp
from flint import arb

from verify.curie_weiss.finite.auxiliary import Groups
from verify.curie_weiss.finite.given import (
    MAX_ENUMERATED,
    Question,
    block_law,
)
from verify.curie_weiss.finite.magnetisation import Magnetisation, Setting, read_setting
from verify.errors import InputError
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value, exact, read_settings
from verify.laws.adapters import DOUBLE_DIGITS
from verify.laws.law import Atom, Law
from verify.numerics.quantity import (
    DEFAULT_DIGITS,
    MAX_DIGITS,
    Quantity,
    from_exact,
    settle,
)
from verify.numerics.results import TableRow


class QuenchedMagnetisation(Magnetisation):
    LABELS: ClassVar[dict[str, str]] = Magnetisation.LABELS | {
        "distribution": r"\text{distribution}"
    }

    def __init__(
        self, fields: list[sp.Expr], setting: Setting, digits: int, max_digits: int
    ) -> None:
        super().__init__(setting, digits, max_digits)
        self._counts = Counter(fields[: setting.block]), Counter(fields[setting.block :])

    @cached_property
    def distribution(self) -> list[TableRow]:
        """The probability of each value of the sum of all the spins, given its sign if that was asked."""
        n = self._setting.n
        if n > MAX_ENUMERATED:
            raise InputError(f"the whole distribution is given for n up to {MAX_ENUMERATED}")

        @lru_cache(maxsize=1)
        def law(bits: int) -> list[arb]:
            with working_precision(self._precision(bits)):
                block, rest = self._typical_field()
                return block_law(self._question(bits, arb(0)), [*block, *rest])[1]

        def chance(k: int) -> Quantity:
            if self._setting.sign and 2 * k <= n:
                return from_exact(sp.S.Zero, self.digits)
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

    def _fields(self) -> Iterator[tuple[arb, Sequence[Groups]]]:
        if self._setting.n > MAX_ENUMERATED:
            raise InputError(f"a tail or a norm is given for n up to {MAX_ENUMERATED}")
        yield arb(1), self._typical_field()


def quenched_field(
    fields: Sequence[Value],
    theta: Value,
    *,
    block: Value | None = None,
    positive: bool = False,
    distribution: bool = False,
    z: Value | None = None,
    tail: Value | None = None,
    orlicz: Value | None = None,
    centre: Value | None = None,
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
    setting = read_setting(
        empirical,
        theta,
        len(values),
        block,
        "per-field" if positive else None,
        set,
        z=z,
        tail=tail,
        orlicz=orlicz,
        centre=centre,
    )
    is_double = any(isinstance(value, float | np.floating) for value in known)
    return QuenchedMagnetisation(
        values,
        replace(setting, shows_distribution=distribution),
        digits,
        DOUBLE_DIGITS if is_double else MAX_DIGITS,
    )
