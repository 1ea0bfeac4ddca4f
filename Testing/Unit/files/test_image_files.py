import os
import struct
import subprocess
import sys

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from vtkmodules.vtkIOImage import vtkNIFTIImageReader, vtkNIFTIImageWriter

from neuroct.errors import InputError
from neuroct.files import read_labels, read_scan
from neuroct.files.images import read_image, reading_ahead
from neuroct.files.nrrd import write_volume
from neuroct.files.scans import read_ventricle_labels
from neuroct.files.voxel_values import is_label_map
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
HEAD = SCAN.with_voxels(np.pad(SCAN.voxels[1:, 3:-3, 3:-3] // 50, ((1, 0), (3, 3), (3, 3)), constant_values=-1024))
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
    scan = read_scan(written(tmp_path / f"scan{suffix}", restored(oblique, *pose)))
    assert_same(scan.volume, oblique)
    assert scan.warnings == ()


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


@pytest.mark.parametrize(("codes", "slice_mm"), [((1, 1), 1), ((1, 2), 1.044), ((0, 2), 1)])
def test_a_nifti_of_a_tilted_series_keeps_its_shear(tmp_path, codes, slice_mm):
    grid = ball_scan()
    steps_lps, origin_lps = grid.steps_lps + [(0, 0.3, 0), (0, 0, 0), (0, 0, 0)], grid.origin_lps - (0, 9, 0)  # noqa: RUF005
    voxels = ball_hu(np.moveaxis(np.indices(grid.shape), 0, -1) @ steps_lps + origin_lps).astype(np.float32)
    to_ras = np.c_[steps_lps[::-1].T, origin_lps] * [[-1], [-1], [1]]
    path = written(tmp_path / "scan.nii", grid.with_voxels(voxels))
    scan = read_scan(patched(path, (SROW, "12f", to_ras.ravel()), (CODES, "hh", codes), (PIXDIM + 12, "f", [slice_mm])))
    assert_shows_the_ball(scan.volume)
    assert "points placed on this file in Slicer" in scan.warnings[0]


def with_sform(tmp_path, scales=(1, 1, 1), shift_mm=0.0, codes=(1, 1)):
    to_ras = np.c_[SCAN.steps_lps[::-1].T * scales, SCAN.origin_lps + shift_mm] * [[-1], [-1], [1]]
    return patched(written(tmp_path / "scan.nii"), (SROW, "12f", to_ras.ravel()), (CODES, "hh", codes))


@pytest.mark.parametrize(
    "sform",
    [{"scales": (1, 1, 4 / 3)}, {"scales": (2, 0.5, 1)}, {"scales": (0, 0, 0)}, {"shift_mm": 9, "codes": (1, 2)}],
)
def test_an_sform_of_another_size_or_space_gives_way_to_the_qform_with_a_warning(tmp_path, sform):
    scan = read_scan(with_sform(tmp_path, **sform))
    assert_same(scan.volume, SCAN)
    assert "qform was used" in scan.warnings[0]


@pytest.mark.parametrize("sform", [{"scales": (-1, 1, 1)}, {"scales": (1, 1, 4 / 3), "codes": (0, 1)}])
def test_a_conflict_that_the_voxel_size_cannot_settle_is_refused(tmp_path, sform):
    with pytest.raises(InputError, match=r"sform.* disagree"):
        read_scan(with_sform(tmp_path, **sform))


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz"])
def test_nifti_2_is_read(tmp_path, suffix):
    reader = vtkNIFTIImageReader(file_name=str(written(tmp_path / "one.nii")))
    reader.Update()
    writer = vtkNIFTIImageWriter(file_name=str(tmp_path / f"two{suffix}"), input_data=reader.GetOutput())
    writer.SetNIFTIVersion(2)
    writer.SetSFormMatrix(reader.GetSFormMatrix())
    writer.Write()
    assert_same(read_scan(tmp_path / f"two{suffix}").volume, SCAN)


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


@pytest.mark.parametrize("suffix", [".mrc", ".gipl", ".gipl.gz"])
def test_a_file_that_lacks_only_its_last_voxels_is_refused(tmp_path, suffix):
    np.testing.assert_array_equal(read_scan(path := written(tmp_path / f"scan{suffix}")).volume.voxels, SCAN.voxels)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)


def test_overlapping_slab_projections_get_a_warning_and_repeated_slices_do_not(tmp_path):
    thin = np.random.default_rng(0).normal(40, 10, (40, 32, 32)).astype(np.int16)
    slabs = np.array([thin[first : first + 10].max(axis=0) for first in range(0, 30, 2)])
    for voxels, expected in ((thin, []), (thin.repeat(2, axis=0), []), (slabs, ["slab_projection"])):
        write_volume(tmp_path / "scan.nrrd", Volume(voxels, np.array([0.8, 0.5, 0.5]), np.zeros(3)))
        assert [warning.code for warning in read_scan(tmp_path / "scan.nrrd").warnings] == expected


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
@pytest.mark.parametrize("lost", [np.s_[3, 10, 12], np.s_[3], np.s_[:, 9:11, 11:13], np.s_[:]])
def test_nan_inside_the_head_is_refused(tmp_path, suffix, lost):
    voxels = HEAD.voxels.astype(np.float32)
    voxels[lost] = np.nan
    with pytest.raises(InputError, match="NaN"):
        read_scan(written(tmp_path / f"scan{suffix}", HEAD.with_voxels(voxels)))


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz"])
def test_nan_around_the_head_and_in_a_sinus_is_air(tmp_path, suffix):
    voxels = HEAD.voxels.copy()
    voxels[3, 10, 11:13] = -1024, -990
    with_nan = HEAD.with_voxels(np.where(voxels == -1024, np.nan, voxels))
    assert_same(read_scan(written(tmp_path / f"scan{suffix}", with_nan)).volume, HEAD.with_voxels(voxels))


@pytest.mark.parametrize("offset", [-500, -1100, -1200, -18000])
def test_values_below_air_are_kept_on_another_scale(tmp_path, offset):
    voxels = HEAD.voxels + np.int16(offset)
    padded = voxels.copy()
    padded[:, 0] = -30000
    assert_same(read_scan(written(tmp_path / "scan.nrrd", HEAD.with_voxels(padded))).volume, HEAD.with_voxels(voxels))


def test_noisy_padding_around_a_head_becomes_air(tmp_path):
    padded = HEAD.with_voxels(np.where(HEAD.voxels == -1024, SCAN.voxels // 20 - 3024, HEAD.voxels))
    assert_same(read_scan(written(tmp_path / "scan.nrrd", padded)).volume, HEAD)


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


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take Unicode names only")
@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", [b"T\xeate/scan", b"T\xeate/M\xfcller"])
def test_a_path_need_not_be_utf_8(tmp_path, suffix, name):
    (folder := tmp_path / os.fsdecode(name[:4])).mkdir()
    path = written(folder / f"scan{suffix}").rename(tmp_path / (os.fsdecode(name) + suffix))
    assert_same(read_scan(path).volume, SCAN)


def edited(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))
    return path


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.nrrd", b"space: left-posterior-superior", b"space dimension: 3"),
        ("a.nrrd", b"left-posterior-superior", b"3D-right-handed"),
        ("a.mha", b"TransformMatrix", b"Comment"),
        ("a.mhd", b"TransformMatrix", b"Comment"),
    ],
)
def test_a_header_without_orientation_draws_the_left_right_warning(tmp_path, name, old, new):
    scan = read_scan(edited(written(tmp_path / name), old, new))
    assert_same(scan.volume, SCAN)
    assert "left and right" in scan.warnings[0]


@pytest.mark.parametrize(("unit", "mm"), [("cm", 10), ("mm", 1), ("microns", 1e-3), ("m", 1000)])
def test_the_unit_of_a_nrrd_file_is_applied(tmp_path, unit, mm):
    path = written(tmp_path / "a.nrrd", Volume(SCAN.voxels, SCAN.spacing_mm / mm, SCAN.origin_lps / mm))
    edited(path, b"encoding", f'space units: "{unit}" "{unit}" "{unit}"\nencoding'.encode())
    assert_same(read_scan(path).volume, SCAN)


@pytest.mark.parametrize(("factor", "unit"), [(1000, "micrometres"), (1e-3, "metres")])
def test_a_spacing_in_another_unit_is_refused_unless_the_true_one_is_given(tmp_path, factor, unit):
    path = written(tmp_path / "a.nrrd", Volume(SCAN.voxels, SCAN.spacing_mm * factor, SCAN.origin_lps))
    with pytest.raises(InputError, match=f"in {unit}"):
        read_scan(path)
    assert_same(read_scan(path, spacing_mm=SCAN.spacing_mm[::-1]).volume, SCAN)


def test_a_given_spacing_ends_the_warning_and_takes_the_points_along(tmp_path):
    path = written(tmp_path / "a.nrrd", Volume(SCAN.voxels + 1000, np.ones(3), np.array([10.0, 0, 0])))
    assert "--spacing" in read_scan(path).warnings[0]
    scan = read_scan(path, spacing_mm=(0.2, 0.3, 0.4))
    assert scan.warnings == ()
    np.testing.assert_allclose(scan.place([20, 10, 5]), [(12, 3, 2)])


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_small_file_that_claims_gigabytes_is_refused_without_taking_them(tmp_path):
    paths = [edited(written(tmp_path / f"a{end}"), b"24 20 6", b"1024 1024 1800") for end in (".nrrd", ".nhdr", ".mha")]
    paths.append(patched(written(tmp_path / "a.nii"), (DIM + 2, "3h", (1024, 1024, 1800))))
    code = """import re, sys, neuroct.files
for path in sys.argv[1:]:
    try: neuroct.files.read_scan(path)
    except neuroct.errors.InputError as error: print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""
    *errors, peak_kb = subprocess.check_output([sys.executable, "-c", code, *paths], text=True).splitlines()
    assert ["fewer voxels than it declares" in error for error in errors] == [True] * 4
    assert int(peak_kb) < 400_000


@pytest.mark.parametrize("numbers", [(0, 128, 255), (0, 4, 43), (0, 1035, 2035), (0, 1, 2)])
@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_labels_may_have_any_numbers(tmp_path, numbers, dtype):
    ball = ball_scan((1, 1, 1), 40)
    labels = ball.with_voxels(np.array(numbers, dtype)[(ball.voxels > 200) * (1 + (np.arange(40) > 17))])
    assert_same(read_labels(written(tmp_path / "a.nii.gz", labels)), labels)


def test_an_angiogram_with_a_black_background_is_no_label_map():
    ball = ball_scan((0.5, 0.5, 0.5), 40).voxels
    noise = np.random.default_rng(0).integers(-20, 20, ball.shape)
    assert not any(map(is_label_map, (ball, (ball + noise).clip(0, 200), np.where(ball > 200, ball + noise, 0))))


def test_of_a_whole_brain_numbered_as_freesurfer_only_the_ventricles_are_the_outline(tmp_path):
    theirs, ours = [0, 2, 4, 5, 14, 15, 24, 41, 43, 44], [0, 0, 1, 1, 3, 4, 0, 0, 2, 2]
    labels = SCAN.with_voxels(np.tile(np.repeat(theirs, 4), (3, 3, 1)).astype(np.uint8))
    assert read_ventricle_labels(written(tmp_path / "aseg.nii", labels)).voxels[0, 0, ::4].tolist() == ours


def test_a_file_that_is_read_ahead_serves_once_and_only_within_the_block(tmp_path):
    with reading_ahead(path := written(tmp_path / "scan.nrrd")) as ahead:
        assert read_image(path) is ahead.result()
        assert read_image(path) is not ahead.result()
    with reading_ahead(path) as ahead:
        ahead.result()
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)
    with reading_ahead(path), pytest.raises(InputError, match="cut short"):
        read_scan(path)
