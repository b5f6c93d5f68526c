"""Fewer and coarser strands, which all the visible ones follow."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import coo_array, csr_array

from dgsim.geometry import guide_choice
from dgsim.geometry.curve_frames import SegmentTurns
from dgsim.geometry.curve_groups import curve_of_points, fractions_along, neighbours_among, segment_lengths
from dgsim.geometry.grouping import places_along
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.opening import Opening, first_copies
from dgsim.geometry.proxy import Proxy, Showing
from dgsim.geometry.turns import least_best_turn

if TYPE_CHECKING:
    from dgsim.geometry.broken_guides import BrokenGuides

__all__ = ["StrandProxy", "located", "turned"]

_FEWEST_SEGMENTS = (2, 4)  # of an open and of a closed curve, so that it can still bend


class StrandProxy(Proxy):
    """Its points are some of the visible ones.

    A guide is a spline through them, which carries the detail between. Any other strand starts at its own
    root, and each of its segments turns and stretches as its guides do that far from theirs.
    """

    _last_broken: tuple[Opening, BrokenGuides] | None = None

    def __init__(self, rest: Mesh, segment_share: float, guide_share: float) -> None:
        self._rest, self._curves = rest.points.astype(np.float64), _Curves(rest)
        self._topology = topology = rest.topology
        likenesses = guide_choice.likenesses(rest)
        guides = guide_choice.evenly_spread(likenesses, max(round(guide_share * len(likenesses)), 1))
        self.nearest, counts = _kept_points(topology, guides, segment_share)
        self.mesh = Mesh(
            rest.points[self.nearest], Topology((), (), curve_counts=counts, cyclic=topology.cyclic[guides])
        )
        self._turns, self._coarse = SegmentTurns(self.mesh), _Curves(self.mesh)
        self.stand_ins = np.zeros(len(rest.points), np.int64)
        is_guide = np.isin(np.arange(len(likenesses)), guides)
        self._on_guides, self._following = (
            np.flatnonzero(it[self._curves.owners]) for it in (is_guide, ~is_guide)
        )
        self._held: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
        self._bind_guides()
        if len(followers := np.flatnonzero(~is_guide)):
            self._bind_followers(
                followers, guides, *guide_choice.nearest_guides(likenesses[guides], likenesses[followers])
            )
        self._posed_at_rest = self._posed(self._rest[self.nearest])

    def shown(self, points: np.ndarray) -> np.ndarray:
        return self._rest + (self._posed(np.asarray(points, np.float64)) - self._posed_at_rest)

    def visible_opening(self, opening: Opening | None) -> Opening | None:
        return self._broken(opening).opening if opening else None

    def _showing_opened(self, opening: Opening, pinned: np.ndarray) -> Showing:
        broken, firsts = self._broken(opening), first_copies(opening.sources)
        return lambda points: broken.shown(points[firsts])

    def _broken(self, opening: Opening) -> BrokenGuides:
        from dgsim.geometry.broken_guides import BrokenGuides  # a subclass

        if not (self._last_broken and self._last_broken[0] == opening):
            self._last_broken = self._last_opened = None  # or its copy would keep all the earlier ones
            self._last_broken = opening, BrokenGuides(self, opening)
        return self._last_broken[1]

    def driven(self, visible: np.ndarray) -> np.ndarray:
        return visible[self.nearest]

    def values(self, visible: np.ndarray) -> np.ndarray:
        return visible[self.nearest]

    def spread(self, own: np.ndarray) -> np.ndarray:
        """A follower has what its guides have that far from their roots."""
        found = np.empty(len(self._rest))
        found[self._on_guides] = self._shares @ own
        if len(self._following):
            found[self._following] = self._blend @ own[self.mesh.topology.segments].mean(1)
        return found

    def held_at(self, visible: np.ndarray, vertices: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The rest of each strand goes along, so that it has no kink there."""
        moves = np.zeros((len(visible) + 1, 3))
        moves[vertices] = targets - visible[vertices]
        if not (self._held and np.array_equal(self._held[0], vertices)):
            self._held = vertices, *neighbours_among(self._topology, vertices)
        _, before, after = self._held
        if (before == after).all():
            return super().held_at(visible + moves[before], vertices, targets)
        distances = self._curves.distances
        t = _over(distances - distances[before], distances[after] - distances[before])[:, None]
        return super().held_at(visible + (1 - t) * moves[before] + t * moves[after], vertices, targets)

    def per_length(self, visible: np.ndarray) -> np.ndarray:
        """The same for an amount per length, such as mass: each guide keeps its total and its balance."""
        amounts = self._shares.T @ (visible * self._curves.extents)[self._on_guides]
        extents = self._coarse.extents
        return np.divide(amounts, extents, out=self.values(visible), where=extents > 0)

    def least_onwards(self, visible: np.ndarray) -> np.ndarray:
        """For each of its points, the least of the visible values from there up to the next."""
        return np.minimum.reduceat(visible[self._on_guides], np.searchsorted(self._on_guides, self.nearest))

    def _bind_guides(self) -> None:
        coarse, points, count = self._coarse, self._on_guides, len(self.nearest)
        before = np.searchsorted(self.nearest, points, side="right") - 1
        after = coarse.next[before]
        arcs = np.bincount(before, self._curves.lengths[points], count)
        passed = self._curves.distances[points] - self._curves.distances[self.nearest[before]]
        t = _over(passed, arcs[before]).clip(0, 1)
        self.stand_ins[points] = np.where(t > 0.5, after, before)
        self._shares = _matrix([before, after], [1 - t, t], count)
        self._before, self._passed, self._arcs = before, t, arcs
        self._middles = (self._curves.distances[self.nearest] + arcs / 2)[self.mesh.topology.segments[:, 0]]
        self._fit_spline(before, t, arcs)

    def _fit_spline(self, before: np.ndarray, t: np.ndarray, arcs: np.ndarray) -> None:
        """Hermite's cubic, with the chord between a point's neighbours for its tangent."""
        coarse, count = self._coarse, len(self.nearest)
        after = coarse.next[before]
        spans = arcs + arcs[coarse.previous] * (coarse.previous != np.arange(count))
        leaving = _over(arcs[before], spans[before]) * t * (1 - t) ** 2
        arriving = _over(arcs[before], spans[after]) * t**2 * (t - 1)
        ease = t**2 * (3 - 2 * t)
        self._spline = _matrix(
            [before, after, coarse.previous[before], coarse.next[after]],
            [1 - ease - arriving, ease + leaving, -leaving, arriving],
            count,
        )
        self._details = self._rest[self._on_guides] - self._spline @ self._rest[self.nearest]
        self._carriers = coarse.segments[before]

    def _bind_followers(
        self, followers: np.ndarray, guides: np.ndarray, leaders: np.ndarray, weights: np.ndarray
    ) -> None:
        curves, coarse, points = self._curves, self._coarse, self._following
        counts = curves.counts[followers]
        self._counts, self._firsts = counts, np.cumsum(counts) - counts
        self._steps = self._rest[curves.next[points]] - self._rest[points]
        self._closing = curves.fractions[points] * curves.cyclic[followers].repeat(counts)

        spokes = self._rest[curves.starts[guides]][leaders] - self._rest[curves.starts[followers], None]
        self._roots = _matrix(
            coarse.starts[leaders].T, guide_choice.root_weights(spokes, weights).T, len(self.nearest)
        )
        self._root_details = self._rest[curves.starts[followers]] - self._roots @ self._rest[self.nearest]

        self._leaders, self._weights = leaders, weights
        leaders, weights, _, places = self._places()
        alike = located(coarse.owners, curves.fractions[self.nearest], leaders[0], curves.fractions[points])
        self.stand_ins[points] = np.rint(alike)
        self._set_blend(np.floor(places), np.ceil(places), places % 1, weights)

    def _places(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For the followers' segments: guides, weights, distances from the root, and the guides' segments."""
        leaders, weights = (own.repeat(self._counts, axis=0).T for own in (self._leaders, self._weights))
        distances = (self._curves.distances + self._curves.lengths / 2)[self._following]
        owners = self._coarse.owners[self.mesh.topology.segments[:, 0]]
        return leaders, weights, distances, located(owners, self._middles, leaders, distances)

    def _set_blend(self, lower: np.ndarray, upper: np.ndarray, past: np.ndarray, weights: np.ndarray) -> None:
        shares = [*(weights * (1 - past)), *(weights * past)]
        self._blend = _matrix([*lower, *upper], shares, len(self._middles))

    def _turns_at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._turns.at(points)

    def _posed(self, points: np.ndarray) -> np.ndarray:
        turns, stretches = self._turns_at(points)
        posed = np.empty_like(self._rest)
        posed[self._on_guides] = self._spline @ points + turned(turns[self._carriers], self._details)
        if len(self._following):
            steps = turned((self._blend @ turns.reshape(-1, 9)).reshape(-1, 3, 3), self._steps)
            lengths = self._curves.lengths[self._following] * (self._blend @ stretches)
            steps *= _over(lengths, np.sqrt(np.einsum("nc,nc->n", steps, steps)))[:, None]
            posed[self._following] = self._reached(points, turns, steps)
        return posed

    def _reached(self, points: np.ndarray, turns: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Where these steps take the followers from their roots."""
        reached, own = np.cumsum(steps, axis=0) - steps, self._coarse.starts
        roots = self._roots @ points + self._root_details @ _best_turn(self.mesh.points[own], points[own])
        reached += (roots - reached[self._firsts]).repeat(self._counts, axis=0)
        if self._closing.any():
            gaps = np.add.reduceat(steps, self._firsts).repeat(self._counts, axis=0)
            reached -= self._closing[:, None] * gaps
        return reached


class _Curves:
    """Tables by point, unless they are the topology's own."""

    def __init__(self, curves: Mesh) -> None:
        topology, count = curves.topology, len(curves.points)
        self.starts, self.counts, self.cyclic = topology.curve_starts, topology.curve_counts, topology.cyclic
        self.owners = curve_of_points(topology)
        first, second = topology.segments.T
        self.next, self.previous = np.arange(count), np.arange(count)  # an end's is itself
        self.next[first], self.previous[second] = second, first
        self.segments = np.searchsorted(first, np.arange(count), side="right") - 1  # a tip's is the last
        self.lengths, self.fractions = segment_lengths(curves), fractions_along(curves)
        self.distances = self.fractions * np.add.reduceat(self.lengths, self.starts)[self.owners]
        self.extents = (self.lengths + np.bincount(second, self.lengths[first], count)) / 2


def _kept_points(topology: Topology, guides: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The visible points that are solved, and how many of them each guide has."""
    is_open = ~topology.cyclic[guides]
    given = topology.curve_counts[guides].astype(np.int64) - is_open
    kept = np.minimum(np.maximum(np.rint(given * share), np.where(is_open, *_FEWEST_SEGMENTS)), given)
    counts = kept.astype(np.int64) + is_open
    _, numbers = places_along(counts)
    along = np.rint(numbers * (given / kept).repeat(counts)).astype(np.int64)
    return topology.curve_starts[guides].repeat(counts) + along, counts


def located(owners: np.ndarray, marks: np.ndarray, curves: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """The fractional index of each asked value among the rising marks of its curve, or else the nearest."""
    stride, every = 2 * max(marks.max(), asked.max()) or 1, np.arange(owners[-1] + 1)
    firsts, lasts = np.searchsorted(owners, every), np.searchsorted(owners, every, side="right") - 1
    found = np.interp(curves * stride + asked, owners * stride + marks, np.arange(len(marks)))
    return found.clip(firsts[curves], lasts[curves])


def _matrix(
    columns: np.ndarray | list[np.ndarray], weights: np.ndarray | list[np.ndarray], width: int
) -> csr_array:
    """From [k, rows] of each."""
    terms, height = np.shape(columns)
    places = np.tile(np.arange(height), terms), np.ravel(columns).astype(np.int64)
    return coo_array((np.ravel(weights), places), (height, width)).tocsr()


def _over(amounts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.divide(amounts, totals, out=np.zeros_like(amounts), where=totals > 0)


def turned(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("nij,nj->ni", turns, vectors)


def _best_turn(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For row vectors."""
    arms, turned = (rows - rows.mean(0, dtype=np.float64) for rows in (before, after))
    return least_best_turn(np.einsum("ni,nj->ij", arms, turned), 1e-7)
