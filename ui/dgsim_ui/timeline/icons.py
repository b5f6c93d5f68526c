"""The transport buttons' pictures, as SVG paths on a square of 16."""

from __future__ import annotations

import functools

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from dgsim_ui import theme

_PIXELS = 64
_FORWARD = {
    "end": '<path d="M1 3.5 7 8 1 12.5zM7 3.5 13 8 7 12.5zM13 3h2v10h-2z"/>',
    "next frame": '<path d="M3 3.5 10 8 3 12.5zM11 3h2v10h-2z"/>',
    "next key": f'<path d="M3 3.5 10 8 3 12.5z"/><path fill="{theme.KEYED}" d="M11 3h2v10h-2z"/>',
}
_BACKWARD = {"start": "end", "previous frame": "next frame", "previous key": "next key"}
_SHAPES = {
    **_FORWARD,
    **{
        name: f'<g transform="matrix(-1 0 0 1 16 0)">{_FORWARD[twin]}</g>' for name, twin in _BACKWARD.items()
    },
    "play": '<path d="M4 2 14 8 4 14z"/>',
    "stop": f'<path fill="{theme.KEYED}" d="M3 3h10v10H3z"/>',
    "loop": f'<path fill="none" stroke="{theme.TEXT}" stroke-width="1.5" d="M2 9V7.5a3 3 0 0 1 3-3h6M14 7v1.5'
    'a3 3 0 0 1-3 3H5"/><path d="M10 1.5 14 4.5 10 7.5zM6 8.5 2 11.5 6 14.5z"/>',
    "key": f'<path fill="{theme.KEYED}" d="M8 2.5 13.5 8 8 13.5 2.5 8z"/>',
}


@functools.cache
def icon(name: str) -> QIcon:
    text = f'<svg viewBox="0 0 16 16" fill="{theme.TEXT}">{_SHAPES[name]}</svg>'
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(text.encode()).render(painter)
    return QIcon(pixmap)
