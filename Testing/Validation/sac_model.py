"""`python -m Testing.Validation.sac_model DIR`: fits the sac's model to the aneurysms of the benchmark's data folder.

Each aneurysm gives its own mesh, two blurred and shrunken copies, clicks on their normal arteries, and one small sac
painted onto such an artery. No scan, skull or segmentation of NeuroCT's is involved.
"""

import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy import ndimage
from sklearn.linear_model import LogisticRegression

from neuroct.aneurysm.sac.bulge import Bulge, learned_bulge
from neuroct.aneurysm.sac.energy import boundary_terms, unary_terms
from neuroct.aneurysm.sac.model import MODEL_FILE, SacModel
from neuroct.aneurysm.sac.neck_cut import Cut, neck_cut
from neuroct.aneurysm.sac.recognition import LEAST_PROBABILITY, may_be_meant, sac_terms
from neuroct.aneurysm.sac.seed import seed_at
from neuroct.files import read_labels
from neuroct.files.meshes import read_mesh
from neuroct.mesh import Mesh
from neuroct.numerics.filters import blur
from neuroct.numerics.regrid import coarsened
from neuroct.numerics.surfaces import surface_around
from neuroct.numerics.vectors import lengths, unit
from neuroct.volume import Volume
from Testing.Validation.case import SAC

START = SacModel(
    unary={
        "constant": 0.0,
        "network": 0.7,
        "standoff": 0.5,
        "standoff_in_own_radii": 0.25,
        "off_centerline": 0.25,
        "remoteness": -0.6,
        "thinness": -0.8,
        "facing_away": 0.3,
        "convexity": 0.7,
    },
    boundary={"crease": 0.5, "sharp_crease": 0.4, "ridge": 0.5},
    sac={},
)
SCALES = ((0.65, 0.85), (0.85, 1.05))
BLURS_MM, NOISES, LEVELS = (0.3, 0.6), (0.02, 0.07), (0.42, 0.55)
NORMAL_CLICKS = 3
FOLDS, EPOCHS, BATCH, RATE = 3, 3, 4, 0.01
MARGIN, MISSED_SAC_COSTS = 0.7, 1.7  # smoothing the outline shrinks the sac, so the cut should err on the large side


@dataclass(frozen=True, eq=False)
class Example:
    """`sac` is the sac's fraction of the lumen at each voxel, and None for a click on a normal artery."""

    subject: str
    lumen: Mesh
    click_lps: np.ndarray
    sac: Volume | None

    @cached_property
    def bulge(self) -> Bulge:
        return learned_bulge(self.lumen, seed_at(self.lumen, self.click_lps))


@dataclass(frozen=True, eq=False)
class Lesson:
    """A first cut, the terms of its energy as columns, and the truth at its nodes."""

    subject: str
    cut: Cut
    unary: np.ndarray
    boundary: np.ndarray
    truth: np.ndarray

    def cut_with(self, weights: np.ndarray, bias: float | np.ndarray = 0.0) -> np.ndarray:
        unary, boundary = np.split(weights, [self.unary.shape[1]])
        unary = np.where(np.isfinite(self.cut.unary), self.unary @ unary, -np.inf)
        return replace(self.cut, unary=unary, costs=self.boundary @ boundary).biased(bias).in_sac

    def score_terms(self, in_sac: np.ndarray) -> np.ndarray:
        """The cut maximises their weighted sum."""
        graph, radius_mm = self.cut.patch.graph, self.cut.seed.radius_mm
        crossing = in_sac[graph.edges[:, 0]] != in_sac[graph.edges[:, 1]]
        return np.r_[in_sac * graph.areas_mm2 @ self.unary / radius_mm**2, -(crossing @ self.boundary)]

    def dice(self, weights: np.ndarray) -> float:
        found, areas_mm2 = self.cut_with(weights), self.cut.patch.graph.areas_mm2
        return 2 * (found * self.truth) @ areas_mm2 / ((found + self.truth) @ areas_mm2)


def fit(data: Annotated[Path, typer.Argument(exists=True, file_okay=False)], out: Path = MODEL_FILE) -> None:
    """Write the model, and print how it does on the subjects left out of each of three fits."""
    examples = list(examples_in(data / "aneurysms"))
    model = fit_energy([_lesson(example) for example in examples if example.sac])
    model = replace(model, sac=fit_recognition(examples, [_terms_of(example, model) for example in examples]))
    rounded = {part: {name: round(weight, 3) for name, weight in one.items()} for part, one in asdict(model).items()}
    out.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


def fit_energy(lessons: list[Lesson]) -> SacModel:
    scores = []
    for fold in range(FOLDS):
        weights = _descend([lesson for lesson in lessons if _fold(lesson.subject) != fold])
        scores += [lesson.dice(weights) for lesson in lessons if _fold(lesson.subject) == fold]
    weights = _descend(lessons)
    fitted = np.mean([lesson.dice(weights) for lesson in lessons])
    print(f"Dice of the sac's wall in {len(lessons)} sacs: {np.mean(scores):.3f} left out, {fitted:.3f} fitted")
    unary, boundary = np.split(weights, [len(START.unary)])
    return SacModel(
        dict(zip(START.unary, unary.tolist(), strict=True)),
        dict(zip(START.boundary, boundary.tolist(), strict=True)),
        START.sac,
    )


def fit_recognition(examples: list[Example], terms: list[dict | None]) -> dict[str, float]:
    """A click without terms gave no cut at all, and so counts as a normal artery."""
    names = list(next(one for one in terms if one))
    has_cut, is_sac = np.array([one is not None for one in terms]), np.array([bool(one.sac) for one in examples])
    rows = np.array([[(one or {}).get(name, 0.0) for name in names] for one in terms])
    folds, found = np.array([_fold(one.subject) for one in examples]), np.zeros(len(examples), bool)

    def fitted_to(chosen: np.ndarray) -> LogisticRegression:
        return LogisticRegression(C=5, fit_intercept=False).fit(rows[chosen & has_cut], is_sac[chosen & has_cut])

    for fold in range(FOLDS):
        found[folds == fold] = fitted_to(folds != fold).predict_proba(rows[folds == fold])[:, 1] >= LEAST_PROBABILITY
    found &= has_cut
    print(f"Left out: {found[is_sac].sum()} of {is_sac.sum()} sacs found, ", end="")
    print(f"{found[~is_sac].sum()} of {(~is_sac).sum()} normal arteries taken for a sac")
    return dict(zip(names, fitted_to(has_cut).coef_[0].tolist(), strict=True))


def examples_in(folder: Path) -> Iterator[Example]:
    truths = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    for name, truth in truths.items():
        subject, rng = name.partition("-")[0], np.random.default_rng(zlib.crc32(name.encode()))
        labels = read_labels(folder / f"{name}.nrrd")
        lumen, sac = (
            coarsened(labels.with_voxels(mask), np.full(3, 2)) for mask in (labels.voxels > 0, labels.voxels == SAC)
        )
        click_lps, fraction = np.array(truth["click"]), _fraction_of(lumen, sac.voxels)
        yield Example(subject, read_mesh(folder / f"{name}.vtp"), click_lps, fraction)

        on_arteries, chances = _points_on_arteries(
            lumen, [one for key, one in truths.items() if key.partition("-")[0] == subject]
        )
        depths = blur(sac.voxels, sac.spacing_mm, 0.5)
        in_sac_lps = sac.index_to_lps(np.argwhere(depths > 0.85 * depths.max()))
        for scale in (rng.uniform(*span) for span in SCALES):
            image, surface = _imaged(_scaled(lumen, scale), rng)
            yield Example(subject, surface, scale * rng.choice(in_sac_lps), _scaled(fraction, scale))
            clicks_lps = scale * rng.choice(on_arteries, 10 * NORMAL_CLICKS, p=chances)
            survived = clicks_lps[image.sample(clicks_lps) > 0.75]
            yield from (Example(subject, surface, click, None) for click in survived[:NORMAL_CLICKS])
        if painted := _painted(lumen, rng.choice(on_arteries), rng):
            lumen, fraction, click_lps = painted
            _, surface = _imaged(lumen, rng)
            yield Example(subject, surface, click_lps, fraction)


def _points_on_arteries(lumen: Volume, sacs: list[dict]) -> tuple[np.ndarray, np.ndarray]:
    """Along the middle of the vessels, clear of the subject's sacs and of the volume's faces.

    Also the chance of clicking each. It is high at forks, tight bends and touching vessels, which look most like sacs.
    """
    smooth = blur(lumen.voxels, lumen.spacing_mm, 0.8)
    inner = (slice(25, -25),) * 3
    middle = (lumen.voxels[inner] == 1) & (smooth[inner] > 0.93 * ndimage.maximum_filter(smooth[inner], 3))
    points_lps = lumen.index_to_lps(np.argwhere(middle) + 25)
    for sac in sacs:
        points_lps = points_lps[lengths(points_lps - sac["click"]) > max(sac["width_mm"], sac["depth_mm"]) / 2 + 4]
    crowding = lumen.with_voxels(blur(lumen.voxels, lumen.spacing_mm, 2.0) / (smooth + 1e-3)).sample(points_lps)
    return points_lps, crowding**4 / (crowding**4).sum()


def _painted(
    lumen: Volume, point_lps: np.ndarray, rng: np.random.Generator
) -> tuple[Volume, Volume, np.ndarray] | None:
    """An ellipsoid set into the artery's wall: the new lumen, the sac's fraction, and its middle."""
    lumen = lumen.crop(lumen.box_around(point_lps, 16))
    places_lps = lumen.index_to_lps(np.moveaxis(np.indices(lumen.shape), 0, -1))
    steps_mm = np.arange(0, 3.3, 0.1)
    for outwards in unit(rng.standard_normal((10, 3))):
        wall_mm = steps_mm[np.argmax(lumen.sample(point_lps + np.outer(steps_mm, outwards)) < 0.5)]
        radius_mm, stretch = min(rng.uniform(1.1, 2.8), 1.6 * wall_mm + 0.6), rng.uniform(0.9, 1.4)
        offsets = places_lps - point_lps - (wall_mm + stretch * radius_mm * rng.uniform(-0.1, 0.7)) * outwards
        heights_mm = offsets @ outwards
        from_centre_mm = np.sqrt(lengths(offsets) ** 2 - (1 - stretch**-2) * heights_mm**2)
        solid = np.clip(0.5 + (radius_mm - from_centre_mm) / lumen.spacing_mm[0], 0, 1)
        sac = np.maximum(solid - lumen.voxels, 0)
        dome_is_free = (solid - sac)[heights_mm > 0.3 * radius_mm].sum() < 0.03 * solid.sum()
        if wall_mm and dome_is_free and sac.sum() > 0.45 * solid.sum():
            lumen = lumen.with_voxels(lumen.voxels + sac)
            return lumen, _fraction_of(lumen, sac), np.average(places_lps, (0, 1, 2), sac)
    return None


def _imaged(lumen: Volume, rng: np.random.Generator) -> tuple[Volume, Mesh]:
    """The lumen blurred, partly deconvolved and noisy, and the wall that this gives."""
    sigma_mm = rng.uniform(*BLURS_MM) * np.array([rng.uniform(1, 1.4), 1, 1])
    blurred = blur(lumen.voxels, lumen.spacing_mm, sigma_mm)
    noise = blur(rng.standard_normal(lumen.shape, np.float32), np.ones(3), 1.3)
    image = 2 * blurred - blur(blurred, lumen.spacing_mm, sigma_mm) + rng.uniform(*NOISES) * noise / noise.std()
    imaged = lumen.with_voxels(image)
    return imaged, surface_around(imaged, rng.uniform(*LEVELS))


def _fraction_of(lumen: Volume, sac: np.ndarray) -> Volume:
    """Spread a little beyond the true wall, where a blurred wall may lie."""
    box = lumen.box_around(lumen.index_to_lps(np.argwhere(sac > 0)), 3)
    part, whole = (blur(voxels[box], lumen.spacing_mm, 0.4) for voxels in (sac, lumen.voxels))
    return lumen.crop(box).with_voxels(part / (whole + 1e-3))


def _scaled(volume: Volume, scale: float) -> Volume:
    return Volume(volume.voxels, scale * volume.spacing_mm, scale * volume.origin_lps, volume.axes_lps)


def _lesson(example: Example) -> Lesson:
    bulge = example.bulge
    cut = neck_cut(bulge, START)
    graph = cut.patch.graph
    unary = unary_terms(bulge, cut.arteries)
    boundary = boundary_terms(graph, cut.seed.radius_mm)
    fractions = example.sac.sample(graph.points_lps) * example.sac.contains(graph.points_lps)
    return Lesson(
        example.subject,
        cut,
        np.column_stack([unary[name] for name in START.unary]),
        np.column_stack([boundary[name] for name in START.boundary]),
        np.clip(3 * fractions - 1, 0, 1),
    )


def _descend(lessons: list[Lesson]) -> np.ndarray:
    """Step towards the cut that a nudge to the truth gives, and away from the one that the opposite nudge gives."""
    weights, rng = np.array([*START.unary.values(), *START.boundary.values()]), np.random.default_rng(0)
    boundary, path, squares = slice(len(START.unary), None), [], []
    for batch in np.concatenate([rng.permutation(len(lessons) // BATCH * BATCH) for _ in range(EPOCHS)]).reshape(
        -1, BATCH
    ):
        step = sum(_step(lessons[number], weights) for number in batch)
        squares.append(step**2)
        weights = weights + RATE * step / np.sqrt(np.mean(squares, axis=0) + 1e-9)
        weights[boundary] = np.maximum(weights[boundary], 0)
        weights *= sum(START.boundary.values()) / weights[boundary].sum()  # scaling them all changes no cut
        path.append(weights)
    return np.mean(path[len(path) // 2 :], axis=0)


def _step(lesson: Lesson, weights: np.ndarray) -> np.ndarray:
    nudge = MARGIN * ((1 + MISSED_SAC_COSTS) * lesson.truth - 1)
    better, worse = (lesson.score_terms(lesson.cut_with(weights, bias)) for bias in (nudge, -nudge))
    step = (better - worse) * lesson.cut.seed.radius_mm**2 / (lesson.truth @ lesson.cut.patch.graph.areas_mm2 + 1)
    return step / max(1, np.linalg.norm(step))


def _terms_of(example: Example, model: SacModel) -> dict | None:
    cut = neck_cut(example.bulge, model)
    return sac_terms(cut) if may_be_meant(cut) and cut.dome() else None


def _fold(subject: str) -> int:
    return zlib.crc32(subject.encode()) % FOLDS


if __name__ == "__main__":
    typer.run(fit)
