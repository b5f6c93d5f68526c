"""The order of the contact passes. docs/architecture.md explains them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from dgsim.gpu import (
    candidates,
    couples,
    crossings,
    failsafe,
    intervals,
    lifting,
    repulsion,
    response,
    untangling,
    zones,
)
from dgsim.gpu import contact as flags
from dgsim.gpu.launch.memory import bundle
from dgsim.gpu.launch.program import Recorder
from dgsim.gpu.launch.tables import GrowingList
from dgsim.gpu.pushes import SHARE_PUSHES, WEIGH_POINTS
from dgsim.gpu.tree import Query
from dgsim.solver.contact import ContactBuffers
from dgsim.solver.features import Feature
from dgsim.solver.trees import EDGES, FACES, POINTS

# For each of the two kinds of list: the rule, and the trees whose elements meet. A point or an edge that a
# point meets is listed as a face with no area.
_SEARCHES = (
    (
        (flags.POINT_FACE, POINTS, FACES),
        (flags.POINT_EDGE, POINTS, EDGES),
        (flags.POINT_POINT, POINTS, POINTS),
    ),
    ((flags.EDGE_EDGE, EDGES, EDGES),),
)

_HARD_SEARCHES = (flags.HARD, POINTS, FACES), (flags.HARD, EDGES, EDGES)


def _stage(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def wrap(record: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(record)
        def staged(pipeline: Pipeline, *arguments: Any) -> None:
            with pipeline._do.stage(name):
                record(pipeline, *arguments)

        return staged

    return wrap


class Pipeline:
    """Records only what the rules use."""

    def __init__(self, buffers: ContactBuffers, do: Recorder, features: Sequence[Feature] = ()) -> None:
        self._features = features
        self._buffers, self._do, self._forest = buffers, do, buffers.forest
        self._count, self._cloth_count = buffers.layout.count, buffers.layout.cloth_count
        self._shared, self._steering = buffers.arguments(), buffers.steering()
        self._searches = [[search for search in kind if self._uses(search[0])] for kind in _SEARCHES]

    @_stage("search")
    def open_interval(self) -> None:
        do, buffers = self._do, self._buffers
        for elements in (*buffers.contacts, *buffers.suspects, *buffers.hard):
            do.once(candidates.EMPTY_LIST, buffers.arguments(table=elements))
        do.once(crossings.BEGIN_FINDING, self._shared)
        if self._uses(undone := flags.SAFE | flags.PEELED):
            do.when(buffers.condition(flags.FLAGGED), lambda: self.find_crossings(undone))
        if self._uses(flags.LIFTED):
            self._lift()
        do.once(intervals.PLAN_INTERVAL, self._shared)
        do.each(intervals.PREDICT_PATHS, self._shared, self._count)
        if self._uses(flags.FRONT_ONLY):
            do.each(repulsion.REACH_ZONES, buffers.repulsion(), self._cloth_count)
        do.when(
            buffers.condition(flags.FLAGGED),
            lambda: do.each(untangling.SHIFT_POINTS, self._shared, self._cloth_count),
        )
        listings = [
            (kind, own, buffers.contacts[kind])
            for kind, own in enumerate(self._searches)
            if own or (kind == 0 and self._uses(flags.PEELED))  # peeling makes contacts of its own
        ]
        listings += [(kind, [_HARD_SEARCHES[kind]], pairs) for kind, pairs in enumerate(buffers.hard)]
        if trees := {tree for _, searches, _ in listings for _, *both in searches for tree in both}:
            self._forest.refit(do, trees)
        for kind, searches, contacts in listings:
            found = buffers.found
            sifting = buffers.arguments(table=found, kept=contacts, noted=buffers.suspects[kind])
            do.once(candidates.EMPTY_LIST, sifting)
            for search in searches:
                self._list_pairs(found, *search)
            do.over_list(candidates.KEEP_NEAR[kind], sifting, found)
            self._set_terms(kind, contacts)
        do.once(response.NOTE_CONTACTS, self._steering)

    @_stage("respond")
    def respond(self) -> None:
        do, buffers = self._do, self._buffers
        touch = couples.TOUCH if self._uses(flags.SOLIDS) else response.TOUCH

        def one_pass(lists: Sequence[GrowingList]) -> None:
            for work, elements, crushed in zip(touch, lists, buffers.crushed, strict=True):
                do.over_list(work, buffers.arguments(table=elements, noted=crushed), elements)
            self._share_pushes(lists, self._features)
            for feature in self._features:
                feature.record_pushes(do)
            do.each(response.PUSH_POINTS, self._shared, self._cloth_count)
            do.once(response.END_PASS, self._steering)

        do.when(buffers.condition(flags.TOUCHING), lambda: one_pass(buffers.contacts))
        do.loop(buffers.condition(flags.ITERATING), lambda: one_pass(buffers.crushed))

    @_stage("search")
    def check_interval(self) -> None:
        self._do.each(intervals.COUNT_STRAYS, self._shared, self._cloth_count)
        self._do.once(intervals.JUDGE_STRAYS, self._shared)

    @_stage("make safe")
    def close_interval(self) -> None:
        do = self._do
        do.each(intervals.FINISH_PATHS, self._shared, self._count)
        do.once(intervals.END_INTERVAL, self._shared)
        do.once(intervals.GIVE_UP_IF_LOST, self._steering)
        if self._uses(flags.SAFE):
            do.loop(self._buffers.condition(flags.UNSAFE), self._make_safer)

    @_stage("count crossings")
    def find_crossings(self, rule: int = flags.COUNTED) -> None:
        buffers = self._buffers
        self._do.each(crossings.STAND_STILL, self._shared, self._count)
        self._forest.refit(self._do, (EDGES, FACES))
        contact = buffers.arguments(kept=buffers.contacts[0])
        arguments = self._query(crossings.Piercing, FACES, rule, contact=contact, **buffers.piercing)
        self._do.over_blocks(crossings.MARK_PIERCINGS, arguments, self._forest.leaves[EDGES])

    def _set_terms(self, kind: int, contacts: GrowingList) -> None:
        do, buffers = self._do, self._buffers
        usual, is_hard = buffers.arguments(table=contacts), contacts is not buffers.contacts[kind]
        if self._uses(flags.FRONT_ONLY) and not is_hard:
            do.over_list(repulsion.SET_GAPS[kind], buffers.repulsion(table=contacts), contacts)
        else:
            do.over_list(candidates.SET_GAPS[kind], usual, contacts)
        do.over_list(candidates.SET_TERMS[kind], usual, contacts)
        if self._uses(flags.FRONT_ONLY | flags.REBOUNDING) and contacts is buffers.contacts[0]:
            do.over_list(repulsion.SET_SPRINGS, buffers.repulsion(table=contacts), contacts)

    def _make_safer(self) -> None:
        do, buffers = self._do, self._buffers

        def search_strays() -> None:
            self._forest.refit(do, (POINTS, EDGES, FACES))
            self._list_pairs(buffers.suspects[0], flags.SAFE, POINTS, FACES)
            self._list_pairs(buffers.suspects[1], flags.SAFE, EDGES, EDGES)

        def part() -> None:
            self._share_pushes([buffers.pushes])
            do.each(failsafe.PUSH_PATHS, self._shared, self._cloth_count)
            contact = buffers.arguments(table=buffers.pushes)
            zoning = bundle(zones.Zones, contact=contact, count=self._count, **buffers.zones)
            do.when(buffers.condition(flags.ZONING), lambda: do.once(zones.MOVE_ZONES, zoning))

        do.when(buffers.condition(flags.STRAYED), search_strays)
        for work, suspects in zip(failsafe.SWEEP, buffers.suspects, strict=True):
            do.over_list(work, buffers.arguments(table=suspects, kept=buffers.pushes), suspects)
        do.once(failsafe.JUDGE_ROUND, self._steering)
        do.when(buffers.condition(flags.COLLIDING), part)
        do.once(failsafe.END_ROUND, self._steering)
        do.once(intervals.GIVE_UP_IF_LOST, self._steering)

    @_stage("push out")
    def _lift(self) -> None:
        do, buffers = self._do, self._buffers
        contact = buffers.arguments(kept=buffers.contacts[0])
        all_points, points = self._uses(flags.PUSHED_OUT), self._forest.cloth_leaves[POINTS]
        arguments = self._query(
            lifting.Lifting,
            FACES,
            flags.LIFTED,
            contact=contact,
            all_points=int(all_points),
            **buffers.lifting,
        )

        def lift() -> None:
            self._forest.refit(do, (POINTS, FACES))
            do.over_blocks(lifting.KEEP_NEAREST, arguments, points)
            do.each(lifting.LIFT_POINTS, arguments, self._cloth_count)

        do.each(lifting.REACH_OUT, arguments, self._count)
        if all_points:
            lift()
        else:
            self._forest.refit(do, (POINTS, FACES), lifting.FIT_ZONES)
            do.over_blocks(lifting.MARK_SUNK, arguments, points)
            do.when(buffers.condition(flags.SUNK), lift)

    def _list_pairs(self, found: GrowingList, rule: int, own: int, other: int) -> None:
        work, fields = candidates.LIST_PAIRS, {"kept": found.struct, "edges": int(own == EDGES)}
        if other == POINTS:
            work, fields = candidates.LIST_STRANGERS, fields | self._buffers.neighbours
        arguments = self._query(candidates.Gathering, other, rule, mutual=own == other, **fields)
        # Each pair within one tree is found from its earlier element, and the cloth comes first.
        leaves = self._forest.cloth_leaves if own == other else self._forest.leaves
        self._do.over_blocks(work, arguments, leaves[own])

    def _share_pushes(self, lists: Sequence[GrowingList], features: Sequence[Feature] = ()) -> None:
        self._do.each(WEIGH_POINTS, self._shared, self._cloth_count)
        for feature in features:
            feature.record_weighing(self._do)
        for elements in lists:
            self._do.over_list(SHARE_PUSHES, self._buffers.arguments(table=elements), elements)

    def _query(self, struct: Any, tree: int, rule: int, *, mutual: bool = False, **fields: Any) -> Any:
        query = bundle(Query, root=self._forest.roots[tree], rule=rule, mutual=int(mutual))
        return bundle(struct, trees=self._forest.struct, query=query, **fields)

    def _uses(self, rule: int) -> bool:
        return bool(self._buffers.rules_in_use & rule)
