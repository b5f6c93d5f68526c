"""Simulating the current scene's playback range to files: what `drape`, `run` and `demo` share."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from dgsim import cmds
from dgsim.base.profile import profiling, stage
from dgsim.cli.conventions import Conventions
from dgsim.cli.outputs import Outputs
from dgsim.cli.progress import frame_progress
from dgsim.cli.snapshots import Snapshots, spread_frames
from dgsim.cli.summary import FrameReport, Summary
from dgsim.cli.terminal import tell
from dgsim.cmds.exporting import Export, export_frames, planned_export
from dgsim.cmds.handles import current_scene
from dgsim.cmds.resuming import Resumable
from dgsim.cmds.volume_files import volume_shapes
from dgsim.geometry.mesh import Mesh
from dgsim.graph import Node
from dgsim.nodes.nucleus import Nucleus
from dgsim.nodes.nucleus.cache_usage import usage_of
from dgsim.nodes.nucleus.surface import ELEMENTS, SELF_ELEMENTS


def save_scene(outputs: Outputs) -> None:
    if outputs.scene:
        cmds.file(outputs.scene, save=True)


def simulate(
    geometries: Sequence[str],
    outputs: Outputs,
    conventions: Conventions,
    *,
    pictured: Sequence[float] = (),
    resume: bool | None = None,
    profile: bool = False,
    on_written: Callable[[float], None] = lambda _: None,
) -> Summary:
    """Write the cache and then the picture, of the `pictured` frames or else of a few of the range.

    `resume` is None for a command that has no such option. `on_written` is given each whole frame.
    """
    began = time.monotonic()
    volumes = (volume_shapes(), outputs.volumes) if outputs.volumes else None
    export = planned_export(geometries, outputs.cache, step=1 / outputs.samples_a_frame, volumes=volumes)
    nuclei = cmds.ls(type="nucleus")
    for nucleus in current_scene().nodes:
        if isinstance(nucleus, Nucleus):
            nucleus.simulation.timeline.kept.is_frugal = True  # the journal has them all
    with (
        profiling("evaluate the graph") if profile else contextlib.nullcontext() as stages,
        Resumable(export, resume=bool(resume), leaves_record=resume is not None) as run,
    ):
        if files := run.finished_files:
            seconds, outputs = time.monotonic() - began, attrs.evolve(outputs, picture=None)
        else:
            files, seconds = _write(export, run, nuclei, outputs, conventions, pictured, on_written)
        facts = _facts(export, run, nuclei)
        if not run.finished_files:
            run.finish(files)
    return Summary(
        outputs=outputs,
        files=files,
        volumes=[file.path for file in export.volumes],
        conventions=conventions,
        seconds=seconds,
        may_cross=list(_cheaper_contact()),
        profile=stages,
        **facts,
    )


def _write(
    export: Export,
    run: Resumable,
    nuclei: Sequence[str],
    outputs: Outputs,
    conventions: Conventions,
    pictured: Sequence[float],
    on_written: Callable[[float], None],
) -> tuple[list[Path], float]:
    """Returns the cache's files, and the seconds that they took."""
    began, first, last = time.monotonic(), export.frames[0], export.frames[-1]
    start = min([first, *(cmds.getAttr(f"{nucleus}.startFrame") for nucleus in nuclei)])
    in_picture = pictured or spread_frames(max(first, run.read_until), last)
    snapshots, written = Snapshots(in_picture if outputs.picture else ()), run.read_until
    whole_frames, previous = set(_whole_frames(export)), began
    bodies = [node for node in current_scene().nodes if "cacheUsage" in node]
    tell(f"Simulating frames {start:g} to {last:g}: {conventions}.")
    try:
        with frame_progress(start, last, run.reached) as finished:
            if run.read_until < first:
                _lead_in(nuclei, start, min(first + 1, last), finished)

            def on_frame(frame: float, meshes: list[Mesh]) -> None:
                nonlocal written, previous
                written = max(written, frame)
                run.notes.setdefault("points", sum(len(mesh.points) for mesh in meshes))
                if frame in whole_frames:
                    _noted_report(run, nuclei, frame, time.monotonic() - previous)
                    _tell_cache_usage(bodies, frame)
                    snapshots.take(frame)
                    on_written(frame)
                    finished(frame)
                    previous = time.monotonic()

            files = export_frames(export, on_frame, run)
        seconds = time.monotonic() - began
        if outputs.picture:
            tell("Rendering the picture.")
            with stage("render"):
                snapshots.save(outputs.picture)
    except KeyboardInterrupt:
        kept = "was not written" if written < first else f"keeps frames {first:g} to {written:g}"
        tell(f"Stopped. {outputs.cache} {kept}.{' Go on with --resume.' if run.can_go_on else ''}")
        raise
    return files, seconds


def _tell_cache_usage(bodies: Sequence[Node], frame: float) -> None:
    for body in bodies:
        if usage := usage_of(body, lambda node, name: node[name].get(frame)):
            tell(f"{body} at frame {frame:g}: {usage}.")


def _whole_frames(export: Export) -> list[float]:
    return export.frames[:: round(1 / export.step)]


def _facts(export: Export, run: Resumable, nuclei: Sequence[str]) -> dict[str, Any]:
    """For the summary. They are kept with a finished cache, whose states are gone."""
    notes = run.notes
    if "start_crossings" not in notes:
        notes["start_crossings"] = [component for own in nuclei for component in _start_crossings(own)]
    return {
        "points": notes.get("points") or sum(len(own.mesh.points) for own in export.geometries),
        "start_crossings": notes["start_crossings"],
        "reports": [_noted_report(run, nuclei, frame) for frame in _whole_frames(export)],
    }


def _noted_report(run: Resumable, nuclei: Sequence[str], frame: float, seconds: float = 0.0) -> FrameReport:
    reports = run.notes.setdefault("reports", {})
    if frame not in reports:
        reports[frame] = attrs.astuple(attrs.evolve(_report(nuclei, frame), seconds=round(seconds, 4)))
    return FrameReport(*reports[frame])


def _lead_in(nuclei: Sequence[str], start: float, until: float, finished: Callable[[float], None]) -> None:
    """Get past the first frame before writing, so that a scene that cannot run replaces no earlier cache."""
    for remaining in reversed(range(max(int(until - start), 1))):
        _report(nuclei, until - remaining)
        finished(until - remaining)


def _start_crossings(nucleus: str) -> list[str]:
    return cmds.crossings(nucleus, time=cmds.getAttr(f"{nucleus}.startFrame"))


def _cheaper_contact() -> Iterator[str]:
    """The plugs that give up the promise that cloth does not cross."""
    bodies = [current_scene().node(name) for name in cmds.ls(type=["nDeformable", "nRigid"])]
    bodies = [body for body in bodies if body["isDynamic"].get()]
    for body in bodies:
        repelled = [other for other in bodies if other is not body and "zoneCollisionFlag" in other]
        if body["collide"].get():
            has_zones = "useZones" in body and body["useZones"].get()
            if has_zones and any(ELEMENTS[other["zoneCollisionFlag"].get()] != "face" for other in repelled):
                yield f"{body}.useZones"
            elif ELEMENTS[body["collisionFlag"].get()] != "face":
                yield f"{body}.collisionFlag"
            elif 0 < body["collideStrength"].get() < 1:
                yield f"{body}.collideStrength"
        if "ballSelfCollide" in body and body["selfCollide"].get():
            if body["ballSelfCollide"].get():
                yield f"{body}.ballSelfCollide"
            elif SELF_ELEMENTS[body["selfCollisionFlag"].get()] != "full":
                yield f"{body}.selfCollisionFlag"


def _report(nuclei: Sequence[str], frame: float) -> FrameReport:
    def each(attribute: str) -> list[float]:
        return [0, *(cmds.getAttr(f"{nucleus}.{attribute}", time=frame) for nucleus in nuclei)]

    return FrameReport(
        frame, int(max(each("substepsTaken"))), max(each("stretch")), int(sum(each("crossings")))
    )
