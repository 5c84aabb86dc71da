"""The far part of a sum or an integral, from the exact asymptotic expansion of its terms.

The terms are split into a steady part, which does not oscillate, and waves g(x)·exp(iωx). Their
expansions decide convergence. Beyond `threshold`, each term that an expansion ranks as small is
small and falling. From there the steady part is summed by Euler–Maclaurin, and the waves by parts.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from flint import acb, acb_series, arb

from verify.algebra import functions, scales, series
from verify.algebra.calculus import substituted
from verify.algebra.facts import NONNEGATIVE, Facts
from verify.algebra.forms import ONE, ZERO, Atom, Form, as_form, monomial_of, total
from verify.algebra.scales import UNIT, Scale, X
from verify.algebra.series import Expansion, Series, Term
from verify.errors import NoValue, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import Tape
from verify.judge.writing import name_of, written
from verify.numerics.balls import give_or_take, to_rational
from verify.numerics.enclosure import Rigour
from verify.numerics.pieces import x
from verify.syntax.tree import Binder

if TYPE_CHECKING:
    from verify.judge.evaluation.evaluator import Evaluator

_OCTAVES = (*range(5, 24), *range(24, 64, 4), *range(64, 720, 24))
"""The thresholds that are tried are 2^k, for these k."""
_LONG_EXPANSION = 9
"""The least number of terms of the steady part that are expanded for its integral."""
_QUICKLY = 20_000
"""Oscillating terms fall quickly if they are negligible this far beyond the start."""


def fraction_of(ball: arb) -> Fraction:
    middle = to_rational(ball)
    return Fraction(middle.p, middle.q)


class Tail:
    """The body of a sum or an integral, from the integer `start` to ∞."""

    def __init__(self, evaluator: "Evaluator", node: Binder, start: int, *, is_sum: bool) -> None:
        self._evaluator, self._exact, self._is_sum = evaluator, evaluator.exact(), is_sum
        self.start, top = start, self._exact.top
        self.variable = top.fresh(is_whole=is_sum)
        facts = top.facts.binding(self.variable).assuming(self.variable.to() - start, NONNEGATIVE)
        inner = top.with_name(node.variable, self.variable.to(), facts)
        try:
            self.form = self._exact.finite(lambda: self._exact.form(node.body, inner))
        except NoValue as failure:
            raise Undecided(str(failure)) from None
        self._facts: Facts = facts
        self._lowering = evaluator.lowering()
        self._lowering.variables = {name_of(self.variable): x}
        self._compared: set[tuple[Term, Term]] = set()
        self._order = scales.Order(facts)
        self._values: dict[Form, arb] = {}

    @property
    def rigour(self) -> Rigour:
        return max(self._exact.rigour, self._lowering.rigour)

    def tape(self, form: Form) -> Tape:
        """Compile the form, with numerator and denominator divided by the latter's top exponential.

        Interval arithmetic cannot divide two huge numbers accurately.
        """
        exponentials = {
            monomial_of(p for p in monomial if p[0].kind == "exp" and self.variable in p[0].free)
            for monomial in form.denominator
        }
        sizes = {m: self._size(Form({m: Fraction(1)})) for m in sorted(exponentials, key=repr)}
        largest = min(sizes, key=lambda m: self._order.descending(sizes[m] or UNIT))
        parts = (Form(p) / Form({largest: Fraction(1)}) for p in (form.numerator, form.denominator))
        balanced = form if form.is_polynomial else Form(*(part.numerator for part in parts))
        return Tape([self._lowering(written(balanced, self.variable))], x)

    # What the expansions say

    def _expanded(self, form: Form, least: int = 0) -> Series:
        def of(expansion: Expansion) -> Series:
            found = expansion.of(form)
            if found.terms and self.variable not in found.terms[0][1].free:
                found = expansion.leading(found)
            elif not found.terms and found.error is not None and not self._is_fast(found.error):
                raise series.TooShort("the terms of an expansion cancel")
            self._compared |= set() if least else expansion.compared
            return found

        return series.expanding(self._facts, self.variable, of, least)

    def _size(self, form: Form) -> Scale | None:
        found = self._expanded(form)
        return found.terms[0][0] if found.terms else found.error

    def _is_fast(self, scale: Scale) -> bool:
        """Whether it falls faster than every power."""
        return self._is_exponential(scale) and self._order.growth(scale) < 0

    def _is_exponential(self, scale: Scale) -> bool:
        """Whether it grows or falls faster than every power."""
        return (
            bool(scale)
            and self._order.compare(
                scales.as_scale(self._order.ranked(scale)[0][0]), scales.as_scale(0)
            )
            > 0
        )

    @cached_property
    def falls_quickly(self) -> bool:
        """Whether the terms soon cease to matter, however they oscillate."""
        if (size := self._size(self.form)) is None:
            return True
        if not self._is_fast(size):
            return False
        is_steady = (
            self.variable not in total(a.to() for a in self.form.atoms if a.kind == "cis").free
        )
        decay = scales.log_at(size, arb(_QUICKLY + self.start), self._value)
        return is_steady or decay < -self._evaluator.bits or self._parts is None

    @cached_property
    def _parts(self) -> dict[Form, Form] | None:
        """The amplitude of each frequency, if the form can be split so."""
        k = self.variable

        def is_wave(atom: Atom) -> bool:
            return atom.kind == "cis" and k in atom.free and k not in (atom.args[0] / k.to()).free

        if any(map(is_wave, Form(self.form.denominator).atoms)):
            return None
        parts: dict[Form, Form] = {}
        for monomial, coefficient in self.form.numerator.items():
            frequency = total(atom.args[0] * e for atom, e in monomial if is_wave(atom)) / k.to()
            rest = Form({tuple(p for p in monomial if not is_wave(p[0])): coefficient})
            parts[frequency] = parts.get(frequency, ZERO) + rest
        return {frequency: part / Form(self.form.denominator) for frequency, part in parts.items()}

    @cached_property
    def _split(self) -> dict[Form, Form]:
        if self._parts is None:
            raise Undecided("the terms oscillate in a way that cannot be followed")
        for part in self._parts.values():
            if any(self.variable in c.free for _, c in self._expanded(part).terms):
                raise Undecided("the terms oscillate in a way that cannot be followed")
        return self._parts

    @property
    def steady(self) -> Form:
        return self._split.get(ZERO, ZERO)

    @property
    def waves(self) -> dict[Form, Form]:
        return {frequency: part for frequency, part in self._split.items() if frequency}

    def divergence(self) -> int:
        """The sign with which it diverges, or 0 if it converges. NoValue if it does neither."""
        lasting = [
            s
            for s in map(self._size, self.waves.values())
            if s is not None and self._order.growth(s) >= 0
        ]
        if any(self._effective_frequency(frequency).contains(0) for frequency in self.waves):
            raise Undecided("a frequency may be zero")
        leading = self._expanded(self.steady).terms[:1]
        if not leading or self._is_summable(leading[0][0]):
            if lasting:
                raise NoValue("the terms do not die away, so it does not converge")
            return 0
        scale, coefficient = leading[0]
        # A wave's partial sums are of the order of its terms. Those of a power are x times larger.
        is_power = not self._is_exponential(scale)
        if any(self._order.compare(size, scale) > 0 or not is_power for size in lasting):
            raise Undecided("the terms grow and oscillate")
        if len(signs := self._facts.signs(coefficient)) > 1:
            raise Undecided("the sign of the terms is not known")
        return min(signs)

    def _is_summable(self, scale: Scale) -> bool:
        """Bertrand's test: compare with 1/(x·log x·log log x…), which just diverges."""
        depth = max((key for key, _ in scale if isinstance(key, int)), default=0) + 2
        return (
            self._order.growth(scales.product(scale, frozenset((k, ONE) for k in range(depth)))) < 0
        )

    def _value(self, form: Form) -> arb:
        if form not in self._values:
            self._values[form] = self._exact.consulted(self._exact.value(form)).ball
        return self._values[form]

    def _magnitude(self, coefficient: Form) -> arb:
        """The size of a bounded coefficient.

        If it oscillates, the sum of its sizes at three points.
        """
        if self.variable not in coefficient.free:
            parts = (coefficient, coefficient * functions.IMAGINARY)[: 1 + coefficient.oscillates]
            return sum((self._value(part).abs_upper() for part in parts), arb(0))
        places = ({self.variable: as_form(self.start + 1000 + k)} for k in range(3))
        return sum(
            (self._magnitude(substituted(self._facts, coefficient, p)) for p in places), arb(0)
        )

    def threshold(self) -> int:
        """A power of 2 beyond which the sizes are monotone, and each small term is really small.

        That is, below e^−1.4 ≈ 1/4 of the term that the expansion ranked above it.
        """
        ratios = [
            (scales.quotient(m, lead), self._magnitude(c) / self._magnitude(a))
            for (lead, a), (m, c) in self._compared
        ]
        sizes = (
            [self._size(self.form)] if self.falls_quickly else map(self._size, self._split.values())
        )
        falling = [
            scales.product(s, scales.raised(X, 2)) if self._is_fast(s) else s for s in sizes if s
        ]
        for octaves in _OCTAVES:
            far = arb(2) ** octaves
            if (
                far > self.start
                and all(self._is_monotone(s, far) for s in falling)
                and all(
                    self._is_monotone(scale, far)
                    and size.log() + scales.log_at(scale, far, self._value) < -1.4
                    for scale, size in ratios
                    if not size.is_zero()
                )
            ):
                return 1 << octaves
        raise Undecided("the terms may change their ways too far out to be followed")

    def _is_monotone(self, scale: Scale, far: arb) -> bool:
        """Whether log(scale)'s leading term at `far` is over twice those of opposite sign."""
        logs = [
            self._value(c) * scales.key_at(key, far, self._value)
            for key, c in self._order.ranked(scale)
        ]
        against = sum((abs(term) for term in logs[1:] if not term * logs[0] > 0), arb(0))
        inner = (key for key, _ in scale if not isinstance(key, int))
        return (not logs or abs(logs[0]) > 2 * against) and all(
            self._is_monotone(k, far) for k in inner
        )

    # The part beyond a cut

    @property
    def _derivatives(self) -> int:
        return min(self._evaluator.bits, 400) // 5 + 4

    def _effective_frequency(self, frequency: Form) -> arb:
        """|ω|, or |1 − exp(iω)| for a sum. Each step by parts divides by it."""
        omega = self._value(frequency)
        return abs(2 * (omega / 2).sin() if self._is_sum else omega)

    def first_cut_for_waves(self) -> int:
        slowest = min(self._effective_frequency(frequency).abs_lower() for frequency in self.waves)
        return max(self.threshold(), int(fraction_of(8 * self._derivatives / slowest)) + 1)

    def of_waves(self, cut: int) -> arb:
        """The tail of the waves from the cut on, by repeated summation or integration by parts."""
        found = arb(0)
        with working_precision(
            self._evaluator.bits + 4 * cut.bit_length() + 64, terms=self._derivatives + 1
        ):
            for frequency, part in self.waves.items():
                omega = self._value(frequency)
                step = acb_series([acb(0, omega), 1])
                kernel = (1 - step.exp()).inv() if self._is_sum else -step.inv()
                real, imaginary = (
                    self._taylor(p, cut) for p in (_real(part), _real(part / functions.IMAGINARY))
                )
                slopes = list(map(acb, real, imaginary))
                found += _applied(kernel.coeffs(), slopes, acb(0, omega * cut).exp())
        return found

    def _taylor(self, form: Form, cut: int) -> list[arb]:
        return self.tape(form).taylor(arb(cut), self._derivatives)

    @cached_property
    def _integrable_terms(self) -> list[tuple[arb, arb, arb]]:
        """The steady part as terms c·x^a·log^b x up to O(x^(−3/2)), given as (c, a + 1, b + 1)."""
        found = self._expanded(self.steady, _LONG_EXPANSION)
        terms, error = [], found.error
        for scale, coefficient in found.terms:
            if any(key not in (0, 1) for key, _ in scale):
                error = scale
                break
            powers = (dict(scale).get(key, ZERO) for key in (0, 1))
            terms.append((coefficient, *powers))
        if error is not None and self._order.compare(error, scales.raised(X, Fraction(-3, 2))) > 0:
            raise Undecided("the sum converges too slowly to be followed")
        return [(self._value(c), self._value(a + 1), self._value(b + 1)) for c, a, b in terms]

    def of_steady(self, cut: int) -> arb:
        """The tail of the steady part from the cut on, by the Euler–Maclaurin formula.

        The integral is that of the expansion. The corrections use derivatives of the terms
        themselves.
        """
        terms = self._integrable_terms
        with working_precision(self._evaluator.bits + 4 * cut.bit_length() + 64):
            log, area = arb(cut).log(), arb(0)
            for c, a, b in terms:
                area += c * (
                    -(log**b) / b if a.is_zero() else (-a * log).gamma_upper(b) / (-a) ** b
                )
            slopes = self._taylor(self.steady, cut)
            kernel = [
                arb(0.5),
                *(-arb.bernoulli(m + 1) / arb(m + 1).fac() for m in range(1, len(slopes))),
            ]
            return area + _applied(kernel, list(map(acb, slopes)), acb(1))


def _real(form: Form) -> Form:
    return (form + form.conjugate()) / 2 if form.oscillates else form


def _applied(kernel: Sequence[arb | acb], taylor: list[acb], phase: acb) -> arb:
    """The real part of phase·Σ kernelₘ·g^(m). The series is asymptotic, so its last terms are its error."""
    terms = [k * c * arb(m).fac() for m, (k, c) in enumerate(zip(kernel, taylor, strict=False))]
    return (phase * sum(terms, acb(0))).real + give_or_take(4 * sum(map(abs, terms[-3:]), arb(0)))
