import gc
import weakref
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pytest
import slicer
from scipy.spatial.transform import Rotation

from neuroct.caliper import Caliper
from neuroct.errors import InputError
from neuroct.numerics.surfaces import surface_around
from neuroct.scene import edits
from neuroct.scene.cache import NodeCache
from neuroct.scene.case import Case
from neuroct.scene.choice import choose_scan, chosen_scan
from neuroct.scene.frames import ras_to_lps
from neuroct.scene.markups import read_box_corners, read_caliper, read_plane, read_points, write_caliper
from neuroct.scene.models import read_mesh, write_mesh
from neuroct.scene.scans import read_scan_node
from neuroct.scene.segmentations import segment_id, snapshot_segments, write_segments
from neuroct.scene.surfaces import show_in_3d
from neuroct.scene.volumes import add_volume, share_volume, snapshot_volume
from neuroct.segments import VENTRICLES
from neuroct.volume import Volume
from Testing.Scene.scenes import put_under_matrix, put_under_warp, saved_and_loaded

BALL_LPS, BALL_RADIUS_MM = np.array([4.0, -6.0, 3.0]), 9.0
LABEL_OF_ID = {segment_id(segment.label): segment.label for segment in VENTRICLES}
TURN = np.eye(4)
TURN[:3] = np.column_stack([Rotation.from_euler("xyz", (25, -10, 40), degrees=True).as_matrix(), (5, -8, 2)])
SHEAR = np.eye(4)
SHEAR[1, 2] = 0.4


def bend(points):
    return 3 * np.sin(points[:, [1, 2, 0]] / 25 + 0.7)


@pytest.fixture
def ball():
    """100 inside and 0 outside, on oblique, anisotropic voxels."""
    axes = Rotation.from_euler("x", 12, degrees=True).as_matrix()[::-1]
    grid = Volume(np.empty((30, 56, 60)), np.array([1.5, 0.8, 0.8]), np.array([-22.0, -28.0, -16.0]), axes)
    points = grid.index_to_lps(np.moveaxis(np.indices(grid.shape), 0, -1))
    depth_mm = BALL_RADIUS_MM - np.linalg.norm(points - BALL_LPS, axis=-1)
    return grid.with_voxels(np.clip(50 + 40 * depth_mm, 0, 100).astype(np.float32))


@pytest.fixture
def labels(ball):
    inside = (ball.voxels > 50).astype(np.uint8)
    inside[:, :, 33:] *= 3
    return ball.with_voxels(inside)


def size_and_centre(volume):
    weights = volume.voxels / 100
    centre = np.tensordot(np.indices(volume.shape), weights, 3) / weights.sum()
    return weights.sum() * volume.voxel_mm3, volume.index_to_lps(centre)


def test_a_volume_is_placed_where_slicer_looks_for_it_and_is_not_copied_to_be_read(scene, ball):
    node = add_volume(scene, "ball", ball)
    assert np.multiply(node.GetOrigin(), (-1, -1, 1)) == pytest.approx(ball.origin_lps)
    read = snapshot_volume(node).volume
    assert np.shares_memory(read.voxels, slicer.util.arrayFromVolume(node))
    np.testing.assert_allclose(read.steps_lps, ball.steps_lps, atol=1e-9)


@pytest.mark.parametrize(
    ("put_under", "how"), [(put_under_matrix, TURN), (put_under_matrix, SHEAR), (put_under_warp, bend)]
)
def test_a_transformed_volume_reads_as_it_does_when_hardened(scene, ball, put_under, how):
    node = add_volume(scene, "ball", ball)
    put_under(node, how)
    size_mm3, centre = size_and_centre(snapshot_volume(node).volume)
    assert np.linalg.norm(centre - BALL_LPS) > 1
    node.HardenTransform()
    hardened_mm3, hardened_centre = size_and_centre(snapshot_volume(node).volume)
    assert size_mm3 == pytest.approx(hardened_mm3, rel=0.005)
    assert centre == pytest.approx(hardened_centre, abs=0.05)


def test_a_warped_scan_has_the_voxels_that_hardening_gives(scene, ball):
    node = add_volume(scene, "ball", ball)
    put_under_warp(node, bend, step_mm=7.5)
    warped = read_scan_node(node).file.volume
    node.HardenTransform()
    # The ball's edge rises by 40 in a millimetre, so the two agree on where it lies within 0.025 mm.
    np.testing.assert_allclose(warped.voxels, read_scan_node(node).file.volume.voxels, atol=1)


def test_a_snapshot_outlives_its_node_and_ignores_later_moves(scene, ball):
    node = add_volume(scene, "ball", ball)
    transform = put_under_matrix(node, np.eye(4))
    snapshot = snapshot_volume(node)
    transform.SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(TURN))
    slicer.util.updateVolumeFromArray(node, np.zeros((2, 2, 2), np.float32))
    scene.Clear()
    assert size_and_centre(snapshot.volume)[1] == pytest.approx(BALL_LPS, abs=0.02)


def test_a_scan_is_read_again_only_when_it_has_changed_or_moved(scene, ball):
    node, cache = add_volume(scene, "ball", ball), NodeCache(read_scan_node)
    first = cache.read(node)
    assert cache.read(node) is first
    put_under_matrix(node, TURN)
    moved = cache.read(node)
    assert moved is not first
    node.GetParentTransformNode().SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(SHEAR))
    assert cache.read(node) is not moved
    slicer.util.arrayFromVolume(node)[0] = -3024
    slicer.util.arrayFromVolumeModified(node)
    assert cache.read(node).file.volume.voxels.min() == -1024


def test_an_empty_volume_and_voxels_that_are_not_numbers_are_refused(scene, ball):
    with pytest.raises(InputError, match="'blank' is empty"):
        snapshot_volume(scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", "blank"))
    ball.voxels[3, 3, 3] = np.nan
    with pytest.raises(InputError, match="not a number"):
        _ = read_scan_node(add_volume(scene, "ball", ball)).file


def test_points_are_read_in_the_world_and_unplaced_ones_are_skipped(scene):
    node = scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode")
    for point in ((1, 2, 3), (4, 5, 6), (7, 8, 9)):
        node.AddControlPoint(point)
    node.UnsetNthControlPointPosition(1)
    put_under_warp(node, lambda points: np.full(points.shape, 10.0))
    np.testing.assert_allclose(read_points(node), [(-11, -12, 13), (-17, -18, 19)], atol=1e-6)


def test_a_caliper_keeps_its_place_in_a_transformed_line(scene):
    node = scene.AddNewNodeByClass("vtkMRMLMarkupsLineNode")
    put_under_matrix(node, TURN)
    assert read_caliper(node) is None
    write_caliper(node, Caliper(np.zeros(3), np.array([3.0, 4.0, 0.0])))
    assert read_caliper(node).end_lps == pytest.approx((3, 4, 0), abs=1e-6)
    assert node.GetLineLengthWorld() == pytest.approx(5)


def test_boxes_and_planes_are_read_in_the_world(scene):
    box, plane = (scene.AddNewNodeByClass(f"vtkMRMLMarkups{kind}Node") for kind in ("ROI", "Plane"))
    box.SetCenter(10, 0, 0)
    box.SetSize(2, 4, 6)
    plane.SetOrigin(10, 0, 0)
    plane.SetNormal(1, 0, 0)
    for node in (box, plane):
        put_under_matrix(node, [(0, -1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)])
    corners = read_box_corners(box)
    np.testing.assert_allclose([corners.min(axis=0), corners.max(axis=0)], [(-2, -11, -3), (2, -9, 3)], atol=1e-6)
    np.testing.assert_allclose(read_plane(plane), [(0, -10, 0), (0, -1, 0)], atol=1e-6)


def test_a_model_is_read_in_the_world(scene, ball):
    node, mesh = scene.AddNewNodeByClass("vtkMRMLModelNode"), surface_around(ball, 50)
    write_mesh(node, mesh)
    put_under_warp(node, lambda points: np.full(points.shape, 10.0))
    read = read_mesh(node)
    assert len(read.triangles) == len(mesh.triangles)
    assert read.points_lps.mean(axis=0) == pytest.approx(mesh.points_lps.mean(axis=0) + np.array([-10, -10, 10]))


def test_a_mirrored_model_still_faces_outwards(scene, ball):
    node = scene.AddNewNodeByClass("vtkMRMLModelNode")
    write_mesh(node, surface_around(ball, 50))
    put_under_matrix(node, np.diag([-1, 1, 1, 1]))
    mesh = read_mesh(node)
    signed_mm3 = np.linalg.det(mesh.points_lps[mesh.triangles]).sum() / 6
    assert signed_mm3 == pytest.approx(4 / 3 * np.pi * BALL_RADIUS_MM**3, rel=0.03)


def test_segments_come_back_from_their_cropped_extent_with_names_and_terms(scene, ball, labels):
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    write_segments(node, labels.crop((slice(2, 28), slice(5, 50), slice(7, 55))), VENTRICLES, ball)
    read = snapshot_segments(node, LABEL_OF_ID).volume
    points = ball.index_to_lps(np.argwhere(ball.voxels >= 0))
    np.testing.assert_array_equal(read.sample(points, order=0), labels.voxels.ravel())
    third = node.GetSegmentation().GetSegment(segment_id(3))
    assert third.GetName() == "Third ventricle"
    assert "SCT^49841001" in third.GetTerminology()
    assert min(third.GetRepresentation("Binary labelmap").GetExtent()) > 0
    show_in_3d(node)
    assert third.GetRepresentation("Closed surface").GetNumberOfPolys() > 100


def test_a_copied_layer_equals_the_merged_segments_also_after_one_is_removed(scene, ball, labels):
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    write_segments(node, labels, VENTRICLES, ball)
    node.GetSegmentation().RemoveSegment(segment_id(3))
    copied = snapshot_segments(node, LABEL_OF_ID).volume
    node.GetSegmentation().AddEmptySegment("own")
    merged = snapshot_segments(node, LABEL_OF_ID).volume
    assert set(np.unique(copied.voxels)) == set(np.unique(labels.voxels)) - {3}
    np.testing.assert_array_equal(copied.voxels, merged.voxels)
    np.testing.assert_allclose(copied.corners_lps, merged.corners_lps)


def test_the_surface_of_tiny_voxels_lies_where_they_do(scene, labels):
    fine = labels.with_voxels(labels.voxels > 0)
    fine = replace(fine, spacing_mm=fine.spacing_mm / 4)
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    write_segments(node, fine, VENTRICLES[:1], fine)
    show_in_3d(node)
    bounds = np.reshape(node.GetClosedSurfaceInternalRepresentation(segment_id(1)).GetBounds(), (3, 2))
    assert ras_to_lps(bounds.mean(axis=1)) == pytest.approx(fine.index_to_lps(labels.lps_to_index(BALL_LPS)), abs=0.3)
    assert np.ptp(bounds, axis=1) == pytest.approx([BALL_RADIUS_MM / 2] * 3, abs=0.6)


def test_writing_again_replaces_our_segments_and_keeps_the_users(scene, ball, labels):
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    write_segments(node, labels, VENTRICLES, ball)
    show_in_3d(node)
    own = node.GetSegmentation().AddEmptySegment("own")
    node.GetSegmentation().GetSegment(segment_id(1)).SetName("renamed")
    write_segments(node, labels.with_voxels(labels.voxels * (labels.voxels == 1)), VENTRICLES[:2], ball)
    assert set(node.GetSegmentation().GetSegmentIDs()) == {own, segment_id(1), segment_id(2)}
    assert node.GetSegmentation().GetSegment(segment_id(1)).GetName() == "renamed"
    assert snapshot_segments(node, LABEL_OF_ID).volume.voxels.sum() == (labels.voxels == 1).sum()
    show_in_3d(node)
    assert node.GetClosedSurfaceInternalRepresentation(own).GetNumberOfPolys() == 0
    with pytest.raises(InputError, match="nothing drawn"):
        snapshot_segments(node, {own: 1})


def test_one_voxel_is_an_edit_but_saving_and_loading_is_not(scene, ball, labels, tmp_path):
    case = choose_scan("Module", add_volume(scene, "ball", ball))
    write_segments(case.ensure("segmentation", "vtkMRMLSegmentationNode", "Parts"), labels, VENTRICLES, ball)
    edits.mark_as_measured(case, len(VENTRICLES))
    loaded = saved_and_loaded(scene, tmp_path)
    case = Case.of("Module", chosen_scan("Module", loaded))
    assert not edits.has_edits(case)
    voxels = slicer.util.arrayFromSegmentInternalBinaryLabelmap(case.find("segmentation"), segment_id(1))
    voxels[tuple(np.argwhere(voxels == 1)[0])] = 0
    case.find("segmentation").GetBinaryLabelmapInternalRepresentation(segment_id(1)).Modified()
    assert edits.has_unmeasured_edits(case)


class Mode(StrEnum):
    FAST = "fast"
    SLOW = "slow"


@dataclass(frozen=True)
class Settings:
    mode: Mode = Mode.FAST
    size_mm: float | None = None


def test_a_case_comes_back_from_a_saved_scene_with_its_nodes_in_one_folder(scene, ball, tmp_path):
    case = choose_scan("Module", add_volume(scene, "ball", ball))
    case.set_parameters(Settings(Mode.SLOW, 2.5))
    case.set("note", ['"a"; b: <c> & 50%', np.float32(1.5)])
    case.ensure("line", "vtkMRMLMarkupsLineNode", "Line")
    loaded = saved_and_loaded(scene, tmp_path)
    case = Case.of("Module", chosen_scan("Module", loaded))
    assert case.parameters(Settings()) == Settings(Mode.SLOW, 2.5)
    assert case.parameters(Settings()).mode is Mode.SLOW
    assert case.get("note") == ['"a"; b: <c> & 50%', 1.5]
    nodes = [case.ensure("line", "vtkMRMLMarkupsLineNode", "Line"), case.ensure("table", "vtkMRMLTableNode", "Table")]
    assert loaded.GetNumberOfNodesByClass("vtkMRMLMarkupsLineNode") == 1
    hierarchy = loaded.GetSubjectHierarchyNode()
    (folder,) = {hierarchy.GetItemParent(hierarchy.GetItemByDataNode(node)) for node in nodes}
    assert hierarchy.GetItemName(folder) == "ball: Module"


def test_only_the_chosen_scans_results_are_shown(scene, ball):
    first, second = add_volume(scene, "first", ball), add_volume(scene, "second", ball)
    shown, hidden = (choose_scan("Module", first).ensure(role, "vtkMRMLMarkupsLineNode", role) for role in "ab")
    hidden.SetDisplayVisibility(False)
    choose_scan("Module", second)
    assert not shown.GetDisplayVisibility()
    choose_scan("Module", first)
    assert shown.GetDisplayVisibility()
    assert not hidden.GetDisplayVisibility()


def test_a_scene_from_a_newer_release_is_refused(scene, ball):
    case = Case.of("Module", add_volume(scene, "ball", ball))
    case.set("format_version", 99)
    with pytest.raises(InputError, match="newer NeuroCT"):
        Case.of("Module", case.scan_node)


def test_a_node_keeps_shared_voxels_alive(scene):
    node, voxels = scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode"), np.arange(24, dtype=np.float32)
    share_volume(node, Volume(voxels.reshape(2, 3, 4), np.array([3.0, 2.0, 1.0]), np.zeros(3)))
    kept = weakref.ref(voxels)
    del voxels
    gc.collect()
    assert kept() is not None
    assert snapshot_volume(node).volume.sample((3, 4, 3)) == 23
