"""The options that several subcommands take."""

from __future__ import annotations

import enum
import re
from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.errors import DgsimError


class Quality(enum.StrEnum):
    draft = "draft"
    normal = "normal"
    high = "high"
    reference = "reference"


OutputOption = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="The cache to write: .abc, .usdc, .usda, .pc2, .obj, or .xml for nCache.",
    ),
]
FramesOption = Annotated[
    str | None, typer.Option("--frames", metavar="A-B", help="The first and last frames. By default, all.")
]
StepOption = Annotated[
    float,
    typer.Option("--step", metavar="FRAMES", help="Between the cache's samples: 1, 0.5, 0.25 and so on."),
]
FabricOption = Annotated[
    str | None,
    typer.Option(
        "--fabric", metavar="NAME", help="Such as silk, denim or a preset's .json file. By default, cotton."
    ),
]
PresetOption = Annotated[
    str | None,
    typer.Option(
        "--preset", metavar="NAME", help="An nCloth preset, such as heavyDenim, or a preset's .json file."
    ),
]
FollowOption = Annotated[
    bool, typer.Option("--follow", help="Wrap the garments to the body, and draw them lightly toward that.")
]
QualityOption = Annotated[
    Quality | None,
    typer.Option("--quality", case_sensitive=False, help="Higher is slower, and stretches less."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="PLUG=VALUE", help="Set an attribute, as in nucleus1.gravity=1.6. May be repeated."
    ),
]
PictureOption = Annotated[
    Path | None, typer.Option("--picture", metavar="PNG", help="Also render four of the frames side by side.")
]
SaveSceneOption = Annotated[
    Path | None, typer.Option("--save-scene", metavar="DGS", help="Also save the scene, for 'dgsim run'.")
]
PluginOption = Annotated[
    list[str] | None,
    typer.Option(
        "--plugin", metavar="NAME", help="Load a plug-in first: a .py file, or its name. May be repeated."
    ),
]
SceneArgument = Annotated[Path, typer.Argument(metavar="SCENE", help="A .dgs file, or a Maya ASCII scene.")]
ReplaceOption = Annotated[
    list[str] | None,
    typer.Option(
        "--replace",
        metavar="MESH=FILE:OBJECT",
        help="Take a mesh from a file, keeping its maps and constraints. May be repeated.",
    ),
]
RemapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--remap",
        metavar="OLD=NEW",
        help="Find a Maya scene's files, as in C:/show=/mnt/show. May be repeated.",
    ),
]
ResumeOption = Annotated[
    bool,
    typer.Option("--resume", help="Go on from where the same command was stopped or killed, if it was."),
]
SizeOption = Annotated[str, typer.Option("--size", metavar="WxH", help="Of each picture, in pixels.")]
AzimuthOption = Annotated[
    float, typer.Option("--azimuth", metavar="DEGREES", help="The camera's place, from +Z towards +X.")
]
ElevationOption = Annotated[
    float, typer.Option("--elevation", metavar="DEGREES", help="Its height above the level.")
]
ProfileOption = Annotated[bool, typer.Option("--profile", help="Also print where the time went, by stage.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def load_plugins(names: list[str] | None) -> None:
    if names:
        from dgsim import cmds

        cmds.loadPlugin(names, quiet=True)


def samples_a_frame(step: float) -> int:
    """A step of 0.33 makes 3."""
    if not (0.01 <= step <= 1 and abs(step * round(1 / step) - 1) < 0.015):
        raise DgsimError(f"--step is {step:g}; give an even part of a frame, from 0.01 to 1, such as 0.25.")
    return round(1 / step)


def picture_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)
    if not sides:
        raise DgsimError(f"--size is '{text}'; give the width and height in pixels, as in 1280x720.")
    return int(sides[1]), int(sides[2])


def frame_range(text: str | None) -> range | None:
    """The frames of "1001-1120" or "-10-50", both ends included."""
    if text is None:
        return None
    ends = re.fullmatch(r"\s*(-?\d{1,9})\s*(?:-|:|\.\.)\s*(-?\d{1,9})\s*", text)
    if not ends:
        raise DgsimError(f"--frames is '{text}'; give the first and last whole frames, as in 1001-1120.")
    first, last = int(ends[1]), int(ends[2])
    if last < first:
        raise DgsimError(f"--frames runs from {first} back to {last}; swap them.")
    return range(first, last + 1)
