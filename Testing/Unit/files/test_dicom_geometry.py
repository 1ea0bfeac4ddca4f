import numpy as np
import pytest

from neuroct.files import read_labels, read_scan
from Testing.Unit.files.dicom_writer import ct_slices, gantry_scan, save, stack_of
from Testing.Unit.files.shapes import BALL_HU, BALL_MM3, assert_same, assert_shows_the_ball, ball_scan, noise_scan

BALL = ball_scan()


@pytest.mark.parametrize("tilt_degrees", [-30, 9, 30])
def test_a_tilted_series_has_its_true_geometry(tmp_path, tilt_degrees):
    scan = read_scan(save(tmp_path, ct_slices(*gantry_scan(BALL, tilt_degrees, np.arange(0, 64, 2)))))
    assert_shows_the_ball(scan.volume)
    assert scan.volume.spacing_mm[0] == pytest.approx(2 * np.cos(np.radians(tilt_degrees)))
    assert scan.warnings == ()


@pytest.mark.parametrize("start_mm", [0, 1.5, 3])
def test_gaps_that_change_give_the_volume_of_an_even_series(tmp_path, start_mm):
    heights_mm = start_mm + np.cumsum([0, *[4] * 7, 1.08, *[7] * 4])
    _, stack = gantry_scan(BALL, 18.5, heights_mm)
    thickness_mm = np.array([4] * 8 + [7] * 5)
    through = [gantry_scan(BALL, 18.5, heights_mm + part * thickness_mm)[0] for part in np.linspace(-0.4, 0.4, 5)]
    slices = ct_slices(np.rint(np.mean(through, axis=0)), stack)
    for dataset in slices[8:]:
        dataset.SliceThickness = 7
    scan = read_scan(save(tmp_path, slices))
    assert scan.volume.voxels.sum() / BALL_HU * scan.volume.voxel_mm3 == pytest.approx(BALL_MM3, rel=0.02)
    assert scan.warnings == ()


def test_missing_slices_are_filled_and_the_largest_gap_is_named(tmp_path):
    scan = noise_scan((12, 8, 8))
    kept = [0, 1, 2, 4, 5, 6, 9, 10, 11]
    slices = ct_slices(scan.voxels, stack_of(scan))
    read = read_scan(save(tmp_path, [slices[number] for number in kept]))
    np.testing.assert_array_equal(read.volume.voxels[kept], scan.voxels[kept])
    np.testing.assert_allclose(read.volume.voxels[3], scan.voxels[[2, 4]].mean(axis=0), atol=0.5)
    assert len(read.warnings) == 1
    assert "largest gap is 7.5 mm" in read.warnings[0]


def test_a_missing_slice_among_overlapping_ones_is_noticed(tmp_path):
    scan = noise_scan((10, 8, 8))
    slices = ct_slices(scan.voxels, stack_of(scan), SliceThickness=5)
    assert "5.0 mm" in read_scan(save(tmp_path, slices[:4] + slices[5:])).warnings[0]


@pytest.mark.parametrize("box", [np.s_[::-1, :, :], np.s_[:, ::-1, ::-1], np.s_[:, :, ::-1]])
def test_feet_first_and_prone_series_lie_where_the_patient_does(tmp_path, box):
    stored = noise_scan().crop(box)
    assert_same(read_scan(save(tmp_path, ct_slices(stored.voxels, stack_of(stored)))).volume, noise_scan())


def test_tilted_labels_are_not_blended(tmp_path):
    voxels, stack = gantry_scan(BALL, 20, np.cumsum([0, *[2] * 15, *[3] * 10]))
    labels = read_labels(save(tmp_path, ct_slices((voxels > 200) * 255, stack)))
    assert set(np.unique(labels.voxels)) == {0, 255}


def test_the_source_positions_are_kept_for_export(tmp_path):
    voxels, stack = gantry_scan(BALL, 15, [0, 4, 8, 15])
    source = read_scan(save(tmp_path, ct_slices(voxels, stack), names="dcba")).dicom
    assert [path.name for path in source.files] == list("dcba")
    np.testing.assert_allclose(source.stack.origins_lps, stack.origins_lps, atol=1e-6)
