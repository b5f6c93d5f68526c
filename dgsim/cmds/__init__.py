"""Maya-style commands. Each edit is one undo step, and an error leaves the scene as it was."""

from dgsim.cmds.add_attr import addAttr
from dgsim.cmds.attributes import attributeQuery, listAttr
from dgsim.cmds.cache_file import cacheFile
from dgsim.cmds.checking import checkScene
from dgsim.cmds.cloth import fabric, nCloth, nRigid, pin, removeNCloth
from dgsim.cmds.connections import connectAttr, disconnectAttr, listConnections
from dgsim.cmds.constraints import constrain
from dgsim.cmds.contact import crossings
from dgsim.cmds.deformers import blendShape, pushOut, smooth
from dgsim.cmds.dynamic_colliders import nDynamicCollider
from dgsim.cmds.elements import removeMultiInstance
from dgsim.cmds.evaluation import dgdirty, dgeval, isDirty
from dgsim.cmds.exchange import exportGeometry, exportVolume, importGeometry
from dgsim.cmds.fields import air, connectDynamic, drag, gravity, turbulence, vortex
from dgsim.cmds.files import file
from dgsim.cmds.forces import force, resetSimulation
from dgsim.cmds.geometry import animatePoints, createCurves, createMesh, faces, points
from dgsim.cmds.grooming import createRope, growHair
from dgsim.cmds.happenings import events, trigger
from dgsim.cmds.hierarchy import listRelatives, parent
from dgsim.cmds.history import redo, undo
from dgsim.cmds.initial_state import clearInitialState, relaxInitialState, setInitialState, setStartFrame
from dgsim.cmds.key_edits import cutKey, findKeyframe, keyframe, keyTangent
from dgsim.cmds.keys import setKeyframe
from dgsim.cmds.magnets import getVertexMagnet, setVertexMagnet
from dgsim.cmds.map_exchange import loadMaps, saveMaps, transferMaps
from dgsim.cmds.maps import convertMap, getMap, listMaps, removeMap, setMap
from dgsim.cmds.ncache import attachNCache, createNCache, deleteNCache
from dgsim.cmds.objects import createNode, delete, nodeType, objExists, rename
from dgsim.cmds.painting import mirrorMap, paintMap
from dgsim.cmds.particles import emitter, nParticle, particleFill
from dgsim.cmds.playblast import playblast
from dgsim.cmds.plugins import loadPlugin, pluginInfo, unknownNode, unloadPlugin
from dgsim.cmds.pre_roll import preRoll
from dgsim.cmds.presets import applyPreset, listPresets, savePreset
from dgsim.cmds.primitives import polyCone, polyCube, polyCylinder, polyPlane, polySphere, polyTorus
from dgsim.cmds.replacing import replaceMesh
from dgsim.cmds.proxies import setSimulationMesh
from dgsim.cmds.pyro import pyro, pyroSource, volume
from dgsim.cmds.seams import addSpring, mergeSeams
from dgsim.cmds.selection import ls, select
from dgsim.cmds.sharing import shareSettings
from dgsim.cmds.soft_bodies import addSkeleton, nSoftBody
from dgsim.cmds.solve_order import solveOrder
from dgsim.cmds.strands import nStrands
from dgsim.cmds.takes import attractTo, compareTakes, importTake, newTake, playCache, removeTake
from dgsim.cmds.timeline import currentTime, currentUnit, playbackOptions
from dgsim.cmds.timing import dgtimer
from dgsim.cmds.transforms import xform
from dgsim.cmds.values import getAttr, setAttr
from dgsim.cmds.vertex_groups import getVertexGroup, listVertexGroups, removeVertexGroup, setVertexGroup
from dgsim.cmds.wrap import wrap

__all__ = [
    "addAttr",
    "addSkeleton",
    "addSpring",
    "air",
    "animatePoints",
    "applyPreset",
    "attachNCache",
    "attractTo",
    "attributeQuery",
    "blendShape",
    "cacheFile",
    "checkScene",
    "clearInitialState",
    "compareTakes",
    "connectAttr",
    "connectDynamic",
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
    "deleteNCache",
    "dgdirty",
    "dgeval",
    "dgtimer",
    "disconnectAttr",
    "drag",
    "emitter",
    "events",
    "exportGeometry",
    "exportVolume",
    "fabric",
    "faces",
    "file",
    "findKeyframe",
    "force",
    "getAttr",
    "getMap",
    "getVertexGroup",
    "getVertexMagnet",
    "gravity",
    "growHair",
    "importGeometry",
    "importTake",
    "isDirty",
    "keyTangent",
    "keyframe",
    "listAttr",
    "listConnections",
    "listMaps",
    "listPresets",
    "listRelatives",
    "listVertexGroups",
    "loadMaps",
    "loadPlugin",
    "ls",
    "mergeSeams",
    "mirrorMap",
    "nCloth",
    "nDynamicCollider",
    "nParticle",
    "nRigid",
    "nSoftBody",
    "nStrands",
    "newTake",
    "nodeType",
    "objExists",
    "paintMap",
    "parent",
    "particleFill",
    "pin",
    "playCache",
    "playbackOptions",
    "playblast",
    "pluginInfo",
    "points",
    "polyCone",
    "polyCube",
    "polyCylinder",
    "polyPlane",
    "polySphere",
    "polyTorus",
    "preRoll",
    "pushOut",
    "pyro",
    "pyroSource",
    "redo",
    "relaxInitialState",
    "removeMap",
    "removeMultiInstance",
    "removeNCloth",
    "removeTake",
    "removeVertexGroup",
    "rename",
    "replaceMesh",
    "resetSimulation",
    "saveMaps",
    "savePreset",
    "select",
    "setAttr",
    "setInitialState",
    "setKeyframe",
    "setMap",
    "setSimulationMesh",
    "setStartFrame",
    "setVertexGroup",
    "setVertexMagnet",
    "shareSettings",
    "smooth",
    "solveOrder",
    "transferMaps",
    "trigger",
    "turbulence",
    "undo",
    "unknownNode",
    "unloadPlugin",
    "volume",
    "vortex",
    "wrap",
    "xform",
]
