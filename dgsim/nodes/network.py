"""Maya's node for a script's own data."""

from __future__ import annotations

from dgsim.graph import Message, Node


class Network(Node, type_name="network"):
    """Computes nothing. Scripts add attributes to it, to hold settings and to find their nodes again."""

    affects_nodes = Message("a", name="affects", array=True, doc="Relates it to the nodes that it affects.")
    affected_by_nodes = Message("ab", name="affectedBy", array=True, doc="Relates it to those affecting it.")
