"""What the passes of the contact pipeline share."""

import warp as wp

from dgsim.gpu.launch.arrays import Ints, Rows
from dgsim.gpu.launch.tables import Table
from dgsim.gpu.launch.tally import Tally
from dgsim.gpu.points import Points

# Places in `Contact.control`.
(
    ITERATING,  # the contacts need another pass in this substep
    ITERATION,
    MOST_ITERATIONS,
    DEEP,  # some contact is being crushed
    UNSAFE,  # the interval's motion may cross
    ROUND,
    STRAYED,  # some points have left the paths that were searched
    COLLIDING,
    ZONING,
    TANGLED,  # crossings exist, or may
    PASSES,  # from here on, counts for profiles
    ROUNDS,
    ZONE_ROUNDS,
    FAILURES,
) = (wp.constant(k) for k in range(14))
CONTROL_SIZE = 14


@wp.struct
class Contact:
    table: Table  # the list that this pass reads
    kept: Table  # and the one that it adds to
    suspects: Table
    points: Points
    x: Rows
    s: Rows
    traits: Rows
    start: Rows  # as in `Trees`
    end: Rows
    rest: Rows  # the place at the start frame, and how far bodies that began too close may have parted by now
    tangled: Ints
    loads: Tally
    moves: Tally
    control: Ints
    cloth_count: int


@wp.struct
class Lists:
    """For the passes that steer the pipeline."""

    found: Table
    face_contacts: Table
    edge_contacts: Table
    face_suspects: Table
    edge_suspects: Table
    pushes: Table
    control: Ints
