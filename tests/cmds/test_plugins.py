import re
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import dgsim
from dgsim import DgsimError, DgsimWarning, cmds
from dgsim.cli import main

ROOT = Path(__file__).parents[2]
RIPPLE = ROOT / "examples" / "ripple.py"
RIG = """
from dgsim.graph import *
from dgsim.nodes.transform import Transform

class Mixer(Node, type_name="mixer"):
    items = Compound("its", array=True, children=[Float("w", name="weight"), String("tg", name="tag")])
    table = FloatArray("tb")
    source = FilePath("src")
    gain = Float("g", 1)
    place = Float3("pl", affected_by=[gain])
    def compute(self, plug, context):
        return (context[self.gain], 2, 3)

class Handle(Transform, type_name="handle"):
    grip = Float("grp")

class Marker(Shape, type_name="marker"):
    size = Float("sz")
"""
NOD = "from dgsim.graph import *\nclass Nod(Node, type_name='nod'):\n    height = Float('h', {})\n"


@pytest.fixture(autouse=True)
def no_plugins_left(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    cmds.file(new=True, force=True)
    for name in cmds.pluginInfo(query=True, listPlugins=True) or ():
        cmds.unloadPlugin(name)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def reopen_without(plugin, path):
    cmds.file(new=True, force=True)
    cmds.unloadPlugin(plugin)
    with pytest.warns(DgsimWarning, match=f"the plug-in '{plugin}' is not loaded.*loadPlugin"):
        cmds.file(path, open=True)


def test_the_example_is_short_and_is_scripted_and_saved(monkeypatch, tmp_path):
    assert len(RIPPLE.read_text().splitlines()) < 50
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", Path("docs/plugins.md").read_text("utf-8"), re.DOTALL)[1], {})
    cmds.file(cmds.file(tmp_path / "pond.dgs", save=True), open=True)
    x, y, z = cmds.points("pond").T
    assert y == pytest.approx(0.25 * np.cos(4 * np.pi * np.hypot(x, z)), abs=1e-6)


def test_loading_querying_and_unloading():
    assert cmds.loadPlugin(RIPPLE) == ["ripple"]
    with pytest.warns(DgsimWarning, match="loaded already"):
        assert cmds.loadPlugin("ripple") is None
    cmds.loadPlugin(RIPPLE, quiet=True)
    cmds.createNode("ripple")
    answers = [cmds.pluginInfo("ripple", q=True, **{flag: True}) for flag in ("l", "p", "v", "dn", "uo")]
    assert answers == [True, str(RIPPLE), "1.0", ["ripple"], False]
    with pytest.raises(DgsimError, match="in use by ripple1"):
        cmds.unloadPlugin("ripple")
    cmds.delete("ripple1")
    assert cmds.unloadPlugin("ripple.py") == ["ripple"]
    assert not cmds.pluginInfo("ripple", q=True, loaded=True)
    with pytest.raises(DgsimError, match="no node type 'ripple'"):
        cmds.createNode("ripple")


def test_a_name_is_looked_up_on_the_search_path_and_an_edit_is_picked_up(monkeypatch):
    monkeypatch.setenv("DGSIM_PLUGIN_PATH", "tools")
    for height in (1, 2):
        write("tools/nod.py", NOD.format(height))
        cmds.loadPlugin("nod")
        assert cmds.getAttr(f"{cmds.createNode('nod')}.height") == height
        cmds.unloadPlugin("nod", force=True)


def test_an_installed_plugin_loads_by_its_entry_point_and_never_by_a_scene(monkeypatch, tmp_path):
    write("studio_nod.py", NOD.format(3))
    write("studio-2.5.dist-info/METADATA", "Metadata-Version: 2.1\nName: studio\nVersion: 2.5\n")
    write("studio-2.5.dist-info/entry_points.txt", "[dgsim.plugins]\nnodbing = studio_nod\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "nodbing" in cmds.loadPlugin(allPlugins=True)
    assert cmds.pluginInfo("nodbing", q=True, version=True) == "2.5"
    cmds.createNode("nod")
    del sys.modules["studio_nod"]
    reopen_without("nodbing", cmds.file("shot.dgs", save=True))
    assert "studio_nod" not in sys.modules
    cmds.loadPlugin("nodbing")
    cmds.file("shot.dgs", open=True)
    assert cmds.getAttr("nod1.height") == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NOD.format(1) + "1 / 0", r"bad\.py, line 4: .*ZeroDivisionError"),
        (NOD.format(1) + "raise SystemExit", r"bad\.py, line 4: .*SystemExit"),
        ("class (", r"SyntaxError.*line 1"),
        (NOD.format(1).replace("'nod'", "'mesh'"), "line 2: .*'mesh' exists already"),
        ("x = 1", "defines no node type"),
        (None, "no plug-in 'bad.py'.*DGSIM_PLUGIN_PATH"),
    ],
)
def test_a_bad_plugin_gives_its_line_and_leaves_nothing(text, message):
    before = dgsim.node_types()
    with pytest.raises(DgsimError, match=message):
        cmds.loadPlugin(write("bad.py", text) if text else "bad.py")
    assert dgsim.node_types() == before
    assert cmds.pluginInfo(q=True, listPlugins=True) is None


@pytest.fixture
def rig_scene():
    cmds.loadPlugin(write("rig.py", RIG))
    mixer = dgsim.create_node("mixer", table=[1, 2, 3], source="data/notes.txt")
    other = dgsim.create_node("mixer")
    handle = dgsim.create_node("handle", grip=4, translateY=5)
    dgsim.create_node("marker", "marker1", parent=handle, size=6, visibility=False)
    box = dgsim.node(cmds.parent(cmds.polyCube(name="box")[0], handle, relative=True)[0])
    mixer["items[3].tag"] = "$left"
    mixer["table"].locked, mixer["source"].keyable = True, True
    cmds.addAttr(mixer, longName="extra", defaultValue=7)
    cmds.setKeyframe(mixer["gain"], time=1, value=8)
    box["rx"] >> mixer["items[2].weight"]
    mixer["place"] >> box["scale"]
    mixer["placeX"] >> other["gain"]
    return cmds.file("shot.dgs", save=True)


def test_a_scene_saved_without_its_plugin_has_the_same_content(rig_scene):
    reopen_without("rig", rig_scene)
    assert list(map(cmds.nodeType, ["mixer1", "marker1", "handle1"])) == [
        "unknown",
        "unknownDag",
        "unknownTransform",
    ]
    assert cmds.unknownNode("mixer1", q=True, realClassName=True) == "mixer"
    assert cmds.unknownNode("mixer1", q=True, plugin=True) == "rig"
    assert cmds.getAttr("handle1.grip") == 4
    assert cmds.points("box").max(0) == pytest.approx([0.5, 5.5, 0.5])
    with pytest.raises(DgsimError, match=r"handle1\.grip belongs to a missing plug-in"):
        cmds.setAttr("handle1.grip", 1)
    cmds.file("again.dgs", save=True)
    with zipfile.ZipFile("shot.dgs") as first, zipfile.ZipFile("again.dgs") as second:
        assert second.namelist() == first.namelist()
        assert all(second.read(name) == first.read(name) for name in first.namelist())


def test_edits_made_without_the_plugin_are_there_when_it_is_back(rig_scene):
    reopen_without("rig", rig_scene)
    cmds.rename("mixer1", "blend")
    cmds.rename("box", "crate")
    cmds.delete("blend")
    cmds.undo()
    cmds.delete("mixer2")
    cmds.setAttr("blend.extra", 9)
    Path("moved").mkdir()
    cmds.file("moved/shot.dgs", save=True)
    cmds.loadPlugin("rig.py")
    cmds.file("moved/shot.dgs", open=True)
    assert cmds.ls(type="mixer") == ["blend"]
    assert cmds.getAttr("crate.scale") == [(8, 2, 3)]
    assert cmds.getAttr("blend.extra") == 9
    assert Path(cmds.getAttr("blend.source")) == Path("data/notes.txt").resolve()


def test_the_command_line_loads_plugins(rig_scene, capsys):
    reopen_without("rig", rig_scene)
    assert main(["info", "shot.dgs"]) == 0
    assert "Warning: " in capsys.readouterr().err
    assert main(["info", "shot.dgs", "--plugin", "rig.py"]) == 0
    assert capsys.readouterr().err == ""
    assert main(["run", "shot.dgs", "--plugin", "typo", "-o", "out.pc2"]) == 1
    assert "no plug-in 'typo'" in capsys.readouterr().err
