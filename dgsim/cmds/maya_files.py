"""What the `file` command does with Maya's scenes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dgsim.base.errors import DgsimError, FlagError
from dgsim.base.wording import some
from dgsim.cmds.current import scene
from dgsim.cmds.replacing import replaceMesh
from dgsim.formats.maya_ascii import binary_advice
from dgsim.formats.source import read_bytes
from dgsim.scene.maya import Report
from dgsim.scene.maya.review import needed_meshes


def is_maya_scene(path: Path) -> bool:
    """By its extension. A binary one is refused, unless it is text under that name."""
    if path.suffix.lower() == ".mb" and not (
        os.path.isfile(path) and read_bytes(path, 12) == b"//Maya ASCII"
    ):
        raise binary_advice(path)
    return path.suffix.lower() in (".ma", ".mb")


def pairs_of(flag: str, given: Any, example: str) -> dict[str, str]:
    """From a dictionary, or from one or more texts with `=` in them."""
    items = given.items() if isinstance(given, Mapping) else None
    if items is None:
        texts = given if isinstance(given, list | tuple) else [] if given is None else [given]
        items = [str(text).partition("=")[::2] for text in texts]  # type: ignore[assignment]
    found = {str(key): str(value) for key, value in items or ()}
    if wrong := [key for key, value in found.items() if not key or not value or "\0" in value]:
        raise FlagError(f"The {flag} of '{wrong[0]}' is incomplete; write it as in {example}.")
    return found


def file_and_object(text: str) -> tuple[str, str | None]:
    """`FILE:OBJECT`, though both a drive's letter and an object's namespace end in a colon too."""
    cuts = [place for place, letter in enumerate(text) if letter == ":"]
    if os.path.isfile(os.path.expanduser(text)):
        return text, None
    found = [cut for cut in cuts if os.path.isfile(os.path.expanduser(text[:cut]))]
    cut = next(iter(found or [cut for cut in cuts if cut > 1]), len(text))
    return text[:cut], text[cut + 1 :] or None


def replace_meshes(replacements: Mapping[str, str], report: Report | None) -> None:
    shapes = [replaceMesh(mesh, *file_and_object(source)) for mesh, source in replacements.items()]
    if report and shapes:
        report.missing_meshes = {
            name: why for name, why in report.missing_meshes.items() if name not in shapes
        }
        report.needed_meshes = [name for name in report.needed_meshes if name not in shapes]
        report.note(f"Replaced from files: {some(shapes)}.")


def check_meshes_supplied(source: Path) -> None:
    """Name at once every mesh that the simulation would stop for."""
    if lacking := needed_meshes(scene().nodes):
        listed = "".join(f"\n  {shape}, behind {history}" for shape, history in lacking.items())
        raise DgsimError(
            f"{source}: the simulation needs meshes that lie behind history which dgsim lacks:{listed}\n"
            f"Export each from Maya, and supply it as in --replace {next(iter(lacking))}=FILE:OBJECT."
        )
