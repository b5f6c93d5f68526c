"""Presets: named values for the attributes of one node type. One's own are JSON files, and Maya's are MEL."""

from __future__ import annotations

import collections
import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from dgsim.base.errors import DgsimError
from dgsim.base.files import atomic_path

VERSION = 1
EXTENSION = ".json"
MAYA_EXTENSION = ".mel"
PATH_VARIABLE = "DGSIM_PRESET_PATH"
_FORMAT = "dgsim preset"
_KEYS = ("format", "version", "type", "metres_per_unit", "values", "fabric")


@attrs.frozen
class Preset:
    type_name: str
    values: Mapping[str, Any]  # by attribute
    fabric: Mapping[str, Any] | None = None  # of a cloth: its fabric's values, or empty to have none
    metres_per_unit: float | None = None  # of its lengths, if they are to be converted
    origin: str = ""  # its name or its file, for messages
    is_mayas: bool = False  # from one of Maya's files, which alone have the next two
    elements: Mapping[str, list[int]] = attrs.Factory(dict)  # the only ones that each array keeps
    lines: Mapping[str, int] = attrs.Factory(dict)  # of the values


def plain_name(name: str) -> str:
    """Case, spaces and hyphens do not tell presets apart."""
    return "".join(filter(str.isalnum, name)).lower()


def folders() -> list[Path]:
    """Where presets are looked up by name. They are saved in the first."""
    listed = filter(None, os.environ.get(PATH_VARIABLE, "").split(os.pathsep))
    return [Path(os.path.expanduser(folder)) for folder in list(listed) or ["~/.dgsim/presets"]]


def saved_presets(type_name: str) -> dict[str, Path]:
    """By name, with the earlier folders' first."""
    found: dict[str, Path] = {}
    for folder in folders():
        for extension in (EXTENSION, MAYA_EXTENSION):
            for path in sorted((folder / type_name).glob(f"[!.]*{extension}")):
                found.setdefault(path.stem, path)
    return found


def path_for_name(type_name: str, name: str) -> Path:
    """Where to save a preset of this name. Its folder is made."""
    if not re.fullmatch(r"\w[\w \-]*", name):
        raise DgsimError(
            f"'{name}' cannot name a preset; use letters and digits, or give a {EXTENSION} file."
        )
    folder = folders()[0] / type_name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DgsimError(f"{folder}: cannot make it ({error.strerror}); set {PATH_VARIABLE}.") from None
    alike = [path for path in folder.glob(f"*{EXTENSION}") if plain_name(path.stem) == plain_name(name)]
    return min(alike, default=folder / f"{name}{EXTENSION}")


def write_preset(path: Path, preset: Preset) -> None:
    parts = (_FORMAT, VERSION, preset.type_name, preset.metres_per_unit, preset.values, preset.fabric)
    document = {key: part for key, part in zip(_KEYS, parts, strict=True) if part is not None}
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_preset(path: Path) -> Preset:
    """The values themselves are checked when they are applied."""
    if path.suffix.lower() == MAYA_EXTENSION:
        return _read_mayas(path)
    document = _parsed(path)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise DgsimError(f"{path}: its 'format' is not '{_FORMAT}'; give a file that savePreset wrote.")
    version, unit = document.get("version"), document.get("metres_per_unit")
    if isinstance(version, int | float) and version > VERSION:
        raise DgsimError(
            f"{path}: it has version {version} of the preset format, and this dgsim reads up to {VERSION}; "
            "upgrade dgsim."
        )
    if strange := [key for key in document if key not in _KEYS]:
        raise DgsimError(f"{path}: it has the unknown key '{strange[0]}'; attributes go inside 'values'.")
    is_unit = isinstance(unit, int | float) and 0 < unit <= sys.float_info.max
    needs = {
        "'version' to be a whole number from 1": version in range(1, VERSION + 1),
        "'type' to be a node type's name": isinstance(document.get("type"), str),
        "'values' to map attributes to values": isinstance(document.get("values"), dict),
        "'fabric' to map attributes to values": isinstance(document.get("fabric", {}), dict),
        "'metres_per_unit' to be above 0": is_unit or "metres_per_unit" not in document,
    }
    if unmet := [need for need, is_met in needs.items() if not is_met]:
        raise DgsimError(f"{path}: a preset needs {unmet[0]}; correct that, or save it again.")
    return Preset(document["type"], document["values"], document.get("fabric"), unit, str(path))


def _read_mayas(path: Path) -> Preset:
    from dgsim.formats.mel import read_attribute_preset

    read = read_attribute_preset(path)
    return Preset(
        read.type_name,
        read.values,
        {},
        origin=str(path),
        is_mayas=True,
        elements=read.elements,
        lines=read.lines,
    )


def _parsed(path: Path) -> Any:
    from dgsim.formats.json_text import parse_json
    from dgsim.formats.source import read_bytes

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in collections.Counter(key for key, _ in pairs).most_common(1):
            if count > 1:
                raise DgsimError(f"{path}: it has '{key}' twice; keep one.")
        return dict(pairs)

    content = read_bytes(path, most="bytes of JSON")
    try:
        return parse_json(content, path, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise DgsimError(f"{path}, line {error.lineno}: it is not JSON ({error.msg}); correct it.") from None
    except ValueError:
        raise DgsimError(f"{path}: it is not JSON text; save it as UTF-8.") from None
