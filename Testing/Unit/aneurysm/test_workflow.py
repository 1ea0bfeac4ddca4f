import numpy as np
import pytest

from neuroct.aneurysm import (
    AneurysmParameters,
    Guidance,
    Tissue,
    measure_aneurysms,
    measure_lumen,
    segment_vessels,
    with_vessels,
)
from neuroct.errors import InputError
from neuroct.numerics.morphology import dilate
from neuroct.numerics.surfaces import voxels_inside
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.phantoms.scanner import Scanner
from neuroct.progress import Cancelled
from Testing.Unit.aneurysm.scans import UPRIGHT, label_at, rod, with_balls

LENGTHS = ("neck_mm", "width_mm", "depth_mm")


@pytest.fixture(scope="module")
def phantom():
    return aneurysm_phantom(pose_degrees=UPRIGHT)


@pytest.fixture(scope="module")
def result(phantom):
    return measure_aneurysms(phantom.scan, phantom.click_lps)


def lumen_dice(result, phantom, reach_mm=9.0):
    truth = phantom.labels.crop(phantom.labels.box_around(phantom.click_lps, reach_mm))
    found = voxels_inside(result.lumen, truth)
    return 2 * np.count_nonzero(found & (truth.voxels > 0)) / (found.sum() + np.count_nonzero(truth.voxels))


def assert_same_lengths(one, other, tolerance_mm=0.2):
    for key in LENGTHS:
        assert one.aneurysms[0].values[key] == pytest.approx(other.aneurysms[0].values[key], abs=tolerance_mm)


@pytest.mark.parametrize(
    ("pose", "lumen_hu", "scanner"),
    [
        ((0, 0, 0), 220, Scanner((0.65, 0.4, 0.4), (1.5, 0.9, 0.9), 12)),
        ((70, 20, -40), 520, Scanner((0.5, 0.45, 0.45), (0.8, 0.7, 0.7), 20)),
        ((-130, 55, 10), 340, Scanner((1.0, 0.5, 0.5), (1.3, 0.85, 0.85), 14)),
        ((10, 80, 100), 400, Scanner((0.3, 0.25, 0.25), (0.6, 0.55, 0.55), 25)),
    ],
)
def test_a_sac_of_known_size_is_measured_at_any_pose_on_any_scanner(pose, lumen_hu, scanner):
    phantom = aneurysm_phantom(pose_degrees=pose, lumen_hu=lumen_hu, scanner=scanner)
    result = measure_aneurysms(phantom.scan, phantom.click_lps)
    values = result.aneurysms[0].values
    assert lumen_dice(result, phantom) > 0.95
    assert result.lumen_hu == pytest.approx(lumen_hu, rel=0.04)
    assert values["neck_mm"] == pytest.approx(phantom.neck_mm, abs=0.6 * max(scanner.fwhm_mm))  # blur fills the crease
    assert values["width_mm"] == pytest.approx(phantom.width_mm, abs=0.35)
    assert values["depth_mm"] == pytest.approx(phantom.depth_mm, abs=0.4)
    assert values["volume_mm3"] == pytest.approx(phantom.volume_mm3, rel=0.07)
    assert result.warnings == ()


@pytest.mark.parametrize(("radius_mm", "artery_mm", "gap_mm"), [(1.0, 1.0, None), (12.5, 2.2, None), (3.5, 1.8, -0.3)])
def test_a_tiny_sac_a_giant_sac_and_a_sac_on_bone_are_measured(radius_mm, artery_mm, gap_mm):
    phantom = aneurysm_phantom(radius_mm, artery_mm, bone_gap_mm=gap_mm)
    values = measure_aneurysms(phantom.scan, phantom.click_lps).aneurysms[0].values
    assert values["width_mm"] == pytest.approx(phantom.width_mm, abs=0.6)
    assert values["depth_mm"] == pytest.approx(phantom.depth_mm, abs=0.6)


@pytest.mark.parametrize("click", [(1.5, -1, 1), (0, 0, 3.5), (0, -5.3, 0), (0, 4.8, 0)])
def test_a_click_in_the_sac_on_its_wall_or_near_it_gives_the_same(phantom, result, click):
    assert_same_lengths(measure_aneurysms(phantom.scan, click), result)


@pytest.mark.parametrize(
    ("click", "cause"),
    [
        ((0, 0, 90), "outside the scan"),
        ((8, -8, 8), r"on \d\d HU, with no contrast"),
        ((0, 7, 0), "HU.*bone"),
        ((0, 12, 0), "HU.*bone"),
    ],
)
def test_a_click_elsewhere_is_refused_with_what_was_found(phantom, click, cause):
    with pytest.raises(InputError, match=cause):
        measure_aneurysms(phantom.scan, click)


def test_a_click_in_ras_gets_a_hint(phantom):
    moved = type(phantom.scan)(
        phantom.scan.voxels, phantom.scan.spacing_mm, phantom.scan.origin_lps + np.array([40, 30, 0])
    )
    with pytest.raises(InputError, match="RAS"):
        measure_aneurysms(moved, (-40, -30, 0))


@pytest.mark.parametrize("run", [lambda scan: measure_aneurysms(scan, (0, 0, 0)), segment_vessels])
def test_a_scan_without_contrast_is_refused(run):
    with pytest.raises(InputError, match="contrast"):
        run(aneurysm_phantom(lumen_hu=50).scan)


@pytest.mark.parametrize(
    "scale", [lambda hu: hu + 1024, lambda hu: (hu / 1.5).clip(0, 255).astype(np.uint8), lambda hu: hu / 1e3]
)
def test_values_need_not_be_hounsfield_units(scale):
    phantom = aneurysm_phantom(bone_gap_mm=None)
    assert (
        lumen_dice(measure_aneurysms(phantom.scan.with_voxels(scale(phantom.scan.voxels)), (0, 0, 0)), phantom) > 0.95
    )


def test_metal_is_not_lumen_and_draws_a_warning(phantom):
    result = measure_aneurysms(with_balls(phantom.scan, rod((-3, -4.4, 0), (3, -4.4, 0)), 0.9, 6000), (0, 0, 0))
    assert label_at(result, (0, -4.4, 0)) == 0
    assert any("Metal" in warning for warning in result.warnings)


def test_a_dim_vein_with_a_bulge_is_refused_unless_it_is_marked_as_a_vessel():
    arteries, vein = (aneurysm_phantom(lumen_hu=hu, pose_degrees=UPRIGHT).scan for hu in (380, 190))
    scan = vein.with_voxels(np.concatenate([vein.voxels, arteries.voxels], axis=2))
    with pytest.raises(InputError, match=r"has 1\d\d HU, but the scan's arteries have 3\d\d HU. It looks like a vein"):
        measure_aneurysms(scan, (0, 0, 0))
    marked = measure_aneurysms(scan, (0, 0, 0), guidance=Guidance(points={Tissue.VESSEL: [(0, 0, 0)]}))
    assert_same_lengths(marked, measure_aneurysms(vein, (0, 0, 0)), 0.5)


def test_a_dimmer_vein_on_the_sac_is_left_out(phantom, result):
    veined = measure_aneurysms(with_balls(phantom.scan, rod((-12, -5, 1), (12, -5, 1)), 1.8, 190), (0, 0, 0))
    assert label_at(veined, (0, -5.3, 1)) == 0
    assert_same_lengths(veined, result, 0.5)


def test_a_branch_that_passes_a_voxel_from_the_dome_is_not_sac(phantom, result):
    passed = measure_aneurysms(with_balls(phantom.scan, rod((-12, 0, 5.1), (12, 0, 5.1)), 1.0, 350), (0, 0, 0))
    assert_same_lengths(passed, result, 0.4)


def test_a_sac_at_the_edge_of_the_scan_draws_a_warning(phantom):
    cut = phantom.scan.crop(phantom.scan.box_around([(-20, -20, -20), (20, 20, 2)]))
    assert any("cut off" in warning for warning in measure_aneurysms(cut, (0, 0, 0)).warnings)


def test_forty_clicks_in_one_sac_are_measured_once_and_draw_one_warning(phantom):
    result = measure_aneurysms(phantom.scan, np.random.default_rng(0).uniform(-1.5, 1.5, (40, 3)))
    assert result.same_sac_as == (None, *[1] * 39)
    assert (len(result.regions), list(result.shown), set(np.unique(result.labels.voxels))) == (1, [1], {0, 1, 2})
    assert [warning.code for warning in result.warnings] == ["repeated_click"]


@pytest.mark.parametrize("offset", [-1024, -18000])
def test_an_offset_changes_nothing(phantom, result, offset):
    shifted = phantom.scan.with_voxels(phantom.scan.voxels + np.int16(offset))
    assert_same_lengths(measure_aneurysms(shifted, (0, 0, 0)), result)


@pytest.mark.parametrize("margin", [1, 2])
def test_a_mask_close_around_the_vessels_is_not_taken_for_their_wall(phantom, result, margin):
    kept = dilate(voxels_inside(segment_vessels(phantom.scan).lumen, phantom.scan), margin)
    masked = measure_aneurysms(phantom.scan.with_voxels(np.where(kept, phantom.scan.voxels, -1024)), (0, 0, 0))
    assert masked.aneurysms[0].values["volume_mm3"] == pytest.approx(result.aneurysms[0].values["volume_mm3"], rel=0.04)


def test_a_scan_clipped_below_the_lumen_says_so_and_its_intervals_hold_the_truth():
    phantom = aneurysm_phantom(bone_gap_mm=None)
    clipped = measure_aneurysms(phantom.scan.with_voxels(phantom.scan.voxels.clip(0, 200)), (0, 0, 0))
    assert "saturated" in [warning.code for warning in clipped.warnings]
    for key in (*LENGTHS, "volume_mm3"):
        low, high = clipped.aneurysms[0].intervals[key]
        assert low < getattr(phantom, key) < high


def test_slices_of_5_mm_draw_a_warning():
    phantom = aneurysm_phantom(5, 2.2, bone_gap_mm=None, scanner=Scanner((5, 0.5, 0.5), (1, 0.9, 0.9), 6, layers=8))
    assert "coarse_voxels" in [warning.code for warning in measure_aneurysms(phantom.scan, (0, 0, 0)).warnings]


def test_a_mask_of_the_sac_alone_gets_its_volume_and_size(phantom):
    values = measure_lumen(phantom.labels.with_voxels(phantom.labels.voxels == 2), (0, 0, 0)).aneurysms[0].values
    assert values["volume_mm3"] == pytest.approx(phantom.volume_mm3, rel=0.03)
    assert values["max_size_mm"] == pytest.approx(phantom.width_mm, abs=0.5)
    assert values["neck_mm"] is None


def test_labels_and_tissue_maps_tell_sac_artery_and_bone_apart(result):
    assert [label_at(result, point) for point in [(0, 0, 0), (8, 0, -4.25), (0, 7, 0)]] == [2, 1, 0]
    maps = result.tissue_maps()
    np.testing.assert_allclose(sum(maps.probabilities[tissue].voxels for tissue in Tissue), 1, atol=1e-5)
    assert (maps.labels.sample([(0, 0, 0), (8, -8, 8), (0, 7, 0)], order=0) - 1).tolist() == list(Tissue)


def test_all_vessels_are_found_without_a_click_and_without_bone(phantom, result):
    tree = segment_vessels(phantom.scan)
    assert lumen_dice(tree, phantom, reach_mm=14) > 0.95
    both = with_vessels(result, tree)
    assert [label_at(both, point) for point in [(0, 0, 0), (14.5, 0, -4.25)]] == [2, 1]


def test_a_mask_from_elsewhere_is_measured_and_kept_as_it_is(phantom):
    measured = measure_lumen(phantom.labels, (0, 0, 0))
    assert measured.aneurysms[0].values["volume_mm3"] == pytest.approx(phantom.volume_mm3, rel=0.04)
    assert np.count_nonzero(measured.labels.voxels) == np.count_nonzero(phantom.labels.voxels)


@pytest.mark.parametrize(
    "method",
    [{"classifier": "gaussian"}, {"contour": "contours"}, {"weighting": "distance"}, {"lumen_hu": 360.0}]
    + [{"features": space} for space in ("single-scale", "pca", "lda")],
)
def test_every_method_finds_a_clear_lumen(phantom, result, method):
    other = measure_aneurysms(phantom.scan, (0, 0, 0), AneurysmParameters(**method))
    assert lumen_dice(other, phantom) > 0.9
    stages = [(one.regions[0].phi.voxels, one.regions[0].probabilities) for one in (other, result)]
    assert not all(map(np.array_equal, *stages))


@pytest.mark.parametrize("wrong", [{"neighbours": 0}, {"region_mm": float("nan")}, {"classifier": "forest"}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        AneurysmParameters(**wrong)


def test_progress_can_cancel(phantom):
    def cancel(stage, done):
        if done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure_aneurysms(phantom.scan, (0, 0, 0), progress=cancel)
