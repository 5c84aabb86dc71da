"""Where H has its global minima for one field, and how flat it is there."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import sympy as sp
from flint import arb

from derivations.curvature import critical_theta, curvature_term, theta
from derivations.notation import E
from derivations.tanh import t
from verify.curie_weiss.landscape import Landscape, Minima
from verify.curie_weiss.means import Means, Sign
from verify.curie_weiss.transition import Transition, of_biased_field, of_centred_field
from verify.errors import InputError, Undecided
from verify.laws.flat import MAX_TAU
from verify.laws.law import Law
from verify.numerics.balls import sign_of
from verify.numerics.quantity import Encloser
from verify.numerics.roots import Root

CRITICAL = sp.Symbol("critical")
"""Stands for θc, as the given θ and in formulas."""


@dataclass(frozen=True)
class Flatness:
    """The first derivative of H that does not vanish, at a point and a θ."""

    order: int
    sign: int
    means: Means
    theta: sp.Expr


class Equilibrium:
    def __init__(
        self, law: Law, theta: sp.Expr | None, bits: int, note: Callable[[str, str], None]
    ) -> None:
        """`note` is told which result rests on a zero that is seen but not proved."""
        self.law, self.given_theta, self.bits, self._note = law, theta, bits, note
        self.has_unproved_zero = False

    @cached_property
    def bias(self) -> int:
        """The sign of E tanh h. With free parameters, 1 stands for any that may not be zero."""
        if self.law.is_symmetric:
            return 0
        if self.law.centre is not None and self.law.centre.is_number:
            return sign_of(self.law.centre)
        is_even = self.law.density and self.law.density.centre == 0
        uneven_part = Law(self.law.name, self.law.atoms) if is_even else self.law
        return self._sign(Means(uneven_part), E(t), "theta_c", "E tanh h")

    def _sign(self, means: Means, formula: sp.Expr, key: str, name: str) -> int:
        """The sign of a formula in means. A zero without proof is noted under the result `key`."""
        if self.law.parameters:
            closed = means.exact(formula)
            sign = Sign(0 if closed == 0 else 1)
        else:
            sign = means.sign(formula, self.bits)
        if sign.within is not None:
            self.has_unproved_zero = True
            size = sign.within.str(1, radius=False)
            for affected in (key, "regime"):
                self._note(
                    affected,
                    f"{name} is taken as zero: it is below {size}, but no proof was found.",
                )
        return sign.value

    @cached_property
    def at_origin(self) -> Means:
        return Means(self.law, is_centred=not self.bias)

    @cached_property
    def landscape(self) -> Landscape:
        return Landscape(self.law, is_centred=not self.bias)

    @cached_property
    def origin_flatness(self) -> Flatness:
        """The first derivative of H that is not zero at 0 and θc, for a centred field."""
        means = self.at_origin
        if not self.law.parameters and self.law.is_even_unimodal:
            # By parts, E tanh‴h = −∫ p′·tanh″, and both factors are negative for h > 0.
            return Flatness(4, 1, means, critical_theta())
        for order in range(3, 2 * MAX_TAU + 3):
            if order % 2 == 0 or not self.law.is_symmetric:
                term = curvature_term(order).subs(theta, 1)
                if sign := self._sign(means, term, "tau", f"The derivative of H of order {order}"):
                    return Flatness(order, sign, means, critical_theta())
        raise Undecided(f"every derivative of H up to order {order} vanishes")

    @cached_property
    def transition(self) -> Transition:
        if self.bias:
            return of_biased_field(self.landscape, self.bias)
        return of_centred_field(
            self.landscape,
            lambda bits: self.at_origin.ball(critical_theta(), bits),
            self.origin_flatness.order - 1,
            self.bits,
        )

    @cached_property
    def theta(self) -> sp.Expr:
        """θ as an exact constant, or CRITICAL if θc has no closed form."""
        if self.given_theta is None:
            raise InputError("this needs a value of theta")
        if self.given_theta != CRITICAL:
            return self.given_theta
        closed = self.at_origin.exact(critical_theta())
        return CRITICAL if closed is None else closed

    def theta_ball(self, bits: int) -> arb:
        return self.at_origin.ball(self.theta.subs(CRITICAL, critical_theta()), bits)

    @cached_property
    def _stiffness(self) -> int:
        """The sign of H″(0) at the given θ, for a centred field."""
        if self.given_theta == CRITICAL:
            return 0
        return self._sign(
            self.at_origin, curvature_term(2).subs(theta, self.theta), "regime", "H″(0)"
        )

    @cached_property
    def origin_order(self) -> int:
        """The order of the zero of H′ at 0."""
        return 0 if self.bias else 1 if self._stiffness else self.origin_flatness.order - 1

    @cached_property
    def minima(self) -> Minima:
        order = self.origin_order
        if self.law.is_even_unimodal and self._stiffness >= 0:
            return Minima((Root(arb(0), order),))
        minima = self.landscape.global_minima(self.theta_ball, order, self.bits)
        if any(not abs(root.where).overlaps(abs(minima.roots[0].where)) for root in minima.roots):
            raise Undecided(
                f"minima of H with different sizes of m tie to {minima.digits_seen} digits"
            )
        return minima

    @cached_property
    def minimiser(self) -> Encloser:
        """The position y of the global minimum; the positive one of a pair ±y."""
        highest = max(self.minima.roots, key=lambda root: root.where.mid())
        return self.landscape.minimiser(highest, self.theta_ball)

    @cached_property
    def away_from_origin(self) -> Means:
        return Means(self.law, self.minimiser)
