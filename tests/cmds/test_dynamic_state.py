"""A body that goes on from the end of a cache of its dynamic state."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import afresh, at, flag, key, set_all
from sweep import scenes

from dgsim import DgsimWarning, cmds
from dgsim.cmds import mel

END, LATER = 12, 18


@pytest.fixture(autouse=True)
def _folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def creased():
    scenes.creased()
    set_all("nClothShape1", restitutionAngle=20)
    return "nClothShape1"


def pumped():
    cloth = cmds.nCloth(cmds.polySphere(radius=0.2, subdivisionsX=8, subdivisionsY=6, name="sheet")[0])
    set_all(cloth, pressureMethod=1, stretchResistance=1, damp=2, selfCollide=False)
    set_all("nucleus1", gravity=0)
    key(f"{cloth}.pumpRate", {1: 5, 9: 0}, "step")
    return cloth


def constrained():
    cloth = cmds.nCloth(cmds.polyPlane(subdivisionsX=4, subdivisionsY=4, name="sheet")[0])
    cmds.select("sheet.vtx[0]", "sheet.vtx[4]")
    mel.eval("createNConstraint transform 0")
    set_all("dynamicConstraintShape1", strength=0.02)
    return cloth


def dented():
    body = cmds.nSoftBody(cmds.polyCube(width=0.2, height=0.2, depth=0.2, name="sheet")[0])
    set_all(body, plasticity=True, initialVelocity=(0, -3, 0), **{"yield": 0.002})
    set_all("nucleus1", usePlane=True, planeOrigin=(0, -0.15, 0))
    return body


def error_after_cache(body, level, unbroken):
    cmds.setAttr(f"{body}.cacheableAttributes", level)
    cmds.createNCache(f"level{level}.xml", body, start=1, end=END)
    error = np.abs(at(LATER) - unbroken).max()
    assert np.array_equal(at(LATER), afresh(LATER))
    cmds.deleteNCache(body)
    return error


@pytest.mark.parametrize("make", [creased, pumped, constrained, dented])
def test_it_goes_on_as_if_it_had_not_been_cached(make):
    body = make()
    unbroken = at(LATER)
    with_velocities, with_state = (error_after_cache(body, level, unbroken) for level in (1, 2))
    print(with_velocities, with_state)
    assert with_state < 2e-4 < with_velocities / 10


def cached(body):
    cmds.setAttr(f"{body}.cacheableAttributes", 2)
    cmds.createNCache("a.xml", body, start=1, end=END)
    return cmds.ls(type="cacheFile")[0]


def test_the_state_outlasts_a_new_material_a_saved_scene_and_an_end_between_samples():
    player = cached(body := creased())
    crease = at(END)
    set_all(body, bendResistance=8)
    set_all(player, sourceEnd=END - 0.5, hold=0.5)
    cmds.file(rename="a.dgs")
    cmds.file(save=True)
    cmds.file("a.dgs", open=True, force=True)
    assert at(LATER) == pytest.approx(crease, abs=0.01)


@pytest.mark.parametrize("fault", ["moved", "damaged"])
def test_a_state_that_does_not_fit_is_left_with_a_warning(fault):
    player = cached(body := flag())
    if fault == "moved":
        cmds.move(0, 0.01, 0, "sheet")
    else:
        channel = cmds.getAttr(f"{body}.internalState", time=END).copy()
        channel[40:60] = np.nan
        cmds.disconnectAttr(f"{player}.outCacheData[2]", f"{body}.internalState")
        cmds.setAttr(f"{body}.internalState", channel)
    with pytest.warns(DgsimWarning, match="internalState is damaged, or is of another"):
        assert np.isfinite(at(END + 2)).all()


def test_a_state_of_mayas_is_ignored():
    player = cached(body := flag())
    cmds.disconnectAttr(f"{player}.outCacheData[2]", f"{body}.internalState")
    cmds.setAttr(f"{body}.internalState", np.zeros(0))
    without = at(END + 2)
    cmds.setAttr(f"{body}.internalState", np.linspace(0, 1, 100))
    assert np.array_equal(at(END + 2), without)
