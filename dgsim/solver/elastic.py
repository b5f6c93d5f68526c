"""The tables of hinges, cords and triangles: which there are, and what they hold in each frame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from dgsim.geometry.adjacency import hops
from dgsim.gpu import changing, cord, hinge, membrane, parallel
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.easing import EASE, Easing
from dgsim.solver.elements import Elements
from dgsim.solver.family import Column, Family
from dgsim.solver.features import Bench, Changes, Frame
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.material_inputs import Bending, Order, Rest, Yielding
from dgsim.solver.state import Memory, State

# Names in `State.memory`.
WINDING, CREASES, SETS = "winding", "creases", ("warp set", "weft set", "shear set")
# The passes for hinges, cords and triangles, and how many columns each reads.
_PLAIN = (hinge.BEND, 7), (cord.PULL, 5), (membrane.STRETCH, 11)
_CHANGING = (changing.BEND, 11), (changing.PULL, 6), (changing.STRETCH, 18)
_PARALLEL = (parallel.BEND, 11), (parallel.PULL, 6), (parallel.STRETCH, 18)


def _bending(body: Body) -> Bending:
    return body.effect(Bending) or Bending()


def _remembered(body: Body, index: int, memory: Memory) -> list[str]:
    """The columns that this cloth hands from frame to frame. A set stays when its cause is gone."""
    names = [WINDING] if _bending(body).tracking == "always" else []
    if np.isfinite(_bending(body).yield_angle).any() or (index, CREASES) in memory:
        names.append(CREASES)
    if body.effect(Yielding) or (index, SETS[0]) in memory:
        names += SETS
    return names


def _needs(body: Body, index: int, memory: Memory) -> tuple[str, bool, bool]:
    """The order; and whether the hinges, and the yarns, need more than their plain passes."""
    order, names = body.effect(Order), _remembered(body, index, memory)
    moves = body.effect(Rest) is not None or (index, EASE) in memory
    bends = CREASES in names or bool(np.any(_bending(body).dropoff))
    return order.kind if order else "", moves or bends, moves or SETS[0] in names


class _Group:
    """The cloths that are solved in one kind of order."""

    def __init__(
        self,
        bench: Bench,
        members: Sequence[Elements],
        free: np.ndarray,
        order: str,
        bends: bool,
        grows: bool,
    ) -> None:
        self.members, ranks = members, None
        if order == "from pins":
            edges = np.concatenate([member.part.shape.edges + member.part.first for member in members])
            ranks = hops(edges, ~free)

        def family(kind: int, changes: bool, ids: Sequence[np.ndarray]) -> Family:
            work, columns = (_PARALLEL if order == "parallel" else _CHANGING if changes else _PLAIN)[kind]
            shifted = [own + member.part.first for own, member in zip(ids, members, strict=True)]
            return Family(bench, work, columns, shifted, free, ranks if kind else None, order == "parallel")

        self.hinges = family(0, bends, [member.sheet.hinges for member in members])
        spans = zip(*(member.cords for member in members), strict=True)
        self.cords = [family(1, grows, [cords.ends for cords in span]) for span in spans]
        self.triangles = family(2, grows, [member.sheet.triangles for member in members])
        # What passes change as they run.
        self.columns = {WINDING: (self.hinges, hinge.LAST_ANGLE)}
        if bends or order == "parallel":
            self.columns[CREASES] = self.hinges, changing.HINGE_SET
        if grows or order == "parallel":
            self.columns |= {
                name: (self.triangles, at) for name, at in zip(SETS, changing.MEMBRANE_SETS, strict=True)
            }


class Elasticity:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._changed = bench, Changes()
        self.easings = {part.index: Easing(part, sheet) for part, sheet in bench.layout.cloths}

    def prepare(self, inputs: Inputs, state: State, pinned: np.ndarray) -> bytes:
        """`pinned` marks the hard pins. The step has to be recorded again when the result changes."""
        layout = self._bench.layout
        needs = [_needs(inputs.bodies[part.index], part.index, state.memory) for part, _ in layout.cloths]
        with self._changed:
            if self._changed("pins", pinned):
                self._elements = [Elements(part, sheet, pinned[part.rows]) for part, sheet in layout.cloths]
            if self._changed("tables", self._changed.keys["pins"], needs):
                self._build(needs, np.append(~pinned, np.zeros(layout.count + 1 - len(pinned), bool)))
        return self._changed.keys["tables"]

    def _build(self, needs: Sequence[tuple[str, bool, bool]], free: np.ndarray) -> None:
        self._groups = []
        for order in sorted({need[0] for need in needs}):
            own = [k for k, need in enumerate(needs) if need[0] == order]
            bends, grows = (any(needs[k][kind] for k in own) for kind in (1, 2))
            self._groups.append(
                _Group(self._bench, [self._elements[k] for k in own], free, order, bends, grows)
            )

    def record(self, do: Recorder) -> None:
        for group in self._groups:
            for family in (group.hinges, *group.cords, group.triangles):
                family.record(do)

    def load(self, frame: Frame) -> None:
        keys = [easing.load(frame) for easing in self.easings.values()]
        values = [
            (body.material, body.effect(Bending), body.effect(Yielding), (k, SETS[0]) in frame.state.memory)
            for k, body in enumerate(frame.after.bodies)
            if k in self.easings
        ]
        with self._changed:
            if self._changed("columns", self._changed.keys["tables"], keys, values):
                for group in self._groups:
                    self._write(group, frame)
        for group in self._groups:
            for name, (family, column) in group.columns.items():
                family.write_column(column, list(self._recalled(group, name, frame)))

    def rest_lengths(self) -> dict[int, np.ndarray]:
        """As `Frame.rest_lengths`, for the frame that was loaded."""
        changes = {index: easing.change for index, easing in self.easings.items() if easing.change}
        return {index: (first.edges + last.edges) / 2 for index, (first, last) in changes.items()}

    def _write(self, group: _Group, frame: Frame) -> None:
        hinges, cords, triangles = [], [], []
        for member in group.members:
            index = member.part.index
            body, change = frame.after.bodies[index], self.easings[index].change
            hinges.append(member.hinge_columns(body, change))
            cords.append(member.cord_columns(body, change, (index, SETS[0]) in frame.state.memory))
            triangles.append(member.triangle_columns(body, change))
        group.hinges.write(hinges)
        group.triangles.write(triangles)
        for family, columns in zip(group.cords, zip(*cords, strict=True), strict=True):
            family.write(columns)

    def _recalled(self, group: _Group, name: str, frame: Frame) -> Iterator[Column]:
        return (frame.state.memory.get((member.part.index, name), 0.0) for member in group.members)

    def remember(self, frame: Frame) -> Memory:
        memory = {key: kept for easing in self.easings.values() for key, kept in easing.remember().items()}
        for group in self._groups:
            indices = [member.part.index for member in group.members]
            wanted = [_remembered(frame.after.bodies[k], k, frame.state.memory) for k in indices]
            for name in sorted(set().union(*wanted)):
                family, column = group.columns[name]
                found = family.read_column(column, list(self._recalled(group, name, frame)))
                memory |= {
                    (index, name): values
                    for index, names, values in zip(indices, wanted, found, strict=True)
                    if name in names
                }
        return memory
