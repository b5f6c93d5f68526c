"""Whatever was edited, undone and read before, every plug reads as it does in a graph built afresh."""

import contextlib
import warnings

import sample_nodes  # noqa: F401  (registers its types)
from hypothesis import given, settings
from hypothesis import strategies as st

import dgsim.nodes  # noqa: F401
from dgsim import DgsimError, DgsimWarning
from dgsim.graph import Graph

INPUTS = {
    "testAdd": ["a", "b", "vx", "vz"],
    "testSum": ["i[0]", "i[3]"],
    "testClock": ["a", "t"],
    "testDelay": ["a"],
    "transform": ["tx", "ry"],
}
OUTPUTS = {**{kind: ["o"] for kind in INPUTS}, "testAdd": ["o", "ovx", "ov", "v"], "transform": ["t", "wm"]}
ACTIONS = ["create", "delete", "parent", "set", "reset", "disconnect", "compound", "undo", "redo", "time"]
ACTIONS += ["connect", "read", "read_at"] * 4 + ["failure"]

numbers = st.integers(0, 11)
steps = st.lists(st.tuples(st.sampled_from(ACTIONS), numbers, numbers, numbers), min_size=30, max_size=80)


def pick(items, number):
    return items[number % len(items)]


def description(graph):
    """All that an edit can change but the time, as plain data."""
    return [
        (
            node.type_name,
            node.path,
            sorted((plug.name, plug.stored_value) for plug in node.touched_plugs() if plug.is_set),
            [(plug.name, plug.source.node.path, plug.source.name) for plug in node.incoming()],
        )
        for node in graph.nodes
    ]


def rebuilt(graph):
    fresh, twins = Graph(), {}
    for node in graph.nodes:
        twins[node] = fresh.create(node.type_name, node.name, twins.get(node.parent))
    for kind in description(graph):
        for name, value in kind[2]:
            fresh.node(kind[1])[name] = value
        for name, source, source_name in kind[3]:
            fresh.node(source)[source_name] >> fresh.node(kind[1])[name]
    fresh.time = graph.time
    return twins


def assert_reads_afresh(plug, twins, time=None):
    twin = twins[plug.node][plug.name]
    now = twin.node.graph.time
    twin.node.graph.time = now if time is None else time
    assert repr(plug.get(time)) == repr(twin.get())
    twin.node.graph.time = now


def edit(graph, action, i, j, k):
    node, other = pick(graph.nodes, i), pick(graph.nodes, j)
    plug = node[pick(INPUTS[node.type_name], k)]
    match action:
        case "create":
            graph.create(pick(list(INPUTS), k))
        case "delete" if len(node.walk()) < len(graph.nodes):
            graph.delete([node])
        case "parent" if node.in_hierarchy:
            node.set_parent(other if other.in_hierarchy else None)
        case "set":
            plug.set(j)
        case "reset":
            plug.reset()
        case "connect":
            other[pick([*OUTPUTS[other.type_name], "o", *INPUTS[other.type_name]], k)].connect(
                plug, force=True
            )
        case "compound":
            other["ov"].connect(node["t" if node.in_hierarchy else "v"], force=True)
        case "disconnect" if node.incoming():
            pick(node.incoming(), k).disconnect()
        case "failure":
            plug.set(j)
            other[OUTPUTS[other.type_name][-1]].get()
            graph.delete([other])
            raise DgsimError("stopped half way")


@settings(max_examples=150)
@given(steps)
def test_random_edits_undos_and_reads(steps):
    graph = Graph()
    for kind in [*INPUTS, "testAdd", "transform"]:
        graph.create(kind)
    graph.clear_history()
    done, undone = [description(graph)], []
    for action, i, j, k in steps:
        node = pick(graph.nodes, i)
        if action.startswith("read"):
            plug = node[pick(OUTPUTS[node.type_name], j)]
            assert_reads_afresh(plug, rebuilt(graph), k % 4 if action == "read_at" else None)
        elif action == "time":
            graph.time = k % 4
        elif action == "undo":
            undone += [done.pop()] if graph.undo() else []
        elif action == "redo":
            done += [undone.pop()] if graph.redo() else []
        else:
            revision = graph.revision
            with contextlib.suppress(DgsimError), warnings.catch_warnings():
                warnings.simplefilter("ignore", DgsimWarning)
                with graph.edit():
                    edit(graph, action, i, j, k)
                if graph.revision != revision:
                    done, undone = [*done, description(graph)], []
        assert description(graph) == done[-1]
    twins = rebuilt(graph)
    for node in graph.nodes:
        for name in OUTPUTS[node.type_name]:
            assert_reads_afresh(node[name], twins)
