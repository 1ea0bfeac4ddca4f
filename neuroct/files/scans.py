"""Reads a scan or a label map, whatever its format. A format's libraries are imported when it is first met."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from neuroct.caution import Caution
from neuroct.files.dicom.folder import is_dicom
from neuroct.files.native import silenced
from neuroct.files.paths import FileError, reading
from neuroct.files.voxel_size import NO_SPACING, check_spacing, given_spacing, spacing_warnings
from neuroct.files.voxel_values import is_label_map, projection_warnings, without_padding

if TYPE_CHECKING:
    from neuroct.files.dicom.series import DicomSeries
    from neuroct.volume import Volume

# FreeSurfer's and SynthSeg's numbers, by ours. The lateral ventricles include their temporal horns and their plexus.
FREESURFER_VENTRICLES = {1: (4, 5, 31), 2: (43, 44, 63), 3: (14,), 4: (15,)}
RESPACED_DICOM = Caution(
    "no_dicom_export",
    "No DICOM objects were written: with another voxel size, the result does not fit the scan's files.",
)


@dataclass(frozen=True, eq=False)
class ScanFile:
    """A scan as it was read. `dicom` holds the source's files and slice positions, for DICOM export only.

    `stated` is the scan with the voxel size that its file states, if the user gave another.
    """

    volume: Volume
    warnings: tuple[str, ...] = ()
    dicom: DicomSeries | None = None
    stated: Volume | None = None

    @property
    def slice_thickness_mm(self) -> float:
        """Of the thickest slice. Only DICOM states it; of any other scan it is the largest spacing."""
        stated_mm = max(one.thickness_mm for one in self.dicom.slices) if self.dicom else 0
        return stated_mm or float(self.volume.spacing_mm.max())

    def place(self, points_lps: ArrayLike) -> np.ndarray:
        """Points that were read off the file in a viewer, as rows, moved with the voxels to the given spacing."""
        points = np.reshape(points_lps, (-1, 3)).astype(float)
        return self.volume.index_to_lps(self.stated.lps_to_index(points)) if self.stated else points


def read_scan(path: Path | str, series: str | None = None, spacing_mm: ArrayLike | None = None) -> ScanFile:
    """Read a DICOM folder, the series of one DICOM file, or any image file that SimpleITK reads.

    `series` picks one of several in a folder, by the number that the error lists. `spacing_mm` replaces the file's
    voxel size: between columns, between rows and between slices.
    """
    path = Path(path)
    with reading(path), silenced():
        scan = _read_dicom(path, series) if path.is_dir() or is_dicom(path) else _read_image_file(path)
    scan = replace(scan, warnings=scan.warnings + projection_warnings(scan.volume.voxels))
    if spacing_mm is None:
        scan = replace(scan, warnings=tuple(dict.fromkeys(spacing_warnings(scan.volume) + scan.warnings)))
    else:
        scan = _with_spacing(scan, given_spacing(spacing_mm)[::-1])
    check_spacing(path.name, scan.volume)
    return scan


def read_labels(path: Path | str) -> Volume:
    """Read a mask, a label map, a `.seg.nrrd`, a DICOM Segmentation or a DICOM series of labels."""
    volume = read_scan(path).volume
    if not is_label_map(volume.voxels):
        raise FileError(Path(path), "is not a mask or a label map: it should be 0 outside the outline.")
    if not np.any(volume.voxels):
        raise FileError(Path(path), "is empty: every voxel is 0.")
    return volume


def read_ventricle_labels(path: Path | str) -> Volume:
    """Of a map that is numbered as FreeSurfer's, the ventricles alone, with our numbers. Any other as it is."""
    labels = read_labels(path)
    if not all((labels.voxels == FREESURFER_VENTRICLES[side][0]).any() for side in (1, 2)):
        return labels
    ventricles = np.zeros(labels.shape, np.uint8)
    for ours, theirs in FREESURFER_VENTRICLES.items():
        ventricles[np.isin(labels.voxels, theirs)] = ours
    return labels.with_voxels(ventricles)


def _read_dicom(path: Path, number: str | None) -> ScanFile:
    from neuroct.files.dicom.pixels import read_pixels
    from neuroct.files.dicom.segmentation import is_segmentation, read_segmentation
    from neuroct.files.dicom.series import find_series

    if is_segmentation(path):
        return ScanFile(read_segmentation(path))
    series = find_series(path, number)
    voxels = without_padding(path.name, read_pixels(series))
    return ScanFile(series.stack.to_volume(voxels, labels=is_label_map(voxels)), series.warnings, series)


def _read_image_file(path: Path) -> ScanFile:
    from neuroct.files.images import read_image

    image = read_image(path)
    return ScanFile(image.to_volume(path), image.warnings)


def _with_spacing(scan: ScanFile, spacing_mm: np.ndarray) -> ScanFile:
    """The first voxel keeps its place."""
    warnings = [warning for warning in scan.warnings if warning != NO_SPACING] + [RESPACED_DICOM] * bool(scan.dicom)
    return ScanFile(replace(scan.volume, spacing_mm=spacing_mm), tuple(warnings), stated=scan.volume)
