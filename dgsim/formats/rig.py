"""From a file's joints and weights to a moving mesh."""

from __future__ import annotations

import attrs
import numpy as np

from dgsim.formats.contents import NamedMesh
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.skin import Skeleton, Skin


@attrs.frozen(eq=False)
class Rig:
    skeleton: Skeleton  # with one pose, if it is still
    binds: np.ndarray  # [joints, 4, 4] to the world, in the bind pose
    joints: np.ndarray  # the skeleton's joint for each of the file's numbers
    to_world: np.ndarray  # of the file's points, in the bind pose

    def skin(
        self,
        points: np.ndarray,
        joints: np.ndarray,
        weights: np.ndarray,
        morphs: np.ndarray | None = None,
        morph_weights: np.ndarray | None = None,
        *,
        within: np.ndarray,
    ) -> Skin:
        """The points are first moved by `within`. `morph_weights` may have one row for all samples."""
        matrix, skeleton = within @ self.to_world, self.skeleton
        if morphs is not None and morph_weights is not None:
            count = max(len(skeleton.poses), len(morph_weights))
            poses = np.broadcast_to(skeleton.poses, (count, *skeleton.poses.shape[1:]))
            skeleton = attrs.evolve(skeleton, poses=poses)
            morphs = np.einsum("tna,ac->tnc", morphs, matrix[:3, :3].astype(np.float32))
            morph_weights = np.broadcast_to(morph_weights, (count, len(morphs)))
        placed = np.einsum("na,ac->nc", points, matrix[:3, :3]) + matrix[3, :3]
        return Skin(skeleton, placed, self.binds, joints, weights, morphs, morph_weights)


def if_invertible(matrix: np.ndarray) -> np.ndarray:
    """Or else the identity."""
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return matrix if stretches[2] > max(1e-6 * stretches[0], 1e-12) else np.eye(4)


def usual_placing(placings: np.ndarray) -> np.ndarray:
    """Of each joint's matrix from the bind pose to its rest. Most agree if the two are one pose."""
    usual = np.median(placings, axis=0)
    agree = np.abs(placings - usual).max(axis=(1, 2)) <= 1e-3 * np.abs(usual[:, :3]).max()
    return if_invertible(usual) if agree.mean() > 0.5 else np.eye(4)


def mirrors(skin: Skin, placement: np.ndarray) -> bool:
    """Whether most of a mesh is inside out at the first sample, `placement` having led to its bind pose."""
    signs = np.sign(np.linalg.det(skin.skeleton.poses[0])) * np.sign(np.linalg.det(skin.binds))
    return bool((signs[skin.joints] * skin.weights).sum() * np.sign(np.linalg.det(placement)) < 0)


def posed(name: str, mesh: Mesh, skin: Skin, start: float, step: float, source: object) -> NamedMesh:
    """It has no cache if it has one pose."""
    item = NamedMesh.skinned(name, mesh, skin, start, step, source=source)
    return item if len(skin.skeleton.poses) > 1 else NamedMesh(name, item.mesh)
