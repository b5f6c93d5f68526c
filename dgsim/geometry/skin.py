"""Points that follow joints by linear blend skinning. Matrices act on row vectors, as the graph's do."""

from __future__ import annotations

import functools

import attrs
import numpy as np


@attrs.frozen(eq=False)
class Skeleton:
    """It holds every ancestor of a joint that it holds, so that a pose can be blended joint by joint."""

    names: list[str]
    parents: np.ndarray  # [joints] an earlier joint, or -1
    poses: np.ndarray  # [samples, joints, 4, 4] from each joint to the world


@attrs.frozen(eq=False)
class Skin:
    """A mesh that only rides on a transform, or only morphs, is a skin with one joint."""

    skeleton: Skeleton
    points: np.ndarray  # [n, 3] in the bind pose
    binds: np.ndarray  # [joints, 4, 4] from each joint to the space of `points`, in that pose
    joints: np.ndarray  # [n, influences]
    weights: np.ndarray  # [n, influences] which sum to 1
    morphs: np.ndarray | None = None  # [targets, n, 3] offsets, added before skinning by
    morph_weights: np.ndarray | None = None  # [samples, targets]

    @functools.cached_property
    def _unbinds(self) -> np.ndarray:
        return np.linalg.pinv(np.asarray(self.binds, np.float64))

    def converted(self, matrix: np.ndarray) -> Skin:
        """In other units and axes, to which `matrix` turns and scales. The joints gain no scale."""
        back, linear = np.linalg.inv(matrix), matrix[:3, :3]
        return attrs.evolve(
            self,
            skeleton=attrs.evolve(self.skeleton, poses=back @ self.skeleton.poses @ matrix),
            points=self.points @ linear,
            binds=back @ self.binds @ matrix,
            morphs=None if self.morphs is None else self.morphs @ linear.astype(self.morphs.dtype),
        )

    def sample(self, index: int) -> np.ndarray:
        morphing = None if self.morph_weights is None else self.morph_weights[index]
        return self.posed(self.skeleton.poses[index], morphing)

    def morphed(self, morph_weights: np.ndarray | None) -> np.ndarray:
        points = np.asarray(self.points, np.float64)
        if self.morphs is None or morph_weights is None:
            return points
        used = np.flatnonzero(morph_weights)
        return points + np.einsum("t,tnc->nc", morph_weights[used], self.morphs[used])

    def posed(self, pose: np.ndarray, morph_weights: np.ndarray | None = None) -> np.ndarray:
        """[n, 3] in the world. By `einsum`, since a matrix product may round with the number of threads."""
        with np.errstate(all="ignore"):
            points = self.morphed(morph_weights)
            moves = np.einsum("jab,jbc->jac", self._unbinds, pose[:, :, :3])
            blended = np.zeros((len(points), 4, 3))
            for joints, weights in zip(self.joints.T, self.weights.T, strict=True):
                blended += moves[joints] * weights[:, None, None]
            return np.einsum("na,nac->nc", points, blended[:, :3]) + blended[:, 3]
