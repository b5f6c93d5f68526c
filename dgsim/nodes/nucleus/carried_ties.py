"""Ties between visible vertices, as ties between the points of proxies."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError
from dgsim.geometry.grouping import least_of_each
from dgsim.geometry.mesh import Topology
from dgsim.geometry.proxy import Proxy
from dgsim.solver.tie_inputs import Side, Tie

_VARYING = ("strength", "glue", "weight")


@attrs.frozen(eq=False)
class Stand:
    """A body that is solved as its proxy."""

    name: str
    proxy: Proxy
    offsets: np.ndarray  # [n, 3] m from each visible point to its stand-in, at rest
    points: np.ndarray  # [n, 3] m, visible and at rest


def carried_tie(tie: Tie, first: Stand | None, second: Stand | None) -> Tie:
    """A side with no stand stays as it is."""
    if tie.pairing == "listed" and min(len(tie.first.vertices), len(tie.second.vertices)):
        return _listed(tie, first, second)
    own = region(tie.first, first, is_shared_out=tie.measure == "link")
    other = region(tie.second, second, needs_face=tie.pairing == "surface")
    # A stand-in lies beside its vertex, and so a little further from any partner.
    aside = max(
        _distances(stand, side).max(initial=0) for stand, side in ((first, tie.first), (second, tie.second))
    )
    # Two borders that met vertex for vertex no longer do.
    is_sewn = tie.is_seam and tie.pairing in ("nearest", "within")
    return attrs.evolve(
        tie,
        first=own,
        second=other,
        pairing="seam" if is_sewn else tie.pairing,
        max_distance=math.hypot(tie.max_distance, aside),
    )


def _distances(stand: Stand | None, side: Side) -> np.ndarray:
    return np.linalg.norm(stand.offsets[side.vertices], axis=1) if stand else np.zeros(len(side.vertices))


def region(side: Side, stand: Stand | None, *, is_shared_out: bool = False, needs_face: bool = False) -> Side:
    """With `is_shared_out` the strengths keep their sum, and otherwise their mean."""
    if stand is None or not len(side.vertices):
        return side
    proxy, vertices = stand.proxy, side.vertices
    points = proxy.chosen(vertices)
    if needs_face:
        points = _with_a_face(proxy.mesh.topology, points)
    # Each point takes after the vertices that it stands in for, or with none after the nearest.
    row_of = np.full(len(proxy.stand_ins), -1)
    row_of[vertices] = np.arange(len(vertices))
    others = np.setdiff1d(points, proxy.stand_ins[vertices])
    rows = np.append(np.arange(len(vertices)), row_of[proxy.nearest[others]].clip(0))
    takers = np.searchsorted(points, np.append(proxy.stand_ins[vertices], others))
    values: dict[str, Any] = {
        name: np.bincount(takers, found[rows]) / np.bincount(takers)
        for name in _VARYING
        if np.ndim(found := getattr(side, name))
    }
    if is_shared_out:
        shares = np.broadcast_to(side.strength, len(vertices)) / np.bincount(rows)
        values["strength"] = np.bincount(takers, shares[rows])
    frozen: dict[str, Any] = {name: frozen_array(found, np.float64) for name, found in values.items()}
    return attrs.evolve(side, vertices=frozen_array(points, np.int32), **frozen)


def _with_a_face(topology: Topology, points: np.ndarray) -> np.ndarray:
    """A patch that is smaller than the proxy's faces takes those that have most of it."""
    if not len(topology.counts):
        return points
    shares = np.add.reduceat(np.isin(topology.indices, points), topology.face_starts) / topology.counts
    return np.union1d(points, topology.indices[(shares == shares.max()).repeat(topology.counts)])


def _listed(tie: Tie, first: Stand | None, second: Stand | None) -> Tie:
    sides, stands = (tie.first, tie.second), (first, second)
    counts = [len(side.vertices) for side in sides]
    count = max(counts) if min(counts) == 1 else min(counts)
    rows = [np.arange(count) % own for own in counts]
    vertices = [side.vertices[own] for side, own in zip(sides, rows, strict=True)]
    points = [
        stand.proxy.stand_ins[own] if stand else own for stand, own in zip(stands, vertices, strict=True)
    ]
    is_kept = (points[0] != points[1]) | (first is not second)
    if not is_kept.any() and tie.length != 0 and first and (vertices[0] != vertices[1]).any():
        raise DgsimError(
            f"{tie.name} joins the vertices {vertices[0][0]} and {vertices[1][0]} of {first.name}, which are "
            "solved as one point; raise the body's resolution, or choose vertices that are further apart."
        )
    if tie.length is not None or tie.length_scale != 1:
        # Several links of one length to the same point would gather a seam into a knot.
        asides = sum(
            _distances(stand, side)[own] for stand, side, own in zip(stands, sides, rows, strict=True)
        )
        for own_vertices, own_points in zip(vertices, points, strict=True):
            is_kept &= _are_foremost(own_vertices, own_points, np.where(is_kept, asides, np.inf))
    share = count / max(is_kept.sum(), 1) if tie.measure == "link" else 1.0
    own, other = (
        _rows_of(side, at[is_kept], own_points[is_kept])
        for side, at, own_points in zip(sides, rows, points, strict=True)
    )
    length = tie.length
    if length and count == 1 and first and first is second:
        span = np.subtract(*first.points[np.ravel(vertices)])
        own_span = span + np.subtract(*first.offsets[np.ravel(vertices)])
        length = max(length + float(np.linalg.norm(own_span) - np.linalg.norm(span)), 0.0)
    return attrs.evolve(
        tie,
        first=own,
        second=other,
        length=length,
        stiffness=tie.stiffness * share,
        damping=tie.damping * share,
    )


def _are_foremost(vertices: np.ndarray, points: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Whether each link's vertex is that of the cheapest link at its point."""
    order = points.argsort(kind="stable")
    best = order[least_of_each(points[order], costs[order])]
    return vertices == vertices[best][np.searchsorted(points[best], points)]


def _rows_of(side: Side, rows: np.ndarray, points: np.ndarray) -> Side:
    values: dict[str, Any] = {
        name: frozen_array(found[rows], np.float64)
        for name in _VARYING
        if np.ndim(found := getattr(side, name))
    }
    return attrs.evolve(side, vertices=frozen_array(points, np.int32), **values)
