"""The scene on which commands act."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

import attrs

import dgsim.nodes  # noqa: F401  (registers the node types)
from dgsim.graph import Graph, Node, Plug
from dgsim.scene.maya import Report


@attrs.define
class Document:
    """A graph, and the file that it belongs to."""

    graph: Graph
    path: Path | None = None
    saved_edit: object = attrs.Factory(lambda self: self.graph.last_edit, takes_self=True)
    report: Report | None = None  # on the Maya scene that was read last
    nucleus: Node | None = None  # that a script chose for new bodies; as in Maya, it is not saved

    @property
    def is_modified(self) -> bool:
        return self.graph.last_edit is not self.saved_edit


_document: Document | None = None


def new_graph() -> Graph:
    """An empty scene, which holds only `time1`."""
    graph = Graph()
    graph.create("time")
    graph.clear_history()
    return graph


def document() -> Document:
    global _document
    if _document is None:
        _document = Document(new_graph())
    return _document


def scene() -> Graph:
    """The graph of the current scene. A new or opened scene has another."""
    return document().graph


@contextlib.contextmanager
def trying_scene(graph: Graph) -> Iterator[None]:
    """Commands inside act on another graph, and the current scene stays as it is."""
    global _document
    old, _document = _document, Document(graph)
    try:
        yield
    finally:
        _document = old


def replace_scene(graph: Graph, path: Path | None = None) -> None:
    global _document
    old, _document = _document, Document(graph, path)
    if old:
        old.graph.close()


def scene_time() -> Plug:
    return scene().node("time1")["outTime"]
