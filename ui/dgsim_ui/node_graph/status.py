"""Whether a node is up to date, and what it has cost."""

from __future__ import annotations

import attrs

from dgsim.graph import Graph, Node, Plug
from dgsim.graph.flow import upstream
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.node_graph.plugs import free_element, own_outputs
from dgsim_ui.player import Player


@attrs.frozen
class Status:
    dirty_outputs: frozenset[Plug] = frozenset()
    seconds: float | None = None  # of one evaluation; None if it has never computed
    error: str = ""
    tip: str = ""

    @property
    def is_dirty(self) -> bool:
        return bool(self.dirty_outputs)


def dirty_plugs(graph: Graph) -> set[Plug]:
    """The outputs that an end of the graph needs, and that are not computed for the scene as it now is.

    A plug's own flag would not do. Scratch contexts leave it set on all that time reaches, and it stays set
    on the inputs of a frame that a nucleus has kept, which nothing will ask for.
    """
    is_current, pending = graph.meter.is_current, list[Plug]()
    for node in graph.nodes:
        if any(plug.attribute.computed for plug, _ in node.outgoing()):
            continue
        outputs = [free_element(plug) for plug in own_outputs(node)]
        if not any(map(is_current, outputs)):
            pending += outputs or node.incoming()
    seen: set[Plug] = set()
    while pending:
        plug = pending.pop()
        if plug not in seen and not (plug.attribute.computed and is_current(plug)):
            seen.add(plug)
            pending += upstream(plug)
    return {plug for plug in seen if plug.attribute.computed}


def status_of(node: Node, outputs: list[Plug], owed: set[Plug], player: Player, error: str) -> Status:
    dirty = [plug for plug in outputs if plug in owed]
    cost = node.graph.meter.cost(node)
    seconds = cost.latest if cost.count else None
    lines = [f"{node} ({node.type_name})"]
    if cost.count:
        lines.append(f"Its own computes: {cost.count}, in {duration(cost.seconds)}")
    if isinstance(node, Nucleus) and (figures := player.figures(node)):
        frame = min(figures, key=lambda frame: abs(frame - node.graph.time))
        seconds, total = figures[frame].seconds, sum(each.seconds for each in figures.values())
        lines.append(
            f"Simulating frame {frame:g}: {duration(seconds)}; {len(figures)} frames: {duration(total)}"
        )
    if dirty:
        lines.append(f"Not computed for this frame: {', '.join(plug.name for plug in dirty)}")
    return Status(frozenset(dirty), seconds, error, "\n".join([*lines, error]).strip())


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e3:.2f} ms" if seconds < 0.01 else f"{seconds * 1e3:.0f} ms"
