"""A Maya scene as its files describe it, before there is a graph."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import attrs

from dgsim.formats.limits import check_limit
from dgsim.formats.maya_ascii import MayaText, SetAttr
from dgsim.scene.maya.paths import Locator
from dgsim.scene.maya.report import Report

_ROOT = re.compile(r"\w*")


@functools.lru_cache(4096)
def root_of(plug: str) -> str:
    """`uvst` of `.uvst[0].uvsp`."""
    found = _ROOT.match(plug, plug.startswith("."))
    return found[0] if found else ""


@attrs.define
class Units:
    length: str = "cm"
    is_radians: bool = False
    frame_rate: float = 24.0


@attrs.define(eq=False)
class Record:
    """One node."""

    type: str
    name: str
    file: MayaText
    offset: int
    parent: Record | None = None
    children: dict[Record, None] = attrs.Factory(dict)
    settings: list[SetAttr] = attrs.Factory(list)
    added: list[dict[str, str]] = attrs.Factory(list)  # the flags of each addAttr
    values: dict[str, Any] = attrs.Factory(dict)  # worked out from the settings, in the scene's units
    kept: dict[str, Any] = attrs.Factory(dict)  # the same, for what the node has no attribute
    edges: Any = None  # of a stored mesh, in Maya's order
    is_shared: bool = False  # every Maya scene has it
    is_locked: bool = False

    def lineage(self) -> list[Record]:
        found = [self]
        while above := found[-1].parent:
            found.append(above)
        return found

    def number(self, *names: str, default: float = 0.0) -> float:
        given = (it.numbers() for it in reversed(self.settings) if it.plug[1:] in names)
        return next((float(found[0]) for found in given if len(found)), default)

    def strings(self, *names: str) -> list[str]:
        given = (it.strings() for it in reversed(self.settings) if it.plug[1:] in names)
        return next(filter(None, given), [])


class End(NamedTuple):
    record: Record
    plug: str

    @property
    def root(self) -> str:
        return root_of(self.plug)

    def __str__(self) -> str:
        return f"{self.record.name}.{self.plug}"


@attrs.define(eq=False)
class Link:
    source: End
    destination: End
    takes_next: bool = False  # the next free element of the destination


@attrs.define
class Draft:
    report: Report
    locator: Locator
    loads_references: bool = True
    records: list[Record] = attrs.Factory(list)
    links: list[Link] = attrs.Factory(list)
    units: dict[MayaText, Units] = attrs.Factory(dict)
    by_name: dict[str, dict[Record | None, Record]] = attrs.Factory(dict)  # then by parent

    def add(self, record: Record) -> Record:
        check_limit(len(self.records) + 1, "nodes", record.file.path)
        self.records.append(record)
        if record.parent:
            self.move(record, record.parent)
        else:
            self.by_name.setdefault(record.name, {})[None] = record
        return record

    def move(self, record: Record, parent: Record | None) -> None:
        above = parent.lineage() if parent else []
        if above and record in above:
            raise record.file.fault(record.offset, f"{record.name} is put under itself")
        check_limit(len(above), "levels of nesting", record.file.path)
        namesakes = self.by_name.setdefault(record.name, {})
        if namesakes.get(record.parent) is record:
            del namesakes[record.parent]
        if record.parent:
            record.parent.children.pop(record, None)
        if parent:
            parent.children[record] = None
        record.parent = parent
        namesakes[parent] = record

    def close(self) -> None:
        """Break the cycles, so that the files' text and arrays are freed with the draft."""
        for namesakes in self.by_name.values():
            for record in namesakes.values():
                record.children.clear()

    def drop_shared(self, is_there: Callable[[str], bool]) -> None:
        """A second import does not bring another set of Maya's default nodes."""
        shared = [it for it in self.records if it.is_shared and it.type != "time"]
        if not (gone := {it for it in shared if is_there(it.lineage()[-1].name)}):
            return
        gone -= {above for it in self.records if not it.is_shared for above in it.lineage()}
        self.records = [record for record in self.records if record not in gone]
        self.links = [
            it for it in self.links if it.source.record not in gone and it.destination.record not in gone
        ]

    def find(self, names: list[str]) -> Record | None:
        """By the parts of a path, of which the first is empty if it starts at the top."""
        if len(names) > 1 and not names[0]:
            found = None
            for name in names[1:]:
                if (found := self.by_name.get(name, {}).get(found)) is None:
                    # The top of a referenced file may have been put under something since.
                    return self.find(names[1:]) if names[1] else None
            return found
        for record in reversed(self.by_name.get(names[-1], {}).values()):
            if len(names) == 1 or [it.name for it in record.lineage()[: len(names)]] == names[::-1]:
                return record
        return None
