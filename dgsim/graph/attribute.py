"""The one declaration of an attribute, from which checks, files, commands and docs all derive."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.graph.conditions import Condition, as_conditions

_FLAGS = ("output", "input", "connectable", "storable", "keyable", "hidden", "array")


def plain(value: Any) -> Any:
    """A tensor as a numpy array, found by its methods so that torch stays unloaded; else `value`."""
    return value.detach().cpu().numpy() if hasattr(value, "detach") else value


def refusal(place: object, value: object, wanted: str) -> DgsimError:
    shown = f"an array of shape {list(value.shape)}" if isinstance(value, np.ndarray) else reprlib.repr(value)
    return DgsimError(f"{place} cannot be {shown}; give {wanted}.")


@attrs.define(eq=False, repr=False, slots=False)
class Attribute:
    """What a plug may hold and how it may be used. Each subclass is one kind of value.

    In a node's class body, `bend_resistance = Float("bnd", ...)` takes the long name `bendResistance`.
    An attribute that has `affected_by` is an output: the node's `compute` gives its value.
    """

    usual_type: ClassVar[str]
    usual_default: ClassVar[Any] = None
    family: ClassVar[str]  # plugs of one family connect to each other
    can_store: ClassVar[bool] = True
    is_dormant: ClassVar[bool] = False  # it connects to any plug, and no value flows either way

    short: str
    default: Any = None
    name: str = attrs.field(default="", kw_only=True)
    type: str = attrs.field(default="", kw_only=True)  # as Maya spells it, such as "doubleLinear"
    doc: str = attrs.field(default="", kw_only=True)
    section: str = attrs.field(default="", kw_only=True)
    unit: str = attrs.field(default="", kw_only=True)
    inert: str = attrs.field(default="", kw_only=True)  # why it has no effect, if it has none
    # It has an effect only while all of these hold. Editors grey it out otherwise.
    applies_if: tuple[Condition, ...] = attrs.field(default=(), kw_only=True, converter=as_conditions)

    output: bool = attrs.field(default=True, kw_only=True)  # may be a connection's source
    input: bool = attrs.field(default=True, kw_only=True)  # may be set, or be a destination
    connectable: bool = attrs.field(default=True, kw_only=True)
    storable: bool = attrs.field(default=True, kw_only=True)
    keyable: bool = attrs.field(default=False, kw_only=True)
    hidden: bool = attrs.field(default=False, kw_only=True)
    array: bool = attrs.field(default=False, kw_only=True)
    # An array that Maya has once for each instance: it has only element 0, for which its name stands.
    per_instance: bool = attrs.field(default=False, kw_only=True)

    # What an output depends on: `affected_by` is evaluated before the compute, `sampled` only if read.
    affected_by: Sequence[Attribute] | None = attrs.field(default=None, kw_only=True)
    sampled: Sequence[Attribute] = attrs.field(default=(), kw_only=True)
    # Outputs of a base class, which could not list this attribute themselves.
    affects: Sequence[Attribute] = attrs.field(default=(), kw_only=True)
    # Lets an output be set: given its plug and the checked value, this edits what it is computed from.
    setter: Callable[[Any, Any], None] | None = attrs.field(default=None, kw_only=True)

    children: Sequence[Attribute] = attrs.field(default=(), init=False)
    parent: Attribute | None = attrs.field(default=None, init=False)
    computed: bool = attrs.field(default=False, init=False)
    place: int = attrs.field(default=0, init=False)  # among its parent's children

    def __attrs_post_init__(self) -> None:
        self.type = self.type or self.usual_type
        self.array = self.array or self.per_instance
        self.storable = self.storable and self.can_store
        self.computed = self.affected_by is not None or bool(self.sampled)
        if self.name:
            self._finish()

    def __set_name__(self, _owner: object, name: str) -> None:
        if not self.name:
            self.name = re.sub(r"_(\w)", lambda match: match[1].upper(), name)
            self._finish()

    def _finish(self) -> None:
        """Complete the declaration, now that it has a name."""
        for name in (self.name, self.short):
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise DgsimError(f"'{name}' cannot name an attribute; use letters, digits and underscores.")
        if self.computed:
            for part in self.walk():
                part.computed, part.input, part.storable = True, False, False
        default = self.usual_default if self.default is None else self.default
        self.default = None if default is None else self.checked(default, f"The default of {self.name}")

    def __repr__(self) -> str:
        return f"<{self.type} attribute {self.name}>"

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(flag for flag in _FLAGS if getattr(self, flag))

    @property
    def root(self) -> Attribute:
        """The outermost compound around this attribute, or itself."""
        attribute = self
        while attribute.parent:
            attribute = attribute.parent
        return attribute

    def walk(self) -> Iterator[Attribute]:
        """This attribute, then all those inside it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def checked(self, value: Any, place: object) -> Any:
        """The immutable form of a value that a user gave, or an error that names `place`."""
        raise NotImplementedError

    def received(self, value: Any, place: object) -> Any:
        """The form in which a value arrives through a connection."""
        return self.checked(value, place)

    def accepts(self, source: Attribute) -> bool:
        """Whether a plug of `source` may drive a plug of this attribute."""
        return source.family in (self.family, Generic.family)

    def encode(self, value: Any) -> Any:
        """The value as a file keeps it: JSON's types, numpy arrays and paths, nested at will."""
        return value

    def decode(self, saved: Any, place: object) -> Any:
        """The reverse of `encode`. The result is checked afterwards."""
        return saved


class Generic(Attribute):
    """Any immutable object that one node hands to another. It is never saved."""

    usual_type = family = "generic"
    can_store = False

    def checked(self, value: Any, place: object) -> Any:
        return value

    def accepts(self, source: Attribute) -> bool:
        return source.family != Compound.family


class Message(Attribute):
    """A connection that relates two nodes and carries no value."""

    usual_type = family = "message"
    can_store = False

    def checked(self, value: Any, place: object) -> None:
        if value is not None:
            raise DgsimError(f"{place} is a message and holds no value; connect it instead.")

    def accepts(self, source: Attribute) -> bool:
        return source.family == self.family


@attrs.define(eq=False, repr=False, slots=False)
class Compound(Attribute):
    """Named children, read and set together as a tuple."""

    usual_type = family = "compound"

    children: Sequence[Attribute] = attrs.field(default=(), kw_only=True)

    def _finish(self) -> None:
        for place, child in enumerate(self.children):
            child.parent, child.place = self, place
        self.default = tuple({} if child.array else child.default for child in self.children)
        super()._finish()

    def checked(self, value: Any, place: object) -> tuple[Any, ...]:
        return tuple(
            part if child.array or part is None else child.checked(part, f"{place} ({child.name})")
            for child, part in zip(self.children, self.split(value, place), strict=True)
        )

    def split(self, value: Any, place: object) -> Sequence[Any]:
        """One unchecked value for each child."""
        parts = plain(value)
        if isinstance(parts, np.ndarray):
            parts = parts.tolist()
        if not isinstance(parts, list | tuple) or len(parts) != len(self.children):
            names = ", ".join(child.name for child in self.children) or "add its children first"
            raise refusal(place, value, f"{len(self.children)} values ({names})")
        return parts

    def accepts(self, source: Attribute) -> bool:
        return (
            source.family == self.family
            and len(source.children) == len(self.children) > 0
            and all(
                not (mine.array or theirs.array) and mine.accepts(theirs)
                for mine, theirs in zip(self.children, source.children, strict=True)
            )
        )
