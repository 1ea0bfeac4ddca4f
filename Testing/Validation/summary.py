"""Trials as figures, and figures as Markdown tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from Testing.Validation.benchmark import Trial

Figures = dict[str, float]

SHARES = ("failed", "warned", "silently_wrong", "leaked")
RELATIVE = ("volume_mm3", "volume_ml.total")  # their errors are given in percent


def grouped(trials: Iterable[Trial], key: Callable[[Trial], object]) -> dict[object, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return groups


def measured_and_true(trials: Sequence[Trial], key: str) -> np.ndarray:
    pairs = [(trial.values[key], trial.truth[key]) for trial in trials if trial.values.get(key) is not None]
    return np.reshape(pairs, (-1, 2)).T


def summarise(trials: Sequence[Trial]) -> Figures:
    """A failed case has Dice 0, and is left out of the figures that it has no value for."""
    figures: Figures = {"cases": len(trials)}
    for name in dict.fromkeys(name for trial in trials for name in trial.scores):
        values = [trial.scores.get(name, 0.0) for trial in trials if name in trial.scores or name.endswith("dice")]
        if name in SHARES or name.endswith("_covered"):
            figures[f"{name} %"] = 100 * np.mean(values)
        elif name == "seconds":
            figures["seconds, median"] = np.median(values)
        else:
            figures[name] = max(values) if name == "peak_mb" else np.mean(values)
        if name in ("dice", "sac_dice"):
            figures[f"{name}, 10th percentile"] = np.percentile(values, 10)
    for key in trials[0].truth:
        figures |= _errors(key, *measured_and_true(trials, key))
    return figures


def markdown_table(columns: Mapping[object, Figures]) -> str:
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [["", *map(str, columns)], ["---", *["---:"] * len(columns)]]
    rows += [[name, *(_text(figures.get(name)) for figures in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _errors(key: str, measured: np.ndarray, true: np.ndarray) -> Figures:
    if len(true) < 2 or (key.startswith("volume") and key not in RELATIVE):
        return {}
    errors, name = (
        (100 * (measured / true - 1), f"{key} error %") if key in RELATIVE else (measured - true, f"{key} error")
    )
    return {
        f"{name}, bias": errors.mean(),
        f"{name}, SD": errors.std(ddof=1),
        f"{name}, mean size": np.abs(errors).mean(),
    }


def _text(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:z.0f}" if abs(value) >= 100 or isinstance(value, int) else f"{value:z.3g}"
