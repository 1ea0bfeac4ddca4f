"""Small scans whose content is known exactly."""

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit

from neuroct.volume import Volume

BALL_CENTRE_LPS, BALL_RADIUS_MM, BALL_HU = np.array([5.0, -3.0, 42.0]), 14.0, 400
BALL_MM3 = 4 / 3 * np.pi * BALL_RADIUS_MM**3


def ball_hu(points_lps):
    return BALL_HU * expit((BALL_RADIUS_MM - np.linalg.norm(points_lps - BALL_CENTRE_LPS, axis=-1)) / 0.3)


def ball_scan(spacing_mm=(1.0, 0.8, 0.7), size_mm=64):
    shape = np.rint(size_mm / np.array(spacing_mm)).astype(int)
    grid = Volume(np.empty(shape), np.array(spacing_mm), BALL_CENTRE_LPS - size_mm / 2 + (2, -1, 1))
    return grid.with_voxels(np.rint(ball_hu(centres_of(grid))).astype(np.int16))


def centres_of(volume):
    return volume.index_to_lps(np.moveaxis(np.indices(volume.shape), 0, -1))


def assert_shows_the_ball(volume):
    """Its volume, its place, and that it is round."""
    weights = volume.voxels.ravel() / BALL_HU
    points = centres_of(volume).reshape(-1, 3)
    centre = weights @ points / weights.sum()
    spread = (weights * (points - centre).T) @ (points - centre) / weights.sum()
    assert abs(weights.sum() * volume.voxel_mm3 / BALL_MM3 - 1) < 0.01
    assert np.linalg.norm(centre - BALL_CENTRE_LPS) < 0.05
    assert np.abs(spread - np.diag(np.diag(spread))).max() < 0.02 * np.trace(spread) / 3


def noise_scan(shape=(6, 20, 24), seed=0):
    voxels = np.random.default_rng(seed).integers(-1000, 2000, shape).astype(np.int16)
    return Volume(voxels, np.array([2.5, 0.6, 0.5]), np.array([-40.0, 12.5, 100.0]))


def assert_same(read, expected):
    """The same values at the same places, in whatever order the axes are."""
    read, expected = read.in_axial_order(), expected.in_axial_order()
    np.testing.assert_array_equal(read.voxels, expected.voxels)
    np.testing.assert_allclose(read.steps_lps, expected.steps_lps, atol=1e-5)
    np.testing.assert_allclose(read.origin_lps, expected.origin_lps, atol=1e-3)


poses = st.tuples(st.permutations(range(3)), st.tuples(*[st.sampled_from((1, -1))] * 3))


def restored(volume, order, steps):
    """The same scan, stored with its axes in another order and some of them flipped."""
    turned = Volume(volume.voxels.transpose(order), volume.spacing_mm[order], volume.origin_lps, volume.axes_lps[order])
    return turned.crop(tuple(slice(None, None, step) for step in steps))
