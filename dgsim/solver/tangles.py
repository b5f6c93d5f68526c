"""Which side of a crossing is the wrong one."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import cKDTree

from dgsim.geometry.adjacency import meeting_sides, parities
from dgsim.gpu.crossings import ABANDONED, FIRST_INSIDE, LEAKED, SECOND_INSIDE, UNWANTED

NO_REGION = 1e30
_SAMPLES = 500
_MOSTLY = 0.7
_SPREAD, _FEW_EDGES = 1.25, 16  # a tangle that is being undone may grow by both in a frame


def stray_regions(edges: np.ndarray, marks: np.ndarray, count: int) -> np.ndarray:
    """[count, 2] how many edges deep each point lies in a region on the wrong side, and that region's size.

    The marked edges cut the meshes into regions (Baraff, Witkin and Kass 2003, "Untangling Cloth"). One is
    wrong if it lies inside a body that has an outside, or else if it is smaller than all that it borders.
    """
    first_inside, second_inside = marks & FIRST_INSIDE != 0, marks & SECOND_INSIDE != 0
    is_cut = (marks & UNWANTED != 0) & ~(first_inside & second_inside)
    regions, region = connected_components(_graph(edges[~is_cut], count), directed=False)
    sizes = np.bincount(region) + np.arange(regions) / regions  # the fraction settles ties
    a, b = region[edges[is_cut].T]
    inside = (first_inside[is_cut].astype(int) - second_inside[is_cut]) * (a != b)
    votes = np.bincount(a, inside, regions) - np.bincount(b, inside, regions)
    smallest_neighbour = np.full(regions, np.inf)
    np.minimum.at(
        smallest_neighbour, np.append(a, b)[np.tile(a != b, 2)], sizes[np.append(b, a)[np.tile(a != b, 2)]]
    )
    is_least = np.isfinite(smallest_neighbour) & (sizes < smallest_neighbour)
    is_wrong = np.where(votes != 0, votes > 0, is_least)[region]
    depth = np.zeros(count)
    if is_wrong.any() and not is_wrong.all():
        near = edges[is_wrong[edges].any(1)]
        rim = np.unique(near[~is_wrong[near]])
        found = dijkstra(_graph(near, count), directed=False, indices=rim, unweighted=True, min_only=True)
        depth = np.where(is_wrong & np.isfinite(found), found, 0)
    return np.stack([depth, np.where(depth > 0, sizes[region], NO_REGION)], axis=1)


def overrun(before: np.ndarray, after: np.ndarray, has_balls: np.ndarray) -> np.ndarray:
    """[bodies] whether one crosses itself faster than that is undone, or did and has not been clean since.

    Each argument has a row for every crossing edge, with its body and its marks. To go on would cost what
    cheaper contact saves, and a pile would sink through the places where contact has let go. Fewer elements
    than the full surface leak wherever they touch, so they give up on any crossing that is new.
    """

    def count(edges: np.ndarray, mark: int) -> np.ndarray:
        return np.bincount(edges[edges[:, 1] & mark != 0, 0], minlength=len(has_balls))

    earlier = count(before, LEAKED)
    is_spreading = count(after, LEAKED) > _SPREAD * earlier + _FEW_EDGES * (has_balls | (earlier > 0))
    return is_spreading | (count(before, ABANDONED) > 0)


def _graph(edges: np.ndarray, count: int) -> coo_array:
    return coo_array((np.ones(len(edges)), edges.T.astype(np.int32)), shape=(count, count)).tocsr()


def outward_signs(
    points: np.ndarray, triangles: np.ndarray, cloth: np.ndarray | None, is_solid: bool = False
) -> np.ndarray:
    """[t] 1 where a face's normal points outwards, and -1 where it does not.

    A collider's outside is where its normals point, unless most of the `cloth` starts on the other side. A
    garment's is away from what it wraps, or if it is flat, up. A solid's is away from its volume.
    """
    signs = _agreeing_signs(triangles)
    a, b, c = points[triangles.T]
    normals, centres = np.cross(b - a, c - a) * signs[:, None], (a + b + c) / 3
    if cloth is not None:
        samples = cloth[:: len(cloth) // _SAMPLES + 1]
        nearest = cKDTree(centres).query(samples)[1]
        return (
            -signs
            if (((samples - centres[nearest]) * normals[nearest]).sum(1) < 0).mean() > _MOSTLY
            else signs
        )
    away, areas = centres - centres.mean(0), np.linalg.norm(normals, axis=1)
    if is_solid:
        return -signs if (away * normals).sum() < 0 else signs
    wrapping = (away * normals).sum() / ((np.linalg.norm(away, axis=1) * areas).sum() + 1e-30)
    upness = normals[:, 1].sum() / (areas.sum() + 1e-30)
    return -signs if (wrapping if abs(wrapping) > 0.3 else upness + 0.3) < 0 else signs


def _agreeing_signs(triangles: np.ndarray) -> np.ndarray:
    """-1 for faces that are wound against most of their island."""
    one, other, is_manifold = meeting_sides(triangles)
    one, other = one[is_manifold], other[is_manifold]
    links, disagree = (
        np.stack([one // 3, other // 3], axis=1),
        triangles.ravel()[one] == triangles.ravel()[other],
    )
    if not disagree.any():
        return np.ones(len(triangles))
    signs = 1.0 - 2 * parities(len(triangles), links, disagree)
    island = connected_components(_graph(links, len(triangles)), directed=False)[1]
    return np.where(np.bincount(island, signs)[island] < 0, -signs, signs)
