"""What moves an FBX shape, as a `Skin`: its clusters, its blend shapes and its own node."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.formats.fbx_scene import FbxScene, lineage, matrix, rows, whole_numbers
from dgsim.formats.fbx_take import Take
from dgsim.formats.limits import check_limit
from dgsim.formats.rig import if_invertible
from dgsim.geometry.dual_quaternions import DualQuaternionSkin
from dgsim.geometry.skin import Skeleton, Skin

_DUAL_QUATERNION, _BLENDED = 2, 3  # ways of skinning


@attrs.frozen(eq=False)
class _Rig:
    skeleton: Skeleton
    joints: dict[int, int]  # by the node's number in the file
    binds: np.ndarray  # [joints, 4, 4] to the world


class Skins:
    """Meshes that are skinned to the same hierarchy get the same skeleton, so that they blend alike."""

    def __init__(self, scene: FbxScene, take: Take) -> None:
        self._scene, self._take = scene, take
        self._rigs: dict[frozenset[int], _Rig] = {}
        self._bound = {
            pose.bone_node.element_id: pose.bone_to_world
            for poses in scene.loaded.poses
            if poses.is_bind_pose
            for pose in poses.bone_poses
        }
        self._bones: dict[int, dict[int, Any]] = {}  # with their ancestors, by the node at the top
        for cluster in scene.loaded.skin_clusters:
            if nodes := lineage(cluster.bone_node):
                self._bound[nodes[-1].element_id] = cluster.bind_to_world
                self._bones.setdefault(nodes[0].element_id, {}).update((one.element_id, one) for one in nodes)

    def of(self, node: Any, points: np.ndarray, source: str) -> Skin:
        """`points` are in the space of the node's geometry. Those of the skin are in the world."""
        deformer = first_skin(node)
        clusters = [] if deformer is None else [one for one in deformer.clusters if lineage(one.bone_node)]
        slots, weights = _influences(clusters, len(points), source)
        # The node itself comes after the clusters, and moves the points that they leave.
        carriers = [(cluster.bone_node, cluster.geometry_to_bone) for cluster in clusters]
        carriers.append((node, node.geometry_to_node))
        used = np.unique(slots)
        rig = self._rig([carriers[slot][0] for slot in used], whole=bool(clusters))
        joints = np.zeros(len(carriers), np.int32)
        joints[used] = [rig.joints[carriers[slot][0].element_id] for slot in used]
        to_joints = np.array([matrix(carriers[slot][1]) for slot in used])
        to_world, binds = if_invertible(to_joints[0] @ rig.binds[joints[used[0]]]), rig.binds.copy()
        binds[joints[used]] = np.linalg.pinv(to_joints) @ to_world
        placed = np.einsum("na,ac->nc", points, to_world[:3, :3]) + to_world[3, :3]
        morphs, morph_weights = self._morphs(node, len(points), to_world[:3, :3], source)
        parts = (rig.skeleton, placed, binds, joints[slots], weights, morphs, morph_weights)
        shares = _dual_quaternion_shares(deformer, len(points))
        return DualQuaternionSkin(*parts, shares=shares) if shares.any() else Skin(*parts)

    def _rig(self, carriers: list[Any], *, whole: bool) -> _Rig:
        nodes = {node.element_id: node for carrier in carriers for node in lineage(carrier)}
        for top in nodes.keys() & self._bones.keys() if whole else ():
            nodes |= self._bones[top]
        if (key := frozenset(nodes)) not in self._rigs:
            check_limit(len(nodes), "joints", self._scene.path)
            self._rigs[key] = self._new_rig(
                sorted(nodes.values(), key=lambda n: (n.node_depth, n.element_id))
            )
        return self._rigs[key]

    def _new_rig(self, nodes: list[Any]) -> _Rig:
        joints = {node.element_id: joint for joint, node in enumerate(nodes)}
        parents = np.array([joints.get(node.parent.element_id, -1) for node in nodes])
        poses = np.stack(np.broadcast_arrays(*map(self._take.world, nodes)), axis=1)
        binds = poses[0].copy()
        for joint, (node, parent) in enumerate(zip(nodes, parents, strict=True)):
            if node.element_id in self._bound:
                binds[joint] = matrix(self._bound[node.element_id]) @ self._scene.to_world
            elif parent >= 0 and np.linalg.det(poses[0, parent]):  # it rides on its parent as it starts
                binds[joint] = poses[0, joint] @ np.linalg.inv(poses[0, parent]) @ binds[parent]
            binds[joint] = if_invertible(binds[joint])
        poses = np.broadcast_to(poses, (len(self._take.times), *poses.shape[1:]))
        return _Rig(Skeleton([self._scene.name(node) for node in nodes], parents, poses), joints, binds)

    def _morphs(
        self, node: Any, point_count: int, to_world: np.ndarray, source: str
    ) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
        """The offsets and the weights of the targets that the take uses."""
        targets = [
            (key.shape, np.broadcast_to(weights, len(self._take.times)))
            for deformer in (() if node.mesh is None else node.mesh.blend_deformers)
            for channel in deformer.channels
            for key, weights in zip(channel.keyframes, self._target_weights(channel), strict=True)
            if weights.any()
        ]
        if not targets:
            return None, None
        check_limit(len(targets) * point_count, "points in blend shapes", source)
        morphs = np.zeros((len(targets), point_count, 3), np.float32)
        for morph, (shape, _) in zip(morphs, targets, strict=True):
            vertices, offsets = whole_numbers(shape.offset_vertices), rows(shape.position_offsets, 3)
            painted = rows(shape.offset_weights, 1)[: len(offsets)]
            offsets[: len(painted)] *= painted
            within = vertices < point_count
            np.add.at(morph, vertices[within], np.einsum("na,ac->nc", offsets[within], to_world))
        return morphs, np.stack([weights for _, weights in targets], axis=1)

    def _target_weights(self, channel: Any) -> np.ndarray:
        """[targets, 1 or samples]. A channel passes through its in-betweens, and goes on past the ends."""
        values = self._take.weights(channel)
        stops = np.array([0, *(key.target_weight for key in channel.keyframes)], float)
        distinct, owners = np.unique(stops, return_index=True)
        weights = np.zeros((len(stops), len(values)))
        if len(distinct) > 1:
            above, samples = distinct.searchsorted(values).clip(1, len(distinct) - 1), np.arange(len(values))
            share = (values - distinct[above - 1]) / (distinct[above] - distinct[above - 1])
            weights[owners[above - 1], samples], weights[owners[above], samples] = 1 - share, share
        return weights[1:]


def first_skin(node: Any) -> Any:
    return None if node.mesh is None else next(iter(node.mesh.skin_deformers), None)


def _influences(clusters: list[Any], point_count: int, source: str) -> tuple[np.ndarray, np.ndarray]:
    """[n, influences] clusters and their weights. A point with none has the slot after the last cluster."""
    members = [whole_numbers(cluster.vertices) for cluster in clusters]
    vertices = np.hstack([np.empty(0, np.int64), *members])
    given = np.vstack([np.empty((0, 1)), *(rows(cluster.weights, 1) for cluster in clusters)]).ravel()
    owners = np.arange(len(clusters)).repeat(list(map(len, members)))
    order = np.flatnonzero((vertices < point_count) & (given > 0))
    order = order[vertices[order].argsort(kind="stable")]
    vertices, counts = vertices[order], np.bincount(vertices[order], minlength=point_count)
    check_limit(point_count * counts.max(), "numbers in one array", source)
    places = np.arange(len(order)) - (counts.cumsum() - counts)[vertices]
    weights = np.zeros((point_count, max(counts.max(), 1)))
    slots = np.full(weights.shape, len(clusters))
    slots[vertices, places], weights[vertices, places] = owners[order], given[order]
    weights[counts == 0, 0] = 1
    return np.where(weights > 0, slots, slots[:, :1]), weights / weights.sum(1, keepdims=True)


def _dual_quaternion_shares(deformer: Any, point_count: int) -> np.ndarray:
    method = None if deformer is None else deformer.skinning_method
    shares = np.full(point_count, float(method == _DUAL_QUATERNION))
    if method == _BLENDED:
        vertices, weights = whole_numbers(deformer.dq_vertices), rows(deformer.dq_weights, 1).ravel()
        shares[vertices[vertices < point_count]] = weights[vertices < point_count].clip(0, 1)
    return shares
