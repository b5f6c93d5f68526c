"""From a draft's links to connections."""

from __future__ import annotations

import collections
import contextlib
from typing import Any

from dgsim.base.errors import DgsimError
from dgsim.graph import Node, Plug, changes, wiring
from dgsim.nodes.unknown import keep
from dgsim.scene.maya.draft import Draft, End, Link, Record, root_of
from dgsim.scene.maya.values import own_plugs


class Linker:
    def __init__(self, draft: Draft, nodes: dict[Record, Node], kept: dict[Record, dict[str, Any]]) -> None:
        self._draft, self._report, self._nodes, self._kept = draft, draft.report, nodes, kept
        self._free: dict[Plug, int] = collections.defaultdict(int)

    def _own(self, end: End) -> Plug | None:
        node = self._nodes[end.record]
        if end.plug in node:
            return node[end.plug]
        plugs = own_plugs(node, end.plug) if root_of(end.plug) in node and ":" not in end.plug else []
        return plugs[0] if plugs else None

    def _after_plain_ones(self) -> list[tuple[Link, Plug | None, Plug | None]]:
        """Make most connections at once, and return the other links with those of their ends that we have."""
        plain, sources, destinations, others = [], [], [], []
        for link in self._draft.links:
            source, destination = self._own(link.source), self._own(link.destination)
            if source and destination and not link.takes_next:
                plain.append(link)
                sources.append(source.single)
                destinations.append(destination)
            else:
                others.append((link, source, destination))
        left = sorted(wiring.connect_many(sources, destinations))
        others += [(plain[place], sources[place], destinations[place]) for place in left]
        return sorted(others, key=lambda other: other[0].takes_next)

    def connect(self) -> None:
        """A connection with an end that we lack is kept, and carries nothing."""
        dormant: list[tuple[Plug | End, Plug | End]] = []
        appended = {link.destination.record for link in self._draft.links if link.takes_next}
        ends = (link.destination for link in self._draft.links if not link.takes_next) if appended else ()
        taken = {end for end in ends if end.record in appended}
        next_indices: dict[End, int] = collections.defaultdict(int)
        for link, source, destination in self._after_plain_ones():
            if source and destination and self._joined(source, destination, link):
                continue
            end = link.destination
            while link.takes_next and (end is link.destination or end in taken):
                end = End(end.record, f"{link.destination.plug}[{next_indices[link.destination]}]")
                next_indices[link.destination] += 1
            is_held = destination and not source and _is_free_input(destination)
            is_output = source and not destination and source.attribute.output and not source.single.is_array
            pair = source if is_output else link.source, destination if is_held else end
            dormant.append(pair)  # type: ignore[arg-type]
            for it in pair:
                if isinstance(it, End):
                    self._kept[it.record].setdefault(it.plug, None)
        names = {record: keep(self._nodes[record], kept) for record, kept in self._kept.items() if kept}

        def plug(end: Plug | End) -> Plug:
            return self._nodes[end.record][names[end.record][end.plug]] if isinstance(end, End) else end

        for first, second in dormant:
            source, destination = plug(first).single, plug(second)
            if isinstance(second, End):  # a kept plug takes any source, so there is little to check
                if destination.source is None and source.attribute.connectable:
                    changes.link(destination, source)
            elif destination.source is None:
                with contextlib.suppress(DgsimError):
                    source.connect(destination)

    def _joined(self, source: Plug, destination: Plug, link: Link) -> bool:
        if link.takes_next and destination.is_array:
            # Searching from the start each time would be quadratic in a set's members.
            while destination[self._free[destination]].source:
                self._free[destination] += 1
            destination = destination[self._free[destination]]
        try:
            if destination.source is not source.single:
                source.connect(destination, force=True)
        except DgsimError as error:
            self._report.note(f"{link.source} does not drive {link.destination}: {str(error).split(';')[0]}.")
            return False
        return True


def _is_free_input(plug: Plug) -> bool:
    attribute = plug.attribute
    return attribute.input and attribute.connectable and not plug.is_array and not plug.source
