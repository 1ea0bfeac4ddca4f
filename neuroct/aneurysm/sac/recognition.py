"""Whether a cut is a sac at all, or a piece of a normal artery, bend or fork."""

import numpy as np
from scipy.special import expit

from neuroct.aneurysm.sac.model import SacModel, weighted_sum
from neuroct.aneurysm.sac.neck_cut import DECIDED, Cut

LEAST_PROBABILITY = 0.4  # a click is itself a reason to expect a sac
POUCH_RIM, POUCH_FLATNESS = 6.5, 0.35  # the rim's length squared over the area. A hemisphere has 6.3 and 0.5
LARGE_MM2 = 150.0  # a bulge of this area is not passed as normal, however wide its base
LEAST_FRACTION_OF_VIEW = 0.1  # from a point in the neck itself, the dome fills half


def holds_click(cut: Cut) -> bool:
    return not cut.in_sac.all() and _fraction_of_view(cut) >= LEAST_FRACTION_OF_VIEW


def sac_probability(cut: Cut, model: SacModel) -> float:
    """That the click is in a sac which this cut outlines, by logistic regression on `sac_terms`."""
    return float(expit(weighted_sum(model.sac, sac_terms(cut)))) if holds_click(cut) else 0.0


def is_pouch(cut: Cut) -> bool:
    """Whether the click is in a blind pouch, deeper than a hemisphere. It may be a stump, but is no normal artery."""
    graph, in_sac = cut.patch.graph, cut.in_sac
    rim_mm = graph.widths_mm[in_sac[graph.edges[:, 0]] != in_sac[graph.edges[:, 1]]].sum()
    area_mm2 = graph.areas_mm2[in_sac].sum()
    is_deep = graph.flatness(in_sac) < POUCH_FLATNESS and (rim_mm**2 < POUCH_RIM * area_mm2 or area_mm2 > LARGE_MM2)
    return holds_click(cut) and bool(is_deep)


def sac_terms(cut: Cut) -> dict[str, np.ndarray]:
    """A sac has a crease around it, a wall that speaks for it, more gain than its neck costs, and the click in it."""
    graph, seed, in_sac = cut.patch.graph, cut.seed, cut.in_sac
    crossing = in_sac[graph.edges[:, 0]] != in_sac[graph.edges[:, 1]]
    areas, unary = graph.areas_mm2[in_sac] / seed.radius_mm**2, np.clip(cut.unary[in_sac], -DECIDED, DECIDED)
    bends, widths_mm = np.tanh(graph.sharp_bends_per_mm[crossing] * seed.radius_mm), graph.widths_mm[crossing]
    return {
        "constant": np.array(1.0),
        "neck_curvature": np.average(bends, weights=widths_mm),
        "mean_unary": np.average(unary, weights=areas),
        "gain": np.log1p(max(unary @ areas - cut.costs[crossing].sum(), 0)),
        "view": np.minimum(_fraction_of_view(cut), 0.5),
        "network": np.average(np.clip(cut.log_odds[in_sac] / 3, -2, 2), weights=areas),
    }


def _fraction_of_view(cut: Cut) -> float:
    return float(cut.patch.graph.solid_angles(cut.seed.inside_lps)[cut.in_sac].sum() / (4 * np.pi))
