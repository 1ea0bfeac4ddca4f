"""The arteries that carry the sac: their diameters, and where the sac ends on them."""

import numpy as np

from neuroct.aneurysm.sac.centerlines import Arteries
from neuroct.aneurysm.sac.morphometry import Neck
from neuroct.aneurysm.sac.surface_patch import SurfacePatch
from neuroct.caliper import Caliper
from neuroct.numerics.vectors import lengths, unit

STRETCH_MM = (2.0, 7.0)  # from the neck, over which an artery's diameter is taken
PASSES_WITHIN_RADII = 2.0
HUB_STEPS, ON_ARTERY_MM = 24, 0.3


def artery_calipers(
    patch: SurfacePatch, arteries: Arteries, centre_lps: np.ndarray, clearance_mm: float
) -> list[Caliper]:
    """One across each artery that leaves a sphere around the centre, such as the neck; the thickest first.

    Each artery is measured at the median of its inscribed spheres along `STRETCH_MM`, or as much of it as shows.
    """
    calipers: list[Caliper] = []
    for centerline in arteries.centerlines:
        centres_lps, radii_mm = centerline.spheres.centres_lps, centerline.spheres.radii_mm
        distances_mm = lengths(centres_lps - centre_lps)
        nearest = int(distances_mm.argmin())
        if distances_mm[nearest] > clearance_mm + PASSES_WITHIN_RADII * radii_mm[nearest]:
            continue
        for arm in (np.arange(nearest, -1, -1), np.arange(nearest, len(distances_mm))):
            arm = arm[(distances_mm[arm] >= clearance_mm) & ~centerline.swollen[arm]]
            if not len(arm):
                continue
            start_mm, stop_mm = np.add(clearance_mm, STRETCH_MM)
            beyond = distances_mm[arm] >= min(start_mm, np.median(distances_mm[arm]))
            arm = arm[beyond & (distances_mm[arm] <= max(stop_mm, distances_mm[arm][beyond].min()))]
            if not any(_crosses(caliper, centres_lps[arm]) for caliper in calipers):  # centerlines share their trunk
                calipers.append(caliper_across(patch, centerline.nodes[arm[np.argsort(radii_mm[arm])[len(arm) // 2]]]))
    return sorted(calipers, key=lambda caliper: -caliper.length_mm)


def cap_hub(neck: Neck, arteries: Arteries) -> np.ndarray:
    """The middle of the neck's cap. It sinks towards the artery, though not below the neck's lowest point.

    In the bend of a siphon, or where a vessel lies against the sac, the neck curve runs up the sac's sides. A cap
    through the curve's own centre would then cut into the sac.
    """
    lowest_mm = ((neck.curve_lps - neck.centre_lps) @ neck.normal_lps).min()
    steps_lps = neck.centre_lps + np.outer(np.linspace(0, lowest_mm, HUB_STEPS), neck.normal_lps)
    on_artery = arteries.spheres.gaps_mm(steps_lps).min(axis=0, initial=np.inf) < ON_ARTERY_MM
    return steps_lps[on_artery.argmax() if on_artery.any() else -1]


def caliper_across(patch: SurfacePatch, node: int) -> Caliper:
    """The mean diameter of the vessel in which this node's inscribed sphere lies."""
    graph, centre_lps = patch.graph, patch.spheres.centres_lps[node]
    ring = lengths(graph.points_lps - centre_lps) < 1.3 * patch.spheres.radii_mm[node] + graph.spacing_mm / 2
    normals = graph.smooth_normals[ring]
    axis = np.linalg.eigh(normals.T @ normals)[1][:, 0]  # no normal of a tube points along it
    offsets = patch.wall.points_lps[ring[graph.node_of]] - centre_lps
    # The sphere sits near the middle of the section, so the mean distance to the wall all round is the mean radius.
    radius_mm = max(np.median(lengths(np.cross(offsets, axis))), lengths(offsets).min())
    half = radius_mm * unit(np.cross(axis, np.cross(graph.normals[node], axis)))
    return Caliper(centre_lps + half, centre_lps - half)


def _crosses(caliper: Caliper, centres_lps: np.ndarray) -> bool:
    return bool(lengths(centres_lps - (caliper.start_lps + caliper.end_lps) / 2).min() < caliper.length_mm / 4)
