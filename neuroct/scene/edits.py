"""Tells whether the user has edited a case's "segmentation", whose segments are labelled from 1.

Its signature is each segment's voxel count and centre. Any edit changes that; saving, loading and renaming do not.
"""

import numpy as np

from neuroct.scene.cache import NodeCache
from neuroct.scene.case import Case
from neuroct.scene.segmentations import counts_and_centres, segment_id, snapshot_segments
from neuroct.scene.snapshot import Snapshot

_EMPTY = [0.0] * 4
_SAME_CENTRE_MM = 1e-4

_counted = NodeCache(counts_and_centres)


def mark_as_measured(case: Case, segment_count: int) -> None:
    """The values describe the segments as they are now."""
    case.set("segmentation_signature", _signature(case, segment_count))


def signature(case: Case) -> list[list[float]]:
    """As the segments are now. It is empty if there are none."""
    return _signature(case, _segment_count(case)) if case.find("segmentation") else []


def has_unmeasured_edits(case: Case) -> bool:
    now = signature(case)
    return bool(now) and not np.allclose(now, case.get("segmentation_signature"), rtol=0, atol=_SAME_CENTRE_MM)


def has_edits(case: Case) -> bool:
    """Whether the segments hold work of the user's, measured or not."""
    return bool(case.find("segmentation") and case.get("segmentation_edited")) or has_unmeasured_edits(case)


def snapshot(case: Case) -> Snapshot:
    """Our segments as one label map. Those that the user has added are left out."""
    labels = range(1, _segment_count(case) + 1)
    return snapshot_segments(case.find("segmentation"), {segment_id(label): label for label in labels})


def _segment_count(case: Case) -> int:
    return len(case.get("segmentation_signature", []))


def _signature(case: Case, segment_count: int) -> list[list[float]]:
    found = _counted.read(case.find("segmentation"))
    return [found.get(segment_id(label), _EMPTY) for label in range(1, segment_count + 1)]
