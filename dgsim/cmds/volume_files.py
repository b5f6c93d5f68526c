"""Finding a scene's volumes, and naming the file of each at each frame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.base.files import remove_leftovers
from dgsim.base.profile import stage
from dgsim.cmds.current import scene
from dgsim.cmds.resolve import find_nodes, shapes_of
from dgsim.geometry.volume import Volume
from dgsim.graph import Node, Shape

_FRAME = re.compile(r"[._-]?#+(?=[^#]*$)")


def is_volume(node: Node) -> bool:
    return isinstance(node, Shape) and "outputVolume" in node


def volume_shapes() -> list[Node]:
    return list(filter(is_volume, scene().nodes))


def find_volumes(names: Any) -> list[Node]:
    """The shapes, from themselves or their transforms."""
    found = []
    for node in find_nodes([names], or_selection="exportVolume"):
        if not (own := list(filter(is_volume, [node, *shapes_of(node)]))):
            raise DgsimError(f"{node} holds no smoke; give a pyro, or use exportGeometry for a mesh.")
        found += own
    return list(dict.fromkeys(found))


@attrs.frozen
class VolumeFile:
    shape: Node
    frame: int
    path: Path

    @property
    def label(self) -> str:
        return f"{self.shape} {self.frame}"

    def write(self) -> None:
        """Where there is no volume, the file has an empty density, so that a sequence has no gap."""
        from dgsim.formats.vdb import write_vdb

        volume = self.shape["outputVolume"].get(self.frame)
        volume = volume or Volume.from_dense((0, 0, 0), 1.0, density=np.zeros((1, 1, 1)))
        with stage("write"):
            write_vdb(self.path, volume, metres_per_unit=scene().settings.metres_per_unit)


def planned_files(shapes: Sequence[Node], path: Path, samples: Sequence[float]) -> list[VolumeFile]:
    """One for each shape at each whole frame, in order of time."""
    from dgsim.formats.footage import frame_path, numbered_name
    from dgsim.formats.vdb import check_vdb_path

    check_vdb_path(path)
    frames = [int(sample) for sample in samples if sample == int(sample)]
    if not frames:
        raise DgsimError(f"{path}: volumes are written only at whole frames; start at one.")
    path = numbered_name(path) if len(frames) > 1 else path
    patterns = {shape: _named_for(shape, path) if len(shapes) > 1 else path for shape in shapes}
    return [
        VolumeFile(shape, frame, frame_path(pattern, frame) if "#" in pattern.name else pattern)
        for frame in frames
        for shape, pattern in patterns.items()
    ]


def _named_for(shape: Node, path: Path) -> Path:
    """`smoke.####.vdb` becomes `smoke_pyro1.####.vdb`."""
    owner = shape.parent if shape.parent and len(shapes_of(shape.parent)) == 1 else shape
    name, frame = re.sub(r"\W+", "_", str(owner)).strip("_"), _FRAME.search(path.stem)
    place = frame.start() if frame else len(path.stem)
    return path.with_name(f"{path.name[:place]}_{name}{path.name[place:]}")


def remove_unfinished(files: Sequence[VolumeFile]) -> None:
    """What a killed run left of one."""
    if files:
        stems = "|".join(re.escape(file.path.stem) for file in files)
        remove_leftovers(files[0].path.parent, f"(?:{stems})", files[0].path.suffix)
