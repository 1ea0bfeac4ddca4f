import numpy as np
import pytest

from neuroct.aneurysm.lumen.backbone import Backbone
from neuroct.aneurysm.lumen.deconvolution import ALL_STEPS, deconvolve
from neuroct.aneurysm.lumen.level_set import LEAST_PROBABILITY, evolve
from neuroct.aneurysm.lumen.point_spread import point_spread_mm
from neuroct.numerics.filters import blur
from neuroct.numerics.surfaces import surface_around
from neuroct.phantoms.solids import balls, empty_cube, share_inside

GRID = empty_cube(16.0, 0.4)
RADIUS_MM = np.linalg.norm(GRID.index_to_lps(np.moveaxis(np.indices(GRID.shape), 0, -1)), axis=-1).astype(np.float32)
ONES = np.ones(GRID.shape, np.float32)


def sphere(radius_mm):
    return GRID.with_voxels(RADIUS_MM - radius_mm)


def radii_mm(phi):
    return np.linalg.norm(surface_around(phi.with_voxels(-phi.voxels), 0).points_lps, axis=1)


def test_a_sphere_shrinks_under_curvature_at_the_known_rate():
    phi, time = evolve(sphere(5.0), ONES / 2, 0.0, ONES, 12)
    assert time > 0.4
    assert radii_mm(sphere(5.0)).mean() - radii_mm(phi).mean() == pytest.approx(
        5.0 - np.sqrt(5.0**2 - 4 * time), rel=0.05
    )


def test_the_front_moves_at_the_speed_of_the_log_odds():
    phi, time = evolve(sphere(4.0), ONES, 1.0, 0 * ONES, 1)
    assert radii_mm(phi).mean() - radii_mm(sphere(4.0)).mean() == pytest.approx(
        time * np.log(1 / LEAST_PROBABILITY - 1), rel=0.06
    )


@pytest.mark.parametrize("start_mm", [3.7, 4.9])
def test_the_front_comes_to_rest_between_voxels_where_the_regions_meet(start_mm):
    inside = 1 / (1 + np.exp(4 * (RADIUS_MM - 4.33)))
    np.testing.assert_allclose(radii_mm(evolve(sphere(start_mm), inside, 1.0, 0 * ONES, 40)[0]), 4.33, atol=0.05)


def test_an_edge_draws_the_front_without_the_region_term():
    g = 1 - 0.98 * np.exp(-((RADIUS_MM - 4.0) ** 2))
    assert radii_mm(evolve(sphere(4.6), ONES / 2, 0.0, g, 60)[0]).mean() == pytest.approx(4.0, abs=0.1)


def blurred_ball(radius_mm, sigma_mm):
    return GRID.with_voxels(blur(share_inside(balls(GRID, np.zeros(3), radius_mm), GRID), GRID.spacing_mm, sigma_mm))


def test_the_blur_is_read_from_the_wall_along_each_axis():
    sigma_mm = np.array([0.7, 0.35, 0.45])
    ball, with_voxel_mm = blurred_ball(4.0, sigma_mm), np.sqrt(sigma_mm**2 + GRID.spacing_mm**2 / 12)
    np.testing.assert_allclose(point_spread_mm(ball, np.zeros((1, 3)), np.array([4.0])), with_voxel_mm, atol=0.04)


def test_deconvolution_restores_the_size_that_the_half_maximum_loses():
    ball = blurred_ball(1.6, 0.6)
    backbone = Backbone(np.zeros((1, 3)), np.ones(1), np.zeros((1, 3)), np.zeros(1, bool))
    log_odds, unsharpened = (deconvolve(ball, backbone, steps).lumen for steps in (ALL_STEPS, 0))
    assert radii_mm(GRID.with_voxels(-unsharpened)).mean() < 1.4
    assert radii_mm(GRID.with_voxels(0.5 - ball.voxels)).mean() < 1.4
    assert radii_mm(GRID.with_voxels(-log_odds)).mean() == pytest.approx(1.6, abs=0.08)


@pytest.mark.parametrize(
    ("bone_log_odds", "is_marked", "has_core"), [(-8, False, True), (0, False, False), (0, True, True)]
)
def test_a_path_along_bone_gets_a_core_only_where_the_user_marked_it(bone_log_odds, is_marked, has_core):
    core_lps = np.linspace([-3, 0, 0], [3, 0, 0], 30)
    backbone = Backbone(core_lps, np.full(30, 0.4), core_lps, np.full(30, is_marked))
    phi = backbone.with_core(GRID.with_voxels(ONES), bone_log_odds * ONES)
    assert list(phi.sample(core_lps) < 0) == [has_core] * 30
