"""`python -m Testing.Validation.detection DIR`: sensitivity against false candidates, on the data folder's trees."""

import json
import zlib
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from neuroct.aneurysm.detection import detect_in_lumen
from neuroct.files import read_labels
from Testing.Validation.detection_lumens import Sac, simulated_lumen

LEAST_SCORES = (0.9, 0.7, 0.5, 0.25, 0.1)
SIZES_MM = {"3 to 5 mm": (3, 5), "5 to 7 mm": (5, 7), "7 mm or more": (7, np.inf)}


def main(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="It holds trees, with their truth.json.")],
) -> None:
    truth = json.loads((data / "trees/truth.json").read_text(encoding="utf-8"))
    sacs, best, scores = [], [], []
    for name, tree in truth.items():
        marked = {tuple(sac["centre"]): sac["size_mm"] for sac in tree["sacs"]}  # a sac marked twice counts once
        own = [Sac(np.array(centre), size_mm) for centre, size_mm in marked.items()]
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        lumen, in_tree = simulated_lumen(read_labels(data / f"trees/{name}.nrrd"), own, rng)
        found = detect_in_lumen(lumen, least_score=min(LEAST_SCORES)).candidates
        best += [max((one.score for one in found if sac.is_found_by(one.centre_lps)), default=0) for sac in in_tree]
        sacs += in_tree
        scores += [one.score for one in found]
    print_curve(sacs, np.array(best), np.array(scores), len(truth))


def print_curve(sacs: list[Sac], best: np.ndarray, scores: np.ndarray, trees: int) -> None:
    """Every candidate but the best one on each sac counts as false."""
    sizes_mm, is_copy = np.transpose([(sac.size_mm, sac.is_copy) for sac in sacs])
    groups = {"own sacs": is_copy == 0, "copies": is_copy == 1}
    groups |= {name: (low <= sizes_mm) & (sizes_mm < high) for name, (low, high) in SIZES_MM.items()}
    print("| least score | false a tree |", *(f"{name} ({chosen.sum()}) |" for name, chosen in groups.items()))
    print("|---" * (len(groups) + 2) + "|")
    for least in LEAST_SCORES:
        false = (np.sum(scores >= least) - np.sum(best >= least)) / trees
        found = (f"{100 * np.mean(best[chosen] >= least):.0f} % |" for chosen in groups.values())
        print(f"| {least} | {false:.2f} |", *found)


if __name__ == "__main__":
    typer.run(main)
