"""Ever coarser grids over soft bodies at rest, and how each interpolates the level before it."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

_CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
_FEWEST, _MOST = 27, 128  # nodes of an island, at which it is solved exactly
_ON_PLANE = 1e-4  # cells


def prolongations(
    points: np.ndarray, links: np.ndarray, islands: np.ndarray, spacing: np.ndarray
) -> tuple[list[csr_array], np.ndarray]:
    """From each level to the one before, finest first; and the island of each of the last level's nodes.

    `links` is [l, 2], the neighbours. Interpolation is trilinear, so every level has all rigid motions.
    """
    sizes = np.bincount(islands)
    enough = np.clip(2 * np.sqrt(sizes), _FEWEST, _MOST)  # the inverse then costs no more than the points do
    places = _in_cells(points, links, islands, np.bincount(islands, spacing) / sizes)
    found: list[csr_array] = []
    while not found or (np.bincount(islands) > enough).any():
        is_done = (np.bincount(islands) <= enough)[islands]
        weights, places, links, islands = _coarsened(places / 2, links, islands, is_done)
        found.append(weights)
    return found, islands


def _least_of_each(scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    order = np.lexsort([scores, owners])
    return order[np.flatnonzero(np.diff(owners[order], prepend=-1))]


def _in_cells(points: np.ndarray, links: np.ndarray, islands: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Along the shortest links at the middle of each island, so that a lattice gets whole numbers."""
    count = len(spacing)
    means = (
        np.column_stack([np.bincount(islands, along) for along in points.T]) / np.bincount(islands)[:, None]
    )
    middles = _least_of_each(np.square(points - means[islands]).sum(1), islands)
    near = np.concatenate([links, links[:, ::-1]])
    near = near[np.isin(near[:, 0], middles)]
    # The world's axes come last, for a point that has no links.
    owners = np.append(islands[near[:, 0]], np.arange(count).repeat(3))
    edges = np.concatenate(
        [points[near[:, 1]] - points[near[:, 0]], 1e3 * np.kron(spacing[:, None], np.eye(3))]
    )
    squares, places = np.square(edges).sum(1), np.empty_like(points)
    for axis in range(3):
        step = edges[_least_of_each(squares**2 / np.maximum(np.square(edges).sum(1), 1e-9 * squares), owners)]
        length = np.linalg.norm(step, axis=1)
        step /= length[:, None]
        edges -= step[owners] * (edges * step[owners]).sum(1, keepdims=True)
        along = ((points - points[middles][islands]) * step[islands]).sum(1)
        along /= np.clip(length, 0.6 * spacing, 1.5 * spacing)[islands]
        lowest = np.floor(along[_least_of_each(along, islands)] + _ON_PLANE)
        places[:, axis] = along - lowest[islands]
    return places


def _coarsened(
    places: np.ndarray, links: np.ndarray, islands: np.ndarray, is_done: np.ndarray
) -> tuple[csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """The weights of the grid's nodes at whole numbers; and their places, links and islands.

    A node is split among the pieces that it touches and that are not joined nearby, such as two legs.
    """
    count = len(places)
    nearest = np.round(places)
    places = np.where((np.abs(places - nearest) < _ON_PLANE) | is_done[:, None], nearest, places)
    cells = np.floor(places).astype(np.int64)[:, None]
    corners = cells + (cells + _CORNERS) % 2  # in the order of their parities, on which neighbours agree
    weights = (1 - np.abs(corners - places[:, None])).prod(2)
    keys = np.where(weights > 0, corners @ [1 << 42, 1 << 21, 1], -1)

    joins = links[~is_done[links[:, 0]]]
    link, corner = np.nonzero((keys[joins[:, 0]] == keys[joins[:, 1]]) & (keys[joins[:, 0]] >= 0))
    shared = csr_array((np.ones(len(link), bool), tuple(8 * joins[link].T + corner)), (8 * count,) * 2)
    used = np.flatnonzero(weights > 0)
    pieces = connected_components(shared, directed=False)[1][used]
    _, firsts, nodes = np.unique(pieces, return_index=True, return_inverse=True)
    matrix = csr_array((weights.ravel()[used], (used // 8, nodes)), (count, len(firsts)))

    near = csr_array((np.ones(len(links)), tuple(links.T)), (count, count))
    coarse_links = np.column_stack((matrix.T @ (near @ matrix + matrix)).nonzero())
    coarse_links = np.sort(coarse_links[coarse_links[:, 0] != coarse_links[:, 1]], axis=1)
    return (
        matrix,
        corners.reshape(-1, 3)[used[firsts]].astype(float),
        coarse_links,
        islands[used[firsts] // 8],
    )
