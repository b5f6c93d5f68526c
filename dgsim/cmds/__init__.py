"""Maya-style commands. Each edit is one undo step, and an error leaves the scene as it was."""

from dgsim.cmds.add_attr import addAttr, deleteAttr
from dgsim.cmds.alembic_job import AbcExport
from dgsim.cmds.application import about, error, refresh, upAxis, warning
from dgsim.cmds.attributes import attributeQuery, listAttr
from dgsim.cmds.baking import bakeResults
from dgsim.cmds.cache_file import cacheFile
from dgsim.cmds.checking import checkScene
from dgsim.cmds.cloth import fabric, nCloth, nRigid, pin, removeNCloth
from dgsim.cmds.connections import connectAttr, connectionInfo, disconnectAttr, isConnected, listConnections
from dgsim.cmds.constraints import constrain
from dgsim.cmds.contact import crossings
from dgsim.cmds.deferring import evalDeferred
from dgsim.cmds.deformers import blendShape, pushOut, smooth
from dgsim.cmds.duplicating import duplicate
from dgsim.cmds.dynamic_colliders import nDynamicCollider
from dgsim.cmds.elements import removeMultiInstance
from dgsim.cmds.evaluation import dgdirty, dgeval, isDirty
from dgsim.cmds.exchange import exportGeometry, exportVolume, importGeometry
from dgsim.cmds.fields import air, connectDynamic, drag, gravity, turbulence, vortex
from dgsim.cmds.files import file
from dgsim.cmds.following import parentConstraint, pointConstraint
from dgsim.cmds.forces import force, resetSimulation
from dgsim.cmds.freezing import makeIdentity
from dgsim.cmds.geometry import animatePoints, createCurves, createMesh, faces, points
from dgsim.cmds.grooming import createRope, growHair
from dgsim.cmds.grouping import group, ungroup
from dgsim.cmds.happenings import events, trigger
from dgsim.cmds.hierarchy import listRelatives, parent
from dgsim.cmds.history import redo, undo, undoInfo
from dgsim.cmds.initial_state import clearInitialState, relaxInitialState, setInitialState, setStartFrame
from dgsim.cmds.key_edits import cutKey, findKeyframe, keyframe, keyTangent
from dgsim.cmds.keys import setKeyframe
from dgsim.cmds.locking import lockNode
from dgsim.cmds.magnets import getVertexMagnet, setVertexMagnet
from dgsim.cmds.map_exchange import loadMaps, saveMaps, transferMaps
from dgsim.cmds.maps import convertMap, getMap, listMaps, removeMap, setMap
from dgsim.cmds.maya_bodies import nClothCreate, nClothMakeCollide
from dgsim.cmds.maya_folders import internalVar, workspace
from dgsim.cmds.moving import move, rotate, scale
from dgsim.cmds.namespaces import namespace, namespaceInfo
from dgsim.cmds.ncache import attachNCache, createNCache, deleteNCache
from dgsim.cmds.object_sets import listSets, sets
from dgsim.cmds.objects import createNode, delete, nodeType, objectType, objExists, rename
from dgsim.cmds.painting import mirrorMap, paintMap
from dgsim.cmds.particles import emitter, nParticle, particleFill
from dgsim.cmds.playblast import playblast
from dgsim.cmds.plugins import loadPlugin, pluginInfo, unknownNode, unloadPlugin
from dgsim.cmds.poly_queries import (
    exactWorldBoundingBox,
    filterExpand,
    objectCenter,
    pointPosition,
    polyEvaluate,
    polyListComponentConversion,
)
from dgsim.cmds.pre_roll import preRoll
from dgsim.cmds.presets import applyPreset, listPresets, savePreset
from dgsim.cmds.primitives import polyCone, polyCube, polyCylinder, polyPlane, polySphere, polyTorus
from dgsim.cmds.proxies import setSimulationMesh
from dgsim.cmds.pyro import pyro, pyroSource, volume
from dgsim.cmds.replacing import replaceMesh
from dgsim.cmds.seams import addSpring, mergeSeams
from dgsim.cmds.selection import ls, select
from dgsim.cmds.sharing import shareSettings
from dgsim.cmds.showing import hide, showHidden, spaceLocator
from dgsim.cmds.soft_bodies import addSkeleton, nSoftBody
from dgsim.cmds.solve_order import solveOrder
from dgsim.cmds.strands import nStrands
from dgsim.cmds.takes import attractTo, compareTakes, importTake, newTake, playCache, removeTake
from dgsim.cmds.timeline import currentTime, currentUnit, playbackOptions
from dgsim.cmds.timing import dgtimer
from dgsim.cmds.tracing import listHistory
from dgsim.cmds.transforms import xform
from dgsim.cmds.triangulating import polyTriangulate
from dgsim.cmds.values import getAttr, setAttr
from dgsim.cmds.vertex_groups import getVertexGroup, listVertexGroups, removeVertexGroup, setVertexGroup
from dgsim.cmds.wrap import wrap

__all__ = [
    "AbcExport",
    "about",
    "addAttr",
    "addSkeleton",
    "addSpring",
    "air",
    "animatePoints",
    "applyPreset",
    "attachNCache",
    "attractTo",
    "attributeQuery",
    "bakeResults",
    "blendShape",
    "cacheFile",
    "checkScene",
    "clearInitialState",
    "compareTakes",
    "connectAttr",
    "connectDynamic",
    "connectionInfo",
    "constrain",
    "convertMap",
    "createCurves",
    "createMesh",
    "createNCache",
    "createNode",
    "createRope",
    "crossings",
    "currentTime",
    "currentUnit",
    "cutKey",
    "delete",
    "deleteAttr",
    "deleteNCache",
    "dgdirty",
    "dgeval",
    "dgtimer",
    "disconnectAttr",
    "drag",
    "duplicate",
    "emitter",
    "error",
    "evalDeferred",
    "events",
    "exactWorldBoundingBox",
    "exportGeometry",
    "exportVolume",
    "fabric",
    "faces",
    "file",
    "filterExpand",
    "findKeyframe",
    "force",
    "getAttr",
    "getMap",
    "getVertexGroup",
    "getVertexMagnet",
    "gravity",
    "group",
    "growHair",
    "hide",
    "importGeometry",
    "importTake",
    "internalVar",
    "isConnected",
    "isDirty",
    "keyTangent",
    "keyframe",
    "listAttr",
    "listConnections",
    "listHistory",
    "listMaps",
    "listPresets",
    "listRelatives",
    "listSets",
    "listVertexGroups",
    "loadMaps",
    "loadPlugin",
    "lockNode",
    "ls",
    "makeIdentity",
    "mergeSeams",
    "mirrorMap",
    "move",
    "nCloth",
    "nClothCreate",
    "nClothMakeCollide",
    "nDynamicCollider",
    "nParticle",
    "nRigid",
    "nSoftBody",
    "nStrands",
    "namespace",
    "namespaceInfo",
    "newTake",
    "nodeType",
    "objExists",
    "objectCenter",
    "objectType",
    "paintMap",
    "parent",
    "parentConstraint",
    "particleFill",
    "pin",
    "playCache",
    "playbackOptions",
    "playblast",
    "pluginInfo",
    "pointConstraint",
    "pointPosition",
    "points",
    "polyCone",
    "polyCube",
    "polyCylinder",
    "polyEvaluate",
    "polyListComponentConversion",
    "polyPlane",
    "polySphere",
    "polyTorus",
    "polyTriangulate",
    "preRoll",
    "pushOut",
    "pyro",
    "pyroSource",
    "redo",
    "refresh",
    "relaxInitialState",
    "removeMap",
    "removeMultiInstance",
    "removeNCloth",
    "removeTake",
    "removeVertexGroup",
    "rename",
    "replaceMesh",
    "resetSimulation",
    "rotate",
    "saveMaps",
    "savePreset",
    "scale",
    "select",
    "setAttr",
    "setInitialState",
    "setKeyframe",
    "setMap",
    "setSimulationMesh",
    "setStartFrame",
    "setVertexGroup",
    "setVertexMagnet",
    "sets",
    "shareSettings",
    "showHidden",
    "smooth",
    "solveOrder",
    "spaceLocator",
    "transferMaps",
    "trigger",
    "turbulence",
    "undo",
    "undoInfo",
    "ungroup",
    "unknownNode",
    "unloadPlugin",
    "upAxis",
    "volume",
    "vortex",
    "warning",
    "workspace",
    "wrap",
    "xform",
]
