"""What the runs on arteries read: a CTA to segment, or a lumen from elsewhere."""

from dataclasses import dataclass, replace
from pathlib import Path

from numpy.typing import ArrayLike

from neuroct.aneurysm import AneurysmParameters, AneurysmResult, Guidance, TrainingSet
from neuroct.caution import Caution
from neuroct.files import ScanFile, read_scan
from neuroct.files.aneurysm_points import AneurysmPoints
from neuroct.files.meshes import is_mesh, mesh_warnings, read_mesh
from neuroct.files.training import read_training_set
from neuroct.files.voxel_values import is_label_map
from neuroct.mesh import Mesh
from neuroct.volume import Volume


@dataclass(frozen=True, eq=False)
class ScanToSegment:
    """`marked` has moved with the voxels to any spacing that was given. `edited` names what the user gave."""

    scan: ScanFile
    marked: AneurysmPoints
    guidance: Guidance
    edited: list[str]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class SuppliedLumen:
    """A mask, or a mesh, which has no `scan`."""

    lumen: Mesh | Volume
    scan: ScanFile | None
    marked: AneurysmPoints
    warnings: tuple[str, ...]
    edited: tuple[str, ...] = ()


def read_arteries(
    path: Path,
    series: str | None,
    spacing_mm: ArrayLike | None,
    parameters: AneurysmParameters | None,
    training: Path | None,
    marked: AneurysmPoints,
) -> ScanToSegment | SuppliedLumen:
    unused = _unused_options(parameters, training, marked)
    if is_mesh(path):
        mesh = read_mesh(path, spacing_mm)
        if spacing_mm is None:
            return SuppliedLumen(mesh, None, marked, (*mesh_warnings(mesh), *unused))
        return SuppliedLumen(mesh, None, marked.moved(lambda points_lps: points_lps * spacing_mm), unused)
    scan = read_scan(path, series, spacing_mm)
    marked = marked.moved(scan.place)
    if is_label_map(scan.volume.voxels):
        return SuppliedLumen(scan.volume, scan, marked, unused)
    guidance = Guidance(read_training_set(training) if training else TrainingSet.bundled(), marked.tissue_lps)
    edited = [name for name, given in (("training_set", training), ("points", marked.tissue_lps)) if given]
    return ScanToSegment(scan, marked, guidance, edited)


def with_warnings(result: AneurysmResult, *warnings: str) -> AneurysmResult:
    return replace(result, scan_warnings=(*result.scan_warnings, *warnings))


def _unused_options(
    parameters: AneurysmParameters | None, training: Path | None, marked: AneurysmPoints
) -> tuple[Caution, ...]:
    """A mask or a mesh is not segmented."""
    usual = vars(AneurysmParameters())
    names = [name for name, value in vars(parameters or AneurysmParameters()).items() if value != usual[name]]
    names += ["the training set"] * bool(training) + ["vessel, background and bone points"] * bool(marked.tissue_lps)
    text = f"The lumen was supplied and not segmented, so this had no effect: {'; '.join(names)}."
    return (Caution("options_unused", text),) if names else ()
