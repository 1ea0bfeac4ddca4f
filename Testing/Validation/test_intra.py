import numpy as np
import pytest
from vtkmodules.vtkFiltersSources import vtkSphereSource

from neuroct.mesh import Mesh
from Testing.Validation.case import SAC, VESSEL
from Testing.Validation.intra import convert
from Testing.Validation.simulation.aneurysms import aneurysms

RADIUS_MM, NECK_HEIGHT_MM = 4.0, -2.0


def write_obj(path, points, triangles):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ["v {} {} {}".format(*point) for point in points] + ["f {} {} {}".format(*row) for row in triangles + 1]
    path.write_text("\n".join(lines) + "\n")


@pytest.fixture
def intra(tmp_path):
    """A sphere that is open below, with a labelled cap. As in IntrA, the segment is in tenths of a millimetre."""
    sphere = Mesh.from_polydata(vtkSphereSource(radius=RADIUS_MM, theta_resolution=72, phi_resolution=37)())
    points, heights_mm = sphere.points_lps, sphere.points_lps[:, 2]
    labels = np.select([np.isclose(heights_mm, NECK_HEIGHT_MM), heights_mm > NECK_HEIGHT_MM], [2, 1], 0)
    triangles = sphere.triangles[(heights_mm > -3.6)[sphere.triangles].all(axis=1)]
    write_obj(tmp_path / "complete/ArteryObjAN0.obj", points, triangles)
    write_obj(tmp_path / "annotated/obj/AN0-1_full.obj", 10 * points, triangles)
    (tmp_path / "annotated/ad").mkdir()
    np.savetxt(tmp_path / "annotated/ad/AN0-1-_norm.ad", np.c_[10 * points, points / RADIUS_MM, labels])
    return tmp_path


def test_a_labelled_cap_gets_the_sizes_that_geometry_gives(intra):
    convert(intra, intra / "data", ["AN0-1"])
    (aneurysm,) = aneurysms(intra / "data")
    depth_mm, voxels = RADIUS_MM - NECK_HEIGHT_MM, aneurysm.truth.labels
    volume_mm3 = np.pi * depth_mm**2 * (RADIUS_MM - depth_mm / 3)
    neck_mm = 2 * np.sqrt(RADIUS_MM**2 - NECK_HEIGHT_MM**2)
    expected = {"neck_mm": neck_mm, "width_mm": 2 * RADIUS_MM, "depth_mm": depth_mm, "volume_mm3": volume_mm3}
    assert aneurysm.truth.values == pytest.approx(expected, rel=0.005)
    assert np.count_nonzero(voxels.voxels == SAC) * voxels.voxel_mm3 == pytest.approx(volume_mm3, rel=0.02)
    assert voxels.sample([(0, 0, -3), (0, 0, -3.9)], order=0).tolist() == [VESSEL, 0]
    np.testing.assert_allclose(aneurysm.click_lps, (0, 0, 1), atol=0.3)
