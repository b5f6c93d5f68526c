"""The text of the attribute reference."""

from __future__ import annotations

import collections
import inspect
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dgsim.cmds.handles import node_types
from dgsim.graph import Attribute, Compound, DagNode, Enum, Matrix, Node
from dgsim.graph.numbers import Number
from dgsim.graph.plugins import plugin_of

MARK = "<!-- Written by `dgsim docs` from the node types' schemas. Edit those, not this page. -->"
INDEX = "index.md"

_CONNECTIONS, _GENERAL, _NO_EFFECT = "Inputs and outputs", "Common to all nodes of its kind", "No effect"
_COLUMNS = ("Attribute", "Type", "Default", "Range", "Unit", "Flags", "Description")
_FLAGS = {
    "output": "It can be the source of a connection.",
    "input": "It can be set, or be the destination of a connection.",
    "connectable": "It takes connections.",
    "storable": "Scenes save its value.",
    "keyable": "Keying the whole node keys it.",
    "hidden": "Editors do not show it.",
    "array": "It has numbered elements, as in `pins[0]`.",
}


def documented_types() -> list[type[Node]]:
    """dgsim's own, and those of the loaded plug-ins."""
    return [kind for kind in node_types() if kind.__module__.startswith("dgsim.") or plugin_of(kind)]


def picture_name(type_name: str, attribute_name: str) -> str:
    return f"{type_name}.{attribute_name}.jpg"


def pages(kinds: Sequence[type[Node]], pictures: Collection[str] = ()) -> dict[str, str]:
    """The text of each file, by its name. `pictures` are the names of the files in `images/`."""
    blocks = {_file_name(kind): _page(kind, pictures) for kind in kinds} | {INDEX: _index(kinds)}
    return {name: "\n\n".join([MARK, *filter(None, parts)]) + "\n" for name, parts in blocks.items()}


def _file_name(kind: type[Node]) -> str:
    name = re.sub(r"\W", "_", kind.type_name) + ".md"
    return f"node_{name}" if name.lower() == INDEX else name


def _index(kinds: Sequence[type[Node]]) -> Iterator[str]:
    yield "# Attribute reference"
    yield "A plug may be named by either name of its attribute: `ball.translateX` or `ball.tx`."
    for plugin in sorted(set(map(plugin_of, kinds))):
        yield f"## Plug-in `{plugin}`" if plugin else "## Node types"
        rows = [
            (f"[{kind.type_name}]({_file_name(kind)})", _description(kind).partition("\n\n")[0])
            for kind in kinds
            if plugin_of(kind) == plugin
        ]
        yield _table(("Node", "Description"), rows)
    yield "## Ranges and flags"
    yield "Setting a value outside its range is an error, and a connection is clamped to it."
    yield _table(("Flag", "Meaning"), _FLAGS.items())


def _description(kind: type[Node]) -> str:
    return inspect.cleandoc(kind.__doc__ or "")


def _page(kind: type[Node], pictures: Collection[str]) -> Iterator[str]:
    yield f"# {kind.type_name}"
    yield _description(kind)
    if plugin := plugin_of(kind):
        yield f"From the plug-in `{plugin}`."
    if bases := kind.type_names()[:-1]:
        yield f"It inherits from {', '.join(f'`{base}`' for base in bases)}, whose attributes are included."
    sections = _sections(kind)
    links = [f"[{title}](#{_anchor(title)})" for title in sections]
    yield " · ".join([*links, f"[All node types]({INDEX})"])
    for title, attributes in sections.items():
        yield f"## {title}"
        yield _table(_COLUMNS, (_row(attribute, kind) for attribute in attributes))
        for attribute in attributes:
            if (name := picture_name(kind.type_name, attribute.name)) in pictures:
                yield f"### {attribute.name}"
                yield f"![One scene at three values of {attribute.name}](images/{name})"


def _sections(kind: type[Node]) -> dict[str, list[Attribute]]:
    """In the order of declaration, but with what an artist seldom sets at the end."""
    sections: dict[str, list[Attribute]] = collections.defaultdict(list)
    for root in kind.schema.roots:
        if root.inert:
            title = _NO_EFFECT
        elif root in DagNode.schema.roots:
            title = _GENERAL
        else:
            title = root.section or _CONNECTIONS
        sections[title] += root.walk()
    last = ("Maps", _CONNECTIONS, _GENERAL, _NO_EFFECT)
    return dict(sorted(sections.items(), key=lambda item: last.index(item[0]) if item[0] in last else -1))


def _anchor(title: str) -> str:
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(text: str) -> str:
    return " ".join(text.replace("|", r"\|").split())


def _row(attribute: Attribute, kind: type[Node]) -> tuple[str, ...]:
    return (
        f"{'↳ ' if attribute.parent else ''}`{attribute.name}` (`{attribute.short}`)",
        attribute.type,
        _default(attribute),
        _range(attribute),
        attribute.unit,
        ", ".join(attribute.flags),
        _doc(attribute, kind),
    )


def _doc(attribute: Attribute, kind: type[Node]) -> str:
    if attribute.inert:
        return f"{attribute.doc} *No effect:* {attribute.inert}"
    needs = " and ".join(condition.text(kind.schema.by_name) for condition in attribute.applies_if)
    return f"{attribute.doc} *Applies while* {needs}." if needs else attribute.doc


def _default(attribute: Attribute) -> str:
    value: Any = attribute.default
    if attribute.computed:
        return "computed, and can be set" if attribute.setter else "computed"
    if isinstance(attribute, Compound):
        parts = [_default(child) for child in attribute.children]
        return f"({', '.join(parts)})" if all(parts) else ""
    if isinstance(attribute, Enum):
        return f"{value} ({attribute.label(value)})"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:.10g}"
    if isinstance(value, str):
        return f'`"{value}"`'
    if isinstance(attribute, Matrix) and np.array_equal(value, np.eye(4)):
        return "identity"
    if isinstance(value, np.ndarray):
        return f"`{value.tolist()}`" if value.size else "empty"
    return ""


def _range(attribute: Attribute) -> str:
    if isinstance(attribute, Enum):
        return ", ".join(f"{number} ({label})" for label, number in attribute.labels.items())
    if not isinstance(attribute, Number):
        return ""
    low, high = attribute.min, attribute.max
    if low is not None and high is not None:
        return f"{low:.10g} to {high:.10g}"
    return f"≥ {low:.10g}" if low is not None else f"≤ {high:.10g}" if high is not None else ""
