"""The runs on a CTA: aneurysms from clicks, and all vessels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm import AneurysmParameters, Guidance, measure_aneurysms, measure_lumen, segment_vessels
from neuroct.aneurysm.sac import Coil
from neuroct.errors import InputError
from neuroct.files import read_scan
from neuroct.files.meshes import is_mesh, read_mesh
from neuroct.files.training import read_training_set
from neuroct.files.voxel_values import is_label_map
from neuroct.progress import Progress, silent
from neuroct.results.aneurysm import SacNotes, write_aneurysm_result
from neuroct.results.folder import check_folder
from neuroct.results.record import Record
from neuroct.runs.stages import timed, while_writing


def run_aneurysm(
    path: Path,
    clicks_lps: ArrayLike,
    out: Path,
    parameters: AneurysmParameters | None = None,
    *,
    series: str | None = None,
    training: Path | None = None,
    coils: Mapping[int, Sequence[Coil]] = {},
    progress: Progress = silent,
) -> Record:
    """`path` is a scan, a mask of the lumen or a mesh. `coils` go by the aneurysm's number, from 1."""
    check_folder(out, [path])
    clicks = np.reshape(clicks_lps, (-1, 3)).astype(float)
    if unknown := set(coils) - set(range(1, len(clicks) + 1)):
        raise InputError(f"A coil is for aneurysm {min(unknown)}, but there is no such click.")
    progress("Reading", 0.0)
    scan = None if is_mesh(path) else read_scan(path, series)
    if scan and not is_label_map(scan.volume.voxels):
        parameters, guidance = parameters or AneurysmParameters(), _guidance(training)
        result, seconds = timed(measure_aneurysms, progress, scan.volume, clicks, parameters, guidance=guidance)
    else:
        result, seconds = timed(measure_lumen, progress, scan.volume if scan else read_mesh(path), clicks)
    return write_aneurysm_result(
        out,
        result,
        scan,
        compute_seconds=seconds,
        notes=[SacNotes(coils.get(number, ())) for number in range(1, len(clicks) + 1)],
        edited=["training_set"] if training and result.parameters else [],
        progress=while_writing(progress),
    )


def run_vessels(
    path: Path,
    out: Path,
    parameters: AneurysmParameters | None = None,
    *,
    series: str | None = None,
    training: Path | None = None,
    progress: Progress = silent,
) -> Record:
    check_folder(out, [path])
    progress("Reading", 0.0)
    guidance, scan = _guidance(training), read_scan(path, series)
    parameters = parameters or AneurysmParameters()
    result, seconds = timed(segment_vessels, progress, scan.volume, parameters, guidance=guidance)
    return write_aneurysm_result(
        out,
        result,
        scan,
        compute_seconds=seconds,
        edited=["training_set"] if training else [],
        progress=while_writing(progress),
    )


def _guidance(training: Path | None) -> Guidance:
    return Guidance(training=read_training_set(training)) if training else Guidance()
