"""Drops a silk cloth on a table with a ball on it, and caches it.

mayapy tablecloth.py [FOLDER]        or        dgsim script tablecloth.py [FOLDER]
"""

import os
import sys

import maya.standalone

maya.standalone.initialize(name="python")

import maya.cmds as cmds
import maya.mel as mel

FOLDER = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "cache").replace("\\", "/")
PRESET = os.environ["MAYA_LOCATION"].replace("\\", "/") + "/presets/attrPresets/nCloth/silk.mel"

cmds.file(new=True, force=True)
cmds.playbackOptions(min=1, max=24)

table = cmds.polyCube(n="table", w=1, h=1, d=1)[0]
cmds.scale(1.2, 0.1, 1.2, table)
cmds.move(0, 0.7, 0, table)
ball = cmds.polySphere(n="ball", r=0.15, sx=12, sy=8)[0]
cmds.move(0.2, cmds.xform(table, q=True, ws=True, bb=True)[4] + 0.15, 0, ball)
cmds.group(table, ball, n="props_GRP")

sheet = cmds.polyPlane(n="tablecloth", w=1.8, h=1.8, sx=20, sy=20)[0]
cmds.rotate(0, 45, 0, sheet, r=True)
cmds.move(0, 1.2, 0, sheet, absolute=True)
cmds.delete(sheet, ch=True)

cmds.select(sheet, r=True)
cloth = mel.eval("createNCloth 0;")[0]
mel.eval('applyPresetToNode "{}" "" "" "{}" 1;'.format(cloth, PRESET))

cmds.select(cl=True)
for prop in cmds.listRelatives("props_GRP", c=True, type="transform"):
    cmds.select(prop, add=True)
for rigid in mel.eval("makeCollideNCloth;"):
    cmds.setAttr(rigid + ".friction", 0.6)

nucleus = cmds.listConnections(cloth, type="nucleus")[0]
cmds.setAttr(nucleus + ".usePlane", 1)

cmds.select(sheet, r=True)
mel.eval(
    'doCreateNclothCache 5 { "2", "1", "10", "OneFile", "1", "%s", "0", "tablecloth", "0", "add", "1", '
    '"1", "1", "0", "1", "mcx" };' % FOLDER
)

cmds.currentTime(cmds.playbackOptions(q=True, max=True))
print("The corner hangs at y = %.2f" % cmds.pointPosition(sheet + ".vtx[0]", w=True)[1])
