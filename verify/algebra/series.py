"""Asymptotic expansions as x → ∞, with exact coefficients and the order of what is left out.

A coefficient may hold x, but only through sines and cosines, and is always bounded.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import count, islice
from math import factorial, prod
from typing import TypeVar

from verify.algebra import calculus, functions, identities, scales, special
from verify.algebra.facts import ANY, NULL, POSITIVE, Facts, Signs
from verify.algebra.forms import ONE, ZERO, Atom, Form, Polynomial, Rational, as_form, symbol, total
from verify.algebra.functions import HALF, IMAGINARY, PI, bernoulli
from verify.algebra.scales import UNIT, Order, Scale, X
from verify.errors import NoValue, Undecided
from verify.syntax.rules import row_of

Term = tuple[Scale, Form]
Result = TypeVar("Result")

_LENGTHS = (2, 4, 8, 16, 28)
"""The numbers of terms that are tried in turn, for as long as all of them cancel."""


class TooShort(Undecided):
    """The terms that were kept have cancelled."""


@dataclass(frozen=True)
class Series:
    terms: tuple[Term, ...]
    """The largest first."""
    error: Scale | None = None
    """What is left out is O of this."""


def constant(value: Form | Rational) -> Series:
    return Series(((UNIT, as_form(value)),) if value else ())


class Expansion:
    """Arithmetic on series of a given length."""

    def __init__(self, facts: Facts, variable: Atom, length: int) -> None:
        self.facts, self.variable, self.length = facts, variable, length
        self.order = Order(facts)
        self.compared: set[tuple[Term, Term]] = set()
        """Pairs (larger, smaller) of ranked terms. `Tail` finds from where on that holds."""
        self._atoms: dict[tuple[Atom, Rational], Series] = {}

    def of(self, form: Form) -> Series:
        if self.variable not in form.free:
            return constant(form)
        above = self._of_polynomial(form.numerator)
        if form.is_polynomial:
            return above
        return self.times(above, self.power(self._of_polynomial(form.denominator), -ONE))

    def leading(self, series: Series) -> Series:
        """Drop the leading terms that are zero.

        The first that remains must be shown not to vanish.
        """
        for index, (_, coefficient) in enumerate(series.terms):
            if self.facts.is_nonzero(coefficient):
                return Series(series.terms[index:], series.error)
            if not identities.is_zero(self.facts, coefficient):
                raise Undecided("the leading term of an expansion may vanish")
        if series.error is not None:
            raise TooShort("the terms of an expansion cancel")
        return Series(())

    def sign(self, series: Series) -> int:
        """The sign of the series for all large x."""
        if not (terms := self.leading(series).terms):
            return 0
        if len(signs := self.facts.signs(terms[0][1])) > 1:
            raise Undecided("the sign of an expansion is not known")
        return min(signs)

    def parts(self, series: Series) -> tuple[list[Term], Form, Series]:
        """The terms that grow, the one that is bounded, and the series of those that vanish."""
        if series.error is not None and self.order.growth(series.error) >= 0:
            raise TooShort("an expansion is not known to within o(1)")
        large, bounded, small = (
            [term for term in series.terms if self.order.growth(term[0]) == g] for g in (1, 0, -1)
        )
        large = [term for term in large if not identities.is_zero(self.facts, term[1])]
        return large, total(c for _, c in bounded), Series(tuple(small), series.error)

    # Arithmetic

    def _collected(self, terms: Iterable[Term], errors: Iterable[Scale | None]) -> Series:
        sums: dict[Scale, Form] = {}
        for scale, coefficient in terms:
            sums[scale] = sums[scale] + coefficient if scale in sums else coefficient
        ranked = sorted(
            (t for t in sums.items() if t[1]), key=lambda t: self.order.descending(t[0])
        )
        bounds = [e for e in errors if e is not None] + [s for s, _ in ranked[self.length :][:1]]
        error = min(bounds, key=self.order.descending, default=None)
        kept = (t for t in ranked if error is None or self.order.compare(t[0], error) > 0)
        return Series(tuple(kept), error)

    def plus(self, *summands: Series) -> Series:
        series = self._collected(
            (t for s in summands for t in s.terms), (s.error for s in summands)
        )
        if series.terms:
            heads = [s.terms[0] for s in summands if s.terms]
            smaller = (t for t in heads if self.order.compare(series.terms[0][0], t[0]) > 0)
            self.compared |= {(series.terms[0], term) for term in (*smaller, *series.terms[1:])}
        return series

    def times(self, first: Series, second: Series) -> Series:
        errors = []
        for one, other in ((first, second), (second, first)):
            size = other.terms[0][0] if other.terms else other.error
            if one.error is not None and size is not None:
                errors.append(scales.product(one.error, size))
        error = min(errors, key=self.order.descending, default=None)
        terms = []
        for scale, coefficient in first.terms:
            for other_scale, factor in second.terms:
                both = scales.product(scale, other_scale)
                if error is not None and self.order.compare(both, error) <= 0:
                    break
                terms.append((both, coefficient * factor))
        return self._collected(terms, [error])

    def scaled(self, series: Series, factor: Form | Rational) -> Series:
        return self.times(series, constant(factor))

    def _composed(self, coefficients: Iterable[Form | Rational], small: Series) -> Series:
        """Σ aⱼ·smallʲ, for a power series that is at least asymptotic."""
        size = small.terms[0][0] if small.terms else small.error
        if size is None:
            return constant(next(iter(coefficients)))
        kept = list(islice(coefficients, self.length + 1))
        result = Series((), UNIT)
        for coefficient in reversed(kept):
            result = self.times(result, small)
            result = self._collected((*constant(coefficient).terms, *result.terms), [result.error])
        self.compared |= {((UNIT, ONE), term) for term in small.terms[:1]}
        return result

    def _relative(self, series: Series) -> tuple[Scale, Form, Series]:
        """Write the series as c·scale·(1 + small), and return the scale, c and small."""
        if not (series := self.leading(series)).terms:
            raise Undecided("an expansion is zero")
        (scale, coefficient), *rest = series.terms
        inverse = Series(((scales.raised(scale, -1), 1 / coefficient),))
        return scale, coefficient, self.times(Series(tuple(rest), series.error), inverse)

    # Functions

    def power(self, series: Series, exponent: Form) -> Series:
        if exponent.is_whole and exponent.rational is not None and 0 < exponent.rational <= 8:
            return reduce(self.times, [series] * int(exponent.rational))
        scale, coefficient, small = self._relative(series)
        if not exponent.is_whole and self.facts.signs(coefficient) != POSITIVE:
            raise Undecided("a root of what may be negative")
        head = scales.raised(scale, exponent), functions.power(self.facts, coefficient, exponent)
        binomials = (functions.binomial(self.facts, exponent, as_form(j)) for j in count())
        return self.times(Series((head,)), self._composed(binomials, small))

    def exp(self, series: Series) -> Series:
        large, bounded, small = self.parts(series)
        if any(self.variable in coefficient.free for _, coefficient in large):
            raise Undecided("an exponent oscillates without bound")
        scale = reduce(scales.product, (scales.exponential(*term) for term in large), UNIT)
        head = Series(((scale, functions.exp(self.facts, bounded)),))
        return self.times(head, self._composed((Fraction(1, factorial(j)) for j in count()), small))

    def _cis(self, series: Series) -> Series:
        large, bounded, small = self.parts(series)
        phase = total(c * scales.as_form(self.facts, scale, self.variable) for scale, c in large)
        rest = self._composed((IMAGINARY**j / factorial(j) for j in count()), small)
        return self.scaled(rest, functions.cis(self.facts, phase + bounded))

    def _log(self, series: Series) -> Series:
        scale, coefficient, small = self._relative(series)
        large = (Series(((scales.as_scale(key), c),)) for key, c in scale)
        rest = self._composed((Fraction(j and (-1) ** (j + 1), j or 1) for j in count()), small)
        return self.plus(*large, constant(functions.log(self.facts, coefficient)), rest)

    def _log_gamma(self, series: Series) -> Series:
        """Stirling's series."""
        terms = (j % 2 and bernoulli(j + 1) / (j * (j + 1)) for j in count())
        return self.plus(
            self.times(self.plus(series, constant(-HALF)), self._log(series)),
            self.scaled(series, -1),
            constant(functions.log(self.facts, 2 * PI) / 2),
            self._composed(terms, self.power(series, -ONE)),
        )

    def _at_infinity(self, atom: Atom, series: Series) -> Series:
        """The asymptotic series of atan, erfc or polygamma, whose argument tends to ±∞."""
        sign = self.sign(series)
        size = self.scaled(series, sign)
        inverse = self.power(size, -ONE)
        if atom.kind == "atan":
            terms = (Fraction((-1) ** (j // 2 + 1) * (j % 2), j) if j else PI / 2 for j in count())
            return self.scaled(self._composed(terms, inverse), sign)
        if atom.kind == "erfc":
            odd = (j % 2 and prod(Fraction(-k, 2) for k in range(1, j - 1, 2)) for j in count())
            decay = self.exp(self.scaled(self.times(size, size), -1))
            tail = self.times(decay, self._composed(odd, inverse))
            tail = self.scaled(tail, sign / functions.sqrt(self.facts, PI))
            return self.plus(constant(1 - sign), tail)
        if atom.kind == "polygamma" and sign > 0:
            m = int(atom.args[0].rational or 0)
            series_part = (
                (-1) ** (m + 1 + j) * bernoulli(j) * Fraction(factorial(j + m - 1), factorial(j))
                if j + m
                else 0
                for j in count()
            )
            rest = self._composed(series_part, inverse)
            return (
                self.times(rest, self.power(size, as_form(-m)))
                if m
                else self.plus(self._log(size), rest)
            )
        raise Undecided("the behaviour of a function at infinity is not known")

    def _taylor(self, atom: Atom, point: Form, small: Series) -> Series:
        """The Taylor series of the atom's function at point + small. It must be smooth there."""
        is_fraction = point.rational is not None and not point.is_whole
        if (
            atom.kind in ("gamma", "polygamma")
            and not is_fraction
            and self.facts.signs(point) != POSITIVE
        ):
            raise Undecided("a function may have a pole here")
        if row_of(atom.kind) and not special.is_smooth(
            self.facts, atom.kind, (*atom.args[:-1], point)
        ):
            raise Undecided("a function may not be smooth here")
        place = symbol(f"near {point.order.hex()}")
        near = self.facts.binding(place)
        if row_of(atom.kind):
            moved = Atom(atom.kind, *atom.args[:-1], place.to())
            near = reduce(lambda f, pair: f.assuming(*pair), special.singularities(moved), near)

        def coefficients() -> Iterator[Form]:
            slope = Atom(atom.kind, *atom.args[:-1], place.to()).to()
            for j in count(1):
                yield calculus.substituted(self.facts, slope, {place: point})
                slope = calculus.derivative(near, slope, place) / j

        return self._composed(coefficients(), small)

    def _zeta(self, form: Form) -> Series:
        """ζ(s) as Σ j^(−s) for s → ∞, and as 1/(s − 1) + γ + O(s − 1) for s → 1."""
        series = self.of(form)
        if self._tends_to_infinity(form):
            logs = (functions.log(self.facts, as_form(j)) for j in range(1, self.length + 2))
            *terms, last = (self.exp(self.scaled(series, -log)) for log in logs)
            return self.plus(*terms, Series((), last.terms[0][0]))
        large, bounded, small = self.parts(series)
        if large or bounded != 1:
            raise Undecided("no expansion is known for ζ there")
        rest = Series(constant(functions.EULER).terms, self._relative(small)[0])
        return self.plus(self.power(small, -ONE), rest)

    def _of_function(self, atom: Atom) -> Series:
        if atom.kind == "rgamma":
            return self.power(self._of_function(Atom("gamma", *atom.args)), -ONE)
        if atom.kind == "zeta":
            return self._zeta(atom.args[0])
        if atom.kind == "integral" and self.facts.expanded:
            found: Series = self.facts.expanded(self, atom)
            return found
        if not (atom.kind in _EXPANDABLE or row_of(atom.kind)) or any(
            self.variable in arg.free for arg in atom.args[:-1] if atom.kind != "pow"
        ):
            raise Undecided("no expansion is known for a part of the formula")
        series = self.of(atom.args[-1])
        if atom.kind == "log":
            inner = atom.args[0].atom
            if inner and inner.kind == "gamma" and self._tends_to_infinity(inner.args[0]):
                return self._log_gamma(self.of(inner.args[0]))
            return self._log(series)
        if atom.kind in ("abs", "sign"):
            try:
                sign = self.sign(series)
            except TooShort:
                raise
            except Undecided:  # it keeps changing, but its size is still known
                return Series((), series.terms[0][0] if atom.kind == "abs" else UNIT)
            return self.scaled(series, sign) if atom.kind == "abs" else constant(sign)
        if atom.kind == "pow":
            base = self.of(atom.args[0])
            if self.sign(base) <= 0:
                raise Undecided("a power of what is not positive")
            return self.exp(self.times(series, self._log(base)))
        large, bounded, small = self.parts(series)
        if atom.kind == "floor":
            return self.plus(series, Series((), UNIT)) if large else self._floor(bounded, small)
        if atom.kind == "gamma" and self._tends_to_infinity(atom.args[0]):
            return self.exp(self._log_gamma(series))
        if (
            atom.kind == "gamma"
            and not large
            and bounded.is_whole
            and bounded.rational is not None
            and -99 < bounded.rational < 1
        ):
            above = self._of_function(Atom("gamma", atom.args[0] + 1))
            return self.times(above, self.power(series, -ONE))
        return self._at_infinity(atom, series) if large else self._taylor(atom, bounded, small)

    def _floor(self, point: Form, small: Series) -> Series:
        if point.rational is None:
            raise Undecided("a function may jump here")
        is_below = point.is_whole and self.sign(small) < 0
        return constant(functions.integer_part(self.facts, point) - int(is_below))

    def _tends_to_infinity(self, form: Form) -> bool:
        series = self.of(form)
        return bool(self.parts(series)[0]) and self.sign(series) > 0

    def _of_power(self, atom: Atom, exponent: Rational) -> Series:
        if (atom, exponent) not in self._atoms:
            if atom is self.variable:
                found = Series(((scales.raised(X, exponent), ONE),))
            elif atom.kind == "root":
                found = self.power(self.of(atom.args[0]), as_form(exponent))
            elif exponent == 1:
                found = self._of_function(atom)
            else:
                found = self.power(self._of_power(atom, 1), as_form(exponent))
            self._atoms[atom, exponent] = found
        return self._atoms[atom, exponent]

    def _of_polynomial(self, polynomial: Polynomial) -> Series:
        summands = []
        for monomial, coefficient in polynomial.items():
            fixed = tuple(power for power in monomial if self.variable not in power[0].free)
            factors = [constant(Form({fixed: coefficient}))]
            exponents = {"exp": ZERO, "cis": ZERO}
            for atom, exponent in monomial:
                if (atom, exponent) in fixed:
                    continue
                if atom.kind in exponents:
                    exponents[str(atom.kind)] += atom.args[0] * exponent
                else:
                    factors.append(self._of_power(atom, exponent))
            factors += [self.exp(self.of(exponents["exp"])), self._cis(self.of(exponents["cis"]))]
            summands.append(reduce(self.times, factors))
        return self.plus(*summands)


_EXPANDABLE = {
    "log",
    "abs",
    "sign",
    "pow",
    "gamma",
    "polygamma",
    "atan",
    "erfc",
    "floor",
    "ratio",
    "density",
}


def expanding(
    facts: Facts, variable: Atom, work: Callable[[Expansion], Result], least: int = 0
) -> Result:
    """Run the work with ever longer series, until it no longer raises `TooShort`."""
    for length in (max(least, _LENGTHS[0]), *(n + least for n in _LENGTHS[1:])):
        try:
            return work(Expansion(facts, variable, length))
        except TooShort as failure:
            reason = str(failure)
    raise Undecided(reason)


def for_large(facts: Facts, variable: Atom) -> Facts:
    """Facts in which the sign of a form is the one that it has for all large values of the variable."""
    positive = _with_positive(facts, variable)

    def eventually(form: Form) -> Signs:
        try:
            sign = expanding(positive, variable, lambda e: e.sign(e.of(form)))
        except Undecided:
            return ANY
        return frozenset({sign}) if sign else NULL

    return facts.binding(variable, eventually).assuming(variable.to(), POSITIVE)


@dataclass(frozen=True)
class Limit:
    value: Form = ZERO
    infinity: int = 0
    """The sign of an infinite limit, or 0. With an `oscillation`, 1 if that is unbounded."""
    oscillation: Form | None = None
    """If no limit was found: the oscillating coefficient of a term that does not tend to 0."""


def limit(facts: Facts, form: Form, variable: Atom) -> Limit:
    """The limit as the variable tends to ∞. The facts are those that hold outside it."""

    def of(expansion: Expansion) -> Limit:
        series = expansion.of(form)
        for scale, coefficient in series.terms:
            growth = expansion.order.growth(scale)
            if growth < 0 or identities.is_zero(expansion.facts, coefficient):
                continue
            if growth > 0 and (signs := expansion.facts.signs(coefficient)) in ({1}, {-1}):
                return Limit(infinity=min(signs))
            if variable in coefficient.free:
                return Limit(oscillation=coefficient, infinity=growth)
            if growth > 0:
                raise Undecided("the leading term of an expansion may vanish")
        return Limit(expansion.parts(series)[1])

    return expanding(_with_positive(facts, variable), variable, of)


def taylor(facts: Facts, form: Form, variable: Atom, order: int) -> list[Form]:
    """The coefficients of 1, 1/x, …, 1/x^order. NoValue if a term of another kind comes before the last."""
    powers = [scales.raised(X, -k) for k in range(order + 1)]

    def of(expansion: Expansion) -> list[Form]:
        series = expansion.of(form)
        for scale, coefficient in series.terms:
            if expansion.order.compare(scale, powers[-1]) < 0:
                break
            if variable in coefficient.free:
                raise Undecided("a term of an expansion oscillates")
            if scale not in powers and not identities.is_zero(expansion.facts, coefficient):
                if expansion.facts.is_nonzero(coefficient):
                    raise NoValue("there is no Taylor expansion to that order")
                raise Undecided("a term of an expansion may vanish")
        if series.error is not None and expansion.order.compare(series.error, powers[-1]) >= 0:
            raise TooShort("the terms of an expansion cancel")
        return [dict(series.terms).get(power, ZERO) for power in powers]

    return expanding(_with_positive(facts, variable), variable, of, order + 1)


def _with_positive(facts: Facts, variable: Atom) -> Facts:
    return facts.binding(variable).assuming(variable.to(), POSITIVE)


def excess(facts: Facts, form: Form, variable: Atom, asks_bounded: bool) -> Form | None:
    """The coefficient of the first term that keeps the form from being o(1), or None.

    With `asks_bounded`, the question is O(1) instead.
    """

    def of(expansion: Expansion) -> Form | None:
        def is_too_large(scale: Scale) -> bool:
            return expansion.order.growth(scale) >= asks_bounded

        series = expansion.of(form)
        for scale, coefficient in series.terms:
            if is_too_large(scale) and not identities.is_zero(expansion.facts, coefficient):
                return coefficient
        if series.error is not None and is_too_large(series.error):
            raise TooShort("the terms of an expansion cancel")
        return None

    return expanding(_with_positive(facts, variable), variable, of)


def leading_term(
    facts: Facts, form: Form, variable: Atom, *, may_vanish: bool = False
) -> Term | None:
    """The first nonzero term, or None if the form is zero.

    With `may_vanish`, also None if the shortest expansion shows no term.
    """

    def of(expansion: Expansion) -> Term | None:
        series = expansion.of(form)
        terms = (term for term in series.terms if not identities.is_zero(expansion.facts, term[1]))
        if (term := next(terms, None)) is None and series.error is not None and not may_vanish:
            raise TooShort("the terms of an expansion cancel")
        return term

    return expanding(_with_positive(facts, variable), variable, of)
