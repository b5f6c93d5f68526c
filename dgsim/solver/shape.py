"""A body's mesh as the solver keeps it: welded, cleaned, and sorted so that neighbours share cache lines."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.adjacency import distinct_triangles, edges_of, sides_of
from dgsim.geometry.lengths import lengths_of
from dgsim.geometry.mesh import Mesh, Topology
from dgsim.geometry.ordering import spatial_order
from dgsim.geometry.shells import quads_of, wound_alike
from dgsim.geometry.triangulate import triangulate
from dgsim.geometry.weld import weld
from dgsim.gpu.launch.tables import LANES
from dgsim.solver.inputs import Body, Material, Varying
from dgsim.solver.rod_inputs import Rod
from dgsim.solver.tie_inputs import Unwelded

_WELD_WITHIN = 1e-4  # of the median edge
_REPEAT_WITHIN = 1e-3  # of the mean segment


@attrs.frozen
class Shape:
    points: np.ndarray  # [m, 3] at the start
    source: np.ndarray  # [m] the input point that each stands for
    of_input: np.ndarray  # [n] the point that stands for each input point
    corners: np.ndarray  # [t, 3] the input's corners, and
    faces: np.ndarray  # [t] its polygon, for every triangle that it splits into
    triangles: np.ndarray  # those that remain, in our points: the surface that collides
    edges: np.ndarray

    def values(self, varying: Varying) -> np.ndarray:
        """[m] a value of the input at our points."""
        return varying[self.source] if isinstance(varying, np.ndarray) else np.full(len(self.source), varying)


def build_shape(body: Body) -> Shape:
    """Only cloth and strands are welded: a collider's points that meet at the start may part."""
    corners, faces = triangulate(Mesh(body.points - body.points[:1], body.topology))
    triangles = body.topology.indices[corners]
    source = cluster = np.arange(len(body.points))
    if isinstance(body.material, Material):
        lengths = lengths_of(body.points, triangles[:, :2])
        tolerance, apart = _WELD_WITHIN * np.median(lengths) if len(lengths) else 0.0, body.effect(Unwelded)
        source, cluster = weld(body.points, tolerance)
        if apart:
            cluster[apart.vertices] = len(source) + np.arange(len(apart.vertices))
            _, source, cluster = np.unique(cluster, return_index=True, return_inverse=True)
    elif isinstance(body.material, Rod):
        source, cluster = _without_repeats(body)
    order = spatial_order(body.points[source], LANES)
    source, of_input = source[order], order.argsort()[cluster]
    triangles = of_input[triangles]
    edges = edges_of(np.concatenate([sides_of(triangles), of_input[body.topology.segments]]))
    return Shape(
        body.points[source], source, of_input, corners, faces, triangles[distinct_triangles(triangles)], edges
    )


def _without_repeats(body: Body) -> tuple[np.ndarray, np.ndarray]:
    """As `weld`, but only across the segments of curves that have next to no length."""
    segments, count = body.topology.segments, len(body.points)
    lengths = lengths_of(body.points, segments)
    tail, head = segments[lengths <= _REPEAT_WITHIN * lengths.mean()].T
    is_new = np.ones(count, bool)
    is_new[head[head > tail]] = False
    runs = np.cumsum(is_new) - 1
    joined = np.arange(runs[-1] + 1)
    joined[runs[tail[head < tail]]] = runs[head[head < tail]]
    _, source, cluster = np.unique(joined[runs], return_index=True, return_inverse=True)
    return source, cluster


def in_spatial_order(shape: Shape) -> Shape:
    """The shape with its edges and triangles sorted as the trees' leaves need them."""
    edges, triangles = (
        ids[spatial_order(shape.points[ids.T].mean(0), LANES)] for ids in (shape.edges, shape.triangles)
    )
    return attrs.evolve(shape, edges=edges, triangles=triangles)


def wound_faces(shape: Shape, topology: Topology) -> np.ndarray:
    """[f, 4] quads and triangles in the shape's points, wound alike."""
    point_at, is_quad = shape.of_input[topology.indices], topology.counts == 4
    quads = point_at[topology.face_starts[is_quad, None] + np.arange(4)]
    return wound_alike(quads_of(quads, point_at[shape.corners[~is_quad[shape.faces]]]))
