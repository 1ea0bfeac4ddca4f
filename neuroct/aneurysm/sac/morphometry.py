"""The lengths, volume and shape indices of a sac above its neck."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkContourFilter

from neuroct.aneurysm.sac.clipping import Dome, dome_where, enclosed_area_vector, weights_along
from neuroct.caliper import Caliper
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import area_vectors
from neuroct.numerics.vectors import dots, lengths, unit

SHALLOWEST_MM = 0.2
SECTIONS = 24
FAN = np.linspace(0, np.pi, 24, endpoint=False)  # a chord is at most 3.75 degrees, or 0.2 %, from one of these
CHORD_SAMPLES = 400
OUTLINE_POINTS = 36
HEMISPHERE = (18 * np.pi) ** (1 / 3)  # its area, without the cap, over its volume to the power 2/3


@dataclass(frozen=True, eq=False)
class Neck:
    """A closed curve on the wall (its first point is not repeated) and its plane, whose normal points to the dome."""

    curve_lps: np.ndarray
    centre_lps: np.ndarray
    normal_lps: np.ndarray


def neck_of(curve_lps: np.ndarray) -> Neck:
    """The least-squares plane of a curve that runs counter-clockwise as seen from the dome."""
    weights = weights_along(curve_lps)
    centre = weights @ curve_lps
    offsets = curve_lps - centre
    normal = np.linalg.eigh(offsets.T * weights @ offsets)[1][:, 0]
    return Neck(curve_lps, centre, normal if normal @ enclosed_area_vector(curve_lps) > 0 else -normal)


def directions_across(normal: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Unit vectors at right angles to the normal."""
    first = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    return np.outer(np.cos(angles), first) + np.outer(np.sin(angles), np.cross(normal, first))


def sac_where(wall: Mesh, field: np.ndarray) -> Dome | None:
    """The wall where the field is positive, unless that has no neck, or is too flat or hollow to hold anything."""
    if not field.min() <= 0 < field.max():
        return None
    dome = dome_where(wall, field)
    if not dome.cuts:
        return None
    neck = neck_of(dome.neck_curve_lps)
    depth_mm = ((dome.mesh.points_lps - neck.centre_lps) @ neck.normal_lps).max()
    return dome if depth_mm > SHALLOWEST_MM and volume_mm3(dome.closed()) > SHALLOWEST_MM**3 else None


def main_calipers(dome: Mesh, neck: Neck) -> dict[str, Caliper]:
    heights = (dome.points_lps - neck.centre_lps) @ neck.normal_lps
    outlines = _flattened(neck), widest_section(dome, heights, neck.normal_lps)
    across_neck, across_dome = map(longest_chord, outlines)
    is_dome_wider = across_dome.length_mm > across_neck.length_mm
    top = dome.points_lps[heights.argmax()]
    return {
        "neck_mm": across_neck,
        "width_mm": across_dome if is_dome_wider else across_neck,
        "depth_mm": Caliper(top - heights.max() * neck.normal_lps, top),
        "dome_least_width_mm": _least_width(outlines[is_dome_wider], neck.normal_lps),
    }


def longest_chord(points_lps: np.ndarray) -> Caliper:
    """Exact for small sets. In a large one, the best pair of a sample is improved one end at a time."""
    sample = points_lps[:: 1 + len(points_lps) // CHORD_SAMPLES]
    start = sample[cdist(sample, sample, "sqeuclidean").max(axis=1).argmax()]
    end = points_lps[lengths(points_lps - start).argmax()]
    return Caliper(points_lps[lengths(points_lps - end).argmax()], end)


def widest_section(dome: Mesh, heights_mm: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """The points of the section with the longest chord, among evenly spaced ones between height 0 and the top."""
    surface, cutter = dome.to_polydata(), vtkContourFilter(compute_normals=False)
    surface.GetPointData().SetScalars(numpy_to_vtk(heights_mm))
    cutter.GenerateValues(SECTIONS, 0, heights_mm.max() * (1 - 1 / SECTIONS))
    sections = cutter(surface)
    if not sections.GetNumberOfPoints():
        return dome.points_lps[:1]
    levels_mm = vtk_to_numpy(sections.GetPointData().GetScalars())
    order = levels_mm.argsort(kind="stable")
    points = vtk_to_numpy(sections.GetPoints().GetData())[order]
    firsts = np.flatnonzero(np.diff(levels_mm[order], prepend=-1) > 1e-6)
    along = directions_across(normal, FAN) @ points.T
    spans = np.maximum.reduceat(along, firsts, axis=1) - np.minimum.reduceat(along, firsts, axis=1)
    return np.split(points, firsts[1:])[spans.max(axis=0).argmax()]


def _least_width(outline_lps: np.ndarray, normal: np.ndarray) -> Caliper:
    """The narrowest gap between two parallel jaws that holds a flat outline."""
    directions = directions_across(normal, FAN)
    along = directions @ outline_lps.T
    narrowest = np.ptp(along, axis=1).argmin()
    start = outline_lps[along[narrowest].argmin()]
    return Caliper(start, start + np.ptp(along[narrowest]) * directions[narrowest])


def volume_mm3(closed: Mesh) -> float:
    return float(dots(closed.points_lps[closed.triangles[:, 0]] - closed.points_lps[0], area_vectors(closed)).sum() / 3)


def mean_diameter_mm(neck: Neck) -> float:
    """4 area / perimeter. The curve is evened out first, or every kink of the mesh would add to its perimeter."""
    flat = _flattened(neck)
    along = np.cumsum(lengths(flat - np.roll(flat, 1, axis=0)))
    even = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    flat = np.column_stack([np.interp(even, along, column, period=along[-1]) for column in flat.T])
    return float(4 * lengths(enclosed_area_vector(flat)) / lengths(flat - np.roll(flat, 1, axis=0)).sum())


def _flattened(neck: Neck) -> np.ndarray:
    return neck.curve_lps - np.outer((neck.curve_lps - neck.centre_lps) @ neck.normal_lps, neck.normal_lps)


def shape_values(dome: Dome, sac: Mesh, neck: Neck) -> dict[str, float]:
    """The values that no caliper changes. Both areas leave out the neck's cap, and count any other."""
    volume, hull = volume_mm3(sac), ConvexHull(sac.points_lps)
    neck_fan = slice(len(dome.mesh.triangles), len(dome.mesh.triangles) + len(neck.curve_lps))
    areas = lengths(area_vectors(sac))
    area = areas.sum() - areas[neck_fan].sum()
    hull_area = hull.area - areas[neck_fan].sum()
    return {
        "volume_mm3": volume,
        "area_mm2": float(area),
        "neck_mean_diameter_mm": mean_diameter_mm(neck),
        "undulation": float(max(0, 1 - volume / hull.volume)),
        "ellipticity": float(1 - HEMISPHERE * hull.volume ** (2 / 3) / hull_area),
        "non_sphericity": float(1 - HEMISPHERE * volume ** (2 / 3) / area),
    }


def derived_values(values: Mapping[str, float | None], sac: Mesh | None, neck: Neck | None) -> dict[str, float]:
    """The values that follow the calipers, as far as those are there."""
    reach_mm = float(lengths(sac.points_lps - neck.centre_lps).max()) if sac and neck else None
    fractions = {
        "aspect_ratio": (values["depth_mm"], values["neck_mean_diameter_mm"]),
        "dome_to_neck_ratio": (values["width_mm"], values["neck_mm"]),
        "size_ratio": (reach_mm, values.get("mean_artery_diameter_mm") or values.get("parent_diameter_mm")),
    }
    derived = {key: above / below for key, (above, below) in fractions.items() if above and below}
    if (greatest_mm := values["width_mm"]) and (least_mm := values.get("dome_least_width_mm")):
        derived["dome_mean_width_mm"] = (greatest_mm + least_mm) / 2
    return derived
