import pytest
from sample_nodes import chain

from dgsim import DgsimError, DgsimWarning
from dgsim.graph import Event, Graph


@pytest.fixture
def graph():
    return Graph()


def listening(graph):
    events = []
    graph.subscribe(events.append)
    return events


def test_edits_made_together_dirty_each_plug_once_and_are_heard_at_the_end(graph):
    a, b = chain(graph, 2)
    b["o"].get()
    events = listening(graph)
    with graph.edit():
        a["a"] = 1.6
        a["a"] = 3.7
        assert events == []
    assert events == [Event("set", a["a"]), *(Event("dirty", p) for p in (a["a"], a["o"], b["a"], b["o"]))]


def test_computing_fires_no_callback(graph):
    nodes = chain(graph, 2)
    events = listening(graph)
    assert nodes[1]["o"].get() == 2
    assert events == []


def test_each_kind_of_edit_is_announced_until_the_callback_leaves(graph):
    events = listening(graph)
    a, _ = chain(graph, 2)
    a["a"].locked = True
    graph.time = 3
    assert {event.kind for event in events} >= {"node", "set", "connection", "flags", "time"}
    graph.unsubscribe(events.append)
    events.clear()
    a["b"] = 2
    assert events == []


def test_a_failing_callback_neither_undoes_the_edit_nor_silences_the_others(graph):
    node = graph.create("testAdd")
    graph.subscribe(lambda event: 1 / 0)
    events = listening(graph)
    with pytest.warns(DgsimWarning, match="ZeroDivisionError"):
        node["a"] = 2
    assert node["a"].get() == 2
    assert Event("set", node["a"]) in events


def test_an_error_takes_back_the_whole_edit_and_leaves_no_undo_step(graph):
    a, b = chain(graph, 2)
    graph.clear_history()
    with pytest.raises(DgsimError, match="from -1000 to 1000"), graph.edit():
        graph.delete([a])
        graph.create("testSum")
        graph.time = 9
        b["b"] = 1e9
    assert (graph.nodes, graph.time, b["o"].get(), graph.undo()) == ([a, b], 1, 2, False)


def test_undoing_a_delete_brings_back_the_same_node_and_its_connections(graph):
    a, b, c = chain(graph, 3)
    graph.delete([b])
    with pytest.raises(ValueError, match="was deleted"):
        b["o"].get()
    graph.undo()
    a["a"] = 10
    assert (graph.nodes, c["o"].get()) == ([a, b, c], 13)


def test_a_new_edit_drops_what_could_be_redone(graph):
    node = graph.create("testAdd")
    node["a"] = 1
    assert (graph.undo(), node["a"].get(), graph.redo(), node["a"].get()) == (True, 0, True, 1)
    graph.undo()
    node["b"] = 2
    assert not graph.redo()


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("box", ["box", "box1"]),
        ("box7", ["box7", "box8"]),
        ("box#", ["box1", "box2"]),
        ("3 a-b", ["_a_b", "_a_b1"]),
    ],
)
def test_a_taken_name_gets_its_number_raised(graph, wanted, names):
    assert [graph.create("testAdd", wanted).name for _ in names] == names
