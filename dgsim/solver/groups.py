"""The tables of hinges, braces, cords and triangles that several cloths share, and the passes over them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from dgsim.geometry.adjacency import hops
from dgsim.gpu import brace, changing, cord, hinge, membrane, parallel, yielding
from dgsim.solver.braces import Sharing
from dgsim.solver.easing import EASE, Easing
from dgsim.solver.elements import Elements
from dgsim.solver.family import Column, Family
from dgsim.solver.features import Bench
from dgsim.solver.inputs import Body
from dgsim.solver.layout import Layout
from dgsim.solver.link_order import HOLDS
from dgsim.solver.material_inputs import Bending, Order, Rest, Tearing
from dgsim.solver.sets import CREASES, SETS, Sets, creases, stretches
from dgsim.solver.state import Memory
from dgsim.solver.tension import Tension
from dgsim.solver.wear import Wear

WINDING = "winding"  # in `State.memory`
# The passes for hinges, cords, triangles and braces, with their columns. Each kind includes the last.
_PLAIN, _CHANGING, YIELDING, _PARALLEL = range(4)
_PASSES = (
    ((hinge.BEND, 7), (cord.PULL, 5), (membrane.STRETCH, 11), (brace.PULL, 5)),
    ((changing.BEND, 9), (changing.PULL, 8), (changing.STRETCH, 17), (changing.BRACE, 9)),
    ((yielding.BEND, 14), (yielding.PULL, 13), (yielding.STRETCH, 28), (changing.BRACE, 9)),
    ((parallel.BEND, 14), (parallel.PULL, 13), (parallel.STRETCH, 28), (parallel.BRACE, 9)),
)


def _bending(body: Body) -> Bending:
    return body.effect(Bending) or Bending()


def remembered(body: Body, index: int, memory: Memory) -> list[str]:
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


def needs_of(body: Body, index: int, memory: Memory) -> tuple[str, int, int]:
    """The order; and the kinds of pass that the hinges, and the yarns, need."""
    order, names = body.effect(Order), remembered(body, index, memory)
    moves = body.effect(Rest) is not None or (index, EASE) in memory
    bends = _CHANGING if moves or np.any(_bending(body).dropoff) else _PLAIN
    grows = _CHANGING if moves or _is_measured(body) else _PLAIN
    return (
        order.kind if order else "",
        YIELDING if CREASES[0] in names else bends,
        YIELDING if SETS[0] in names else grows,
    )


class Group:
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
        self.creases, self.stretches = bends >= YIELDING, grows >= YIELDING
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
                solved[member.part.rows] |= kind in (0, 2) and need[2 if kind else 1] == YIELDING
            shifted = [own + member.part.first for own, member in zip(ids, members, strict=True)]
            return Family(bench, work, columns, shifted, solved, ranks if kind else None, order == "parallel")

        self.hinges = family(0, [member.sheet.hinges for member in members])
        spans = zip(*(member.cords for member in members), strict=True)
        self.cords = [family(1, [cords.ends for cords in span]) for span in spans]
        self.triangles = family(2, [member.sheet.triangles for member in members])
        self.braces = family(3, [member.braces.ends for member in members])
        self.families = [self.hinges, self.braces, *self.cords, self.triangles]
        self.hinge_compliances: list[Column] = []  # by cloth, before any is left to its levels
        self._bench, self._tensions = bench, dict[int, Tension]()
        self._sharings: list[Sharing] = []
        self._cut_braces: list[np.ndarray] = []
        self.loads: list[tuple[Family, slice]] = []  # the columns that add them up, the triangles' first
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
            loaded: list[tuple[Family, tuple[int, ...]]] = [(self.triangles, changing.MEMBRANE_LOADS)]
            loaded += [(family, changing.CORD_LOADS) for family in self.cords[:-1]]
            loaded += [(self.braces, changing.BRACE_LOADS)]
            self.loads = [(family, slice(columns[0], columns[-1] + 1)) for family, columns in loaded]

    def tension(self, place: int, has_levels: bool) -> Tension:
        """Of a member that is measured."""
        if place not in self._tensions:
            (triangles, columns), *paths = self.loads
            sources = [triangles.source(columns.start, place)]
            sources += [family.source(k, place) for family, own in paths for k in range(own.start, own.stop)]
            self._tensions[place] = Tension(self._bench, self.members[place], sources, has_levels)
        return self._tensions[place]

    def follow_tears(self, layout: Layout) -> None:
        patches = {}
        self._cut_braces = [np.zeros(0, int)] * len(self.members)
        for place, member in enumerate(self.members):
            part = layout.part_of(member.part.index)
            if part.gaps:  # even while it is whole, so that its first tear causes no pause
                patches[place, part.first] = _, braces, *_ = member.patches(part.gaps)
                self._cut_braces[place] = braces.rows[braces.ids.max(1, initial=-1) < 0]
        for kind, family in enumerate(self.families):
            family.patch([(*where, own[kind]) for where, own in patches.items()])

    def write(self, bodies: Sequence[Body], easings: Mapping[int, Easing]) -> None:
        hinges, braces, cords, triangles = [], [], [], []
        for member, sets in zip(self.members, self.sets, strict=True):
            body, change = bodies[member.part.index], easings[member.part.index].change
            hinges.append(member.hinge_columns(body, change))
            braces.append(member.braces.columns(body, change))
            cords.append(member.cord_columns(body, change))
            triangles.append(member.triangle_columns(body, change))
            if self.creases:
                hinges[-1] += sets.hinge_columns(body)
            if self.stretches:
                triangles[-1] += sets.triangle_columns(body)
                for columns, more in zip(cords[-1], sets.cord_columns(body), strict=True):
                    columns += more
        self.hinges.write(hinges)
        self.hinge_compliances = [columns[hinge.COMPLIANCE] for columns in hinges]
        self.braces.write(braces)
        self._sharings = [own.braces.sharing(bodies[own.part.index]) for own in self.members]
        self.triangles.write(triangles)
        for family, by_cloth in zip(self.cords, zip(*cords, strict=True), strict=True):
            family.write(by_cloth)

    def share_shear(self, dt: float, easings: Mapping[int, Easing]) -> None:
        """After `follow_tears` and `write`, give the triangles what the braces leave them."""
        compliances = [
            member.shear_compliances(sharing.left_to_triangles(dt, cut), easings[member.part.index].change)
            for member, sharing, cut in zip(self.members, self._sharings, self._cut_braces, strict=True)
        ]
        self.triangles.write_column(membrane.SHEAR_COMPLIANCE, compliances)
