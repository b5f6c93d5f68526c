"""Hangs a cape on a moving body, caches it, and leaves a baked copy for lighting in a saved scene.

mayapy cape.py [FOLDER]        or        dgsim script cape.py [FOLDER]
"""

import os
import sys

import maya.standalone

maya.standalone.initialize()

import maya.cmds as mc
import maya.mel as mm

FOLDER = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "cache").replace("\\", "/")
START, END, COLUMNS = 1001, 1020, 11

mc.loadPlugin("AbcExport", quiet=True)
mc.file(new=True, force=True)
mc.playbackOptions(min=START, max=END)
mc.currentTime(START)

body = mc.polySphere(n="body_GEO", r=0.25, sx=12, sy=10)[0]
mc.setAttr(body + ".translateY", 1.4)
mc.setKeyframe(body + ".translateZ", t=START, v=0)
mc.setKeyframe(body + ".translateZ", t=END, v=0.8)

cape = mc.polyPlane(n="cape_GEO", w=0.6, h=1, sx=COLUMNS - 1, sy=14)[0]
mc.rotate("90deg", 0, 0, cape)
mc.move(0, 1, -0.29, cape)
mc.makeIdentity(cape, apply=True, t=True, r=True, s=True)
mc.delete(cape, ch=True)
sim = mc.duplicate(cape, n="cape_SIM")[0]

mc.select(sim)
mc.nClothCreate()
cloth = next(node for node in mc.ls(sl=True, dag=True) if mc.nodeType(node) == "nCloth")
mc.setAttr(mc.listConnections(cloth, type="nucleus")[0] + ".startFrame", START)
for name, value in {"stretchResistance": 80, "bendResistance": 0.5, "damp": 0.2}.items():
    mc.setAttr("{}.{}".format(cloth, name), value)

# The collar follows the body, which the constraint makes a collider.
count = mc.polyEvaluate(sim, v=True)
mc.select("{}.vtx[{}:{}]".format(sim, count - COLUMNS, count - 1), r=True)
mc.select(body, tgl=True)
mm.eval('createNConstraint("pointToSurface", "")')

# The cape is stiffer towards the collar.
mc.select(sim, r=True)
mm.eval('setNClothMapType("bend", "", 1)')
mc.setAttr(cloth + ".bendPerVertex", [float(i) / count for i in range(count)], type="doubleArray")

arguments = [0, START, END, "OneFile", 0, FOLDER, 0, "cape", 0, "replace", 1, 1, 1, 0, 1, "mcc"]
mm.eval("doCreateNclothCache 5 {%s};" % ", ".join('"%s"' % argument for argument in arguments))

blend = mc.blendShape(sim, cape, origin="world", w=(0, 1), n="cape_BS")[0]
mc.bakeResults(cape, t=(START, END), simulation=True, controlPoints=True, shape=True)
if mc.objExists(blend):
    mc.delete(blend)
mc.hide(sim)
mc.warning("%s is baked, and no longer follows the simulation." % cape)

mc.currentTime(END)
print("At frame %d the body is at z = %.2f" % (mc.currentTime(q=True), mc.getAttr(body + ".tz")))
print("and the hem at z = %.2f" % mc.pointPosition(cape + ".vtx[0]")[2])
mc.file(rename=FOLDER + "/cape")
mc.file(save=True, force=True)
