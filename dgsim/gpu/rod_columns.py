"""What each row of a strand holds."""

import warp as wp

# Of the table, which only a break writes to.
ID = wp.constant(0)  # of the point, or -1
LENGTH = wp.constant(1)  # of the segment at rest; 0 for a clamp
CURL = wp.constant(2)  # tan(angle / 4) about the axis of the joint's turn as it was drawn
CURLING = wp.constant(5)  # the share of that bend which is at rest when the frame ends; its rise in the frame
STRETCH, BEND, TWIST = (wp.constant(k) for k in (7, 8, 9))  # N/m; N m per radian
DAMPING = wp.constant(10)  # s
PRETWIST = wp.constant(11)  # radians
HELD = wp.constant(12)  # 1 if the input turns the segment's frame, and then
SPIN = wp.constant(13)  # tan(angle / 2) about the axis of that turn in one substep
DRAG = wp.constant(16)  # 1/s, as in `Points.travel`
TIED = wp.constant(17)  # 1 if a tie acts on either end of the segment
TABLE_COLUMNS = 18

# Of what is kept from one substep to the next.
FRAME = wp.constant(0)  # a quaternion that takes z to the segment
EXTENSION = wp.constant(4)  # m
TENSION = wp.constant(5)  # N
STRAIN = wp.constant(6)  # of the joint: two bends and the twist
KEPT_COLUMNS = 9
