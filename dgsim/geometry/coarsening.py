"""Making a mesh coarser and even, to be solved as cloth. Short edges collapse, and thin triangles flip.

No point moves. Borders, UV seams and edges of more than two faces are lines, and stay lines.
"""

from __future__ import annotations

import math

import numpy as np

from dgsim.geometry.adjacency import edge_keys, sides_of
from dgsim.geometry.clashes import CrossingWatch
from dgsim.geometry.collapse import Quadrics, independent_collapses, is_among
from dgsim.geometry.grouping import Grouping, least_of_each
from dgsim.geometry.journal import Changes, Journal
from dgsim.geometry.vectors import cross, dot

__all__ = ["Coarsener", "Edges"]

_POOL = 0.5  # the cheapest share of the points, from which a round picks
_SLOW = 0.08  # the share of the triangles below which two rounds have stalled
_CLOSE_ENOUGH, _NO_RETRY = 1.01, 1.05  # of the target
_FAITHFULNESS = 40.0  # the cost of leaving the surface by some distance, over that of an edge as long
_STRAIGHT = math.cos(math.radians(35))  # a line that turns by more has a corner
_LEAST_COSINE = 0.7  # between a triangle's normals before and after
_FLAT_ENOUGH = 0.85  # the cosine of a fold that a flip may turn
_SLIVERS = 0.14, 0.1, 0.06, 0.03  # twice a triangle's area over its sides' squares; 0.29 if equilateral
_FLIP_GAIN = 1.05
_ATTEMPTS = 3  # to make up for the changes that were taken back
# Times the target: the most triangles that are spent on a gap between layers, and on obstacles.
_FOR_ROOM, _FOR_OBSTACLES = 1.15, 1.5


class Edges:
    """Side 3 t + k of triangle t runs from its corner k to the next."""

    def __init__(self, triangles: np.ndarray, wedges: np.ndarray) -> None:
        keys = edge_keys(sides_of(triangles))
        order = keys.argsort()
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self.keys, self.uses = keys[order[starts]], np.diff(starts, append=len(keys))
        self.ends = np.stack([self.keys >> 32, self.keys & 0xFFFFFFFF])
        self.one, self.other = np.minimum.reduceat(order, starts), np.maximum.reduceat(order, starts)
        wedge_keys = edge_keys(sides_of(wedges))
        self.is_line = (self.uses != 2) | (wedge_keys[self.one] != wedge_keys[self.other])


class Coarsener:
    """A wedge is a point with one of its UVs. `sources` is the first triangle that each has come from."""

    def __init__(
        self,
        points: np.ndarray,
        triangles: np.ndarray,
        wedges: np.ndarray,
        wedge_uvs: np.ndarray,
        obstacles: np.ndarray,
    ) -> None:
        self.triangles, self.wedges, self.sources = triangles.copy(), wedges.copy(), np.arange(len(triangles))
        self._points, self._columns, self._count = points, np.ascontiguousarray(points.T), len(points)
        self._uvs = np.pad(wedge_uvs.T, ((0, 1), (0, 0)))
        self._quadrics, self._random = Quadrics(points, triangles), np.random.default_rng(0)
        self._first_count, self._journal = len(triangles), Journal(len(triangles), len(points))
        self._watch = CrossingWatch(points, triangles, obstacles)
        self._refused = {are_collapses: np.zeros(0, np.int64) for are_collapses in (False, True)}
        self._sliver, self._unsound = _SLIVERS[0], np.zeros(0, np.int64)  # collapses that fail until a flip

    def coarsen(self, target: int) -> None:
        """To about this many triangles, or as near as it can come without harm."""
        for _ in range(_ATTEMPTS):
            self._collapse_to(target)
            for _ in range(3):
                self._flip_some()
            self._untangle(target)
            if len(self.triangles) <= _NO_RETRY * target:
                return

    def _collapse_to(self, target: int) -> None:
        """Where little can collapse, it settles for thinner triangles, which the flips then mend."""
        slivers = list(_SLIVERS)
        while slivers and (count := len(self.triangles)) > _CLOSE_ENOUGH * target:
            self._sliver, self._unsound = slivers[0], np.zeros(0, np.int64)
            for _ in range(2):
                if (excess := len(self.triangles) - target) > 0:
                    self._collapse_some(math.ceil(excess / 2))
            self._flip_some()
            if count - len(self.triangles) < min(_SLOW * count, (count - target) / 2):
                slivers.pop(0)

    def _lengths(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        spans = self._columns.take(a, axis=1) - self._columns.take(b, axis=1)
        return np.sqrt(dot(spans, spans))

    def _collapse_some(self, most: int) -> None:
        edges = Edges(self.triangles, self.wedges)
        starts, ends = edges.ends.ravel(), edges.ends[::-1].ravel()
        order = starts.argsort(kind="stable")
        starts, ends, edge = starts[order], ends[order], order % len(edges.keys)
        is_open = self._may_go(starts, ends, edges.is_line[edge], edges.uses[edge])
        is_open &= ~is_among(starts << 32 | ends, np.union1d(self._refused[True], self._unsound))
        if not len(tried := np.flatnonzero(is_open)):
            return
        tried = tried[self._cheapest(starts[tried], ends[tried], most)]
        going, staying, neighbours = starts[tried], ends[tried], Grouping(starts, ends, self._count)
        collapse, around = neighbours.of(going)
        is_shared = is_among(edge_keys(np.stack([staying[collapse], around], axis=1)), edges.keys)
        is_sound = np.bincount(collapse, is_shared, len(going)) == edges.uses[edge[tried]]
        is_sound &= self._keeps_faces(going, staying)
        self._unsound = np.sort(np.append(self._unsound, (going << 32 | staying)[~is_sound]))
        going, staying = going[is_sound], staying[is_sound]
        chosen = independent_collapses(going, staying, neighbours, self._random)[:most]
        self._collapse(going[chosen], staying[chosen])

    def _may_go(
        self, starts: np.ndarray, ends: np.ndarray, is_line: np.ndarray, uses: np.ndarray
    ) -> np.ndarray:
        """A point on no line may go anywhere, and one within a line that runs on may go along it."""
        degrees = np.bincount(starts, is_line, self._count)
        may_go = degrees[starts] == 0
        back, on = np.flatnonzero(is_line & (degrees[starts] == 2)).reshape(-1, 2).T
        before, after = (self._columns[:, ends[at]] - self._columns[:, starts[at]] for at in (back, on))
        is_straight = -dot(before, after) >= _STRAIGHT * np.sqrt(dot(before, before) * dot(after, after))
        may_go[back] = may_go[on] = is_straight & (uses[back] == uses[on])
        return may_go

    def _cheapest(self, starts: np.ndarray, ends: np.ndarray, most: int) -> np.ndarray:
        """The best collapse of each point, for the points where that is cheap, with the cheapest first."""
        areas = _shapes(self._columns, self.triangles)[1]
        room = np.bincount(self.triangles.ravel(), areas.repeat(3), self._count) / 6
        costs = (
            self._lengths(starts, ends) ** 2
            + room[starts]
            + _FAITHFULNESS * self._quadrics.errors(starts, ends)
        )
        best = least_of_each(starts, costs)
        return best[costs[best].argsort(kind="stable")[: min(math.ceil(_POOL * len(best)), 8 * most + 50)]]

    def _fans(self, going: np.ndarray, staying: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each triangle at a point that goes: the collapse, its row, its new corners and new wedges.

        A wedge with nothing to merge into, as where two pieces touch at a point, becomes -1.
        """
        collapse_of = np.full(self._count, -1)
        collapse_of[going] = np.arange(len(going))
        rows, corners = np.nonzero(collapse_of[self.triangles] >= 0)
        triangles, wedges, each = self.triangles[rows], self.wedges[rows], np.arange(len(rows))
        collapse = collapse_of[triangles[each, corners]]
        dying, stays = np.nonzero(triangles == staying[collapse, None])
        merged = np.full(self._uvs.shape[1], -1)
        merged[wedges[dying, corners[dying]]] = wedges[dying, stays]
        triangles[each, corners], wedges[each, corners] = staying[collapse], merged[wedges[each, corners]]
        remains = np.ones(len(rows), bool)
        remains[dying] = False
        return collapse, rows, triangles, wedges, remains

    def _keeps_faces(self, going: np.ndarray, staying: np.ndarray) -> np.ndarray:
        """No triangle turns far or becomes a sliver, in space or in the UVs."""
        *fans, remains = self._fans(going, staying)
        collapse, rows, triangles, wedges = (part[remains] for part in fans)
        is_harmed = (wedges < 0).any(1)
        is_harmed |= _is_harmed(self._columns, self.triangles[rows], triangles, self._sliver)
        is_harmed |= _is_harmed(self._uvs, self.wedges[rows], wedges, self._sliver / 4)
        return np.bincount(collapse, is_harmed, len(going)) == 0

    def _collapse(self, going: np.ndarray, staying: np.ndarray) -> None:
        collapse, rows, triangles, wedges, remains = self._fans(going, staying)
        self._note(np.stack([going, staying]), collapse, rows, are_collapses=True)
        self.triangles[rows], self.wedges[rows] = triangles, wedges
        self.triangles, self.wedges, self.sources = (
            np.delete(part, rows[~remains], axis=0) for part in (self.triangles, self.wedges, self.sources)
        )
        self._quadrics.merge(going, staying)

    def _flip_some(self) -> None:
        edges = Edges(self.triangles, self.wedges)
        normals, areas, fatness = _shapes(self._columns, self.triangles)
        rows = np.stack([edges.one, edges.other]) // 3
        is_open = ~edges.is_line & (fatness[rows].min(0) < 0.24) & ~is_among(edges.keys, self._refused[False])
        at = np.flatnonzero(is_open)
        rows, sides = rows[:, at], np.stack([edges.one[at], edges.other[at]])
        # With each side from a to b and its far corner c, the new triangles are (c, a, the other's c).
        far = 3 * rows + (sides + 2) % 3
        corners = np.stack([far, sides, far[::-1]], axis=2)
        new, new_wedges = self.triangles.ravel()[corners], self.wedges.ravel()[corners]
        new_normals, new_areas, new_fatness = (
            part.reshape(*part.shape[:-1], 2, -1) for part in _shapes(self._columns, new.reshape(-1, 3))
        )
        gains = new_fatness.min(0) - _FLIP_GAIN * fatness[rows].min(0)
        whole = normals[:, rows].sum(1)
        is_sound = (gains > 0) & (new[0, :, 1] != new[1, :, 1]) & (new[0, :, 0] != new[1, :, 0])
        for own, sizes in ((normals[:, rows], areas[rows]), (new_normals, new_areas)):
            is_sound &= dot(own[:, 0], own[:, 1]) >= _FLAT_ENOUGH * sizes[0] * sizes[1]
        is_sound &= dot(whole, new_normals[:, 0]) > 0
        keys = edge_keys(new[:, :, 0].T)
        tried = np.flatnonzero(is_sound)
        tried = tried[~is_among(keys[tried], edges.keys)]
        for half in range(2):
            tried = tried[~_is_harmed(self._uvs, self.wedges[rows[half, tried]], new_wedges[half, tried], 0)]
        tried = tried[(-gains[tried]).argsort(kind="stable")]
        tried = tried[np.sort(np.unique(keys[tried], return_index=True)[1])]
        ranks, claims = np.arange(len(tried)), np.full(len(self.triangles), len(tried))
        np.minimum.at(claims, rows[:, tried].ravel(), np.tile(ranks, 2))
        tried = tried[(claims[rows[:, tried]] == ranks).all(0)]
        flip = np.tile(np.arange(len(tried)), 2)
        self._note(edges.ends[:, at[tried]], flip, rows[:, tried].ravel(), are_collapses=False)
        self.triangles[rows[:, tried]], self.wedges[rows[:, tried]] = new[:, tried], new_wedges[:, tried]

    def _untangle(self, target: int) -> None:
        """Take back the changes that have made a crossing. Few do, so this is quicker than testing each."""
        is_suspect = self._journal.latest() >= 0
        while is_suspect[self.sources].any():
            rows, latest = np.flatnonzero(is_suspect[self.sources]), self._journal.latest()
            own, other = self._watch.crossing_itself(
                self.triangles, rows, is_roomy=len(self.triangles) < _FOR_ROOM * target
            )
            own, other = self.sources[own], self.sources[other]
            slots = np.where(latest[own] >= latest[other], own, other)
            if len(self.triangles) < _FOR_OBSTACLES * target:
                slots = np.append(slots, self.sources[self._watch.crossing_obstacles(self.triangles, rows)])
            is_suspect = np.bincount(own, minlength=len(latest)) > 0
            if not len(slots := slots[latest[slots] >= 0]):
                return
            undone, culprits = self._journal.take_back(slots)
            self._undo(undone)
            for changes in undone:
                is_suspect[changes.slots] = True
            for changes in culprits:
                self._refuse(changes.starts, changes.ends, are_collapses=changes.are_collapses)

    def _undo(self, undone: list[Changes]) -> None:
        triangles, wedges = np.full((2, self._first_count, 3), -1)
        triangles[self.sources], wedges[self.sources] = self.triangles, self.wedges
        for changes in undone:
            triangles[changes.slots], wedges[changes.slots] = changes.triangles, changes.wedges
            if changes.are_collapses:
                self._quadrics.part(changes.starts, changes.ends)
        self.sources = np.flatnonzero(triangles[:, 0] >= 0)
        self.triangles, self.wedges = triangles[self.sources], wedges[self.sources]

    def _note(self, ends: np.ndarray, owners: np.ndarray, rows: np.ndarray, *, are_collapses: bool) -> None:
        old = self.sources[rows], self.triangles[rows], self.wedges[rows]
        self._journal.rounds.append(Changes(ends[0], ends[1], are_collapses, owners, *old))

    def _refuse(self, starts: np.ndarray, ends: np.ndarray, *, are_collapses: bool) -> None:
        self._refused[are_collapses] = np.sort(np.append(self._refused[are_collapses], starts << 32 | ends))


def _shapes(columns: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[xyz, t] normals, their lengths, which are twice the areas, and the fatness."""
    corners = columns.take(triangles.T, axis=1)
    sides = corners - np.roll(corners, 1, axis=1)
    normals = cross(sides[:, 0], sides[:, 1])
    areas = np.sqrt(dot(normals, normals))
    return normals, areas, areas / dot(sides, sides).sum(0).clip(1e-300)


def _is_harmed(columns: np.ndarray, before: np.ndarray, after: np.ndarray, sliver: float) -> np.ndarray:
    (old, old_areas, was), (new, new_areas, fatness) = _shapes(columns, before), _shapes(columns, after)
    is_turned = (dot(old, new) < _LEAST_COSINE * old_areas * new_areas) & (was > 1e-4)
    return is_turned | (fatness < np.minimum(sliver, 0.7 * was))
