"""The procedures that Maya supplies as MEL. They are plain functions, which `mel.eval` finds by name."""

from dgsim.cmds.procedures.presets import applyPresetToNode

__all__ = [
    "applyPresetToNode",
]
