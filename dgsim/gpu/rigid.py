"""Rigid motion. A body's points follow it, and whatever else moves them becomes an impulse on it."""

import warp as wp

from dgsim.gpu.launch.arrays import Floats, Ints, Rows, item, most, number, row, set_row, with_w, within, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tally import Tally, add, reset, total
from dgsim.gpu.points import DONE, FALL, Points

# A body's rows in `Rigids.bodies`. Those of a body that is not rigid are 0, and so are the ground's.
(
    CENTRE,  # as the frame began, and the inverse mass
    EASE,  # 1 over the principal moments for a kilogram, and 1 if the ground stops it
    SHIFT,  # of the centre, up to this substep
    POSE,  # a quaternion, as this substep began
    MOVE,  # of the centre in this substep
    SWING,  # the angular momentum for a kilogram, times dt
    TURN,  # the axis times the angle, in this substep
    HARD_MOVE,  # what the contacts that are being solved add to the move
    HARD_TURN,
) = (wp.constant(k) for k in range(9))
BODY_ROWS = wp.constant(9)


@wp.struct
class Rigids:
    points: Points
    bodies: Rows  # by the bodies' numbers, with the ground last
    members: Ints  # the points of all rigid bodies; the next three have an entry for each
    arms: Rows  # as in `Hull`, and its leverage
    shares: Floats
    placed: Rows  # the part of s that is the body's motion
    sums: Tally  # two for each body: impulses over its mass, and their moments


@wp.func
def of_body(p: Rigids, body: int, place: int) -> wp.vec4:
    return row(p.bodies, body * BODY_ROWS + place)


@wp.func
def put(p: Rigids, body: int, place: int, value: wp.vec3) -> None:
    set_row(p.bodies, body * BODY_ROWS + place, with_w(value, of_body(p, body, place)[3]))


@wp.func
def gain(p: Rigids, body: int, place: int, value: wp.vec3) -> None:
    put(p, body, place, xyz(of_body(p, body, place)) + value)


@wp.func
def body_of(p: Rigids, i: int) -> int:
    return int(row(p.points.traits, i)[2])


@wp.func
def pose_of(p: Rigids, body: int) -> wp.quat:
    pose = of_body(p, body, POSE)
    return wp.quat(pose[0], pose[1], pose[2], pose[3])


@wp.func
def centre_of(p: Rigids, body: int) -> wp.vec3:
    return xyz(of_body(p, body, CENTRE) + of_body(p, body, SHIFT))


@wp.func
def arm_of(p: Rigids, body: int, member: int) -> wp.vec3:
    return wp.quat_rotate(pose_of(p, body), xyz(row(p.arms, member)))


@wp.func
def turn_in(pose: wp.quat, ease: wp.vec4, swing: wp.vec3) -> wp.vec3:
    return wp.quat_rotate(pose, wp.cw_mul(xyz(ease), wp.quat_rotate_inv(pose, swing)))


@wp.func
def turn_of(p: Rigids, body: int, swing: wp.vec3) -> wp.vec3:
    return turn_in(pose_of(p, body), of_body(p, body, EASE), swing)


@wp.func
def as_rotation(turn: wp.vec3) -> wp.quat:
    return wp.quat_from_axis_angle(wp.normalize(turn), wp.length(turn))


@wp.func
def step_at(p: Rigids, body: int, arm: wp.vec3) -> wp.vec3:
    """Only the change is worked out, so that a small turn is not rounded away."""
    turn = as_rotation(xyz(of_body(p, body, TURN)))
    half = wp.vec3(turn[0], turn[1], turn[2])
    tangent = 2.0 * wp.cross(half, arm)
    return xyz(of_body(p, body, MOVE)) + (tangent * turn[3] + wp.cross(half, tangent))


@wp.func
def add_impulse(p: Rigids, worker: int, body: int, arm: wp.vec3, move: wp.vec3, leverage: float) -> None:
    add(p.sums, worker, 2 * body, with_w(move, 0.0))
    add(p.sums, worker, 2 * body + 1, with_w(wp.cross(arm, move), leverage))


@wp.func
def take_sums(p: Rigids, body: int) -> tuple[wp.vec3, wp.vec4]:
    move, swing = xyz(total(p.sums, 2 * body)), total(p.sums, 2 * body + 1)
    reset(p.sums, 2 * body)
    reset(p.sums, 2 * body + 1)
    return move, swing


@wp.func
def give(p: Rigids, body: int, move: wp.vec3, swing: wp.vec3) -> None:
    gain(p, body, MOVE, move)
    gain(p, body, SWING, swing)
    gain(p, body, TURN, turn_of(p, body, swing))


@wp.func
def predict_body(p: Rigids, worker: int, body: int) -> None:
    """The momentum is kept, and the spin is that of the pose half way, which keeps the energy too."""
    if of_body(p, body, CENTRE)[3] == 0.0:
        return
    pose, ease, swing = pose_of(p, body), of_body(p, body, EASE), xyz(of_body(p, body, SWING))
    if item(p.points.clock, DONE) > 0:
        gain(p, body, SHIFT, xyz(of_body(p, body, MOVE)))
        pose = wp.normalize(as_rotation(xyz(of_body(p, body, TURN))) * pose)
        set_row(p.bodies, body * BODY_ROWS + POSE, wp.vec4(pose[0], pose[1], pose[2], pose[3]))
    turn = turn_in(pose, ease, swing)
    for _ in range(4):
        turn = turn_in(as_rotation(0.5 * turn) * pose, ease, swing)
    put(p, body, TURN, turn)
    gain(p, body, MOVE, xyz(row(p.points.world, FALL)))


@wp.func
def place_member(p: Rigids, worker: int, member: int) -> None:
    i = item(p.members, member)
    body, base = body_of(p, i), row(p.points.base, i)
    arm = arm_of(p, body, member)
    offset = xyz(of_body(p, body, CENTRE) - base) + arm + xyz(of_body(p, body, SHIFT))
    step = with_w(step_at(p, body, arm), 0.0)
    set_row(p.points.offset, i, with_w(offset, 0.0))
    set_row(p.points.x, i, base + with_w(offset, 0.0))
    set_row(p.points.s, i, step)
    set_row(p.placed, member, step)


@wp.func
def follow_body(p: Rigids, worker: int, member: int) -> None:
    i = item(p.members, member)
    body = body_of(p, i)
    step = with_w(step_at(p, body, arm_of(p, body, member)), 0.0)
    set_row(p.points.s, i, step + (row(p.points.s, i) - row(p.placed, member)))
    set_row(p.placed, member, step)


@wp.func
def gather_move(p: Rigids, worker: int, member: int) -> None:
    i = item(p.members, member)
    s, body, share = row(p.points.s, i), body_of(p, i), number(p.shares, member)
    move = xyz(s - row(p.placed, member))
    if wp.length_sq(move) > 0.0:
        add_impulse(p, worker, body, arm_of(p, body, member), move * share, share * row(p.arms, member)[3])
        set_row(p.placed, member, s)


# The points lie further out than the body's mass does. So whatever moves many of them to a goal turns it too
# far, by at most the sum of their leverages.


@wp.func
def take_forces(p: Rigids, worker: int, body: int) -> None:
    """A drag may stop the spin, but not reverse it."""
    move, swing = take_sums(p, body)
    turn = xyz(of_body(p, body, TURN))
    braking, share = -wp.dot(turn, xyz(swing)), 1.0
    if braking > 0.0:
        share = within(wp.dot(turn, xyz(of_body(p, body, SWING))) / braking, 1.0 / most(swing[3], 1.0), 1.0)
    give(p, body, move, xyz(swing) * share)


@wp.func
def take_ties(p: Rigids, worker: int, body: int) -> None:
    move, swing = take_sums(p, body)
    give(p, body, move, xyz(swing) / most(swing[3], 1.0))


PREDICT_BODIES = each(predict_body)
PLACE_MEMBERS = each(place_member)
FOLLOW_BODIES = each(follow_body)
GATHER_MOVES = each(gather_move)
TAKE_FORCES = each(take_forces)
TAKE_TIES = each(take_ties)
