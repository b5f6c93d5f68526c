"""`dgsim info`: what a geometry, cache or scene file holds."""

from __future__ import annotations

import collections
from pathlib import Path
from typing import Annotated, Any

import typer

from dgsim.base.wording import some
from dgsim.cli import options
from dgsim.cli.terminal import print_json, print_rows

_UNDECLARED = "not declared"


def info(
    path: Annotated[
        Path, typer.Argument(metavar="FILE", help="Geometry, a point cache, or a .dgs or Maya ASCII scene.")
    ],
    replace: options.ReplaceOption = None,
    remap: options.RemapOption = None,
    plugins: options.PluginOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Describe a geometry, cache or scene file."""
    import attrs

    from dgsim.formats import summarize
    from dgsim.scene import EXTENSION, MAYA_EXTENSIONS

    options.load_plugins(plugins)
    is_scene = path.suffix.lower() in (EXTENSION, *MAYA_EXTENSIONS)
    facts = _scene_facts(path, replace, remap) if is_scene else attrs.asdict(summarize(path))
    if as_json:
        print_json(facts)
    else:
        print_rows(_rows(facts))


def _scene_facts(path: Path, replace: list[str] | None, remap: list[str] | None) -> dict[str, Any]:
    """As for geometry, with totals over the meshes that are shown. Nothing is simulated."""
    import attrs
    import numpy as np

    from dgsim import cmds
    from dgsim.cmds.handles import current_scene
    from dgsim.cmds.resolve import find_geometry
    from dgsim.formats import FileSummary
    from dgsim.formats.contents import bounds_of

    cmds.file(path, open=True, force=True, replace=replace, remap=remap)
    report = cmds.file(query=True, report=True)
    settings = current_scene().settings
    shown = [find_geometry(shape) for shape in cmds.ls(type="mesh")]
    shapes = dict.fromkeys(
        it.input_shape for it in shown if it.body or not it.input_shape["intermediateObject"].get()
    )
    meshes = [shape["worldMesh"].get(settings.min_time) for shape in shapes]
    points = np.vstack([np.empty((0, 3)), *(mesh.points for mesh in meshes)])
    summary = FileSummary(
        format="Maya ASCII scene" if report else "dgsim scene",
        points=len(points),
        faces=sum(len(mesh.topology.counts) for mesh in meshes),
        curves=sum(len(mesh.topology.curve_counts) for mesh in meshes),
        frames=int(settings.max_time - settings.min_time) + 1,
        start=settings.min_time,
        step=1,
        bounds=bounds_of(points),
        metres_per_unit=settings.metres_per_unit,
        up_axis="y",
        fps=settings.frame_rate,
    )
    nodes = collections.defaultdict(list)
    for node in cmds.ls():
        nodes[cmds.nodeType(node)].append(node)
    return {**attrs.asdict(summary), "nodes": nodes} | ({"report": report} if report else {})


def _rows(facts: dict[str, Any]) -> dict[str, str]:
    rows = {"Format": facts["format"]}
    rows |= {name.title(): f"{facts[name]:,}" for name in ("points", "faces", "curves") if facts[name]}
    rows["Frames"] = f"{facts['frames']:,}"
    if facts["start"] is not None:
        start, step = facts["start"], facts["step"]
        rows["Frames"] += f", from {start:g} to {start + step * (facts['frames'] - 1):g}"
        rows["Frames"] += "" if step == 1 else f" in steps of {step:g}"
    if facts["bounds"]:
        spans = zip("xyz", *facts["bounds"], strict=True)
        rows["Bounds"] = ", ".join(f"{axis} {low:.4g} to {high:.4g}" for axis, low, high in spans)
    rows["Unit"] = _UNDECLARED if facts["metres_per_unit"] is None else f"{facts['metres_per_unit']:g} m"
    rows["Up axis"] = _UNDECLARED if facts["up_axis"] is None else facts["up_axis"].upper()
    rows["Rate"] = _UNDECLARED if facts["fps"] is None else f"{facts['fps']:g} frames/s"
    rows |= {name.title(): some(facts[name], 40) for name in ("takes", "objects") if facts[name]}
    return rows | {kind: some(names) for kind, names in facts.get("nodes", {}).items()}
