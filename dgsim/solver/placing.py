"""Finding, for one frame, where each tie's sides are among all points."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.base.content import content_key
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.triangulate import triangulate
from dgsim.solver.bonds import Bond, Matter, has_broken_links
from dgsim.solver.carried import carried
from dgsim.solver.inputs import Inputs
from dgsim.solver.layout import Layout
from dgsim.solver.moorings import Moorings
from dgsim.solver.pairing import End, both_ends
from dgsim.solver.seams import SeamHinges, seam_hinges
from dgsim.solver.state import State
from dgsim.solver.tie_inputs import Anchor, Side, Tie, Ties


@attrs.frozen(eq=False)
class _Stand:
    """Where a side's geometry is in one frame's inputs."""

    end: End
    matter: Matter
    first: int | None  # of its points among the cloth's; None if they are led
    touching: np.ndarray  # its vertices among all the solver's points, for contact


@attrs.frozen(eq=False)
class Placed:
    """A bond among all points, where those that are led come after the solver's own."""

    bond: Bond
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


class Placing:
    """Its public lists are of the last frame that was placed."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._triangles: dict[bytes, np.ndarray] = {}
        self._known: dict[tuple[int, bytes], dict[str, Any]] = {}  # by a cloth and its chosen points

    def forget_faces(self) -> None:
        self._known = {}

    def place(self, before: Inputs, inputs: Inputs, state: State) -> None:
        self._known_before, self._known = self._known, {}
        self.placed: list[Placed] = []
        self.anchors: list[tuple[np.ndarray, np.ndarray]] = []  # led points at the frame's start and end
        self.faces: list[np.ndarray] = []
        self.grips: dict[tuple[int, str], np.ndarray] = {}
        self.sides: list[list[np.ndarray]] = []  # each tie's vertices, for contact
        earlier = {(owner, tie.key): tie for owner, tie in _listed(before)}
        for owner, tie in _listed(inputs):
            was = earlier.get((owner, tie.key), tie)
            if tie.mends and not was.mends and has_broken_links(tie, state.memory):
                tie = attrs.evolve(tie, relinks=True)
            first = self._stand(tie.first, was.first, owner, inputs, before, state)
            old = was.second if was.pairing == tie.pairing else tie.second
            if first and tie.pairing == "carried" and first.end.index is not None:
                tie, old, grip = carried(tie, old, first.end, state.memory)
                self.grips |= grip
            second = self._stand(tie.second, old, owner, inputs, before, state)
            if first and second and (placed := self._place(tie, owner, first, second, inputs, state)):
                self.placed.append(placed)
                self.sides.append([first.touching, second.touching])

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
        body, part = inputs.bodies[index], self._layout.part_of(index)
        shape, chosen = part.shape, part.shape.of_input[side.vertices]
        masses = np.full(len(shape.points), np.inf)
        if part.structure:
            masses = part.masses(body)
            key = index, chosen.tobytes()
            known = self._known.setdefault(key, self._known_before.get(key, {}))
            if part.room and "moorings" not in known:
                known["moorings"] = Moorings(part, chosen)
            end = End(
                state.positions[part.rows], shape.triangles, chosen, index, known, known.get("moorings")
            )
        else:
            end = End(start[shape.source], shape.triangles, chosen, None)
        matter = Matter(masses, shape.values(body.surface.thickness), part.shares if part.torn else 1.0)
        touching = np.flatnonzero(end.is_chosen) if part.torn else chosen
        return _Stand(end, matter, part.first if part.structure else None, part.first + touching)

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
    ) -> Placed | None:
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
            firsts.append(self._layout.count + 1 + sum(len(start) for start, _ in self.anchors))
            index, goal = _index_of(side, owner, inputs), _led_points(side, owner, inputs)
            assert goal is not None
            self.anchors.append(
                (
                    stand.end.points,
                    goal if index is None else goal[self._layout.part_of(index).shape.source],
                )
            )
        point, corners = both_ends(
            bond.links, *(at + np.arange(len(end.points)) for at, end in zip(firsts, bond.ends, strict=True))
        )
        ids, first_face = np.column_stack([point, corners]), -1
        if tie.slides and second.first is None:
            first_face = sum(len(faces) for faces in self.faces)
            self.faces.append(second.end.triangles + firsts[1])
        bends = tie.bend > 0 and len(solved) == 2 and len(ids) > 0
        return Placed(
            bond,
            (firsts[0], firsts[1]),
            ids,
            first_face,
            seam_hinges(bond, ids, (firsts[0], firsts[1])) if bends else None,
        )
