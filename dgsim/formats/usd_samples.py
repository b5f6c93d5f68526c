"""USD attributes that get time samples only where their values change."""

from __future__ import annotations

from typing import Any

import numpy as np


class Samples:
    """Of one prim and its subsets. It is given frames in order, one apart, and `end_frame` after each."""

    def __init__(self, start: float) -> None:
        self._start = self._frame = start
        self._last: dict[Any, np.ndarray] = {}
        self._now: dict[Any, np.ndarray] = {}

    def set(self, attribute: Any, values: np.ndarray) -> None:
        last = self._last.get(attribute)
        self._now[attribute] = values
        if self._frame == self._start:
            attribute.Set(_array(attribute, values))
        elif last is None or not np.array_equal(last, values):
            self._change(attribute, last, values)

    def keep(self) -> None:
        """This frame has all that the last one had."""
        self._now = dict(self._last)

    def end_frame(self) -> None:
        for attribute in self._last.keys() - self._now.keys():
            self._change(attribute, self._last[attribute], None)
        self._last, self._now, self._frame = self._now, {}, self._frame + 1

    def _change(self, attribute: Any, last: np.ndarray | None, values: np.ndarray | None) -> None:
        # Without a sample just before, USD would blend all the way from the previous one.
        attribute.Set(_array(attribute, last), self._frame - 1)
        attribute.Set(_array(attribute, values), self._frame)


def _array(attribute: Any, values: np.ndarray | None) -> Any:
    from pxr import Sdf

    if values is None:
        return Sdf.ValueBlock()
    return attribute.GetTypeName().type.pythonClass.FromNumpy(np.ascontiguousarray(values))
