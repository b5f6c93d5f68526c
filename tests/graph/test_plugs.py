import numpy as np
import pytest
from sample_nodes import chain

from dgsim import DgsimError, DgsimWarning
from dgsim.graph import (
    Bool,
    Enum,
    Float,
    FloatArray,
    Graph,
    Int,
    IntArray,
    Matrix,
    Node,
    String,
    VectorArray,
)


@pytest.fixture
def graph():
    return Graph()


def with_attribute(graph, attribute):
    node = graph.create("testAdd")
    node.add_attribute(attribute)
    return node[attribute.name]


def test_long_and_short_names_give_one_plug(graph):
    node = graph.create("testAdd")
    assert node["first"] is node["a"]
    assert node["vectorY"] is node["vy"] is node["v.vy"] is node["vector"]["vectorY"]


def test_an_unknown_attribute_suggests_the_nearest(graph):
    with pytest.raises(ValueError, match=r"testAdd1\.secnd: .* Did you mean 'second'"):
        graph.create("testAdd")["secnd"]


def test_compounds_connect_whole_or_by_child(graph):
    a, b, c = (graph.create("testAdd") for _ in range(3))
    a["v"] = 1, 2, 3
    a["ov"] >> b["v"]
    a["ovx"] >> c["vy"]
    assert (b["v"].get(), c["v"].get()) == ((3, 2, 1), (0, 3, 0))
    a["vz"] = 9
    assert (b["vx"].get(), c["ovy"].get()) == (9, 9)
    with pytest.raises(DgsimError, match="part of"):
        c["o"] >> b["vx"]


def test_arrays_are_sparse(graph):
    total, term = graph.create("testSum"), graph.create("testAdd")
    term["a"], total["terms[7]"] = 1, 10
    term["o"] >> total["terms"][2]
    assert total["terms"][40].get() == 0
    assert (total["terms"].get(), total["o"].get()) == ({2: 1, 7: 10}, 11)
    assert total["terms"].next_element().index == 0
    total["terms"][7].reset()
    assert (total["terms"].indices, total["o"].get()) == ([2], 1)


def test_a_cycle_is_refused_with_its_path(graph):
    a, b = chain(graph, 2)
    path = "testAdd2.total -> testAdd1.first -> testAdd1.total -> testAdd2.first -> testAdd2.total"
    with pytest.raises(DgsimError, match=path):
        b["o"] >> a["a"]
    assert (a["a"].source, b["o"].get()) == (None, 2)


def test_a_cycle_of_nodes_that_is_not_one_of_plugs_is_allowed(graph):
    a, b = chain(graph, 2)
    b["o"] >> a["vx"]
    assert a["ovz"].get() == 2


def test_a_plug_has_one_source_and_keeps_its_value_when_that_goes(graph):
    a, b, c = chain(graph, 3)
    with pytest.raises(DgsimError, match="use force"):
        a["o"] >> c["a"]
    with pytest.raises(DgsimError, match="disconnect it first"):
        c["a"] = 1
    with pytest.warns(DgsimWarning, match="already connected"):
        b["o"] >> c["a"]
    c["a"].disconnect()
    graph.delete([a])
    assert (b["a"].get(), c["a"].get()) == (1, 2)


def test_a_lock_covers_children_sets_and_connections(graph):
    a, b = graph.create("testAdd"), graph.create("testAdd")
    a["v"].locked = True
    for edit in (lambda: a["vx"].set(1), lambda: b["o"] >> a["vx"], lambda: b["ov"] >> a["v"]):
        with pytest.raises(DgsimError, match=r"setAttr\('testAdd1.vector', lock=False\)"):
            edit()


@pytest.mark.parametrize(
    ("attribute", "given", "held"),
    [
        (Int("x", name="x"), 3.0, 3),
        (Bool("x", name="x"), 1.0, True),
        (Enum("x", name="x", labels={"low": 0, "high": 5}), "High", 5),
        (Enum("x", name="x", labels=["low", "high"]), np.float32(1), 1),
        (IntArray("x", name="x"), [1.0, 2.0], [1, 2]),
        (VectorArray("x", name="x"), [(1, 2, 3)], [[1, 2, 3]]),
        (Matrix("x", name="x"), list(range(16)), np.arange(16).reshape(4, 4)),
    ],
)
def test_values_take_their_attributes_form(graph, attribute, given, held):
    plug = with_attribute(graph, attribute)
    plug.set(given)
    assert np.array_equal(plug.get(), held)


@pytest.mark.parametrize(
    ("attribute", "given"),
    [
        (Float("x", name="x"), float("nan")),
        (Float("x", name="x"), "1"),
        (Float("x", name="x", min=0), -1),
        (Int("x", name="x"), 1.5),
        (Bool("x", name="x"), 2),
        (Enum("x", name="x", labels=["low", "high"]), 2),
        (String("x", name="x"), 1),
        (FloatArray("x", name="x"), [1, np.inf]),
        (IntArray("x", name="x"), [2**40]),
        (VectorArray("x", name="x"), [(1, 2), (1, 2, 3)]),
        (Matrix("x", name="x"), [1, 2, 3]),
    ],
)
def test_a_bad_value_names_its_plug_and_changes_nothing(graph, attribute, given):
    plug = with_attribute(graph, attribute)
    with pytest.raises(DgsimError, match=r"testAdd1\.x cannot .*; give"):
        plug.set(given)
    assert not plug.is_set


def test_a_stored_array_is_a_read_only_copy(graph):
    plug, given = with_attribute(graph, FloatArray("x", name="x")), np.ones(3)
    plug.set(given)
    given[0] = 5
    assert plug.get().tolist() == [1, 1, 1]
    assert not plug.get().flags.writeable


def test_a_connection_converts_and_clamps_numbers_and_refuses_other_types(graph):
    a, b = graph.create("testAdd"), graph.create("testAdd")
    count = with_attribute(graph, Int("n", name="count"))
    a["a"] = 1e4 + 0.6
    a["o"] >> b["b"], a["o"] >> count
    assert (b["b"].get(), count.get()) == (1000, 10_001)
    with pytest.raises(DgsimError, match="incompatible"):
        a["o"] >> with_attribute(graph, String("s", name="text"))


def test_removing_an_attribute_breaks_its_connections_and_can_be_undone(graph):
    plug, reader = with_attribute(graph, Float("x", 4, name="extra")), graph.create("testAdd")
    plug >> reader["a"]
    plug.node.remove_attribute("x")
    assert ("extra" in plug.node, reader["a"].source, reader["o"].get()) == (False, None, 4)
    graph.undo()
    assert reader["a"].source is plug.node["extra"]


def test_a_faulty_declaration_is_refused():
    with pytest.raises(DgsimError, match="two attributes named 'x'"):
        type("Twice", (Node,), {"one": Float("x"), "two": Float("x")})
    with pytest.raises(DgsimError, match="exists already"):
        type("Other", (Node,), {}, type_name="testAdd")
