"""NRRD, MetaImage and the other formats that SimpleITK reads."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from neuroct.errors import InputError
from neuroct.files.stored_image import StoredImage, cut_short, zero_spacing
from neuroct.files.voxel_values import check_size

NO_SPACING = (
    "The file seems to have lost its voxel size, and 1 mm is taken. If that is wrong, so is every length and volume."
)


def read_image(path: Path) -> StoredImage:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    kind = reader.GetImageIOFromFileName(str(path))
    if kind == "NiftiImageIO":
        from neuroct.files.nifti import read_nifti  # no other format needs VTK

        return read_nifti(path)
    try:
        reader.ReadImageInformation()
    except RuntimeError as error:
        raise InputError(f"{path.name} is not a scan, or is damaged. Give DICOM, NRRD, NIfTI or MetaImage.") from error
    size = reader.GetSize()
    check_size(path.name, (*size, reader.GetNumberOfComponents()))
    if len(size) < 3:
        raise InputError(f"{path.name} is a 2D picture. Give the whole scan.")
    if not all(reader.GetSpacing()):
        raise zero_spacing(path)
    try:
        image = reader.Execute()
    except RuntimeError as error:
        raise cut_short(path) from error

    voxels = np.moveaxis(np.asarray(_Buffer(image)).reshape(-1, *size[2::-1], reader.GetNumberOfComponents()), 0, -1)
    voxels = voxels.reshape(*size[2::-1], -1)
    if reader.HasMetaDataKey("Segment0_ID"):  # Slicer puts segments that overlap in layers
        voxels = voxels.max(axis=-1, keepdims=True)
    steps_lps = (np.reshape(image.GetDirection(), (len(size), -1)) * image.GetSpacing())[:3, :3].T[::-1]
    origin_lps = np.array(image.GetOrigin()[:3])
    lost = kind == "TIFFImageIO" or (image.GetSpacing()[:3] == (1, 1, 1) and not origin_lps.any())
    return StoredImage(voxels, steps_lps, origin_lps, (NO_SPACING,) if lost else ())


class _Buffer:
    """Lends an image's voxels to numpy without a copy, and keeps the image alive for as long as they are used."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        view = sitk.GetArrayViewFromImage(image).__array_interface__
        self.__array_interface__ = view | {"data": (view["data"][0], False)}  # writable: nothing else has the image
