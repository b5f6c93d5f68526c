"""The command that makes one mesh follow another."""

from __future__ import annotations

from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import Geometry, find_geometry, find_nodes
from dgsim.cmds.shapes import animator_of, hand_over, pre_roll_mesh_of, unfixed
from dgsim.graph import Node
from dgsim.graph.flow import find_path
from dgsim.nodes.pre_roll import PreRollMesh
from dgsim.nodes.wrap import Wrap


@command(bf="bindFrame", smo="smoothness", rsz="rigidSize", n="name", rm="remove")
def wrap(
    driven: Any = None,
    driver: Any = None,
    *,
    bindFrame: float | None = None,
    smoothness: float | None = None,
    rigidSize: float | None = None,
    name: str | None = None,
    remove: bool = False,
) -> Any:
    """Make a mesh follow the surface of a driver, or of a list of them, and return the wrap node.

    A driven cloth gets a moving input; a driving cloth is followed as simulated. The two must fit at
    `bindFrame`: by default the start frame if either is cloth, and else now. This replaces an earlier wrap,
    and `remove` only takes that off. Several driven meshes give a list. With no meshes, those selected
    follow the last one selected.
    """
    if remove:
        if driver is not None:
            raise FlagError("wrap: `remove` takes only the driven mesh; leave the driver out.")
        for geometry in _geometries(driven):
            if not _unwrap(geometry.input_shape):
                raise DgsimError(f"wrap: {geometry.transform} is not wrapped; give a driven mesh.")
        return None
    followers = _geometries(driven)
    if driver is None and len(followers) < 2:
        raise DgsimError("wrap: there is no driver; give wrap(driven, driver), or select them in that order.")
    drivers = [followers.pop()] if driver is None else _geometries(driver)
    names = []
    for follower in followers:
        _unwrap(follower.input_shape)
        node = _insert(follower, drivers, name)
        frame = _usual_bind_frame([*drivers, follower]) if bindFrame is None else bindFrame
        for attribute, value in {
            "bindFrame": frame,
            "smoothness": smoothness,
            "rigidSize": rigidSize,
        }.items():
            if value is not None:
                node[attribute] = value
        if bindFrame is None:
            _bind_in_pre_roll(node, follower.input_shape)
        node["binding"].get()  # so that meshes which cannot be bound fail here
        names.append(str(node))
    return names[0] if len(names) == 1 else names


def _geometries(names: Any) -> list[Geometry]:
    found = map(find_geometry, find_nodes([names], or_selection="wrap"))
    return list({geometry.input_shape: geometry for geometry in found}.values())


def _usual_bind_frame(geometries: list[Geometry]) -> float:
    cloths = [g.body for g in geometries if g.body and g.visible_shape is not g.input_shape]
    return cloths[0]["startFrame"].get() if cloths else scene().time


def _bind_in_pre_roll(node: Node, shape: Node) -> None:
    """At its start; or at its end, for a still mesh that fits there, which the wrap then leads instead."""
    mesh = pre_roll_mesh_of(shape)
    if not (mesh and (pre_roll := mesh["firstFrame"].source)):
        return
    fits_end = mesh["role"].get() == PreRollMesh.role.labels["follower"] and not animator_of(shape)
    pre_roll.node["firstFrame" if fits_end else "startFrame"].connect(node["bindFrame"])
    if fits_end and mesh["route"].source:
        mesh["route"].disconnect()


def _insert(follower: Geometry, drivers: list[Geometry], name: str | None) -> Node:
    shape, node = follower.input_shape, scene().create("wrap", name)
    hand_over(unfixed(shape), node["inputGeometry"])
    node["outputGeometry"].connect(unfixed(shape), force=True)
    if not shape["worldSpaceInput"].get():
        shape["worldMatrix"].connect(node["geomMatrix"])
    for index, driver in enumerate(drivers):
        shown = driver.visible_shape["worldMesh"][0]
        if driver.input_shape is shape:
            raise DgsimError(f"wrap: {follower.transform} cannot follow itself; give another driver.")
        if find_path(node["outputGeometry"], shown):
            raise DgsimError(
                f"wrap: {driver.transform} depends on {follower.transform}, so it cannot drive that too; "
                "wrap to a mesh that does not, or put the two on different nuclei."
            )
        driver.input_shape["worldMesh"].connect(node["baseMesh"][index])
        if driver.visible_shape is not driver.input_shape:
            shown.connect(node["driverMesh"][index])
    return node


def _unwrap(shape: Node) -> bool:
    """Whether there was a wrap to take off."""
    source = unfixed(shape).source
    if not (source and isinstance(source.node, Wrap)):
        return False
    hand_over(source.node["inputGeometry"], unfixed(shape))
    if not source.node.outgoing():
        scene().delete([source.node])
    return True
