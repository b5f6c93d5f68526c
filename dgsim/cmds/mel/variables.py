"""MEL's variables: each keeps the type of its first value, and lives as long as its block."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, suggestion
from dgsim.cmds.mel.values import Array, Vector, check_size, converted, type_of


@attrs.define
class Slot:
    value: Any

    def get(self, indices: Sequence[int], component: str) -> Any:
        value = self.value
        if indices:
            self._check(indices)
            value = value.get(indices[0]) if isinstance(value, Array) else float(value[tuple(indices)])
        if component and not isinstance(value, Vector):
            raise DgsimError(f"a {type_of(value)} has no .{component}; give a vector.")
        return getattr(value, component) if component else value

    def set(self, indices: Sequence[int], component: str, new: Any) -> None:
        value = self.value
        if component:
            self.get(indices, component)
            new = self.get(indices, "")._replace(**{component: converted(new, "float")})
        if indices:
            self._check(indices)
            if isinstance(value, Array):
                value.set(indices[0], new)
            else:
                value[tuple(indices)] = converted(new, "float")
        elif isinstance(value, Array):
            value.items = converted(new, type_of(value)).items  # a caller may share the array
        elif isinstance(value, np.ndarray):
            self.value = _fitted(new, value.shape)
        else:
            self.value = converted(new, type_of(value))

    def _check(self, indices: Sequence[int]) -> None:
        if isinstance(self.value, np.ndarray) and len(indices) == 2:
            rows, columns = self.value.shape
            if not (0 <= indices[0] < rows and 0 <= indices[1] < columns):
                raise DgsimError(f"a {rows} by {columns} matrix has no element {indices}; count from 0.")
        elif not (isinstance(self.value, Array) and len(indices) == 1):
            raise DgsimError(f"a {type_of(self.value)} has no element {indices}; check its declaration.")


def new_slot(kind: str, sizes: Sequence[int]) -> Slot:
    if kind == "matrix":
        if len(sizes) != 2 or min(sizes) < 1:
            raise DgsimError("a matrix needs its size; write it as in `matrix $m[4][4]`.")
        check_size(sizes[0] * sizes[1])
        return Slot(np.zeros(sizes))
    value = converted(None, kind)
    if sizes:
        value.grow(sizes[0])
    return Slot(value)


def _fitted(new: Any, shape: tuple[int, ...]) -> np.ndarray:
    """`getAttr` gives a matrix as an array."""
    if isinstance(new, int | float):
        return np.full(shape, float(new))
    matrix = np.array(converted(new, "float[]").items) if isinstance(new, Array) else converted(new, "matrix")
    if matrix.shape not in (shape, (shape[0] * shape[1],)):
        raise DgsimError(f"this does not fit a {shape[0]} by {shape[1]} matrix; give that many numbers.")
    return matrix.reshape(shape)


class Scopes:
    """The variables that one procedure, or the top level, can see."""

    def __init__(self, outermost: dict[str, Slot]) -> None:
        self._levels = [outermost]

    @contextlib.contextmanager
    def block(self) -> Iterator[None]:
        self._levels.append({})
        try:
            yield
        finally:
            self._levels.pop()

    def add(self, name: str, slot: Slot) -> Slot:
        self._levels[-1][name] = slot
        return slot

    def find(self, name: str) -> Slot | None:
        for level in reversed(self._levels):
            if name in level:
                return level[name]
        return None

    def __getitem__(self, name: str) -> Slot:
        if slot := self.find(name):
            return slot
        hint = suggestion(name, [known for level in self._levels for known in level])
        raise DgsimError(f"{name} is not declared here; give it a value, or declare it global.{hint}")
