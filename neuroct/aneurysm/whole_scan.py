"""All vessels: the scan is cut into tiles, and only those that an artery enters are segmented."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from neuroct.aneurysm.artery_search import NO_ARTERY, Arteries
from neuroct.aneurysm.connectivity import joined_to, only, without_bubbles, without_marked
from neuroct.aneurysm.lattice import Lattice, box_within, merged
from neuroct.aneurysm.lumen import OUTSIDE_MM, Lumen, lumen_in
from neuroct.aneurysm.posteriors import TissueModel
from neuroct.aneurysm.tissue import Tissue
from neuroct.errors import InputError
from neuroct.progress import Progress
from neuroct.volume import Volume

TILE_MM, OVERLAP_MM = 28.0, 4.0
SURE_SEED = 0.9
SHORTEST_TREE_MM = 14.0  # a calcified pineal gland, plexus or ligament is as bright as an artery, but short
SEED_CLEARANCE_MM = 6.0  # a seed this near to a background or bone point is taken to be in the same leak

Tile = tuple[int, ...]


def follow_arteries(
    lattice: Lattice, arteries: Arteries, model: TissueModel, progress: Progress
) -> tuple[Volume, tuple[Lumen, ...]]:
    """The depth field of all that joins a confirmed seed, and the tiles that it was made of."""
    size = round(TILE_MM / lattice.step_mm)
    seed_voxels = np.clip(np.rint(lattice.grid.lps_to_index(arteries.seeds_lps)), 0, np.subtract(lattice.grid.shape, 1))
    seed_voxels, sure = seed_voxels.astype(int), np.zeros(len(seed_voxels), bool)
    waiting: dict[Tile, list[np.ndarray]] = {tuple(tile): [] for tile in np.unique(seed_voxels // size, axis=0)}
    tiles: dict[Tile, Lumen] = {}
    reached: dict[Tile, np.ndarray] = {}
    done = 0.0
    while waiting:
        done = max(done, len(tiles) / (len(tiles) + len(waiting)))
        progress("Following the arteries", done)
        tile, entries = waiting.popitem()
        corner = np.multiply(tile, size)
        if tile not in tiles:
            tiles[tile], posterior = _segment_tile(lattice, corner, size, arteries, model)
            reached[tile] = np.zeros(posterior.shape, bool)
            here = (seed_voxels // size == tile).all(axis=1)
            sure[here] = posterior[tuple((seed_voxels[here] - corner).T)] > SURE_SEED
            entries.append(seed_voxels[here & sure])
        fresh = _parts_at(tiles[tile].depth.voxels > 0, np.concatenate(entries) - corner) & ~reached[tile]
        reached[tile] |= fresh
        for neighbour, voxels in _exits(fresh, corner, size, lattice.grid.shape):
            waiting.setdefault(neighbour, []).append(voxels)
    parts = [only(lumen.depth, reached[tile]) for tile, lumen in tiles.items() if reached[tile].any()]
    shortest_mm = min(SHORTEST_TREE_MM, 0.9 * lattice.step_mm * min(lattice.grid.shape))
    depth = _trees(merged(parts, -OUTSIDE_MM), arteries.seeds_lps[sure], shortest_mm, model) if parts else None
    if depth is None or depth.voxels.max() <= 0:
        raise InputError(NO_ARTERY)
    return depth, tuple(tiles.values())


def _segment_tile(
    lattice: Lattice, corner: np.ndarray, size: int, arteries: Arteries, model: TissueModel
) -> tuple[Lumen, np.ndarray]:
    """The tile's lumen and vessel posterior, computed with an overlap that is then dropped."""
    core = lattice.grid.crop(tuple(slice(start, start + size) for start in corner))
    box = lattice.box_around(core.ends_lps, OVERLAP_MM)
    brightness = arteries.contrast.normalise(lattice.region(box))
    posteriors = model.posteriors(brightness)
    lumen, inner = lumen_in(brightness, posteriors, arteries.blur_mm, model.parameters), box_within(brightness, core)
    depth = core.with_voxels(lumen.depth.voxels[inner].copy())
    return Lumen(depth, lumen.probabilities[:, *inner].astype(np.float16)), posteriors[Tissue.VESSEL][inner]


def _parts_at(mask: np.ndarray, voxels: np.ndarray) -> np.ndarray:
    parts, _ = ndimage.label(mask)
    return mask & np.isin(parts, parts[tuple(voxels.T)])


def _exits(lumen: np.ndarray, corner: np.ndarray, size: int, shape: tuple[int, ...]) -> list[tuple[Tile, np.ndarray]]:
    """For each neighbouring tile that the lumen touches, the lattice voxels at which it enters."""
    voxels, exits = np.argwhere(lumen) + corner, []
    for step in np.vstack([np.eye(3, dtype=int), -np.eye(3, dtype=int)]):
        moved = voxels + step
        moved = moved[((moved // size != corner // size).any(axis=1)) & ((moved >= 0) & (moved < shape)).all(axis=1)]
        if len(moved):
            exits.append((tuple(corner // size + step), moved))
    return exits


def _trees(depth: Volume, seeds_lps: np.ndarray, shortest_mm: float, model: TissueModel) -> Volume:
    """Without specks, and without what the user marked as background or bone."""
    marked_lps = model.guidance.points_lps(Tissue.VESSEL)
    drop_lps = model.guidance.points_lps(Tissue.BACKGROUND, Tissue.BONE)
    clear = KDTree(drop_lps).query(seeds_lps)[0] > SEED_CLEARANCE_MM
    depth = without_marked(depth, np.vstack([marked_lps, seeds_lps[clear]]), drop_lps)
    inside = depth.with_voxels(depth.voxels > 0)
    parts, _ = ndimage.label(inside.voxels)
    lengths_mm = [
        np.linalg.norm([axis.stop - axis.start for axis in box] * depth.spacing_mm)
        for box in ndimage.find_objects(parts)
    ]
    kept = np.r_[False, np.array(lengths_mm) >= shortest_mm][parts]
    return without_bubbles(only(depth, kept | joined_to(inside, marked_lps) if len(marked_lps) else kept))
