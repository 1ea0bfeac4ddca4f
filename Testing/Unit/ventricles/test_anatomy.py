import numpy as np
import pytest
from scipy import ndimage

from neuroct.phantoms.head import Finding
from neuroct.ventricles import SPANS_OF_INDEX, Part, Span, measure_ventricles
from neuroct.ventricles.parts import BLOOD
from neuroct.volume import Volume
from Testing.Unit.ventricles.heads import dice, label_at, measured, places_of, warns_of


def test_a_normal_head_gives_its_parts_and_volume_without_a_warning():
    phantom, result = measured()
    assert [dice(result, phantom.labels, part) > 0.8 for part in Part] == [True] * 4
    assert dice(result, phantom.labels) > 0.92
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.04)
    assert result.warnings == ()
    assert result.blood_ml == 0
    assert result.unmeasured == {}


def test_calipers_match_the_phantoms_sizes():
    phantom, result = measured(slice_mm=1.0)
    indices = result.indices
    assert indices.evans_index == pytest.approx(phantom.evans_index, abs=0.015)
    assert indices.third_ventricle_width_mm == pytest.approx(5.6, abs=0.6)
    assert indices.calipers[Span.WIDEST_SKULL].length_mm == pytest.approx(134, abs=1.5)
    assert indices.frontal_occipital_horn_ratio == pytest.approx((33 + 67) / (2 * 134), abs=0.015)
    across = [*SPANS_OF_INDEX["frontal_occipital_horn_ratio"], Span.SKULL_AT_FRONTAL_HORNS, Span.THIRD_VENTRICLE]
    assert all(indices.calipers[span].end_lps[0] > indices.calipers[span].start_lps[0] for span in across)


def test_intracranial_volume_matches_the_soft_tissue_inside_the_skull():
    phantom, thin = measured(slice_mm=1.0)
    hu = phantom.scan.voxels
    bone = hu > 560
    between_bone = np.maximum.accumulate(bone, axis=0) & np.maximum.accumulate(bone[::-1], axis=0)[::-1]
    inside_ml = np.count_nonzero(between_bone & ~bone & (hu > -20)) * phantom.scan.voxel_mm3 / 1000
    assert thin.intracranial_volume_ml == pytest.approx(inside_ml, rel=0.02)
    assert measured()[1].intracranial_volume_ml == pytest.approx(inside_ml, rel=0.02)
    assert thin.intracranial_share == pytest.approx(phantom.volume_ml["total"] / inside_ml, rel=0.06)


def test_thick_and_thin_slices_give_the_same_volume():
    assert measured()[1].volume_ml["total"] == pytest.approx(measured(slice_mm=1.0)[1].volume_ml["total"], rel=0.04)


@pytest.mark.parametrize("turn_degrees", [(30, 0, 0), (0, 30, 0), (-15, 10, -30)])
def test_a_turned_head_gives_the_same_measurements(turn_degrees):
    phantom, result = measured(turn_degrees=turn_degrees)
    assert min(dice(result, phantom.labels, part) for part in (Part.LEFT_LATERAL, Part.RIGHT_LATERAL)) > 0.9
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.06)
    assert result.indices.evans_index == pytest.approx(phantom.evans_index, abs=0.02)


def test_flipped_and_permuted_axes_change_nothing():
    phantom, result = measured(midline_shift_mm=12.0)
    flipped, order = phantom.scan.crop(np.s_[::-1, :, ::-1]), [2, 0, 1]
    scan = Volume(
        flipped.voxels.transpose(order), flipped.spacing_mm[order], flipped.origin_lps, flipped.axes_lps[order]
    )
    again = measure_ventricles(scan)
    assert again.volume_ml == pytest.approx(result.volume_ml, rel=1e-3)
    assert dice(again, result.labels, Part.LEFT_LATERAL) > 0.999


def test_left_and_right_follow_a_shifted_midline():
    phantom, result = measured(midline_shift_mm=12.0)
    assert min(dice(result, phantom.labels, part) for part in Part) > 0.85


@pytest.mark.parametrize(
    ("options", "least_dice", "volume_tolerance"),
    [({"enlarge_mm": 28.0}, 0.96, 0.05), ({"enlarge_mm": -3.0}, 0.85, 0.12), ({"infant": True}, 0.88, 0.08)],
    ids=["half the skull", "slits", "infant"],
)
def test_the_atlas_does_not_clip_unusual_ventricles(options, least_dice, volume_tolerance):
    phantom, result = measured(**options)
    assert dice(result, phantom.labels) > least_dice
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=volume_tolerance)


def test_blood_and_a_drain_are_not_csf_and_draw_warnings():
    phantom, result = measured(findings=(Finding.BLOOD, Finding.DRAIN))
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.06)
    assert label_at(result, (26, 38, 6)) == BLOOD
    lost_ml = measured()[0].volume_ml["total"] - phantom.volume_ml["total"]
    assert result.blood_ml == pytest.approx(lost_ml, abs=0.5)
    assert result.blood_ml_interval[0] < lost_ml < result.blood_ml_interval[1]
    assert warns_of(result, "blood")
    assert warns_of(result, "drain")
    assert result.indices.calipers[Span.OCCIPITAL_HORNS].length_mm == pytest.approx(67, abs=3)


def test_faint_blood_that_has_settled_is_found_and_the_calipers_span_it():
    phantom, result = measured(findings=(Finding.FAINT_BLOOD,))
    assert warns_of(result, "blood")
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.06)
    assert result.indices.calipers[Span.OCCIPITAL_HORNS].length_mm == pytest.approx(67, abs=3)


def test_enlarged_horns_are_followed_beyond_the_atlas():
    phantom, result = measured(enlarge_mm=14.0)
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.03)


def test_the_caliper_follows_slit_horns_beyond_the_mask():
    _, result = measured(enlarge_mm=-3.0)
    points_lps = result.labels.index_to_lps(np.argwhere(result.labels.voxels))
    mask_span_mm = np.ptp(points_lps[points_lps[:, 1] < -14, 0]) + result.labels.spacing_mm[2]
    assert mask_span_mm + 1.5 < result.indices.calipers[Span.FRONTAL_HORNS].length_mm < 27


def test_an_infarct_a_cyst_and_a_bridged_cistern_are_left_out():
    phantom, result = measured(findings=(Finding.INFARCT, Finding.CYST, Finding.BRIDGE), slice_mm=2.5)
    assert [label_at(result, point) for point in ((28, -6, 27), (43, 40, 14), (0, 30, -4))] == [0, 0, 0]
    assert dice(result, phantom.labels, Part.LEFT_LATERAL) > 0.88
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.08)


@pytest.mark.parametrize(
    ("options", "least_dice"), [({}, 0.89), ({"enlarge_mm": 5.0, "slice_mm": 2.5}, 0.94)], ids=["small", "enlarged"]
)
def test_a_dark_rim_is_left_out_with_a_warning(options, least_dice):
    phantom, result = measured(findings=(Finding.DARK_RIM,), **options)
    assert dice(result, phantom.labels) > least_dice
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.05)
    assert warns_of(result, "Dark brain")


@pytest.mark.parametrize("enlarge_mm", [0.0, 1.0])
def test_a_lateral_ventricle_is_one_piece_down_to_its_temporal_horn(enlarge_mm):
    _, result = measured(enlarge_mm=enlarge_mm)
    for side in (Part.LEFT_LATERAL, Part.RIGHT_LATERAL):
        mask = result.labels.voxels == side
        assert ndimage.label(mask, np.ones((3, 3, 3)))[1] == 1
        assert result.labels.index_to_lps(np.argwhere(mask))[:, 2].min() < -10


def test_a_dilated_temporal_horn_is_found_amid_subarachnoid_blood():
    phantom, result = measured(enlarge_mm=5.0, findings=(Finding.SUBARACHNOID_BLOOD,))
    assert [label_at(result, (x, 8, -14)) for x in (32, -32)] == [Part.LEFT_LATERAL, Part.RIGHT_LATERAL]
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.05)
    assert result.blood_ml < 0.5


def test_a_cavum_is_not_ventricle():
    phantom, result = measured(enlarge_mm=3.0, slice_mm=2.5, findings=(Finding.CAVUM,))
    assert label_at(result, (0, -14, 17)) == 0
    assert result.volume_ml["total"] == pytest.approx(phantom.volume_ml["total"], rel=0.05)


def test_after_a_craniectomy_the_intracranial_volume_is_null_with_the_reason():
    phantom, closed = measured()
    flap = np.linalg.norm(places_of(phantom.scan) - (65, 0, 30), axis=-1) < 45
    result = measure_ventricles(
        phantom.scan.with_voxels(np.where(flap, phantom.scan.voxels.clip(max=40), phantom.scan.voxels))
    )
    assert result.intracranial_volume_ml is None
    assert "craniectomy" in result.unmeasured["intracranial_volume_ml"]
    assert result.volume_ml["total"] == pytest.approx(closed.volume_ml["total"], rel=0.02)
    assert measured(infant=True)[1].intracranial_volume_ml


def with_lesion(scan, lesion_hu):
    """One of over 80 ml that takes away the left lateral ventricle's wall."""
    points_lps = places_of(scan)
    lesion = (np.linalg.norm((points_lps - (36, 0, 22)) / (26, 36, 24), axis=-1) < 1) & (scan.voxels < 60)
    assert np.count_nonzero(lesion) * scan.voxel_mm3 > 80_000
    return scan.with_voxels(np.where(lesion, np.minimum(scan.voxels, lesion_hu), scan.voxels))


def test_a_cavity_that_opens_widely_into_a_ventricle_is_cut_off_with_a_warning():
    phantom, normal = measured()
    result = measure_ventricles(with_lesion(phantom.scan, 8))
    assert result.volume_ml["total"] == pytest.approx(normal.volume_ml["total"], abs=3)
    assert warns_of(result, "cavity")


def test_an_old_infarct_that_is_nearly_as_dark_as_csf_is_left_out():
    phantom, normal = measured()
    result = measure_ventricles(with_lesion(phantom.scan, 15))
    assert result.volume_ml["total"] == pytest.approx(normal.volume_ml["total"], abs=3)
