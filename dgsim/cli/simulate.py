"""Simulating the current scene's playback range to files: what `drape`, `run` and `demo` share."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence

from dgsim import cmds
from dgsim.cli.conventions import Conventions
from dgsim.cli.outputs import Outputs
from dgsim.cli.progress import frame_progress
from dgsim.cli.snapshots import Snapshots, spread_frames
from dgsim.cli.summary import FrameReport, Summary
from dgsim.cli.terminal import tell
from dgsim.cmds.changing_topology import check_format_holds
from dgsim.cmds.exchange import export_frames
from dgsim.cmds.handles import current_scene
from dgsim.cmds.resolve import find_geometry
from dgsim.geometry.mesh import Mesh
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
) -> Summary:
    """Write the cache and then the picture, of the `pictured` frames or else of a few of the range."""
    began = time.monotonic()
    first, last = current_scene().settings.min_time, current_scene().settings.max_time
    check_format_holds(outputs.cache, map(find_geometry, geometries), first, last)
    nuclei = cmds.ls(type="nucleus")
    start = min([first, *(cmds.getAttr(f"{nucleus}.startFrame") for nucleus in nuclei)])
    snapshots = Snapshots((pictured or spread_frames(first, last)) if outputs.picture else ())
    written: list[float] = []
    reports: list[FrameReport] = []
    tell(f"Simulating frames {start:g} to {last:g}: {conventions}.")
    try:
        with frame_progress(start, last) as finished:
            _lead_in(nuclei, start, min(first + 1, last), finished)
            start_crossings = [component for nucleus in nuclei for component in _start_crossings(nucleus)]

            def on_frame(frame: float, _: list[Mesh]) -> None:
                written.append(frame)
                reports.append(_report(nuclei, frame))
                snapshots.take(frame)
                finished(frame)

            files = export_frames(geometries, outputs.cache, first, last, on_frame)
        seconds = time.monotonic() - began
        if outputs.picture:
            tell("Rendering the picture.")
            snapshots.save(outputs.picture)
    except KeyboardInterrupt:
        kept = f"keeps frames {first:g} to {written[-1]:g}" if written else "was not written"
        tell(f"Stopped. {outputs.cache} {kept}.")
        raise
    points = sum(len(cmds.points(geometry)) for geometry in geometries)
    return Summary(
        outputs=outputs,
        files=files,
        conventions=conventions,
        points=points,
        seconds=seconds,
        reports=reports,
        start_crossings=start_crossings,
        may_cross=list(_cheaper_contact()),
    )


def _lead_in(nuclei: Sequence[str], start: float, until: float, finished: Callable[[float], None]) -> None:
    """Get past the first frame before writing, so that a scene that cannot run replaces no earlier cache."""
    for remaining in reversed(range(max(int(until - start), 1))):
        _report(nuclei, until - remaining)
        finished(until - remaining)


def _start_crossings(nucleus: str) -> list[str]:
    return cmds.crossings(nucleus, time=cmds.getAttr(f"{nucleus}.startFrame"))


def _cheaper_contact() -> Iterator[str]:
    """The plugs that give up the promise that cloth does not cross."""
    for name in cmds.ls(type=["nDeformable", "nRigid"]):
        body = current_scene().node(name)
        if not body["isDynamic"].get():
            continue
        if body["collide"].get():
            if "useZones" in body and body["useZones"].get():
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
