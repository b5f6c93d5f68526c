"""Maya's naming rules.

Nodes of the hierarchy may share a name if their parents differ, and are then told apart by paths such as
`group1|sheet`. Every other name is unique.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from dgsim.base.errors import DgsimError

if TYPE_CHECKING:
    from dgsim.graph.node import Node

_DIGITS = "0123456789"


def legal_name(name: str) -> str:
    """`name` with no leading digits, and with underscores for what a name cannot hold."""
    if name.isascii() and name.replace(":", "_").isidentifier() and name == name.strip(":"):
        return name
    legal = re.sub(r"[^A-Za-z0-9_:]", "_", name).strip(":").lstrip(_DIGITS + ":")
    if not legal:
        raise DgsimError(f"'{name}' cannot name a node; start it with a letter.")
    return legal


class Names:
    def __init__(self) -> None:
        self._nodes: dict[str, dict[Node | None, Node]] = {}  # by name, then by parent
        # Where the last search from each stem and number ended, so that naming n nodes is not quadratic.
        self._searches: dict[str, dict[int, int]] = {}

    def all(self) -> Iterable[str]:
        return self._nodes

    def add(self, node: Node) -> None:
        self._nodes.setdefault(node._name, {})[node._parent] = node

    def remove(self, node: Node) -> None:
        del self._nodes[node.name][node.parent]
        if not self._nodes[node.name]:
            del self._nodes[node.name]
            self._searches.pop(node.name.rstrip(_DIGITS), None)

    def free_name(self, wanted: str, node: Node, parent: Node | None) -> str:
        """`wanted` if `node` may have it there, else with its number raised. A last `#` asks for a number."""
        name = legal_name(wanted.removesuffix("#"))
        if wanted.endswith("#"):
            return self._numbered(name, 1)
        if not (namesakes := self._nodes.get(name)):
            return name
        if node.in_hierarchy:
            at_root = namesakes.get(None)
            rivals = [namesakes.get(parent), None if at_root and at_root.in_hierarchy else at_root]
        else:
            rivals = list(namesakes.values())
        if all(rival in (None, node) for rival in rivals):
            return name
        stem = name.rstrip(_DIGITS)
        return self._numbered(stem, int(name[len(stem) :][-18:] or 0) + 1)

    def _numbered(self, stem: str, first: int) -> str:
        searches = self._searches.setdefault(stem.rstrip(_DIGITS), {}) if stem[-1] not in _DIGITS else {}
        number = searches.get(first, first)
        while f"{stem}{number}" in self._nodes:
            number += 1
        searches[first] = number
        return f"{stem}{number}"

    def find(self, path: str) -> list[Node]:
        """Every node that a name, a partial path or a full path (`|group1|sheet`) matches."""
        *above, name = (part.lstrip(":") for part in path.split("|"))
        return [node for node in self._nodes.get(name, {}).values() if _lies_under(node, above)]

    def shortest_path(self, node: Node) -> str:
        """As little of a node's path as tells it from its namesakes."""
        path, above = node.name, node.parent
        if len(self._nodes.get(path, ())) < 2:
            return path
        while above and len(self.find(path)) > 1:
            path, above = f"{above.name}|{path}", above.parent
        return path if len(self.find(path)) == 1 else f"|{path}"


def _lies_under(node: Node, names: list[str]) -> bool:
    above = node.parent
    for depth, name in reversed(list(enumerate(names))):
        if above is None:
            return depth == 0 and not name
        if above.name != name:
            return False
        above = above.parent
    return True
