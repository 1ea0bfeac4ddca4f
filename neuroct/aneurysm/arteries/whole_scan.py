"""All vessels: the arteries are traced in the whole scan, and the lumen is segmented in tiles along them."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from neuroct.aneurysm.arteries.angiogram import Angiogram
from neuroct.aneurysm.arteries.combining import in_bytes
from neuroct.aneurysm.arteries.traced import Arteries, corrected_lumen, trace_arteries
from neuroct.aneurysm.lumen.backbone import Backbone
from neuroct.aneurysm.lumen.connectivity import joined_to
from neuroct.aneurysm.lumen.feature_cache import computed, digest_of
from neuroct.aneurysm.lumen.isotropic_grid import box_within
from neuroct.aneurysm.lumen.posteriors import TissueModel
from neuroct.aneurysm.lumen.segmentation import Lumen
from neuroct.aneurysm.tissue import Tissue
from neuroct.errors import InputError
from neuroct.numerics.threads import stream_in_threads
from neuroct.progress import Progress, part_of
from neuroct.volume import Volume

TILE_MM, OVERLAP_MM, WALL_MM = 24.0, 3.0, 2.0
NO_ARTERY = "No contrast-filled artery was found. If the scan does have contrast, mark one with a vessel point."
NO_CLICKS = np.empty((0, 3))


@dataclass(frozen=True, eq=False)
class Tile:
    """Phi is in bytes, and the mask on the scan's grid."""

    lumen: Lumen
    mask: Volume


def segment_whole_scan(angiogram: Angiogram, model: TissueModel, progress: Progress) -> tuple[Arteries, list[Tile]]:
    """With a cache, the tracing is kept, and so is every tile that the user's points leave as it was."""
    scan_key = (digest_of(angiogram.scan), model.parameters) if model.cache else None
    box, step = angiogram.coarse.box_around(angiogram.scan.ends_lps, 0), part_of(progress, 0, 0.2)
    traced = computed(model.cache, trace_arteries, angiogram, box, model.parameters.lumen_hu, None, step, key=scan_key)
    arteries = traced.corrected(model.guidance, NO_CLICKS)
    if not (arteries.has_contrast(angiogram) and arteries.spheres.any()):
        raise InputError(NO_ARTERY)
    backbone, run_key = arteries.backbone(), digest_of((scan_key, model.guidance.training))

    def segment(tile: Volume) -> Tile:
        region = angiogram.fine.whole.crop(angiogram.fine.aligned_box(tile.ends_lps, OVERLAP_MM))
        near, guidance = backbone.near(region), model.guidance.inside(region)
        key = (run_key, tile.ends_lps, near, *map(guidance.points_lps, Tissue))
        local = TissueModel(model.parameters, guidance)
        return computed(model.cache, _segment_tile, angiogram, arteries, tile, near, local, key=key)

    tiles, lumens = _tiles(angiogram.fine.whole, backbone), []
    with closing(stream_in_threads(segment, tiles)) as segmented:
        for number, lumen in enumerate(segmented):
            progress("Segmenting the arteries", 0.2 + 0.8 * number / len(tiles))
            lumens.append(lumen)
    return arteries, lumens


def _tiles(grid: Volume, backbone: Backbone) -> list[Volume]:
    """In each cube that an artery enters, the box that holds it."""
    size, centres = round(TILE_MM / grid.spacing_mm[0]), grid.lps_to_index(backbone.centres_lps)
    reach = (1.5 * backbone.radii_mm[:, None] + WALL_MM) / grid.spacing_mm
    low, high = (
        np.clip(np.rint(centres + sign * reach), 0, np.subtract(grid.shape, 1)).astype(int) for sign in (-1, 1)
    )
    corners = np.where(np.argwhere(np.ones((2, 2, 2)))[:, None], high, low) // size
    numbers = np.ravel_multi_index(tuple(np.moveaxis(corners, -1, 0)), counts := np.array(grid.shape) // size + 1)
    tiles = []
    for number, (_, inside) in ndimage.value_indices(numbers).items():
        corner = size * np.array(np.unravel_index(number, counts))
        starts, stops = (
            np.maximum(low[inside].min(axis=0), corner),
            np.minimum(high[inside].max(axis=0) + 1, corner + size),
        )
        tiles.append(grid.crop(tuple(map(slice, starts, stops))))
    return tiles


def _segment_tile(
    angiogram: Angiogram, arteries: Arteries, tile: Volume, backbone: Backbone, model: TissueModel
) -> Tile:
    """Computed with an overlap that is then dropped."""
    image = arteries.image(angiogram, angiogram.fine.aligned_box(tile.ends_lps, OVERLAP_MM))
    lumen, inner = corrected_lumen(image, backbone, model, NO_CLICKS), box_within(image, tile)
    phi = joined_to(lumen.phi, np.vstack([backbone.core_lps, model.guidance.points_lps(Tissue.VESSEL)]))
    kept = Lumen(in_bytes(phi.crop(inner)), lumen.probabilities[:, *inner].astype(np.float16))
    return Tile(kept, angiogram.mask_of(phi.crop(inner), backbone.core_lps))
