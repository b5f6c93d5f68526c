"""Building the scene of `drape`: garments as cloth, on a body that may move."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from dgsim import cmds
from dgsim.base.errors import warn
from dgsim.cli.casting import Picks, cast
from dgsim.cli.conventions import Conventions, Sources
from dgsim.cli.holding import hold, pin_garments
from dgsim.cli.pre_rolling import PreRolling
from dgsim.cli.terminal import tell
from dgsim.cmds.exchange import animation_range
from dgsim.cmds.file_names import export_name, named_transform
from dgsim.cmds.handles import create_node
from dgsim.cmds.resolve import find_geometry
from dgsim.nodes.nucleus.notices import ODD_SIZE_RATIO

_FRICTION = 0.5  # cloth on skin; on Maya's 0.1 a garment slides off
_USUAL_FABRIC = "cotton"
_LAYER_STEP = 0.5  # a garment mostly has its way with the next one out, and wholly with those beyond
_FRAMES_WITHOUT_MOTION = range(1, 49)
_NO_PRE_ROLL = PreRolling()
_EVERYTHING = Picks()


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
    pins: Sequence[str] = (),
    picks: Picks = _EVERYTHING,
    units: str | None = None,
    up_axis: str | None = None,
    fps: str | None = None,
    pre_roll: PreRolling = _NO_PRE_ROLL,
) -> Stage:
    """Replace the current scene."""
    worn, wearer = cast(garments, body, picks, fps)
    sources = Sources({part.path: part.file for part in (*worn, wearer)}, body, units, up_axis, fps)
    conventions = sources.conventions()
    cmds.file(new=True, force=True)
    cmds.currentUnit(linear=conventions.unit, time=conventions.fps)
    stack = [layer for part in worn for layer in part.imported(**sources.import_flags(part.path))]
    layers = {name: _LAYER_STEP * index for index, layer in enumerate(stack) for name in layer}
    cloths = list(layers)
    (colliders,) = wearer.imported(cache=motion, **sources.import_flags(body))
    for cloth, layer in layers.items():
        shape = cmds.nCloth(cloth)
        cmds.setAttr(f"{shape}.friction", _FRICTION)
        cmds.setAttr(f"{shape}.collisionLayer", layer)
        if preset is not None:
            cmds.applyPreset(shape, preset)
        if fabric is not None or preset is None:
            cmds.applyPreset(cmds.fabric(shape), _USUAL_FABRIC if fabric is None else fabric)
    layer_range = "nucleus1.collisionLayerRange"
    cmds.setAttr(layer_range, max(cmds.getAttr(layer_range), _LAYER_STEP * len(stack)))
    for collider in colliders:
        cmds.setAttr(f"{cmds.nRigid(collider)}.friction", _FRICTION)
    _compare_sizes(cloths, colliders, body)

    frames = _place_motion(colliders, cloths, frames, motion or body, pre_rolls=pre_roll.is_wanted)
    cmds.setAttr("nucleus1.startFrame", frames[0])
    cmds.playbackOptions(minTime=frames[0], maxTime=frames[-1])
    cmds.currentTime(frames[0])
    rest_flags = sources.rest_flags(pre_roll.rest_body) if pre_roll.rest_body else {}
    pinned = pin_garments(cloths, pins)
    pre_roll.apply(cloths, **rest_flags)
    for cloth in cloths:
        hold(cloth, colliders, is_pinned=cloth in pinned, follows=follow)
    return Stage(cloths, frames, conventions)


def z_up_copy(geometry: str) -> str:
    """A new object that shows this one turned back from the scene's Y up."""
    original = find_geometry(geometry).transform
    copy = named_transform(export_name(original), original.parent, "mesh")
    copy["rotateX"] = 90
    find_geometry(geometry).visible_shape["worldMesh"].connect(create_node("mesh", parent=copy)["inMesh"])
    return str(copy)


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


def _place_motion(
    colliders: list[str], cloths: list[str], wanted: range | None, source: Path, *, pre_rolls: bool
) -> range:
    """The frames to simulate. The motion keeps its numbers unless `wanted` can only mean to replace them."""
    spans = [*filter(None, map(animation_range, colliders))] or [*filter(None, map(animation_range, cloths))]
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
