"""The outcome of a test on data, with a threshold that is asymptotic or holds a stated level."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from flint import arb

from verify.errors import InputError
from verify.numerics.floats import Floats
from verify.numerics.quantity import Quantity, infinite, settle
from verify.numerics.results import Results

_DIGITS_OF_A_STATISTIC = 10


def check_level(level: float) -> float:
    if not 1e-4 <= level <= 0.5:
        raise InputError(f"the level must be from 0.0001 to 0.5, not {level}")
    return level


def critical_value(null: Floats, level: float) -> float:
    """A new null value exceeds this with probability at most the level, however few were simulated."""
    return float(np.sort(null)[-int(level * (len(null) + 1) + 1e-9)])


class Decision(Results):
    LABELS: ClassVar[dict[str, str]] = {
        key: rf"\text{{{key.replace('_', ' ')}}}"
        for key in ("method", "reject", "statistic", "threshold", "p_value")
    }

    def __init__(self, level: float | None, digits: int, file_notes: Iterable[str]) -> None:
        super().__init__(digits, _DIGITS_OF_A_STATISTIC)
        self._level = None if level is None else check_level(level)
        for note in file_notes:
            self._note("file", note)

    def _observed(self) -> float:
        raise NotImplementedError

    def _null_values(self, level: float) -> Floats:
        raise NotImplementedError

    def _asymptotic_threshold(self) -> float:
        raise NotImplementedError

    def _compared(self, level: float) -> tuple[float, Floats]:
        """The observed statistic and its simulated null values, on one scale."""
        return self._observed(), self._null_values(level)

    @cached_property
    def _numbers(self) -> tuple[float, float, Floats | None]:
        """The statistic, the threshold, and the null values if they were simulated."""
        if self._level is None:
            threshold = self._asymptotic_threshold()
            return self._observed(), threshold, None
        observed, null = self._compared(self._level)
        self._note(
            "threshold",
            f"It holds the level {self._level:g} at this size, by {len(null)} draws from the null.",
        )
        # A null value that ties with the data must not fall below it by rounding.
        null = np.where(np.isclose(null, observed, rtol=1e-6, atol=1e-12), observed, null)
        return observed, critical_value(null, self._level), null

    def _shown(self, value: float) -> Quantity:
        if np.isinf(value):
            return infinite("converged", int(np.sign(value)))
        return settle(lambda _: arb(value), self.digits, "converged")

    @cached_property
    def reject(self) -> bool:
        return bool(self._numbers[0] > self._numbers[1])

    @cached_property
    def statistic(self) -> Quantity:
        return self._shown(self._numbers[0])

    @cached_property
    def threshold(self) -> Quantity:
        shown = self._shown(self._numbers[1])
        return shown if self._level is None else replace(shown, evidence="statistical")

    @cached_property
    def p_value(self) -> Quantity | None:
        """The rank of the data among the null draws. It is a valid p-value as it stands."""
        observed, _, null = self._numbers
        if null is None:
            self._note("p_value", "Give a level to simulate the null.")
            return None
        rank = (1 + int((null >= observed).sum())) / (len(null) + 1)
        return settle(lambda _: arb(rank), 3, "statistical")
