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
    from dgsim import cmds
    from dgsim.cli.conventions import Conventions
    from dgsim.cli.edits import apply_edits
    from dgsim.cli.outputs import Outputs
    from dgsim.cli.simulate import save_scene, simulate
    from dgsim.cmds.handles import current_scene
    from dgsim.cmds.maya_files import check_meshes_supplied, file_and_object
    from dgsim.cmds.volume_files import volume_shapes
    from dgsim.formats.vdb import EXTENSION
    from dgsim.nodes.cache_file import CacheFileNode

    if output and output.suffix.lower() == EXTENSION:
        if volumes:
            raise DgsimError(f"{output}: --volumes names the smoke's files too; give one of them.")
        volumes = output
    if not (output := output or volumes):
        raise DgsimError("There is nothing to write; give -o cloth.abc, --volumes smoke.####.vdb, or both.")
    outputs = Outputs(output, picture, scene, options.samples_a_frame(step), volumes)
    supplied = [Path(file_and_object(text.partition("=")[2])[0]) for text in replace or ()]
    outputs.check([source, rest_body, *supplied])
    wanted = options.frame_range(frames)
    if (take is None) != (from_frame is None):
        raise DgsimError("--take and --from go together; give both, as in --take old.abc --from 1060.")
    options.load_plugins(plugins)
    cmds.file(source, open=True, force=True, replace=replace, remap=remap)
    cloths = cmds.ls(type=["nDeformable", "nParticle"]) if output != volumes else []
    if volumes and not volume_shapes():
        raise DgsimError(f"{source}: the scene has no smoke to write to {volumes}; make a pyro and save it.")
    if not cloths and output != volumes:
        remedy = "give --volumes in place of -o" if volume_shapes() else "make some and save it again"
        raise DgsimError(f"{source}: the scene has no cloth, soft body or strands; {remedy}.")
    pre_rolling.PreRolling(blend, settle, rest_body).apply()
    if wanted:
        cmds.playbackOptions(minTime=wanted[0], maxTime=wanted[-1])
    if take:
        cmds.newTake(take, from_frame)
    apply_edits(quality, assignments or ())
    check_meshes_supplied(source)
    outputs.check(Path(cmds.getAttr(f"{player}.fileName")) for player in cmds.ls(type="pointCache"))
    outputs.check(node.file for node in current_scene().nodes if isinstance(node, CacheFileNode))
    save_scene(outputs)
    if writes_pre_roll:
        pre_rolling.include_pre_roll()
    settings = current_scene().settings
    origins = dict.fromkeys(("unit", "up_axis", "fps"), "from the scene")
    conventions = Conventions(settings.linear_unit, "y", settings.frame_rate, origins)
    simulate(cloths, outputs, conventions, resume=resume, profile=profile).show(as_json=as_json)
