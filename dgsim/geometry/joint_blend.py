"""Poses between two of a skeleton, joint by joint, so that limbs keep their length."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import attrs
import numpy as np
from scipy.spatial.transform import Rotation

from dgsim.geometry.pieces import diameter
from dgsim.geometry.skin import Skin
from dgsim.geometry.turns import nearest_rotations

__all__ = ["JointBlend", "has_bind_pose"]

_SAME_JOINT = 1e-4  # of the character's size
_LOOSE = 0.25  # of that size: a joint that slides further on its parent does not hang on it


def _used(skin: Skin) -> np.ndarray:
    return np.unique(skin.joints[skin.weights > 0])


def has_bind_pose(skin: Skin | None) -> bool:
    """A mesh that rides on one transform has only its own space."""
    return skin is not None and len(_used(skin)) > 1


@attrs.define(eq=False)
class _Joint:
    name: str
    parent: int
    poses: np.ndarray  # [2, 4, 4]
    bind: np.ndarray
    is_bound: bool = False


class JointBlend:
    """One skeleton for several skins, so that a sleeve and its arm take the same way.

    A pose is [joints, 4, 4] in the world. `first` and `second` are the two that each skin comes with.
    """

    def __init__(self, skins: Sequence[Skin]) -> None:
        """Those that have a bind pose come first. One that has none must be `joined` to them."""
        self._size = diameter(np.vstack([skin.sample(0) for skin in skins]))
        self._joints: list[_Joint] = []
        self._skins = list(map(self._merged, skins))
        self.rest = np.array([joint.bind for joint in self._joints])
        self.first, self.second = np.stack([joint.poses for joint in self._joints], axis=1)
        parents = np.array([joint.parent for joint in self._joints])
        used = np.concatenate([own[_used(skin)] for skin, own in self._skins])
        self._parents = _without_scaffold(parents, np.unique(used))
        self._has_scaffold = 0 not in used

    @staticmethod
    def joined(skin: Skin, to: Sequence[Skin]) -> bool:
        """Whether the skin hangs on a joint that bends one of the others."""
        bending = {other.skeleton.names[joint] for other in to for joint in _used(other)}
        joints = _used(skin)
        while len(joints) and bending.isdisjoint(skin.skeleton.names[joint] for joint in joints):
            joints = skin.skeleton.parents[joints]
            joints = joints[joints >= 0]
        return len(joints) > 0

    def _merged(self, skin: Skin) -> tuple[Skin, np.ndarray]:
        """The skin, and its joints among those of all. Two are the same if they have one name and place."""
        skeleton, joints, numbers = skin.skeleton, self._joints, np.zeros(len(skin.binds), int)
        known, count = {joint.name: number for number, joint in enumerate(joints)}, len(joints)
        for index, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
            poses, twin = skeleton.poses[:, index], known.get(name)
            if twin is None or abs(joints[twin].poses[0, 3] - poses[0, 3]).max() > _SAME_JOINT * self._size:
                twin = len(joints)
                joints.append(_Joint(name, numbers[parent] if parent >= 0 else -1, poses, poses[0]))
            numbers[index] = twin
        # Another exporter may give the same joint other axes, or another scale.
        theirs = np.array([joints[number].poses[0] for number in numbers])
        differs = (theirs != skeleton.poses[0]).any((1, 2), keepdims=True)
        binds = np.where(differs, theirs @ np.linalg.pinv(skeleton.poses[0]) @ skin.binds, skin.binds)
        skin = attrs.evolve(skin, binds=binds)
        if has_bind_pose(skin):
            self._take_binds(skin, numbers, count)
            return skin, numbers
        # What rides on one joint says nothing of the bind pose, and stays on its parent as it is.
        for joint in joints[count:]:
            if joint.parent >= 0:
                above = joints[joint.parent]
                joint.bind = joint.poses[0] @ np.linalg.pinv(above.poses[0]) @ above.bind
        return skin, numbers

    def _take_binds(self, skin: Skin, numbers: np.ndarray, first_new: int) -> None:
        """A skin knows best the joints that bend it. Its own space may not be that of the others."""
        joints, used = [self._joints[number] for number in numbers], _used(skin).tolist()
        shared = next((index for index in used if joints[index].is_bound), None)
        space = np.eye(4) if shared is None else np.linalg.pinv(skin.binds[shared]) @ joints[shared].bind
        for index, joint in enumerate(joints):
            if numbers[index] >= first_new or (index in used and not joint.is_bound):
                joint.bind, joint.is_bound = skin.binds[index] @ space, index in used

    def to_origin(self) -> np.ndarray:
        """Takes the top joint of the bind pose to the origin, and its X axis to X, keeping Y up."""
        (x, _, z), place, matrix = self.rest[0, 0, :3], self.rest[0, 3, :3], np.eye(4)
        if self._has_scaffold:
            matrix[:3, :3] = Rotation.from_rotvec([0, np.arctan2(z, x), 0]).as_matrix().T
            matrix[3, :3] = -place @ matrix[:3, :3]
        return matrix

    @staticmethod
    def moved(pose: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        return pose @ matrix

    def points(self, pose: np.ndarray, morphing: float = 1) -> np.ndarray:
        """Of all skins, end to end. `morphing` is the share of the first pose's morphs."""
        return np.vstack(
            [
                skin.posed(
                    pose[own], None if skin.morph_weights is None else morphing * skin.morph_weights[0]
                )
                for skin, own in self._skins
            ]
        )

    def path(self, start: np.ndarray, end: np.ndarray) -> Callable[[float], np.ndarray]:
        """It gives `start` for 0 and `end` for 1, and goes on beyond them."""
        slides = (_on_parents(start, self._parents) @ end[self._parents] - end)[:, 3, :3]
        parents = np.where(np.linalg.norm(slides, axis=1) > _LOOSE * self._size, -1, self._parents)
        is_flat = (np.linalg.matrix_rank(np.stack([start, end])[..., :3, :3]) < 3).any(0)
        parents[is_flat[parents]] = -1
        before, after = _on_parents(start, parents), _on_parents(end, parents)
        changes = np.linalg.pinv(before[:, :3, :3]) @ after[:, :3, :3]
        turns = nearest_rotations(changes)
        stretches = after[:, :3, :3] @ turns.transpose(0, 2, 1)
        vectors = Rotation.from_matrix(turns).as_rotvec()

        def pose_at(share: float) -> np.ndarray:
            pose = before + share * (after - before)
            stretched = before[:, :3, :3] + share * (stretches - before[:, :3, :3])
            pose[:, :3, :3] = stretched @ Rotation.from_rotvec(share * vectors).as_matrix()
            for joint in np.flatnonzero(parents >= 0):
                pose[joint] = pose[joint] @ pose[parents[joint]]
            return pose

        return pose_at


def _on_parents(pose: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """Each joint in its parent's space, or in the world's if it has none."""
    return np.where((parents >= 0)[:, None, None], pose @ np.linalg.pinv(pose[parents]), pose)


def _without_scaffold(parents: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Cuts off the joints above the hips: those that bend nothing and lead to only one part that does.

    They often stay at the origin, and turning about them would swing the character across the set.
    """
    bends = np.isin(np.arange(len(parents)), used)
    branches = np.zeros(len(parents) + 1, int)  # the last is for the roots' parent
    for joint in reversed(range(len(parents))):
        branches[parents[joint]] += bends[joint] or branches[joint] > 0
    is_scaffold = np.append(~bends & (branches[:-1] < 2), True)
    for joint, parent in enumerate(parents):
        is_scaffold[joint] &= is_scaffold[parent]
    return np.where(is_scaffold[parents], -1, parents)
