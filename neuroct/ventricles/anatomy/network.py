"""A small U-Net that says, in the atlas's frame, what is ventricle.

It works on cells of 2 x 2 x 2 voxels, whose values are its channels. `neuroct.ventricles.training` fits it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from neuroct.numerics.regrid import interpolated
from neuroct.numerics.threads import map_in_threads
from neuroct.numerics.unet import DenseLevel, load_weights, packed, unet
from neuroct.ventricles.anatomy.atlas import GRID as ATLAS_GRID
from neuroct.ventricles.anatomy.atlas import Atlas
from neuroct.volume import Volume

BUNDLED = Path(__file__).with_name("network.npz")
GRID = Volume(np.zeros((80, 96, 80), bool), np.full(3, 1.5), np.array([-59.25, -61.25, -59.25]))
CELLS = Volume(np.zeros((40, 48, 40), bool), 2 * GRID.spacing_mm, GRID.index_to_lps(np.full(3, 0.5)))
WINDOW_HU, UNIT_HU = (-50.0, 75.0), 25.0  # about the brain's median
UNIT_MM = 40.0
# The output's channels: fractions in each voxel of a cell, a score for each ventricle, and fractions in the whole cell.
CSF, BLOOD, PARTS = np.s_[..., :8], np.s_[..., 8:16], np.s_[..., 16:20]
HYPODENSITY, OTHER_CSF = np.s_[..., 20], np.s_[..., 21]


@cache
def atlas_channels(atlas: Atlas) -> np.ndarray:
    """Where each cell lies, and what the atlas expects there."""
    places = CELLS.index_to_lps(np.moveaxis(np.indices(CELLS.shape), 0, -1))
    maps = (ATLAS_GRID.with_voxels(kind) for kind in (atlas.lateral, atlas.third, atlas.fourth, atlas.other_csf))
    expected = np.sqrt(np.stack([interpolated(kind, CELLS) for kind in maps], axis=-1))
    return np.concatenate([places / UNIT_MM, expected], axis=-1, dtype=np.float32)


def network_input(above_brain_hu: np.ndarray, atlas: Atlas) -> np.ndarray:
    """From an image on `GRID`. Each cell also sees its mirror image, since disease is seldom symmetric."""
    cells = packed(np.clip(above_brain_hu, *WINDOW_HU) / np.float32(UNIT_HU))
    mirrored = cells @ np.full((8, 1), 1 / 8, np.float32)
    return np.concatenate([cells, mirrored[:, :, ::-1], atlas_channels(atlas)], axis=-1, dtype=np.float32)


def fractions_of(above_brain_hu: np.ndarray, atlas: Atlas) -> np.ndarray:
    """The mean output for the head and for its mirror image, which steadies what the network is unsure of."""

    def output(image: np.ndarray) -> np.ndarray:
        fractions = unet(network_input(image, atlas), load_weights(BUNDLED), [DenseLevel()] * 3)
        scores = fractions[PARTS].copy()
        fractions /= 2  # the logistic function, in place and much faster than scipy's
        np.tanh(fractions, out=fractions)
        fractions += 1
        fractions /= 2
        fractions[PARTS] = scores
        return fractions

    direct, mirrored = map_in_threads(output, (above_brain_hu, above_brain_hu[:, :, ::-1]))
    swapped = np.r_[np.arange(18) ^ 1, 18:22]  # the left and right voxels of a cell, and the lateral ventricles
    return (direct + mirrored[:, :, ::-1].take(swapped, axis=-1)) / 2
