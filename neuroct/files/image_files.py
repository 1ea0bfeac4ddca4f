"""NRRD, NIfTI, MetaImage and the other formats that SimpleITK reads."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from neuroct.errors import InputError
from neuroct.files.voxel_values import check_size, is_label_map, without_padding
from neuroct.resample import even_volume
from neuroct.volume import Volume


def read_image(path: Path) -> Volume:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        check_size(path.name, (*reader.GetSize(), reader.GetNumberOfComponents()))
        image = reader.Execute()
    except RuntimeError as error:
        raise InputError(f"{path.name} is damaged, or is not a scan. Give DICOM, NRRD, NIfTI or MetaImage.") from error
    size = image.GetSize()
    voxels = without_padding(path.name, sitk.GetArrayViewFromImage(image).reshape(size[2::-1]))
    steps_lps = (np.reshape(image.GetDirection(), (len(size), -1)) * image.GetSpacing())[:3, :3].T[::-1]
    origin_lps = np.array(image.GetOrigin()[:3])
    return even_volume(
        voxels,
        lambda indices: indices @ steps_lps + origin_lps,
        lambda points: (points - origin_lps) @ np.linalg.inv(steps_lps),
        labels=is_label_map(voxels),
    )
