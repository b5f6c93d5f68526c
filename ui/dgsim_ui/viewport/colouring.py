"""Colouring meshes by a value at each vertex."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping

import attrs
import numpy as np

from dgsim import DgsimError
from dgsim.geometry.heat import ramp_colors
from dgsim.geometry.mesh import Mesh
from dgsim.geometry.opening import counterparts
from dgsim.geometry.painted import find_group
from dgsim.graph import Node
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.picture import Picture, round_up

RAMP = "#2d1e6b", "#38589c", "#21918c", "#5ec962", "#fde725"  # it brightens evenly, as viridis does
_TABLE = ramp_colors(RAMP, np.linspace(0, 1, 256))


@attrs.frozen
class Colouring:
    kind: str  # one of `SOURCES`
    name: str = ""  # of the map, group, colour set or attribute


@attrs.frozen(eq=False)
class Colours:
    """A colouring of one picture, with what its legend says."""

    title: str
    by_shape: Mapping[Node, np.ndarray]  # [n, 3]
    limits: tuple[float, float] | None  # None where the values are colours themselves


@attrs.frozen
class Source:
    """A kind of value. `values` gives [n], [n, 3] colours, or None for a mesh that has none."""

    values: Callable[[Picture, Drawn, str], np.ndarray | None]
    names: Callable[[Picture, Drawn], Iterable[str]] | None = None  # None if there is only one
    unit: str = ""
    least_top: float = 1.0  # of the legend
    percentile: float = 100  # that the legend reaches to: a few wild vertices must not darken all the rest


def _painted(picture: Picture, drawn: Drawn) -> Mesh:
    """Groups and attributes are edited on a cloth's input."""
    description = picture.description(drawn) if drawn.is_simulated else None
    return description.mesh if description else drawn.mesh


def _shown(picture: Picture, drawn: Drawn, values: np.ndarray | None) -> np.ndarray | None:
    """Values of `_painted`, at the points on show."""
    return drawn.at_points(values) if values is not None and picture.description(drawn) else values


def _maps(picture: Picture, drawn: Drawn) -> dict[str, np.ndarray]:
    description = picture.description(drawn)
    return {stem: found.values for stem, found in description.maps.items()} if description else {}


def _map(picture: Picture, drawn: Drawn, name: str) -> np.ndarray | None:
    return _shown(picture, drawn, _maps(picture, drawn).get(name))


def _group(picture: Picture, drawn: Drawn, name: str) -> np.ndarray | None:
    with contextlib.suppress(DgsimError):
        return _shown(picture, drawn, find_group(_painted(picture, drawn), name).dense())
    return None


def _colour_set(picture: Picture, drawn: Drawn, name: str) -> np.ndarray | None:
    colours = _shown(picture, drawn, _painted(picture, drawn).topology.color_sets.get(name))
    return None if colours is None else colours[:, :3]


def _attribute(picture: Picture, drawn: Drawn, name: str) -> np.ndarray | None:
    """Of a vector, its length."""
    values = _shown(picture, drawn, _painted(picture, drawn).topology.attributes.get(name))
    if values is None:
        return None
    return values.ravel() if values.size == len(values) else np.linalg.norm(values, axis=1)


def _speed(picture: Picture, drawn: Drawn, _name: str) -> np.ndarray | None:
    graph = picture.session.graph
    frame = drawn.frame if drawn.body else graph.time
    before = picture.value(drawn.shape, "worldMesh", frame - 1)
    if before is None or (same := counterparts(drawn.mesh, before)) is None:
        return None
    return np.linalg.norm(drawn.mesh.points - before.points[same], axis=1) * graph.settings.frame_rate


def _stretch(picture: Picture, drawn: Drawn, _name: str) -> np.ndarray | None:
    """Of the most stretched edge at each vertex, against the input at the start."""
    start = picture.value(drawn.body, "startState") if drawn.body and drawn.is_simulated else None
    if start is None or len(start.mesh.points) != drawn.input_count:
        return None
    now, rest = map(drawn.structure.edge_lengths, (drawn.mesh.points, drawn.at_points(start.mesh.points)))
    strains = np.divide(100 * (now - rest), rest, out=np.zeros_like(rest), where=rest > 0)
    greatest = np.zeros(len(drawn.mesh.points), strains.dtype)
    for ends in drawn.structure.edges.T:
        np.maximum.at(greatest, ends, strains)
    return greatest


SOURCES = {
    "Speed": Source(_speed, unit="units/s", least_top=0.1, percentile=99),
    "Stretch": Source(_stretch, unit="%", percentile=99),
    "Map": Source(_map, _maps),
    "Vertex Group": Source(_group, lambda picture, drawn: _painted(picture, drawn).topology.groups),
    "Colour Set": Source(_colour_set, lambda picture, drawn: _painted(picture, drawn).topology.color_sets),
    "Point Attribute": Source(
        _attribute, lambda picture, drawn: _painted(picture, drawn).topology.attributes, least_top=0
    ),
}


def choices(picture: Picture) -> list[Colouring]:
    """All that what is on show can be coloured by."""
    found = []
    for kind, source in SOURCES.items():
        lister, drawn = source.names, picture.contents.drawn
        names = {name for each in drawn for name in lister(picture, each)} if lister else {""}
        found += [Colouring(kind, name) for name in sorted(names)]
    return found


def colours_by(picture: Picture, colouring: Colouring, limits: tuple[float, float] | None) -> Colours:
    """The legend takes in `limits`, those of earlier frames, so that it does not flicker during play."""
    source = SOURCES[colouring.kind]
    found = {drawn.shape: source.values(picture, drawn, colouring.name) for drawn in picture.contents.drawn}
    values = {shape: each for shape, each in found.items() if each is not None}
    title = f"{colouring.kind}: {colouring.name}" if colouring.name else f"{colouring.kind} ({source.unit})"
    if not values:
        return Colours(f"{title} – no values here", {}, None)
    if any(each.ndim == 2 for each in values.values()):
        return Colours(title, values, None)
    return ramped(title, values, limits or (0, source.least_top), source.percentile)


def ramped(
    title: str, values: Mapping[Node, np.ndarray], limits: tuple[float, float], percentile: float = 100
) -> Colours:
    """`limits` are widened to round numbers that hold the values."""
    values = {shape: np.nan_to_num(each, posinf=0, neginf=0) for shape, each in values.items()}
    lowest = min(float(each.min()) for each in values.values())
    highest = max(float(np.percentile(each, percentile, method="higher")) for each in values.values())
    low, high = min(limits[0], -round_up(-lowest)) + 0.0, max(limits[1], round_up(highest))
    high = high if high > low else 1.0
    steps = {
        shape: ((each - low) * (255 / (high - low))).round().clip(0, 255) for shape, each in values.items()
    }
    return Colours(
        title, {shape: _TABLE.take(each.astype(int), 0) for shape, each in steps.items()}, (low, high)
    )
