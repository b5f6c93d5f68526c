"""Maya's attribute presets. They are MEL, but only their literal values are read: nothing is run."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs

from dgsim.base.errors import DgsimError
from dgsim.formats.mel import tree
from dgsim.formats.mel.scanner import MelError
from dgsim.formats.mel.statements import read_mel

_REMEDY = "give a file that Maya's Save Preset wrote"


@attrs.define
class AttributePreset:
    type_name: str
    values: dict[str, Any] = attrs.Factory(dict)  # by attribute, such as "fieldScale[0].fieldScale_Position"
    elements: dict[str, list[int]] = attrs.Factory(dict)  # the only ones that each array keeps
    lines: dict[str, int] = attrs.Factory(dict)  # of each of both


def read_attribute_preset(path: Path) -> AttributePreset:
    script = read_mel(path)
    if script.procedures:
        raise MelError(str(path), script.procedures[0].line, f"a preset has no procedures; {_REMEDY}.")
    calls = [(statement.line, _words(statement, path)) for statement in script.body]
    match calls[:1]:
        case [(_, ["startAttrPreset", str(type_name)])]:
            preset = AttributePreset(type_name)
        case _:
            raise DgsimError(f"{path}: it does not begin with startAttrPreset; {_REMEDY}.")
    if calls[-1][1] != ["endAttrPreset"]:
        fault = "endAttrPreset does not end the file, which seems cut short; copy it again."
        raise MelError(str(path), calls[-1][0], fault)
    for line, words in calls[1:-1]:
        match words:
            case ["blendAttr", str(name), *numbers] if _are(numbers, int, float):
                preset.values[name] = numbers[0] if len(numbers) == 1 else tuple(numbers)
            case ["blendAttrStr" | "blendAttrString", str(name), str(text)]:
                preset.values[name] = text
            case ["removeMultiInstancesNotInList", str(name), list(kept)] if not kept or _are(kept, int):
                preset.elements[name] = kept
            case _:
                fault = f"this {words[0]} is no attribute with its value; {_REMEDY}."
                raise MelError(str(path), line, fault)
        preset.lines[name] = line
    return preset


def _are(values: list[Any], *kinds: type) -> bool:
    return bool(values) and all(isinstance(value, kinds) for value in values)


def _words(statement: tree.Statement, path: Path) -> list[Any]:
    def literal(part: object) -> Any:
        match part:
            case tree.Literal(value):
                return value
            case tree.Unary("-", tree.Literal(int(value) | float(value))):
                return -value
            case tree.ArrayOf(items):
                return list(map(literal, items))
            case tree.Evaluation(_, tree.Call(name, arguments)):
                return [name, *map(literal, arguments)]
        raise MelError(str(path), statement.line, f"this is code, and a preset is never run; {_REMEDY}.")

    is_call = isinstance(statement, tree.Evaluation) and isinstance(statement.expression, tree.Call)
    return literal(statement if is_call else None)
