"""The base of all node types."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING, Any, ClassVar

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.graph import changes, wiring
from dgsim.graph.attribute import Attribute, Message
from dgsim.graph.plug import Plug
from dgsim.graph.schema import NODE_TYPES, Schema, build_schema, name_table

if TYPE_CHECKING:
    from dgsim.graph.evaluation import Context
    from dgsim.graph.graph import Graph

_STEP = re.compile(r"(\w+)(?:\[(\d{1,9})\])?")


class Node:
    """A subclass declares attributes and `compute`. `class Wind(Node, type_name="wind")` registers it.

    With `abstract=True` the name serves to list and inherit, but no such node can be made.
    """

    type_name: ClassVar[str] = "node"
    abstract: ClassVar[bool] = True
    schema: ClassVar[Schema]
    attributes: ClassVar[tuple[Attribute, ...]]  # all that the type declares or inherits, children included
    default_name: ClassVar[str] = ""  # without its number; the type's name if empty
    in_hierarchy: ClassVar[bool] = False
    singleton: ClassVar[bool] = False  # a scene has one, which is neither renamed nor deleted
    is_history: ClassVar[bool] = False  # deleted along with the last node that reads it
    leaves_values: ClassVar[bool] = True  # a plug that it drove keeps the last value, and not its own
    yields_to_set: ClassVar[bool] = False  # a plug that it drives may be set, until the time changes

    _locks = (False, False)  # of the whole node, and of its name alone

    message = Message("msg", input=False, hidden=True, doc="Relates this node to another; carries no value.")

    def __init_subclass__(cls, type_name: str = "", abstract: bool = False) -> None:
        for name, value in vars(cls).items():
            if isinstance(value, Attribute) and (name == "graph" or hasattr(Node, name)):
                raise DgsimError(f"{cls.__name__}.{name} hides a member of Node; rename it and pass `name=`.")
        cls.schema = build_schema(cls)
        cls.attributes = tuple(part for root in cls.schema.roots for part in root.walk())
        cls.abstract = abstract or not type_name
        for attribute in () if cls.abstract else cls.attributes:  # a base may leave a switch to its heirs
            for condition in attribute.applies_if:
                condition.check(cls.schema.by_name, f"{type_name}.{attribute.name}")
        if type_name:
            earlier = NODE_TYPES.get(type_name, cls)
            if (earlier.__module__, earlier.__qualname__) != (cls.__module__, cls.__qualname__):
                raise DgsimError(f"The node type '{type_name}' exists already; use another name.")
            cls.type_name = type_name
            NODE_TYPES[type_name] = cls

    def __init__(self, graph: Graph) -> None:
        """Use `Graph.create`. A subclass may add private state here, which is neither saved nor undone."""
        self.graph = graph
        self._name = self.type_name
        self._parent: Node | None = None
        self._rank = 0
        self._exists = False
        self._children: dict[Node, None] = {}
        self._plugs: dict[Attribute, Plug] = {}
        self._dynamic: dict[str, Attribute] = {}

    def compute(self, plug: Plug, context: Context) -> Any:
        """The value of one output, or of one element of an array output, from what `context` reads."""
        raise NotImplementedError(f"{type(self).__name__} does not compute {plug.attribute.name}")

    def release(self) -> None:
        """Drop private state. Called when the node is deleted, which an undo may reverse."""

    @classmethod
    def type_names(cls) -> list[str]:
        """The named types that this one inherits, most general first, then its own."""
        return [vars(base)["type_name"] for base in cls.__mro__[::-1] if _is_named_type(base)]

    @property
    def name(self) -> str:
        return self._name

    @property
    def path(self) -> str:
        """The full name, such as `|group1|sheet`."""
        if not self.in_hierarchy:
            return self.name
        return "".join(f"|{node.name}" for node in self.lineage()[::-1])

    def __str__(self) -> str:
        """The shortest name that matches only this node."""
        return self.graph._names.shortest_path(self) if self._exists else self._name

    def __repr__(self) -> str:
        return f"<{self.type_name} {self}>"

    @property
    def exists(self) -> bool:
        return self._exists

    def check_alive(self) -> None:
        if not self._exists:
            raise MissingNameError(f"{self} was deleted or its scene was closed; use a node that exists.")

    @property
    def locked(self) -> bool:
        """Whether its existence, name and parent are fixed, and which attributes it has and has locked."""
        return self._locks[0]

    @property
    def name_locked(self) -> bool:
        return self._locks[1]

    def lock(self, *, whole: bool = True, name: bool = False) -> None:
        with self.graph.edit():
            self.check_alive()
            if (whole, name) != self._locks:
                changes.lock(self, (whole, name))

    def check_unlocked(self, edit: str) -> None:
        if self.locked:
            raise DgsimError(f"{self} is locked, and cannot {edit}; call lockNode('{self}', lock=False).")

    def rename(self, name: str) -> None:
        """Take `name`, with its number raised if another node has it."""
        with self.graph.edit():
            self.check_alive()
            if self.singleton:
                raise DgsimError(f"{self} belongs to every scene and cannot be renamed; leave it as it is.")
            self.check_unlocked("be renamed")
            if self.name_locked:
                raise DgsimError(f"{self} has a locked name; call lockNode('{self}', l=0, lockName=False).")
            free = self.graph._names.free_name(name, self, self._parent)
            changes.place(self, (free, self._parent, self._rank))

    @property
    def parent(self) -> Node | None:
        return self._parent

    @property
    def children(self) -> list[Node]:
        return in_order(self._children)

    def lineage(self) -> list[Node]:
        """This node, then its parent and so on."""
        found = [self]
        while above := found[-1]._parent:
            found.append(above)
        return found

    def walk(self) -> list[Node]:
        """This node and all below it, each before its children."""
        found, pending = [], [self]
        while pending:
            found.append(pending.pop())
            if found[-1]._children:
                pending += found[-1].children[::-1]
        return found

    def has_attribute(self, name: str) -> bool:
        return name in self.schema.by_name or name in self._dynamic

    def owns(self, attribute: Attribute) -> bool:
        return (self.schema.by_name.get(attribute.name) or self._dynamic.get(attribute.name)) is attribute

    def attribute(self, name: str) -> Attribute:
        """The declaration with this long or short name."""
        if found := self.schema.by_name.get(name) or self._dynamic.get(name):
            return found
        hint = suggestion(name, [*self.schema.by_name, *self._dynamic]) or " listAttr lists those it has."
        raise MissingNameError(f"{self}.{name}: there is no such attribute.{hint}")

    @property
    def dynamic_attributes(self) -> list[Attribute]:
        """The attributes added to this node alone, without their children."""
        return [attribute for attribute in dict.fromkeys(self._dynamic.values()) if not attribute.parent]

    def add_attribute(self, attribute: Attribute) -> None:
        with self.graph.edit():
            self.check_alive()
            self.check_unlocked("gain an attribute")
            if not attribute.name or attribute.computed or attribute.affects:
                raise DgsimError(f"{self}: an added attribute needs a `name`, and takes no part in computes.")
            if any(part.applies_if for part in attribute.walk()):
                raise DgsimError(f"{self}: an added attribute always applies; leave out `applies_if`.")
            added = name_table([attribute], self)
            for name in added:
                if self.has_attribute(name):
                    raise DgsimError(f"{self}.{name} exists already; give the new attribute another name.")
            changes.declare(self, self._dynamic | added)

    def remove_attribute(self, name: str) -> None:
        """Remove a dynamic attribute and its connections."""
        with self.graph.edit():
            self.check_alive()
            self.check_unlocked("lose an attribute")
            attribute = self.attribute(name)
            if attribute not in self.dynamic_attributes:
                raise DgsimError(f"{self}.{name} cannot be removed; give a whole attribute that was added.")
            plugs = self._root_plug(attribute).walk()
            wiring.unlink_keeping_values([end for plug in plugs for end in plug.destinations])
            for plug in plugs:
                if plug.source:
                    changes.link(plug, None)
            changes.declare(
                self, {key: kept for key, kept in self._dynamic.items() if kept.root is not attribute}
            )

    def __getitem__(self, name: str) -> Plug:
        """The plug with this long or short name, or with a path such as `keyTimeValue[2].keyValue`."""
        if not isinstance(name, str):
            raise MissingNameError(f"{self} has no attribute {name!r}; give an attribute's name.")
        if attribute := self.schema.by_name.get(name) or self._dynamic.get(name):
            return self._plugs.get(attribute) or self._plug(attribute)
        if not (steps := _steps(name)):
            raise MissingNameError(f"{self}.{name} is not a plug's name; write it as name[0].child.")
        plug = None
        for part, index in steps:
            plug = plug._child(part) if plug else self._plug(self.attribute(part))
            if index is not None:
                plug = plug[index]
        assert plug
        return plug

    def __setitem__(self, name: str, value: Any) -> None:
        self[name].set(value)

    __contains__ = has_attribute

    def _plug(self, attribute: Attribute) -> Plug:
        if parent := attribute.parent:
            whole = self._plugs.get(parent) or self._plug(parent)
            return whole._child(attribute.name) if whole.is_array else whole.children[attribute.place]
        return self._root_plug(attribute)

    def _root_plug(self, attribute: Attribute) -> Plug:
        plug = self._plugs.get(attribute)
        if plug is None:
            plug = self._plugs[attribute] = Plug(self, attribute)
            # Dirtiness and cycles pass through the outputs that this one reads, so those must exist too.
            for source in self.schema.inputs[attribute] if attribute.computed else ():
                if source.computed:
                    self._root_plug(source)
        return plug

    def root_plugs(self) -> list[Plug]:
        """A plug for each attribute that is not a child, with the dynamic ones last."""
        return [self._root_plug(attribute) for attribute in (*self.schema.roots, *self.dynamic_attributes)]

    def touched_plugs(self) -> list[Plug]:
        """Every plug that may be set, connected or locked. All others are as on a new node."""
        roots = [plug for attribute, plug in self._plugs.items() if self.owns(attribute)]
        return [plug for root in roots for plug in root.walk()]

    def incoming(self) -> list[Plug]:
        """This node's plugs that have a source."""
        plugs = [plug for plug in self.touched_plugs() if plug._source and plug.attribute.connectable]
        return sorted(plugs, key=_plug_order)

    def outgoing(self) -> list[tuple[Plug, Plug]]:
        """This node's plugs that drive others, each with one of its destinations."""
        plugs = sorted((plug for plug in self.touched_plugs() if plug._destinations), key=_plug_order)
        return [(plug, end) for plug in plugs for end in plug.destinations if end.attribute.connectable]


Node.schema = build_schema(Node)
Node.attributes = Node.schema.roots


@functools.lru_cache(1024)
def _steps(path: str) -> tuple[tuple[str, int | None], ...]:
    """Each name with its index; nothing if this is no plug's name."""
    steps = [_STEP.fullmatch(text) for text in path.split(".")]
    return tuple((it[1], int(it[2]) if it[2] else None) for it in steps if it) if all(steps) else ()


def in_order(siblings: dict[Node, None]) -> list[Node]:
    return sorted(siblings, key=lambda node: node._rank)


def _is_named_type(base: type) -> bool:
    return base is not Node and "type_name" in vars(base)


def _plug_order(plug: Plug) -> list[tuple[str, int]]:
    return [(step.attribute.name, step.index or 0) for step in plug.lineage()[::-1]]
