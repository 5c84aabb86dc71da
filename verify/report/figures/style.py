"""What the figures share: size, colours that survive colour blindness, and how they are saved."""

from pathlib import Path
from textwrap import shorten

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.report.files import replacing

BLUE, ORANGE, GREEN, RED, SKY = COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9")
DASHES = ("-", "--", "-.", ":")


def panels(count: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(5.4 if count == 1 else 4.4 * count, 4.0), layout="constrained")
    row = list(figure.subplots(1, count, squeeze=False)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def label(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(title, fontsize="medium", wrap=True)


def legend(figure: Figure, columns: int = 2) -> None:
    """Add one legend below the panels, where it can hide nothing."""
    entries = {
        text: handle
        for axes in figure.axes
        for handle, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(),
        entries,
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize="small",
    )


def plain(text: str) -> str:
    """A user's text, shortened, and escaped so that Matplotlib does not read it as mathematics."""
    return shorten(text, 70, placeholder="…").replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    """Save with no date, so that the file is reproducible, and with TrueType (Type 42) fonts."""
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(path.suffix.lower())
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "0"}), replacing(path) as draft:
        figure.savefig(draft, dpi=200, metadata=undated)
