"""Maya's AbcExport, whose flags come as one text."""

from __future__ import annotations

import shlex
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.cmds.current import scene
from dgsim.cmds.exchange import exportGeometry
from dgsim.cmds.flags import command
from dgsim.cmds.resolve import find_nodes, flattened
from dgsim.nodes.mesh import MeshShape

_SHORT = {"f": "file", "rt": "root", "fr": "frameRange", "s": "step", "df": "dataFormat", "sl": "selection"}
_SHORT |= {"ws": "worldSpace", "uv": "uvWrite", "ef": "eulerFilter", "ro": "renderableOnly"}
_SHORT |= {"nn": "noNormals", "wcs": "writeColorSets"}
_VALUES = {"file": 1, "root": 1, "frameRange": 2, "step": 1, "dataFormat": 1}


@command(edits=False, j="jobArg", v="verbose")
def AbcExport(*, jobArg: Any = None, verbose: bool = False) -> None:
    """Write meshes to Alembic, by one job or a list, such as "-frameRange 1 48 -root cape -file cape.abc".

    Points are always in world space, with their UVs and colour sets, and no normals. Without a range, the
    current frame is written.
    """
    for job in [_parsed(str(text)) for text in flattened([jobArg or ""])]:
        selected = [item.node for item in scene().selection] if "selection" in job else None
        roots = find_nodes(job["root"]) if "root" in job else scene().nodes if selected is None else selected
        shapes = [
            shape
            for shape in dict.fromkeys(below for root in roots for below in root.walk())
            if shape.type_name in ("mesh", "curves")
            and isinstance(shape, MeshShape)
            and not shape["intermediateObject"].get()
            if ("renderableOnly" not in job or shape.is_visible)
            and (selected is None or any(above in selected for above in shape.lineage()))
        ]
        if not shapes:
            raise DgsimError(f"AbcExport: there is no mesh to write to {job['file'][-1]}; give one's -root.")
        try:
            first, last = map(float, job.get("frameRange", [scene().time] * 2))
            (step,) = map(float, job.get("step", [1]))
        except ValueError:
            raise FlagError("AbcExport: give one -frameRange and one -step, each with numbers.") from None
        exportGeometry(shapes, job["file"][-1], first, last, step)


def _parsed(text: str) -> dict[str, list[Any]]:
    job: dict[str, list[Any]] = {}
    try:
        words = [word.strip("\"'") for word in shlex.split(text, posix=False)]
    except ValueError:
        raise FlagError(f"AbcExport: a quote is not closed in {text!r}; close it.") from None
    while words:
        written = words.pop(0)
        flag = _SHORT.get(written[1:], written[1:])
        if written[:1] != "-" or flag not in _SHORT.values():
            raise FlagError(f"AbcExport: dgsim has no job flag '{written}'; leave it out.")
        if len(words) < (count := _VALUES.get(flag, 0)):
            raise FlagError(f"AbcExport: the job ends within {written}; complete it.")
        job.setdefault(flag, []).extend(words.pop(0) for _ in range(count))
    if "file" not in job:
        raise FlagError("AbcExport: the job names no file; give jobArg='-root cape -file cape.abc'.")
    if not job["file"][-1].lower().endswith(".abc"):
        raise FlagError(f"AbcExport: {job['file'][-1]} is no Alembic file; give a name that ends in .abc.")
    if job.get("dataFormat", ["ogawa"])[-1].lower() != "ogawa":
        raise FlagError("AbcExport: dgsim writes only Ogawa; give -dataFormat ogawa.")
    return job
