"""A plane through a scan, and where label maps cross it."""

from collections.abc import Callable, Iterable

import numpy as np
from contourpy import contour_generator
from PIL import Image
from scipy import ndimage

from neuroct.report.camera import Camera
from neuroct.report.picture import Outline
from neuroct.segments import Segment
from neuroct.volume import Volume

MAX_PIXELS, FADE_PIXELS = 384, 64
SMOOTH_PIXELS = 160  # a close-up with fewer voxels across is interpolated cubically

Window = tuple[float, float]


def lumen_window(lumen_hu: float) -> Window:
    """The lumen is light grey, so that bone stands out from it."""
    return -0.2 * lumen_hu, 1.6 * lumen_hu


def grey_slice(scan: Volume, camera: Camera, window: Window) -> np.ndarray:
    """Black at the window's lower value and beyond the scan, white at its upper value."""
    across = round(camera.size_mm / scan.spacing_mm.min())
    part, inside, indices = _section(scan, camera, int(np.clip(across, SMOOTH_PIXELS, MAX_PIXELS)))
    values = ndimage.map_coordinates(part, indices, np.float32, 3 if across < SMOOTH_PIXELS else 1, "nearest")
    grey = np.zeros(inside.shape, np.uint8)
    grey[inside] = windowed(values, window)
    return grey


def windowed(values: np.ndarray, window: Window) -> np.ndarray:
    return (np.clip((values - np.float32(window[0])) * (255 / (window[1] - window[0])), 0, 255) + 0.5).astype(np.uint8)


def faded(grey: np.ndarray, camera: Camera, nearness: Callable[[np.ndarray], np.ndarray], window: Window) -> np.ndarray:
    """Black where the `nearness` of a place, in LPS, is below the window, and unchanged where it is above."""
    grid = camera.grid(FADE_PIXELS)
    near = nearness(grid.index_to_lps(np.moveaxis(np.indices(grid.shape), 0, -1)))[0]
    shown = Image.fromarray(windowed(near, window)).resize(grey.shape, Image.Resampling.BILINEAR)
    return (grey.astype(np.uint16) * np.asarray(shown) // 255).astype(np.uint8)


def label_outlines(labels: Volume, camera: Camera, segments: Iterable[Segment]) -> list[Outline]:
    pixels = int(np.clip(round(camera.size_mm / labels.spacing_mm.min()), SMOOTH_PIXELS, 2 * MAX_PIXELS))
    part, inside, indices = _section(labels, camera, pixels)
    outlines = []
    for segment in segments:
        if (mask := part == segment.label).any():
            fraction = np.zeros(inside.shape, np.float32)
            fraction[inside] = _interpolated(mask, indices)
            outlines.append(Outline([(line + 0.5) / pixels for line in halfway_lines(fraction)], segment.colour))
    return outlines


def _interpolated(mask: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Linearly. Only the indices near the mask are looked up: a segment covers little of a picture."""
    (box,) = ndimage.find_objects(mask.view(np.uint8))
    near = np.all([(part.start - 1 < along) & (along < part.stop) for part, along in zip(box, indices, strict=True)], 0)
    values = np.zeros(len(near), np.float32)
    values[near] = ndimage.map_coordinates(mask.view(np.uint8), indices[:, near], np.float32, 1, "nearest")
    return values


def halfway_lines(fraction: np.ndarray) -> list[np.ndarray]:
    """Where the fraction is a half, as columns and rows."""
    rows, columns = np.flatnonzero(fraction.any(axis=1)), np.flatnonzero(fraction.any(axis=0))
    if not len(rows):
        return []
    top, left = max(rows[0] - 1, 0), max(columns[0] - 1, 0)
    window = fraction[top : rows[-1] + 2, left : columns[-1] + 2]
    lines = contour_generator(z=window.astype(float), line_type="Separate").lines(0.5)
    return [np.add(np.asarray(line), (left, top)) for line in lines]


def _section(volume: Volume, camera: Camera, pixels: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The voxels near the camera's plane, which pixels lie among them, and those pixels' indices into them."""
    corners = camera.corner_pixels_lps(pixels)
    part = volume.crop(volume.box_around(corners, volume.spacing_mm.max()))
    start, right, down, _ = part.lps_to_index(corners).astype(np.float32)[..., None, None]
    ticks = np.linspace(0, 1, pixels, dtype=np.float32)
    indices = start + (down - start) * ticks[:, None] + (right - start) * ticks
    inside = ((indices > -0.5) & (indices < np.reshape(part.shape, (3, 1, 1)) - 0.5)).all(axis=0)
    return part.voxels, inside, indices.reshape(3, -1).compress(inside.ravel(), axis=1)
