"""Work kept between runs, so that a new training point costs only what it changes."""

import hashlib
from collections.abc import Callable
from dataclasses import is_dataclass
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from neuroct.numerics.threads import map_in_threads

BUDGET_BYTES, PIECE_BYTES = 768 * 2**20, 2**24

Result = TypeVar("Result")


class FeatureCache:
    """Entries are keyed by the voxels themselves, so a changed or different scan never meets stale ones.

    `computations` counts how often features had to be computed.
    """

    def __init__(self) -> None:
        self._entries: dict[bytes, tuple[Any, int]] = {}
        self._lock = Lock()  # the tiles of a whole scan are segmented side by side
        self.computations = 0

    def get(self, key: bytes, compute: Callable[[], Result]) -> Result:
        with self._lock:
            if (entry := self._entries.pop(key, None)) is not None:
                self._entries[key] = entry  # the longest unused goes first
                return entry[0]
        result = compute()
        with self._lock:
            self._entries[key] = result, sum(getattr(part, "nbytes", 0) for part in _parts(result))
            while sum(size for _, size in self._entries.values()) > BUDGET_BYTES:
                del self._entries[next(iter(self._entries))]
            self.computations += isinstance(result, np.ndarray)
        return result


def computed(cache: FeatureCache | None, function: Callable[..., Result], *inputs: Any, key: Any = None) -> Result:
    """`function(*inputs)`, once for each content of the inputs, or of a key that stands for them."""
    if cache is None:
        return function(*inputs)
    return cache.get(digest_of((function.__name__, inputs if key is None else key)), lambda: function(*inputs))


def digest_of(value: Any) -> bytes:
    digest = hashlib.sha256()
    for part in _parts(value):
        digest.update(repr(getattr(part, "shape", part)).encode())
        if isinstance(part, np.ndarray | np.generic):
            content = np.ascontiguousarray(part).ravel().view(np.uint8).data
            pieces = (content[start : start + PIECE_BYTES] for start in range(0, len(content), PIECE_BYTES))
            digest.update(b"".join(map_in_threads(lambda piece: hashlib.sha256(piece).digest(), pieces)))
    return digest.digest()


def _parts(value: Any) -> list[Any]:
    """The arrays and plain values in nested tuples and dataclasses."""
    if is_dataclass(value):
        value = tuple(getattr(value, name) for name in value.__dataclass_fields__)
    return [part for item in value for part in _parts(item)] if isinstance(value, tuple) else [value]
