"""Taking tetrahedra off the outside of a lattice, without parting it, holing it or leaving a hinge."""

from __future__ import annotations

import numpy as np

from dgsim.geometry.adjacency import edge_keys, sides_of
from dgsim.geometry.tets import FACES, neighbours

__all__ = ["peel"]


def peel(tets: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """[t] whether each stays. Those whose `worth` is under 1 go where they can, the least first."""
    across, count = neighbours(tets), int(tets.max()) + 1
    ranks = worth.argsort(kind="stable").argsort()
    stays = np.ones(len(tets), bool)
    is_bare = across < 0  # [t, 4] for the face opposite each corner
    is_outer = np.zeros(count, bool)
    is_outer[tets[:, FACES][is_bare]] = True
    outer_edges = np.unique(edge_keys(sides_of(tets[:, FACES][is_bare])))
    left = np.flatnonzero(worth < 1)
    while len(left := left[stays[left]]):
        bare = is_bare[left].sum(1)
        # What a tet uncovers must have been inside: a point under one bare face, and an edge under two.
        can_go, one, two = bare == 3, left[bare == 1], left[bare == 2]
        can_go[bare == 1] = ~is_outer[tets[one][is_bare[one]]]
        keys = edge_keys(tets[two][is_bare[two]].reshape(-1, 2))
        can_go[bare == 2] = outer_edges.take(outer_edges.searchsorted(keys), mode="clip") != keys
        if not len(going := left[can_go]):
            break
        # Those that share no point cannot spoil each other's test.
        first = np.full(count, len(tets))
        np.minimum.at(first, tets[going], ranks[going, None])
        going = going[(first[tets[going]] == ranks[going, None]).all(1)]
        stays[going], is_outer[tets[going]] = False, True
        uncovered = edge_keys(sides_of(tets[going][:, FACES].reshape(-1, 3)))
        outer_edges = np.sort(np.concatenate([outer_edges, np.unique(uncovered)]), kind="stable")
        beside = across[going][~is_bare[going]]
        is_bare[beside] |= ~stays[across[beside]]
    return stays
