"""USD attributes that get time samples only where their values change."""

from __future__ import annotations

from typing import Any

import numpy as np

from dgsim.formats.writer import Shot


class Samples:
    """Of one prim and its subsets. It is given the shot's samples in order, and `end_frame` after each."""

    def __init__(self, shot: Shot) -> None:
        self._shot, self._index = shot, 0
        self._last: dict[Any, np.ndarray] = {}
        self._now: dict[Any, np.ndarray] = {}

    def set(self, attribute: Any, values: np.ndarray) -> None:
        last = self._last.get(attribute)
        self._now[attribute] = values
        if self._index == 0:
            attribute.Set(_array(attribute, values))
        elif last is None or not np.array_equal(last, values):
            self._change(attribute, last, values)

    def keep(self) -> None:
        """This frame has all that the last one had."""
        self._now = dict(self._last)

    def end_frame(self) -> None:
        for attribute in self._last.keys() - self._now.keys():
            self._change(attribute, self._last[attribute], None)
        self._last, self._now, self._index = self._now, {}, self._index + 1

    def _change(self, attribute: Any, last: np.ndarray | None, values: np.ndarray | None) -> None:
        # Without a sample just before, USD would blend all the way from the previous one.
        attribute.Set(_array(attribute, last), self._shot.frame(self._index - 1))
        attribute.Set(_array(attribute, values), self._shot.frame(self._index))


def _array(attribute: Any, values: np.ndarray | None) -> Any:
    from pxr import Sdf

    if values is None:
        return Sdf.ValueBlock()
    return attribute.GetTypeName().type.pythonClass.FromNumpy(np.ascontiguousarray(values))
