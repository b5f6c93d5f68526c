"""Forces, holds and constraints on cloth that has torn."""

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key, set_all, sheet
from nodes.nucleus.tear_scenes import pieces
from nodes.nucleus.weak_cloth import (
    BELOW,
    LAST,
    ROW,
    corners,
    curtain,
    ramp_up,
    replays_alike,
)

from dgsim import cmds
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.forces.scripted import TorchForce


def attribute(name, value, **others):
    def add(cloth):
        set_all(cloth, **others)
        ramp_up(f"{cloth}.{name}", value)

    return add


def painted(name, value, stem, **others):
    """It grows towards the lower right corner."""

    def add(cloth):
        x, y, _ = at(1).T
        weights = (np.round(x - y, 2) / 1.01).tolist()
        attribute(name, value, **others, **{f"{stem}PerVertex": weights, f"{stem}MapType": 1})(cloth)

    return add


def blow():
    set_all("nucleus1", airDensity=1, windDirection=(0, 0, 1))
    ramp_up("nucleus1.windSpeed", 2)


def tug(cloth):
    """On a corner of the lower piece, and on one lip and so on both."""
    x, y, _ = at(1).T
    force = cmds.force("syGravity", cloth, np.flatnonzero((x < 0.2) & (y < -0.24)), gravityY=0)
    set_all(cloth, ignoreSolverGravity=False)
    ramp_up(f"{force}.gravityZ", 0.004)


def other_cloth(cloth, **values):
    """A small free sheet in front of the lower piece."""
    other = sheet("other", side=3, size=0.1)
    set_all("other", rotateX=90, translate=(0.25, -0.38, 0.1))
    set_all(other, ignoreSolverGravity=True, **values)
    return other


def wake(cloth):
    other_cloth(cloth)
    set_all(cloth, windShadowDistance=5, windSelfShadow=True)
    blow()


def field(name, **values):
    def add(cloth):
        other_cloth(cloth)
        attribute(name, 0.5, **values)(cloth)

    return add


def in_field(cloth):
    ramp_up(f"{other_cloth(cloth, forceField='Double Sided', fieldDistance=0.3)}.fieldMagnitude", 0.3)


def held(name, value, **others):
    def add(cloth):
        set_all(cloth, **{name: value}, **others)
        tug(cloth)

    return add


def scripted(cloth):
    class Lean(TorchForce, type_name="lean"):
        @staticmethod
        def force(body, values):
            pushes = body.positions[:, [1]] * body.positions.new_tensor([0, 0, -4])
            return body.masses[:, None] * pushes * (body.time > 0.02)

    try:
        cmds.force("lean", cloth)
    finally:
        del NODE_TYPES["lean"]


FEATURES = {
    "wind and a drag map": lambda cloth: (blow(), painted("drag", 0.1, "drag")(cloth)),
    "wake": wake,
    "local force": attribute("localForceZ", 2),
    "force on vertices": tug,
    "scripted force": scripted,
    "surface field": field("fieldMagnitude", forceField="Double Sided", fieldDistance=0.3),
    "point field": field("pointFieldMagnitude", pointForceField="Worldspace", pointFieldDistance=0.3),
    "another's field": in_field,
    "pressure map": painted("pressure", 0.02, "pressure"),
    "rigidity": held("rigidity", 5, usePolygonShells=True),
    "deform resistance": held("deformResistance", 5, usePolygonShells=True),
    "damp": held("damp", 2),
    "input attract": held("inputMeshAttract", 0.05),
    "rest length": lambda cloth: key(f"{cloth}.restLengthScale", {2: 1, 5: 0.8}),
}


@pytest.mark.parametrize("name", FEATURES)
def test_a_torn_cloth_moves_as_one_that_was_modelled_in_pieces(name):
    def moves(is_cut):
        cmds.file(new=True, force=True)
        FEATURES[name](curtain(is_cut=is_cut))
        return [corners(LAST, node) - corners(2, node) for node in cmds.ls("sheet", "other")]

    wanted, found = moves(True), moves(False)
    assert pieces(2) == pieces(LAST) == [64, 64]
    assert max(np.abs(cut).max() for cut in wanted) > 0.005
    for own, cut in zip(found, wanted, strict=True):
        assert np.abs(own - cut).max() < 0.025 * np.abs(cut).max() + 5e-4
    assert replays_alike()


def fall(cloth):
    """From frame 2 on."""
    cmds.setKeyframe("nucleus1.gravity", time=3, value=9.8)
    return cloth


FREE_FALL = 9.8 * ((LAST - 2) / 24) ** 2 / 2


def drops(faces=BELOW):
    return (corners(2) - corners(LAST)).reshape(-1, 4, 3)[faces, :, 1]


def beam():
    cmds.polyCube(width=0.7, height=0.02, depth=0.02, name="beam")
    set_all("beam", translate=(0.25, 0.03, 0))
    return "beam"


def valance(kind, **values):
    """Another cloth, pinned above the curtain."""
    other = sheet("other", side=5)
    set_all("other", rotateX=90, scaleZ=0.2, translate=(0.25, 0.0505, 0))
    set_all(other, thickness=5e-4, collide=False)
    cmds.pin(other, range(5))
    cmds.constrain(kind, TOP, "other.vtx[20:24]", **values)


def rigid(cloth):
    cmds.pin(cloth, range(ROW))
    set_all(cloth, rigidity=10, deformResistance=5, damp=1)


TOP = f"sheet.vtx[0:{ROW - 1}]"
HOLDS = {
    "pins": lambda cloth: cmds.pin(cloth, range(ROW)),
    "rigidity": rigid,
    "transform": lambda cloth: cmds.constrain("transform", TOP),
    "point to surface": lambda cloth: cmds.constrain("pointToSurface", TOP, beam()),
    "attach": lambda cloth: cmds.constrain("attach", TOP, beam()),
    "stitch": lambda cloth: valance("stitch"),
    "point to point": lambda cloth: valance("pointToPoint"),
}


@pytest.mark.parametrize("name", HOLDS)
def test_the_piece_that_tears_off_falls_freely_and_the_rest_hangs(name):
    HOLDS[name](fall(curtain(is_pinned=False)))
    assert drops() == pytest.approx(FREE_FALL, rel=0.05)
    assert np.abs(drops(~BELOW)).max() < 0.01
    assert replays_alike()


def test_a_flap_is_not_held_through_the_gap():
    """Cords from the pins would keep the lower lip where it was."""
    fall(curtain(is_cut=True, width=0.4))
    wanted = drops()
    cmds.file(new=True, force=True)
    fall(curtain(width=0.4))
    assert len(pieces(LAST)) == 1
    assert wanted[0].min() > 0.3 * FREE_FALL
    assert drops() == pytest.approx(wanted, abs=0.05 * FREE_FALL)


@pytest.mark.parametrize("kind", ["transform", "attach"])
def test_a_hold_on_the_line_of_the_tear_stays_with_one_lip(kind):
    fall(curtain(is_pinned=False))
    line = f"sheet.vtx[{4 * ROW}:{5 * ROW - 1}]"
    cmds.constrain(kind, TOP, *([beam()] if kind == "attach" else []))
    hold = cmds.constrain(kind, line, *(["beam"] if kind == "attach" else []), strength=0.1)
    assert pieces(2) == [64, 64], hold
    lips = drops()[: ROW - 1].min(1)
    assert lips == pytest.approx(FREE_FALL, rel=0.05) or lips.max() < 0.3 * FREE_FALL


def test_what_is_attached_to_a_face_at_the_tear_goes_with_its_piece():
    cloth = fall(curtain())
    for name, height in ("above", -0.225), ("beneath", -0.275):
        set_all(sheet(name, side=2, size=0.04), collide=False)
        set_all(name, rotateX=90, translate=(0.22, height, 0.01))
        cmds.constrain("attach", name, "sheet")
    assert pieces(2) == [64, 64], cloth
    assert (at(2, "above") - at(LAST, "above"))[:, 1] == pytest.approx(0, abs=0.01)
    assert (at(2, "beneath") - at(LAST, "beneath"))[:, 1] == pytest.approx(FREE_FALL, rel=0.05)
    assert replays_alike()


def test_a_spring_across_the_tear_goes_on_holding():
    cloth = fall(curtain())
    spring = cmds.force("sySpring", cloth, [3 * ROW + 4, 5 * ROW + 4])
    ramp_up(f"{spring}.stiff", 5)
    assert pieces(2) == [64, 64]
    assert np.linalg.norm(np.subtract(*at(LAST)[[3 * ROW + 4, 5 * ROW + 4]])) == pytest.approx(
        0.125, rel=0.05
    )
    assert replays_alike()


def test_a_hand_can_take_hold_of_a_torn_cloth():
    fall(curtain())
    key(f"{cmds.constrain('transform', f'sheet.vtx[{5 * ROW}:{6 * ROW - 1}]')}.enable", {3: 0, 4: 1}, "step")
    assert drops()[ROW - 1 :].max() < 0.15 * FREE_FALL
    assert replays_alike()


def test_both_pieces_jump_with_the_pins():
    cloth = fall(curtain())
    set_all(cloth, teleportDistance=1, deformResistance=1)
    still = corners(LAST)
    key("sheet.translateX", {4: 0, 5: 10}, "step")
    assert corners(LAST) - still == pytest.approx(np.broadcast_to((10, 0, 0), still.shape), abs=1e-3)
    assert replays_alike()


def test_other_bodies_are_not_disturbed_by_a_tear():
    """Some come before the torn cloth among the points, and one comes in after it has torn."""

    def others(tears):
        cmds.file(new=True, force=True)
        cmds.pin(sheet("first", side=4, height=2), range(4))
        set_all(fall(curtain()), tearing=tears)
        cmds.nSoftBody(cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="block")[0], volumeResolution=3)
        set_all("block", translateX=2)
        cmds.pin(cmds.nStrands(cmds.createCurves([np.linspace((3, 0, 0), (3.3, 0, 0), 6)], name="rope")), [0])
        cmds.setStartFrame(sheet("late", side=3, height=3), 4)
        set_all("nucleus1", subSteps=60)
        return np.concatenate([at(LAST, name) for name in ("first", "block", "rope", "late")])

    assert others(False) == pytest.approx(others(True), abs=3e-3)
    assert drops() == pytest.approx(FREE_FALL, rel=0.05)
    assert replays_alike()


def test_a_cloth_that_comes_in_too_close_to_a_tear_parts_gently():
    cloth = curtain()
    set_all(cloth, thickness=0.005)
    late = sheet("late", side=5, size=0.2)
    set_all("late", rotateX=90, translate=(0.25, -0.25, 0.003))
    set_all(late, thickness=0.005)
    cmds.setStartFrame(late, 4)
    assert 0 < (at(LAST, "late") - at(4, "late"))[:, 2].mean() < 0.015
    assert replays_alike()


@pytest.mark.parametrize("kind", ["stitch", "weldBorders"])
def test_a_seam_that_a_tear_crosses_holds_on_both_sides_and_not_across(kind):
    """A second curtain is sewn to the first's side, and both tear."""
    curtain()
    fall(curtain(name="other"))
    set_all("other", translateX=0.5)
    ours, theirs = (
        [f"{name}.vtx[{k}]" for k in range(first, 81, ROW)] for name, first in (("sheet", 8), ("other", 0))
    )
    cmds.constrain(kind, ours, theirs, **({} if kind == "stitch" else {"maxDistance": 0.01}))
    ramp_up("nClothShape2.localForceX", 4)
    assert pieces(2) == pieces(2, "other") == [64, 64]
    assert drops() == pytest.approx(FREE_FALL, rel=0.05)
    left, right = (corners(LAST, name).reshape(8, 8, 4, 3) for name in ("sheet", "other"))
    gaps = np.linalg.norm(left[:, -1, [3, 2]] - right[:, 0, [0, 1]], axis=-1)
    assert np.median(gaps) < 1e-3
    assert gaps.max() < 0.01
    assert replays_alike()
    if kind == "stitch":
        merged = cmds.mergeSeams(["sheet", "other"], distance=0.01)
        assert pieces(LAST, merged) == [128, 128]
        assert len(cmds.points(merged)) == 2 * 5 * 17


def test_both_lips_keep_within_their_distance_of_the_input():
    cloth = fall(curtain(colorSets={"reach": np.ones((ROW * ROW, 4))}))
    set_all(cloth, motionConstraintsColorSet="reach", motionConstraintsDistance=0.05)
    assert drops() == pytest.approx(0.05, abs=0.002)
    assert replays_alike()
