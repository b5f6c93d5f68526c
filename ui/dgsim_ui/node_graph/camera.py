"""A view that pans and zooms as Maya's do."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView

from dgsim_ui import theme

_LEAST, _MOST = 0.1, 2.5


class PanningView(QGraphicsView):
    def __init__(self, scene: QGraphicsScene) -> None:
        super().__init__(scene)
        self._framed: tuple[QRectF, float] | None = None  # kept through resizes, until the artist moves
        self._held: tuple[QPointF, QPointF] | None = None  # where a camera drag began, and where it is
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setBackgroundBrush(QColor(theme.FIELD))
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)

    def frame(self, area: QRectF, least_zoom: float = _LEAST) -> None:
        self._framed, padded = (area, least_zoom), area.adjusted(-12, -12, 12, 12)
        fit = min(self.viewport().width() / padded.width(), self.viewport().height() / padded.height())
        zoom = min(max(fit, least_zoom), 1.0)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.centerOn(area.center())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._framed is not None:
            self.frame(*self._framed)

    def _zoom(self, factor: float, about: QPointF) -> None:
        fixed = self.mapToScene(about.toPoint())
        zoom = min(max(self.transform().m11() * factor, _LEAST), _MOST)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self._pan(about - QPointF(self.mapFromScene(fixed)))

    def _pan(self, by: QPointF) -> None:
        self._framed = None
        for bar, step in ((self.horizontalScrollBar(), by.x()), (self.verticalScrollBar(), by.y())):
            bar.setValue(bar.value() - round(step))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(1.0015 ** event.angleDelta().y(), event.position())

    def starts_camera(self, event: QMouseEvent) -> bool:
        is_camera = event.button() == Qt.MouseButton.MiddleButton or bool(
            event.modifiers() & Qt.KeyboardModifier.AltModifier
        )
        self._held = (event.position(), event.position()) if is_camera else None
        return is_camera

    def moves_camera(self, event: QMouseEvent) -> bool:
        if self._held is None or event.buttons() == Qt.MouseButton.NoButton:
            return False
        start, last = self._held
        step, self._held = event.position() - last, (start, event.position())
        if event.buttons() & Qt.MouseButton.RightButton:
            self._zoom(1.005 ** (step.x() + step.y()), start)
        else:
            self._pan(step)
        return True
