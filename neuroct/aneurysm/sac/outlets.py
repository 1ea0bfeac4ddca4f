"""Where the arteries leave the neighbourhood of the click."""

import numpy as np

from neuroct.aneurysm.sac.balls import Balls
from neuroct.aneurysm.sac.net import Net
from neuroct.aneurysm.sac.seed import Seed
from neuroct.aneurysm.sac.triangles import lengths

SLENDER_RADII = 5.0  # no lobe of a sac reaches this many of its own radii beyond the seed ball
FARTHEST_SEED_RADII = 2.5  # nor this many of the seed's
THINNEST_SEED_RADII = 1 / 8
SPECK_SQUARE_RADII = 6.0  # the area of a tube one radius long
PINHOLE_RADII = 0.5
IN_DOME_SEED_RADII = 1.3
MOST_OUTLETS = 8


def beyond_seed_mm(balls: Balls, seed: Seed) -> np.ndarray:
    """How far each ball's centre lies outside the seed ball."""
    return lengths(balls.centres_lps - seed.centre_lps) - seed.radius_mm


def surely_artery(net: Net, balls: Balls, seed: Seed) -> np.ndarray:
    """The nodes that are too far from the seed to be part of its sac, or on the open end of a vessel."""
    radii_mm = np.maximum(net.smoothed(balls.radii_mm, 2), THINNEST_SEED_RADII * seed.radius_mm)
    far = beyond_seed_mm(balls, seed) > np.minimum(SLENDER_RADII * radii_mm, FARTHEST_SEED_RADII * seed.radius_mm)
    piece = net.pieces_of(far)
    far &= np.bincount(piece, net.areas_mm2 / radii_mm**2)[piece] > SPECK_SQUARE_RADII
    for rim in net.groups_of(net.on_rim):
        points = net.points_lps[rim]
        is_pinhole = lengths(points - points.mean(axis=0)).max() < PINHOLE_RADII * np.median(radii_mm[rim])
        is_in_dome = lengths(points - seed.centre_lps).mean() < IN_DOME_SEED_RADII * seed.radius_mm
        far[rim] |= not (is_pinhole or is_in_dome)
    return far


def outlets_of(net: Net, balls: Balls, far: np.ndarray) -> list[np.ndarray]:
    """The ring of nodes around each artery where it becomes far, the thickest first."""
    rings = net.groups_of(net.border_of(far))
    return sorted(rings, key=lambda ring: -np.median(balls.radii_mm[ring]))[:MOST_OUTLETS]
