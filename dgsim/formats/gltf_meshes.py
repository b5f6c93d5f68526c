"""A glTF mesh, whose primitives are joined into one, with what skins and morphs it."""

from __future__ import annotations

import itertools

import numpy as np

from dgsim.formats.gltf_accessors import Accessors
from dgsim.formats.gltf_document import Entry
from dgsim.geometry.mesh import Mesh, Topology, VertexGroup

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def surfaces(mesh: Entry) -> list[Entry]:
    """The primitives that have triangles."""
    return [
        primitive
        for primitive in mesh.children("primitives")
        if primitive.get("mode", int, _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN)
        and "POSITION" in primitive.child("attributes")
    ]


class JoinedMesh:
    """Primitives that use the same arrays share their points."""

    def __init__(self, primitives: list[Entry], accessors: Accessors) -> None:
        self._accessors = accessors
        self._runs: list[tuple[Entry, slice]] = []
        runs: dict[str, slice] = {}
        positions, faces = [], []
        for primitive in primitives:
            key = repr(
                (sorted(primitive.child("attributes").values.items()), primitive.values.get("targets"))
            )
            if key not in runs:
                positions.append(accessors.floats(primitive.child("attributes"), "POSITION", 3))
                first = self._runs[-1][1].stop if self._runs else 0
                runs[key] = slice(first, first + len(positions[-1]))
                self._runs.append((primitive, runs[key]))
            faces.append(self._triangles(primitive, runs[key]))
        self.points = np.concatenate(positions)
        self.morph_count = max(len(primitive.children("targets")) for primitive in primitives)
        self.mesh = Mesh(self.points, self._topology(np.concatenate(faces), self._groups(primitives, faces)))

    def influences(self, joint_count: int) -> tuple[np.ndarray, np.ndarray] | None:
        """The joints and weights of each point, if it has any."""
        names = self._names()
        sets = list(
            itertools.takewhile(lambda n: {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= names, itertools.count())
        )
        if not sets:
            return None
        weights = np.hstack([self._gathered(f"WEIGHTS_{n}", 4) for n in sets]).clip(0).astype(np.float64)
        joints = np.hstack([self._gathered(f"JOINTS_{n}", 4) for n in sets])
        joints[weights == 0] = 0
        if joints.min() < 0 or joints.max() >= joint_count:
            raise self._runs[0][0].fault(f"uses a joint that is none of its skin's {joint_count}")
        weights[~weights.any(axis=1), 0] = 1
        return joints.astype(np.int32), weights / weights.sum(axis=1, keepdims=True)

    def morphs(self, targets: np.ndarray) -> np.ndarray:
        """[targets, n, 3]"""
        self._accessors.claim(len(targets) * self.points.size, "numbers", self._runs[0][0])
        offsets = np.zeros((len(targets), *self.points.shape), np.float32)
        for primitive, run in self._runs:
            own = primitive.children("targets")
            for row, target in enumerate(targets[targets < len(own)]):
                if "POSITION" in own[target]:
                    offsets[row, run] = self._accessors.floats(own[target], "POSITION", 3, count=_size(run))
        return offsets

    def _triangles(self, primitive: Entry, run: slice) -> np.ndarray:
        if "indices" in primitive:
            indices = self._accessors.indices(primitive, "indices", 1)[:, 0]
        else:
            indices = np.arange(_size(run))
        mode = primitive.get("mode", int, _TRIANGLES)
        if indices.max() >= _size(run) or (mode == _TRIANGLES and len(indices) % 3):
            raise primitive.fault(f"has triangles that do not fit its {_size(run)} points")
        self._accessors.claim(len(indices) * (1 if mode == _TRIANGLES else 3), "corners", primitive)
        if mode == _TRIANGLES:
            return indices.reshape(-1, 3) + run.start
        first = np.arange(len(indices) - 2)
        odd = first % 2
        corners = (
            (first, first + 1 + odd, first + 2 - odd) if mode == _STRIP else (first + 1, first + 2, 0 * first)
        )
        a, b, c = (indices[corner] + run.start for corner in corners)
        return np.stack([a, b, c], axis=1)[(a != b) & (b != c) & (c != a)]  # a repeat only joins two strips

    def _groups(self, primitives: list[Entry], faces: list[np.ndarray]) -> dict[str, VertexGroup]:
        used: dict[str, list[np.ndarray]] = {}
        for primitive, triangles in zip(primitives, faces, strict=True):
            if "material" in primitive:
                name = primitive.target("material", "materials").name
                used.setdefault(name or f"material{primitive.get('material', int)}", []).append(triangles)
        count = len(self.points)
        return {name: VertexGroup.of_vertices(np.concatenate(parts), count) for name, parts in used.items()}

    def _topology(self, triangles: np.ndarray, groups: dict[str, VertexGroup]) -> Topology:
        names, indices = sorted(self._names()), triangles.reshape(-1)
        colors = {name: self._gathered(name, 3, 4, fill=1) for name in names if name.startswith("COLOR_")}
        own = {name: self._gathered(name, 1, 2, 3, 4, 16) for name in names if name.startswith("_")}
        attributes = {name: values[:, 0] if values.shape[1] == 1 else values for name, values in own.items()}
        uvs = uv_indices = None
        if "TEXCOORD_0" in names:
            given = self._gathered("TEXCOORD_0", 2, fill=np.nan) * (1, -1) + (0, 1)  # glTF's v runs down
            uvs, uv_indices = np.nan_to_num(given), np.where(np.isnan(given[indices, 0]), -1, indices)
        return Topology(np.full(len(triangles), 3), indices, uvs, uv_indices, attributes, colors, groups)

    def _names(self) -> set[str]:
        names = (name for primitive, _ in self._runs for name in primitive.child("attributes").values)
        return set(filter(str.isprintable, names))

    def _gathered(self, name: str, *widths: int, fill: float = 0) -> np.ndarray:
        """One attribute of all the points."""
        parts = [
            (run, self._accessors.floats(attributes, name, *widths, count=_size(run)))
            for primitive, run in self._runs
            if name in (attributes := primitive.child("attributes"))
        ]
        width = max(values.shape[1] for _, values in parts)
        self._accessors.claim(len(self.points) * width, "numbers", self._runs[0][0])
        whole = np.full((len(self.points), width), fill, np.float32)
        for run, values in parts:
            whole[run, : values.shape[1]] = values
        return whole


def _size(run: slice) -> int:
    return run.stop - run.start
