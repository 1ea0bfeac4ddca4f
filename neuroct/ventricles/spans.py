"""Places the calipers, on planes of the head's own frame: parallel to AC-PC, with roll and yaw removed."""

import numpy as np
from scipy import ndimage

from neuroct.caliper import Caliper
from neuroct.grids import block_sizes, shrink
from neuroct.ventricles.head import SOFT_TISSUE_HU, Head
from neuroct.ventricles.indices import Indices, Span
from neuroct.ventricles.parts import Part
from neuroct.ventricles.pose import Pose
from neuroct.volume import Volume

HORN_ROW_MM = 5.0  # the two ends of a caliper may lie this far apart, front to back
FRONT_OF_THIRD_PERCENTILE = 5
THIRD_AHEAD_MM = 11.0  # of the prior's origin lies the front of a typical third ventricle
ATRIUM_BEHIND_MM = 30.0  # of the prior's origin; temporal horns lie in front of this
LEAST_HORN_MM3 = 30.0
CRUMB = 0.001  # of the ventricles
STEP_MM = 0.25
FINEST_MM = 0.45


def place_calipers(scan: Volume, head: Head, pose: Pose, labels: Volume, blood: np.ndarray) -> Indices:
    """`blood` holds the labels of blood in the ventricles, on the coarse grid. Calipers span it too."""
    labels = _without_crumbs(labels.crop(tuple(np.s_[::step] for step in block_sizes(labels, FINEST_MM))))
    origin = pose.to_patient(np.zeros(3)) @ pose.rotation.T
    left, right, third = (
        np.r_[_points(labels, part), _points(head.hu.with_voxels(blood), part)] @ pose.rotation.T
        for part in (Part.LEFT_LATERAL, Part.RIGHT_LATERAL, Part.THIRD)
    )
    front, floor = origin[1] - THIRD_AHEAD_MM / pose.scales[1], origin[2]
    if len(third) * labels.voxel_mm3 > 10 * LEAST_HORN_MM3:  # its front wall is too thin to see, so it may run on
        front = max(np.percentile(third[:, 1], FRONT_OF_THIRD_PERCENTILE), front - 1)
        floor = third[:, 2].mean()
    back = origin[1] + ATRIUM_BEHIND_MM / pose.scales[1]
    horns = {
        Span.FRONTAL_HORNS: [side[(side[:, 1] < front) & (side[:, 2] > floor)] for side in (left, right)],
        Span.OCCIPITAL_HORNS: [side[side[:, 1] > back] for side in (left, right)],
    }
    ends = {
        span: _widest(on_left, on_right, labels.spacing_mm)
        for span, (on_left, on_right) in horns.items()
        if min(len(on_left), len(on_right)) * labels.voxel_mm3 > LEAST_HORN_MM3
    }
    ends[Span.THIRD_VENTRICLE] = _third_ventricle(labels, pose)
    inside = head.hu.index_to_lps(np.argwhere(head.intracranial & ~shrink(head.intracranial, (0, 1, 1))))
    skull = inside @ pose.rotation.T
    if (frontal := ends.get(Span.FRONTAL_HORNS)) is not None:
        ends[Span.SKULL_AT_FRONTAL_HORNS] = _inner_skull(scan, pose, skull, frontal[:1, 2])
        ends[Span.WIDEST_SKULL] = _inner_skull(scan, pose, skull, frontal[0, 2] + np.arange(-18, 19, 3))
    calipers = {span: Caliper(*pair @ pose.rotation) for span in Span if (pair := ends.get(span)) is not None}
    return Indices(calipers, pose.rotation[2])


def _without_crumbs(labels: Volume) -> Volume:
    """A speck of dark white matter must not set a span."""
    pieces, _ = ndimage.label(labels.voxels)
    voxels = np.flatnonzero(labels.voxels > 0)
    piece = pieces.ravel()[voxels]
    kept = labels.voxels.copy()
    kept.ravel()[voxels[np.bincount(piece)[piece] < CRUMB * len(voxels)]] = 0
    return labels.with_voxels(kept)


def _points(labels: Volume, part: Part) -> np.ndarray:
    return labels.index_to_lps(
        np.transpose(np.unravel_index(np.flatnonzero(labels.voxels == part.value), labels.shape))
    )


def _widest(left: np.ndarray, right: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray | None:
    """The right and left end of the longest line across both sides, in the head's frame."""
    low = np.minimum(left.min(axis=0), right.min(axis=0))[1:]
    shape = np.rint(np.maximum(left.max(axis=0), right.max(axis=0))[1:] - low).astype(int) + 1
    reaches = []
    for side, sign in ((right, -1), (left, 1)):
        reach = np.full(shape, -np.inf)
        np.maximum.at(reach, tuple(np.rint(side[:, 1:] - low).astype(int).T), sign * side[:, 0] + spacing_mm[2] / 2)
        reaches.append(ndimage.maximum_filter(reach, (int(HORN_ROW_MM), int(spacing_mm[0]) | 1), mode="nearest"))
    widths = reaches[0] + reaches[1]
    if not np.isfinite(widths.max()):
        return None
    # Of the lines that are all but as long, the one that runs through most ventricle is the one to show.
    filled = np.zeros(shape)
    np.add.at(filled, tuple(np.rint(np.r_[left, right][:, 1:] - low).astype(int).T), 1)
    ties = np.argwhere(widths >= widths.max() - STEP_MM)
    row = ties[ndimage.uniform_filter(filled, (3, int(spacing_mm[0]) | 1))[tuple(ties.T)].argmax()]
    return np.array([[-reaches[0][tuple(row)], *(low + row)], [reaches[1][tuple(row)], *(low + row)]])


def _third_ventricle(labels: Volume, pose: Pose) -> np.ndarray | None:
    """The greatest width that holds over a few millimetres, so that a speck or a recess does not set it."""
    points = _points(labels, Part.THIRD) @ pose.rotation.T
    if len(points) * labels.voxel_mm3 < LEAST_HORN_MM3:
        return None
    ticks = map(np.arange, points.min(axis=0) - 1, points.max(axis=0) + 1, (STEP_MM, 1.0, 1.0))
    lattice = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1)
    inside = labels.sample(lattice @ pose.rotation, order=0) == Part.THIRD
    widths = inside.sum(axis=0)
    steady = np.minimum(widths, ndimage.median_filter(widths, (7, 3)))
    row = np.unravel_index((steady - 0.01 * widths).argmax(), steady.shape)
    if not steady[row]:
        return None
    middle = lattice[:, *row][inside[:, *row]].mean(axis=0)
    return middle + np.outer([-0.5, 0.5], [steady[row] * STEP_MM, 0, 0])


def _inner_skull(scan: Volume, pose: Pose, skull: np.ndarray, levels: np.ndarray) -> np.ndarray | None:
    """The widest line between the inner tables on any of the planes. A table is where HU is halfway up to its bone."""
    lines = []
    for level in levels:
        ring = skull[np.abs(skull[:, 2] - level) <= max(scan.spacing_mm[0], 3.0)]
        if len(ring):
            rows = ring[[ring[:, 0].argmin(), ring[:, 0].argmax()], 1].mean() + np.arange(-15, 16, 3)
            lines += [[[ring[:, 0].min(), row, level], [ring[:, 0].max(), row, level]] for row in rows]
    if not lines:
        return None
    outwards = np.arange(-10, 8, STEP_MM)[:, None] * np.array([[[-1, 0, 0]], [[1, 0, 0]]])
    rays = np.array(lines)[:, :, None] + outwards
    hu = scan.sample(rays @ pose.rotation)
    bone_hu = hu.max(axis=-1, keepdims=True)
    crossing = (hu > np.minimum(bone_hu, 1200) / 2).argmax(axis=-1)
    ends = np.take_along_axis(rays, crossing[..., None, None], axis=2)[:, :, 0] - [
        [-STEP_MM / 2, 0, 0],
        [STEP_MM / 2, 0, 0],
    ]
    on_bone = (bone_hu > 1.5 * SOFT_TISSUE_HU[1]).all(axis=(1, 2)) & scan.contains(ends @ pose.rotation).all(axis=1)
    return ends[np.where(on_bone, np.ptp(ends[..., 0], axis=1), 0).argmax()] if on_bone.any() else None
