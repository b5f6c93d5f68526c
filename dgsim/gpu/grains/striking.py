"""Noting where grains strike a body or the ground. It moves nothing."""

import warp as wp

from dgsim.gpu.closest import direction_and_length, point_face_weights, weighted
from dgsim.gpu.grains.swarm import SURFACE, step_of, system_row
from dgsim.gpu.grains.wall_tree import (
    MOST_NEAR,
    Walls,
    corners_of,
    motion_against,
    value_at,
    walled_count,
    with_corners,
)
from dgsim.gpu.grains.walls import ground_height
from dgsim.gpu.impacts import arrives
from dgsim.gpu.launch.arrays import Ints, Rows, item, most, row, set_row, with_w, xyz
from dgsim.gpu.launch.counted import each_counted
from dgsim.gpu.launch.scalars import set_item
from dgsim.gpu.points import PLANE

THE_GROUND = wp.constant(-1)


@wp.struct
class Strikes:
    walls: Walls
    hardest: Rows  # where each grain struck hardest in this frame, and how fast, or 0
    struck: Ints  # the number of that body


@wp.func
def striking_count(p: Strikes) -> int:
    return walled_count(p.walls)


@wp.func
def strike_walls(p: Strikes, worker: int, i: int) -> None:
    """Only the nearest surface counts: a grain that slides towards the next face's rim strikes nothing."""
    swarm, points = p.walls.swarm, p.walls.swarm.points
    place, s = row(swarm.x, i), row(swarm.s, i)
    normal, room, body = xyz(row(points.world, PLANE)), float(ground_height(swarm, i)), int(THE_GROUND)
    approach = -wp.dot(xyz(s), normal)
    for slot in range(i * MOST_NEAR, i * MOST_NEAR + item(p.walls.lengths, i)):
        ids = corners_of(p.walls, item(p.walls.near, slot))
        x = with_corners(place, points.x, ids)
        weights, _ = point_face_weights(x)
        away, distance = direction_and_length(weighted(x, weights))
        own_room = distance - place[3] - value_at(points.traits, ids, weights)[0]
        if own_room < room:
            normal, room, body = away, own_room, int(row(points.traits, ids[0])[2])
            approach = -wp.dot(away, motion_against(swarm, xyz(s), ids, weights))
    speed, slowest = approach / step_of(swarm), most(system_row(swarm, i, SURFACE)[2], row(p.hardest, i)[3])
    if s[3] > 0.0 and speed > slowest and arrives(room + place[3], approach, place[3]):
        set_row(p.hardest, i, with_w(xyz(place) - normal * (room + place[3]), speed))
        set_item(p.struck, i, body)


STRIKE_WALLS = each_counted(strike_walls, striking_count)
