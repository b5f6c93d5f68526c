"""Fitting one of Maya's preset files to a node. Maya saves every attribute, and dgsim lacks some."""

from __future__ import annotations

from pathlib import PureWindowsPath
from typing import Any

from dgsim.base.errors import DgsimError, MissingNameError, warn
from dgsim.graph import FilePath, Node, Plug, String, Time
from dgsim.graph.numbers import Number
from dgsim.scene.presets import Preset

_MOST_NAMED = 8


def shipped_name(path: str) -> str | None:
    """`silk` for `…/attrPresets/nCloth/silk.mel`, with either kind of slash."""
    parts = PureWindowsPath(path)
    return parts.stem if parts.parent.parent.name.lower() == "attrpresets" else None


def fitted_values(preset: Preset, node: Node) -> list[tuple[Plug, Any]]:
    """The plugs to set, with checked values. The attributes that the node lacks are named in a warning."""
    fitted, lacking = [], []
    for name, value in preset.values.items():
        try:
            plug = node[name]
            if _is_setting(plug):
                fitted.append((plug, plug.attribute.checked(value, plug)))
        except MissingNameError:
            lacking.append(name)
        except DgsimError as error:
            raise DgsimError(f"line {preset.lines[name]}: {error}") from None
    if lacking:
        more = f" and {len(lacking) - _MOST_NAMED} more" if len(lacking) > _MOST_NAMED else ""
        warn(f"{preset.origin}: left out what {node} lacks here: {', '.join(lacking[:_MOST_NAMED])}{more}.")
    return fitted


def remove_other_elements(preset: Preset, node: Node) -> None:
    """Of ramps, whose points would otherwise mix with the preset's."""
    for name, kept in preset.elements.items():
        if name in node and node[name].is_array:
            for element in node[name]:
                if element.index not in kept and not any(it.source or it.locked for it in element.walk()):
                    element.reset()


def _is_setting(plug: Plug) -> bool:
    """Maya's presets also hold the results and the time of the moment at which they were saved."""
    attribute = plug.attribute
    if plug.is_array:
        raise DgsimError(f"{plug} is an array; give an element, as in {plug.name}[0].")
    if plug.children:
        return all(map(_is_setting, plug.children))
    is_wired_time = plug.source and (isinstance(attribute, Time) or attribute.name == "startFrame")
    is_input = attribute.input and attribute.storable and not (attribute.computed or is_wired_time)
    return is_input and isinstance(attribute, Number | String) and not isinstance(attribute, FilePath)
