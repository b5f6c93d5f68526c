"""The feature that solves every tie: attachments, stitches, seams and springs."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.gpu import hinge
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.spring import LIMP
from dgsim.solver.burdens import lent_masses
from dgsim.solver.events import Events, identities_of
from dgsim.solver.family import Family
from dgsim.solver.features import Bench, Changes, Feature, Frame
from dgsim.solver.hinges import hinge_angles
from dgsim.solver.inputs import Inputs
from dgsim.solver.link_table import LinkTable
from dgsim.solver.placing import Placing
from dgsim.solver.seams import contact_marks
from dgsim.solver.state import Memory, State


class Tying(Feature):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._changed, self._is_marked = Changes(), False
        self._placing = Placing(bench.layout)
        self._links = LinkTable(bench, self._placing)

    def begin(self, before: Inputs) -> None:
        self._before = before

    def follow_tears(self) -> bool:
        self._placing.forget_faces()
        return True

    def prepare(self, inputs: Inputs, state: State) -> object:
        self._placing.place(self._before, inputs, state)
        self._mark()
        if not self._placing.placed:
            return None
        self._pinned = pinned = self.bench.layout.pin_strengths(inputs.bodies) >= 1
        with self._changed:
            return self._links.prepare(pinned), self._lay_out_hinges(pinned)

    def added_masses(self, inputs: Inputs) -> np.ndarray | None:
        return lent_masses(self.bench.layout, inputs, self._placing.placed, self._pinned)

    def tied_points(self) -> list[np.ndarray]:
        return [placed.ids[placed.bond.is_whole] for placed in self._placing.placed]

    def held_points(self, duration: float) -> list[np.ndarray]:
        is_led = np.append(self._pinned, True)
        return [
            own.ids[own.bond.fixes_points(duration) & is_led.take(own.ids[:, 1:], mode="clip").all(1), 0]
            for own in self._placing.placed
            if own.bond.ends[0].index in self.bench.stiff_solids
        ]

    def _mark(self) -> None:
        bonds = [placed.bond for placed in self._placing.placed]
        is_marked = any(bond.tie.is_seam or bond.tie.excludes for bond in bonds)
        if is_marked or self._is_marked:
            ids = [placed.ids for placed in self._placing.placed]
            self.bench.marks.write(
                contact_marks(bonds, ids, self._placing.sides, self.bench.layout.count + 1)
            )
        self._is_marked = is_marked

    def _lay_out_hinges(self, pinned: np.ndarray) -> object:
        ids = [placed.hinges.ids for placed in self._placing.placed if placed.hinges]
        if self._changed("hinges", ids, pinned):
            free = np.append(~pinned, np.zeros(self.bench.layout.count + 1 - len(pinned), bool))
            self._hinges = Family(self.bench, hinge.BEND, 7, ids, free, None, False) if ids else None
        return self._changed.keys["hinges"]

    def load(self, frame: Frame) -> None:
        self._links.load(frame)
        if self._hinges:
            stiffnesses = [
                own.bond.tie.bend * own.hinges.weights for own in self._placing.placed if own.hinges
            ]
            # Flat at rest, with no damping, limit or count of turns.
            self._hinges.write([[1, 0, 1 / np.maximum(own, LIMP), 0, np.inf, 0, 0] for own in stiffnesses])

    def record_constraints(self, do: Recorder) -> None:
        if self._hinges:
            self._hinges.record(do)
        self._links.record(do)

    def remember(self, frame: Frame) -> Memory:
        assert frame.ended is not None
        positions = frame.ended
        memory, self._events = dict(self._placing.grips), []
        everywhere = np.concatenate(
            [
                positions,
                np.zeros((self.bench.layout.count + 1 - len(positions), 3)),
                *(goal for _, goal in self._placing.anchors),
            ]
        )
        for number, placed in enumerate(self._placing.placed):
            bond = placed.bond
            first, second = (
                attrs.evolve(end, points=everywhere[at : at + len(end.points)])
                for end, at in zip(bond.ends, placed.firsts, strict=True)
            )
            snapped = np.zeros(len(bond.links), bool)
            if placed.hinges:
                is_bent = np.abs(hinge_angles(everywhere, placed.hinges.ids)) > bond.tie.break_angle
                snapped[placed.hinges.links[is_bent & (placed.hinges.weights > 0)]] = True
            slid = self._links.slid(number, first, second) if bond.tie.slides and len(bond.links) else {}
            memory |= bond.remember(frame.after.world.duration, (first, second), slid, snapped)
            if (broken := bond.broken_by(memory)).any():
                bodies = identities_of(
                    frame.after, *(end.index for end in bond.ends if end.index is not None)
                )
                self._events.append(Events("break", bodies, everywhere[placed.ids[broken, 0]]))
        return memory

    def events(self, frame: Frame) -> list[Events]:
        return self._events
