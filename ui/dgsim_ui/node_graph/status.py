"""Whether a node is up to date, and what it has cost."""

from __future__ import annotations

import attrs

from dgsim.graph import Node, Plug
from dgsim.nodes.nucleus import Nucleus
from dgsim_ui.player import Player


@attrs.frozen
class Status:
    is_dirty: bool = False
    dirty_outputs: frozenset[Plug] = frozenset()
    seconds: float | None = None  # of one evaluation; None if it has never computed
    error: str = ""
    tip: str = ""


def status_of(node: Node, outputs: list[Plug], player: Player, error: str) -> Status:
    """An output is dirty if nobody has computed it for the scene as it now is, in any context.

    The plug's own flag would not do: the editor reads in scratch contexts, which leave that set for all that
    time reaches. A node is dirty if a wired output is, or with none wired, if all are.
    """
    meter = node.graph.meter
    computed = [plug for plug in outputs if plug.attribute.computed]
    dirty = frozenset(plug for plug in computed if not meter.is_current(plug))
    wired = [plug for plug in computed if plug.destinations]
    is_dirty = bool(dirty.intersection(wired)) if wired else bool(computed) and dirty.issuperset(computed)
    cost = meter.cost(node)
    seconds = cost.latest if cost.count else None
    lines = [f"{node} ({node.type_name})"]
    if cost.count:
        lines.append(f"Its own computes: {cost.count}, in {duration(cost.seconds)}")
    if isinstance(node, Nucleus) and (figures := player.figures(node)):
        frame = min(figures, key=lambda frame: abs(frame - node.graph.time))
        seconds, total = figures[frame].seconds, sum(each.seconds for each in figures.values())
        lines.append(f"Simulating frame {frame:g}: {duration(seconds)}; {len(figures)} frames: {duration(total)}")
    if dirty:
        lines.append(f"Not computed for this frame: {', '.join(it.name for it in computed if it in dirty)}")
    return Status(is_dirty, dirty, seconds, error, "\n".join([*lines, error]).strip())


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.1f} s"
    return f"{seconds * 1e3:.2f} ms" if seconds < 0.01 else f"{seconds * 1e3:.0f} ms"
