"""The user's corrections: a neck drawn as a plane or a curve, and calipers pinned anew."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull, KDTree
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonComputationalGeometry import vtkParametricSpline
from vtkmodules.vtkCommonCore import vtkPoints

from neuroct.aneurysm.sac.bulge import BULGING_RADII
from neuroct.aneurysm.sac.clipping import enclosed_area_vector
from neuroct.aneurysm.sac.measuring import saccular
from neuroct.aneurysm.sac.morphometry import derived_values, directions_across, sac_where
from neuroct.aneurysm.sac.neck_cut import Cut, one_sac
from neuroct.aneurysm.sac.result import Aneurysm, Search
from neuroct.aneurysm.sac.uncertainty import MAIN_KEYS
from neuroct.caliper import Caliper
from neuroct.errors import InputError
from neuroct.numerics.minimum_cut import minimum_cut
from neuroct.numerics.threads import unthreaded_product
from neuroct.numerics.vectors import dots, lengths, unit
from neuroct.quantity import SAC_QUANTITIES

CURVE_SAMPLES = 200
BAND_SPACINGS = 2.0  # wide enough that no edge of the graph jumps the curve
FARTHEST_SEED_RADII = 1.0  # from the wall, for a point of the curve
CORE_SEED_RADII = 1.3
_ON_THE_HULL_MM = 1e-6

Heights = Callable[[np.ndarray], np.ndarray]


def recut_at_plane(aneurysm: Aneurysm, origin_lps: ArrayLike, normal_lps: ArrayLike) -> Aneurysm:
    """The sac above the plane. Where the plane would skim the parent artery, the neck stays at the sac's foot.

    A branch that rises above the plane is cut off at its root. The normal may point either way if a sac was found;
    otherwise it must point to the dome.
    """
    search, origin, normal = _search_of(aneurysm), np.asarray(origin_lps, float), unit(np.asarray(normal_lps, float))
    if not (np.isfinite(origin).all() and lengths(normal) > 0):
        raise InputError("The neck plane needs a position and a normal that is not zero.")
    cut = search.cut
    if cut.in_sac.any() and normal @ _towards_dome(cut, origin) < 0:
        normal = -normal

    def heights_mm(points_lps: np.ndarray) -> np.ndarray:
        return (points_lps - origin) @ normal

    above = heights_mm(cut.patch.graph.points_lps) > 0
    return _recut(search, heights_mm, np.ones_like(above), _core(cut) & above, _parent_beside_sac(cut, normal))


def recut_at_curve(aneurysm: Aneurysm, points_lps: ArrayLike) -> Aneurysm:
    """The points run around the neck in either direction. They are joined by a spline that is laid on the wall."""
    search = _search_of(aneurysm)
    cut, graph = search.cut, search.cut.patch.graph
    curve, normals = _laid_on_wall(cut, np.asarray(points_lps, float).reshape(-1, 3))
    middle, axis = curve.mean(axis=0), unit(enclosed_area_vector(curve))
    turn = 1 if axis @ _towards_dome(cut, middle) > 0 else -1
    upwards = turn * unit(np.cross(normals, np.roll(curve, -1, axis=0) - np.roll(curve, 1, axis=0)))
    tree = KDTree(curve)

    def heights_mm(points: np.ndarray) -> np.ndarray:
        nearest = tree.query(points)[1]
        return dots(points - curve[nearest], upwards[nearest])

    band = np.isfinite(tree.query(graph.points_lps, distance_upper_bound=BAND_SPACINGS * graph.spacing_mm)[0])
    core = np.zeros_like(band)
    core[band] = heights_mm(graph.points_lps[band]) > 0
    recut = _recut(search, heights_mm, band, core, cut.arteries.far & ~band)
    if recut.neck and KDTree(recut.neck.curve_lps).query(curve)[0].max() > BAND_SPACINGS * graph.spacing_mm:
        raise InputError("The neck curve crosses itself or leaves the wall. Place its points in order around the neck.")
    return recut


def _search_of(aneurysm: Aneurysm) -> Search:
    if aneurysm.search is None:
        raise InputError("This aneurysm was not measured on a surface, so its neck cannot be moved. Measure it again.")
    return aneurysm.search


def _towards_dome(cut: Cut, neck_lps: np.ndarray) -> np.ndarray:
    graph = cut.patch.graph
    if cut.in_sac.any():
        return graph.areas_mm2[cut.in_sac] @ graph.normals[cut.in_sac]
    if not cut.arteries.centerlines:
        return cut.seed.inside_lps - neck_lps
    return neck_lps - cut.arteries.spheres.nearest_to(neck_lps).centres_lps[0]


def _core(cut: Cut) -> np.ndarray:
    """Nodes that are dome if they lie above the plane: the sac that was found, or else the wall around the click."""
    if cut.in_sac.any():
        return cut.in_sac
    return lengths(cut.patch.graph.points_lps - cut.seed.inside_lps) < CORE_SEED_RADII * cut.seed.radius_mm


def _parent_beside_sac(cut: Cut, normal: np.ndarray) -> np.ndarray:
    """The arteries' own wall, but for what lies straight under the neck that was found."""
    if not cut.in_sac.any():
        return cut.arteries.far
    graph = cut.patch.graph
    in_plane = graph.points_lps @ directions_across(normal, np.array([0, np.pi / 2])).T
    sides = ConvexHull(in_plane[graph.border_of(cut.in_sac)], qhull_options="QJ").equations
    under_neck = (unthreaded_product(sides[:, :2], in_plane.T) <= _ON_THE_HULL_MM - sides[:, 2:]).all(axis=0)
    on_artery = cut.arteries.standoff_mm < BULGING_RADII * cut.patch.spheres.radii_mm
    return cut.arteries.far | (on_artery & ~under_neck & ~cut.in_sac)


def _laid_on_wall(cut: Cut, points_lps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Closely spaced points on the wall along the closed spline, and the wall's normals there."""
    graph = cut.patch.graph
    points_lps = points_lps[lengths(points_lps - np.roll(points_lps, 1, axis=0)) > 1e-6]
    if len(points_lps) < 3 or not np.isfinite(points_lps).all():
        raise InputError("The neck curve needs at least three different points around the neck.")
    tree = KDTree(graph.points_lps)
    if tree.query(points_lps)[0].max() > FARTHEST_SEED_RADII * cut.seed.radius_mm + graph.spacing_mm:
        raise InputError("A point of the neck curve lies far from the wall around this sac. Move it onto the wall.")
    curve = _closed_spline(points_lps)
    nearest = tree.query(curve, k=3)[1]
    normals = unit(graph.smooth_normals[nearest].sum(axis=1))
    return curve - normals * dots(curve - graph.points_lps[nearest].mean(axis=1), normals)[:, None], normals


def _closed_spline(points_lps: np.ndarray) -> np.ndarray:
    knots, curve = vtkPoints(), np.empty((CURVE_SAMPLES, 3))
    knots.SetData(numpy_to_vtk(points_lps, deep=True))
    spline = vtkParametricSpline(points=knots, closed=True)
    for number, point in enumerate(curve):
        spline.Evaluate([number / CURVE_SAMPLES, 0, 0], point, [0.0] * 9)
    return curve


def _recut(search: Search, heights_mm: Heights, known: np.ndarray, core: np.ndarray, artery: np.ndarray) -> Aneurysm:
    """Cut along height 0, which is defined on the `known` nodes, and by the cheapest cut wherever that leaves a gap."""
    cut, patch, graph = search.cut, search.cut.patch, search.cut.patch.graph
    below = np.zeros_like(known)
    below[known] = heights_mm(graph.points_lps[known]) <= 0
    on_line = known[graph.edges].all(axis=1) & (below[graph.edges[:, 0]] != below[graph.edges[:, 1]])
    gains = np.where(below | artery, -np.inf, np.where(core, np.inf, 0))
    chosen = minimum_cut(graph.edges, np.where(on_line, 0, cut.costs), gains)
    in_sac = one_sac(graph, chosen, core * graph.areas_mm2, cut.arteries.far)

    field = np.where(in_sac, graph.spacing_mm, -graph.spacing_mm)[graph.node_of]
    beside_line = np.zeros_like(known)
    beside_line[graph.edges[on_line & (in_sac[graph.edges[:, 0]] != in_sac[graph.edges[:, 1]])]] = True
    exact = beside_line[graph.node_of]
    field[exact] = heights_mm(patch.wall.points_lps[exact])
    dome = sac_where(patch.wall, field) if exact.any() else None
    if dome is None:
        raise InputError("This neck does not part the sac from its artery. Place it between the dome and the artery.")
    return replace(saccular(search, dome, in_sac, np.zeros(len(MAIN_KEYS))), edited=frozenset({"neck_curve"}))


def with_calipers(aneurysm: Aneurysm, pinned: Mapping[str, Caliper]) -> Aneurysm:
    """The aneurysm with the pinned lengths, which have no interval, and the ratios that follow from them.

    The mean neck diameter is scaled with a pinned neck, and the arteries' mean diameter with a pinned parent, so that
    the aspect and size ratios follow too. The sac's surface, and so its volume, stays: recut the neck to change those.
    """
    pinned_mm = {key: caliper.length_mm for key, caliper in pinned.items()}
    for key, length_mm in pinned_mm.items():
        if key not in aneurysm.values or SAC_QUANTITIES[key].unit != "mm":
            raise InputError(f"'{key}' is not a length of this aneurysm, so no caliper can measure it.")
        if not length_mm > 0:
            raise InputError(f"The caliper for '{SAC_QUANTITIES[key].label}' has no length. Move its two ends apart.")
    values = dict(aneurysm.values)
    for key, mean_key in (("neck_mm", "neck_mean_diameter_mm"), ("parent_diameter_mm", "mean_artery_diameter_mm")):
        if key in pinned and (before_mm := values[key]) and (mean_mm := values.get(mean_key)):
            values[mean_key] = mean_mm * pinned_mm[key] / before_mm
    values |= pinned_mm
    values |= derived_values(values, aneurysm.sac, aneurysm.neck)
    return replace(
        aneurysm,
        values=values,
        calipers=aneurysm.calipers | dict(pinned),
        intervals={key: interval for key, interval in aneurysm.intervals.items() if key not in pinned},
        reasons={key: reason for key, reason in aneurysm.reasons.items() if values[key] is None},
        edited=aneurysm.edited | set(pinned),
    )
