"""Surfaces in pictures: shaded, from a depth buffer in numpy, or as outlines on a slice."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neuroct.mesh import Mesh
from neuroct.numerics.triangles import point_normals
from neuroct.report.camera import Camera
from neuroct.report.picture import Outline
from neuroct.segments import Colour

PIXELS = 480
BACKGROUND = np.array([14, 18, 24], np.uint8)
LIGHT = np.array([-0.35, -0.45, -0.82])  # towards it: from the upper left, behind the viewer
AMBIENT, SHINE, INSIDE_SHADE, DEPTH_FADE = 0.25, 0.22, 0.45, 0.45
WALL_MM = 0.3  # a sac is drawn over a lumen surface this close in front of it: they are the same wall
HIDDEN_OPACITY = 0.55
BATCH = 50_000  # triangles at a time, which bounds the memory
OVERLAP_PIXELS = 1e-6  # so that rounding leaves no crack between two triangles


@dataclass(frozen=True, eq=False)
class Solid:
    """It has one colour, or one for each point."""

    mesh: Mesh
    colour: Colour | np.ndarray

    @cached_property
    def normals(self) -> np.ndarray:
        return point_normals(self.mesh)


def render(camera: Camera, solid: Solid, highlight: Solid | None = None) -> np.ndarray:
    """An RGB image. The highlight shows through whatever hides it."""
    image, nearest = np.repeat(BACKGROUND[:, None], PIXELS**2, axis=1), np.full(PIXELS**2, np.inf, np.float32)
    for one in filter(None, (solid, highlight)):
        pixels, depths, colours = _visible(one, camera)
        opacity = np.where(depths < nearest[pixels] + WALL_MM / camera.size_mm, 1, np.float32(HIDDEN_OPACITY))
        for channel, colour in zip(image, colours, strict=True):
            channel[pixels] = (1 - opacity) * channel[pixels] + opacity * 255 * colour.clip(0, 1)
        nearest[pixels] = depths
    return np.stack(list(image), axis=-1).reshape(PIXELS, PIXELS, 3)


def mesh_outline(mesh: Mesh, camera: Camera, colour: Colour) -> Outline:
    """Where the surface crosses the camera's plane."""
    points = camera.project(mesh.points_lps)
    behind = (points[:, 2] > 0)[mesh.triangles]
    crossing = behind != np.roll(behind, -1, axis=1)  # two edges of a triangle, or none
    starts, ends = points[mesh.triangles[crossing]], points[np.roll(mesh.triangles, -1, axis=1)[crossing]]
    crossings = starts + (ends - starts) * (starts[:, 2:] / (starts[:, 2:] - ends[:, 2:]))
    pieces = crossings[:, :2].reshape(-1, 2, 2)
    return Outline(list(pieces[(np.abs(pieces - 0.5) < 0.5).all(axis=2).any(axis=1)]), colour)


def _visible(solid: Solid, camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pixels that a solid covers, its depth at each, and its red, green and blue there."""
    right, down, depth = camera.project(solid.mesh.points_lps).T
    normals, tints = solid.normals @ camera.axes_lps.T, np.transpose(solid.colour)
    of_points = np.vstack([depth, normals @ LIGHT, normals[:, 2], *(tints if tints.ndim > 1 else ())])
    buffer = _rasterise(right * PIXELS - 0.5, down * PIXELS - 0.5, solid.mesh.triangles, of_points.astype(np.float32))
    pixels = np.flatnonzero(np.isfinite(buffer[0]))
    depths, lit, away, *colours = buffer.take(pixels, axis=1)
    lit, fade = lit.clip(0), 1 - DEPTH_FADE * np.clip(depths * 2, -0.2, 1)
    shade = np.where(away > 0.2, INSIDE_SHADE, AMBIENT + (1 - AMBIENT) * lit)  # an open vessel looks cut: flat inside
    return pixels, depths, (shade * np.array(colours or tints[:, None], np.float32) + SHINE * lit**24) * fade


def _rasterise(x: np.ndarray, y: np.ndarray, triangles: np.ndarray, of_points: np.ndarray) -> np.ndarray:
    """Each row of values, interpolated at each pixel on the nearest triangle. The first row is the depth."""
    buffer = np.full((len(of_points), PIXELS**2), np.inf, np.float32)
    for first in range(0, len(triangles), BATCH):
        begins, counts, corners, weights = _scan_lines(x, y, triangles[first : first + BATCH].T)
        starts, slopes = np.einsum("wcn,vcn->wvn", weights, of_points.take(corners, axis=1))
        lines, steps = _counted(counts)
        pixels, steps = begins[lines] + steps, steps.astype(np.float32)
        depths = starts[0][lines] + slopes[0][lines] * steps
        np.minimum.at(buffer[0], pixels, depths)
        front = np.flatnonzero(depths == buffer[0][pixels])
        pixels, lines, steps = pixels[front], lines[front], steps[front]
        for values, start, slope in zip(buffer[1:], starts[1:], slopes[1:], strict=True):
            values[pixels] = start[lines] + slope[lines] * steps
    return buffer


def _scan_lines(x: np.ndarray, y: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each row of pixels in each triangle: its first pixel, its length, and the triangle's corners.

    Last come the corners' barycentric weights at that pixel, and their change from one pixel to the next.
    """
    top, bottom = np.ceil(y[triangles].min(axis=0)).clip(0), np.floor(y[triangles].max(axis=0)).clip(max=PIXELS - 1)
    owners, rows = _counted((bottom - top + 1).clip(0).astype(int))
    corners, rows = triangles.take(owners, axis=1), rows + top[owners]
    xs, ys, one, other = x[corners], y[corners] - rows, [1, 2, 0], [2, 0, 1]
    at_zero, slopes = xs[one] * ys[other] - xs[other] * ys[one], ys[one] - ys[other]
    with np.errstate(divide="ignore", invalid="ignore"):  # a level edge, or a triangle that is seen edge on
        at_zero, slopes = np.array([at_zero, slopes]) / at_zero.sum(axis=0)
        crossings = -at_zero / slopes
    left = np.ceil(np.where(slopes > 0, crossings, 0).max(axis=0) - OVERLAP_PIXELS).clip(0)
    right = np.floor(np.where(slopes < 0, crossings, PIXELS).min(axis=0) + OVERLAP_PIXELS).clip(max=PIXELS - 1)
    hit = np.flatnonzero((left <= right) & np.isfinite(slopes[0]))
    left, slopes = left[hit], slopes.take(hit, axis=1)
    weights = np.array([at_zero.take(hit, axis=1) + slopes * left, slopes], np.float32)
    return (rows[hit] * PIXELS + left).astype(int), (right[hit] - left + 1).astype(int), corners.take(hit, 1), weights


def _counted(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Counts of 2 and 3 give 0 0 1 1 1, and 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
