"""From input files to a result folder: what a command does, and what a batch does for each case.

Each function returns the content of the `result.json` that it wrote.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from neuroct.aneurysm import AneurysmParameters, Guidance, measure_aneurysms, measure_lumen, segment_vessels
from neuroct.aneurysm.sac import Coil
from neuroct.errors import InputError
from neuroct.files import read_labels, read_scan
from neuroct.files.meshes import is_mesh, read_mesh
from neuroct.files.points import read_ventricle_points
from neuroct.files.training import read_training_set
from neuroct.files.voxel_values import is_label_map
from neuroct.progress import Progress, part_of, silent
from neuroct.results.aneurysm import SacNotes, write_aneurysm_result
from neuroct.results.folder import check_folder
from neuroct.results.record import Record
from neuroct.results.ventricles import alpha_record, write_alpha_result, write_ventricle_result
from neuroct.ventricles import VentricleParameters, estimate_alpha, measure_ventricles

READ, COMPUTED = 0.1, 0.7  # how far a run has come after reading, and after computing

Result = TypeVar("Result")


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
        settings, guidance = parameters or AneurysmParameters(), _guidance(training)
        result, seconds = _timed(measure_aneurysms, progress, scan.volume, clicks, settings, guidance=guidance)
    else:
        result, seconds = _timed(measure_lumen, progress, scan.volume if scan else read_mesh(path), clicks)
    return write_aneurysm_result(
        out,
        result,
        scan,
        compute_seconds=seconds,
        notes=[SacNotes(coils.get(number, ())) for number in range(1, len(clicks) + 1)],
        edited=["training_set"] if training and result.parameters else [],
        progress=part_of(progress, COMPUTED, 1),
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
    settings, edited = parameters or AneurysmParameters(), ["training_set"] if training else []
    result, seconds = _timed(segment_vessels, progress, scan.volume, settings, guidance=guidance)
    writing = part_of(progress, COMPUTED, 1)
    return write_aneurysm_result(out, result, scan, compute_seconds=seconds, edited=edited, progress=writing)


def run_ventricles(
    path: Path,
    out: Path,
    parameters: VentricleParameters | None = None,
    *,
    series: str | None = None,
    points: Path | None = None,
    progress: Progress = silent,
) -> Record:
    check_folder(out, [path])
    progress("Reading", 0.0)
    inside, outside = read_ventricle_points(points) if points else ([], [])
    scan, settings = read_scan(path, series), parameters or VentricleParameters()
    result, seconds = _timed(
        measure_ventricles, progress, scan.volume, settings, ventricle_lps=inside, not_ventricle_lps=outside
    )
    edited, writing = ["points"] if points else [], part_of(progress, COMPUTED, 1)
    return write_ventricle_result(out, result, scan, compute_seconds=seconds, edited=edited, progress=writing)


def run_alpha(
    path: Path, outline: Path, out: Path | None = None, *, series: str | None = None, progress: Progress = silent
) -> Record:
    """Without `out`, nothing is written."""
    if out:
        check_folder(out, [path, outline])
    progress("Reading", 0.0)
    scan, labels = read_scan(path, series), read_labels(outline)
    estimate, seconds = _timed(estimate_alpha, progress, scan.volume, labels)
    record = alpha_record(estimate, scan, seconds)
    return write_alpha_result(out, record, scan.volume, labels) if out else record


def _guidance(training: Path | None) -> Guidance:
    return Guidance(training=read_training_set(training)) if training else Guidance()


def _timed(
    workflow: Callable[..., Result], progress: Progress, *inputs: object, **options: object
) -> tuple[Result, float]:
    start = perf_counter()
    result = workflow(*inputs, **options, progress=part_of(progress, READ, COMPUTED))
    return result, perf_counter() - start
