"""A collider's gap near a hard pin. The whole of it would lever the pin's neighbours away."""

import warp as wp

from dgsim.gpu.closest import SMALL, edge_edge_weights, weighted
from dgsim.gpu.contact import COLLIDER, ROUND_BODY, Contact
from dgsim.gpu.launch.arrays import least, most, row, rows_at

_SLOPE = wp.constant(0.5)  # at which the gap opens, away from the pin
_LEAST_SHARE = wp.constant(0.01)


@wp.func
def share_left_by_pins(p: Contact, ids: wp.vec4i, edges: bool, rule: int) -> float:
    """For a pair whose bodies meet by this rule."""
    share = float(1.0)
    if rule & (COLLIDER | ROUND_BODY) != COLLIDER or (not edges and ids[3] >= p.cloth_count):
        return share
    for k in range(4):
        if ids[k] < p.cloth_count and row(p.x, ids[k])[3] == 0.0 and (edges or k > 0):
            a = wp.where(edges and k < 2, ids[2], ids[0])
            b = wp.where(edges, wp.where(k < 2, ids[3], ids[1]), a)
            pair = wp.vec4i(ids[k], ids[k], a, b)
            start, end = rows_at(p.start, pair), rows_at(p.end, pair)
            # The pin's path, as the collider's point or edge sees it.
            path = wp.matrix_from_rows(start[0], end[0] - end[2] + start[2], start[2], start[3])
            distance = wp.length(weighted(path, edge_edge_weights(path)))
            share = least(share, _SLOPE * distance / (row(p.traits, ids[k])[0] + row(p.traits, a)[0] + SMALL))
    return most(share, _LEAST_SHARE)
