"""The scripts in examples/maya, which know nothing of dgsim."""

import ast
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import dgsim
from dgsim import cmds
from dgsim.cmds.mel.interpreter import Interpreter
from dgsim.formats import read_point_cache
from dgsim.formats.ncache import NCache

SCRIPTS = sorted((Path(__file__).parents[2] / "examples/maya").glob("*.py"))
# All that a survey of public nCloth scripts found.
COMMANDS = """
    setAttr select rename connectAttr ls listRelatives parent getAttr listConnections file group
    duplicate objExists delete sets currentTime blendShape createNode move rotate scale polyEvaluate nodeType
    namespace loadPlugin warning setKeyframe xform pointPosition polyPlane polySphere addAttr cacheFile
    bakeResults nClothCreate playbackOptions
"""
PROCEDURES = """
    createNCloth doCreateNCloth makeCollideNCloth createNConstraint doCreateNclothCache applyPresetToNode
    setNClothMapType
"""


def test_they_import_only_maya_and_the_standard_library():
    for script in SCRIPTS:
        for part in ast.walk(ast.parse(script.read_text("utf-8"))):
            if isinstance(part, ast.Import | ast.ImportFrom):
                module = getattr(part, "module", part.names[0].name)
                assert module.partition(".")[0] in {"maya", *sys.stdlib_module_names}


def run(script, monkeypatch, called):
    """`called` gains each name that the script really calls, in Python or in MEL."""

    def noting(name, function):
        return lambda *arguments, **flags: called.add(name) or function(*arguments, **flags)

    dgsim.install_maya_modules()
    for name in cmds.__all__:
        monkeypatch.setattr(sys.modules["maya.cmds"], name, noting(name, getattr(cmds, name)))
    call = Interpreter.call
    monkeypatch.setattr(Interpreter, "call", lambda mel, name, words: noting(name, call)(mel, name, words))
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")


def test_between_them_they_use_every_command_and_each_caches_moving_cloth(monkeypatch, passing_maya):
    called = set()
    with pytest.warns(dgsim.DgsimWarning) as told:
        for script in SCRIPTS:
            run(script, monkeypatch, called)
    assert [str(it.message) for it in told] == ["cape_GEO is baked, and no longer follows the simulation."]
    assert len(SCRIPTS) == 3 and set(f"{COMMANDS} {PROCEDURES}".split()) <= called

    sheet, cape = (
        np.array(read_point_cache(f"cache/{name}.xml").samples[:]) for name in ("tablecloth", "cape")
    )
    assert sheet.shape == (24, 441, 3) and cape.shape == (20, 165, 3)
    # The cache is in the sheet's own space, whose origin is 1.2 up. The ball's top is at 1.05.
    assert 1.05 < sheet[-1, :, 1].max() + 1.2 < 1.1 and sheet[-1, :, 1].min() + 1.2 < 0.6
    travel = (cape[-1] - cape[0])[:, 2]
    assert travel[-11:] == pytest.approx(0.8, abs=0.03) and travel[:11].max() < 0.6
    cmds.file("cache/cape.dgs", open=True, force=True)
    assert cmds.points("cape_GEO") == pytest.approx(cape[-1], abs=1e-5)

    flags = NCache("cache/flags.xml")
    assert flags.is_per_frame and len(flags.ticks) == 20 and len(flags.channels) == 2
    for name in flags.channels:
        travel = np.linalg.norm(flags.sample(19)[name] - flags.sample(0)[name], axis=1).reshape(9, 13)
        assert travel[:, 0].max() < 0.01 and travel[:, -1].min() > 0.1  # the hoist, and the free end
