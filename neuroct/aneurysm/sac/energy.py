"""The terms of the neck's energy. All are ratios to the sac's own size, so that a sac of any size is cut alike."""

import numpy as np
from scipy.spatial.distance import cdist

from neuroct.aneurysm.sac.bulge import Bulge
from neuroct.aneurysm.sac.centerlines import Arteries
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph
from neuroct.numerics.vectors import dots, lengths, unit

USUAL_FLATNESS, MOST_FLATNESS, FLATNESS_WEIGHT = 0.22, 0.45, 3.0
BLUR_WEIGHT = 5.0
STALK_STOPS_SHORT = 1.0  # of the artery, in radii, so that its side branches still count as remote


def unary_terms(bulge: Bulge, arteries: Arteries) -> dict[str, np.ndarray]:
    """What speaks for or against each node being sac. Each term is bounded, so that none can outvote all others."""
    patch, seed = bulge.patch, bulge.seed
    graph, spheres, radius_mm = patch.graph, patch.spheres, seed.radius_mm
    offsets = graph.points_lps - seed.centre_lps
    off_centerline = cdist(spheres.centres_lps, arteries.spheres.centres_lps) / arteries.spheres.radii_mm
    # The stalk runs from the seed towards the nearest artery, so that the foot of a tall sac is not remote.
    below = arteries.spheres.nearest_to(seed.centre_lps)
    upwards = unit((seed.centre_lps - below.centres_lps).sum(axis=0))
    stalk_mm = max(below.gaps_mm(seed.centre_lps[None]).sum() - STALK_STOPS_SHORT * radius_mm, 0)
    off_stalk = offsets - np.outer(np.clip(offsets @ upwards, -stalk_mm, 0), upwards)
    terms = {
        "constant": np.ones(len(graph)),
        "network": np.clip(bulge.log_odds / 3, -2, 2),
        "standoff": np.clip(3 * arteries.standoff_mm / radius_mm - 0.6, -1, 1),
        "standoff_in_own_radii": np.clip(arteries.standoff_mm / spheres.radii_mm, 0, 1),
        "off_centerline": off_centerline.min(axis=1, initial=1.5),
        "remoteness": np.clip(lengths(off_stalk) / radius_mm - 1.7, 0, 2),
        "thinness": np.clip(3 - 6.5 * graph.smoothed(spheres.radii_mm, 2) / radius_mm, 0, 1),
        "facing_away": dots(unit(off_stalk), graph.smooth_normals),
        "convexity": np.tanh(graph.least_bends_per_mm * radius_mm),
    }
    return dict(zip(terms, graph.smoothed(np.column_stack(list(terms.values()))).T, strict=True))


def allowance(bulge: Bulge, wall_sd_mm: float) -> np.ndarray:
    """Cutting costs length, which draws the neck up a low dome, and up a small one whose crease blur has filled."""
    flatness = min(bulge.patch.graph.flatness(bulge.nodes), MOST_FLATNESS)
    for_flatness = FLATNESS_WEIGHT * (flatness - USUAL_FLATNESS) * np.clip(bulge.log_odds / 2 + 2.5, 0, 1)
    return for_flatness + BLUR_WEIGHT * wall_sd_mm / bulge.seed.radius_mm


def boundary_terms(graph: SurfaceGraph, radius_mm: float) -> dict[str, np.ndarray]:
    """What cutting each edge costs: its length, much less across a crease and more over a ridge."""
    bends, length = graph.sharp_bends_per_mm * radius_mm, graph.widths_mm / radius_mm
    return {
        "crease": length / (1 - np.minimum(bends, 0)),
        "sharp_crease": length * np.exp(1.5 * np.minimum(bends, 0)),
        "ridge": length * np.clip(bends, 0, 2),
    }
