"""Checks that what a scene names is there: node types, files and vertex groups."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path

from dgsim.base.errors import DgsimError
from dgsim.geometry.mesh import Mesh
from dgsim.graph import FilePath, Node, Plug, String
from dgsim.nodes.cache_file import CacheFileNode
from dgsim.nodes.maps.file import File, numbered_path
from dgsim.nodes.maps.painted_name import PaintedName, mesh_inputs, why_missing
from dgsim.nodes.unknown import FromMaya, StandIn
from dgsim.scene.checks.findings import Finding
from dgsim.scene.checks.survey import Survey
from dgsim.scene.missing import lack_and_remedy


def missing_types(survey: Survey) -> Iterator[Finding]:
    for node in survey.graph.nodes:
        if isinstance(node, StandIn) and (original := node.original):
            lack, remedy = lack_and_remedy(original.plugin, original.type_name)
            yield Finding("missing type", "error", str(node), f"{node} has no effect, as {lack}.", remedy)


def missing_files(survey: Survey) -> Iterator[Finding]:
    """A file that nothing is connected to stops nothing, and is only a warning."""
    for plug, text in _texts(survey, FilePath):
        paths = _files(plug, text)
        if lost := [path for path in paths if not os.path.exists(path)]:
            others = (
                f", and {len(lost) - 1} more of the {len(paths)} in its sequence" if len(lost) > 1 else ""
            )
            yield Finding(
                "missing file",
                "error" if _is_read(plug.node) else "warning",
                str(plug.node),
                f"{plug.node} cannot find {lost[0]}{others}.",
                f"Put the file back, or set {plug} to where it is now.",
                cause=str(lost[0]),
            )


def _is_read(node: Node) -> bool:
    """A Maya scene's textures also feed its shaders and sets, which read nothing."""
    ends = (end for _, end in node.outgoing())
    return any(not isinstance(end.attribute, FromMaya) and end.node.type_name != "objectSet" for end in ends)


def missing_groups(survey: Survey) -> Iterator[Finding]:
    """A constraint goes on without a group that it cannot find, so nothing else would say so."""

    def read(plug: Plug) -> Mesh | None:
        with contextlib.suppress(DgsimError):  # a failing mesh is another check's
            return plug.get(survey.graph.settings.min_time)
        return None

    for plug, name in _texts(survey, PaintedName):
        assert isinstance(plug.attribute, PaintedName)
        if plug.attribute.what != "vertex group":
            continue
        if fault := why_missing(plug, name, mesh_inputs(plug), read):
            remedy = "Make the group with setVertexGroup, or name one that the mesh has."
            cause = f"no vertex group '{name}'"
            yield Finding("missing group", "error", str(plug.node), fault, remedy, cause=cause)


def _texts(survey: Survey, kind: type[String]) -> Iterator[tuple[Plug, str]]:
    """Every plug of a kind that holds some text."""
    for node in survey.graph.nodes:
        for plug in node.touched_plugs():
            if isinstance(plug.attribute, kind) and plug.attribute.input and (plug.is_set or plug.source):
                with contextlib.suppress(DgsimError):  # a failing source is another check's
                    if isinstance(text := plug.get(), str) and text:
                        yield plug, text


def _files(plug: Plug, text: str) -> list[Path]:
    """The one file, those of an OBJ sequence, or those of an image sequence that the playback range reads."""
    from dgsim.formats import files_of

    node, settings = plug.node, plug.node.graph.settings
    if isinstance(node, CacheFileNode) and plug is node["cachePath"]:
        text = str(node.file)
    if not (isinstance(node, File) and node["useFrameExtension"].get()):
        return files_of(text) or [Path(text)]
    try:
        frames = range(math.floor(settings.min_time), math.ceil(settings.max_time) + 1)
        numbers = dict.fromkeys(map(node["frameExtension"].get, frames))
        return [numbered_path(Path(text), number) for number in numbers]
    except DgsimError:
        return []
