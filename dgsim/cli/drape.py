"""`dgsim drape`: garments on a moving body, from files to a cache."""

from __future__ import annotations

import enum
from pathlib import Path
from typing import Annotated, Any

import typer

from dgsim.base.errors import DgsimError
from dgsim.cli import options, pre_rolling

_WITHOUT_AXES = (".obj", ".pc2", ".xml", ".mc", ".mcx")
_RESOLUTIONS = {"full": "full", "100": "full", "50": "50%", "33": "33%", "25": "25%"}


class UpAxis(enum.StrEnum):
    y = "y"
    z = "z"


def _resolution(text: str | None) -> str | None:
    """The label of simulationResolution."""
    if text is None:
        return None
    choice = text.strip().lower().removesuffix("%")
    if choice not in _RESOLUTIONS:
        raise DgsimError(f"--resolution is '{text}'; give full, 50, 33 or 25, in percent of the triangles.")
    return _RESOLUTIONS[choice]


def _picking(name: str, text: str) -> Any:
    return typer.Option(name, metavar="NAME", help=text, rich_help_panel="Picking from a file")


def drape(
    garments: Annotated[
        list[Path], typer.Argument(metavar="GARMENT", help="Meshes that fit the body, inner first.")
    ],
    body: Annotated[Path, typer.Option("--on", metavar="BODY", help="A mesh or a character, in any format.")],
    output: options.OutputOption,
    motion: Annotated[
        Path | None,
        typer.Option("--motion", metavar="CACHE", help="PC2, MDD, nCache or name.####.obj, for the body."),
    ] = None,
    garment_meshes: Annotated[
        list[str] | None,
        _picking("--garment-mesh", "Only these are cloth; repeat it for layers, inner first."),
    ] = None,
    body_meshes: Annotated[
        list[str] | None,
        _picking("--body-mesh", "Only these collide. A name, a group or a pattern like 'leg*'."),
    ] = None,
    take: Annotated[str | None, _picking("--take", "The animation to play; 'dgsim info' lists them.")] = None,
    pins: Annotated[
        list[str] | None,
        typer.Option(
            "--pin", metavar="NAME", help="Pin a vertex group, a colour set such as paint.G, or 'top'."
        ),
    ] = None,
    fabric: options.FabricOption = None,
    preset: options.PresetOption = None,
    follow: options.FollowOption = False,
    units: Annotated[
        str | None,
        typer.Option("--units", metavar="UNIT", help="The files' unit, such as cm. Assumed to be m."),
    ] = None,
    up_axis: Annotated[
        UpAxis | None,
        typer.Option("--up-axis", case_sensitive=False, help="The files' up axis. Assumed to be y."),
    ] = None,
    fps: Annotated[
        str | None, typer.Option("--fps", metavar="RATE", help="The motion's frame rate. Assumed to be 24.")
    ] = None,
    frames: options.FramesOption = None,
    step: options.StepOption = 1.0,
    blend: pre_rolling.BlendOption = None,
    settle: pre_rolling.SettleOption = None,
    rest_body: pre_rolling.RestBodyOption = None,
    writes_pre_roll: pre_rolling.WriteOption = False,
    quality: options.QualityOption = None,
    resolution: Annotated[
        str | None,
        typer.Option(
            "--resolution",
            metavar="PERCENT",
            help="Solve full, 50, 33 or 25 % of the triangles, and let the detail follow. Lower is quicker.",
        ),
    ] = None,
    assignments: options.SetOption = None,
    picture: options.PictureOption = None,
    scene: options.SaveSceneOption = None,
    resume: options.ResumeOption = False,
    profile: options.ProfileOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Simulate garments on a body, and write a cache.

    The cache starts with the input, and is in the garment's units. For --set, the nodes are nucleus1,
    nClothShape1 and fabric1 for the first garment, and nRigidShape1 for the body.
    """
    from dgsim import cmds
    from dgsim.cli.casting import Picks
    from dgsim.cli.edits import apply_edits
    from dgsim.cli.outputs import Outputs
    from dgsim.cli.simulate import save_scene, simulate
    from dgsim.cli.staging import stage, z_up_copy

    samples_a_frame = options.samples_a_frame(step)
    outputs, pose_step = Outputs(output, picture, scene, samples_a_frame), 1 / samples_a_frame
    outputs.check([*garments, body, motion, rest_body])
    wanted, share = options.frame_range(frames), _resolution(resolution)
    shot = stage(
        garments,
        body,
        motion,
        fabric=fabric,
        preset=preset,
        follow=follow,
        pins=pins or (),
        picks=Picks(garment_meshes or (), body_meshes or (), take, pose_step),
        frames=wanted,
        units=units,
        up_axis=up_axis,
        fps=fps,
        pre_roll=pre_rolling.PreRolling(blend, settle, rest_body),
    )
    for cloth in cmds.ls(type="nCloth") if share else ():
        cmds.setAttr(f"{cloth}.simulationResolution", share)
    apply_edits(quality, assignments or ())
    save_scene(outputs)
    if writes_pre_roll:
        pre_rolling.include_pre_roll()
    exported = shot.garments
    # A file that cannot say which way is up has to match the garment's.
    # Programs take Alembic to be Y up, so that is turned only to match other Alembic.
    extension, read = output.suffix.lower(), {path.suffix.lower() for path in (*garments, body)}
    if shot.conventions.up_axis == "z" and (extension in _WITHOUT_AXES or extension in read & {".abc"}):
        exported = list(map(z_up_copy, exported))
    simulate(exported, outputs, shot.conventions, resume=resume, profile=profile).show(as_json=as_json)
