import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from neuroct.aneurysm.lumen.masks import mask_surface
from neuroct.aneurysm.tree import Branch, find_centerlines
from neuroct.aneurysm.tree.branches import Network
from neuroct.files.centerlines import write_centerlines
from neuroct.mesh import Mesh
from neuroct.numerics.triangles import submesh
from neuroct.phantoms.solids import balls, empty_cube
from Testing.Unit.sac.shapes import artery, ball, lumen, tube


def arc(radius_mm, bend_mm=8.0, turn=np.pi):
    angles = np.arange(0, turn, 0.02)
    return np.c_[bend_mm * np.cos(angles), bend_mm * np.sin(angles), 0 * angles, 0 * angles + radius_mm]


@pytest.mark.parametrize("diameter_mm", [1.5, 3.0, 5.0])
def test_a_bent_artery_in_a_mask_has_one_line_with_its_diameter(diameter_mm):
    grid = empty_cube(26, 0.4)
    mask = grid.with_voxels(balls(grid, arc(0)[:, :3] + 0.13, diameter_mm / 2) > 0)
    (branch,) = find_centerlines(mask_surface(mask))
    points = branch.points_lps[4:-4] - 0.13
    assert np.hypot(np.hypot(points[:, 0], points[:, 1]) - 8, points[:, 2]).mean() < 0.1
    assert np.abs(2 * branch.radii_mm[4:-4] - diameter_mm).mean() < 0.1
    assert branch.length_mm == pytest.approx(8 * np.pi, abs=diameter_mm)  # each end to within a radius


def test_an_oval_artery_has_the_diameter_of_the_circle_with_its_area():
    round_ = lumen(artery(1.5, 0, 10))
    (branch,) = find_centerlines(Mesh(round_.points_lps * (1, 1.2, 0.9), round_.triangles))
    assert np.median(branch.radii_mm) == pytest.approx(1.5 * np.sqrt(1.2 * 0.9), abs=0.03)


def test_the_branches_of_a_fork_meet_in_one_point():
    fork = lumen(tube(1.6, (0, 0, -10), (0, 0, 0)), tube(1.2, (-9, 0, 7), (0, 0, 0)), tube(0.7, (9, 0, 7), (0, 0, 0)))
    branches = find_centerlines(fork)
    network = Network.of(branches)
    assert sorted(np.median(branch.radii_mm) for branch in branches) == pytest.approx([0.7, 1.2, 1.6], abs=0.05)
    assert np.linalg.norm(network.points_lps[network.degrees == 3], axis=1) == pytest.approx([0], abs=1.6)


def test_a_ring_stays_closed():
    network = Network.of(find_centerlines(lumen(arc(1.0, 6, 2 * np.pi), tube(1.5, (6, 0, 0), (11, 0, 6)))))
    assert len(network.edges) == len(network.points_lps)
    assert np.count_nonzero(network.degrees == 1) == 1


def test_a_ring_with_no_branch_has_a_line():
    (branch,) = find_centerlines(lumen(arc(1.0, 8, 2 * np.pi)))
    assert branch.length_mm == pytest.approx(16 * np.pi, abs=1)


def test_a_hairpin_is_followed_round_although_its_limbs_touch():
    limbs = tube(1.8, (-10, -5, 0), (-3, -1.7, 0), (3, -3.5, 0), (7, 0, 0), (3, 3.5, 0), (-3, 1.7, 0), (-10, 5, 0))
    (branch,) = find_centerlines(lumen(limbs))
    assert branch.points_lps[:, 0].max() > 5.5


def test_a_carotid_is_followed_round_its_siphon_although_the_limbs_are_fused_with_no_waist():
    limbs = tube(2.0, (-11, -7, 0), (-4, -0.7, 0), (3, -4, 0), (8, 0, 0), (3, 4, 0), (-4, 0.7, 0), (-11, 7, 0))
    network = Network.of(find_centerlines(lumen(limbs)))
    way = network.way(*np.flatnonzero(network.degrees == 1))
    assert network.points_lps[way, 0].max() > 6


def test_a_coarse_open_surface_is_followed_to_its_rims():
    closed = lumen(artery(2.0, 0))
    opened = submesh(closed.points_lps, closed.triangles[np.abs(closed.points_lps[closed.triangles[:, 0], 0]) < 10])[0]
    coarse = Mesh.from_polydata(vtkQuadricDecimation(target_reduction=0.9)(opened.to_polydata()))
    (branch,) = find_centerlines(coarse)
    assert branch.length_mm == pytest.approx(20, abs=2)
    assert np.median(branch.radii_mm) == pytest.approx(2, abs=0.06)


def test_a_ball_and_an_empty_surface_have_no_centerline():
    assert find_centerlines(lumen(ball(3), size_mm=10)) == ()
    assert find_centerlines(Mesh(np.empty((0, 3)), np.empty((0, 3), int))) == ()


@pytest.mark.parametrize("names", [[], ["basilar", ""]])
def test_the_file_holds_a_polyline_for_each_branch(tmp_path, names):
    write_centerlines(tmp_path / "lines.vtp", [Branch(np.eye(3), np.arange(3.0), name) for name in names])
    reader = vtkXMLPolyDataReader(file_name=str(tmp_path / "lines.vtp"))
    reader.Update()
    lines = reader.GetOutput()
    assert [lines.GetCellData().GetAbstractArray("Artery").GetValue(n) for n in range(lines.number_of_lines)] == names
    assert vtk_to_numpy(lines.GetPointData().GetArray("Radius")).tolist() == [0, 1, 2] * len(names)
