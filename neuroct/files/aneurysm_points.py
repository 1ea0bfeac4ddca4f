"""What a point file says about a CTA: where the sacs are, what is vessel and what is not, and where a neck runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from neuroct.aneurysm import Tissue
from neuroct.files.paths import FileError
from neuroct.files.points import Markup, no_points, read_markups
from neuroct.files.tables import plain_name

NECK = "neck"
MIN_NECK_POINTS = 3


@dataclass(frozen=True, eq=False)
class AneurysmPoints:
    """Each array has a row of LPS for each point. A neck's points go round it in order."""

    clicks_lps: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    tissue_lps: dict[Tissue, np.ndarray] = field(default_factory=dict)
    necks_lps: tuple[np.ndarray, ...] = ()

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "AneurysmPoints":
        tissue_lps = {tissue: move(points) for tissue, points in self.tissue_lps.items()}
        return AneurysmPoints(move(self.clicks_lps), tissue_lps, tuple(map(move, self.necks_lps)))


def read_aneurysm_points(path: Path) -> AneurysmPoints:
    """A point whose label starts with vessel, background, bone or neck is that, and any other is a click.

    A neck is a closed curve, or a run of points that are labelled neck.
    """
    markups = read_markups(path)
    by_tissue: dict[Tissue | None, list[np.ndarray]] = {}
    for point in (point for markup in markups if markup.kind == "fiducial" for point in markup.points):
        if not _is_neck(point.label):
            by_tissue.setdefault(tissue_named(point.label), []).append(point.lps)
    necks = tuple(neck for markup in markups for neck in _necks(markup))
    if not (by_tissue or necks):
        raise no_points(path)
    if any(len(neck) < MIN_NECK_POINTS for neck in necks):
        raise FileError(path, f"has a neck of fewer than {MIN_NECK_POINTS} points. Add some, or give it another label.")
    tissue_lps = {tissue: np.array(points) for tissue, points in by_tissue.items() if tissue is not None}
    return AneurysmPoints(np.reshape(by_tissue.get(None, []), (-1, 3)), tissue_lps, necks)


@lru_cache  # a training set repeats three labels
def tissue_named(label: str) -> Tissue | None:
    return next((tissue for tissue in Tissue if plain_name(label).startswith(tissue.name.lower())), None)


def _is_neck(label: str) -> bool:
    return plain_name(label).startswith(NECK)


def _necks(markup: Markup) -> list[np.ndarray]:
    if markup.kind not in ("fiducial", "curve", "closedcurve"):
        return []
    runs = groupby(markup.points, lambda point: markup.kind == "closedcurve" or _is_neck(point.label))
    return [np.array([point.lps for point in run]) for is_neck, run in runs if is_neck]
