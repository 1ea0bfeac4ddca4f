"""Reading each kind of input, with the libraries loaded and the files in the system's cache."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import SimpleITK as sitk

from neuroct.files import read_scan
from neuroct.files.meshes import read_mesh
from neuroct.files.training import read_training_set
from neuroct.studies.ratings import read_ratings
from Testing.Validation.timings.inputs import THICK_SHAPE, Inputs, shown
from Testing.Validation.timings.meter import Row, cost_of

SERIES = {
    "even": {},
    "tilted and uneven": {"tilted": True},
    "JPEG lossless": {"compressor": "JPEG"},
    "JPEG 2000": {"compressor": "JPEG2000"},
}


def rows(inputs: Inputs, out: Path) -> Iterator[Row]:
    sitk.ProcessObject.SetGlobalWarningDisplay(False)  # it remarks on every uneven series
    for shape in inputs.head_shapes:
        for kind, options in SERIES.items():
            if kind != "JPEG 2000" or shape == THICK_SHAPE:  # either reader takes minutes for a large one
                folder = inputs.head_series(shape, **options)
                ours, theirs = cost_of(partial(read_scan, folder)), cost_of(partial(_read_with_itk, folder))
                yield Row(f"DICOM, {shown(shape)}, {kind}", ours, "SimpleITK's series reader", theirs)
    size = inputs.size
    path = inputs.head(size.shape)
    ours, theirs = cost_of(partial(read_scan, path)), cost_of(partial(sitk.ReadImage, path))
    yield Row(f"NRRD, {shown(size.shape)}", ours, "SimpleITK", theirs)
    for suffix in (".vtp", ".stl"):
        yield Row(f"Mesh of {size.faces:,} faces, `{suffix}`", cost_of(partial(read_mesh, inputs.mesh(suffix))))
    for suffix in (".json", ".csv"):
        cost = cost_of(partial(read_training_set, inputs.training_set(suffix)))
        yield Row(f"{size.training_points:,} training points, `{suffix}`", cost)
    yield Row(f"Ratings of {size.rated_cases} cases", cost_of(partial(read_ratings, inputs.ratings())))


def _read_with_itk(folder: Path) -> sitk.Image:
    """It neither undoes a tilt nor evens the gaps."""
    return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
