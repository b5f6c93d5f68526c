"""UsdSkel: the skeleton and the blend shapes that move a prim."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.rig import Rig, if_invertible, usual_placing
from dgsim.formats.usd_prims import Shown, Space
from dgsim.geometry.skin import Skeleton, Skin


class _Bones(NamedTuple):
    prim: Any  # in an instance, the query knows only the prototype's
    query: Any


class Skeletons:
    """A stage's, each posed once for all the prims that it moves."""

    def __init__(self) -> None:
        from pxr import UsdSkel

        self._cache = UsdSkel.Cache()
        self._roots: set[Any] = set()
        self._rigs: dict[tuple[Any, ...], Rig] = {}

    def binding(self, shown: Shown, source: str) -> Binding | None:
        """As USD has it, a skeleton moves only what is below a SkelRoot."""
        from pxr import Usd, UsdSkel

        if not (root := UsdSkel.Root.Find(shown.prim)):
            return None
        if root.GetPath() not in self._roots:
            self._roots.add(root.GetPath())
            self._cache.Populate(root, Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate))
        skinning = self._cache.GetSkinningQuery(shown.prim)
        skeleton = UsdSkel.BindingAPI(shown.prim).GetInheritedSkeleton()
        if not (skinning and skeleton and (skinning.HasJointInfluences() or skinning.HasBlendShapes())):
            return None
        return Binding(
            shown, skinning, _Bones(skeleton.GetPrim(), self._cache.GetSkelQuery(skeleton)), self._rig, source
        )

    def _rig(self, bones: _Bones, space: Space, times: np.ndarray, source: str) -> Rig:
        key = (bones.prim.GetPath(), space, times.tobytes())
        if key not in self._rigs:
            self._rigs[key] = _posed_rig(bones, space, times, source)
        return self._rigs[key]


def _misfit(source: str, what: str) -> DgsimError:
    return DgsimError(f"{source}: its {what}; export it again, or bake the skinning to points.")


def _posed_rig(bones: _Bones, space: Space, times: np.ndarray, source: str) -> Rig:
    prim, query = bones
    names = [joint.rpartition("/")[2] for joint in query.GetJointOrder()]
    check_limit(len(names), "joints", source)
    check_limit(len(names) * len(times), "joint poses", source)

    def matrices(given: Any) -> np.ndarray:
        if given is None or len(given) != len(names) or not names or not np.isfinite(given).all():
            raise _misfit(source, "skeleton lacks a sound bind pose, rest pose or animation")
        return np.array(given)

    def pose(time: float, at_rest: bool = False) -> np.ndarray:
        joints = matrices(query.ComputeJointSkelTransforms(time, at_rest))
        return matrices(joints @ space.matrix(prim, time))

    binds, parents = matrices(query.GetJointWorldBindTransforms()), query.GetTopology().GetParentIndices()
    skeleton = Skeleton(names, np.array(parents), np.stack(list(map(pose, times))))
    # The bind pose should be given in the world. Converters leave it in the axes or units of their source.
    has_rest = query.GetSkeleton().GetRestTransformsAttr().HasAuthoredValue()
    to_world = usual_placing(np.linalg.pinv(binds) @ pose(times[0], True)) if has_rest else np.eye(4)
    if _keeps_upright(to_world, prim.GetStage()):
        to_world = np.eye(4)
    return Rig(skeleton, binds @ to_world, np.arange(len(names)), to_world)


def _keeps_upright(matrix: np.ndarray, stage: Any) -> bool:
    from pxr import UsdGeom

    up = "XYZ".index(UsdGeom.GetStageUpAxis(stage))
    return bool(0.7 < matrix[up, up] < 1.5)


class Binding:
    def __init__(
        self, shown: Shown, skinning: Any, bones: _Bones, rig: Callable[..., Rig], source: str
    ) -> None:
        if not (query := bones.query):
            raise _misfit(source, "skeleton is not sound")
        self._shown, self._skinning, self._query, self._rig = shown, skinning, query, rig
        self._bones, self._source, self._animation = bones, source, query.GetAnimQuery()
        self._has_joints = skinning.HasJointInfluences()

    @property
    def is_linear(self) -> bool:
        return not self._has_joints or self._skinning.GetSkinningMethod() != "dualQuaternion"

    def keys(self) -> list[float]:
        space, animation = self._shown.space, self._animation
        keys = space.keys_of(self._bones.prim if self._has_joints else self._shown.prim)
        if animation and self._has_joints:
            keys += animation.GetJointTransformTimeSamples()
        if animation and self._skinning.HasBlendShapes():
            keys += animation.GetBlendShapeWeightTimeSamples()
        return keys

    def skin(self, points: np.ndarray, times: np.ndarray) -> tuple[Skin, np.ndarray]:
        """With the matrix that took `points` to its bind pose."""
        if self._has_joints:
            rig = self._rig(self._bones, self._shown.space, times, self._source)
            joints, weights = self._influences(len(points), rig.skeleton)
            within = np.array(self._skinning.GetGeomBindTransform(times[0]))
        else:
            poses = np.stack(list(map(self._shown.matrix, times)))[:, None]
            first, skeleton = (
                if_invertible(poses[0, 0]),
                Skeleton([self._shown.names[-1]], np.array([-1]), poses),
            )
            rig, within = Rig(skeleton, first[None], np.zeros(1, int), first), np.eye(4)
            joints, weights = np.zeros((len(points), 1), int), np.ones((len(points), 1))
        morphs = self._morphs(len(points), times)
        return rig.skin(points, joints, weights, *morphs, within=within), within @ rig.to_world

    def deformer(self, count: int, times: np.ndarray) -> Callable[[np.ndarray, int], np.ndarray]:
        """From points and a sample's number to the world, by USD's own code, for what a `Skin` cannot do."""
        from pxr import Vt

        morphs, weights = self._morphs(count, times)

        def deformed(points: np.ndarray, index: int) -> np.ndarray:
            time, mover = times[index], self._shown.prim
            if morphs is not None and weights is not None:
                points = points + np.einsum("t,tnc->nc", weights[index], morphs)
            if self._has_joints:
                skinned, mover = Vt.Vec3fArray.FromNumpy(points.astype(np.float32)), self._bones.prim
                moves = self._query.ComputeSkinningTransforms(time)
                if not (moves and self._skinning.ComputeSkinnedPoints(moves, skinned, time)):
                    raise _misfit(self._source, "joints and weights do not fit its points")
                points = np.array(skinned)
            matrix = self._shown.space.matrix(mover, time)
            return points @ matrix[:3, :3] + matrix[3, :3]

        return deformed

    def _influences(self, count: int, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
        width = self._skinning.GetNumInfluencesPerComponent()
        check_limit(count * width, "numbers in one array", self._source)
        given = self._skinning.ComputeVaryingJointInfluences(count)
        if not given or len(given[0]) != count * width:
            raise _misfit(self._source, "joints and weights do not fit its points")
        joints, weights = np.array(given[0]).reshape(count, -1), np.array(given[1], float).reshape(count, -1)
        places = {name: place for place, name in enumerate(self._query.GetJointOrder())}
        order = np.array([places.get(name, -1) for name in self._skinning.GetJointOrder() or places])
        is_used = weights != 0
        if ((joints < 0) | (joints >= len(order)))[is_used].any() or (order[joints[is_used]] < 0).any():
            raise _misfit(self._source, f"weights name a joint that is none of its {len(skeleton.names)}")
        joints = np.where(is_used, order[joints * is_used], 0)
        weights[~is_used.any(axis=1), 0] = 1
        return joints, weights / weights.sum(axis=1, keepdims=True)

    def _morphs(self, count: int, times: np.ndarray) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
        """The shapes and in-betweens that the animation uses, and their weights."""
        from pxr import UsdSkel

        if not (self._animation and self._skinning.HasBlendShapes()):
            return None, None
        shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(self._shown.prim))
        channels, names = self._animation.GetBlendShapeOrder(), self._skinning.GetBlendShapeOrder()
        if len(names) != shapes.GetNumBlendShapes():
            raise _misfit(self._source, "blend shapes are not as many as their names")
        weights = np.zeros((len(times), shapes.GetNumSubShapes()))
        for row, time in zip(weights, times, strict=True):
            named = dict(zip(channels, self._animation.ComputeBlendShapeWeights(time) or (), strict=False))
            shares, _, parts = shapes.ComputeSubShapeWeights([named.get(name, 0.0) for name in names])
            row[np.array(parts, int)] = shares
        offsets, moved = shapes.ComputeSubShapePointOffsets(), shapes.ComputeBlendShapePointIndices()
        used = [part for part in np.flatnonzero(weights.any(axis=0)).tolist() if len(offsets[part])]
        check_limit(len(used) * count, "points in blend shapes", self._source)
        morphs = np.zeros((len(used), count, 3), np.float32)
        for morph, part in zip(morphs, used, strict=True):
            rows = np.array(moved[shapes.GetBlendShapeIndex(part)], int)
            rows = rows if len(rows) else np.arange(count)
            if len(rows) != len(offsets[part]) or rows.min() < 0 or rows.max() >= count:
                raise _misfit(self._source, "blend shapes do not fit its points")
            np.add.at(morph, rows, np.array(offsets[part]))
        return (morphs, weights[:, used]) if used else (None, None)
