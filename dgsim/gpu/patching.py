"""Finding the elements of a cloth that its tears have changed, on the host. A corner is a polygon's."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, item


@wp.struct
class Elements:
    """Of several kinds, one kind after another."""

    bounds: Ints  # [kinds + 1]
    corners: wp.array[wp.vec4i]  # at which each has its points, or -1
    first_user: Ints  # of each corner, among
    users: Ints
    joints: wp.array[wp.vec4i]  # two pairs of corners; it has parted if either pair has
    first_joint: Ints  # of each corner, among
    joints_at: Ints
    first_across: Ints  # of each joint, among
    across: Ints  # the elements that are cut when it parts
    is_listed: Ints  # all 0 between runs
    # The result. Each kind's begins at its bound.
    ends: Ints  # [kinds]
    rows: Ints  # within the kind
    ids: wp.array[wp.vec4i]


@wp.func
def list_once(p: Elements, element: int, ids: wp.vec4i) -> None:
    if p.is_listed[element] == 0:
        p.is_listed[element] = 1
        kind = wp.lower_bound(p.bounds, element + 1) - 1
        p.rows[p.ends[kind]] = element - p.bounds[kind]
        p.ids[p.ends[kind]] = ids
        p.ends[kind] += 1


@wp.func
def points_at(point_at: Ints, corners: wp.vec4i) -> wp.vec4i:
    ids = wp.vec4i(-1)
    for k in range(4):
        if corners[k] >= 0:
            ids[k] = item(point_at, corners[k])
    return ids


@wp.kernel(enable_backward=False)
def find_patches(p: Elements, point_at: Ints, moved: Ints) -> None:
    """`moved` are the corners that are on copies."""
    for kind in range(p.ends.shape[0]):
        p.ends[kind] = p.bounds[kind]
    for n in range(moved.shape[0]):
        for k in range(p.first_joint[moved[n]], p.first_joint[moved[n] + 1]):
            joint = p.joints_at[k]
            ids = points_at(point_at, p.joints[joint])
            if ids[0] != ids[1] or ids[2] != ids[3]:
                for entry in range(p.first_across[joint], p.first_across[joint + 1]):
                    list_once(p, p.across[entry], wp.vec4i(-1))
    for n in range(moved.shape[0]):
        for k in range(p.first_user[moved[n]], p.first_user[moved[n] + 1]):
            list_once(p, p.users[k], points_at(point_at, p.corners[p.users[k]]))
    for kind in range(p.ends.shape[0]):
        for place in range(p.bounds[kind], p.ends[kind]):
            p.is_listed[p.bounds[kind] + p.rows[place]] = 0
