"""Drawing the scene's frames to a movie or to pictures, with no display."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError, FlagError, SimulationError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import file_path, find_geometry
from dgsim.cmds.volume_files import volume_shapes
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.volume import Volume
from dgsim.graph import Graph, Node
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import Deformable
from dgsim.nodes.particles import NParticle

if TYPE_CHECKING:
    from dgsim.formats.footage import Footage

_FORMATS = {"image": ".png", "movie": ".mp4", "qt": ".mov"}
_SHORT_FLAGS = {
    "f": "filename",
    "st": "startTime",
    "et": "endTime",
    "fmt": "format",
    "wh": "widthHeight",
    "w": "width",
    "h": "height",
    "p": "percent",
    "qlt": "quality",
    "fp": "framePadding",
    "orn": "showOrnaments",
    "fo": "forceOverwrite",
    "v": "viewer",
    "os": "offScreen",
    "az": "azimuth",
    "el": "elevation",
}


@attrs.frozen
class View:
    size: tuple[int, int] = (960, 540)
    azimuth: float = 25.0  # degrees from +Z towards +X
    elevation: float = 10.0  # degrees above the level

    def check(self) -> None:
        """Refuse a bad view before any work is spent."""
        from dgsim.formats.picture import fit_camera

        fit_camera([np.zeros(3)], **attrs.asdict(self))


@command(edits=False, **_SHORT_FLAGS)
def playblast(
    filename: Any = None,
    *,
    startTime: float | None = None,
    endTime: float | None = None,
    format: str | None = None,
    widthHeight: Any = None,
    width: float | None = None,
    height: float | None = None,
    percent: float = 100,
    quality: float = 70,
    framePadding: float = 4,
    showOrnaments: bool = True,
    forceOverwrite: bool = False,
    viewer: bool = False,
    offScreen: bool = True,
    azimuth: float = 25,
    elevation: float = 10,
) -> str:
    """Draw the playback range to `shot.mp4` or `shot.####.png`, and return that path.

    A name with no extension takes it from `format`: "movie", "qt" or "image". One camera, at `azimuth` and
    `elevation` degrees, holds the whole motion. `showOrnaments` burns in the frame number. Files are replaced
    only with `forceOverwrite`. `viewer` and `offScreen` have no effect.
    """
    from dgsim.formats.footage import Footage, check_footage_path, first_taken, is_movie, numbered_name

    if filename is None:
        raise FlagError("playblast: give a filename, such as 'shot.mp4' or 'frames/shot.####.png'.")
    if format not in (None, *_FORMATS):
        raise FlagError(f"playblast: the format cannot be '{format}'; use {', '.join(_FORMATS)}.")
    if not (0 <= quality <= 100 and 1 <= framePadding <= 9):
        raise FlagError("playblast: give a quality from 0 to 100, and a framePadding from 1 to 9.")
    path = file_path(filename)
    if path.name and not path.suffix.strip(".#"):
        path = path.with_name(path.name + _FORMATS[format or ("image" if "#" in path.name else "movie")])
    if format and is_movie(path) == (format == "image"):
        raise FlagError(f"playblast: {path} does not fit the format '{format}'; leave one of them out.")
    check_footage_path(path)
    path = numbered_name(path, int(framePadding))
    frames = whole_frames(scene(), startTime, endTime)
    view = View(_size(widthHeight, width, height, percent), azimuth, elevation)
    footage = Footage(path, scene().settings.frame_rate, quality=quality, numbered=showOrnaments)
    if not forceOverwrite and (taken := first_taken(path, frames)):
        raise DgsimError(f"{taken} exists; give forceOverwrite=True to replace it.")
    shoot(footage, frames, view)
    return str(path)


def _size(both: Any, width: float | None, height: float | None, percent: float) -> tuple[int, int]:
    usual = View().size
    sides = (usual[0] if width is None else width, usual[1] if height is None else height)
    try:
        width, height = (round(side * percent / 100) for side in (sides if both is None else both))
    except (TypeError, ValueError, OverflowError):
        raise FlagError(f"playblast: widthHeight cannot be {both!r}; give two numbers of pixels.") from None
    return int(width), int(height)


def whole_frames(graph: Graph, start: float | None = None, end: float | None = None) -> range:
    """Of the playback range, by default."""
    first = graph.settings.min_time if start is None else start
    last = graph.settings.max_time if end is None else end
    if frames := range(math.ceil(first), math.floor(last) + 1):
        return frames
    raise DgsimError(f"playblast: there is no whole frame from {first:g} to {last:g}; give a rising range.")


def shoot(
    footage: Footage,
    frames: range,
    view: View,
    on_simulated: Callable[[int], object] = lambda frame: None,
    on_drawn: Callable[[int], object] = lambda frame: None,
) -> None:
    """Simulate all frames, so as to aim the camera, then draw them. Those before a failure are drawn too."""
    from dgsim.formats.picture import fit_camera, outlines_of, render, smoke_outline

    view.check()
    shapes = [node for node in scene().nodes if isinstance(node, MeshShape)]
    cloths = [shape for shape in shapes if _is_simulated(shape)]
    others = [shape for shape in shapes if shape not in cloths]
    seen: list[tuple[list[Mesh], list[Mesh]]] = []
    outlines: list[np.ndarray] = []  # volumes are too large to hold, and are asked for again
    boxes: list[np.ndarray] = []
    failure = None
    try:
        for frame in frames:
            for volume in shown_volumes(frame):
                outlines += filter(len, [smoke_outline(volume)])
                boxes.append(volume.box)
            seen.append((list(_shown(cloths, frame)), list(_shown(others, frame))))
            on_simulated(frame)
    except SimulationError as error:
        if not seen:
            raise
        failure = error
    meshes = {id(mesh.points): mesh for cloth, other in seen for mesh in cloth + other if len(mesh.points)}
    if not (meshes or boxes):
        raise DgsimError("playblast: no mesh is visible in these frames; import or show one.")
    outlines += outlines_of(meshes.values())
    camera, metres = fit_camera(outlines or boxes, **attrs.asdict(view)), scene().settings.metres_per_unit
    bodies = [find_geometry(shape).body for shape in cloths]
    with footage:
        for frame, (cloth, other) in zip(frames, seen, strict=False):
            heat = [
                body["heatScale"].get(frame) if body and len(mesh.points) else None
                for body, mesh in zip(bodies, cloth, strict=True)
            ]
            volumes = shown_volumes(frame)
            footage.write(
                frame, render(cloth, other, camera=camera, heat=heat, volumes=volumes, metres_per_unit=metres)
            )
            on_drawn(frame)
    if failure:
        raise SimulationError(f"{failure} {footage.outcome}")


def _is_simulated(shape: Node) -> bool:
    geometry = find_geometry(shape)
    is_output = isinstance(geometry.body, Deformable) and geometry.visible_shape is shape
    return is_output or isinstance(shape, NParticle)


def _shown(shapes: list[MeshShape], frame: int) -> Iterator[Mesh]:
    """A hidden mesh is an empty one, so that the others keep their colours."""
    moment = scene().at(frame)
    for shape in shapes:
        is_hidden = _is_hidden(shape, frame)
        yield shape["inMesh"].attribute.default if is_hidden else moment.value(shape["worldMesh"][0])


def shown_volumes(frame: float) -> list[Volume]:
    shapes = (shape for shape in volume_shapes() if not _is_hidden(shape, frame))
    return list(filter(None, (shape["outputVolume"].get(frame) for shape in shapes)))


def _is_hidden(shape: Node, frame: float) -> bool:
    moment = scene().at(frame)
    return any(
        moment.value(node["intermediateObject"]) or not moment.value(node["visibility"])
        for node in shape.lineage()
    )
