"""`dgsim wedge`: many runs on a Dask cluster, to compare."""

from __future__ import annotations

import enum
from pathlib import Path
from typing import Annotated

import typer

from dgsim.base.errors import DgsimError
from dgsim.base.extras import require_extra
from dgsim.cli import options, pre_rolling
from dgsim.cli.terminal import print_json, print_rows, tell


class Format(enum.StrEnum):
    usdc = "usdc"
    usda = "usda"
    abc = "abc"
    pc2 = "pc2"
    obj = "obj"
    xml = "xml"
    vdb = "vdb"


def wedge(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SCENE...", help=".dgs files, or Maya ASCII scenes.")
    ],
    folder: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FOLDER", help="For the caches, the table and the sheet."),
    ],
    varied: Annotated[
        list[str] | None,
        typer.Option(
            "--vary",
            metavar="PLUG=VALUES",
            help="A list such as 0.1,0.3 or a range such as 0..1:5 or 1..100:3:log. May be repeated.",
        ),
    ] = None,
    draws: Annotated[
        int | None,
        typer.Option("--random", metavar="N", min=1, help="Draw N variants, in place of the whole grid."),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="For --random.")] = 0,
    format: Annotated[
        Format, typer.Option("--format", help="Of the caches. xml is nCache, and vdb the smoke alone.")
    ] = Format.usdc,
    writes_volumes: Annotated[bool, typer.Option("--volumes", help="Write the smoke too.")] = False,
    frames: options.FramesOption = None,
    step: options.StepOption = 1.0,
    blend: pre_rolling.BlendOption = None,
    settle: pre_rolling.SettleOption = None,
    rest_body: pre_rolling.RestBodyOption = None,
    quality: options.QualityOption = None,
    assignments: options.SetOption = None,
    replace: options.ReplaceOption = None,
    remap: options.RemapOption = None,
    plugins: options.PluginOption = None,
    scheduler: Annotated[
        str | None,
        typer.Option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler, not a local cluster."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option("--workers", metavar="N", min=1, help="Local ones. By default, one to a GPU or a core."),
    ] = None,
    threads: Annotated[
        int | None,
        typer.Option("--threads", metavar="N", min=1, help="For each worker. By default, an even share."),
    ] = None,
    pictured: Annotated[
        list[int] | None,
        typer.Option(
            "--at", metavar="FRAME", help="A frame to picture; the last by default. May be repeated."
        ),
    ] = None,
    size: options.SizeOption = "400x400",
    azimuth: options.AzimuthOption = 25,
    elevation: options.ElevationOption = 10,
    has_sheet: Annotated[bool, typer.Option("--sheet/--no-sheet", help="Draw the contact sheet.")] = True,
    is_dry: Annotated[bool, typer.Option("--dry-run", help="Only check and list the variants.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Simulate scenes over a grid or a sample of values, and compare them in a table and a contact sheet.

    The same command again skips what is finished, goes on with what was stopped, and redoes what a change
    has outdated. The status is 1 if any variant failed.
    """
    require_extra("wedge", "A wedge")

    import attrs

    from dgsim.cli.shot import Shot
    from dgsim.cli.wedges import sheet, table
    from dgsim.cli.wedges.axes import parse_axis
    from dgsim.cli.wedges.checking import checked
    from dgsim.cli.wedges.job import Job
    from dgsim.cli.wedges.running import Farm, run_variants
    from dgsim.cli.wedges.variants import plan
    from dgsim.cmds.playblast import View

    axes = [parse_axis(text, is_random=bool(draws)) for text in varied or ()]
    if draws and not axes:
        raise DgsimError("--random has nothing to draw; add a range, as in --vary nucleus1.gravity=1..10.")
    if scheduler and workers:
        raise DgsimError("--workers is for a local cluster, and a scheduler has its own; leave one out.")
    view = View(options.picture_size(size), azimuth, elevation)
    view.check()
    sources = list({source.resolve(): source for source in sources}.values())
    pre_roll = pre_rolling.PreRolling(blend, settle, rest_body)
    changes = quality, assignments or (), replace or (), remap or (), pre_roll
    template = Job(
        shot=Shot(sources[0], options.frame_range(frames), *changes),
        folder=folder,
        format=format.value,
        writes_volumes=writes_volumes,
        samples_a_frame=options.samples_a_frame(step),
        plugins=plugins or (),
        pictured=sorted(set(pictured or ())),
    )
    options.load_plugins(plugins)
    shots = [attrs.evolve(template, shot=attrs.evolve(template.shot, source=source)) for source in sources]
    axes, faults = checked(shots, axes)
    variants = plan(sources, axes, draws, seed)
    if is_dry:
        table.show_plan(variants, faults, as_json=as_json)
        raise typer.Exit(bool(faults))

    results, is_stopped = run_variants(variants, template, faults, Farm(scheduler, workers, threads))
    figures, sheets = folder / "table.csv", []
    if folder.is_dir():
        table.save_csv(figures, results)
        sheet.remove_sheets(folder)
    if not as_json:
        print(f"{table.table_text(results)}\n", flush=True)
    whole = sum(result.outcome.is_whole for result in results)
    if has_sheet and whole and not is_stopped:
        tell("Drawing the contact sheet.")
        row = len(axes[-1].values()) if axes and len(axes) + (len(sources) > 1) > 1 and not draws else None
        sheets = sheet.save_sheets(folder, results, view, row)
    if as_json:
        rows = list(map(table.values_of, results))
        print_json({"table": str(figures), "sheets": list(map(str, sheets)), "variants": rows})
    else:
        print_rows({"Table": str(figures)} | ({"Sheet": ", ".join(map(str, sheets))} if sheets else {}))
    if is_stopped:
        tell(f"Stopped, with {whole} of {len(results)} finished. The same command goes on from there.")
        raise KeyboardInterrupt
    if whole < len(results):
        raise DgsimError(f"{len(results) - whole} of {len(results)} did not finish; the table says why.")
