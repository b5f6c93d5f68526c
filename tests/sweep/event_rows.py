"""Which impacts are reported."""

from sweep import scenes as s
from sweep.rows import OFF_ON, Reading, falls, given, rises

from dgsim import cmds


def impacts():
    return sum(len(event.places) for event in cmds.events(end=6))


def _dropped(kind):
    return s.on_table(kind, height=0.06)


ROWS = [
    *(rises(f"{kind}.contactEvents", OFF_ON, _dropped(kind), impacts) for kind in s.BODIES),
    *(
        falls(f"{kind}.contactEventSpeed", (0.2, 3), _dropped(kind), impacts, contactEvents=True)
        for kind in s.BODIES
    ),
    *(
        Reading(f"{kind}.outEvents", _dropped(kind), 1, lambda source: source.reports_contact, False)
        for kind in s.BODIES
    ),
    Reading(
        "nucleus.events",
        given(s.on_ground(0.06), "nCloth", contactEvents=True),
        4,
        lambda events: [(event.kind, len(event.places)) for event in events],
        [("contact", 9)],
    ),
]
