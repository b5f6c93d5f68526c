"""Cloth and colliders as Maya's menus make them: with its defaults, and a thickness from the mesh's size."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, warn
from dgsim.cmds.bodies import Recipe, active_nucleus, make_body
from dgsim.cmds.current import scene, scene_time
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import Geometry, find_geometry
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node, Selected
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import Nucleus

_THINNEST = 1e-4


def _box_area(mesh: Mesh) -> float:
    x, y, z = np.ptp(mesh.points.astype(float), axis=0)
    return 2 * (x * y + y * z + z * x)


def _lengths(thickness: float) -> dict[str, Any]:
    thickness = max(thickness, _THINNEST)
    return {"thickness": thickness, "pushOutRadius": 4 * thickness}


def _cloth_sizes(mesh: Mesh) -> dict[str, Any]:
    area = _box_area(mesh)
    by_size, by_edge = 0.005 * math.sqrt(area), 0.13 * math.sqrt(area / len(mesh.topology.counts))
    contact = {"selfCollisionFlag": 3} if by_size < by_edge else {"selfCollideWidthScale": 3}
    return _lengths(min(by_size, by_edge)) | contact


def _collider_sizes(mesh: Mesh) -> dict[str, Any]:
    return _lengths(0.003 * math.sqrt(_box_area(mesh)))


_CLOTH = Recipe("nCloth", {}, sizes=_cloth_sizes)
_COLLIDER = Recipe(
    "nRigid", {"active": False, "selfCollide": False, "trappedCheck": True}, sizes=_collider_sizes
)


def new_nucleus() -> Node:
    """As in Maya, a scene unit is a metre to it, whatever the scene's unit is."""
    nucleus = scene().create("nucleus")
    scene_time().connect(nucleus["currentTime"])
    return nucleus


def maya_nucleus() -> Node:
    return active_nucleus() if any(isinstance(node, Nucleus) for node in scene().nodes) else new_nucleus()


def selected_meshes(command_name: str) -> list[Geometry]:
    """Those below a group too. Whatever else is selected is passed over."""
    shapes = [
        below
        for item in scene().selection
        for below in item.node.walk()
        if isinstance(below, MeshShape) and (below is item.node or not below["intermediateObject"].get())
    ]
    found = list({geometry.input_shape: geometry for geometry in map(find_geometry, shapes)}.values())
    if not found:
        raise DgsimError(f"{command_name}: no mesh is selected; select one.")
    return found


def _plain_meshes(command_name: str) -> list[Geometry]:
    found = selected_meshes(command_name)
    for geometry in found:
        if geometry.body:
            warn(f"{command_name}: {geometry.transform} is simulated already, as {geometry.body}.")
    return [geometry for geometry in found if not geometry.body]


def make_collider(geometry: Geometry, nucleus: Node) -> Node:
    return make_body(_COLLIDER, geometry, nucleus, None)


def make_colliders(command_name: str) -> list[str]:
    return _selected([make_collider(geometry, maya_nucleus()) for geometry in _plain_meshes(command_name)])


def make_cloths(command_name: str, *, in_world: bool) -> list[str]:
    bodies = [make_body(_CLOTH, geometry, maya_nucleus(), None) for geometry in _plain_meshes(command_name)]
    for body in bodies:
        if in_world:
            output: Any = find_geometry(body).visible_shape
            output.set_parent(scene().create("transform", "polySurface#"))
        else:
            body["localSpaceOutput"] = True
    return _selected(bodies)


def _selected(bodies: list[Node]) -> list[str]:
    if bodies:
        scene().selection = map(Selected, bodies)
    return list(map(str, bodies))


@command()
def nClothCreate() -> list[str]:
    """Make the selected meshes cloth with Maya's defaults, as `createNCloth 0` does. Returns the bodies."""
    return make_cloths("nClothCreate", in_world=False)


@command()
def nClothMakeCollide() -> list[str]:
    """Make the selected meshes colliders with Maya's defaults, as `makeCollideNCloth` does."""
    return make_colliders("nClothMakeCollide")
