"""The elasticity of all cloths: which tables there are, and what they hold in each frame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from dgsim.gpu import hinge, yielding
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.easing import Easing
from dgsim.solver.elements import Elements, hardest_pull
from dgsim.solver.family import Column
from dgsim.solver.features import Bench, Changes, Frame
from dgsim.solver.groups import YIELDING, Group, needs_of, remembered
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Part
from dgsim.solver.link_order import HOLDS
from dgsim.solver.material_inputs import Bending, Hierarchy, Yielding
from dgsim.solver.multigrid.choice import Choice
from dgsim.solver.multigrid.cloth import Levels
from dgsim.solver.sets import LAGS, Borne, stretches
from dgsim.solver.sheet import yarn_strains
from dgsim.solver.state import Memory, State
from dgsim.solver.tension import Tension, Tensions


class Elasticity:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._changed = bench, Changes()
        self._wholes = [(part.whole, sheet) for part, _ in bench.layout.cloths if (sheet := part.whole.sheet)]
        self._choices = [Choice(part, sheet) for part, sheet in self._wholes]
        self.easings = {part.index: Easing(part, sheet) for part, sheet in self._wholes}

    def prepare(self, inputs: Inputs, state: State, pinned: np.ndarray) -> bytes:
        """`pinned` marks the whole cloths' hard pins. The step is recorded again when the result changes."""
        layout = self._bench.layout
        needs = [needs_of(inputs.bodies[part.index], part.index, state.memory) for part, _ in layout.cloths]
        hierarchies = [inputs.bodies[part.index].effect(Hierarchy) for part, _ in layout.cloths]
        holds = {key: kept for key, kept in state.memory.items() if key[1] == HOLDS}
        with self._changed:
            chosen = [own.takes_multigrid(layout, inputs, pinned) for own in self._choices]
            braced = [need[2] != YIELDING for need in needs]  # only the triangles can take a set in shear
            if self._changed("pins", pinned, chosen, hierarchies, braced):
                self._elements, self._levels = [], {}
                choices = zip(self._wholes, chosen, hierarchies, braced, strict=True)
                for (part, sheet), has_levels, hierarchy, has_braces in choices:
                    own = Elements(part, sheet, pinned[part.rows], not has_levels, hierarchy, has_braces)
                    self._elements.append(own)
                    if has_levels:
                        self._levels[part.index] = Levels(self._bench, own, pinned[part.rows])
            if self._changed("tables", self._changed.keys["pins"], needs, holds):
                free = np.append(~pinned, np.zeros(layout.count + 1 - len(pinned), bool))
                self._build(needs, free, holds)
            if self._changed("tears", self._changed.counts["tables"], layout.version):
                for group in self._groups:
                    group.follow_tears(layout)
        keys = [levels.prepare(inputs.bodies[index]) for index, levels in self._levels.items()]
        return b"".join([b"%d" % self._changed.counts["tables"], *keys])

    def bend_steps(self) -> dict[int, float]:
        """Of the cloths that have levels, by their indices."""
        return {index: levels.bend_step for index, levels in self._levels.items()}

    def _build(self, needs: Sequence[tuple[str, int, int]], free: np.ndarray, holds: Memory) -> None:
        self._groups = []
        kinds = [(need[0], len(own.cords)) for need, own in zip(needs, self._elements, strict=True)]
        for kind in sorted(set(kinds)):
            own = [k for k, found in enumerate(kinds) if found == kind]
            members = [self._elements[k] for k in own]
            self._groups.append(Group(self._bench, members, free, holds, [needs[k] for k in own]))

    def record(self, do: Recorder) -> None:
        for group in self._groups:
            multigrid = [self._levels[k] for own in group.members if (k := own.part.index) in self._levels]
            with do.stage("bend"):
                for levels in multigrid:
                    levels.bend.record_start(do)
                group.hinges.record(do)
                for levels in multigrid:
                    levels.bend.record_end(do)
            with do.stage("multigrid"):
                for levels in multigrid:
                    levels.stretch.record(do, bool(group.loads))
            with do.stage("cords"):
                group.braces.record(do)
                for family in group.cords:
                    family.record(do)
            with do.stage("stretch"):
                group.triangles.record(do)

    def load(self, frame: Frame) -> None:
        keys = {k: easing.load(frame, self._bench.layout.part_of(k)) for k, easing in self.easings.items()}
        shares = {
            k: levels.load(frame, self.easings[k].change, keys[k]) for k, levels in self._levels.items()
        }
        values = [
            (body.material, body.effect(Bending), body.effect(Yielding), hardest_pull(body))
            for k, body in enumerate(frame.after.bodies)
            if k in self.easings
        ]
        with self._changed:
            if self._changed("columns", self._changed.counts["tables"], [*keys.values()], values):
                for group in self._groups:
                    group.write(frame.after.bodies, self.easings)
            if self._changed("shear", self._changed.keys["columns"], self._changed.keys["tears"], frame.dt):
                for group in self._groups:
                    group.share_shear(frame.dt, self.easings)
            if shares and self._changed("shares", self._changed.keys["columns"], [*shares.values()]):
                for group in self._groups:
                    given = zip(group.members, group.hinge_compliances, strict=True)
                    softened = [own / shares.get(member.part.index, 1) for member, own in given]
                    group.hinges.write_column(hinge.COMPLIANCE, softened)
        for group in self._groups:
            for name, (family, column) in group.columns.items():
                family.write_column(column, list(self._recalled(group, name, frame)))
            for family, columns in group.loads:
                family.clear(columns)
            if group.stretches:
                for name, column in zip(LAGS, yielding.SET_LAGS, strict=True):
                    group.triangles.write_column(column, list(self._recalled(group, name, frame)))
                sets = zip(*(own.cord_sets(frame.state.memory) for own in group.sets), strict=True)
                for family, by_cloth in zip(group.cords, sets, strict=False):
                    family.write_column(yielding.CORD_SET, by_cloth)
                    family.write_column(yielding.CORD_SHED, [0.0])
        self._per_load = 1 / (frame.substeps * frame.dt**2)

    def tension(self, part: Part) -> Tension:
        """Of a cloth that is measured. It lasts until `prepare` returns another key."""
        group, place = self._seat(part)
        return group.tension(place, part.index in self._levels)

    def load_tension(self, part: Part, scales: np.ndarray) -> None:
        """For the means over the frame that was loaded, in N/m times `scales` [points, warp and weft]."""
        self.tension(part).load(part, scales * self._per_load)

    def tensions(self, part: Part, scales: np.ndarray) -> Tensions:
        """Those means, once the frame is solved."""
        tension, levels = self.tension(part), self._levels.get(part.index)
        self.load_tension(part, scales)
        tension.run(levels.stretch.loads() if levels else None)
        return tension.read()

    def tensions_by_yarn(self, part: Part) -> list[np.ndarray]:
        """[points, 3, 3] in N/m: of the warp, of the weft, and of both with the shear."""
        first, *others = (
            np.tile(own, (len(part.shape.points), 1)) for own in ((1.0, 0), (0, 1.0), (1.0, 1.0))
        )
        found, tension = self.tensions(part, first).tensors, self.tension(part)
        return [found, *(tension.rescaled(scales * self._per_load).tensors for scales in others)]

    def stretch_per_strain(self, part: Part, body: Body, memory: Memory) -> np.ndarray:
        """As in `Sets`. Cloth that flows bears no more load, so it would never tear by its tension alone."""
        group, place = self._seat(part)
        assert part.sheet
        return group.sets[place].stretch_per_strain(body, part.sheet, memory)

    def _seat(self, part: Part) -> tuple[Group, int]:
        return next(
            (group, place)
            for group in self._groups
            for place, member in enumerate(group.members)
            if member.part.index == part.index
        )

    def rest_lengths(self) -> dict[int, np.ndarray]:
        """As `Frame.rest_lengths`, for the frame that was loaded."""
        changes = {index: easing.change for index, easing in self.easings.items() if easing.change}
        return {index: (first.edges + last.edges) / 2 for index, (first, last) in changes.items()}

    def _recalled(self, group: Group, name: str, frame: Frame) -> Iterator[Column]:
        return (frame.state.memory.get((member.part.index, name), 0.0) for member in group.members)

    def remember(self, frame: Frame) -> Memory:
        memory = {key: kept for easing in self.easings.values() for key, kept in easing.remember().items()}
        for levels in self._levels.values():
            memory |= levels.remember(frame)
        for group in self._groups:
            indices = [member.part.index for member in group.members]
            wanted = [remembered(frame.after.bodies[k], k, frame.state.memory) for k in indices]
            for name in sorted(set().union(*wanted)):
                family, column = group.columns[name]
                found = family.read_column(column, list(self._recalled(group, name, frame)))
                memory |= {
                    (index, name): values
                    for index, names, values in zip(indices, wanted, found, strict=True)
                    if name in names
                }
            if group.stretches:
                memory |= self._taken_over(group, frame, memory)
        return memory

    def _taken_over(self, group: Group, frame: Frame, ended: Memory) -> Memory:
        none = [0.0] * len(group.members)
        memory: dict[tuple[int, str], np.ndarray] = {}
        loads = [
            family.read_column(k, none) for family, own in group.loads for k in range(own.start, own.stop)
        ]
        sheds = [family.read_column(yielding.CORD_SHED, none) for family in group.cords[:-1]]
        for place, (member, sets) in enumerate(zip(group.members, group.sets, strict=True)):
            part = self._bench.layout.part_of(member.part.index)
            body, layouts = frame.after.bodies[part.index], self.easings[part.index].layouts
            if not stretches(body):
                continue
            assert part.sheet and frame.ended is not None
            levels = self._levels.get(part.index)
            carried = np.array([own[place] for own in loads[:3]]) + (levels.stretch.loads() if levels else 0)
            borne = Borne(
                part.sheet,
                frame.after.world.duration,
                carried[:2] * self._per_load,
                np.concatenate([own[place] for own in loads[3:]]) * self._per_load,
                np.concatenate([own[place] for own in sheds]) / frame.dt**2,
                yarn_strains(frame.ended[part.rows], part.sheet.triangles, layouts),
            )
            memory |= sets.taken_over(body, borne, frame.state.memory, ended)
        return memory
