"""Making a tie's links: which vertex is joined to which place."""

from __future__ import annotations

import functools

import attrs
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from dgsim.base.errors import SimulationError
from dgsim.geometry.adjacency import edges_of, meeting_sides, sides_of
from dgsim.geometry.binding import has_area
from dgsim.geometry.footing import Feet, Ground
from dgsim.geometry.grouping import least_of_each
from dgsim.geometry.lengths import lengths_of
from dgsim.solver.moorings import Moorings
from dgsim.solver.tie_inputs import Tie

MOST_LINKS = 2_000_000
_MOST_DISTANCES = 4_000_000  # held at a time
_TRIED = 16  # of the nearest vertices or edges

# One link. Indices are into each side's own points. It runs from `point`, which is on the second side if
# `is_reversed`, to a place among `corners` on the other.
LINK = np.dtype(
    [
        ("point", np.int32),
        ("is_reversed", bool),
        ("corners", np.int32, 3),
        ("weights", np.float32, 3),  # of the corners
        ("face", np.int32),  # among the second side's `triangles`, or -1
        ("beside", np.float32, 3),  # what to add to the weights to come square under the point,
        ("height", np.float32),  # and how far above that it is
        ("length", np.float32),  # when it was made
        ("span", np.float32),  # the length of seam that it stands for
    ]
)


@attrs.frozen(eq=False, slots=False)
class End:
    """A side of a tie, as the solver has its geometry."""

    points: np.ndarray  # [m, 3] now
    all_triangles: np.ndarray
    chosen: np.ndarray  # the point of each of the side's vertices
    index: int | None  # of its body, if that is cloth
    known: dict[str, np.ndarray] = attrs.Factory(dict)  # shared by ends that differ only in `points`
    moorings: Moorings | None = None  # if it can tear. `chosen` is then of the whole cloth.

    @property
    def whole_count(self) -> int:
        return self.moorings.whole_count if self.moorings else len(self.points)

    def origins(self, points: np.ndarray) -> np.ndarray:
        return self.moorings.origins[points] if self.moorings else points

    @functools.cached_property
    def is_chosen(self) -> np.ndarray:
        if self.moorings:
            return self.moorings.is_chosen
        return np.bincount(self.chosen, minlength=len(self.points)) > 0

    @functools.cached_property
    def triangles(self) -> np.ndarray:
        return self.all_triangles[self.is_chosen[self.all_triangles].all(1)]

    @functools.cached_property
    def near_triangles(self) -> np.ndarray:
        a, b, c = self.is_chosen.take(self.all_triangles).T
        return self.all_triangles[np.flatnonzero(a | b | c)]

    @property
    def borders(self) -> np.ndarray:
        """[b, 3] each edge between chosen points that has one face, and then that face's third point."""
        if "borders" not in self.known:
            self.known["borders"] = self._find_borders()
        return self.known["borders"]

    def _find_borders(self) -> np.ndarray:
        triangles = self.near_triangles
        one, other, _ = meeting_sides(triangles)
        rows = np.column_stack([sides_of(triangles), np.roll(triangles, 1, axis=1).ravel()])
        rows = np.delete(rows, np.append(one, other), axis=0)
        return rows[self.is_chosen[rows[:, :2]].all(1)]

    @functools.cached_property
    def edges(self) -> np.ndarray:
        """Between chosen points. A border's points are joined only along it, and not across its corners."""
        edges = edges_of(sides_of(self.near_triangles))
        edges = edges[self.is_chosen[edges].all(1)]
        on_border = np.bincount(self.borders[:, :2].ravel(), minlength=len(self.points)) > 0
        return np.concatenate([self.borders[:, :2], edges[~on_border[edges].all(1)]])

    @functools.cached_property
    def spans(self) -> np.ndarray:
        """[m] half of the edges at each chosen point; or where it has none, the usual edge around them."""
        halves = lengths_of(self.points, self.edges).repeat(2) / 2
        spans = np.bincount(self.edges.ravel(), halves, len(self.points))
        around = lengths_of(self.points, sides_of(self.near_triangles))
        return np.where(spans > 0, spans, np.median(around) if len(around) else 0.01)

    def are_neighbours(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether at most two edges lie between these points, or did before a tear."""
        edges, a, b = map(self.origins, (sides_of(self.near_triangles), a, b))
        count = len(self.points)
        ends = np.concatenate([edges, edges[:, ::-1], np.arange(count).repeat(2).reshape(-1, 2)])
        joined = coo_array((np.ones(len(ends)), ends.T), shape=(count, count)).tocsr()
        return np.asarray((joined[a] * joined[b]).sum(1)).ravel() > 0


def make_links(tie: Tie, first: End, second: End) -> np.ndarray:
    if tie.pairing == "none" or not (len(first.chosen) and len(second.chosen)):
        return np.zeros(0, LINK)
    links = _PAIRINGS[tie.pairing](tie, first, second)
    links["length"] = np.linalg.norm(openings(links, first, second), axis=1)
    is_kept = links["length"] <= tie.max_distance
    if first.index == second.index:
        is_own = first.origins(links["corners"]) == first.origins(links["point"])[:, None]
        is_kept &= ~(is_own & (links["weights"] > 0)).any(1)
    if min(tie.density) < 1:
        shares = curve_at(tie.density, links["length"] / max(tie.max_distance, 1e-30))
        is_kept &= np.random.default_rng(0).random(len(links)) < shares
    links = links[is_kept]
    for is_reversed, end in enumerate((first, second)):
        own = links["is_reversed"] == is_reversed
        points = links["point"][own]
        links["span"][own] = end.spans[points] / np.bincount(points, minlength=1)[points]
    if tie.pairing == "seam":
        links["span"] /= 2  # each side covers the whole seam
    return links


def moored(links: np.ndarray, first: End, second: End) -> np.ndarray:
    """[k, 4] the moorings of each link's point and corners, or -1. Those on a face go with that instead."""
    found = np.full((len(links), 4), -1, np.int32)
    for is_second, end in enumerate((first, second)):
        if end.moorings:
            own = links["is_reversed"] == is_second
            found[own, 0] = end.moorings.of_points(links["point"][own])
            own = ~own & (links["face"] < 0)
            found[own, 1:] = end.moorings.of_places(links["corners"][own], links["weights"][own])
    return found


def after_tears(links: np.ndarray, moorings: np.ndarray, first: End, second: End) -> np.ndarray:
    links = links.copy()
    for is_second, end in enumerate((first, second)):
        if end.moorings:
            own = links["is_reversed"] == is_second
            links["point"][own] = end.moorings.points_at(moorings[own, 0], links["point"][own])
            links["corners"][~own] = end.moorings.points_at(moorings[~own, 1:], links["corners"][~own])
    if second.moorings:
        is_on_face = links["face"] >= 0
        links["corners"][is_on_face] = second.triangles[links["face"][is_on_face]]
    return links


def curve_at(curve: tuple[float, ...], places: np.ndarray) -> np.ndarray:
    return np.interp(places, np.linspace(0, 1, len(curve)), curve)


def both_ends(links: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[k, ...] and [k, 3, ...] what the two sides' points have, at each link's point and at its corners."""
    joined, shift = np.concatenate([first, second]), len(first) * links["is_reversed"]
    return joined[links["point"] + shift], joined[links["corners"] + (len(first) - shift)[:, None]]


def openings(links: np.ndarray, first: End, second: End) -> np.ndarray:
    """[k, 3] from each link's second end to its point."""
    points, corners = both_ends(links, first.points, second.points)
    return np.einsum("kc,kcx->kx", links["weights"], points[:, None] - corners)


def _links(points: np.ndarray, corners: np.ndarray, weights: object = (1, 0, 0)) -> np.ndarray:
    """`corners` is [k] or [k, 3]."""
    links = np.zeros(len(points), LINK)
    links["point"], links["weights"], links["face"] = points, weights, -1
    links["corners"] = corners if corners.ndim == 2 else corners[:, None]
    return links


def _between_vertices(first: End, second: End, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Each pair once."""
    pairs = np.stack([a, b], axis=1)
    return _links(*np.unique(np.sort(pairs) if _are_one(first, second) else pairs, axis=0).T)


def _are_one(first: End, second: End) -> bool:
    return first.index == second.index and np.array_equal(first.is_chosen, second.is_chosen)


def _listed(tie: Tie, first: End, second: End) -> np.ndarray:
    a, b = first.chosen, second.chosen
    if min(len(a), len(b)) == 1:
        a, b = np.broadcast_arrays(a, b)
    return _links(a[: len(b)], b[: len(a)])


def _within(tie: Tie, first: End, second: End) -> np.ndarray:
    a, b = np.flatnonzero(first.is_chosen), np.flatnonzero(second.is_chosen)
    trees = cKDTree(first.points[a]), cKDTree(second.points[b])
    reach = min(tie.max_distance, 1e30)
    if (count := trees[0].count_neighbors(trees[1], reach)) > MOST_LINKS:
        raise SimulationError(
            f"{tie.name} would make {count:,} links, and the most is {MOST_LINKS:,}; lower its greatest "
            f"distance, or give it fewer vertices."
        )
    pairs = trees[0].sparse_distance_matrix(trees[1], reach, output_type="ndarray")
    a, b = a[pairs["i"]], b[pairs["j"]]
    is_kept = ~first.are_neighbours(a, b) if _are_one(first, second) else slice(None)
    return _between_vertices(first, second, a[is_kept], b[is_kept])


def _candidates(
    own: End, places: np.ndarray, owners: np.ndarray, is_one: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a chosen point and one of the nearest `places`, which lie among the points `owners`."""
    points, count = np.flatnonzero(own.is_chosen), min(_TRIED, len(places))
    found = cKDTree(places).query(own.points[points], range(1, count + 1))[1].ravel()
    points = points.repeat(count)
    if not is_one:
        return points, found
    is_kept = ~np.any([own.are_neighbours(points, owner) for owner in owners[found].T], axis=0)
    # Further along its own border is no partner either, unless the border has turned back toward the point.
    chord = np.linalg.norm(places[found] - own.points[points], axis=1)
    way = _along_border(own, points, owners[found, 0], 2.5 * chord.max(initial=0))
    is_kept &= way > 2 * chord + own.spans[points]
    return points[is_kept], found[is_kept]


def _along_border(end: End, a: np.ndarray, b: np.ndarray, limit: float) -> np.ndarray:
    """The length of the shortest way over the side's edges, or infinity beyond `limit`."""
    chosen = np.flatnonzero(end.is_chosen)
    edges, a, b = (np.searchsorted(chosen, ids) for ids in (end.edges, a, b))
    lengths = lengths_of(end.points, end.edges)
    graph = coo_array((lengths + 1e-12, edges.T.astype(np.int32)), shape=(len(chosen),) * 2).tocsr()
    found, size = np.empty(len(a)), max(_MOST_DISTANCES // len(chosen), 1)
    for start in range(0, len(chosen), size):
        own = (a >= start) & (a < start + size)
        sources = np.arange(start, min(start + size, len(chosen)))
        found[own] = dijkstra(graph, directed=False, indices=sources, limit=limit)[a[own] - start, b[own]]
    return found


def _nearest(tie: Tie, first: End, second: End) -> np.ndarray:
    def partners(own: End, other: End) -> tuple[np.ndarray, np.ndarray]:
        others = np.flatnonzero(other.is_chosen)
        points, found = _candidates(own, other.points[others], others[:, None], _are_one(own, other))
        best = _least(points, np.linalg.norm(own.points[points] - other.points[others[found]], axis=1))
        return points[best], others[found[best]]

    pairs = [partners(first, second)] if first.index is not None else []
    pairs += [partners(second, first)[::-1]] if second.index is not None else []
    return _between_vertices(first, second, *np.concatenate(pairs, axis=1))


def _least(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return least_of_each(groups, values) if len(groups) else np.zeros(0, int)


def _seam(tie: Tie, first: End, second: End) -> np.ndarray:
    def onto(own: End, other: End) -> np.ndarray:
        lone = np.setdiff1d(np.flatnonzero(other.is_chosen), other.edges)
        edges = np.concatenate([other.edges, lone.repeat(2).reshape(-1, 2)])
        points, found = _candidates(own, other.points[edges].mean(1), edges, _are_one(own, other))
        start, end = other.points[edges[found].T]
        side, spoke = end - start, own.points[points] - start
        along = np.clip((side * spoke).sum(1) / np.maximum((side * side).sum(1), 1e-30), 0, 1)
        best = _least(points, np.linalg.norm(spoke - along[:, None] * side, axis=1))
        weights = np.stack([1 - along[best], along[best], np.zeros(len(best))], axis=1)
        return _links(points[best], edges[found[best]][:, [0, 1, 1]], weights)

    if _are_one(first, second):
        return onto(first, second)
    back = onto(second, first)
    back["is_reversed"] = True
    return np.concatenate([onto(first, second), back])


def feet_on(places: np.ndarray, surface: End, tie: Tie) -> Feet:
    faces = np.flatnonzero(has_area(surface.points, surface.triangles))
    if not len(faces):
        raise SimulationError(f"{tie.name} has a surface with no faces to hold on to; give it whole faces.")
    ground = Ground(surface.points[surface.triangles[faces]])
    feet = ground.feet(places, ground.nearest(places))
    return attrs.evolve(feet, triangles=faces[feet.triangles])


def _surface(tie: Tie, first: End, second: End) -> np.ndarray:
    points = np.flatnonzero(first.is_chosen)
    feet = feet_on(first.points[points], second, tie)
    links = _links(points, second.triangles[feet.triangles], feet.weights)
    corners = second.points[links["corners"]]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    frames = np.stack([corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], normals], axis=2)
    u, v, links["height"] = np.linalg.solve(frames, feet.offsets[..., None])[..., 0].T
    links["face"], links["beside"] = feet.triangles, np.stack([-u - v, u, v], axis=1)
    return links


_PAIRINGS = {"listed": _listed, "within": _within, "nearest": _nearest, "seam": _seam, "surface": _surface}
