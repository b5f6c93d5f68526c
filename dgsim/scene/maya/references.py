"""Names within a file's namespace, and the edits that a file makes to those that it references."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dgsim.formats.maya_ascii import MayaText, Quoted, SetAttr, set_attr, split_flags, words
from dgsim.scene.maya.draft import Draft, End, Link, Record
from dgsim.scene.maya.kinds import same_plug

_PARENT, _ADD_ATTR, _SET_ATTR, _DISCONNECT, _CONNECT = "0", "1", "2", "3", "5"
_PLACEHOLDER = re.compile(r"(?:placeHolderList|phl)\[(\d+)\]$")
_MESH_OUTPUTS = ("worldMesh", "outMesh")


class Scope:
    def __init__(self, draft: Draft, file: MayaText, prefix: str) -> None:
        self.draft, self.file, self.prefix = draft, file, prefix
        self.first_link = len(draft.links)  # those before it are of other files
        self.absent: dict[str, str] = {}  # the paths of the references that were not read, by their nodes

    def full_name(self, name: str) -> str:
        return name.lstrip(":") if name[:1] in ("", ":") else self.prefix + name

    def find(self, path: str) -> Record | None:
        if "|" not in path and (namesakes := self.draft.by_name.get(self.full_name(path))):
            return next(reversed(namesakes.values()))
        names = path.split("|")
        found = self.draft.find([self.full_name(name) for name in names])
        if found is None and self.prefix:  # shared nodes have no namespace
            return self.draft.find([name.lstrip(":") for name in names])
        return found

    def stand_in(self, path: str, kind: str, offset: int) -> Record:
        """A node of a file that was not read, with the transforms above it."""
        names, found = [self.full_name(name) for name in path.split("|") if name] or ["unnamed"], None
        for depth, name in enumerate(names, 1):
            known = self.draft.by_name.get(name, {}).get(found)
            own_kind = kind if depth == len(names) else "transform"
            found = known or self.draft.add(Record(own_kind, name, self.file, offset, found))
        assert found
        return found

    def end(self, plug: str) -> End | None:
        name, _, attribute = plug.partition(".")
        record = self.find(name) if attribute else None
        return End(record, attribute) if record else None

    def disconnect(self, pairs: list[tuple[End, End]]) -> None:
        broken: dict[tuple[Record, Record], list[End]] = {}
        for source, destination in pairs:
            broken.setdefault((source.record, destination.record), []).append(destination)
        self.draft.links[self.first_link :] = [
            link
            for link in self.draft.links[self.first_link :]
            if not any(
                same_plug(end, link.destination)
                for end in broken.get((link.source.record, link.destination.record), ())
            )
        ]


def _edits(setting: SetAttr) -> Iterator[tuple[str, list[str]]]:
    """Each is a code and its strings. The count that opens a list of edits may come before the code."""
    codes: list[str] = []
    strings: list[str] = []
    for word in [*words(setting.values), "0"]:
        # Maya leaves the node of an addAttr edit without quotes.
        if isinstance(word, Quoted) or not word.isdigit():
            strings.append(word)
            continue
        if strings:
            if len(strings) >= 3 and codes:
                is_connection = codes[-2:-1] == [_CONNECT] and any(map(_PLACEHOLDER.search, strings))
                yield _CONNECT if is_connection else codes[-1], strings
            codes, strings = [], []
        codes.append(word)


def apply_edits(scope: Scope, references: list[Record]) -> None:
    """The file connects to placeholders on a reference node, each of which an edit ties to a real plug."""
    broken: list[tuple[End, End]] = []
    real = {reference: _edit(scope, reference, broken) for reference in references}
    if broken:
        scope.disconnect(broken)

    def resolved(end: End) -> End:
        holder = _PLACEHOLDER.match(end.plug) if end.record in real else None
        return real[end.record].get(holder[1], end) if holder else end

    for link in scope.draft.links[scope.first_link :] if real else ():
        link.source, link.destination = resolved(link.source), resolved(link.destination)


def _edit(scope: Scope, reference: Record, broken: list[tuple[End, End]]) -> dict[str, End]:
    """Returns the plug for each placeholder's number, and adds the connections to break to `broken`."""
    draft = scope.draft
    real: dict[str, End] = {}
    if reference.name in scope.absent:
        reference.kept["fileName"] = scope.absent[reference.name]
    for setting in [it for it in reference.settings if it.type == "dataReferenceEdits"]:
        path, record = "", None
        # Connections first, as they make the shapes of an absent file, which other edits may set.
        for code, strings in sorted(_edits(setting), key=lambda edit: edit[0] != _CONNECT):
            if strings[0] != path or record is None:  # a node's edits come together
                path, record = strings[0], scope.find(strings[0])
            if code == _CONNECT:
                holders = [found[1] for found in map(_PLACEHOLDER.search, strings) if found]
                for plug, holder in zip(strings[1:], holders, strict=False):
                    if end := scope.end(plug) or _absent_mesh(scope, reference, plug):
                        real[holder] = end
            elif code == _DISCONNECT:
                source, destination = scope.end(strings[0]), scope.end(strings[1])
                broken += [(source, destination)] if source and destination else []
            elif code == _PARENT and record:
                parent = scope.find(strings[1]) if strings[1] else None
                if parent is None and strings[1] and scope.absent:
                    parent = scope.stand_in(strings[1], "transform", setting.offset)
                if parent or not strings[1]:
                    draft.move(record, parent)
            elif code == _SET_ATTR and record and strings[2].strip() != "-av":
                record.settings.append(set_attr(f'".{strings[1]}" {strings[2]}', setting.offset, scope.file))
            elif code == _ADD_ATTR and record and len(strings) > 3:
                given = words(strings[3])
                flags = split_flags(given, {word[1:] for word in given} - {"m"})[0]
                record.added.append(flags | {"ln": str(strings[1]), "sn": str(strings[2])})
    return real


def _absent_mesh(scope: Scope, reference: Record, plug: str) -> End | None:
    """An empty shape under its own name, so that the user can supply it."""
    path, _, attribute = plug.partition(".")
    if not scope.absent or not attribute.startswith(_MESH_OUTPUTS):
        return None
    shape = scope.stand_in(path, "mesh", reference.offset)
    scope.draft.links.append(Link(End(reference, "outMesh"), End(shape, "i")))
    return End(shape, attribute)
