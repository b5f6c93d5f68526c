"""`dgsim check`: what would spoil a scene's simulation, and what it will cost."""

from __future__ import annotations

import warnings
from typing import Annotated, Any

import typer

from dgsim.cli import options
from dgsim.cli.terminal import print_json, print_rows

_STATUS = {"error": 1, "warning": 2}


def check(
    source: options.SceneArgument,
    timed_frames: Annotated[
        int | None,
        typer.Option("--timed-frames", metavar="N", min=0, help="The most frames to time. By default, 24."),
    ] = None,
    quality: options.QualityOption = None,
    assignments: options.SetOption = None,
    replace: options.ReplaceOption = None,
    remap: options.RemapOption = None,
    plugins: options.PluginOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Look for what would spoil a scene's simulation, and estimate its time and memory.

    The exit status is 0 if nothing is wrong, 1 after an error, and 2 if there are only warnings.
    """
    from dgsim import cmds
    from dgsim.cli.edits import apply_edits
    from dgsim.scene.checks.wording import cost_rows, tally

    options.load_plugins(plugins)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* will be kept but have no effect")  # it becomes a finding
        cmds.file(source, open=True, force=True, replace=replace, remap=remap)
    apply_edits(quality, assignments or ())
    report = cmds.checkScene(timedFrames=timed_frames)
    findings = report["findings"]
    if as_json:
        print_json(report)
    else:
        for finding in findings:
            print(f"{finding['level'].title()}: {finding['fault']}{_vertices(finding)}")
            print(f"    {finding['remedy']}\n")
        print_rows({"Found": tally(findings), **cost_rows(report["cost"])})
    if findings:
        raise typer.Exit(_STATUS[findings[0]["level"]])


def _vertices(finding: dict[str, Any], most: int = 4) -> str:
    """Unless the fault names them itself."""
    named = [f"{mesh}.vtx[{vertex}]" for mesh, listed in finding["vertices"].items() for vertex in listed]
    if not named or ".vtx[" in finding["fault"]:
        return ""
    return f" See {', '.join(named[:most])}{f' and {len(named) - most:,} more' if len(named) > most else ''}."
