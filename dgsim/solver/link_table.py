"""The links of all ties on the device."""

from __future__ import annotations

import numpy as np
import warp as wp

from dgsim.geometry.adjacency import meeting_sides
from dgsim.gpu import links
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.features import Bench, Changes, Frame
from dgsim.solver.pairing import End, feet_on
from dgsim.solver.placing import Placed, Placing
from dgsim.solver.seams import overlaps

_ROWS = ("weights", "offsets", "springs", "pushes", "yielding")


class LinkTable:
    def __init__(self, bench: Bench, placing: Placing) -> None:
        self.bench, self._placing, self._changed = bench, placing, Changes()

    def prepare(self, pinned: np.ndarray) -> bytes:
        """The step has to be recorded again when the result changes."""
        self._pinned = pinned
        with self._changed:
            self._lay_out()
        return self._changed.keys["room"]

    def _lay_out(self) -> None:
        """Colour each tie's links. Room is rounded up, so that new links seldom need a new recording."""
        layout, anchors = self.bench.layout, sum(len(start) for start, _ in self._placing.anchors)
        faces = np.concatenate([np.zeros((0, 3), int), *self._placing.faces])
        # Links slide only over points that are led, which no colouring needs. The whole cloth's serves
        # for any tear.
        origins = np.append(layout.origins()[: layout.cloth_count], layout.cloth_count)
        solved_ids = [origins.take(placed.ids, mode="clip") for placed in self._placing.placed]
        if self._changed("links", solved_ids, self._pinned):
            self._slots: list[np.ndarray] = []
            self._colours: list[tuple[int, int]] = []
            free = np.append(~self._pinned, False)
            for ids in solved_ids:
                slots, starts = colour(ids, free)
                sizes = 2 ** np.ceil(np.log2(np.maximum(np.diff(starts), 1))).astype(int)
                first = self._colours[-1][1] if self._colours else 0
                bounds = first + np.cumsum([0, *sizes])
                places, own = (
                    np.arange(len(slots)) + np.repeat(bounds[:-1] - starts[:-1], np.diff(starts)),
                    np.full(len(ids), -1),
                )
                own[slots[slots >= 0]] = places[slots >= 0]
                self._slots.append(own)
                self._colours += zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)
        if self._changed("room", self._colours, anchors, len(faces)):
            self._allocate(1 + (self._colours[-1][1] if self._colours else 0), anchors, len(faces))
        if self._changed("faces", self._changed.keys["room"], faces) and len(faces):
            one, other, _ = meeting_sides(faces)
            beyond = np.full(faces.size, -1, np.int32)
            beyond[one], beyond[other] = other // 3, one // 3
            self._buffers["faces"].write(faces.astype(np.int32), np.s_[:-1, :3])
            self._buffers["beyond"].write(np.roll(beyond.reshape(-1, 3), -1, axis=1), np.s_[:-1, :3])

    def _allocate(self, count: int, anchors: int, faces: int) -> None:
        device = self.bench.device
        self._buffers = {name: Buffer.zeros((count, 4), np.float32, device, wp.vec4) for name in _ROWS}
        self._buffers["anchors"] = Buffer.zeros((2 * anchors + 1, 4), np.float32, device, wp.vec4)
        self._buffers |= {name: Buffer.zeros((count,), np.int32, device) for name in ("kinds", "face")}
        self._buffers["hardest"] = Buffer.zeros((count,), np.float32, device)
        sizes = {"ids": count, "faces": faces + 1, "beyond": faces + 1}
        self._buffers |= {
            name: Buffer.zeros((size, 4), np.int32, device, wp.vec4i) for name, size in sizes.items()
        }
        self._arguments = bundle(
            links.Links, points=self.bench.points, first_anchor=self.bench.layout.count + 1, **self._buffers
        )
        self._changed.forget("faces")

    def load(self, frame: Frame) -> None:
        duration = frame.after.world.duration
        host = {
            name: np.zeros_like(self._buffers[name].read())
            for name in (*_ROWS, "kinds", "face", "ids", "hardest")
        }
        for placed, slots in zip(self._placing.placed, self._slots, strict=True):
            face = placed.bond.links["face"] + placed.first_face if placed.first_face >= 0 else -1
            columns, tie = placed.bond.columns(duration), placed.bond.tie
            if tie.is_seam and tie.pulls_only and tie.stiffness < links.RIGID and len(slots):
                columns["yielding"][:, 2:] = self._overlaps(placed, slots, columns)
            for name, values in (columns | {"ids": placed.ids, "face": face}).items():
                # Links that nothing can move go to the last slot, which is never solved.
                host[name][slots] = values
        for name, values in host.items():
            self._buffers[name].write(values)
        if self._placing.anchors:
            start, goal = map(np.concatenate, zip(*self._placing.anchors, strict=True))
            self._buffers["anchors"].write(
                np.stack([goal - frame.origin, goal - start], axis=1).reshape(-1, 3), np.s_[:-1, :3]
            )

    def _overlaps(self, placed: Placed, slots: np.ndarray, columns: dict[str, np.ndarray]) -> np.ndarray:
        is_free = ~np.append(self._pinned, True).take(placed.ids, mode="clip")
        shares = np.column_stack([np.ones(len(slots)), placed.bond.links["weights"]])
        springs = columns["springs"][:, [0, 2]] * (columns["kinds"] != 0)[:, None]
        return overlaps(placed.ids, shares, placed.bond.inverse_masses() * is_free, slots, springs)

    def record(self, do: Recorder) -> None:
        for first, last in self._colours:
            do.each(links.SOLVE_LINKS, self._arguments, last, first)

    def slid(self, number: int, first: End, second: End) -> dict[str, np.ndarray]:
        """Where sliding links have come to. Over cloth they change faces only between frames."""
        placed, slots = self._placing.placed[number], self._slots[number]
        known = placed.bond.links
        if placed.first_face < 0:
            feet = feet_on(first.points[known["point"]], second, placed.bond.tie)
            faces, weights = feet.triangles, feet.weights
        else:
            faces = np.where(
                slots >= 0, self._buffers["face"].read()[slots] - placed.first_face, known["face"]
            )
            weights = np.where(
                slots[:, None] >= 0, self._buffers["weights"].read()[slots, :3], known["weights"]
            )
        return {"face": faces, "corners": second.triangles[faces], "weights": weights}
