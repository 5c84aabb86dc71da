"""A mixin that gives a result the operators, rounding and formatting of a Python number."""

import math
import numbers
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from typing import Any

from verify.errors import Undecided

Operation = Callable[[Any, Any], Any]


def _binary(operation: Operation) -> tuple[Operation, Operation]:
    return (
        lambda self, other: self._combined(operation, other),
        lambda self, other: self._combined(lambda b, a: operation(a, b), other),
    )


def _comparison(operation: Operation) -> Operation:
    return lambda self, other: self._compared(operation, other)


def significant_digits(text: str) -> int:
    """How many significant digits the first number in a formatted text has."""
    mantissa = re.search(r"[\d.,_]*\d", text)
    return len(re.sub(r"\D", "", mantissa[0]).lstrip("0")) if mantissa else 0


@numbers.Real.register
class Numeric:
    """A subclass gives `_combined`, `_compared`, `_decimal`, `_bounds`, `__neg__` and `__float__`."""

    exact: Any
    evidence: Any
    error: float | None

    def __float__(self) -> float:
        raise NotImplementedError

    def _decimal(self, digits: int) -> Decimal:
        """The value to this many digits and some guard digits. Undecided if fewer are known."""
        raise NotImplementedError

    def _bounds(self, digits: int) -> tuple[Decimal, Decimal]:
        """The least and the greatest number that `_decimal` may stand for."""
        raise NotImplementedError

    def _is_near_a_tie(self, spec: str, digits: int) -> bool:
        low, high = (_formatted(end, spec) for end in self._bounds(digits))
        return low != high

    __add__, __radd__ = _binary(operator.add)
    __sub__, __rsub__ = _binary(operator.sub)
    __mul__, __rmul__ = _binary(operator.mul)
    __truediv__, __rtruediv__ = _binary(operator.truediv)
    __pow__, __rpow__ = _binary(operator.pow)
    __eq__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.lt, operator.le, operator.gt, operator.ge)
    )

    def _nearest(self) -> int:
        """The nearest integer, for which every digit before the point must be known."""
        if self.error and self.error > 1:
            raise Undecided(f"{self} is not known to the nearest integer")
        return round(self._decimal(max(1, self._decimal(0).adjusted() + 1)))

    def _neighbours(self) -> tuple[int, int]:
        """The floor and the ceiling."""
        nearest = self._nearest()
        if self.exact is None and self == nearest:
            raise Undecided(f"{self} is too near {nearest} to tell on which side it lies")
        return nearest - bool(self < nearest), nearest + bool(self > nearest)

    def __floor__(self) -> int:
        return self._neighbours()[0]

    def __ceil__(self) -> int:
        return self._neighbours()[1]

    def __trunc__(self) -> int:
        return math.ceil(self) if self < 0 else math.floor(self)

    __int__ = __trunc__

    def __floordiv__(self, other: Any) -> int:
        return math.floor(self / other)

    def __mod__(self, other: Any) -> Any:
        return self - other * (self // other)

    def __rfloordiv__(self, other: Any) -> int:
        return math.floor(other / self)

    def __rmod__(self, other: Any) -> Any:
        return other - self * (other // self)

    def __divmod__(self, other: Any) -> tuple[int, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[int, Any]:
        return other // self, other % self

    @property
    def real(self) -> Any:
        return self

    imag = 0

    def conjugate(self) -> Any:
        return self

    def __round__(self, places: int | None = None) -> Any:
        if places is not None and math.isinf(float(self)) and self._decimal(0).is_finite():
            raise OverflowError(f"{self} is too large for a float")
        if places is not None and places < 0:
            return float(round(self / 10**-places) * 10**-places)
        if self._is_near_a_tie(f".{places or 0}f", 0):
            raise Undecided(f"{self} is too near a tie to tell which way it rounds")
        return self._nearest() if places is None else float(format(self, f".{places}f"))

    def __complex__(self) -> complex:
        return complex(float(self))

    def __neg__(self) -> Any:
        raise NotImplementedError

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def _mpmath_(self, _precision: int, _rounding: str) -> Any:
        float(self)  # refuses a formula
        return self.value  # type: ignore[attr-defined]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        return np.array(float(self), dtype=dtype)

    def __format__(self, spec: str) -> str:
        """A spec without a precision or a type shows the usual digits."""
        if re.fullmatch(r"(.?[<>^])?([1-9]\d*)?", spec):
            return format(str(self), spec)
        float(self)  # refuses a formula
        if re.fullmatch(r"(.?[<>^=])?[-+ ]?z?#?\d*[,_]?", spec):
            shown, *error = str(self).partition(" ")
            return "".join([_formatted(Decimal(shown), spec), *error])
        spec = re.sub(
            r"^((?:.[<>^=])?[^.]*)([eEfFgGn%])$", r"\1.6\2", spec
        )  # the default of floats
        finer = re.sub(r"\d+(?=\D?$)", lambda old: str(int(old[0]) + 1), spec)
        for each in (spec, finer):
            if text := self._rounded(each):
                return text
        raise Undecided(f"{self} is not known to so many places")

    def _rounded(self, spec: str) -> str | None:
        """None if it is so near a tie that either rounding might be wrong."""
        digits = significant_digits(_formatted(self._decimal(0), spec).lstrip("0"))
        if general := re.search(r"\.(\d+)[gGn]?$", spec):  # it does not pad with zeros
            digits = max(digits, int(general[1]))
        value = self._decimal(digits)
        # The Decimal is rounded first, so the float is used only for its style of exponent.
        if not value or value.is_infinite():
            text = format(float(value), spec)
        elif spec[-1] not in "fF%" and 0 < digits <= 15 and abs(value.adjusted()) < 300:
            text = format(float(Context(digits).plus(value)), spec)
        else:
            text = _formatted(value, spec)
        # An estimate is shown to the second digit of its standard error, and no further.
        if self.error:
            finest = (
                math.log10(self.error) if self.evidence == "converged" else _last_place(str(self))
            )
            if finest > _last_place(text):
                raise Undecided(f"{self} is not known to so many places")
        return None if self._is_near_a_tie(spec, digits) else text


def _formatted(value: Decimal, spec: str) -> str:
    """Format a Decimal, emulating the options # and _ that only floats accept."""
    spec, underscores = re.subn(r"_(?![<>^=])", ",", re.sub(r"#(?![<>^=])", "", spec))
    with localcontext(rounding=ROUND_HALF_EVEN):
        return format(value, spec).replace(",", "_" if underscores else ",")


def _last_place(text: str) -> float:
    """The power of ten of the last digit of the first number in a text: −2 for "3.14"."""
    found = re.search(r"\d[\d,_]*\.?(\d*)(?:[eE]([-+]?\d+))?(%?)", text)
    return int(found[2] or 0) - len(found[1]) - 2 * len(found[3]) if found else math.inf
