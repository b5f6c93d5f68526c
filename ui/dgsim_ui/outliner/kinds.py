"""What kind of thing a node is, and the colour and icon of each kind."""

from __future__ import annotations

import functools

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from dgsim.graph import Node
from dgsim.nodes.anim_curve import AnimCurve
from dgsim.nodes.animator import Animator
from dgsim.nodes.curves import CurvesShape
from dgsim.nodes.forces.base import Force
from dgsim.nodes.maps.deformable_map import DeformableMap
from dgsim.nodes.maps.place2d import Place2dTexture
from dgsim.nodes.maps.texture import Texture
from dgsim.nodes.maya_constraints.component import NComponent
from dgsim.nodes.mesh import MeshShape
from dgsim.nodes.nucleus import Deformable, Fabric, Nucleus
from dgsim.nodes.nucleus.body import NBase
from dgsim.nodes.nucleus.constraining import Constraining
from dgsim.nodes.nucleus.dynamic_collider import NDynamicCollider
from dgsim.nodes.nucleus.pin import PinNode
from dgsim.nodes.nucleus.soft_body import NSoftBody
from dgsim.nodes.nucleus.strands import NStrands
from dgsim.nodes.particles import NParticle, PointEmitter
from dgsim.nodes.pre_roll import PreRoll, PreRollMesh
from dgsim.nodes.pyro import PyroShape, PyroSource
from dgsim.nodes.time import TimeNode
from dgsim.nodes.transform import Transform
from dgsim_ui import theme

_KINDS: dict[str, tuple[type, ...]] = {
    "nucleus": (Nucleus,),
    "soft body": (NSoftBody,),
    "strands": (NStrands,),
    "dynamic collider": (NDynamicCollider,),
    "particles": (NParticle,),
    "emitter": (PointEmitter,),
    "cloth": (Deformable,),
    "collider": (NBase,),
    "force": (Force,),
    "pyro": (PyroShape,),
    "source": (PyroSource,),
    "constraint": (Constraining, NComponent),
    "pin": (PinNode,),
    "fabric": (Fabric,),
    "map": (Texture, DeformableMap, Place2dTexture),
    "curves": (CurvesShape,),
    "mesh": (MeshShape,),
    "animation": (AnimCurve, Animator, PreRoll, PreRollMesh),
    "time": (TimeNode,),
    "transform": (Transform,),
}
BODY_KINDS = ("cloth", "soft body", "strands", "dynamic collider", "collider")
_EYE = "M1.5 8Q8 0.5 14.5 8Q8 15.5 1.5 8Z"
# A colour, and a path to stroke in a square of 16.
_LOOKS = {
    "nucleus": (theme.CHANGED, "M8 6.8a1.2 1.2 0 1 0 .01 0M2.5 2.5C6 0 16 10 13.5 13.5C10 16 0 6 2.5 2.5"
                "M13.5 2.5C16 6 6 16 2.5 13.5C0 10 10 0 13.5 2.5"),
    "cloth": ("#6fcfb0", "M5.5 2.5L1.5 5L3 7.5L4.5 7V13.5H11.5V7L13 7.5L14.5 5L10.5 2.5Q8 5.5 5.5 2.5Z"),
    "soft body": ("#6fcfb0", "M2 11C2 6.5 4.5 3.5 8 3.5S14 6.5 14 11Q14 13 12 13H4Q2 13 2 11Z"
                  "M5 8.5Q5.5 6.5 7.5 6"),
    "dynamic collider": ("#6fcfb0", "M6 2L14 5L11 13L3 10ZM6 2L11 13M14 5L3 10"),
    "strands": ("#6fcfb0", "M2.5 2.5H12.5M4 2.5C7 6 1 10 4 14M7.5 2.5C10.5 6 4.5 10 7.5 14"
                "M11 2.5C14 6 8 10 11 14"),
    "particles": ("#6fcfb0", "M4.5 9.5a2 2 0 1 0 .01 0M11.5 9.5a2 2 0 1 0 .01 0M8 3.5a2 2 0 1 0 .01 0"),
    "emitter": ("#b79cf0", "M8 2a1.8 1.8 0 1 0 .01 0M8 8V14M5.5 7.5L3 12.5M10.5 7.5L13 12.5"),
    "curves": ("#9db8d8", "M2.5 12.5C3 2 7.5 3 8 8S13 14 13.5 3.5M2.5 12a1 1 0 1 0 .01 0"
               "M13.5 2a1 1 0 1 0 .01 0"),
    "collider": ("#c9a27a", "M8 2.5a4.5 4.5 0 1 0 .01 0M1.5 13.5H14.5"),
    "force": ("#b79cf0", "M1.5 6H9.5a2 2 0 1 0-2-2M1.5 8.8H12.5a2 2 0 1 1-2 2M1.5 11.6H7"),
    "pyro": ("#f08a5a", "M2 2H14V14H2ZM6 12C4 9 8 7.5 6 4M10 12C8 9 12 7.5 10 4"),
    "source": ("#f08a5a", "M8 1.5C9 5 12.5 6.5 12.5 10a4.5 4.5 0 0 1-9 0"
               "Q3.5 7.5 5.5 6Q6 8 7 8Q8.5 5.5 8 1.5Z"),
    "constraint": ("#f0a868", "M4 9.5a2.2 2.2 0 1 0 .01 0M12 2a2.2 2.2 0 1 0 .01 0M5.7 10L10.3 5.9"),
    "pin": ("#f08ca8", "M5 2.5H11M6 2.5V6.5L4 9.5H12L10 6.5V2.5M8 9.5V14.5"),
    "fabric": ("#6fcfb0", "M2 5H14M2 8H14M2 11H14M5 2V14M8 2V14M11 2V14"),
    "map": ("#d8cf6a", "M2.5 2.5H13.5V13.5H2.5ZM2.5 13.5L13.5 2.5M7 13.5L13.5 7M11 13.5L13.5 11"),
    "mesh": ("#9db8d8", "M8 1.8L13.8 4.8V11.2L8 14.2L2.2 11.2V4.8ZM2.2 4.8L8 7.8L13.8 4.8M8 7.8V14.2"),
    "animation": (theme.KEYED, "M1.5 13C9 13 7 3 14.5 3M8 5.8L10.2 8L8 10.2L5.8 8Z"),
    "time": (theme.DIM_TEXT, "M8 2a6 6 0 1 0 .01 0M8 4.5V8L10.5 9.5"),
    "transform": ("#b4b9c2", "M6 10V2M6 10H14M6 10L2 14M4.2 4L6 2L7.8 4M12 8.2L14 10L12 11.8"),
    "other": (theme.DIM_TEXT, "M4.5 4.5H11.5V11.5H4.5ZM1.5 8H4.5M11.5 8H14.5"),
    "error": (theme.LEVELS["error"], "M8 2a6 6 0 1 0 .01 0M8 4.8V8.6M8 10.8V11.2"),
    "warning": (theme.LEVELS["warning"], "M8 2L14.5 13.5H1.5ZM8 6.3V9.5M8 11.3V11.6"),
    "shown": (theme.DIM_TEXT, f"{_EYE}M8 6.4a1.6 1.6 0 1 0 .01 0"),
    "hidden": (theme.LOCKED, f"{_EYE}M3 13L13 3"),
    "on": (theme.CHANGED, "M3 3H13V13H3ZM5.5 8L7.3 10L10.7 5.8"),
    "off": (theme.DIM_TEXT, "M3 3H13V13H3Z"),
    "add": (theme.TEXT, "M8 3V13M3 8H13"),
    "up": (theme.TEXT, "M8 13V3M4 7L8 3L12 7"),
    "down": (theme.TEXT, "M8 3V13M4 9L8 13L12 9"),
    "delete": (theme.TEXT, "M3 4.5H13M6 4.5V2.5H10V4.5M4.5 4.5L5 13.5H11L11.5 4.5"),
    "options": (theme.TEXT, "M2.5 4H13.5M4.5 8H11.5M6.5 12H9.5"),
    "isolate": (theme.TEXT, "M2 5V2H5M11 2H14V5M14 11V14H11M5 14H2V11M6 6H10V10H6Z"),
}  # fmt: skip


def kind_of(node: Node) -> str:
    return kind_of_type(type(node))


def kind_of_type(node_type: type[Node]) -> str:
    return next((kind for kind, types in _KINDS.items() if issubclass(node_type, types)), "other")


def colour_of(kind: str) -> str:
    return _LOOKS[kind][0]


@functools.cache
def icon(name: str) -> QIcon:
    colour, path = _LOOKS[name]
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><path d='{path}' fill='none' "
        f"stroke='{colour}' stroke-width='1.25' stroke-linecap='round' stroke-linejoin='round'/></svg>"
    )
    drawn, renderer = QIcon(), QSvgRenderer(svg.encode())
    for side in (16, 32, 48):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter, QRectF(pixmap.rect()))
        drawn.addPixmap(pixmap)
        drawn.addPixmap(pixmap, QIcon.Mode.Selected)
    return drawn
