import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neuroct.aneurysm.sac import View, find_aneurysm
from neuroct.mesh import Mesh
from Testing.Unit.sac.shapes import ORIGIN, artery, ball, lumen, sidewall, tube


@pytest.mark.parametrize(
    ("detector_lps", "called"),
    [
        ((0, -1, 0), "LAO 0°, cranial 0°"),
        ((1, 0, 0), "LAO 90°, cranial 0°"),
        ((-1, -np.sqrt(3), 0), "RAO 30°, cranial 0°"),
        ((0, -1, 1), "LAO 0°, cranial 45°"),
        ((1, -1, -np.sqrt(2 / 3)), "LAO 45°, caudal 30°"),
    ],
)
def test_c_arm_angles_say_where_the_detector_is(detector_lps, called):
    assert View(-np.divide(detector_lps, np.linalg.norm(detector_lps)), np.array([0, 0, 1])).c_arm == called


def test_a_side_wall_sac_is_seen_across_its_artery_with_the_dome_up():
    mesh, turn = sidewall()[0], Rotation.from_euler("z", 35, degrees=True)
    view = find_aneurysm(Mesh(turn.apply(mesh.points_lps), mesh.triangles), ORIGIN).view
    assert np.degrees(np.arccos(view.up_lps[2])) < 5
    assert view.direction_lps @ view.up_lps == pytest.approx(0, abs=1e-9)
    assert view.lao_degrees == pytest.approx(35, abs=8)


def test_the_view_avoids_a_vessel_in_front_of_the_neck():
    in_front = tube(0.8, (0, 0, -3.7), (0, -6, -5), (0, -6, 13))
    view = find_aneurysm(lumen(ball(3), artery(1.6, 3.7), in_front), ORIGIN).view
    assert 25 < abs(view.lao_degrees) < 60


def test_the_view_stays_within_a_c_arms_reach():
    mesh, dome_forwards = sidewall()[0], Rotation.from_euler("x", 90, degrees=True)
    view = find_aneurysm(Mesh(dome_forwards.apply(mesh.points_lps), mesh.triangles), ORIGIN).view
    assert 35 < abs(view.cranial_degrees) <= 45
