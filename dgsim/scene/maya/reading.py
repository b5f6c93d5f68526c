"""From the statements of a file, and of those that it references, to a draft."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
from pathlib import Path
from typing import Any

import attrs

from dgsim.base import units
from dgsim.base.errors import DgsimError
from dgsim.formats.limits import check_limit
from dgsim.formats.maya_ascii import (
    Command,
    ConnectAttr,
    CreateNode,
    MayaText,
    SetAttr,
    read_text,
    split_flags,
    statements,
    words,
)
from dgsim.scene.maya.draft import Draft, End, Link, Record, Units
from dgsim.scene.maya.references import Scope, apply_edits

_TYPE = re.compile(r"\w+")
_NO_MEANING = {"requires", "fileInfo", "relationship", "dataStructure", "applyMetadata"}
_FILE_FLAGS = {"rdi", "ns", "namespace", "rpr", "renamingPrefix", "rfn", "referenceNode", "dr"}
_FILE_FLAGS |= {"deferReference", "op", "options", "typ", "type", "shd", "gl"}
_RANGE = {"min": "min_time", "max": "max_time", "ast": "animation_start", "aet": "animation_end"}
_RANGE |= {"minTime": "min_time", "maxTime": "max_time"}
_RANGE |= {"animationStartTime": "animation_start", "animationEndTime": "animation_end"}
_TIME_UNITS = {"sec": 1.0, "millisec": 1000.0, "min": 1 / 60, "hour": 1 / 3600}
_ADDED_SWITCHES = {"m", "multi", "uac", "usedAsColor", "uaf", "usedAsFilename", "uap", "usedAsProxy"}
# The types of nodes that every scene has, and so no file creates.
_BUILT_IN = {"time1": "time", "initialShadingGroup": "shadingEngine", "initialParticleSE": "shadingEngine"}


@attrs.frozen
class Scene:
    """What only the outermost file decides."""

    units: Units
    playback: dict[str, Any]
    time: float | None


def read_scene(draft: Draft, path: Path, prefix: str) -> Scene:
    reader = _Reader(draft, read_text(path), prefix, (), set())
    reader.read()
    return Scene(reader.units, reader.playback(), reader.time)


@functools.lru_cache(256)  # a rig's controls all have the same
def _added(text: str) -> tuple[dict[str, str], list[str]]:
    given = words(text)
    return split_flags(given, {word[1:] for word in given} - _ADDED_SWITCHES)


class _Reader(Scope):
    def __init__(
        self, draft: Draft, file: MayaText, prefix: str, outer: tuple[Path, ...], unloaded: set[str]
    ) -> None:
        super().__init__(draft, file, prefix)
        self.units = draft.units[file] = Units()
        self.time: float | None = None
        self._chain = (*outer, file.path.resolve())
        self._unloaded = unloaded  # the reference nodes that were saved so
        self._current: Record | None = None
        self._own: list[Record] = []
        check_limit(len(draft.units) - 1, "references", draft.report.path)
        check_limit(sum(len(it.text) for it in draft.units), "bytes", draft.report.path)

    def read(self) -> None:
        for statement in statements(self.file):
            if isinstance(statement, SetAttr):
                current = self._current
                if current and statement.plug[:1] == "." and current.type != "time":
                    current.settings.append(statement)
                else:
                    self._set(statement)
            elif isinstance(statement, ConnectAttr):
                source, destination, offset = statement
                self.draft.links.append(Link(self._end(source, offset), self._end(destination, offset)))
            elif isinstance(statement, CreateNode):
                self._create(statement, is_shared=False)
            elif statement.name == "connectAttr":
                self.draft.links.append(self._link(statement))
            elif statement.name in _NO_MEANING:
                pass
            elif handler := getattr(self, f"_do_{statement.name}", None):
                handler(statement)
            else:
                self.draft.report.note(f"{self.file.path.name}: its {statement.name} statements are not run.")
        apply_edits(self, [record for record in self._own if record.type == "reference"])

    def _set(self, setting: SetAttr) -> None:
        record = self._current
        if setting.plug[:1] != ".":
            record, plug = self._end(setting.plug, setting.offset)
            setting = setting._replace(plug=f".{plug}")
        if record is None:
            raise setting.fault("is set before any node is made")
        if record.type != "time":
            record.settings.append(setting)
        elif setting.plug in (".o", ".outTime") and len(found := setting.numbers()):
            self.time = float(found[0])

    def _node(self, name: str, offset: int) -> Record:
        if found := self.find(name):
            return found
        bare = name.lstrip(":")
        if not re.fullmatch(r"[^|]+", bare):
            raise self.file.fault(offset, f"there is no node '{name[:200]}'")
        if not name.startswith(":") and bare not in _BUILT_IN:
            self.draft.report.note(f"{self.file.path.name} uses a node '{bare}' that it does not make.")
        return self.draft.add(Record(_BUILT_IN.get(bare, "builtIn"), bare, self.file, offset, is_shared=True))

    def _end(self, plug: str, offset: int) -> End:
        name, _, attribute = plug.partition(".")
        if not attribute:
            raise self.file.fault(offset, f"'{plug[:200]}' names no attribute")
        record = self._current if self._current and not name else self.find(name) or self._node(name, offset)
        return End(record, sys.intern(attribute))

    def _parent(self, name: str, offset: int) -> Record:
        if found := self.find(name):
            return found
        if not self.absent:
            raise self.file.fault(offset, f"there is no parent '{name[:200]}'")
        return self.stand_in(name, "transform", offset)

    def _do_createNode(self, command: Command) -> None:
        flags, rest = split_flags(command.words, ("n", "name", "p", "parent"))
        if len(rest) != 1 or not _TYPE.fullmatch(rest[0]):
            raise self.file.fault(command.offset, "this createNode does not name one type")
        name = flags.get("n") or flags.get("name") or f"{rest[0]}1"
        creation = CreateNode(str(rest[0]), name, flags.get("p") or flags.get("parent"), command.offset)
        self._create(creation, is_shared="s" in flags or "shared" in flags)

    def _create(self, creation: CreateNode, *, is_shared: bool) -> None:
        kind, name, above, offset = creation
        if is_shared and (shared := self.find(name)):
            self._current = shared
            return
        parent = self._parent(above, offset) if above else None
        name = name.lstrip(":") if is_shared else self.full_name(name)
        self._current = self.draft.add(Record(kind, name, self.file, offset, parent, is_shared=is_shared))
        self._own.append(self._current)

    def _do_select(self, command: Command) -> None:
        names = split_flags(command.words, ())[1]
        self._current = self._node(names[0], command.offset) if names else None

    def _do_rename(self, command: Command) -> None:
        if command.words[:1] != ["-uid"]:
            self.draft.report.note(f"{self.file.path.name}: its rename statements are not run.")

    def _do_lockNode(self, command: Command) -> None:
        flags, names = split_flags(command.words, ("l", "lock", "lu", "lockUnpublished", "ln", "lockName"))
        if record := self.find(names[-1]) if names else self._current:
            record.is_locked = flags.get("l", flags.get("lock")) not in ("0", "off", "no", "false")

    def _do_addAttr(self, command: Command) -> None:
        flags, names = _added(command.text)
        if record := (self.find(names[-1]) if names else None) or self._current:
            record.added.append(flags)

    def _link(self, command: Command) -> Link:
        flags: dict[str, str] = {}
        if len(ends := command.words) != 2:
            flags, ends = split_flags(ends, ("l", "lock"))
        if len(ends) != 2:
            raise self.file.fault(command.offset, f"this {command.name} does not name two plugs")
        source, destination = self._end(ends[0], command.offset), self._end(ends[1], command.offset)
        return Link(source, destination, "na" in flags or "nextAvailable" in flags)

    def _do_disconnectAttr(self, command: Command) -> None:
        link = self._link(command)
        self.disconnect([(link.source, link.destination)])

    def _do_parent(self, command: Command) -> None:
        flags, names = split_flags(command.words, ())
        to_world = "w" in flags or "world" in flags
        parent = None if to_world or not names else self._parent(names.pop(), command.offset)
        for record in [self._parent(name, command.offset) for name in names]:
            if "add" not in flags and "addObject" not in flags:
                self.draft.move(record, parent)
            elif parent and record in parent.lineage():
                raise self.file.fault(command.offset, f"{record.name} is put under itself")
            else:
                self._instance(record, parent)

    def _instance(self, record: Record, parent: Record | None) -> None:
        """A node has one parent here, so an instance is a copy that follows its original."""
        copy = self.draft.add(Record(record.type, record.name, record.file, record.offset, parent))
        if record.type == "mesh":
            copy.settings = [it for it in record.settings if it.plug in (".io", ".v")]
            self.draft.links.append(Link(End(record, "o"), End(copy, "i")))
        elif record.type == "transform":
            for name in ("t", "r", "s", "sh", "ro", "ra", "rp", "rpt", "sp", "spt", "v"):
                self.draft.links.append(Link(End(record, name), End(copy, name)))
            for child in list(record.children):
                self._instance(child, copy)

    def _do_currentUnit(self, command: Command) -> None:
        flags = split_flags(command.words, ("l", "linear", "a", "angle", "t", "time"))[0]
        try:
            for flag, word in flags.items():
                if flag in ("l", "linear"):
                    self.units.length = units.length_unit(word)
                elif flag in ("a", "angle"):
                    self.units.is_radians = word.startswith("rad")
                elif flag in ("t", "time"):
                    self.units.frame_rate = _TIME_UNITS.get(word) or units.frame_rate(word.removesuffix("df"))
        except DgsimError as error:
            raise DgsimError(f"{self.file.place(command.offset)}: {error}") from None

    def _do_file(self, command: Command) -> None:
        flags, paths = split_flags(command.words, _FILE_FLAGS)
        node = flags.get("rfn") or flags.get("referenceNode") or ""
        if "rdi" in flags:  # only these lines, which list nested files too, say what was loaded
            self._unloaded |= {self.full_name(node)} if flags.get("dr") == "1" else set()
            return
        if not paths or not ("r" in flags or "reference" in flags):
            self.draft.report.note(f"{self.file.path.name}: its file statements are not run.")
            return
        written, node = str(paths[-1]), self.full_name(node)
        space, stem = (
            flags.get("ns") or flags.get("namespace"),
            flags.get("rpr") or flags.get("renamingPrefix"),
        )
        prefix = self.prefix + (f"{space.strip(':')}:".lstrip(":") if space else f"{stem}_" if stem else "")
        path = self.draft.locator.locate(written, self.file.path)
        if written.lower().partition("{")[0].endswith(".mb") and not (path and path.suffix == ".ma"):
            path = self.draft.locator.locate(re.sub(r"(?i)\.mb(?=\{|$)", ".ma", written), self.file.path)
            lack = "is a binary scene; save it as Maya ASCII under the same name"
        else:
            lack = "was not found; give its folder with --remap OLD=NEW, or with file's remap flag"
        if node in self._unloaded or not self.draft.loads_references:
            path, lack = None, "is not loaded"
        elif path and path.suffix.lower() != ".ma":
            path, lack = None, "is no Maya ASCII scene; bring it in with --replace or importGeometry"
        if path is None:
            self.absent[node] = written
            self.draft.report.note(f"The reference {written} {lack}.")
        elif path.resolve() in self._chain:
            raise self.file.fault(command.offset, f"{path.name} references itself")
        else:
            check_limit(len(self._chain), "levels of references", self.draft.report.path)
            inner = _Reader(self.draft, read_text(path), prefix, self._chain, self._unloaded)
            inner.read()
            self.absent |= inner.absent

    def playback(self) -> dict[str, float]:
        """Read from the text of the script with which Maya would set it."""
        found = {}
        for record in self._own:
            text = "".join(record.strings("b", "before")) if record.type == "script" else ""
            options = re.search(r"\bplaybackOptions\b[^;]*", text)
            for flag, word in re.findall(r"-(\w+)\s+(\S+)", options[0]) if options else ():
                with contextlib.suppress(ValueError):
                    if flag in _RANGE and abs(float(word)) < 1e9:
                        found[_RANGE[flag]] = float(word)
        first = found.get("min_time", min(1, found.get("max_time", 1)))
        last = max(found.get("max_time", 120), first)
        start, end = (
            min(found.get("animation_start", first), first),
            max(found.get("animation_end", last), last),
        )
        return {"min_time": first, "max_time": last, "animation_start": start, "animation_end": end}
