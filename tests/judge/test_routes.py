"""Every constant that is a limit is found again from exact values at finite size."""

import pytest

from helpers import judged
from verify.curie_weiss.observables import MODEL as FIELD
from verify.judge.claim import Claim
from verify.spiked.observables import MODEL as NOISE

# Where a constant is evaluated: under its own name if that is here, or else under its model's.
SITES = {
    "field": {"field": "two_point(1/2)", "set": {"theta": "7/5"}},
    "noise": {"noise": "sech", "diagonal": "normal(0, 2)", "set": {"omega": "1/5"}},
    "rho_iid": {"noise": "sech", "set": {"omega": "1/5"}},
    "error_iid": {"noise": "sech", "set": {"omega": "1/5"}},
    "V": {"field": "two_point(1/2)", "set": {"theta": "1/2"}},
    "V_tau": {"field": "two_point(1/2)"},
}
ROUTED = [
    pytest.param(
        model.name,
        name,
        marks=[pytest.mark.slow] * (name.startswith(("V_tau", "well", "magnetisation"))),
    )
    for model in (FIELD, NOISE)
    for name, observable in model.observables.items()
    if observable.route or observable.is_derived
]


@pytest.mark.parametrize(("model", "name"), ROUTED)
def test_route_leads_to_the_derived_value(model, name):
    # The claim is trivially true. It only makes the judge evaluate the constant.
    claim = Claim(name, f"-1000 < {name}", **SITES.get(name, SITES[model]))
    route = judged(claim, cross_checks=True).second_route
    limit, error = map(float, route.limit.split(" ± "))
    assert (route.constant, route.agrees) == (name, True)
    assert error < 1e-6 * abs(limit)
