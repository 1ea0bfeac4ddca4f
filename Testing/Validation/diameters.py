"""`python -m Testing.Validation.diameters`: the centerlines' diameters on simulated scans of arteries of known size."""

import numpy as np
import typer

from neuroct.aneurysm import segment_vessels
from neuroct.aneurysm.tree import find_centerlines
from neuroct.phantoms.scanner import Scanner
from neuroct.phantoms.solids import balls, empty_cube, fill
from Testing.Validation.summary import markdown_table

SCANNERS = {
    "sharp": Scanner((0.5, 0.45, 0.45), (0.8, 0.7, 0.7), 20),
    "routine": Scanner((1.0, 0.5, 0.5), (1.3, 0.85, 0.85), 14),
    "soft": Scanner((0.5, 0.5, 0.5), (1.5, 1.4, 1.4), 8),
}
DIAMETERS_MM = (1.5, 2.0, 2.5, 3.0, 4.0, 5.0)


def main(draws: int = 2):
    """The mean absolute error in mm, by scanner and true diameter."""
    columns = {}
    for name, scanner in SCANNERS.items():
        errors_mm = np.mean([diameter_errors_mm(scanner, seed) for seed in range(draws)], axis=0)
        columns[name] = {f"{true_mm} mm": error for true_mm, error in zip(DIAMETERS_MM, errors_mm, strict=True)}
        columns[name]["all"] = errors_mm.mean()
    print(markdown_table(columns))


def diameter_errors_mm(scanner, seed=0):
    """The mean error along each of six winding arteries, in one scan."""
    grid, along = empty_cube(40), np.arange(-22, 22, 0.2)
    places = [(y, z) for y in (-12, 0, 12) for z in (-9, 9)]
    lines = [np.c_[along, y + 2 * np.sin(along / 6), z + 3 * np.cos(along / 8)] for y, z in places]
    depth_mm = balls(grid, np.vstack(lines), np.repeat(DIAMETERS_MM, len(along)) / 2)
    anatomy = fill(grid.with_voxels(np.full(grid.shape, 35, np.float32)), depth_mm, 350)
    branches = find_centerlines(segment_vessels(scanner.acquire(anatomy, np.random.default_rng(seed))).lumen)
    found = np.vstack([np.c_[branch.points_lps, 2 * branch.radii_mm] for branch in branches])
    found = found[np.abs(found[:, 0]) < 14]
    nearest = np.linalg.norm(found[:, None, 1:3] - places, axis=2).argmin(axis=1)
    return [np.abs(found[nearest == row, 3] - true_mm).mean() for row, true_mm in enumerate(DIAMETERS_MM)]


if __name__ == "__main__":
    typer.run(main)
