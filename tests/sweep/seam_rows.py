"""The constraints attach, stitch and sew."""

import numpy as np
from sweep import scenes as s
from sweep.measures import LAST, X, Y, Z, drop, height, shift
from sweep.rows import OFF_ON, WIRED, From, Reading, falls, given, put_all, rises

from dgsim import cmds

_CUT = From(None), WIRED
_TOP, _HEM = [0, 1], [4, 5]


def _grouped(mesh, **groups):
    for name, vertices in groups.items():
        cmds.setVertexGroup(mesh, name, vertices)


def attached():
    """Just under a table of two pieces, of which the second rises."""
    s.mesh(s.joined(s.square(size=1, side=2), s.square(0.1, size=1, side=2)), "table")
    cmds.animatePoints("table", [cmds.points("table") + np.outer(np.arange(8) > 3, k * Y) for k in (0, 0.02)])
    s.cloth(s.square(-0.05))
    _grouped("sheet", all=range(9))
    _grouped("table", upper=range(4, 8))
    cmds.constrain("attach", "sheet.vtx[0:8]", "table")
    s.world()


def seamed(kind, gap=0.0):
    """A strip that hangs along Z from the hem of a pinned one."""

    def build():
        s.held("nCloth", s.moved(s.strip(2, 0.1), -(0.1 + gap) * Z), collide=False)
        s.cloth(s.strip(2, 0.1), bendResistance=50, damp=4)
        _grouped("table", hem=_HEM)
        _grouped("sheet", top=_TOP)
        cmds.constrain(kind, "table.vtx[4:5]", "sheet.vtx[0:1]")
        s.world(Z)

    return build


def _of_any_constraint(kind, scene, fall):
    weak = given(scene, kind, breakDistance=0, breaking=True)

    def is_active(description):
        return description.values["active"]

    return [
        falls(f"{kind}.active", OFF_ON, scene, fall),
        rises(f"{kind}.breaking", OFF_ON, weak, fall),
        falls(f"{kind}.breakDistance", (0, 0.02), weak, fall),
        falls(f"{kind}.breakDelay", (0, 0.1), weak, fall),
        *(
            Reading(f"{kind}.{name}", given(scene, kind, active={1: 1, 3: 0}), 3, is_active, False)
            for name in ("description", "evalCurrent", "evalStart")
        ),
    ]


def _of_any_seam(kind):
    closed, fall = seamed(kind), shift(Z, 6)
    apart = given(seamed(kind, gap=0.05), kind, **({"duration": 0.1} if kind == "sew" else {}))
    level = given(closed, "nucleus", gravityDirection=(0, -1, 0))
    return [
        *_of_any_constraint(kind, closed, fall),
        falls(f"{kind}.firstBody", _CUT, closed, fall),
        falls(f"{kind}.secondBody", _CUT, closed, fall),
        falls(f"{kind}.firstVertices", ([], _HEM), closed, fall),
        falls(f"{kind}.secondVertices", ([], _TOP), closed, fall),
        falls(f"{kind}.firstGroups[0]", ("", "hem"), closed, fall, firstVertices=[]),
        falls(f"{kind}.secondGroups[0]", ("", "top"), closed, fall, secondVertices=[]),
        # Listed in the other order, the first vertex is drawn across to the far corner.
        rises(f"{kind}.pairing", ("seam", "listed"), apart, shift(X, 8, [0]), secondVertices=_TOP[::-1]),
        rises(f"{kind}.distance", (0, 0.03), apart, fall),
        rises(f"{kind}.keepDistance", OFF_ON, given(apart, "nucleus", gravity=0), fall, distance=0.1),
        falls(f"{kind}.stiffness", (0, 0.1, 1), closed, fall),
        falls(f"{kind}.bend", (0, 1), level, drop(range(4, 8), LAST)),
    ]


def with_spare():
    """The spare has no sides, and holds nothing."""
    seamed("stitch")()
    cmds.createNode("stitch", name="spare")


def coinciding():
    """Two pieces of one cloth, which are welded unless a seam at the start parts them."""
    cmds.pin(s.cloth(s.joined(s.moved(s.strip(2, 0.1), -0.1 * Z), s.strip(2, 0.1))), _TOP)
    cmds.constrain("stitch", "sheet.vtx[4:5]", "sheet.vtx[6:7]", active=False)
    cmds.createNode("stitch", name="spare")
    s.world(Z)


def sliding():
    attached()
    s.world(X)
    put_all("attach", mode="Slide")


ROWS = [
    *_of_any_constraint("attach", attached, drop(6)),
    falls("attach.body", _CUT, attached, drop()),
    falls("attach.targetMesh", _CUT, attached, drop()),
    falls("attach.vertices", ([], list(range(9))), attached, drop()),
    falls("attach.vertexGroups[0]", ("", "all"), attached, drop(), vertices=[]),
    rises("attach.targetVertices", ([0, 1, 2, 3], [4, 5, 6, 7]), attached, shift(Y)),
    rises("attach.targetGroups[0]", ("", "upper"), attached, shift(Y), targetVertices=[]),
    falls("attach.strength", (0, 0.2, 1), attached, drop()),
    rises("attach.mode", ("Fixed", "Slide"), sliding, shift(X)),
    falls("attach.slideFriction", (0, 0.5, 1), sliding, shift(X)),
    falls("attach.keepOffset", OFF_ON, attached, height()),
    *_of_any_seam("stitch"),
    *_of_any_seam("sew"),
    rises("sew.duration", (0.1, 1), seamed("sew", gap=0.05), shift(Z, 6)),
    rises("nucleus.inputCurrent[0]", (WIRED, From("spare.evalCurrent")), with_spare, shift(Z)),
    falls("nucleus.inputStart[0]", (WIRED, From("spare.evalStart")), coinciding, shift(Z, 4, LAST)),
]
