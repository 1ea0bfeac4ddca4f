import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neuroct.aneurysm.detection import detect_aneurysms, detect_in_lumen, without_bone
from neuroct.aneurysm.detection.plausibility import contrast_log_odds, joining_log_odds, place_log_odds
from neuroct.aneurysm.detection.suspects import find_suspects
from neuroct.aneurysm.tree import Branch
from neuroct.aneurysm.tree.centerlines import trace_tree
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.surfaces import voxels_inside
from neuroct.phantoms.angiogram import aneurysm_phantom
from neuroct.phantoms.solids import empty_cube
from Testing.Unit.sac.shapes import artery, ball, lumen, sidewall, tube

TRUNKS = "basilar", "left internal carotid", "right internal carotid"
FORK = tube(1.7, (0, 0, -20), (0, 0, -3.5)), tube(1.2, (-20, 0, 2), (0, 0, -3.5), (20, 0, 2))
BEND = tube(2.0, (-4, 0, -20), *((-4 * np.cos(a), 0, 4 * np.sin(a)) for a in np.linspace(0, np.pi, 9)), (4, 0, -20))


def centres(detection):
    return np.reshape([candidate.centre_lps for candidate in detection.candidates], (-1, 3))


@pytest.mark.parametrize(
    "solids",
    [
        pytest.param((ball(2.5), artery(1.6, 3.4)), id="on a side wall"),
        pytest.param((ball(1.6), artery(2.0, 3.0)), id="thinner than its artery"),
        pytest.param((ball(2.6), *FORK), id="at a fork"),
        pytest.param((ball(3.0), artery(1.6, 3.7), tube(0.6, (0, 0, 0), (0, 20, 8))), id="with a twig from its dome"),
    ],
)
def test_a_sac_is_the_one_candidate(solids):
    (centre_lps,) = centres(detect_in_lumen(lumen(*solids)))
    assert np.linalg.norm(centre_lps) < 1.2


@pytest.mark.parametrize(
    "solids",
    [
        pytest.param((artery(1.6, 0),), id="straight"),
        pytest.param(FORK, id="fork"),
        pytest.param((BEND,), id="siphon"),
        pytest.param((tube(1.8, (-20, 0, 0), (6, 0, 0)),), id="occluded"),
        pytest.param((artery(1.5, 0), tube(1.5, (0, -20, 2.8), (0, 20, 2.8))), id="two that touch"),
        pytest.param((ball(0.6),), id="a speck"),
    ],
)
def test_normal_arteries_give_none(solids):
    assert not detect_in_lumen(lumen(*solids)).candidates


def test_a_candidate_is_measured_in_any_pose():
    mesh, truth = sidewall()
    pose, shift_lps = Rotation.from_euler("xyz", (40, 70, -20), degrees=True), np.array([30.0, -50, 200])
    (candidate,) = detect_in_lumen(Mesh(pose.apply(mesh.points_lps) + shift_lps, mesh.triangles)).candidates
    assert candidate.centre_lps == pytest.approx(shift_lps, abs=0.7)
    assert candidate.aneurysm.values["width_mm"] == pytest.approx(truth["width_mm"], abs=0.3)


def test_the_likeliest_comes_first_and_a_higher_least_score_shortens_the_list():
    mesh = lumen(artery(1.8, 0, 20), ball(2.8, (-6, 0, 4)), ball(1.5, (7, 0, 2)), size_mm=36)
    sac, bump = detect_in_lumen(mesh, least_score=0).candidates[:2]
    assert sac.centre_lps[0] < 0 < bump.centre_lps[0]
    assert len(detect_in_lumen(mesh, least_score=(sac.score + bump.score) / 2).candidates) == 1
    with pytest.raises(InputError, match="least_score"):
        detect_in_lumen(mesh, least_score=25)


def test_a_branch_that_leaves_the_scan_is_no_candidate():
    grid = empty_cube(26, 0.4)
    mask = grid.with_voxels(voxels_inside(lumen(artery(1.8, 0), tube(1.6, (0, 0, 0), (0, 0, 20)), size_mm=30), grid))
    cut = mask.crop(mask.box_around([(-20, -20, -20), (20, 20, 5)]))
    assert not detect_in_lumen(cut).candidates


def test_marrow_veins_and_an_unusual_place_speak_against_a_suspect():
    mesh, grid = sidewall()[0], empty_cube(26, 0.4)
    suspect, inside = max(find_suspects(trace_tree(mesh)), key=lambda one: one.radius_mm), voxels_inside(mesh, grid)

    def log_odds(own_hu, around_hu):
        return contrast_log_odds(suspect, grid.with_voxels(np.where(inside, own_hu, around_hu)), 350)

    def place(*start_lps):
        line_lps = np.add([(0, 0, 0), (0, 0, 25)], start_lps)
        return place_log_odds(suspect, [Branch(line_lps, np.ones(2), name) for name in TRUNKS])

    assert log_odds(350, 30) == place(0, 0, 10) == place_log_odds(suspect, []) == 0
    assert max(log_odds(350, 900), log_odds(170, 30), place(0, 0, 40)) < -3 < place(50, 0, 0) < -1


def test_what_joins_no_named_artery_is_less_likely_once_the_trunks_are_known():
    wall = trace_tree(lumen(tube(1.6, (-20, 0, 5), (20, 0, 5)), tube(1.6, (-20, 0, -5), (20, 0, -5)))).wall
    upper = [Branch(np.array([(-5.0, 0, 5), (5, 0, 5)]), np.ones(2), name) for name in TRUNKS]
    assert np.array_equal(joining_log_odds(wall, upper) < 0, wall.points_lps[:, 2] < 0)
    assert not joining_log_odds(wall, upper[:2]).any()


def test_a_scan_gives_its_sac_and_a_volume_without_its_bone():
    phantom = aneurysm_phantom(2.5, 1.5, bone_gap_mm=1.0)
    detection = detect_aneurysms(phantom.scan)
    assert centres(detection) == pytest.approx(np.zeros((1, 3)), abs=1)
    arteries, scan = without_bone(phantom.scan, detection.vessels), phantom.scan
    assert arteries.sample(phantom.click_lps) == pytest.approx(scan.sample(phantom.click_lps))
    cortex_lps = scan.index_to_lps(np.argwhere(scan.voxels > 700))
    in_view = arteries.sample(cortex_lps[arteries.contains(cortex_lps)], order=0)
    assert len(in_view) > 100
    assert (in_view == arteries.voxels.min()).all()
