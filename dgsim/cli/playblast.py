"""`dgsim playblast`: a saved scene to a movie or to numbered pictures, with no display."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.wording import duration
from dgsim.cli import options
from dgsim.cli.terminal import print_json, print_rows, tell


def playblast(
    source: options.SceneArgument,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="Such as shot.mp4 or frames/shot.####.png."),
    ],
    frames: options.FramesOption = None,
    size: options.SizeOption = "960x540",
    azimuth: options.AzimuthOption = 25,
    elevation: options.ElevationOption = 10,
    numbered: Annotated[bool, typer.Option("--number/--no-number", help="Burn in the frame number.")] = True,
    quality: options.QualityOption = None,
    assignments: options.SetOption = None,
    replace: options.ReplaceOption = None,
    remap: options.RemapOption = None,
    plugins: options.PluginOption = None,
    is_logged: Annotated[
        bool, typer.Option("--log-frames", help="Give progress as a line for each frame, for a program.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Simulate a saved scene, and draw it to a movie or to pictures.

    One steady camera holds the whole motion. Hidden objects are left out.
    """
    from dgsim import cmds
    from dgsim.cli.edits import apply_edits
    from dgsim.cmds.handles import current_scene
    from dgsim.cmds.maya_files import check_meshes_supplied
    from dgsim.cmds.playblast import View, shoot, whole_frames
    from dgsim.formats.footage import Footage

    view, wanted = View(options.picture_size(size), azimuth, elevation), options.frame_range(frames)
    view.check()
    options.load_plugins(plugins)
    cmds.file(source, open=True, force=True, replace=replace, remap=remap)
    apply_edits(quality, assignments or ())
    check_meshes_supplied(source)
    shown, fps = wanted or whole_frames(current_scene()), current_scene().settings.frame_rate
    footage, began = Footage(output, fps, numbered=numbered), time.monotonic()
    try:
        with _stages(shown, is_logged) as (on_simulated, on_drawn):
            shoot(footage, shown, view, on_simulated, on_drawn)
    except KeyboardInterrupt:
        tell(f"Stopped. {footage.outcome}")
        raise
    files, seconds = footage.files, time.monotonic() - began
    if as_json:
        facts = {"files": list(map(str, files)), "frames": len(shown), "start": shown[0], "end": shown[-1]}
        print_json(facts | {"size": view.size, "fps": fps, "seconds": round(seconds, 3)})
    else:
        print_rows(
            {
                "Wrote": f"{files[0]} to {files[-1].name}" if len(files) > 1 else str(files[0]),
                "Frames": f"{shown[0]} to {shown[-1]}, of {view.size[0]}x{view.size[1]}, at {fps:g} frames/s",
                "Time": duration(seconds),
            }
        )


@contextlib.contextmanager
def _stages(frames: range, is_logged: bool) -> Iterator[tuple[Callable[[int], None], Callable[[int], None]]]:
    """What to call with each simulated frame and with each drawn one."""
    from dgsim.cli.progress import frame_progress

    if is_logged:
        yield (lambda frame: tell(f"simulated {frame}")), (lambda frame: tell(f"drew {frame}"))
        return
    first, last = frames[0], frames[-1]
    with contextlib.ExitStack() as bar:
        tell(f"Simulating frames {first} to {last}.")
        finished = bar.enter_context(frame_progress(first, last))

        def drawn(frame: int) -> None:
            nonlocal finished
            if frame == first:
                bar.close()
                tell("Drawing them.")
                finished = bar.enter_context(frame_progress(first, last))
            finished(frame)

        yield finished, drawn
