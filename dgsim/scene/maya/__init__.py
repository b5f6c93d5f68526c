"""Opening Maya ASCII scenes.

`reading` turns a file and its references into a `Draft`, `history` and `wiring` adapt that to our nodes, and
`building` makes the graph.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from pathlib import Path

from dgsim.base.garbage import age_all, collector_paused
from dgsim.graph import Graph, Node, Settings
from dgsim.scene.maya.building import build
from dgsim.scene.maya.draft import Draft
from dgsim.scene.maya.paths import Locator
from dgsim.scene.maya.reading import read_scene
from dgsim.scene.maya.report import Report

__all__ = ["Report", "import_maya", "load_maya"]


def load_maya(graph: Graph, path: Path, remap: Mapping[str, str], *, references: bool = True) -> Report:
    """Fill a new graph with a file's nodes, units, range and time, leaving nothing to undo."""
    with collector_paused(age_all), contextlib.closing(draft := _new_draft(path, remap, references)):
        scene = read_scene(draft, path, "")
        graph.settings = Settings(scene.units.frame_rate, scene.units.length, **scene.playback)
        graph.time = graph.settings.min_time if scene.time is None else scene.time
        build(graph, draft)
    graph.clear_history()
    return draft.report


def import_maya(
    graph: Graph, path: Path, namespace: str, remap: Mapping[str, str], *, references: bool = True
) -> tuple[list[Node], Report]:
    """Add a file's nodes as one undo step, in the graph's unit and frame rate."""
    with collector_paused(age_all), contextlib.closing(draft := _new_draft(path, remap, references)):
        read_scene(draft, path, f"{namespace.strip(':')}:" if namespace.strip(":") else "")
        return build(graph, draft), draft.report


def _new_draft(path: Path, remap: Mapping[str, str], references: bool) -> Draft:
    return Draft(Report(path), Locator(remap), loads_references=references)
