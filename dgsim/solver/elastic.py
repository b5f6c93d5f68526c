"""The tables of hinges, braces, cords and triangles: which there are, and what they hold in each frame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from dgsim.geometry.adjacency import hops
from dgsim.gpu import brace, changing, cord, hinge, membrane, parallel, yielding
from dgsim.gpu.launch.program import Recorder
from dgsim.solver.braces import Sharing
from dgsim.solver.easing import EASE, Easing
from dgsim.solver.elements import Elements
from dgsim.solver.family import Column, Family
from dgsim.solver.features import Bench, Changes, Frame
from dgsim.solver.inputs import Body, Inputs
from dgsim.solver.layout import Part
from dgsim.solver.link_order import HOLDS
from dgsim.solver.material_inputs import Bending, Hierarchy, Order, Rest, Tearing, Yielding
from dgsim.solver.multigrid.choice import Choice
from dgsim.solver.multigrid.cloth import Levels
from dgsim.solver.sets import CREASES, LAGS, SETS, Borne, Sets, creases, stretches
from dgsim.solver.sheet import yarn_strains
from dgsim.solver.state import Memory, State
from dgsim.solver.wear import Wear

WINDING = "winding"  # in `State.memory`
# The passes for hinges, cords, triangles and braces, with their columns. Each kind includes the last.
_PLAIN, _CHANGING, _YIELDING, _PARALLEL = range(4)
_PASSES = (
    ((hinge.BEND, 7), (cord.PULL, 5), (membrane.STRETCH, 11), (brace.PULL, 5)),
    ((changing.BEND, 9), (changing.PULL, 7), (changing.STRETCH, 17), (changing.BRACE, 9)),
    ((yielding.BEND, 14), (yielding.PULL, 12), (yielding.STRETCH, 28), (changing.BRACE, 9)),
    ((parallel.BEND, 14), (parallel.PULL, 12), (parallel.STRETCH, 28), (parallel.BRACE, 9)),
)


def _bending(body: Body) -> Bending:
    return body.effect(Bending) or Bending()


def _remembered(body: Body, index: int, memory: Memory) -> list[str]:
    """The columns that this cloth hands from frame to frame. A set stays when its cause is gone."""
    names = [WINDING] if _bending(body).tracking == "always" else []
    if creases(body) or (index, CREASES[0]) in memory:
        names += CREASES
    if stretches(body) or (index, SETS[0]) in memory:
        names += SETS
    return names


def _is_measured(body: Body) -> bool:
    """Whether anything asks for the cloth's tension."""
    return bool(body.effect(Tearing) or body.effect(Wear))


def _needs(body: Body, index: int, memory: Memory) -> tuple[str, int, int]:
    """The order; and the kinds of pass that the hinges, and the yarns, need."""
    order, names = body.effect(Order), _remembered(body, index, memory)
    moves = body.effect(Rest) is not None or (index, EASE) in memory
    bends = _CHANGING if moves or np.any(_bending(body).dropoff) else _PLAIN
    grows = _CHANGING if moves or _is_measured(body) else _PLAIN
    return (
        order.kind if order else "",
        _YIELDING if CREASES[0] in names else bends,
        _YIELDING if SETS[0] in names else grows,
    )


class _Group:
    """The cloths that are solved in one kind of order, with as many sets of cords."""

    def __init__(
        self,
        bench: Bench,
        members: Sequence[Elements],
        free: np.ndarray,
        holds: Memory,
        needs: Sequence[tuple[str, int, int]],
    ) -> None:
        self.members, ranks, order = members, None, needs[0][0]
        self.sets = list(map(Sets, members))
        bends, grows = (
            _PARALLEL if order == "parallel" else max(own) for own in list(zip(*needs, strict=True))[1:]
        )
        self.creases, self.stretches = bends >= _YIELDING, grows >= _YIELDING
        if order == "sorted":
            is_held = ~free
            for part in (member.part for member in members):
                is_held[part.rows] |= holds.get((part.index, HOLDS), False)
            edges = np.concatenate([member.part.shape.edges + member.part.first for member in members])
            ranks = hops(edges, is_held)

        def family(kind: int, ids: Sequence[np.ndarray]) -> Family:
            work, columns = _PASSES[grows if kind else bends][kind]
            solved = free.copy()
            for member, need in zip(members, needs, strict=True):
                # What pins hold altogether takes a set too.
                solved[member.part.rows] |= kind in (0, 2) and need[2 if kind else 1] == _YIELDING
            shifted = [own + member.part.first for own, member in zip(ids, members, strict=True)]
            return Family(bench, work, columns, shifted, solved, ranks if kind else None, order == "parallel")

        self.hinges = family(0, [member.sheet.hinges for member in members])
        spans = zip(*(member.cords for member in members), strict=True)
        self.cords = [family(1, [cords.ends for cords in span]) for span in spans]
        self.triangles = family(2, [member.sheet.triangles for member in members])
        self.braces = family(3, [member.braces.ends for member in members])
        self.families = [self.hinges, self.braces, *self.cords, self.triangles]
        self.hinge_compliances: list[Column] = []  # by cloth, before any is left to its levels
        self.sharings: list[Sharing] = []
        self.cut_braces: list[np.ndarray] = []
        self.loads: list[tuple[Family, int]] = []  # the columns that add them up
        self.brace_loads = changing.BRACE_LOADS if grows else ()
        # What passes change as they run.
        self.columns = {WINDING: (self.hinges, hinge.LAST_ANGLE)}
        if self.creases:
            self.columns |= {
                name: (self.hinges, at) for name, at in zip(CREASES, yielding.HINGE_KEPT, strict=True)
            }
        if self.stretches:
            kept = zip(SETS, yielding.MEMBRANE_KEPT, strict=True)
            self.columns |= {name: (self.triangles, at) for name, at in kept}
        if grows:
            self.loads = [(self.triangles, column) for column in changing.MEMBRANE_LOADS]
            self.loads += [(family, *changing.CORD_LOADS) for family in self.cords[:-1]]


class Elasticity:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._changed = bench, Changes()
        self._wholes = [(part.whole, sheet) for part, _ in bench.layout.cloths if (sheet := part.whole.sheet)]
        self._choices = [Choice(part, sheet) for part, sheet in self._wholes]
        self.easings = {part.index: Easing(part, sheet) for part, sheet in self._wholes}

    def prepare(self, inputs: Inputs, state: State, pinned: np.ndarray) -> bytes:
        """`pinned` marks the whole cloths' hard pins. The step is recorded again when the result changes."""
        layout = self._bench.layout
        needs = [_needs(inputs.bodies[part.index], part.index, state.memory) for part, _ in layout.cloths]
        hierarchies = [inputs.bodies[part.index].effect(Hierarchy) for part, _ in layout.cloths]
        holds = {key: kept for key, kept in state.memory.items() if key[1] == HOLDS}
        with self._changed:
            chosen = [own.takes_multigrid(layout, inputs, pinned) for own in self._choices]
            braced = [need[2] != _YIELDING for need in needs]  # only the triangles can take a set in shear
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
            if self._changed("tears", self._changed.keys["tables"], layout.version):
                self._follow_tears()
        keys = [levels.prepare(inputs.bodies[index]) for index, levels in self._levels.items()]
        return b"".join([self._changed.keys["tables"], *keys])

    def bend_steps(self) -> dict[int, float]:
        """Of the cloths that have levels, by their indices."""
        return {index: levels.bend_step for index, levels in self._levels.items()}

    def _build(self, needs: Sequence[tuple[str, int, int]], free: np.ndarray, holds: Memory) -> None:
        self._groups = []
        kinds = [(need[0], len(own.cords)) for need, own in zip(needs, self._elements, strict=True)]
        for kind in sorted(set(kinds)):
            own = [k for k, found in enumerate(kinds) if found == kind]
            members = [self._elements[k] for k in own]
            self._groups.append(_Group(self._bench, members, free, holds, [needs[k] for k in own]))

    def _follow_tears(self) -> None:
        layout = self._bench.layout
        for group in self._groups:
            parts = [(own, layout.part_of(own.part.index)) for own in group.members]
            found = {
                place: (part.first, own.patches(part.splitting.gaps(part.torn)))
                for place, (own, part) in enumerate(parts)
                if part.splitting and part.torn
            }
            group.cut_braces = [np.zeros(0, int)] * len(parts)
            for place, (_, (_, braces, *_)) in found.items():
                group.cut_braces[place] = braces.rows[braces.ids.max(1, initial=-1) < 0]
            for kind, family in enumerate(group.families):
                family.patch([(place, first, patches[kind]) for place, (first, patches) in found.items()])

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
            (body.material, body.effect(Bending), body.effect(Yielding))
            for k, body in enumerate(frame.after.bodies)
            if k in self.easings
        ]
        with self._changed:
            if self._changed("columns", self._changed.keys["tables"], [*keys.values()], values):
                for group in self._groups:
                    self._write(group, frame)
            if self._changed("shear", self._changed.keys["columns"], self._changed.keys["tears"], frame.dt):
                for group in self._groups:
                    self._share_shear(group, frame)
            if shares and self._changed("shares", self._changed.keys["columns"], [*shares.values()]):
                for group in self._groups:
                    given = zip(group.members, group.hinge_compliances, strict=True)
                    softened = [own / shares.get(member.part.index, 1) for member, own in given]
                    group.hinges.write_column(hinge.COMPLIANCE, softened)
        for group in self._groups:
            for name, (family, column) in group.columns.items():
                family.write_column(column, list(self._recalled(group, name, frame)))
            for family, column in group.loads:
                family.write_column(column, [0.0])
            for column in group.brace_loads:
                group.braces.write_column(column, [0.0])
            if group.stretches:
                for name, column in zip(LAGS, yielding.SET_LAGS, strict=True):
                    group.triangles.write_column(column, list(self._recalled(group, name, frame)))
                sets = zip(*(own.cord_sets(frame.state.memory) for own in group.sets), strict=True)
                for family, by_cloth in zip(group.cords, sets, strict=False):
                    family.write_column(yielding.CORD_SET, by_cloth)
                    family.write_column(yielding.CORD_SHED, [0.0])
        self._per_load = 1 / (frame.substeps * frame.dt**2)

    def tensions(self, part: Part, scales: np.ndarray) -> np.ndarray:
        """As `Tension.tensors`: the means over the frame just solved, for a cloth that is measured."""
        group, place = self._seat(part)
        none = [0.0] * len(group.members)
        loads = [family.read_column(column, none)[place] for family, column in group.loads]
        loads += [group.braces.read_column(column, none)[place] for column in group.brace_loads]
        carried, pulls = self._carried(part, loads[:3]), np.concatenate(loads[3:])
        return group.members[place].tension.tensors(part, carried, pulls, scales * self._per_load)

    def _carried(self, part: Part, by_triangles: Sequence[np.ndarray]) -> np.ndarray:
        """[warp, weft and shear, t] with what the cloth's levels have carried for them."""
        levels = self._levels.get(part.index)
        return np.array(by_triangles) + (levels.stretch.loads() if levels else 0)

    def stretch_per_strain(self, part: Part, body: Body, memory: Memory) -> np.ndarray:
        """As in `Sets`. Cloth that flows bears no more load, so it would never tear by its tension alone."""
        if not stretches(body):
            return np.ones((1, 2))
        group, place = self._seat(part)
        assert part.sheet
        return group.sets[place].stretch_per_strain(body, part.sheet, memory)

    def _seat(self, part: Part) -> tuple[_Group, int]:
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

    def _write(self, group: _Group, frame: Frame) -> None:
        hinges, braces, cords, triangles = [], [], [], []
        for member, sets in zip(group.members, group.sets, strict=True):
            index = member.part.index
            body, change = frame.after.bodies[index], self.easings[index].change
            hinges.append(member.hinge_columns(body, change))
            braces.append(member.braces.columns(body, change))
            cords.append(member.cord_columns(body, change, stretches(body)))
            triangles.append(member.triangle_columns(body, change))
            if group.creases:
                hinges[-1] += sets.hinge_columns(body)
            if group.stretches:
                triangles[-1] += sets.triangle_columns(body)
                for columns, more in zip(cords[-1], sets.cord_columns(body), strict=True):
                    columns += more
        group.hinges.write(hinges)
        group.hinge_compliances = [columns[hinge.COMPLIANCE] for columns in hinges]
        group.braces.write(braces)
        group.sharings = [own.braces.sharing(frame.after.bodies[own.part.index]) for own in group.members]
        group.triangles.write(triangles)
        for family, by_cloth in zip(group.cords, zip(*cords, strict=True), strict=True):
            family.write(by_cloth)

    def _share_shear(self, group: _Group, frame: Frame) -> None:
        compliances = []
        for member, sharing, cut in zip(group.members, group.sharings, group.cut_braces, strict=True):
            moduli = sharing.left_to_triangles(frame.dt, cut)
            compliances.append(member.shear_compliances(moduli, self.easings[member.part.index].change))
        group.triangles.write_column(membrane.SHEAR_COMPLIANCE, compliances)

    def _recalled(self, group: _Group, name: str, frame: Frame) -> Iterator[Column]:
        return (frame.state.memory.get((member.part.index, name), 0.0) for member in group.members)

    def remember(self, frame: Frame) -> Memory:
        memory = {key: kept for easing in self.easings.values() for key, kept in easing.remember().items()}
        for levels in self._levels.values():
            memory |= levels.remember(frame)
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
            if group.stretches:
                memory |= self._taken_over(group, frame, memory)
        return memory

    def _taken_over(self, group: _Group, frame: Frame, ended: Memory) -> Memory:
        none = [0.0] * len(group.members)
        memory: dict[tuple[int, str], np.ndarray] = {}
        loads = [family.read_column(column, none) for family, column in group.loads]
        sheds = [family.read_column(yielding.CORD_SHED, none) for family in group.cords[:-1]]
        for place, (member, sets) in enumerate(zip(group.members, group.sets, strict=True)):
            part = self._bench.layout.part_of(member.part.index)
            body, change = frame.after.bodies[part.index], self.easings[part.index].change
            if not stretches(body):
                continue
            assert part.sheet and frame.ended is not None
            layouts = change[1].layouts if change else part.sheet.layouts
            borne = Borne(
                part.sheet,
                frame.after.world.duration,
                self._carried(part, [own[place] for own in loads[:3]])[:2] * self._per_load,
                np.concatenate([own[place] for own in loads[3:]]) * self._per_load,
                np.concatenate([own[place] for own in sheds]) / frame.dt**2,
                yarn_strains(frame.ended[part.rows], part.sheet.triangles, layouts),
            )
            memory |= sets.taken_over(body, borne, frame.state.memory, ended)
        return memory
