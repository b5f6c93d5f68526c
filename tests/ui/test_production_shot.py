import numpy as np
import pytest

pytest.importorskip("PySide6")
from cmds.test_production_shot import assert_sits_on_the_hero
from ui.production_shot import LAYERS, ProductionShot

from dgsim import cmds
from dgsim.formats import read_geometry


@pytest.mark.slow
@pytest.mark.parametrize("character", ["hero.fbx", "hero.abc"])
def test_the_whole_job_by_mouse_and_keys(character, editor_with, production_shot, blender):
    editor = editor_with()
    shot = ProductionShot(editor, production_shot / character)
    shot.do()
    assert [message for message in editor.messages if message.level in ("warning", "error")] == []
    assert cmds.getAttr("nucleus1.startFrame") == 971
    for name, body in zip(LAYERS, cmds.ls(type="nCloth"), strict=True):
        assert cmds.getAttr(f"{body}.inputMeshAttract") == 1
        rings = np.reshape(cmds.getMap(name, "inputAttract"), (-1, 32))
        assert rings[-1].mean() > 0.5 and not rings[:4].any()
    for old, new in zip(*(read_geometry(take).meshes for take in shot.takes), strict=True):
        assert (new.cache.start, len(new.cache.samples)) == (1001, 100)
        assert new.cache.samples[:59].tobytes() == old.cache.samples[:59].tobytes()
        assert 0 < abs(new.cache.samples[59] - old.cache.samples[59]).max() < 2
    assert_sits_on_the_hero(blender, shot.takes[1])
