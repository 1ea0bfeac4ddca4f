import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neuroct.errors import InputError
from neuroct.resample import even_volume
from neuroct.slice_stack import SliceStack
from Testing.Unit.files.shapes import assert_same, assert_shows_the_ball, ball_hu, ball_scan, centres_of, noise_scan


def test_a_turned_grid_is_not_resampled():
    scan, turn = noise_scan(), Rotation.from_euler("xyz", (20, -30, 10), degrees=True)
    volume = even_volume(scan.voxels, lambda index: turn.apply(scan.index_to_lps(index)), None)
    assert np.shares_memory(volume.voxels, scan.voxels)
    np.testing.assert_allclose(
        centres_of(volume).reshape(-1, 3), turn.apply(centres_of(scan).reshape(-1, 3)), atol=1e-9
    )


@pytest.mark.parametrize("shear", [[(0, 0.4, 0), (0, 0, 0), (0, 0, 0)], [(0, 0.2, 0.1), (0, 0, 0.3), (0.1, 0, 0)]])
def test_a_sheared_scan_keeps_its_shapes(shear):
    grid = ball_scan()
    middle, matrix = np.divide(grid.shape, 2), np.eye(3) + shear
    to_lps = lambda index: grid.index_to_lps((index - middle) @ matrix + middle)  # noqa: E731
    to_index = lambda lps: (grid.lps_to_index(lps) - middle) @ np.linalg.inv(matrix) + middle  # noqa: E731
    voxels = ball_hu(to_lps(np.moveaxis(np.indices(grid.shape), 0, -1)))
    assert_shows_the_ball(even_volume(voxels, to_lps, to_index))


def test_a_warped_scan_keeps_its_shapes_and_labels_stay_whole():
    grid = ball_scan()

    def bend(points, sign):
        return points + sign * np.sin(points[..., 1:2] / 15) * (3, 0, 2)

    voxels = ball_hu(bend(centres_of(grid), 1))
    maps = lambda index: bend(grid.index_to_lps(index), 1), lambda lps: grid.lps_to_index(bend(lps, -1))
    assert_shows_the_ball(even_volume(voxels, *maps))
    assert set(np.unique(even_volume((voxels > 200) * np.uint8(7), *maps, labels=True).voxels)) == {0, 7}


def test_undoing_tilt_keeps_the_planes_and_the_noise_of_every_slice():
    noise = np.random.default_rng(0).normal(size=(8, 130, 128))
    noise = (noise[:, 2:] + 2 * noise[:, 1:-1] + noise[:, :-2]).astype(np.float32)  # CT noise is not white
    stack = SliceStack(np.outer(range(8), (0, 0.5625, 5)), np.array([(0, 0.5, 0), (0.5, 0, 0)]))
    volume = stack.to_volume(noise)
    assert volume.spacing_mm == pytest.approx((5, 0.5, 0.5))
    assert volume.voxels[:, 20:-20].std(axis=(1, 2)) == pytest.approx(np.full(8, noise.std()), rel=0.04)


def test_positions_rounded_to_a_tenth_of_a_millimetre_are_still_even():
    scan = noise_scan((9, 8, 8))
    stack = SliceStack(np.round(np.outer(range(9), (0, 0, 0.625)), 1), scan.steps_lps[1:])
    assert stack.to_volume(scan.voxels).voxels is scan.voxels


def test_slices_that_nearly_coincide_do_not_set_the_spacing():
    scan = noise_scan((12, 8, 8))
    stack = SliceStack(np.outer(np.cumsum([0.1, 4.9] * 6), (0, 0, 1)), scan.steps_lps[1:])
    assert stack.to_volume(scan.voxels).spacing_mm[0] == pytest.approx(4.9)


def test_slices_may_run_downwards():
    flipped = noise_scan().crop(np.s_[::-1, :, :])
    assert_same(even_volume(flipped.voxels, flipped.index_to_lps, flipped.lps_to_index), noise_scan())


def test_a_transform_that_flattens_the_scan_is_refused():
    with pytest.raises(InputError, match="on top of each other"):
        even_volume(noise_scan().voxels, lambda index: index * (0, 1, 1), None)
