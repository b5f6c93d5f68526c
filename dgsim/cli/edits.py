"""`--quality` and `--set`: the user's changes to a scene, just before it is simulated."""

from __future__ import annotations

from collections.abc import Sequence

from dgsim import cmds
from dgsim.base.errors import DgsimError
from dgsim.cmds.resolve import find_plug
from dgsim.graph import Plug, String

_SWITCHES = {"on": 1.0, "true": 1.0, "yes": 1.0, "off": 0.0, "false": 0.0, "no": 0.0}


def apply_edits(quality: str | None, assignments: Sequence[str]) -> None:
    if quality:
        for nucleus in cmds.ls(type="nucleus"):
            cmds.setAttr(f"{nucleus}.solverQuality", str(quality))
    for assignment in assignments:
        assign(assignment)


def assign(assignment: str, option: str = "--set") -> None:
    plug, _, text = (part.strip() for part in assignment.partition("="))
    node, _, attribute = plug.partition(".")
    if not (node and attribute and text):
        raise DgsimError(f"{option} is '{assignment}'; write it as in nClothShape1.friction=0.3.")
    try:
        for target in matching_plugs(plug):
            cmds.setAttr(target, *([text] if isinstance(target.attribute, String) else _values(text)))
    except DgsimError as error:
        raise DgsimError(f"{option} {assignment}: {error}") from None


def matching_plugs(name: str) -> list[Plug]:
    """The node's name may have wildcards."""
    node, _, attribute = name.partition(".")
    return [find_plug(f"{match}.{attribute}") for match in cmds.ls(node) or [node]]


def _values(text: str) -> list[float] | list[str]:
    """A switch, or one or more numbers, or else text such as an enum's label."""
    if text.lower() in _SWITCHES:
        return [_SWITCHES[text.lower()]]
    try:
        return [float(word) for word in text.strip("()[]").replace(",", " ").split()]
    except ValueError:
        return [text]
