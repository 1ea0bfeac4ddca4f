"""Whether a cut is a sac at all, or a piece of a normal artery, bend or fork."""

import numpy as np
from scipy.special import expit

from neuroct.aneurysm.sac.model import SacModel, weighted_sum
from neuroct.aneurysm.sac.neck_cut import DECIDED, Cut

LEAST_PROBABILITY = 0.4  # a click is itself a reason to expect a sac
LEAST_POUCH_PROBABILITY = 0.9  # by its shape alone
DEEP_RIM = 6.5  # the rim's length squared over the area. A hemisphere has 6.3
RULED_OUT, LEAST_ALLOWED = -3.6, 0.2  # log odds; and the fraction of a pouch that must lie above them
LEAST_FRACTION_OF_VIEW = 0.07  # from a point in the neck the dome fills half, and from a little below it a tenth


def holds_click(cut: Cut) -> bool:
    return not cut.in_sac.all() and _fraction_of_view(cut) >= LEAST_FRACTION_OF_VIEW


def may_be_meant(cut: Cut) -> bool:
    """A click at the foot of a sac with no crease means that sac, wherever its neck is put."""
    return bool(cut.in_sac.any()) and holds_click(cut.generous)


def sac_probability(cut: Cut, model: SacModel) -> float:
    """That the click means a sac which this cut outlines, by logistic regression on `sac_terms`."""
    return float(expit(weighted_sum(model.sac, sac_terms(cut)))) if may_be_meant(cut) else 0.0


def is_pouch(cut: Cut, network_log_odds: np.ndarray) -> bool:
    """Whether the click lies off the arteries, in a pouch with one opening.

    A deep one counts whatever the network says, since that takes a finger for the stump of an artery.
    """
    graph, in_sac = cut.patch.graph, cut.in_sac
    is_off_arteries = (cut.arteries.spheres.gaps_mm(cut.seed.inside_lps[None]) > 0).all()
    if not is_off_arteries or len(graph.groups_of(graph.border_of(in_sac))) != 1:
        return False
    rim_mm = graph.widths_mm[in_sac[graph.edges[:, 0]] != in_sac[graph.edges[:, 1]]].sum()
    is_deep = rim_mm**2 < DEEP_RIM * graph.areas_mm2[in_sac].sum()
    return bool(is_deep or np.mean(network_log_odds[in_sac] > RULED_OUT) > LEAST_ALLOWED)


def sac_terms(cut: Cut) -> dict[str, np.ndarray]:
    """A sac has a crease around it, a wall that speaks for it, and the click in it."""
    graph, seed, in_sac = cut.patch.graph, cut.seed, cut.in_sac
    crossing = in_sac[graph.edges[:, 0]] != in_sac[graph.edges[:, 1]]
    areas, unary = graph.areas_mm2[in_sac] / seed.radius_mm**2, np.clip(cut.unary[in_sac], -DECIDED, DECIDED)
    bends, widths_mm = np.tanh(graph.sharp_bends_per_mm[crossing] * seed.radius_mm), graph.widths_mm[crossing]
    return {
        "constant": np.array(1.0),
        "neck_curvature": np.average(bends, weights=widths_mm),
        "mean_unary": np.average(unary, weights=areas),
        "view": np.minimum(_fraction_of_view(cut.generous), 0.5),
        "network": np.average(np.clip(cut.log_odds[in_sac] / 3, -2, 2), weights=areas),
    }


def _fraction_of_view(cut: Cut) -> float:
    return float(cut.patch.graph.solid_angles(cut.seed.inside_lps)[cut.in_sac].sum() / (4 * np.pi))
