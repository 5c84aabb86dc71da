"""The phase of a hidden-clique problem, and the sample sizes of hlf Tables 1 to 3."""

from functools import cached_property
from typing import ClassVar, Literal

import sympy as sp

from derivations import curvature, rates
from derivations.rates import gamma, k, n
from verify.curie_weiss.constants import FieldConstants, field_constants
from verify.errors import InputError, Undecided
from verify.formulas.printer import to_text
from verify.formulas.values import Settings, Value, whole_number
from verify.laws.adapters import LawLike, as_definite_law
from verify.numerics.quantity import DEFAULT_DIGITS
from verify.numerics.results import Results, TableRow

RateRegime = Literal["high", "critical", "low", "non-centred"]


def setting_of(constants: FieldConstants) -> tuple[RateRegime, int]:
    """The paper's case for this field and θ, and the flatness at the minimiser."""
    flatness = (constants.tau or 1) if constants.regime == "critical" else 1
    if not constants.is_centred:
        return "non-centred", flatness
    if constants.regime == "critical":
        return "critical", flatness
    return "high" if constants.regime == "high" else "low", 1


def at_flatness(step: str, flatness: sp.Expr | int | None) -> sp.Expr:
    """A step of `derivations.rates` at a minimum of this flatness at 0, or away from 0 if None."""
    steps = rates.derivation()
    exponent = sp.S.One if flatness is None else steps["gamma"].subs(curvature.tau, flatness)
    formula = (exponent if step == "gamma" else steps[step].subs(gamma, exponent)).replace(
        sp.Pow, lambda base, power: base ** sp.factor(power)
    )
    return formula if formula.has(k, n) else sp.factor(formula)


def is_small(size: int, spins: int, exponent: sp.Expr) -> bool:
    """Whether size < spins^exponent."""
    return bool(size**exponent.q < spins**exponent.p)


class Rates(Results):
    """Orders of magnitude as n and k grow. Constants are not known."""

    LABELS: ClassVar[dict[str, str]] = {
        key: rf"\text{{{key}}}" for key in ("regime", "phase", "testing", "recovery")
    }

    def __init__(
        self,
        regime: RateRegime,
        flatness: sp.Expr,
        is_near_critical: bool,
        sizes: tuple[int, int] | None,
    ) -> None:
        super().__init__(DEFAULT_DIGITS)
        self.regime, self._flatness, self._sizes = regime, flatness, sizes
        self._loses_log = is_near_critical or regime == "critical"
        self._note(
            "testing",
            "Upper bounds are derived. Lower bounds are the paper's, which can be too large by a "
            "logarithm near the end of a phase.",
        )

    def _rate(self, step: str) -> sp.Expr:
        return at_flatness(step, self._flatness if self.regime in ("high", "critical") else None)

    @cached_property
    def _phases(self) -> list[tuple[str, sp.Expr, sp.Expr, sp.Expr]]:
        """Each phase's name, the power of n at which it ends, and its upper and lower bounds."""
        local, overall, one = self._rate("local"), self._rate("global"), sp.S.One
        lower = local.subs(k, k / sp.log(k)) if self._loses_log else local
        phases = [
            ("small clique", self._rate("crossover"), local, lower),
            ("large clique", self._rate("constant"), overall, overall),
        ]
        if self.regime == "non-centred":
            phases[1] = ("oracle only", at_flatness("constant", self._flatness), one, one)
        phases.append(("bounded sample", one, one, one))
        return [
            p
            for p, before in zip(phases, [None, *phases], strict=False)
            if not before or p[1] != before[1]
        ]

    @cached_property
    def phase(self) -> str | None:
        if self._sizes is None or not self._flatness.is_number:
            self._note("phase", "It needs n, k and τ.")
            return None
        spins, size = self._sizes
        return next(
            (name for name, end, *_ in self._phases if is_small(size, spins, end)),
            self._phases[-1][0],
        )

    @cached_property
    def testing(self) -> list[TableRow]:
        rows: list[TableRow] = [
            {
                "phase": name,
                "k up to": to_text(n**end),
                "upper": to_text(upper),
                "lower": to_text(lower),
            }
            for name, end, upper, lower in self._phases
        ]
        if self.regime == "non-centred":
            self._note(
                "testing",
                f"Where only the oracle is bounded, the agnostic test needs {self._rate('local')}.",
            )
            return rows
        return [
            *rows,
            {
                "phase": "any, by SDP",
                "k up to": "n",
                "upper": to_text(self._rate("sdp")),
                "lower": None,
            },
        ]

    @cached_property
    def recovery(self) -> list[TableRow]:
        methods = {"high": 3, "critical": 3, "low": 2, "non-centred": 1}[self.regime]
        return [
            {
                "method": step,
                "upper": to_text(self._rate(step)),
                "lower": to_text(self._rate("screening")),
            }
            for step in ("screening", "sdp", "row-sums")[:methods]
        ]


def clique_rates(
    law: LawLike | None = None,
    theta: Value = "critical",
    *,
    tau: Value | None = None,
    n: Value | None = None,
    k: Value | None = None,
    set: Settings = None,
) -> Rates:
    """For a field at θ, or at a critical point of flatness `tau`; with neither, for any τ.

    >>> clique_rates(tau=2, n=10**6, k=100).testing[0]["upper"]
    'k**(1/3)*log(n)'
    """
    if (n is None) != (k is None) or (law is not None and tau is not None):
        raise InputError("give both n and k or neither, and a law or tau but not both")
    sizes = None
    if n is not None and k is not None:
        sizes = (spins := whole_number("n", n, 2, 10**30)), whole_number("k", k, 2, spins)
    if law is None:
        flatness = curvature.tau if tau is None else sp.Integer(whole_number("tau", tau, 1, 1000))
        return Rates("high" if flatness == 1 else "critical", flatness, False, sizes)
    constants = field_constants(as_definite_law(law, set), theta, set=set)
    regime, order = setting_of(constants)
    if constants.theta is None or constants.theta.value is None or constants.theta_c is None:
        raise InputError("theta must be a number")
    if regime == "critical" and constants.V_tau is None:
        raise Undecided("the paper's critical rates need a field that is not constant")
    return Rates(
        regime,
        sp.Integer(order),
        regime == "high" and 2 * float(constants.theta) >= float(constants.theta_c),
        sizes,
    )
