import numpy as np
import pytest
from nodes.nucleus import break_scenes, tear_scenes
from nodes.nucleus.cloth_scenes import afresh, at, grid, key, nucleus, set_all, sheet, table
from pytest import approx

from dgsim import DgsimError, cmds
from dgsim.base.content import content_key
from dgsim.formats.tagged import packed, unpacked
from dgsim.graph import Generic, Node
from dgsim.graph.schema import NODE_TYPES
from dgsim.nodes.nucleus.descriptions import links_behind, values_behind
from dgsim.nodes.nucleus.events import trigger_attributes, trigger_of
from dgsim.solver.events import Trigger, triggered

pytestmark = pytest.mark.usefixtures("scene")


def dropped(height=0.2, **values):
    cloth = sheet(side=4, height=height)
    set_all(cloth, **{"thickness": 0.005, "selfCollide": False, "contactEvents": True} | values)
    set_all("nucleus1", airDensity=0)
    return cloth


def state(frame):
    at(frame)
    return nucleus().simulation.timeline.latest(frame - 1)[1]


def summary(events):
    return content_key([(event.frame, event.kind, event.bodies, event.places) for event in events])


def test_a_landing_is_reported_once_with_the_time_place_and_speed_of_free_fall(device):
    cloth = dropped()
    set_all("nucleus1", usePlane=True)
    (event,) = cmds.events(cloth, end=20)
    assert (event.frame, event.kind) == (1 + np.ceil(24 * np.sqrt(2 * 0.195 / 9.8)), "contact")
    assert event.bodies == (cloth,)
    assert event.speeds == approx(np.sqrt(2 * 9.8 * 0.195), rel=0.02)
    assert sorted(event.places.round(4).tolist()) == approx(np.array(sorted(grid(4)[0].tolist())), abs=1e-3)


def test_a_collider_reports_what_strikes_it_but_not_what_slides_on():
    cloth, top = dropped(contactEvents=False, friction=0, initialVelocityX=1), table(0, size=4)
    set_all(top, contactEvents=True, friction=0)
    (event,) = cmds.events(top, kind="contact", end=20)
    assert event.bodies == (cloth, top) and len(event.places) >= 16
    assert event.speeds == approx(np.sqrt(2 * 9.8 * 0.19), rel=0.03)
    assert event.places[:, 0].mean() == approx(0.2, abs=0.05) and abs(event.places[:, 1]).max() < 0.01
    assert at(20)[:, 0].mean() > 0.7


def test_places_are_in_scene_units():
    cloth = cmds.nCloth(cmds.createMesh(*grid(3, 50, 120), name="sheet"))
    set_all(cloth, contactEvents=True, thickness=0.5)
    set_all("nucleus1", spaceScale=0.01, usePlane=True, planeOrigin=(0, 100, 0), airDensity=0)
    assert cmds.events(end=8)[0].places.max(0) == approx([25, 100, 25], abs=0.01)


def test_reporting_changes_no_motion_and_is_the_same_in_a_new_solver():
    cloth = dropped()
    table(0)
    events, points = cmds.events(end=8), at(8)
    assert np.array_equal(afresh(8), points) and summary(cmds.events()) == summary(events)
    assert cmds.events(start=7) == [] and cmds.events(end=5) == [] and cmds.events(kind="tear") == []
    set_all(cloth, contactEvents=False)
    assert np.array_equal(at(8), points) and cmds.events() == []


def test_events_survive_being_stored():
    dropped()
    set_all("nucleus1", usePlane=True)
    arrays, landed = [], state(6)
    again = unpacked(packed(landed, lambda own: arrays.append(own) or len(arrays) - 1), arrays.__getitem__)
    trigger = Trigger("contact", ("inputActive", 0))
    assert len(triggered(again, trigger)) == 16
    assert np.array_equal(triggered(again, trigger), triggered(landed, trigger))
    assert triggered(again, Trigger("contact", ("inputActive", 1))).shape == (0, 3)
    assert triggered(state(7), trigger).shape == triggered(landed, Trigger("tear")).shape == (0, 3)


def test_a_tear_has_a_place_at_each_new_vertex():
    cloth = tear_scenes.pulled_sheet(cells=8, pace=0.04, selfCollide=False)
    frame = tear_scenes.first_torn_frame(20)
    (event,) = cmds.events(cloth, kind="tear", end=frame)
    new = at(frame)[81:]
    assert (event.frame, event.bodies, len(event.places), event.speeds) == (frame, (cloth,), len(new), None)
    assert np.linalg.norm(event.places[:, None] - new, axis=2).min(1).max() < 0.005


def test_a_strand_breaks_between_its_new_ends():
    rope = break_scenes.strands([break_scenes.hanging()])
    cmds.pin(rope, [0])
    break_scenes.weak_at(rope, [5], 21, share=1e-6)
    frame = break_scenes.breaking_frame(10)
    (event,) = cmds.events(rope, end=frame + 3)
    assert (event.frame, event.kind, event.bodies) == (frame, "break", (rope,))
    upper = break_scenes.counts(frame)[0]
    ends = break_scenes.shown(frame).points[upper - 1 : upper + 1]
    assert event.places == approx(ends.mean(0, keepdims=True), abs=0.005)


def test_each_link_of_a_stitch_breaks_once():
    first, second = sheet(side=3), sheet("other", side=3, height=0.02)
    cmds.pin(first, range(9))
    cmds.pin(second, range(9))
    stitch = cmds.constrain("stitch", "sheet.vtx[0:2]", "other.vtx[0:2]")
    set_all(stitch, breaking=True, breakDistance=0.1, breakDelay=0)
    key("other.translateY", {1: 0, 11: 0.4})
    (event,) = cmds.events(second, end=11)
    assert (event.frame, event.kind, event.bodies) == (4, "break", (first, second))
    assert event.places[:, 2] == approx(-0.25)


@pytest.fixture
def waiting(scene):
    class Waiting(Node, type_name="waiting"):
        """Gives its trigger."""

        out = Generic("out", affected_by=[], doc="The trigger.")
        trigger_event, trigger_body = trigger_attributes(out)

        def compute(self, plug, context):
            return values_behind(plug, context), links_behind(plug, context)

    node = scene.create("waiting")
    yield node, lambda: trigger_of(*node["out"].get(), node)
    cmds.file(new=True, force=True)
    del NODE_TYPES[Waiting.type_name]


def test_a_node_names_its_trigger(waiting):
    (node, trigger), cloth, top = waiting, dropped(), table()
    assert trigger() is None
    cmds.trigger(node, "contact", "table")
    assert trigger() == Trigger("contact", ("inputPassive", 0))
    set_all(top, contactEvents=False)
    with pytest.raises(DgsimError, match=f"{top}.contactEvents is off"):
        trigger()
    cmds.trigger(node, "tear", cloth)
    assert trigger() == Trigger("tear", ("inputActive", 0))
    cmds.trigger(node, "break")
    assert trigger() == Trigger("break")
    cmds.trigger(node)
    assert trigger() is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cmds.events(kind="splash"), "give one of contact, tear, break"),
        (lambda: cmds.events(start=5, end=2), "before 'start'"),
        (lambda: cmds.events("sheet", kind="contact"), "contactEvents is off"),
        (lambda: cmds.events(cmds.polyCube()[0]), "is not simulated"),
        (lambda: cmds.trigger("sheet", "tear"), "releases nothing"),
    ],
)
def test_a_bad_request_names_its_remedy(call, message):
    dropped(contactEvents=False)
    with pytest.raises(DgsimError, match=message):
        call()
