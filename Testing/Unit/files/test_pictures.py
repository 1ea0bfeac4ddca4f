import numpy as np
import pytest

from neuroct.mesh import Mesh
from neuroct.numerics.surfaces import surface_around
from neuroct.report.camera import AXIAL, CORONAL, SAGITTAL, Camera
from neuroct.report.rendering import PIXELS, Solid, mesh_outline, render
from neuroct.report.slices import grey_slice, label_outlines
from neuroct.segments import VESSELS
from Testing.Unit.files.shapes import BALL_CENTRE_LPS, BALL_HU, BALL_RADIUS_MM, ball_scan, restored

SCAN = restored(ball_scan(), [2, 0, 1], (-1, 1, -1))
BALL = surface_around(SCAN, BALL_HU / 2)
SIZE_MM, RED, GREEN = 50.0, (1, 0, 0), (0, 1, 0)


def centre_and_radius(mask):
    """As shares of the picture: right, down, radius."""
    return *(np.argwhere(mask).mean(axis=0)[::-1] + 0.5) / len(mask), np.sqrt(mask.mean() / np.pi)


@pytest.mark.parametrize(
    ("view", "letters", "place"),
    [(AXIAL, ("R", "A"), (0.6, 0.56)), (CORONAL, ("R", "S"), (0.6, 0.46)), (SAGITTAL, ("A", "S"), (0.56, 0.46))],
)
def test_slice_outlines_and_rendering_show_a_ball_where_a_radiologist_expects_it(view, letters, place):
    offset_lps = np.array([5.0, 3.0, 2.0])  # left, posterior, superior
    camera = Camera.looking(*view, BALL_CENTRE_LPS - offset_lps, SIZE_MM)
    section = np.sqrt(BALL_RADIUS_MM**2 - (offset_lps @ view[0]) ** 2) / SIZE_MM
    assert camera.side_letters == letters
    assert centre_and_radius(grey_slice(SCAN, camera, (0, BALL_HU)) > 127) == pytest.approx(
        (*place, section), abs=0.003
    )
    rendered = render(camera, Solid(BALL, RED))
    assert centre_and_radius(rendered[..., 0] > 20) == pytest.approx((*place, BALL_RADIUS_MM / SIZE_MM), abs=0.003)
    labels = SCAN.with_voxels((SCAN.voxels > BALL_HU / 2).astype(np.uint8))
    for outline in (mesh_outline(BALL, camera, RED), *label_outlines(labels, camera, [VESSELS])):
        assert np.linalg.norm(np.concatenate(outline.lines) - place, axis=1) == pytest.approx(section, abs=0.013)


def test_the_nearer_surface_hides_the_farther_unless_that_is_highlighted():
    camera = Camera.looking(*CORONAL, BALL_CENTRE_LPS, SIZE_MM)
    near, far = Solid(BALL, RED), Solid(Mesh(np.add(BALL.points_lps, (0, 30, 0)), BALL.triangles), GREEN)
    points_lps, count = np.r_[BALL.points_lps, far.mesh.points_lps], len(BALL.points_lps)
    both = Solid(Mesh(points_lps, np.r_[BALL.triangles, BALL.triangles + count]), RED)
    hidden, shown = render(camera, both), render(camera, near, far)
    assert np.abs(hidden - render(camera, near).astype(int)).mean() < 0.01
    assert hidden[PIXELS // 2, PIXELS // 2, 1] < 10 < 50 < shown[PIXELS // 2, PIXELS // 2, 1]
