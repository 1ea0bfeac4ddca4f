"""Matplotlib figures in the reports' style. They never go through pyplot, so they need no display."""

from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from neuroct.report.page import data_uri

INK, MUTED, FAINT, ACCENT, ALERT = "#1b2430", "#5b6775", "#d9dee5", "#0f6c8c", "#c2571a"


def new_figure(width_inches: float = 6.4, height_inches: float = 3.0) -> tuple[Figure, Any]:
    """A figure and its one pair of axes. Its margins are fixed, since finding them would draw it twice."""
    figure = Figure((width_inches, height_inches))
    left, bottom, rim = 0.75 / width_inches, 0.52 / height_inches, 0.2
    axes = figure.add_axes((left, bottom, 1 - left - rim / width_inches, 1 - bottom - rim / height_inches))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(MUTED)
    axes.tick_params(colors=MUTED, labelsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=INK, size=9.5)
    return figure, axes


def figure_uri(figure: Figure) -> str:
    """An SVG for an `img` tag, the same on every run."""
    content = BytesIO()
    with rc_context({"svg.hashsalt": "neuroct"}):
        figure.savefig(content, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return data_uri(content.getvalue(), "image/svg+xml")
