"""A rigid body's side of its contacts with cloth, soft bodies and strands.

They are pushes like any others, but it is the whole body's mass that is split among them.
"""

import warp as wp

from dgsim.gpu.contact import Contact, raise_flag
from dgsim.gpu.intervals import is_astray
from dgsim.gpu.launch.arrays import item, row, set_row, with_w, xyz
from dgsim.gpu.launch.passes import each
from dgsim.gpu.launch.tally import Tally, add, reset, total, total_number
from dgsim.gpu.points import CLOSES, OPENS
from dgsim.gpu.pushes import take_friction, take_push
from dgsim.gpu.rigid import CENTRE, Rigids, add_impulse, arm_of, body_of, give, of_body, take_sums


@wp.struct
class Bearing:
    rigids: Rigids
    contact: Contact
    loads: Tally  # for each body: the sum of its points' loads, and how many have one


@wp.func
def load_body(p: Bearing, worker: int, member: int) -> None:
    i = item(p.rigids.members, member)
    load = total_number(p.contact.loads, i)
    if load > 0.0:
        add(p.loads, worker, body_of(p.rigids, i), wp.vec4(load, 1.0, 0.0, 0.0))


@wp.func
def weigh_member(p: Bearing, worker: int, member: int) -> None:
    i = item(p.rigids.members, member)
    if total_number(p.contact.loads, i) > 0.0:
        body = body_of(p.rigids, i)
        mobility = of_body(p.rigids, body, CENTRE)[3] * (1.0 + row(p.rigids.arms, member)[3])
        set_row(p.contact.heft, i, total(p.loads, body) * mobility)


@wp.func
def pass_push_on(p: Bearing, worker: int, member: int) -> None:
    i = item(p.rigids.members, member)
    mobility, body = row(p.contact.heft, i)[1], body_of(p.rigids, i)
    pushed, move = take_push(p.contact, i)
    if pushed:
        move += take_friction(p.contact, i, xyz(row(p.contact.s, i)))
        move *= of_body(p.rigids, body, CENTRE)[3] / mobility
        add_impulse(p.rigids, worker, body, arm_of(p.rigids, body, member), move, 0.0)
        p.contact.crushed[i] = 0


@wp.func
def take_pushes(p: Bearing, worker: int, body: int) -> None:
    move, swing = take_sums(p.rigids, body)
    give(p.rigids, body, move, xyz(swing))
    reset(p.loads, body)


@wp.func
def stand_firm(p: Bearing, worker: int, member: int) -> None:
    """The fail-safe moves points one by one, so to it the body is a collider. A bounce ends the interval."""
    i = item(p.rigids.members, member)
    set_row(p.contact.x, i, with_w(xyz(row(p.contact.x, i)), 0.0))
    if is_astray(p.contact, i):
        raise_flag(p.contact.points.clock, CLOSES)
        raise_flag(p.contact.points.clock, OPENS)


LOAD_BODIES = each(load_body)
WEIGH_MEMBERS = each(weigh_member)
PASS_PUSHES_ON = each(pass_push_on)
TAKE_PUSHES = each(take_pushes)
STAND_FIRM = each(stand_firm)
