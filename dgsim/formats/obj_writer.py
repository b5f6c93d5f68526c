"""Wavefront OBJ output, one file to a frame."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from dgsim.base.files import atomic_path
from dgsim.formats.obj_curves import curve_statements
from dgsim.formats.writer import FrameWriter, Shot
from dgsim.geometry.mesh import Mesh, Topology

_FRAME_PATTERN = re.compile(r"#+(?=[^#]*$)")
_NOT_IN_A_WORD = re.compile(r"[\s#\\\x00-\x1f\x7f\ud800-\udfff]")


def pattern_for(path: Path) -> Path:
    """The sequence that several frames make when they are written to this path."""
    return path if "#" in path.name else path.with_name(f"{path.stem}.####{path.suffix}")


class ObjWriter(FrameWriter):
    """Each mesh is one `o` object. Its first colour set goes on the `v` lines."""

    def __init__(self, path: Path, shot: Shot) -> None:
        super().__init__(path, shot)
        self._is_pattern = "#" in path.name
        self._first_frame: list[Mesh] = []
        self._statements: dict[tuple[Topology, int, int], str] = {}  # of the last frame, but for its points

    def _append(self, frame: float, meshes: list[Mesh]) -> None:
        if self.frame_count == 0 and not self._is_pattern:
            # Its name depends on whether a second frame comes.
            self._first_frame = meshes
            return
        if self.frame_count and not self.paths:
            self._save(self._numbered(self._shot.start), self._first_frame)
        self._save(self._numbered(frame), meshes)

    def _finish(self, *, stopped: bool) -> None:
        if not self.paths:
            self._save(self._numbered(self._shot.start) if stopped else self._path, self._first_frame)

    def _numbered(self, frame: float) -> Path:
        path = self._path
        pattern = pattern_for(path).name
        whole, dot, fraction = f"{frame:z.4f}".rstrip("0").removesuffix(".").partition(".")
        return path.with_name(
            _FRAME_PATTERN.sub(lambda run: whole.zfill(len(run[0])) + dot + fraction, pattern)
        )

    def _save(self, path: Path, meshes: list[Mesh]) -> None:
        known, self._statements = self._statements, {}
        first_point = first_uv = 1
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            for name, mesh in zip(self._shot.names, meshes, strict=True):
                topology = mesh.topology
                key = topology, first_point, first_uv
                faces = self._statements[key] = known.get(key) or (
                    curve_statements(topology, first_point) if mesh.is_curves else _uvs_and_faces(*key)
                )
                colors = [color[:, :3] for color in topology.color_sets.values()][:1]
                one_word = _NOT_IN_A_WORD.sub("_", name) or "mesh"
                file.writelines([f"o {one_word}\n", _lines("v", np.hstack([mesh.points, *colors])), faces])
                first_point += len(mesh.points)
                first_uv += 0 if topology.uvs is None else len(topology.uvs)
        self.paths.append(path)


def _lines(keyword: str, rows: np.ndarray) -> str:
    # Nine digits restore any float32 exactly.
    return (keyword + " %.9g" * rows.shape[1] + "\n") * len(rows) % tuple(rows.ravel().tolist())


def _uvs_and_faces(topology: Topology, first_point: int, first_uv: int) -> str:
    uvs = np.empty((0, 2)) if topology.uvs is None else topology.uvs
    uv_indices = np.full_like(topology.indices, -1) if topology.uv_indices is None else topology.uv_indices
    has_uv = uv_indices >= 0
    pieces = np.array([" %d", " %d/%d"], object)[has_uv.astype(np.intp)]
    pieces[topology.face_starts] = "f" + pieces[topology.face_starts]
    pieces[topology.face_starts + topology.counts - 1] += "\n"
    numbers = np.column_stack([topology.indices + first_point, uv_indices + first_uv])
    used = np.column_stack([np.ones_like(has_uv), has_uv])
    return _lines("vt", uvs) + "".join(pieces) % tuple(numbers[used].tolist())
