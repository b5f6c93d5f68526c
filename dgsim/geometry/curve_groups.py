"""The vertex groups that all curves have without being given them, and distances along curves."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh, Topology, VertexGroup

__all__ = [
    "CURVE_GROUPS",
    "curve_group",
    "curve_of_points",
    "ends",
    "fractions_along",
    "neighbours_among",
    "segment_lengths",
]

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


def neighbours_among(topology: Topology, marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the last marked one up to it and the first from it on, along its curve.

    Where one of them is lacking the other stands for it, and on a curve with none both are -1.
    """
    curves = np.append(curve_of_points(topology), -1)
    is_marked, points = np.bincount(marked, minlength=len(curves) - 1) > 0, np.arange(len(curves) - 1)
    before = np.maximum.accumulate(np.where(is_marked, points, -1))
    after = np.minimum.accumulate(np.where(is_marked, points, len(points))[::-1])[::-1]
    before, after = (np.where(curves[found] == curves[:-1], found, -1) for found in (before, after))
    return np.where(before < 0, after, before), np.where(after < 0, before, after)


def ends(topology: Topology, which: str) -> np.ndarray:
    """The points of "roots", "tips" or "ends", in rising order. A closed curve has a root and no tip."""
    roots = topology.curve_starts
    tips = (roots + topology.curve_counts - 1)[~topology.cyclic]
    return np.sort(np.append(roots, tips)) if which == "ends" else {"roots": roots, "tips": tips}[which]


def curve_group(curves: Mesh, name: str) -> VertexGroup:
    if name == "rootToTip":
        return VertexGroup.from_weights(fractions_along(curves))
    vertices = ends(curves.topology, name)
    return VertexGroup(vertices, np.ones(len(vertices)), len(curves.points))
