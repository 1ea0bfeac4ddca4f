"""The arteries as they would run without the sac: chains of inscribed spheres from one outlet to another."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import csgraph
from scipy.special import expit

from neuroct.aneurysm.sac.inscribed_spheres import InscribedSpheres
from neuroct.aneurysm.sac.surface_graph import SurfaceGraph
from neuroct.aneurysm.sac.surface_patch import SurfacePatch
from neuroct.numerics.vectors import lengths

# Medial distances from the seed, in the lumen's own radii.
OUTLET_DISTANCES = (9.0, 6.0, 4.5, 3.0)  # no sac reaches the first from any click, or the third from its middle
BEYOND_SEED = 1.5
THROUGH_SEED = 0.55  # a branch that passes this close runs through the sac, not under it
UNDER_NECK = 1.0  # from its nearest point, where blur and the open neck widen an artery

PINHOLE_RADII = 0.5
MOST_TRUNKS = 3
NARROWING_POWER = 1.5
WALL_STEP_COST = 0.15
CREASE_COST = 3.0
DETOUR_COST = 20.0  # arteries that meet again far away must still pass the sac
SAC_COST, SAC_LOG_ODDS = 10.0, 1.0  # a sac in a bend that touches both limbs is no short cut
TWIG = 0.45  # of the main artery's radius
USUAL_PERCENTILE = 70
SWOLLEN = 1.3  # a sphere this much larger than its artery's usual one has slipped into the sac
STEADY_NODES = 7  # one large sphere, as in a fork, must not decide where the neck lies


@dataclass(frozen=True, eq=False)
class Centerline:
    """A chain of nodes and the spheres that touch them, shrunk to the artery's own size where `swollen`."""

    nodes: np.ndarray
    spheres: InscribedSpheres
    swollen: np.ndarray


@dataclass(frozen=True, eq=False)
class Arteries:
    """The parent arteries of a sac at the seed. The arrays have one entry for each node of the patch.

    `distances` are medial distances from the seed, `far` marks what is surely artery, and `standoff_mm` is how far
    the wall stands off the nearest of the `spheres`, which are those of all parent arteries.
    """

    distances: np.ndarray
    far: np.ndarray
    centerlines: list[Centerline]
    spheres: InscribedSpheres
    standoff_mm: np.ndarray


def trace_arteries(patch: SurfacePatch, seed_lps: np.ndarray, log_odds: np.ndarray | None = None) -> Arteries:
    """`log_odds` say which nodes seem to be a sac around the seed. With them, even a stump can be told from a lobe."""
    distances = patch.medial_distances(seed_lps)
    far, outlets = _outlets(patch, distances, centred=log_odds is not None)
    edges = patch.graph.edges
    detours = np.where(far[edges].all(axis=1), DETOUR_COST, 1)
    if log_odds is not None:
        detours *= 1 + SAC_COST * expit(log_odds[edges].mean(axis=1) - SAC_LOG_ODDS)
    centerlines, bystanders = _spanning_forest(patch, _paths_between(patch, outlets, detours), distances)
    parts = [one.spheres for one in centerlines] or [patch.spheres[far]]
    spheres = InscribedSpheres.joined(parts + bystanders)
    standoff_mm = spheres.gaps_mm(patch.graph.points_lps).min(axis=0, initial=np.inf)
    return Arteries(distances, far, centerlines, spheres, standoff_mm)


def _outlets(patch: SurfacePatch, distances: np.ndarray, centred: bool) -> tuple[np.ndarray, list[np.ndarray]]:
    """What is surely artery, and the ring of nodes around each artery where it becomes so, the thickest first."""
    graph, radii_mm, open_ends = patch.graph, patch.spheres.radii_mm, _open_ends(patch, distances)
    far = open_ends
    for number, distance in enumerate(OUTLET_DISTANCES[centred:]):
        remote = distances > distance
        piece = graph.pieces_of(remote)
        runs_on = np.bincount(piece, distances > distance + 1) > 0
        is_new = np.bincount(piece, far) == 0 if number else True
        far = far | (remote & (runs_on & is_new)[piece])
        if not centred or number:
            rings = graph.groups_of(graph.border_of(far))
            if len(rings) > 1:
                break
    rings = [ring[radii_mm[ring] >= np.median(radii_mm[ring])] for ring in rings]
    return far, sorted(rings, key=lambda ring: -radii_mm[ring].min())


def _open_ends(patch: SurfacePatch, distances: np.ndarray) -> np.ndarray:
    """The rims of the wall, but for flaws in the mesh and holes in the dome itself."""
    ends = np.zeros(len(patch.graph), bool)
    for rim in patch.graph.rims:
        points, radius_mm = patch.graph.points_lps[rim], np.median(patch.spheres.radii_mm[rim])
        is_pinhole = lengths(points - points.mean(axis=0)).max() < PINHOLE_RADII * radius_mm
        ends[rim] = not is_pinhole and np.median(distances[rim]) > 1
    return ends


def _paths_between(
    patch: SurfacePatch, outlets: list[np.ndarray], detours: np.ndarray
) -> dict[tuple[int, int], np.ndarray]:
    """The cheapest way from each of the thickest outlets to each thinner one, by the outlets' numbers."""
    graph, paths = patch.graph, {}
    for first, trunk in enumerate(outlets[:-1][:MOST_TRUNKS]):
        costs = detours * _step_costs(patch, patch.spheres.radii_mm[trunk].min())
        for second, path in enumerate(_cheapest_paths(graph, costs, trunk, outlets[first + 1 :]), first + 1):
            paths[first, second] = path
    return paths


def _spanning_forest(
    patch: SurfacePatch, paths: dict[tuple[int, int], np.ndarray], distances: np.ndarray
) -> tuple[list[Centerline], list[InscribedSpheres]]:
    """Joins each outlet by its widest path, as Kruskal's algorithm does, so no path links two arteries that touch.

    Returns the parent arteries, and the outer parts of twigs and of vessels that leave or touch the dome.
    """
    radii_mm = patch.spheres.radii_mm

    def width(ends: tuple[int, int]) -> float:
        path = paths[ends]
        return radii_mm[path].min() * np.sqrt(radii_mm[path[0]])

    centerlines: list[Centerline] = []
    bystanders, joined, left = [], set[int](), set[int]().union(*paths)
    for ends in sorted(paths, key=width, reverse=True):
        path, new = paths[ends], left.intersection(ends)
        is_branch = len(new) == 1 and not joined.isdisjoint(ends)
        if len(new) < 2 and not is_branch:
            continue
        left -= new
        is_twig = bool(centerlines) and radii_mm[path].min() < TWIG * radii_mm[centerlines[0].nodes].min()
        if is_twig or (is_branch and distances[path].min() < THROUGH_SEED):
            inwards = path if ends[0] in new else path[::-1]
            ends_at = (distances[inwards] < BEYOND_SEED) | (radii_mm[inwards] > SWOLLEN * radii_mm[inwards[0]])
            bystanders.append(patch.spheres[inwards[: ends_at.argmax()]])
        else:
            centerlines.append(_centerline(patch, path, distances[path]))
            joined |= new
    return centerlines, bystanders


def _step_costs(patch: SurfacePatch, calibre_mm: float) -> np.ndarray:
    """The cost of rolling an artery-sized sphere along each edge.

    It is high where the sphere hardly fits and in a sharp crease, which keeps a centerline from taking a short cut
    where two vessels merely touch.
    """
    graph = patch.graph
    start, end = graph.edges.T
    radii_mm = np.minimum(patch.spheres.radii_mm, calibre_mm)
    moves_mm = lengths(graph.along_edges(graph.points_lps - graph.normals * radii_mm[:, None]))
    narrowing = (2 * calibre_mm / (radii_mm[start] + radii_mm[end])) ** NARROWING_POWER
    crease = (np.minimum(graph.least_bends_per_mm[graph.edges].max(axis=1), 0) * calibre_mm) ** 4
    return narrowing * (moves_mm + WALL_STEP_COST * graph.spans_mm) + CREASE_COST * crease * graph.spans_mm


def _cheapest_paths(
    graph: SurfaceGraph, costs: np.ndarray, start: np.ndarray, ends: list[np.ndarray]
) -> list[np.ndarray]:
    """The nodes on the way from one group of nodes to each of the others."""
    totals, previous, _ = csgraph.dijkstra(graph.matrix(costs), indices=start, return_predecessors=True, min_only=True)
    paths = []
    for end in ends:
        nodes = [end[totals[end].argmin()]]
        while previous[nodes[-1]] >= 0:
            nodes.append(previous[nodes[-1]])
        paths.append(np.array(nodes[::-1]))
    return paths


def _centerline(patch: SurfacePatch, nodes: np.ndarray, distances: np.ndarray) -> Centerline:
    points_lps, found_mm = patch.graph.points_lps[nodes], patch.spheres.radii_mm[nodes]
    steps, usual_mm = np.arange(len(nodes)), np.empty(len(nodes))
    for half in (slice(distances.argmin() + 1), slice(distances.argmin(), None)):
        beyond = distances[half] >= min(BEYOND_SEED, distances[half].max())
        usual_mm[half] = np.percentile(found_mm[half][beyond], USUAL_PERCENTILE, method="higher")
    swollen = found_mm > SWOLLEN * usual_mm
    own = ~swollen & (distances >= min(distances.min() + UNDER_NECK, distances[~swollen].max()))
    radii_mm = np.minimum(found_mm, np.interp(steps, steps[own], found_mm[own]))
    radii_mm = np.minimum(radii_mm, ndimage.median_filter(radii_mm, STEADY_NODES, mode="nearest"))
    spheres = InscribedSpheres(points_lps - patch.graph.smooth_normals[nodes] * radii_mm[:, None], radii_mm)
    return Centerline(nodes, spheres, swollen)
