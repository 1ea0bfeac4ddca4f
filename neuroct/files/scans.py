"""Reads a scan or a label map, whatever its format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuroct.errors import InputError
from neuroct.files.dicom_headers import is_dicom
from neuroct.files.dicom_pixels import read_pixels
from neuroct.files.dicom_series import DicomSeries, find_series
from neuroct.files.image_files import read_image
from neuroct.files.native import silenced
from neuroct.files.paths import reading
from neuroct.files.voxel_values import is_label_map
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class ScanFile:
    """A scan as it was read. `dicom` holds the source's files and slice positions, for DICOM export only."""

    volume: Volume
    warnings: tuple[str, ...] = ()
    dicom: DicomSeries | None = None


def read_scan(path: Path | str, series: str | None = None) -> ScanFile:
    """Read a DICOM folder, the series of one DICOM file, or any image file that SimpleITK reads.

    `series` picks one of several in a folder, by the number that the error lists.
    """
    path = Path(path)
    with reading(path), silenced():
        if path.is_dir() or is_dicom(path):
            found = find_series(path, series)
            voxels = read_pixels(found)
            return ScanFile(found.stack.to_volume(voxels, labels=is_label_map(voxels)), found.warnings, found)
        image = read_image(path)
        return ScanFile(image.to_volume(path), image.warnings)


def read_labels(path: Path | str) -> Volume:
    """Read a mask, a label map, a `.seg.nrrd` or a DICOM series of labels."""
    volume = read_scan(path).volume
    if not is_label_map(volume.voxels):
        raise InputError(f"{Path(path).name} is not a mask or a label map: it should be 0 outside the outline.")
    if not np.any(volume.voxels):
        raise InputError(f"{Path(path).name} is empty: every voxel is 0.")
    return volume
