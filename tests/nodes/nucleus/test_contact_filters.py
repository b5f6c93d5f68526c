"""Who meets whom."""

import pytest
from nodes.nucleus.cloth_scenes import grid, key, set_all
from nodes.nucleus.contact_scenes import GAP, cloth_of, floor, height, patch

from dgsim import DgsimError, cmds


def hammock(**values):
    body = cloth_of(grid(3, 0.5), "hammock", **values)
    cmds.pin(body, range(9))
    return body


def is_caught(frame=7):
    found = height(frame)
    assert found < -0.2 or found == pytest.approx(GAP, abs=1e-3)
    return found > 0


def only(groups):
    return {"filterCollisionGroups": True, "acceptedGroups": groups}


@pytest.mark.parametrize("support", [floor, hammock])
@pytest.mark.parametrize(
    ("own", "other", "meet"),
    [
        ({}, {}, True),
        ({"acceptedGroups": "props"}, {}, True),
        (only("props, body"), {}, True),
        (only("skin"), only("hair skirts"), True),
        (only("props"), {}, False),
        (only("bod"), {}, False),
        (only(""), {}, True),
        (only("body"), only("hair"), False),
    ],
)
def test_each_must_accept_a_group_of_the_other(support, own, other, meet):
    patch(0.03, collisionGroup="skirts", **own)
    support(collisionGroup=" body,skin ", **other)
    assert is_caught() == meet


@pytest.mark.parametrize(("group", "rests_at"), [("nets", 0), ("", 0), ("hair", -0.1)])
def test_a_deformable_group_leaves_out_no_collider(group, rests_at):
    patch(0.03, filterCollisionGroups=True, deformableGroup=group, particleGroup="sand")
    hammock(collisionGroup="nets"), floor()
    cmds.setAttr("table.translateY", -0.1)
    assert height(9) == pytest.approx(GAP + rests_at, abs=1e-3)


@pytest.mark.parametrize(("kinds", "meet"), [("strands, cloth", True), ("softBody particles", False)])
def test_a_collider_meets_only_its_kinds(kinds, meet):
    patch(0.03), floor(kinds=kinds)
    assert is_caught() == meet


def test_a_misspelt_kind_is_refused():
    patch(0.03), floor(kinds="cloths")
    with pytest.raises(DgsimError, match=r"nRigidShape1.kinds holds 'cloths'.*'cloth'"):
        height(2)


def test_naming_the_same_groups_in_another_way_simulates_nothing_again(steps):
    cloth = patch(0.03, collisionGroup="a b")
    height(3)
    set_all(cloth, collisionGroup="b, a, a", acceptedGroups="unused")
    height(3)
    assert len(steps) == 2


@pytest.mark.parametrize("aloof", ["nClothShape1", "nClothShape2"])
def test_either_cloth_can_decline_the_other_and_still_meets_colliders(aloof):
    patch(0.03), hammock(), floor()
    cmds.setAttr("table.translateY", -0.1)
    assert is_caught()
    set_all(aloof, deformableInteraction=False)
    assert height(9) == pytest.approx(GAP - 0.1, abs=1e-3)


@pytest.mark.parametrize("support", [floor, hammock])
def test_layers_meet_only_within_the_range(support):
    cloth = patch(0.03, collisionLayer=3.9)
    support()
    assert is_caught()
    set_all(cloth, collisionLayer=4)
    assert not is_caught()
    set_all("nucleus1", collisionLayerRange=4.5)
    assert is_caught()


def test_a_collider_lets_lower_layers_through():
    patch(0.03)
    floor(collisionLayer=1)
    assert not is_caught()


def test_a_lower_layer_pushes_and_from_a_difference_of_one_does_not_yield():
    """A sheet with no drag rides on a parachute, whose speed tells how much of the load it feels."""
    parachute, load = patch(0, drag=2), patch(GAP, "load", drag=0)
    set_all("nucleus1", airDensity=1, subSteps=48)
    alone = 0.2 * 9.8 / (4.8 * 2)

    def speed(own, other):
        set_all(parachute, collisionLayer=own)
        set_all(load, collisionLayer=other)
        assert height(13, "load") > height(13)
        return (height(11) - height(13)) * 12

    assert speed(0, 1) == pytest.approx(alone, rel=0.05)
    assert speed(0, 0) == pytest.approx(2 * alone, rel=0.05)
    assert 1.1 * alone < speed(0, 0.5) < 1.9 * alone
    assert speed(1, 0) == pytest.approx(9.8 * 11 / 24, rel=0.05)


def test_a_keyed_filter_drops_the_cloth_at_its_frame():
    cloth = patch(GAP, acceptedGroups="props")
    floor()
    key(f"{cloth}.filterCollisionGroups", {1: 0, 6: 1}, tangent="step")
    assert is_caught(5)
    assert not is_caught(11)
