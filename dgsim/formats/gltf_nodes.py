"""The hierarchy of a glTF file, and where its nodes are. Matrices act on row vectors."""

from __future__ import annotations

import numpy as np

from dgsim.formats.gltf_accessors import Accessors
from dgsim.formats.gltf_clips import Clip
from dgsim.formats.gltf_document import Entry
from dgsim.formats.limits import check_limit
from dgsim.formats.rig import Rig, if_invertible, usual_placing
from dgsim.geometry.quaternions import dots, rotated
from dgsim.geometry.skin import Skeleton

PLACEMENT = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def composed(translation: np.ndarray, rotation: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """[n, 4, 4] from [n, k] or [1, k] of each."""
    turn = rotation / np.sqrt(dots(rotation, rotation)).clip(1e-30)
    matrices = np.tile(np.eye(4), (max(map(len, (translation, rotation, scale))), 1, 1))
    matrices[:, :3, :3] = rotated(turn[:, None], np.eye(3)) * scale[:, :, None]
    matrices[:, 3, :3] = translation
    return matrices


class Hierarchy:
    def __init__(self, document: Entry, clip: Clip, accessors: Accessors) -> None:
        check_limit(len(document.get("nodes", list, [])), "objects", document.path)
        self.nodes = document.children("nodes")
        self._document, self._clip, self._accessors = document, clip, accessors
        self._parents: dict[int, int] = {}
        self._worlds: dict[tuple[int, bool], np.ndarray] = {}
        for index, node in enumerate(self.nodes):
            for child in node.indices("children", "nodes"):
                if self._parents.setdefault(child, index) != index:
                    raise self.nodes[child].fault("has two parents")

    def shown(self) -> list[int]:
        """The nodes of the file's scene, in the order of an outline."""
        scenes = self._document.children("scenes")
        if "scene" in self._document:
            scenes = [self._document.target("scene", "scenes")]
        roots = [index for index in range(len(self.nodes)) if index not in self._parents]
        waiting = (scenes[0].indices("nodes", "nodes") if scenes else roots)[::-1]
        found: dict[int, None] = {}
        while waiting:
            if (index := waiting.pop()) not in found:
                found[index] = None
                waiting += self.nodes[index].indices("children", "nodes")[::-1]
        return list(found)

    def lineage(self, index: int) -> list[int]:
        """From the top down to the node. A loop is refused as too deep."""
        line = [index]
        while line[-1] in self._parents:
            line.append(self._parents[line[-1]])
            check_limit(len(line), "levels of nesting", self._document.path)
        return line[::-1]

    def name(self, index: int) -> str:
        return self.nodes[index].name or f"node{index}"

    def world(self, index: int, *, at_rest: bool = False) -> np.ndarray:
        """[frames, 4, 4], or [1, 4, 4] if neither it nor a parent moves."""
        matrices = np.eye(4)[None]
        for link in self.lineage(index):
            if (link, at_rest) not in self._worlds:
                self._worlds[link, at_rest] = self._local(link, at_rest) @ matrices
                if not (np.abs(self._worlds[link, at_rest]) < 1e38).all():
                    raise self.nodes[link].fault("has a transform that is too large for 32 bits")
                self._accessors.claim(2 * self._worlds[link, at_rest].size, "numbers", self._document)
            matrices = self._worlds[link, at_rest]
        return matrices

    def _local(self, index: int, at_rest: bool) -> np.ndarray:
        node = self.nodes[index]
        still = {name: node.numbers(name, usual) for name, usual in PLACEMENT.items()}
        parts = {
            name: value[None] if at_rest else self._clip.values(index, name, value)
            for name, value in still.items()
        }
        if "matrix" in node and all(np.array_equal(parts[name], still[name][None]) for name in parts):
            matrix = node.numbers("matrix", np.eye(4).reshape(16)).reshape(1, 4, 4)
            matrix[..., 3] = 0, 0, 0, 1
            return matrix
        return composed(**parts)

    def rig(self, joints: list[int], unbinds: np.ndarray, to_world: np.ndarray) -> Rig:
        """Of some nodes and all above them."""
        members = dict.fromkeys(link for joint in joints for link in self.lineage(joint))
        places = {index: place for place, index in enumerate(members)}
        worlds = list(map(self.world, places))
        check_limit(len(places), "joints", self._document.path)
        self._accessors.claim(32 * max(map(len, worlds)) * len(places), "numbers", self._document)
        parents = np.array([places.get(self._parents.get(index, -1), -1) for index in places])
        skeleton = Skeleton(list(map(self.name, places)), parents, np.stack(np.broadcast_arrays(*worlds), 1))
        binds = np.concatenate([self.world(index, at_rest=True) for index in places])
        own = np.array([places[joint] for joint in joints])
        binds[own] = np.linalg.pinv(np.linalg.inv(to_world) @ unbinds)
        return Rig(skeleton, binds, own, to_world)


def node_rig(tree: Hierarchy, index: int) -> Rig:
    return tree.rig([index], np.eye(4)[None], if_invertible(tree.world(index, at_rest=True)[0]))


def skin_rig(tree: Hierarchy, joints: list[int], unbinds: np.ndarray) -> Rig:
    """glTF does not say where the bind pose stands."""
    placings = unbinds @ np.concatenate([tree.world(joint, at_rest=True) for joint in joints])
    return tree.rig(joints, unbinds, usual_placing(placings))
