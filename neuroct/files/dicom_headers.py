"""What a DICOM file's header says of each slice in it. Nothing that names the patient is kept."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.misc import is_dicom

from neuroct.errors import InputError
from neuroct.files.voxel_values import check_size

__all__ = ["DAMAGE", "DicomSlice", "is_dicom", "read_slices"]

# What pydicom raises on a file that is cut short or malformed
DAMAGE = (
    AttributeError,
    BytesLengthException,
    EOFError,
    InvalidDicomError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    struct.error,
)
MIN_PIXEL_MM = 1e-3


@dataclass(frozen=True, eq=False)
class DicomSlice:
    """`frame` counts from 0 within the file. `pixel_steps_lps` are the moves to the next row and the next column."""

    path: Path
    frame: int
    origin_lps: np.ndarray
    pixel_steps_lps: np.ndarray
    shape: tuple[int, int]
    thickness_mm: float
    slope: float
    intercept: float
    padding: int | None
    plain_pixels: bool
    instance_uid: str
    series_uid: str
    series_number: int
    description: str
    modality: str
    scan_order: tuple[int, int]


def read_slices(path: Path) -> list[DicomSlice]:
    """One slice, or the frames of an enhanced file. None for what has no place in the patient, and for a scout."""
    header = pydicom.dcmread(path, stop_before_pixels=True)
    if header.get("Modality") == "SEG" or "LOCALIZER" in (header.get("ImageType") or ""):
        return []
    if "Rows" not in header and "CT Image" in header.file_meta.MediaStorageSOPClassUID.name:
        raise EOFError
    if "Rows" not in header or header.get("SamplesPerPixel", 1) != 1:
        return []
    frames = header.get("PerFrameFunctionalGroupsSequence")
    if not frames:
        return [_slice(path, 0, header, [])] if header.get("ImagePositionPatient") else []
    check_size(path.name, (len(frames), header.Rows, header.Columns))
    shared = list(header.get("SharedFunctionalGroupsSequence") or [])
    return [_slice(path, number, header, [frame, *shared]) for number, frame in enumerate(frames)]


def _slice(path: Path, frame: int, header: pydicom.Dataset, groups: list[pydicom.Dataset]) -> DicomSlice:
    def macro(name: str) -> Any:
        """An enhanced file keeps in a frame's own or shared groups what a classic file keeps at the top."""
        return next((group[name][0] for group in groups if group.get(name)), header)

    measures, rescale = macro("PixelMeasuresSequence"), macro("PixelValueTransformationSequence")
    spacing_mm = np.array(measures.get("PixelSpacing") or (0, 0), float)
    along, down = np.array(macro("PlaneOrientationSequence").ImageOrientationPatient, float).reshape(2, 3)
    if not (spacing_mm.min() >= MIN_PIXEL_MM and np.linalg.norm(np.cross(along, down)) > 0.99):
        raise InputError(f"{path.name} has a pixel spacing or an orientation of zero. Export the scan again.")
    syntax = header.file_meta.TransferSyntaxUID
    return DicomSlice(
        path=path,
        frame=frame,
        origin_lps=np.array(macro("PlanePositionSequence").ImagePositionPatient, float).reshape(3),
        pixel_steps_lps=np.array([down, along]) * spacing_mm[:, None],
        shape=(int(header.Rows), int(header.Columns)),
        thickness_mm=float(measures.get("SliceThickness") or 0),
        slope=float(rescale.get("RescaleSlope") or 1),
        intercept=float(rescale.get("RescaleIntercept") or 0),
        padding=header.get("PixelPaddingValue"),
        plain_pixels=not (syntax.is_compressed or syntax.is_deflated),
        instance_uid=header.get("SOPInstanceUID", ""),
        series_uid=header.get("SeriesInstanceUID", ""),
        series_number=int(header.get("SeriesNumber") or 0),
        description=" ".join(str(header.get("SeriesDescription") or "").split()),
        modality=header.get("Modality", ""),
        scan_order=(int(header.get("AcquisitionNumber") or 0), int(header.get("InstanceNumber") or 0)),
    )
