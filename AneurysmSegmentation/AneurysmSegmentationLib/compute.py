"""The workflows, from what was read out of the scene. They touch no node, so the panel runs them in a worker thread."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from AneurysmSegmentationLib.edited_wall import edited_wall
from AneurysmSegmentationLib.inputs import Inputs
from AneurysmSegmentationLib.sources import Source
from neuroct.aneurysm import (
    AneurysmResult,
    FeatureCache,
    Guidance,
    TrainingSet,
    measure_aneurysms,
    measure_lumen,
    segment_vessels,
    with_vessels,
)
from neuroct.aneurysm.detection import Detection, detect_aneurysms, detect_in_lumen, without_bone
from neuroct.aneurysm.lumen.masks import WALL_SD_IN_VOXELS, cropped_mask, mask_surface
from neuroct.aneurysm.quality import edge_warnings
from neuroct.aneurysm.sac import Aneurysm
from neuroct.caution import prefixed
from neuroct.errors import InputError
from neuroct.files.meshes import mesh_warnings
from neuroct.mesh import Mesh
from neuroct.progress import Progress, part_of
from neuroct.scene.models import SceneModel
from neuroct.scene.snapshot import Snapshot
from neuroct.volume import Volume

_CLICKS_FRACTION_OF_TIME = 0.15
_BESIDE_SAC_MM = 3.0  # an edit this near may change the neck
_MIP_MARGIN_MM = 7.0  # enough for the arteries at the neck; more brings others in front of the sac


class Segmenter:
    """The paper's method on a scan. It keeps the features, and all vessels for as long as only the clicks change."""

    def __init__(self) -> None:
        self.features = FeatureCache()
        self._last: tuple[Source, Inputs, AneurysmResult] | None = None

    def segment(self, source: Source, inputs: Inputs, training: TrainingSet, progress: Progress) -> AneurysmResult:
        scan, last = _within_region(source.scan, inputs), self._last
        guidance, parameters, cache = Guidance(training, inputs.points), inputs.parameters, self.features
        vessels = last[2] if last and last[0] is source and inputs.same_method(last[1]) else None
        split = _CLICKS_FRACTION_OF_TIME if inputs.all_vessels and not vessels else 1.0
        results = []
        if len(clicks := inputs.clicks_lps):  # first, so that a click in the wrong place is refused at once
            step = part_of(progress, 0, split)
            results.append(measure_aneurysms(scan, clicks, parameters, guidance=guidance, cache=cache, progress=step))
        if inputs.all_vessels:
            step = part_of(progress, split, 1)
            vessels = vessels or segment_vessels(scan, parameters, guidance=guidance, cache=cache, progress=step)
            self._last = source, inputs, vessels
            results.append(vessels)
        return reduce(with_vessels, results)

    def search(
        self, source: Source, inputs: Inputs, training: TrainingSet, progress: Progress
    ) -> tuple[Detection, Volume | None]:
        """The candidates and, of a scan, the arteries without bone. Its vessels are kept for the next `segment`."""
        if source.is_lumen:
            return detect_in_lumen(source.lumen, progress=progress), None
        scan, guidance = _within_region(source.scan, inputs), Guidance(training, inputs.points)
        found = detect_aneurysms(scan, inputs.parameters, guidance=guidance, cache=self.features, progress=progress)
        self._last = source, replace(inputs, all_vessels=True), found.vessels
        return found, without_bone(scan, found.vessels)


def measure_given(source: Source, inputs: Inputs, progress: Progress) -> AneurysmResult:
    """A lumen from elsewhere."""
    result = measure_lumen(source.lumen, inputs.clicks_lps, progress=progress)
    of_model = () if source.file else mesh_warnings(result.lumen)
    return replace(result, scan_warnings=(*of_model, *result.scan_warnings))


class Edit(NamedTuple):
    """The segments as the user left them, with the wall, the lumen's value and the scan's warnings from before.

    `aneurysms` gives what was found at each click before. A sac that no edit comes near stays exactly so.
    """

    segments: Snapshot
    wall: SceneModel | None
    wall_sd_mm: float
    lumen_hu: float | None
    warnings: Sequence[str]
    aneurysms: Callable[[Progress], Sequence[Aneurysm | None]]


def measure_edited(source: Source, inputs: Inputs, edit: Edit, progress: Progress) -> AneurysmResult:
    progress("Building the surface", 0.0)
    mask = cropped_mask(edit.segments.labels_on(source.scan))
    wall, changed_lps = edited_wall(edit.wall.mesh, mask, source.scan) if edit.wall else (mask_surface(mask), None)
    result, wall_sd_mm = AneurysmResult(wall), edit.wall_sd_mm or WALL_SD_IN_VOXELS * float(mask.spacing_mm.mean())
    if len(inputs.clicks_lps):
        result = measure_lumen(wall, inputs.clicks_lps, wall_sd_mm=wall_sd_mm, progress=part_of(progress, 0.5, 1))
    if changed_lps is not None:
        for index, before in enumerate(edit.aneurysms(progress)):
            if before and before.sac and _is_clear_of(changed_lps, before.sac):
                result = result.with_aneurysm(index, before)
    at_edge = result.numbered(partial(edge_warnings, source.scan))
    earlier = [prefixed("Before the edits", warning) for warning in edit.warnings if warning not in at_edge]
    warnings = (*earlier, *at_edge, *result.scan_warnings)
    return replace(
        result, lumen_mask=mask, scan_warnings=warnings, parameters=inputs.parameters, lumen_hu=edit.lumen_hu
    )


def arteries_around(source: Source, result: AneurysmResult, aneurysm: Aneurysm) -> Volume:
    """The scan without bone, in a cube around the aneurysm. With bone, a MIP would show only the skull base."""
    if source.is_lumen or not (mask := result.lumen_mask):
        raise InputError("This needs a scan.")
    mask = mask.crop(mask.box_around(aneurysm.centre_lps, (aneurysm.values["max_size_mm"] or 0) + _MIP_MARGIN_MM))
    # Segments that were edited in 0.2.0 come without the lumen's value.
    lumen_hu = result.lumen_hu or float(np.median(source.scan.sample(mask.index_to_lps(np.argwhere(mask.voxels)))))
    return without_bone(source.scan, replace(result, lumen_mask=mask, lumen_hu=lumen_hu))


def _is_clear_of(points_lps: np.ndarray, sac: Mesh) -> bool:
    low, high = sac.points_lps.min(axis=0) - _BESIDE_SAC_MM, sac.points_lps.max(axis=0) + _BESIDE_SAC_MM
    return not ((low < points_lps) & (points_lps < high)).all(axis=1).any()


def _within_region(scan: Volume, inputs: Inputs) -> Volume:
    if not len(inputs.region_lps):
        return scan
    part = scan.crop(scan.box_around(inputs.region_lps))
    if not part.voxels.size:
        raise InputError("The region of interest lies outside the scan. Move it, or choose none.")
    return part
