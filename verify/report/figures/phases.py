"""The phase diagram of a family of fields."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.curie_weiss.phases import Equilibria, Junction
from verify.errors import InputError, Undecided
from verify.formulas.escaping import latex_name
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value
from verify.laws.adapters import as_law
from verify.numerics.floats import as_float
from verify.numerics.quantity import rounded_text
from verify.report.figures.style import BLUE, RED, label, legend, panels, plain
from verify.report.table.constants import field_table
from verify.report.table.grid import grid_points
from verify.runs.workers import Jobs

_LINES = {"continuous": (BLUE, "-"), "first-order": (RED, "--")}


def _mark(axes: Axes, found: Junction, symbol: str) -> None:
    stretch = ball(found.ends[0]).union(ball(found.ends[1]))
    digits = next(filter(None, (rounded_text(stretch, count) for count in (4, 3, 2, 1))), None)
    name = "tricritical point" if found.is_tricritical else "critical end point"
    axes.plot(
        float(stretch),
        found.theta,
        "o" if found.is_tricritical else "s",
        color="black",
        label=f"{name}, ${symbol}$ = {digits}" if digits else name,
    )


def plot_phase_diagram(
    family: str, vary: Mapping[str, str | Iterable[Value]], *, jobs: Jobs = 1, set: Settings = None
) -> Figure:
    """The θ of the transition against one parameter of the law, as in `vary={"a": "0:1.5:0.05"}`."""
    points = grid_points(vary)
    if len(points[0]) != 1 or len(points) < 2 or "theta" in points[0]:
        raise InputError("a phase diagram takes several values of one parameter of the law")
    (name,) = points[0]
    values = sorted((point[name] for point in points), key=as_float)
    columns = ["theta_c", "transition", "theta_transition"]
    rows = field_table(family, vary={name: values}, columns=columns, digits=8, jobs=jobs, set=set)
    for value, record in zip(values, rows.records, strict=True):
        if record.cells["transition"] is None or record.undecided:
            raise (Undecided if record.undecided else InputError)(
                f"at {name} = {value}, {record.in_words()}"
            )
    kinds = {value: row["transition"] for value, row in zip(values, rows, strict=True)}
    fields = Equilibria(lambda value: as_law(family, {name: value, **(set or {})}))
    junctions = [
        fields.junction(first, second)
        for pair in pairwise(values)
        for first, second in (pair, pair[::-1])
        if (kinds[first], kinds[second]) == ("continuous", "first-order")
    ]
    places = np.array(list(map(as_float, values)))
    critical, _, thetas = (np.array([row[key] for row in rows]) for key in columns)
    thetas, symbol = thetas.astype(float), latex_name(name).replace(r"\text", r"\mathrm")
    if np.isnan(thetas).all():
        raise InputError(
            "no transition was found for any of these laws, so there is nothing to draw"
        )

    figure, (axes,) = panels()
    top = 1.25 * np.nanmax(thetas)
    axes.fill_between(places, thetas, top, color="0.93", label="beyond the transition")
    for kind, (colour, dash) in _LINES.items():
        is_kind = np.array([found == kind for found in kinds.values()])
        line = sorted(
            [
                *zip(places, np.where(is_kind, thetas, np.nan), strict=True),
                *((as_float(found.ends[0]), found.theta) for found in junctions),
            ]
        )
        if is_kind.any():
            axes.plot(
                *np.transpose(line),
                dash,
                color=colour,
                linewidth=2,
                marker="." if is_kind.sum() == 1 and not junctions else "",
                label=f"{kind} transition",
            )
    if "first-order" in kinds.values() and "none" not in kinds.values():
        ends = [(as_float(found.ends[0]), found.theta) for found in junctions]
        line = sorted([*zip(places, critical, strict=True), *ends])
        axes.plot(
            *np.transpose(line),
            ":",
            color="0.3",
            zorder=1,
            label=r"$\theta_c = 1/\mathrm{E}\,\mathrm{sech}^2 h$",
        )
    if smooth := [as_float(value) for value, kind in kinds.items() if kind == "none"]:
        axes.plot(
            smooth,
            [0.03 * top] * len(smooth),
            "x",
            color="0.3",
            clip_on=False,
            label="no transition",
        )
    for found in junctions:
        _mark(axes, found, symbol)
    axes.set(xlim=(places[0], places[-1]), ylim=(0, top))
    label(axes, f"Field: {plain(family)}", f"${symbol}$", r"inverse temperature $\theta$")
    legend(figure)
    return figure
