"""Pictures of a head, with outlines. They end a little beyond the skull, so that none shows the face."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from neuroct.numerics.filters import blur
from neuroct.numerics.morphology import box_of
from neuroct.numerics.regrid import labels_on
from neuroct.numerics.threads import map_in_threads
from neuroct.report.camera import Camera
from neuroct.report.picture import Outline, Picture
from neuroct.report.slices import MAX_PIXELS, faded, grey_slice, halfway_lines, label_outlines, windowed
from neuroct.segments import Segment
from neuroct.volume import Volume

BRAIN_WINDOW_HU = (-5.0, 75.0)
FADE_SIGMA_MM, FADE_BETWEEN = 5.0, (0.01, 0.04)  # of the blurred intracranial mask: 9 to 12 mm beyond it
MARGIN_MM = 18.0
BEYOND_LABELS_MM = 5.0  # a piece that was missed may lie there
PRINTED_SLICES = 12


class HeadSlices:
    """Frames the head once, so that all pictures of the whole of it share one scale."""

    def __init__(self, scan: Volume, intracranial: Volume, labels: Volume, segments: Sequence[Segment]) -> None:
        self._scan, self._segments = scan.in_axial_order(), segments
        self._fade = intracranial.with_voxels(blur(intracranial.voxels, intracranial.spacing_mm, FADE_SIGMA_MM))
        skull = intracranial.crop(box_of(intracranial.voxels))
        self._centre_lps = skull.ends_lps.mean(axis=0)
        self._size_mm = float((skull.spacing_mm * skull.shape).max()) + 2 * MARGIN_MM
        self._box = self._scan.box_around(labels.corners_lps, BEYOND_LABELS_MM + self._scan.spacing_mm[0] / 2)
        self._labels = self._scan.crop(self._box).with_voxels(labels_on(self._scan.crop(self._box), labels))
        self._counts = np.count_nonzero(self._labels.voxels, axis=(1, 2))
        self.fullest = self._box[0].start + int(self._counts.argmax())

    def through_labels(self) -> tuple[list[Picture], list[int]]:
        """Every slice there, from the bottom up; and which few to print, more where there is more to check."""
        reach = round(BEYOND_LABELS_MM / self._scan.spacing_mm[0])
        used = np.flatnonzero(self._counts) if self._counts.any() else np.arange(len(self._counts))
        first, last = max(used[0] - reach, 0), min(used[-1] + reach, len(self._counts) - 1)
        weights = np.cumsum(self._counts[first : last + 1] ** 0.25)
        printed = np.searchsorted(weights, (np.arange(PRINTED_SLICES) + 0.5) / PRINTED_SLICES * weights[-1])
        indices = range(self._box[0].start + first, self._box[0].start + last + 1)
        return map_in_threads(self.slice, indices), sorted(set(printed.tolist()))

    def slice(self, index: int) -> Picture:
        """One of the scan's own, which is much quicker than any other plane."""
        scan, axes_lps = self._scan, self._scan.axes_lps
        camera = self._camera(scan.index_to_lps([index, 0, 0]), axes_lps[0], -axes_lps[1])
        middle, reach = scan.lps_to_index(camera.centre_lps)[:0:-1] + 0.5, camera.size_mm / 2 / scan.spacing_mm[:0:-1]
        pixels = min(round(2 * reach.max()), MAX_PIXELS)
        grey = Image.fromarray(windowed(scan.voxels[index], BRAIN_WINDOW_HU)).transform(
            (pixels, pixels), Image.Transform.EXTENT, (*middle - reach, *middle + reach), Image.Resampling.BILINEAR
        )
        labels, corner = self._labels.voxels[index - self._box[0].start], (self._box[2].start, self._box[1].start)
        outlines = [
            Outline([(line + corner + 0.5 - middle) / (2 * reach) + 0.5 for line in lines], segment.colour)
            for segment in self._segments
            if (lines := halfway_lines(labels == segment.label))
        ]
        return Picture(self._faded(np.asarray(grey), camera), camera, f"Slice {index + 1} of {scan.shape[0]}", outlines)

    def plane(self, point_lps: np.ndarray, normal_lps: np.ndarray, up_lps: np.ndarray, close_up: bool) -> Picture:
        camera = self._camera(point_lps, normal_lps, up_lps)
        camera = Camera(point_lps, camera.axes_lps, camera.size_mm / 2) if close_up else camera
        grey = self._faded(grey_slice(self._scan, camera, BRAIN_WINDOW_HU), camera)
        return Picture(grey, camera, "", label_outlines(self._labels, camera, self._segments))

    def _camera(self, point_lps: np.ndarray, normal_lps: np.ndarray, up_lps: np.ndarray) -> Camera:
        centre_lps = self._centre_lps + ((point_lps - self._centre_lps) @ normal_lps) * normal_lps
        return Camera.looking(normal_lps, up_lps, centre_lps, self._size_mm)

    def _faded(self, grey: np.ndarray, camera: Camera) -> np.ndarray:
        return faded(grey, camera, self._fade.sample, FADE_BETWEEN)
