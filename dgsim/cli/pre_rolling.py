"""The options of a pre-roll, which `drape` and `run` share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import attrs
import typer

from dgsim.base.errors import DgsimError

_PANEL = "Pre-roll"


def _frames(name: str, text: str) -> Any:
    return typer.Option(name, metavar="N", min=0, max=10_000, help=text, rich_help_panel=_PANEL)


BlendOption = Annotated[
    int | None, _frames("--preroll", "Before the shot, blend from the rest pose to the first in N frames.")
]
SettleOption = Annotated[
    int | None, _frames("--settle", "Then give the cloth N more frames; 10 by default with a blend.")
]
RestBodyOption = Annotated[
    Path | None,
    typer.Option(
        "--rest-body",
        metavar="FILE",
        help="The body as the garments were modelled on it. By default, its bind pose.",
        rich_help_panel=_PANEL,
    ),
]
WriteOption = Annotated[
    bool, typer.Option("--write-preroll", help="Write those frames too.", rich_help_panel=_PANEL)
]


@attrs.frozen
class PreRolling:
    blend: int | None = None
    settle: int | None = None
    rest_body: Path | None = None

    @property
    def is_wanted(self) -> bool:
        return bool(self.blend or self.settle or self.rest_body)

    def apply(self, garments: list[str] | None = None, **rest_flags: Any) -> None:
        """Make the scene's pre-roll, or change the one that it has."""
        from dgsim import cmds

        existing = cmds.ls(type="preRoll")
        if self == PreRolling() or not (existing or self.is_wanted):
            return
        if self == PreRolling(0, 0):
            for _ in existing:
                cmds.preRoll(remove=True)
            return
        only_settles = self.blend is None and self.rest_body is None and not existing
        blend = 0 if only_settles else self.blend
        cmds.preRoll(None, garments, frames=blend, settle=self.settle, restBody=self.rest_body, **rest_flags)


def include_pre_roll() -> None:
    """Widen the playback range, which is what is written."""
    from dgsim import cmds

    starts = [cmds.getAttr(f"{node}.startFrame") for node in cmds.ls(type="preRoll")]
    if not starts:
        raise DgsimError("--write-preroll is given, but there is no pre-roll; add --preroll N or --settle N.")
    cmds.playbackOptions(minTime=min(starts))
