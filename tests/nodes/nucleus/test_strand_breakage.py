"""Strands that break: when, where, and what becomes of the pieces."""

import numpy as np
import pytest
from nodes.nucleus.break_scenes import (
    breaking_frame,
    counts,
    hanging,
    level,
    ring,
    shown,
    strands,
    tie_on,
    weak_at,
)
from nodes.nucleus.cloth_scenes import afresh, at, key, nucleus, set_all

from dgsim import cmds
from dgsim.geometry.curve_groups import segment_lengths

pytestmark = pytest.mark.usefixtures("scene")
G, ROPE_WEIGHT = 9.8, 700 * np.pi * 0.005**2 * 9.8  # N/m
SETTINGS = [(16, "draft"), (16, "high"), (64, "normal")]


def masses(frame):
    """Of the points as they are solved: the lent mass included."""
    simulation = nucleus().simulation
    cmds.currentTime(frame)
    cmds.points("rope")
    state = simulation.timeline.latest(frame - 1)[1]
    return 1 / simulation.timeline.simulator(simulation.sampler, state)._motion._host["base"][:-1, 3].clip(
        1e-30
    )


@pytest.mark.parametrize(("segments", "quality"), SETTINGS)
def test_a_string_breaks_once_under_the_load_that_its_strain_and_stiffness_give(segments, quality, measured):
    strands([hanging(segments, 0.4)], "String", quality=quality, pinPoints="Roots", collide=False)
    set_all("nStrandsShape1", breakStrain=0.008, damping=0.05)
    tie_on(1, 0.6)
    key("nucleus1.gravity", {1: 0, 5: 4, 25: 10})
    frame = breaking_frame(25)
    assert measured(cmds.getAttr("nucleus1.gravity", time=frame)) == pytest.approx(0.008 * 1000, rel=0.07)
    assert len(counts(frame + 6)) == 2
    assert at(frame + 6, "load")[:, 1].max() < 0.45


@pytest.mark.parametrize("stiffness", [20, 2e4])
@pytest.mark.parametrize(("segments", "quality"), SETTINGS)
def test_an_evenly_pulled_rope_breaks_in_one_place_at_its_strain(segments, quality, stiffness, measured):
    strands([level(segments)], quality=quality, pinPoints="Both Ends", stretchStiffness=stiffness)
    set_all("nucleus1", gravity=0)
    key("rope.scaleX", {1: 1, 41: 1.16})
    assert measured(cmds.getAttr("rope.scaleX", time=breaking_frame(30)) - 1) == pytest.approx(0.1, rel=0.07)
    assert len(counts(40)) == 2
    assert segment_lengths(shown(40)).sum() == pytest.approx(1 - 1 / segments, rel=0.002)


@pytest.mark.parametrize(("segments", "quality"), SETTINGS)
def test_a_collider_that_forces_a_rope_aside_breaks_it_there_and_passes(segments, quality, measured):
    strands([level(segments)], quality=quality, pinPoints="Both Ends")
    cmds.polySphere(radius=0.1, sx=10, sy=8, name="ball")
    cmds.setAttr("ball.translateX", 0.5)
    key("ball.translateY", {1: 1.12, 9: 0.94, 33: 0.82})
    cmds.nRigid("ball")
    frame = breaking_frame(33)
    assert measured(segment_lengths(shown(frame - 1)).sum() - 1) == pytest.approx(0.1, rel=0.15)
    assert counts(frame + 4) == pytest.approx([segments / 2] * 2, abs=segments / 8 + 1)
    assert not any(cmds.getAttr("nucleus1.crossings", time=frame + later) for later in range(5))


def test_a_jerk_snaps_a_rope_before_it_stops_the_load():
    strands([hanging(10, 0.4)], pinPoints="Roots", collide=False, breakStrain=0.002)  # 40 N
    set_all(tie_on(2, 0.6), initialVelocity=(0, -3, 0))
    assert len(counts(2)) == 2
    assert (at(2, "load") - at(3, "load"))[:, 1].mean() * 24 > 2.8


def test_hair_that_a_fast_bar_stretches_for_a_moment_does_not_break():
    places = np.random.default_rng(31).uniform(-0.05, 0.05, (32, 2))
    strands([np.linspace((x, 1, z), (x + 0.03, 0.6, z + x), 32) for x, z in places], "Hair", breakStrain=0.05)
    cmds.polyCube(width=0.01, height=0.01, depth=0.4, name="bar")
    cmds.setAttr("bar.translateY", 0.8)
    key("bar.translateX", {1: -0.2, 9: 3.8})
    cmds.nRigid("bar")
    assert segment_lengths(shown(2)).max() > 1.1 * segment_lengths(shown(1)).max()
    assert counts(6) == [32] * 32


def test_the_delay_counts_seconds_and_starts_again_when_the_load_goes():
    body = strands([hanging()], pinPoints="Roots", breakStrain=1e-4, breakDelay=0.27, density=7000)
    assert breaking_frame(12) == 8
    key("nucleus1.gravity", {1: G, 6: 0, 7: G}, "step")
    assert breaking_frame(16) == 13
    cmds.setAttr(f"{body}.breakage", False)
    assert counts(16) == [21]


def test_a_weak_spot_breaks_first_and_the_rest_falls_freely_and_keeps_its_mass():
    body = strands([hanging()], pinPoints="Roots", breakStrain=0.005)
    cmds.setAttr("nucleus1.airDensity", 0)
    weak_at(body, [12], 21)
    assert counts(6) == [12, 9]
    assert (at(4, "rope") - 2 * at(5, "rope") + at(6, "rope"))[12:, 1] * 24**2 == pytest.approx(-G, rel=0.002)
    assert at(6, "rope")[:12] == pytest.approx(hanging()[:12], abs=1e-4)
    assert np.sort(masses(7))[:-1].sum() * G == pytest.approx(ROPE_WEIGHT * (1 - 0.025), rel=1e-5)


def test_no_bend_or_twist_passes_across_a_break():
    """The far piece is a bracket, whose foot would show a turn."""
    line = np.vstack([level(10) * (0.3, 1, 1), np.linspace((0.3, 1, 0.03), (0.3, 1, 0.09), 3)])
    body = strands([line], "Cable", pinPoints="Roots", ignoreSolverGravity=True, breakStrain=0.01)
    cmds.setAttr("nucleus1.airDensity", 0)
    weak_at(body, [5], 14, 0)
    key(f"{body}.localForceX", {1: 100, 3: 0}, "step")
    key("rope.rotateX", {12: 0, 14: 0, 18: 170})
    key("rope.rotateY", {12: 0, 14: 0, 18: 60})
    turned = at(18, "rope")
    assert counts(18) == [5, 9]
    cmds.cutKey("rope")
    set_all("rope", rotateX=0, rotateY=0)
    assert at(18, "rope")[5:] == pytest.approx(turned[5:], abs=1e-3)
    assert np.abs(at(18, "rope")[:5] - turned[:5]).max() > 0.5


def test_nothing_meets_the_gap_and_the_ends_leave_each_other_alone():
    """The rope's radius is over a quarter of its segments, so its ends are near enough to touch."""
    body = strands([level(10)], radius=0.055, selfCollide=True, breakStrain=1e-4)
    set_all("nucleus1", gravity=0, airDensity=0)
    cmds.pin(body, [0, 1, 2, 3, 6, 7, 8, 9, 10])
    weak_at(body, [], 11)
    key("rope.scaleX", {1: 1, 2: 1.002})
    assert len(counts(4)) == 2
    assert at(12, "rope") == pytest.approx(at(4, "rope"), abs=2e-4)

    cmds.setAttr(f"{body}.radius", 0.005)
    before, last = at(12, "rope"), counts(12)[0] - 1
    cmds.polyCube(width=0.02, height=0.02, depth=0.2, name="bar")
    cmds.setAttr("bar.translateX", before[last : last + 2, 0].mean())
    key("bar.translateY", {5: 1.2, 12: 0.8})
    cmds.nRigid("bar")
    assert at(12, "rope") == pytest.approx(before, abs=1e-4)


def test_a_loop_opens_into_one_curve_that_carries_its_data():
    data = {"attributes": {"number": np.arange(32.0)}, "radius": np.linspace(1, 2, 32)}
    body = cmds.nStrands(cmds.createCurves([ring(), ring() + 1], True, name="rope", **data))
    cmds.setVertexGroup("rope", "some", [2, 9, 20])
    set_all(body, breakage=True, breakStrain=0.1, stretchStiffness=100)
    cmds.pin(body, [0, 16])
    weak_at(body, [5], 32, 1e-4)
    whole, parted = shown(1).topology, shown(12).topology
    assert parted.curve_counts.tolist() == [16, 16] and parted.cyclic.tolist() == [False, True]
    numbers = parted.attributes["number"].astype(int)
    assert numbers[0] in (5, 6) and (np.diff(numbers[:16]) % 16 == 1).all()
    assert np.array_equal(parted.attributes["width"], whole.attributes["width"][numbers])
    assert set(numbers[parted.groups["some"].vertices]) == {2, 9, 20}
    assert shown(12).points[numbers == 0] == pytest.approx(ring()[:1])
    for time in np.arange(1.5, 4):  # across the break, too
        assert segment_lengths(shown(time)).max() < 1.05 * segment_lengths(shown(1)).max()


def test_a_load_gets_its_lent_mass_back_and_takes_its_piece_along():
    body = strands([hanging(10, 0.4)], "String", pinPoints="Roots", collide=False, damping=0.05)
    tie_on(1, 0.6)
    key(f"{body}.breakStrain", {1: 0.1, 5: 0.002}, "step")
    lent, returned = (np.sort(masses(frame))[:-1] for frame in (4, 7))
    assert len(counts(6)) == 2
    own = 600 * np.pi * 1e-6 * 0.04
    assert (lent < 1.01 * own).sum() == 9 and (returned < 1.01 * own).sum() == 10
    assert returned.sum() == pytest.approx(lent.sum(), rel=1e-6)
    assert at(10, "rope")[-1, 1] == pytest.approx(at(10, "load")[:, 1].max(), abs=0.003)
    assert at(10, "rope")[-1, 1] < 0.4


@pytest.mark.parametrize("count", [2, 3, 4])
def test_no_lone_point_is_left_and_repeated_points_stay_together(count):
    line = hanging(count - 1).repeat(2, axis=0)
    strands([line], pinPoints="Roots", breakStrain=1e-4, stretchStiffness=10)
    assert counts(6) == ([4, 4] if count == 4 else [2 * count])


def test_scrubbing_across_breaks_gives_the_same_bytes_and_records_nothing_again(monkeypatch):
    from dgsim.gpu.launch.program import Program

    lines = [np.add(hanging(12, 0.5), (0.02 * k, 0, 0)) for k in range(3)]
    body = strands(lines, pinPoints="Roots", selfCollide=True, stretchStiffness=20, breakDelay=0.1)
    cmds.setMap(body, "breakStrain", np.repeat([0.01, 0.1, 10], 13))
    set_all("nucleus1", windSpeed=2, usePlane=True, planeOrigin=(0, 0.4, 0))
    cmds.force("syWind", body)
    programs, run = [], Program.run
    monkeypatch.setattr(Program, "run", lambda program: programs.append(program) or run(program))
    at(2, "rope")
    programs.clear()
    played = {frame: at(frame, "rope") for frame in range(3, 13)}
    assert len(counts(3)) == 3 and len(counts(12)) > 4 and counts(12)[-1] == 13
    assert len({id(program) for program in programs}) == 1
    parted = counts(12)
    for frame in (8, 5, 3):
        nucleus().simulation.timeline.kept.drop_from(frame - 1)
        cmds.dgdirty("nucleus1.currentTime")
        programs.clear()
        assert np.array_equal(at(frame, "rope"), played[frame])
        assert np.array_equal(at(12, "rope"), played[12]) and counts(12) == parted
        assert len(programs) > 12 - frame
    assert np.array_equal(afresh(12, "rope"), played[12])


def test_pins_and_attachments_keep_hold_of_their_own_pieces():
    body = strands([level()], breakStrain=0.05)
    cmds.pin(body, [0])
    cmds.polyCube(width=0.1, height=0.1, depth=0.1, name="hook")
    key("hook.translateX", {1: 1.05, 13: 1.35})
    cmds.setAttr("hook.translateY", 1)
    cmds.constrain("attach", "rope.group[tips]", "hook")
    weak_at(body, [10], 21, 0.3)
    assert sorted(counts(13)) == [10, 11]
    points = at(13, "rope")
    assert points[[0, -1]] == pytest.approx(np.array([(0, 1, 0), (1.3, 1, 0)]), abs=1e-4)
    assert points[[9, 11], 1].max() < 0.75


@pytest.mark.parametrize("self_collide", [False, True])
def test_a_piece_that_falls_meets_the_other_strands_of_its_body(self_collide):
    rails = [np.linspace((x, 0.9, -0.2), (x, 0.9, 0.2), 9) for x in (0.3, 0.5, 0.7)]
    body = strands([level(), *rails], "Cable", pinPoints="Both Ends", selfCollide=self_collide)
    weak_at(body, [3, 17], 48, 0)
    key(f"{body}.breakage", {1: 1, 4: 0}, "step")
    assert len(counts(14)) == 6
    assert (at(14, "rope")[10, 1] > 0.89) == self_collide
    assert not any(cmds.getAttr("nucleus1.crossings", time=frame) for frame in range(1, 15))


def test_only_a_body_that_may_break_records_a_launch_for_it(monkeypatch):
    from dgsim.gpu.launch.program import Program

    body = strands([hanging()], pinPoints="Roots")
    key(f"{body}.breakage", {1: 0, 3: 1, 4: 0}, "step")
    passes, run = {}, Program.run
    for frame in (2, 3, 4):

        def noting(program, frame=frame):
            passes[frame] = [work.name for work in program.passes]
            return run(program)

        monkeypatch.setattr(Program, "run", noting)
        at(frame, "rope")
    assert passes[2] == passes[4] == [name for name in passes[3] if name != "break_strand"]
    assert len(passes[3]) == len(passes[2]) + 1


def test_breaks_outlast_a_teleport_and_a_newcomer_and_are_mended_while_the_body_is_off():
    body = strands([hanging()], pinPoints="Roots", selfCollide=True)
    weak_at(body, [10], 21, 0)
    key(f"{body}.breakage", {1: 1, 3: 0}, "step")
    key("rope.translateX", {1: 0, 4: 100}, "step")
    key(f"{body}.teleport", {1: 0, 4: 1, 5: 0}, "step")
    key(f"{cmds.nCloth(cmds.polyPlane(sx=2, sy=2)[0])}.isDynamic", {1: 0, 6: 1}, "step")
    key(f"{body}.isDynamic", {1: 1, 9: 0, 10: 1}, "step")
    points = at(8, "rope")
    assert counts(8) == counts(2) == [10, 11]
    assert points[:, 0] == pytest.approx(100) and points[9, 1] - points[10, 1] > 0.3
    assert counts(12) == [21]
