"""How far a cloth is bent from rest at each point, as a tensor of curvature.

Each hinge adds its angle times its length across its edge (Cohen-Steiner and Morvan 2003), and a quad's
diagonal adds the quad's twist. Wrinkles as fine as the mesh turn both ways, and so cancel.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from dgsim.geometry.vectors import unit_rows
from dgsim.solver.hinges import hinge_angles, hinge_spans
from dgsim.solver.layout import Part

# Of an edge between triangles, a quad's diagonal and a grid line: what goes to each of its four points.
_SHARES = np.array([[1 / 3, 1 / 3, 1 / 6, 1 / 6], [1 / 4] * 4, [1, 0, 0, 0]])


class Flexure:
    """Of one whole cloth."""

    def __init__(self, part: Part) -> None:
        assert part.sheet
        sheet, points = part.sheet, part.shape.points
        is_diagonal = np.isfinite(sheet.hinge_limits)
        start, *others = points[sheet.hinges.T]
        edge, left, right = (unit_rows(other - start) for other in others)
        normals = unit_rows(unit_rows(np.cross(edge, left)) + unit_rows(np.cross(right, edge)))
        across = np.cross(normals, edge)
        tensors = np.einsum("hi,hj->hij", across, across)
        twists = np.einsum("hi,hj->hij", left[is_diagonal], right[is_diagonal])
        tensors[is_diagonal] = -(twists + twists.transpose(0, 2, 1)) / 2
        lengths = sheet.hinge_weights * hinge_spans(points, sheet.hinges, is_diagonal)
        self._tensors = tensors.reshape(-1, 9) * lengths[:, None]

        kinds = is_diagonal.astype(int)
        kinds[len(kinds) - sheet.grid_lines :] = 2
        # Hinges face either way, so those of a point are turned to agree with one of them.
        chosen = np.zeros(len(points), int)
        np.maximum.at(chosen, sheet.hinges, np.arange(len(kinds))[:, None])
        facing = np.einsum("hc,hkc->hk", normals, normals[chosen[sheet.hinges]])
        self._shares = np.copysign(_SHARES[kinds], facing)

    def curvatures(self, part: Part, positions: np.ndarray, rest_angles: np.ndarray) -> np.ndarray:
        """[points, 3, 3] in 1/m and of either sign, in the space of the cloth's start. `part` may be torn."""
        assert part.sheet
        ids = part.hinges
        is_whole, ids = ids[:, 0] >= 0, np.maximum(ids, 0)
        angles = (hinge_angles(positions, ids) - rest_angles + np.pi) % (2 * np.pi) - np.pi
        shares, firsts = self._shares * (angles * is_whole)[:, None], 4 * np.arange(len(ids) + 1)
        sums = csr_array((shares.ravel(), ids.ravel(), firsts), (len(ids), len(positions))).T @ self._tensors
        return (sums / part.sheet.point_areas[:, None]).reshape(-1, 3, 3)
