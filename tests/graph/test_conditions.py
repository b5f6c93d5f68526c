import pytest

import dgsim
from dgsim import DgsimError, cmds
from dgsim.cli.reference import pages
from dgsim.graph import Enum, Float, Node, is_among, is_on
from dgsim.graph.schema import NODE_TYPES


def applies(plug):
    return all(condition.holds(plug.node) for condition in plug.attribute.applies_if)


def test_a_condition_follows_its_switch_and_a_keyed_switch_passes(scene):
    nucleus = dgsim.create_node("nucleus")
    assert not applies(nucleus["planeFriction"])
    nucleus["usePlane"] = True
    assert applies(nucleus["planeFriction"])
    nucleus["usePlane"] = False
    cmds.setKeyframe(nucleus["usePlane"])
    assert applies(nucleus["planeFriction"])


def test_a_map_may_outlast_the_value_that_it_scales(scene):
    cloth = dgsim.node(cmds.nCloth(cmds.polyPlane(sx=1, sy=1)[0]))
    names = ["bendResistance", "bendMap", "compressionMap", "pressure", "pressureMap", "pumpRate"]
    assert [name for name in names if not applies(cloth[name])] == ["pumpRate"]
    cmds.fabric(cloth, "silk")
    cloth["pressureMethod"] = "Volume Tracking Model"
    assert [name for name in names if applies(cloth[name])] == ["bendMap", "pressureMap", "pumpRate"]


@pytest.mark.parametrize(
    ("condition", "message"), [(is_on("mood"), "mode"), (is_among("mode", "Quick"), r"1 \(Fast\)")]
)
def test_a_condition_that_names_nothing_is_refused(condition, message):
    with pytest.raises(DgsimError, match=message):

        class Faulty(Node, type_name="faultyCondition"):
            mode = Enum("m", labels=["Slow", "Fast"])
            speed = Float("s", applies_if=condition)

    assert "faultyCondition" not in NODE_TYPES


def test_the_reference_prints_conditions():
    assert "*Applies while* usePlane is on." in pages([NODE_TYPES["nucleus"]])["nucleus.md"]
