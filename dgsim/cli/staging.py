"""Building the scene of `drape`: garments as cloth, on a body that may move."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from dgsim import cmds
from dgsim.base.errors import DgsimError, warn
from dgsim.cli.conventions import Conventions, Sources
from dgsim.cli.outputs import identities
from dgsim.cli.pre_rolling import PreRolling
from dgsim.cli.terminal import tell
from dgsim.cmds.exchange import animation_range
from dgsim.cmds.file_names import export_name, named_transform
from dgsim.cmds.handles import create_node
from dgsim.cmds.resolve import find_body, find_geometry
from dgsim.formats import GeometryFile
from dgsim.nodes.nucleus.notices import ODD_SIZE_RATIO
from dgsim.nodes.point_cache import read_shared

_FRICTION = 0.5  # cloth on skin; on Maya's 0.1 a garment slides off
_USUAL_FABRIC = "cotton"
_ATTRACTION = 0.4  # holds a garment on through quick moves, and still lets a hem swing
_NEVER_AFTER_CONTACT = 100  # a collideLastThreshold above any attraction
_LAYER_STEP = 0.5  # a garment mostly has its way with the next one out, and wholly with those beyond
_FRAMES_WITHOUT_MOTION = range(1, 49)
_NO_PRE_ROLL = PreRolling()


@attrs.frozen
class Stage:
    garments: list[str]  # transforms
    frames: range
    conventions: Conventions


def stage(
    garments: Sequence[Path],
    body: Path,
    motion: Path | None = None,
    *,
    frames: range | None,
    fabric: str | None = None,
    preset: str | None = None,
    follow: bool = False,
    units: str | None = None,
    up_axis: str | None = None,
    fps: str | None = None,
    pre_roll: PreRolling = _NO_PRE_ROLL,
) -> Stage:
    """Replace the current scene."""
    sources = Sources(_read([*garments, body]), units, up_axis, fps)
    conventions = sources.conventions()
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear=conventions.unit, time=conventions.fps)
    layers = {
        name: _LAYER_STEP * index
        for index, path in enumerate(garments)
        for name in _import_polygons(path, **sources.import_flags(path))
    }
    cloths = list(layers)
    colliders = _import_polygons(body, cache=motion, **sources.import_flags(body))
    for cloth, layer in layers.items():
        shape = cmds.nCloth(cloth)
        cmds.setAttr(f"{shape}.friction", _FRICTION)
        cmds.setAttr(f"{shape}.collisionLayer", layer)
        if preset is not None:
            cmds.applyPreset(shape, preset)
        if fabric is not None or preset is None:
            cmds.applyPreset(cmds.fabric(shape), _USUAL_FABRIC if fabric is None else fabric)
    layer_range = "nucleus1.collisionLayerRange"
    cmds.setAttr(layer_range, max(cmds.getAttr(layer_range), _LAYER_STEP * len(garments)))
    for collider in colliders:
        cmds.setAttr(f"{cmds.nRigid(collider)}.friction", _FRICTION)
    _compare_sizes(cloths, colliders, body)

    frames = _place_motion(colliders, frames, motion or body, pre_rolls=pre_roll.is_wanted)
    cmds.setAttr("nucleus1.startFrame", frames[0])
    cmds.playbackOptions(minTime=frames[0], maxTime=frames[-1])
    cmds.currentTime(frames[0])
    rest_flags = sources.rest_flags(pre_roll.rest_body) if pre_roll.rest_body else {}
    pre_roll.apply(cloths, **rest_flags)
    for cloth in cloths if follow else ():
        _follow(cloth, colliders)
    return Stage(cloths, frames, conventions)


def _import_polygons(path: Path, **flags: Any) -> list[str]:
    """A character's file may hold its hair too."""
    names = cmds.importGeometry(path, **flags)
    curves = [name for name in names if find_geometry(name).mesh.is_curves]
    if curves == names:
        raise DgsimError(f"{path}: it has only curves; drape takes polygons, so use cmds.nStrands and run.")
    if curves:
        cmds.delete(curves)
    return [name for name in names if name not in curves]


def _follow(cloth: str, colliders: list[str]) -> None:
    cmds.wrap(cloth, colliders, smoothness=2, rigidSize=0)
    body = find_body(cloth)
    body["inputMeshAttract"] = body["inputMeshAttract"].get() or _ATTRACTION
    body["collideLastThreshold"] = _NEVER_AFTER_CONTACT


def z_up_copy(geometry: str) -> str:
    """A new object that shows this one turned back from the scene's Y up."""
    original = find_geometry(geometry).transform
    copy = named_transform(export_name(original), original.parent, "mesh")
    copy["rotateX"] = 90
    find_geometry(geometry).visible_shape["worldMesh"].connect(create_node("mesh", parent=copy)["inMesh"])
    return str(copy)


def _read(paths: Sequence[Path]) -> dict[Path, GeometryFile]:
    """While the result is held, importing does not read the files again."""
    files: dict[Path, GeometryFile] = {}
    for path in paths:
        file = read_shared(str(path), as_geometry=True)
        if identities(path) in map(identities, files):
            raise DgsimError(f"{path}: it is given twice; give each garment and the body once.")
        if not all(len(item.mesh.topology.counts) or item.mesh.is_curves for item in file.meshes):
            raise DgsimError(f"{path}: it has a mesh with no faces; export polygon meshes.")
        files[path] = file
    return files


def _compare_sizes(cloths: list[str], colliders: list[str], body: Path) -> None:
    worn, wearer = (
        np.ptp(np.vstack(list(map(cmds.points, names))), axis=0).max() for names in (cloths, colliders)
    )
    if max(worn, wearer) > ODD_SIZE_RATIO * min(worn, wearer):
        unit = cmds.currentUnit(query=True, linear=True)
        warn(
            f"{body}: the body is {wearer:.3g} {unit} across and the cloth {worn:.3g} {unit}. "
            "If that is not meant, export the garment, the body and the motion in one unit."
        )


def _place_motion(colliders: list[str], wanted: range | None, source: Path, *, pre_rolls: bool) -> range:
    """The frames to simulate. The motion keeps its numbers unless `wanted` can only mean to replace them."""
    spans = [span for span in map(animation_range, colliders) if span]
    if not spans:
        return wanted or _FRAMES_WITHOUT_MOTION
    start, end = min(start for start, _ in spans), max(end for _, end in spans)
    own = range(math.floor(start + 1e-3), math.ceil(end - 1e-3) + 1)
    if wanted is None or wanted == own:
        return own
    first, last = wanted[0], wanted[-1]
    if len(wanted) == len(own) or first > own[-1] or last < own[0]:
        for player in cmds.ls(type="pointCache"):
            cmds.setAttr(f"{player}.frameOffset", first - start)
        tell(f"{source} starts at frame {start:g}; it is played from frame {first} instead.")
        end += first - start
    elif first > own[0] and not pre_rolls:
        warn(
            f"{source} starts at frame {start:g} and the cloth at {first}, so the garment must fit the body "
            f"as it is then. If it fits the first pose, use --frames {own[0]}-{last}."
        )
    elif first < own[0]:
        tell(f"{source} starts at frame {start:g}; the body holds still until then.")
    if last >= end + 1:
        tell(f"{source} ends at frame {end:g}; the body holds still after that.")
    return wanted
