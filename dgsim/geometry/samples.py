"""Animated points that are made one sample at a time, so that a long shot is never in memory whole."""

from __future__ import annotations

import operator
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.geometry.build import checked_sample

_KEPT_BYTES = 32 << 20
_LEAST_KEPT = 4  # the two samples on each side of a frame


class Samples(Sequence[np.ndarray]):
    """Reads as a read-only float32 array [samples, points, 3]. Only a whole number as an index is lazy.

    `make` gives a sample's points. They are checked here, and a fault is blamed on `source`.
    """

    dtype, ndim = np.dtype(np.float32), 3

    def __init__(self, count: int, points: int, make: Callable[[int], Any], source: object) -> None:
        self.shape, self.make, self.source = (count, points, 3), make, str(source)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self._sample, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        chosen, *within = index if isinstance(index, tuple) else (index,)
        if isinstance(chosen, int | np.integer):
            sample = self._sample(range(len(self))[operator.index(chosen)])
            return sample[tuple(within)] if within else sample
        if chosen is Ellipsis:
            return self[:][index]
        parts = [self._sample(int(number))[tuple(within)] for number in np.arange(len(self))[chosen]]
        return frozen_array(parts or np.empty((0, *self.shape[1:]))[(slice(None), *within)], np.float32)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self[:], dtype, copy=copy or None)

    def _sample(self, index: int) -> np.ndarray:
        return checked_sample(self.make(index), index, self.shape[1], source=self.source)


class KeptSamples(Samples):
    """The latest that were used stay the same objects, so that their content keys are found once."""

    def __init__(self, count: int, points: int, make: Callable[[int], Any], source: object) -> None:
        super().__init__(count, points, make, source)
        self._kept: OrderedDict[int, np.ndarray] = OrderedDict()
        self._most = max(_KEPT_BYTES // (12 * max(points, 1)), _LEAST_KEPT)
        self._lock = threading.Lock()

    def _sample(self, index: int) -> np.ndarray:
        with self._lock:
            if index not in self._kept:
                self._kept[index] = super()._sample(index)
                if len(self._kept) > self._most:
                    self._kept.popitem(last=False)
            self._kept.move_to_end(index)
            return self._kept[index]
