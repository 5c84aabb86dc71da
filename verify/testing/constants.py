"""A property test, in one call, of a function that computes one of the models' constants."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, SupportsFloat

import numpy as np
from hypothesis import HealthCheck, Phase, assume, example, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from verify.claims.models import model_named
from verify.errors import InputError, check_choice
from verify.exclusion import exclusive
from verify.formulas.values import exact
from verify.judge.model import Experiment, Observable, Site
from verify.laws.adapters import as_definite_law
from verify.testing.assertions import assert_mean
from verify.testing.strategies import (
    DrawnLaw,
    field_laws,
    noise_laws,
    subcritical_snrs,
    temperatures,
)

_OF_ANY_FIELD = ("magnetisation", "V", "stationary_points")
"""The constants that are tested on any field. The others get symmetric ones."""
_PILOT = 1024
"""The size of the pilot sample that estimates the standard deviation."""
_SPARE_SPREAD = 1.3
"""The pilot's standard deviation, times this, is taken as a bound."""


def observables() -> dict[str, tuple[str, Observable]]:
    """The constants of both models, each with its model's name. Values at finite size are not among them."""
    return {
        name: (model, observable)
        for model in ("field", "noise")
        for name, observable in model_named(model).observables.items()
        if not observable.parameters
    }


def _compare(experiment: Experiment, claimed: float, label: str, rng: int) -> None:
    __tracebackhide__ = True
    if not (np.isfinite(claimed) and claimed):
        raise AssertionError(
            f"{label} is given as {claimed}, and the simulation's is finite and not 0"
        )

    def shares(size: int, generator: np.random.Generator) -> Any:
        return experiment.draw(claimed, size, generator) / claimed

    spread = max(
        _SPARE_SPREAD * shares(_PILOT, np.random.default_rng([rng, 1])).std(), experiment.effect
    )
    try:
        assert_mean(
            shares, 1, effect=experiment.effect, bias=experiment.effect / 2, sd=spread, rng=rng
        )
    except AssertionError as failure:
        message = (
            f"{label} is given as {claimed:.6g}. In units of that, at {experiment.size}, {failure}"
        )
        raise type(failure)(message) from None


def assert_constant(
    function: Callable[..., SupportsFloat],
    name: str,
    *,
    laws: st.SearchStrategy[Any] | None = None,
    controls: Callable[[Any], st.SearchStrategy[Any]] | None = None,
    examples: int = 5,
    rng: int = 0,
) -> None:
    """Assert that your function of a law gives this constant, by simulation on drawn laws.

    It is called as `function(law)`, or `function(law, control)` with a float θ or ω if the constant has one.
    `laws` is a strategy to draw from, and `controls` gives one for a law. Laws and values at which the
    simulation is too far from its limit are passed over.

    >>> def theta_c(law):
    ...     values, chances = law.atoms
    ...     return 1 / (chances @ np.cosh(values) ** -2)
    >>> assert_constant(theta_c, "theta_c", laws=field_laws("symmetric", atomic=True), examples=2)
    """
    __tracebackhide__ = True
    check_choice("the constant", name, known := exclusive(observables)())
    model, observable = known[name]
    if controls and not observable.takes_control:
        raise InputError(f"controls has no effect on {name}")
    has_usual_laws = laws is None
    if laws is None:
        laws = (
            noise_laws()
            if model == "noise"
            else field_laws("any" if name in _OF_ANY_FIELD else "symmetric")
        )
    controls = controls or (
        (lambda law: temperatures(law).filter(lambda theta: theta != "critical"))
        if model == "field"
        else lambda law: subcritical_snrs(law, iid=name.endswith("iid"), at_most=0.35)
    )

    @st.composite
    def cases(draw: st.DrawFn) -> tuple[Any, list[Fraction], Experiment]:
        law = DrawnLaw(law) if type(law := draw(laws)) is str else law
        control = [draw(controls(law))] if observable.takes_control else []
        assert observable.experiment
        site = exclusive(lambda: Site(as_definite_law(law), None, *map(exact, control)))()
        assume(experiment := exclusive(observable.experiment)(site))
        return law, control, experiment  # type: ignore[return-value]

    @seed(rng)
    @settings(
        max_examples=examples,
        deadline=None,
        database=None,
        phases=[Phase.explicit, Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases())
    def agrees_with_simulation(case: tuple[Any, list[Fraction], Experiment]) -> None:
        __tracebackhide__ = True
        law, control, experiment = case
        label = f"{name} for {law}" + "".join(f" at {value}" for value in control)
        claimed = function(law, *map(float, control))
        exclusive(_compare)(experiment, np.nan if claimed is None else float(claimed), label, rng)

    if has_usual_laws and name == "tau":  # nearly every drawn law has τ = 2
        assert observable.experiment
        flat = exclusive(lambda: Site(as_definite_law("flat(3)")))()
        case = DrawnLaw("flat(3)"), [], exclusive(observable.experiment)(flat)  # type: ignore[var-annotated]
        agrees_with_simulation = example(case)(agrees_with_simulation)
    try:
        agrees_with_simulation()
    except Unsatisfiable:
        raise InputError(
            f"no drawn law has a simulation of {name} that is near its limit"
        ) from None
