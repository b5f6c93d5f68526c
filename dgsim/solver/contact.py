"""The contact pipeline: its buffers, and the order of its passes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import warp as wp

from dgsim.base.errors import SimulationError
from dgsim.gpu import candidates, contact, crossings, failsafe, pushes, response, zones
from dgsim.gpu.launch.memory import Buffer, bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import GrowingList
from dgsim.gpu.launch.tally import new_tally
from dgsim.gpu.points import Points
from dgsim.gpu.tree import Query
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Layout
from dgsim.solver.trees import EDGES, FACES, POINTS, Forest

PAIRS_PER_POINT = 8.0  # that a list has room for at first
MOST_LIST_BYTES = 4 << 30
_PARTING_SPEED = 0.05  # m/s, of bodies that began closer than their thickness
ITERATIONS = 4


def meeting_rules(layout: Layout, bodies: Sequence[Body]) -> np.ndarray:
    """[parts, parts] whether the two collide."""
    ordered = [bodies[part.index] for part in layout.parts]
    collides = np.array([body.surface.collide for body in ordered])
    is_cloth = np.array([body.material is not None for body in ordered])
    rules = collides[:, None] & collides & (is_cloth[:, None] | is_cloth)
    np.fill_diagonal(rules, is_cloth & [body.surface.self_collide for body in ordered])
    return rules.astype(np.int32)


class ContactPipeline:
    def __init__(self, layout: Layout, points: Points, device: torch.device, workers: int) -> None:
        self._layout, self._points, count = layout, points, layout.count + 1
        self.forest = Forest(layout, device)

        def new_list(columns: int) -> GrowingList:
            return GrowingList(columns, int(PAIRS_PER_POINT * layout.cloth_count), workers, device)

        self._found, self._pushes = new_list(2), new_list(pushes.PUSH_COLUMNS)
        self._contacts = [new_list(candidates.CONTACT_COLUMNS) for _ in range(2)]
        self._suspects = [new_list(2) for _ in range(2)]
        self._lists = [self._found, *self._contacts, *self._suspects, self._pushes]
        self._rest_rows = np.zeros((count, 4), np.float32)
        self._rest_rows[:-1, :3] = layout.start - layout.start[0]
        self._rest = Buffer.zeros((count, 4), np.float32, device, wp.vec4)
        self._control = Buffer.zeros((contact.CONTROL_SIZE,), np.int32, device)
        self._tangled = Buffer.zeros((count,), np.int32, device)
        self._pierces = Buffer.zeros((len(self.forest.ids),), np.int32, device)
        self._loads, self._moves = (new_tally(layout.cloth_count, workers, device) for _ in range(2))
        self._zones = {
            "leader": Buffer.zeros((count,), np.int32, device),
            "stirred": Buffer.zeros((count,), np.int32, device),
            "sums": Buffer.zeros((count, 4, 4), np.float32, device, wp.mat44),
            "spread": Buffer.zeros((count, 3, 3), np.float32, device, wp.mat33),
            "lift": Buffer.zeros((count,), np.float32, device),
        }

    def load(self, elapsed: float, is_tangled: bool) -> None:
        self._rest_rows[:, 3] = _PARTING_SPEED * elapsed
        self._rest.write(self._rest_rows)
        control = np.zeros(contact.CONTROL_SIZE, np.int32)
        control[[contact.MOST_ITERATIONS, contact.TANGLED]] = ITERATIONS, is_tangled
        self._control.write(control)
        self._tangled.write(0)
        self._pierces.write(0)
        for elements in self._lists:
            elements.marks.write(0)

    def has_overflowed(self) -> bool:
        """Whether pairs were lost, so that the frame is wrong."""
        return any(elements.peak() > elements.capacity for elements in self._lists)

    def grow_lists(self, solver: str) -> None:
        for elements in self._lists:
            if 1.5 * (peak := elements.peak()) > elements.capacity:
                if elements.bytes_for(2 * peak) > MOST_LIST_BYTES:
                    raise SimulationError(
                        f"{solver} found too many pairs in contact ({peak:,} on one thread). Keep each thickness "
                        "below the length of the mesh's edges, and look for a jump in the pins or colliders."
                    )
                elements.grow(2 * peak)

    def crossing_edges(self) -> np.ndarray:
        """[n, 2] those that the last `find_crossings` found."""
        return self.forest.ids[np.flatnonzero(self._pierces.read()), :2]

    def statistics(self) -> dict[str, Any]:
        c = self._control.read()
        return {
            "pass/round/zone/fail": c[contact.PASSES :].tolist(),
            "peaks": [e.peak() for e in self._lists],
        }

    def open_interval(self, do: Recorder) -> None:
        do.each(candidates.PREDICT_PATHS, self._arguments(), self._layout.count)
        self.forest.refit(do)
        for kind, (contacts, suspects) in enumerate(zip(self._contacts, self._suspects, strict=True)):
            sifting = self._arguments(self._found, contacts, suspects)
            do.once(candidates.EMPTY_LISTS, sifting)
            self._search(do, kind, self._found)
            do.over_list(candidates.KEEP_NEAR[kind], sifting, self._found)
            do.over_list(candidates.SET_TERMS[kind], self._arguments(contacts), contacts)

    def respond(self, do: Recorder) -> None:
        def one_pass() -> None:
            for work, contacts in zip(response.TOUCH, self._contacts, strict=True):
                do.over_list(work, self._arguments(contacts, self._pushes), contacts)
            do.over_list(pushes.SHARE_PUSHES, self._arguments(self._pushes), self._pushes)
            do.each(response.PUSH_POINTS, self._arguments(), self._layout.cloth_count)
            do.once(response.END_PASS, self._steering())

        do.once(response.BEGIN_PASSES, self._steering())
        do.loop(self._condition(contact.ITERATING), one_pass)

    def close_interval(self, do: Recorder) -> None:
        def search_strays() -> None:
            self.forest.refit(do)
            for kind, suspects in enumerate(self._suspects):
                self._search(do, kind, suspects)

        def part() -> None:
            do.over_list(pushes.SHARE_PUSHES, self._arguments(self._pushes), self._pushes)
            do.each(failsafe.PUSH_PATHS, self._arguments(), self._layout.cloth_count)
            zoning = bundle(
                zones.Zones, contact=self._arguments(self._pushes), count=self._layout.count, **self._zones
            )
            do.when(self._condition(contact.ZONING), lambda: do.once(zones.MOVE_ZONES, zoning))

        def one_round() -> None:
            do.when(self._condition(contact.STRAYED), search_strays)
            for work, suspects in zip(failsafe.SWEEP, self._suspects, strict=True):
                do.over_list(work, self._arguments(suspects, self._pushes), suspects)
            do.once(failsafe.JUDGE_ROUND, self._steering())
            do.when(self._condition(contact.COLLIDING), part)
            do.once(failsafe.END_ROUND, self._steering())

        do.each(failsafe.FINISH_PATHS, self._arguments(), self._layout.count)
        do.once(failsafe.BEGIN_ROUNDS, self._steering())
        do.loop(self._condition(contact.UNSAFE), one_round)

    def find_crossings(self, do: Recorder) -> None:
        do.each(crossings.STAND_STILL, self._arguments(), self._layout.count)
        self.forest.refit(do)
        arguments = bundle(
            crossings.Piercing,
            trees=self.forest.struct,
            query=bundle(Query, root=self.forest.roots[FACES], rule=1),
            contact=self._arguments(),
            pierces=self._pierces,
        )
        do.over_blocks(crossings.MARK_PIERCINGS, arguments, self.forest.leaves[EDGES])

    def _search(self, do: Recorder, kind: int, found: GrowingList) -> None:
        """Points against faces, or edges against edges."""
        forest = self.forest
        query = bundle(Query, root=forest.roots[EDGES if kind else FACES], rule=1, mutual=kind)
        arguments = bundle(
            candidates.Gathering, trees=forest.struct, query=query, kept=found.struct, edges=kind
        )
        do.over_blocks(
            candidates.LIST_PAIRS, arguments, forest.cloth_leaves[EDGES] if kind else forest.leaves[POINTS]
        )

    def _condition(self, place: int) -> wp.array:
        return self._control.array[place : place + 1]

    def _steering(self) -> contact.Lists:
        names = ("found", "face_contacts", "edge_contacts", "face_suspects", "edge_suspects", "pushes")
        lists = {name: elements.struct for name, elements in zip(names, self._lists, strict=True)}
        return bundle(contact.Lists, control=self._control, **lists)

    def _arguments(self, *lists: GrowingList) -> contact.Contact:
        """`lists` are the one to read, the one to add to, and the suspects."""
        points = self._points
        return bundle(
            contact.Contact,
            **{
                name: elements.struct
                for name, elements in zip(("table", "kept", "suspects"), lists, strict=False)
            },
            points=points,
            x=points.x,
            s=points.s,
            traits=points.traits,
            start=self.forest.start,
            end=self.forest.end,
            rest=self._rest,
            tangled=self._tangled,
            loads=self._loads,
            moves=self._moves,
            control=self._control,
            cloth_count=self._layout.cloth_count,
        )
