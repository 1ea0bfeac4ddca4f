import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation

from neuroct.aneurysm.sac import find_aneurysm
from neuroct.errors import InputError
from neuroct.mesh import Mesh
from neuroct.numerics.surfaces import surface_around, voxels_inside
from neuroct.phantoms.solids import balls, empty_cube
from neuroct.volume import Volume
from Testing.Unit.sac.shapes import ORIGIN, artery, ball, lumen, main_values, sidewall, spindle, tube

SAC_ON_ARTERY = ball(3), artery(1.6, 3.7)  # the solids of sidewall()


@pytest.fixture(scope="module")
def plain():
    return find_aneurysm(sidewall()[0], ORIGIN)


@pytest.mark.parametrize(
    ("sac_mm", "artery_mm", "lift", "size_mm", "voxel_mm"),
    [(3, 1.6, 0.7, 20, 0.2), (1, 1.5, 0.5, 14, 0.15), (3, 2, 0.2, 22, 0.25), (12.5, 2.5, 0.8, 56, 0.45)],
    ids=["usual", "2 mm", "wide neck", "25 mm"],
)
def test_a_ball_on_an_artery_has_its_true_size(sac_mm, artery_mm, lift, size_mm, voxel_mm):
    mesh, truth = sidewall(sac_mm, artery_mm, lift, size_mm, voxel_mm)
    aneurysm = find_aneurysm(mesh, ORIGIN)
    values = aneurysm.values
    # Marching cubes fills the sharp crease by about a voxel at each end of the neck.
    assert truth["neck_mm"] - 0.1 < values["neck_mm"] < truth["neck_mm"] + 3 * voxel_mm
    assert values["width_mm"] == pytest.approx(truth["width_mm"], abs=voxel_mm)
    assert values["depth_mm"] == pytest.approx(truth["depth_mm"], abs=voxel_mm)
    assert values["parent_diameter_mm"] == pytest.approx(2 * artery_mm, rel=0.04)
    assert aneurysm.warnings == ()


def test_every_value_is_given_and_each_length_is_drawn_on_the_wall(plain):
    assert all(value > 0 for value in plain.values.values())
    ends_lps = list(vars(plain.calipers["width_mm"]).values())
    assert np.linalg.norm(ends_lps, axis=1) == pytest.approx(3, abs=0.1)
    for end_lps in vars(plain.calipers["parent_diameter_mm"]).values():
        assert np.hypot(end_lps[1], end_lps[2] + 3.7) == pytest.approx(1.6, abs=0.15)


def test_the_sac_is_closed(plain):
    sides = {(a, b) for x, y, z in plain.sac.triangles.tolist() for a, b in ((x, y), (y, z), (z, x))}
    assert sides == {(b, a) for a, b in sides}


def test_a_sac_on_a_fork_is_cut_above_both_branches():
    fork = tube(1.5, (0, 0, -14), (0, 0, -3.5)), tube(1.1, (-14, 0, 1), (0, 0, -3.7), (14, 0, 1))
    aneurysm = find_aneurysm(lumen(ball(3), *fork), ORIGIN)
    assert np.abs(aneurysm.sac.points_lps[:, 0]).max() < 3.1
    assert aneurysm.values["volume_mm3"] == pytest.approx(4 / 3 * np.pi * 3**3, rel=0.12)
    assert aneurysm.values["parent_diameter_mm"] == pytest.approx(3, abs=0.1)
    reach_mm = np.linalg.norm(aneurysm.sac.points_lps - aneurysm.neck.centre_lps, axis=1).max()
    assert aneurysm.values["size_ratio"] == pytest.approx(reach_mm / np.mean([3, 2.2, 2.2]), rel=0.05)


@pytest.mark.parametrize("click", [(1.5, -1, 1), (0, 0, -1.6), (0, 0, 3), (0, 4.9, 0)], ids=str)
def test_any_click_in_on_or_near_the_sac_gives_the_same(plain, click):
    assert main_values(find_aneurysm(sidewall()[0], click)) == pytest.approx(main_values(plain), abs=0.2, rel=0.02)


@pytest.mark.parametrize("click", [ORIGIN, (0, 0, 6)], ids=["base", "tip"])
def test_a_tall_sac_is_found_whole_from_either_end(click):
    aneurysm = find_aneurysm(lumen(tube(1.5, (0, 0, -2), (0, 0, 7)), artery(1.6, 3.7)), click)
    assert aneurysm.values["depth_mm"] == pytest.approx(10.8, abs=0.5)
    assert "like a tube" in aneurysm.warnings[0]


def test_a_daughter_lobe_belongs_to_the_sac(plain):
    aneurysm = find_aneurysm(lumen(*SAC_ON_ARTERY, ball(2, (2, 0, 3.5))), (2, 0, 3.5))
    assert aneurysm.values["neck_mm"] == pytest.approx(plain.values["neck_mm"], abs=0.2)
    assert aneurysm.values["depth_mm"] == pytest.approx(plain.values["depth_mm"] + 2.5, abs=0.3)


def test_a_click_in_a_stalked_daughter_lobe_gives_the_same_sac_as_one_in_the_dome():
    mesh = lumen(*SAC_ON_ARTERY, tube(0.8, ORIGIN, (2.5, 0, 3.5)), ball(1.3, (2.5, 0, 3.5)))
    from_dome, from_lobe = (find_aneurysm(mesh, click) for click in (ORIGIN, (2.5, 0, 3.5)))
    assert from_dome.sac.points_lps[:, 2].max() == pytest.approx(4.8, abs=0.1)
    assert main_values(from_lobe) == pytest.approx(main_values(from_dome), abs=0.1, rel=0.01)


def test_a_blister_under_2_mm_high_is_a_sac():
    aneurysm = find_aneurysm(lumen(ball(1.4), artery(2, 2.2), size_mm=22, voxel_mm=0.3), (0, 0, 0.5))
    assert aneurysm.values["width_mm"] == pytest.approx(2.8, abs=0.7)


@pytest.mark.parametrize(
    ("neighbour", "warned"),
    [
        (np.vstack([tube(0.8, (-14, 4.2, 1), (14, 4.2, 1)), tube(0.8, (-12, 4.2, 1), (-12, 0, -3.7))]), False),
        (ball(2.5, (6.5, 0, -0.4)), False),
        (tube(0.8, (0, -14, 3.6), (0, 14, 3.6)), True),
        (tube(2, (0, -14, 4.8), (0, 14, 4.8)), True),
        (tube(1.2, ORIGIN, (3, 0, 14)), True),
    ],
    ids=["branch passes", "second sac", "branch touches", "thicker vessel touches", "branch leaves"],
)
def test_a_neighbour_of_the_dome_is_left_out(plain, neighbour, warned):
    aneurysm = find_aneurysm(lumen(*SAC_ON_ARTERY, neighbour), ORIGIN)
    overlaps_mm = 3 + neighbour[:, 3] - np.linalg.norm(neighbour[:, :3], axis=1)
    top_lost_mm = overlaps_mm.max() if warned and overlaps_mm.max() < 1 else 0  # where a vessel rests on the dome
    assert main_values(aneurysm) == pytest.approx(main_values(plain) - (0, 0, top_lost_mm / 2, 0), rel=0.05)
    assert aneurysm.values["parent_diameter_mm"] == pytest.approx(3.2, abs=0.1)
    assert any("leaves or touches" in warning for warning in aneurysm.warnings) == warned


HAIRPIN = [(2.2 * np.cos(angle), 0, 2.2 * (np.sin(angle) - 1)) for angle in np.linspace(0, np.pi, 12)]
FORK = [tube(1.6, (0, 0, -14), ORIGIN), tube(1.2, (-14, 0, 6), ORIGIN, (14, 0, 6))]


@pytest.mark.parametrize(
    ("solids", "click", "diameter_mm"),
    [
        ([artery(1.6, 0)], ORIGIN, 3.2),
        (FORK, ORIGIN, 3.2),
        (FORK, (4.7, 0, 2), 2.4),
        ([tube(1.5, (2.2, 0, -14), *HAIRPIN, (-2.2, 0, -14))], ORIGIN, 3),
        (SAC_ON_ARTERY, (7, 0, -3.7), 3.2),
    ],
    ids=["straight", "fork", "branch", "hairpin", "beside a sac"],
)
def test_a_normal_artery_has_a_diameter_and_no_sac(solids, click, diameter_mm):
    aneurysm = find_aneurysm(lumen(*solids), click)
    assert aneurysm.sac is None
    assert [warning.code for warning in aneurysm.warnings] == ["no_sac"]
    assert aneurysm.values["parent_diameter_mm"] == pytest.approx(diameter_mm, abs=0.25)
    assert set(aneurysm.reasons) == {key for key, value in aneurysm.values.items() if value is None} >= {"volume_mm3"}


def test_a_kinked_artery_gives_no_sac_without_a_warning():
    assert find_aneurysm(lumen(tube(1.5, (-9, 0, -14), ORIGIN, (9, 0, -14))), ORIGIN).warnings


def test_a_sac_that_blur_could_halve_draws_a_warning():
    mesh = sidewall(1, 1.5, 0.5, 14, 0.15)[0]
    assert "small for the sharpness" in find_aneurysm(mesh, ORIGIN, wall_sd_mm=0.1).warnings[0]


@pytest.mark.parametrize(("length_mm", "bend_per_mm"), [(14, 0), (14, 0.08), (28, 0)], ids=["short", "bent", "long"])
def test_a_fusiform_dilation_has_a_diameter_and_a_length_but_no_neck(length_mm, bend_per_mm):
    aneurysm = find_aneurysm(lumen(spindle(3, 1.5, length_mm, bend_per_mm), size_mm=38, voxel_mm=0.45), ORIGIN)
    over_a_tenth_wider_mm = length_mm * np.arccos(np.sqrt(0.1)) * 2 / np.pi
    assert aneurysm.values["fusiform_diameter_mm"] == pytest.approx(6, abs=0.1)
    assert aneurysm.values["fusiform_length_mm"] == pytest.approx(over_a_tenth_wider_mm, rel=0.12)
    assert aneurysm.neck is None
    assert aneurysm.values["neck_mm"] is None
    assert "fusiform" in aneurysm.reasons["neck_mm"]
    assert "fusiform" in aneurysm.warnings[0]


def test_a_dome_cut_by_an_open_end_is_measured_with_a_warning(plain):
    mesh = sidewall()[0]
    below = (mesh.points_lps[mesh.triangles, 2] < 1.5).all(axis=1)
    aneurysm = find_aneurysm(Mesh(mesh.points_lps, mesh.triangles[below]), ORIGIN)
    assert aneurysm.values["neck_mm"] == pytest.approx(plain.values["neck_mm"], abs=0.1)
    assert "cut off" in aneurysm.warnings[0]


def test_a_sac_at_the_end_of_a_lone_artery_is_measured_with_a_warning():
    aneurysm = find_aneurysm(lumen(ball(3), tube(1.2, (0, 0, -14), ORIGIN)), ORIGIN)
    assert aneurysm.values["neck_mm"] == pytest.approx(2.4, abs=0.2)
    assert aneurysm.values["size_ratio"] is None
    assert "could not be traced" in aneurysm.warnings[0]


def test_a_turned_and_shifted_mesh_measures_the_same():
    mesh, turn, shift = sidewall()[0], Rotation.from_euler("xyz", (40, -70, 15), degrees=True), (120.3, -80, 900)
    # Without some roughness the shape is symmetric, and rounding picks among equal routes.
    points = mesh.points_lps + np.random.default_rng(0).normal(0, 0.01, mesh.points_lps.shape)
    moved = find_aneurysm(Mesh(turn.apply(points) + shift, mesh.triangles), shift)
    unmoved = find_aneurysm(Mesh(points, mesh.triangles), ORIGIN)
    assert main_values(moved) == pytest.approx(main_values(unmoved), rel=0.003)


def test_a_mesh_in_the_wrong_unit_keeps_its_shape(plain):
    mesh = sidewall()[0]
    enlarged = find_aneurysm(Mesh(5 * mesh.points_lps, mesh.triangles), ORIGIN)
    assert main_values(enlarged) / (5, 5, 5, 125) == pytest.approx(main_values(plain), rel=0.03)


def inside_out(mesh):
    return Mesh(mesh.points_lps, mesh.triangles[:, ::-1])


def wound_at_random(mesh):
    flip = np.random.default_rng(0).random((len(mesh.triangles), 1)) < 0.5
    return Mesh(mesh.points_lps, np.where(flip, mesh.triangles[:, ::-1], mesh.triangles))


def loose_triangles(mesh):
    return Mesh(mesh.points_lps[mesh.triangles.ravel()], np.arange(mesh.triangles.size).reshape(-1, 3))


def open_ended(mesh):
    return Mesh(mesh.points_lps, mesh.triangles[(np.abs(mesh.points_lps[mesh.triangles, 0]) < 7).all(axis=1)])


def with_pinholes(mesh):
    return Mesh(mesh.points_lps, np.delete(mesh.triangles, np.s_[::401], axis=0))


def with_a_bubble(mesh):
    bubble = inside_out(lumen(ball(0.5, (1, 0, 0)), size_mm=4))
    triangles = np.vstack([mesh.triangles, bubble.triangles + len(mesh.points_lps)])
    return Mesh(np.vstack([mesh.points_lps, bubble.points_lps]), triangles)


@pytest.mark.parametrize(
    "spoil", [inside_out, wound_at_random, loose_triangles, open_ended, with_pinholes, with_a_bubble]
)
def test_a_mesh_from_elsewhere_gives_the_same(plain, spoil):
    aneurysm = find_aneurysm(spoil(sidewall()[0]), ORIGIN)
    assert main_values(aneurysm) == pytest.approx(main_values(plain), abs=0.2, rel=0.02)
    assert aneurysm.warnings == ()


def test_a_mesh_of_few_large_triangles_is_measured(plain):
    decimator = vtkQuadricDecimation(target_reduction=0.96)
    coarse = Mesh.from_polydata(decimator(sidewall()[0].to_polydata()))
    assert len(coarse.triangles) < 500
    assert main_values(find_aneurysm(coarse, ORIGIN)) == pytest.approx(main_values(plain), rel=0.06)


def test_intervals_hold_their_value_and_widen_with_the_wall(plain):
    blurred = find_aneurysm(sidewall()[0], ORIGIN, wall_sd_mm=0.2)
    assert list(plain.intervals) == ["neck_mm", "width_mm", "depth_mm", "volume_mm3"]
    for key, (low, high) in plain.intervals.items():
        assert blurred.intervals[key][0] < low < plain.values[key] < high < blurred.intervals[key][1]


@pytest.mark.parametrize(
    ("click", "message"),
    [((0, 5.5, 0), r"2\.5 mm outside"), ((500, 0, 0), "outside the vessels"), ((0, np.nan, 0), "three numbers")],
)
def test_a_click_away_from_the_vessels_is_refused(click, message):
    with pytest.raises(InputError, match=message):
        find_aneurysm(sidewall()[0], click)


def test_a_click_on_a_speck_is_refused():
    with pytest.raises(InputError, match="speck"):
        find_aneurysm(lumen(ball(0.3), artery(1.6, 8)), ORIGIN)


def test_an_empty_surface_is_refused():
    with pytest.raises(InputError, match="empty"):
        find_aneurysm(Mesh(np.empty((0, 3)), np.empty((0, 3), int)), ORIGIN)


def test_a_surface_in_metres_is_refused():
    mesh = sidewall()[0]
    with pytest.raises(InputError, match="in millimetres"):
        find_aneurysm(Mesh(mesh.points_lps / 1000, mesh.triangles), ORIGIN)


def test_a_small_sac_is_not_confused_with_the_blind_stump_of_its_artery():
    aneurysm = find_aneurysm(lumen(tube(0.9, ORIGIN, (0, 0, -2)), tube(1.3, (-14, 0, -2.7), (4, 0, -2.7))), ORIGIN)
    assert aneurysm.values["max_size_mm"] < 3.5


def test_a_sac_with_several_lobes_draws_a_warning():
    lobes = [ball(1.7, centre) for centre in ((3.9, 0, 1.2), (-3.9, 0, 1.2), (0, 3.5, 2), (0, -3.5, 2))]
    aneurysm = find_aneurysm(lumen(*SAC_ON_ARTERY, *lobes), ORIGIN)
    assert aneurysm.values["width_mm"] == pytest.approx(2 * (3.9 + 1.7), abs=0.2)
    assert any("very irregular" in warning for warning in aneurysm.warnings)


def test_a_click_under_a_dent_in_the_dome_is_inside():
    grid, solids = empty_cube(40, 0.6), np.vstack([ball(13), artery(3, 14, 22)])
    dented = np.minimum(balls(grid, solids[:, :3], solids[:, 3]), -balls(grid, (0, 0, 14), 9))
    aneurysm = find_aneurysm(surface_around(grid.with_voxels(dented), 0), (0, 0, 2.5))
    assert aneurysm.values["width_mm"] == pytest.approx(26, abs=0.5)


def test_the_cap_of_a_sac_in_a_bend_does_not_cut_into_it():
    bend = [(4 * np.cos(angle), 0, -4 * np.sin(angle)) for angle in np.linspace(0, np.pi, 16)]
    siphon = tube(1.8, (14, 0, 10), (4, 0, 1), *bend, (-4, 0, 1), (-14, 0, 10))
    aneurysm = find_aneurysm(lumen(ball(2.8), siphon), ORIGIN)
    below_middle = Volume(np.zeros((1, 1, 1)), np.ones(3), np.array([0, 0, -1.5]))
    assert aneurysm.neck.centre_lps[2] > -1.5
    assert voxels_inside(aneurysm.sac, below_middle).all()


def test_a_part_on_a_narrow_stalk_is_pointed_out():
    knob = tube(0.55, (0, 0, 2), (0, 0, 4.2)), ball(1.4, (0, 0, 5))
    aneurysm = find_aneurysm(lumen(*SAC_ON_ARTERY, *knob, voxel_mm=0.25), ORIGIN)
    assert aneurysm.sac.points_lps[:, 2].max() == pytest.approx(6.4, abs=0.2)
    assert "narrow stalk" in aneurysm.warnings[0]


def test_the_artery_takes_no_short_cut_through_a_sac_that_fills_its_bend():
    turn = np.linspace(-np.pi / 2, np.pi / 2, 12)
    bend = tube(2, (-5, 0, 12), *np.c_[5 * np.sin(turn), 0 * turn, -1.5 - 5 * np.cos(turn)], (5, 0, 12))
    aneurysm = find_aneurysm(lumen(bend, ball(4, (0, 1, 0))), ORIGIN)
    (centerline,) = aneurysm.search.cut.arteries.centerlines
    assert centerline.spheres.centres_lps[:, 2].min() == pytest.approx(-6.5, abs=0.5)
