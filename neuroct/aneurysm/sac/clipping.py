"""Cutting the wall along the zero line of a field, and closing what is cut out."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkClipPolyData

from neuroct.mesh import Mesh
from neuroct.numerics.triangles import open_sides, submesh


@dataclass(frozen=True, eq=False)
class Dome:
    """An open piece of wall. Each rim lists the points around one opening, counter-clockwise as seen from the dome.

    `cuts` are the rims where it was cut from the rest, the largest first; `holes` those that the wall already had.
    """

    mesh: Mesh
    cuts: list[np.ndarray]
    holes: list[np.ndarray]

    @property
    def neck_curve_lps(self) -> np.ndarray:
        return self.mesh.points_lps[self.cuts[0]]

    def opening_mm2(self, rim: np.ndarray) -> float:
        return float(np.linalg.norm(enclosed_area_vector(self.mesh.points_lps[rim])))

    def closed(self, hub_lps: np.ndarray | None = None) -> Mesh:
        """With a fan of triangles from the middle of each opening, or from the neck's hub. The dome's come first."""
        points, triangles, rims = self.mesh.points_lps, self.mesh.triangles, self.cuts + self.holes
        middles = [middle_of(points[rim]) for rim in rims]
        if hub_lps is not None:
            middles[0] = hub_lps
        fans = [
            np.column_stack([np.roll(rim, -1), rim, np.full(len(rim), len(points) + number)])
            for number, rim in enumerate(rims)
        ]
        return Mesh(np.vstack([points, *middles]), np.vstack([triangles, *fans]))


def weights_along(curve_lps: np.ndarray) -> np.ndarray:
    """Each point's fraction of a closed curve's length."""
    steps = np.linalg.norm(curve_lps - np.roll(curve_lps, 1, axis=0), axis=1) + 1e-12
    return (steps + np.roll(steps, -1)) / (2 * steps.sum())


def middle_of(curve_lps: np.ndarray) -> np.ndarray:
    return weights_along(curve_lps) @ curve_lps


def enclosed_area_vector(curve_lps: np.ndarray) -> np.ndarray:
    offsets = curve_lps - curve_lps[0]
    return np.cross(offsets[:-1], offsets[1:]).sum(axis=0) / 2


def dome_where(wall: Mesh, field: np.ndarray) -> Dome:
    """The part of the wall where the field, given at the vertices, is positive."""
    touched, vertices = submesh(wall.points_lps, wall.triangles[(field > 0)[wall.triangles].any(axis=1)])
    surface = touched.to_polydata()
    surface.GetPointData().SetScalars(numpy_to_vtk(field[vertices], deep=True))
    clipped, _ = vtkClipPolyData(value=0)(surface)
    mesh = Mesh.from_polydata(clipped)
    rims = _loops(open_sides(mesh.triangles))
    rims.sort(key=lambda rim: -np.linalg.norm(enclosed_area_vector(mesh.points_lps[rim])))
    on_cut = np.isclose(vtk_to_numpy(clipped.GetPointData().GetScalars()), 0) if rims else np.empty(0)
    return Dome(mesh, [rim for rim in rims if on_cut[rim].any()], [rim for rim in rims if not on_cut[rim].any()])


def _loops(pairs: np.ndarray) -> list[np.ndarray]:
    onward: dict[int, list[int]] = {}
    for start, end in pairs.tolist():
        onward.setdefault(start, []).append(end)
    loops = []
    for point, ends in onward.items():
        loop = []
        while ends:
            loop.append(point)
            point = ends.pop()
            ends = onward.get(point, [])
        if len(loop) > 2:
            loops.append(np.array(loop))
    return loops
