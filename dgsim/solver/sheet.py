"""The rest state of a cloth: its triangles laid flat along the grain, its hinges, and each point's area."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np

from dgsim.geometry.adjacency import (
    distinct_triangles,
    edge_keys,
    edges_of,
    meeting_sides,
    parities,
    sides_of,
)
from dgsim.geometry.grain import grain_layout, quad_warps, uv_warps
from dgsim.geometry.mesh import Topology
from dgsim.geometry.vectors import cross, dot
from dgsim.solver.hinges import build_hinges
from dgsim.solver.shape import Shape

_SLIVER = 1e-3  # a triangle's height over its longest side; below this its gradients are noise
_LIGHTEST = 0.05  # of the median point; a lighter one would be flung about by its neighbours
_EVENING_ROUNDS = 16  # which spread an area over about three edges
_LONE_SPACING = 0.01  # m, for a cloth that has no area at all


@attrs.frozen
class Pattern:
    """The flat pieces that a cloth was cut as."""

    scale: float  # m in a unit of UV
    keys: np.ndarray  # rising, of its triangles' sides
    lengths: np.ndarray

    def lengths_of(self, pairs: np.ndarray) -> np.ndarray:
        """Of an edge between two pieces, it is the length in one of them."""
        return self.lengths[np.searchsorted(self.keys, edge_keys(pairs))]


@attrs.frozen
class Sheet:
    triangles: np.ndarray  # [t, 3]
    layouts: np.ndarray  # [t, 2, 2] two edges, flat, with x along the warp
    areas: np.ndarray  # [t]
    across: np.ndarray  # [t, 3] the corner that faces each corner over its far side, as 3 t + k; or -1
    hinges: np.ndarray  # [h, 4] an edge, then its wings
    hinge_angles: np.ndarray  # [h]
    hinge_weights: np.ndarray  # [h] stiffness per unit of bending modulus
    hinge_limits: np.ndarray  # [h] radians
    grid_lines: int  # as in `Hinges`
    slivers: np.ndarray  # [s, 2] the edges of triangles too thin to stretch or bend
    point_areas: np.ndarray  # [m]
    coarseness: float  # of a reduced mesh: its edges over the visible ones
    spacing: np.ndarray  # [m] the side of the square grid that is as fine as the mesh here
    pattern: (
        Pattern | None
    )  # if that, and not the shape at the start, is what all but the angles are measured on

    @property
    def bulk(self) -> np.ndarray:
        return self.point_areas

    @property
    def diagonals(self) -> np.ndarray:
        """[d, 2] both of each convex quad."""
        return self.hinges[np.isfinite(self.hinge_limits)].reshape(-1, 2)


def build_sheet(
    shape: Shape, topology: Topology, pattern_scale: float | None = None, coarseness: float = 1.0
) -> Sheet:
    points, point_at = shape.points, shape.of_input.astype(np.int32)[topology.indices]
    cut, cut_at = points, point_at  # what sizes are measured on, and each corner's place in that
    if pattern_scale and topology.uvs is not None and topology.uv_indices is not None:
        cut, cut_at = (
            np.pad(topology.uvs.astype(float) * pattern_scale, ((0, 0), (0, 1))),
            topology.uv_indices,
        )
    columns = np.ascontiguousarray(cut.T)
    is_quad = topology.counts == 4
    quad_corners = topology.face_starts[is_quad, None] + np.arange(4)
    is_convex = _are_convex(columns.take(cut_at[quad_corners].T, 1))
    corners = _alternate_diagonals(shape, quad_corners, point_at, is_quad, is_convex)
    pattern = None
    if pattern_scale:
        sides = sides_of(np.concatenate([corners, shape.corners]))
        keys, first = np.unique(edge_keys(point_at[sides]), return_index=True)
        pattern = Pattern(
            pattern_scale, keys, np.linalg.norm(np.subtract(*cut[cut_at[sides[first]].T]), axis=1)
        )
    kept = distinct_triangles(point_at[corners])
    areas, longest = _sizes(columns.take(cut_at[corners[kept]].T, 1))
    is_sound = 2 * areas > _SLIVER * longest**2
    slivers = edges_of(sides_of(point_at[corners[kept[~is_sound]]]))
    corners, faces, areas = corners[kept[is_sound]], shape.faces[kept[is_sound]], areas[is_sound]
    triangles = point_at[corners]

    def lay_flat() -> np.ndarray:
        places, warps = cut.take(cut_at[corners], axis=0), np.zeros((len(faces), 3))
        if topology.uvs is not None and topology.uv_indices is not None and len(topology.uvs):
            rows = topology.uv_indices[corners]
            warps = (
                uv_warps(places, topology.uvs.astype(float).take(rows, axis=0)) * (rows >= 0).all(1)[:, None]
            )
        if len(unset := np.flatnonzero(is_quad[faces] & ~warps.any(1))):
            warps[unset] = quad_warps(points, point_at[quad_corners])[(np.cumsum(is_quad) - 1)[faces[unset]]]
        return grain_layout(places, warps)

    one, other, is_manifold = meeting_sides(triangles)
    wing, other_wing = one - one % 3 + (one + 2) % 3, other - other % 3 + (other + 2) % 3
    across = np.full(triangles.size, -1, np.int32)
    across[wing[is_manifold]], across[other_wing[is_manifold]] = other_wing[is_manifold], wing[is_manifold]
    is_whole = is_convex & (np.bincount(faces, minlength=len(is_quad))[is_quad] == 2)
    opposites = np.full_like(point_at, -1)
    opposites[quad_corners[is_whole]] = point_at[np.roll(quad_corners[is_whole], 2, axis=1)]
    opposites, face_areas = opposites[corners], np.bincount(faces, areas, len(is_quad))
    halves = np.where(opposites[:, 0] >= 0, face_areas[faces] / 2, areas)
    with ThreadPoolExecutor(1) as pool:
        layouts = pool.submit(lay_flat)
        hinges = build_hinges(
            points, triangles, halves, opposites, (one, other), pattern.lengths_of if pattern else None
        )

    # Shared out by polygon, so that the mass does not depend on how a quad was split.
    face_shares = face_areas / topology.counts
    point_areas = np.bincount(point_at, np.repeat(face_shares, topology.counts), len(points))
    usual = np.median(point_areas[point_areas > 0]) if len(areas) else _LONE_SPACING**2
    around = np.bincount(triangles.ravel(), minlength=len(points))
    cells = np.bincount(triangles.ravel(), np.repeat(2 * areas, 3), len(points)) / np.maximum(around, 1)
    point_areas = np.where(point_areas > 0, np.maximum(point_areas, _LIGHTEST * usual), usual)
    return Sheet(
        triangles=triangles,
        layouts=layouts.result(),
        areas=areas,
        across=across.reshape(-1, 3),
        hinges=hinges.ids,
        hinge_angles=hinges.angles,
        hinge_weights=hinges.weights,
        hinge_limits=hinges.limits,
        grid_lines=hinges.grid_lines,
        slivers=slivers,
        point_areas=_evened(point_areas, triangles) if coarseness > 1 else point_areas,
        coarseness=coarseness,
        pattern=pattern,
        spacing=np.sqrt(np.where(around > 0, cells, usual)),
    )


def yarn_strains(points: np.ndarray, triangles: np.ndarray, layouts: np.ndarray) -> np.ndarray:
    """[2, t] of the warp and the weft."""
    a, b, c = points.take(triangles.T, axis=0)
    first, second = (b - a).T.copy(), (c - a).T.copy()  # numpy is several times slower over rows of three
    (x1, y1), (x2, y2) = layouts.transpose(1, 2, 0).copy()
    yarns = np.array([y2 * first - y1 * second, x1 * second - x2 * first])
    return np.sqrt(np.square(yarns).sum(1)) / np.abs(x1 * y2 - x2 * y1) - 1


def _evened(areas: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Shared with the points a few edges around, so each piece keeps its sum.

    A reduced mesh keeps small triangles where it curves, and their light points would set its substeps.
    """
    a, b = edges_of(sides_of(triangles)).T
    degrees = np.bincount(np.append(a, b), minlength=len(areas))
    shares = 1 / (1 + np.maximum(degrees[a], degrees[b]))
    for _ in range(_EVENING_ROUNDS):
        flows = shares * (areas[a] - areas[b])
        areas = areas + np.bincount(b, flows, len(areas)) - np.bincount(a, flows, len(areas))
    return areas


def _sizes(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The area and longest side of each triangle of [xyz, 3, t]."""
    sides = corners - np.roll(corners, 1, axis=1)
    normals = cross(sides[:, 0], sides[:, 1])
    return np.sqrt(dot(normals, normals)) / 2, np.sqrt(dot(sides, sides).max(0))


def _are_convex(corners: np.ndarray) -> np.ndarray:
    """Whether either diagonal splits each quad of [xyz, 4, q] into two fair triangles."""
    sides = corners - np.roll(corners, 1, axis=1)
    normals = cross(sides, np.roll(sides, 1, axis=1))
    squares = dot(normals, normals)
    return (dot(normals[:, :2], normals[:, 2:]) > 0.1 * (squares[:2] + squares[2:])).all(0)


def _alternate_diagonals(
    shape: Shape, quad_corners: np.ndarray, point_at: np.ndarray, is_quad: np.ndarray, is_convex: np.ndarray
) -> np.ndarray:
    """Diagonals that all lean one way would let the cloth fold along only one bias."""
    quads = point_at[quad_corners]
    links = sides_of(quads)
    turned = parities(len(shape.points), links, np.ones(len(links), bool))[quads[:, 0]] & is_convex
    rows = np.flatnonzero(is_quad[shape.faces]).reshape(-1, 2)[turned]
    corners = shape.corners.copy()
    corners[rows] = quad_corners[turned][:, [[0, 1, 3], [1, 2, 3]]]
    return corners
