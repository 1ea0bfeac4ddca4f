"""Sorts slices into scans by where and when they were taken. A series may hold several scans, or only part of one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise

import numpy as np

from neuroct.files.dicom.headers import DicomSlice
from neuroct.slice_stack import POSITION_TOLERANCE_MM

PIXEL_TOLERANCE_MM = 0.0051  # a spacing that was rounded to two decimals
DIRECTION_TOLERANCE = 1e-3
MIN_PHASE_FRACTION = 0.25  # of the slices of the longest phase; fewer were only scanned again
MIN_SWEEP = 4  # slices
MAX_SEAM = 2  # the gap or overlap between two pieces of a scan, in slices

Stack = list[DicomSlice]
"""Parallel slices of one size."""


def stacks_of(slices: Iterable[DicomSlice]) -> list[Stack]:
    """The scans within each series: one slice for each position, in order along their normal."""
    distinct = {(one.file.instance_uid, one.frame, *one.origin_lps): one for one in slices}.values()
    series = _grouped(distinct, lambda one: (one.file.series_uid, one.protocol.shape, one.protocol.is_mip))
    # Some anonymisers give every slice a series of its own
    loose = _grouped((group[0] for group in series if len(group) == 1), lambda one: (one.protocol, one.thickness_mm))
    parallel = [stack for group in series + loose if len(group) > 1 for stack in _by_plane(group)]
    stacks = [stack for group in parallel for phase in _phases(group) for stack in _repeats(phase)]
    return [stack for stack in stacks if len(stack) > 1]


def joined(stacks: list[Stack]) -> list[Stack]:
    """Each stack with those that go on where it ends, as when a head's base and top are filed as two series."""
    scans: list[Stack] = []
    for stack in sorted(stacks, key=lambda stack: _heights_mm(stack)[0]):
        if below := [scan for scan in scans if _continues(scan, stack)]:
            scan = min(below, key=lambda scan: abs(scan[-1].thickness_mm - stack[0].thickness_mm))
            is_above = _heights_mm(stack) > _heights_mm(scan)[-1] + 2 * POSITION_TOLERANCE_MM
            scan += [one for one, above in zip(stack, is_above, strict=True) if above]
        else:
            scans.append(list(stack))
    return scans


def _grouped(slices: Iterable[DicomSlice], key: Callable[[DicomSlice], Hashable]) -> list[Stack]:
    groups: dict[Hashable, Stack] = {}
    for one in slices:
        groups.setdefault(key(one), []).append(one)
    return list(groups.values())


def _heights_mm(stack: Stack) -> np.ndarray:
    normal = np.cross(*stack[0].pixel_steps_lps[::-1])
    return np.array([one.origin_lps for one in stack]) @ normal / np.linalg.norm(normal)


def _by_plane(slices: Stack) -> list[Stack]:
    stacks: list[Stack] = []
    for one in slices:
        if stack := next((stack for stack in stacks if _have_same_pixels(stack[0], one)), None):
            stack.append(one)
        else:
            stacks.append([one])
    return stacks


def _have_same_pixels(first: DicomSlice, second: DicomSlice) -> bool:
    if first.pixel_steps_lps is second.pixel_steps_lps:
        return True
    steps = np.array([first.pixel_steps_lps, second.pixel_steps_lps])
    lengths_mm = np.linalg.norm(steps, axis=2, keepdims=True)
    turn = np.ptp(steps / lengths_mm, axis=0).max()
    return np.ptp(lengths_mm, axis=0).max() < PIXEL_TOLERANCE_MM and turn < DIRECTION_TOLERANCE


def _phases(stack: Stack) -> list[Stack]:
    """The scanner's passes over the same anatomy, as in a multiphase CTA. Their slices need not coincide."""
    # Ties go by height. In the order of their files, slices can form sweeps by chance.
    by_height = [stack[index] for index in np.argsort(_heights_mm(stack), kind="stable")]
    stack = sorted(by_height, key=lambda one: (one.acquisition, one.frame))
    heights_mm = _heights_mm(stack)
    phases, numbers, times, instances = zip(*(one.acquisition for one in stack), strict=True)
    for acquisitions in (
        _sweeps(heights_mm, np.argsort(instances, kind="stable")),
        _sweeps(heights_mm, np.arange(len(stack))),
        zip(phases, numbers, strict=True),
        times,
        _rounds(np.array(instances), heights_mm),
    ):
        if len(passes := _without_overlap(acquisitions, heights_mm)) > 1:
            least = MIN_PHASE_FRACTION * max(map(len, passes))
            return [[stack[index] for index in indices] for indices in passes if len(indices) >= least]
    return [stack]


def _sweeps(heights_mm: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each slice, how often the table has turned back by then; 0 if it jumps about, as among renumbered slices."""
    starts = [0]
    for index, (before, after) in enumerate(pairwise(np.diff(heights_mm[order])), 2):
        if index > starts[-1] + 1 and before * after <= 0:
            starts.append(index)
    sweeps = map(np.diff, np.split(heights_mm[order], starts[1:]))
    is_steady = all(len(gaps) + 1 >= MIN_SWEEP and abs(gaps.mean()) < 2 * abs(np.median(gaps)) for gaps in sweeps)
    return np.searchsorted(starts, np.argsort(order), "right") * is_steady


def _rounds(instances: np.ndarray, heights_mm: np.ndarray) -> np.ndarray:
    """Where every instance number is used equally often, which use of its number each slice is; otherwise 0."""
    uses = set(Counter(instances).values())
    if len(uses) > 1 or len(set(instances)) < 3:
        return np.zeros(len(instances), int)
    return np.argsort(np.lexsort((heights_mm, instances))) % uses.pop()


def _without_overlap(acquisitions: Iterable[Hashable], heights_mm: np.ndarray) -> list[list[int]]:
    """A pass may be many acquisitions, one for each turn of the gantry. Each joins the first that has room for it."""
    members: dict[Hashable, list[int]] = {}
    for index, acquisition in enumerate(acquisitions):
        members.setdefault(acquisition, []).append(index)
    passes: list[list[int]] = []
    covered: list[np.ndarray] = []
    for indices in members.values():
        number = next((n for n, taken in enumerate(covered) if 2 * taken[indices].sum() <= len(indices)), len(passes))
        if number == len(passes):
            passes.append([])
            covered.append(np.zeros(len(heights_mm), bool))
        low_mm, high_mm = min(heights_mm[indices]), max(heights_mm[indices])
        passes[number] += indices
        covered[number] |= np.abs(heights_mm - heights_mm.clip(low_mm, high_mm)) <= POSITION_TOLERANCE_MM / 2
    return passes


def _repeats(stack: Stack) -> list[Stack]:
    """One stack, unless most positions have several slices. `stack` is in the order of scanning."""
    heights_mm = _heights_mm(stack)
    order = np.argsort(heights_mm)
    positions = np.split(order, np.flatnonzero(np.diff(heights_mm[order]) > POSITION_TOLERANCE_MM / 2) + 1)
    count = int(np.quantile([len(repeats) for repeats in positions], 0.5, method="higher"))
    return [[stack[sorted(repeats)[n]] for repeats in positions if n < len(repeats)] for n in range(count)]


def _continues(below: Stack, above: Stack) -> bool:
    first, second = below[-1], above[0]
    if (first.protocol, first.file.frame_of_reference_uid) != (second.protocol, second.file.frame_of_reference_uid):
        return False
    lower_mm, upper_mm = _heights_mm(below), _heights_mm(above)
    gap_mm = max(lower_mm[-1] - lower_mm[-2], upper_mm[1] - upper_mm[0])
    seam_mm, shorter_mm = upper_mm[0] - lower_mm[-1], min(np.ptp(lower_mm), np.ptp(upper_mm))
    fits = -shorter_mm / 2 < seam_mm and abs(seam_mm) <= MAX_SEAM * gap_mm + POSITION_TOLERANCE_MM
    return bool(fits) and _have_same_pixels(first, second)
