"""The procedures that Maya supplies as MEL. They are plain functions, which `mel.eval` finds by name."""

from dgsim.cmds.procedures.editing import (
    CenterPivot,
    CreateWrap,
    DeleteHistory,
    FreezeTransformations,
    Parent,
    Unparent,
)
from dgsim.cmds.procedures.ncache import deleteCacheFile, deleteNclothCache, doCreateNclothCache
from dgsim.cmds.procedures.nucleus import (
    assignNSolver,
    createNCloth,
    createNConstraint,
    createNSystem,
    doCreateNCloth,
    getActiveNucleusNode,
    makeCollideNCloth,
    removeNCloth,
    setActiveNucleusNode,
    setNClothMapType,
)
from dgsim.cmds.procedures.presets import applyAttrPreset, applyPresetToNode
from dgsim.cmds.procedures.selecting import (
    ConvertSelectionToEdges,
    ConvertSelectionToFaces,
    ConvertSelectionToVertices,
    doDelete,
)
from dgsim.cmds.procedures.skins import findRelatedSkinCluster

__all__ = [
    "CenterPivot",
    "ConvertSelectionToEdges",
    "ConvertSelectionToFaces",
    "ConvertSelectionToVertices",
    "CreateWrap",
    "DeleteHistory",
    "FreezeTransformations",
    "Parent",
    "Unparent",
    "applyAttrPreset",
    "applyPresetToNode",
    "assignNSolver",
    "createNCloth",
    "createNConstraint",
    "createNSystem",
    "deleteCacheFile",
    "deleteNclothCache",
    "doCreateNCloth",
    "doCreateNclothCache",
    "doDelete",
    "findRelatedSkinCluster",
    "getActiveNucleusNode",
    "makeCollideNCloth",
    "removeNCloth",
    "setActiveNucleusNode",
    "setNClothMapType",
]
