import importlib.util
from pathlib import Path

import pytest

from dgsim import cmds, mel

pytestmark = pytest.mark.usefixtures("passing_maya", "scene")


def test_a_script_for_mayapy_runs_unchanged(studio):
    assert importlib.util.find_spec("maya") is None
    Path("tools").mkdir()
    Path("tools/box_names.py").write_text("from maya.cmds import *\nNAME = polyCube()[0]")
    Path("tools/a.py").write_text(
        "import sys\nimport maya.standalone\nmaya.standalone.initialize(name='python')\n"
        "import maya.cmds as mc\nfrom maya import mel\nimport box_names\n"
        "try:\n    import maya.OpenMayaUI\nexcept ImportError:\n    pass\n"
        "if __name__ == '__main__' and not hasattr(mc, 'window'):\n"
        "    print(sys.argv[1:], mel.eval('ls -sl') == [box_names.NAME])\n"
    )
    result = studio.call("script tools/a.py 3 --open -h")
    assert (result.status, result.out) == (0, "['3', '--open', '-h'] True\n")


def test_a_mel_script_gets_a_scene_arguments_and_a_call(studio):
    cmds.polyCube(name="box")
    cmds.file(rename="shot.dgs")
    cmds.file(save=True)
    cmds.file(new=True)
    mel.reset()
    Path("lift.mel").write_text("global proc lift() { global string $argv[]; setAttr box.ty $argv[0]; }")
    assert studio.call("script --open shot.dgs --then lift lift.mel 2.5").status == 0
    assert cmds.getAttr("box.ty") == 2.5


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.py", "from maya import cmds\ncmds.polyCub()", "a.py, line 2: dgsim has no command 'polyCub'"),
        ("a.py", "import maya.cmds\nmaya.cmds.ls(bogus=1)", "a.py, line 2: ls: invalid flag 'bogus'"),
        ("a.py", "from maya import OpenMaya", "a.py, line 1: dgsim has no maya.OpenMaya"),
        ("a.py", "import maya.api.OpenMaya as om", "a.py, line 1: dgsim has no maya.api"),
        ("a.py", "import maya.mel\nmaya.mel.eval('window')", "line 2: MEL, line 1: dgsim has no command"),
        ("a.py", "\nprint 'old'", "a.py, line 2: Missing parentheses"),
        ("a.mel", "\n\nselect absent;", "a.mel, line 3: "),
        ("a.ma", "//", "dgsim run"),
    ],
)
def test_a_fault_is_one_line_with_its_place(studio, name, text, message):
    Path(name).write_text(text)
    result = studio.call(f"script {name}")
    assert result.status == 1 and message in result.err and len(result.err.splitlines()) == 1


def test_a_scripts_own_bug_has_its_traceback_and_its_exit_status_stands(studio):
    Path("a.py").write_text("def first():\n    return [][0]\nfirst()")
    result = studio.call("script a.py")
    assert result.status == 1 and "line 2, in first" in result.err and "runpy" not in result.err
    Path("a.py").write_text("raise SystemExit(3)")
    with pytest.raises(SystemExit, match="3"):
        studio.call("script a.py")
