"""Maya's commands that make particle systems and emitters."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.bodies import active_nucleus, join
from dgsim.cmds.current import scene
from dgsim.cmds.flags import attribute_flags, check_flags, command, one_flag, set_all
from dgsim.cmds.resolve import find_geometry, find_nodes, shapes_of
from dgsim.cmds.shapes import create_shape
from dgsim.geometry.particles import FILLED_RADIUS, filling
from dgsim.graph import Node, Selected
from dgsim.graph.values import finite_array
from dgsim.nodes.particles import NParticle, PointEmitter
from dgsim.nodes.particles.conversion import first_motion
from dgsim.solver.grains.inputs import MOST_GRAINS

_RADIUS, _DENSITY = 0.01, 2500.0  # m and kg/m^3: gravel
_PLACES = "nParticle: position, for startPositions,", "rows of three finite numbers"
_FLAGS = {"n": "name", "q": "query", "e": "edit", "pos": "position", "typ": "type", "r": "rate"}
_FLAGS |= {"spd": "speed", "srn": "speedRandom", "sp": "spread", "mnd": "minDistance", "mxd": "maxDistance"}
_FLAGS |= {"dx": "directionX", "dy": "directionY", "dz": "directionZ"}
_FLAGS |= {"vsh": "volumeShape", "afc": "awayFromCenter", "drs": "directionalSpeed"}
_ATTRIBUTES = {"position": "translate", "type": "emitterType"}  # where the names differ
_WORDS = {
    "emitterType": {"direction": 0, "dir": 0, "omni": 1, "surface": 2, "surf": 2, "volume": 4},
    "volumeShape": {"cube": 0, "sphere": 1, "cylinder": 2},
}


@command(p="position", n="name")
def nParticle(position: Any = None, name: str | None = None, **attributes: Any) -> list[str]:
    """Make a particle system on the active nucleus, and return its transform and its shape.

    `position` is [n, 3], the particles that it starts with. `attributes` are set on the shape. It starts as
    gravel that piles: 1 cm in radius, with a friction of 0.3, and as heavy as stone of the radius given.
    """
    given = attribute_flags("nParticle", attributes, NParticle)
    nucleus, shape = active_nucleus(), create_shape("nParticle", name or "nParticle#")
    assert shape.parent
    for channel in ("translate", "rotate", "scale"):
        shape.parent[channel].locked = True
    scale = nucleus["spaceScale"].get()
    if position is not None:
        given["startPositions"] = [position] if finite_array(position, *_PLACES).ndim == 1 else position
    set_all(shape, {"radius": _RADIUS / scale, "friction": 0.3, "selfCollide": True} | given)
    if "pointMass" not in given:
        mass = _DENSITY * 4 / 3 * math.pi * (shape["radius"].get() * scale) ** 3
        shape["pointMass"] = NParticle.point_mass.clamped(mass)
    if "startFrame" not in given:
        nucleus["startFrame"].connect(shape["startFrame"])
    nucleus["outputObjects"][join(shape, nucleus, "inputActive")].connect(shape["nextState"])
    first_motion(shape["startState"].get().links["particles"], shape)
    scene().selection = [Selected(shape.parent)]
    return [str(shape.parent), str(shape)]


@command(rs="resolution", pd="particleDensity", n="name")
def particleFill(
    mesh: Any = None, resolution: float = 10, particleDensity: float = 1, name: str | None = None
) -> list[str]:
    """Make a particle system that fills a closed mesh as it is now, and return its transform and its shape.

    `resolution` particles fit along the mesh's longest side. `particleDensity`, up to 1, scales their radius.
    """
    nodes = find_nodes([mesh], or_selection="particleFill")
    if len(nodes) > 1:
        raise DgsimError("particleFill: several objects are named or selected; fill one at a time.")
    if not (resolution >= 1 and 0 < particleDensity <= 1):
        raise FlagError("particleFill: give a resolution of 1 or more, and a particleDensity from 0 to 1.")
    geometry = find_geometry(nodes[0])
    solid = geometry.mesh
    if not len(solid.topology.counts):
        raise DgsimError(f"particleFill: {geometry.transform} has no faces; give a closed polygon mesh.")
    sides = np.ptp(solid.points.astype(np.float64), axis=0)
    spacing = float(sides.max()) / resolution
    if not spacing > 0 or math.prod(max(float(side) / spacing, 1) for side in sides) > MOST_GRAINS:
        raise DgsimError(
            f"particleFill: over {MOST_GRAINS:,} particles fit round {geometry.transform}; "
            "lower the resolution."
        )
    try:
        places = filling(solid, spacing)
    except DgsimError as error:
        raise DgsimError(f"particleFill: {geometry.transform}: {error}") from None
    if not len(places):
        raise DgsimError(f"particleFill: no particle fits in {geometry.transform}; raise the resolution.")
    return nParticle(places, name, radius=FILLED_RADIUS * particleDensity * spacing)


@command(edits=True, **_FLAGS)
def emitter(*objects: Any, **flags: Any) -> Any:
    """Make an emitter, and return a list of its name. connectDynamic makes it emit into a particle system.

    `type` is "omni", "direction", "surface" or "volume", and other flags set its attributes. Each of
    `objects` gets one as its child, and comes before it in the list; a surface emitter needs a mesh. With
    `edit` or `query`, `objects` are emitters.
    """
    check_flags("emitter", flags, list(_FLAGS.values()))
    is_query, is_edit, name = (flags.pop(flag, None) for flag in ("query", "edit", "name"))
    given = {_ATTRIBUTES.get(flag, flag): value for flag, value in flags.items() if value is not None}
    if not (is_query or is_edit):
        return _make_emitters(find_nodes(objects), name, given)
    nodes = find_nodes(objects, or_selection="emitter")
    if wrong := [node for node in nodes if not isinstance(node, PointEmitter)]:
        raise DgsimError(f"emitter: {wrong[0]} is no emitter; give one.")
    if is_query:
        value = nodes[0][attribute := one_flag("emitter", **given)].get()
        value = next((word for word, own in _WORDS.get(attribute, {}).items() if own == value), value)
        return list(value) if isinstance(value, tuple) else value
    for node in nodes:
        _set(node, given)
    return list(map(str, nodes))


def _make_emitters(owners: list[Node], name: str | None, given: Mapping[str, Any]) -> list[str]:
    made, names = [], []
    parents: Sequence[Node | None] = owners
    for owner in parents or [None]:
        parent = owner.parent if owner and not owner.children and "worldMesh" in owner else owner
        made.append(node := scene().create("pointEmitter", name, parent))
        _set(node, given)
        if node["emitterType"].get() == _WORDS["emitterType"]["surface"]:
            if not (owner and len((geometry := find_geometry(owner)).mesh.topology.counts)):
                raise DgsimError("emitter: a surface emitter needs a polygon mesh; name one.")
            geometry.visible_shape["worldMesh"].connect(node["surfaceMesh"])
        names += [str(parent), str(node)] if parent else [str(node)]
    scene().selection = map(Selected, made)
    return names


def _set(node: Node, given: Mapping[str, Any]) -> None:
    for attribute, value in given.items():
        if attribute in _WORDS and isinstance(value, str):
            if value.lower() not in _WORDS[attribute]:
                raise FlagError(
                    f"emitter: there is no '{value}'; give one of {', '.join(_WORDS[attribute])}."
                )
            value = _WORDS[attribute][value.lower()]
        node[attribute] = value


def particle_system(node: Node) -> NParticle | None:
    """That a node is, or is the transform of."""
    return next((own for own in (node, *shapes_of(node)) if isinstance(own, NParticle)), None)


def connect_emitters(objects: Any, emitters: Any, *, delete: bool) -> list[str]:
    """The part of connectDynamic that is for emitters."""
    sources, systems = find_nodes([emitters]), []
    if wrong := [node for node in sources if not isinstance(node, PointEmitter)]:
        raise DgsimError(f"connectDynamic: {wrong[0]} ({wrong[0].type_name}) is no emitter; give one.")
    for node in find_nodes([objects], or_selection="connectDynamic"):
        if system := particle_system(node):
            systems.append(system)
        elif objects or not isinstance(node, PointEmitter):
            raise DgsimError(f"connectDynamic: {node} is no particle system; give one, as nParticle makes.")
    if not systems:
        raise DgsimError("connectDynamic: no particle system is named or selected; name one.")
    for system in systems:
        for source in sources:
            ends = [end for end in source["output"].destinations if end.node is system]
            if delete:
                for end in ends:
                    end.disconnect()
            elif not ends:
                source["output"].connect(system["emitters"].next_element())
    return list(map(str, systems))
