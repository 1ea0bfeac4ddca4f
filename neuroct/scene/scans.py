"""A scan in the scene, read as the command line would read its files."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import slicer
from scipy.spatial.distance import cdist

from neuroct.caution import Caution
from neuroct.files.dicom.series import DicomSeries, series_of
from neuroct.files.scans import ScanFile
from neuroct.files.voxel_size import check_spacing, spacing_warnings
from neuroct.files.voxel_values import without_padding
from neuroct.scene.hardening import as_hardened
from neuroct.scene.snapshot import Snapshot
from neuroct.scene.volumes import snapshot_volume
from neuroct.volume import Volume

_SAME_PLACE_MM, _ROUNDING_MM = 0.25, 0.01
_SIGNATURE_STEP = 4
_SIGNATURE_TOLERANCE = 0.01

_DISTORTED = Caution(
    "distorted_scan",
    "The scan's slices do not lie as in its DICOM files: it was resampled or distorted, so sizes may be wrong. "
    "If the series is tilted or unevenly spaced, keep it under its acquisition transform.",
)


@dataclass(frozen=True, eq=False)
class SceneScan:
    """What was taken from a volume node on the main thread."""

    name: str
    snapshot: Snapshot
    dicom_files: tuple[Path, ...]

    @cached_property
    def signature(self) -> list[float]:
        """Store it with a result, to tell later whether the scan has been moved or changed since.

        It does not depend on the order of the slices, which Slicer may reverse when it loads them.
        """
        sample = self.snapshot.voxels[:, ::_SIGNATURE_STEP, ::_SIGNATURE_STEP]
        return [*np.sort(self.snapshot.outline_lps, axis=0).ravel().tolist(), float(sample.sum(dtype=float))]

    @cached_property
    def file(self) -> ScanFile:
        """The even volume and its warnings. It keeps its DICOM source only while it lies where that source put it."""
        _ = self.signature  # of the voxels that are measured, even if the node's are changed during the run
        snapshot = replace(self.snapshot, voxels=without_padding(self.name, self.snapshot.voxels))
        series = series_of(self.dicom_files)
        warnings = series.warnings if series else ()
        if not series or (len(series.slices), *series.slices[0].shape) != snapshot.voxels.shape:
            return self._checked(snapshot.volume, warnings)
        ours, theirs, step = _slice_corners(snapshot, series)
        if (off_mm := np.abs(ours - theirs).max()) < _ROUNDING_MM:  # Slicer rounds what the files say
            return self._checked(
                series.stack.to_volume(snapshot.voxels[::step], labels=snapshot.labels), warnings, series
            )
        if off_mm < _SAME_PLACE_MM:
            return self._checked(snapshot.volume, warnings, series)
        rigid = np.abs(cdist(ours, ours[:3]) - cdist(theirs, theirs[:3])).max() < _SAME_PLACE_MM
        return self._checked(snapshot.volume, warnings + (() if rigid else (_DISTORTED,)))

    def _checked(self, volume: Volume, warnings: tuple[str, ...], series: DicomSeries | None = None) -> ScanFile:
        check_spacing(self.name, volume)
        return ScanFile(volume, spacing_warnings(volume) + warnings, series)


def read_scan_node(node: Any) -> SceneScan:
    """It costs next to nothing until `file` is asked for."""
    return SceneScan(node.GetName(), as_hardened(snapshot_volume(node), node), _dicom_files(node))


def is_unchanged(signature: list[float], stored: list[float]) -> bool:
    return np.allclose(signature, stored, rtol=1e-12, atol=_SIGNATURE_TOLERANCE)


def _dicom_files(node: Any) -> tuple[Path, ...]:
    """The files that the DICOM module loaded the node from, if the application's database still has them all."""
    uids, database = (node.GetAttribute("DICOM.instanceUIDs") or "").split(), getattr(slicer, "dicomDatabase", None)
    if database is None:
        return ()
    files = tuple(Path(database.fileForInstance(uid)) for uid in uids)
    return files if all(file.is_file() for file in files) else ()


def _slice_corners(snapshot: Snapshot, series: DicomSeries) -> tuple[np.ndarray, np.ndarray, int]:
    """Three corners of every slice: as the scene has them, and as the files do.

    Slicer may stack them either way: the last is the step, 1 or -1, from its order to that of the files.
    """
    count, rows, columns = snapshot.voxels.shape
    corners = np.array([(0, 0, 0), (0, rows - 1, 0), (0, 0, columns - 1)])
    ours = snapshot.index_to_lps((np.arange(count)[:, None, None] * (1, 0, 0) + corners).reshape(-1, 3))
    theirs = series.stack.origins_lps[:, None] + corners[:, 1:] @ series.stack.pixel_steps_lps
    step = min((1, -1), key=lambda step: np.ptp(ours - theirs[::step].reshape(-1, 3), axis=0).sum())
    return ours, theirs[::step].reshape(-1, 3), step
