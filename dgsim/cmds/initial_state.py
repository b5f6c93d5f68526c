"""Commands for when a body starts, and for the state in which a cloth does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from dgsim.base.content import frozen_array
from dgsim.base.errors import DgsimError, FlagError, warn
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_body, find_nodes
from dgsim.geometry.proxy import Proxy
from dgsim.graph import Node
from dgsim.nodes.nucleus import Deformable, Nucleus
from dgsim.nodes.nucleus.places import ACTIVE, PASSIVE, Slot
from dgsim.nodes.nucleus.simulation import Snapshot
from dgsim.solver.members import Entrance, Identity, Member, Roll

_RESTLESS = 0.05  # m/s
_MOTION = ("startPositions", "startVelocities", "startProxyPositions", "startProxyVelocities")


@command(f="frame")
def setStartFrame(body: Any = None, frame: float | None = None) -> None:
    """Make a cloth or a collider start at `frame`. With no frame, it starts with its nucleus again.

    With no body, this acts on the selection.
    """
    for node in map(find_body, find_nodes([body], or_selection="setStartFrame")):
        plug = node["startFrame"]
        if plug.source:
            plug.disconnect()
        if frame is None:
            _place_of(node)[0]["startFrame"].connect(plug)
        else:
            plug.set(frame)


@command(t="time", v="velocities")
def setInitialState(cloth: Any = None, time: float | None = None, velocities: bool = True) -> None:
    """Make cloth start as it is now, or at `time`: in that shape, and with `velocities` in that motion.

    The rest shape stays. A nucleus stands for all its cloth, and with no cloth this acts on the selection.
    """
    found = []
    for body in _cloths(cloth, "setInitialState"):
        nucleus, slot = _place_of(body)
        frame = max(body.graph.time if time is None else time, body["startFrame"].get())
        snapshot = _snapshot(nucleus, frame, {slot: body})
        positions, motion = (rows / snapshot.space_scale for rows in snapshot.motions[slot])
        substeps = snapshot.substeps or body["startSubSteps"].get()
        found.append((body, snapshot.proxies.get(slot), positions, motion, substeps))
    for body, proxy, positions, motion, substeps in found:
        # initialVelocity is part of that motion, and would count twice.
        motion = motion - body["initialVelocity"].get(body["startFrame"].get())
        start = body["startState"].get()
        if (own := start.kind.own_velocities(start, positions, str(body))) is not None:
            motion = motion - own
        _keep(body, proxy, positions, motion if velocities and motion.any() else None, substeps)


@command(f="frames")
def relaxInitialState(cloth: Any = None, frames: float = 200) -> None:
    """Let cloth settle while all inputs stay as at its start frame, and make it start at rest in that shape.

    This ends when the cloth is still, or after `frames`. Other cloth stands in its way like a collider. A
    nucleus stands for all its cloth, and with no cloth this acts on the selection.
    """
    from dgsim.solver.relaxing import relax  # loads torch

    if frames < 1 or frames % 1:
        raise FlagError(f"relaxInitialState: 'frames' cannot be {frames:g}; give a whole number from 1.")
    groups: dict[tuple[float, Node], dict[Slot, Node]] = {}
    for body in _cloths(cloth, "relaxInitialState"):
        nucleus, slot = _place_of(body)
        frame = max(body["startFrame"].get(), nucleus["startFrame"].get())
        groups.setdefault((frame, nucleus), {})[slot] = body
    for (frame, nucleus), bodies in sorted(groups.items(), key=lambda group: group[0][0]):
        snapshot = _snapshot(nucleus, frame, bodies)
        if snapshot.torn:
            torn = Slot(*min(snapshot.torn)).body_name(nucleus)
            raise DgsimError(
                f"{torn} has torn by frame {frame:g}, and so cannot stand in the way of relaxing; "
                "turn its isDynamic off meanwhile."
            )
        state, speed = relax(Roll(snapshot.roll.world, tuple(_held(snapshot, list(bodies)))), int(frames))
        if tore := [body for slot, body in bodies.items() if state.opening(slot)]:
            raise DgsimError(
                f"{tore[0]} tore while it was relaxed, and an initial state holds no tears; "
                "turn its tearing or breakage off meanwhile."
            )
        for slot, body in bodies.items():
            positions = state.points(slot) / snapshot.space_scale
            _keep(body, snapshot.proxies.get(slot), positions, None, state.solved.substeps)
        if speed > _RESTLESS:
            warn(
                f"{', '.join(map(str, bodies.values()))} still moved at {speed:.2g} m/s after {frames:g} "
                "frames of relaxing; relax again to go on, or check that something holds the cloth."
            )


@command()
def clearInitialState(cloth: Any = None) -> None:
    """Make cloth start from its input again.

    A nucleus stands for all its cloth, and with no cloth this acts on the selection.
    """
    for body in _cloths(cloth, "clearInitialState"):
        for plug in map(body.__getitem__, (*_MOTION, "startSubSteps")):
            if plug.source:
                plug.disconnect()
            plug.reset()


def _cloths(names: Any, command_name: str) -> list[Node]:
    found = []
    for node in find_nodes([names], or_selection=command_name):
        if isinstance(node, Nucleus):
            bodies = [plug.source.node for plug in node[ACTIVE] if plug.source]
            bodies = [body for body in bodies if isinstance(body, Deformable)]
            found += [body for body in bodies if body["isDynamic"].get(body["startFrame"].get())]
        elif isinstance(body := find_body(node), Deformable):
            found.append(body)
        else:
            raise DgsimError(f"{command_name}: {body} is a collider, and has no state; give a cloth.")
    return list(dict.fromkeys(found))


def _place_of(body: Node) -> tuple[Node, Slot]:
    for plug in body["currentState"].destinations:
        if plug.attribute.name in (ACTIVE, PASSIVE) and plug.index is not None:
            return plug.node, Slot(plug.attribute.name, plug.index)
    raise DgsimError(f"{body} is on no nucleus; connect its currentState to one.")


def _snapshot(nucleus: Node, frame: float, bodies: dict[Slot, Node]) -> Snapshot:
    snapshot: Snapshot | None = nucleus["snapshot"].get(frame)
    if snapshot is None:
        raise DgsimError(f"{nucleus}.enable is off at frame {frame:g}; turn it on.")
    for slot, body in bodies.items():
        if slot not in snapshot.motions:
            raise DgsimError(
                f"{body} is not solved at frame {frame:g}; "
                "turn isDynamic and active on, and playFromCache off."
            )
        if slot in snapshot.torn:
            raise DgsimError(
                f"{body} has torn by frame {frame:g}, and an initial state holds no tears; "
                "take an earlier frame, or turn its tearing or breakage off meanwhile."
            )
    return snapshot


def _held(snapshot: Snapshot, free: Sequence[Identity]) -> Iterator[Member]:
    """The `free` bodies at rest where they are, and all others as colliders."""
    for member in snapshot.roll.members:
        if not member.is_solved:
            yield member
            continue
        positions = frozen_array(snapshot.motions[member.identity][0], np.float64)
        if member.identity in free:
            yield attrs.evolve(
                member,
                entrance=Entrance(positions, substeps=member.entrance.substeps if member.entrance else 0),
            )
        else:
            still = attrs.evolve(member.body, points=positions, material=None, pins=(), effects=())
            yield attrs.evolve(member, start=still, body=still, entrance=None)


def _keep(
    body: Node, proxy: Proxy | None, positions: np.ndarray, velocities: np.ndarray | None, substeps: int
) -> None:
    """The arrays are of the points that are solved."""
    motion: tuple[np.ndarray | None, ...] = positions, velocities, None, None
    if proxy:
        visible = None if velocities is None else proxy.shown_velocities(positions, velocities)
        motion = proxy.shown(positions), visible, positions, velocities
    body["startSubSteps"] = substeps
    for name, rows in zip(_MOTION, motion, strict=True):
        if rows is None:
            body[name].reset()
        else:
            body[name] = rows
