"""A CTA of a round sac on a straight artery, whose size is known exactly."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from neuroct.phantoms.scanner import Scanner
from neuroct.phantoms.solids import balls, empty_cube, fill, share_inside
from neuroct.volume import Volume

BRAIN_HU, CORTEX_HU, MARROW_HU = 35.0, 1300.0, 280.0
BONE_RADIUS_MM, CORTEX_MM = 9.0, 1.0
FILLET_MM = 0.25  # a real neck is rounded; the wall lies this far out from both the ball and the tube there
OVERLAP, DEEPEST_OVERLAP_MM = 0.3, 1.2  # how far the ball sinks into the artery: in its radii, and at most


@dataclass(frozen=True, eq=False)
class AneurysmPhantom:
    """`labels` is on a finer grid than `scan`: 1 artery, 2 sac. The click is at the sac's centre."""

    scan: Volume
    labels: Volume
    click_lps: np.ndarray
    neck_mm: float
    width_mm: float
    depth_mm: float
    volume_mm3: float


def aneurysm_phantom(
    sac_radius_mm: float = 3.5,
    artery_radius_mm: float = 1.8,
    *,
    lumen_hu: float = 350.0,
    bone_gap_mm: float | None = 3.0,
    pose_degrees: tuple[float, float, float] = (25.0, -15.0, 20.0),
    scanner: Scanner | None = None,
    seed: int = 0,
) -> AneurysmPhantom:
    """Before posing, the artery runs left to right below the origin, and the sac sits on it, centred on the origin.

    A ball of bone lies `bone_gap_mm` behind the sac: 0 touches it, and None leaves the bone out.
    """
    size_mm = 20 + 3 * sac_radius_mm
    grid = empty_cube(size_mm, fine_mm=max(0.25, size_mm / 200))
    pose = Rotation.from_euler("xyz", pose_degrees, degrees=True)
    axis_mm = artery_radius_mm + sac_radius_mm - min(OVERLAP * sac_radius_mm, DEEPEST_OVERLAP_MM)
    along = np.arange(-size_mm, size_mm, 0.25)
    artery = balls(grid, pose.apply(np.outer(along, (1, 0, 0)) - (0, 0, axis_mm)), artery_radius_mm)
    sac = balls(grid, np.zeros(3), sac_radius_mm)

    anatomy = grid.with_voxels(np.full(grid.shape, BRAIN_HU, np.float32))
    if bone_gap_mm is not None:
        bone = balls(grid, pose.apply((0, sac_radius_mm + bone_gap_mm + BONE_RADIUS_MM, 0)), BONE_RADIUS_MM)
        anatomy = fill(fill(anatomy, bone, CORTEX_HU), bone - CORTEX_MM, MARROW_HU)
    lumen = np.maximum(artery, sac) + FILLET_MM * np.maximum(1 - np.abs(artery - sac) / (4 * FILLET_MM), 0) ** 2
    dome = np.minimum(lumen, np.minimum(-artery, sac - artery))
    anatomy = fill(anatomy, lumen, lumen_hu)

    neck_curve = _where_they_meet(sac_radius_mm + FILLET_MM, artery_radius_mm + FILLET_MM, axis_mm)
    neck_mm = float(pdist(neck_curve[:, :2]).max())
    return AneurysmPhantom(
        scan=(scanner or Scanner()).acquire(anatomy, np.random.default_rng(seed)),
        labels=grid.with_voxels(np.where(dome > 0, 2, lumen > 0).astype(np.uint8)),
        click_lps=np.zeros(3),
        neck_mm=neck_mm,
        width_mm=max(2 * sac_radius_mm, neck_mm),  # a small sac is widest at its fillet
        depth_mm=float(sac_radius_mm - neck_curve[:, 2].mean()),
        volume_mm3=float(share_inside(dome, grid).sum() * grid.voxel_mm3),
    )


def _where_they_meet(sac_radius_mm: float, artery_radius_mm: float, axis_mm: float) -> np.ndarray:
    """The curve on both the sac and the artery, before posing."""
    angle = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    inner, outer = np.zeros_like(angle), np.full_like(angle, np.pi / 2)  # from the sac's lowest point
    for _ in range(30):
        middle = (inner + outer) / 2
        points = sac_radius_mm * np.c_[np.sin(middle) * np.cos(angle), np.sin(middle) * np.sin(angle), -np.cos(middle)]
        in_artery = np.hypot(points[:, 1], points[:, 2] + axis_mm) < artery_radius_mm
        inner, outer = np.where(in_artery, middle, inner), np.where(in_artery, outer, middle)
    return points
