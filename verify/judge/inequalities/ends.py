"""The sign of a function of one variable next to a point or at infinity, and from where on it has it.

At an analytic point the first Taylor coefficient that is not exactly zero decides. Elsewhere the function is
divided by one of its parts and differentiated, which removes that part, as in Hardy's theory of orders of
infinity. It is then monotone there, so it lies between its limit and its value at the edge.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

from flint import arb

from verify.algebra import calculus, scales, series, special
from verify.algebra.facts import ANY, POSITIVE, Signs
from verify.algebra.forms import ONE, Atom, Form, Monomial, symbol, total
from verify.errors import Undecided
from verify.formulas.precision import working_precision
from verify.judge.exact import Exact
from verify.judge.inequalities.region import tape_of
from verify.syntax.rules import row_of

_OCTAVES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 160, 256, 400, 700, 1200)
"""The edges that are tried lie at u = 2^−k for a finite end, and at u = 2^k for an infinite one."""
_MOST_STEPS = 250
_MOST_DERIVATIVES = 16
_LIKE_POWERS = ("exp", "root", "gamma")
"""Atoms that differentiation does not remove, so that they must be divided out."""


def _depth(atom: Atom) -> int:
    return 1 + max(
        (_depth(inner) for arg in atom.args for inner in arg.atoms if inner.free), default=0
    )


class End:
    """A one-sided neighbourhood of an end of a range.

    The variable u is the distance from a finite end, or |x| for an infinite one. The neighbourhood
    shrinks until each sign that was asked for is constant on it.
    """

    def __init__(self, exact: Exact, place: Form | None, inwards: int) -> None:
        self._exact, self._is_finite = exact, place is not None
        self._u = symbol("distance")
        self._x = -inwards * self._u.to() if place is None else place + inwards * self._u.to()
        self._octaves, self._steps, self._depth = _OCTAVES[0], 0, 0
        self._signs: dict[Form, int] = {}
        self._facts = exact.top.facts.binding(self._u, self._oracle).assuming(
            self._u.to(), POSITIVE
        )

    def sign_of(self, form: Form, variable: Atom) -> int:
        """The sign of the form strictly between the end and the `edge`."""
        return self._sign(calculus.substituted(self._facts, form, {variable: self._x}))

    @property
    def edge(self) -> Form:
        return calculus.substituted(
            self._exact.top.facts, self._x, {self._u: ONE * self._edge_distance}
        )

    @property
    def _edge_distance(self) -> Fraction:
        return Fraction(2) ** (-self._octaves if self._is_finite else self._octaves)

    def _ever_nearer(self) -> Iterator[arb]:
        for self._octaves in [k for k in _OCTAVES if k >= self._octaves]:
            yield arb(2) ** (-self._octaves if self._is_finite else self._octaves)
        raise Undecided("the sign settles too far out")

    def _oracle(self, form: Form) -> Signs:
        try:
            return frozenset({self._sign(form)})
        except Undecided:
            return ANY

    def _constant_sign(self, form: Form) -> int:
        if len(signs := self._exact.top.facts.signs(form)) > 1:
            raise Undecided("the sign of a constant is not known")
        return min(signs)

    def _sign(self, form: Form) -> int:
        if self._u not in form.free:
            return self._constant_sign(form)
        if form not in self._signs:
            if (steps := self._steps + 1) > _MOST_STEPS:
                raise Undecided("the sign at an end was not found")
            self._steps = steps
            for part, signs in calculus.singularities(form, self._u):
                if part != form and self._sign(part) not in signs:
                    raise Undecided("the function is not smooth at an end")
            self._signs[form] = self._of_smooth(form)
        return self._signs[form]

    def _of_smooth(self, form: Form) -> int:
        if form.oscillates:
            if not form.is_polynomial:
                return self._sign(Form(form.numerator) * Form(form.denominator).conjugate())
            return self._by_taylor(form) or self._against_waves(form)
        constant, powers = form.factors
        if len(powers) > 1 or powers[0][1] != 1 or powers[0][0].atom:
            signs = ((self._of_atom(f.atom) if f.atom else self._sign(f), e) for f, e in powers)
            return prod(
                (s if e % 2 == 1 else abs(s) for s, e in signs), start=1 if constant > 0 else -1
            )
        if found := self._by_taylor(form):
            return found
        terms = {self._sign(c * term) for c, term in form.terms()}
        return terms.pop() if len(terms) == 1 else self._by_elimination(form)

    def _of_atom(self, atom: Atom) -> int:
        if self._u not in atom.free:
            return 1 if atom.kind == "root" else self._constant_sign(atom.to())
        match atom.kind:
            case "log":
                return self._sign(atom.args[0] * self._sign(atom.args[0]) - 1)
            case "atan":
                return self._sign(atom.args[0])
            case "ratio":
                raise Undecided("the sign of a density's slope is not known")
            case "polygamma":
                order = int(atom.args[0].rational or 0)
                return (-1) ** (order + 1) if order else self._by_monotonicity(atom.to())
        if row_of(atom.kind):
            if special.is_positive(self._facts, atom):
                return 1
            return self._by_taylor(atom.to()) or self._by_monotonicity(atom.to())
        return 1  # u, a density, exp, erfc, and a root or Γ of what is positive

    def _at_large(self, form: Form) -> tuple[Form, Atom]:
        far = symbol("far")
        place = far.to(-1 if self._is_finite else 1)
        return calculus.substituted(
            series.for_large(self._exact.top.facts, far), form, {self._u: place}
        ), far

    def _by_taylor(self, form: Form) -> int | None:
        if not self._is_finite:
            return None
        tape = tape_of(self._exact, form, self._u)
        if not all(c.is_finite() for c in tape.taylor(arb(0, 2.0**-200), 3)):
            return None
        large, far = self._at_large(form)
        facts = self._exact.top.facts.binding(far).assuming(far.to(), POSITIVE)
        terms = series.expanding(facts, far, lambda e: e.leading(e.of(large))).terms
        order = next(
            (k for k in range(64) if terms and terms[0][0] == scales.raised(scales.X, -k)), None
        )
        if order is None:
            return None
        for distance in self._ever_nearer():
            # The lower coefficients vanish at the end, so Lagrange's remainder is the whole function.
            coefficient = tape.taylor(arb(0).union(distance), order + 1)[order]
            if coefficient > 0 or coefficient < 0:
                return 1 if coefficient > 0 else -1
        return None

    def _against_waves(self, form: Form) -> int:
        """The sign of the part that does not oscillate, if it exceeds the sum of the amplitudes."""
        steady = total(c * term for c, term in form.terms() if not term.oscillates)
        sizes = (
            Form({tuple(p for p in m if p[0].kind != "cis"): c})
            for m, c in (form - steady).numerator.items()
        )
        amplitude, sign = total(size * self._sign(size) for size in sizes), self._sign(steady)
        if not sign or self._sign(sign * steady - amplitude) <= 0:
            raise Undecided("the waves may outweigh the rest")
        return sign

    def _by_elimination(self, form: Form) -> int:
        """Divide by a part of the form, so that differentiating simplifies its outermost atom.

        A polynomial in a logarithm loses a degree, and a sum of exponentials loses a term.
        """
        varying = (atom for atom in form.atoms if self._u in atom.free)
        top = max(varying, key=lambda a: (_depth(a), a.kind not in _LIKE_POWERS, a.order))
        groups: dict[int | Fraction, dict[Monomial, Fraction]] = {}
        for monomial, coefficient in form.numerator.items():
            groups.setdefault(dict(monomial).get(top, 0), {})[monomial] = coefficient
        part = Form(
            min(groups.values(), key=len) if top.kind in _LIKE_POWERS else groups[max(groups)]
        )
        divisor = part if top.kind in _LIKE_POWERS else part / top.to(max(groups))
        sign = self._sign(divisor)
        return sign * self._by_monotonicity(form / divisor) if sign else self._sign(form - part)

    def _by_monotonicity(self, form: Form) -> int:
        """The sign of a monotone form: that of its limit, or if that is 0, from its derivative."""
        if self._depth == _MOST_DERIVATIVES:
            raise Undecided("differentiation does not simplify it")
        self._depth += 1
        try:
            slope = self._sign(calculus.derivative(self._facts, form, self._u))
        finally:
            self._depth -= 1
        limit = series.limit(self._exact.top.facts, *self._at_large(form))
        if limit.oscillation is not None:
            raise Undecided("there is no limit at an end")
        if not (sign := limit.infinity or self._constant_sign(limit.value)):
            return slope if self._is_finite else -slope
        tape = tape_of(self._exact, form, self._u)
        for distance in self._ever_nearer():
            with working_precision(256 + 8 * self._octaves):
                if sign * tape.at(distance)[0] > 0:
                    break
        return sign
