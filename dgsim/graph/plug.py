"""One attribute of one node: its value, its connections and its lock."""

from __future__ import annotations

import numbers
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.graph import changes, wiring
from dgsim.graph.attribute import Attribute, Compound, refusal
from dgsim.graph.changes import UNSET
from dgsim.graph.flow import CLEAN, DIRTY, WATCHED

if TYPE_CHECKING:
    from dgsim.graph.node import Node


class Plug:
    """`node["translateX"]`. The same name always gives the same object."""

    __slots__ = (
        "_destinations",
        "_driven",
        "_driver",
        "_elements",
        "_keyable",
        "_locked",
        "_source",
        "_state",
        "_stored",
        "_timed",
        "_value",
        "attribute",
        "children",
        "index",
        "is_array",
        "node",
        "parent",
    )

    def __init__(
        self, node: Node, attribute: Attribute, parent: Plug | None = None, index: int | None = None
    ) -> None:
        self.node = node
        self.attribute = attribute
        self.parent = parent  # the compound or the array around it
        self.index = index  # of an element in its array
        self.is_array = attribute.array and index is None
        self._stored: Any = UNSET
        self._value: Any = None
        self._state = DIRTY if attribute.computed else WATCHED
        self._timed = False
        self._locked = False
        self._keyable = attribute.keyable
        # Connections as the user made them, and the same between leaves, along which values flow.
        self._source: Plug | None = None
        self._destinations: dict[Plug, None] | None = None
        self._driver: Plug | None = None
        self._driven: dict[Plug, None] | None = None
        self._elements: dict[int, Plug] | list[changes.Run] | None = None
        self.children: tuple[Plug, ...] = ()
        if attribute.children and not self.is_array:
            self.children = tuple([Plug(node, child, self) for child in attribute.children])

    @property
    def name(self) -> str:
        """The name within the node, such as `translateX` or `keyTimeValue[2].keyTime`."""
        if self.parent is None:
            return self.attribute.name
        if self.parent.is_array:
            return f"{self.parent.name}[{self.index}]"
        above = self.parent.name
        return f"{above}.{self.attribute.name}" if "[" in above else self.attribute.name

    def __str__(self) -> str:
        return f"{self.node}.{self.name}"

    def __repr__(self) -> str:
        return f"<plug {self}>"

    def __getitem__(self, key: int | str) -> Plug:
        """An array's element, or a compound's child by either name."""
        if isinstance(key, str):
            return self._child(key)
        if not self.is_array:
            raise DgsimError(f"{self} is not an array; leave out the index.")
        if not isinstance(key, (int, numbers.Integral)) or key < 0:
            raise DgsimError(f"{self} has no element {key!r}; use a whole number from 0.")
        if self.attribute.per_instance and key:
            raise DgsimError(f"{self} has no element {key}, as a node has one instance; use element 0.")
        elements = self._unpacked()
        if key not in elements:
            elements[int(key)] = Plug(self.node, self.attribute, self, int(key))
        return elements[key]

    def _unpacked(self) -> dict[int, Plug]:
        """An array's elements. Those that a file gave in runs get their plugs only now."""
        if isinstance(runs := self._elements, dict):
            return runs
        self._elements = {}
        for first, columns in runs or ():
            changes.initialise_run(self, first, columns)
        return self._elements

    def __setitem__(self, key: int | str, value: Any) -> None:
        self[key].set(value)

    def __iter__(self) -> Iterator[Plug]:
        """An array's elements in use, or a compound's children."""
        return iter([self[index] for index in self.indices] if self.is_array else self.children)

    def _child(self, name: str) -> Plug:
        if self.is_array:
            raise MissingNameError(f"{self} is an array; give an index, as in {self}[0].{name}.")
        attribute = self.node.schema.by_name.get(name) or self.node._dynamic.get(name)
        if attribute and attribute.parent is self.attribute:
            return self.children[attribute.place]
        known = [child.attribute.name for child in self.children]
        raise MissingNameError(f"{self} has no child '{name}'.{suggestion(name, known)}")

    def _parts(self) -> list[Plug]:
        return list(self._unpacked().values() if self._elements else self.children)

    def walk(self) -> list[Plug]:
        """This plug, then its children and elements and theirs."""
        found = [self]
        for plug in found:
            found += plug._parts() if plug._elements else plug.children
        return found

    def lineage(self) -> list[Plug]:
        """This plug, then the compounds and arrays around it."""
        found = [self]
        while above := found[-1].parent:
            found.append(above)
        return found

    @property
    def indices(self) -> list[int]:
        """An array's elements in use, which are those that are set or connected."""
        if self.is_array and self.attribute.per_instance:
            return [0]
        return sorted(index for index, element in self._unpacked().items() if element._in_use())

    def _in_use(self) -> bool:
        in_use = self._stored is not UNSET or self._source or self._destinations
        return bool(in_use) or any(part._in_use() for part in self._parts())

    def next_element(self) -> Plug:
        """The first element of an array that is not in use."""
        used = set(self.indices)
        return self[next(index for index in range(len(used) + 1) if index not in used)]

    @property
    def single(self) -> Plug:
        """The plug that this name stands for: `worldMesh` means `worldMesh[0]`."""
        return self[0] if self.is_array and self.attribute.per_instance else self

    def check_alive(self) -> None:
        self.node.check_alive()
        if not self.node.owns(self.attribute):
            raise MissingNameError(f"{self} no longer exists; add the attribute again.")

    def get(self, time: float | None = None) -> Any:
        """The value now, or at another time. A compound gives a tuple, an array its values by index."""
        return self.node.graph.value(self, time)

    @property
    def is_set(self) -> bool:
        """Whether a value was stored in this very plug, and no connection overrides it."""
        return self._stored is not UNSET and not self._driver

    @property
    def stored_value(self) -> Any:
        return self.attribute.default if self._stored is UNSET else self._stored

    def set(self, value: Any) -> None:
        """Store a value. An array takes a list, or values by index, and keeps its other elements."""
        with self.node.graph.edit():
            self.check_alive()
            if self.attribute.setter:
                self.check_unlocked()
                self.attribute.setter(self, self.attribute.checked(value, self))
                return
            if self.attribute.computed or not self.attribute.input:
                raise DgsimError(f"{self} is an output and cannot be set; set the node's inputs instead.")
            if self.is_array:
                for index, part in self._indexed(value):
                    self[index].set(part)
            elif isinstance(self.attribute, Compound):
                for child, part in zip(self.children, self.attribute.split(value, self), strict=True):
                    child.set(part)
            else:
                self._set_leaf(self.attribute.checked(value, self))

    def reset(self) -> None:
        """Go back to the default. An array's element is then out of use, unless it is connected."""
        with self.node.graph.edit():
            self.check_alive()
            for plug in self.walk():
                if plug._stored is not UNSET:
                    plug.check_unlocked()
                    changes.store(plug, UNSET)

    def _indexed(self, values: Any) -> list[tuple[int, Any]]:
        if isinstance(values, Mapping):
            return list(values.items())
        if not isinstance(values, list | tuple) and not getattr(values, "ndim", 0):
            raise refusal(self, values, f"a list, or set one element, as in {self}[0]")
        return list(enumerate(values))

    def _set_leaf(self, value: Any) -> None:
        self.check_unlocked()
        if self._driver is None:
            changes.store(self, value)
        elif self._driver.node.yields_to_set:
            changes.hold(self, value)
        elif self._driver is self.node.graph._clock:
            raise DgsimError(f"{self} follows the scene's time; change that with currentTime.")
        else:
            raise DgsimError(f"{self} is connected to {self._driver}; disconnect it first.")

    @property
    def settable(self) -> bool:
        free = all(not part._driver or part._driver.node.yields_to_set for part in self.walk())
        takes_values = self.attribute.input or self.attribute.setter is not None
        return takes_values and free and not any(part.locked for part in self.walk())

    def release(self) -> None:
        """Let a keyed plug that was set follow its curve again, as a change of time would."""
        with self.node.graph.edit():
            changes.hold(self, UNSET)

    @property
    def is_dirty(self) -> bool:
        """Whether reading it now would evaluate something."""
        return any(
            plug._state is not CLEAN and bool(plug._driver or (plug.attribute.computed and not plug.is_array))
            for plug in self.walk()
        )

    def dirty(self) -> None:
        """Forget this value and all that came from it, as when a file has changed on disk."""
        with self.node.graph.edit():
            self.check_alive()
            self.node.graph._changed(None, self, self.walk())

    @property
    def locked(self) -> bool:
        """Whether it, or a plug around it, refuses to be set, connected and disconnected."""
        return self._locked or (self.parent is not None and self.parent.locked)

    @locked.setter
    def locked(self, locked: bool) -> None:
        with self.node.graph.edit():
            self.check_alive()
            if bool(locked) != self._locked:
                self.node.check_unlocked(f"lock or unlock {self.name}")
            changes.set_flags(self, bool(locked), self._keyable)

    @property
    def has_own_lock(self) -> bool:
        return self._locked

    def check_unlocked(self) -> None:
        if self.locked:
            holder = next(plug for plug in self.lineage() if plug._locked)
            raise DgsimError(f"{self} is locked; unlock it with setAttr('{holder}', lock=False).")

    @property
    def keyable(self) -> bool:
        """Whether keying the whole node keys this plug."""
        return self._keyable

    @keyable.setter
    def keyable(self, keyable: bool) -> None:
        with self.node.graph.edit():
            self.check_alive()
            for plug in self.walk():
                changes.set_flags(plug, plug._locked, bool(keyable))

    @property
    def source(self) -> Plug | None:
        return self._source

    @property
    def destinations(self) -> list[Plug]:
        found = self.single._destinations or ()
        return sorted(found, key=lambda plug: (plug.node.name, plug.name))

    def connect(self, destination: Plug, *, force: bool = False) -> None:
        """Drive `destination` from this plug. `force` replaces the source that it has."""
        if not isinstance(destination, Plug):
            raise DgsimError(f"{self} cannot connect to {destination!r}; give a plug, as in node['name'].")
        with self.node.graph.edit():
            wiring.connect(self.single, destination, force=force)

    def __rshift__(self, destination: Plug) -> None:
        self.connect(destination)

    def disconnect(self) -> None:
        """Break the connection into this plug. If it is storable, it keeps the value that it has now."""
        with self.node.graph.edit():
            wiring.disconnect(self)
