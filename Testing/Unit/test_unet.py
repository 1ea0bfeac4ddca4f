import numpy as np
import pytest
from scipy import ndimage

from neuroct.numerics.sparse_cells import sparse_levels
from neuroct.numerics.unet import DenseLevel, packed, unpacked


def test_a_convolution_is_scipys_correlation():
    rng = np.random.default_rng(0)
    values, kernels = rng.random((4, 5, 6, 2), np.float32), rng.random((3, 3, 3, 2, 3), np.float32)
    expected = [
        sum(ndimage.correlate(values[..., source], kernels[..., source, out], mode="constant") for source in range(2))
        for out in range(3)
    ]
    assert DenseLevel().convolved(values, kernels.reshape(-1, 3)) == pytest.approx(np.stack(expected, -1), rel=1e-5)


def test_a_cell_holds_its_own_eight_voxels_and_gives_them_back():
    values = np.arange(4 * 6 * 8).reshape(4, 6, 8)
    cells = packed(values)
    assert np.array_equal(cells[1, 2, 3], values[2:, 4:, 6:].ravel())
    assert np.array_equal(unpacked(cells)[..., 0], values)


def test_a_few_cells_behave_as_a_whole_grid_that_is_zero_elsewhere():
    rng = np.random.default_rng(0)
    chosen, matrix = rng.random((8, 12, 10)) < 0.3, rng.random((27 * 2, 3), np.float32)
    values = rng.random((*chosen.shape, 2), np.float32) * chosen[..., None]
    level = sparse_levels(np.argwhere(chosen) - 4)[0]
    assert level.convolved(values[chosen], matrix) == pytest.approx(DenseLevel().convolved(values, matrix)[chosen])
    assert np.array_equal(level.packed(values[chosen]), packed(values)[packed(chosen).any(axis=-1)])
    assert np.array_equal(level.unpacked(level.packed(values[chosen])), values[chosen])
