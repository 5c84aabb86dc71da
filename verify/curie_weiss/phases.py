"""Where, in a family of fields, τ and the kind of transition change."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import sympy as sp
from flint import arb

from derivations.curvature import critical_theta, curvature_term, theta
from verify.curie_weiss.equilibrium import Equilibrium
from verify.curie_weiss.transition import Kind
from verify.errors import InputError, Undecided
from verify.formulas.effort import attempt, is_identically_zero
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.laws.law import Law
from verify.numerics.balls import sign_of, to_rational
from verify.numerics.quantity import Quantity, bits_for, from_exact, settle
from verify.numerics.results import TableRow
from verify.runs.progress import tracked

GRID = tuple(
    map(
        sp.Rational,
        [
            "1/32",
            "1/8",
            "1/4",
            "3/8",
            "1/2",
            "5/8",
            "3/4",
            "7/8",
            "31/32",
            "5/4",
            "3/2",
            "2",
            "3",
            "5",
            "8",
        ],
    )
)
"""The values of the parameter that are scanned."""
_ROUGH_DIGITS = 4
"""The digits of a change away from a zero of the curvature, where each bisection is costly."""
_HALVINGS = 16


@dataclass(frozen=True)
class Junction:
    """A short interval of the parameter across which the kind of transition changes."""

    ends: tuple[sp.Expr, sp.Expr]
    theta: float
    """The θ of the transition at the first end, or NaN if there is none."""
    is_tricritical: bool
    """Whether the curvature changes sign there. If not, a first-order line cuts the other off."""


class Equilibria:
    def __init__(self, law_at: Callable[[sp.Expr], Law]) -> None:
        self.at = cache(
            lambda value: Equilibrium(law_at(value), None, bits_for(6), lambda *_: None)
        )

    def _is_unstable(self, value: sp.Expr) -> bool:
        """Whether the field is centred and the leading derivative of H at 0 and θc is negative."""
        return not self.at(value).bias and self.at(value).origin_flatness.sign < 0

    def kind(self, value: sp.Expr) -> Kind:
        # A negative curvature settles it without the search for a far minimum.
        return "first-order" if self._is_unstable(value) else self.at(value).transition.kind

    def junction(self, first: sp.Expr, second: sp.Expr) -> Junction:
        """Locate the change by bisection, between two values at which the kinds differ."""
        with suppress(Undecided):
            for _ in range(_HALVINGS):
                middle = (first + second) / 2
                is_like_first = self.kind(middle) == self.kind(first)
                first, second = (middle, second) if is_like_first else (first, middle)
        state = self.at(first)
        where = state.transition.theta or partial(state.at_origin.ball, critical_theta())
        theta = math.nan if state.transition.kind == "none" else float(where(40))
        return Junction(
            (first, second), theta, self._is_unstable(first) != self._is_unstable(second)
        )

    def _derivative(self, value: sp.Expr, order: int, bits: int) -> arb:
        return self.at(value).at_origin.ball(curvature_term(order).subs(theta, 1), bits)

    def _flat_point(self, low: sp.Expr, high: sp.Expr, order: int, bits: int) -> arb:
        """Enclose the parameter at which this derivative of H vanishes, by the Illinois method."""
        ends = [[ball(end), self._derivative(end, order, bits + 16).mid()] for end in (low, high)]
        for _ in range(bits):
            (a, at_a), (b, at_b) = ends
            guess = ((a * at_b - b * at_a) / (at_b - at_a)).mid()
            if abs(guess - b) < guess * 2.0**-16 / 2**bits:
                around = guess * (1 + arb(0, 1) / 2**bits)
                left, right = (
                    self._derivative(to_rational(e), order, bits + 32)
                    for e in (around.lower(), around.upper())
                )
                return around if left * right < 0 else arb.nan()
            at_guess = self._derivative(to_rational(guess), order, bits + 16).mid()
            ends = [[b, at_b] if at_guess * at_b < 0 else [a, at_a / 2], [guess, at_guess]]
        return arb.nan()

    def _zero(self, low: sp.Expr, high: sp.Expr, closed: sp.Expr | None, digits: int) -> Quantity:
        order = self.at(low).origin_flatness.order
        for root in _solutions(closed):
            if sign_of(root - low) > 0 > sign_of(root - high):
                return from_exact(root, digits)
        is_proved = all(self.at(end).law.is_proved for end in (low, high))
        return settle(
            lambda bits: self._flat_point(low, high, order, bits),
            digits,
            "certified" if is_proved else "converged",
            by_quadrature=True,
        )

    def _tau(self, value: sp.Expr, *, beyond: bool = False) -> int | None:
        """τ at this value. With `beyond`, τ at the nearby zero of the leading derivative."""
        state = self.at(value)
        if state.bias:
            return None
        order = state.origin_flatness.order
        if beyond:
            order += 1 + state.law.is_symmetric
            if abs(self._derivative(value, order, 64)) < 1e-4:
                return None
        return None if order % 2 else order // 2

    def _is_law(self, value: sp.Expr) -> bool:
        try:
            return bool(self.at(value))
        except InputError:
            return False

    @property
    def scanned(self) -> list[sp.Expr]:
        return list(filter(self._is_law, GRID))

    def stretches(self, closed: sp.Expr | None, digits: int) -> Iterator[TableRow]:
        """A row for each interval with one kind of transition and τ, and for each flat point.

        `closed` is the leading derivative of H at 0, if it has a closed form.
        """
        if not (values := self.scanned):
            raise Undecided(f"it is no law at any value tried from {GRID[0]} to {GRID[-1]}")

        def row(start: Quantity, stop: Quantity, inside: sp.Expr) -> TableRow:
            return {
                "from": start,
                "to": stop,
                "transition": self.kind(inside),
                "tau": self._tau(inside),
            }

        start = from_exact(values[0], 3)
        for low, high in tracked(list(pairwise(values)), "Scanning the family"):
            edge = low
            for place, flat_tau, beyond in self._changes(low, high, closed, digits):
                yield row(start, place, edge)
                if flat_tau != 0:
                    yield {"from": place, "to": place, "transition": None, "tau": flat_tau}
                start, edge = place, beyond
        yield row(start, from_exact(values[-1], 3), values[-1])

    def _changes(
        self, low: sp.Expr, high: sp.Expr, closed: sp.Expr | None, digits: int
    ) -> Iterator[tuple[Quantity, int | None, sp.Expr]]:
        """Each change in the range: its place, τ there (0 if not special), and a value past it."""
        if self._is_unstable(low) != self._is_unstable(high) and not (
            self.at(low).bias or self.at(high).bias
        ):
            place = self._zero(low, high, closed, digits)
            with working_precision(64):
                centre = to_rational(
                    self._flat_point(low, high, self.at(low).origin_flatness.order, 30)
                )
            below, above = (centre * (1 + sp.Rational(side, 10**5)) for side in (-1, 1))
            yield from self._changes(low, below, closed, digits)
            yield place, self._tau(below, beyond=True), above
            yield from self._changes(above, high, closed, digits)
        elif self.kind(low) != self.kind(high):
            first, second = self.junction(low, high).ends
            with working_precision(64):
                around = ball(first).union(ball(second))
            yield _roughly(around), 0, second


def _roughly(around: arb) -> Quantity:
    for digits in range(_ROUGH_DIGITS, 0, -1):
        with suppress(Undecided):
            return settle(lambda _: around, digits, "converged")
    raise Undecided("a change in the kind of transition could not be located")


def _solutions(formula: sp.Expr | None) -> list[sp.Expr]:
    """Exact zeros, if it is a polynomial in its parameter or in one function of that."""
    if formula is None or len(formula.free_symbols) != 1:
        return []
    (parameter,), unknown = formula.free_symbols, sp.Dummy(positive=True)

    def solve() -> list[sp.Expr]:
        plain = formula.replace(sp.cosh, lambda v: 1 / sp.sqrt(1 - sp.tanh(v) ** 2))
        inner = plain.atoms(sp.tanh) if plain.has(sp.tanh(parameter)) else set()
        top = sp.numer(sp.together(plain.subs(sp.tanh(parameter) if inner else parameter, unknown)))
        if top.has(parameter) or not top.is_polynomial(unknown):
            return []
        roots = [r for r in sp.roots(top, unknown, cubics=False, quartics=False) if r.is_positive]
        roots = [sp.atanh(r) for r in roots if r < 1] if inner else roots
        return [root for root in roots if is_identically_zero(formula.subs(parameter, root))]

    return attempt(solve) or []
