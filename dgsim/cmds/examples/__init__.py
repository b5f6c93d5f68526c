"""Ready-made scenes, one to a module with a `build()`. The editor's gallery and `examples/` use them."""

from __future__ import annotations

import importlib
from typing import NamedTuple

from dgsim import cmds, current_scene
from dgsim.base.errors import MissingNameError, suggestion

__all__ = ["EXAMPLES", "Example", "load"]


class Example(NamedTuple):
    title: str
    summary: str
    last_frame: int
    best_frame: int  # for its picture


EXAMPLES = {
    "dress": Example("Sundress", "Cotton on a dancing figure", 72, 46),
    "flag": Example("Flag", "Pins and a turbulent wind", 120, 24),
    "curtain": Example("Curtain", "Rings that slide along a rail", 60, 18),
    "sewing": Example("Skirt and Top", "Flat panels, sewn onto a figure", 72, 1),
    "zip": Example("Zip", "Keyed springs close a jacket", 48, 16),
    "cushion": Example("Cushion", "Blown up by a volume force", 48, 30),
    "magnet": Example("Magnet", "A cloth is lifted and dropped", 48, 20),
    "hair": Example("Hair", "Long hair on a turning head", 48, 30),
    "bursting_seam": Example("Bursting Seam", "A stitch that breaks under load", 48, 36),
    "flesh": Example("Flesh", "A soft arm on two bones", 36, 8),
    "trampoline": Example("Trampoline", "A soft cube and a rope on cloth", 60, 48),
    "net": Example("Net", "Woven strands catch a soft ball", 48, 24),
    "knot": Example("Knot", "A rope is pulled tight", 48, 20),
    "snapping_rope": Example("Snapping Rope", "A swinging weight is too heavy", 72, 13),
    "ball_through_sheet": Example("Ball Through a Sheet", "Cloth that tears", 36, 16),
    "ripped_flag": Example("Ripped Flag", "Worn cloth in a rising gale", 48, 40),
    "bursting_balloon": Example("Bursting Balloon", "Gas that leaks through a tear", 60, 32),
    "dented_can": Example("Dented Can", "Thin metal that keeps a dent", 36, 36),
    "hammock": Example("Hammock", "Sand is poured into cloth", 72, 30),
    "plume": Example("Plume", "Hot smoke lifts a silk sheet", 72, 66),
    "burning_curtain": Example("Burning Curtain", "Fire weakens cloth until it falls", 96, 26),
}


def load(name: str) -> None:
    """Replace the current scene, saved or not, by an example. Nothing is simulated until it is asked for."""
    if name not in EXAMPLES:
        hint = suggestion(name, EXAMPLES) or f" There are: {', '.join(EXAMPLES)}."
        raise MissingNameError(f"There is no example '{name}'.{hint}")
    cmds.file(new=True, force=True)
    importlib.import_module(f"{__name__}.{name}").build()
    cmds.playbackOptions(maxTime=EXAMPLES[name].last_frame)
    cmds.select(clear=True)
    current_scene().clear_history()
    cmds.file(modified=False)
