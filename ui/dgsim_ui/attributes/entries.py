"""Sorting a node's attributes into sections of rows."""

from __future__ import annotations

import collections

from dgsim.graph import Attribute, Node
from dgsim.nodes.nucleus.maps import Maps
from dgsim_ui.attributes.wording import nice_name

Entry = Attribute | Maps  # what one row shows

_GENERAL, _EXTRA, _WIRING = "Attributes", "Extra Attributes", "Inputs and Outputs"
# Other sections come between these, in the order of their declaration.
_FIRST = (
    *("Body", "Force", "Constraint", "Solver", "Material", "Resolution", "Collisions", "Dynamic Properties"),
    *("Gravity and Wind", "Ground Plane", "Pinning", "Attach", "Maps", "Air", "Pressure"),
    *("Plasticity", "Tearing", "Breakage", "Simulation Data"),
)
_LAST = (
    "Color Balance",
    "UV Coordinates",
    "Sides",
    "Transform",
    "Pivots",
    "Display",
    "Report",
    _EXTRA,
    _WIRING,
)
_CLOSED = ("Maps", "Pivots", "Report", _WIRING)
_ROWS_OPEN_AT_FIRST = 22


def attribute_of(entry: Entry) -> Attribute:
    """A map goes by its `xMap`."""
    return entry.texture if isinstance(entry, Maps) else entry


def attributes_in(entry: Entry) -> list[Attribute]:
    return list(entry.attributes if isinstance(entry, Maps) else entry.walk())


def sections_of(node: Node) -> dict[str, list[Entry]]:
    maps = {
        attribute.name: declared
        for base in type(node).__mro__[::-1]
        for declared in vars(base).values()
        if isinstance(declared, Maps)
        for attribute in declared.attributes
    }
    sections: dict[str, list[Entry]] = collections.defaultdict(list)
    for attribute in node.schema.roots:
        entry = maps.get(attribute.name, attribute)
        if not attribute.hidden and attribute_of(entry).name == attribute.name:
            sections[attribute.section or (_GENERAL if _is_setting(attribute) else _WIRING)].append(entry)
    for attribute in node.dynamic_attributes:
        if not attribute.hidden:
            sections[_EXTRA].append(attribute)

    def rank(title: str) -> int:
        return (
            _FIRST.index(title) - len(_FIRST)
            if title in _FIRST
            else _LAST.index(title) + 1
            if title in _LAST
            else 0
        )

    return {title: sections[title] for title in sorted(sections, key=rank)}


def _is_setting(attribute: Attribute) -> bool:
    is_plain = all(part.family in ("number", "string", "compound") for part in attribute.walk())
    return is_plain and attribute.input and not getattr(attribute, "follows_scene", False)


def open_at_first(sections: dict[str, list[Entry]]) -> set[str]:
    """Enough of the first sections to fill the panel."""
    titles, rows = set(), 0
    for title, entries in sections.items():
        if title == _EXTRA or (rows < _ROWS_OPEN_AT_FIRST and title not in _CLOSED):
            titles.add(title)
            rows += sum(not attribute_of(entry).inert for entry in entries)
    return titles or set(sections)


def found_by(search: str, sections: dict[str, list[Entry]]) -> set[Entry]:
    """The entries whose names or section hold every word, or failing any such, those whose docs do."""
    words = search.lower().split()

    def names(title: str, entry: Entry) -> str:
        parts = attributes_in(entry) if isinstance(entry, Attribute) else [entry.texture, entry.of]
        return " ".join([title, *(f"{part.name} {nice_name(part.name)}" for part in parts)]).lower()

    def by_name(title: str, entry: Entry) -> bool:
        shorts, text = [part.short.lower() for part in attributes_in(entry)], names(title, entry)
        return all(word in text or word in shorts for word in words)

    listed = [(title, entry) for title, entries in sections.items() for entry in entries]
    return {entry for title, entry in listed if by_name(title, entry)} or {
        entry for _, entry in listed if all(word in attribute_of(entry).doc.lower() for word in words)
    }
