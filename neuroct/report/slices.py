"""A plane through a scan, and where label maps and surfaces cross it."""

from collections.abc import Iterable

import numpy as np
from contourpy import contour_generator

from neuroct.mesh import Mesh
from neuroct.report.camera import Camera
from neuroct.report.picture import Outline
from neuroct.segments import Colour, Segment
from neuroct.volume import Volume

MAX_PIXELS = 384
SMOOTH_PIXELS = 160  # a close-up with fewer voxels across is interpolated cubically

Window = tuple[float, float]


def grey_slice(scan: Volume, camera: Camera, window: Window) -> np.ndarray:
    """Black at the window's lower value and beyond the scan, white at its upper value."""
    across = round(camera.size_mm / scan.spacing_mm.min())
    points = camera.pixel_centres_lps(int(np.clip(across, SMOOTH_PIXELS, MAX_PIXELS)))
    part = scan.crop(scan.box_around(_corners(points), 2 * scan.spacing_mm.max()))
    values = part.sample(points, 3 if across < SMOOTH_PIXELS else 1)
    grey = np.clip((values - window[0]) / (window[1] - window[0]), 0, 1)
    return np.rint(255 * grey * scan.contains(points)).astype(np.uint8)


def label_outlines(labels: Volume, camera: Camera, segments: Iterable[Segment]) -> list[Outline]:
    pixels = int(np.clip(round(camera.size_mm / labels.spacing_mm.min()), SMOOTH_PIXELS, 2 * MAX_PIXELS))
    points = camera.pixel_centres_lps(pixels)
    inside = labels.contains(points)
    part, points = labels.crop(labels.box_around(_corners(points), labels.spacing_mm.max())), points[inside]
    outlines, share = [], np.zeros(inside.shape, np.float32)
    for segment in segments:
        if (mask := part.voxels == segment.label).any():
            share[inside] = part.with_voxels(mask.view(np.uint8)).sample(points)
            lines = contour_generator(z=share, line_type="Separate").lines(0.5)
            outlines.append(Outline([(np.asarray(line) + 0.5) / pixels for line in lines], segment.colour))
    return outlines


def mesh_outline(mesh: Mesh, camera: Camera, colour: Colour) -> Outline:
    points = camera.project(mesh.points_lps)
    behind = (points[:, 2] > 0)[mesh.triangles]
    crossing = behind != np.roll(behind, -1, axis=1)  # two edges of a triangle, or none
    starts, ends = points[mesh.triangles[crossing]], points[np.roll(mesh.triangles, -1, axis=1)[crossing]]
    crossings = starts + (ends - starts) * (starts[:, 2:] / (starts[:, 2:] - ends[:, 2:]))
    pieces = crossings[:, :2].reshape(-1, 2, 2)
    return Outline(list(pieces[(np.abs(pieces - 0.5) < 0.5).all(axis=2).any(axis=1)]), colour)


def _corners(points: np.ndarray) -> np.ndarray:
    return points[[0, 0, -1, -1], [0, -1, 0, -1]]
