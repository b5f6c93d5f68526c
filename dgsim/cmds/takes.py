"""Commands for takes: going on from a cache, playing one, drawing a body to one, and comparing them."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.bodies import deformable_of, geometries_of, names_of
from dgsim.cmds.cache_layers import CacheFile, all_deformables
from dgsim.cmds.chains import bypass, insert_filter, take_of
from dgsim.cmds.current import scene
from dgsim.cmds.deformers import is_take
from dgsim.cmds.exchange import importGeometry
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import Geometry, find_geometry, flattened
from dgsim.cmds.shapes import shape_name
from dgsim.graph import Node, Selected
from dgsim.graph.flow import find_path
from dgsim.nodes.fixes import TakeGroup
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus.rigid import NRigid
from dgsim.nodes.point_cache import PointCacheNode

_AXES = ("x", "y", "z")
_ROOM = 1.25  # from one take to the next, in their widths


@command(f="frame", b="bodies")
def newTake(
    path: Any,
    frame: float | None = None,
    bodies: Any = None,
    *,
    units: str | None = None,
    upAxis: str | None = None,
    fps: Any = None,
    frameOffset: float = 0,
) -> Any:
    """Keep a cache's frames up to `frame`, and simulate on from its positions and velocities there.

    `frame` defaults to the present one, and `bodies` to all that the cache holds. Their rest shapes stay.
    This replaces a body's earlier take, and returns its take node; several give a list. The other flags
    describe the file, as for importGeometry.
    """
    frame = scene().time if frame is None else frame
    if frame % 1:
        raise FlagError(f"newTake: 'frame' cannot be {frame:g}; give a whole frame.")
    cache = CacheFile(path, units, upAxis, fps, frameOffset)
    takes = _make_takes(cache, bodies, "newTake")
    first = max(take["cacheStart"].get() for take in takes)
    last = min(take["cacheEnd"].get() for take in takes)
    if not first - 1e-6 <= frame <= last + 1e-6:
        raise DgsimError(
            f"newTake: {cache.path} has frames {first:g} to {last:g}, and not {frame:g}; give one of "
            "those, or shift it with frameOffset."
        )
    for take in takes:
        take["frame"] = frame
        body = take["outTake"].destinations[0].node
        if frame < (start := body["startFrame"].get()):
            raise DgsimError(f"newTake: {body} starts at frame {start:g}; give that frame or a later one.")
    if first > scene().settings.min_time + 1e-6:
        warn(f"{cache.path} begins at frame {first:g}, so the frames before that stand still.")
    return names_of(takes)


@command(b="bodies")
def playCache(
    path: Any,
    bodies: Any = None,
    *,
    units: str | None = None,
    upAxis: str | None = None,
    fps: Any = None,
    frameOffset: float = 0,
) -> Any:
    """Play a cache in place of simulating bodies. The others meet them as colliders.

    `bodies` default to all that the cache holds. Returns each one's take node, and removeTake undoes it.
    """
    takes = _make_takes(CacheFile(path, units, upAxis, fps, frameOffset), bodies, "playCache")
    for take in takes:
        take["resume"] = False
    return names_of(takes)


@command()
def removeTake(bodies: Any = None) -> None:
    """Simulate bodies from their start again, after newTake or playCache. By default, all of them."""
    takes = [take for geometry in _bodies(bodies, "removeTake") if (take := take_of(geometry))]
    if not takes:
        raise DgsimError("removeTake: there is no take to remove; make one with newTake or playCache.")
    for take in takes:
        _remove(take)


@command(s="strength", rm="remove")
def attractTo(
    body: Any = None, target: Any = None, strength: float | None = None, remove: bool = False
) -> None:
    """Draw a cloth, a soft body or strands towards a mesh with the same vertices, such as an imported take.

    `strength` sets targetAttract, which can be keyed and painted. Pins go on following the input. With no
    arguments, the first of two selected meshes is drawn to the second. `remove` takes the target away.
    """
    if remove:
        for geometry in geometries_of(body, "attractTo"):
            if (plug := deformable_of(geometry)["attractMesh"]).source:
                plug.disconnect()
        return
    found = geometries_of(None if body is None and target is None else [body, target], "attractTo")
    if len(found) != 2:
        raise DgsimError(
            "attractTo: give a body and another mesh as its target, or select them in that order."
        )
    node, shape = deformable_of(found[0]), found[1].visible_shape
    source = shape["outMesh"] if is_take(shape) else shape["worldMesh"][0]
    if find_path(node["attractMesh"], source):
        raise DgsimError(
            f"attractTo: {found[1].transform} depends on {found[0].transform} or shares its nucleus; "
            "export it, and give what importTake makes of that."
        )
    if found[1].point_count != found[0].point_count:
        raise DgsimError(
            f"attractTo: {found[1].transform} has {found[1].point_count} vertices, but {found[0].transform} "
            f"has {found[0].point_count}; give a take of this body."
        )
    if node["attractMesh"].source is not source:
        source.connect(node["attractMesh"], force=True)
    if strength is not None:
        node["targetAttract"] = strength


@command(b="bodies", n="name")
def importTake(
    path: Any,
    bodies: Any = None,
    name: str | None = None,
    *,
    units: str | None = None,
    upAxis: str | None = None,
    fps: Any = None,
    frameOffset: float = 0,
) -> list[str]:
    """Bring in a cache as plain meshes under a group, to blend or attract towards, or to make colliders.

    Returns their transforms: one for each of `bodies`, which default to all that it holds. In a scene with
    no bodies, it is one for each of the file's meshes.
    """
    cache = CacheFile(path, units, upAxis, fps, frameOffset)
    stem = re.sub(r"\W+", "_", cache.path.stem, flags=re.ASCII).strip("_")
    group = scene().create("takeGroup", name or (stem if stem[:1].isalpha() else f"take_{stem}"))
    group["label"] = cache.path.name
    if cache.has_meshes and bodies is None and not all_deformables():
        made = [_adopted(own, group, frameOffset) for own in importGeometry(path, None, units, upAxis, fps)]
    else:
        made = []
        for geometry, layer in cache.layers(
            _bodies(bodies, "importTake"), are_all_needed=bool(bodies)
        ).items():
            made.append(_copy_under(group, geometry))
            cache.player(layer, geometry)["outputGeometry"].connect(made[-1]["inMesh"])
    scene().selection = [Selected(group)]
    return [str(shape.parent) for shape in made]


@command(a="axis", sp="spacing", c="colliders", rm="remove")
def compareTakes(
    *paths: Any, axis: str = "x", spacing: float | None = None, colliders: bool = True, remove: bool = False
) -> list[str]:
    """Show caches in a row beside the scene, in step with it, and return their groups.

    Each goes `spacing` further along `axis` than the last, with a copy of the `colliders`. By default the
    spacing leaves room for all that is in the scene. `remove` deletes every take that has been set aside.
    """
    groups = [node for node in scene().nodes if isinstance(node, TakeGroup) and any(node["translate"].get())]
    if remove:
        scene().delete(groups)
        return []
    if axis not in _AXES:
        raise FlagError(f"compareTakes: 'axis' cannot be '{axis}'; give 'x', 'y' or 'z'.")
    if not flattened(paths):
        raise FlagError("compareTakes: no cache is given; give the path of one or more.")
    channel, made = f"translate{axis.upper()}", []
    props = [find_geometry(node) for node in scene().nodes if isinstance(node, NRigid) and colliders]
    for path in flattened(paths):
        importTake(path)
        made.append(scene().selection[0].node)
        for geometry in props:
            if geometry.transform["visibility"].get() and not is_take(geometry.visible_shape):
                geometry.visible_shape["worldMesh"].connect(_copy_under(made[-1], geometry)["inMesh"])
    step = _ROOM * _width(made, _AXES.index(axis)) if spacing is None else spacing
    furthest = max(
        [0, *(group[channel].get() for group in groups)], key=lambda at: at * math.copysign(1, step)
    )
    for count, group in enumerate(made, 1):
        group[channel] = furthest + count * step
    scene().selection = map(Selected, made)
    return list(map(str, made))


def _bodies(names: Any, command_name: str) -> list[Geometry]:
    found = all_deformables() if names is None else geometries_of(names, command_name)
    if not found:
        raise DgsimError(
            f"{command_name}: the scene has no cloth, soft body or strands; open the shot first."
        )
    for geometry in found:
        deformable_of(geometry)
    return found


def _make_takes(cache: CacheFile, bodies: Any, command_name: str) -> list[Node]:
    wanted, takes = _bodies(bodies, command_name), []
    layers = cache.layers(wanted, are_all_needed=bodies is not None)
    for geometry, layer in layers.items():
        if geometry.visible_shape is geometry.input_shape:
            raise DgsimError(
                f"{command_name}: no shape shows {geometry.body}; connect its outputMesh to one."
            )
        if old := take_of(geometry):
            _remove(old)
        player, take = cache.player(layer, geometry), insert_filter(geometry.visible_shape, "take", None)
        player["outputGeometry"].connect(take["cachedMesh"])
        if layer.choice is not None:
            player["firstFrame"].connect(take["cacheStart"])
            player["lastFrame"].connect(take["cacheEnd"])
        take["worldSpaceOutput"].connect(geometry.visible_shape["worldSpaceInput"], force=True)
        take["outTake"].connect(deformable_of(geometry)["take"], force=True)
        takes.append(take)
    if left := [str(own.transform) for own in wanted if own not in layers and command_name == "newTake"]:
        warn(f"{cache.path} does not hold {', '.join(left)}, which is simulated from its start.")
    return takes


def _remove(take: Node) -> None:
    bypass(take)
    scene().delete([take])


def _copy_under(group: Node, geometry: Geometry) -> Node:
    transform = scene().create("transform", f"{group.name}_{geometry.transform.name}", group)
    return scene().create(geometry.input_shape.type_name, shape_name(transform.name), transform)


def _adopted(name: str, group: Node, offset: float) -> Node:
    """An imported object's shape, with the object moved into a take's group."""
    from dgsim.cmds.hierarchy import parent

    shape = find_geometry(name).visible_shape
    if (top := shape.lineage()[-1]) is not group:
        parent(top, group)
    if (source := shape["inMesh"].source) and isinstance(source.node, PointCacheNode):
        source.node["frameOffset"] = offset
    return shape


def _width(groups: list[Node], axis: int) -> float:
    """The greatest of a few frames. Nothing is simulated for it."""
    shapes = [node for group in groups for node in group.walk() if isinstance(node, MeshShape)]
    frames = np.linspace(scene().settings.min_time, scene().settings.max_time, 7).round()
    rows = ([shape["outMesh"].get(frame).points[:, axis] for shape in shapes] for frame in frames)
    layers = [(np.concatenate(own), own[0]) for own in rows]
    # A floor is no reason to stand far apart.
    return max(min(float(np.ptp(every)), 4 * float(np.ptp(first))) for every, first in layers) or 1.0
