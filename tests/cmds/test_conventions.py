"""What holds for every command."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import dgsim
from dgsim import DgsimError, cmds
from dgsim.base.content import content_key
from dgsim.base.errors import FlagError

TRIANGLE = np.eye(3), [[0, 1, 2]]


@pytest.fixture(autouse=True)
def two_objects(scene):
    cmds.polyCube(name="box")
    cmds.createMesh(*TRIANGLE, name="sheet")
    cmds.connectAttr("box.tx", "sheet.tx")
    cmds.setAttr("sheet.rz", lock=True)
    scene.clear_history()


def state():
    graph = dgsim.current_scene()
    plugs = [plug for node in graph.nodes for plug in node.touched_plugs()]
    return (
        [(node.path, len(node.dynamic_attributes)) for node in graph.nodes],
        {str(plug): content_key(plug.stored_value) for plug in plugs if plug.is_set},
        {str(plug): (str(plug.source), plug.locked) for plug in plugs if plug.source or plug.locked},
        (graph.settings, graph.selection, graph.time),
    )


@pytest.mark.parametrize(
    "call",
    [
        "createNode('mesh')",
        "delete('box')",
        "delete('box', ch=True)",
        "rename('box', 'crate')",
        "select('box.vtx[1:3]')",
        "parent('box', 'sheet')",
        "xform('box', t=(1, 2, 3), ro=(4, 5, 6), piv=(1, 1, 1))",
        "setAttr('box.t', 1, 2, 3, lock=True)",
        "addAttr('box', 'sheet', ln='extra')",
        "connectAttr('box.ty', 'sheet.tx', force=True)",
        "disconnectAttr('box.tx', 'sheet.tx')",
        "playbackOptions(min=5)",
        "currentUnit(linear='cm')",
        "setKeyframe('box', t=[1, 5])",
        "polyPlane()",
        "polyCube('box', edit=True, w=2, h=3)",
        "polySphere(ch=False)",
        "polyCylinder()",
        "createMesh(*TRIANGLE)",
        "animatePoints('sheet', [TRIANGLE[0]])",
    ],
)
def test_a_command_is_one_undo_step(call):
    before = state()
    eval(f"cmds.{call}")
    after = state()
    assert after != before
    cmds.undo()
    assert state() == before
    with pytest.raises(DgsimError, match="no more commands to undo"):
        cmds.undo()
    cmds.redo()
    assert state() == after


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        ("createNode('trasform')", ValueError, "Did you mean 'transform'"),
        ("createNode('time')", DgsimError, "one time node"),
        ("createNode('mesh', name='123')", DgsimError, "cannot name a node"),
        ("createNode('transform', nme='a')", TypeError, "invalid flag 'nme'. Did you mean 'name'"),
        ("createNode('transform', n='a', name='b')", TypeError, "both its names"),
        ("createNode('transform', name=5)", TypeError, "give text"),
        ("createNode(['transform'])", TypeError, "give text"),
        ("polyPlane(ch='no')", TypeError, "True or False"),
        ("createNode()", TypeError, "missing a required argument"),
        ("delete('box', 'shet')", ValueError, "Did you mean 'sheet'"),
        ("delete('box', 'time1')", DgsimError, "cannot be deleted"),
        ("delete([])", DgsimError, "no object"),
        ("delete(None)", DgsimError, "no object"),
        ("select('box.vtx[8]')", ValueError, "has 8 vertices"),
        ("select('box.map[0]')", DgsimError, "only vertices, edges and faces"),
        ("parent('box', 'boxShape')", DgsimError, "cannot be a parent"),
        ("parent('polyCube1', 'box')", DgsimError, "no place in the hierarchy"),
        ("xform('box', 'sheet', ro=(1, 2, 3))", DgsimError, "sheet.rotateZ is locked"),
        ("xform('box', s=(2, 2, 2), t=(1, 2))", DgsimError, "3 numbers"),
        ("xform('box', q=True)", TypeError, "exactly one"),
        ("setAttr('box.translat', 1)", ValueError, "box.translat: .* Did you mean 'translate'"),
        ("setAttr('box', 1)", ValueError, "node.attribute"),
        ("setAttr('box.tx')", DgsimError, "no value"),
        ("setAttr('box.tx', 1, 2)", DgsimError, "give one value"),
        ("setAttr('box.t', 1, 2, float('nan'))", DgsimError, "box.translateZ cannot be nan"),
        ("setAttr('sheet.t', 1, 2, 3)", DgsimError, "connected to box.translateX"),
        (
            "setAttr('polyCube1.sw', 0)",
            DgsimError,
            "subdivisionsWidth cannot be 0; give a value of 1 or more",
        ),
        ("setAttr('time1.outTime', 5)", DgsimError, "currentTime"),
        ("getAttr('box.tx', time='late')", TypeError, "finite number"),
        ("addAttr('box', ln='tx')", DgsimError, "exists already"),
        ("addAttr('box', ln='a', at='dobule')", DgsimError, "Did you mean 'double'"),
        ("addAttr('box', ln='a', dv=5, max=1)", DgsimError, "default of a"),
        ("addAttr('box', ln='a', dt='string', min=1)", DgsimError, "has no min"),
        ("connectAttr('sheet.tx', 'box.tx')", DgsimError, "cycle"),
        ("connectAttr('box.tx', 'sheet.inMesh')", DgsimError, "incompatible"),
        ("disconnectAttr('box.ty', 'sheet.tx')", DgsimError, "no connection"),
        ("currentTime(float('inf'))", TypeError, "finite number"),
        ("playbackOptions(min=9, max=3)", DgsimError, "out of order"),
        ("currentUnit(linear='cm', time='fast')", DgsimError, "not a frame rate"),
        ("setKeyframe('box.ty', 'sheet.tx')", DgsimError, "no curve"),
        ("setKeyframe('box.ty', itt='splin')", TypeError, "Did you mean 'spline'"),
        ("setKeyframe('polyCube1.width', v=-1)", DgsimError, "or more"),
        ("polyPlane(sx=0)", DgsimError, "1 or more"),
        ("polyPlane(radius=2)", TypeError, "invalid flag 'radius'"),
        ("createMesh(np.eye(3) * np.nan, [[0, 1, 2]])", DgsimError, "point 0 holds nan"),
        ("animatePoints('box', [np.eye(3)])", DgsimError, "3 points, but the mesh has 8"),
        ("importGeometry('missing.obj')", DgsimError, "no such file"),
        ("exportGeometry('box', 'out.xyz')", DgsimError, "cannot write"),
        ("points('time1')", DgsimError, "has no mesh"),
        ("file(save=True)", DgsimError, "no name yet"),
        ("file(rename='shot.obj')", DgsimError, "saved as .dgs"),
    ],
)
def test_an_error_is_plain_and_leaves_the_scene_as_it_was(call, kind, message):
    before = state()
    with pytest.raises(kind, match=message) as caught:
        eval(f"cmds.{call}")
    assert isinstance(caught.value, DgsimError)
    assert state() == before
    assert not dgsim.current_scene().undo()


@pytest.mark.parametrize("name", cmds.__all__)
def test_every_command_is_documented_and_refuses_an_unknown_flag(name):
    command = getattr(cmds, name)
    assert command.__doc__
    parameters = inspect.signature(command).parameters.values()
    required = [p for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    with pytest.raises(FlagError, match="invalid flag 'qqq'"):
        command(*["box"] * len(required), qqq=True)


@pytest.mark.parametrize(
    ("name", "arguments", "attribute"),
    [
        ("force", ["syDamp", "cape"], "damp"),
        ("constrain", ["stitch", "cape.vtx[0]", "cape.vtx[5]"], "stiffness"),
        ("constrain", ["transform", "cape.vtx[0]"], "strength"),
        ("fabric", ["cape"], "density"),
        ("pyro", [], "cooling"),
        ("nParticle", [], "friction"),
    ],
)
def test_attributes_are_flags_alike_in_every_command(name, arguments, attribute):
    def made(**flags):
        return dgsim.node(np.ravel(getattr(cmds, name)(*arguments, **flags)).tolist()[-1])[attribute]

    cmds.nCloth(cmds.polyPlane(name="cape")[0])
    short = made(**{attribute: None}).attribute.short
    cmds.undo()
    with pytest.raises(FlagError, match=f"^{name}: invalid flag '{attribute}z'. Did you mean '{attribute}'"):
        made(**{f"{attribute}z": 1})
    with pytest.raises(FlagError, match=f"^{name}: invalid flag 'qqq'. It takes: .*{attribute}"):
        made(qqq=1)
    with pytest.raises(FlagError, match=f"^{name}: '{attribute}' is given under both its names"):
        made(**{attribute: 0.5, short: 0.25})
    assert made(**{short: 0.25}).get() == 0.25


def test_importing_loads_nothing_heavy():
    heavy = {"torch", "warp", "PySide6", "scipy", "pxr", "dask"}
    script = (
        f"import sys, dgsim.cmds, dgsim.cli; dgsim.cli.main(['--help']); print(set(sys.modules) & {heavy})"
    )
    *usage, loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert usage
    assert loaded == "set()"


def test_the_object_style_and_commands_share_one_scene():
    box, other = dgsim.node("box"), dgsim.create_node("transform", "other", ty=2)
    other["ty"] >> box["tz"]
    cmds.rename(box, "crate")
    cmds.setAttr(other["ty"], 3)
    assert (box.name, cmds.getAttr("crate.tz"), cmds.listConnections(other)) == ("crate", 3, ["crate"])
