"""The procedures that Maya supplies as MEL. They are plain functions, which `mel.eval` finds by name."""

from dgsim.cmds.procedures.ncache import deleteCacheFile, deleteNclothCache, doCreateNclothCache
from dgsim.cmds.procedures.presets import applyAttrPreset, applyPresetToNode

__all__ = [
    "applyAttrPreset",
    "applyPresetToNode",
    "deleteCacheFile",
    "deleteNclothCache",
    "doCreateNclothCache",
]
