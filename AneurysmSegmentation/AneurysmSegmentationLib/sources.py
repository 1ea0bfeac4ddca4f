"""The node that is measured: a scan, or a lumen from elsewhere as a mask, a segmentation or a model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from neuroct.errors import InputError
from neuroct.files.scans import ScanFile
from neuroct.files.voxel_values import is_label_map
from neuroct.mesh import Mesh
from neuroct.scene.frames import corners_of_bounds, node_to_world, transform_points
from neuroct.scene.markups import same_points
from neuroct.scene.models import read_mesh
from neuroct.scene.scans import ScanCache, SceneScan
from neuroct.scene.segmentations import snapshot_segments
from neuroct.volume import Volume

_SIGNATURE_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Source:
    """Taken from the node on the main thread. `is_lumen` means that there is nothing left to segment."""

    content: SceneScan | Mesh
    is_lumen: bool

    @property
    def file(self) -> ScanFile | None:
        return None if isinstance(self.content, Mesh) else self.content.file

    @property
    def scan(self) -> Volume:
        if isinstance(self.content, Mesh):
            raise InputError("A model has no voxels. Choose a scan.")
        return self.content.file.volume

    @cached_property
    def signature(self) -> list[float]:
        """Changes when the node is moved or edited, and not when it is saved and loaded."""
        if isinstance(self.content, Mesh):
            points = self.content.points_lps
            return [len(self.content.triangles), *points.mean(axis=0), *points.std(axis=0)]
        return [*self.content.signature, int(np.count_nonzero(self.content.snapshot.voxels)) if self.is_lumen else 0]

    def matches(self, signature: list[float]) -> bool:
        return np.allclose(self.signature, signature, rtol=1e-12, atol=_SIGNATURE_TOLERANCE)


class Sources:
    """Hands out the same `Source` while a node's content and place stay the same."""

    def __init__(self) -> None:
        self._scans = ScanCache()
        self._kept: dict[Any, tuple[Any, np.ndarray, Source]] = {}

    def read(self, node: Any) -> Source:
        self._kept = {other: kept for other, kept in self._kept.items() if other.GetScene()}
        is_volume = node.IsA("vtkMRMLVolumeNode")
        stamp, place = (self._scans.read(node), np.empty(0)) if is_volume else (_stamp(node), _place(node))
        kept = self._kept.get(node)
        if not (kept and kept[0] == stamp and same_points(kept[1], place)):
            if isinstance(stamp, SceneScan):
                source = Source(stamp, is_label_map(stamp.snapshot.voxels))
            else:
                source = Source(read_mesh(node) if node.IsA("vtkMRMLModelNode") else _mask(node), is_lumen=True)
            self._kept[node] = stamp, place, source
        return self._kept[node][2]


def _mask(segmentation: Any) -> SceneScan:
    if not (shown := _shown_segments(segmentation)):
        raise InputError(f"No segment of '{segmentation.GetName()}' is shown. Show those that make up the vessels.")
    return SceneScan(segmentation.GetName(), snapshot_segments(segmentation, dict.fromkeys(shown, 1)), ())


def _shown_segments(node: Any) -> list[str]:
    display = node.GetDisplayNode()
    return [one for one in node.GetSegmentation().GetSegmentIDs() if not display or display.GetSegmentVisibility(one)]


def _stamp(node: Any) -> list[int]:
    """VTK counts changes across all objects, so a count names the object too."""
    if node.IsA("vtkMRMLModelNode"):
        parts = [node.GetPolyData()]
    else:
        segments = node.GetSegmentation()
        kind = segments.GetSourceRepresentationName()
        parts = [segments.GetSegment(one).GetRepresentation(kind) for one in _shown_segments(node)]
    return [part.GetMTime() for part in parts if part]


def _place(node: Any) -> np.ndarray:
    bounds = [0.0] * 6
    node.GetBounds(bounds)
    return transform_points(node_to_world(node), corners_of_bounds(bounds))
