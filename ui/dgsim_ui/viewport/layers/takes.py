"""The names of takes that stand side by side."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from dgsim.graph import Node
from dgsim_ui.viewport.drawn import Drawn
from dgsim_ui.viewport.layers.labels import MARGIN, draw_plate, pixel_of, plate_for
from dgsim_ui.viewport.picture import Layer, Picture

_LIVE = "this scene"


class TakeNames(Layer):
    def paint(self, painter: QPainter, picture: Picture) -> None:
        takes: dict[Node | None, list[Drawn]] = {}
        for drawn in picture.contents.drawn:
            if drawn.take or drawn.body:
                takes.setdefault(drawn.take, []).append(drawn)
        is_compared = any(take and any(picture.value(take, "translate") or ()) for take in takes)
        for take, members in takes.items() if is_compared else ():
            if take and not any(picture.value(take, "translate") or ()):
                continue
            place = np.mean([drawn.middle for drawn in members], axis=0)
            place[1] = max(drawn.mesh.points[:, 1].max() for drawn in members)
            if pixel := pixel_of(picture.camera, place):
                text = (picture.value(take, "label") or take.name) if take else _LIVE
                box = plate_for(painter, text, 300)
                box.moveCenter(QPointF(pixel.x(), max(pixel.y() - box.height(), MARGIN + box.height() / 2)))
                draw_plate(painter, box, text)
