"""Fits the ventricles' network on whole-head label maps in FreeSurfer's numbering. It needs PyTorch.

python -m neuroct.ventricles.training --heads FOLDER [--without NAME ...] [--out FILE]
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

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

WIDTHS = Widths(inputs=16, fine=16, middle=32, coarse=48, hidden=48, outputs=21)
FIRST_LOGIT = -4.0  # nearly all of a head is not ventricle
SCANS_PER_PATIENT, PATIENTS_KEPT = 5, 150
PART_WEIGHT, VOLUME_WEIGHT = 4.0, 1.5


class Round(NamedTuple):
    steps: int
    learning_rate: float
    hypodensity_weight: float
    rare_heads: bool


ROUNDS = (Round(5400, 1.8e-3, 0.5, rare_heads=False), Round(6000, 1.3e-3, 1.5, rare_heads=True))


def examples(templates: Sequence[Template], atlas: Atlas, rng: np.random.Generator, rare: bool) -> Iterator[Example]:
    """Drawing a patient takes longer than a step, so recent ones are scanned again.

    Small ventricles are drawn more often, since they can be widened but not narrowed.
    """
    recent: list[Example] = []
    chances = np.array([np.count_nonzero(one.maps[..., 0] == Tissue.VENTRICLE) ** -0.5 for one in templates])
    while True:
        anatomy = draw_anatomy(templates[rng.choice(len(templates), p=chances / chances.sum())], atlas, rng)
        recent = [sharp_example(draw_patient(anatomy, rng, rare)), *recent[:PATIENTS_KEPT]]
        for index in (0, *rng.integers(len(recent), size=SCANS_PER_PATIENT - 1)):
            yield scanned(recent[index], rng)


def loss_of(example: Example, parameters: Parameters, atlas: Atlas, hypodensity_weight: float) -> torch.Tensor:
    """Cross-entropy against fractions, which makes the output their mean. Small ventricles weigh more."""
    logits = dense_logits(network.network_input(example.hu, atlas), parameters)
    fractions = np.concatenate([packed(example.csf), packed(example.blood)], axis=-1)
    targets, parts, hypodense = (
        torch.from_numpy(np.ascontiguousarray(one)) for one in (fractions, example.parts, example.hypodense)
    )
    content, part_logits, dark = logits.split([16, 4, 1], dim=-1)
    entropy = functional.binary_cross_entropy_with_logits
    inside = parts.sum(dim=-1) > 0
    loss = entropy(content, targets, reduction="sum") + hypodensity_weight * entropy(
        dark[..., 0], hypodense, reduction="sum"
    )
    loss -= PART_WEIGHT * (part_logits[inside].log_softmax(dim=-1) * parts[inside]).sum()
    loss += VOLUME_WEIGHT * _volume_error(content[network.CSF].sigmoid(), targets[network.CSF])
    return loss / (100 * (targets.sum() + 1000) ** 0.5)


def _volume_error(found: torch.Tensor, true: torch.Tensor) -> torch.Tensor:
    """Squared, in blocks of 8 cells a side. Cross-entropy alone hardly minds a wall that is a little off everywhere."""
    errors, walls = (
        one.sum(dim=-1).reshape(5, 8, 6, 8, 5, 8).sum(dim=(1, 3, 5))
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
    for number, plan in enumerate(ROUNDS):
        source = examples(templates, atlas, np.random.default_rng(number), plan.rare_heads)
        losses = (loss_of(example, parameters, atlas, plan.hypodensity_weight) for example in source)
        fit(parameters, losses, plan.steps, plan.learning_rate)
    save(parameters, options.out)


if __name__ == "__main__":
    main()
