"""sySpring, sySew and seamMerge."""

from sweep import scenes as s
from sweep.measures import LAST, Z, drop, shift
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, given, rises

from dgsim import cmds

_PAIRS = [4, 6, 5, 7]


def hung(kind, gap, **attributes):
    """A strip that hangs along Z from the hem of a pinned one, in one mesh."""

    def build():
        strips = s.joined(s.moved(s.strip(2, 0.1), -(0.1 + gap) * Z), s.strip(2, 0.1))
        cmds.pin(s.cloth(strips, bendResistance=50, damp=4), range(6))
        cmds.force(kind, "sheet", _PAIRS, **attributes)
        s.world(Z)

    return build


def _of_either(kind, scene):
    return [
        falls(f"{kind}.active", OFF_ON, scene, _FALL),
        falls(f"{kind}.vertices[0]", ([], _PAIRS), scene, _FALL),
        Reading(f"{kind}.outForce[0]", scene, 1, lambda force: sorted(force.vertices), sorted(_PAIRS)),
    ]


def merged():
    """The seam is open by 2 cm at the start, and closed at frame 4."""
    _AJAR()
    cmds.mergeSeams("sheet")


def merged_points(frame):
    return lambda: len(cmds.getAttr("seamMerge1.outputMesh", time=frame).points)


_FALL, _SPRUNG, _SEWN = shift(Z, 4, LAST), hung("sySpring", 0.05), hung("sySew", 0)
_AJAR = hung("sySew", 0.02, maxDistance=0.03)
_LEVEL = given(_SEWN, "nucleus", gravityDirection=(0, -1, 0))

ROWS = [
    *_of_either("sySpring", _SPRUNG),
    rises("sySpring.length", (1, 1.5), _SPRUNG, _FALL),
    falls("sySpring.stiff", (0.005, 0.05), _SPRUNG, _FALL),
    falls("sySpring.damp", (0.00001, 0.0001), _SPRUNG, _FALL, stiff=0),
    *_of_either("sySew", _AJAR),
    falls("sySew.maxDistance", (0.01, 0.03), _AJAR, _FALL),
    falls("sySew.sewStiff", (0.01, 0.1), _SEWN, _FALL),
    falls("sySew.damp", (0.00001, 0.0001), _SEWN, _FALL, sewStiff=0),
    falls("sySew.bendStiff", (0, 1), _LEVEL, drop(range(4, 8), LAST)),
    rises("seamMerge.inputMesh[0]", (From(None), WIRED), merged, merged_points(1)),
    falls("seamMerge.vertices[0]", ([], _PAIRS), merged, merged_points(4)),
    falls("seamMerge.distance", (0.01, 0.021), merged, merged_points(1)),
    falls("seamMerge.hold", OFF_ON, merged, merged_points(1), holdFrame=4),
    falls("seamMerge.holdFrame", (1, 4), merged, merged_points(1), hold=True),
    Reading("seamMerge.outputMesh", merged, 4, lambda mesh: len(mesh.points), 10),
]
