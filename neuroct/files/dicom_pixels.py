"""Decodes a DICOM series into Hounsfield units."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import SimpleITK as sitk
from pydicom.pixels import pixel_array

from neuroct.errors import InputError
from neuroct.files.dicom_headers import DAMAGE, DicomSlice, read_slices
from neuroct.files.dicom_series import DicomSeries
from neuroct.files.voxel_values import AIR_HU, check_size

BONE_HU = 3071  # the top of the 12-bit scale: padding above it cannot be mistaken for tissue


def read_pixels(series: DicomSeries) -> np.ndarray:
    """16-bit integers where the rescaling allows it, with padding as air."""
    first = series.slices[0]
    check_size(first.path.name, (len(series.slices), *first.shape))
    whole_numbers = all(one.slope == 1 and one.intercept.is_integer() for one in series.slices)
    voxels = np.empty((len(series.slices), *first.shape), np.int16 if whole_numbers else np.float32)
    if not _fill(voxels, series):
        voxels = np.empty(voxels.shape, np.float32)
        _fill(voxels, series)
    return voxels


def _fill(voxels: np.ndarray, series: DicomSeries) -> bool:
    """Whether every value fits the array's type."""
    files: dict = {}
    for plane, one in zip(voxels, series.slices, strict=True):
        files.setdefault(one.path, []).append((plane, one))

    def decode(parts: list[tuple[np.ndarray, DicomSlice]]) -> bool:
        frames, fits = _stored_frames(parts[0][1]), True
        for plane, one in parts:
            values = _hounsfield(frames[one.frame], one)
            fits = fits and (plane.dtype != np.int16 or values.max() <= np.iinfo(np.int16).max)
            if fits:
                plane[:] = values
        return fits

    # GDCM releases the interpreter lock while it decompresses; plain pixels gain nothing from threads
    threads = 1 if series.slices[0].plain_pixels else sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(threads) as pool:
        return all(pool.map(decode, files.values()))


def _stored_frames(one: DicomSlice) -> np.ndarray:
    """pydicom is the quicker on plain pixels; SimpleITK's GDCM has the decompressors."""
    try:
        if one.plain_pixels:
            return pixel_array(one.path).reshape(-1, *one.shape)
        rescaled = sitk.GetArrayFromImage(sitk.ReadImage(str(one.path), sitk.sitkFloat32, "GDCMImageIO"))
        first = read_slices(one.path)[0] if one.frame else one  # GDCM rescales every frame as it does the first
        return np.rint((rescaled.reshape(-1, *one.shape) - first.intercept) / first.slope)
    except DAMAGE as error:
        raise InputError(f"{one.path.name} is cut short, or its pixels cannot be decoded. Export it again.") from error


def _hounsfield(stored: np.ndarray, one: DicomSlice) -> np.ndarray:
    values = stored.astype(np.float32)
    if one.slope != 1:
        values *= one.slope
    values += one.intercept
    if one.padding is not None and one.padding * one.slope + one.intercept > BONE_HU:
        values[stored == one.padding] = AIR_HU
    return np.maximum(values, AIR_HU, out=values)
