"""The menu items that take more than one plain call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dgsim import cmds
from dgsim.cmds.resolve import flattened
from dgsim.nodes.mesh import MeshShape
from dgsim_ui.menus import operands as on
from dgsim_ui.menus.item import Flags, Operands
from dgsim_ui.menus.waiting import driven_by, needs_simulating
from dgsim_ui.session import Session

NO_FABRIC = "none (Maya's attributes)"


def positional(command: str, option: str) -> Callable[[Session, Operands, Flags], Any]:
    """For a command that takes an option's value as its last argument, and not as a flag."""

    def perform(session: Session, operands: Operands, flags: Flags) -> Any:
        value = flags.pop(option)
        return session.run(command, *operands, value, **flags)

    return perform


def make_cloth(session: Session, operands: Operands, flags: Flags) -> Any:
    fabric = flags.pop("fabric")
    bodies = make_bodies("nCloth", session, operands, flags)
    if fabric != NO_FABRIC:
        session.run("fabric", bodies, fabric)
    return bodies


def make_bodies(command: str, session: Session, operands: Operands, flags: Flags) -> Any:
    friction, has_nucleus = flags.pop("friction", None), cmds.ls(type="nucleus")
    bodies = session.run(command, *operands, **flags)
    if not has_nucleus:
        _start_with_playback(session, cmds.ls(type="nucleus")[0])
    for body in flattened([bodies]) if friction is not None else ():
        session.run("setAttr", f"{body}.friction", friction)
    return bodies


def trigger(session: Session, operands: Operands, flags: Flags) -> None:
    """A body that is selected with the emitter is the one whose events count."""
    bodies = [own.body for own in on.selected_geometry(session) if own.body]
    session.run("trigger", *operands, **flags, **({"body": bodies[-1]} if bodies else {}))


def make_emitter(session: Session, operands: Operands, flags: Flags) -> Any:
    """It emits into the selected particles, or else into new ones."""
    systems = on.any_particles(session) or make_bodies("nParticle", session, (), {})[:1]
    emitter = session.run("emitter", *operands, **flags)[-1]
    session.run("connectDynamic", *systems, emitters=emitter)
    return emitter


def connect_emitters(session: Session, operands: Operands, flags: Flags) -> None:
    emitters, systems = operands
    session.run("connectDynamic", *systems, emitters=emitters, **flags)


def reduce(session: Session, operands: Operands, flags: Flags) -> None:
    for body in flattened(operands):
        session.run("setAttr", f"{body}.simulationResolution", flags["resolution"])


def set_on_bodies(values: Flags, session: Session, operands: Operands, _: Flags) -> None:
    """A value that it has is not set again, which would have all the kept frames checked."""
    for body in flattened(operands):
        for attribute, value in values.items():
            if session.read(body[attribute]).value != value:
                session.run("setAttr", f"{body}.{attribute}", value)


def make_nucleus(session: Session, operands: Operands, flags: Flags) -> Any:
    nucleus = session.run("createNode", *operands, **flags)
    session.run("setAttr", f"{nucleus}.spaceScale", session.graph.settings.metres_per_unit)
    _start_with_playback(session, nucleus)
    return nucleus


def _start_with_playback(session: Session, nucleus: str) -> None:
    """A shot that starts at 1001 must not simulate a thousand frames first."""
    plug, first = session.graph.node(nucleus)["startFrame"], session.graph.settings.min_time
    if plug.stored_value != first:
        session.run("setAttr", plug, first)


def make_field(command: str, session: Session, _: Operands, flags: Flags) -> Any:
    """As in Maya, it acts on the selected cloth, if there is any."""
    targets, name = on.any_cloth_parts(session) + on.any_particles(session), flags.pop("name", None)
    (field,) = session.run(command, **({"name": name} if name else {}))
    for attribute, value in flags.items():  # Maya's commands have flags for only some of them
        session.run("setAttr", f"{field}.{attribute}", *flattened([value]))
    if targets:
        session.run("connectDynamic", *targets, fields=field)
    return field


def connect_forces(session: Session, operands: Operands, flags: Flags) -> None:
    forces, targets = operands
    session.run("connectDynamic", *targets, fields=forces, **flags)


def make_group(session: Session, operands: Operands, flags: Flags) -> None:
    mesh, vertices = operands
    session.run("setVertexGroup", mesh, vertices=vertices, **flags)


def on_cache(command: str, session: Session, _: Operands, flags: Flags) -> Any:
    path, bodies = flags.pop("path"), on.any_deformables(session)
    return session.run(command, path, **flags, **({"bodies": bodies[0]} if bodies else {}))


def replace_mesh(session: Session, operands: Operands, flags: Flags) -> str:
    return session.run("replaceMesh", *operands, flags.pop("path"), **flags)


def blend(session: Session, operands: Operands, flags: Flags) -> str:
    """The first target is on at once, so that there is something to see and to paint."""
    return session.run("blendShape", *operands, weight=(0, 1), **flags)[0]


def sculpt_here(session: Session, operands: Operands, flags: Flags) -> str:
    return blend(session, operands, {**flags, "sculptFrame": session.graph.time})


def vertex_groups(session: Session) -> list[str]:
    return cmds.listVertexGroups(*on.one_mesh(session))


def frame_now(session: Session, flags: Flags) -> float:
    return flags.get("time", session.graph.time)


def last_cached_frame(session: Session, flags: Flags) -> float:
    return flags.get("end", session.graph.settings.max_time)


def frame_of_meshes(session: Session, _: Flags) -> float | None:
    """The present frame, if a selected mesh has yet to be simulated."""
    return frame_kept(session, {"constructionHistory": True})


def frame_kept(session: Session, flags: Flags) -> float | None:
    """The present frame, if the command is about to keep a value that has yet to be simulated."""
    nodes = on.selected_nodes(session)
    if flags:  # it keeps the objects, and reads their meshes
        plugs = [below["inMesh"] for node in nodes for below in node.walk() if isinstance(below, MeshShape)]
    else:
        plugs = driven_by(nodes)
    return session.graph.time if needs_simulating(session, plugs) else None
