"""The vertex groups that all curves have without being given them, and distances along curves."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh, Topology, VertexGroup

__all__ = ["CURVE_GROUPS", "curve_group", "curve_of_points", "ends", "fractions_along", "segment_lengths"]

CURVE_GROUPS = ("roots", "tips", "ends", "rootToTip")


def curve_of_points(topology: Topology) -> np.ndarray:
    return np.arange(len(topology.curve_counts)).repeat(topology.curve_counts)


def segment_lengths(curves: Mesh) -> np.ndarray:
    """[points] from each point to the next, which is 0 at the tip of an open curve."""
    first, second = curves.topology.segments.T
    lengths = np.zeros(len(curves.points))
    lengths[first] = np.linalg.norm(curves.points[second].astype(np.float64) - curves.points[first], axis=1)
    return lengths


def fractions_along(curves: Mesh) -> np.ndarray:
    """[points] the share of its curve's length that lies before each."""
    topology, lengths = curves.topology, segment_lengths(curves)
    starts, counts = topology.curve_starts, topology.curve_counts
    before = np.cumsum(lengths) - lengths
    before -= before[starts].repeat(counts)
    totals = (before + lengths)[starts + counts - 1]
    return (before / np.where(totals > 0, totals, 1).repeat(counts)).clip(0, 1)


def ends(topology: Topology, which: str) -> np.ndarray:
    """The points of "roots", "tips" or "ends", in rising order. A closed curve has a root and no tip."""
    roots = topology.curve_starts
    tips = (roots + topology.curve_counts - 1)[~topology.cyclic]
    return np.union1d(roots, tips) if which == "ends" else {"roots": roots, "tips": tips}[which]


def curve_group(curves: Mesh, name: str) -> VertexGroup:
    if name == "rootToTip":
        return VertexGroup.from_weights(fractions_along(curves))
    return VertexGroup.of_vertices(ends(curves.topology, name), len(curves.points))
