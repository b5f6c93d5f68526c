"""Builds a row of flags in a namespace, with one control for the wind, and caches each frame to a file.

mayapy flags.py [FOLDER]        or        dgsim script flags.py [FOLDER]
"""

import os
import sys

import maya.standalone

maya.standalone.initialize()

from maya import cmds, mel

FOLDER = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "cache").replace("\\", "/")

mel.eval("""
global proc string[] verticesLeftOf(string $mesh, float $x)
{
    string $found[];
    int $count[] = `polyEvaluate -v $mesh`;
    for ($i = 0; $i < $count[0]; $i++) {
        vector $place = `xform -q -ws -t ($mesh + ".vtx[" + $i + "]")`;
        if ($place.x < $x)
            $found[size($found)] = $mesh + ".vtx[" + $i + "]";
    }
    return $found;
}
""")


def hoist(flag):
    cmds.select(flag, r=True)
    mel.eval("doCreateNCloth 0")
    shape = cmds.ls(sl=True, dag=True, type="nCloth")[0]
    cmds.rename(cmds.listRelatives(shape, p=True, fullPath=True)[0], flag + "_nCloth")

    edge = cmds.sets(mel.eval('verticesLeftOf("%s", -0.49)' % flag), n=flag + "_hoist_SET")
    cmds.select(cmds.sets(edge, q=True), r=True)
    constraint = mel.eval("createNConstraint transform 0")[-1]
    cmds.parent(cmds.listRelatives(constraint, p=True), "show:sim_GRP")


cmds.file(new=True, force=True)
if not cmds.namespace(exists="show"):
    cmds.namespace(add="show")
cmds.group(em=True, n="show:sim_GRP")

first = cmds.polyPlane(n="show:flagA", w=1, h=0.6, sx=12, sy=8, ax=(0, 0, 1), ch=False)[0]
cmds.xform(first, ws=True, t=(0, 2, 0))
second = cmds.duplicate(first, n="show:flagB")[0]
cmds.move(0, 0, 1.5, second, r=True)
for flag in (first, second):
    hoist(flag)

control = cmds.createNode("transform", n="show:wind_CTL", p="show:sim_GRP")
cmds.addAttr(control, ln="gust", at="double", min=0, dv=0, k=True)
cmds.setKeyframe(control, at="gust", t=1, v=2)
cmds.setKeyframe(control, at="gust", t=16, v=12)
nucleus = cmds.ls(type="nucleus")[0]
cmds.connectAttr(control + ".gust", nucleus + ".windSpeed", f=True)
cmds.setAttr(nucleus + ".windDirection", 1, 0, 0.3, type="double3")
cmds.setAttr(nucleus + ".airDensity", 10)

cloths = cmds.ls(type="nCloth")
cmds.cacheFile(f="flags", dir=FOLDER, cnd=cloths, st=1, et=20, fm="OneFilePerFrame", singleCache=True)
print("Cached %s in %s" % (", ".join(cloths), FOLDER))
