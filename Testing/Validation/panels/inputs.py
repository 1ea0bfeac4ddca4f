"""The phantoms, brought to the size of real inputs or to ten times that."""

import math

import numpy as np

from AneurysmSegmentationLib.sample import aneurysm_phantom
from neuroct.aneurysm import TrainingSet
from neuroct.mesh import Mesh
from neuroct.phantoms.angiogram import BRAIN_HU
from neuroct.phantoms.head import head_phantom
from neuroct.volume import Volume

USUAL_CTA_SHAPE, LARGE_SHAPE = (300, 512, 512), (750, 1024, 1024)
COPIES_APART_MM = 40


def angiogram(large):
    """The sample phantom in the middle of plain brain."""
    small = aneurysm_phantom()
    missing = np.subtract(LARGE_SHAPE if large else USUAL_CTA_SHAPE, small.shape)
    before = missing // 2
    voxels = np.pad(small.voxels, np.column_stack([before, missing - before]), constant_values=BRAIN_HU)
    return Volume(voxels, small.spacing_mm, small.index_to_lps(-before))


def head(large):
    """5 mm slices of 0.45 mm pixels, or a thin-slice head whose voxels are each repeated."""
    if not large:
        return head_phantom(pixel_mm=0.45).scan
    small = head_phantom(slice_mm=1.0).scan
    voxels = small.voxels
    for axis in (2, 1, 0):
        voxels = voxels.take(np.arange(LARGE_SHAPE[axis]) * small.shape[axis] // LARGE_SHAPE[axis], axis)
    return Volume(voxels, small.spacing_mm * small.shape / LARGE_SHAPE, small.origin_lps)


def vessel_tree(lumen, faces):
    """The lumen, with copies of it side by side until there are that many faces."""
    copies = math.ceil(faces / len(lumen.triangles))
    places = np.argwhere(np.ones([math.ceil(copies ** (1 / 3))] * 3))[:copies]
    points_lps = [lumen.points_lps + place * COPIES_APART_MM for place in places]
    triangles = [lumen.triangles + copy * len(lumen.points_lps) for copy in range(copies)]
    return Mesh(np.concatenate(points_lps), np.concatenate(triangles))


def training_set(points):
    """Points of the bundled set, each a little changed."""
    rng, bundled = np.random.default_rng(0), TrainingSet.bundled()
    drawn = bundled.where(rng.integers(len(bundled), size=points))
    return TrainingSet(drawn.features * rng.normal(1, 0.02, drawn.features.shape), drawn.tissues, drawn.scans)
