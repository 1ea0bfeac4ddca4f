"""A lumpy vein has the shape of a sac. Only the arteries of the same scan show that it is too dim for one."""

from neuroct.aneurysm.arteries.angiogram import Angiogram
from neuroct.aneurysm.arteries.at_click import SNAP_MM, ClickedLumen
from neuroct.aneurysm.arteries.medial_points import find_medial_points
from neuroct.aneurysm.lumen.feature_cache import computed
from neuroct.aneurysm.lumen.posteriors import TissueModel
from neuroct.aneurysm.tissue import Tissue
from neuroct.errors import InputError

BRIGHTEST_VEIN_HU = 250.0  # above it, the search of the whole scan is not worth its time
VEIN_FRACTION = 0.6  # of the arteries' contrast. A thin, distal artery keeps 0.7


def refuse_vein(found: ClickedLumen, model: TissueModel) -> None:
    """Unless the user has given the lumen's level, or vouches for this vessel with a point."""
    angiogram, seeds = found.angiogram, found.clicked.seeds
    is_marked = any((seeds.gaps_mm(point) < SNAP_MM).any() for point in model.guidance.points_lps(Tissue.VESSEL))
    is_dim = angiogram.background.is_hounsfield and found.lumen_hu < BRIGHTEST_VEIN_HU
    if is_marked or model.parameters.lumen_hu or not is_dim:
        return
    level, tissue_hu = computed(model.cache, _level_of_scan, angiogram, key=angiogram.scan), angiogram.background.level
    if level <= angiogram.lumen_heights[0]:
        comparison = "and no contrast-filled artery was found in the scan"
    elif found.lumen_hu - tissue_hu < VEIN_FRACTION * level:
        comparison = f"but the scan's arteries have {tissue_hu + level:.0f} HU"
    else:
        return
    place = ", ".join(f"{value:.1f}" for value in found.clicked.click_lps)
    raise InputError(
        f"The vessel at LPS {place} has {found.lumen_hu:.0f} HU, {comparison}. It looks like a vein. "
        "If it is an aneurysm, mark it with a vessel point."
    )


def _level_of_scan(angiogram: Angiogram) -> float:
    return find_medial_points(angiogram, angiogram.coarse.box_around(angiogram.scan.ends_lps, 0))[1].usual
