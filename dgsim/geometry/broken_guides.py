"""What is seen of strands whose guides have broken."""

from __future__ import annotations

import copy

import numpy as np

from dgsim.geometry.breaks import opening_at
from dgsim.geometry.curve_frames import SegmentTurns
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import Opening
from dgsim.geometry.strand_proxy import StrandProxy, located, turned

__all__ = ["BrokenGuides"]


class BrokenGuides(StrandProxy):
    """A guide parts in the middle of its broken segment, and its followers as far from their own roots.

    Points are numbered as on the whole strands. A *gap* is a solved segment, and a *cut* a visible one.
    """

    def __init__(self, whole: StrandProxy, opening: Opening) -> None:
        vars(self).update(vars(whole))
        self._order, topology = opening.sources, opening.applied(self.mesh.topology)
        self._turns = SegmentTurns(Mesh(self.mesh.points[self._order], topology))
        self._tails, self._heads = tails, heads = self.mesh.topology.segments.T
        rows = np.full(len(self.nearest), -1)
        rows[self._order[topology.segments[:, 0]]] = np.arange(len(topology.segments))
        self._rows, self._is_gap = rows[tails], rows[tails] < 0
        self._gaps = gaps = np.flatnonzero(self._is_gap)
        self._behind = whole._coarse.segments[whole._coarse.previous[tails]]
        self._ahead = whole._coarse.segments[heads]

        self._coarse = coarse = copy.copy(whole._coarse)
        coarse.next, coarse.previous, coarse.segments = map(
            np.copy, (coarse.next, coarse.previous, coarse.segments)
        )
        coarse.next[tails[gaps]], coarse.previous[heads[gaps]] = tails[gaps], heads[gaps]
        coarse.segments[tails[gaps]] = self._behind[gaps]
        cuts = self._part_guides()
        if len(self._following):
            cuts = np.append(cuts, self._part_followers())
        self.opening = opening_at(self._topology, np.sort(cuts))
        self._posed_at_rest = self._posed(self._rest[self.nearest])

    def _part_guides(self) -> np.ndarray:
        """The points in a gap go on from the nearer of its ends."""
        gaps, points, before = self._gaps, self._on_guides, self._before
        tails = self._tails[gaps]
        cuts = self._segments_at(self._curves.owners[self.nearest[tails]], self._middles[gaps])
        cut_of, head_of = np.full((2, len(self.nearest)), -1)
        cut_of[tails], head_of[tails] = cuts, self._heads[gaps]
        is_in_gap = cut_of[before] >= 0
        self._fit_spline(
            np.where(is_in_gap & (points > cut_of[before]), head_of[before], before),
            self._passed * ~is_in_gap,
            self._arcs * (cut_of < 0),
        )
        return cuts

    def _segments_at(self, curves: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The visible points whose segments lie this far along these curves; or else their last points."""
        return located(self._curves.owners, self._curves.distances, curves, distances).astype(np.int64)

    def _part_followers(self) -> np.ndarray:
        curves, points = self._curves, self._following
        cuts, gaps = self._cuts_of_followers()
        # The cut that each point has last passed. Before the first of a loop, that is its last.
        owners, cut_owners = curves.owners[points], np.append(curves.owners[cuts], -1)
        passed = np.searchsorted(cuts, points) - 1
        self._wraps = (cut_owners[passed] != owners) & curves.cyclic[owners]
        passed = np.where(self._wraps, np.searchsorted(cut_owners[:-1], owners, "right") - 1, passed)
        self._is_loose = is_loose = cut_owners[passed] == owners
        self._closing = self._closing * ~is_loose

        firsts, gaps = curves.next[cuts[passed[is_loose]]], gaps[passed[is_loose]]
        self._piece_firsts = np.searchsorted(points, firsts)
        self._anchors, self._anchor_segments = self._heads[gaps], self._ahead[gaps]
        self._arms = self._rest[firsts] - self._rest[self.nearest[self._anchors]]
        self._blend_apart()
        return cuts

    def _cuts_of_followers(self) -> tuple[np.ndarray, np.ndarray]:
        """In rising order, and the gap of each. It is one of the guide that is most like the follower."""
        curves, guides = self._curves, self._coarse.owners[self._tails[self._gaps]]
        low, high = (np.searchsorted(guides, self._leaders[:, 0], side) for side in ("left", "right"))
        counts = high - low
        owners = curves.owners[self._following[self._firsts]].repeat(counts)
        gaps = self._gaps[np.arange(counts.sum()) + (low - np.cumsum(counts) + counts).repeat(counts)]
        cuts, is_open = self._segments_at(owners, self._middles[gaps]), ~curves.cyclic[owners]
        starts, lasts = curves.starts[owners], (curves.starts + curves.counts - 1)[owners]
        is_there = ~is_open | ((cuts < lasts) & (lasts - starts > 2))
        cuts = np.where(is_open, np.minimum(np.maximum(cuts, starts + 1), lasts - 2), cuts)
        cuts, first = np.unique(cuts[is_there], return_index=True)
        is_apart = ~np.isin(curves.previous[cuts], cuts)  # or a lone point would be left
        return cuts[is_apart], gaps[is_there][first][is_apart]

    def _blend_apart(self) -> None:
        """A piece that has come off follows one guide's piece, and leads only that guide's followers."""
        leaders, weights, distances, places = self._places()
        lower, upper = np.floor(places).astype(np.int64), np.ceil(places).astype(np.int64)
        beside = np.where(distances > self._middles[lower], self._ahead[lower], self._behind[lower])
        lower = np.where(self._is_gap[lower], beside, lower)
        upper = np.where(self._is_gap[upper], lower, upper)
        reaches, guides = (
            np.full(len(self._coarse.starts), np.inf),
            self._coarse.owners[self._tails[self._gaps]],
        )
        np.minimum.at(reaches, guides, self._middles[self._gaps] * ~self._coarse.cyclic[guides])
        weights[1:] *= (distances <= reaches[leaders[1:]]) & ~self._is_loose
        self._set_blend(lower, upper, places % 1, weights / weights.sum(0))

    def _turns_at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        turns, stretches = self._turns.at(points[self._order])
        return turns[self._rows], stretches[self._rows]

    def _reached(self, points: np.ndarray, turns: np.ndarray, steps: np.ndarray) -> np.ndarray:
        reached, loose = super()._reached(points, turns, steps), self._is_loose
        rounds = np.add.reduceat(steps, self._firsts).repeat(self._counts, axis=0) * self._wraps[:, None]
        anchors = points[self._anchors] + turned(turns[self._anchor_segments], self._arms)
        reached[loose] += anchors - reached[self._piece_firsts] + rounds[loose]
        return reached
