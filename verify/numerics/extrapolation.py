"""Take a sequence of finite-size values to its limit, or say that it does not settle."""

import sys
from collections.abc import Sequence
from itertools import pairwise

from flint import arb

from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Value, exact
from verify.numerics.quantity import Quantity, with_error

MIN_TERMS = 6
_SAFETY = 10
"""The stated error is this multiple of the spread of the last three estimates."""


def extrapolate(
    sizes: Sequence[int], values: Sequence[Quantity | arb | Value], *, power: Value | None = None
) -> Quantity:
    """The limit as the size grows, with an estimate of its error.

    If the corrections are a series in size^−power, Richardson's method takes any sizes. Otherwise
    the sizes must grow by a fixed factor, and Wynn's epsilon method removes powers and logarithms
    without knowing them. The error is ten times the spread of the last three estimates.

    >>> sizes = [2**k for k in range(12)]
    >>> round(extrapolate(sizes, [f"3 + {n}^(-1/3) - 2/{n}" for n in sizes]).value, 12)
    3.0
    """
    if (
        len(sizes) != len(values)
        or len(sizes) < MIN_TERMS
        or any(b <= a for a, b in pairwise(sizes))
    ):
        raise InputError(f"give one value for each of at least {MIN_TERMS} increasing sizes")
    if power is None and any(
        b * b != a * c for a, b, c in zip(sizes, sizes[1:], sizes[2:], strict=False)
    ):
        raise InputError("without a power, the sizes must grow by a fixed factor")
    with working_precision(4096):
        terms = [_with_its_rounding(value) for value in values]
        if not all(term.is_finite() for term in terms):
            raise Undecided("the sequence is not finite")
        steps = [abs(b - a) for a, b in pairwise(terms)]
        rates = [
            step / (arb(b) / a).log() for step, (a, b) in zip(steps, pairwise(sizes), strict=True)
        ]
        # Both methods also assign a value to a sequence that diverges.
        if not all(later.contains(0) or later < earlier for earlier, later in pairwise(rates[-3:])):
            raise Undecided("the sequence does not settle: its steps are not shrinking")
        columns = (
            _wynn(terms)
            if power is None
            else _richardson(terms, [arb(n) ** -ball(exact(power)) for n in sizes])
        )
        error, limit = min(
            ((_spread(column[-3:]), column[-1]) for column in columns if len(column) >= 3),
            key=lambda candidate: candidate[0],
        )
        # A sequence such as 1/log n creeps on, and gains little from either method.
        is_at_rounding = error <= _SAFETY * max(term.rad() for term in terms)
        if not (is_at_rounding or _SAFETY * error < steps[-1] / 10):
            raise Undecided(
                "the sequence does not settle: successive estimates of its limit disagree"
            )
        return with_error(limit, max(_SAFETY * float(error), sys.float_info.min), "converged")


def _with_its_rounding(value: Quantity | arb | Value) -> arb:
    """The value as a ball that covers its rounding error."""
    if isinstance(value, arb):
        return value
    if not isinstance(value, Quantity):
        number = ball(exact(value))
        return number * arb(1, 2.0**-52) if isinstance(value, float) else number
    if value.text is None or value.error is not None:
        raise InputError("only exact finite-size values can be extrapolated")
    return value.ball()


def _spread(estimates: list[arb]) -> arb:
    gaps = [(estimate - estimates[-1].mid()).abs_upper() for estimate in estimates]
    return max(gaps) if all(gap.is_finite() for gap in gaps) else arb.pos_inf()


def _richardson(terms: list[arb], steps: list[arb]) -> list[list[arb]]:
    """Neville's table for the polynomial through the terms, at step 0."""
    columns = [terms]
    for span in range(1, len(terms)):
        rows = zip(pairwise(columns[-1]), steps, steps[span:], strict=False)
        columns.append([(b * first - a * last) / (first - last) for (a, b), first, last in rows])
    return columns


def _wynn(terms: list[arb]) -> list[list[arb]]:
    """The even columns of the epsilon table. Column 2k removes k geometric corrections."""

    def table(values: list[arb]) -> list[list[arb]]:
        columns = [[arb(0)] * (len(values) + 1), values]
        while len(columns[-1]) > 1:
            rows = zip(columns[-2][1:], pairwise(columns[-1]), strict=False)
            columns.append([before + 1 / (b - a) for before, (a, b) in rows])
        return columns[1::2]

    # Balls overstate the effect of rounding here by many digits, so it is measured by perturbation.
    centres = table([term.mid() for term in terms])
    shaken = table([term.mid() + (-1) ** k * term.rad() for k, term in enumerate(terms)])
    return [
        [value + arb(0, (value - other).abs_upper()) for value, other in zip(*pair, strict=True)]
        for pair in zip(centres, shaken, strict=True)
    ]
