"""The keys of what is selected."""

from __future__ import annotations

import contextlib

from dgsim import DgsimError
from dgsim.cmds.key_choice import curves_of
from dgsim.cmds.resolve import find_body
from dgsim.graph import Graph
from dgsim.nodes.anim_curve import AnimCurve
from dgsim_ui.session import Session


def selected_curves(graph: Graph) -> list[AnimCurve]:
    """A simulated mesh brings its body's curves, as that is where its cloth is tuned."""
    nodes = [item.node for item in graph.selection]
    for node in list(nodes):
        with contextlib.suppress(DgsimError):
            nodes.append(find_body(node))
    return curves_of(nodes)


def key_times(session: Session) -> list[float]:
    readings = [session.read(curve["curve"]) for curve in selected_curves(session.graph)]
    return sorted({key.time for reading in readings if reading.has_value for key in reading.value.keys})


def set_key(session: Session, attribute: str = "") -> None:
    """On the selected objects: all their keyable attributes, or one."""
    nodes = [item.node for item in session.graph.selection if item.vertices is None]
    flags = {"attribute": attribute} if attribute else {}
    if not nodes:
        raise DgsimError("No object is selected; select one to key it.")
    count = session.run("setKeyframe", *nodes, time=session.graph.time, **flags)
    if not count:
        raise DgsimError("The selection has no attribute that can be keyed.")
    session.tell(f"Set {count} key{'s' * (count != 1)} at frame {session.graph.time:g}.")


def delete_key(session: Session) -> None:
    time = session.graph.time
    if time not in key_times(session):
        raise DgsimError(f"The selection has no key at frame {time:g}.")
    session.run("cutKey", *selected_curves(session.graph), time=(time, time), clear=True)
