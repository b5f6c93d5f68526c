"""Curves in OBJ: `l` statements, and widths in comments, which other readers skip."""

from __future__ import annotations

import re

import numpy as np

from dgsim.base.errors import DgsimError
from dgsim.formats.obj_text import ObjText
from dgsim.formats.plain_text import parsed_numbers
from dgsim.geometry.chains import chained
from dgsim.geometry.grouping import places_along
from dgsim.geometry.mesh import Topology
from dgsim.geometry.widths import widths_of

_WIDTH_MARK = "#dgsim width"  # then a vertex's number and its diameter
_WIDTH_LINE = re.compile(rb"^ *#dgsim +width +([^\n#]*)", re.MULTILINE)


def polylines(counts: np.ndarray, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the statements to each curve's point count, whether it is cyclic, and all their vertices.

    Statements of two vertices are edges, and are joined up. Curves are in the order of their first vertices.
    """
    is_edge = np.repeat(counts == 2, counts)
    chain_counts, chain_vertices = chained(vertices[is_edge].reshape(-1, 2))
    counts, vertices = np.r_[counts[counts > 2], chain_counts], np.r_[vertices[~is_edge], chain_vertices]
    starts = np.cumsum(counts) - counts
    cyclic = (vertices[starts] == vertices[starts + counts - 1]) & (counts > 3)
    order = np.argsort(vertices[starts], kind="stable")
    counts = (counts - cyclic)[order]
    curves, places = places_along(counts)
    return counts, cyclic[order], vertices[starts[order][curves] + places]


def read_widths(text: ObjText, vertex_count: int) -> np.ndarray | None:
    """At each vertex. One that is given none takes the median."""
    if not (lines := _WIDTH_LINE.findall(text.original)):
        return None
    numbers = parsed_numbers(b" ".join(lines), 2 * len(lines), np.float64)
    if numbers is not None:
        vertices, given = numbers.reshape(-1, 2).T
        if ((vertices >= 1) & (vertices <= vertex_count) & (given >= 0) & (given < 1e38)).all():
            widths = np.full(vertex_count, np.median(given))
            widths[vertices.astype(np.int64) - 1] = given
            return widths
    raise DgsimError(
        f"{text.path}: each '{_WIDTH_MARK}' line needs a vertex from 1 to {vertex_count} and a width of 0 "
        "or more; delete those lines or export the file again."
    )


def curve_statements(topology: Topology, first_point: int) -> str:
    """A loop ends on its first vertex."""
    counts, widths = topology.curve_counts + topology.cyclic, widths_of(topology)
    pieces = np.full(counts.sum(), " %d", object)
    pieces[np.cumsum(counts) - counts] = "l %d"
    pieces[np.cumsum(counts) - 1] += "\n"
    lines = "".join(pieces) % tuple((topology.closed_walk + first_point).tolist())
    if widths is None:
        return lines
    pairs = np.column_stack([np.arange(len(widths)) + first_point, widths])
    return f"{_WIDTH_MARK} %d %.9g\n" * len(widths) % tuple(pairs.ravel().tolist()) + lines
