"""The attributes of one node type, what depends on what among them, and the registry of types."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import attrs

from dgsim.base.errors import DgsimError, MissingNameError, suggestion
from dgsim.graph.attribute import Attribute
from dgsim.graph.numbers import Time

if TYPE_CHECKING:
    from dgsim.graph.node import Node

NODE_TYPES: dict[str, type[Node]] = {}


def node_type(name: str) -> type[Node]:
    if name not in NODE_TYPES:
        raise MissingNameError(f"There is no node type '{name}'.{suggestion(name, NODE_TYPES)}")
    return NODE_TYPES[name]


@attrs.frozen
class Schema:
    """The tables are keyed by outermost attributes: a child stands for its whole compound."""

    roots: tuple[Attribute, ...]
    by_name: dict[str, Attribute]  # long and short names, children included
    pulled: dict[Attribute, tuple[Attribute, ...]]  # for each output, what is evaluated before it
    inputs: dict[Attribute, tuple[Attribute, ...]]  # the same, and what it samples
    readable: dict[Attribute, frozenset[Attribute]]
    outputs: dict[Attribute, tuple[Attribute, ...]]  # the reverse of `inputs`
    time_followers: tuple[Attribute, ...]


def name_table(attributes: Iterable[Attribute], owner: object) -> dict[str, Attribute]:
    table: dict[str, Attribute] = {}
    for attribute in attributes:
        for part in attribute.walk():
            for name in (part.name, part.short):
                if table.setdefault(name, part) is not part:
                    raise DgsimError(f"{owner} cannot have two attributes named '{name}'; rename one.")
    return table


def build_schema(kind: type) -> Schema:
    """Gather a class's attributes. One that a subclass declares again replaces the inherited one."""
    declared = {
        value.name: value
        for base in reversed(kind.__mro__)
        for value in vars(base).values()
        if isinstance(value, Attribute)
    }
    roots = tuple(declared.values())
    by_name = name_table(roots, kind.__name__)

    def own(attributes: Iterable[Attribute]) -> list[Attribute]:
        try:
            return [by_name[attribute.name].root for attribute in attributes]
        except KeyError as error:
            raise DgsimError(f"{kind.__name__} has no attribute {error} to depend on; declare it.") from None

    eager = {root: own(root.affected_by or ()) for root in roots if root.computed}
    for root in roots:
        for output in own(root.affects):
            if output not in eager:
                raise DgsimError(f"{kind.__name__}.{output.name} is no output; give it `affected_by`.")
            eager[output].append(root)
    inputs = {output: tuple(dict.fromkeys(eager[output] + own(output.sampled))) for output in eager}
    _check_dependencies(kind, inputs)
    return Schema(
        roots=roots,
        by_name=by_name,
        pulled={output: tuple(dict.fromkeys(sources)) for output, sources in eager.items()},
        inputs=inputs,
        readable={output: frozenset(sources) for output, sources in inputs.items()},
        outputs={root: tuple(output for output in inputs if root in inputs[output]) for root in roots},
        time_followers=tuple(root for root in roots if isinstance(root, Time) and root.follows_scene),
    )


def _check_dependencies(kind: type, inputs: dict[Attribute, tuple[Attribute, ...]]) -> None:
    for output, sources in inputs.items():
        if any(source.computed and source.array for source in sources):
            raise DgsimError(
                f"{kind.__name__}.{output.name} cannot depend on an array output; depend on its inputs."
            )
        seen, pending = set(), list(sources)
        while pending:
            source = pending.pop()
            if source is output:
                raise DgsimError(f"{kind.__name__}.{output.name} depends on itself; remove a dependency.")
            if source not in seen:
                seen.add(source)
                pending += inputs.get(source, ())
