"""The arteries that carry the sac: their diameters, and where the sac ends on them."""

import numpy as np

from neuroct.aneurysm.sac.centerlines import SWOLLEN, Arteries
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

    Each artery is measured at one of its usual inscribed spheres along `STRETCH_MM`, or as much of it as shows.
    """
    spheres = patch.spheres
    away_mm = lengths(spheres.centres_lps - centre_lps) - clearance_mm
    is_artery = arteries.far | (arteries.standoff_mm < ON_ARTERY_MM)
    pieces = patch.graph.pieces_of(is_artery & (away_mm > 0) & (away_mm < STRETCH_MM[1]))
    calipers: dict[int, Caliper] = {}
    for centerline in arteries.centerlines:
        nodes, nearest = centerline.nodes, int(away_mm[centerline.nodes].argmin())
        if away_mm[nodes[nearest]] > PASSES_WITHIN_RADII * centerline.spheres.radii_mm[nearest]:
            continue
        usable = (away_mm[nodes] > 0) & (away_mm[nodes] < STRETCH_MM[1]) & ~centerline.swollen
        for way in (slice(nearest, None, -1), slice(nearest, None)):
            if len(arm := nodes[way][usable[way]]):
                is_alike = spheres.radii_mm < SWOLLEN * spheres.radii_mm[arm[-1]]  # and so no second sac
                stretch = _stretch_at(patch, arm[-1], (pieces == pieces[arm[-1]]) & is_alike, away_mm)
                node = usual_node(patch, stretch)
                calipers[node] = caliper_across(patch, node)  # centerlines share their trunk
    return sorted(calipers.values(), key=lambda caliper: -caliper.length_mm)


def _stretch_at(patch: SurfacePatch, node: int, piece: np.ndarray, away_mm: np.ndarray) -> np.ndarray:
    """The stretch of the piece that is nearest to the node. Branches that touch at the neck have parted by then."""
    stretches = patch.graph.groups_of(piece & (away_mm >= min(STRETCH_MM[0], np.median(away_mm[piece]))))
    gaps_mm = lengths(patch.spheres.centres_lps - patch.spheres.centres_lps[node])
    return min(stretches, key=lambda nodes: gaps_mm[nodes].min())


def usual_node(patch: SurfacePatch, nodes: np.ndarray) -> int:
    """At the upper quartile of their spheres, since the sharp sides of an oval section have small ones."""
    return int(nodes[np.argsort(patch.spheres.radii_mm[nodes])[len(nodes) * 3 // 4]])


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
