"""Particles in the editor."""

import numpy as np
import pytest

pytest.importorskip("PySide6")
from ui.menu_driving import confirm, pick, replay
from ui.view_driving import frame_of, marks

from dgsim import cmds
from dgsim_ui import menus
from dgsim_ui.lists.entries import list_entries
from dgsim_ui.viewport.marks import Dots, Surface


def test_the_menus_make_particles_emitters_and_fields(artist):
    editor = artist.editor
    pick(editor, "nCloth/Particles/Create Emitter")
    pick(editor, "Create/Cube")
    confirm(pick(editor, "nCloth/Particles/Fill Mesh"), resolution=3)
    editor.session.run("select", "pCube1", "nParticle2")
    pick(editor, "nCloth/Particles/Emit From Mesh")
    editor.session.run("select", "emitter1", "nParticle2")
    pick(editor, "nCloth/Particles/Use Selected Emitter")
    editor.session.run("select", "emitter1", "nParticle1")
    pick(editor, "nCloth/Particles/Remove Selected Emitter")
    field = next(item for item in menus.commands_of(editor).items.values() if item.node == "vortexField")
    menus.commands_of(editor).run(field, {})
    replay(editor)
    rows = [(entry.text, entry.icon) for entry in list_entries(editor.session) if entry.node][1:]
    assert rows == [
        ("nParticle1", "particles"),
        ("vortexField1", "force"),
        ("nParticle2", "particles"),
        ("emitter2", "emitter"),
        ("emitter1", "emitter"),
    ]
    assert cmds.getAttr("nParticle2.count") == 27


@pytest.mark.parametrize(("count", "kind"), [(1, Surface), (3000, Dots)])
def test_a_particle_is_drawn_as_wide_as_it_is_and_can_be_picked(artist, count, kind):
    view = artist.view
    view.display.overlays.clear()
    empty = frame_of(view)
    cmds.nParticle(np.zeros((count, 3)), radius=0.1)
    cmds.setAttr("nucleus1.visibility", False)
    cmds.select(clear=True)
    assert len(marks(view, kind)) == 1
    row, background = (frame[view.camera.height // 2, :, 0] for frame in (frame_of(view), empty))
    across = (np.abs(row - background) > 0.02).sum()
    assert across == pytest.approx(0.2 / view.camera.pixel_size((0, 0, 0)), rel=0.2)
    artist.drag((0, 0, 0))
    assert cmds.ls(selection=True) == ["nParticle1"]


def test_emitted_particles_show_once_their_frame_is_simulated(artist):
    cmds.connectDynamic(cmds.nParticle(radius=0.1)[0], emitters=cmds.emitter(rate=48))
    cmds.currentTime(3)
    cmds.points("nParticle1")
    cmds.currentTime(9)
    frame_of(artist.view)
    assert [len(drawn.mesh.points) for drawn in artist.view.drawn] == [4]


def test_the_menu_makes_an_emitter_wait_for_a_bodys_events(artist):
    editor = artist.editor
    pick(editor, "nCloth/Particles/Create Emitter")
    editor.session.run("polyPlane", name="sheet")
    editor.session.run("nCloth", "sheet")
    editor.session.run("select", "emitter1", "sheet")
    confirm(pick(editor, "nCloth/Burst on Event"), kind="tear")
    replay(editor)
    assert cmds.getAttr("emitter1.triggerEvent", asString=True) == "tear"
    assert cmds.listConnections("emitter1.triggerBody", plugs=True) == ["nClothShape1.outEvents"]
