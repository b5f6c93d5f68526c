import attrs
import pytest
from sample_nodes import chain, computes

from dgsim import DgsimError
from dgsim.graph import Float, Graph, Node


@pytest.fixture
def graph():
    return Graph()


def test_a_clean_plug_computes_nothing(graph):
    nodes = chain(graph, 3)
    assert computes(nodes) == [0, 0, 0]
    assert [nodes[2]["o"].get(), nodes[2]["o"].get(), nodes[1]["o"].get()] == [3, 3, 2]
    assert computes(nodes) == [1, 1, 1]


def test_an_edit_recomputes_only_what_is_downstream_and_read(graph):
    nodes = chain(graph, 4)
    nodes[3]["o"].get()
    nodes[1]["b"] = 5
    assert [node["o"].is_dirty for node in nodes] == [False, True, True, True]
    assert computes(nodes) == [1, 1, 1, 1]
    assert nodes[2]["o"].get() == 7
    assert computes(nodes) == [1, 2, 2, 1]


def test_an_input_dirties_only_the_outputs_that_it_affects(graph):
    node = graph.create("testAdd")
    node["o"].get(), node["ov"].get()
    node["vy"] = 2
    assert (node["o"].is_dirty, node["ovx"].is_dirty) == (False, True)


def test_a_diamond_computes_its_top_once(graph):
    top, left, right, bottom = nodes = [graph.create("testAdd") for _ in range(4)]
    top["a"] = 2
    top["o"] >> left["a"], top["o"] >> right["a"], left["o"] >> bottom["a"], right["o"] >> bottom["b"]
    assert bottom["o"].get() == 4
    assert computes(nodes) == [1, 1, 1, 1]


@pytest.mark.slow
def test_a_chain_of_100_000_nodes_evaluates(graph):
    nodes = chain(graph, 100_000)
    assert nodes[-1]["o"].get() == 100_000
    nodes[0]["a"] = 5
    assert nodes[-1]["o"].get() == 100_005
    assert set(computes(nodes)) == {2}


def test_a_time_change_dirties_only_what_time_reaches(graph):
    clock, (still, moving) = graph.create("testClock"), chain(graph, 2)
    clock["o"] >> moving["b"]
    moving["o"].get()
    revision, graph.time = graph.revision, 7
    assert moving["o"].get() == 8
    assert computes([clock, still, moving]) == [2, 1, 2]
    assert graph.revision == revision


def test_reading_another_time_dirties_nothing_and_shares_what_time_does_not_reach(graph):
    clock, (still, moving) = graph.create("testClock"), chain(graph, 2)
    clock["o"] >> moving["b"]
    moving["o"].get()
    events = []
    graph.subscribe(events.append)
    assert [moving["o"].get(time) for time in (5, 2.5)] == [6, 3.5]
    assert (events, graph.time, moving["o"].is_dirty) == ([], 1, False)
    assert moving["o"].get() == 2
    assert computes([still, moving]) == [1, 3]


def test_a_scratch_context_shares_its_work_and_sees_edits(graph):
    clock = graph.create("testClock")
    scratch = graph.at(4)
    assert [scratch.value(clock["o"]), scratch.value(clock["o"]), clock.computes] == [4, 4, 1]
    clock["rate"] = 2
    assert scratch.value(clock["o"]) == 8


def test_an_edit_reaches_an_output_that_only_sampled_it(graph):
    clock, delay = graph.create("testClock"), graph.create("testDelay")
    clock["o"] >> delay["signal"]
    graph.time = 5
    assert delay["o"].get() == 4
    clock["rate"] = 3
    assert delay["o"].get() == 12


def test_a_failed_compute_leaves_its_plug_dirty_and_the_graph_usable(graph):
    divide = graph.create("testDivide")
    divide["a"] = 0
    with pytest.raises(DgsimError, match=r"testDivide1\.total could not be computed: ZeroDivisionError"):
        divide["o"].get()
    assert divide["o"].is_dirty
    divide["a"] = 4
    assert divide["o"].get() == 0.25


class Naughty(Node, type_name="testNaughty"):
    knob = Float("k")
    peeks = Float("p", affected_by=[])
    edits = Float("e", affected_by=[])
    rate = Float("r", affected_by=[])

    def compute(self, plug, context):
        if plug.attribute is self.edits:
            self["knob"] = 1
        return context.settings.frame_rate if plug.attribute is self.rate else context[self.knob]


@pytest.mark.parametrize(("output", "message"), [("peeks", "affected_by"), ("edits", "cannot edit")])
def test_a_compute_keeps_to_its_declared_inputs(graph, output, message):
    with pytest.raises(DgsimError, match=message):
        graph.create("testNaughty")[output].get()


def test_an_output_that_read_the_settings_follows_them(graph):
    rate = graph.create("testNaughty")["rate"]
    assert rate.get() == 24
    graph.settings = attrs.evolve(graph.settings, frame_rate=30)
    assert rate.get() == 30
