"""The commands `move`, `rotate` and `scale`, for objects and components."""

from __future__ import annotations

import contextlib
import math
import numbers
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from dgsim.base.errors import FlagError
from dgsim.base.units import METRES_PER_UNIT
from dgsim.cmds import placing
from dgsim.cmds.components import given_or_selected
from dgsim.cmds.current import scene
from dgsim.cmds.flags import command
from dgsim.cmds.hierarchy import topmost
from dgsim.cmds.members import expanded
from dgsim.cmds.poly_queries import exactWorldBoundingBox
from dgsim.cmds.resolve import find_node, flattened
from dgsim.cmds.transforms import (
    edit_transform,
    edit_vertices,
    moved,
    query_transform,
    transform_of,
    triple_of,
    vertex_items,
)
from dgsim.graph import Node, Selected
from dgsim.graph.dag import inverse
from dgsim.graph.numbers import finite_number
from dgsim.nodes.transform import Transform

_MEASURE = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([a-z]*)\s*", re.ASCII)
_PIVOTS = {"rotatePivot": "rotatePivot", "rp": "rotatePivot", "scalePivot": "scalePivot", "sp": "scalePivot"}
_SPACES = {"a": "absolute", "r": "relative", "ws": "worldSpace", "os": "objectSpace"}
_SPACES |= {"pcp": "preserveChildPosition"}
_ABOUT = {"p": "pivot", "cp": "centerPivot", "ocp": "objectCenterPivot"}


def _axis_flags(verb: str) -> dict[str, str]:
    """`moveX` and `moveXY` go by their short names."""
    return {f"{verb}{axes.upper()}": axes for axes in ("x", "y", "z", "xy", "xz", "yz", "xyz")}


@command(
    edits=True, ls="localSpace", wd="worldSpaceDistance", rpr="rotatePivotRelative", spr="scalePivotRelative",
    **_SPACES, **_axis_flags("move"),
)  # fmt: skip
def move(
    *arguments: Any,
    absolute: bool = False,
    relative: bool = False,
    worldSpace: bool = False,
    objectSpace: bool = False,
    localSpace: bool = False,
    worldSpaceDistance: bool = False,
    rotatePivotRelative: bool = False,
    scalePivotRelative: bool = False,
    preserveChildPosition: bool = False,
    x: bool = False, y: bool = False, z: bool = False,
    xy: bool = False, xz: bool = False, yz: bool = False, xyz: bool = False,
) -> None:  # fmt: skip
    """`move(x, y, z, objects...)` moves objects, components or pivots to a place in the world, or by a step.

    `localSpace` counts in the parent, and `objectSpace` along the object's own axes. `x`, `xy` and so on
    choose the axes. With `rotatePivotRelative`, it is the pivot that arrives.
    """
    values, names = _split("move", arguments, [x, y, z, xy, xz, yz, xyz], absolute and relative, 0)
    in_world = worldSpace or not (objectSpace or localSpace)
    pivots = [name for name in names if isinstance(name, str) and name.partition(".")[2] in _PIVOTS]
    for name in pivots:
        owner, _, pivot = name.partition(".")
        node, flag = transform_of(Selected(find_node(owner))), _PIVOTS[pivot]
        given = _filled(values, 0 if relative else query_transform(Selected(node), flag, in_world))
        edit_transform(node, flag, given, in_world=in_world, relative=relative)
    others = tuple(name for name in names if name not in pivots)
    nodes, parts = _targets("move", others, relative) if others or not pivots else ([], [])
    for item in parts:
        step = values
        if worldSpaceDistance and not in_world and relative:
            step = values / np.linalg.norm(item.node["worldMatrix"].get()[:3, :3], axis=1)
        edit_vertices(item, "translation", step, in_world=in_world, relative=relative)
    for node in nodes:
        with _children_kept(node, preserveChildPosition):
            if relative:
                step = _filled(values, 0)
                if not in_world:
                    axes = (node["worldMatrix"].get() if objectSpace else placing.space_matrix(node))[:3, :3]
                    step = step @ (
                        axes / np.linalg.norm(axes, axis=1)[:, None] if worldSpaceDistance else axes
                    )
                edit_transform(node, "translation", step, in_world=True, relative=True)
                continue
            flag = (
                "rotatePivot"
                if rotatePivotRelative
                else "scalePivot"
                if scalePivotRelative
                else "translation"
            )
            space = in_world or flag != "translation"
            now = np.array(query_transform(Selected(node), flag, space))
            edit_transform(node, "translation", _filled(values, now) - now, in_world=space, relative=True)


@command(edits=True, eu="euler", fo="forceOrderXYZ", **_SPACES, **_ABOUT, **_axis_flags("rotate"))
def rotate(
    *arguments: Any,
    absolute: bool = False,
    relative: bool = False,
    worldSpace: bool = False,
    objectSpace: bool = False,
    euler: bool = False,
    forceOrderXYZ: bool = False,
    pivot: Any = None,
    centerPivot: bool = False,
    objectCenterPivot: bool = False,
    preserveChildPosition: bool = False,
    x: bool = False, y: bool = False, z: bool = False,
    xy: bool = False, xz: bool = False, yz: bool = False, xyz: bool = False,
) -> None:  # fmt: skip
    """`rotate(x, y, z, objects...)` sets the angles of objects, or turns them and components further.

    A `relative` turn is about the world's axes, or the object's with `objectSpace`; with `euler` it adds to
    the angles. It is about each object's pivot, a `pivot` in the world, or the centre of all or of each.
    """
    values, names = _split("rotate", arguments, [x, y, z, xy, xz, yz, xyz], absolute and relative, 0)
    nodes, parts = _targets("rotate", names, relative)
    centres = _centres("rotate", nodes, parts, pivot, centerPivot, objectCenterPivot)
    for item in parts:
        turn = _filled(values, 0)
        edit_vertices(item, "rotation", turn, in_world=not objectSpace, relative=True, pivot=centres[item])
    for node in nodes:
        with _children_kept(node, preserveChildPosition), _held_at(node, centres[Selected(node)]):
            if relative and not euler:
                order = "xyz" if forceOrderXYZ else placing.rotate_order(node)
                placing.turn_by(node, _filled(values, 0), order, in_world=not objectSpace)
            else:
                in_world = worldSpace and not relative
                given = _filled(
                    values, 0 if relative else query_transform(Selected(node), "rotation", in_world)
                )
                edit_transform(node, "rotation", given, in_world=in_world, relative=relative)


@command(edits=True, ls="localSpace", **_SPACES, **_ABOUT, **_axis_flags("scale"))
def scale(
    *arguments: Any,
    absolute: bool = False,
    relative: bool = False,
    worldSpace: bool = False,
    objectSpace: bool = False,
    localSpace: bool = False,
    pivot: Any = None,
    centerPivot: bool = False,
    objectCenterPivot: bool = False,
    preserveChildPosition: bool = False,
    x: bool = False, y: bool = False, z: bool = False,
    xy: bool = False, xz: bool = False, yz: bool = False, xyz: bool = False,
) -> None:  # fmt: skip
    """`scale(x, y, z, objects...)` sets the scale of objects, or with `relative` multiplies it.

    Objects scale along their own axes, and components along the world's unless `objectSpace`. Both scale
    about the object's pivot, a `pivot` in the world, or the centre of them all or of each.
    """
    values, names = _split("scale", arguments, [x, y, z, xy, xz, yz, xyz], absolute and relative, 1)
    nodes, parts = _targets("scale", names, relative)
    centres = _centres("scale", nodes, parts, pivot, centerPivot, objectCenterPivot)
    for item in parts:
        in_world = not (objectSpace or localSpace)
        edit_vertices(
            item, "scale", _filled(values, 1), in_world=in_world, relative=True, pivot=centres[item]
        )
    for node in nodes:
        with _children_kept(node, preserveChildPosition), _held_at(node, centres[Selected(node)]):
            given = _filled(values, 1 if relative else node["scale"].get())
            edit_transform(node, "scale", given, in_world=False, relative=relative)


def _split(
    command_name: str, arguments: tuple[Any, ...], axis_flags: list[bool], is_both: bool, usual: float
) -> tuple[np.ndarray, tuple[Any, ...]]:
    """Three values, with NaN for an axis that is to stay; and the objects."""
    if is_both:
        raise FlagError(f"{command_name}: give only one of absolute and relative.")
    words = flattened(it.tolist() if isinstance(it, np.ndarray) else it for it in arguments)
    measures = [_measure(command_name, word) for word in words]
    given = [value for value in measures if value is not None]
    letters = "".join(axes for axes, is_on in zip(_axis_flags("").values(), axis_flags, strict=True) if is_on)
    axes = [axis for axis, letter in enumerate("xyz") if letter in (letters or "xyz")]
    if not 0 < len(given) <= 3:
        raise FlagError(
            f"{command_name}: it is given {len(given)} numbers; give three, and then any objects."
        )
    values = np.full(3, np.nan)
    if len(given) == 3:
        values[axes] = np.array(given)[axes]
    else:
        values[axes] = [*given, usual, usual][: len(axes)]
    names = tuple(word for word, value in zip(words, measures, strict=True) if value is None)
    # An empty list of objects must not stand for the selection.
    return values, names or tuple(it for it in arguments if isinstance(it, list) and not it)


def _measure(command_name: str, word: Any) -> float | None:
    """A number, which may be text with a unit, such as "90deg" or "2cm"; None for anything else."""
    if isinstance(word, numbers.Real):
        return finite_number(word, f"{command_name}: a value")
    if not (found := isinstance(word, str) and _MEASURE.fullmatch(word)):
        return None
    lengths = {unit: metres / scene().settings.metres_per_unit for unit, metres in METRES_PER_UNIT.items()}
    units = {"": 1.0, **({"deg": 1.0, "rad": math.degrees(1)} if command_name == "rotate" else lengths)}
    if found[2] not in units:
        raise FlagError(f"{command_name}: '{word}' has no unit that fits; use one of{', '.join(units)[1:]}.")
    return finite_number(float(found[1]) * units[found[2]], f"{command_name}: a value")


def _filled(values: np.ndarray, usual: Any) -> np.ndarray:
    return np.where(np.isnan(values), usual, values)


def _targets(command_name: str, names: tuple[Any, ...], relative: bool) -> tuple[list[Node], list[Selected]]:
    """Transforms, and vertices. A step is not given to a child whose parent takes it."""
    items = expanded(given_or_selected(names, command_name))
    nodes = list(dict.fromkeys(transform_of(item, command_name) for item in items if item.vertices is None))
    return topmost(nodes) if relative else sorted(nodes, key=lambda it: len(it.lineage())), vertex_items(
        items
    )


def _centres(
    command_name: str, nodes: list[Node], parts: list[Selected], pivot: Any, of_all: bool, of_each: bool
) -> dict[Selected, np.ndarray | None]:
    def centre(*of: Any) -> np.ndarray:
        return np.reshape(exactWorldBoundingBox(*of), (2, 3)).mean(0)

    items = [*map(Selected, nodes), *parts]
    if pivot is not None:
        values = [_measure("move", it) if isinstance(it, str) else it for it in flattened([pivot])]
        given = pivot if isinstance(pivot, np.ndarray) else values
        return dict.fromkeys(items, triple_of(given, f"{command_name}: the pivot"))
    if of_all:
        return dict.fromkeys(items, centre(*items))
    return {item: centre(item.node) if of_each else None for item in items}


@contextlib.contextmanager
def _held_at(node: Node, centre: np.ndarray | None) -> Iterator[None]:
    """The part of the object that is at this place in the world stays there."""
    own = None if centre is None else moved(centre, inverse(node["worldMatrix"].get(), node))
    yield
    if centre is not None:
        step = centre - moved(own, node["worldMatrix"].get())
        edit_transform(node, "translation", step, in_world=True, relative=True)


@contextlib.contextmanager
def _children_kept(node: Node, is_on: bool) -> Iterator[None]:
    places = {it: it["worldMatrix"].get() for it in node.children if is_on and isinstance(it, Transform)}
    yield
    for child, place in places.items():
        placing.set_local_matrix(child, placing.local_matrix_for(child, place))
