"""Maya's commands that make fields, and connect them to cloth."""

from __future__ import annotations

from typing import Any, get_args

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import check_flags, command, one_flag, set_all
from dgsim.cmds.forces import connect_force, elements_on, find_force_targets, forced_body
from dgsim.cmds.particles import connect_emitters
from dgsim.cmds.resolve import find_nodes
from dgsim.graph import Node, Selected
from dgsim.nodes.forces.base import Force
from dgsim.solver.force_inputs import RegionShape

__all__ = ["air", "connectDynamic", "drag", "gravity", "turbulence", "vortex"]

# Each command's short flags, with the long ones that they stand for.
_COMMON = {"n": "name", "q": "query", "e": "edit", "pos": "position", "m": "magnitude"}
_COMMON |= {"att": "attenuation", "mxd": "maxDistance", "pv": "perVertex"}
_COMMON |= {"vsh": "volumeShape", "vex": "volumeExclusion", "vof": "volumeOffset", "vsw": "volumeSweep"}
_COMMON |= {"tsr": "torusSectionRadius"}
_DIRECTION = {"dx": "directionX", "dy": "directionY", "dz": "directionZ"}
_AIR = {"s": "speed", "iv": "inheritVelocity", "iro": "inheritRotation", "vco": "velocityComponentOnly"}
_AIR |= {"es": "enableSpread", "sp": "spread"}
_TURBULENCE = {"f": "frequency", "nsl": "noiseLevel", "nsr": "noiseRatio"}
_TURBULENCE |= {"px": "phaseX", "py": "phaseY", "pz": "phaseZ"}
_AXIS = {"ax": "axisX", "ay": "axisY", "az": "axisZ"}
_FLAGS = {
    "gravity": _COMMON | _DIRECTION,
    "air": _COMMON | _DIRECTION | _AIR,
    "drag": _COMMON | _DIRECTION | {"ud": "useDirection"},
    "turbulence": _COMMON | _TURBULENCE,
    "vortex": _COMMON | _AXIS,
}
# Where the names differ.
_ATTRIBUTES = {"position": "translate", "velocityComponentOnly": "componentOnly"}
_ATTRIBUTES |= {"torusSectionRadius": "sectionRadius"}


@command(edits=True, **_FLAGS["gravity"])
def gravity(*objects: Any, **flags: Any) -> Any:
    """Make a gravityField, of 9.8 scene units/s^2 downwards, and return a list of its name.

    Flags set its attributes, and `position` its place. Each of `objects` gets a field as its child. With
    `edit` or `query`, `objects` are fields. connectDynamic puts it on cloth.
    """
    return _field("gravity", objects, flags, magnitude=9.8, directionY=-1)


@command(edits=True, **_FLAGS["air"])
def air(*objects: Any, **flags: Any) -> Any:
    """Make an airField that blows along X, as `gravity` makes its field."""
    usual = {"attenuation": 1, "directionX": 1, "speed": 0.5, "spread": 1, "inheritRotation": True}
    return _field("air", objects, flags, **usual)


@command(edits=True, **_FLAGS["drag"])
def drag(*objects: Any, **flags: Any) -> Any:
    """Make a dragField, as `gravity` makes its field."""
    return _field("drag", objects, flags, directionX=1)


@command(edits=True, **_FLAGS["turbulence"])
def turbulence(*objects: Any, **flags: Any) -> Any:
    """Make a turbulenceField, as `gravity` makes its field."""
    return _field("turbulence", objects, flags, attenuation=1)


@command(edits=True, **_FLAGS["vortex"])
def vortex(*objects: Any, **flags: Any) -> Any:
    """Make a vortexField about Y, as `gravity` makes its field."""
    return _field("vortex", objects, flags, attenuation=1, axisY=1)


@command(f="fields", em="emitters", d="delete")
def connectDynamic(
    *objects: Any, fields: Any = None, emitters: Any = None, delete: bool = False
) -> list[str]:
    """Put fields or other forces on bodies, or emitters on particles; `delete` takes them off.

    It returns the bodies. With no objects, this acts on the selection. A connection that exists is kept.
    """
    nodes = find_nodes([fields])
    systems = [] if emitters is None else connect_emitters(objects or None, emitters, delete=delete)
    if systems and not nodes:
        return systems
    if not nodes:
        raise FlagError("connectDynamic: no field is given; name one with the flag 'fields', or 'emitters'.")
    targets = find_force_targets(objects or None, None, "connectDynamic")
    for node in nodes:
        if not isinstance(node, Force):
            raise DgsimError(
                f"connectDynamic: {node} ({node.type_name}) is no field; give a field or a force."
            )
        for geometry, vertices in targets:
            if delete:
                _take_off(node, forced_body(geometry))
            elif not elements_on(node, forced_body(geometry)):
                connect_force(node, geometry, vertices)
    return [str(forced_body(geometry)) for geometry, _ in targets]


def _take_off(node: Node, cloth: Node) -> None:
    for element in elements_on(node, cloth):
        for end in node["outForce"][element].destinations:
            if end.node is cloth:
                end.disconnect()


def _field(name: str, objects: tuple[Any, ...], flags: dict[str, Any], **usual: Any) -> Any:
    check_flags(name, flags, list(_FLAGS[name].values()))
    is_query, is_edit, new_name = (flags.pop(flag, None) for flag in ("query", "edit", "name"))
    if flags.pop("perVertex", None):
        raise FlagError(
            f"{name}: a field has one centre; leave out perVertex, or use a body's pointForceField."
        )
    if isinstance(shape := flags.get("volumeShape"), str):
        flags["volumeShape"] = shape.title()
    given = {_ATTRIBUTES.get(flag, flag): value for flag, value in flags.items() if value is not None}
    if is_query or is_edit:
        nodes = find_nodes(objects, or_selection=name)
        if wrong := [node for node in nodes if node.type_name != f"{name}Field"]:
            raise DgsimError(f"{name}: {wrong[0]} is no {name}Field; give one.")
    else:
        owners: list[Node | None] = [*find_nodes(objects)]
        nodes = [scene().create(f"{name}Field", new_name, owner) for owner in owners or [None]]
        scene().selection, given = map(Selected, nodes), usual | given
    if is_query:
        value = nodes[0][asked := one_flag(name, **given)].get()
        if asked == "volumeShape":
            return ("none", *get_args(RegionShape))[value]
        return list(value) if isinstance(value, tuple) else value
    for node in nodes:
        set_all(node, given)
        if "maxDistance" in given:
            node["useMaxDistance"] = node["maxDistance"].get() >= 0
    return list(map(str, nodes))
