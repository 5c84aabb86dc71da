"""Every constant of both models against simulation, on drawn laws, each with a negative control."""

import pytest
from hypothesis import settings

import verify
from helpers import SEED, slow
from verify.judge.model import Site
from verify.testing import TooLittlePower, assert_constant, field_laws, temperatures
from verify.testing.constants import observables

# Each example is a whole simulation, so there are few: 2, or 33 under the deep profile.
EXAMPLES = max(2, settings().max_examples // 12)
CASES = [
    *(
        pytest.param(
            name,
            atomic,
            marks=[pytest.mark.slow] * (not atomic and name not in ("theta_c", "V_tau")),
        )
        for name, (model, _) in observables().items()
        if model == "field"
        for atomic in (True, False)
    ),
    *((name, None) for name, (model, _) in observables().items() if model == "noise"),
]


def ours(name, factor=1):
    constants = {"field": verify.field_constants, "noise": verify.noise_constants}[
        observables()[name][0]
    ]
    return lambda law, control=None: factor * getattr(constants(law, control, digits=8), name)


@pytest.mark.parametrize(("name", "atomic"), CASES)
def test_constant_agrees_with_simulation(name, atomic):
    laws = None if atomic is None else field_laws("symmetric", atomic=atomic)
    assert_constant(ours(name), name, laws=laws, examples=EXAMPLES, rng=SEED)


@pytest.mark.parametrize("name", ["magnetisation", "V"])
@pytest.mark.parametrize(("regime", "kind"), [("low", "symmetric"), ("polarised", "any")])
def test_each_regime_agrees_with_simulation(name, regime, kind):
    def controls(law):
        return temperatures(law, regime).filter(lambda theta: theta != "critical")

    laws = field_laws(kind, atomic=True)
    assert_constant(ours(name), name, laws=laws, controls=controls, examples=EXAMPLES, rng=SEED)


# The variants of ρ and of the error share their experiments' design with the plain ones.
@pytest.mark.parametrize(
    "name", [slow(name) if name.endswith(("_iid", "_lss")) else name for name in observables()]
)
def test_an_error_of_twice_the_stated_effect_is_caught(name):
    model, observable = observables()[name]
    law, control = {"field": ("two_point(1/2)", "1.5"), "noise": ("normal", "0.1")}[model]
    effect = observable.experiment(Site(verify.as_law(law), None, verify.parse(control))).effect
    with pytest.raises(AssertionError, match="not chance") as failure:
        assert_constant(ours(name, 1 / (1 + 2 * effect)), name, examples=1, rng=SEED)
    assert not isinstance(failure.value, TooLittlePower)
