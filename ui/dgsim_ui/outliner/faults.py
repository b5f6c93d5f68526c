"""Which nodes fail to compute, and why."""

from __future__ import annotations

import re

from dgsim.graph import Node
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.session import Session


def find_faults(session: Session) -> dict[Node, str]:
    """Of the failures that any read has met, those that still stand. Each is laid where it began."""
    graph = session.graph
    failures, faults = graph.meter.failures, dict[Node, str]()
    results = [
        output
        for nucleus in graph.nodes
        if isinstance(nucleus, Nucleus)
        for output in list(nucleus["outputObjects"])[:1]
    ]
    for plug in results:
        session.read(plug)
    for plug, old in list(failures.items()):
        del failures[plug]
        node, is_now = plug.node, old.time == graph.time
        # A nucleus is asked only for the present: another frame would set it simulating.
        if not (node.exists and node.owns(plug.attribute)) or (isinstance(node, Nucleus) and not is_now):
            continue
        reading = session.read(plug, None if is_now else old.time)
        if not reading.error:
            failures.pop(plug, None)
        elif plug in failures:
            faults.setdefault(node, reading.error if is_now else f"At frame {old.time:g}: {reading.error}")
    # A body or a nucleus finds some faults of its pins, forces and constraints, and names those first.
    for message in list(faults.values()):
        name = re.sub(r"^At frame \S+: ", "", message).partition(" ")[0].partition(".")[0].rstrip(":,")
        for named in graph.find(name):
            faults.setdefault(named, message)
    return faults
