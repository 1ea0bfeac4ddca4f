import struct

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from neuroct.errors import InputError
from neuroct.files import read_labels, read_scan
from neuroct.files.nrrd import write_volume
from neuroct.volume import Volume
from Testing.Unit.files.shapes import (
    assert_same,
    assert_shows_the_ball,
    ball_hu,
    ball_scan,
    noise_scan,
    poses,
    restored,
)

SCAN = noise_scan()
SUFFIXES = [".nrrd", ".nhdr", ".nii", ".nii.gz", ".mha", ".mhd"]
# Offsets in a NIfTI-1 header
DIM, PIXDIM, SCALING, CODES, SROW = 40, 76, 112, 252, 280


def written(path, volume=SCAN):
    write_volume(path, volume)
    return path


def patched(path, *fields):
    content = bytearray(path.read_bytes())
    for offset, layout, values in fields:
        struct.pack_into(layout, content, offset, *values)
    path.write_bytes(content)
    return path


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(pose=poses, suffix=st.sampled_from(SUFFIXES), turn=st.tuples(*[st.integers(-25, 25)] * 3))
def test_every_voxel_keeps_its_place_in_any_format_and_axis_order(tmp_path, pose, suffix, turn):
    oblique = Volume(
        SCAN.voxels, SCAN.spacing_mm, SCAN.origin_lps, Rotation.from_rotvec(turn, True).apply(SCAN.axes_lps)
    )
    assert_same(read_scan(written(tmp_path / f"scan{suffix}", restored(oblique, *pose))).volume, oblique)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_path_may_have_spaces_accents_and_cjk(tmp_path, suffix):
    (folder := tmp_path / "Tête 頭部").mkdir()
    assert_same(read_scan(written(folder / f"é 脳 1{suffix}")).volume, SCAN)


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz"])
def test_a_fourth_axis_is_dropped_if_it_has_length_one(tmp_path, suffix):
    image, path = sitk.ReadImage(written(tmp_path / "3d.nrrd")), tmp_path / f"4d{suffix}"
    sitk.WriteImage(sitk.JoinSeries([image]), path)
    assert_same(read_scan(path).volume, SCAN)
    sitk.WriteImage(sitk.JoinSeries([image, image]), path)
    with pytest.raises(InputError, match="2 values for each voxel"):
        read_scan(path)


@pytest.mark.parametrize("codes", [(1, 0), (0, 2), (1, 2)])
def test_a_mirrored_nifti_is_read_from_either_transform(tmp_path, codes):
    path = patched(written(tmp_path / "scan.nii", SCAN.crop(np.s_[:, :, ::-1])), (CODES, "hh", codes))
    assert_same(read_scan(path).volume, SCAN)


@pytest.mark.parametrize(("suffix", "dtype"), [(".nrrd", np.int16), (".nii.gz", np.int32), (".mha", float)])
def test_padding_becomes_air(tmp_path, suffix, dtype):
    padded = SCAN.with_voxels(np.where(SCAN.voxels < 0, -3024, SCAN.voxels).astype(dtype))
    expected = SCAN.with_voxels(np.where(SCAN.voxels < 0, -1024, SCAN.voxels))
    assert_same(read_scan(written(tmp_path / f"scan{suffix}", padded)).volume, expected)


def test_nifti_values_are_rescaled(tmp_path):
    path = patched(written(tmp_path / "scan.nii"), (SCALING, "ff", (0.5, 10)))
    assert_same(read_scan(path).volume, SCAN.with_voxels(SCAN.voxels / 2 + 10))


def test_a_nifti_of_a_tilted_series_keeps_its_shear(tmp_path):
    grid = ball_scan()
    steps_lps, origin_lps = grid.steps_lps + [(0, 0.3, 0), (0, 0, 0), (0, 0, 0)], grid.origin_lps - (0, 9, 0)  # noqa: RUF005
    voxels = ball_hu(np.moveaxis(np.indices(grid.shape), 0, -1) @ steps_lps + origin_lps).astype(np.float32)
    to_ras = np.c_[steps_lps[::-1].T, origin_lps] * [[-1], [-1], [1]]
    path = patched(written(tmp_path / "scan.nii", grid.with_voxels(voxels)), (SROW, "12f", to_ras.ravel()))
    assert_shows_the_ball(read_scan(path).volume)


def test_lost_geometry_draws_a_warning(tmp_path):
    assert "left and right" in read_scan(patched(written(tmp_path / "a.nii"), (CODES, "hh", (0, 0)))).warnings[0]
    assert "voxel size" in read_scan(written(tmp_path / "a.nrrd", Volume(SCAN.voxels, np.ones(3)))).warnings[0]


@pytest.mark.parametrize("suffix", [".nrrd", ".nii", ".nii.gz", ".mha"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda content: content[:-900], "cut short"), (lambda _: b"", "empty"), (lambda _: b"text\n" * 99, "not a scan")],
)
def test_a_damaged_file_is_named_with_the_cause_and_nothing_is_printed(tmp_path, capfd, suffix, damage, cause):
    path = written(tmp_path / f"scan{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"^scan{suffix} is {cause}"):
        read_scan(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", [".vtk", ".tif", ".mrc", ".gipl"])
def test_a_format_without_orientation_says_so_and_is_refused_when_cut_short(tmp_path, suffix):
    scan = read_scan(path := written(tmp_path / f"scan{suffix}"))
    np.testing.assert_array_equal(scan.volume.voxels, SCAN.voxels)
    assert "left and right" in scan.warnings[-1]
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)


def test_a_vtk_image_in_text_keeps_its_place_and_is_refused_when_cut_short(tmp_path):
    (path := tmp_path / "scan.vtk").write_text(
        "# vtk DataFile Version 3.0\nscan\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 24 20 6\n"
        "SPACING 0.5 0.6 2.5\nORIGIN -40 12.5 100\nPOINT_DATA 2880\nSCALARS hu short 1\nLOOKUP_TABLE default\n"
        + " ".join(map(str, SCAN.voxels.ravel()))
        + "\n"
    )
    assert_same(read_scan(path).volume, SCAN)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz"])
def test_nan_is_refused(tmp_path, suffix):
    voxels = SCAN.voxels.astype(np.float32)
    voxels[1, 2, 3] = np.nan
    with pytest.raises(InputError, match="NaN"):
        read_scan(written(tmp_path / f"scan{suffix}", SCAN.with_voxels(voxels)))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"(0,0,2.5)", b"(0,0,0)", "spacing of zero"), (b"24 20 6", b"2400 2000 600", "2,880,000,000 voxels")],
)
def test_an_impossible_nrrd_header_is_refused(tmp_path, old, new, cause):
    path = written(tmp_path / "scan.nrrd")
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_scan(path)


@pytest.mark.parametrize(
    ("field", "cause"), [((PIXDIM + 12, "f", [0]), "spacing of zero"), ((DIM + 2, "3h", [2000] * 3), "8,000,000,000")]
)
def test_an_impossible_nifti_header_is_refused(tmp_path, field, cause):
    with pytest.raises(InputError, match=cause):
        read_scan(patched(written(tmp_path / "scan.nii"), field))


def test_a_missing_file_is_named_without_its_folders(tmp_path):
    with pytest.raises(InputError, match=r"^scan\.nrrd cannot be read: No such file"):
        read_scan(tmp_path / "Quixote" / "scan.nrrd")


def test_a_scan_is_not_taken_for_an_outline(tmp_path):
    with pytest.raises(InputError, match="not a mask"):
        read_labels(written(tmp_path / "scan.nrrd"))


def test_the_layers_of_overlapping_segments_are_merged(tmp_path):
    layers = [SCAN.voxels > 1500, SCAN.voxels < -500]
    image = sitk.Compose([sitk.GetImageFromArray(layer.astype(np.uint8)) for layer in layers])
    image.SetMetaData("Segment0_ID", "Segment_1")
    sitk.WriteImage(image, tmp_path / "outline.seg.nrrd")
    np.testing.assert_array_equal(read_labels(tmp_path / "outline.seg.nrrd").voxels, layers[0] | layers[1])
