"""The sample size that finds a hidden clique, against its size: hlf Table 1."""

from collections.abc import Sequence
from itertools import cycle

import sympy as sp
from matplotlib.figure import Figure

from derivations.rates import k, n
from verify.curie_weiss.clique.rates import at_flatness
from verify.formulas.values import Value, whole_number
from verify.report.figures.style import COLOURS, DASHES, label, legend, panels


def corners(flatness: int | None) -> list[tuple[sp.Expr, sp.Expr]]:
    """With k = n^β, the pairs of β and the power of n in the sample size, logarithms aside."""

    def power(step: str, beta: sp.Expr) -> sp.Expr:
        rate = at_flatness(step, flatness).subs(sp.log(n), 1).subs(k, n**beta)
        return sp.expand_log(sp.log(rate)) / sp.log(n)

    betas = (
        sp.S.Zero,
        at_flatness("crossover", flatness),
        at_flatness("constant", flatness),
        sp.S.One,
    )
    return [(b, sp.Max(0, sp.Min(power("local", b), power("global", b)))) for b in betas]


def plot_rates(tau: Sequence[Value] = (2, 3)) -> Figure:
    """For testing at high and low temperature, and at critical points of each flatness τ."""
    flatnesses = (whole_number("tau", value, 2, 1000) for value in tau)
    regimes = {
        "high temperature": 1,
        **{rf"critical, $\tau = {flatness}$": flatness for flatness in flatnesses},
        "low temperature": None,
    }
    figure, (axes,) = panels()
    for (name, flatness), colour, dash in zip(regimes.items(), cycle(COLOURS), cycle(DASHES)):
        betas, powers = (
            [float(c) for c in column] for column in zip(*corners(flatness), strict=True)
        )
        axes.plot(
            betas,
            powers,
            dash,
            color=colour,
            marker="o",
            markersize=4,
            markevery=[1, 2],
            label=name,
        )
    title = "Observations needed to detect a clique, up to logarithms"
    label(axes, title, r"size of the clique, $\log k\,/\log n$", r"sample size, $\log m\,/\log n$")
    legend(figure)
    return figure
