"""Closed tubes of triangles round curves, for whatever draws only triangles."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.vectors import unit_rows

__all__ = ["tube_owners", "tubes"]


def tubes(curves: Mesh, radii: np.ndarray, sides: int) -> Mesh:
    """A ring of `sides` points round each point, in order, then the points that round off the open ends."""
    topology, points = curves.topology, curves.points.astype(np.float64)
    tangents = _tangents(points, topology.segments)
    across = _untwisted_normals(tangents, topology)
    angles = 2 * np.pi / sides * np.arange(sides)[:, None]
    spokes = across[:, None] * np.cos(angles) + np.cross(tangents, across)[:, None] * np.sin(angles)

    firsts, lasts = _open_ends(topology)
    ends = np.concatenate([firsts, lasts])
    outwards = np.concatenate([-tangents[firsts], tangents[lasts]])
    # Each end has a smaller ring halfway up a hemisphere, and a pole.
    heights, girths = np.concatenate([np.zeros_like(points), outwards]), np.r_[np.arange(len(points)), ends]
    shares = np.r_[np.ones(len(points)), np.full(len(ends), np.sqrt(0.5))] * radii[girths]
    rings = points[girths, None] + shares[:, None, None] * (spokes[girths] + heights[:, None])
    poles = points[ends] + radii[ends, None] * outwards

    small_rings = len(points) + np.arange(len(ends))
    pairs = np.concatenate([topology.segments, np.stack([ends, small_rings], axis=1)])
    at_firsts = slice(len(pairs) - len(ends), len(pairs) - len(lasts))
    pairs[at_firsts] = pairs[at_firsts, ::-1]  # so that every triangle faces out
    here, beside = np.arange(sides), np.roll(np.arange(sides), -1)
    near, far = sides * pairs[:, :1], sides * pairs[:, 1:]
    walls = np.stack([near + here, near + beside, far + beside, near + here, far + beside, far + here], -1)
    top, pole = sides * small_rings[:, None], sides * len(rings) + np.arange(len(ends))[:, None]
    caps = np.stack(np.broadcast_arrays(top + here, top + beside, pole), axis=-1)
    caps[: len(firsts)] = caps[: len(firsts), :, ::-1]
    corners = np.concatenate([walls.ravel(), caps.ravel()])
    return Mesh(np.vstack([rings.reshape(-1, 3), poles]), Topology(np.full(len(corners) // 3, 3), corners))


def tube_owners(topology: Topology, sides: int) -> np.ndarray:
    """The curves' point that each point of their tubes belongs to."""
    ends = _open_ends(topology).ravel()
    return np.r_[np.r_[np.arange(topology.curve_counts.sum()), ends].repeat(sides), ends]


def _open_ends(topology: Topology) -> np.ndarray:
    """[2, open curves] their first and last points."""
    firsts = topology.curve_starts
    return np.stack([firsts, firsts + topology.curve_counts - 1])[:, ~topology.cyclic]


def _tangents(points: np.ndarray, segments: np.ndarray) -> np.ndarray:
    directions, sums = unit_rows(points[segments[:, 1]] - points[segments[:, 0]]), np.zeros_like(points)
    sums[segments[:, 0]] += directions
    sums[segments[:, 1]] += directions
    sums[~sums.any(axis=1)] = (0, 1, 0)
    return unit_rows(sums)


def _untwisted_normals(tangents: np.ndarray, topology: Topology) -> np.ndarray:
    """Any normal at each point, turned back by the twist so far. A loop shares out what is left over."""
    normals = unit_rows(np.cross(tangents, np.eye(3)[np.abs(tangents).argmin(axis=1)]))
    binormals, (starts, ends) = np.cross(tangents, normals), topology.segments.T
    halfway = unit_rows(tangents[starts] + tangents[ends])
    carried = normals[starts] - 2 * np.vecdot(normals[starts], halfway)[:, None] * halfway
    twists = np.zeros(len(tangents))
    twists[starts] = np.arctan2(np.vecdot(carried, binormals[ends]), np.vecdot(carried, normals[ends]))
    counts, firsts = topology.curve_counts, topology.curve_starts
    left_over = (np.add.reduceat(twists, firsts) + np.pi) % (2 * np.pi) - np.pi
    twists -= np.repeat(left_over * topology.cyclic / counts, counts)
    before = np.cumsum(twists) - twists
    turns = (before - np.repeat(before[firsts], counts))[:, None]
    return normals * np.cos(turns) + binormals * np.sin(turns)
