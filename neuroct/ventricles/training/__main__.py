"""Fits the ventricles' network on whole-head label maps in FreeSurfer's numbering. It needs PyTorch.

python -m neuroct.ventricles.training --heads FOLDER [--without NAME ...] [--out FILE]
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from neuroct.numerics.unet import packed
from neuroct.numerics.unet_fitting import Parameters, Widths, dense_logits, first_parameters, fit, save
from neuroct.ventricles.anatomy import network
from neuroct.ventricles.anatomy.atlas import Atlas, load_atlas
from neuroct.ventricles.training.anatomy import draw_anatomy
from neuroct.ventricles.training.disease import draw_patient
from neuroct.ventricles.training.imaging import Example, scanned, sharp_example
from neuroct.ventricles.training.template import Template, Tissue, read_template
from neuroct.volume import Box

WIDTHS = Widths(inputs=16, fine=16, middle=32, coarse=48, hidden=48, outputs=22)
FIRST_LOGIT = -4.0  # nearly all of a head is not ventricle
STEPS, LEARNING_RATE = 19000, 1.6e-3
CROPPED_STEPS, CROP = 16800, np.array([32, 32, 24])  # in cells: a third of the work, and most of the ventricles
SCANS_PER_PATIENT, PATIENTS_KEPT = 10, 150
PART_WEIGHT, DARK_WEIGHTS, VOLUME_WEIGHT = 4.0, (1.2, 0.3), 2.0
BLOCK = 8  # cells along each side of a block whose volume must be right


def examples(templates: Sequence[Template], atlas: Atlas, rng: np.random.Generator) -> Iterator[Example]:
    """Drawing a patient takes longer than a step, so recent ones are scanned again.

    Small ventricles are drawn more often, since they can be widened but not narrowed.
    """
    recent: list[Example] = []
    chances = np.array([np.count_nonzero(one.maps[..., 0] == Tissue.VENTRICLE) ** -0.5 for one in templates])
    while True:
        anatomy = draw_anatomy(templates[rng.choice(len(templates), p=chances / chances.sum())], atlas, rng)
        recent = [sharp_example(draw_patient(anatomy, rng), rng), *recent[:PATIENTS_KEPT]]
        for index in (0, *rng.integers(len(recent), size=SCANS_PER_PATIENT - 1)):
            yield scanned(recent[index], rng)


def crops(rng: np.random.Generator) -> Iterator[Box]:
    """The cells that each step sees: near the middle at first, and in the end all of them, as in use."""
    for _ in range(CROPPED_STEPS):
        starts = 4 * rng.binomial((network.CELLS.shape - CROP) // 4, 0.5)  # the coarsest cells stay where they are
        yield tuple(map(slice, starts, starts + CROP))
    yield from repeat(np.s_[:, :, :])


def loss_of(example: Example, box: Box, parameters: Parameters, atlas: Atlas) -> torch.Tensor:
    """Cross-entropy against fractions, which makes the output their mean. Small ventricles weigh more."""
    logits = dense_logits(network.network_input(example.hu, atlas)[box], parameters)
    content, part_logits, dark_logits = logits.split([16, 4, 2], dim=-1)
    fractions, parts, dark = (
        torch.from_numpy(np.concatenate([field[box] for field in fields], axis=-1))
        for fields in (
            (packed(example.csf), packed(example.blood)),
            (example.parts,),
            (example.hypodense[..., None], example.other_csf[..., None]),
        )
    )
    entropy, inside = functional.binary_cross_entropy_with_logits, parts.sum(dim=-1) > 0
    loss = entropy(content, fractions, reduction="sum")
    loss += entropy(dark_logits, dark, torch.tensor(DARK_WEIGHTS), reduction="sum")
    loss -= PART_WEIGHT * (part_logits[inside].log_softmax(dim=-1) * parts[inside]).sum()
    loss += VOLUME_WEIGHT * _volume_error(content[network.CSF].sigmoid(), fractions[network.CSF])
    return loss / (100 * (example.csf.sum() + example.blood.sum() + 1000) ** 0.5)


def _volume_error(found: torch.Tensor, true: torch.Tensor) -> torch.Tensor:
    """Squared, in each block. Cross-entropy alone hardly minds a wall that is a little off everywhere."""
    errors, walls = (
        functional.avg_pool3d(one.sum(dim=-1)[None], BLOCK, divisor_override=1)
        for one in (found - true, found * (1 - found) + true / 20)
    )
    return (errors**2 / (walls.detach() + 10)).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the ventricles' network.")
    parser.add_argument("--heads", type=Path, required=True, help="a folder of .nii.gz label maps")
    parser.add_argument("--without", nargs="*", default=[], help="leave out the heads of these names, to score on them")
    parser.add_argument("--out", type=Path, default=network.BUNDLED)
    options, atlas = parser.parse_args(), load_atlas()
    paths = [path for path in sorted(options.heads.glob("*.nii.gz")) if path.name.split(".")[0] not in options.without]
    if not paths:
        parser.error(f"{options.heads} holds no .nii.gz label maps")
    templates, parameters = [read_template(path, atlas) for path in paths], first_parameters(WIDTHS, FIRST_LOGIT)
    rng = np.random.default_rng(0)
    steps = zip(examples(templates, atlas, rng), crops(rng), strict=False)
    fit(parameters, (loss_of(example, box, parameters, atlas) for example, box in steps), STEPS, LEARNING_RATE)
    save(parameters, options.out)


if __name__ == "__main__":
    main()
