"""What a menu item is made of, and the options that follow from its command's signature."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

import attrs

from dgsim import cmds
from dgsim.graph import Attribute, Bool, Enum, Float3, Shape
from dgsim.graph.numbers import Number
from dgsim.graph.schema import node_type
from dgsim.nodes.transform import Transform
from dgsim_ui.session import Session

Kind = Literal["text", "number", "vector", "switch", "choice", "open", "save"]
Operands = tuple[Any, ...]
Flags = dict[str, Any]

_KINDS: dict[str, Kind] = {"bool": "switch", "float": "number", "str": "text"}


@attrs.frozen
class Option:
    """One flag of a command. With a default of None it is left out unless the artist fills it in."""

    name: str
    kind: Kind = "text"
    default: Any = None
    choices: Sequence[Any] | Callable[[Session], Sequence[Any]] = ()
    files: str = ""  # a file dialog's filter
    label: str = ""
    doc: str = ""
    unit: str = ""
    hint: str = "default"  # what an empty field means
    is_required: bool = False


@attrs.frozen
class Item:
    """It runs `cmds.<command>(*leading, *operands(session), **flags, **the chosen options)`."""

    path: str
    command: str
    operands: Callable[[Session], Operands] = lambda _: ()
    leading: Operands = ()
    flags: Mapping[str, Any] = attrs.Factory(dict)
    options: Sequence[Option] = ()  # for the flags whose annotations do not tell what they take
    offers: Sequence[str] | None = None  # which of the other flags are options; None for all
    node: str = ""  # the type of node whose attributes the command takes as flags
    asks: bool = False  # the options open every time
    shortcut: str = ""
    doc: str = ""  # instead of the command's own
    perform: Callable[[Session, Operands, Flags], Any] | None = None  # for an item of several commands
    also_runs: Sequence[str] = ()  # the others of those
    # The frame whose simulated state the command will read, if any.
    frame_read: Callable[[Session, Flags], float | None] = lambda *_: None
    busy: str = ""  # what to say while a slow command runs

    @property
    def title(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def description(self) -> str:
        paragraphs = (self.doc or inspect.getdoc(getattr(cmds, self.command)) or "").split("\n\n")
        return "\n\n".join(" ".join(paragraph.replace("`", "").split()) for paragraph in paragraphs)

    def all_options(self) -> list[Option]:
        found = {option.name: option for option in self.options}
        for option in (*self._of_signature(), *self._of_node()):
            if option.name not in self.flags and (self.offers is None or option.name in self.offers):
                found.setdefault(option.name, option)
        return list(found.values())

    def without_defaults(self, flags: Flags) -> Flags:
        """What the command would take anyway only clutters the echo."""
        usual = {option.name: option.default for option in self._of_signature()}
        return {name: value for name, value in flags.items() if value != usual.get(name)}

    def _of_signature(self) -> Iterator[Option]:
        parameters = list(inspect.signature(getattr(cmds, self.command)).parameters.values())
        for parameter in parameters[len(self.leading) :]:
            if kind := _KINDS.get(str(parameter.annotation).removesuffix(" | None")):
                is_required = parameter.default is parameter.empty
                default = None if is_required or parameter.default == "" else parameter.default
                yield Option(parameter.name, kind, default, is_required=is_required)

    def _of_node(self) -> Iterator[Option]:
        if self.node:
            yield Option("name")
            for attribute in filter(_is_setting, node_type(self.node).attributes):
                option = _as_option(attribute)
                # Only a command that is named for its node is sure to leave the schema's defaults.
                is_known = self.command == self.node and not self.asks and option.kind == "number"
                yield attrs.evolve(option, hint=f"{attribute.default:g}") if is_known else option


def _is_setting(attribute: Attribute) -> bool:
    is_general = attribute in Transform.attributes or attribute in Shape.attributes
    is_plain = isinstance(attribute, Number | Float3) and not (attribute.array or attribute.parent)
    is_shown = attribute.input and attribute.section and not (attribute.hidden or attribute.inert)
    return bool(is_plain and is_shown and not is_general)


def _as_option(attribute: Attribute) -> Option:
    """It has no default, since commands suit a new node's values to the scene."""
    option = Option(attribute.name, "number", doc=attribute.doc, unit=attribute.unit)
    if isinstance(attribute, Enum):
        return attrs.evolve(option, kind="choice", choices=list(attribute.labels))
    if isinstance(attribute, Bool):
        return attrs.evolve(option, kind="choice", choices=[True, False])
    return attrs.evolve(option, kind="vector", hint="x y z") if isinstance(attribute, Float3) else option
