"""A coarser mesh on some of a surface's own points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from dgsim.geometry.adjacency import distinct_triangles, islands, meeting_sides, parities, sides_of
from dgsim.geometry.binding import Carriage, has_area
from dgsim.geometry.closing import Closing
from dgsim.geometry.coarsening import Coarsener, Edges
from dgsim.geometry.footing import Feet, Ground
from dgsim.geometry.grain import grain_layout, quad_warps, uv_warps
from dgsim.geometry.grouping import Grouping, least_of_each
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.opening import Opening
from dgsim.geometry.proxy import Proxy, Showing
from dgsim.geometry.triangulate import triangles_of, triangulate
from dgsim.geometry.vectors import unit_rows
from dgsim.geometry.weld import weld

__all__ = ["ReducedProxy", "reduced_proxy"]

_FEWEST_TRIANGLES = 32  # below this there is a shape to lose and no time to gain
_WELD_WITHIN = 1e-4  # of the median edge, as in the solver
_MOST_SEAMS = 0.25  # of the edges; UVs that are cut up more would leave nothing to collapse
_FACING = 0.5  # of a triangle's width: how much further off it counts if it looks the other way


def reduced_proxy(
    mesh: Mesh, share: float, apart: Sequence[int] | np.ndarray = (), obstacles: Sequence[Mesh] = ()
) -> ReducedProxy | None:
    """With about this share of the triangles, or None if the mesh is too coarse to lose any.

    The vertices `apart` are not welded to others. It passes through no obstacle that the mesh does not.
    """
    surface = _Surface(mesh, np.asarray(apart, int))
    target = max(round(share * len(surface.triangles)), _FEWEST_TRIANGLES)
    if len(surface.triangles) <= target:
        return None
    coarse = Coarsener(
        surface.points, surface.triangles, surface.wedges, surface.uvs, surface.barrier(obstacles)
    )
    coarse.coarsen(target)
    is_reduced = len(coarse.triangles) < len(surface.triangles)
    return (
        ReducedProxy(mesh, surface, coarse)
        if is_reduced and has_area(surface.points, coarse.triangles).any()
        else None
    )


class _Surface:
    """A mesh as distinct triangles that are welded and wound alike, about its own centre."""

    def __init__(self, mesh: Mesh, apart: np.ndarray) -> None:
        topology, points = mesh.topology, mesh.points.astype(np.float64)
        corners, faces = triangulate(mesh)
        lengths = lengths_of(points, topology.indices[corners[:, :2]])
        clusters = weld(points, _WELD_WITHIN * np.median(lengths) if len(lengths) else 0.0)[1]
        clusters[apart] = len(points) + np.arange(len(apart))
        firsts, clusters = np.unique(clusters, return_index=True, return_inverse=True)[1:]
        self.firsts, self.clusters = np.sort(firsts), firsts.argsort().argsort()[clusters]
        self.centre = points.mean(0)
        self.points = points[self.firsts] - self.centre
        point_at = self.clusters[topology.indices]
        kept = distinct_triangles(point_at[corners])
        corners, faces = corners[kept], faces[kept]
        corners = np.where(_are_turned(point_at[corners])[:, None], corners[:, ::-1], corners)
        self.triangles = point_at[corners]
        self.warps = np.zeros((len(faces), 3))
        self.wedges, self.uvs = self.triangles, np.zeros((len(self.points), 2))
        self.has_uv: np.ndarray | None = None  # of each wedge, if the UVs are kept
        if not len(faces):
            return
        is_quad = topology.counts == 4
        if is_quad.any():
            quads = point_at[topology.face_starts[is_quad, None] + np.arange(4)]
            self.warps[is_quad[faces]] = quad_warps(self.points, quads)[
                (np.cumsum(is_quad) - 1)[faces[is_quad[faces]]]
            ]
        if topology.uvs is not None and topology.uv_indices is not None and len(topology.uvs):
            self._take_uvs(topology.uvs, topology.uv_indices[corners])

    def _take_uvs(self, uvs: np.ndarray, rows: np.ndarray) -> None:
        warps = uv_warps(self.points[self.triangles], uvs.astype(np.float64)[rows]) * (
            rows.min(1, keepdims=True) >= 0
        )
        self.warps = np.where(warps.any(1, keepdims=True), warps, self.warps)
        values = np.where(
            rows >= 0, np.unique(uvs[:, 0] + 1j * uvs[:, 1], return_inverse=True)[1][rows], len(uvs)
        )
        _, first, wedges = np.unique(self.triangles << 32 | values, return_index=True, return_inverse=True)
        edges = Edges(self.triangles, wedges.reshape(-1, 3))
        if warps.any() and (edges.is_line & (edges.uses == 2)).mean() <= _MOST_SEAMS:
            self.wedges, self.has_uv = wedges.reshape(-1, 3), rows.ravel()[first] >= 0
            self.uvs = uvs.astype(np.float64)[rows.ravel()[first]] * self.has_uv[:, None]

    def barrier(self, obstacles: Sequence[Mesh]) -> np.ndarray:
        """[t, 3 corners, 3]"""
        found = [np.zeros((0, 3, 3))]
        for mesh in obstacles:
            points = mesh.points - self.centre
            triangles = triangles_of(mesh)
            found.append(points[triangles[has_area(points, triangles)]])
        return np.concatenate(found)


def _are_turned(triangles: np.ndarray) -> np.ndarray:
    """Those that are wound against most of their piece."""
    one, other, are_only_two = meeting_sides(triangles)
    one, other, starts = one[are_only_two], other[are_only_two], sides_of(triangles)[:, 0]
    links, flips = np.stack([one // 3, other // 3], axis=1), starts[one] == starts[other]
    if not flips.any():
        return np.zeros(len(triangles), bool)
    are_odd, pieces = parities(len(triangles), links, flips), islands(len(triangles), links)
    return are_odd ^ (np.bincount(pieces, are_odd) > np.bincount(pieces) / 2)[pieces]


class ReducedProxy(Proxy):
    """Its points are visible ones, so that they take pins, maps and animation as these have them."""

    def __init__(self, visible: Mesh, surface: _Surface, coarse: Coarsener) -> None:
        points, is_kept = surface.points, np.ones(len(surface.points), bool)
        is_kept[surface.triangles] = False  # a point on no face stays
        is_kept[coarse.triangles] = True
        numbers = np.cumsum(is_kept) - 1
        triangles, owners = numbers[coarse.triangles], numbers[_owners(surface, is_kept)]
        self.nearest, self.stand_ins = surface.firsts[is_kept], owners[surface.clusters]
        self.coarseness = (len(surface.triangles) / len(triangles)) ** 0.5
        self.keeps_pattern = surface.has_uv is not None
        self.mesh = Mesh(visible.points[self.nearest], _topology(surface, coarse, triangles))
        self.weight_scale = float(
            _areas(points, surface.triangles).sum() / _areas(points, coarse.triangles).sum()
        )

        self._visible, self._centre, self._rest = visible.points, surface.centre, points[is_kept]
        self._has_area = has_area(self._rest, triangles)
        triangles = triangles[self._has_area]
        lost = np.flatnonzero(~is_kept)
        feet = _feet(
            points[lost], _normals(points, surface.triangles)[lost], owners[lost], self._rest, triangles
        )
        self._carriage = Carriage(points[lost], feet, self._rest, triangles, np.arange(len(self._rest)))
        numbers[lost] = len(self._rest) + np.arange(len(lost))
        self._rows = numbers[surface.clusters]
        self._shifts = visible.points - points[surface.clusters]  # undo the centring and the welding

    def shown(self, points: np.ndarray) -> np.ndarray:
        if np.array_equal(points.astype(np.float32), self.mesh.points):
            return self._visible
        return self._carried(self._carriage, points)

    def _showing_opened(self, opening: Opening, pinned: np.ndarray) -> Showing:
        triangles = opening.indices.reshape(-1, 3)[self._has_area]
        carriage = self._carriage.opened(opening.sources, triangles)
        closing = Closing(opening.sources, triangles, np.arange(len(self._rest)), self.chosen(pinned))

        def shown(points: np.ndarray) -> np.ndarray:
            shifts = closing.shifts(points)
            return self._carried(carriage, points) + self._laid_out(shifts, carriage.values(shifts))

        return shown

    def _carried(self, carriage: Carriage, points: np.ndarray) -> np.ndarray:
        points = points - self._centre
        return self._laid_out(points, carriage.places(points)) + self._shifts

    def _laid_out(self, own: np.ndarray, lost: np.ndarray) -> np.ndarray:
        """For the visible points, from values at its own and at those that it lacks."""
        return np.concatenate([own[: len(self._rest)], lost]).take(self._rows, 0)

    def driven(self, visible: np.ndarray) -> np.ndarray:
        return visible[self.nearest]

    def values(self, visible: np.ndarray) -> np.ndarray:
        return visible[self.nearest]

    def spread(self, own: np.ndarray) -> np.ndarray:
        return self._laid_out(own, self._carriage.values(own))

    def chosen(self, vertices: np.ndarray) -> np.ndarray:
        return np.unique(self.stand_ins[vertices])


def _owners(surface: _Surface, is_kept: np.ndarray) -> np.ndarray:
    """The kept point that is nearest along the surface, so never one across a gap; or along a border."""
    edges = Edges(surface.triangles, surface.wedges)
    lengths = lengths_of(surface.points, edges.ends.T)
    owners = np.zeros(len(is_kept), int)
    for at in (slice(None), edges.uses != 2):
        graph = coo_array(
            (lengths[at] + 1e-30, edges.ends[:, at].astype(np.int32)), (len(is_kept),) * 2
        ).tocsr()
        found = dijkstra(graph, False, np.flatnonzero(is_kept), return_predecessors=True, min_only=True)[2]
        owners = np.where(found >= 0, found, owners)
    return owners


def _areas(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = points[triangles.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2


def _normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = points[triangles.T]
    columns = np.cross(b - a, c - a).repeat(3, axis=0).T
    return unit_rows(
        np.stack([np.bincount(triangles.ravel(), column, len(points)) for column in columns], axis=1)
    )


def _feet(
    sites: np.ndarray, normals: np.ndarray, owners: np.ndarray, points: np.ndarray, triangles: np.ndarray
) -> Feet:
    """On the best triangle at each site's owner. At a fold, that is one of the layer with a like normal."""
    ground = Ground(points[triangles])
    site, tried = Grouping(triangles.ravel(), np.arange(triangles.size) // 3, len(points)).of(owners)
    unlike = (1 - (normals[site] * ground.normals[tried]).sum(1)) / 2
    best = least_of_each(
        site, ground.feet(sites[site], tried).distances + _FACING * ground.widths[tried] * unlike**2
    )
    chosen = np.full(len(sites), -1)
    chosen[site[best]] = tried[best]
    if (chosen < 0).any():
        chosen[chosen < 0] = ground.nearest(sites[chosen < 0])
    return ground.feet(sites, chosen)


def _topology(surface: _Surface, coarse: Coarsener, triangles: np.ndarray) -> Topology:
    counts, indices = np.full(len(triangles), 3), triangles.ravel()
    if surface.has_uv is not None:
        used, rows = np.unique(coarse.wedges.ravel(), return_inverse=True)
        return Topology(counts, indices, surface.uvs[used], np.where(surface.has_uv[used][rows], rows, -1))
    if not surface.warps.any():
        return Topology(counts, indices)
    # The grain of quads, or of UVs that are all in pieces, lives on as each triangle's own UVs.
    uvs, is_sound = np.zeros((len(triangles), 3, 2)), has_area(surface.points, coarse.triangles)
    uvs[is_sound, 1:] = grain_layout(
        surface.points[coarse.triangles[is_sound]], surface.warps[coarse.sources[is_sound]]
    )
    return Topology(counts, indices, uvs.reshape(-1, 2), np.arange(triangles.size))
