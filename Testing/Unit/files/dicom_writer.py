"""Writes real DICOM CT files for the tests: classic or enhanced, plain or compressed."""

from copy import deepcopy

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, EnhancedCTImageStorage, ExplicitVRLittleEndian, generate_uid
from pydicom.valuerep import format_number_as_ds

from neuroct.slice_stack import SliceStack

PATIENT = {"PatientName": "Quixote^Alonso", "PatientID": "ZX90417", "PatientBirthDate": "19470929"}
STUDY_DATE = "20210316"


def stack_of(volume):
    return SliceStack(volume.index_to_lps([(n, 0, 0) for n in range(volume.shape[0])]), volume.steps_lps[1:])


def gantry_scan(volume, tilt_degrees=0.0, heights_mm=None):
    """What a gantry would see of an axial volume: (voxels, stack). Heights are from the volume's first slice."""
    if heights_mm is None:
        heights_mm = np.arange(volume.shape[0]) * volume.spacing_mm[0]
    tilt, (_, rows, columns) = np.radians(tilt_degrees), volume.shape
    steps = np.array([(0, np.cos(tilt), -np.sin(tilt)), (1, 0, 0)]) * volume.spacing_mm[1:, None]
    middle = np.array([rows - 1, columns - 1]) / 2
    origins = volume.index_to_lps([0, *middle]) - middle @ steps + np.outer(heights_mm, (0, 0, 1))
    points = origins[:, None, None] + np.moveaxis(np.indices((rows, columns)), 0, -1) @ steps
    return np.rint(volume.sample(points)).astype(np.int16), SliceStack(origins, steps)


def ct_slices(voxels, stack, *, intercept=0, unsigned=False, **tags):
    """One dataset a slice. `tags` are set on each."""
    down, along = stack.pixel_steps_lps
    spacing = np.linalg.norm(stack.pixel_steps_lps, axis=1)
    common = {
        **PATIENT,
        "PatientSex": "M",
        "SOPClassUID": CTImageStorage,
        "StudyInstanceUID": generate_uid(),
        "SeriesInstanceUID": generate_uid(),
        "FrameOfReferenceUID": generate_uid(),
        "StudyDate": STUDY_DATE,
        "StudyTime": "101500",
        "StudyID": "1",
        "AccessionNumber": "",
        "ReferringPhysicianName": "",
        "PositionReferenceIndicator": "",
        "Manufacturer": "",
        "Modality": "CT",
        "SeriesNumber": 2,
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "ImageOrientationPatient": _decimals([*along / spacing[1], *down / spacing[0]]),
        "PixelSpacing": _decimals(spacing),
        "SliceThickness": round(float(np.median(stack.gaps_mm)), 3),
        "RescaleSlope": 1,
        "RescaleIntercept": intercept,
    }
    slices = []
    for number, (pixels, origin) in enumerate(zip(voxels, stack.origins_lps, strict=True), 1):
        dataset = Dataset()
        dataset.update(common | {"InstanceNumber": number, "ImagePositionPatient": _decimals(origin)})
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        stored = (pixels.astype(int) - intercept).astype(np.uint16 if unsigned else np.int16)
        dataset.set_pixel_data(stored, "MONOCHROME2", 16)
        dataset.update(tags)
        slices.append(dataset)
    return slices


def save(folder, slices, names=None):
    folder.mkdir(parents=True, exist_ok=True)
    for dataset, name in zip(slices, names or [f"{one.SOPInstanceUID}.dcm" for one in slices], strict=True):
        dataset.save_as(folder / name, enforce_file_format=True)
    return folder


def write_series(folder, volume, **options):
    return save(folder, ct_slices(volume.voxels, stack_of(volume), **options))


def as_enhanced(slices):
    """The slices as the frames of one file."""
    enhanced = deepcopy(slices[0])
    enhanced.SOPClassUID = EnhancedCTImageStorage
    enhanced.set_pixel_data(np.stack([one.pixel_array for one in slices]), "MONOCHROME2", 16)
    shared = {
        "PlaneOrientationSequence": ["ImageOrientationPatient"],
        "PixelMeasuresSequence": ["PixelSpacing", "SliceThickness"],
    }
    own = {
        "PlanePositionSequence": ["ImagePositionPatient"],
        "PixelValueTransformationSequence": ["RescaleSlope", "RescaleIntercept"],
    }
    enhanced.SharedFunctionalGroupsSequence = [_groups(slices[0], shared)]
    enhanced.PerFrameFunctionalGroupsSequence = [_groups(one, own) for one in slices]
    for keywords in (shared | own).values():
        for keyword in keywords:
            del enhanced[keyword]
    return enhanced


def compressed(dataset, compressor, scratch):
    """The dataset with its pixels encoded by GDCM: "JPEG" (lossless) or "JPEG2000"."""
    writer = sitk.ImageFileWriter()
    writer.SetFileName(scratch / "encoded.dcm")
    writer.UseCompressionOn()
    writer.SetCompressor(compressor)
    writer.Execute(sitk.GetImageFromArray(dataset.pixel_array))
    encoded, dataset = pydicom.dcmread(scratch / "encoded.dcm"), deepcopy(dataset)
    (scratch / "encoded.dcm").unlink()
    assert encoded.file_meta.TransferSyntaxUID.is_compressed
    dataset.file_meta.TransferSyntaxUID = encoded.file_meta.TransferSyntaxUID
    dataset["PixelData"] = encoded["PixelData"]
    return dataset


def _groups(source, macros):
    groups = Dataset()
    for name, keywords in macros.items():
        item = Dataset()
        item.update({keyword: source[keyword].value for keyword in keywords})
        setattr(groups, name, [item])
    return groups


def _decimals(values):
    return [format_number_as_ds(float(value)) for value in values]
