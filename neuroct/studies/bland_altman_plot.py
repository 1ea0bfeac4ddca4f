"""The Bland-Altman plot: each case's difference against its mean, with the bias, the limits and their intervals."""

from matplotlib.figure import Figure

from neuroct.report.plots import ACCENT, ALERT, FAINT, INK, new_figure
from neuroct.studies.bland_altman import Agreement

LABEL_ROOM = 0.2  # of the data's width, kept free on the right for the lines' values


def bland_altman_figure(agreement: Agreement, unit: str, decimals: int) -> Figure:
    """The axes carry no name of a rater or a measure: those are for the caption, where any script can be shown."""
    figure, axes = new_figure(4.2, 3.0)
    axes.axhline(0, color=FAINT, linewidth=1)
    axes.plot(agreement.means, agreement.differences, "o", color=INK, markersize=4, alpha=0.75, markeredgewidth=0)
    lines = ((agreement.upper_limit, ALERT, "--"), (agreement.bias, ACCENT, "-"), (agreement.lower_limit, ALERT, "--"))
    for estimate, colour, style in lines:
        axes.axhspan(estimate.low, estimate.high, color=colour, alpha=0.1, linewidth=0)
        axes.axhline(estimate.value, color=colour, linestyle=style, linewidth=1.2)
        text, place = f"{estimate.value:+z.{decimals}f}".replace("-", "\N{MINUS SIGN}"), axes.get_yaxis_transform()
        axes.text(0.99, estimate.value, text, transform=place, color=colour, size=9, ha="right", va="bottom")
    left, right = axes.get_xlim()
    axes.set_xlim(left, right + LABEL_ROOM * (right - left))
    axes.locator_params(nbins=5)
    suffix = f" ({unit})" if unit else ""
    axes.set(xlabel=f"Mean{suffix}", ylabel=f"Difference{suffix}")
    return figure
