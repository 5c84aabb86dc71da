"""A number as users get it: correctly rounded, with its closed form and its evidence."""

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal, DefaultContext
from numbers import Integral, Real
from typing import Literal, NoReturn, get_args

import mpmath
import sympy as sp
from flint import arb

from verify.errors import InputError, Undecided
from verify.exclusion import exclusive
from verify.formulas.effort import attempt
from verify.formulas.escaping import latex_number
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import ball
from verify.formulas.values import exact
from verify.numerics.arithmetic import Numeric, Operation, significant_digits
from verify.numerics.balls import BITS_PER_DIGIT, give_or_take, sign_of, to_mpf

Evidence = Literal["exact", "certified", "converged", "statistical"]
Encloser = Callable[[int], arb]
"""A number that can be enclosed, from work done with a given number of bits."""

DEFAULT_DIGITS = 15
MAX_DIGITS = 1000
GUARD_BITS = 20
_SPARE_BITS = 40_000
_SPARE_BITS_OF_QUADRATURE = 700
"""How much precision may be added against cancellation. Quadrature pays far more for it."""

# Within this many digits of a tie, both neighbours are as near as the digits can say.
_TIE_DIGITS = 15
_TIE_GUARD = 60
"""An exact value is formatted from so many more digits, so that it is not rounded twice."""


@dataclass(frozen=True, eq=False)
class Quantity(Numeric):
    """A result: its rounded `text`, its `value` in mpmath, its `exact` form if known, and its evidence.

    `value` and `text` are None only for a formula in free parameters. It can be used as a number:
    arithmetic gives another, with the digits that survive.
    """

    value: mpmath.mpf | None
    text: str | None
    exact: sp.Expr | None
    evidence: Evidence
    error: float | None = None
    """The standard error of a statistical value, or the estimated error of an extrapolated one."""
    radius: mpmath.mpf | None = None
    """The radius of its ball, kept for results of arithmetic so that steps lose no digit."""
    tolerance: mpmath.mpf | None = None
    """The radius of the ball that `text` was rounded from. It tells `value` from a tie."""

    def __float__(self) -> float:
        if self.value is None:
            raise TypeError(f"{self} has free parameters")
        if (
            self.exact is not None
            and self.exact.is_finite
            and self._digits < DEFAULT_DIGITS
            and self.value
        ):
            return float(exclusive(from_exact)(self.exact, DEFAULT_DIGITS))
        return float(self.value)

    def _sympy_(self) -> sp.Expr:
        return sp.Float(self.value, self._digits) if self.exact is None else self.exact

    def __hash__(self) -> int:
        return hash(self.exact if self.value is None else float(self))

    def __bool__(self) -> bool:
        return self.value is None or bool(self.value and self != 0)

    @property
    def _digits(self) -> int:
        return significant_digits(self.text or "") or DEFAULT_DIGITS

    @property
    def _shown(self) -> sp.Expr:
        """The closed form without the conditions of its derivation, which the notes give."""
        assert self.exact is not None
        return self.exact.replace(
            lambda part: isinstance(part, sp.Piecewise) and len(part.args) == 1,
            lambda part: part.args[0].expr,
        )

    def __neg__(self) -> "Quantity":
        """Flip the sign of the text, since multiplying by −1 could cost a digit."""
        if self.exact is not None or not (self.value and self.text):
            return self._combined(operator.mul, -1)
        text = self.text[1:] if self.value < 0 else f"-{self.text}"
        return replace(self, value=mpmath.fneg(self.value, exact=True), text=text)

    @exclusive
    def _combined(self, operation: Operation, other: object) -> "Quantity":
        if (second := _as_quantity(other, self._digits)) is None:
            return NotImplemented
        if self.value is None or second.value is None:
            forms = (exact(q) if q.exact is None else q.exact for q in (self, second))
            return from_exact(operation(*forms), self._digits)
        a, b = sp.Dummy(real=True), sp.Dummy(real=True)
        known = [q._digits for q in (self, second) if q.exact is None and q.error is None]
        digits = min(
            known,
            default=max(self._digits, second._digits)
            if isinstance(other, Quantity)
            else self._digits,
        )
        if not (mpmath.isfinite(self.value) and mpmath.isfinite(second.value)):
            limit = operation(self._sympy_(), second._sympy_())
            found = _as_quantity(float(limit), digits) if limit.is_extended_real else None
            evidence = max(self.evidence, second.evidence, key=get_args(Evidence).index)
            return _no_value() if found is None else replace(found, evidence=evidence)
        formula = operation(a, b)
        if formula.subs({a: mpmath.sign(self.value), b: mpmath.sign(second.value)}).has(
            sp.zoo, sp.nan
        ):
            raise ZeroDivisionError("division by zero")
        try:
            return derived(formula, {a: self, b: second}, digits)
        except (InputError, Undecided):
            with working_precision(bits_for(digits) + 64):
                value = ball(formula, {a: self.ball(), b: second.ball()})
                if value.is_finite():
                    return _estimate(value, "converged")
                if operation is operator.pow and self.ball() < 0:
                    _no_value()
                raise Undecided("too few digits are known to bound the result") from None

    @exclusive
    def _compared(self, operation: Operation, other: object) -> bool:
        """Compare as floats with a float, else exactly. Equal if the known digits cannot tell."""
        if isinstance(other, float) and self.value is not None:
            return bool(operation(float(self), other))
        if (second := _as_quantity(other, self._digits)) is None:
            return NotImplemented
        if self.value is None or second.value is None:
            return self.exact == second.exact if operation is operator.eq else NotImplemented
        if self.exact is not None and second.exact is not None:
            return bool(operation(sign_of(self.exact - second.exact), 0))
        with working_precision(bits_for(max(self._digits, second._digits)) + 64):
            has_no_ball = "statistical" in (self.evidence, second.evidence) or mpmath.isinf(
                self.value
            )
            agree = (
                self.value == second.value
                if has_no_ball
                else self._rounded_from().overlaps(second._rounded_from())
            )
        return bool(operation(*((0, 0) if agree else (self.value, second.value))))

    @exclusive
    def _decimal(self, digits: int) -> Decimal:
        float(self)  # refuses a formula
        if abs(int((self.text or "").partition("e")[2] or 0)) > DefaultContext.Emax:
            raise Undecided(f"the exponent of {self} is too large to format")
        if self.exact is not None and self.exact.is_finite:
            finer = from_exact(self.exact, check_digits(digits or 1) + _TIE_GUARD)
            found = Decimal(finer.text or 0)
            if not found or any(found.as_tuple().digits[-_TIE_GUARD // 2 :]):
                return found
            # It may look like a tie, so the last place says on which side the value lies.
            side = sign_of(self.exact - sp.Rational(str(found)))
            context = Context(len(found.as_tuple().digits))
            return context.next_toward(found, Decimal(side * math.inf)) if side else found
        if digits > self._digits and self.error is None and self.exact is None:
            raise Undecided(f"{self} is known to {self._digits} digits, not {digits}")
        assert self.value is not None
        # All of its bits, since a cut might land on a tie.
        return Decimal(mpmath.nstr(self.value, max(digits, self._digits, self.value.bc) + 6))

    @exclusive
    def _bounds(self, digits: int) -> tuple[Decimal, Decimal]:
        estimated = self.error if self.evidence == "converged" else None
        middle, radius = self._decimal(digits), estimated or self.radius or self.tolerance
        if self.exact is not None or not radius:
            return middle, middle
        places, margin = max(len(middle.as_tuple().digits), self._digits) + 6, Decimal(str(radius))
        return (
            Context(places, ROUND_FLOOR).subtract(middle, margin),
            Context(places, ROUND_CEILING).add(middle, margin),
        )

    @exclusive
    def __str__(self) -> str:
        if self.error is not None:
            return f"{self.text} ± {self.error:.2g}"
        return self.text or to_text(self._shown)

    def __repr__(self) -> str:
        return f"<{self} ({self.evidence})>"

    def ball(self) -> arb:
        """An enclosure at the working precision, as wide as the last digit or the error."""
        if self.exact is not None:
            return ball(self.exact)
        value = arb(self.text or "nan")
        if not value.is_finite():
            return value
        if self.error is not None:
            return arb(self.value) + arb(0, self.error)
        if self.radius is not None:
            return arb(self.value) + give_or_take(arb(self.radius))
        digits = len(Decimal((self.text or "").partition("e")[0]).as_tuple().digits)
        return arb(self.value) * (1 + give_or_take(arb(10) ** (1 - digits)))

    def _rounded_from(self) -> arb:
        """The ball of the numbers that round to its text. `ball` is wider, as a margin."""
        is_enclosed = any(each is not None for each in (self.exact, self.error, self.radius))
        if is_enclosed or not (self.text and self.value):
            return self.ball()
        mantissa, _, exponent = self.text.partition("e")
        last_place = arb(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        return arb(self.text) + give_or_take(last_place * arb("0.5000001"))

    @exclusive
    def as_json(self) -> dict[str, str | float | None]:
        exact = None if self.exact is None else to_text(self._shown)
        error = {} if self.error is None else {"error": self.error}
        latex = {} if self.text else {"latex": self.latex()}
        return {"value": self.text, "exact": exact, "evidence": self.evidence, **error, **latex}

    @exclusive
    def latex(self) -> str:
        if self.text is None or (self.exact is not None and self.exact.is_Integer):
            return str(sp.latex(self._shown))
        decimal = latex_number(self.text)
        if self.error is not None:
            return rf"{decimal} \pm {sp.latex(float(f'{self.error:.2g}'))}"
        if self.exact is None or self.exact.is_infinite:
            return decimal
        return rf"{sp.latex(self.exact)} \approx {decimal}"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def _no_value() -> NoReturn:
    raise ValueError("the result is not a real number")


def _as_quantity(number: object, digits: int) -> Quantity | None:
    if isinstance(number, Quantity):
        return number
    if isinstance(number, sp.Expr) and number.is_number and number.is_real:
        return from_exact(exact(number), digits)
    if not isinstance(number, Real | Decimal | mpmath.mpf) or number != number:
        return None
    if abs(number) == math.inf:
        return infinite("exact", 1 if number > 0 else -1)  # type: ignore[operator]
    return from_exact(exact(int(number) if isinstance(number, bool) else number), digits)


def infinite(evidence: Evidence, sign: int = 1) -> Quantity:
    return Quantity(sign * mpmath.inf, "inf" if sign > 0 else "-inf", None, evidence)


def check_digits(digits: int) -> int:
    if (
        isinstance(digits, bool)
        or not isinstance(digits, Integral)
        or not 1 <= digits <= MAX_DIGITS
    ):
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")
    return int(digits)


def bits_for(digits: int) -> int:
    return int(digits * BITS_PER_DIGIT) + GUARD_BITS


def rising_precision(bits: int, *, by_quadrature: bool) -> Iterator[int]:
    """The precisions at which a question is tried before it is given up."""
    extra, most = 0, _SPARE_BITS_OF_QUADRATURE if by_quadrature else _SPARE_BITS
    while extra < most:
        yield bits + extra
        extra = 3 * extra + 64
    yield bits + most


def _written(rounded: Decimal, scale: int, digits: int) -> str:
    """rounded·10^scale. The scale is apart because it can exceed what a Decimal holds."""
    figures = "".join(map(str, rounded.as_tuple().digits)).ljust(digits, "0")
    sign, exponent = "-" * rounded.is_signed(), rounded.adjusted() + scale
    if -5 <= exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{figures}"
    whole, suffix = (exponent + 1, "") if 0 <= exponent < digits else (1, f"e{exponent:+d}")
    return sign + f"{figures[:whole]}.{figures[whole:]}".rstrip(".") + suffix


def rounded_text(value: arb, digits: int) -> str | None:
    """The digits to which the whole ball rounds, if there are such.

    A narrow ball around a tie gets one more digit, since either rounding might be wrong.

    >>> rounded_text(arb("[2.7183 +/- 1e-4]"), 3), rounded_text(arb("[2.715 +/- 1e-4]"), 3)
    ('2.72', None)
    >>> rounded_text(arb(1) / 8 + arb("[0 +/- 1e-30]"), 2), rounded_text(arb(1) / 8, 2)
    ('0.125', '0.12')
    """
    if value.is_zero():
        return "0"
    if not value.is_finite() or value.contains(0):
        return None
    middle, radius, scale = map(int, value.mid_rad_10exp(digits + 2 * _TIE_DIGITS))
    context = Context(prec=digits, Emax=10**9)
    low, high = (context.create_decimal(middle + side * radius) for side in (-1, 1))
    if low != high:
        is_narrow = radius * 10 ** (digits + _TIE_DIGITS) <= abs(middle)
        return rounded_text(value, digits + 1) if is_narrow else None
    return _written(context.create_decimal(middle), scale, digits)


def settle(
    enclose: Encloser,
    digits: int,
    evidence: Evidence,
    exact: sp.Expr | None = None,
    *,
    by_quadrature: bool = False,
) -> Quantity:
    """Raise the precision until the digits are known."""
    is_costly = by_quadrature or evidence not in ("exact", "certified")
    for bits in rising_precision(bits_for(digits), by_quadrature=is_costly):
        with working_precision(bits + GUARD_BITS):
            value = enclose(bits)
            if text := rounded_text(value, digits):
                return Quantity(to_mpf(value), text, exact, evidence, tolerance=to_mpf(value.rad()))
    if value.is_finite() and value.contains(0):
        raise Undecided(
            f"it is zero to within {value.abs_upper().str(2, radius=False)}, but no proof was found"
        )
    raise Undecided(f"{digits} digits were not reached with {bits} bits")


def with_error(value: arb | float, error: float, evidence: Evidence = "statistical") -> Quantity:
    """An estimate, written as far as the second digit of its error."""
    if not math.isfinite(error):
        raise Undecided("the error of an estimate is too large to state")
    centre = arb(value).mid()
    ratio = (
        (abs(centre) / error).log_base(10)
        if error and not centre.is_zero()
        else arb(DEFAULT_DIGITS - 2)
    )
    digits = max(1, min(MAX_DIGITS, int(float(ratio)) + 2))
    return Quantity(to_mpf(centre), rounded_text(centre, digits), None, evidence, error)


def _estimate(value: arb, evidence: Evidence) -> Quantity:
    """A ball as an estimate. Its error is a float, and must not underflow to 0."""
    return with_error(value, max(float(value.rad()), sys.float_info.min), evidence)


def derived(formula: sp.Expr, parts: Mapping[sp.Symbol, Quantity], digits: int) -> Quantity:
    """A formula in other quantities, with no more digits than theirs earn."""
    used = {name: part for name, part in parts.items() if formula.has(name)}
    if all(part.exact is not None or part.text == "inf" for part in used.values()):
        return from_exact(
            formula.subs({n: sp.oo if p.exact is None else p.exact for n, p in used.items()}),
            digits,
        )
    with working_precision(bits_for(digits) + 64):
        value = ball(formula, {name: part.ball() for name, part in used.items()})
        evidence = max((part.evidence for part in used.values()), key=get_args(Evidence).index)
        if any(part.error is not None for part in used.values()):
            return _estimate(value, evidence)
        texts = (rounded_text(value, shown) for shown in range(digits, 0, -1))
        if text := next(filter(None, texts), None):
            return Quantity(to_mpf(value), text, None, evidence, None, to_mpf(value.rad()))
    raise Undecided("no digit survives the cancellation")


def _without_saturation(expression: sp.Expr) -> sp.Expr:
    """In terms of 1 − tanh c wherever c is so large that no precision would tell tanh c from 1."""
    gaps = {
        t: sp.Dummy()
        for t in expression.atoms(sp.tanh)
        if t.args[0].is_Rational and t.args[0] > 1000
    }
    if not gaps:
        return expression
    hidden = {f: sp.Dummy() for f in expression.atoms(sp.Function) - {*gaps}}
    in_gaps = expression.xreplace({t: 1 - gap for t, gap in gaps.items()} | hidden)
    shown = {gap: 2 / (1 + sp.exp(2 * t.args[0])) for t, gap in gaps.items()} | {
        d: f for f, d in hidden.items()
    }
    return (attempt(lambda: sp.cancel(in_gaps)) or in_gaps).xreplace(shown)


def from_exact(expression: sp.Expr, digits: int) -> Quantity:
    if expression.free_symbols or expression.has(sp.Integral):
        return Quantity(None, None, expression, "exact")
    if expression.is_infinite:
        return infinite("exact", int(sp.sign(expression)))
    stable = _without_saturation(expression)
    quantity = settle(lambda _: ball(stable), digits, "exact", expression)
    if not expression.is_Rational or expression == 0:
        return quantity
    # A fraction can sit exactly on a tie, which no ball resolves.
    rounded = Context(prec=digits).divide(expression.p, expression.q)
    return Quantity(quantity.value, _written(rounded, 0, digits), expression, "exact")
