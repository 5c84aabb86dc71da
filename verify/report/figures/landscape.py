"""The landscape H of a field, with its minima."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from verify.curie_weiss.constants import field_constants
from verify.errors import InputError
from verify.formulas.values import Settings, Value
from verify.laws.adapters import LawLike, as_definite_law
from verify.report.figures.style import COLOURS, DASHES, label, legend, panels, plain

_POINTS = 161
_MARKERS: dict[bool, dict[str, Any]] = {
    True: {"markersize": 5, "zorder": 4},
    False: {"markersize": 8, "zorder": 3, "markerfacecolor": "white"},
}
"""The style of a minimum, keyed by whether it is global."""


def plot_landscape(
    law: LawLike, theta: Value | Sequence[Value] = "critical", *, set: Settings = None
) -> Figure:
    """H against the mean spin, for one θ or several, with its global and local minima."""
    field = as_definite_law(law, set)
    states = [
        field_constants(field, value, digits=4, set=set)
        for value in (theta if isinstance(theta, list | tuple) else [theta])
    ]
    if any(state.theta is None or state.theta.value is None for state in states):
        raise InputError("theta must be a number or 'critical'")
    profiles = [state.profile() for state in states]
    farthest = max(abs(m) for profile in profiles for m, _ in profile.minima)
    spins = np.linspace(-1, 1, _POINTS) * max(0.6, 1.3 * farthest)
    figure, (axes,) = panels()
    for state, profile, colour, dash in zip(states, profiles, cycle(COLOURS), cycle(DASHES)):
        name = rf"$\theta = {state.theta}$ ({state.regime})"
        axes.plot(spins, profile.heights(spins.tolist()), dash, color=colour, label=name)
        for m, is_global in profile.minima:
            axes.plot(m, profile.heights([m]), "o", color=colour, **_MARKERS[is_global])
    for is_global in sorted({flag for p in profiles for _, flag in p.minima}, reverse=True):
        name = "global minimum" if is_global else "local minimum"
        axes.plot([], [], "o", color="black", label=name, **_MARKERS[is_global])
    label(axes, f"Field: {plain(field.name)}", r"mean spin $m = x/\sqrt{\theta}$", "$H(x) - H(0)$")
    legend(figure)
    return figure
