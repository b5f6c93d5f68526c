"""What each cloth's cacheUsage says."""

from __future__ import annotations

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from dgsim.nodes.nucleus.cache_usage import usage_of
from dgsim_ui.viewport.layers.labels import draw_plate, pixel_of, plate_for
from dgsim_ui.viewport.picture import Layer, Picture


class CacheUsage(Layer):
    def paint(self, painter: QPainter, picture: Picture) -> None:
        for body, drawn in picture.by_body.items():
            text = usage_of(body, picture.value) if "cacheUsage" in body else ""
            if text and (pixel := pixel_of(picture.camera, drawn.middle)):
                box = plate_for(painter, text, 400)
                box.moveCenter(QPointF(pixel))
                draw_plate(painter, box, text)
