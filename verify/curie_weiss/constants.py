"""The constants of the random-field Curie–Weiss model for one field law."""

from functools import cached_property
from typing import ClassVar, Literal

import sympy as sp
from flint import arb

from derivations import critical, skew, variance
from derivations.curvature import critical_theta, curvature_term, h, tau, theta
from derivations.tanh import t
from verify.curie_weiss.equilibrium import CRITICAL, Equilibrium, Flatness
from verify.curie_weiss.landscape import Profile, Slope
from verify.curie_weiss.means import SHIFT, Means
from verify.curie_weiss.phases import Equilibria
from verify.curie_weiss.transition import Kind, Tie
from verify.errors import Undecided
from verify.formulas.values import Settings, Value, symbols_in
from verify.laws.adapters import LawLike, as_law
from verify.laws.law import Law
from verify.laws.reading import read_positive
from verify.numerics.quantity import DEFAULT_DIGITS, Evidence, Quantity, from_exact, settle
from verify.numerics.results import Results, TableRow

Regime = Literal["high", "critical", "low", "polarised"]


class FieldConstants(Results):
    """θc, the flatness and the transition of a field; with a θ, also the state at that θ."""

    LABELS: ClassVar[dict[str, str]] = {
        "theta_c": r"\theta_c",
        "tau": r"\tau",
        "curvature": r"H^{(2\tau)}",
        "V_tau": r"V(\tau)",
        "transition": r"\text{transition}",
        "theta_transition": r"\theta_{\text{transition}}",
        "phases": r"\text{phases}",
        "theta": r"\theta",
        "regime": r"\text{regime}",
        "magnetisation": "m",
        "V": "V",
        "well_mean": r"\mu_+",
        "well_variance": r"\sigma_+^2",
        "stationary_points": r"\text{stationary points}",
    }

    def __init__(
        self, law: Law, theta: sp.Expr | None, digits: int, symbols: tuple[sp.Symbol, ...] = ()
    ) -> None:
        super().__init__(digits, law.max_digits)
        self.name, self._own_symbols = law.name, symbols
        self.law, self._state = law, Equilibrium(law, theta, self.bits, self._note)
        self._is_symbolic = bool(
            law.parameters or (theta not in (None, CRITICAL) and not theta.is_number)
        )

    @classmethod
    def usual_keys(cls, has_theta: bool) -> list[str]:
        keys = [key for key in cls.LABELS if key != "phases"]
        return keys[: keys.index("well_mean" if has_theta else "theta")]

    def keys(self) -> list[str]:
        usual = self.usual_keys(self._state.given_theta is not None)
        has_phases = len(self.law.parameters) == 1 and not self.law.is_even_unimodal
        return [key for key in self.LABELS if key in usual or (key == "phases" and has_phases)]

    # The critical point

    @cached_property
    def theta_c(self) -> Quantity | None:
        """1/E sech²h."""
        if self._state.bias:
            self._note("theta_c", "The field is not centred, so this θ marks no transition.")
        return self._quantity("theta_c", critical_theta(), self._state.at_origin)

    @cached_property
    def tau(self) -> int | None:
        """Half the order of the first derivative of H that is not zero.

        It is taken at 0 and θc for a centred field, and otherwise at the minimiser for the given θ.
        """
        flatness = self._flatness
        if flatness and flatness.order % 2:
            self._note(
                "tau",
                f"The first derivative of H that is not zero at 0 has the odd order {flatness.order}.",
            )
        return flatness.order // 2 if flatness and flatness.order % 2 == 0 else None

    @cached_property
    def curvature(self) -> Quantity | None:
        """H^(2τ), at the same point as τ."""
        flatness = self._flatness
        if flatness is None or self.tau is None:
            self._note("curvature", "It needs τ.")
            return None
        if flatness.sign < 0:
            self._note("curvature", "It is negative: at θc the origin is a maximum of H.")
        term = curvature_term(flatness.order).subs(theta, flatness.theta)
        return self._quantity("curvature", term, flatness.means)

    @cached_property
    def V_tau(self) -> Quantity | None:
        """The variance of X^(2τ−1) in the critical limit law."""
        flatness = self._flatness
        if reason := self._why_no_critical_law():
            self._note("V_tau", reason)
        if reason or flatness is None:
            return None
        values = {tau: flatness.order // 2, critical.curvature: curvature_term(flatness.order)}
        formula = critical.critical_variance().subs(values).subs(theta, flatness.theta)
        return self._quantity("V_tau", formula, flatness.means)

    def _why_no_critical_law(self) -> str | None:
        if self.tau is None:
            return "It needs τ."
        if self.tau == 1:
            return "The minimum is not flat, so the limit is Gaussian with variance V."
        if self._is_constant:
            return (
                "The field is constant, so Var tanh h = 0. The magnetisation then has the thermal "
                "scale n^(-1/4), and V(τ) does not apply."
            )
        if self.law.parameters and self.law.is_even_unimodal:
            return None
        if self.law.parameters:
            self._note("V_tau", "It applies where 0 is the only global minimum of H at θc.")
        elif not self._state.bias and self.transition == "first-order":
            return "At θc the origin is not the global minimum of H, so the critical law does not apply."
        return None

    @cached_property
    def transition(self) -> Kind | None:
        """How the global minimiser first stops moving smoothly as θ grows."""
        if self.law.parameters and self.law.is_even_unimodal:
            self._note(
                "transition",
                "The field is symmetric and unimodal, so this and τ hold for all values.",
            )
            return "continuous"
        if self.law.parameters:
            self._needs_values("transition")
            return None
        found = self._state.transition
        if found.kind == "first-order":
            where = "below θc" if not self._state.bias else "although the field is not centred"
            self._note("transition", f"The magnetisation jumps, {where}.")
        elif found.searched_to is not None:
            limit = found.searched_to.str(3, radius=False)
            self._note(
                "transition", f"Searched up to θ = {limit}. A far tail may cause a later jump."
            )
        return found.kind

    @cached_property
    def theta_transition(self) -> Quantity | None:
        if self.law.parameters and self.law.is_even_unimodal:
            return self.theta_c
        if self.law.parameters:
            self._needs_values("theta_transition")
            return None
        if self.transition == "none":
            self._note("theta_transition", "No transition was found.")
            return None
        where = self._state.transition.theta
        if where is None:
            return self.theta_c
        where(64)  # only then is it known whether the tie is between just two minima
        evidence = self._evidence(is_proved=isinstance(where, Tie) and where.is_lone)
        return settle(where, self.digits, evidence, by_quadrature=True)

    @cached_property
    def phases(self) -> list[TableRow] | None:
        """For a family in one parameter: the intervals with one kind of transition and one τ."""
        if len(self.law.parameters) != 1:
            self._note("phases", "It needs a law with one free parameter.")
            return None
        (parameter,) = self.law.parameters
        family = Equilibria(lambda value: self.law.at({parameter: value}))
        flatness = None if self._state.bias else self._state.origin_flatness
        closed = flatness and flatness.means.exact(curvature_term(flatness.order).subs(theta, 1))
        rows = list(family.stretches(closed, self.digits))
        self._note(
            "phases",
            f"From {len(family.scanned)} values of {parameter}. Changes that undo each other between two "
            "of them, or that lie beyond them, are not seen.",
        )
        return rows

    # The state at the given θ

    @cached_property
    def theta(self) -> Quantity | None:
        return self._quantity("theta", self._state.theta, self._state.at_origin)

    @cached_property
    def regime(self) -> Regime | None:
        """From the global minima of H: one at 0, one that is flat, several, or one away from 0."""
        if self._is_symbolic:
            self._needs_values("regime")
            return None
        root, *others = self._state.minima.roots
        if others:
            self._note(
                "regime",
                f"The minima at ±m tie to {self._state.minima.digits_seen} digits, without proof.",
            )
        if others or (self.law.is_symmetric and not root.where.is_zero()):
            return "low"
        if root.multiplicity > 1:
            return "critical"
        return "high" if root.where.is_zero() else "polarised"

    @cached_property
    def magnetisation(self) -> Quantity | None:
        """The limit m = x*/√θ of the mean spin; the positive one of a pair ±m."""
        at_minimum = self._at_minimum("magnetisation")
        if at_minimum is None:
            return None
        if at_minimum is self._state.at_origin:
            if self._state.has_unproved_zero:
                raise Undecided(
                    "it is zero only if what is taken as zero is, and no proof was found"
                )
            return from_exact(sp.S.Zero, self.digits)
        return settle(
            lambda bits: self._state.minimiser(bits) / self._state.theta_ball(bits),
            self.digits,
            self._evidence(is_proved=not self._state.minima.digits_seen),
            by_quadrature=bool(self.law.density),
        )

    @cached_property
    def V(self) -> Quantity | None:
        """The variance of √n·(mean spin − m)."""
        formula = variance.derivation()["V"].subs(theta, self._state.theta)
        if self._is_symbolic and self.law.is_symmetric and self._state.given_theta != CRITICAL:
            self._note(
                "V", "This is V in the high regime, where 0 is the only global minimum of H."
            )
            return self._quantity("V", formula, self._state.at_origin)
        at_minimum = self._at_minimum("V")
        if at_minimum is None:
            return None
        if self._state.minima.roots[0].multiplicity > 1:
            self._note("V", "H″ vanishes at the minimiser, so the limit is not Gaussian.")
            return None
        if self.regime == "low" and not self._is_constant:
            self._note(
                "V",
                "This is the variance within one well, chosen apart from the field. Given the sign "
                "of the mean spin, a random field picks the well, and the limit is not Gaussian.",
            )
        return self._quantity("V", formula, at_minimum)

    @cached_property
    def well_mean(self) -> Quantity | None:
        """In the low regime, the limiting mean of √n·(mean spin − m), given a positive mean spin."""
        return self._of_skew_normal("well_mean", "mean")

    @cached_property
    def well_variance(self) -> Quantity | None:
        """The limiting variance of the quantity whose mean is `well_mean`."""
        return self._of_skew_normal("well_variance", "variance")

    def _of_skew_normal(self, key: str, step: str) -> Quantity | None:
        if self.regime != "low" or self._is_constant or not self.law.is_symmetric:
            self._note(key, "It needs a symmetric field that is not constant, in the low regime.")
            return None
        steps, means = skew.derivation(), self._state.away_from_origin
        formula = steps[step].subs({skew.kappa: steps["kappa"], skew.V: variance.derivation()["V"]})
        formula = formula.subs(theta * skew.m + h, SHIFT + h).subs(theta * skew.m, SHIFT)
        return self._quantity(key, formula.subs(theta, self._state.theta), means)

    @cached_property
    def stationary_points(self) -> int | None:
        """The number of stationary points of H at the given θ."""
        if self._is_symbolic:
            self._needs_values("stationary_points")
            return None
        return len(
            self._state.landscape.stationary_points(
                self._state.theta_ball, self._state.origin_order
            )
        )

    def profile(self) -> Profile:
        """H and its minima at the given θ, for drawing."""
        theta, lowest = (
            self._state.theta_ball(64),
            [root.where for root in self._state.minima.roots],
        )
        lowest += [-y for y in lowest if self.law.is_symmetric]
        minima = [
            (float(y / theta), any(map(y.overlaps, lowest)))
            for y, is_minimum in self._state.landscape.stationary_points(
                self._state.theta_ball, self._state.origin_order
            )
            if is_minimum
        ]
        return Profile(Slope(self._state.landscape.response(64), theta), minima)

    @property
    def is_centred(self) -> bool:
        """Whether E tanh h = 0."""
        return not self._state.bias

    @property
    def is_certain(self) -> bool:
        """Whether the counts and kinds read so far are proved, not just observed numerically."""
        minima = vars(self._state).get("minima")
        is_tied = bool(minima and minima.digits_seen)
        return self._evidence(is_proved=not is_tied) == "certified"

    # What they rest on

    @property
    def _is_constant(self) -> bool:
        return self.law.density is None and len(self.law.atoms) == 1

    def _quantity(self, key: str, formula: sp.Expr, means: Means) -> Quantity | None:
        def enclose(bits: int) -> arb:
            critical = {CRITICAL: self._state.theta_ball(bits)} if formula.has(CRITICAL) else {}
            return means.ball(formula, bits, critical)

        closed = None if formula.has(CRITICAL) else means.exact(formula)
        is_numeric = not (self.law.parameters or formula.free_symbols - {t, h, SHIFT, CRITICAL})
        if closed is None and not is_numeric:
            closed = means.standing(formula.subs(CRITICAL, critical_theta()))
        is_placed = means is self._state.at_origin or not self._state.minima.digits_seen
        return self._result(
            key,
            closed,
            enclose if is_numeric else None,
            lambda: self._evidence(is_proved=is_placed and not formula.has(SHIFT)),
            means.provided,
            by_quadrature=bool(self.law.density),
        )

    def _evidence(self, *, is_proved: bool) -> Evidence:
        """A value is certified only if all that it rests on is proved or enclosed."""
        is_certified = is_proved and self.law.is_proved and not self._state.has_unproved_zero
        return "certified" if is_certified else "converged"

    @cached_property
    def _flatness(self) -> Flatness | None:
        if not self._state.bias:
            if self.law.parameters and not self.law.is_even_unimodal:
                self._note("tau", "It is larger wherever the curvature vanishes.")
            return self._state.origin_flatness
        if self._state.given_theta is None:
            self._note(
                "tau",
                "The field is not centred, so 0 is not a stationary point. Give θ for the flatness at x*.",
            )
            return None
        at_minimum = self._at_minimum("tau")
        if at_minimum is None:
            return None
        order = self._state.minima.roots[0].multiplicity + 1
        self._note(
            "tau",
            "The field is not centred, so this is the flatness at the minimiser x* for the given θ.",
        )
        if order > 2:
            self._note(
                "tau",
                f"The lower derivatives are zero to {self._state.minima.digits_seen} digits, without proof.",
            )
        return Flatness(order, 1, at_minimum, self._state.theta)

    def _at_minimum(self, key: str) -> Means | None:
        """The means at the global minimiser, if there is one up to its sign."""
        if self._is_symbolic:
            self._needs_values(key)
            return None
        return (
            self._state.at_origin
            if self._state.minima.roots[0].where.is_zero()
            else self._state.away_from_origin
        )


def field_constants(
    law: LawLike, theta: Value | None = None, *, digits: int = DEFAULT_DIGITS, set: Settings = None
) -> FieldConstants:
    """The constants of a field law. Each is computed when it is first read.

    `theta` is a positive number or "critical". `set` gives values to parameters.

    >>> constants = field_constants("two_point(atanh(1/sqrt(3)))", digits=5)
    >>> constants.theta_c.exact, constants.tau, constants.V_tau
    (3/2, 3, <1.6461 (exact)>)
    """
    given = None
    if isinstance(theta, str) and theta.strip() == CRITICAL.name:
        given = CRITICAL
    elif theta is not None:
        given = read_positive("theta", theta, set)
    symbols = symbols_in(law, theta, *(set or {}).values())
    return FieldConstants(as_law(law, set), given, digits, symbols)
