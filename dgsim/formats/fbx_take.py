"""One take of an FBX file: its frames, and where it puts each node at them."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from dgsim.formats.contents import Reading
from dgsim.formats.fbx_bytes import damaged
from dgsim.formats.fbx_scene import FbxScene
from dgsim.formats.limits import check_limit
from dgsim.formats.sampling import chosen_take, frames_spanning
from dgsim.geometry.quaternions import rotated

_INHERITS_MATRIX, _IGNORES_PARENT_SCALE = 0, 1  # the third way multiplies scales axis by axis


@attrs.frozen(eq=False)
class _Placement:
    """Each has one row, or one for each sample."""

    unscaled: np.ndarray  # [.., 4, 4] to the world, but for the node's own `scale`
    scale: np.ndarray  # [.., 3]
    inherited: np.ndarray  # [.., 3] the part of that which comes from its ancestors

    @property
    def world(self) -> np.ndarray:
        world = self.unscaled.copy()
        world[:, :3] *= self.scale[:, :, None]
        return world


class Take:
    def __init__(self, scene: FbxScene, reading: Reading) -> None:
        self._scene, self.step = scene, reading.step
        stack = _chosen_stack(scene, reading)
        self._animation = scene.loaded.anim if stack is None else stack.anim
        keyed = [] if stack is None else _keyed_properties(stack)
        self._keyed = {keys.element.element_id for keys in keyed}
        begin, end = _span(stack, keyed) if keyed else (0, 0)
        frames = frames_spanning(begin * scene.fps, end * scene.fps, self.step, scene.path)
        self.start, self.times = float(frames[0]), (frames / scene.fps).tolist()
        root = _Placement(scene.to_world[None], np.ones((1, 3)), np.ones((1, 3)))
        self._placements = {scene.loaded.root_node.element_id: root}

    def world(self, node: Any) -> np.ndarray:
        """[1 or samples, 4, 4] from the node to the world."""
        return self._placement(node).world

    def weights(self, channel: Any) -> np.ndarray:
        """[1 or samples] of a blend shape's channel."""
        return np.array([channel.evaluate_blend_weight(self._animation, at) for at in self._times(channel)])

    def _times(self, element: Any) -> list[float]:
        return self.times if element.element_id in self._keyed else self.times[:1]

    def _placement(self, node: Any) -> _Placement:
        if node.element_id not in self._placements:
            check_limit(len(self._placements) * len(self.times), "joint poses", self._scene.path)
            self._placements[node.element_id] = self._placed(node, self._placement(node.parent))
        return self._placements[node.element_id]

    def _placed(self, node: Any, parent: _Placement) -> _Placement:
        """ufbx folds pivots and rotation orders into a move, a turn and a scale."""
        transforms = (node.evaluate_transform(self._animation, at) for at in self._times(node))
        values = np.array([(*move, *turn, *scale) for move, turn, scale in transforms])
        if not np.isfinite(values).all():
            raise damaged(self._scene.path, f"the transform of '{self._scene.name(node)}' is not finite")
        if (values == values[0]).all():
            values = values[:1]
        values = np.broadcast_to(values, (max(len(values), len(parent.scale)), 10))
        local = np.tile(np.eye(4), (len(values), 1, 1))
        local[:, :3, :3], local[:, 3, :3] = rotated(values[:, None, 3:7], np.eye(3)), values[:, :3]
        if node.inherit_mode == _INHERITS_MATRIX:
            above, inherited = parent.world, np.ones((1, 3))
        else:
            local[:, 3, :3] *= parent.scale
            above = parent.unscaled
            inherited = parent.inherited if node.inherit_mode == _IGNORES_PARENT_SCALE else parent.scale
        return _Placement(np.einsum("sab,sbc->sac", local, above), values[:, 7:] * inherited, inherited)


def take_names(scene: FbxScene) -> tuple[str, ...]:
    return tuple(scene.name(stack) for stack in scene.loaded.anim_stacks)


def _chosen_stack(scene: FbxScene, reading: Reading) -> Any:
    names, stacks = take_names(scene), list(scene.loaded.anim_stacks)
    if reading.take is None:
        keyed = [stack for stack in stacks if any(len(layer.anim_props) for layer in stack.layers)]
        return min(keyed, key=lambda stack: scene.name(stack) != scene.current_take, default=None)
    return stacks[chosen_take(names, reading, scene.path)] if stacks else None


def _keyed_properties(stack: Any) -> list[Any]:
    return [keys for layer in stack.layers for keys in layer.anim_props]


def _span(stack: Any, keyed: list[Any]) -> tuple[float, float]:
    """In seconds. A take that declares none lasts as long as its keys."""
    if stack.time_begin < stack.time_end:
        return stack.time_begin, stack.time_end
    curves = (curve for keys in keyed for curve in keys.anim_value.curves if curve is not None)
    ends = [end for curve in curves if len(curve.keyframes) for end in (curve.min_time, curve.max_time)]
    return min(ends, default=0), max(ends, default=0)
