"""`dgsim demo`: a generated dress on a dancing figure, through the same steps as `drape`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.errors import DgsimError
from dgsim.cli import options

_PICTURED = (26, 46, 49, 72)  # a sway, two moments of the twirl, and at rest


def demo(
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to put the files.")
    ] = Path("demo"),
    fabric: options.FabricOption = None,
    preset: options.PresetOption = None,
    follow: options.FollowOption = False,
    frames: options.FramesOption = None,
    quality: options.QualityOption = None,
    assignments: options.SetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Simulate a built-in dress on a dancing figure.

    This writes the inputs (sundress.obj, mannequin.obj and dance.pc2), the scene (sundress.dgs), the cache
    (sundress.usdc) and a picture (sundress.png).
    """
    from dgsim.cli.edits import apply_edits
    from dgsim.cli.outputs import Outputs
    from dgsim.cli.simulate import save_scene, simulate
    from dgsim.cli.staging import stage

    wanted = options.frame_range(frames)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DgsimError(f"{folder}: cannot make this folder ({error.strerror}); use another.") from None
    outputs = Outputs(folder / "sundress.usdc", folder / "sundress.png", folder / "sundress.dgs")
    outputs.check([])
    dress, body, motion = folder / "sundress.obj", folder / "mannequin.obj", folder / "dance.pc2"
    write_inputs(dress, body, motion)
    shot = stage([dress], body, motion, fabric=fabric, preset=preset, follow=follow, frames=wanted)
    apply_edits(quality, assignments or ())
    save_scene(outputs)
    pictured = () if wanted else _PICTURED
    simulate(shot.garments, outputs, shot.conventions, pictured=pictured).show(as_json=as_json)


def write_inputs(dress: Path, body: Path, motion: Path) -> None:
    from dgsim.formats import open_writer
    from dgsim.geometry.figure import FPS, dance, mannequin
    from dgsim.geometry.sundress import sundress

    figure, garment = mannequin(), sundress()
    files = (
        (dress, garment, [garment.points]),
        (body, figure, [figure.points]),
        (motion, figure, dance(figure)),
    )
    for path, mesh, samples in files:
        with open_writer(path, [(path.stem, mesh)], start=1, fps=FPS, metres_per_unit=1) as writer:
            for points in samples:
                writer.write([points])
