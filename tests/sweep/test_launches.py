"""Features that are off cost nothing: they record no launch."""

from collections import Counter

import numpy as np
import pytest
from nodes.nucleus.cloth_scenes import at, key
from sweep import scenes as s
from sweep.rows import put

from dgsim import cmds

AIR = "share_area meet_air blow keep_beat"
CROSSINGS = "stand_still fit_leaf fit_node walk_to_mark_piercing"
SEARCH = f"""
    empty_list empty_list empty_list empty_list begin_finding {CROSSINGS}
    plan_interval predict_path shift_point fit_leaf fit_node
    empty_list walk_to_list_pairs near_face face_gap face_terms
    empty_list walk_to_list_pairs near_edge edge_gap edge_terms note_contacts
"""
RESPONSE = "touch_face touch_edge weigh_point share_of share_of push_point end_pass"
FAIL_SAFE = """
    count_stray judge_strays finish_path end_interval give_up_if_lost
    fit_leaf fit_node walk_to_list_pairs walk_to_list_pairs doubt_face doubt_edge judge_round
    weigh_point share_of push_path move_zones end_round give_up_if_lost
"""
START, ELASTIC = "flush_tiny_numbers advance_point", "bend_hinge stretch_triangle count_substep"


@pytest.fixture
def passes(monkeypatch, scene):
    """Gives the passes of the program that leads to a frame, less those that copy a branch's condition."""
    from dgsim.gpu.launch.program import Program

    programs, run = [], Program.run
    monkeypatch.setattr(Program, "run", lambda program: programs.append(program) or run(program))

    def of_frame(frame):
        programs.clear()
        at(frame)
        return [work.name for work in programs[-1].passes if work.name != "copy_condition"]

    return of_frame


def test_a_default_cloth_records_only_air_elasticity_and_self_collision(passes):
    cmds.nCloth(s.mesh(s.square(side=4)))
    whole = f"{START} {AIR} {SEARCH} {ELASTIC} {RESPONSE} {RESPONSE} {FAIL_SAFE} {CROSSINGS}"
    assert passes(2) == whole.split()
    put("nCloth.selfCollide", False)
    assert passes(2) == f"{START} {AIR} {ELASTIC}".split()
    put("nucleus.airDensity", 0)
    assert passes(2) == f"{START} {ELASTIC}".split()


def bare():
    """A closed cloth and a far collider, which meet nothing. Every feature is set up, but for its switch."""
    ball = cmds.polySphere(radius=0.2, subdivisionsX=4, subdivisionsY=3)[0]
    s.mesh((cmds.points(ball), cmds.faces(ball)), colorSets={"white": np.ones((10, 3))})
    cloth = s.body("nCloth", "sheet", windSelfShadow=True, pumpRate=1, ballSelfCollide=True)
    cmds.pin(cloth, [0], strength=0)
    s.held("nRigid", s.square(-1), collide=False, pushOut=1)
    s.world(gravity=0, windSpeed=1)


def test_what_is_set_up_but_not_switched_on_records_nothing(passes):
    bare()
    assert passes(2) == f"{START} {ELASTIC}".split()


HOLDING = "add_to_fit fit_group follow_fit"
FIELD = "plan_look place_point accelerate"
CONTACT = f"{SEARCH} {RESPONSE} {FAIL_SAFE}"
BALLS = f"""
    empty_list begin_finding plan_interval predict_path shift_point walk_to_list_strangers near_face face_gap
    face_terms note_contacts count_stray judge_strays finish_path end_interval give_up_if_lost
    {RESPONSE} {CROSSINGS}
"""
LIFT = "reach_out walk_to_keep_nearest lift_point"
IN_AIR = {"nucleus.airDensity": 1}

# A switch, its values while off and on, the passes that it adds, and what else it needs.
FEATURES = [
    ("nucleus.usePlane", 0, 1, "rest_on_ground", {}),
    ("nucleus.airDensity", 0, 1, AIR, {}),
    ("nCloth.drag", 0, 0.05, AIR, IN_AIR | {"nCloth.lift": 0}),
    ("nRigid.windShadowDistance", 0, 1, "add_wake", IN_AIR),
    ("nRigid.airPushDistance", 0, 1, "add_wake", IN_AIR),
    ("nCloth.localForceX", 0, 1, "fall_alone", {}),
    ("nCloth.ignoreSolverGravity", 0, 1, "fall_alone", {}),
    ("nCloth.pressure", 0, 0.1, "share_area press", {}),
    ("nCloth.pressureMethod", 0, 1, "share_area measure_gas settle_gas press_gas", {}),
    ("nRigid.forceField", 0, 3, f"{FIELD} fit_disc_leaf fit_disc_node feel_surface", {}),
    ("nRigid.pointForceField", 0, 2, f"{FIELD} fit_field_leaf fit_field_node feel_points", {}),
    ("pin.strength", 0, 0.5, "pull_to_input", {}),
    ("nCloth.damp", 0, 1, HOLDING, {}),
    ("nCloth.rigidity", 0, 0.1, HOLDING, {}),
    ("nCloth.deformResistance", 0, 0.1, HOLDING, {}),
    ("nCloth.inputMeshAttract", 0, 0.1, "attract", {}),
    ("nCloth.inputMotionDrag", 0, 0.1, "attract", {}),
    ("nCloth.collideLastThreshold", 2, 0, "attract_last", {"nCloth.inputMeshAttract": 1}),
    ("nCloth.backstopRadiusDistance", 0, 0.1, "confine", {"nCloth.backstopRadiusColorSet": "white"}),
    ("nCloth.evaluationOrder", 0, 1, "split_mass bend_together stretch_together take_mean", {}),
    ("nCloth.selfCollide", 0, 1, BALLS, {}),
    ("nRigid.collide", 0, 1, f"{CONTACT} {LIFT}", {}),
    ("nRigid.pushOut", 0, 1, f"{LIFT} fit_leaf fit_node", {"nRigid.collide": 1}),
]


@pytest.mark.parametrize(
    ("switch", "off", "on", "added", "needs"), FEATURES, ids=[row[0] for row in FEATURES]
)
def test_a_feature_has_its_passes_only_while_it_is_on(switch, off, on, added, needs, passes):
    bare()
    for plug, value in needs.items():
        put(plug, value)
    put(switch, {1: off, 3: on, 4: off})
    before, during, after = map(passes, (2, 3, 4))
    assert set(Counter(during) - Counter(before)) == set(added.split())
    assert after == before


@pytest.mark.parametrize(
    ("name", "value", "elastic"),
    [
        ("bendAngleDropoff", 0.5, "bend_changing stretch_triangle"),
        ("restitutionAngle", 90, "bend_yielding stretch_triangle"),
        ("restitutionTension", 10, "bend_hinge stretch_yielding"),
        ("plasticity", 1, "bend_yielding stretch_yielding"),
        ("restLengthScale", 0.9, "bend_changing stretch_changing"),
    ],
)
def test_a_rest_state_that_changes_adds_no_pass_but_takes_a_fuller_one(name, value, elastic, passes):
    bare()
    put(f"nCloth.{name}", value)
    assert passes(2) == f"{START} {elastic} count_substep".split()


def test_tearing_adds_no_pass_to_a_substep_and_measures_the_tension_when_the_frame_has_ended(passes):
    cmds.nCloth(s.mesh(s.square(side=4)))
    plain = passes(2)
    put("nCloth.tearing", True)
    assert passes(2)[len(plain) :] == ["carry_load", "gather_tension"]
    key("nClothShape1.tearing", {1: 1, 3: 0}, tangent="step")
    assert len(passes(3)) == len(plain)


def test_a_soft_body_that_yields_adds_no_pass_but_takes_fuller_ones(passes):
    s.body("nSoftBody", cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="sheet")[0], volumeResolution=2)
    put("nSoftBody.plasticity", {1: 0, 3: 1})
    fuller = {"swell": "swell_dented", "stress_patch": "dent_patch", "stress_tetrahedron": "dent_tetrahedron"}
    plain = passes(2)
    assert fuller.keys() <= set(plain) and passes(3) == [fuller.get(name, name) for name in plain]
