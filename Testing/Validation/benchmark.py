"""Runs methods side by side: each case goes to every method in turn, so that all meet the same load on the machine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from Testing.Validation.case import Case
from Testing.Validation.methods.worker import Method, answer, start_worker
from Testing.Validation.scores import Scores, score
from Testing.Validation.ventricle_scores import stage_scores


@dataclass(frozen=True)
class Trial:
    """One method on one case. `values` and `truth` go by their names in result.json.

    `stages` holds the scores of the ventricles' mask after each step.
    """

    method: str
    case: str
    group: str
    draw: int
    scores: Scores
    values: dict[str, float | None]
    truth: dict[str, float]
    messages: tuple[str, ...]
    stages: dict[str, Scores] = field(default_factory=dict)


def run_trials(cases: Iterable[Case], methods: Sequence[Method], prior_for: Callable[[str], Path]) -> Iterator[Trial]:
    """`prior_for` gives, for an anatomy's name, the ventricle prior to use on it."""
    with ExitStack() as stack:
        workers = {method: stack.enter_context(start_worker()) for method in methods}
        for case in cases:
            for method, worker in workers.items():
                found = worker.submit(answer, method, case.question, prior_for(case.question.anatomy)).result()
                scores = score(case, found, method.is_product) | {"seconds": found.seconds, "peak_mb": found.peak_mb}
                messages = (found.refusal,) if found.refusal else found.warnings
                stages = {stage: stage_scores(case.truth, mask) for stage, mask in found.stages.items()}
                names = (method.name, case.name, case.group, case.draw)
                yield Trial(*names, scores, found.values, case.truth.values, messages, stages)
