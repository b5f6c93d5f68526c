"""Commands that list and describe attributes."""

from __future__ import annotations

import fnmatch
from typing import Any

import numpy as np

from dgsim.base.errors import DgsimError, FlagError, MissingNameError, suggestion
from dgsim.cmds.flags import check_flags, check_type, command, one_flag
from dgsim.cmds.resolve import find_node, find_targets, flattened
from dgsim.graph import Attribute, Compound, Enum, Matrix, Message, Plug
from dgsim.graph.numbers import Number
from dgsim.graph.schema import name_table, node_type


@command(
    edits=False,
    st="string",
    k="keyable",
    ud="userDefined",
    r="read",
    w="write",
    c="connectable",
    se="settable",
    l="locked",
    u="unlocked",
    v="visible",
    s="scalar",
    lf="leaf",
    m="multi",
    sn="shortNames",
)
def listAttr(
    *objects: Any,
    string: Any = None,
    keyable: bool = False,
    userDefined: bool = False,
    read: bool = False,
    write: bool = False,
    connectable: bool = False,
    settable: bool = False,
    locked: bool = False,
    unlocked: bool = False,
    visible: bool = False,
    scalar: bool = False,
    leaf: bool = False,
    multi: bool = False,
    shortNames: bool = False,
) -> list[str] | None:
    """The attributes of nodes, or those inside plugs, that pass every test given; None if there are none.

    `string` is a pattern or a list of them. `multi` lists the elements in use in place of their arrays.
    """
    patterns = [str(pattern) for pattern in flattened([string])]

    def passes(plug: Plug) -> bool:
        attribute = plug.attribute
        tests = [
            (patterns, any(fnmatch.fnmatchcase(attribute.name, pattern) for pattern in patterns)),
            (keyable, plug.keyable and not plug.children),
            (userDefined, attribute.name not in plug.node.schema.by_name),
            *[(read, attribute.output), (write, attribute.input), (connectable, attribute.connectable)],
            *[(settable, plug.settable), (locked, plug.locked), (unlocked, not plug.locked)],
            *[(visible, not attribute.hidden), (scalar, isinstance(attribute, Number) and not plug.is_array)],
        ]
        return all(holds for asked, holds in tests if asked)

    def spelled(plug: Plug) -> str:
        name = plug.attribute.short if shortNames else plug.attribute.name
        name += f"[{plug.index}]" if multi and plug.index is not None else ""
        arrays = [above for above in plug.lineage()[1:] if above.index is not None]
        return f"{spelled(arrays[0])}.{name}" if arrays and not leaf else name

    roots: list[Plug] = []
    for target in find_targets(objects, "listAttr"):
        roots += [target] if isinstance(target, Plug) else target.root_plugs()
    return [spelled(plug) for root in roots for plug in _expanded(root, multi) if passes(plug)] or None


def _expanded(plug: Plug, elements: bool) -> list[Plug]:
    if plug.is_array and elements:
        return [part for element in plug for part in _expanded(element, elements)]
    children = plug[0].children if plug.is_array and plug.attribute.children else plug.children
    return [plug, *(part for child in children for part in _expanded(child, elements))]


_QUESTIONS = {
    **{"ex": "exists", "ln": "longName", "sn": "shortName", "at": "attributeType", "m": "multi"},
    **{"k": "keyable", "h": "hidden", "w": "writable", "c": "connectable", "s": "storable"},
    **{"e": "enum", "msg": "message", "le": "listEnum", "ld": "listDefault", "lp": "listParent"},
    **{"lc": "listChildren", "nc": "numberOfChildren", "min": "minimum", "max": "maximum", "r": "range"},
    **{"mne": "minExists", "mxe": "maxExists", "re": "rangeExists", "smn": "softMin", "smx": "softMax"},
    **{"sme": "softMinExists", "sxe": "softMaxExists", "rd": "readable"},
}


@command(edits=False, n="node", typ="type", **_QUESTIONS)
def attributeQuery(name: str, /, *, node: Any = None, type: str | None = None, **question: bool) -> Any:
    """One fact about an attribute of a `node`, or of a node `type`.

    Ask with one of: exists, longName, shortName, attributeType, multi, keyable, hidden, readable, writable,
    connectable, storable, enum, message, listEnum, listDefault, listParent, listChildren, numberOfChildren,
    minimum, maximum, range, softMin, softMax, and minExists, maxExists, rangeExists, softMinExists or
    softMaxExists.
    """
    check_flags("attributeQuery", question, _QUESTIONS.values())
    for flag, is_on in question.items():
        check_type("attributeQuery", flag, is_on, "bool")
    asked = [flag for flag, is_on in question.items() if is_on]
    if one_flag("attributeQuery", node=node, type=type) == "node":
        owner = find_node(node)
        known = name_table([*owner.schema.roots, *owner.dynamic_attributes], owner)
    else:
        known = node_type(str(type)).schema.by_name
    if name not in known:
        if "exists" in asked:
            return False
        raise MissingNameError(f"{node or type}.{name}: there is no such attribute.{suggestion(name, known)}")
    answers = [flag == "exists" or _answer(known[name], flag) for flag in asked]
    if len(answers) == 1:
        return answers[0]
    if not answers or not all(isinstance(answer, bool) for answer in answers):
        raise FlagError("attributeQuery: ask one question, or several that have a yes or a no as the answer.")
    return all(answers)


_LIMITS = {"minimum": ["min"], "maximum": ["max"], "range": ["min", "max"], "min": ["min"], "max": ["max"]}
_LIMITS |= {"softMin": ["soft_min"], "softMax": ["soft_max"]}
_FIELDS = {
    "longName": "name",
    "shortName": "short",
    "multi": "array",
    "readable": "output",
    "writable": "input",
}


def _answer(attribute: Attribute, flag: str) -> Any:
    if fields := _LIMITS.get(flag.removesuffix("Exists")):
        limits = [getattr(attribute, field, None) for field in fields]
        if flag.endswith("Exists"):
            return None not in limits
        if None in limits:
            raise DgsimError(f"attributeQuery: {attribute.name} has no {flag}; ask whether it exists first.")
        return np.array(limits, float).tolist()
    match flag:
        case "attributeType":
            is_typed = not isinstance(attribute, Number | Compound | Matrix | Message)
            return "typed" if is_typed else attribute.type
        case "enum" | "message":
            return attribute.type == flag
        case "listEnum":
            return [_enum_text(attribute.labels)] if isinstance(attribute, Enum) else None
        case "listDefault":
            return [float(part.default) for part in attribute.walk() if isinstance(part, Number)] or None
        case "listParent":
            return [attribute.parent.name] if attribute.parent else None
        case "listChildren":
            return [child.name for child in attribute.children] or None
        case "numberOfChildren":
            return [len(attribute.children)] if attribute.children else None
    return getattr(attribute, _FIELDS.get(flag, flag))


def _enum_text(labels: dict[str, int]) -> str:
    implied = [0, *(number + 1 for number in labels.values())]
    pairs = zip(labels.items(), implied, strict=False)
    return ":".join(label if number == usual else f"{label}={number}" for (label, number), usual in pairs)
