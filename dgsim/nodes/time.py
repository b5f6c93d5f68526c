"""The node through which a scene's time is wired to other nodes."""

from __future__ import annotations

from dgsim.graph import Node, Time


class TimeNode(Node, type_name="time"):
    """The scene's current frame. Every scene has one, named `time1`."""

    singleton = True

    out_time = Time(
        "o", 1.0, follows_scene=True, storable=False, doc="The current frame, as currentTime sets it."
    )
