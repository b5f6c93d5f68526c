"""An FBX file as ufbx loads it. Only for a child process that reads nothing else: nothing is freed."""

from __future__ import annotations

import ctypes
from pathlib import Path
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.fbx_bytes import checked_bytes, damaged
from dgsim.formats.limits import MOST, check_limit

NO_INDEX = 0xFFFFFFFF
_SPARE_REFERENCES = 1 << 28
_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # to Y up, as for every other format
_views: list[memoryview] = []


class FbxScene:
    def __init__(self, path: Path) -> None:
        file = checked_bytes(path)
        self.path, self.current_take, self._respelled = path, file.current_take, file.respelled
        self.loaded = _loaded(file.content, path)
        self.up_axis, self.to_world = _axes(self.loaded.settings.axes)

    def name(self, element: Any) -> str:
        return self._respelled.get(element.name, element.name)

    @property
    def fps(self) -> float:
        """FBX rounds the television rates, such as 30000/1001, by enough to shift late frames."""
        rate = self.loaded.settings.frames_per_second
        if not 0 < rate < 1e6:
            return 24.0
        whole = round(rate * 1.001)
        return whole / 1.001 if rate % 1 and abs(rate * 1.001 - whole) < 1e-3 else rate


def lineage(node: Any) -> list[Any]:
    """From the top of the hierarchy down to the node."""
    nodes = []
    while node is not None and not node.is_root:
        nodes.append(node)
        node = node.parent
    return nodes[::-1]


def whole_numbers(values: Any) -> np.ndarray:
    """Unlike lists of real numbers, these have no buffer for NumPy to copy."""
    return np.fromiter(values, np.int64, len(values))


def rows(values: Any, width: int, dtype: type = np.float64) -> np.ndarray:
    """A copy. The binding drops one reference too many when a view of a list is released, so none is."""
    if not len(values):
        return np.empty((0, width), dtype)
    _views.append(memoryview(values))
    return np.array(_views[-1], dtype).reshape(-1, width)


def matrix(columns: Any) -> np.ndarray:
    """[4, 4] for row vectors."""
    return np.column_stack([np.array(columns), [0, 0, 0, 1]])


def _loaded(content: bytes, path: Path) -> Any:
    import ufbx

    try:
        scene = ufbx.load_memory(
            content,
            file_format=ufbx.FileFormat.FBX,
            ignore_embedded=True,
            skip_skin_vertices=True,
            skip_mesh_parts=True,
            index_error_handling=ufbx.IndexErrorHandling.NO_INDEX,
            node_depth_limit=MOST["levels of nesting"],
        )
    except ufbx.NodeDepthLimitError:
        raise DgsimError(
            f"{path}: it has over {MOST['levels of nesting']} levels of nesting; export a part of it."
        ) from None
    except ufbx.UnsupportedVersionError:
        raise DgsimError(f"{path}: its version of FBX is not known; export it as FBX 2020.") from None
    except ufbx.UfbxError as error:
        raise damaged(path, f"it cannot be read as FBX ({str(error)[:80]!r})") from None
    check_limit(len(scene.nodes), "objects", path)
    # The binding hands out an element that it has wrapped before without counting the new reference, so the
    # wrapper would be freed while it is in use.
    for element in scene.elements:
        ctypes.c_ssize_t.from_address(id(element)).value += _SPARE_REFERENCES
    return scene


def _axes(axes: Any) -> tuple[str, np.ndarray]:
    """The up axis to declare, and the turn that makes it true. Only the usual two systems need no turn."""
    to_world = np.eye(4)
    if sorted(axis // 2 for axis in axes) != [0, 1, 2]:
        return "z" if axes.up // 2 == 2 else "y", to_world
    to_y_up = np.column_stack([np.eye(3)[axis // 2] * (-1) ** (axis % 2) for axis in axes])
    if np.array_equal(to_y_up, _Z_UP):
        return "z", to_world
    to_world[:3, :3] = to_y_up
    return "y", to_world
