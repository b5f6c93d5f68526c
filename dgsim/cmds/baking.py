"""The `bakeResults` command."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.keys import curve_of, numbers_in, plugs_named
from dgsim.cmds.resolve import find_targets, flattened, shapes_of
from dgsim.cmds.shapes import cut_history, insert_animator
from dgsim.graph import Bool, Enum, Node, Plug, Shape
from dgsim.graph.numbers import finite_number
from dgsim.nodes.anim_curve import AnimCurve, driving_curve
from dgsim.nodes.keyframes import Tangent
from dgsim.nodes.mesh import MeshShape

_MOST_SAMPLES = 100_000
_RANGE = re.compile(r"\s*(-?[\d.]+)\s*:\s*(-?[\d.]+)\s*")


@command(
    t="time", sb="sampleBy", at="attribute", hi="hierarchy", s="shape", cp="controlPoints", sm="simulation",
    pok="preserveOutsideKeys", dic="disableImplicitControl", mr="minimizeRotation", osr="oversamplingRate",
    sac="sparseAnimCurveBake", bol="bakeOnOverrideLayer", ral="removeBakedAttributeFromLayer",
    rba="removeBakedAnimFromLayer",
)  # fmt: skip
def bakeResults(
    *objects: Any,
    time: Any = None,
    sampleBy: float = 1,
    attribute: Any = None,
    hierarchy: str = "none",
    shape: bool = True,
    controlPoints: bool = False,
    simulation: bool = False,
    preserveOutsideKeys: bool = False,
    disableImplicitControl: bool = False,
    minimizeRotation: bool = True,
    oversamplingRate: float = 1,
    sparseAnimCurveBake: bool = False,
    bakeOnOverrideLayer: bool = False,
    removeBakedAttributeFromLayer: bool = False,
    removeBakedAnimFromLayer: bool = False,
) -> int:
    """Replace what drives plugs by keys over `time`, which is (start, end), and return how many plugs.

    With `controlPoints`, a mesh that has history plays its points back instead, and needs no solver.
    The whole scene is always evaluated, whatever `simulation` is, and angles are keyed as they are.
    """
    unsupported = {"sparseAnimCurveBake": sparseAnimCurveBake, "bakeOnOverrideLayer": bakeOnOverrideLayer}
    unsupported |= {
        "oversamplingRate": oversamplingRate != 1,
        "hierarchy": hierarchy not in ("none", "below"),
    }
    for flag in (flag for flag, is_on in unsupported.items() if is_on):
        raise FlagError(f"bakeResults: that value of '{flag}' is not supported; leave the flag out.")
    times, targets = _times(time, sampleBy), find_targets(objects, "bakeResults")
    nodes = [target for target in targets if isinstance(target, Node)]
    nodes = [below for node in nodes for below in (node.walk() if hierarchy == "below" else [node])]
    named = flattened([attribute])
    plugs = [leaf for target in targets if isinstance(target, Plug) for leaf in plugs_named(target, [])]
    for node in nodes:
        plugs += (
            _keyable(node) if not named else [] if _is_unasked(node, targets) else plugs_named(node, named)
        )
    shapes = [it for node in nodes for it in (node, *(shapes_of(node) if shape else ())) if controlPoints]
    meshes = [it for it in dict.fromkeys(shapes) if _is_shown_history(it, targets)]
    samples: dict[Plug, list[Any]] = {plug: [] for plug in (*plugs, *(mesh["inMesh"] for mesh in meshes))}
    for frame in times:
        context = scene().at(frame)
        for plug, values in samples.items():
            values.append(context.value(plug))
    for plug in dict.fromkeys(plugs):
        _set_keys(plug, times, samples[plug], keeps_others=preserveOutsideKeys)
    for mesh in meshes:
        _set_points(mesh, times, samples[mesh["inMesh"]])
    return len(set(plugs)) + sum(samples[mesh["inMesh"]][0].points.size for mesh in meshes)


def _times(given: Any, step: float) -> list[float]:
    ends, settings = flattened([given]), scene().settings
    if len(ends) == 1 and isinstance(ends[0], str) and (found := _RANGE.fullmatch(ends[0])):
        ends = list(found.groups())
    try:
        ends = [
            float(end) if isinstance(end, str) else end
            for end in ends or (settings.min_time, settings.max_time)
        ]
        first, last = (finite_number(end, "bakeResults: the time") for end in (ends * 2)[: max(len(ends), 2)])
    except ValueError:
        raise FlagError(f"bakeResults: 'time' cannot be {given!r}; give (start, end).") from None
    if not (step > 0 and 0 <= (last - first) / step < _MOST_SAMPLES):
        raise FlagError(
            f"bakeResults: give a rising time, and a sampleBy for {_MOST_SAMPLES:,} samples at most."
        )
    return [first + step * index for index in range(math.floor((last - first) / step + 1e-9) + 1)]


def _is_unasked(node: Node, targets: list[Any]) -> bool:
    return isinstance(node, Shape) and node not in targets


def _is_shown_history(node: Node, targets: list[Any]) -> bool:
    is_shown = isinstance(node, MeshShape) and (node in targets or not node["intermediateObject"].get())
    return is_shown and node["inMesh"].source is not None


def _keyable(node: Node) -> list[Plug]:
    """Of a shape, only those that are keyed."""
    plugs = [plug for root in node.root_plugs() for plug in numbers_in(root) if plug.keyable]
    plugs = [
        plug for plug in plugs if plug.attribute.input and plug.attribute.connectable and not plug.locked
    ]
    return [plug for plug in plugs if driving_curve(plug)] if isinstance(node, Shape) else plugs


def _set_keys(plug: Plug, times: list[float], values: list[Any], *, keeps_others: bool) -> None:
    old = driving_curve(plug)
    is_own = old and not old["input"].source and len(old.outgoing()) == 1
    if not is_own:
        _disconnect(plug)
    curve = curve_of(plug)
    curve.remove_keys(key for key in curve.key_indices if not keeps_others or times[0] <= key <= times[-1])
    is_stepped = isinstance(plug.attribute, Bool | Enum)
    _append_keys(curve, times, values, Tangent.STEP if is_stepped else Tangent.AUTO)
    plug.release()


def _append_keys(curve: AnimCurve, times: list[float], values: list[Any], tangent: int) -> None:
    for index, key in enumerate(zip(times, values, strict=True), len(curve.key_indices)):
        curve["keyTimeValue"][index] = key
        curve["keyTanInType"][index] = Tangent.LINEAR if tangent == Tangent.STEP else tangent
        curve["keyTanOutType"][index] = tangent
    curve.move_keys({})  # puts them in order


def _disconnect(plug: Plug) -> None:
    """Where a whole compound is connected, its other children stay so."""
    if plug.parent and (source := plug.parent.source):
        plug.parent.disconnect()
        for driver, child in zip(source.children, plug.parent.children, strict=True):
            driver.connect(child)
    if plug.source:
        plug.disconnect()


def _set_points(shape: Node, times: list[float], meshes: list[Any]) -> None:
    for frame, mesh in zip(times, meshes, strict=True):
        if len(mesh.points) != len(meshes[0].points):
            raise DgsimError(
                f"bakeResults: {shape} has other vertices from frame {frame:g}; end before that, or write it "
                "to a file with exportGeometry."
            )
    cut_history(shape, meshes[0])
    animator = insert_animator(shape, "pointAnimation")
    animator["frames"], animator["startFrame"] = np.stack([mesh.points for mesh in meshes]), times[0]
    if len(times) > 1 and times[1] - times[0] != 1:  # it plays a sample for each frame of its own time
        clock: Any = scene().create("animCurveTU")
        _append_keys(clock, [times[0], times[-1]], [times[0], times[0] + len(times) - 1], Tangent.LINEAR)
        clock["output"].connect(animator["time"])
