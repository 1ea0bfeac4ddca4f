"""Random arteries, veins, bone and air, as varied as they are at the skull base: the bundled models' teacher."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from neuroct.numerics.filters import blur
from neuroct.numerics.vectors import unit
from neuroct.phantoms.arterial_tree import ArterialTree, arterial_tree, course, passing_course
from neuroct.phantoms.blebs import with_blebs
from neuroct.phantoms.ledges import ledges
from neuroct.phantoms.scanner import Scanner
from neuroct.phantoms.solids import FAR_OUTSIDE_MM, balls, direction, empty_cube, fill, height_mm, smooth_noise
from neuroct.volume import Volume

SIZE_MM, FINE_MM = 32.0, 0.4
AIR_HU, FAT_HU, CLOT_HU = -1000.0, -90.0, 70.0
ORIGIN = np.zeros(3)


@dataclass(frozen=True, eq=False)
class SkullBase:
    """`hu` is the anatomy before any scanner blurs it. The tree and the mask of `bone` are on its grid.

    `decoys` are the courses of what a tracing may take for an artery: veins, and spines of bone.
    """

    hu: Volume
    tree: ArterialTree
    bone: np.ndarray
    decoys: list[np.ndarray]
    lumen_hu: float
    tissue_hu: float


def skull_base(rng: np.random.Generator, bleb_count: int = 0, ledge_count: int = 0) -> SkullBase:
    """Most have a sac at the origin. Half have a carotid, in a canal or in a cavernous sinus."""
    grid = empty_cube(SIZE_MM, FINE_MM)
    lumen_hu, tissue_hu = rng.uniform(170, 620) if rng.random() < 0.5 else rng.uniform(200, 400), rng.uniform(22, 50)
    vein_hu = tissue_hu + rng.uniform(0.15, 0.78) * (lumen_hu - tissue_hu)
    has_carotid = rng.random() < 0.5
    tree = arterial_tree(
        grid, rng.uniform(1.6, 2.8) if has_carotid else rng.uniform(0.8, 2), int(rng.integers(0, 6)), rng
    )
    tree = with_blebs(tree, grid, bleb_count, rng) if bleb_count else tree
    arteries, carotid = tree.lumen, tree.trunk if has_carotid else grid.voxels

    anatomy = _soft_tissue(grid, tissue_hu, rng)
    bone, spines = _bone(grid, tree.sac_radius_mm, rng)
    veins = [passing_course(ORIGIN, SIZE_MM / 2, 0.6 + 4 * rng.beta(1, 1.8), rng) for _ in range(rng.poisson(1.3))]
    anatomy = _with_veins(anatomy, veins, bone, carotid, vein_hu, rng)
    if has_carotid or rng.random() < 0.4:  # otherwise the arteries lie in the bone with no wall between them
        canal_mm = np.maximum(rng.uniform(-0.1, 0.9) + 0.45 * smooth_noise(grid, 5, rng), -0.1)
        bone = np.minimum(bone, -(arteries if rng.random() < 0.6 else carotid) - canal_mm)
    anatomy, is_bone = _with_bone(anatomy, bone, arteries, lumen_hu, rng)
    for ledge in ledges(tree, grid, ledge_count, rng):
        anatomy = anatomy.with_voxels(anatomy.voxels + ~is_bone * ledge.brightness * np.float32(lumen_hu - tissue_hu))
        is_bone, spines = is_bone | (ledge.depth_mm > 0), [*spines, ledge.rim]
    if has_carotid and rng.random() < 0.5:
        plaque = _plaque(grid, carotid, rng)
        anatomy, is_bone = fill(anatomy, plaque, rng.uniform(500, 1600)), is_bone | (plaque > 0)

    level = 1 + rng.uniform(0.01, 0.06) * smooth_noise(grid, 14, rng)
    level += rng.uniform(0, 0.04) * smooth_noise(grid, 2.5, rng)  # streaks
    level += rng.normal(0, 0.06) * np.clip((tree.sacs - tree.arteries) / 2, 0, 1)  # a sac may fill early or late
    thinness = 1 - np.minimum(2 * blur(arteries > 0, grid.spacing_mm, 1.5), 1)  # and small arteries fill later
    anatomy = fill(anatomy, arteries, lumen_hu * level * (1 - max(rng.uniform(-0.15, 0.3), 0) * thinness**2))
    return SkullBase(anatomy, tree, is_bone & (arteries < 0), veins + spines, lumen_hu, tissue_hu)


def any_scanner(rng: np.random.Generator) -> Scanner:
    """From a sharp kernel on thin slices to a soft one on 1.2 mm."""
    pixel_mm, gap_mm, across_mm = rng.uniform(0.35, 0.55), rng.uniform(0.4, 1.2), rng.uniform(0.6, 1.9)
    along_mm = max(across_mm * rng.uniform(0.9, 1.2), gap_mm * rng.uniform(1.1, 1.4), rng.uniform(0.6, 1.7))
    grain, noise_hu = rng.uniform(0.4, 1.1) * rng.uniform(0.8, 1.2), rng.uniform(3, 27)
    return Scanner((gap_mm, pixel_mm, pixel_mm), (along_mm, across_mm, across_mm), noise_hu, (0.6, grain, grain))


def _soft_tissue(grid: Volume, tissue_hu: float, rng: np.random.Generator) -> Volume:
    """Brain, in places with the fat of the neck or with subarachnoid blood."""
    anatomy = grid.with_voxels(tissue_hu + rng.uniform(2, 9) * smooth_noise(grid, 4, rng))
    for hu in (FAT_HU, CLOT_HU):
        if rng.random() < 0.3:
            anatomy = fill(anatomy, 2 * smooth_noise(grid, rng.uniform(4, 9), rng) - rng.uniform(0, 2), hu)
    return anatomy


def _with_veins(
    anatomy: Volume,
    veins: list[np.ndarray],
    bone: np.ndarray,
    carotid: np.ndarray,
    vein_hu: float,
    rng: np.random.Generator,
) -> Volume:
    """Free veins, a dural sinus that lies flat on the bone, and a patchy cavernous sinus around the carotid."""
    for vein in veins:
        anatomy = fill(anatomy, balls(anatomy, vein[:, :3], vein[:, 3]), vein_hu * rng.uniform(0.85, 1.05))
    if rng.random() < 0.3:
        anatomy = fill(anatomy, np.minimum(bone + rng.uniform(1, 5), 3 * smooth_noise(anatomy, 12, rng)), vein_hu)
    if rng.random() < 0.7:
        sinus = np.minimum(carotid + rng.uniform(0.5, 2.2) + smooth_noise(anatomy, 7, rng), carotid + 2.8)
        sinus = np.minimum(sinus, 3 * smooth_noise(anatomy, 14, rng) + 2)
        anatomy = fill(anatomy, sinus, vein_hu * (0.9 + 0.15 * smooth_noise(anatomy, 2.5, rng)))
    return anatomy


def _bone(grid: Volume, sac_radius_mm: float, rng: np.random.Generator) -> tuple[np.ndarray, list[np.ndarray]]:
    """The depth in a rugged floor with knobs, plates, spines and specks of calcium; and the spines' courses."""
    if rng.random() < 0.1:
        return grid.voxels, []
    down = direction(rng)
    floor = height_mm(grid, down * (sac_radius_mm + rng.uniform(-1, 6)), down)
    floor += rng.uniform(0.3, 3.5) * smooth_noise(grid, rng.uniform(6, 14), rng)
    solids = [np.minimum(floor, np.exp(rng.uniform(1, 3.5)) - floor)]
    roughness = 0.35 * smooth_noise(grid, 3.5, rng)
    for _ in range(rng.integers(2, 6)):
        semi_axes_mm = rng.uniform((0.5, 1.5, 2), (3.5, 6, 14))
        aside = direction(rng) + 0.5 * down
        centre = aside / np.linalg.norm(aside) * (sac_radius_mm + semi_axes_mm[1] + rng.exponential(3) - 1)
        axes = Rotation.random(rng=rng).as_matrix() / semi_axes_mm[:, None]
        knob = (1 - np.sqrt(sum(height_mm(grid, centre, axis) ** 2 for axis in axes))) * float(semi_axes_mm[0])
        solids.append(knob + roughness)
    solids.append(balls(grid, rng.uniform(-15, 15, (2, 3)), rng.uniform(0.3, 1.5, 2)) + roughness)
    spines = []
    for _ in range(rng.poisson(1)):  # as the clinoid processes are
        aside, radius_mm = unit(direction(rng) + 0.7 * down), rng.uniform(0.7, 2.2)
        tip = aside * (sac_radius_mm + radius_mm + rng.uniform(-1, 2.5))
        spines.append(course(tip, down + aside + direction(rng), radius_mm, rng.uniform(4, 14), rng))
        solids.append(balls(grid, spines[-1][:, :3], spines[-1][:, 3]) + roughness)
    return np.max(solids, axis=0), spines


def _with_bone(
    anatomy: Volume, depth_mm: np.ndarray, arteries: np.ndarray, lumen_hu: float, rng: np.random.Generator
) -> tuple[Volume, np.ndarray]:
    """Cortex around marrow and air cells. Also returns where the bone is."""
    cortex_mm = np.exp(rng.uniform(-1.7, 0.4) + 0.65 * smooth_noise(anatomy, 7, rng))
    # Marrow that is as dense as the lumen is what misleads, so half of it is made so.
    marrow_hu = rng.uniform(60, 450) if rng.random() < 0.5 else lumen_hu * rng.uniform(0.6, 1.1)
    marrow_hu += rng.uniform(20, 80) * smooth_noise(anatomy, 6, rng)
    marrow_hu += rng.uniform(20, 130) * smooth_noise(anatomy, rng.uniform(1, 2.5), rng)
    cortex_hu = np.minimum(rng.uniform(400, 1500) * np.exp(0.3 * smooth_noise(anatomy, 9, rng)), 2000)
    anatomy = fill(fill(anatomy, depth_mm, cortex_hu), depth_mm - cortex_mm, marrow_hu)
    air_mm = np.minimum(depth_mm - cortex_mm, 3 * smooth_noise(anatomy, 14, rng) + rng.uniform(-7, 4))
    if rng.random() < 0.4:  # septa, as in the ethmoid and the mastoid
        air_mm = np.minimum(air_mm, 2 * np.abs(smooth_noise(anatomy, rng.uniform(3, 7), rng)) - rng.uniform(0.2, 0.8))
    air_mm = np.minimum(air_mm, -arteries - cortex_mm - rng.uniform(-0.3, 0.6))
    anatomy = fill(fill(anatomy, air_mm + 0.4, cortex_hu * rng.uniform(0.3, 1)), air_mm, AIR_HU)
    # Bone is also seen through thick slices and motion.
    softened = blur(anatomy.voxels, anatomy.spacing_mm, (0.05 + rng.random() ** 1.4) * rng.uniform(0.7, 1.3, 3))
    return anatomy.with_voxels(softened), (depth_mm > -FINE_MM / 2) & (air_mm < 0)


def _plaque(grid: Volume, carotid: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Calcium in the carotid's wall, from specks to most of a ring."""
    thickness_mm = np.minimum(0.7 * smooth_noise(grid, rng.uniform(3, 6), rng) + rng.uniform(-0.6, 0.3), 1.6)
    return np.where(thickness_mm > 0, np.minimum(carotid + thickness_mm, 0.2 - carotid), FAR_OUTSIDE_MM)
