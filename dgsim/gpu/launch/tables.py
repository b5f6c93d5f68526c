"""Tables of elements, each joining up to four points, stored so that 16 neighbours load as one vector."""

import numpy as np
import torch
import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.team import LINE

LANES = wp.constant(16)


@wp.struct
class Table:
    ids: Ints  # [blocks, width, LANES]
    data: Floats  # [blocks, columns, LANES]
    # A fixed table: the first block of each colour. A list: each worker's length, and its peak.
    marks: Ints
    width: int
    columns: int
    capacity: int  # of one worker's part of a list
    parts: int


def blocked(values: np.ndarray) -> np.ndarray:
    """[elements, columns] as [blocks, columns, LANES]."""
    return values.reshape(len(values) // LANES, LANES, values.shape[1]).transpose(0, 2, 1)


class FixedTable:
    """Elements known ahead, in whole blocks. No two between consecutive `starts` write to one point."""

    def __init__(self, ids: np.ndarray, columns: int, starts: np.ndarray, device: torch.device) -> None:
        self.starts = [int(start) // LANES for start in starts]
        self.blocks = len(ids) // LANES
        self.data = Buffer.zeros((self.blocks, columns, LANES), np.float32, device)
        self._ids = Buffer.of(blocked(ids.astype(np.int32)), device)
        self.struct = bundle(
            Table,
            ids=self._ids,
            data=self.data,
            marks=Buffer.of(np.array(self.starts, np.int32), device),
            width=ids.shape[1],
            columns=columns,
        )

    def size_of(self, first: int, last: int) -> tuple[int, int]:
        """The elements and the bytes in this range of colours."""
        elements = LANES * (self.starts[last] - self.starts[first])
        return elements, 4 * elements * (self.struct.width + self.struct.columns)

    def write_ids(self, ids: np.ndarray) -> None:
        """They must keep to the colours."""
        self._ids.write(blocked(ids.astype(np.int32, copy=False)))

    def id_cells(self, slots: np.ndarray) -> np.ndarray:
        """[slots, width] where their ids lie."""
        width = self.struct.width
        return (slots // LANES * (LANES * (width - 1)) + slots)[:, None] + np.arange(0, LANES * width, LANES)

    def put_ids(self, cells: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """As `write_ids`, for these cells alone. Returns what they held."""
        return self._ids.exchange(cells, ids.astype(np.int32, copy=False))

    def read_ids(self) -> np.ndarray:
        """[blocks, width, LANES]"""
        return self._ids.read()

    def write(self, data: np.ndarray) -> None:
        self.data.write(blocked(data))

    def write_column(self, column: int, values: np.ndarray | float) -> None:
        self.data.write(np.reshape(values, (-1, LANES)) if np.ndim(values) else values, np.s_[:, column])

    def read_column(self, column: int) -> np.ndarray:
        return self.data.read(np.s_[:, column]).ravel()

    def write_columns(self, columns: slice, values: np.ndarray) -> None:
        self.data.write(blocked(values), np.s_[:, columns])

    def read_columns(self, columns: slice) -> np.ndarray:
        """[elements, columns]"""
        values = self.data.read(np.s_[:, columns])
        return values.transpose(0, 2, 1).reshape(-1, values.shape[1])


class GrowingList:
    """Elements that kernels append, each worker to a part of its own. Their order means nothing."""

    def __init__(self, columns: int, capacity: int, workers: int, device: torch.device) -> None:
        self.columns, self.workers, self.device = columns, workers, device
        self._allocate(capacity // workers)

    def _allocate(self, capacity: int) -> None:
        self.capacity = LANES * (capacity // LANES + 1)
        blocks = self.workers * self.capacity // LANES
        self.marks = Buffer.zeros((self.workers, LINE), np.int32, self.device)
        self._ids = Buffer.zeros((blocks, 4, LANES), np.int32, self.device)
        self.struct = bundle(
            Table,
            ids=self._ids,
            data=Buffer.zeros((blocks, self.columns, LANES), np.float32, self.device),
            marks=self.marks,
            width=4,
            columns=self.columns,
            capacity=self.capacity,
            parts=self.workers,
        )

    def length(self) -> int:
        return int(np.minimum(self.marks.read()[:, 0], self.capacity).sum())

    def ids(self) -> np.ndarray:
        """[elements, 4]"""
        parts = self._ids.read().transpose(0, 2, 1).reshape(self.workers, self.capacity, 4)
        return parts[np.arange(self.capacity) < self.marks.read()[:, :1]]

    def peak(self) -> int:
        """The most that one worker has tried to append."""
        return int(self.marks.read()[:, :2].max())

    def bytes_for(self, capacity: int) -> int:
        return 4 * (4 + self.columns) * capacity * self.workers

    def grow(self, capacity: int) -> None:
        """Whatever was recorded with this list has to be recorded again."""
        self._allocate(capacity)


@wp.func_native(f"""
const unsigned block = (unsigned)slot / {LANES}, lane = (unsigned)slot % {LANES};
const int* at = table.ids.data + block * (size_t)table.width * {LANES} + lane;
wp::vec4i ids;
for (int k = 0; k < 4; ++k) ids.c[k] = at[(k < table.width ? k : 0) * {LANES}];
return ids;
""")
def ids_at(table: Table, slot: int) -> wp.vec4i:
    """The points of an element. A narrow table repeats the first."""


_CELL = (
    f"table.data.data[(unsigned(slot) / {LANES} * (size_t)table.columns + column) * {LANES}"
    f" + unsigned(slot) % {LANES}]"
)


@wp.func_native(f"{_CELL} = value;")
def set_cell(table: Table, slot: int, column: int, value: float) -> None: ...


@wp.func_native(f"""
int* length = table.marks.data + worker * {LINE};
#ifdef __CUDA_ARCH__
int place = atomicAdd(length, 1);
#else
int place = (*length)++;
#endif
// A full list keeps counting, so that the frame can be done again with one that is large enough.
unsigned slot = worker * table.capacity + (place < table.capacity ? place : table.capacity - 1);
int* at = table.ids.data + (size_t)(slot / {LANES}) * 4 * {LANES} + slot % {LANES};
for (int k = 0; k < 4; ++k) at[k * {LANES}] = ids.c[k];
return slot;
""")
def append(table: Table, worker: int, ids: wp.vec4i) -> int:
    """Add an element to a list, and return its slot."""


@wp.func
def part_length(table: Table, part: int) -> int:
    return wp.min(table.marks[part * LINE], table.capacity)


@wp.func
def length(table: Table) -> int:
    total = int(0)
    for part in range(table.parts):
        total += part_length(table, part)
    return total


@wp.func
def overflow(table: Table) -> int:
    """1 if the list has ever lacked room."""
    peak = int(0)
    for part in range(table.parts):
        peak = wp.max(peak, wp.max(table.marks[part * LINE], table.marks[part * LINE + 1]))
    return int(peak > table.capacity)


@wp.func
def clear(table: Table) -> None:
    for part in range(table.parts):
        table.marks[part * LINE + 1] = wp.max(table.marks[part * LINE + 1], table.marks[part * LINE])
        table.marks[part * LINE] = 0
