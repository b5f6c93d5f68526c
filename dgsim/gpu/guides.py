"""Tying points to their input: by springs, within a sphere, and outside a backstop."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Rows, item, number, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.motion import draw_to_input, from_input, input_offset
from dgsim.gpu.points import DONE, FALL, Points


@wp.struct
class Guides:
    points: Points
    pulls: Rows  # the frequency and the damping before contact, and both after it
    brakes: Floats  # how much of the spring's damping is against the world, and not the input
    reaches: Rows  # the furthest from the input, when the frame starts and when it ends; 1 if confined
    first_stops: Rows  # from the input to the backstop's centre, and its radius, when the frame starts
    last_stops: Rows


@wp.func
def draw(p: Guides, i: int, substeps: int, frequency: float, damping: float) -> None:
    draw_to_input(p.points, i, substeps, frequency, damping)
    brake, dt = number(p.brakes, i), row(p.points.world, FALL)[3]
    if brake * frequency > 0.0:  # take back what that much of the damper has passed on of the input's move
        move = input_offset(p.points, i, substeps) - input_offset(p.points, i, substeps - 1)
        share = brake * dt / (1.0 + damping * dt + frequency * frequency * dt * dt)
        set_row(p.points.s, i, row(p.points.s, i) - with_w(move * share, 0.0))


@wp.func
def attract(p: Guides, worker: int, i: int) -> None:
    pull = row(p.pulls, i)
    if pull[0] + pull[1] > 0.0 and row(p.points.x, i)[3] > 0.0:
        draw(p, i, item(p.points.clock, DONE) + 1, pull[0], pull[1])


@wp.func
def attract_last(p: Guides, worker: int, i: int) -> None:
    pull = row(p.pulls, i)
    if pull[2] > 0.0 and row(p.points.x, i)[3] > 0.0:
        draw(p, i, item(p.points.clock, DONE), pull[2], pull[3])


@wp.func
def confine(p: Guides, worker: int, i: int) -> None:
    remaining, reaches = p.points.remaining[0], row(p.reaches, i)
    if reaches[2] == 0.0 or row(p.points.x, i)[3] == 0.0:
        return
    stray = from_input(p.points, i, item(p.points.clock, DONE) + 1)
    stop, allowed = wp.lerp(row(p.last_stops, i), row(p.first_stops, i), remaining), stray
    if wp.length(stray - xyz(stop)) < stop[3]:
        allowed = xyz(stop) + wp.normalize(stray - xyz(stop)) * stop[3]
    reach = wp.lerp(reaches[1], reaches[0], remaining)
    if wp.length(allowed) > reach:
        allowed = wp.normalize(allowed) * reach
    set_row(p.points.s, i, row(p.points.s, i) + with_w(allowed - stray, 0.0))


ATTRACT = each(attract)
ATTRACT_LAST = each(attract_last)
CONFINE = each(confine)
