import pytest

import dgsim
from dgsim import cmds
from dgsim.graph import Float, Node, evaluation
from dgsim.graph.schema import NODE_TYPES


@pytest.fixture
def chain(scene, monkeypatch):
    """time1 -> first -> second, on a clock that only their computes move."""
    clock = [0.0]
    monkeypatch.setattr(evaluation, "perf_counter", lambda: clock[0])

    class Slow(Node, type_name="slow"):
        takes = Float("tk", 1.0)
        given = Float("g")
        result = Float("r", affected_by=[takes], sampled=[given])

        def compute(self, plug, context):
            clock[0] += context[self.takes]
            return 1 / context[self.given]

    first, second = dgsim.create_node("slow", "first", takes=5), dgsim.create_node("slow", "second", takes=2)
    scene.node("time1")["outTime"] >> first["given"]
    first["result"] >> second["given"]
    yield first, second
    del NODE_TYPES["slow"]


def test_a_node_is_charged_its_own_time_in_any_context(chain):
    chain[1]["result"].get()
    chain[1]["result"].get(time=7)
    assert list(cmds.dgtimer().items()) == [("first", 10), ("second", 4)]
    assert cmds.dgtimer(query=True, name="second", returnType="count") == 2
    assert cmds.dgtimer(name="first", returnType="latest") == 5
    cmds.dgtimer(reset=True, name="first")
    assert cmds.dgtimer() == {"second": 4}
    with pytest.raises(dgsim.DgsimError, match="returnType"):
        cmds.dgtimer(returnType="most")


def test_a_scratch_read_makes_a_plug_current_only_at_the_scenes_time(chain, scene):
    result = chain[1]["result"]
    result.get(time=7)
    assert not scene.meter.is_current(result)
    result.get(time=scene.time)
    assert result.is_dirty and scene.meter.is_current(result)
    chain[0]["takes"] = 3
    assert not scene.meter.is_current(result)
    result.get(time=scene.time)
    cmds.currentTime(2)
    assert not scene.meter.is_current(result)


def test_what_comes_of_a_stand_in_is_not_current(chain, scene):
    first, second = (node["result"] for node in chain)
    assert scene.at(scene.time, {first: 4.0}).value(second) == 0.25
    assert not scene.meter.is_current(second)


def test_a_failure_is_laid_at_the_plug_where_it_began(chain, scene):
    with pytest.raises(dgsim.DgsimError):
        chain[1]["result"].get(time=0)
    ((plug, failure),) = scene.meter.failures.items()
    assert plug is chain[0]["result"] and failure.time == 0 and "ZeroDivisionError" in failure.message
