"""What zones and rebounding balls change in the listed contacts. Other scenes record none of this."""

import warp as wp

from dgsim.gpu.candidates import Known, gap_of
from dgsim.gpu.contact import IN_FRONT
from dgsim.gpu.intervals import REACH
from dgsim.gpu.launch.arrays import Floats, Rows, least, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.vector import tabulation
from dgsim.gpu.law import TERM_COLUMNS, Terms, frequency_of


@wp.struct
class Repulsion:
    table: Table
    rest: Rows  # these four as in `Contact`
    start: Rows
    traits: Rows
    parted: Floats
    # The thickness for firm contact, and against its own body; the body's number; the thickness for the
    # points that its faces repel. With no zones the first and the last are the same.
    widths: Rows
    springs: Rows  # its zone's strength, or 1, and damping ratio; its ball's bounce


@wp.func
def reach_zone(p: Repulsion, worker: int, i: int) -> None:
    start, margin = row(p.start, i), most(row(p.widths, i)[3] - row(p.traits, i)[0], 0.0)
    set_row(p.start, i, with_w(xyz(start), start[3] + REACH * margin))


@wp.func
def zone_face_gap(rest: wp.mat44, widths: wp.mat44, data: wp.vec3, parted: float) -> Known:
    own = wp.mat44(widths)
    for k in range(1, 4):
        own[k, 0] = wp.where(data[0] >= IN_FRONT, widths[k, 3], widths[k, 0])
    return gap_of(rest, own, data, parted, False)


@wp.func
def zone_edge_gap(rest: wp.mat44, widths: wp.mat44, data: wp.vec3, parted: float) -> Known:
    """An edge has no front, so none begins with a side."""
    return gap_of(rest, widths, wp.vec3(0.0, data[1], data[2]), parted, True)


@wp.func
def spring_terms(springs: wp.mat44, widths: wp.mat44, terms: Terms) -> Terms:
    own, is_self = Terms(terms), widths[0, 2] == widths[3, 2]
    zone = wp.where(is_self, 0.0, wp.where(terms[0] >= IN_FRONT, frequency_of(springs[3, 0]), 0.0))
    own[4] = most(terms[4], wp.where(is_self, springs[0, 2], 0.0))
    # The softer of the two acts, and 0 is firm.
    own[7] = wp.where(least(zone, terms[7]) > 0.0, least(zone, terms[7]), most(zone, terms[7]))
    own[8] = wp.where(zone > 0.0, springs[3, 1], terms[8])
    return own


REACH_ZONES = each(reach_zone)
SET_GAPS = [
    tabulation(gap, Repulsion, rows=("rest", "widths"), columns=5) for gap in (zone_face_gap, zone_edge_gap)
]
SET_SPRINGS = tabulation(spring_terms, Repulsion, rows=("springs", "widths"), columns=TERM_COLUMNS)
