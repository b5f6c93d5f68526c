"""The feature that solves every tie: attachments, stitches, seams and springs."""

from __future__ import annotations

import attrs
import numpy as np
import warp as wp

from dgsim.base.content import content_key
from dgsim.geometry.adjacency import meeting_sides
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate
from dgsim.gpu import hinge, links
from dgsim.gpu.colouring import colour
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.spring import LIMP
from dgsim.solver.bonds import Bond, Matter, has_broken_links
from dgsim.solver.carried import carried
from dgsim.solver.family import Family
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.hinges import hinge_angles
from dgsim.solver.inputs import Inputs
from dgsim.solver.pairing import End, both_ends, feet_on
from dgsim.solver.seams import SeamHinges, contact_marks, overlaps, seam_hinges
from dgsim.solver.state import Memory, State
from dgsim.solver.tie_inputs import Anchor, Side, Tie, Ties

_ROWS = ("weights", "offsets", "springs", "pushes", "yielding")


@attrs.frozen(eq=False)
class _Stand:
    """Where a side's geometry is in one frame's inputs."""

    end: End
    matter: Matter
    first: int | None  # of its points among the cloth's; None if they are led
    touching: np.ndarray  # its vertices among all the solver's points, for contact


@attrs.frozen(eq=False)
class _Placed:
    """A bond among all points, where those that are led come after the solver's own."""

    bond: Bond
    owner: int | None
    firsts: tuple[int, int]
    ids: np.ndarray  # [k, 4]
    first_face: int
    hinges: SeamHinges | None


def _listed(inputs: Inputs) -> list[tuple[int | None, Tie]]:
    """Each tie, with the index of the body whose effect it is."""
    owners = [*enumerate(inputs.bodies), (None, inputs.world)]
    return [(index, tie) for index, owner in owners for tie in (owner.effect(Ties) or Ties(())).ties]


def _index_of(side: Side, owner: int | None, inputs: Inputs) -> int | None:
    if side.body is None:
        return owner
    return inputs.identities.index(side.body) if side.body in inputs.identities else None


def _led_points(side: Side, owner: int | None, inputs: Inputs) -> np.ndarray | None:
    """Of a side that is not solved."""
    if isinstance(side.body, Anchor):
        return side.body.points
    index = _index_of(side, owner, inputs)
    return None if index is None else inputs.bodies[index].points


class Tying(Feature):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._changed, self._is_marked = Changes(), False
        self._triangles: dict[bytes, np.ndarray] = {}
        self._known: dict[tuple[int, bytes], dict[str, np.ndarray]] = {}  # by a cloth and its chosen points

    def begin(self, before: Inputs) -> None:
        self._before = before

    def prepare(self, inputs: Inputs, state: State) -> object:
        self._known_before, self._known = self._known, {}
        self._placed: list[_Placed] = []
        self._anchors: list[tuple[np.ndarray, np.ndarray]] = []  # led points at the frame's start and end
        self._faces: list[np.ndarray] = []
        self._grips: dict[tuple[int, str], np.ndarray] = {}
        sides, before = [], self._before
        earlier = {(owner, tie.key): tie for owner, tie in _listed(before)}
        for owner, tie in _listed(inputs):
            was = earlier.get((owner, tie.key), tie)
            if tie.mends and not was.mends and has_broken_links(tie, state.memory):
                tie = attrs.evolve(tie, relinks=True)
            first = self._stand(tie.first, was.first, owner, inputs, before, state)
            old = was.second if was.pairing == tie.pairing else tie.second
            if first and tie.pairing == "carried" and first.end.index is not None:
                tie, old, grip = carried(tie, old, first.end, state.memory)
                self._grips |= grip
            second = self._stand(tie.second, old, owner, inputs, before, state)
            if first and second and (placed := self._place(tie, owner, first, second, inputs, state)):
                self._placed.append(placed)
                sides.append([first.touching, second.touching])
        self._mark(sides)
        if not self._placed:
            return None
        self._pinned = self.bench.layout.pin_strengths(inputs.bodies) >= 1
        with self._changed:
            return self._lay_out(), self._lay_out_hinges()

    def _stand(
        self, side: Side, old: Side, owner: int | None, inputs: Inputs, before: Inputs, state: State
    ) -> _Stand | None:
        """None if its body takes no part. Points are where the frame starts."""
        index, points = _index_of(side, owner, inputs), _led_points(side, owner, inputs)
        if points is None:
            return None
        start = _led_points(old, owner, before)
        start = points if start is None or start.shape != points.shape else start
        if isinstance(side.body, Anchor):
            matter = Matter(np.full(len(points), np.inf), np.zeros(len(points)))
            return _Stand(
                End(start, self._faces_of(side.body), side.vertices, None), matter, None, side.vertices[:0]
            )
        assert index is not None
        body, part = inputs.bodies[index], self.bench.layout.part_of(index)
        shape, chosen = part.shape, part.shape.of_input[side.vertices]
        masses = np.full(len(shape.points), np.inf)
        if part.sheet and body.material:
            masses = shape.values(body.material.density) * part.sheet.point_areas
            key = index, chosen.tobytes()
            known = self._known.setdefault(key, self._known_before.get(key, {}))
            end = End(state.positions[part.rows], shape.triangles, chosen, index, known)
        else:
            end = End(start[shape.source], shape.triangles, chosen, None)
        matter = Matter(masses, shape.values(body.surface.thickness))
        return _Stand(end, matter, part.first if part.sheet else None, part.first + chosen)

    def _faces_of(self, anchor: Anchor) -> np.ndarray:
        """Split as a collapsed mesh would be, since the split must not depend on the frame."""
        if anchor.topology is None:
            return np.zeros((0, 3), int)
        key = content_key(anchor.topology.counts, anchor.topology.indices)
        if key not in self._triangles:
            corners, _ = triangulate(Mesh(np.zeros_like(anchor.points), anchor.topology))
            self._triangles[key] = anchor.topology.indices[corners]
        return self._triangles[key]

    def _place(
        self, tie: Tie, owner: int | None, first: _Stand, second: _Stand, inputs: Inputs, state: State
    ) -> _Placed | None:
        solved = [stand.end.index for stand in (first, second) if stand.end.index is not None]
        if not solved and tie.pairing != "none":
            return None
        ends, matter = (first.end, second.end), (first.matter, second.matter)
        bond = Bond(tie, solved[0] if solved else 0, ends, matter, state.memory)
        firsts = []
        for stand, side in ((first, tie.first), (second, tie.second)):
            if stand.first is not None:
                firsts.append(stand.first)
                continue
            firsts.append(self.bench.layout.count + 1 + sum(len(start) for start, _ in self._anchors))
            index, goal = _index_of(side, owner, inputs), _led_points(side, owner, inputs)
            assert goal is not None
            self._anchors.append(
                (
                    stand.end.points,
                    goal if index is None else goal[self.bench.layout.part_of(index).shape.source],
                )
            )
        point, corners = both_ends(
            bond.links, *(at + np.arange(len(end.points)) for at, end in zip(firsts, bond.ends, strict=True))
        )
        ids, first_face = np.column_stack([point, corners]), -1
        if tie.slides and second.first is None:
            first_face = sum(len(faces) for faces in self._faces)
            self._faces.append(second.end.triangles + firsts[1])
        bends = tie.bend > 0 and len(solved) == 2 and len(ids) > 0
        return _Placed(
            bond,
            owner,
            (firsts[0], firsts[1]),
            ids,
            first_face,
            seam_hinges(bond, ids, (firsts[0], firsts[1])) if bends else None,
        )

    def _mark(self, sides: list[list[np.ndarray]]) -> None:
        bonds = [placed.bond for placed in self._placed]
        is_marked = any(bond.tie.is_seam or bond.tie.excludes for bond in bonds)
        if is_marked or self._is_marked:
            ids = [placed.ids for placed in self._placed]
            self.bench.marks.write(contact_marks(bonds, ids, sides, self.bench.layout.count + 1))
        self._is_marked = is_marked

    def _lay_out(self) -> object:
        """Colour each tie's links. Room is rounded up, so that new links seldom need a new recording."""
        layout, anchors = self.bench.layout, sum(len(start) for start, _ in self._anchors)
        faces = np.concatenate([np.zeros((0, 3), int), *self._faces])
        # Links slide only over points that are led, which no colouring needs.
        solved_ids = [
            np.where(placed.ids < layout.cloth_count, placed.ids, layout.cloth_count)
            for placed in self._placed
        ]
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
        return self._changed.keys["room"]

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
        self._changed.keys.pop("faces", None)

    def _lay_out_hinges(self) -> object:
        ids = [placed.hinges.ids for placed in self._placed if placed.hinges]
        if self._changed("hinges", ids, self._pinned):
            free = np.append(~self._pinned, np.zeros(self.bench.layout.count + 1 - len(self._pinned), bool))
            self._hinges = Family(self.bench, hinge.BEND, 7, ids, free, None, False) if ids else None
        return self._changed.keys["hinges"]

    def load(self, frame: Frame) -> None:
        duration = frame.after.world.duration
        host = {
            name: np.zeros_like(self._buffers[name].read())
            for name in (*_ROWS, "kinds", "face", "ids", "hardest")
        }
        for placed, slots in zip(self._placed, self._slots, strict=True):
            face = placed.bond.links["face"] + placed.first_face if placed.first_face >= 0 else -1
            columns, tie = placed.bond.columns(duration), placed.bond.tie
            if tie.is_seam and tie.pulls_only and tie.stiffness < links.RIGID and len(slots):
                columns["yielding"][:, 2:] = self._overlaps(placed, slots, columns)
            for name, values in (columns | {"ids": placed.ids, "face": face}).items():
                host[name][slots] = (
                    values  # links that nothing can move go to the last, which is never solved
                )
        for name, values in host.items():
            self._buffers[name].write(values)
        if self._anchors:
            start, goal = map(np.concatenate, zip(*self._anchors, strict=True))
            self._buffers["anchors"].write(
                np.stack([goal - frame.origin, goal - start], axis=1).reshape(-1, 3), np.s_[:-1, :3]
            )
        if self._hinges:
            self._hinges.write(
                [
                    [
                        1.0,
                        0.0,
                        1 / np.maximum(placed.bond.tie.bend * placed.hinges.weights, LIMP),
                        0.0,
                        np.inf,
                        0.0,
                        0.0,
                    ]
                    for placed in self._placed
                    if placed.hinges
                ]
            )

    def _overlaps(self, placed: _Placed, slots: np.ndarray, columns: dict[str, np.ndarray]) -> np.ndarray:
        is_free = ~np.append(self._pinned, True).take(placed.ids, mode="clip")
        shares = np.column_stack([np.ones(len(slots)), placed.bond.links["weights"]])
        springs = columns["springs"][:, [0, 2]] * (columns["kinds"] != 0)[:, None]
        return overlaps(placed.ids, shares, placed.bond.inverse_masses() * is_free, slots, springs)

    def record_constraints(self, do: Recorder) -> None:
        if self._hinges:
            self._hinges.record(do)
        for first, last in self._colours:
            do.each(links.SOLVE_LINKS, self._arguments, last, first)

    def remember(self, frame: Frame) -> Memory:
        assert frame.ended is not None
        positions = frame.ended
        memory = dict(self._grips)
        everywhere = np.concatenate(
            [
                positions,
                np.zeros((self.bench.layout.count + 1 - len(positions), 3)),
                *(goal for _, goal in self._anchors),
            ]
        )
        for placed, slots in zip(self._placed, self._slots, strict=True):
            bond = placed.bond
            first, second = (
                attrs.evolve(end, points=everywhere[at : at + len(end.points)])
                for end, at in zip(bond.ends, placed.firsts, strict=True)
            )
            snapped = np.zeros(len(slots), bool)
            if placed.hinges:
                is_bent = np.abs(hinge_angles(everywhere, placed.hinges.ids)) > bond.tie.break_angle
                snapped[placed.hinges.links[is_bent & (placed.hinges.weights > 0)]] = True
            slid = self._slid(placed, slots, first, second) if bond.tie.slides and len(slots) else {}
            memory |= bond.remember(frame.after.world.duration, (first, second), slid, snapped)
        return memory

    def _slid(self, placed: _Placed, slots: np.ndarray, first: End, second: End) -> dict[str, np.ndarray]:
        """Where sliding links have come to. Over cloth they change faces only between frames."""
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
