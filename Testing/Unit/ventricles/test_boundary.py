import numpy as np
import pytest
from scipy import ndimage, stats

from neuroct.ventricles import VentricleParameters
from neuroct.ventricles.partial_volume.boundary import image_force, local_fractions
from neuroct.ventricles.partial_volume.snake import across_edges, smooth_outline, trace_outline

RADIUS = np.hypot(*np.mgrid[-30:31, -30:31])[None]


def b_of_middle(first, second, third, direction=(0, 1)):
    fraction = np.zeros((1, 9, 9), np.float32)
    for step, value in zip((-1, 0, 1), (first, second, third), strict=True):
        fraction[0, 4 + step * direction[0], 4 + step * direction[1]] = value
    pixels, b = local_fractions(fraction, fraction >= 0.5, 0.5, reach=1)
    return b[pixels == 4 * 9 + 4].item()


@pytest.mark.parametrize("direction", [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_the_local_rule_is_the_papers_in_every_direction(direction):
    hu = np.array([8, 21, 38])
    assert b_of_middle(*(33 - hu) / 25, direction) == pytest.approx((hu[2] - hu[1]) / (hu[2] - hu[0]))


def test_a_calcification_does_not_pull_brain_into_the_ventricle():
    assert b_of_middle(1.0, 0.0, -20.0) < 0.3


def test_the_image_force_is_the_normalised_density_plus_b():
    fractions, density = np.linspace(0, 1, 11), stats.norm(0.4, 0.1).pdf
    assert image_force(fractions, 0.25, 0.4, np.array(0.1)) == pytest.approx(density(fractions) / density(0.4) + 0.25)


def test_outlines_are_closed_chains_one_for_each_island_and_hole():
    mask = ((RADIUS < 20) & (RADIUS > 8)) | (RADIUS < 3)
    following = trace_outline(mask).following
    assert sorted(following) == list(range(len(following)))
    chain = np.arange(len(following))
    for _ in following:
        chain = np.minimum(chain, chain[following])
    assert len(np.unique(chain)) == 3


def snaked(mask, fraction, **weights):
    def force(across):
        return image_force(across_edges(fraction.ravel()[across]), 0, 0.5, np.array(0.15))

    return smooth_outline(mask, 0.5, force, VentricleParameters(**weights))


def test_the_snake_smooths_a_ragged_disc_without_shrinking_it():
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 0.4, RADIUS.shape), 0.7)
    fraction = np.clip(0.5 + (20 - RADIUS) / 6, 0, 1) + noise * (np.abs(RADIUS - 20) < 3)
    ragged, disc = fraction > 0.5, RADIUS < 20
    smooth = snaked(ragged, fraction)
    ideal, before, after = (len(trace_outline(mask).inner) for mask in (disc, ragged, smooth))
    assert after - ideal < 0.75 * (before - ideal)
    assert np.count_nonzero(smooth ^ disc) < 0.85 * np.count_nonzero(ragged ^ disc)
    assert smooth.sum() == pytest.approx(disc.sum(), rel=0.03)


def test_the_image_force_draws_the_snake_to_the_edge():
    fraction, small = np.clip(0.5 + (20 - RADIUS) / 6, 0, 1), RADIUS < 19
    assert snaked(small, fraction, image_force=12).sum() > 1.05 * snaked(small, fraction, image_force=0).sum()
