"""`dgsim run`: a saved scene to a cache."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.errors import DgsimError
from dgsim.cli import options, pre_rolling


def run(
    source: options.SceneArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The cache to write: .abc, .usdc, .usda, .pc2, .obj, or .xml for nCache.",
        ),
    ] = None,
    volumes: Annotated[
        Path | None,
        typer.Option("--volumes", metavar="VDB", help="Write the smoke, to a name such as smoke.####.vdb."),
    ] = None,
    frames: options.FramesOption = None,
    step: options.StepOption = 1.0,
    blend: pre_rolling.BlendOption = None,
    settle: pre_rolling.SettleOption = None,
    rest_body: pre_rolling.RestBodyOption = None,
    writes_pre_roll: pre_rolling.WriteOption = False,
    quality: options.QualityOption = None,
    assignments: options.SetOption = None,
    take: Annotated[
        Path | None, typer.Option("--take", metavar="CACHE", help="Keep this cache's frames up to --from.")
    ] = None,
    from_frame: Annotated[
        int | None, typer.Option("--from", metavar="N", help="The last frame of --take that is kept.")
    ] = None,
    picture: options.PictureOption = None,
    scene: options.SaveSceneOption = None,
    replace: options.ReplaceOption = None,
    remap: options.RemapOption = None,
    plugins: options.PluginOption = None,
    resume: options.ResumeOption = False,
    profile: options.ProfileOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Simulate a saved scene, and write a cache of all its cloth, soft bodies, strands and particles.

    --frames picks what is written. Each body still starts at its nucleus's startFrame, so a part of a shot
    matches the whole. For the smoke alone, give --volumes and leave out -o.
    """
    from dgsim.cli.outputs import Outputs
    from dgsim.cli.shot import Shot, scene_conventions
    from dgsim.cli.simulate import save_scene, simulate
    from dgsim.formats.vdb import EXTENSION

    if output and output.suffix.lower() == EXTENSION:
        if volumes:
            raise DgsimError(f"{output}: --volumes names the smoke's files too; give one of them.")
        volumes = output
    if not (output := output or volumes):
        raise DgsimError("There is nothing to write; give -o cloth.abc, --volumes smoke.####.vdb, or both.")
    outputs = Outputs(output, picture, scene, options.samples_a_frame(step), volumes)
    if (take is None) != (from_frame is None):
        raise DgsimError("--take and --from go together; give both, as in --take old.abc --from 1060.")
    shot = Shot(
        source,
        options.frame_range(frames),
        quality,
        assignments or (),
        replace or (),
        remap or (),
        pre_rolling.PreRolling(blend, settle, rest_body),
        None if take is None or from_frame is None else (take, from_frame),
    )
    options.load_plugins(plugins)
    bodies = shot.prepare(outputs)
    save_scene(outputs)
    if writes_pre_roll:
        pre_rolling.include_pre_roll()
    simulate(bodies, outputs, scene_conventions(), resume=resume, profile=profile).show(as_json=as_json)
