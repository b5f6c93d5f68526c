import numpy as np
from ui.first_shot import Shot

from dgsim import cmds
from dgsim.formats import read_point_cache
from dgsim_ui import viewport


def test_a_whole_shot_by_mouse_and_keys_is_what_its_script_and_its_scene_give(editor_with, tmp_path):
    editor = editor_with()
    Shot(editor, tmp_path, frames=4).do()
    assert [message for message in editor.messages if message.level == "error"] == []

    start, bend = cmds.getAttr("sundressShape.worldMesh").points, np.array(cmds.getMap("sundress", "bend"))
    low, high = start[:, 1].min(), start[:, 1].max()
    assert bend.max() > 10 and start[bend > 1, 1].max() < low + 0.4 * (high - low)
    held = np.array(cmds.getAttr("attach1.vertices"))
    assert len(held) > 4 and start[held, 1].min() > high - 0.1
    assert cmds.getAttr("nClothShape1.friction") == np.float32(0.7)

    (seen,) = (it.mesh.points for it in viewport.of(editor).drawn if it.shape.parent.name == "sundress")
    exported = np.array(read_point_cache(tmp_path / "shot.pc2").samples)
    assert len(exported) == 4 and np.array_equal(exported[-1], seen)
    assert np.abs(seen - start).max() > 0.002

    script = "\n".join(editor.session.script)
    editor.close()  # from here on, frames are solved in this process
    cmds.file(tmp_path / "shot.dgs", open=True, force=True)
    assert np.array_equal(cmds.points("sundress"), seen)
    cmds.file(new=True, force=True)
    exec(script, {})
    assert np.array_equal(cmds.points("sundress"), seen)
