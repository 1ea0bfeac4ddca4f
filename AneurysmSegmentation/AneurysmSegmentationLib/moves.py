"""The corrections that the user makes by moving an aneurysm's markups."""

from collections.abc import Sequence

import numpy as np

from AneurysmSegmentationLib.markups import points_of
from AneurysmSegmentationLib.runs import Run, Surface
from AneurysmSegmentationLib.sacs import CURVE, PLANE, Sac, recut, with_neck
from neuroct.aneurysm.sac import View
from neuroct.scene.case import Case
from neuroct.scene.markups import same_points


def moved_parts(case: Case, sac: Sac) -> list[str]:
    """Those that are not where they lay when the values were last brought up to date."""
    present = (part for part in sac.drawn if case.find(sac.role(part)))
    return [part for part in present if not same_points(points_of(case, sac, part), sac.drawn[part])]


def adopt_moved(case: Case, run: Run, sacs: Sequence[Sac], view: View | None) -> None:
    """Make moved markups the sacs' corrections. It raises InputError for a neck that misses its sac."""
    for index, sac in enumerate(sacs):
        for part in moved_parts(case, sac):
            points_lps = points_of(case, sac, part)
            if part == CURVE:
                sac.neck = {CURVE: [run.wall.nearest(point).tolist() for point in points_lps]}
                recut(run, index, sac)
            elif len(points_lps) != len(sac.drawn[part]):
                continue  # a line or plane that has lost a point is drawn again as it was
            elif part == PLANE:
                sac.neck = {PLANE: points_lps.tolist()}
                recut(run, index, sac)
            else:
                sac.pin(part, _stuck_ends(run, index, sac, part, points_lps), view)


def stuck_to_surface(run: Run, index: int, sac: Sac, key: str, point_lps: np.ndarray) -> np.ndarray:
    """The nearest point of the wall. The depth starts in the neck's opening, so for it that counts as wall too."""
    closed = with_neck(run, index, sac).sac
    surfaces = [run.wall, Surface(closed)] if key == "depth_mm" and closed else [run.wall]
    return min((one.nearest(point_lps) for one in surfaces), key=lambda found: np.linalg.norm(found - point_lps))


def _stuck_ends(run: Run, index: int, sac: Sac, key: str, ends_lps: np.ndarray) -> np.ndarray:
    """An end that was moved goes to the wall, and the other stays."""
    stuck_lps = np.array(sac.pinned.get(key, sac.drawn[key]))
    for end, (now, drawn) in enumerate(zip(ends_lps, sac.drawn[key], strict=True)):
        if not same_points(now, drawn):
            stuck_lps[end] = stuck_to_surface(run, index, sac, key, now)
    return stuck_lps
