"""Attributes that hold text, paths, matrices and arrays of numbers."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.graph.attribute import Attribute, plain, refusal

IDENTITY = frozen_array(np.eye(4), np.float64)


def finite_array(value: Any, place: object, wanted: str) -> np.ndarray:
    """A list, array or tensor of finite numbers as an array, which may share its memory."""
    try:
        array = np.asarray(plain(value))
    except (TypeError, ValueError, RuntimeError):  # ragged rows, or a tensor that numpy cannot hold
        raise refusal(place, value, wanted) from None
    if array.dtype.kind not in "biuf":
        raise refusal(place, value, wanted)
    if not np.isfinite(array).all():
        first = np.argwhere(~np.isfinite(array))[0].tolist()
        raise DgsimError(f"{place} cannot hold NaN or infinity, as at index {first}; give finite numbers.")
    return array


class String(Attribute):
    usual_type = family = "string"
    usual_default = ""

    def checked(self, value: Any, place: object) -> str:
        if not isinstance(value, str):
            raise refusal(place, value, "text")
        return str(value)


class FilePath(String):
    """A file's absolute path, or "" for none. A scene file keeps it relative to itself."""

    def checked(self, value: Any, place: object) -> str:
        text = os.fspath(value) if isinstance(value, os.PathLike) else value
        if not isinstance(text, str) or "\0" in text:
            raise refusal(place, value, "a file's path")
        return os.path.abspath(os.path.expanduser(text)) if text else ""

    def encode(self, value: str) -> Path | str:
        return Path(value) if value else ""


class Matrix(Attribute):
    """A [4, 4] matrix that multiplies row vectors, so that its last row is the translation."""

    usual_type = family = "matrix"
    usual_default = IDENTITY

    def checked(self, value: Any, place: object) -> np.ndarray:
        if value is IDENTITY:
            return value
        wanted = "16 numbers, or 4 rows of 4"
        matrix = finite_array(value, place, wanted)
        if matrix.shape not in ((16,), (4, 4)):
            raise refusal(place, matrix, wanted)
        return frozen_array(matrix if matrix.ndim == 2 else matrix.reshape(4, 4), np.float64)

    def encode(self, value: np.ndarray) -> list[float]:
        return value.ravel().tolist()


class FloatArray(Attribute):
    """[n] float64, held as one value and not as an array plug."""

    usual_type = family = "doubleArray"
    usual_default = ()
    row: ClassVar[tuple[int, ...]] = ()
    wanted: ClassVar[str] = "a flat list of numbers"

    def shaped(self, value: Any, place: object) -> np.ndarray:
        array = finite_array(value, place, self.wanted)
        if array.shape == (0,):
            return array.reshape(0, *self.row)
        if array.ndim == 0 or array.shape[1:] != self.row:
            raise refusal(place, array, self.wanted)
        return array

    def checked(self, value: Any, place: object) -> np.ndarray:
        return frozen_array(self.shaped(value, place), np.float64)


class VectorArray(FloatArray):
    """[n, 3] float64."""

    usual_type = family = "vectorArray"
    row = (3,)
    wanted = "rows of 3 numbers"


class IntArray(FloatArray):
    """[n] int32."""

    usual_type = family = "Int32Array"
    wanted = "a flat list of whole numbers that fit in 32 bits"

    def checked(self, value: Any, place: object) -> np.ndarray:
        array = self.shaped(value, place)
        exact = array.astype(np.float64)
        if np.any((exact != np.floor(exact)) | (np.abs(exact) >= 2**31)):
            raise refusal(place, value, self.wanted)
        return frozen_array(array, np.int32)
