"""What the makers of all constraints share: reading sides and joining a nucleus."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.cmds.bodies import nucleus_of
from dgsim.cmds.components import find_component, is_component, split_groups
from dgsim.cmds.resolve import Geometry, find_geometry, flattened
from dgsim.graph import Node


@attrs.define(eq=False)
class Chosen:
    """What a side names on one object."""

    geometry: Geometry
    is_whole: bool = False  # the object itself was named
    listed: list[int] = attrs.Factory(list)  # in the order given, with repeats
    groups: list[str] = attrs.Factory(list)

    @property
    def vertices(self) -> np.ndarray:
        """Without the groups'."""
        return np.arange(self.geometry.point_count) if self.is_whole else np.array(self.listed, np.int32)


def find_side(side: Any) -> list[Chosen]:
    """One for each object that a name, a component or a list of them mentions, in that order."""
    found: dict[Node, Chosen] = {}
    geometries: dict[Any, Geometry] = {}
    for item in flattened([side]):
        owner = item.partition(".")[0] if is_component(item) else item
        key = owner if isinstance(owner, str) else id(owner)
        if key not in geometries:
            geometries[key] = find_geometry(owner)
        geometry = geometries[key]
        chosen = found.setdefault(geometry.input_shape, Chosen(geometry))
        if not is_component(item):
            chosen.is_whole = True
        elif groups := split_groups(item, geometry)[0]:
            chosen.groups += groups
        else:
            chosen.listed += find_component(item).vertices or ()
    return list(found.values())


def join_nucleus(constraint: Node, bodies: Iterable[Node]) -> Node:
    """Connect a constraint to the nucleus of its bodies, after its other constraints. Returns that."""
    nuclei = {nucleus_of(body): body for body in bodies}
    if None in nuclei:
        raise DgsimError(f"constrain: {nuclei[None]} is on no nucleus; connect it to one first.")
    if len(nuclei) != 1:
        names = " and ".join(map(str, nuclei.values())) or "the sides"
        raise DgsimError(f"constrain: {names} do not share a nucleus; give bodies that are on one.")
    (nucleus,) = nuclei
    assert nucleus is not None
    index = max(nucleus["inputCurrent"].indices, default=-1) + 1
    constraint["evalCurrent"][0].connect(nucleus["inputCurrent"][index])
    constraint["evalStart"][0].connect(nucleus["inputStart"][index], force=True)
    return nucleus
