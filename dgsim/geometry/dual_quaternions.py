"""Skinning by dual quaternions (Kavan et al. 2008), which keeps the girth of a twisted limb."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.geometry.quaternions import dots, inverse, product, rotated
from dgsim.geometry.skin import Skin


@attrs.frozen(eq=False)
class DualQuaternionSkin(Skin):
    """A joint's scale and shear are blended linearly, and applied before its turn."""

    shares: np.ndarray = attrs.field(kw_only=True)  # [n] from 0, which is linear blending, to 1

    def posed(self, pose: np.ndarray, morph_weights: np.ndarray | None = None) -> np.ndarray:
        points = self.morphed(morph_weights)
        moves = np.einsum("jab,jbc->jac", self._unbinds, pose[:, :, :3])
        stretches, turns = _stretches_and_turns(moves[:, :3])
        duals = product(np.pad(moves[:, 3], ((0, 0), (0, 1))), turns)
        heaviest = turns[self.joints[np.arange(len(points)), self.weights.argmax(1)]]
        stretch, turn, dual = np.zeros((len(points), 3, 3)), np.zeros_like(heaviest), np.zeros_like(heaviest)
        for joints, weights in zip(self.joints.T, self.weights.T[:, :, None], strict=True):
            signed = np.where(dots(turns[joints], heaviest) < 0, -weights, weights)
            stretch += stretches[joints] * weights[:, :, None]
            turn += turns[joints] * signed
            dual += duals[joints] * signed
        length = np.sqrt(dots(turn, turn))
        turn, dual = turn / length, dual / length
        moved = rotated(turn, np.einsum("na,nac->nc", points, stretch)) + product(dual, inverse(turn))[:, :3]
        if (self.shares < 1).any():
            moved += (1 - self.shares[:, None]) * (Skin.posed(self, pose, morph_weights) - moved)
        return moved


def _stretches_and_turns(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The polar decomposition. A mirroring goes with the stretch."""
    from scipy.spatial.transform import Rotation

    left, _, right = np.linalg.svd(matrices)
    turns = left @ right
    turns *= np.sign(np.linalg.det(turns))[:, None, None]
    return matrices @ turns.mT, Rotation.from_matrix(turns.mT).as_quat()
