"""A plane through a scan, and where label maps and surfaces cross it."""

from collections.abc import Iterable

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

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
    part, inside, indices = _section(scan, camera, int(np.clip(across, SMOOTH_PIXELS, MAX_PIXELS)))
    values = ndimage.map_coordinates(part, indices, np.float32, 3 if across < SMOOTH_PIXELS else 1, "nearest")
    grey = np.zeros(inside.shape, np.uint8)
    grey[inside] = np.rint(255 * np.clip((values - window[0]) / (window[1] - window[0]), 0, 1))
    return grey


def label_outlines(labels: Volume, camera: Camera, segments: Iterable[Segment]) -> list[Outline]:
    pixels = int(np.clip(round(camera.size_mm / labels.spacing_mm.min()), SMOOTH_PIXELS, 2 * MAX_PIXELS))
    part, inside, indices = _section(labels, camera, pixels)
    outlines, share = [], np.zeros(inside.shape, np.float32)
    for segment in segments:
        if (mask := part == segment.label).any():
            share[inside] = ndimage.map_coordinates(mask.view(np.uint8), indices, np.float32, 1, "nearest")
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


def _section(volume: Volume, camera: Camera, pixels: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The voxels near the camera's plane, which pixels lie among them, and those pixels' indices into them."""
    corners = camera.corner_pixels_lps(pixels)
    part = volume.crop(volume.box_around(corners, volume.spacing_mm.max()))
    start, right, down, _ = part.lps_to_index(corners).astype(np.float32)[..., None, None]
    ticks = np.linspace(0, 1, pixels, dtype=np.float32)
    indices = start + (down - start) * ticks[:, None] + (right - start) * ticks
    inside = ((indices > -0.5) & (indices < np.reshape(part.shape, (3, 1, 1)) - 0.5)).all(axis=0)
    return part.voxels, inside, indices.reshape(3, -1).compress(inside.ravel(), axis=1)
