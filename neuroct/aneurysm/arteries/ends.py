"""Where a main artery stops inside the scan: at an occlusion, or where the tracing lost it."""

import numpy as np
from scipy import ndimage

from neuroct.aneurysm.arteries.tracing import Centerlines
from neuroct.volume import Volume

MAIN_RADIUS_MM, LEAST_RADIUS_MM = 0.75, 0.45
MAIN_PIECE_MM = 25.0
STUMP_POINTS, STUMP_LOG_ODDS = 10, 4.0
LOOK_MM, SHELL_MM = 7.0, 1.0
SIDE_BRANCH, ONWARD = 0.2, 0.5  # of the stump's cross-section; and the cosine from which a branch continues it
WIDEST_STUMP = 2.3  # times its traced radius. Wider, it is the dome of a sac
FULLEST_TIP = 0.75  # of a ball twice as wide as the stump. Fuller, it is the middle of a sac


def artery_ends(lines: Centerlines, lumen_mask: Volume, scan: Volume) -> np.ndarray:
    """Rows of LPS, the thickest artery first. One that tapers away, joins another or leaves the scan does not end."""
    evidence_mm = lines.piece_evidence_mm()
    in_main_piece = evidence_mm[lines.pieces] > min(MAIN_PIECE_MM, evidence_mm.max() / 2)
    lines, ends = lines.among(in_main_piece & (lines.points.radii_mm > LEAST_RADIUS_MM)), []
    for tip in np.flatnonzero(lines.degrees == 1):
        stump = lines.points[lines.walk_from(tip, STUMP_POINTS)]
        radius_mm, tip_lps = float(np.median(stump.radii_mm)), stump.points_lps[0]
        is_main = (
            len(stump) == STUMP_POINTS and radius_mm > MAIN_RADIUS_MM and np.median(stump.log_odds) > STUMP_LOG_ODDS
        )
        in_view = scan.contains(tip_lps + LOOK_MM * np.vstack([scan.axes_lps, -scan.axes_lps])).all()
        if is_main and in_view and _is_dead_end(lumen_mask, tip_lps, radius_mm):
            ends.append([radius_mm, *tip_lps])
    return np.reshape(sorted(ends, reverse=True), (-1, 4))[:, 1:]


def _is_dead_end(lumen_mask: Volume, tip_lps: np.ndarray, radius_mm: float) -> bool:
    """The lumen leaves a ball around the tip by the stump alone, apart from side branches."""
    part, touching = lumen_mask.crop(lumen_mask.box_around(tip_lps, LOOK_MM)), np.ones((3, 3, 3))
    offsets = part.index_to_lps(np.moveaxis(np.indices(part.shape), 0, -1)) - tip_lps
    distances_mm = np.linalg.norm(offsets, axis=-1)
    pieces = ndimage.label(part.voxels & (distances_mm < LOOK_MM), touching)[0]
    own = (pieces > 0) & (pieces == pieces.flat[np.where(pieces, distances_mm, np.inf).argmin()])
    exits, count = ndimage.label(own & (distances_mm > LOOK_MM - SHELL_MM), touching)
    if not count:
        return False
    areas_mm2 = np.bincount(exits.ravel())[1:] * part.voxel_mm3 / SHELL_MM
    ways = np.array([offsets[exits == number].mean(axis=0) for number in range(1, count + 1)]) / LOOK_MM
    goes_on = (areas_mm2 > SIDE_BRANCH * areas_mm2.max()) | (ways @ ways[areas_mm2.argmax()] < -ONWARD)
    is_tube = own[distances_mm < 2 * radius_mm].mean() < FULLEST_TIP
    return bool(goes_on.sum() == 1 and is_tube and areas_mm2.max() < np.pi * (WIDEST_STUMP * radius_mm) ** 2)
