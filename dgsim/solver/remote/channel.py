"""Values sent between two processes of ours. An array that the other side has is not sent again."""

from __future__ import annotations

import io
import itertools
import pickle
from typing import Any

import numpy as np

from dgsim.base.content import is_frozen


class Channel:
    """One end. Both remember the arrays of the last request and its answer, and number them alike.

    An array that comes back is the same object again, so it is hashed once and kept states share it.
    Arrays must not be written to once they have been sent.
    """

    def __init__(self) -> None:
        self._arrays: dict[int, np.ndarray] = {}
        self._used: set[int] = set()
        self._count = 0

    def packed(self, value: object) -> bytes:
        numbers, new = {id(array): number for number, array in self._arrays.items()}, list[np.ndarray]()
        used = set[int]()

        def number_of(item: object) -> int | None:
            if type(item) is not np.ndarray:
                return None
            if id(item) not in numbers:
                numbers[id(item)] = self._count + len(new)
                new.append(item)
            used.add(numbers[id(item)])
            return numbers[id(item)]

        stream = io.BytesIO()
        type("Packer", (pickle.Pickler,), {"persistent_id": staticmethod(number_of)})(stream).dump(value)
        self._add(new)
        self._used |= used
        return pickle.dumps((new, list(map(is_frozen, new)), stream.getvalue()), protocol=4)

    def unpacked(self, message: bytes) -> Any:
        new, frozen, content = pickle.loads(message)
        for array in itertools.compress(new, frozen):
            array.flags.writeable = False
        self._add(new)

        def array_of(number: int) -> np.ndarray:
            self._used.add(number)
            return self._arrays[number]

        unpacker = type("Unpacker", (pickle.Unpickler,), {"persistent_load": staticmethod(array_of)})
        return unpacker(io.BytesIO(content)).load()

    def end_exchange(self) -> None:
        self._arrays, self._used = {number: self._arrays[number] for number in self._used}, set()

    def _add(self, arrays: list[np.ndarray]) -> None:
        self._arrays.update(enumerate(arrays, self._count))
        self._count += len(arrays)
