"""Maya's procedure that applies a preset."""

from __future__ import annotations

from dgsim.base.errors import FlagError
from dgsim.cmds.presets import applyPreset


def applyPresetToNode(node: str, shader: str, shadingGroup: str, preset: str, blend: float) -> None:
    """`preset` is a file or a name. The second and third arguments must be empty, as scripts leave them."""
    if shader or shadingGroup:
        raise FlagError('applyPresetToNode: its second and third arguments are not supported; give "" "".')
    applyPreset(node.strip(), preset, blend)


def applyAttrPreset(node: str, preset: str, blend: float) -> None:
    applyPresetToNode(node, "", "", preset, blend)
