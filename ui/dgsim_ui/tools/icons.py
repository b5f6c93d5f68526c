"""The tool bar's pictures."""

from __future__ import annotations

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from dgsim_ui import theme

_SIZE = 64
_FILLED = f'fill="{theme.TEXT}" stroke="none"'
_SHAPES = {
    "select": f'<path d="M4 1.5v11.5l3-2.8 2 4.5 2-.9-2-4.4h4z" {_FILLED}/>',
    "move": '<path d="M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2M6 12.5l2 2 2-2M3.5 6l-2 2 2 2M12.5 6l2 2-2 2"/>',
    "paint": '<path d="M14 2 8 8.5" stroke-width="2"/>'
    f'<path d="M6 9.2 7.8 11C7.5 14 4 14.5 1.5 14 3.5 13 3 9.5 6 9.2z" {_FILLED}/>',
    "object": '<path d="M8 1.5l6 3v7l-6 3-6-3v-7zM2 4.5l6 3 6-3M8 7.5v7"/>',
    "vertex": '<path d="M3 3h10v10H3z" stroke-width=".8"/>'
    f'<path d="M1 1h4v4H1zM11 1h4v4h-4zM1 11h4v4H1zM11 11h4v4h-4z" {_FILLED}/>',
    "through": '<path d="M1.5 5.5h9v9h-9z"/><path d="M5.5 1.5h9v9h-9z" stroke-dasharray="1.5 2"/>',
}


def icon(name: str) -> QIcon:
    text = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="{theme.TEXT}" '
        f'stroke-width="1.2" stroke-linejoin="round" stroke-linecap="round">{_SHAPES[name]}</svg>'
    )
    pixmap = QPixmap(_SIZE, _SIZE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(text.encode())).render(painter)
    return QIcon(pixmap)
