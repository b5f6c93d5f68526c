"""Making a draft's meshes, and leading them past the history that moves no point."""

from __future__ import annotations

import re

import numpy as np

from dgsim.base.wording import some
from dgsim.formats.maya_mesh import Arrays, read_mesh
from dgsim.graph import Settings
from dgsim.nodes.poly_edits import tweaked
from dgsim.scene.maya.conversion import Conversion
from dgsim.scene.maya.draft import Draft, End, Link, Record
from dgsim.scene.maya.kinds import long_name, own_type

_SHADING_ONLY = {"groupParts", "tweak", "polySoftEdge", "polyNormalPerVertex", "polyCrease", "polyPinUV"}
_SHADING_ONLY |= {"createColorSet", "deleteColorSet", "createUVSet", "deleteUVSet", "polyBlindData"}
# These keep every point and polygon too, but what they do change is lost.
_LEFT_OUT = re.compile(
    r"poly(\w*UV\w*|Map(Cut|Sew|SewMove|Del)|\w+Proj|Color\w+|Normal)|Unfold3D\w+|u3d\w+|polyLayoutUV"
)
_INPUT = re.compile(r"(?:ip|inputPolymesh|ig|inputGeometry)|(?:ip|input)\[(\d+)\]\.(?:ig|inputGeometry)")
_OUTPUT = re.compile(r"(?:out|output|og|outputGeometry)(?:\[(\d+)\])?")
_EDITS = ("polyTweak", "transformGeometry", "deleteComponent", "polyTriangulate")
_FACES = re.compile(r"f\[(\d{1,7})(?::(\d{1,7}))?\]")
_NO_EFFECT = 1  # of nodeState


class History:
    def __init__(self, draft: Draft, settings: Settings) -> None:
        self._draft = draft
        self._lengths = {file: Conversion.between(it, settings).length for file, it in draft.units.items()}
        self._feeds: dict[tuple[Record, str], Link] = {}  # by the node, and the number of its geometry
        self._left_out: dict[str, None] = {}
        for link in draft.links:
            record, plug = link.destination
            if record.type == "mesh":
                if plug in ("i", "inMesh"):
                    if earlier := self._feeds.get((record, "0")):  # a reference's own, which an edit replaces
                        earlier.destination = End(record, "replacedHistory")
                    self._feeds[record, "0"] = link
            elif parts := _INPUT.fullmatch(plug):
                self._feeds[record, parts[1] or "0"] = link

    def adapt(self) -> None:
        records = list(self._draft.records)
        for record in records:
            if record.type == "polyTweak":
                arrays = Arrays(record.settings, ["tk"])
                record.settings = arrays.rest
                record.values |= self._offsets(record, *arrays.rows("tk", 3))
            elif record.type == "deleteComponent":
                self._faces(record, record.strings("dc", "deleteComponents"))
            elif record.type == "polyTriangulate":
                listed = record.strings("ics", "inputComponents")
                self._faces(record, [] if "f[*]" in listed else listed)
        for record in records:
            if record.type == "mesh":
                self._mesh(record)
        for record in records:
            if record.type in _EDITS and (link := self._feeds.get((record, "0"))):
                link.destination = End(record, "inputGeometry")
                self._shorten(link)
        if self._left_out:
            self._draft.report.note(
                f"Left out, so UVs, colours or normals are as before them: {some(list(self._left_out))}."
            )

    def _length(self, record: Record) -> float:
        return self._lengths[record.file]

    def _offsets(self, record: Record, vertices: np.ndarray, offsets: np.ndarray) -> dict[str, np.ndarray]:
        if not len(vertices):
            return {"tweakedVertices": vertices, "offsets": offsets}
        moves = offsets.any(axis=1)
        return {"tweakedVertices": vertices[moves], "offsets": offsets[moves] * self._length(record)}

    def _faces(self, record: Record, listed: list[str]) -> None:
        runs = list(map(_FACES.fullmatch, listed))
        if all(runs):
            ends = [int(end) for run in runs if run for end in (run[1], run[2] or run[1])]
            record.values["faceRuns"] = ends
        else:
            record.type = f"{record.type} of edges or vertices"

    def _mesh(self, record: Record) -> None:
        stored, link = read_mesh(record.settings), self._feeds.get((record, "0"))
        record.settings, record.edges = stored.rest, stored.edges
        tweak = self._offsets(record, *stored.tweaks)
        if stored.has_holes:
            self._draft.report.note(f"{record.name} has faces with holes, which are filled.")
        if stored.mesh:
            mesh, length = stored.mesh, self._length(record)
            mesh = mesh if length == 1 else mesh.with_points(mesh.points * length)
            record.values["inMesh"] = tweaked(mesh, *tweak.values()) if len(tweak["offsets"]) else mesh
        if link is None:
            return
        between, source = self._upstream(link.source)
        if source.record.type == "nCloth" and long_name(source) == "outputMesh":
            self._bypass(link, source)
            names = [f"{it.name} ({it.type})" for it in between if it.type not in _SHADING_ONLY]
            if np.abs(tweak["offsets"]).max(initial=0) > 1e-5:
                names.append("its tweaks")
                record.kept |= tweak
            if names:
                self._draft.report.note(
                    f"{record.name} shows the cloth as it is solved, without {some(names)}."
                )
        else:
            self._add_tweak(self._shorten(link), tweak, f"{record.name}Tweak")

    def _feed(self, output: End) -> Link | None:
        parts = _OUTPUT.fullmatch(output.plug)
        return self._feeds.get((output.record, parts[1] or "0")) if parts else None

    def _upstream(self, source: End) -> tuple[list[Record], End]:
        """The history before an output, and where that starts."""
        between: dict[Record, None] = {}
        while source.record not in between and (link := self._feed(source)):
            between[source.record] = None
            source = link.source
        return list(between), source

    def _shorten(self, link: Link) -> Link:
        """The link that now brings the mesh."""
        passed: dict[End, None] = {}
        source = link.source
        while source not in passed and _moves_nothing(source.record) and (before := self._feed(source)):
            passed[source] = None
            source = before.source
        if source.record.type == "mesh" and long_name(source) == "worldMesh":
            source = End(source.record, "outMesh")  # Maya's history reads object space from either
        link = self._bypass(link, source)
        for end in passed:
            if _LEFT_OUT.fullmatch(end.record.type):
                self._left_out[end.record.name] = None
            elif end.record.type == "tweak" and not _is_off(end.record):
                number = int(re.sub(r"\D", "", end.plug)[:9] or 0)
                rows = Arrays(end.record.settings, ["vt"]).rows("vt", 3, number)
                link = self._add_tweak(link, self._offsets(end.record, *rows), f"{end.record.name}Offsets")
        return link

    def _bypass(self, link: Link, source: End) -> Link:
        if link.source.record is not source.record:
            self._draft.links.append(Link(link.source, End(link.destination.record, "bypassedHistory")))
        link.source = source
        return link

    def _add_tweak(self, link: Link, values: dict[str, np.ndarray], name: str) -> Link:
        """Returns the link into the new node."""
        if not len(values["offsets"]):
            return link
        owner = link.destination.record
        node = self._draft.add(Record("polyTweak", name, owner.file, owner.offset, values=dict(values)))
        self._draft.links.append(Link(link.source, End(node, "inputGeometry")))
        link.source = End(node, "output")
        return self._draft.links[-1]


def _moves_nothing(record: Record) -> bool:
    if record.type in _SHADING_ONLY or _LEFT_OUT.fullmatch(record.type):
        return True
    return (record.type in _EDITS or not own_type(record.type)) and _is_off(record)


def _is_off(record: Record) -> bool:
    return record.number("nds", "nodeState") == _NO_EFFECT
